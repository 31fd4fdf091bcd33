package codec

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A layout is a shape, and how some object spelled it.
type layout struct {
	template value.Value
	keys     []span
}

// layouts lets objects with the same keys share a shape. The reader expects
// each object to be like the last at its depth, so a key usually costs one
// comparison. When that fails it collects the keys, and looks them up.
type layouts struct {
	last   [16]*layout
	byHash [64]*layout
}

func (r *reader) object(depth int) (value.Value, bool) {
	if r.peek() == '}' {
		r.i++
		return value.EmptyWrittenMap, true
	}
	h, last := r.h, &r.layouts.last[depth%len(r.layouts.last)]
	base, keyBase := len(h.Held), len(r.keys)
	guess, n := *last, 0
	for more := true; more; n++ {
		var key span
		r.peek()
		if guess != nil && n < len(guess.keys) && strings.HasPrefix(r.s[r.i:], guess.keys[n].text) {
			key = guess.keys[n]
			r.i += len(key.text)
			h.Tick(len(key.text) / 64)
		} else {
			if guess != nil {
				r.pushKeys(guess.keys[:n]...)
				guess = nil
			}
			if n == value.MaxShape {
				return r.dictionary(depth, base, keyBase, true)
			}
			if !r.key(&key) {
				return value.Nil, false
			}
			r.pushKeys(key)
		}
		var ok bool
		if more, ok = r.member(key, depth); !ok {
			return value.Nil, false
		}
	}
	if guess == nil || n < len(guess.keys) {
		if guess != nil {
			r.pushKeys(guess.keys[:n]...)
		}
		if guess = r.layoutOf(r.keys[keyBase:]); guess == nil {
			return r.dictionary(depth, base, keyBase, false)
		}
		*last, r.keys = guess, r.keys[:keyBase]
	}
	m, vals := h.MakeRecord(guess.template)
	for i, v := range h.Held[base:] { //nolint:staticcheck // for a few values, copy calls the runtime and is slower
		vals[i] = v
	}
	h.Release(base)
	return m, true
}

func (r *reader) pushKeys(keys ...span) {
	if n := len(r.keys) + len(keys); n > cap(r.keys) {
		r.h.Charge(48 * (n + 4))
		r.keys = slices.Grow(r.keys, n+8)
	}
	r.keys = append(r.keys, keys...)
}

// key passes over a key.
func (r *reader) key(key *span) bool {
	if r.peek() != '"' {
		return r.expected(wantKey)
	}
	key.lo = r.i
	_, ok := r.skipString()
	key.text = r.s[key.lo:r.i]
	return ok
}

// member reads what follows a key, holds the value, and reports whether another member comes.
func (r *reader) member(key span, depth int) (more, ok bool) {
	if r.peek() != ':' {
		return false, r.expected(wantColon)
	}
	r.i++
	v, ok := r.value(depth)
	if !ok {
		return false, r.within(step{key: key})
	}
	r.h.Hold(v)
	c := r.peek()
	if c != ',' && c != '}' {
		return false, r.expected(wantObjectComma)
	}
	r.i++
	return c == ',', true
}

func (r *reader) keyValue(key span) value.Value {
	s := key.text[1 : len(key.text)-1]
	v := r.decode(s, strings.IndexByte(s, '\\') >= 0)
	if r.Keywords {
		return v.As(value.KindKeyword)
	}
	return v
}

// layoutOf returns the layout with these keys, or nil if one repeats.
func (r *reader) layoutOf(keys []span) *layout {
	var hash uint64
	for _, key := range keys {
		hash = hash*31 + sketch(key.text[1:])
	}
	entry := &r.layouts.byHash[(hash^hash>>32)%uint64(len(r.layouts.byHash))]
	if l := *entry; l != nil && slices.EqualFunc(l.keys, keys, func(a, b span) bool { return a.text == b.text }) {
		return l
	}
	h := r.h
	base := len(h.Held)
	defer h.Release(base)
	for _, key := range keys {
		h.Hold(r.keyValue(key))
	}
	h.Charge(48 + 24*len(keys))
	l := &layout{keys: slices.Clone(keys)}
	var ok bool
	if l.template, ok = h.NewShape(value.EmptyWrittenMap, h.Held[base:]); !ok {
		return nil
	}
	*entry = l
	return l
}

// dictionary finishes an object that cannot be a record, key by key: one with
// too many keys, or a repeated one. It starts with the members that are held.
func (r *reader) dictionary(depth, base, keyBase int, more bool) (value.Value, bool) {
	h := r.h
	m := h.NewMapBuilder(value.EmptyWrittenMap)
	put := func(key span, val value.Value) bool {
		before := m.Len()
		m.Put(r.keyValue(key), val)
		if m.Len() == before && r.Strict && h.Err() == nil {
			return r.fail(RepeatedKey, key.lo, "")
		}
		return h.Err() == nil
	}
	for i, key := range r.keys[keyBase:] {
		if !put(key, h.Held[base+i]) {
			return value.Nil, false
		}
	}
	r.keys = r.keys[:keyBase]
	for top := len(h.Held); more; h.Release(top) {
		var key span
		ok := r.key(&key)
		if ok {
			more, ok = r.member(key, depth)
		}
		if !ok || !put(key, h.Held[top]) {
			return value.Nil, false
		}
	}
	v, err := m.Done()
	h.Release(base)
	return v, err == nil
}
