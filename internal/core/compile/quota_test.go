//go:build unix && !race

package compile_test

import (
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/testkit/audit"
	"github.com/ptc/ptc/lang"
)

// In a shape, «text» is repeated, with N as the number of each repetition and M as the one before.
var shapes = []string{
	`«xN »`, `«:kN »`, `«"s\n" »`, `«1.5e3 »`, "«;\n»", `«#_ x »`, `«#_ »«x »`, `«^:a »x`, `«'»x`, `«(»`, `(program «[x] »)`, `«(program »1«)»`, `«[»«]»`, `«#"aN" »`, `«\a »`,
	`(«xxxxxxxxxxxxxxxx»)`, `str/«xxxxxxxxxxxxxxxx»`, `(.«xxxxxxxxxxxxxxxx» 1)`, `«9999999999»`, `0x«ffffffff»`, `0.«9999999999»`, `"«\u00e9é»"`,
	`[«N »]`, `[«(inc N) »]`, `{«:kN N »}`, `{«:kN (inc N) »}`, `{«[N] 1 »}`, `#{«N »}`, `'(«(a N) »)`, `«{:a »1«}»`, `«#{»1«}»`, `[«{:kN (inc 1)} »]`,
	`«{[»1«] 1}»`, `«data/kN »`, `«tool/tN »`, `«(require '[clojure.string :as sN])»`, `«(do »1«)»`, `«(inc »1«)»`, `«(»inc«)»`,
	`(+ «N »)`, `(< «(inc N) »)`, `(str «"N" »)`, `(get-in {} [«:kN »])`, `(assoc {} «N 1 »)`,
	`(and «(inc N) »)`, `(or «(inc N) »)`, `(if «(and 1 (or 2 »3«))» 1 2)`, `(if «(not »1«)» 1 2)`, `(cond «(= 1 N) N »)`, `«(if 1 2 »3«)»`,
	`(case 1 «N N »)`, `(case 1 («N ») 2)`, `(case 1 «[N] N »)`, `(condp = 1 «N N »)`, `«(when-let [x 1] »x«)»`, `«(assert »1«)»`,
	`(let [x0 1 «xN xM »] x0)`, `(let [«x 1 »] x)`, `(let [«xN [N] »] «(conj xN 1) »)`, `(let [«xN [N] »] (cond «xN (conj xN 1) »))`,
	`(let [[«xN »] []] 1)`, `(let [{:keys [«xN »] :or {«xN N »}} {}] 1)`, `(let [«[»x«]» []] x)`, `(let [{«xN :kN »} {}] 1)`,
	`(let [«xxxxxxxx» 1] (fn [] «xxxxxxxx»))`, `(let [«xN N »] (fn [] [«xN »]))`, `(let [x 1] «(fn [] x »«)»)`, `«(fn [] N)»`, `#(+ «%1 »)`,
	`(fn [«xN »] (recur «xN »))`, `(fn «([x] N) »)`, `(letfn [(f0 []) «(fN [] (fM)) »] 1)`, `(letfn [«(fN [] (g)) » (g [] [«fN »])] 1)`,
	`(loop [«xN [] »] (recur «(conj xN 1) »))`, `(loop [x []] (cond «(= x N) (recur (conj x N)) »))`, `«(loop [x []] (recur (conj x »1«)))»`,
	`(for [«xN [1] »] 1)`, `(for [x [1] «:let [yN x] :when x »] x)`, `«(doseq [x [1]] »x«)»`, `«(dotimes [i 2] »i«)»`,
	`«(reduce (fn [a x] (conj a »1«)) [] [1])»`, `«(def xN N)»`, `«(defn fN [] (fN))»`, `(defn f0 [] 1) «(defn fN [] (fM))»`, `«(def aN (->> [1] (map #(inc %)) (take 3) (reduce +)))»`, `(declare «xN »)`, `«(defonce x N)»`, `«(def map N)»`,
	`(.. "a" «trim »)`, `«(. »"a"« trim)»`, `«(new String »"a"«)»`,
	`(-> 1 «inc »)`, `(->> 1 «(+ N) »)`, `(some-> 1 «inc »)`, `(cond-> 1 «true inc »)`, `(as-> 1 x «(inc x) »)`, `«(-> »1« inc)»`, `(-> 1 «(or 2) »)`,
	`(try 1 «(catch Exception e N) »)`, `«(try »1« (finally 2))»`, `«(try 1 (finally »2«))»`, `«(try 1 (catch Exception e »e«))»`,
}

// spell returns a shape's source with n repetitions.
func spell(shape string, n int) string {
	var b strings.Builder
	for piece := range strings.SplitSeq(shape, "»") {
		plain, repeated, _ := strings.Cut(piece, "«")
		b.WriteString(plain)
		for i := 1; i <= n && repeated != ""; i++ {
			b.WriteString(strings.ReplaceAll(strings.ReplaceAll(repeated, "N", fmt.Sprint(i)), "M", fmt.Sprint(i-1)))
		}
	}
	return b.String()
}

// TestCompilingPays checks that reading, compiling and wording an error pay for
// their work, and that the work is linear in the source.
func TestCompilingPays(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	for _, shape := range shapes {
		costOfShape(t, shape, 300) // which the reader lets nest
		half, whole := costOfShape(t, shape, 4000), costOfShape(t, shape, 8000)
		if whole.Steps > 3*half.Steps || whole.Charged > 3*half.Charged {
			t.Errorf("%s costs %+v, and at twice the size %+v", shape, half, whole)
		}
	}
}

func costOfShape(t *testing.T, shape string, n int) audit.Cost {
	var err error
	source := spell(shape, n)
	cost := audit.Of(func(measure audit.Measure) {
		h := value.NewHeap(t.Context(), meter.Limits{})
		measure(h, func() {
			if _, err = compile.Turn(h, source, new(expand.Session), &eval.Settings{Host: anyTool{}}); err != nil {
				_ = h.Trip(fault.From(err)) // it happens once, like a limit
			}
		})
	})
	if e := lang.ErrorOf(err); e != nil && (e.Reason == lang.InternalError || len(e.Explain()) > 4096) {
		t.Errorf("%s × %d: %.5000s", shape, n, e.Explain())
	}
	if err := cost.Unpaid(); err != nil {
		t.Errorf("%s × %d: %v", shape, n, err)
	}
	return cost
}

// wideShapes repeat an instruction whose work might grow with the source.
var wideShapes = []string{
	`((fn [«xN »] (dotimes [i 500] (+ 1e3 99999999999999999999))) «N »)`,
	`((fn [«xN »] (dotimes [i 500] (try (inc nil) (catch Exception e)))) «N »)`,
	`(let [«xN (inc N) »] (dotimes [i 50] (fn [] [«xN »])))`,
	`(let [«xN (inc N) »] (dotimes [i 50] (letfn [(f [] [g «xN »]) (g [] f)] f)))`,
	`(let [f (fn [] (if data/x [«(inc N) »] 1))] (dotimes [i 500] (f) (apply f [])))`,
	`(let [f (fn [«xN »])] (dotimes [i 500] (try (f) (catch Exception e))))`,
	`(let [m {:a 1}] (dotimes [i 500] (:«xxxxxxxxxxxxxxxx» m) data/«xxxxxxxxxxxxxxxx»))`,
	`(dotimes [i 500] (try (inc nil) (catch «Xxxxxxxxxxxxxxxx» e)))`,
	`(let [m {:«xxxxxxxxxxxxxxxx» 1}] (dotimes [i 500] (try (inc (:a m)) (catch Exception e)) (get m "«xxxxxxxxxxxxxxx_»")))`,
	`(dotimes [i 50] (case i «N N » nil))`,
	`«(def xN N)» (dotimes [i 50] (pcalls #(def x1 i)))`,
}

// TestCodePays checks that the code of each shape pays for its work when it runs.
func TestCodePays(t *testing.T) {
	limits := meter.Limits{Timeout: time.Hour, HeapBytes: 1 << 30, Steps: 1 << 20}
	for _, shape := range append(wideShapes, shapes...) {
		program, err := compile.Program(t.Context(), "(fn [] "+spell(shape, 8000)+")", &eval.Settings{Limits: limits})
		if err != nil {
			if slices.Contains(wideShapes, shape) {
				t.Errorf("%s: %v", shape, err)
			}
			continue
		}
		cost := audit.Of(func(measure audit.Measure) {
			deliver := func(t *eval.Thread, f value.Value, _ eval.Status) (err error) {
				measure(&t.Heap, func() { _, err = t.Apply(f, nil, nil) })
				return err
			}
			_, _ = machine.Run(t.Context(), program, value.Nil, &eval.Settings{Limits: limits, Host: anyTool{}, Deliver: deliver})
		})
		if err := cost.Unpaid(); err != nil {
			t.Errorf("%s: %v", shape, err)
		}
	}
}

type anyTool struct{ eval.Host }

func (anyTool) Grants(string) bool { return true }
