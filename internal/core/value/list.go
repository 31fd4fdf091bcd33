package value

// A list is a vector with one bit set. It reads, prints and compares as a
// vector does, and differs only in the end at which programs push and pop.
// A flat one has its tip before its first item.

// EmptyList is ().
var EmptyList = EmptyVector.AsList()

// IsList reports whether v is a list.
func (v Value) IsList() bool {
	return v.n&(kindMask|styleBit) == tag(KindVector)|styleBit && !v.immediate()
}

// AsList returns the items of a vector or list as a list.
func (v Value) AsList() Value { return Value{p: v.p, n: v.n | styleBit} }

// AsVector returns the items of a vector or list as a vector.
func (v Value) AsVector() Value { return Value{p: v.p, n: v.n &^ styleBit} }

// Like returns the vector v as a list if other is one.
func (v Value) Like(other Value) Value {
	if other.IsList() {
		return v.AsList()
	}
	return v
}

// Prepend returns a vector or list with x before its first item. It edits an owned v in place.
func (h *Heap) Prepend(x, v Value) Value { return h.prepend(x.Shared(), v.AsVector()).Like(v) }

func (h *Heap) prepend(x, v Value) Value {
	n, at := v.Len(), v.offset()-1
	switch {
	case n >= MaxLen:
		h.tooLong()
		return v
	case at >= 0 && v.form() > 0:
		return h.setInTree(v.window(at, n+1), 0, x)
	case at >= 0 && h.isTip(*v.block().slot(at)):
	case at >= 0 && n >= branching:
		// Another version has the slot, so this one becomes a tree over the same block.
		return h.setInTree(flat(v.block(), 0, at+1+n), at, x).window(at, n+1)
	default:
		if v = h.copyToFront(v); !v.IsOwned() {
			return v
		}
		at = v.offset() - 1
	}
	slots := v.block().slots()
	if at > 0 {
		slots[at-1] = slots[at]
	}
	slots[at] = x
	return v.window(at, n+1)
}

// copyToFront returns a copy of v with room before it. Near the quota the room
// is small, and only what the copy adds has to fit, since v is about to go.
func (h *Heap) copyToFront(v Value) Value {
	n := v.Len()
	if n < branching || h.canDouble(n) {
		return h.copyVector(v, spare(n), 0)
	}
	room := n / 16
	if h.AllocEach(room, Size) != nil {
		return EmptyVector
	}
	restore := h.Unmetered()
	v = h.copyVector(v, room, 0)
	restore()
	h.Overdraw((n + 1) * Size)
	return v
}

// PopFirst returns a list without its first item. An owned one keeps the slot for the next Prepend.
func (h *Heap) PopFirst(v Value) Value {
	n := v.Len() - 1
	if n < 0 || !v.IsOwned() || v.form() > 0 || v.isRoomy() {
		return h.Slice(v, 1, v.Len()).AsList()
	}
	v.Flat()[0] = h.newTip()
	return v.window(v.offset()+1, n)
}
