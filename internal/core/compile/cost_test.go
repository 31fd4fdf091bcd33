package compile_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

func run(t *testing.T, source string, settings eval.Settings) (machine.Result, error) {
	settings.Alone, settings.Limits.Timeout = true, time.Minute
	return machine.NewSession().Eval(t.Context(), source, value.Nil, &settings)
}

// allocated returns all the bytes that a program is charged. With so much room, none is ever forgiven.
func allocated(t *testing.T, source string, plain bool) int64 {
	r, err := run(t, source, eval.Settings{Limits: meter.Limits{HeapBytes: 1 << 40}, Plain: plain})
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return r.Usage.PeakHeapBytes
}

// However a program is written, a collection that nothing else can see is edited in place.
func TestEverySpellingEditsInPlace(t *testing.T) {
	const plainest = `(loop [i 0 m {}] (if (< i 5000) (recur (inc i) (assoc m i i)) m))`
	least := allocated(t, plainest, false)
	if copying := allocated(t, plainest, true); copying < 5*least {
		t.Fatalf("copying takes %d bytes, and editing %d", copying, least)
	}
	for _, spelling := range []string{
		`(reduce (fn [m i] (assoc m i i)) {} RANGE)`,
		`(reduce (identity (fn [m i] (assoc m i i))) {} RANGE)`,
		`(reduce-kv (fn [m i _] (assoc m i i)) {} RANGE)`,
		`(reduce (fn [m i] (reduce-kv #(assoc %1 i %3) m {:a 1})) {} RANGE)`,
		`(defn put [i m] (assoc m i i)) (reduce #(put %2 %1) {} RANGE)`,
		`(defn fill [m i n] (if (pos? n) (fill (assoc m i i) i (dec n)) m)) (reduce #(fill %1 %2 2) {} RANGE)`,
		`(letfn [(put [m i] (assoc m i i))] (reduce put {} RANGE))`,
		`(let [put (fn [m i] (assoc m i (count m)))] (reduce #(put %1 %2) {} RANGE))`,
		`(defn has? [{:keys [seen]} i] (contains? seen i)) (reduce #(if (has? %1 %2) %1 (assoc-in %1 [:seen %2] 1)) {} RANGE)`,
		`(defn root [m i] (if (m i) (recur m (dec (m i))) i)) (reduce #(assoc %1 %2 (root %1 %2)) {} RANGE)`,
		`(reduce (fn [m i] (if (some m [-1 -2]) m (assoc m i i))) {} RANGE)`,
		`(reduce (fn [m i] (reduce #(assoc %1 %2 i) m [i])) {} RANGE)`,
		`(reduce (fn [[m n] i] (if (neg? i) [m n] [(assoc m i n) (inc n)])) [{} 0] RANGE)`,
		`(reduce (fn [{:keys [m n]} i] {:m (assoc m i n) :n (inc n)}) {:m {} :n 0} RANGE)`,
		`(reduce (fn [{:keys [m n] :as s} i] (assoc s :m (assoc m i n) :n (inc n))) {:m {} :n 0} RANGE)`,
		`(reduce (fn [{:keys [m n] :as s} i] (-> s (assoc :n (inc n)) (assoc :m (assoc m i n)))) {:m {} :n 0} RANGE)`,
		`(reduce (fn [s i] (assoc s (mod i 2) (assoc (get s (mod i 2)) i i))) {} RANGE)`,
		`(reduce (fn [s i] (let [k (mod i 2) m (assoc (get s k) i i)] (assoc s k m))) {} RANGE)`,
		`(reduce (fn [s i] (let [m (:m s)] (if (get m i) s (update s :m #(assoc % i i))))) {} RANGE)`,
		`(loop [[m i] [{} 0]] (if (< i 5000) (recur [(assoc m i i) (inc i)]) m))`,
		`(reduce (fn [m i] (try (assoc m i i) (catch Exception e nil))) {} RANGE)`,
		`(reduce #(assoc-in %1 [(quot %2 70) (mod %2 70)] 1) (vec (repeat 72 (vec (range 70)))) RANGE)`,
	} {
		if got := allocated(t, strings.Replace(spelling, "RANGE", "(range 5000)", 1), false); got > 2*least {
			t.Errorf("%s takes %d bytes, and the plainest way %d", spelling, got, least)
		}
	}
}

func TestPipelinesMakeNothingInBetween(t *testing.T) {
	for source, want := range map[string]string{
		`(->> (range 5000000) (map inc) (filter odd?) first)`:                                                 "1",
		`(let [[a b] (let [xs (vec (range 4000))] [(count xs) 1]) ys (vec (range 4000))] (+ a b (count ys)))`: "8001",
		`(reduce + (range 1000000))`:                                              "499999500000",
		`(count (for [i (range 1000) j (range 1000) :when (< i j)] [i j]))`:       "499500",
		`(defn big? [x] (> x 2)) (take 2 (filter big? (range 1000000000000000)))`: "[3 4]",
		`(some #(when (= % \b) %) (apply str "ab" (repeat 900 "cccccccccc")))`:    `"b"`,
	} {
		r, err := run(t, source, eval.Settings{Limits: meter.Limits{HeapBytes: 100_000}})
		if got := lang.Value(r.Value).String(); err != nil || got != want {
			t.Errorf("%s gives %s, %v; want %s", source, got, err, want)
		}
	}
}

// An error reads the same, with the same place and stack, wherever its code has been moved.
func TestErrorsStayAsTheyWere(t *testing.T) {
	for _, source := range []string{
		`(map #(inc %) [1 nil])`, `(map #(inc %) 5)`, `(reduce-kv (fn [a k v] a) 0 #{1})`, `(reduce (fn [a x] x) 0 inc)`, `(first (filter odd? :a))`,
		`(let [f 5] (map f []))`, `(let [f "a"] (reduce f 0 (range 1)))`, `(first (mapcat inc [1]))`, `(map #(+ %1 %2) [1] 2)`,
		`(take :a (map inc [1]))`, `(first (map inc (range "a")))`, `(count (range 1 2 0))`, `(for [i (range 1 nil)] i)`,
		`(reduce + (map :a [{:a 1} {:b 2}]))`, `(reduce max (filter odd? [2]))`,
		`(update-in {} [(inc 1)] 5)`, `(assoc-in [1] [(inc 1) 1] 5)`, `(map (fn [[a]] a) [{}])`,
		"(defn a [x]\n (/ 1 x))\n(defn b [xs]\n (map (fn [x]\n (a x)) xs))\n(for [n [2 1]]\n (first (b (range n))))",
		`(defn a [x] (later x)) (map a [1]) (defn later [x] x)`,
	} {
		_, want := run(t, source, eval.Settings{Plain: true})
		_, got := run(t, source, eval.Settings{})
		if want == nil || got == nil || lang.ErrorOf(got).Explain() != lang.ErrorOf(want).Explain() {
			t.Errorf("%s\ngives %v\nwant %v", source, explained(got), explained(want))
		}
	}
}

func explained(err error) string {
	if err == nil {
		return "no error"
	}
	return lang.ErrorOf(err).Explain()
}

// What a turn has relied on, a later one may change.
func TestLaterTurnsAreAllowedFor(t *testing.T) {
	for _, c := range []struct {
		turns []string
		want  string
	}{
		{[]string{`(defn f [x] x) (defn g [] (map #(f %) [1 2]))`, `(defn f [x] (- x))`, `(g)`}, "[-1 -2] []"},
		{[]string{`(defn f [x] x) (defn g [] (first (map f [1 2])))`, `(defn f [x] (println x))`, `(g)`}, "nil [1 2]"},
		{[]string{`(defn g [f] (first (map f [1 2])))`, `(g println)`}, "nil [1 2]"},
		{[]string{`(def fs [println])`, `(let [f (first fs)] (first (map f [1 2])))`}, "nil [1 2]"},
		{[]string{`(defn f [x] 1)`, `(def before (map f [1])) (defn f [x] 2) [before (map f [1])]`}, "[[1] [2]] []"},
		{[]string{`(def stop reduced)`, `(reduce #(stop (+ %1 %2)) 0 [1 2])`}, "1 []"},
		{[]string{`(defn f [m] (assoc m 1 1)) (defn g [] (let [m (assoc {} 0 0)] (f m)))`, `(defn f [m] (def kept m) m)`, `[(assoc (g) 0 1) kept]`}, "[{0 1} {0 0}] []"},
		{[]string{`(def g (let [a 1 b 2 c a] (fn [] (map #(inc (+ % b c)) [a]))))`, `(def inc dec)`, `(g)`}, "[3] []"},
		{[]string{`(defn g [] (map #(inc %) [1]))`, `(defn map [f xs] :mine)`, `(g)`}, ":mine []"},
	} {
		session, got := machine.NewSession(), ""
		for _, source := range c.turns {
			r, err := session.Eval(t.Context(), source, value.Nil, &eval.Settings{Limits: meter.Limits{Timeout: time.Minute}})
			if err != nil {
				t.Fatalf("%s: %v", source, err)
			}
			got = fmt.Sprint(lang.Value(r.Value), " ", r.Prints)
		}
		if got != c.want {
			t.Errorf("%q gives %s; want %s", c.turns, got, c.want)
		}
	}
}
