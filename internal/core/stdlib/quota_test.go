//go:build unix && !race

package stdlib_test

import (
	"flag"
	"iter"
	"runtime"
	"runtime/debug"
	"testing"
	"time"
	"unicode"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/testkit/audit"
)

var rounds = flag.Int("rounds", 1, "how often the quota tests put each sample in each place")

var awkward = []family{
	{`2`, `0`, `-1`, `30000`, `1000000000000`, `9223372036854775807`, `-9223372036854775808`, `1e300`, `1e-300`, `##NaN`,
		`(nest 17 #(* % %) 3)`, `1.10M`, `1e300000M`, `-7e-300000M`, `(nest 17 #(* % %) 1.1M)`},
	{`"1"`, `""`, `(times 1000 (times 1000 "a"))`, `(str (times 2000 "a") "b")`, `(times 100000 " ")`, `(times 50000 "é\r\n")`, `(times 100000 "9")`,
		`(str "a" (times 50000 "\u0301"))`, `(times 50000 "[")`, `(str "[" (times 9000 "{\"a\":[1.5,\"\\n\"]},") "1]")`,
		`(str "0." (times 400 (times 1000 "1")))`, `(str "0." (times 300 (times 1000 "1")) "e")`, `(times 300 (times 1000 "0"))`,
		`(str "\"" (times 300 (times 1000 "a")))`, `(str "{\"" (times 50000 "\\u00e9") "\":1,")`, `(str "2020-01-02T03:04:05." (times 100000 "1") "Z")`,
		`(times 20000 "%999999d$0")`, `(times 20000 "(a|")`, `(times 20000 "İß-a/")`},
	{`:a`, `(keyword (times 100000 "a-"))`},
	{`[1 2]`, `[]`, `(range 10000)`, `(assoc (range 10000) 5 0)`, `(repeat 5000 (times 50000 "a"))`, `(repeat 5000 (range 5000))`,
		`(repeat 3000 (nest 17 #(* % %) 3))`, `(repeat 3000 (nest 17 #(* % %) 1.1M))`,
		`(mapv (fn [i] {:a i :b [i]}) (range 3000))`, `(mapv (fn [i] [(str i) i]) (range 3000))`,
		`(nest 60 (fn [v] [v v]) [])`, `(nest 200000 vector 1)`, `(repeat 20000 :a)`},
	{`{:a 1}`, `(zipmap (range 3000) (range 3000))`, `(zipmap (map #(str (times 2000 "k-") %) (range 200)) (range 200))`,
		`(nest 60 (fn [m] {:a m "b" m}) {})`, `(nest 200000 (fn [m] {:a m}) 1)`},
	{`#{1}`, `(set (range 3000))`, `(set (map (fn [i] {:a i}) (range 2000)))`, `(nest 200000 hash-set 1)`},
	{plainFunction, `(fn [& xs] xs)`, `(fn [& xs] (last xs))`, `(constantly nil)`, `(constantly (range 5000))`, `(fn [& _] (range 1000))`,
		`(constantly (times 50000 "a"))`, `(nest 200000 partial vector)`, `(apply comp (repeat 5000 (map inc)))`},
	{`#"1"`, `#""`, `#"(a*)*b"`, `#"(?s)(?=(.*))"`, `(re-pattern (times 500 "(a?)"))`},
	{`nil`},
	{`(take 2 (range))`, `(range)`, `(cycle [[1 2]])`, `(repeat (times 50000 "a"))`, `(iterate vector 1)`, `(nest 200000 #(lazy-seq [%]) 1)`,
		`(nest 20000 #(map inc %) (range))`, `(filter nil? (range))`, `(into clojure.lang.PersistentQueue/EMPTY (range 10000))`},
	{`(sorted-map-by compare 1 2)`, `(into (sorted-map-by >) (zipmap (range 3000) (range)))`, `(into (sorted-map-by (fn [& _] 1)) (zipmap (range 3000) (range)))`},
	{`(sorted-set-by compare 1)`, `(into (sorted-set-by >) (range 3000))`, `(into (sorted-set-by (fn [& _] (dec (rand-int 3)))) (range 3000))`},
	{`(atom 1)`, `(atom (range 10000))`},
	{`(transient [1])`, `(transient (zipmap (range 3000) (range)))`, `(transient (set (range 3000)))`},
	{`(Instant/parse "2020-01-02T03:04:05Z")`, `(LocalDate/parse "2020-01-02")`, `(nest 200000 #(ex-info "a" {:a %} %) nil)`},
}

// javaObjects are receivers that the members of Java take. A member sees a family only if it takes the first of it.
var javaObjects = []family{
	{`(LocalDate/parse "2020-01-02")`, `(LocalDate/of 999999999 12 31)`, `(LocalDate/of -999999999 1 1)`},
	{`(ZonedDateTime/parse "2020-01-02T03:04Z[Asia/Tokyo]")`, `(LocalDateTime/of 999999999 12 31 23 59)`, `(YearMonth/of 2020 1)`, `LocalTime/MAX`},
	{`Instant/EPOCH`, `(java.util.Date. 0)`},
	{`(Duration/ofHours 1)`, `Duration/ZERO`, `(Duration/ofDays 99999999999)`, `(Duration/ofNanos -1)`},
	{`(Period/ofDays 1)`, `(Period/ofDays 0)`, `(Period/of -2147483648 2147483647 1)`},
	{`(ZoneId/of "Asia/Tokyo")`, `ZoneOffset/UTC`},
	{`ChronoUnit/DAYS`, `ChronoUnit/NANOS`, `ChronoUnit/YEARS`},
	{`DayOfWeek/MONDAY`, `Month/MAY`},
	{`DateTimeFormatter/ISO_DATE`, `(DateTimeFormatter/ofPattern (times 40 "[yM]z"))`, `(DateTimeFormatter/ofPattern (times 100 "yM"))`, `(SimpleDateFormat. "yMd")`},
	{`(DecimalFormat. "#,##0.00%")`, `(DecimalFormat. (str "0,0." (times 190 "0")))`},
	{`(StringBuilder. "ab")`, `(StringBuilder. (times 50000 "é"))`},
	{`(let [m (re-matcher #"a" "aa")] (.find m) m)`, `(re-matcher #"(a*)*b" (times 100000 "a"))`,
		`(let [m (re-matcher (re-pattern (times 500 "(é?)")) (times 100000 "é"))] (.find m) m)`},
	{`(Random. 1)`}, {`(MessageDigest/getInstance "SHA-512")`}, {`(Base64/getEncoder)`},
}

const (
	probeBytes = 2 << 20
	probeSteps = 25_000
)

// TestEveryBuiltin calls each with huge counts, long text, shared trees and deep chains.
func TestEveryBuiltin(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	r := newRig(t, awkward)
	t.Run("pays", func(t *testing.T) { r.testPayment(t, allBuiltins()) })
	t.Run("calls back from a shallow stack", r.testStack)
}

// TestEveryMethod also gives each method the objects of Java.
func TestEveryMethod(t *testing.T) {
	numbers, texts, vectors := awkward[0], awkward[1], awkward[3]
	newRig(t, append([]family{numbers, texts, vectors}, javaObjects...)).testPayment(t, func(yield func(*eval.Builtin) bool) {
		for b := range allBuiltins() {
			if (b.Name[0] == '.' || unicode.IsUpper(rune(b.Name[0])) || b.Name == "re-groups") && !yield(b) {
				return
			}
		}
	})
}

func (r *rig) testPayment(t *testing.T, builtins iter.Seq[*eval.Builtin]) {
	for b := range builtins {
		for _, c := range append(r.calls(b, *rounds), r.longCalls(b)...) {
			var kept int64
			cost := audit.Of(func(measure audit.Measure) { kept = r.probe(b, c, measure) })
			if err := cost.Unpaid(); err != nil {
				t.Errorf("%s %v", describeCall(b, c), err)
				break
			}
			if kept > min(cost.Charged, probeBytes*5/4) {
				t.Errorf("%s returned %d new bytes, and was charged %d of a quota of %d", describeCall(b, c), kept, cost.Charged, probeBytes)
				break
			}
		}
	}
}

// probe measures a call under small limits, and returns the new bytes in its result.
func (r *rig) probe(b *eval.Builtin, c call, measure audit.Measure) (kept int64) {
	r.run(r.empty, meter.Limits{Timeout: time.Hour, HeapBytes: probeBytes, Steps: probeSteps}, func(t *eval.Thread, _ value.Value) {
		var v value.Value
		var err error
		args := c.args(t)
		measure(&t.Heap, func() { v, err = r.apply(t, b, c, args) })
		if err == nil {
			kept = -t.LiveBytes()
			t.Held = append(t.Held, v)
			kept += t.LiveBytes() - value.Size
		}
	})
	return kept
}

// TestSmallResultsPinNothing keeps what builtins make of large arguments. A result
// that the walk finds small must not keep them alive; nor may the machine, once it is idle.
func TestSmallResultsPinNothing(t *testing.T) {
	const small, large = 4 << 10, 256 << 10
	r := newRig(t, []family{
		{`2`, `19990`}, {`"1"`, `(str "{\"key\": \"1\"}\n" (times 300 (times 1000 " ")) "b/c")`}, {`:a`}, {`[1 2]`, `(range 20000)`},
		{`{:a 1}`}, {plainFunction, `#(= 1 (first %&))`}, {`#"(k)e\w"`},
	})
	for b := range allBuiltins() {
		calls := r.calls(b, *rounds)
		results, seen := make([]value.Value, 0, len(calls)), -goBytes()
		for _, c := range calls {
			r.run(r.empty, meter.Limits{Timeout: time.Hour, HeapBytes: probeBytes, Steps: 10 * probeSteps}, func(t *eval.Thread, _ value.Value) {
				v, _ := r.apply(t, b, c, c.args(t))
				if size := t.Measure(func(w *value.Walker) { w.Visit(v) }); size < small {
					results, seen = append(results, v), seen-size
				}
			})
		}
		if hidden := goBytes() + seen; hidden > large {
			t.Errorf("the results of %s hide %d bytes", b.Name, hidden)
		}
		runtime.KeepAlive(results)
	}
}
