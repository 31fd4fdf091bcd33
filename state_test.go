package ptc_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
)

// converse evaluates sources in one session, each followed by what it must give.
func converse(t *testing.T, env *ptc.Env, turns ...string) {
	t.Helper()
	session := env.NewSession()
	for i := 0; i < len(turns); i += 2 {
		if got := verdict(session.Eval(t.Context(), turns[i], nil)); got != turns[i+1] {
			t.Errorf("%s gives %s, want %s", turns[i], got, turns[i+1])
		}
	}
}

// counting returns an Env whose tool/next tells how often it has been called, and whose tool/echo answers with its arguments.
func counting(t *testing.T, source string) *ptc.Env {
	var calls atomic.Int64
	config := ptc.Config{Limits: ptc.Limits{Timeout: time.Minute, HeapBytes: 2 << 20}, Tools: []ptc.Tool{
		tool("next", func(context.Context, arguments) (any, error) { return calls.Add(1), nil }),
		tool("echo", func(_ context.Context, in arguments) (any, error) { return in, nil }),
	}}
	var err error
	if source != "" {
		config.Components, err = components.Build(t.Context(), components.Component{ID: "lib", Source: source})
	}
	if err != nil {
		t.Fatal(err)
	}
	env, err := ptc.New(config)
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func TestASessionKeepsAStream(t *testing.T) {
	converse(t, counting(t, ""),
		`(def pages (repeatedly #(tool/next {}))) (def tens (map #(* 10 %) pages)) (take 2 tens)`, `[10 20]`,
		`(take 3 tens)`, `[10 20 30]`,
		`(nth tens 3) (inc nil)`, `type_error`,
		`(take 4 tens)`, `[10 20 30 50]`,
		`(def numbers (iterate inc 0)) (nth numbers 5)`, `5`,
		`(count numbers)`, `memory_exceeded`,
		`(vec numbers)`, `memory_exceeded`,
		`[(nth numbers 1000) (count (vec (range 60000)))]`, `[1000 60000]`,
	)
}

// A function is compiled before anyone knows that it will get a stream, or that its names will change.
func TestAStreamOutlivesTheTurnOfItsCode(t *testing.T) {
	converse(t, counting(t, ""),
		`(defn evens [xs] (filter #(even? %) xs)) (evens [1 2])`, `[2]`,
		`(def s (for [x (evens (range))] (inc x))) (first s)`, `1`,
		`(defn inc [x] 0) (defn even? [x] true) (evens [1 2])`, `[1 2]`,
		`(take 3 s)`, `[1 3 5]`,
		`(defn add [m k] (fn []) (assoc m k 1)) (def maps (for [k (range)] (assoc (add {:a 1} k) :b 2))) (first maps)`, `{:a 1 0 1 :b 2}`,
		`(def kept (assoc {:z 0} :y 0)) (defn add [m k] kept) [(second maps) kept]`, `[{:z 0 :y 0 :b 2} {:z 0 :y 0}]`,
	)
}

func TestAStreamIsRetriedAfterAnError(t *testing.T) {
	converse(t, counting(t, ""),
		`(let [s (map (fn [x] (if (= 2 (tool/next {})) (inc nil) x)) (range))]
		   [(try (doall (take 3 s)) (catch Exception e :failed)) (take 3 s)])`, `[:failed [0 1 2]]`,
	)
}

func TestToolsGetStreamsAsArrays(t *testing.T) {
	converse(t, counting(t, ""),
		`(tool/echo {:ids (take 2 (repeatedly #(tool/next {}))) :set (sorted-set-by > 1 2)})`, `{"ids" [1 2] "set" [2 1]}`,
		`(try (tool/echo {:ids (map / (range))}) (catch ArithmeticException e :caught))`, `:caught`,
		`(tool/echo {:ids (range)})`, `memory_exceeded`,
	)
}

func TestAFailedTurnUndoesItsChanges(t *testing.T) {
	converse(t, counting(t, ""),
		`(def a (atom [1])) (def t (transient {:n 1})) (def d (delay (tool/next {}))) (defmulti f :k) (defmethod f 1 [_] :one) (assoc! t :n 2) nil`, `nil`,
		`(swap! a conj 2) (assoc! t :n 3) @d (defmethod f 1 [_] :other) (inc nil)`, `type_error`,
		`(swap! a conj 2) (assoc! t :n 3) (fail 0)`, `failed`,
		`(while true (swap! a conj 2))`, `memory_exceeded`,
		`[@a (:n t) (realized? d) (f {:k 1})]`, `[[1] 2 false :one]`,
		`(swap! a conj 3) (defmethod f 2 [_] :two) @d`, `2`,
		`[@a @d (f {:k 2})]`, `[[1 3] 2 :two]`,
	)
}

const stateful = `(ns lib)
	(def counter (atom 0))
	(def squares (map #(* % %) (range)))
	(def ranks (sorted-set-by > 1 2))
	(defn bump [] (swap! counter inc))
	(defn odds [xs] (for [x xs :when (odd? x)] x))
	(defn total {:signature "(xs [:int]) -> [:int]"} [xs] (take 1 (repeat (reduce + xs))))`

func TestAComponentsStateBelongsToTheSession(t *testing.T) {
	env := counting(t, stateful)
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			converse(t, env,
				`(lib/bump) (inc nil)`, `type_error`,
				`(lib/bump)`, `1`,
				`[(lib/bump) (take 2 (lib/odds lib/squares)) (nth lib/squares 100)]`, `[2 [1 9] 10000]`,
				`(lib/bump) (inc nil)`, `type_error`,
				`[@lib/counter (conj lib/ranks 3) (vec (empty lib/ranks))]`, `[2 #{3 2 1} []]`,
				`(lib/total (take 4 (range)))`, `[6]`,
			)
		})
	}
	wg.Wait()
}

func TestAConstantCannotChangeAnother(t *testing.T) {
	_, err := components.Build(t.Context(), components.Component{ID: "lib", Source: `(ns lib) (def a (atom 0)) (def b (swap! a inc))`})
	if err == nil {
		t.Error("the change would be lost, and was not refused")
	}
}

func TestTasksShareStateWithoutRepeatingACall(t *testing.T) {
	for _, c := range [][2]string{
		{`(let [d (delay (tool/next {}))] (pmap (fn [_] @d) (range 6)))`, `[1 1 1 1 1 1]`},
		{`(let [s (repeatedly #(tool/next {}))] (pmap #(nth s %) [2 0 1 2 0]))`, `[3 1 2 3 1]`},
		{`(let [a (atom [])] (pmap (fn [_] (swap! a #(conj % (tool/next {})))) (range 4)) @a)`, `[1 2 3 4]`},
		{`(let [a (atom [])] (pmap (fn [i] (tool/next {}) (swap! a conj i)) (range 4)) @a)`, `[0 1 2 3]`},
		{`(with-out-str (pmap (fn [i] (print "<") (tool/next {}) (print i)) (range 3)))`, `"<0<1<2"`},
		{`(let [d (delay (tool/next {}) (inc nil))] (pmap (fn [_] @d) (range 6)))`, `pmap_error`},
	} {
		t.Run(fmt.Sprintf("%.40s", c[0]), func(t *testing.T) { converse(t, counting(t, ""), c[0], c[1]) })
	}
}

func TestSortedCollectionsKeepTheirOrderThroughAnyEdits(t *testing.T) {
	converse(t, counting(t, ""), `
		(def random (java.util.Random. 7))
		(loop [n 0, ranked (sorted-map-by >), plain {}, earlier []]
		  (if (< n 4000)
		    (let [k (.nextInt random 200), adds (< (.nextInt random 10) (if (< (mod n 2000) 1000) 7 2))]
		      (assert (= (first ranked) (last plain)))
		      (assert (= (get ranked k) (get plain k)))
		      (recur (inc n)
		             (if adds (update ranked k conj n) (dissoc ranked k))
		             (if adds (update plain k conj n) (dissoc plain k))
		             (if (zero? (mod n 200)) (conj earlier [ranked plain]) earlier)))
		    (every? (fn [[ranked plain]] (= (vec ranked) (reverse plain))) earlier)))`, `true`)
}
