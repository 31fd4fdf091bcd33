package contract

import (
	"cmp"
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
	byFold     map[string]string // a folded name → the name, or "" if several fold alike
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
		l.byKeyword, l.byFold = map[string]string{}, map[string]string{}
		names, schemas := r.h.Sorted(properties) // _ sorts after -, and so wins
		for i, name := range names {
			l.properties[name.Text()] = r.listing(schemas[i], guess)
			l.byKeyword[value.Underscored(name.Text())] = name.Text()
			if _, alike := l.byFold[value.Folded(name.Text())]; alike {
				l.byFold[value.Folded(name.Text())] = ""
			} else {
				l.byFold[value.Folded(name.Text())] = name.Text()
			}
		}
	}
	return l
}

// AsListed returns a tool's arguments with each key that means a property under the name that s, a ToolSchema, lists. The result is held.
func (s *Schema) AsListed(h *value.Heap, args value.Value) value.Value {
	return s.listing.rename(h, args, (*listing).propertyOf)
}

// AsMeant is AsListed for a schema whose names are the tool's own. A string stays as it is. A keyword
// that is no property becomes the only one that differs from it in case, - and _, such as repoName for :repo-name.
func (s *Schema) AsMeant(h *value.Heap, args value.Value) value.Value {
	return s.listing.rename(h, args, (*listing).meantBy)
}

// A finder returns the listed name of the property that key means.
type finder func(l *listing, h *value.Heap, key value.Value) (string, bool)

func (l *listing) rename(h *value.Heap, v value.Value, find finder) value.Value {
	v = h.Whole(v, 0)
	switch {
	case v.Is(value.KindVector) && l.items != nil:
		items, _ := h.NewBuilder(v.Len())
		for x := range h.All(v) {
			held := len(h.Held)
			items.Add(l.items.rename(h, x, find))
			h.Release(held)
		}
		v, _ = items.Done()
	case v.Is(value.KindMap) && l.properties != nil:
		v = l.renameKeys(h, v, find)
	}
	h.Hold(v)
	return v
}

func (l *listing) renameKeys(h *value.Heap, m value.Value, find finder) value.Value {
	defer h.Release(len(h.Held))
	out := h.NewMapBuilder(m.Unranked())
	keys, vals := h.Entries(m)
	taken := map[string]bool{}
	for i := 0; i < len(keys) && h.Err() == nil; i++ {
		key, val := keys[i], vals[i]
		if name, ok := find(l, h, key); ok {
			val = l.properties[name].rename(h, val, find)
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

func (l *listing) meantBy(h *value.Heap, key value.Value) (string, bool) {
	if !key.IsName() || h.Step(1) != nil || h.Scan(key.Len()) != nil {
		return "", false
	}
	if l.properties[key.Text()] != nil {
		return key.Text(), true
	}
	if !key.Is(value.KindKeyword) {
		return "", false
	}
	name := cmp.Or(l.byKeyword[value.Underscored(key.Text())], l.byFold[value.Folded(key.Text())])
	return name, name != ""
}
