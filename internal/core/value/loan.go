package value

import "unsafe"

// The host's data is frozen, and so not billed. But a session may keep parts of
// the data of turn after turn, and each part keeps its whole block alive.

// A Loan is the frozen data that some values keep alive.
type Loan struct {
	Bytes int64
	Slots int64 // that were read to find out, for pacing the next look
}

// SettleLoan returns what roots have on loan. First it moves small pieces of large
// frozen texts and vectors to frozen blocks of their own, so that the rest can go.
func (h *Heap) SettleLoan(roots [][]Value) Loan {
	var slots []*Value
	var others []Value // that cannot be replaced
	w := h.newWalker()
	w.onFrozen = func(v Value) { others = append(others, v) }
	w.onSlot = func(slot *Value) {
		switch {
		case !slot.isFrozen():
			w.Visit(*slot)
		case slot.Len() > 0 && (!slot.isText() || slot.offset() != 0):
			slots = append(slots, slot)
		}
	}
	for _, slots := range roots {
		w.VisitAll(slots)
	}
	w.drain()
	s := scale{h: h}
	if len(slots)+len(others) > 0 {
		h.cutPieces(slots, others)
		for _, slot := range slots {
			s.add(*slot)
		}
		for _, v := range others {
			s.add(v)
		}
	}
	s.Slots += w.slots
	return s.Loan
}

// Weigh returns the bytes of frozen data.
func (h *Heap) Weigh(v Value) int64 {
	s := scale{h: h}
	s.add(v)
	return s.Bytes
}

// cutPieces copies the pieces of each block that, all together, are less than half of it.
func (h *Heap) cutPieces(slots []*Value, whole []Value) {
	shown := map[unsafe.Pointer]int{}
	for _, v := range whole {
		shown[v.p] = MaxLen
	}
	for _, slot := range slots {
		if slot.isText() || slot.IsFlat() {
			shown[slot.p] += slot.Len()
		} else {
			shown[slot.p] = MaxLen
		}
	}
	for _, slot := range slots {
		switch v := *slot; {
		case v.isText() && 2*textSize(shown[v.p]) < int(v.header().size):
			buf := allocText(v.Len())
			copy(buf[textHeaderSize:], v.Text())
			*slot = textValue(buf, v.Len(), v.n&plainBit).As(v.Kind())
			slot.header().mark = frozen
		case v.IsFlat() && 2*shown[v.p] < int(v.block().size):
			b := allocBlock(v.Len())
			copy(b.slots(), v.Flat())
			b.mark = frozen
			*slot = flat(b, 0, v.Len()).Like(v)
		}
	}
}

// A scale adds up frozen data. That cannot be marked, so it remembers what it has seen.
type scale struct {
	Loan
	h       *Heap
	seen    map[unsafe.Pointer]struct{}
	pending []*block
}

func (s *scale) add(v Value) {
	for s.visit(v); len(s.pending) > 0; {
		b := s.pending[len(s.pending)-1]
		s.pending = s.pending[:len(s.pending)-1]
		for _, x := range b.slots() {
			s.visit(x)
		}
		s.Slots += int64(b.size)
		if len(s.seen)%1024 == 0 && s.h.Poll() != nil {
			return
		}
	}
}

func (s *scale) visit(v Value) {
	const short = 64 // such a text is counted wherever it is met, which is cheaper than remembering it
	switch {
	case v.isText() && v.offset() == 0:
		s.Bytes += int64(min(v.Len(), short))
	case v.isText():
		if size := v.header().size; size <= short || s.isNew(v.p) {
			s.Bytes += int64(size)
		}
	case v.Is(KindBigInt):
		if s.isNew(v.p) {
			s.Bytes += int64((*bigBox)(v.p).bytes())
		}
	case v.IsCollection() || v.Is(kindNode):
		if !s.isNew(v.p) {
			return
		}
		s.Bytes += (int64(v.block().size) + 1) * Size
		s.pending = append(s.pending, v.block())
		if v.IsCollection() && v.block().ref != nil { // a record's shape, or a trie's view
			s.visit(v.shape().value(kindNode, 0))
		}
	}
}

func (s *scale) isNew(p unsafe.Pointer) bool {
	if s.seen == nil {
		s.seen = map[unsafe.Pointer]struct{}{}
	}
	before := len(s.seen)
	s.seen[p] = struct{}{}
	return len(s.seen) > before
}
