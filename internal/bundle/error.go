package bundle

import (
	"context"
	"errors"
	"fmt"

	"github.com/ptc/ptc/internal/core/fault"
)

// A Code is a kind of Error. Commands and embedders both see its text.
type Code string

// The codes.
const (
	Invalid             Code = "bundle_invalid"
	LimitExceeded       Code = "bundle_limit_exceeded"
	CompileFailed       Code = "compile_failed"
	SyntaxInvalid       Code = "syntax_invalid"
	UndefinedVariable   Code = "undefined_variable"
	DuplicateDefinition Code = "duplicate_definition"
	EntryInvalid        Code = "entry_invalid"
	OverrideInvalid     Code = "override_invalid"
	Canceled            Code = "run_canceled"
	Internal            Code = "internal_error"
)

// An Error says why a bundle cannot be built, entered or overridden.
type Error struct {
	Code  Code
	Why   *fault.Error // it has a Reason only if it came from compiling or evaluating
	Names []string     // those that are undefined, or defined twice
	File  string       // of the component to blame, if there is one
	Span  *Span        // in that file

	// Untargeted says that an override has no target, and none could be chosen for it.
	Untargeted bool
}

// A Span is a range of bytes in a source, without its end.
type Span struct{ Start, End int }

func newError(code Code, format string, args ...any) *Error {
	return &Error{Code: code, Why: &fault.Error{Message: fmt.Sprintf(format, args...)}}
}

// ErrorOf returns the Error in err, or the one for a context that has ended. Any other error is a bug of ours.
func ErrorOf(err error) *Error {
	if e, ok := errors.AsType[*Error](err); ok {
		return e
	}
	if errors.Is(err, context.Canceled) || errors.Is(err, context.DeadlineExceeded) {
		return &Error{Code: Canceled, Why: &fault.Error{Cause: err}}
	}
	return &Error{Code: Internal, Why: fault.From(err)}
}

func (e *Error) withHint(format string, args ...any) *Error {
	e.Why.WithHint(format, args...)
	return e
}

// Error gives only the code, since the explanation may quote a private run's source.
func (e *Error) Error() string { return string(e.Code) }

func (e *Error) Unwrap() error { return e.Why }
