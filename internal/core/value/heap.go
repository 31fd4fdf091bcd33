package value

import (
	"context"
	"sync/atomic"

	"github.com/ptc/ptc/internal/core/meter"
)

// A Heap makes and examines values for one evaluation, at its meter's expense.
type Heap struct {
	meter.Meter

	// Held lists what running builtins keep in Go variables. Whoever calls a
	// builtin releases what it held when it returns.
	Held []Value
	// Epoch numbers the last walk. A session carries it from turn to turn.
	Epoch uint32
	// Memo is a cache for the JSON reader. Like the others, it lasts until the next measurement.
	Memo any
	// Runner is nil outside the VM.
	Runner   Runner
	StandIns StandIns
	// Depth is that of the traversals that are waiting on a lookup, a sort or a stream.
	Depth int
	// StreamedAt is the count of steps when a stream was last worked on.
	StreamedAt int64

	roots  Roots
	tip    uint64 // marks the vector slots that this evaluation may append to
	shapes shapeCache
	miss   Miss
	cursor cursor
	viewed []*block // the tries that remember a sorted view

	changes     changes
	trimmedDeep int64 // bytes that Trim has given back, and that waiting builtins may still keep alive

	leafCredit int   // see earnsFlattening
	aborted    error // see abort
}

// Roots shows a walk what an evaluation keeps alive, beyond Heap.Held.
type Roots interface {
	Trace(w *Walker)
	// Shed lets go of something that is only kept in case it is wanted, and reports whether there was any.
	Shed() bool
}

// serial hands out numbers for evaluations and shapes. They are only ever
// compared for equality, so results do not depend on them.
var serial atomic.Uint64

// NewHeap returns a heap for work outside the VM, such as loading input.
// It has no roots, so limits.HeapBytes bounds all that it allocates.
func NewHeap(ctx context.Context, limits meter.Limits) *Heap {
	h := new(Heap)
	h.Meter.Start(ctx, limits, nil)
	return h
}

// ScratchHeap returns a heap with no limits, for work whose size something else has bounded.
func ScratchHeap() *Heap { return NewHeap(context.Background(), meter.Limits{}) }

// Start readies a new or stopped heap for an evaluation. With nil roots, nothing is ever forgiven.
func (h *Heap) Start(ctx context.Context, limits meter.Limits, roots Roots) {
	var measured meter.Roots
	h.roots, h.leafCredit = roots, 0
	if roots != nil {
		measured = h
	}
	h.Meter.Start(ctx, limits, measured)
}

// Stop drops all that h refers to, so that it can wait in a pool.
func (h *Heap) Stop() {
	h.Meter.Stop()
	h.Release(0)
	if cap(h.Held) > pooledHolds {
		h.Held = nil
	}
	h.forget()
	if h.changes.number != 0 || h.StandIns != nil || h.aborted != nil {
		h.changes, h.StandIns, h.aborted = changes{}, nil, nil
	}
	h.roots, h.tip, h.Epoch, h.trimmedDeep = nil, 0, 0, 0
}

// forget empties the caches, which would otherwise keep garbage alive unbilled.
func (h *Heap) forget() {
	h.shapes.forget()
	if h.Memo != nil {
		h.Memo = nil
	}
	if h.miss.IsKnown() {
		h.miss = Miss{}
	}
	if h.cursor.text.p != nil {
		h.cursor = cursor{}
	}
	for _, root := range h.viewed {
		if root.mark != frozen {
			root.ref = nil
		}
	}
	h.viewed = nil
}

// Hold counts v as live until it is released, and returns its index in Held.
// A builtin holds what it has made, or got from a callback, while it goes on allocating.
func (h *Heap) Hold(v Value) int {
	bytes := Size
	if len(h.Held) == cap(h.Held) {
		bytes += h.growHeld()
	}
	h.Held = append(h.Held, v)
	h.Charge(bytes)
	return len(h.Held) - 1
}

// pooledHolds is the room in Held that outlasts an evaluation, and so must be free of charge.
const pooledHolds = 256

// growHeld doubles Held, and returns what that costs.
func (h *Heap) growHeld() (bytes int) {
	size := max(2*cap(h.Held), 4)
	h.Held = append(make([]Value, 0, size), h.Held...)
	if size <= pooledHolds {
		return 0
	}
	return size / 2 * Size
}

// Reserve pays for a Go buffer of count items of size bytes, and holds that much.
func (h *Heap) Reserve(count, size int) error {
	if err := h.AllocEach(count, size); err != nil {
		return err
	}
	h.Hold(Value{n: markReserved | uint64(count*size)})
	return nil
}

// Release lets go of Held[index:].
func (h *Heap) Release(index int) {
	for i := index; i < len(h.Held); i++ {
		h.Held[i] = Nil
	}
	h.Held = h.Held[:index]
}

// Drop lets go of Held[index] alone, or of nothing for -1.
func (h *Heap) Drop(index int) {
	if index < 0 {
		return
	}
	h.Held[index] = Nil
	if index == len(h.Held)-1 {
		h.Held = h.Held[:index]
	}
}

// A Reservation holds Go memory that is allocated piece by piece, until it is released.
type Reservation struct {
	h    *Heap
	hold int
}

// NewReservation holds an empty Reservation.
func (h *Heap) NewReservation() Reservation { return Reservation{h, h.Hold(Value{n: markReserved})} }

// Add pays for n more bytes.
func (r Reservation) Add(n int) error {
	err := r.h.Alloc(n)
	if err == nil {
		r.h.Held[r.hold].n += uint64(n)
	}
	return err
}
