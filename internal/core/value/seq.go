package value

import (
	"iter"
	"unsafe"
)

// Count returns the items of a seqable value. A string's are its characters.
func (h *Heap) Count(v Value) int {
	if v.Is(KindString) {
		return h.CharCount(v)
	}
	return v.Len()
}

// Nth returns item i of a seqable value, if it has one.
func (h *Heap) Nth(v Value, i int64) (Value, bool) {
	if i < 0 || i >= int64(v.Len()) {
		return Nil, false
	}
	switch v.Kind() {
	case KindVector:
		return v.At(int(i)), true
	case KindString:
		lo := h.SkipChars(v, 0, int(i))
		if lo == v.Len() {
			return Nil, false
		}
		return h.Substring(v, lo, h.SkipChars(v, lo, 1)), true
	}
	if i == 0 && v.IsRanked() {
		first, _ := leftmost(v.tree())
		return h.entry(v, *first.block().slot(0), *first.block().slot(1)), true
	}
	if i == 0 && !v.isRecord() && v.block().ref == nil {
		// A set used as a queue is edited before its order could serve twice.
		if first := h.first(v.block(), 0, v.width()); first != nil {
			return h.entry(v, *first, *first.plus(v.width() / 2)), true
		}
	}
	m := h.view(v)
	if i >= int64(m.Len()) {
		return Nil, false
	}
	return h.entry(m, m.keys()[i], m.vals()[i]), true
}

// entry returns an item of a map or set, as a sequence has it.
func (h *Heap) entry(m, key, val Value) Value {
	if m.isMap() {
		return h.NewEntry(key, val)
	}
	return key
}

// entryMark is the ref of an entry's block. It is a shape, as the ref of any block under a vector is.
var entryMark = struct {
	block
	identity Value
}{block: block{mark: frozen, size: 1}}

// NewEntry returns the pair of a key and its value. Only IsEntry can tell it from another.
func (h *Heap) NewEntry(key, val Value) Value {
	pair := h.Pair(key, val)
	pair.block().ref = unsafe.Pointer(&entryMark)
	return pair
}

// IsEntry reports whether v comes from NewEntry.
func (v Value) IsEntry() bool {
	return v.IsFlat() && v.Len() == 2 && v.block().ref == unsafe.Pointer(&entryMark)
}

// All yields the items of a seqable value in order, and pays a step for each.
// It ends early when the meter trips.
func (h *Heap) All(v Value) iter.Seq[Value] {
	return func(yield func(Value) bool) { h.each(v, yield) }
}

func (h *Heap) each(v Value, yield func(Value) bool) {
	switch v.Kind() {
	case KindVector:
		for i := 0; i < v.Len(); {
			chunk := v.Chunk(i)
			for _, x := range chunk {
				if h.Step(1) != nil || !yield(x) {
					return
				}
			}
			i += len(chunk)
		}
	case KindString:
		for s, i := v.Text(), 0; i < len(s); {
			end := i + h.GraphemeLen(s[i:])
			if h.Err() != nil || !h.yieldChar(h.Substring(v, i, end), yield) {
				return
			}
			i = end
		}
	case KindMap, KindSet:
		keys, vals := h.Entries(v)
		for i, key := range keys {
			if h.Step(1) != nil || !yield(h.entry(v, key, vals[i])) {
				return
			}
		}
	}
}

// yieldChar holds a long character meanwhile: one can be megabytes of combining marks.
func (h *Heap) yieldChar(char Value, yield func(Value) bool) bool {
	if char.Len() <= 64 {
		return yield(char)
	}
	hold := h.Hold(char)
	more := yield(char)
	h.Drop(hold)
	return more
}

// Items returns the items of a seqable value, which must not be written. A
// flat vector costs nothing; anything else is copied, and the copy is held.
func (h *Heap) Items(v Value) ([]Value, error) {
	if !v.IsFlat() {
		v = h.Flatten(v)
		h.Hold(v)
	}
	return v.Flat(), h.Err()
}

// Vec returns the items of a seqable value as a vector.
func (h *Heap) Vec(v Value) Value {
	if v.Is(KindVector) {
		return v.AsVector()
	}
	return h.Flatten(v)
}

// Flatten returns the items of a seqable value as a flat vector.
func (h *Heap) Flatten(v Value) Value {
	switch {
	case v.IsFlat():
		return v.AsVector()
	case v.Len() == 0:
		return EmptyVector
	case v.Is(KindVector):
		return h.copyVector(v, 0, 0).Shared()
	case v.Is(KindSet):
		return h.Keys(v)
	}
	defer h.Release(len(h.Held))
	out, _ := h.NewBuilder(h.Count(v))
	for x := range h.All(v) {
		out.Add(x)
	}
	v, _ = out.Done()
	return v
}

// Entries returns the keys and values of a map in its order, or twice the
// members of a set. They must not be written. A large one's are held.
func (h *Heap) Entries(m Value) (keys, vals []Value) {
	m, _ = h.InOrder(m)
	return m.keys(), m.vals()
}

// Sorted is Entries in key order, whatever the order of m.
func (h *Heap) Sorted(m Value) (keys, vals []Value) {
	m, _ = h.InKeyOrder(m)
	return m.keys(), m.vals()
}

// InOrder returns a stand-in for a map or set, to give to Keys and Vals, and
// what to Drop afterwards. Work that goes deeper or allocates while it reads
// them needs this: a large map's are a copy, which the map does not keep alive.
func (h *Heap) InOrder(m Value) (view Value, hold int) {
	if m.isRecord() {
		return m, -1
	}
	view = h.view(m)
	return view, h.Hold(view)
}

// InKeyOrder is InOrder for work that must not depend on how a map was written.
func (h *Heap) InKeyOrder(m Value) (view Value, hold int) {
	if m.isRecord() && (!m.IsWritten() || m.Len() < 2) {
		return m, -1
	}
	view = h.sortedView(m)
	return view, h.Hold(view)
}

// Keys returns the keys of a map, or the members of a set, as a vector.
func (h *Heap) Keys(m Value) Value {
	if m = h.view(m); m.Len() == 0 {
		return EmptyVector
	}
	return flat(m.shape(), 1, m.Len())
}

// Vals returns the values of a map as a vector.
func (h *Heap) Vals(m Value) Value {
	if m = h.view(m); m.Len() == 0 {
		return EmptyVector
	}
	return flat(m.block(), 0, m.Len())
}

// Unordered yields the entries of a map or set without sorting them, for work
// whose outcome cannot depend on the order. It pays a step for each, and ends
// early when the meter trips.
func (h *Heap) Unordered(m Value) iter.Seq2[Value, Value] {
	return func(yield func(key, val Value) bool) { h.eachEntry(m, yield) }
}

// InTurn is Unordered in the map's order.
func (h *Heap) InTurn(m Value) iter.Seq2[Value, Value] {
	return func(yield func(key, val Value) bool) {
		view, hold := h.InOrder(m)
		h.eachEntry(view, yield)
		h.Drop(hold)
	}
}

// EntriesFor yields the entries of from to be added to the map to. They are in order only if that can show.
func (h *Heap) EntriesFor(to, from Value) iter.Seq2[Value, Value] {
	return func(yield func(key, val Value) bool) {
		if to.IsWritten() {
			h.InTurn(from)(yield)
		} else {
			h.eachEntry(from, yield)
		}
	}
}

func (h *Heap) eachEntry(m Value, yield func(key, val Value) bool) {
	if !m.isRecord() {
		width := m.width()
		m.eachInTrie(func(entry *Value) bool { return h.Step(1) == nil && yield(*entry, *entry.plus(width / 2)) })
		return
	}
	vals := m.vals()
	for i, key := range m.keys() {
		if h.Step(1) != nil || !yield(key, vals[i]) {
			return
		}
	}
}
