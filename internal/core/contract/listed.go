package contract

import "github.com/ptc/ptc/internal/core/value"

// AsListed returns v with _ for - in each string key that t lists only in that spelling. The result is held.
func (t *Type) AsListed(h *value.Heap, v value.Value) value.Value {
	switch {
	case t == nil:
	case v.Is(value.KindVector) && t.items != nil:
		items, _ := h.NewBuilder(v.Len())
		for x := range h.All(v) {
			held := len(h.Held)
			items.Add(t.items.AsListed(h, x))
			h.Release(held)
		}
		v, _ = items.Done()
	case v.Is(value.KindMap) && t.fields != nil:
		v = t.mapAsListed(h, v)
	}
	h.Hold(v)
	return v
}

func (t *Type) mapAsListed(h *value.Heap, m value.Value) value.Value {
	defer h.Release(len(h.Held))
	out := h.NewMapBuilder(m.Emptied())
	keys, vals := h.Entries(m)
	for i := 0; i < len(keys) && h.Err() == nil; i++ {
		key, val := keys[i], vals[i]
		if field := t.fieldFor(h, key); field != nil {
			val = field.Type.AsListed(h, val)
			listed := value.FrozenString(field.Name)
			if _, taken := h.Lookup(m, listed); key.Is(value.KindString) && !taken {
				key = listed
			}
		}
		out.Put(key, val)
	}
	m, _ = out.Done()
	return m
}

// fieldFor returns the field that has a key's name, or else that name with _ for -.
func (t *Type) fieldFor(h *value.Heap, key value.Value) *Field {
	if !key.IsName() || h.Step(len(t.fields)) != nil {
		return nil
	}
	if field := t.field(key.Text()); field != nil {
		return field
	}
	snake, _ := h.Snake(key)
	return t.field(snake.Text())
}
