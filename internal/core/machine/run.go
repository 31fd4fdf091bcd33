// Package machine runs compiled programs under quotas of time, steps and live memory.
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
package machine

import (
	"context"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A Result is what an evaluation leaves. Prints and Usage are set after an error too.
type Result struct {
	Value  value.Value // frozen; nil if Settings.Deliver took it
	Status eval.Status
	Prints []string
	Usage  Usage
	Stack  []fault.Frame // of a fail

	Compiled bool // of a turn: without it, nothing has run
}

// Failure returns the error with which Go callers learn of a fail, so that none takes its value for an answer.
func (r *Result) Failure() error {
	e := fault.New(fault.Failed, "the program failed").WithDetail("%s", r.Value.Brief())
	if e.Stack = r.Stack; len(e.Stack) > 0 {
		e.Place = e.Stack[0].Place
	}
	return e
}

// Usage is what an evaluation spent.
type Usage struct {
	Steps         int64
	PeakHeapBytes int64
	ToolCalls     int
}

// Run evaluates a program. Key k of data, a frozen map or nil, is its data/k. The error is a *fault.Error.
func Run(ctx context.Context, program *bytecode.Unit, data value.Value, settings *eval.Settings) (r Result, err error) {
	err = r.Run(ctx, program, data, settings)
	return r, err
}

// Run is the function Run, for a caller to whom copying the result matters: it is a fifth of a short predicate's time.
func (r *Result) Run(ctx context.Context, program *bytecode.Unit, data value.Value, settings *eval.Settings) error {
	m := newMachine(ctx, data, settings)
	return m.finish(r, m.runProgram(program.Parts(), r))
}

func (m *machine) runProgram(parts *bytecode.Parts, r *Result) (err error) {
	defer fault.Recover(&err)
	for _, name := range parts.Tools {
		if m.Host == nil || !m.Host.Grants(name) {
			return stdlib.UnknownTool(m.Host, name)
		}
	}
	m.globals.extend(&m.Heap, parts.Globals)
	return m.evaluate(parts.Main, r)
}
