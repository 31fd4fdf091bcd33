package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/value"
)

func keys(c *checker, _ *ir.Node, a []*Shape) *Shape {
	if !a[0].isOrNil(isMap) {
		return anySeq.orNil()
	}
	return seqOf(c.keysOf(a[0].record)).orNil()
}

func vals(c *checker, _ *ir.Node, a []*Shape) *Shape {
	if !a[0].isOrNil(isMap) {
		return anySeq.orNil()
	}
	return seqOf(c.valuesOf(a[0].record)).orNil()
}

// keys returns the steps of a path, or nil if they are not known.
func (s *Shape) keys() []*Shape {
	if s.kinds != isSeq {
		return nil
	}
	return s.tuple
}

func assocIn(c *checker, _ *ir.Node, a []*Shape) *Shape {
	if a[1].keys() == nil {
		return unknown
	}
	return c.assocIn(a[0], a[1].keys(), a[2])
}

func (c *checker) update(n *ir.Node, a, path []*Shape) *Shape {
	old := a[0]
	for _, key := range path {
		name, isName := key.name()
		m := old
		if old = c.peek(m, key); isName && old.kinds == isNil && m.kinds == isMap {
			old = &Shape{kinds: isNil, miss: &miss{name, m.record}}
		}
	}
	if path == nil {
		old = unknown
	}
	v := c.apply(n, a[2], slices.Concat([]*Shape{old}, a[3:])...)
	if path == nil || v.kinds == 0 {
		return unknown
	}
	return c.assocIn(a[0], path, v)
}

func updateVals(c *checker, n *ir.Node, a []*Shape) *Shape {
	key, old := unknown, unknown
	if a[0].isOrNil(isMap) {
		key, old = c.keysOf(a[0].record), c.valuesOf(a[0].record)
	}
	return tableOf(key, c.apply(n, a[1], old)).with(isMap | a[0].kinds&isNil)
}

// selectKeys reads each key as get does. Which spelling of it the result has is left open.
func selectKeys(c *checker, n *ir.Node, a []*Shape) *Shape {
	if !a[0].isOrNil(isMap) || a[1].keys() == nil {
		return unknown
	}
	r := &record{declared: a[0].record.declared}
	for _, key := range a[1].keys() {
		name, isName := key.name()
		if !isName {
			return anyMap
		}
		if v := c.get(n, a[0], key); v.kinds != isNil || a[0].record.index(value.Underscored(name)) >= 0 {
			f := newField(name, true, v)
			f.optional, f.loose = v.may(isNil), true
			r.add(f)
		}
	}
	c.pay(0, fieldSize*len(r.fields))
	return r.shape()
}
