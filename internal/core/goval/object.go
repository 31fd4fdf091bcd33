package goval

import (
	"maps"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/value"
)

// A layout is a shape and its keys. A struct's keeps the order of its fields, and a Go map's is in key order.
type layout struct {
	template value.Value
	names    []string
}

// layouts holds the latest ones made.
type layouts struct {
	ring [16]*layout
	next int
}

// all returns the layouts, of which l may have none.
func (l *layouts) all() []*layout {
	if l == nil {
		return nil
	}
	return l.ring[:min(l.next, len(l.ring))]
}

// goMap tries the known layouts first: looking keys up is cheaper than listing and sorting them.
func (c *converter) goMap(m map[string]any, depth int) (value.Value, bool) {
	if m == nil {
		return value.Nil, true
	}
	var buf [16]any
	for _, l := range c.layouts.all() {
		if len(l.names) != len(m) || l.template.IsWritten() {
			continue
		}
		items := buf[:0]
		for _, name := range l.names {
			x, ok := m[name]
			if !ok {
				break
			}
			items = append(items, x)
		}
		if len(items) == len(m) {
			return c.record(l, func(i int) (value.Value, bool) { return c.convert(items[i], depth) })
		}
	}
	// Sorting keeps Go's random order out of the steps and the bytes charged.
	defer c.h.Release(len(c.h.Held))
	if c.h.Reserve(len(m), 16) != nil || c.h.Step(len(m)*bits.Len(uint(len(m)))) != nil {
		return value.Nil, false
	}
	names := slices.AppendSeq(make([]string, 0, len(m)), maps.Keys(m))
	slices.Sort(names)
	return c.object(value.EmptyMap, names, func(i int) (value.Value, bool) { return c.convert(m[names[i]], depth) })
}

// object returns a map that is like an empty one, with the given keys, which are in its order.
func (c *converter) object(empty value.Value, names []string, item func(i int) (value.Value, bool)) (value.Value, bool) {
	if len(names) == 0 {
		return empty, true
	}
	if l := c.layoutOf(empty, names); l != nil {
		return c.record(l, item)
	}
	defer c.h.Release(len(c.h.Held))
	m := c.h.NewMapBuilder(empty)
	for i, name := range names {
		key, ok := c.text(name)
		if !ok {
			return value.Nil, false
		}
		held := c.h.Hold(key)
		val, ok := item(i)
		if !ok {
			return c.within(keyPart(name))
		}
		c.h.Hold(val)
		m.Put(key, val)
		if m.Len() <= i {
			return c.refuse("two keys of a map differ only in bytes that are not UTF-8")
		}
		c.h.Release(held)
	}
	v, err := m.Done()
	return v, err == nil
}

func (c *converter) record(l *layout, item func(i int) (value.Value, bool)) (value.Value, bool) {
	m, vals := c.h.MakeRecord(l.template)
	held := c.h.Hold(m)
	for i := range vals {
		var ok bool
		if vals[i], ok = item(i); !ok {
			return c.within(keyPart(l.names[i]))
		}
	}
	c.h.Release(held)
	return m, true
}

// maxSharedName bounds the keys of a layout, and so what Inputs keeps.
const maxSharedName = 256

// layoutOf finds or makes the layout with these keys. It is nil if they do not suit a record.
func (c *converter) layoutOf(empty value.Value, names []string) *layout {
	for _, l := range c.layouts.all() {
		if slices.Equal(l.names, names) && l.template.IsWritten() == empty.IsWritten() {
			return l
		}
	}
	unfit := func(name string) bool { return len(name) > maxSharedName || !utf8.ValidString(name) }
	if len(names) > value.MaxShape || slices.ContainsFunc(names, unfit) {
		return nil
	}
	h, base := c.h, len(c.h.Held)
	defer h.Release(base)
	h.Charge(48 + 16*len(names))
	l := &layout{names: make([]string, len(names))}
	for i, name := range names {
		key := h.NewString(name)
		h.Hold(key)
		l.names[i] = key.Text()
	}
	var ok bool
	if l.template, ok = h.NewShape(empty, h.Held[base:]); !ok {
		return nil
	}
	if !c.ownLayouts {
		own := new(layouts)
		if c.layouts != nil {
			*own = *c.layouts
		}
		c.layouts, c.ownLayouts = own, true
	}
	c.layouts.ring[c.layouts.next%len(c.layouts.ring)] = l
	c.layouts.next++
	return l
}
