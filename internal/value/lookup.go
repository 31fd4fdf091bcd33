package value

import (
	"strings"
	"sync/atomic"
)

// Lookup finds a key of a map, or a member of a set, exactly.
func (h *Heap) Lookup(m, key Value) (Value, bool) {
	if !m.isRecord() {
		return h.lookupInTrie(m, key)
	}
	if i := h.findKey(m, key); i >= 0 {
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
		}
	}
	return Nil, false
}

func (h *Heap) getFromMap(m, key Value, depth int) (Value, bool) {
	if key.IsName() {
		v, ok := h.getNamed(m, key)
		if !ok {
			if snake, differs := h.Snake(key); differs {
				v, ok = h.getNamed(m, snake)
			}
		}
		if !ok {
			h.miss = Miss{m, key}
		}
		return v, ok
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

// getNamed tries key, and then the other kind with that name.
func (h *Heap) getNamed(m, key Value) (Value, bool) {
	if m.isRecord() {
		if i := h.findNamed(m, key); i >= 0 {
			return *m.block().slot(i), true
		}
		return Nil, false
	}
	if v, ok := h.lookupInTrie(m, key); ok {
		return v, true
	}
	return h.lookupInTrie(m, key.As(key.Kind()^KindString^KindKeyword))
}

func (h *Heap) findNamed(m, key Value) int {
	found := -1
	for i, k := range m.keys() {
		if k.Len() == key.Len() && k.IsName() && h.sameText(k, key) {
			// Keywords sort before strings, so only a string has reason to look further.
			if found = i; k.n&kindMask == key.n&kindMask || k.n&kindMask == tag(KindString) {
				break
			}
		}
	}
	return found
}

// Snake returns a text with each - made _, and whether it had one.
func (h *Heap) Snake(key Value) (Value, bool) {
	s := key.Text()
	if h.Scan(len(s)) != nil || strings.IndexByte(s, '-') < 0 {
		return key, false
	}
	buf := h.newText(len(s))
	if buf == nil {
		return key, false
	}
	out := buf[textHeaderSize:]
	for i := range copy(out, s) {
		if out[i] == '-' {
			out[i] = '_'
		}
	}
	return textValue(buf, len(s), key.n&plainBit).As(key.Kind()), true
}

// A Miss is a lookup by name that found nothing.
type Miss struct{ Map, Key Value }

// LastMiss returns the latest Miss, which often explains a nil. Its Map is nil if none is known.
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
	if m.n&(kindMask|formMask) == tag(KindMap) {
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
	i := h.findNamed(m, s.Key)
	if name := s.Key.Text(); i < 0 && strings.IndexByte(name, '-') >= 0 {
		var buf [MaxSiteKey]byte
		for j := range copy(buf[:], name) {
			if buf[j] == '-' {
				buf[j] = '_'
			}
		}
		i = h.findNamed(m, FrozenString(view(buf[:len(name)])).As(s.Key.Kind()))
	}
	if i < 0 {
		h.miss = Miss{m, s.Key}
		return Nil, false
	}
	if id := m.shape().identify(); id != 0 {
		s.cache.Store(^(id<<8 | uint64(i)))
	}
	return *m.block().slot(i), true
}
