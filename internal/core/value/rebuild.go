package value

import "unsafe"

// What package image needs to take values apart and put them together again, without running any code.

// An Identity is the same for two values exactly if they are Identical. Unlike a Value, it can be the key of a Go map.
type Identity struct {
	p unsafe.Pointer
	n uint64
}

// Identity returns that of v.
func (v Value) Identity() Identity { return Identity{v.p, v.Shared().n} }

// IsFrozen reports whether v is something that could be billed, and never is.
func (v Value) IsFrozen() bool {
	switch v.Kind() {
	case KindClosure, KindNative:
		return v.block().mark == frozen
	case KindObject:
		return v.Box().mark == frozen
	case KindBigInt:
		return (*bigBox)(v.p).mark == frozen
	}
	return v.isFrozen()
}

// IsRecord reports whether v is a map that may share its keys with others.
func (v Value) IsRecord() bool { return v.Is(KindMap) && v.isRecord() }

// Comparator returns that of a ranked map or set.
func (v Value) Comparator() Value { return *v.block().slot(comparatorSlot) }

// RankedOf returns a ranked map or set of keys that are in the comparator's order already. It does not call the comparator.
// The entries are each key and, for a map, its value. The caller holds them.
func (h *Heap) RankedOf(kind Kind, comparator Value, entries []Value) Value {
	m, width := h.NewRanked(kind, comparator), 1
	if kind == KindMap {
		width = 2
	}
	n := len(entries) / width
	if n == 0 || h.Step(n) != nil || h.AllocEach(n, (nodeSlots+1)*Size) != nil {
		return m
	}
	for i := 0; i < len(entries); i += width {
		if entries[i].IsName() {
			m.n |= kindBit(entries[i])
		}
	}
	m = h.withTree(m, balancedTree(entries, width)).Shared()
	m.n += uint64(n)
	return m
}

func balancedTree(entries []Value, width int) Value {
	if len(entries) == 0 {
		return Nil
	}
	node, middle := allocBlock(nodeSlots).value(kindNode, 0), len(entries)/width/2*width
	copyShared(node.block().slots(), entries[middle:middle+width])
	adopt(node, leftSlot, balancedTree(entries[:middle], width))
	return adopt(node, rightSlot, balancedTree(entries[middle+width:], width))
}

// Computed returns the items of a stream as a list, if it has an end and no work is pending before that. It changes no cell.
func (h *Heap) Computed(s Value) (Value, bool) {
	items, _ := h.NewBuilder(0)
	for !s.IsNil() && h.IsRealized(s) && h.Step(1) == nil {
		var ready Value
		ready, s = h.Ready(s)
		for x := range h.All(ready) {
			items.Add(x)
		}
	}
	list, err := items.Done()
	return list.AsList(), s.IsNil() && err == nil
}

// Unskipped takes a reference to a cell apart: the cell, and how many of a stream's items it passes over.
func (v Value) Unskipped() (cell Value, skipped int) { return v.cell().value(), v.offset() }

// Skipping puts such a reference together again.
func (v Value) Skipping(skipped int) Value {
	v.n += uint64(skipped) & offMask << offShift
	return v
}

// State returns the places of a cell's content and rest. It knows of no stand-in and no undo log.
func (v Value) State() []Value { return unsafe.Slice(&v.cell().content, 2) }

// Replaced returns the frozen cells that have a stand-in, in no order.
func (s StandIns) Replaced() []Value {
	var cells []Value
	for c := range s {
		cells = append(cells, c.value())
	}
	return cells
}

// StandInFor returns the stand-in of a frozen cell, which it makes if need be.
func (h *Heap) StandInFor(v Value) Value {
	if own := h.StandIns[v.cell()]; own != nil {
		return own.value()
	}
	return h.standIn(v.cell()).value()
}

// Cell returns the cell that holds b's buffer.
func (b *StringBuilder) Cell() Value { return b.cell }

// StringBuilderIn returns the StringBuilder of a cell that holds a buffer.
func (h *Heap) StringBuilderIn(cell Value) Value { return h.NewObject(&StringBuilder{cell}, Size) }

// BufferText returns the text of v, if it is the buffer of a StringBuilder. It lasts only until the next Splice.
func (v Value) BufferText() (string, bool) {
	b, ok := v.Object().(*textBuffer)
	if !ok {
		return "", false
	}
	return borrow(b.bytes), true
}

// NewBuffer returns a buffer with the text of a string.
func (h *Heap) NewBuffer(s Value) Value {
	if h.Alloc(s.Len()) != nil {
		return Nil
	}
	return h.NewObject(&textBuffer{bytes: []byte(s.Text()), plain: plainness(s.Text()) != 0}, textBufferSize)
}
