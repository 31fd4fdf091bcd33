package batch

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/ptc/ptc/internal/version"
)

// maxListed bounds each list of inputs in a report. The results have them all.
const maxListed = 50

// A summary is a fold over results. Its size does not grow with their number.
type summary struct {
	passed, missed, failed int
	paused                 int            // in this session
	doubtful               map[Key]string // the references of indeterminate runs
	faulted                map[Key]string // the last fault of each run that has met one, and has no result
	releases               []string       // the one that began the batch, and then those that gave results

	latency, queue, turns, tokens histogram
	spent                         spending
	kinds                         map[string]int
	repeating, idling             int // runs

	troubled, stalled firstLines
}

func newSummary() *summary {
	return &summary{doubtful: map[Key]string{}, faulted: map[Key]string{}, kinds: map[string]int{}}
}

func (s *summary) finished() int { return s.passed + s.missed + s.failed }

func (s *summary) ranUnder(release string) {
	if release = cmp.Or(release, version.First); !slices.Contains(s.releases, release) {
		s.releases = append(s.releases, release)
	}
}

func (s *summary) add(r *Result) {
	s.ranUnder(r.Release)
	switch r.Verdict {
	case Passed:
		s.passed++
	case Missed:
		s.missed++
	default:
		s.failed++
	}
	if r.Verdict != Passed {
		s.kinds[r.Kind]++
		s.troubled.add(r)
	}
	if r.Repeated+r.Idle > 0 {
		s.repeating += min(r.Repeated, 1)
		s.idling += min(r.Idle, 1)
		s.stalled.add(r)
	}
	s.spent.add(&r.spending)
	s.queue.add(r.Queue)
	if r.Latency > 0 { // a line that was refused never ran
		s.latency.add(r.Latency)
		s.turns.add(float64(r.Turns))
		s.tokens.add(float64(r.tokens()))
	}
}

// A listed is some runs of one input.
type listed struct {
	Line  int    `json:"line"`
	Input string `json:"input,omitzero"` // its start
	Runs  int    `json:"runs"`

	// These two are of the earliest repeat.
	Kind        string `json:"kind,omitzero"`
	Explanation string `json:"explanation,omitzero"`
	repeat      int

	Repeated int `json:"repeated_programs,omitzero"`
	Idle     int `json:"idle_turns,omitzero"`
}

// firstLines keeps the lowest lines, in order. One that drops out cannot come back, so its counts are whole.
type firstLines []listed

func (l *firstLines) add(r *Result) {
	i, found := slices.BinarySearchFunc(*l, r.Line, func(x listed, line int) int { return cmp.Compare(x.Line, line) })
	if i == maxListed {
		return
	}
	if !found {
		*l = slices.Insert((*l)[:min(len(*l), maxListed-1)], i, listed{Line: r.Line, repeat: math.MaxInt})
	}
	x := &(*l)[i]
	x.Runs, x.Repeated, x.Idle = x.Runs+1, x.Repeated+r.Repeated, x.Idle+r.Idle
	if r.Repeat < x.repeat {
		x.repeat, x.Kind, x.Explanation = r.Repeat, r.Kind, r.Explanation
	}
}

// A histogram groups numbers that share their exponent and first seven bits, and so differ by under 1%.
type histogram struct {
	buckets map[uint64]bucket
	count   int
	sum     float64
}

type bucket struct {
	count   int
	largest float64
}

func (h *histogram) add(x float64) {
	const dropped = 52 - 7
	if h.buckets == nil {
		h.buckets = map[uint64]bucket{}
	}
	key := math.Float64bits(x) >> dropped
	b := h.buckets[key]
	h.buckets[key] = bucket{b.count + 1, max(b.largest, x)}
	h.count++
	h.sum += x
}

// A spread describes a histogram. Its percentiles are by nearest rank.
type spread struct {
	Mean float64 `json:"mean"`
	P50  float64 `json:"p50"`
	P90  float64 `json:"p90"`
	P99  float64 `json:"p99"`
	Max  float64 `json:"max"`
}

func (h *histogram) spread() spread {
	if h.count == 0 {
		return spread{}
	}
	keys := slices.Sorted(maps.Keys(h.buckets))
	at := func(percent int) float64 {
		i := 0
		for seen := h.buckets[keys[0]].count; seen*100 < percent*h.count; seen += h.buckets[keys[i]].count {
			i++
		}
		return h.buckets[keys[i]].largest
	}
	return spread{math.Round(h.sum/float64(h.count)*1000) / 1000, at(50), at(90), at(99), at(100)}
}
