package value

import "unsafe"

// A map or set with a comparator of its own is ranked. Its keys are one if the comparator
// says so, so it is no hash trie but an AVL tree, every edit of which copies a path.
// It has a trie's bits, with those of both orders, and trie.go hands it over to this file.
const rankedBits = trieBit | styleBit | sortedBit

// The slots of the root, and of a node of the tree, which begins as a trie's entry does.
const (
	comparatorSlot = iota
	treeSlot
	emptySlot // the root with no keys, so that Emptied allocates nothing
	rootSlots
)

const (
	leftSlot = 2 + iota
	rightSlot
	heightSlot
	nodeSlots
)

// IsRanked reports whether a map or set has a comparator.
func (v Value) IsRanked() bool { return v.n&rankedBits == rankedBits }

// NewRanked returns an empty map or set, as kind says, in the order of a comparator.
func (h *Heap) NewRanked(kind Kind, comparator Value) Value {
	root := h.smallBlock(rootSlots)
	*root.slot(comparatorSlot), *root.slot(emptySlot) = comparator.Shared(), root.value(kindNode, 0)
	return root.value(kind, rankedBits)
}

func (v Value) tree() Value { return *v.block().slot(treeSlot) }

// Rank compares two keys as the ranked m does. An error of the comparator aborts the work in hand.
func (h *Heap) Rank(m, a, b Value) int {
	comparator := *m.block().slot(comparatorSlot)
	if comparator.Is(KindMap) {
		return h.rankByTable(comparator, a, b)
	}
	if h.Runner == nil {
		return h.KeyOrder(a, b)
	}
	defer h.Metered()()
	order, err := h.Runner.Rank(comparator, a, b)
	h.abort(err)
	return order
}

// rankByTable stands in for the comparator of a set that has left its evaluation. New members go last.
func (h *Heap) rankByTable(places, a, b Value) int {
	x, knowsA := h.Lookup(places, a)
	y, knowsB := h.Lookup(places, b)
	switch {
	case knowsA && knowsB:
		return int(x.Int() - y.Int())
	case knowsA || knowsB:
		return compareBools(knowsB, knowsA)
	}
	return h.KeyOrder(a, b)
}

// RankedSet returns the set of the items of a vector, in their order.
func (h *Heap) RankedSet(members Value) Value {
	defer h.Release(h.Hold(members))
	places := h.NewMapBuilder(EmptyMap)
	for i := 0; i < members.Len() && h.Err() == nil; i++ {
		places.Put(members.At(i), Int(int64(i)))
	}
	table, _ := places.Done()
	h.Hold(table)
	set := h.NewMapBuilder(h.NewRanked(KindSet, table))
	for x := range h.All(members) {
		set.Add(x)
	}
	v, _ := set.Done()
	return v
}

// Unranked is Emptied for a map that is to get other keys, which a comparator might not know.
func (v Value) Unranked() Value {
	if v.IsRanked() && v.isMap() {
		return EmptyWrittenMap
	}
	return v.Emptied()
}

// A route is the turns from the top of a tree, the first in the lowest bit. An edit
// finds it before it changes anything, since the comparator may do all manner of things.
type route struct {
	turns uint64
	steps int
}

func (r route) next() (side int, rest route) {
	return leftSlot + int(r.turns&1), route{r.turns >> 1, r.steps - 1}
}

// search returns the route to where key is or belongs, and its entry or nil.
func (h *Heap) search(m, key Value) (r route, entry *Value) {
	for node := m.tree(); !node.IsNil() && h.Step(1) == nil; r.steps++ {
		order, side := h.Rank(m, key, *node.block().slot(0)), leftSlot
		if order == 0 {
			return r, node.block().slot(0)
		} else if order > 0 {
			side = rightSlot
			r.turns |= 1 << r.steps
		}
		node = node.child(side)
	}
	return r, nil
}

// OwnKey returns the key that a ranked map has for key, if it has one; and otherwise key.
func (h *Heap) OwnKey(m, key Value) Value {
	if m.Is(KindMap) && m.IsRanked() {
		if _, entry := h.search(m, key); entry != nil {
			return entry.Shared()
		}
	}
	return key
}

func (v Value) child(side int) Value { return *v.block().slot(side) }

func (v Value) height() int64 {
	if v.IsNil() {
		return 0
	}
	return v.block().slot(heightSlot).Int()
}

func opposite(side int) int { return leftSlot + rightSlot - side }

// copyNode returns a node that nothing else has seen.
func (h *Heap) copyNode(node Value) Value {
	b := h.smallBlock(nodeSlots)
	copyShared(b.slots(), node.block().slots())
	return b.value(kindNode, 0)
}

// adopt gives a new node a child, and returns the node.
func adopt(node Value, side int, child Value) Value {
	*node.block().slot(side) = child
	*node.block().slot(heightSlot) = Int(1 + max(child.height(), node.child(opposite(side)).height()))
	return node
}

// lift returns the child of a new node in the node's place. The entries of both stay where they are, if both are new.
func (h *Heap) lift(node Value, side int, isNew bool) Value {
	child := node.child(side)
	if !isNew {
		child = h.copyNode(child)
	}
	return adopt(child, opposite(side), adopt(node, side, child.child(opposite(side))))
}

// balance returns a new node, or what takes its place, with no side too high. isNew says that the higher side is new too.
func (h *Heap) balance(node Value, isNew bool) Value {
	side := leftSlot
	if node.child(rightSlot).height() > node.child(leftSlot).height() {
		side = rightSlot
	}
	high := node.child(side)
	if high.height() <= node.child(opposite(side)).height()+1 {
		return node
	}
	if high.child(opposite(side)).height() > high.child(side).height() {
		if !isNew {
			high = h.copyNode(high)
		}
		adopt(node, side, h.lift(high, opposite(side), isNew))
		isNew = true
	}
	return h.lift(node, side, isNew)
}

// placeBelow copies a route, adds key at its end if nothing is there, and returns the new tree with that entry.
func (h *Heap) placeBelow(node Value, r route, key Value) (tree Value, entry *Value) {
	if node.IsNil() {
		b := h.smallBlock(nodeSlots)
		*b.slot(0), *b.slot(heightSlot) = key.Shared(), Int(1)
		return b.value(kindNode, 0), b.slot(0)
	}
	if r.steps == 0 {
		node = h.copyNode(node)
		return node, node.block().slot(0)
	}
	side, rest := r.next()
	child, entry := h.placeBelow(node.child(side), rest, key)
	return h.balance(adopt(h.copyNode(node), side, child), true), entry
}

// removeBelow returns a tree without the node at the end of a route.
func (h *Heap) removeBelow(node Value, r route) Value {
	if r.steps > 0 {
		side, rest := r.next()
		return h.balance(adopt(h.copyNode(node), side, h.removeBelow(node.child(side), rest)), false)
	}
	right := node.child(rightSlot)
	if right.IsNil() {
		return node.child(leftSlot)
	}
	heir, toHeir := leftmost(right)
	heir = adopt(h.copyNode(heir), leftSlot, node.child(leftSlot))
	return h.balance(adopt(heir, rightSlot, h.removeBelow(right, toHeir)), false)
}

func leftmost(node Value) (_ Value, r route) {
	for ; !node.child(leftSlot).IsNil(); r.steps++ {
		node = node.child(leftSlot)
	}
	return node, r
}

func (h *Heap) withTree(m, tree Value) Value {
	root := h.smallBlock(rootSlots)
	copy(root.slots(), m.block().slots())
	*root.slot(treeSlot) = tree
	return Value{p: unsafe.Pointer(root), n: m.n | ownedBit}
}

func (h *Heap) slotInRanked(m, key Value) (Value, *Value) {
	r, found := h.search(m, key)
	if m.Len() >= MaxLen {
		h.tooLong()
	}
	if h.Step(r.steps) != nil {
		return m, nil
	}
	tree, entry := h.placeBelow(m.tree(), r, key)
	m = h.withTree(m, tree)
	if found == nil {
		m.n++
	}
	if found == nil && key.IsName() {
		m.n |= kindBit(key)
	}
	if !m.isMap() {
		return m, nil
	}
	return m, entry.plus(1)
}

func (h *Heap) deleteFromRanked(m, key Value) Value {
	r, found := h.search(m, key)
	if found == nil || h.Step(r.steps) != nil {
		return m
	}
	m = h.withTree(m, h.removeBelow(m.tree(), r))
	m.n--
	return m
}

// eachInTree yields the entries of a tree in order.
func eachInTree(node Value, yield func(entry *Value) bool) bool {
	return node.IsNil() ||
		eachInTree(node.child(leftSlot), yield) && yield(node.block().slot(0)) && eachInTree(node.child(rightSlot), yield)
}
