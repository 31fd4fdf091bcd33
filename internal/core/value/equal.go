package value

// Equal is the language's =: structural, with numbers compared by value.
func (h *Heap) Equal(a, b Value) bool { return h.equal(a, b, false, 0) }

// SameKey is Equal for map keys and set members: an integer never equals a float.
func (h *Heap) SameKey(a, b Value) bool {
	switch {
	case a.IsInt():
		return a.n == b.n && b.IsInt()
	case a.IsShortText():
		if !a.IsAlike(&b) {
			return false
		}
		p, q, n := a.bytes(), b.bytes(), a.Len()
		if n < 4 {
			return n == 0 || trio(p, n) == trio(q, n)
		}
		a1, a2 := overlap(p, n)
		b1, b2 := overlap(q, n)
		return a1 == b1 && a2 == b2
	}
	if a.isTuple() && b.isTuple() {
		return a.Len() == b.Len() && (Identical(a, b) || h.equalTuples(a.Flat(), b.Flat()))
	}
	return h.equal(a, b, true, 0)
}

// isTuple reports whether v is a short flat vector, as a compound key is. Those
// are hashed and compared in one loop, for one step, which takes 5 to 10% off grouping by them.
func (v Value) isTuple() bool { return v.IsFlat() && v.Len() <= 8 }

func (h *Heap) equalTuples(a, b []Value) bool {
	h.Tick(1)
	for i, x := range a {
		switch y := b[i]; {
		case x.IsInt():
			if x.n != y.n || !y.IsInt() {
				return false
			}
		case x.IsShortText():
			if !h.SameKey(x, y) {
				return false
			}
		case h.Descend(1) != nil || !h.equal(x, y, true, 1):
			return false
		}
	}
	return true
}

const shortText = 16

// IsShortText reports whether v is a string or keyword of at most shortText bytes.
func (v Value) IsShortText() bool { return v.IsName() && v.Len() <= shortText }

// IsAlike reports whether other has the kind and length of the text v.
func (v *Value) IsAlike(other *Value) bool {
	return (v.n^other.n)&(kindMask|lenMask) == 0 && !other.immediate()
}

// sameText compares the bytes of two texts of one length.
func (h *Heap) sameText(a, b Value) bool {
	if n := a.Len(); n > MaxSiteKey && h.Scan(n) != nil {
		return false
	}
	return a.Text() == b.Text()
}

func (h *Heap) equal(a, b Value, strict bool, depth int) bool {
	kind := a.Kind()
	if kind != b.Kind() {
		if strict || !a.IsNumber() || !b.IsNumber() {
			return false
		}
		order, ordered := h.CompareNumbers(a, b)
		return ordered && order == 0
	}
	switch {
	case kind == KindFloat:
		return a.Float() == b.Float()
	case Identical(a, b):
		return true
	}
	switch kind {
	case KindString, KindKeyword, KindSymbol:
		return a.Len() == b.Len() && h.sameText(a, b)
	case KindBigInt:
		order, _ := h.CompareNumbers(a, b)
		return order == 0
	case KindVector:
		return a.Len() == b.Len() && h.equalVectors(a, b, strict, depth+1)
	case KindMap, KindSet:
		return a.Len() == b.Len() && h.equalMaps(a, b, strict, depth+1)
	case KindObject:
		if a.IsDecimal() && b.IsDecimal() {
			return h.compareWithDecimal(a, b) == 0
		}
		order, ordered := compareObjects(a, b)
		return ordered && order == 0
	}
	return false
}

func (h *Heap) equalVectors(a, b Value, strict bool, depth int) bool {
	for i := range a.Len() {
		if h.Descend(depth) != nil || !h.equal(a.At(i), b.At(i), strict, depth) {
			return false
		}
	}
	return true
}

func (h *Heap) equalMaps(a, b Value, strict bool, depth int) bool {
	if h.Descend(depth) != nil {
		return false
	}
	if a.isRecord() && b.isRecord() && a.shape() == b.shape() {
		return !a.isMap() || h.equalVectors(h.Vals(a), h.Vals(b), strict, depth)
	}
	// A lookup compares and hashes from depth 0, so the depth so far rides on the heap.
	outer := h.keyDepth
	for key, val := range h.Unordered(a) {
		h.keyDepth = outer + depth
		other, ok := h.Lookup(b, key)
		h.keyDepth = outer
		if !ok || a.isMap() && !h.equal(val, other, strict, depth) {
			return false
		}
	}
	return h.Err() == nil
}

// Descend pays for a node at the given depth of a traversal, and trips the meter if that is too deep.
func (h *Heap) Descend(depth int) error { return h.Meter.Descend(h.keyDepth + depth) }
