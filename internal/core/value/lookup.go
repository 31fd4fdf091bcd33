package value

import "sync/atomic"

// Lookup finds a key of a map, or a member of a set, exactly.
func (h *Heap) Lookup(m, key Value) (Value, bool) {
	if !m.isRecord() {
		if entry := h.entryOf(m, key); entry != nil {
			return *entry.plus(m.width() / 2), true
		}
	} else if i := h.indexOf(m.keys(), key); i >= 0 {
		return m.vals()[i], true
	}
	return Nil, false
}

// Get is the language's get: a flexible key of a map, a member of a set, or an
// index of a vector or string. Any other value has no keys.
func (h *Heap) Get(coll, key Value) (Value, bool) {
	switch coll.Kind() {
	case KindMap:
		return h.getFromMap(coll, key, 0)
	case KindSet:
		return h.Lookup(coll, key)
	case KindVector, KindString:
		if key.IsInt() {
			return h.Nth(coll, key.Int())
		} else if key.IsName() {
			h.miss = Miss{GlanceAt(coll), key}
		}
	case KindObject:
		if coll.Role() == Transient {
			return h.Get(h.Content(coll).Shared(), key)
		}
	}
	return Nil, false
}

func (h *Heap) getFromMap(m, key Value, depth int) (Value, bool) {
	if key.IsName() {
		_, val := h.findName(m, key)
		if val == nil {
			h.miss = Miss{Glance{m, -1}, key}
			return Nil, false
		}
		return *val, true
	}
	v, ok := h.Lookup(m, key)
	if ok || !key.Is(KindVector) || key.Len() == 0 {
		return v, ok
	}
	for i := range key.Len() {
		switch {
		case h.Descend(depth) != nil:
			ok = false
		case m.Is(KindMap):
			m, ok = h.getFromMap(m, key.At(i), depth+1)
		default:
			m, ok = h.Get(m, key.At(i))
		}
		if !ok {
			return Nil, false
		}
	}
	return m, true
}

// A Miss is a lookup by name that found nothing or, with a nil Key, a parse that gave nothing.
type Miss struct {
	In  Glance
	Key Value
}

// IsKnown reports whether m is not the zero Miss.
func (m Miss) IsKnown() bool { return !m.Key.IsNil() || m.In.Items != 0 || !m.In.Value.IsNil() }

// MissParse notes that v could not be parsed.
func (h *Heap) MissParse(v Value) { h.miss = Miss{In: GlanceAt(v)} }

// LastMiss returns the latest Miss, which often explains a nil.
func (h *Heap) LastMiss() Miss { return h.miss }

// A Site is a place in a program that reads one name from many maps. It
// remembers where the last shape had it, flexible keys included. The memory is
// one word and refers to nothing, so goroutines can share a site.
type Site struct {
	cache atomic.Uint64 // shape<<8 | index, complemented so that zero matches no shape
	Key   Value         // a string or keyword
}

// MaxSiteKey is the longest key that a Site may have.
const MaxSiteKey = 63

// Cached returns the field of m, if m has the remembered shape.
func (s *Site) Cached(m Value) *Value {
	if m.n&(kindMask|trieBit) == tag(KindMap) {
		if c := ^s.cache.Load(); c>>8 == m.shape().slot(0).n {
			return m.block().slot(int(uint8(c)))
		}
	}
	return nil
}

// Field is Get through a site. It costs no steps on a record, where Cached may
// or may not have answered first, depending on what other runs did.
func (h *Heap) Field(s *Site, m Value) (Value, bool) {
	if !m.Is(KindMap) || !m.isRecord() {
		return h.Get(m, s.Key)
	}
	i := h.indexOfName(m.keys(), s.Key)
	if i < 0 {
		h.miss = Miss{Glance{m, -1}, s.Key}
		return Nil, false
	}
	if id := m.shape().identify(); id != 0 {
		s.cache.Store(^(id<<8 | uint64(i)))
	}
	return *m.block().slot(i), true
}
