package value

import (
	"math/bits"
	"slices"
	"unsafe"
)

// A large map or set is a hash trie. A node is a block: a bitmap, and then one
// entry for each bit set. An entry is a key and, in a map, its value; in place
// of the key it may have a child node. Below the last level keys have equal
// hashes, and the bitmap is just their count.
//
// A trie keeps no order. The first traversal sorts it into a record, which the
// root remembers until it is edited, the heap is measured or the evaluation ends.
const lastShift = 60

// width returns the slots of an entry.
func (v Value) width() int {
	if v.isMap() {
		return 2
	}
	return 1
}

// entries returns the entries of a node.
func (b *block) entries(shift uint, width int) []Value {
	count := int(b.slot(0).n)
	if shift < lastShift {
		count = bits.OnesCount64(b.slot(0).n)
	}
	return b.slots()[1:][:count*width]
}

// locate finds the entry for key in a node. It returns the entry's first slot,
// whether it is in use, and what adding it would add to the bitmap.
func (h *Heap) locate(b *block, shift uint, width int, hash uint64, key Value) (at int, used bool, bit uint64) {
	if shift >= lastShift {
		return h.locateCollision(b, width, key)
	}
	return b.position(shift, width, hash)
}

// position is locate above the last level.
func (b *block) position(shift uint, width int, hash uint64) (at int, used bool, bit uint64) {
	bitmap, bit := b.slot(0).n, uint64(1)<<(hash>>(shift&63)%branching)
	return 1 + bits.OnesCount64(bitmap&(bit-1))*width, bitmap&bit != 0, bit
}

func (h *Heap) locateCollision(b *block, width int, key Value) (at int, used bool, bit uint64) {
	entries := b.entries(lastShift, width)
	for ; at < len(entries); at += width {
		if h.SameKey(entries[at], key) {
			return 1 + at, true, 1
		}
		h.Tick(1)
	}
	return 1 + at, false, 1
}

func (h *Heap) lookupInTrie(m, key Value) (Value, bool) {
	hash, width, b := h.Hash(key), m.width(), m.block()
	for shift := uint(0); shift < lastShift; shift += branchBits {
		at, used, _ := b.position(shift, width, hash)
		if !used {
			return Nil, false
		}
		found := b.slot(at)
		if !found.Is(kindNode) {
			if h.SameKey(*found, key) {
				return *b.slot(at + width - 1), true
			}
			return Nil, false
		}
		b = found.block()
	}
	if at, used, _ := h.locateCollision(b, width, key); used {
		return *b.slot(at + width - 1), true
	}
	return Nil, false
}

func (h *Heap) toTrie(m Value) Value {
	trie := Value{p: unsafe.Pointer(h.smallBlock(1)), n: m.n&kindMask | ownedBit | trieBit}
	vals := m.vals()
	for i, key := range m.keys() {
		trie = h.Put(trie, key, vals[i])
	}
	return trie
}

// editable returns node as owned, with room for the given slots. A copy that
// was owned before will probably grow again, so it gets some to spare.
func (h *Heap) editable(node Value, inUse, slots int) Value {
	old := node.block()
	if node.IsOwned() {
		if slots <= int(old.size) {
			return node
		}
		slots = max(slots, min(slots+slots/2, 1+2*branching))
	}
	h.Tick(slots / 8)
	b := h.smallBlock(slots)
	copyFrom(node, b.slots(), old.slots()[:inUse])
	return Value{p: unsafe.Pointer(b), n: node.n | ownedBit}
}

func (h *Heap) slotInTrie(m, key Value) (Value, *Value) {
	hash, width := h.Hash(key), m.width()
	if m.Len() >= MaxLen {
		h.tooLong()
		return m, nil
	}
	node, shift := &m, uint(0)
	for ; shift < lastShift && node.IsOwned(); shift += branchBits { // the part of the path that needs no copy
		at, used, _ := node.block().position(shift, width, hash)
		if !used || !node.block().slot(at).Is(kindNode) {
			break
		}
		node = node.block().slot(at)
	}
	for ; ; shift += branchBits {
		inUse := 1 + len(node.block().entries(shift, width))
		at, used, bit := h.locate(node.block(), shift, width, hash, key)
		need := inUse
		if !used {
			need += width
		}
		if !node.IsOwned() || need > int(node.block().size) {
			*node = h.editable(*node, inUse, need)
		}
		slots := node.block().slots()
		switch {
		case !used:
			for i := inUse - 1; i >= at; i-- {
				slots[i+width] = slots[i]
			}
			slots[at+width-1], slots[at] = Nil, key
			slots[0].n += bit
			m.n++
		case slots[at].Is(kindNode):
			node = &slots[at]
			continue
		case shift < lastShift && !h.SameKey(slots[at], key):
			node = h.pushDown(slots[at:at+width], shift+branchBits)
			continue
		}
		if root := m.block(); root.ref != nil {
			root.ref = nil
		}
		if width == 1 {
			return m, nil
		}
		return m, &slots[at+1]
	}
}

// pushDown moves an entry into a new child, with room for one more, and returns its slot.
func (h *Heap) pushDown(entry []Value, shift uint) *Value {
	child := h.smallBlock(1 + 2*len(entry))
	child.slot(0).n = 1
	if shift < lastShift {
		child.slot(0).n <<= h.Hash(entry[0]) >> shift % branching
	}
	*child.slot(1), *child.slot(len(entry)) = entry[0], entry[len(entry)-1]
	entry[len(entry)-1], entry[0] = Nil, child.value(kindNode, ownedBit)
	return &entry[0]
}

func (h *Heap) deleteFromTrie(m, key Value) Value {
	if _, ok := h.lookupInTrie(m, key); !ok {
		return m
	}
	if m.Len() == 1 {
		return Value{p: unsafe.Pointer(&emptyRecord), n: m.n & kindMask}
	}
	m = h.deleteBelow(m, 0, m.width(), h.Hash(key), key)
	m.block().ref = nil
	m.n--
	return m
}

func (h *Heap) deleteBelow(node Value, shift uint, width int, hash uint64, key Value) Value {
	inUse := 1 + len(node.block().entries(shift, width))
	node = h.editable(node, inUse, inUse)
	at, used, bit := h.locate(node.block(), shift, width, hash, key)
	if !used {
		return node // the meter tripped since the key was found
	}
	slots := node.block().slots()[:inUse]
	if slots[at].Is(kindNode) {
		slots[at] = h.deleteBelow(slots[at], shift+branchBits, width, hash, key)
		if slots[at].block().slot(0).n != 0 {
			return node
		}
	}
	_ = slices.Delete(slots, at, at+width)
	slots[0].n -= bit
	return node
}

// eachBelow yields the entries under a node, in no useful order.
func eachBelow(b *block, shift uint, width int, yield func(key, val Value) bool) bool {
	entries := b.entries(shift, width)
	for i := 0; i < len(entries); i += width {
		if entries[i].Is(kindNode) {
			if !eachBelow(entries[i].block(), shift+branchBits, width, yield) {
				return false
			}
		} else if !yield(entries[i], entries[i+width-1]) {
			return false
		}
	}
	return true
}

// sorted returns a map or set as a record, of any length; an empty one if the meter refuses.
func (h *Heap) sorted(m Value) Value {
	if m.isRecord() {
		return m
	}
	root := m.block()
	if root.ref == nil {
		view := h.sort(m)
		if view == nil {
			return EmptyMap
		}
		if root.ref = unsafe.Pointer(view); h.roots != nil {
			h.viewed = append(h.viewed, root)
		}
	}
	return Value{p: root.ref, n: m.n & (kindMask | lenMask)}
}

func (h *Heap) sort(m Value) *block {
	defer h.Release(len(h.Held))
	n := m.Len()
	shape := h.newBlock(1 + n)
	if shape == nil {
		return nil
	}
	h.Hold(shape.value(kindNode, 0))
	record := h.newBlock(n * (m.width() - 1))
	if record == nil {
		return nil
	}
	h.Hold(record.value(kindNode, 0))
	keys, vals, i := shape.slots()[1:], record.slots(), 0
	for key, val := range h.Unordered(m) {
		keys[i] = key
		if len(vals) > 0 {
			vals[i] = val
		}
		i++
	}
	if h.SortByKeyOrder(keys, vals) != nil {
		return nil
	}
	record.ref = unsafe.Pointer(shape)
	return record
}
