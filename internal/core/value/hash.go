package value

import "math/bits"

// The seed is fixed so that steps and verdicts are the same on every run.
// Collisions made on purpose gain nothing: each one costs a step.
const (
	seed1 = 0x9e3779b97f4a7c15
	seed2 = 0xd6e8feb86659fd93
)

func mix(a, b uint64) uint64 {
	hi, lo := bits.Mul64(a^seed1, b^seed2)
	return hi ^ lo
}

// Hash returns a hash on which keys that are SameKey agree.
func (h *Heap) Hash(v Value) uint64 {
	switch {
	case v.IsInt():
		return hashInt(v)
	case v.IsShortText():
	case v.isTuple():
		return h.hashTuple(v.Flat())
	default:
		return h.hash(v, 0)
	}
	var a, b uint64
	if n := v.Len(); n >= 4 {
		a, b = overlap(v.bytes(), n)
	} else if n > 0 {
		a = trio(v.bytes(), n)
	}
	return mix(mix(a, b), v.n&(kindMask|lenMask))
}

func (h *Heap) hash(v Value, depth int) uint64 {
	kind := v.Kind()
	sum := uint64(kind)
	switch kind {
	case KindString, KindKeyword, KindSymbol:
		if v.Len() <= shortText {
			return h.Hash(v.As(min(kind, KindKeyword)))
		}
		if v.Len() > MaxSiteKey && h.Scan(v.Len()) != nil {
			return 0
		}
		return hashLong(v.Text(), sum)
	case KindInt:
		return hashInt(v)
	case KindFloat:
		if v.Float() != 0 { // 0.0 and -0.0 are one key
			sum ^= v.n
		}
	case KindBool:
		if v.Truthy() {
			sum = ^sum
		}
	case KindBigInt:
		words := v.BigInt().Bits()
		h.Tick(len(words) / 8)
		for _, w := range words {
			sum = mix(sum, uint64(w))
		}
	case KindVector:
		for i := 0; i < v.Len() && h.Descend(depth+1) == nil; i++ {
			sum = mix(sum, h.hash(v.At(i), depth+1))
		}
	case KindMap, KindSet:
		sum += h.hashEntries(v, depth+1)
	case KindObject:
		if o, ok := v.Object().(Ordered); ok {
			sum = o.Hash()
		} else if v.IsDecimal() {
			sum = h.hashDecimal(v.decimal())
		}
	}
	return mix(mix(sum, 1), 1)
}

func hashInt(v Value) uint64 { return mix(mix(v.n, 0), 0) }

// hashTuple is hash at depth 0, in one loop.
func (h *Heap) hashTuple(items []Value) uint64 {
	h.Tick(1)
	sum := uint64(KindVector)
	for _, x := range items {
		switch {
		case x.IsInt():
			sum = mix(sum, hashInt(x))
		case x.IsShortText():
			sum = mix(sum, h.Hash(x))
		case h.Descend(1) == nil:
			sum = mix(sum, h.hash(x, 1))
		}
	}
	return mix(mix(sum, 1), 1)
}

func (h *Heap) hashEntries(m Value, depth int) (sum uint64) {
	if h.Descend(depth) != nil {
		return 0
	}
	for key, val := range h.Unordered(m) {
		entry := h.hash(key, depth)
		if m.isMap() {
			entry = mix(entry, h.hash(val, depth))
		}
		sum += entry
	}
	return sum
}

// hashLong hashes more than shortText bytes.
func hashLong(s string, sum uint64) uint64 {
	last := s[len(s)-16:]
	for sum += uint64(len(s)) << 8; len(s) > 16; s = s[16:] {
		sum = mix(load64(s)^sum, load64(s[8:])) + sum
	}
	return mix(mix(load64(last), load64(last[8:])), sum)
}
