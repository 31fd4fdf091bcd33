package value

import "slices"

// A shapeCache remembers recent changes of shape, so that rows given the same
// new key go on sharing one. It belongs to a heap, since shapes may be frozen.
//
// A row that is built key by key takes a chain of transitions, and one that is
// lost makes all the later ones miss. With one transition to a bucket most
// chains of ten lost one, and took three times as long.
type shapeCache struct {
	used    bool
	buckets *[32]bucket // made when first needed
}

// A bucket has its newest transition first.
type bucket [4]transition

type transition struct {
	from, to *block
	at       int32 // the index of the added key; complemented for a removed one
	written  bool  // the key was added to a map in written order
}

func (c *shapeCache) forget() {
	if c.used {
		c.used, *c.buckets = false, [32]bucket{}
	}
}

// bucket returns where the transitions from m by key are.
func (h *Heap) bucket(m, key Value) *bucket {
	c, index := &h.shapes, uint64(m.Len())
	if key.IsName() {
		index += h.Hash(key)
	}
	if c.buckets == nil {
		c.buckets = new([32]bucket)
	}
	return &c.buckets[index%uint64(len(c.buckets))]
}

func (c *shapeCache) add(b *bucket, t transition) {
	c.used, b[3], b[2], b[1], b[0] = true, b[2], b[1], b[0], t
}

// extend returns m's shape with a new key, and the key's index.
func (h *Heap) extend(m, key Value) (*block, int) {
	known := h.bucket(m, key)
	for i := range known {
		if t := &known[i]; t.from == m.shape() && t.at >= 0 && t.written == m.IsWritten() {
			// Comparing collections here would make nesting sets quadratic.
			if to, at := t.to, int(t.at); Identical(*to.slot(1 + at), key) || key.IsName() && h.SameKey(key, *to.slot(1 + at)) {
				return to, at
			}
		}
	}
	keys := m.keys()
	at := len(keys)
	if !m.IsWritten() {
		at, _ = slices.BinarySearchFunc(keys, key, func(k, key Value) int { return h.KeyOrder(k, key)*2 - 1 })
	}
	shape := h.smallBlock(2 + len(keys))
	slots := shape.slots()[1:]
	copy(slots, keys[:at])
	slots[at] = key
	copy(slots[at+1:], keys[at:])
	h.shapes.add(known, transition{m.shape(), shape, int32(at), m.IsWritten()})
	return shape, at
}

// shrink returns m's shape without the key at an index.
func (h *Heap) shrink(m Value, at int) *block {
	keys := m.keys()
	known := h.bucket(m, keys[at])
	for i := range known {
		if t := &known[i]; t.from == m.shape() && int(t.at) == ^at {
			return t.to
		}
	}
	shape := h.smallBlock(len(keys))
	copy(shape.slots()[1:], keys[:at])
	copy(shape.slots()[1+at:], keys[at+1:])
	h.shapes.add(known, transition{from: m.shape(), to: shape, at: int32(^at)})
	return shape
}
