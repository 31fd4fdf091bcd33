package value

// A loop collects its results in a vector that nothing else has seen yet, so
// the spare slots of its block are free to use, and need no marker.

// RoomFor returns an empty vector that can collect n items without growing.
func (h *Heap) RoomFor(n int) Value {
	v, _ := h.MakeVector(n)
	return v.window(0, 0)
}

// HasRoom reports whether Push may be called on a vector that is being collected.
func (v *Value) HasRoom() bool {
	return v.n&(formMask|offMask<<offShift) == 0 && v.Len() < int(v.block().size)
}

// Push is Collect where there is room.
func (v *Value) Push(x *Value) {
	*v.block().slot(v.Len()) = *x
	v.n++
}

// Collect returns a vector that is being collected with x at its end.
func (h *Heap) Collect(v, x Value) Value {
	n := v.Len()
	room := n + 4 // double while that is cheap; after that, spare room is a real share of the quota
	if n >= 4096 {
		room = n / 2
	}
	if !v.IsFlat() || n+room > MaxLen || !h.Affords((n+room+1)*Size) {
		return h.Conj(v, x)
	}
	b := h.newBlock(n + room)
	if b == nil {
		return v
	}
	copy(b.slots(), v.Flat())
	*b.slot(n) = x
	return flat(b, 0, n+1)
}

// Source returns a sequence in the form that a loop reads: a vector, a string, a stream, or a map whose entries are in order.
func (h *Heap) Source(v Value) Value {
	switch v.Kind() {
	case KindMap:
		return h.view(v)
	case KindString, KindObject:
		return v
	}
	return h.Vec(v)
}

// EntryAt returns entry i of a source that is a map, or the index and item of a vector.
// It puts them in the pair last, unless that is nil.
func (h *Heap) EntryAt(source Value, i int, last Value) Value {
	key := Int(int64(i))
	var val Value
	if source.Is(KindMap) {
		key, val = source.keys()[i], source.vals()[i]
	} else {
		val = source.At(i)
	}
	if last.IsNil() {
		return h.NewEntry(key, val)
	}
	last.Flat()[0], last.Flat()[1] = key, val
	return last
}
