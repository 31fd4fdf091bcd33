package toolgate

import "github.com/ptc/ptc/internal/core/value"

// Fields builds a map with keyword keys, such as an envelope. Whoever gives
// the map to a program checks the heap's meter first.
type Fields struct {
	h *value.Heap
	b value.MapBuilder
}

// NewFields starts an empty map.
func NewFields(h *value.Heap) Fields { return Fields{h, h.NewMapBuilder(value.EmptyMap)} }

// Set sets a key, which must be a constant.
func (f Fields) Set(key string, v value.Value) Fields {
	f.b.Put(value.FrozenKeyword(key), v)
	return f
}

// Tag sets a key to a keyword from a fixed vocabulary.
func (f Fields) Tag(key, name string) Fields { return f.Set(key, value.FrozenKeyword(name)) }

// Text sets a key to a copy of s.
func (f Fields) Text(key, s string) Fields { return f.Set(key, f.h.NewString(s)) }

// Bool sets a key to true or false.
func (f Fields) Bool(key string, b bool) Fields { return f.Set(key, value.Bool(b)) }

// Int sets a key to an integer.
func (f Fields) Int(key string, n int64) Fields { return f.Set(key, value.Int(n)) }

// Done returns the map, and ends the use of f.
func (f Fields) Done() value.Value {
	m, _ := f.b.Done()
	return m
}

// Vector returns the vector of what convert makes of each item.
func Vector[T any](h *value.Heap, items []T, convert func(T) value.Value) value.Value {
	b, _ := h.NewBuilder(len(items))
	for _, item := range items {
		if h.Step(1) != nil {
			break
		}
		b.Add(convert(item))
	}
	v, _ := b.Done()
	return v
}
