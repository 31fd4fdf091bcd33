package eval

import (
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// Config is all that can be set about compiling and running. The public Option
// types are defined over Option, so our own packages can set any of it, and
// outsiders only what a public constructor offers.
type Config struct {
	Name  string // of the source, for errors
	Scope *Scope // the components in reach; nil for none
	Host  Host   // nil grants no tool to a run, and lets the compiler accept any

	// A zero limit is its default.
	Limits          meter.Limits
	SourceBytes     int
	ResultBytes     int64
	Workers         int           // tasks of pmap and pcalls under way at once
	ParallelTimeout time.Duration // of one pmap or pcalls; 0 for none of its own
	HistoryBytes    int64         // past which a session forgets *3, and then *2; 0 leaves it to the heap
	Delays          *meter.Delays // shared by evaluations that wait for each other; may be nil

	StrictData bool             // a missing data/k is an error, as in a mission
	Clock      func() time.Time // nil for the real one

	// Member, if set, is compiled in place of the source.
	Member *Member
	// Turn, if set, is the session that the source is compiled for.
	Turn *Turn
	// CheckOnly makes a session compile a turn against its definitions, and stop there.
	CheckOnly bool
	// Deliver, if set, is given the result under the evaluation's meter, and Result.Value stays nil.
	// It must copy, or freeze, what it keeps. Its error fails the turn.
	Deliver func(t *Thread, result value.Value, status Status) error
	// Commit, if set, may refuse the turn of a session, given what it would keep.
	Commit func(kept Kept) error
}

// A Status says how an evaluation ended.
type Status string

// The statuses.
const (
	OK       Status = "ok"
	Returned Status = "returned"
	Failed   Status = "failed"
	Errored  Status = "error"
)

// A Member is the expression that gives one definition of a component its value.
type Member struct {
	Source  *fault.Source
	Form    syntax.Form       // (fn [params] body…), or the value of a def
	Name    string            // "ns/name", for stacks
	Home    *Namespace        // whose definitions bare names reach, ahead of builtins
	Aliases map[string]string // from :require, to builtin namespaces or those of Scope

	Doubts []CallSite // the compiler adds to these
}

// A Turn is what the compiler sees of a session.
type Turn struct {
	Heap  *value.Heap    // pays for compiling, and is billed for the code
	Names []string       // of the definitions so far, by slot
	Slots map[string]int // the reverse
}

// UnboundNames is the cause of an unbound_var found by the compiler: the first few.
type UnboundNames []string

func (u UnboundNames) Error() string { return "not defined: " + strings.Join(u, ", ") }

// The default limits.
const (
	DefaultTimeout     = time.Second
	DefaultHeapBytes   = 10_000_000
	DefaultSourceBytes = 1 << 20
	DefaultResultBytes = 1_000_000
	DefaultWorkers     = 8
)

// FillDefaults gives each limit that is not positive its default. Steps have none.
func (c *Config) FillDefaults() {
	fill(&c.Limits.Timeout, DefaultTimeout)
	fill(&c.Limits.HeapBytes, DefaultHeapBytes)
	fill(&c.SourceBytes, DefaultSourceBytes)
	fill(&c.ResultBytes, DefaultResultBytes)
	fill(&c.Workers, DefaultWorkers)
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

// An Option changes a Config.
type Option struct {
	_     [0]func()
	apply func(*Config)
}

// With returns the Option that calls apply.
func With(apply func(*Config)) Option { return Option{apply: apply} }

// Apply changes c.
func (o Option) Apply(c *Config) {
	if o.apply != nil {
		o.apply(c)
	}
}
