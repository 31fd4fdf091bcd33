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
// In a map that keeps its written order, an entry also has a serial number, and
// the reference counts those given out. view.go puts the entries in order.
const (
	lastShift = 60

	// What kinds of name a trie has ever had as keys. They spare most flexible keys a second lookup.
	keywordsBit = 2 << formShift
	stringsBit  = 4 << formShift

	serialShift = offShift + 1
)

// width returns the slots of an entry. Its value, or a set's member, is at width/2.
func (v Value) width() int {
	switch {
	case !v.isMap():
		return 1
	case v.IsWritten():
		return 3
	}
	return 2
}

// serials returns how many serial numbers a trie has given out.
func (v Value) serials() int { return int(v.n >> serialShift & lenMask) }

// kindBit returns the bit that a trie sets for a key that is a name.
func kindBit(name Value) uint64 {
	if Kind(name.n>>kindShift) == KindKeyword {
		return keywordsBit
	}
	return stringsBit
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

// entryOf returns the entry of exactly that key, or nil.
func (h *Heap) entryOf(m, key Value) *Value {
	if m.IsRanked() {
		_, entry := h.search(m, key)
		return entry
	}
	hash, width, b := h.Hash(key), m.width(), m.block()
	for shift := uint(0); shift < lastShift; shift += branchBits {
		at, used, _ := b.position(shift, width, hash)
		if !used {
			return nil
		}
		found := b.slot(at)
		if !found.Is(kindNode) {
			if h.SameKey(*found, key) {
				return found
			}
			return nil
		}
		b = found.block()
	}
	if at, used, _ := h.locateCollision(b, width, key); used {
		return b.slot(at)
	}
	return nil
}

// toTrie returns a record, of any length, as an owned trie.
func (h *Heap) toTrie(m Value) Value {
	trie := Value{p: unsafe.Pointer(h.smallBlock(1)), n: m.n&styleMask | ownedBit | trieBit}
	vals := m.vals()
	for i, key := range m.keys() {
		trie = h.Put(trie, key, vals[i])
	}
	return trie
}

// editable returns node as owned, with room for the given slots. A copy that
// was owned before will probably grow again, so it gets some to spare.
func (h *Heap) editable(node Value, width, inUse, slots int) Value {
	old := node.block()
	if node.IsOwned() {
		if slots <= int(old.size) {
			return node
		}
		slots = max(slots, min(slots+slots/2, 1+width*branching))
	}
	h.Tick(slots / 8)
	b := h.smallBlock(slots)
	copyFrom(node, b.slots(), old.slots()[:inUse])
	return Value{p: unsafe.Pointer(b), n: node.n | ownedBit}
}

func (h *Heap) slotInTrie(m, key Value) (Value, *Value) {
	if m.IsRanked() {
		return h.slotInRanked(m, key)
	}
	hash, width := h.Hash(key), m.width()
	if max(m.Len(), m.serials()) >= MaxLen {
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
			if key.IsName() {
				m.n |= kindBit(key)
			}
			if width == 3 {
				*entry.plus(2) = Int(int64(m.serials()))
				m.n += 1 << serialShift
			}
			break
		}
		if node.n&ownedBit == 0 {
			inUse := 1 + len(b.entries(shift, width))
			*node = h.editable(*node, width, inUse, inUse)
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
	return m, entry.plus(1)
}

// touch makes a node that is being edited forget its order.
func (b *block) touch() {
	if b.ref != nil {
		b.ref = nil
	}
}

// plus returns a later slot than v, which the caller knows to exist.
func (v *Value) plus(slots int) *Value { return (*Value)(unsafe.Add(unsafe.Pointer(v), slots*Size)) }

// insert makes an empty entry at a slot of a node, and returns it.
func (h *Heap) insert(node *Value, shift uint, width, at int, bit uint64) *Value {
	inUse := 1 + len(node.block().entries(shift, width))
	if node.n&ownedBit == 0 || inUse+width > int(node.block().size) {
		*node = h.editable(*node, width, inUse, inUse+width)
	}
	b := node.block()
	b.touch()
	for i := inUse - 1; i >= at; i-- {
		*b.slot(i + width) = *b.slot(i)
	}
	*b.slot(at + width/2) = Nil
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
	for i := 1; i < width; i++ {
		*child.slot(1 + i), *entry.plus(i) = *entry.plus(i), Nil
	}
	*entry = child.value(kindNode, ownedBit)
}

func (h *Heap) deleteFromTrie(m, key Value) Value {
	if m.IsRanked() {
		return h.deleteFromRanked(m, key)
	}
	if h.entryOf(m, key) == nil {
		return m
	}
	if m.Len() == 1 {
		return m.Emptied()
	}
	m = h.deleteBelow(m, 0, m.width(), h.Hash(key), key)
	m.n--
	if m.serials() > 4*m.Len()+branching { // a view costs a slot for each number, so unused ones must stay few
		return h.renumbered(m)
	}
	return m
}

// renumbered returns a copy of a map in written order that has no gaps in its serial numbers.
func (h *Heap) renumbered(m Value) Value {
	defer h.Release(len(h.Held))
	out := h.NewMapBuilder(m.Emptied())
	for key, val := range h.InTurn(m) {
		out.Put(key, val)
	}
	m, _ = out.Done()
	return m
}

func (h *Heap) deleteBelow(node Value, shift uint, width int, hash uint64, key Value) Value {
	inUse := 1 + len(node.block().entries(shift, width))
	node = h.editable(node, width, inUse, inUse)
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

// eachInTrie yields the entries of a map or set that is no record. They are in order only if it is ranked.
func (v Value) eachInTrie(yield func(entry *Value) bool) {
	if v.IsRanked() {
		eachInTree(v.tree(), yield)
	} else {
		eachBelow(v.block(), 0, v.width(), yield)
	}
}

// eachBelow yields the entries under a node, in no useful order.
func eachBelow(b *block, shift uint, width int, yield func(entry *Value) bool) bool {
	entries := b.entries(shift, width)
	for i := 0; i < len(entries); i += width {
		if entries[i].Is(kindNode) {
			if !eachBelow(entries[i].block(), shift+branchBits, width, yield) {
				return false
			}
		} else if !yield(&entries[i]) {
			return false
		}
	}
	return true
}
