package ptc

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// ValueOf converts Go data, as encoding/json would see it. Convert data that
// many runs read once, and give them the Value, alone or inside other data.
func ValueOf(x any) (Value, error) { return lang.ValueOf(x) }

// inputs converts the data of one run after another.
type inputs struct{ shapes goval.Inputs }

var heaps = sync.Pool{New: func() any { return new(value.Heap) }}

func (in *inputs) convert(ctx context.Context, timeout time.Duration, data any) (Value, error) {
	switch data := data.(type) {
	case nil:
		return Value{}, nil
	case Value:
		return data, nil
	}
	v, err := in.freeze(ctx, timeout, data)
	if err != nil {
		return Value{}, lang.ErrorOf(err)
	}
	return Value(v), nil
}

// freeze has a time limit, because Go data that shares its parts can spell an endless tree.
func (in *inputs) freeze(ctx context.Context, timeout time.Duration, data any) (v value.Value, err error) {
	defer fault.Recover(&err) // from a MarshalJSON of the caller's
	h := heaps.Get().(*value.Heap)
	h.Start(ctx, meter.Limits{Timeout: cmp.Or(timeout, eval.DefaultTimeout)}, nil)
	v, err = in.shapes.Freeze(h, data)
	h.Stop()
	heaps.Put(h)
	return v, err
}
