package ptc_test

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/lang"
)

func TestUnboundedDataIsRefused(t *testing.T) {
	for _, c := range []struct {
		data    any
		timeout time.Duration
		want    lang.Reason
	}{
		{cyclicData(), time.Minute, lang.InvalidData},
		{deepData(), time.Minute, lang.InvalidData},
		{endlessData(), 20 * time.Millisecond, lang.Timeout},
		{faultyJSON{}, time.Minute, lang.InternalError},
	} {
		session := newEnv(t, ptc.Limits{Timeout: c.timeout}).NewSession()
		if got := verdict(session.Eval(t.Context(), "1", arguments{"x": c.data})); got != string(c.want) {
			t.Errorf("a %T gave %s, want %s", c.data, got, c.want)
		}
	}
}

func TestResultsAndErrorsAreBounded(t *testing.T) {
	const prelude = `
		(def wide (reduce (fn [v _] {:a v :b [v]}) [] (range 60)))
		(def deep (reduce (fn [v _] [v]) [] (range 20000)))
		(def text (str/join (repeat 100000 "\u0000é")))
		(def long (zipmap (map #(str % text) (range 3)) (repeat 3 (repeat 1000 (keyword text)))))`
	session := newEnv(t, ptc.Limits{Timeout: time.Minute, ResultBytes: 100_000}).NewSession()
	if _, err := session.Eval(t.Context(), prelude, nil); err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"wide", "deep", "text", "long"} {
		for _, form := range []string{
			`X`, `(return X)`, `(fail X)`, `(ex-info "a" {:x X})`, `(inc X)`, `(X 1 2 3)`, `(inc (:missing X))`, `(case X 1 2)`, `(assert nil X)`,
			`(let [[[{:keys [a]}] & {:as b}] [X X]] (inc b))`, `(throw (ex-info text {:x X}))`, `(pcalls #(fail X))`, `(do (println X) X)`,
		} {
			source := strings.ReplaceAll(form, "X", name)
			r, err := session.Eval(t.Context(), source, nil)
			if e := lang.ErrorOf(err); e == nil || e.Reason == lang.InternalError || e.Reason == lang.Timeout || len(e.Explain()) > 4096 {
				t.Errorf("%s: %.5000v", source, err)
			}
			if printed := len(strings.Join(r.Prints, "")); printed > 20_000 {
				t.Errorf("%s printed %d bytes", source, printed)
			}
		}
	}
}

// liveBytes returns what Go keeps alive, with its pools emptied.
func liveBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// Each turn keeps something that looks small, and was made next to something large.
// Either the session is billed for that, and stops growing, or it must not keep it alive.
func TestSessionsKeepOnlyWhatIsBilled(t *testing.T) {
	const quota = 1 << 20
	large := strings.Repeat("x", quota/8)
	env := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: quota},
		tool("get", func(context.Context, arguments) (any, error) { return arguments{"small": "a", "large": large}, nil }),
		tool("refuse", func(_ context.Context, in arguments) (any, error) { return nil, errors.New(fmt.Sprint(in)) }))
	caught := func(form string) string { return "(try " + form + " (catch Exception e e))" }
	for _, piece := range []string{
		`:keyword`, `"text"`, `'symbol`, `#"regex"`, `{:key 1}`, `#{:member}`, `99999999999999999999`, `(fn [])`, `(def nN 1)`, `(defn fN [])`,
		`tool/get`, `(program 1)`, `(let [{:keys [a] :strs [b]} {:a :b}] a)`, `(let [large (fresh) n 1] (fn [] n))`,
		`(subs (fresh) 1 9)`, `(first (keys {:key (fresh)}))`, `(keys {:key (fresh)})`, `(vals {(fresh) 1})`, `(rest [(fresh) 1 2 3])`, `(pop [1 2 3 (fresh)])`,
		`(let [v (conj (conj [] 1) 2)] (conj v (fresh)) v)`, `(dissoc {(fresh) 1 :a 2} (fresh))`,
		`(let [m (assoc (zipmap (range 50) (range 50)) :k (fresh))] (first m) (keys m) (dissoc m :k))`,
		`(get (tool/get) "small")`, `(keys (tool/get))`,
		caught(`(inc (fresh))`), caught(`(pcalls #(fail (fresh)))`), caught(`(pcalls #(throw (ex-info (fresh) {})))`), caught(`(json/parse-string (fresh))`),
		caught(`(tool/refuse :x (fresh))`), caught(`(tool/get {:x {(fresh) inc}})`), caught(`(inc (:a {(fresh) 1}))`),
	} {
		session := env.NewSession()
		if _, err := session.Eval(t.Context(), `(def kept []) (defn fresh [] (str data/large "y"))`, nil); err != nil {
			t.Fatal(err)
		}
		before := liveBytes()
		for n := range 32 {
			source := "(def kept (conj kept " + strings.ReplaceAll(piece, "N", fmt.Sprint(n)) + ")) ;" + large
			if r, err := session.Eval(t.Context(), source, arguments{"large": large}); err != nil && (n == 0 || verdict(r, err) != "memory_exceeded") {
				t.Fatalf("%s: %v", piece, err)
			}
		}
		if grown := liveBytes() - before; grown > quota*3/2 {
			t.Errorf("keeping %s takes %d bytes, under a quota of %d", piece, grown, quota)
		}
		if got := verdict(session.Eval(t.Context(), `(def kept nil) 1`, nil)); got != "1" {
			t.Errorf("after keeping %s, letting go gives %s", piece, got)
		}
	}
}

// Machines, caches and shapes are reused from run to run. None of that may show in steps, bytes or verdict.
func TestUsageIsTheSameOnEveryRun(t *testing.T) {
	env := newEnv(t, ptc.Limits{Timeout: time.Minute, HeapBytes: 200_000, Steps: 300_000})
	rows := make([]arguments, 200)
	for i := range rows {
		rows[i] = arguments{"id": i, "unit_price": i % 7, fmt.Sprint("k", i%40): true}
	}
	table := arguments{}
	for i := range 100 {
		table[fmt.Sprint("key", i)] = i
	}
	data := arguments{"rows": rows, "table": table}
	var wg sync.WaitGroup
	for _, source := range []string{
		`(->> data/rows (group-by :unit-price) vals (map #(sum-by :id %)) sort)`,
		`(loop [m data/table i 0] (recur (assoc m (str i) {:n i (keyword (str "k" (mod i 9))) (first m)}) (inc i)))`,
		`(loop [s #{} i 0] (recur (conj s [i #(inc i)] (re-pattern (str i))) (inc i)))`,
		`(count (frequencies (concat (map (fn [i] #(+ i)) (range 300)) [inc dec +] (map #(ex-info "a" %) data/rows))))`,
		`(loop [] (re-seq #"(\w+?)(\d)" (json/generate-string data/table)) (recur))`,
		`(defn f [n] (walk/postwalk #(if (number? %) (f n) %) [[[n]]])) (f 1)`,
		`(defn f [n] (+ 1 (f (str n)))) (f 1)`,
		`(loop [errors []] (recur (conj errors (try (inc (:nothing data/table)) (catch Exception e e)))))`,
	} {
		program, err := env.Compile(t.Context(), source)
		if err != nil {
			t.Fatal(err)
		}
		for _, run := range []func() (ptc.Result, error){
			func() (ptc.Result, error) { return program.Run(t.Context(), data) },
			func() (ptc.Result, error) { return env.NewSession().Eval(t.Context(), source, data) },
		} {
			want := fmt.Sprint(run())
			for range 6 {
				wg.Go(func() {
					if got := fmt.Sprint(run()); got != want {
						t.Errorf("%s\ngave %s\nand then %s", source, want, got)
					}
				})
			}
		}
	}
	wg.Wait()
}
