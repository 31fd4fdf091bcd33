package eval

import (
	"errors"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// Settings say how one program is compiled and run.
type Settings struct {
	Name  string              // of the source, for errors
	Scope *Scope              // the components in reach; nil for none
	Host  Host                // nil grants no tool to a run, and lets the compiler accept any
	Funcs map[string]*Builtin // of the host's

	// A zero limit is its default.
	Limits          meter.Limits
	SourceBytes     int
	ResultBytes     int64
	Workers         int           // tasks of pmap and pcalls under way at once
	ParallelTimeout time.Duration // of one pmap or pcalls; 0 for none of its own
	HistoryBytes    int64         // past which a session forgets *3, and then *2; 0 leaves it to the heap
	Delays          *meter.Delays // shared by evaluations that wait for each other; may be nil

	// Alone says that a session will have no other turn, so its definitions are final.
	Alone bool
	// Plain turns off the optimizer and editing in place, so that tests can show that they change nothing.
	Plain bool
	// FindsReach asks the compiler which parts of the data the program can read.
	FindsReach bool

	StrictData bool             // a missing data/k is an error, as in a mission
	Clock      func() time.Time // nil for the real one
	Seed       func() string    // is asked once, when the program first needs chance; nil for NewSeed

	// LineChars, if set, is how much of a line is kept in the place of 2,000 characters, and a value that fits is printed whole.
	LineChars int
	// OnPrint, if set, sees each print that is kept.
	OnPrint func(text string)
	// Sleep, if set, serves Thread/sleep in place of Thread.Wait.
	Sleep func(t *Thread, d time.Duration) error

	// Deliver, if set, is given the result under the evaluation's meter, and Result.Value stays nil.
	// It must copy, or freeze, what it keeps. Its error fails the turn.
	Deliver func(t *Thread, result value.Value, status Status) error
	// Commit, if set, may refuse the turn of a session, given what it would keep.
	Commit func(kept Kept) error
	// OnHistory, if set, may refuse a turn that names *1, *2 or *3, given how many values its session has had.
	OnHistory func(values int64) error
	// Pin, if set, is the same in all attempts at a turn that may pause.
	Pin *Pin

	fixed *Settings // itself, after Fix; so a copy is not fixed
}

// Fix fills in the defaults, and promises that s will not change. Runs then share it, which makes a short predicate 6% faster.
func (s *Settings) Fix() {
	s.FillDefaults()
	s.fixed = s
}

// Fixed returns s if it has been fixed, and otherwise nil.
func (s *Settings) Fixed() *Settings {
	if s.fixed != s {
		return nil
	}
	return s.fixed // and not s, which would then escape from every caller's stack
}

// A Pin is *1, *2 and *3 as they were when a turn first paused, so that it finds them again after other turns. Its session fills it.
type Pin struct {
	Values [3]value.Value
	IsSet  bool
}

// Forget lets go of the values, so that reading one is an error.
func (p *Pin) Forget() {
	p.Values = [...]value.Value{value.Unbound(), value.Unbound(), value.Unbound()}
}

// ErrNoData is the cause of the error that StrictData asks for.
var ErrNoData = errors.New("no such data")

// A Status says how an evaluation ended.
type Status string

// The statuses.
const (
	OK       Status = "ok"
	Returned Status = "returned"
	Failed   Status = "failed"
	Errored  Status = "error"
)

// UnboundNames is the cause of an unbound_var found by the compiler: the first few.
type UnboundNames []string

func (u UnboundNames) Error() string { return "not defined: " + strings.Join(u, ", ") }

// WholeLines is the LineChars that leaves only the limit on all prints together.
const WholeLines = 1_000_000

// The default limits.
const (
	DefaultTimeout     = time.Second
	DefaultHeapBytes   = 10_000_000
	defaultSourceBytes = 1 << 20
	defaultResultBytes = 1_000_000
	defaultWorkers     = 8
)

// FillDefaults gives each limit that is not positive its default. Steps have none.
func (s *Settings) FillDefaults() {
	fill(&s.Limits.Timeout, DefaultTimeout)
	fill(&s.Limits.HeapBytes, DefaultHeapBytes)
	fill(&s.SourceBytes, defaultSourceBytes)
	fill(&s.ResultBytes, defaultResultBytes)
	fill(&s.Workers, defaultWorkers)
}

func fill[T ~int | ~int64](limit *T, byDefault T) {
	if *limit <= 0 {
		*limit = byDefault
	}
}

// Kept is the size of a session's state.
type Kept struct {
	Definitions, DefinitionBytes int64
	History, HistoryBytes        int64
	Defined                      bool // the turn gave some name a new value
}
