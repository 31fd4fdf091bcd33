package machine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// hideBuiltins defines each builtin that has instructions of its own, or edits
// in place, as itself. The compiler must then call it like any other function.
func hideBuiltins() string {
	var b strings.Builder
	for name := range strings.FieldsSeq(`+ - * / quot rem mod inc dec < <= > >= = not= not zero? pos? neg? even? odd?
		nil? some? empty? count first second nth get contains? conj assoc assoc-in update update-in dissoc disj into merge pop`) {
		fmt.Fprintf(&b, "(def %s %[1]s)", name)
	}
	return b.String() + "nil\n"
}

var fuzzPrograms = []string{
	`(defn f ([a] (f a 2)) ([a b & r] (if (< a b) (recur (inc a) b r) [a b r]))) (f 0)`,
	`(loop [i 0 m {} v []] (if (< i 40) (recur (inc i) (update m (mod i 3) (fnil conj []) i) (conj v m)) [m (nth v 5)]))`,
	`(let [{:keys [a] [b & c :as d] :b :or {a 1}} {"b" [1 2 3]}] (for [x d :let [y (* x a)] :while (odd? y) z "ab"] [y z c]))`,
	`(letfn [(e [n] (or (zero? n) (o (dec n)))) (o [n] (and (pos? n) (e (dec n))))] (pmap e (range 4)))`,
	`(try (doseq [x [1 0]] (println (quot 6 x))) (catch ArithmeticException e (ex-message e)) (finally (prn :done)))`,
	`(case (first {:a 1}) [:a 1] (condp = 2 1 :a 2 :>> not) (1 2) (return 3) (fail 4))`,
	`(some-> {:a [9223372036854775807]} :a (get 0) (+ 1) (as-> x (- x 0.5) (cond-> x (neg? x) inc)))`,
	`(reduce (fn [m x] (if-let [n (m x)] (assoc m x (inc n)) (assoc-in m [x] 1))) {} '(a b a #{1}))`,
	`(- 1 :a (2))`,
	`(dotimes [i 2] (def n (+ i (or n 0)))) (when-first [[k] {:a n}] (#(vector % %&) k (format "%5.2f" n)))`,
}

// FuzzEval checks that no source causes an internal error, and that none can tell
// the compiler's shortcuts from plain calls.
func FuzzEval(f *testing.F) {
	for _, source := range fuzzPrograms {
		f.Add(source)
	}
	for _, topic := range stdlib.Table().Topics() {
		var all []string
		for _, b := range topic.Builtins {
			all = append(all, b.Examples[0].Source)
		}
		for some := range slices.Chunk(all, 6) {
			f.Add("[" + strings.Join(some, " ") + "]")
		}
	}
	prefix := hideBuiltins()
	f.Fuzz(func(t *testing.T, source string) {
		quick, ok := outcomeOf(t, source)
		// The prefix changes what defonce finds, and what may stand first in a source.
		if !ok || strings.Contains(source, "defonce") || strings.HasPrefix(source, "\ufeff") {
			return
		}
		plain, ok := outcomeOf(t, prefix+source)
		// As in Clojure, (+ a b c) adds a and b before it evaluates c, and so may fail sooner.
		sooner := strings.HasPrefix(quick, "type_error") && !strings.HasPrefix(plain, string(eval.OK))
		if ok && plain != quick && !sooner {
			t.Fatalf("with shortcuts: %s\nwith plain calls: %s", quick, plain)
		}
	})
}

// outcomeOf returns how a program ends, or false if a limit stops it.
func outcomeOf(t *testing.T, source string) (string, bool) {
	result, err := machine.NewSession().Eval(t.Context(), source, value.Nil, &eval.Settings{
		Limits: meter.Limits{Timeout: time.Minute, Steps: 50_000, HeapBytes: 1 << 20},
		Clock:  func() time.Time { return time.Unix(0, 0) },
	})
	e := lang.ErrorOf(err)
	if e == nil {
		return fmt.Sprint(result.Status, lang.Value(result.Value), result.Prints), true
	}
	switch e.Reason {
	case lang.MemoryExceeded, lang.StepLimitExceeded, lang.DepthExceeded, lang.ResultTooLarge, lang.SourceTooLarge:
		return "", false
	case lang.InternalError, lang.Timeout:
		t.Fatal(e.Explain())
	default:
		if e.Line == 0 {
			t.Fatalf("no place for %v", e)
		}
	}
	return fmt.Sprint(e.Reason, result.Prints), true
}
