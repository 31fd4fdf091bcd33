package value

// A reference to a collection is owned when it is the only one. Append, SetAt,
// Put and Delete edit an owned collection in place. Any other they copy, and
// return the copy as owned, so a run of edits pays for one copy.
//
// The bit sits in the reference, and a child's bit counts only while its
// parent's does. To give up a whole tree it is therefore enough to clear one
// bit; copying a node that is not owned clears the bits of its children.
//
// Bits stray: a result keeps its own, and get copies a child's. That is
// harmless, because a bit is believed only by code that can vouch for the
// reference: a builder, or an accumulator that the compiler has proved unshared.
// Everyone else calls Shared before an edit, as Conj, Assoc and Dissoc do.

// IsOwned reports whether v claims to be the only reference to its collection.
func (v Value) IsOwned() bool { return v.n&ownedBit != 0 && !v.immediate() }

// Shared returns v without that claim.
func (v Value) Shared() Value {
	if !v.immediate() {
		v.n &^= ownedBit
	}
	return v
}

// Claimed returns a new vector or map as owned, for a caller who vouches for the claims of its items.
func (v Value) Claimed() Value { return v.owned() }

func (v Value) owned() Value { return Value{p: v.p, n: v.n | ownedBit} }

func copyShared(dst, src []Value) {
	for i := range dst[:copy(dst, src)] {
		if dst[i].IsOwned() {
			dst[i].n &^= ownedBit
		}
	}
}

// copyFrom copies slots of parent, which keep their claims if the parent has one to give up.
func copyFrom(parent Value, dst, src []Value) {
	if parent.IsOwned() {
		copy(dst, src)
	} else {
		copyShared(dst, src)
	}
}

// Conj returns vector v with x at its end, and leaves v as it was.
func (h *Heap) Conj(v, x Value) Value { return h.Append(v.Shared(), x).Shared() }

// Assoc returns map or set m with key set, and leaves m as it was.
func (h *Heap) Assoc(m, key, val Value) Value { return h.Put(m.Shared(), key, val).Shared() }

// Dissoc returns map or set m without key, and leaves m as it was.
func (h *Heap) Dissoc(m, key Value) Value { return h.Delete(m.Shared(), key).Shared() }

// Put returns map m with exactly that key set to val, or set m with key added. It edits an owned m in place.
func (h *Heap) Put(m, key, val Value) Value {
	m, slot := h.Slot(m, key)
	if slot != nil {
		*slot = val.Shared()
	}
	return m
}

// Slot adds key to map m if it is missing, and returns m as owned with the
// place of the key's value, whose own claim can be believed. It edits an owned
// m in place. The place is nil for a set, and may be if the meter has tripped.
func (h *Heap) Slot(m, key Value) (Value, *Value) {
	switch {
	case h.Step(1) != nil:
		return m, nil
	case m.isRecord():
		return h.slotInRecord(m, key, h.indexOf(m.keys(), key))
	}
	return h.slotInTrie(m, key)
}

// Delete returns map or set m without key. It edits an owned m in place.
func (h *Heap) Delete(m, key Value) Value {
	if m.isRecord() {
		return h.deleteFromRecord(m, h.indexOf(m.keys(), key))
	}
	return h.deleteFromTrie(m, key)
}
