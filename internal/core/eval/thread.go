// Package eval is what a builtin sees of a running program, and how builtins are declared.
//
// It stands between the standard library and the VM, which know each other
// only through two seams. Engine lets a builtin call the program's functions;
// Host takes tool calls out of the sandbox.
package eval

import (
	"context"
	"math/rand/v2"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

// A Thread is one evaluation.
type Thread struct {
	value.Heap
	Engine
	*Settings

	Builtins *Table
	Prints   Prints
	// ToolCalls counts the calls that the Host let through.
	ToolCalls int
	// Exit is the return or fail that ended the program, if one has.
	Exit *Exit
	// Unread is the first text with a digit that parse-long or parse-double has given nil for, in brief.
	Unread string
	// SkippedUnread says that a total has since skipped a nil, which may have been that.
	SkippedUnread bool
	// Chance is the generator of Random, once the program has needed it.
	Chance *rand.Rand
	// Matcher is scratch that all searches share, so a match lasts only until the next callback.
	Matcher regex.Matcher
}

// An Engine runs functions for builtins. Anything callable will do for f. No
// method allocates for the call, and each pays a step.
type Engine interface {
	Call1(f, x value.Value) (value.Value, error)
	Call2(f, x, y value.Value) (value.Value, error)
	// Apply calls f with the arguments in lead and then those in rest.
	Apply(f value.Value, lead, rest []value.Value) (value.Value, error)
	// Fold calls f with an accumulator that it may edit in place, and a few more arguments. The caller
	// passes its first acc through Shared, and gives each result to the next Fold and to no one else.
	Fold(f, acc value.Value, more []value.Value) (value.Value, error)
	// Map sets each of results, which must be held, to f of its item.
	Map(f value.Value, items, results []value.Value) error
	// Test returns a word whose bit i says whether f of item i is true. It takes up to 64 items.
	Test(f value.Value, items []value.Value) (uint64, error)
	// Lazily calls the lazy twin of the builtin with that name, and clears args.
	Lazily(name string, args Args) (value.Value, error)
	// Parallel returns the vector of task(0) to task(n-1). Tasks take turns, and
	// change only in Await. It stops at the first error.
	Parallel(n int, task func(i int) (value.Value, error)) (value.Value, error)
	// Await runs work on a goroutine of its own, and other tasks meanwhile; if there are none, it holds no core. If the
	// evaluation ends first, work is abandoned with its context canceled. So work
	// must not touch the Thread, and its results count only if Await returns nil.
	// A panic in work is returned as a *Panic. With nil work, the other tasks only get their turn.
	Await(work func(ctx context.Context)) error
}

// Code is the object that the closures of a function share.
type Code interface {
	// HasEffects is false only if a call is sure to have none.
	HasEffects() bool
}

// A Host serves the tool calls of a program.
type Host interface {
	// Grants reports whether a program may name a tool.
	Grants(name string) bool
	// CallTool runs on the evaluation's goroutine, and waits in t.Await.
	// The arguments are a map as the program made it, and are held.
	CallTool(t *Thread, name string, args value.Value) (value.Value, error)
}

// A Panic is what Await recovered.
type Panic struct{ Text string }

func (p *Panic) Error() string { return "panic: " + p.Text }

// An Exit is return or fail on its way out of the program. It travels as an error.
type Exit struct {
	Failed bool
	Value  value.Value
	Stack  []fault.Frame // of a fail and the calls around it, innermost first
}

func (e *Exit) Error() string {
	if e.Failed {
		return "fail"
	}
	return "return"
}

// Carried implements value.Carrier.
func (e *Exit) Carried() value.Value { return e.Value }

// Thrown is the cause of an error that throw raised.
type Thrown struct{ Exception value.Value }

func (*Thrown) Error() string { return "thrown" }

// Now returns the time as the program sees it.
func (t *Thread) Now() time.Time {
	if t.Clock != nil {
		return t.Clock()
	}
	return time.Now()
}
