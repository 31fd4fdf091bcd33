package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

func memoize(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := a.Func(0)
	if err != nil {
		return value.Nil, err
	}
	return memoized.Bind(&t.Heap, []value.Value{f, t.NewCell(value.Table, value.EmptyMap)})
}

// memoized captures a function, and a cell with the map from its arguments to its results.
var memoized = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, cell := a[0].Capture(0), a[0].Capture(1)
	args := t.NewVector(a[1:]...)
	t.Hold(args)
	if known, ok := t.Lookup(t.Content(cell), args); ok {
		return known.Shared(), nil
	}
	result, err := callWith(t, f, a[1:])
	if err != nil {
		return value.Nil, err
	}
	t.Hold(result)
	table := t.Edit(cell)
	*table = t.Put(*table, args, result)
	return result.Shared(), nil
}}
