package value

import "math/bits"

// NewTable returns the map in key order of distinct keys and their values, which the caller holds.
// It makes each node of a trie once, at its size: frequencies of 20,000 keys is 1.45 times as fast as with Put.
func (h *Heap) NewTable(keys, vals []Value) (Value, error) {
	n := len(keys)
	defer h.Release(len(h.Held))
	if n <= maxNamedKeys || !h.Affords(n*tableBytes) {
		out := h.NewMapBuilder(EmptyMap)
		for i := 0; i < n && h.Err() == nil; i++ {
			out.Put(keys[i], vals[i])
		}
		return out.Done()
	}
	if h.Reserve(n, 16) != nil {
		return EmptyMap, h.Err()
	}
	t := table{h, keys, vals, make([]uint64, n)}
	order := make([]int32, 2*n)
	m := Value{n: EmptyMap.n | trieBit | uint64(n)}
	for i := 0; i < n && h.Step(1) == nil; i++ {
		t.hashes[i], order[i] = h.Hash(keys[i]), int32(i)
		if keys[i].IsName() {
			m.n |= kindBit(keys[i])
		}
	}
	var root Value
	t.build(&root, order[:n], order[n:], 0)
	if h.Err() != nil {
		return EmptyMap, h.Err()
	}
	m.p = root.p
	return m, nil
}

// tableBytes is about what an entry takes while NewTable works. With less room it does without its scratch.
const tableBytes = 80

type table struct {
	h          *Heap
	keys, vals []Value
	hashes     []uint64
}

// build stores in node the trie of the keys with these indexes. spare is as long as those.
func (t *table) build(node *Value, indexes, spare []int32, shift uint) {
	if t.h.Step(len(indexes)) != nil {
		return
	}
	if shift >= lastShift {
		t.buildCollisions(node, indexes)
		return
	}
	var bitmap uint64
	var ends [branching]int32 // of each branch's run in spare
	for _, i := range indexes {
		branch := t.hashes[i] >> shift % branching
		bitmap |= 1 << branch
		ends[branch]++
	}
	start := int32(0)
	for rest := bitmap; rest != 0; rest &= rest - 1 {
		branch := bits.TrailingZeros64(rest)
		ends[branch], start = start, start+ends[branch]
	}
	for _, i := range indexes {
		branch := t.hashes[i] >> shift % branching
		spare[ends[branch]] = i
		ends[branch]++
	}
	b := t.h.smallBlock(1 + bits.OnesCount64(bitmap)*2)
	b.slot(0).n = bitmap
	*node = b.value(kindNode, 0)
	if shift == 0 {
		t.h.Hold(*node)
	}
	start = 0
	for rest, at := bitmap, 1; rest != 0; rest, at = rest&(rest-1), at+2 {
		end := ends[bits.TrailingZeros64(rest)]
		if end == start+1 {
			t.fill(b.slot(at), spare[start])
		} else {
			t.build(b.slot(at), spare[start:end], indexes[start:end], shift+branchBits)
		}
		start = end
	}
}

func (t *table) buildCollisions(node *Value, indexes []int32) {
	b := t.h.newBlock(1 + len(indexes)*2)
	if b == nil {
		return
	}
	b.slot(0).n = uint64(len(indexes))
	for at, i := range indexes {
		t.fill(b.slot(1+at*2), i)
	}
	*node = b.value(kindNode, 0)
}

func (t *table) fill(entry *Value, i int32) {
	*entry, *entry.plus(1) = t.keys[i], t.vals[i].Shared()
}
