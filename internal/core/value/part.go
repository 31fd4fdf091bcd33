package value

// Vouch returns an item that was read from coll at key, and leaves it a claim
// to be owned only if that is true. The caller vouches for the claim of coll.
func (h *Heap) Vouch(coll, key, item Value) Value {
	if !item.IsOwned() || !coll.IsOwned() {
		return item.Shared()
	}
	if coll.Is(KindVector) && vectorOwns(coll, int(key.ToFloat())) {
		return item
	}
	isPath := false
	for coll.Is(KindMap) && h.Step(1) == nil {
		slot, found := h.ownedSlot(coll, key)
		switch {
		case !found && key.Is(KindVector):
			key, isPath = key.At(0), true
			continue
		case slot != nil && !isPath:
			return item
		case slot != nil:
			*slot = slot.Shared() // the item lies under it, and is about to get out with no claim to show
		}
		break
	}
	return item.Shared()
}

// vectorOwns reports whether all the nodes above item i of an owned vector are owned.
func vectorOwns(v Value, i int) bool {
	i += v.offset()
	for v.form() > 0 && v.IsOwned() {
		shift := branchBits * v.form()
		v, i = *v.block().slot(i >> shift), i&(1<<shift-1)
	}
	return v.IsOwned()
}

// ownedSlot finds a flexible key of an owned map. It returns the place of its value, unless a node above that is shared.
func (h *Heap) ownedSlot(m, key Value) (slot *Value, found bool) {
	key = h.Resolve(m, key)
	if m.isRecord() {
		i := h.indexOf(m.keys(), key)
		if i < 0 {
			return nil, false
		}
		return m.block().slot(i), true
	}
	if m.IsRanked() {
		return nil, true
	}
	entry, hash, node := h.entryOf(m, key), h.Hash(key), &m
	for shift := uint(0); entry != nil && node.IsOwned(); shift += branchBits {
		at, _, _ := h.locate(node.block(), shift, m.width(), hash, key)
		node = node.block().slot(at)
		if node == entry {
			return entry.plus(1), true
		}
	}
	return nil, entry != nil
}

// OwnedSlot returns the place of an item of v, if v is a flat vector that may be edited in place and has it.
func (v Value) OwnedSlot(key Value) *Value {
	if v.n&(kindMask|formMask|ownedBit|styleBit) != tag(KindVector)|ownedBit || v.immediate() || !key.IsInt() || key.n >= uint64(v.Len()) {
		return nil
	}
	return v.block().slot(v.offset() + int(key.n))
}
