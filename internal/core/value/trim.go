package value

import "unsafe"

// A vector or text is a window on a block, and the ordinary walk bills the whole
// block: its spare room, and the items that no window shows any more. Before the
// meter refuses a program, Trim gives those back, so they are our cost and not its.
//
// One walk notes which part of each block is shown. A second moves those parts to
// new blocks, and repoints the references. The old blocks are never written: a
// running builtin may have a wider window in a Go variable, which no walk can see.

// freeBuiltins is how many builtins may be waiting while any amount is trimmed.
// Each can keep the blocks that it has seen alive, so with more, only one quota's worth is.
const freeBuiltins = 4

// A shown is the part of a block or text that windows are on.
type shown struct {
	lo, hi int

	// For a flat block: the slots that hold items of some vector, and the longest known run of them.
	slots        []bool
	runLo, runHi int

	moved unsafe.Pointer
}

func (s *shown) widen(lo, hi int) { s.lo, s.hi = min(s.lo, lo), max(s.hi, hi) }

type trimmer struct {
	w     *Walker
	parts map[unsafe.Pointer]*shown
}

// Trim implements meter.Roots.
func (h *Heap) Trim(live, goal int64) int64 {
	live = h.trimWindows(live)
	for live > goal && h.Err() == nil && h.roots.Shed() {
		live = h.LiveBytes()
	}
	return live
}

// TrimWindows moves what the evaluation keeps to blocks with no room to spare.
func (h *Heap) TrimWindows() { h.trimWindows(0) }

func (h *Heap) trimWindows(live int64) int64 {
	h.forget()
	t := trimmer{w: h.newWalker(), parts: map[unsafe.Pointer]*shown{}}
	t.w.onSlot = t.note
	h.traceLive(t.w)
	t.w.drain()
	isDeep := t.w.Builtins > freeBuiltins
	if !isDeep {
		h.trimmedDeep = 0
	}
	if h.Err() != nil || len(t.parts) == 0 || h.trimmedDeep > int64(h.Quota()) {
		return live
	}

	whole := t.w.epoch
	t.w = h.newWalker()
	t.w.onSlot = func(slot *Value) { t.move(slot, whole) }
	h.traceLive(t.w)
	t.w.drain()
	if isDeep {
		h.trimmedDeep += max(live-t.w.bytes, 0)
	}
	return t.w.bytes
}

// note records what the reference in a slot shows.
func (t *trimmer) note(slot *Value) {
	switch v := *slot; {
	case v.isFrozen():
	case v.Is(KindVector) && (v.form() == 0 || v.Len() > 0): // a branch with no length is under one that is shown whole
		t.show(v, 0, v.Len())
	case v.isText() && int(v.header().size)-v.Len() > 256:
		t.partOf(v, v.offset(), v.offset()+v.Len())
	default:
		t.w.Visit(v)
	}
}

// partOf returns what is shown of v's block, widened to reach from lo to hi.
func (t *trimmer) partOf(v Value, lo, hi int) *shown {
	s := t.parts[v.p]
	if s == nil {
		s = &shown{lo: lo, hi: hi}
		t.parts[v.p] = s
	}
	s.widen(lo, hi)
	return s
}

// show records that positions lo to hi of a vector, or of a node of one, are shown.
func (t *trimmer) show(v Value, lo, hi int) {
	if v.IsNil() || v.block().mark == frozen || v.block().mark == t.w.epoch {
		return
	}
	if v.form() == 0 {
		t.showSlots(v, v.offset()+lo, v.offset()+min(hi, v.Len()))
		return
	}
	lo, hi = v.offset()+lo, v.offset()+hi
	if lo == 0 && hi >= int(v.block().size)*v.span() {
		t.w.visitBlock(v.block())
		return
	}
	before := shown{lo: lo, hi: lo}
	if s := t.parts[v.p]; s != nil {
		before = *s
	}
	s := t.partOf(v, lo, hi)
	t.showChildren(v, s.lo, before.lo)
	t.showChildren(v, before.hi, s.hi)
}

// span returns the positions under each child of a branch.
func (v Value) span() int { return 1 << (branchBits * v.form()) }

func (t *trimmer) showChildren(branch Value, lo, hi int) {
	children, span := branch.block().slots(), branch.span()
	for i := lo / span; lo < hi && i*span < hi && i < len(children); i++ {
		t.show(children[i], max(lo-i*span, 0), min(hi-i*span, span))
	}
}

func (t *trimmer) showSlots(v Value, lo, hi int) {
	b := v.block()
	if hi-lo == int(b.size) && (b.ref == nil || v.IsEntry()) {
		t.w.visitBlock(b)
		return
	}
	s := t.partOf(v, v.offset(), v.offset()+v.Len())
	if s.slots == nil {
		s.slots = make([]bool, b.size)
	}
	// Skipping the known run keeps many versions of one vector from costing its length each.
	t.showNew(s, b, lo, min(hi, s.runLo))
	t.showNew(s, b, max(lo, s.runHi), hi)
	switch {
	case lo <= s.runHi && s.runLo <= hi:
		s.runLo, s.runHi = min(lo, s.runLo), max(hi, s.runHi)
	case hi-lo > s.runHi-s.runLo:
		s.runLo, s.runHi = lo, hi
	}
}

func (t *trimmer) showNew(s *shown, b *block, lo, hi int) {
	if lo < hi {
		t.w.VisitAll(b.slots()[lo:hi])
	}
	for i := lo; i < hi; i++ {
		s.slots[i] = true
	}
}

// move repoints a slot at a copy of what is shown of its block, unless the walk of that epoch saw the block whole.
func (t *trimmer) move(slot *Value, whole uint32) {
	v := *slot
	if v.Is(KindVector) || v.isText() && v.offset() != 0 {
		if s := t.parts[v.p]; s != nil && *v.mark() != whole && *v.mark() != t.w.epoch {
			*slot = s.moveTo(v)
		}
	}
	t.w.Visit(*slot)
}

// moveTo returns v on the copy, which it makes the first time.
func (s *shown) moveTo(v Value) Value {
	isNew := s.moved == nil
	switch {
	case v.isText():
		if isNew {
			buf := allocText(s.hi - s.lo)
			copy(buf[textHeaderSize:], v.window(s.lo, s.hi-s.lo).Text())
			s.moved = unsafe.Pointer(&buf[0])
		}
		v = v.window(v.offset()-s.lo+textHeaderSize, v.Len())
	case v.form() == 0:
		if isNew {
			s.moved = unsafe.Pointer(s.copySlots(v.block()))
		}
		v = v.window(v.offset()-s.lo, v.Len())
	case isNew:
		children := v.block().slots()
		first, end := s.lo/v.span(), min((s.hi-1)/v.span()+1, len(children))
		branch := allocBlock(end)
		copy(branch.slots()[min(first, end):], children[min(first, end):end])
		s.moved = unsafe.Pointer(branch)
	}
	return Value{p: s.moved, n: v.n}
}

func (s *shown) copySlots(from *block) *block {
	to := allocBlock(s.hi - s.lo)
	for i := s.lo; i < s.hi; i++ {
		if s.slots[i] {
			*to.slot(i - s.lo) = *from.slot(i)
		}
	}
	return to
}

// mark returns that of a collection, a node, or a text whose offset is not 0.
func (v Value) mark() *uint32 {
	if v.isText() {
		return &v.header().mark
	}
	return &v.block().mark
}

// isFrozen reports whether v is data that the heap is not billed for.
func (v Value) isFrozen() bool {
	switch {
	case v.isText() && v.offset() == 0:
		return true
	case v.isText(), v.IsCollection(), v.Is(kindNode):
		return *v.mark() == frozen
	}
	return false
}
