package value

import (
	"unsafe"

	"github.com/ptc/ptc/internal/core/fault"
)

// A Walker visits each node that its roots reach, once, without recursion. It
// marks nodes with its epoch: on 300,000 nodes that is a hundred times quicker
// than a Go map of the ones seen.
type Walker struct {
	// OnObject, if set, sees each object and each closure's code.
	OnObject func(Object)
	// Builtins counts the builtins that are waiting for a call of theirs to return. Roots add to it.
	Builtins int

	onSlot   func(slot *Value) // stands in for Visit, where a reference could be replaced
	onFrozen func(v Value)     // sees each frozen node that is given to Visit

	h       *Heap
	epoch   uint32
	bytes   int64
	slots   int64 // that have been read
	pending [][]Value
	boxes   []*Box
	tries   []Value // when freezing: those still to be sorted
	sources map[*fault.Source]bool
}

// Add counts n bytes.
func (w *Walker) Add(n int) { w.bytes += int64(n) }

// VisitAll counts all that values reach, but not the slice itself.
func (w *Walker) VisitAll(values []Value) {
	if len(values) > 0 {
		w.pending = append(w.pending, values)
	}
}

// VisitField is Visit for a field of an object, which the walk may point at an equal value.
func (w *Walker) VisitField(field *Value) { w.VisitAll(unsafe.Slice(field, 1)) }

// Visit counts all that v reaches.
func (w *Walker) Visit(v Value) {
	if w.onFrozen != nil && v.isFrozen() {
		w.onFrozen(v)
	}
	switch v.Kind() {
	case KindNil:
		if v.p == nil && v.n&formMask == markReserved {
			w.bytes += int64(v.n &^ formMask)
		}
	case KindString, KindKeyword, KindSymbol:
		if v.offset() != 0 && w.first(&v.header().mark) {
			w.Add(int(v.header().size))
		}
	case KindBigInt:
		if b := (*bigBox)(v.p); w.first(&b.mark) {
			w.Add(b.bytes())
		}
	case KindMap, KindSet:
		w.visitMap(v)
	case KindVector:
		// A vector that vals made stands on a record, and keeps its shape alive.
		if w.visitBlock(v.block()) && v.block().ref != nil {
			w.visitShape(v.shape())
		}
	case KindNative, kindNode:
		w.visitBlock(v.block())
	case KindClosure:
		if w.visitBlock(v.block()) {
			w.visitBox(v.Code())
		}
	case KindObject:
		w.visitBox(v.Box())
	}
}

// VisitSource counts a text that code or a caught error points into. It may be nil.
func (w *Walker) VisitSource(s *fault.Source) {
	if s == nil || !s.Billed || w.sources[s] {
		return
	}
	if w.sources == nil {
		w.sources = map[*fault.Source]bool{}
	}
	w.sources[s] = true
	w.Add(len(s.Text))
}

// first marks a node, and reports whether the walk is the first to see it.
func (w *Walker) first(mark *uint32) bool {
	if *mark == w.epoch || *mark == frozen {
		return false
	}
	*mark = w.epoch
	return true
}

func (w *Walker) visitBlock(b *block) bool {
	if !w.first(&b.mark) {
		return false
	}
	w.Add((int(b.size) + 1) * Size)
	w.VisitAll(b.slots())
	return true
}

func (w *Walker) visitShape(shape *block) {
	if w.epoch == frozen {
		shape.identify()
	}
	w.Visit(shape.value(kindNode, 0))
}

func (w *Walker) visitMap(m Value) {
	b := m.block()
	switch {
	case w.epoch == frozen && !m.isRecord():
		if b.mark != frozen {
			w.tries = append(w.tries, m)
		}
	case w.visitBlock(b) && m.isRecord(): // a trie's sorted view can be made again, so it is garbage
		w.visitShape(m.shape())
	}
}

func (w *Walker) visitBox(b *Box) {
	if w.first(&b.mark) {
		w.Add(boxSize)
		w.boxes = append(w.boxes, b)
	}
}

// drain finishes the walk, unless the deadline passes.
func (w *Walker) drain() {
	for turn := 1; turn%1024 != 0 || w.h.Poll() == nil; turn++ {
		switch {
		case len(w.pending) > 0:
			last := len(w.pending) - 1
			values := w.pending[last]
			if n := min(len(values), 64); n < len(values) {
				values, w.pending[last] = values[:n], values[n:]
			} else {
				w.pending = w.pending[:last]
			}
			w.visitSlots(values)
		case len(w.boxes) > 0:
			o := w.boxes[len(w.boxes)-1].Object
			w.boxes = w.boxes[:len(w.boxes)-1]
			o.Trace(w)
			if w.OnObject != nil {
				w.OnObject(o)
			}
		default:
			return
		}
	}
}

func (w *Walker) visitSlots(slots []Value) {
	w.slots += int64(len(slots))
	for i := range slots {
		switch {
		case slots[i].immediate():
		case w.onSlot != nil:
			w.onSlot(&slots[i])
		default:
			w.Visit(slots[i])
		}
	}
}

// newWalker starts a walk to which every node is new.
func (h *Heap) newWalker() *Walker {
	h.Epoch++
	if h.Epoch == frozen {
		h.Epoch = 1
	}
	return &Walker{h: h, epoch: h.Epoch}
}

// Measure returns the bytes that trace's roots reach. It costs no steps.
func (h *Heap) Measure(trace func(w *Walker)) int64 {
	w := h.newWalker()
	trace(w)
	w.drain()
	return w.bytes
}

// LiveBytes implements meter.Roots.
func (h *Heap) LiveBytes() int64 {
	h.forget()
	return h.Measure(h.traceLive)
}

func (h *Heap) traceLive(w *Walker) {
	w.Add(len(h.Held) * Size)
	w.VisitAll(h.Held)
	h.traceCells(w)
	h.roots.Trace(w)
}

// Freeze makes v, and all that it reaches, free of charge and safe to share
// between goroutines. Nothing may be computed lazily on a shared value, so it
// sorts the large maps now. After an error v must be dropped.
func (h *Heap) Freeze(v Value) error {
	if isLoneRow(v) {
		v.block().mark = frozen
		return h.Err()
	}
	// Sorting allocates, and a measurement would drop the views and disturb the marks.
	defer h.Unmetered()()
	w := Walker{h: h, epoch: frozen}
	w.Visit(v)
	for w.drain(); len(w.tries) > 0 && h.Err() == nil; w.drain() {
		m := w.tries[len(w.tries)-1]
		w.tries = w.tries[:len(w.tries)-1]
		view := h.view(m)
		if h.Err() == nil && w.visitBlock(m.block()) {
			w.Visit(view)
		}
	}
	h.tip = 0
	return h.Err()
}

// isLoneRow reports whether v is a record that reaches nothing unfrozen, as
// the input of a small rule is. Starting a walk would cost more than converting it did.
func isLoneRow(v Value) bool {
	if !v.Is(KindMap) || !v.isRecord() || v.shape().mark != frozen || v.block().mark == frozen {
		return false
	}
	for _, x := range v.block().slots() {
		if x.Kind() > KindFloat && (!x.IsName() || x.offset() != 0) {
			return false
		}
	}
	return true
}
