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
// Any other node remembers only the least entry under it, until it is edited.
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
	var entry *Value
	for node, shift := &m, uint(0); ; shift += branchBits {
		b := node.block()
		at, used, bit := b.position(shift, width, hash)
		if shift >= lastShift {
			at, used, bit = h.locateCollision(b, width, key)
		}
		if !used {
			entry = h.insert(node, shift, width, at, bit)
			*entry = key
			m.n++
			break
		}
		if node.n&ownedBit == 0 {
			inUse := 1 + len(b.entries(shift, width))
			*node = h.editable(*node, inUse, inUse)
		}
		node.block().touch()
		if entry = node.block().slot(at); !entry.Is(kindNode) {
			if shift >= lastShift || h.SameKey(*entry, key) {
				break
			}
			h.pushDown(entry, width, shift+branchBits)
		}
		node = entry
	}
	if width == 1 {
		return m, nil
	}
	return m, entry.next()
}

// touch makes a node that is being edited forget its order.
func (b *block) touch() {
	if b.ref != nil {
		b.ref = nil
	}
}

// next returns the slot after v, which the caller knows to exist.
func (v *Value) next() *Value { return (*Value)(unsafe.Add(unsafe.Pointer(v), Size)) }

// insert makes an empty entry at a slot of a node, and returns it.
func (h *Heap) insert(node *Value, shift uint, width, at int, bit uint64) *Value {
	inUse := 1 + len(node.block().entries(shift, width))
	if node.n&ownedBit == 0 || inUse+width > int(node.block().size) {
		*node = h.editable(*node, inUse, inUse+width)
	}
	b := node.block()
	b.touch()
	for i := inUse - 1; i >= at; i-- {
		*b.slot(i + width) = *b.slot(i)
	}
	*b.slot(at + width - 1) = Nil
	b.slot(0).n += bit
	return b.slot(at)
}

// pushDown replaces an entry with a child that holds it, and has room for one more.
func (h *Heap) pushDown(entry *Value, width int, shift uint) {
	child := h.smallBlock(1 + 2*width)
	*child.slot(0), *child.slot(1) = Value{n: 1}, *entry
	if shift < lastShift {
		child.slot(0).n <<= h.Hash(*entry) >> shift % branching
	}
	if width == 2 {
		*child.slot(2), *entry.next() = *entry.next(), Nil
	}
	*entry = child.value(kindNode, ownedBit)
}

func (h *Heap) deleteFromTrie(m, key Value) Value {
	if _, ok := h.lookupInTrie(m, key); !ok {
		return m
	}
	if m.Len() == 1 {
		return Value{p: unsafe.Pointer(&emptyRecord), n: m.n & kindMask}
	}
	m = h.deleteBelow(m, 0, m.width(), h.Hash(key), key)
	m.n--
	return m
}

func (h *Heap) deleteBelow(node Value, shift uint, width int, hash uint64, key Value) Value {
	inUse := 1 + len(node.block().entries(shift, width))
	node = h.editable(node, inUse, inUse)
	node.block().touch()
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

// least returns the entry with the least key under a node, or nil if the meter trips.
// After an edit only one path has to be searched again, so a set can serve as a priority queue.
func (h *Heap) least(b *block, shift uint, width int) (least *Value) {
	if shift > 0 && b.ref != nil {
		return (*Value)(b.ref)
	}
	entries := b.entries(shift, width)
	for i := 0; i < len(entries); i += width {
		entry := &entries[i]
		if entry.Is(kindNode) {
			entry = h.least(entry.block(), shift+branchBits, width)
		}
		if h.Step(1) != nil {
			return nil
		}
		if least == nil || h.KeyOrder(*entry, *least) < 0 {
			least = entry
		}
	}
	if h.Err() != nil {
		return nil
	}
	if shift > 0 && b.mark != frozen {
		b.ref = unsafe.Pointer(least)
	}
	return least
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
