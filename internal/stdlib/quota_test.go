//go:build unix && !race

package stdlib_test

import (
	"flag"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/stdlib"
	"github.com/ptc/ptc/internal/value"
	"github.com/ptc/ptc/vm"
)

var rounds = flag.Int("rounds", 1, "how often the quota tests put each sample in each place")

var awkward = []family{
	{`2`, `0`, `-1`, `30000`, `1000000000000`, `9223372036854775807`, `-9223372036854775808`, `1e300`, `1e-300`, `##NaN`,
		`(nest 17 #(* % %) 3)`},
	{`"1"`, `""`, `(times 200000 "a")`, `(str (times 2000 "a") "b")`, `(times 100000 " ")`, `(times 50000 "é\r\n")`, `(times 100000 "9")`,
		`(str "a" (times 50000 "\u0301"))`, `(times 50000 "[")`, `(str "[" (times 9000 "{\"a\":[1.5,\"\\n\"]},") "1]")`,
		`(times 20000 "%999999d$0")`, `(times 20000 "(a|")`, `(times 20000 "İß-a/")`},
	{`:a`, `(keyword (times 100000 "a-"))`},
	{`[1 2]`, `[]`, `(range 10000)`, `(assoc (range 10000) 5 0)`, `(repeat 5000 (times 50000 "a"))`, `(repeat 5000 (range 5000))`,
		`(repeat 3000 (nest 17 #(* % %) 3))`, `(mapv (fn [i] {:a i :b [i]}) (range 3000))`, `(mapv (fn [i] [(str i) i]) (range 3000))`,
		`(nest 60 (fn [v] [v v]) [])`, `(nest 200000 vector 1)`, `(repeat 20000 :a)`},
	{`{:a 1}`, `(zipmap (range 3000) (range 3000))`, `(zipmap (map #(str (times 2000 "k-") %) (range 200)) (range 200))`,
		`(nest 60 (fn [m] {:a m "b" m}) {})`, `(nest 200000 (fn [m] {:a m}) 1)`},
	{`#{1}`, `(set (range 3000))`, `(set (map (fn [i] {:a i}) (range 2000)))`, `(nest 200000 hash-set 1)`},
	{plainFunction, `(fn [& xs] xs)`, `(fn [& xs] (last xs))`, `(constantly nil)`, `(constantly (range 5000))`, `(fn [& _] (range 1000))`,
		`(constantly (times 50000 "a"))`, `(nest 200000 partial vector)`, `(apply comp (repeat 5000 (map inc)))`},
	{`#"1"`, `#""`, `#"(a*)*b"`, `#"(?s)(?=(.*))"`, `(re-pattern (times 500 "(a?)"))`},
	{`nil`},
	{`(Instant/parse "2020-01-02T03:04:05Z")`, `(LocalDate/parse "2020-01-02")`, `(nest 200000 #(ex-info "a" {:a %} %) nil)`},
}

// A cost is what one call spent, and what it paid.
type cost struct {
	allocated, kept, charged int64 // bytes
	steps                    int64
	time                     time.Duration
}

const (
	probeBytes = 2 << 20
	probeSteps = 25_000
)

// TestEveryBuiltin calls each with huge counts, long text, shared trees and deep chains.
func TestEveryBuiltin(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(16 << 20))
	r := newRig(t, awkward)
	t.Run("pays", r.testPayment)
	t.Run("calls back from a shallow stack", r.testStack)
}

func (r *rig) testPayment(t *testing.T) {
	step := r.stepTime()
	for b := range allBuiltins() {
		for _, c := range append(r.calls(b, *rounds), r.longCalls(b)...) {
			spent := r.cost(b, c, quickGauges)
			// The quick gauges also see other processes and earlier calls, so a suspect gets more tries.
			for try := 0; try < 8 && spent.unpaid(step) != ""; try++ {
				again := r.cost(b, c, exactGauges)
				spent.allocated, spent.time = min(spent.allocated, again.allocated), min(spent.time, again.time)
			}
			if problem := spent.unpaid(step); problem != "" {
				t.Errorf("%s %s", describeCall(b, c), problem)
				break
			}
		}
	}
}

// unpaid says what c did not pay for, given the time of an ordinary step.
func (c cost) unpaid(step time.Duration) string {
	switch {
	case c.allocated > 2*c.charged+32<<10:
		return fmt.Sprintf("allocated %d bytes, and was charged %d", c.allocated, c.charged)
	case c.kept > min(c.charged, probeBytes*5/4):
		return fmt.Sprintf("returned %d new bytes, and was charged %d of a quota of %d", c.kept, c.charged, probeBytes)
	case c.time > 25*step*time.Duration(c.steps+200):
		return fmt.Sprintf("took %v, the time of %d steps, and paid %d", c.time, c.time/step, c.steps)
	}
	return ""
}

func (r *rig) cost(b *rt.Builtin, c call, gauges func() (int64, time.Duration)) (spent cost) {
	r.run(r.empty, vm.Limits{Timeout: time.Hour, HeapBytes: probeBytes, Steps: probeSteps}, func(t *rt.Thread, _ value.Value) {
		args := c.args(t)
		steps, charged := t.Steps(), t.ChargedBytes()
		bytesBefore, timeBefore := gauges()
		v, err := r.apply(t, b, c, args)
		bytes, now := gauges()
		spent = cost{allocated: bytes - bytesBefore, charged: t.ChargedBytes() - charged, steps: t.Steps() - steps, time: now - timeBefore}
		if err == nil {
			spent.kept = -t.LiveBytes()
			t.Held = append(t.Held, v)
			spent.kept += t.LiveBytes() - value.Size
		}
	})
	return spent
}

// stepTime returns the time of a step that allocates. Times are judged against it, so a slow machine changes nothing.
func (r *rig) stepTime() time.Duration {
	least, c := time.Duration(math.MaxInt64), call{{value: stdlib.Table().Lookup("vector").Value()}, r.families[3][2]}
	for range 20 {
		spent := r.cost(stdlib.Table().Lookup("map"), c, exactGauges)
		least = min(least, spent.time/time.Duration(spent.steps))
	}
	return max(least, 20)
}

func quickGauges() (allocated int64, now time.Duration) {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64()), time.Duration(time.Now().UnixNano())
}

func exactGauges() (allocated int64, now time.Duration) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.TotalAlloc), cpuTime()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
