package lang

import (
	"errors"
	"fmt"

	"github.com/ptc/ptc/internal/core/fault"
)

// An Error says why a program could not be read, compiled or run to its end.
// Switch on Reason: the wording of the rest may improve.
type Error struct {
	Reason  Reason
	Message string // may quote the program's values
	Hint    string // what to write instead, if that is known
	// Position is zero if the error has no place in a source.
	Position
	Stack []Frame // the calls that were under way, innermost first; the outer ones may be left out

	fault *fault.Error
}

// A Position is a place in a source. Lines and columns count from 1, columns in code points.
type Position struct {
	File         string
	Line, Column int
}

// A Frame is a call of one of the program's functions.
type Frame struct {
	Function string // empty for the top level
	Position
}

func positionOf(p fault.Place) Position {
	if p.Source == nil {
		return Position{}
	}
	line, column := p.LineColumn()
	return Position{p.Source.Name, line, column}
}

// ErrorOf returns the Error that err is or wraps, and nil for nil. Any other error becomes an InternalError.
func ErrorOf(err error) *Error {
	f, ok := err.(*fault.Error) //nolint:errorlint // an Error inside it is a tool's, from another evaluation
	if !ok {
		if e, ok := errors.AsType[*Error](err); ok || err == nil {
			return e
		}
		f = fault.From(err)
	}
	e := &Error{Reason: Reason(f.Reason), Message: f.Text(), Hint: f.Advice(), Position: positionOf(f.Place), fault: f}
	for _, frame := range f.Stack {
		e.Stack = append(e.Stack, Frame{frame.Function, positionOf(frame.Place)})
	}
	return e
}

// Error returns the position, reason and message on one line.
func (e *Error) Error() string {
	where := ""
	if e.File != "" {
		where = e.File + ":"
	}
	if e.Line > 0 {
		where += fmt.Sprintf("%d:%d: ", e.Line, e.Column)
	}
	return where + string(e.Reason) + ": " + e.Message
}

// Explain lays e out for a person or a model: the message, the source line
// with a caret, the hint and the stack. It is safe to write to a terminal.
func (e *Error) Explain() string {
	if e.fault == nil {
		return fault.Printable(e.Error()) + "\n"
	}
	return e.fault.Explain(true)
}

// Unwrap lets errors.Is and errors.As find a tool's own error, or the context's.
func (e *Error) Unwrap() error {
	if e.fault == nil {
		return nil
	}
	return e.fault
}

// A Reason is the stable name of a kind of error. Those without a constant here
// are faults of the program, such as "type_error"; docs/language.md lists them.
type Reason string

// The reasons that a host is likely to act on.
const (
	ParseError  Reason = "parse_error"  // the source cannot be read
	UnboundVar  Reason = "unbound_var"  // it uses a name that nothing defines
	UnknownTool Reason = "unknown_tool" // it names a tool that it has not been given
	UnknownKey  Reason = "unknown_key"  // a check has found a read of a key that cannot be there
	NeverEqual  Reason = "never_equal"  // a check has found a comparison that cannot hold
	ToolError   Reason = "tool_error"   // a tool failed, and the program did not catch that
	Failed      Reason = "failed"       // the program ended by (fail value)
	InvalidData Reason = "invalid_data" // the host's data has no form in the language

	Timeout               Reason = "timeout"
	MemoryExceeded        Reason = "memory_exceeded"
	StepLimitExceeded     Reason = "step_limit_exceeded"
	DepthExceeded         Reason = "depth_exceeded"
	SourceTooLarge        Reason = "source_too_large"
	ResultTooLarge        Reason = "result_too_large"
	ToolCallLimitExceeded Reason = "tool_call_limit_exceeded"
	Canceled              Reason = "canceled"

	Suspended          Reason = "suspended"           // a call waits for a decision
	JournalMismatch    Reason = "journal_mismatch"    // what is resumed is not what was suspended, and nothing was called
	JournalUnavailable Reason = "journal_unavailable" // the run cannot be paused, or the pause cannot be resumed

	InternalError Reason = "internal_error" // a bug in this module
)
