// Package vm runs compiled programs under quotas of time, steps and live memory.
//
// It is for a host that wants the two stages apart, with limits for each run and
// no tools. Package ptc is the usual way in. An evaluation runs on its caller's
// goroutine, and uses one core.
package vm

import (
	"context"
	"slices"
	"time"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// Limits are the quotas of one evaluation. A zero field means its default, never "unlimited".
type Limits struct {
	Timeout     time.Duration // not counting waits for a core: 1 second
	HeapBytes   int64         // of live data: 10,000,000
	Steps       int64         // by default only the timeout bounds them
	ResultBytes int64         // of the result when printed: 1,000,000
}

// An Option changes how a program runs.
type Option eval.Option

// WithLimits sets the quotas.
func WithLimits(l Limits) Option {
	return Option(eval.LimitsOption(meter.Limits{Timeout: l.Timeout, HeapBytes: l.HeapBytes, Steps: l.Steps}, l.ResultBytes))
}

// A Status says how an evaluation ended.
type Status string

// The statuses.
const (
	OK       Status = "ok"       // with the value of its last form
	Returned Status = "returned" // by (return value)
	Failed   Status = "failed"   // by (fail value), with that value and an error
	Errored  Status = "error"    // with an error, and no value
)

// A Result is what an evaluation leaves. Prints and Usage are set after an error too.
type Result struct {
	Value  lang.Value
	Status Status
	Prints []string // the lines of println
	Usage  Usage
}

// Decode stores the value in what out points to, as [lang.Value.Decode] does.
func (r Result) Decode(out any) error { return r.Value.Decode(out) }

// Usage is what an evaluation spent. The same program, input and limits spend
// the same on every machine, but the figures may change between releases.
type Usage struct {
	Steps         int64
	PeakHeapBytes int64 // the most that was measured live; or all that was allocated, if that fitted
	ToolCalls     int
}

// Run evaluates a program. Key k of data, a map or nil, is its data/k. The error is a *lang.Error.
func Run(ctx context.Context, program *compiler.Program, data lang.Value, options ...Option) (Result, error) {
	var settings eval.Settings
	apply(options, &settings)
	return resultOf(machine.Run(ctx, (*bytecode.Unit)(program), value.Value(data), &settings))
}

func apply(options []Option, settings *eval.Settings) {
	for _, o := range options {
		eval.Option(o).Apply(settings)
	}
}

func resultOf(r machine.Result, err error) (Result, error) {
	result := Result{Value: lang.Value(r.Value), Status: Status(r.Status), Prints: r.Prints, Usage: Usage(r.Usage)}
	if r.Status == eval.Failed {
		err = r.Failure()
	}
	if err != nil {
		return result, lang.ErrorOf(err)
	}
	return result, nil
}

// A Session evaluates programs that share definitions and *1, *2 and *3. Each
// turn is a transaction: one that fails, or ends in an error, changes nothing.
// What the session keeps counts toward the heap quota of every turn.
// Turns from several goroutines run one after another.
type Session struct {
	options []Option
	turns   *machine.Session
}

// NewSession returns a session with no definitions. Its options apply to every turn.
func NewSession(options ...Option) *Session {
	return &Session{options: slices.Clone(options), turns: machine.NewSession()}
}

// Eval compiles and runs one turn, both under its limits. The error is a *lang.Error.
func (s *Session) Eval(ctx context.Context, source string, data lang.Value, options ...Option) (Result, error) {
	var settings eval.Settings
	apply(s.options, &settings)
	apply(options, &settings)
	return resultOf(s.turns.Eval(ctx, source, value.Value(data), &settings))
}

// Names returns the sorted names that the session has defined.
func (s *Session) Names() []string { return s.turns.Names() }
