package goval

import (
	"maps"
	"math/bits"
	"reflect"
	"slices"
	"sync/atomic"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A Selection converts only the parts of some data that a program can read. It learns the
// types and shapes that it meets, and is safe for concurrent use. A nil Selection is the whole.
type Selection struct {
	names []string     // that a read may find, at most 64
	below []*Selection // by name
	reads []uint64     // for each key that is read, the bits of its names

	hasItems bool
	items    *Selection

	structure atomic.Pointer[selectedFields]
	shapes    atomic.Pointer[[]selectedShape]
}

// selectedFields has the field of each name in one struct, or nil.
type selectedFields struct {
	plan   *plan
	fields []*field
	lacks  bool // some read finds no field
}

type selectedShape struct {
	present  uint64
	template value.Value
}

const mostShapes = 32

// NewSelection returns the Selection of a Reach.
func NewSelection(r *eval.Reach) *Selection {
	if r == nil || r.IsWhole {
		return nil
	}
	s := &Selection{hasItems: r.Items != nil, items: NewSelection(r.Items)}
	for _, key := range r.Keys {
		below, first := NewSelection(key), len(s.names)
		for _, name := range key.Names {
			s.names, s.below = append(s.names, name), append(s.below, below)
		}
		if len(s.names) > value.MaxShape {
			return nil
		}
		s.reads = append(s.reads, (1<<len(key.Names)-1)<<first)
	}
	return s
}

// serves reports whether every read finds one of the names that are present.
func (s *Selection) serves(present uint64) bool {
	return !slices.ContainsFunc(s.reads, func(names uint64) bool { return names&present == 0 })
}

// selected is convert for a part of x. Unlike convert, it returns a frozen value.
func (c *converter) selected(x any, s *Selection, depth int) (value.Value, bool) {
	if m, ok := x.(map[string]any); ok && m != nil && s != nil && !s.hasItems {
		return c.selectedKeys(m, s, depth+1)
	}
	if x == nil {
		return value.Nil, true
	}
	v := reflect.ValueOf(x)
	if s != nil {
		if known := s.structure.Load(); known != nil && v.Kind() == reflect.Pointer && known.plan.typ == v.Type().Elem() && !v.IsNil() {
			return c.selectedIn(v.Elem(), known.plan, s, depth+1) // which spares two lookups of a plan
		} else if known != nil && known.plan.typ == v.Type() {
			return c.selectedIn(v, known.plan, s, depth)
		}
	}
	return c.selectedIn(v, planOf(v.Type()), s, depth)
}

func (c *converter) selectedIn(v reflect.Value, p *plan, s *Selection, depth int) (value.Value, bool) {
	switch kind := v.Kind(); {
	case s == nil || p.method != byKind || p.addressed != byKind || depth > watchDepth:
	case kind == reflect.Interface:
		return c.selected(v.Interface(), s, depth+1)
	case kind == reflect.Pointer && !v.IsNil():
		return c.selectedIn(v.Elem(), p.elem(), s, depth+1)
	case kind == reflect.Struct && !s.hasItems:
		if known := s.fieldsIn(p); !known.lacks { // or else the error should list all the keys
			return c.selectedStruct(v, known.fields, s, depth+1)
		}
	case kind == reflect.Slice && !v.IsNil() && !s.hasItems:
		return value.EmptyVector, true
	case kind == reflect.Slice && !v.IsNil():
		return c.selectedItems(v, p.elem(), s.items, depth+1)
	case kind == reflect.Map && p.typ == reflect.TypeFor[map[string]any]() && !v.IsNil() && !s.hasItems:
		return c.selected(v.Interface(), s, depth)
	}
	return c.frozen(c.reflected(v, p, depth))
}

func (c *converter) frozen(v value.Value, ok bool) (value.Value, bool) {
	return v, ok && (v.IsFrozenLeaf() || c.h.Freeze(v) == nil)
}

func (s *Selection) fieldsIn(p *plan) *selectedFields {
	if known := s.structure.Load(); known != nil && known.plan == p {
		return known
	}
	known, declared := &selectedFields{plan: p, fields: make([]*field, len(s.names))}, uint64(0)
	for i, name := range s.names {
		if at := slices.Index(p.names, name); at >= 0 {
			known.fields[i] = p.fields[at]
			declared |= 1 << i
		}
	}
	known.lacks = !s.serves(declared)
	s.structure.Store(known)
	return known
}

func (c *converter) selectedStruct(v reflect.Value, fields []*field, s *Selection, depth int) (value.Value, bool) {
	var present uint64
	for i, f := range fields {
		if f != nil && (!f.mayBeAbsent || f.present(v)) {
			present |= 1 << i
		}
	}
	m, vals := c.selectedRecord(s, present)
	for at := range vals {
		i := bits.TrailingZeros64(present)
		present &= present - 1
		var ok bool
		if f := fields[i]; f.quoted {
			vals[at], ok = c.frozen(c.field(v, f, depth))
		} else {
			vals[at], ok = c.selectedIn(v.FieldByIndex(f.index), f.plan(), s.below[i], depth)
		}
		if !ok {
			return c.within(keyPart(s.names[i]))
		}
	}
	return m, c.h.Step(1) == nil
}

func (c *converter) selectedKeys(m map[string]any, s *Selection, depth int) (value.Value, bool) {
	var present uint64
	found := make([]any, 0, 8)
	for i, name := range s.names {
		if x, ok := m[name]; ok {
			present, found = present|1<<i, append(found, x)
		}
	}
	if !s.serves(present) {
		return c.frozen(c.allKeys(m, s, depth))
	}
	record, vals := c.selectedRecord(s, present)
	for at := range vals {
		i := bits.TrailingZeros64(present)
		present &= present - 1
		var ok bool
		if s.below[i] == nil {
			vals[at], ok = c.frozen(c.convert(found[at], depth))
		} else {
			vals[at], ok = c.selected(found[at], s.below[i], depth)
		}
		if !ok {
			return c.within(keyPart(s.names[i]))
		}
	}
	return record, c.h.Step(1) == nil
}

// allKeys is for a map that lacks a key that is read. An error may list the others, but nothing reads their values.
func (c *converter) allKeys(m map[string]any, s *Selection, depth int) (value.Value, bool) {
	if c.h.Step(len(m)*bits.Len(uint(len(m)))) != nil {
		return value.Nil, false
	}
	names := slices.Sorted(maps.Keys(m))
	return c.object(value.EmptyMap, names, func(i int) (value.Value, bool) {
		if at := slices.Index(s.names, names[i]); at >= 0 {
			return c.selected(m[names[i]], s.below[at], depth)
		}
		return value.Nil, true
	})
}

// selectedRecord returns a frozen map of the names that are present, and its values for the caller to fill.
func (c *converter) selectedRecord(s *Selection, present uint64) (value.Value, []value.Value) {
	if present == 0 {
		return value.EmptyMap, nil
	}
	var known []selectedShape
	if p := s.shapes.Load(); p != nil {
		known = *p
	}
	for i := range known {
		if known[i].present == present {
			return c.tray.Record(known[i].template)
		}
	}
	var keys []value.Value
	for i, name := range s.names {
		if present>>i&1 != 0 {
			keys = append(keys, value.FrozenString(name))
		}
	}
	template, _ := c.h.NewShape(value.EmptyWrittenMap, keys)
	if c.h.Freeze(template) == nil && len(known) < mostShapes {
		more := append(slices.Clip(known), selectedShape{present, template})
		s.shapes.Store(&more)
	}
	return c.tray.Record(template)
}

func (c *converter) selectedItems(v reflect.Value, p *plan, s *Selection, depth int) (value.Value, bool) {
	return c.frozen(c.vector(v.Len(), func(i int) (value.Value, bool) { return c.selectedIn(v.Index(i), p, s, depth) }))
}
