package value

// A vector is a window, an offset and a length, on either of two things.
//
// Most are flat: one block, as map, range and the JSON reader leave it. To
// append, conj looks at the slot just past the window. If it holds this
// evaluation's tip marker, no other version has been there, so conj takes the
// slot and moves the marker on. Markers of earlier turns are dead, which keeps
// a failed turn from leaving anything in a session's vectors.
//
// Any other update of a long vector makes a 32-way tree, whose height is the
// value's form. A child may itself be a flat window that covers its whole span.
// So a flat vector becomes a tree one path at a time, sharing all the rest.
const (
	branchBits = 5
	branching  = 1 << branchBits
)

// EmptyVector is [].
var EmptyVector = emptyBlock.value(KindVector, 0)

func flat(b *block, offset, n int) Value {
	return b.value(KindVector, uint64(offset)<<offShift|uint64(n))
}

func (v Value) window(offset, n int) Value {
	return Value{p: v.p, n: v.n&^(offMask<<offShift|lenMask) | uint64(offset)<<offShift | uint64(n)}
}

// IsFlat reports whether v is a vector whose items lie side by side.
func (v Value) IsFlat() bool { return v.n&(kindMask|formMask) == tag(KindVector) && !v.immediate() }

// Flat returns the items of a flat vector. They must not be written.
func (v Value) Flat() []Value { return v.block().slots()[v.offset():][:v.Len()] }

// FlatAt returns item i of a flat vector; i must be less than its length.
func (v Value) FlatAt(i int) Value { return *v.block().slot(v.offset() + i) }

// At returns item i of a vector, or nil if it has none.
func (v Value) At(i int) Value {
	if uint(i) >= uint(v.Len()) {
		return Nil
	}
	if v.form() == 0 {
		return v.FlatAt(i)
	}
	return v.run(i)[0]
}

// run returns the slots that lie side by side from index i on, which may pass
// the vector's end. It is empty where the tree has no slot.
func (v Value) run(i int) []Value {
	if v.form() == 0 {
		return v.block().slots()[v.offset()+i:]
	}
	i += v.offset()
	for v.form() > 0 {
		shift, children := branchBits*v.form(), v.block().slots()
		if i>>shift >= len(children) {
			return nil
		}
		v, i = children[i>>shift], i&(1<<shift-1)
	}
	return v.Flat()[min(i, v.Len()):]
}

// Chunk returns some items of a vector from index i on: at least one, if i is in range.
func (v Value) Chunk(i int) []Value {
	if i >= v.Len() {
		return nil
	}
	run := v.run(i)
	return run[:min(len(run), v.Len()-i)]
}

// NewVector returns a vector of the given items.
func (h *Heap) NewVector(items ...Value) Value {
	v, slots := h.MakeVector(len(items))
	copy(slots, items)
	return v
}

// ShortVector is NewVector for items whose number the source bounds.
func (h *Heap) ShortVector(items []Value) Value {
	b := h.smallBlock(len(items))
	for i, x := range items {
		*b.slot(i) = x
	}
	return flat(b, 0, len(items))
}

// MakeVector returns a vector of n nils and its slots, for the caller to fill
// before anyone else sees it. If the meter refuses, both are empty.
func (h *Heap) MakeVector(n int) (Value, []Value) {
	if n <= 0 {
		return EmptyVector, nil
	}
	b := h.newBlock(n)
	if b == nil {
		return EmptyVector, nil
	}
	return flat(b, 0, n), b.slots()
}

// Pair returns [a b].
func (h *Heap) Pair(a, b Value) Value {
	pair := h.smallBlock(2)
	*pair.slot(0), *pair.slot(1) = a, b
	return flat(pair, 0, 2)
}

// Slice returns items lo to hi of a vector or list, as a vector. It shares the parent only while it
// covers half of it, so a short piece lets a long vector go.
func (h *Heap) Slice(v Value, lo, hi int) Value {
	n := hi - lo
	if n <= 0 {
		return EmptyVector
	}
	v = v.AsVector().Shared().window(v.offset()+lo, n)
	// The root's last child may be all but empty. An only child was once half full.
	b, span := v.block(), 1<<(branchBits*v.form())
	if extent := max((int(b.size)-1)*span, span/2); b.mark == frozen || 2*n >= extent {
		return v
	}
	room := 0
	if run := v.run(n); len(run) > 0 && h.isTip(run[0]) {
		room = spare(n) // a queue stays flat
	}
	if !h.Affords((n + room + 1) * Size) {
		return v // Trim can still cut the rest away
	}
	if compact := h.copyVector(v, 0, room); compact.Len() > 0 {
		return compact.Shared()
	}
	return v
}

func spare(n int) int { return n/2 + 2 }

func (h *Heap) isTip(slot Value) bool { return slot.p == nil && slot.n == h.tip && h.tip != 0 }

func (h *Heap) newTip() Value {
	if h.tip == 0 {
		h.tip = markTip | serial.Add(1)
	}
	return Value{n: h.tip}
}

// copyVector returns an owned, flat copy of v, with a tip at each end that is given room.
func (h *Heap) copyVector(v Value, before, after int) Value {
	n := v.Len()
	b := h.newBlock(before + n + after)
	if b == nil {
		return EmptyVector
	}
	slots := b.slots()
	for i := 0; i < n; {
		chunk := v.Chunk(i)
		copyShared(slots[before+i:], chunk)
		i += len(chunk)
	}
	if before > 0 {
		slots[before-1] = h.newTip()
	}
	if after > 0 {
		slots[before+n] = h.newTip()
	}
	return flat(b, before, n).owned()
}

// canDouble reports whether the quota has room for a larger copy of n items.
func (h *Heap) canDouble(n int) bool { return h.Affords((n + spare(n) + 1) * Size) }

// Append returns vector v with x at its end. It edits an owned v in place.
func (h *Heap) Append(v, x Value) Value {
	n, x := v.Len(), x.Shared()
	run := v.run(n)
	atTip := len(run) > 0 && h.isTip(run[0])
	switch {
	case n >= MaxLen:
		h.tooLong()
		return v
	case atTip && (len(run) > 1 || v.form() > 0):
	case v.form() == 0 && (n < branching || atTip && h.canDouble(n)):
		if atTip {
			run[0] = Nil // one version gets to double, so that doubling stays amortized
		}
		if v = h.copyVector(v, 0, spare(n)); !v.IsOwned() {
			return v
		}
		run = v.run(n)
	default:
		return h.setInTree(v, n, x)
	}
	if len(run) > 1 {
		run[1] = run[0]
	}
	run[0] = x
	v.n++
	return v
}

// Pop returns vector v without its last item. An owned one keeps the slot for the next Append.
func (h *Heap) Pop(v Value) Value {
	n := v.Len() - 1
	if n < 0 || !v.IsOwned() || v.form() > 0 || v.isRoomy() {
		return h.Slice(v, 0, n)
	}
	v.Flat()[n] = h.newTip()
	v.n--
	return v
}

// isRoomy reports whether a flat vector uses so little of its block that it should move to a smaller one.
func (v Value) isRoomy() bool { return 4*v.Len()+branching < int(v.block().size) }

// SetAt returns vector v with x at index i, which may be its length. It edits
// an owned v in place, and stores x as given: the caller vouches for its claim.
func (h *Heap) SetAt(v Value, i int, x Value) Value {
	switch {
	case i == v.Len():
		return h.Append(v, x)
	case v.form() > 0 && v.IsOwned() && h.earnsFlattening(v.Len()):
		v = h.copyVector(v, 0, 0)
		if !v.IsOwned() {
			return v
		}
	case v.form() > 0 || !v.IsOwned() && v.Len() > branching:
		return h.setInTree(v, i, x)
	case !v.IsOwned():
		if v = h.copyVector(v, 0, 0); !v.IsOwned() {
			return v
		}
	}
	v.Flat()[i] = x
	return v
}

// earnsFlattening is called for each edit in place of a tree of n items, and reports whether it is time to make one flat.
// Each edit earns the copying of one leaf, which is what it would cost if the tree were shared.
// To copy at the first edit would be quadratic for a program that keeps its old versions.
func (h *Heap) earnsFlattening(n int) bool {
	h.leafCredit += branching
	if h.leafCredit < n || !h.Affords((n+1)*Size) {
		return false
	}
	h.leafCredit -= n
	return true
}

func (h *Heap) setInTree(v Value, i int, x Value) Value {
	n, offset, height := v.Len(), 0, v.form()
	root := v
	if height > 0 {
		offset = v.offset()
		root = v.window(0, 0)
	}
	for (offset+max(i, n-1))>>(branchBits*(height+1)) > 0 {
		height++
		if root.form() > 0 {
			parent := h.smallBlock(1)
			*parent.slot(0) = root
			root = parent.value(KindVector, uint64(height)<<formShift|ownedBit)
		}
	}
	return h.setBelow(root, height, offset+i, x, i == n).window(offset, max(n, i+1))
}

// setBelow sets index i under node, which stands at the given height and is
// nil, a flat window, or a branch. An append drops what lies past i.
func (h *Heap) setBelow(node Value, height, i int, x Value, appending bool) Value {
	h.Tick(1)
	if height == 0 {
		if !node.IsOwned() || node.Len() < branching {
			leaf := h.smallBlock(branching)
			if !node.IsNil() {
				copyShared(leaf.slots(), node.Flat())
			}
			node = flat(leaf, 0, branching).owned()
		}
		slots := node.Flat()
		slots[i] = x
		if appending && i+1 < branching {
			clear(slots[i+1:])
			slots[i+1] = h.newTip()
		}
		return node
	}
	shift := branchBits * height
	at := i >> shift
	size := at + 1
	if node.form() == 0 {
		node = h.split(node, height, size)
	}
	if children := node.block().slots(); !node.IsOwned() || appending && len(children) != size {
		if !appending {
			size = len(children)
		}
		branch := h.smallBlock(size)
		copyFrom(node, branch.slots(), children)
		node = branch.value(KindVector, uint64(height)<<formShift|ownedBit)
	}
	child := node.block().slot(at)
	*child = h.setBelow(*child, height-1, i&(1<<shift-1), x, appending)
	return node
}

// split turns nil or a flat window into a branch of windows, with at least size children.
func (h *Heap) split(v Value, height, size int) Value {
	span := 1 << (branchBits * height)
	branch := h.smallBlock(max(size, (v.Len()+span-1)/span))
	for i := 0; i*span < v.Len(); i++ {
		*branch.slot(i) = flat(v.block(), v.offset()+i*span, min(span, v.Len()-i*span))
	}
	return branch.value(KindVector, uint64(height)<<formShift|ownedBit)
}
