package value

import "unsafe"

// A trie is in no order. The first traversal lays it out as a record, its view,
// which the root remembers until it is edited, the heap is measured or the evaluation
// ends. Any other node remembers only the first entry under it, until it is edited.

// first returns the entry that comes first under a node, or nil if the meter trips.
// After an edit only one path has to be searched again, so a set can serve as a priority queue.
func (h *Heap) first(b *block, shift uint, width int) (first *Value) {
	rank := 0 // the slot to order by: the key, or the serial number if there is one
	if width == 3 {
		rank = 2
	}
	entries := b.entries(shift, width)
	if h.Step(len(entries)/width) != nil {
		return nil
	}
	for i := 0; i < len(entries); i += width {
		entry := &entries[i]
		if entry.Is(kindNode) {
			child := entry.block()
			if entry = (*Value)(child.ref); entry == nil {
				entry = h.first(child, shift+branchBits, width)
			}
		}
		if entry == nil {
			return nil
		}
		if first == nil || h.precedes(entry.plus(rank), first.plus(rank)) {
			first = entry
		}
	}
	if h.Err() != nil {
		return nil
	}
	if shift > 0 && b.mark != frozen {
		b.ref = unsafe.Pointer(first)
	}
	return first
}

// precedes is KeyOrder(a, b) < 0. The keys of a queue are mostly told apart by a number at their front.
// Testing that here makes the routes workload 1.3 times as fast.
func (h *Heap) precedes(a, b *Value) bool {
	x, y := a, b
	if a.IsFlat() && b.IsFlat() && a.Len() > 0 && b.Len() > 0 {
		x, y = a.block().slot(a.offset()), b.block().slot(b.offset())
	}
	switch {
	case x.IsInt() && y.IsInt() && x.n != y.n:
		return x.Int() < y.Int()
	case x.IsFloat() && y.IsFloat() && x.Float() > y.Float():
		return false
	}
	return h.KeyOrder(*a, *b) < 0
}

// view returns a map or set as a record, of any length; an empty one if the meter refuses.
func (h *Heap) view(m Value) Value {
	if m.isRecord() {
		return m
	}
	if m.Len() == 0 { // it is ranked, and may be shared
		return emptyRecord.value(m.Kind(), 0)
	}
	root := m.block()
	if root.ref == nil {
		record := h.layOut(m, m.IsWritten())
		if record == nil {
			return EmptyMap
		}
		root.ref = unsafe.Pointer(record)
		h.viewed = append(h.viewed, root)
	}
	return Value{p: root.ref, n: m.n & (kindMask | styleBit | lenMask)}
}

// sortedView is view in key order, whatever the order of m.
func (h *Heap) sortedView(m Value) Value {
	if !m.IsWritten() {
		return h.view(m)
	}
	record := h.layOut(m, false)
	if record == nil {
		return EmptyMap
	}
	return record.value(m.Kind(), uint64(m.Len()))
}

// layOut returns a new record of the entries of m, in its own order or else by key.
func (h *Heap) layOut(m Value, inOwnOrder bool) *block {
	defer h.Release(len(h.Held))
	n := m.Len()
	shape := h.newBlock(1 + n)
	if shape == nil {
		return nil
	}
	h.Hold(shape.value(kindNode, 0))
	record := h.newBlock(n * (m.width() / 2))
	if record == nil {
		return nil
	}
	h.Hold(record.value(kindNode, 0))
	keys, vals := shape.slots()[1:], record.slots()
	switch {
	case !inOwnOrder:
		h.fill(m, keys, vals)
		_ = h.SortByKeyOrder(keys, vals) // only the meter can fail it
	case m.IsRanked():
		h.fill(m, keys, vals)
	default:
		h.fillBySerial(m, keys, vals)
	}
	if h.Err() != nil {
		return nil
	}
	record.ref = unsafe.Pointer(shape)
	return record
}

func (h *Heap) fill(m Value, keys, vals []Value) {
	i := 0
	for key, val := range h.Unordered(m) {
		keys[i] = key
		if len(vals) > 0 {
			vals[i] = val
		}
		i++
	}
}

func (h *Heap) fillBySerial(m Value, keys, vals []Value) {
	if h.Reserve(m.serials(), 8) != nil || h.Step(m.serials()/4) != nil {
		return
	}
	entries := make([]*Value, m.serials())
	eachBelow(m.block(), 0, m.width(), func(entry *Value) bool {
		entries[entry.plus(2).Int()] = entry
		return h.Step(1) == nil
	})
	i := 0
	for _, entry := range entries {
		if entry != nil {
			keys[i], vals[i] = *entry, *entry.plus(1)
			i++
		}
	}
}
