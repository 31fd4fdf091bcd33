// Package vm runs compiled programs under quotas of time, steps and live memory.
//
// The machine has registers, and a loop (loop.go) that holds only two pointers:
// the instruction and the frame. Calls between the program's functions stay in
// the loop. Whatever needs a Go call leaves it for a slow path (step.go), which
// first notes the top of the stack, since that is when the heap can be measured.
// Builtins call back through the eval.Engine methods (engine.go), which run the
// loop again on the same stack and allocate nothing.
//
// An evaluation runs on its caller's goroutine and uses one core. It starts
// another goroutine only to wait for a tool.
package vm

import (
	"context"
	"time"

	"github.com/ptc/ptc/compiler"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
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
	return Option(eval.With(func(c *eval.Config) {
		c.Limits, c.ResultBytes = meter.Limits{Timeout: l.Timeout, HeapBytes: l.HeapBytes, Steps: l.Steps}, l.ResultBytes
	}))
}

// A Status says how an evaluation ended.
type Status string

// The statuses.
const (
	OK       Status = "ok"       // with the value of its last form
	Returned Status = "returned" // by (return value)
	Failed   Status = "failed"   // by (fail value), which is not an error
	Errored  Status = "error"    // with an error, and no value
)

// A Result is what an evaluation leaves. Prints and Usage are set after an error too.
type Result struct {
	Value  lang.Value
	Status Status
	Prints []string // the lines of println
	Usage  Usage
}

// Decode stores the value in what out points to, as json.Unmarshal would.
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
	m := newMachine(ctx, data, nil, options)
	var r Result
	err := m.runProgram((*bytecode.Unit)(program).Parts(), &r)
	return r, m.finish(&r, err)
}

func (m *machine) runProgram(parts *bytecode.Parts, r *Result) (err error) {
	defer fault.Recover(&err)
	for _, name := range parts.Tools {
		// A component's constants are computed with a host of their own, or none.
		if m.Member == nil && (m.Host == nil || !m.Host.Grants(name)) {
			return stdlib.UnknownTool(m.Host, name)
		}
	}
	m.globals.extend(&m.Heap, parts.Globals)
	return m.evaluate(parts.Main, r)
}
