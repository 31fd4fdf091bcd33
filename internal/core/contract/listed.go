package contract

import (
	"slices"

	"github.com/ptc/ptc/internal/core/value"
)

// Hyphenated is our own keyword in a tool's schema. In an object, it has the
// tool's own names of the properties that are listed with _ for -.
//
// A root without it is of a release that did not keep them. Any _ in a
// property's name may then have been a -.
const Hyphenated = "x-hyphenated"

// A listing is the names in a tool's schema. Unlike a Type, it also has those of parts that are left unchecked.
type listing struct {
	properties map[string]*listing
	byKeyword  map[string]string // a name with _ for - → the name
	hyphenated []string
	guess      bool // the schema does not say which names were hyphenated
	items      *listing
}

func (r *reader) listing(doc value.Value, guess bool) *listing {
	l := &listing{guess: guess}
	if items, ok := r.get(doc, "items"); ok {
		l.items = r.listing(items, guess)
	}
	if names, _ := r.get(doc, Hyphenated); names.Is(value.KindVector) {
		for name := range r.h.All(names) {
			if name.IsName() {
				l.hyphenated = append(l.hyphenated, name.Text())
			}
		}
	}
	if properties, _ := r.get(doc, "properties"); properties.Is(value.KindMap) {
		l.properties = map[string]*listing{}
		l.byKeyword = map[string]string{}
		names, schemas := r.h.Sorted(properties) // _ sorts after -, and so wins
		for i, name := range names {
			l.properties[name.Text()] = r.listing(schemas[i], guess)
			l.byKeyword[snake(name.Text())] = name.Text()
		}
	}
	return l
}

// AsListed returns a tool's arguments with each key that means a property under the name that s, a ToolSchema, lists. The result is held.
func (s *Schema) AsListed(h *value.Heap, args value.Value) value.Value {
	return s.listing.rename(h, args)
}

func (l *listing) rename(h *value.Heap, v value.Value) value.Value {
	v = h.Whole(v, 0)
	switch {
	case v.Is(value.KindVector) && l.items != nil:
		items, _ := h.NewBuilder(v.Len())
		for x := range h.All(v) {
			held := len(h.Held)
			items.Add(l.items.rename(h, x))
			h.Release(held)
		}
		v, _ = items.Done()
	case v.Is(value.KindMap) && l.properties != nil:
		v = l.renameKeys(h, v)
	}
	h.Hold(v)
	return v
}

func (l *listing) renameKeys(h *value.Heap, m value.Value) value.Value {
	defer h.Release(len(h.Held))
	out := h.NewMapBuilder(m.Unranked())
	keys, vals := h.Entries(m)
	taken := map[string]bool{}
	for i := 0; i < len(keys) && h.Err() == nil; i++ {
		key, val := keys[i], vals[i]
		if name, ok := l.propertyOf(h, key); ok {
			val = l.properties[name].rename(h, val)
			listed := value.FrozenString(name)
			// Of two keys for one property, neither may replace the other.
			if _, written := h.Lookup(m, listed); !written && !taken[name] {
				key = listed
			}
			taken[name] = true
		}
		out.Put(key, val)
	}
	m, _ = out.Done()
	return m
}

// propertyOf returns the listed name of the property that key means.
func (l *listing) propertyOf(h *value.Heap, key value.Value) (string, bool) {
	if !key.IsName() || h.Step(1+len(l.hyphenated)) != nil || h.Scan(key.Len()) != nil {
		return "", false
	}
	if l.properties[key.Text()] != nil {
		return key.Text(), true
	}
	underscored, _ := h.Snake(key)
	name, ok := l.byKeyword[underscored.Text()]
	if key.Is(value.KindKeyword) {
		return name, ok
	}
	respelled := l.guess || slices.Contains(l.hyphenated, key.Text())
	return name, ok && respelled && name == underscored.Text()
}
