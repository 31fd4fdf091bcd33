package value

// A Builder makes a flat vector, which counts as live while it is filled.
// Once the meter trips, items are dropped.
type Builder struct {
	h     *Heap
	slots []Value
	n     int
	hold  int
}

// NewBuilder charges for size items, and then allocates them. Pass the size if
// the result is known to reach it, and otherwise 0: the builder grows.
func (h *Heap) NewBuilder(size int) (Builder, error) {
	v, slots := h.MakeVector(size)
	return Builder{h: h, slots: slots, hold: h.Hold(v)}, h.Err()
}

// Add appends x.
func (b *Builder) Add(x Value) {
	if b.n < len(b.slots) || b.grow(1) {
		b.slots[b.n] = x
		b.n++
	}
}

// AddAll appends items, and pays for copying them.
func (b *Builder) AddAll(items []Value) {
	if b.h.Step(len(items)) == nil && (len(items) <= len(b.slots)-b.n || b.grow(len(items))) {
		b.n += copy(b.slots[b.n:], items)
	}
}

func (b *Builder) grow(more int) bool {
	// Double while that is cheap; after that, spare room is a real share of the quota.
	wish := b.n + b.n/2
	if b.n < 4096 {
		wish = 2*b.n + 3
	}
	size, ok := b.h.outgrow(len(b.slots), b.n+more, wish, Size)
	if !ok || b.h.Step(size/8) != nil {
		return false
	}
	grown := allocBlock(size)
	copy(grown.slots(), b.slots[:b.n])
	b.slots, b.h.Held[b.hold] = grown.slots(), flat(grown, 0, size)
	return true
}

// outgrow pays for moving a buffer of items of some size to a larger one, and
// returns its length: at least need, and at most wish. Only what it adds has to
// fit the quota, since the old one is garbage as soon as it has been copied.
func (h *Heap) outgrow(old, need, wish, size int) (length int, ok bool) {
	if need > MaxLen {
		return 0, h.admit(need, size)
	}
	length = max(need, min(wish, need+h.Quota()/16/size, MaxLen))
	if !h.Affords((length - old) * size) {
		length = min(length, need+need/64)
	}
	if h.Alloc((length-old)*size+Size) != nil {
		return 0, false
	}
	h.Overdraw(old * size)
	return length, true
}

// Len returns the items added.
func (b *Builder) Len() int { return b.n }

// Items returns the items added, which the caller may still reorder.
func (b *Builder) Items() []Value { return b.slots[:b.n] }

// Done returns the vector, and ends the use of b.
func (b *Builder) Done() (Value, error) {
	v := b.h.Held[b.hold]
	if b.n < len(b.slots) {
		v = b.h.Slice(v, 0, b.n)
	}
	b.h.Drop(b.hold)
	return v, b.h.Err()
}

// A MapBuilder fills a map or set in place, which counts as live meanwhile.
type MapBuilder struct {
	h    *Heap
	hold int
}

// NewMapBuilder starts from a map or set, which is left as it was.
func (h *Heap) NewMapBuilder(from Value) MapBuilder { return MapBuilder{h, h.Hold(from.Shared())} }

// NewMapBuilderFor starts from an empty map or set, with room for a record of n keys: 8% of the csv workload.
func (h *Heap) NewMapBuilderFor(empty Value, n int) MapBuilder {
	if empty.isMap() && empty.isRecord() && 1 < n && n <= maxNamedKeys {
		empty = h.newRecord(empty, empty.shape(), n)
	}
	return MapBuilder{h, h.Hold(empty)}
}

// Set sets the key of a map that a read of key finds, or else adds key.
func (b MapBuilder) Set(key, val Value) {
	m, slot := b.h.Place(b.h.Held[b.hold], key)
	if slot != nil {
		*slot = val.Shared()
	}
	b.h.Held[b.hold] = m
}

// Put sets exactly that key of a map.
func (b MapBuilder) Put(key, val Value) {
	m := b.h.Put(b.h.Held[b.hold], key, val)
	b.h.Held[b.hold] = m
}

// Add puts x in a set, and reports whether it is new.
func (b MapBuilder) Add(x Value) bool {
	before := b.Len()
	b.Put(x, Nil)
	return b.Len() > before
}

// Delete removes a key or member.
func (b MapBuilder) Delete(key Value) {
	m := b.h.Delete(b.h.Held[b.hold], key)
	b.h.Held[b.hold] = m
}

// Lookup finds a key exactly.
func (b MapBuilder) Lookup(key Value) (Value, bool) { return b.h.Lookup(b.h.Held[b.hold], key) }

// Len returns the entries so far.
func (b MapBuilder) Len() int { return b.h.Held[b.hold].Len() }

// Done returns the map or set, and ends the use of b.
func (b MapBuilder) Done() (Value, error) {
	m := b.h.Held[b.hold].Shared()
	b.h.Drop(b.hold)
	return m, b.h.Err()
}
