package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// The run-time halves of special forms. They have no names: only compiled code calls them.
var (
	// MapLiteral takes keys and values in turn, and SetLiteral members.
	MapLiteral = eval.Builtin{Fn: writtenMapOfArgs}
	SetLiteral = eval.Builtin{Fn: setOfArgs}

	// Return and Fail end the program with their argument.
	Return = eval.Builtin{Traits: hasEffects, Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) { return value.Nil, &eval.Exit{Value: a[0]} }}
	Fail   = eval.Builtin{Traits: hasEffects, Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		return value.Nil, &eval.Exit{Value: a[0], Failed: true}
	}}

	// NoMatch takes the value that a case or condp has no clause for.
	NoMatch = eval.Builtin{Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		return value.Nil, fault.New(fault.RuntimeError, "no clause matches").WithClass(fault.IllegalArgument).
			WithDetail("%s", a[0].Brief()).WithHint("add a default at the end").WithCaughtText("No matching clause: " + briefStr(a[0]))
	}}

	// AssertionFailed takes the source of the test, and the message or nil.
	AssertionFailed = eval.Builtin{Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		e := fault.New(fault.RuntimeError, "assertion failed: %s", a[0].Text()).WithClass(fault.AssertionError)
		if a[1].IsNil() {
			return value.Nil, e.WithCaughtText("Assert failed: " + a[0].Text())
		}
		e.Detail = briefStr(a[1])
		return value.Nil, e.WithCaughtText("Assert failed: " + e.Detail + "\n" + a[0].Text())
	}}

	// Catches takes the name of a class and an exception.
	Catches = eval.Builtin{Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		return value.Bool(catches(a[0].Text(), exceptionOf(a[1]))), nil
	}}

	// Resume goes on from the outcome of a try: [value], or an exception.
	Resume = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].Is(value.KindVector) {
			return a[0].At(0), nil
		}
		return throwException(t, a)
	}}

	// PatternItem takes what a vector pattern is matched against, and an index.
	PatternItem = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].Role() == value.Transient {
			a[0] = ReadTransient(t, a[0], eval.ReadsKey)
		}
		if err := checkSequential(a[0]); err != nil {
			return value.Nil, err
		}
		v, _, err := itemOf(t, a, int(a[1].Int()))
		return v, err
	}, Traits: eval.Traits{Use: eval.ReadsKey, Inline: eval.Inline{Op: op.Nth, Args: 2}}}

	// PatternRest takes the same, and returns the items from there on, or nil.
	PatternRest = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		a[0] = t.Snapshot(a[0])
		if err := checkSequential(a[0]); err != nil {
			return value.Nil, err
		}
		return seqAfter(t, a, int(a[1].Int()))
	}}

	// PatternOptions returns a rest as a map: its keys and values in turn, and then perhaps a map of more.
	PatternOptions = eval.Builtin{Fn: patternOptions}
)

// briefStr is str, cut short for a message.
func briefStr(v value.Value) string {
	switch {
	case v.IsNil():
		return ""
	case v.Is(value.KindString):
		return value.Clip(v.Text(), 500)
	}
	return v.Brief()
}

func checkSequential(v value.Value) error {
	if isSequential(v) || v.Is(value.KindString) || v.IsNil() {
		return nil
	}
	e := eval.Mismatch(v, "a vector pattern needs a vector, a string or nil").WithClass(fault.UnsupportedOperation)
	e.Reason = fault.DestructureError
	if v.Is(value.KindMap) {
		e.Hint = "take a map apart with {:keys [a b]}, or its entries with (seq m)"
	} else if v.Is(value.KindSet) {
		e.Hint = "(seq s) gives the members of a set in order"
	}
	return e
}

func patternOptions(t *eval.Thread, a eval.Args) (value.Value, error) {
	rest := a[0]
	if !rest.Is(value.KindVector) {
		return rest, nil
	}
	options, n := t.NewMapBuilder(value.EmptyWrittenMap), rest.Len()
	for i := 0; i+1 < n && t.Err() == nil; i += 2 {
		options.Put(rest.At(i), rest.At(i+1))
	}
	if last := rest.At(n - 1); n%2 == 1 && last.Is(value.KindMap) {
		for key, val := range t.InTurn(last) {
			options.Set(key, val)
		}
	} else if n%2 == 1 && !last.IsNil() {
		return value.Nil, fault.New(fault.DestructureError, "the last option has no value").WithClass(fault.IllegalArgument).WithDetail("%s", last.Brief())
	}
	return options.Done()
}
