// Package repl reads forms, has a kernel session evaluate them, and shows the outcomes.
//
// It decides where forms come from: a list (Run), a stream (Converse) or a
// terminal (Edit). What evaluates a form and how the outcome looks are the
// caller's to choose, in the fields of a REPL, so the workflow REPL and the
// analysis profiles share everything else.
package repl

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/run/kernel"
)

// A REPL is one session and its streams.
type REPL struct {
	Session  *kernel.Session
	Mission  string // where forms are evaluated; "" is the workflow's environment
	Out, Err io.Writer

	// Show, if set, stands in for Print. Its error ends the session.
	Show func(f Form, e *kernel.Evaluation) error
	// Commands are meta commands beyond the usual ones.
	Commands []Command
	// Refer, if set, names the read that explains a failed evaluation, or gives "".
	Refer func(e *kernel.Evaluation) string
	// KeepGoing has Run report a form that fails, and go on to the next.
	KeepGoing bool
	// PreviewChars, if not 0, is how much of a value is shown.
	PreviewChars int
}

// A Kind says where a form came from.
type Kind string

// The kinds.
const (
	Expression  Kind = "eval"
	Setup       Kind = "load"
	Script      Kind = "script"
	Stdin       Kind = "stdin"
	Interactive Kind = "interactive"
)

// A Form is the source of one evaluation, which may hold many expressions.
type Form struct {
	Kind   Kind
	Name   string // of its file, if it has one
	Source string
}

// A Failure is a form that ended in an error or in fail.
type Failure struct {
	Why  *fault.Error
	read string // from Refer
}

// Error returns the first line of the report. It may quote values, as a REPL does anyway.
func (f *Failure) Error() string {
	return fmt.Sprintf("Error (%s): %s", f.Why.Reason, fault.Printable(f.Why.Text()))
}

// Context returns the lines that go under Error: the place, the hint and the call stack.
func (f *Failure) Context() string {
	if f.read == "" {
		return f.Why.Context(true)
	}
	return f.Why.Context(true) + "see: " + fault.Printable(f.read) + "\n"
}

// Run evaluates forms in order. It stops at the first that fails, and returns a *Failure for the caller to report.
func (r *REPL) Run(ctx context.Context, forms ...Form) error {
	for _, f := range forms {
		err := r.eval(ctx, f)
		if r.KeepGoing && ctx.Err() == nil {
			err = r.report(err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *REPL) eval(ctx context.Context, f Form) error {
	show := r.Show
	if show == nil {
		show = r.Print
	}
	e := r.Session.Eval(ctx, r.Mission, f.Name, f.Source)
	if err := show(f, e); err != nil || e.Err == nil && e.Verdict != kernel.Failed {
		return err
	}
	failure := &Failure{Why: e.Err}
	if e.Err == nil {
		failure.Why = &fault.Error{Reason: "explicit_failure", Detail: r.shown(e.Value)}
	}
	if r.Refer != nil {
		failure.read = r.Refer(e)
	}
	return failure
}

// Print shows what a form printed and, unless it failed, its value.
func (r *REPL) Print(f Form, e *kernel.Evaluation) error {
	if err := r.Say(e.Prints...); err != nil || e.Err != nil || e.Verdict == kernel.Failed {
		return err
	}
	if f.Kind == Setup {
		return r.Say(r.shown(e.Value), "Loaded "+f.Name)
	}
	return r.Say(r.shown(e.Value))
}

func (r *REPL) shown(v value.Value) string {
	text := printed(v)
	if r.PreviewChars == 0 {
		return text
	}
	if head := codec.Head(value.ScratchHeap(), text, r.PreviewChars); len(head) < len(text) {
		return head + "... [cut]"
	}
	return text
}

// Say writes lines to Out, as text that a terminal will not act on.
func (r *REPL) Say(lines ...string) error {
	if len(lines) == 0 {
		return nil
	}
	_, err := io.WriteString(r.Out, fault.Printable(strings.Join(lines, "\n"))+"\n")
	return err
}

// report shows a failure that the session outlives, and returns any other error.
func (r *REPL) report(err error) error {
	if f, ok := errors.AsType[*Failure](err); ok {
		_, err = fmt.Fprintf(r.Err, "%v\n%s", f, f.Context())
	}
	return err
}

// printed returns the pr-str of a value, or a preview if shared parts make that vast.
func printed(v value.Value) string {
	text, _ := kernel.Printed(v, 64<<20)
	return text
}
