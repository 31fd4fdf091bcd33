package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/value"
)

func (c *checker) joinAll(shapes []*Shape) *Shape {
	all := never
	for _, s := range shapes {
		all = c.join(all, s)
	}
	return all
}

// tuple returns the vector of just those items.
func (c *checker) tuple(items ...*Shape) *Shape {
	c.pay(0, shapeSize)
	s := seqOf(c.joinAll(items))
	if 0 < len(items) && len(items) <= maxTuple {
		s.tuple = items
	}
	return s
}

// literal returns the map with the keys of a template.
func (c *checker) literal(template value.Value, vals []*Shape) *Shape {
	var pairs []*Shape
	for key := range c.Heap.InTurn(template) {
		pairs = append(pairs, c.constant(key), vals[len(pairs)/2])
	}
	return c.pairs(pairs)
}

// pairs returns the map of keys and values in turn.
func (c *checker) pairs(args []*Shape) *Shape {
	if len(args) > 2*maxFields {
		return anyMap
	}
	c.pay(len(args)*len(args)/64, shapeSize+fieldSize*len(args)/2)
	r, keys, others := new(record), never, never
	for i := 0; i+1 < len(args); i += 2 {
		if name, ok := args[i].name(); ok {
			r.add(newField(name, args[i].kinds == isKeyword, args[i+1]))
		} else {
			keys, others = c.join(keys, args[i]), c.join(others, args[i+1])
		}
	}
	if others.kinds != 0 {
		c.putAnywhere(r, keys, others)
	}
	return r.shape()
}

// edit returns a copy of the record of a map or nil, to be changed. For any other shape it returns nil.
func (c *checker) edit(m *Shape) *record {
	if !m.is(isMap|isNil) || m.may(isMap) && len(m.record.fields) >= maxFields {
		return nil
	}
	if !m.may(isMap) {
		return new(record)
	}
	r := *m.record
	c.pay(len(r.fields)/4, shapeSize+fieldSize*len(r.fields))
	r.fields, r.envelope = slices.Clone(r.fields), false
	for i := 0; m.may(isNil) && i < len(r.fields); i++ {
		r.fields[i].optional = true
	}
	return &r
}

// put writes a field to r, where a read would find it. An optional one may not be written at all.
func (c *checker) put(r *record, f field) {
	c.pay(1+len(r.fields)/16, fieldSize)
	i := r.index(f.id)
	if i < 0 {
		if f.optional && r.rest != nil {
			f.shape = c.join(f.shape, r.rest)
		}
		r.fields = append(r.fields, f)
		return
	}
	switch old := &r.fields[i]; {
	case f.loose || old.loose || old.name != f.name && (old.optional || !old.isFoundBy(f.name, f.keyword)):
		old.blur()
	case f.optional:
		old.shape, old.keyword = c.join(old.shape, f.shape), old.keyword || f.keyword
	default:
		old.shape, old.keyword, old.optional = f.shape, old.keyword || f.keyword, false
	}
}

// putAnywhere writes a value to r under a key that is not known.
func (c *checker) putAnywhere(r *record, key, v *Shape) {
	for i := range r.fields {
		r.fields[i].shape = c.join(r.fields[i].shape, v)
		c.pay(1, 0)
	}
	if r.rest != nil {
		key, v = c.join(orUnknown(r.keys), key), c.join(r.rest, v)
	}
	if key.texts != nil { // a write may keep another spelling
		key = c.join(key, anyName)
	}
	r.keys, r.rest = key, v
}

// assoc returns m with keys and values in turn.
func (c *checker) assoc(m *Shape, pairs ...*Shape) *Shape {
	r := c.edit(m)
	if r == nil || len(pairs)%2 != 0 || len(pairs) > maxFields {
		return unknown
	}
	for i := 0; i < len(pairs); i += 2 {
		if name, ok := pairs[i].name(); ok {
			c.put(r, newField(name, pairs[i].kinds == isKeyword, pairs[i+1]))
		} else {
			c.putAnywhere(r, pairs[i], pairs[i+1])
		}
	}
	return r.shape()
}

// assocIn returns m with v at the end of a path.
func (c *checker) assocIn(m *Shape, path []*Shape, v *Shape) *Shape {
	if len(path) > 1 {
		v = c.assocIn(c.peek(m, path[0]), path[1:], v)
	}
	return c.assoc(m, path[0], v)
}

// peek is get for a key that may well be absent.
func (c *checker) peek(m, key *Shape) *Shape {
	v, sure := c.lookUp(m, key)
	if sure {
		return v
	}
	return v.orNil()
}

func (c *checker) dissoc(m *Shape, keys []*Shape) *Shape {
	r := c.edit(m)
	if r == nil {
		return unknown
	}
	for _, key := range keys {
		c.pay(1+len(r.fields)/16, 0)
		name, isName := key.name()
		id := value.Underscored(name)
		for i := range r.fields {
			r.fields[i].optional = r.fields[i].optional || !isName || r.fields[i].id == id
		}
		if i := r.index(id); isName && i >= 0 && r.fields[i].isFoundBy(name, key.kinds == isKeyword) {
			r.fields = slices.Delete(r.fields, i, i+1)
		}
	}
	return r.shape().with(isMap | m.kinds&isNil)
}

func (c *checker) merge(maps []*Shape) *Shape {
	r, k := new(record), isMap|isNil
	for _, m := range maps {
		if !m.is(isMap|isNil) || len(r.fields) > maxFields {
			return unknown
		}
		k &= m.kinds | isMap
		if !m.may(isMap) {
			continue
		}
		r.declared = r.declared || m.record.declared
		if m.record.rest != nil {
			c.putAnywhere(r, orUnknown(m.record.keys), m.record.rest)
		}
		for _, f := range m.record.fields {
			f.optional = f.optional || m.may(isNil)
			c.put(r, f)
		}
	}
	return r.shape().with(k)
}

// extend returns a collection with more items.
func (c *checker) extend(coll, item *Shape) *Shape {
	switch {
	case item.kinds == 0:
		return coll
	case coll.is(isSeq | isNil):
		return seqOf(c.join(c.itemOf(coll), item))
	case coll.kinds == isSet:
		return setOf(c.join(coll.item, item))
	case coll.kinds != isMap:
		return unknown
	}
	r := c.edit(coll)
	if r == nil || item.kinds != isSeq || len(item.tuple) != 2 {
		return anyMap
	}
	c.putAnywhere(r, item.tuple[0], item.tuple[1])
	return r.shape()
}
