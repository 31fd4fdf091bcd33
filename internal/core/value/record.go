package value

import "unsafe"

// A small map is a record: a block of values, whose ref is a shape. A shape is
// a block of an identity and then the keys, in the map's order. Rows read from
// JSON or made by one literal share their shape, so each costs only its values, and
// a Site finds a field by comparing one number. A small set is a record with no values.
//
// A map is in key order, or else it keeps its written order: new keys go last.
// Equality, hashes and KeyOrder ignore the difference.
const (
	// MaxShape is the most keys that NewShape takes.
	MaxShape = 64
	// Keys are found by scanning, so a map that grows key by key soon becomes a trie.
	maxNamedKeys = 16
	maxOtherKeys = 8

	trieBit   = 1 << formShift
	sortedBit = 1 << offShift // it was asked for as sorted, which only sorted? can tell
	// styleMask is what a map or set keeps through every edit.
	styleMask = kindMask | styleBit | sortedBit
)

var (
	noKeys = struct {
		block
		identity Value
	}{block: block{mark: frozen, size: 1}}
	emptyRecord = block{ref: unsafe.Pointer(&noKeys), mark: frozen}

	// EmptyMap is {}.
	EmptyMap = emptyRecord.value(KindMap, 0)
	// EmptyWrittenMap has no keys yet, and keeps them in the order they come.
	EmptyWrittenMap = emptyRecord.value(KindMap, styleBit)
	// EmptySet is #{}.
	EmptySet = emptyRecord.value(KindSet, 0)
)

func (v Value) isRecord() bool { return v.n&trieBit == 0 }
func (v Value) shape() *block  { return (*block)(v.block().ref) }
func (v Value) keys() []Value  { return v.shape().slots()[1:] }

// IsWritten reports whether a map keeps its written order, or is ranked.
func (v Value) IsWritten() bool { return v.n&styleBit != 0 }

// IsSorted reports whether v is a map or set that comes from AsSorted.
func (v Value) IsSorted() bool { return v.isAmong(KindMap, KindSet) && v.n&sortedBit != 0 }

// AsSorted marks a map or set that is in key order as meant to be.
func (v Value) AsSorted() Value { return Value{p: v.p, n: v.n | sortedBit} }

// Emptied returns the map or set that is like v and has no keys.
func (v Value) Emptied() Value {
	if v.IsRanked() {
		return Value{p: v.block().slot(emptySlot).p, n: v.n & (kindMask | rankedBits)}
	}
	return Value{p: unsafe.Pointer(&emptyRecord), n: v.n & styleMask}
}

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
	return Value{p: unsafe.Pointer(b), n: like.n&styleMask | ownedBit | uint64(n)}
}

// NewShape returns a template for maps that are like an empty one, with these
// keys in this order. It fails if a key repeats or there are more than MaxShape.
// For a map in key order, the keys must be in it.
func (h *Heap) NewShape(like Value, keys []Value) (template Value, ok bool) {
	if len(keys) > MaxShape {
		return Nil, false
	}
	h.Tick(len(keys) * len(keys) / 16)
	for i, key := range keys {
		if h.indexOf(keys[:i], key) >= 0 {
			return Nil, false
		}
	}
	shape := h.smallBlock(1 + len(keys))
	copy(shape.slots()[1:], keys)
	return h.newRecord(like, shape, 0).Shared(), true
}

// ShortSet makes a set of a few integers or names at one go, in half the time. It fails for any others, or if one repeats.
func (h *Heap) ShortSet(members []Value) (Value, bool) {
	var sorted [maxOtherKeys]Value
	if len(members) == 0 || len(members) > len(sorted) {
		return Nil, false
	}
	for i, x := range members {
		if !x.IsInt() && !x.IsName() {
			return Nil, false
		}
		for ; i > 0 && h.KeyOrder(x, sorted[i-1]) < 0; i-- {
			sorted[i] = sorted[i-1]
		}
		sorted[i] = x
	}
	return h.NewShape(EmptySet, sorted[:len(members)])
}

// MakeRecord returns a map with the keys of a template, and its values for the
// caller to fill before anyone else sees it.
func (h *Heap) MakeRecord(template Value) (Value, []Value) {
	b := h.smallBlock(template.Len())
	b.ref = template.block().ref
	return Value{p: unsafe.Pointer(b), n: template.n}, b.slots()
}

// RecordLike is MakeRecord for any map, and fails if that is not a record.
func (h *Heap) RecordLike(m Value) (record Value, vals []Value, ok bool) {
	if !m.isRecord() {
		return Nil, nil, false
	}
	record, vals = h.MakeRecord(m.Shared())
	return record, vals, true
}

// indexOf returns the index of exactly that key, or -1.
func (h *Heap) indexOf(keys []Value, key Value) int {
	switch {
	case key.IsInt():
		for i := range keys {
			if keys[i].n == key.n && keys[i].IsInt() {
				return i
			}
		}
	case key.IsName():
		for i := range keys {
			if key.IsAlike(&keys[i]) && h.sameText(keys[i], key) {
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

// slotInRecord is Slot, given the index that key was found at, or -1.
func (h *Heap) slotInRecord(m, key Value, i int) (Value, *Value) {
	n := m.Len()
	if i >= 0 {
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
		for i := n; i > at; i-- {
			*m.block().slot(i) = old[i-1]
		}
		*m.block().slot(at) = Nil
		return grown, m.block().slot(at)
	}
	vals := grown.vals()
	copyFrom(m, vals[at+1:], old[at:])
	copyFrom(m, vals[:at], old[:at])
	vals[at] = Nil
	return grown, &vals[at]
}

// deleteFromRecord removes the key at an index, or none for -1.
func (h *Heap) deleteFromRecord(m Value, at int) Value {
	if at < 0 {
		return m
	}
	shrunk := h.newRecord(m, h.shrink(m, at), 0)
	if m.isMap() {
		copyFrom(m, shrunk.vals(), m.vals()[:at])
		copyFrom(m, shrunk.vals()[at:], m.vals()[at+1:])
	}
	return shrunk
}
