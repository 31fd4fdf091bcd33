package ptc

import (
	"cmp"
	"context"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// ValueOf converts Go data, much as encoding/json would see it. Convert data that
// many runs read once, and give them the Value, alone or inside other data.
func ValueOf(x any) (Value, error) { return lang.ValueOf(x) }

// inputs converts the data of one run after another.
type inputs struct{ shapes goval.Inputs }

// inputsOf returns the inputs of a compiled program, which last for one run.
func inputsOf(parts *bytecode.Parts) *inputs {
	in := &inputs{shapes: goval.Inputs{Brief: true}}
	if !readData(parts.Uses, map[*eval.Definition]bool{}) {
		in.shapes.Selection = goval.NewSelection(cmp.Or(parts.Reach, new(eval.Reach)))
	}
	return in
}

// readData reports whether some of a component's definitions may read the data themselves.
func readData(definitions []*eval.Definition, seen map[*eval.Definition]bool) bool {
	for _, d := range definitions {
		if seen[d] {
			continue
		}
		seen[d] = true
		if strings.Contains(d.Source, "data/") || readData(d.Uses, seen) {
			return true
		}
	}
	return false
}

// A bench is where Go data is converted. That of a run's data stays in use until the run has ended.
type bench struct {
	heap value.Heap
	tray value.Tray
}

var benches = sync.Pool{New: func() any { return new(bench) }}

// release gives b back, unless it is nil.
func (b *bench) release() {
	if b != nil {
		b.tray.Clear()
		benches.Put(b)
	}
}

func (in *inputs) convert(ctx context.Context, timeout time.Duration, data any) (value.Value, *bench, error) {
	switch data := data.(type) {
	case nil:
		return value.Nil, nil, nil
	case Value:
		return value.Value(data), nil, nil
	}
	b := benches.Get().(*bench)
	v, err := in.freeze(ctx, timeout, data, b)
	if err != nil {
		return value.Nil, nil, lang.ErrorOf(err)
	}
	return v, b, nil
}

// freeze has a time limit, because Go data that shares its parts can spell an endless tree.
func (in *inputs) freeze(ctx context.Context, timeout time.Duration, data any, b *bench) (v value.Value, err error) {
	defer fault.Recover(&err) // from a MarshalJSON of the caller's
	b.heap.Start(ctx, meter.Limits{Timeout: cmp.Or(timeout, eval.DefaultTimeout)}, nil)
	v, err = in.shapes.Freeze(&b.heap, &b.tray, data)
	b.heap.Stop()
	return v, err
}
