package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// editQueue applies conj or into to the items of the queue in a[0].
func editQueue(t *eval.Thread, a eval.Args, edit eval.Func) (value.Value, error) {
	queue := a[0]
	a[0], _ = t.Ready(queue)
	items, err := edit(t, a)
	if err != nil {
		a[0] = queue
		return value.Nil, err
	}
	a[0] = items
	return t.NewCell(value.Queue, items), nil
}

func dropFirst(t *eval.Thread, a eval.Args) (value.Value, error) {
	return t.Slice(a[0], 1, a[0].Len()), nil
}
