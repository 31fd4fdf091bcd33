// Package fault defines the one error type of the language, and its places.
//
// An Error keeps what may always be shown apart from what came from run-time
// data. Message and Hint hold only names from the source, operators, type
// names and limits. Detail and Clue may quote values, so a caller that must
// keep data private leaves them out and still has something useful to say.
package fault

import (
	"fmt"
	"runtime/debug"
)

// An Error says why an evaluation stopped.
type Error struct {
	Reason  Reason
	Message string  // never holds a run-time value
	Detail  string  // continues Message, and may quote values
	Hint    string  // what to write instead, if we know
	Clue    string  // a hint drawn from run-time data, such as a map's keys
	Place   Place   // zero if the fault has none
	Stack   []Frame // Lisp calls, innermost first; at most MaxStack
	Omitted int     // frames left out of Stack
	Builtin string  // the function that Message names, once it has been added
	Cause   error
	// AmongSeveral says that Message blames one of several arguments, which may be in the wrong order.
	AmongSeveral bool

	class  Class
	caught string
}

// MaxStack bounds Error.Stack.
const MaxStack = 20

// A Frame is one Lisp call that was under way.
type Frame struct {
	Function string // empty at the top level
	Place    Place
}

// Through adds a call that e has left.
func (e *Error) Through(call Frame) {
	if len(e.Stack) < MaxStack {
		e.Stack = append(e.Stack, call)
	} else {
		e.Omitted++
	}
}

// New returns an error whose message must hold no run-time value.
func New(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// WithDetail sets the part of the message that may quote values.
func (e *Error) WithDetail(format string, args ...any) *Error {
	e.Detail = fmt.Sprintf(format, args...)
	return e
}

// WithHint sets the advice.
func (e *Error) WithHint(format string, args ...any) *Error {
	e.Hint = fmt.Sprintf(format, args...)
	return e
}

// At sets the place, unless the error has one.
func (e *Error) At(p Place) *Error {
	if e.Place.Source == nil {
		e.Place = p
	}
	return e
}

// Text returns the whole message, values included.
func (e *Error) Text() string { return join(e.Message, ": ", e.Detail) }

// Advice returns the whole hint, values included.
func (e *Error) Advice() string { return join(e.Hint, "; ", e.Clue) }

// Error leaves out run-time values, so it is safe to log.
func (e *Error) Error() string { return string(e.Reason) + ": " + e.Message }

func (e *Error) Unwrap() error { return e.Cause }

// PlaceIn returns the innermost place of e that lies in source. An error inside
// a component, or in a function of an earlier turn, is shown at the call.
func (e *Error) PlaceIn(source string) Place {
	inside := func(p Place) bool { return p.Source != nil && p.Source.Text == source }
	if inside(e.Place) {
		return e.Place
	}
	for _, frame := range e.Stack {
		if inside(frame.Place) {
			return frame.Place
		}
	}
	return Place{}
}

// From returns err as an *Error. Any other error is a bug of ours.
func From(err error) *Error {
	if e, ok := err.(*Error); ok { //nolint:errorlint // a wrapped fault belongs to another evaluation
		return e
	}
	return &Error{Reason: Internal, Message: "internal error", Detail: err.Error(), Cause: err}
}

// Recover turns a panic into an internal error, when deferred.
func Recover(err *error) {
	if r := recover(); r != nil {
		*err = New(Internal, "internal error").WithDetail("%v\n%s", r, debug.Stack())
	}
}

func join(a, sep, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + sep + b
}
