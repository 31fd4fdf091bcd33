package value

import (
	"slices"
	"unsafe"
)

// A small map is a record: a block of values, whose ref is a shape. A shape is
// a block of an identity and then the keys, in key order. Rows read from JSON
// or made by one literal share their shape, so each costs only its values, and
// a Site finds a field by comparing one number. A small set is a record with no values.
const (
	// MaxShape is the most keys that NewShape takes.
	MaxShape = 64
	// Keys are found by scanning, so a map that grows key by key soon becomes a trie.
	maxNamedKeys = 16
	maxOtherKeys = 8

	trieBit = 1 << formShift
)

var (
	noKeys = struct {
		block
		identity Value
	}{block: block{mark: frozen, size: 1}}
	emptyRecord = block{ref: unsafe.Pointer(&noKeys), mark: frozen}

	// EmptyMap is {}.
	EmptyMap = emptyRecord.value(KindMap, 0)
	// EmptySet is #{}.
	EmptySet = emptyRecord.value(KindSet, 0)
)

func (v Value) isRecord() bool { return v.n&trieBit == 0 }
func (v Value) shape() *block  { return (*block)(v.block().ref) }
func (v Value) keys() []Value  { return v.shape().slots()[1:] }

// isMap tells a map from a set.
func (v Value) isMap() bool { return Kind(v.n>>kindShift) == KindMap }

// vals returns the values of a record. A set's are its members.
func (v Value) vals() []Value {
	if v.isMap() {
		return v.block().slots()[:v.Len()]
	}
	return v.keys()
}

// identify returns the number of a shape. It is given on demand, and before freezing.
func (b *block) identify() uint64 {
	id := b.slot(0)
	if id.n == 0 && b.mark != frozen {
		id.n = serial.Add(1)
	}
	return id.n
}

// newRecord returns an owned record of like's kind, with spare slots if it is a map.
func (h *Heap) newRecord(like Value, shape *block, spare int) Value {
	n, size := int(shape.size)-1, 0
	if like.isMap() {
		size = n + spare
	}
	b := h.smallBlock(size)
	b.ref = unsafe.Pointer(shape)
	return Value{p: unsafe.Pointer(b), n: like.n&kindMask | ownedBit | uint64(n)}
}

// NewShape returns a template for maps with these keys, and sets slots[i] to
// where keys[i] goes. It fails if a key repeats or there are more than MaxShape.
func (h *Heap) NewShape(keys []Value, slots []uint8) (template Value, ok bool) {
	if len(keys) > MaxShape {
		return Nil, false
	}
	var buf [MaxShape]uint8
	order := buf[:len(keys)]
	for i := range order {
		order[i] = uint8(i)
	}
	slices.SortStableFunc(order, func(a, b uint8) int { return h.KeyOrder(keys[a], keys[b]) })
	shape := h.smallBlock(1 + len(keys))
	for slot, i := range order {
		if slot > 0 && h.KeyOrder(keys[order[slot-1]], keys[i]) == 0 {
			return Nil, false
		}
		*shape.slot(1 + slot), slots[i] = keys[i], uint8(slot)
	}
	return h.newRecord(EmptySet, shape, 0).Shared(), true
}

// MakeRecord returns a map with the keys of a template, and its values for the
// caller to fill before anyone else sees it.
func (h *Heap) MakeRecord(template Value) (Value, []Value) {
	b := h.smallBlock(template.Len())
	b.ref = template.block().ref
	return b.value(KindMap, uint64(template.Len())), b.slots()
}

// findKey returns the index of key in a record, or -1.
func (h *Heap) findKey(m, key Value) int {
	keys := m.keys()
	switch {
	case key.IsInt():
		for i := range keys {
			if keys[i].n == key.n && keys[i].IsInt() {
				return i
			}
		}
	case key.IsName():
		for i := range keys {
			if (keys[i].n^key.n)&(kindMask|lenMask) == 0 && !keys[i].immediate() && h.sameText(keys[i], key) {
				return i
			}
		}
	default:
		for i := range keys {
			if h.SameKey(keys[i], key) {
				return i
			}
		}
	}
	return -1
}

func (h *Heap) slotInRecord(m, key Value) (Value, *Value) {
	n := m.Len()
	if i := h.findKey(m, key); i >= 0 {
		if !m.isMap() {
			return m, nil
		}
		if !m.IsOwned() {
			old := m
			m = h.newRecord(old, old.shape(), 0)
			copyShared(m.vals(), old.vals())
		}
		return m, &m.vals()[i]
	}
	if n == maxNamedKeys || n >= MaxShape || n >= maxOtherKeys && !key.IsName() {
		return h.slotInTrie(h.toTrie(m), key)
	}
	shape, at := h.extend(m, key)
	if !m.isMap() {
		return h.newRecord(m, shape, 0), nil
	}
	old, grown := m.vals(), m
	switch {
	case !m.IsOwned():
		grown = h.newRecord(m, shape, 0)
	case int(m.block().size) == n:
		grown = h.newRecord(m, shape, 2) // a second edit in a row foretells a third
	default:
		grown.block().ref = unsafe.Pointer(shape)
		grown.n++
	}
	vals := grown.vals()
	copyFrom(m, vals[at+1:], old[at:])
	copyFrom(m, vals[:at], old[:at])
	vals[at] = Nil
	return grown, &vals[at]
}

func (h *Heap) deleteFromRecord(m, key Value) Value {
	at := h.findKey(m, key)
	if at < 0 {
		return m
	}
	keys := m.keys()
	step := h.shapes.entry(h, m, key)
	if step.from != m.shape() || step.at != ^at {
		shape := h.smallBlock(len(keys))
		copy(shape.slots()[1:], keys[:at])
		copy(shape.slots()[1+at:], keys[at+1:])
		*step = transition{from: m.shape(), to: shape, at: ^at}
		h.shapes.used = true
	}
	shrunk := h.newRecord(m, step.to, 0)
	if m.isMap() {
		copyFrom(m, shrunk.vals(), m.vals()[:at])
		copyFrom(m, shrunk.vals()[at:], m.vals()[at+1:])
	}
	return shrunk
}

// A shapeCache remembers recent changes of shape, so that rows given the same
// new key go on sharing one. It belongs to a heap, since shapes may be frozen.
type shapeCache struct {
	used    bool
	entries [32]transition
}

type transition struct {
	from, to *block
	at       int // the index of the added key; complemented for a removed one
}

func (c *shapeCache) entry(h *Heap, m, key Value) *transition {
	index := uint64(m.Len())
	if key.IsName() {
		index += h.Hash(key)
	}
	return &c.entries[index%uint64(len(c.entries))]
}

// extend returns m's shape with a new key, and the key's index.
func (h *Heap) extend(m, key Value) (*block, int) {
	step := h.shapes.entry(h, m, key)
	if t := *step; t.from == m.shape() && t.at >= 0 {
		// Comparing collections here would make nesting sets quadratic.
		if last := *t.to.slot(1 + t.at); Identical(last, key) || key.IsName() && h.SameKey(last, key) {
			return t.to, t.at
		}
	}
	keys := m.keys()
	at, _ := slices.BinarySearchFunc(keys, key, func(k, key Value) int { return h.KeyOrder(k, key)*2 - 1 })
	shape := h.smallBlock(2 + len(keys))
	slots := shape.slots()[1:]
	copy(slots, keys[:at])
	slots[at] = key
	copy(slots[at+1:], keys[at:])
	*step = transition{from: m.shape(), to: shape, at: at}
	h.shapes.used = true
	return shape, at
}
