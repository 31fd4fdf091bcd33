package machine

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// The session's state has one of each thing that a turn could damage.
const (
	state = `
(def flat [1 2 3])
(def grown (reduce conj [] (range 40)))
(def tree (assoc (range 70) 3 :x))
(def row {:a 1 :b [2]})
(def table (zipmap (range 40) (range 40)))
(def members (set (range 40)))
(def text "some text")
(def stack (into () (range 40)))
(def piece (rest (conj (vec (range 5)) text)))
(def factor 2)
(def scaled (memoize (fn [x] (* factor x))))
(defn bump [x] (inc x))
(scaled 1)
[flat row]`
	stateProbe = `flat grown tree row table members text (bump 1) (conj grown :probe) (conj stack :probe) piece (scaled 1) (scaled 2)`
)

// damaging are turns that change all of that, by every route that the VM has.
var damaging = []string{
	`(def flat (conj flat 4)) (def grown (conj grown 1 2)) (def tree (pop (assoc tree 65 0))) (def added 1) [flat grown tree]`,
	`(def row (update (assoc row :c 3) :b conj 4)) (def table (dissoc (assoc table :k 1) 5)) (def members (disj (conj members :m) 1)) [row table members]`,
	`(def table (reduce (fn [m i] (update-in m [:n (mod i 3)] (fnil conj []) i)) table (range 12))) (first table)`,
	`(def grown (loop [v grown i 0] (if (< i 50) (recur (conj v (str text i)) (inc i)) v))) (def row (update-in row [:p :q :r :s :t] (fnil inc 0)))`,
	`(def factor 5) (def flat (mapv scaled (range 12))) (def factor 2)`,
	`(def stack (loop [s stack i 0] (if (< i 9) (recur (conj (pop s) i (str i text)) (inc i)) s))) (cons 1 (rest stack))`,
	`(def flat (mapv #(conj piece (str % text)) (range 4))) (def tree (mapcat #(take 2 (conj (rest grown) %)) (rest (take 5 tree)))) (vals row)`,
	`(def row (merge-with + (assoc row :a-b 1) {"a_b" 2 "z" 3})) (def table (reduce dissoc table (range 39))) (keys table)`,
	`(defn inc [x] (- x 1)) (bump 1)`,
	`(defn deep [n & more] (if (zero? n) more (first (map deep [(dec n)])))) (defn down [n] (if (zero? n) 0 (+ 1 (down (dec n))))) [(deep 5) (down 150)]`,
	`(def text (try (throw (ex-info "a" row)) (catch Exception e (def flat (ex-data e)) (/ 1 nil)) (finally (def row nil))))`,
	`(dotimes [i 3] (try (def flat (conj flat (nth flat :x))) (catch Exception e (println (ex-message e))) (finally (def added i)))) (return added)`,
	`(def flat (pmap (fn [x] (println x) (def text x) (pcalls #(tool/echo {:x x}) #(conj grown x))) flat))`,
	`(try (pmap #(if (= % 2) (/ 1 nil) (tool/echo :x %)) flat) (catch Exception e (def added (ex-message e))))`,
	`(let [{:keys [a b] :or {a 0}} row [x & more] tree] (def flat (for [i more :when (< (count (str i)) 2) j b] {:i i :j j :f #(+ a x)})) flat)`,
	`(letfn [(f [n] (if (pos? n) (g (dec n)) #{n})) (g [n] (f n))] (def members (into members (f 3))) (fail members))`,
}

type echo struct{}

func (echo) Grants(string) bool { return true }

func (echo) CallTool(t *eval.Thread, _ string, args value.Value) (value.Value, error) {
	return args, t.Await(func(context.Context) {})
}

const roomyHeap = 1 << 20

// An experiment is a turn to be tried on a session in some state.
type experiment struct{ state, probe, source string }

// experiments returns the damaging turns, and the examples of every builtin.
func experiments() (all []experiment) {
	for _, source := range damaging {
		all = append(all, experiment{state, stateProbe, source})
	}
	for _, topic := range stdlib.Table().Topics() {
		for _, b := range topic.Builtins {
			for _, example := range b.Examples {
				all = append(all, experiment{"1", "", example.Source})
			}
		}
	}
	return all
}

var roomy = &eval.Settings{
	Limits: meter.Limits{Timeout: time.Hour, HeapBytes: roomyHeap},
	Host:   echo{},
	Clock:  func() time.Time { return time.Unix(0, 0) },
}

func (x experiment) session(t *testing.T) *Session {
	s := NewSession()
	if _, err := s.Eval(t.Context(), x.state, value.Nil, roomy); err != nil {
		t.Fatal(err)
	}
	return s
}

// snapshot describes s by a turn that fails, and so leaves it as it is.
func (x experiment) snapshot(t *testing.T, s *Session) string {
	r, err := s.Eval(t.Context(), "(fail (pr-str *1 *2 *3 "+x.probe+"))", value.Nil, roomy)
	json, _ := lang.Value(r.Value).MarshalJSON()
	return fmt.Sprint(string(json), err, s.Names())
}

// outcome describes all that a turn gave, and the session that it left.
func (x experiment) outcome(t *testing.T, s *Session, r Result, err error) string {
	return fmt.Sprint(lang.Value(r.Value), r.Status, r.Prints, err, x.snapshot(t, s))
}

// run returns the outcome of the turn on s.
func (x experiment) run(t *testing.T, s *Session) (string, Usage) {
	r, err := s.Eval(t.Context(), x.source, value.Nil, roomy)
	return x.outcome(t, s, r, err), r.Usage
}

// failInTurn raises a limit until the turn gets through. Each try before that
// must end for the limit's reason and leave no trace, and the last must be as if it were the first.
func (x experiment) failInTurn(t *testing.T, reason lang.Reason, limits func(s *Session, try int64) meter.Limits) {
	want, _ := x.run(t, x.session(t))
	s := x.session(t)
	before := x.snapshot(t, s)
	for try, previous := int64(0), (Usage{}); ; try++ {
		// With no roots nothing is forgiven, so a higher limit falls on a later allocation.
		m := newMachine(t.Context(), value.Nil, roomy)
		m.Start(t.Context(), limits(s, try), nil)
		r, err := s.turnOn(m, x.source, (*turn).run)
		if err == nil || lang.ErrorOf(err).Reason != reason {
			if got := x.outcome(t, s, r, err); got != want || try == 0 {
				t.Errorf("%s\nafter %d failures gives %s\nwant %s", x.source, try, got, want)
			}
			return
		}
		if r.Usage == previous {
			continue // the same allocation failed again
		}
		previous = r.Usage
		if x.snapshot(t, s) != before {
			t.Fatalf("%s\nfailure %d leaves %s\nwant %s", x.source, try, x.snapshot(t, s), before)
		}
	}
}

func TestEachAllocationFails(t *testing.T) {
	for _, x := range experiments() {
		x.failInTurn(t, lang.MemoryExceeded, func(s *Session, try int64) meter.Limits {
			return meter.Limits{Timeout: time.Hour, HeapBytes: s.balance.InUse + try*value.Size}
		})
	}
}

func TestEachStepFails(t *testing.T) {
	for _, x := range experiments() {
		x.failInTurn(t, lang.StepLimitExceeded, func(_ *Session, try int64) meter.Limits {
			return meter.Limits{Timeout: time.Hour, Steps: 1 + try}
		})
	}
}

// eagerTrim makes every measurement a trim.
type eagerTrim struct{ *value.Heap }

func (h eagerTrim) LiveBytes() int64 { return h.Trim(h.Heap.LiveBytes(), roomyHeap) }

// A walk clears the registers that it takes for unused, and empties caches; a trim also
// moves vectors. At whichever allocation they come, they must change nothing.
func TestEachAllocationIsMeasured(t *testing.T) {
	for _, x := range experiments() {
		s := x.session(t)
		kept := s.balance.InUse
		want, usage := x.run(t, s)
		checked := x.session(t)
		compiled, _ := checked.Check(t.Context(), x.source, roomy)
		for room := compiled.Usage.PeakHeapBytes - kept; room < usage.PeakHeapBytes-kept; room += value.Size {
			s := x.session(t)
			s.balance.InUse = roomyHeap - room
			m := newMachine(t.Context(), value.Nil, roomy)
			m.Meter.Start(t.Context(), m.Limits, eagerTrim{&m.Heap})
			r, err := s.turnOn(m, x.source, (*turn).run)
			if got := x.outcome(t, s, r, err); got != want || s.epoch == 0 {
				t.Fatalf("%s\nmeasured after %d bytes gives %s\nwant %s", x.source, room, got, want)
			}
		}
	}
}
