package kernel

import (
	"cmp"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// project copies a value that has left a mission into h, where it is billed.
// Keywords become strings, so that untrusted code cannot forge the tags of an
// envelope or an outcome, and nothing is left that the workflow could call.
func project(h *value.Heap, v value.Value, depth int) (value.Value, error) {
	if err := h.Descend(depth); err != nil {
		return value.Nil, err
	}
	v = h.Whole(v, depth)
	switch {
	case v.IsName():
		return h.NewString(v.Text()), h.Scan(v.Len())
	case v.Is(value.KindVector):
		b, err := h.NewBuilder(v.Len())
		for i := 0; i < v.Len() && err == nil; i++ {
			var item value.Value
			item, err = project(h, v.At(i), depth+1)
			b.Add(item)
		}
		if err != nil {
			return value.Nil, err
		}
		return b.Done()
	case v.IsCollection():
		return projectKeyed(h, v, depth+1)
	case v.Is(value.KindObject):
		return projectObject(h, v, depth+1)
	}
	return v, nil
}

func projectObject(h *value.Heap, v value.Value, depth int) (_ value.Value, err error) {
	switch o := v.Object().(type) {
	case *value.Label:
		if o.Type == "var" { // so that the outcome of a def has a JSON form
			return h.NewString(o.Text), h.Err()
		}
	case *value.Exception:
		projected := *o
		if projected.Data, err = project(h, o.Data, depth); err == nil {
			projected.Cause, err = project(h, o.Cause, depth)
		}
		return h.NewObject(&projected, 3*value.Size), cmp.Or(err, h.Err())
	}
	return v, nil
}

func projectKeyed(h *value.Heap, m value.Value, depth int) (value.Value, error) {
	if m.IsRanked() && m.Is(value.KindSet) {
		members, err := project(h, h.Keys(m), depth)
		return h.RankedSet(members), cmp.Or(err, h.Err())
	}
	b := h.NewMapBuilder(m.Unranked())
	for key, val := range h.EntriesFor(m, m) {
		key, err := project(h, key, depth)
		if err == nil && m.Is(value.KindMap) {
			val, err = project(h, val, depth)
		}
		if err != nil {
			return value.Nil, err
		}
		b.Put(key, val)
	}
	out, err := b.Done()
	if err == nil && out.Len() < m.Len() {
		err = fault.New(keysCollide, "a %s in the value has one key both as a keyword and as a string", m.TypeName()).
			WithHint(`keywords leave a mission as strings, so :a and "a" cannot both be keys`)
	}
	return out, err
}
