package stdlib

import (
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var exceptions = []eval.Builtin{{
	Name:     "throw",
	Args:     "[exception]",
	Doc:      "Raises an exception, for try to catch.",
	Examples: examples{{Source: `(try (throw (ex-info "no stock" {})) (catch Exception e (ex-message e)))`, Want: `"no stock"`}},
	Fn:       throwException,
}, {
	Name:     "ex-info",
	Args:     "[message map] [message map cause]",
	Doc:      "Returns an exception that carries a map.",
	Examples: examples{{Source: `(ex-info "late" {:days 2})`, Want: `#error["late" {:days 2}]`}},
	Fn:       exceptionWithData,
}, {
	Name:     "ex-message",
	Args:     "[x]",
	Doc:      "Returns the message of an exception, or nil.",
	Examples: examples{{Source: `(ex-message (ex-info "late" {}))`, Want: `"late"`}},
	Fn:       exceptionPart(func(e *value.Exception) value.Value { return e.Message }),
}, {
	Name:     ".getMessage",
	Args:     "[x]",
	Doc:      "Is ex-message.",
	Examples: examples{{Source: `(.getMessage (Exception. "late"))`, Want: `"late"`}},
	Fn:       exceptionPart(func(e *value.Exception) value.Value { return e.Message }),
}, {
	Name:     "ex-data",
	Args:     "[x]",
	Doc:      "Returns the map of an exception that ex-info made, or nil.",
	Examples: examples{{Source: `(ex-data (ex-info "late" {:days 2}))`, Want: `{:days 2}`}},
	Fn:       exceptionPart(func(e *value.Exception) value.Value { return e.Data }),
}, {
	Name:     "ex-cause",
	Args:     "[x]",
	Doc:      "Returns the exception that caused another, or nil.",
	Examples: examples{{Source: `(ex-message (ex-cause (ex-info "outer" {} (Exception. "inner"))))`, Want: `"inner"`}},
	Fn:       exceptionPart(func(e *value.Exception) value.Value { return e.Cause }),
},
	exceptionClass(fault.Exception),
	exceptionClass(fault.Runtime),
	exceptionClass(fault.IllegalArgument),
	exceptionClass(fault.IllegalState),
	exceptionClass(fault.UnsupportedOperation),
	exceptionClass(fault.Arithmetic),
	exceptionClass(fault.NumberFormat),
	exceptionClass(fault.IndexOutOfBounds),
	exceptionClass(fault.NullPointer),
	exceptionClass(fault.AssertionError),
	exceptionClass(fault.JavaError),
	exceptionClass(fault.Throwable),
}

func exceptionClass(class fault.Class) eval.Builtin {
	name := string(class) + "."
	return eval.Builtin{
		Name:     name,
		Args:     "[] [message] [message cause]",
		Doc:      "Returns an exception of this class, with no data.",
		Examples: examples{{Source: `(str (` + name + ` "late"))`, Want: `"late"`}},
		Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
			return newException(t, a, &value.Exception{Class: class}, 1)
		},
	}
}

func exceptionWithData(t *eval.Thread, a eval.Args) (value.Value, error) {
	data, err := a.Map(1)
	if err != nil {
		return value.Nil, err
	}
	return newException(t, a, &value.Exception{Class: fault.ExceptionInfo, Data: data}, 2)
}

// newException completes e with any message from argument 0, and any cause from the given one.
func newException(t *eval.Thread, a eval.Args, e *value.Exception, cause int) (value.Value, error) {
	if len(a) > 0 {
		e.Message = a[0]
		if !a[0].Is(value.KindString) && !a[0].IsNil() {
			return value.Nil, a.Want(0, "a string")
		}
	}
	if len(a) > cause {
		if e.Cause = a[cause]; exceptionOf(e.Cause) == nil && !e.Cause.IsNil() {
			return value.Nil, a.Want(cause, "an exception")
		}
	}
	return t.NewObject(e, value.ExceptionSize), nil
}

func exceptionOf(v value.Value) *value.Exception {
	e, _ := v.Object().(*value.Exception)
	return e
}

func exceptionPart(part func(*value.Exception) value.Value) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		if e := exceptionOf(a[0]); e != nil {
			return part(e), nil
		}
		return value.Nil, nil
	}
}

func throwException(_ *eval.Thread, a eval.Args) (value.Value, error) {
	e := exceptionOf(a[0])
	switch {
	case e == nil:
		return value.Nil, a.Want(0, "an exception").WithHint(`write (throw (ex-info "message" {:key value})), or end the program with (fail value)`)
	case e.Fault != nil:
		again := *e.Fault // its stack is about to grow, and the exception must not change
		again.Stack = slices.Clip(again.Stack)
		return value.Nil, &again
	}
	_, message, _ := e.Print()
	message = value.Clip(message, 500)
	if e.Data.Len() > 0 {
		message += " " + e.Data.Brief()
	}
	return value.Nil, &fault.Error{Reason: fault.RuntimeError, Message: "uncaught exception", Detail: message, Builtin: "throw", Cause: &eval.Thrown{Exception: a[0]}}
}

// catches reports whether a catch of a class, without its package, takes e.
func catches(class string, e *value.Exception) bool {
	return class == "Object" || class == "default" || e.Class.Extends(fault.Class(class))
}
