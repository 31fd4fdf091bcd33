package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// find returns the value of a name in r, which is never if it cannot be there, and whether it is sure to be.
func (c *checker) find(r *record, name string, isKeyword bool) (v *Shape, sure bool) {
	c.pay(len(r.fields)/16, 0)
	i := r.index(value.Underscored(name))
	switch {
	case i < 0 && r.rest != nil:
		return r.rest, false
	case i < 0:
		return never, false
	}
	switch f := &r.fields[i]; {
	case f.shape.kinds == isNil && f.shape.declared: // as in a sample, which says nothing of what else it may be
		return unknown, false
	case f.isFoundBy(name, isKeyword):
		return f.shape, !f.optional
	case f.loose:
		return f.shape, false
	case r.rest != nil:
		return unknown, false
	}
	return never, false
}

// valuesOf returns the shape of every value of r.
func (c *checker) valuesOf(r *record) *Shape {
	all := never
	if r.rest != nil {
		all = r.rest
	}
	for i := 0; i < len(r.fields) && !all.isUnknown(); i++ {
		c.pay(1, 0)
		all = c.join(all, r.fields[i].shape)
	}
	return all
}

// keysOf returns the shape of every key of r.
func (c *checker) keysOf(r *record) *Shape {
	mayBeKeyword := func(f field) bool { return f.keyword || f.loose }
	switch {
	case r.rest == nil && r.declared && len(r.fields) > 0 && !slices.ContainsFunc(r.fields, mayBeKeyword):
		return declaredText
	case r.rest == nil:
		return anyName
	case len(r.fields) > 0:
		return c.join(orUnknown(r.keys), anyName)
	}
	return orUnknown(r.keys)
}

// lookUp is find for any collection and any key.
func (c *checker) lookUp(coll, key *Shape) (v *Shape, sure bool) {
	if coll.isUnknown() {
		return coll, false
	}
	v = never
	switch name, isName := key.name(); {
	case !coll.may(isMap):
	case isName:
		v, sure = c.find(coll.record, name, key.kinds == isKeyword)
	case key.may(isSeq): // a path
		return unknown, false
	default:
		v = c.valuesOf(coll.record)
	}
	if coll.may(isSet) {
		v = c.join(v, coll.item)
	}
	if coll.may(isSeq|isString) && key.may(isNumber) {
		item, _ := c.nth(coll.with(coll.kinds&(isSeq|isString)), key)
		v = c.join(v, item)
	}
	return v, sure && coll.kinds == isMap
}

// get returns the result of reading a key, with a default or without.
func (c *checker) get(n *ir.Node, coll, key *Shape, byDefault ...*Shape) *Shape {
	v, sure := c.lookUp(coll, key)
	name, isName := key.name()
	if isName && v.kinds == 0 && c.missed(n, coll, name, len(byDefault) > 0) {
		return spoilt
	} else if isName && v.kinds != 0 && coll != spoilt {
		c.pass(n, name)
	}
	switch {
	case sure:
		return v
	case len(byDefault) > 0:
		return c.join(v, byDefault[0])
	case v.kinds == 0 && isName && coll.kinds == isMap:
		return &Shape{kinds: isNil, miss: &miss{name, coll.record}}
	}
	return v.orNil()
}

// missed deals with the read of a name that cannot be in coll, and reports whether that is a fault.
func (c *checker) missed(n *ir.Node, coll *Shape, name string, hasDefault bool) bool {
	isRecord := coll.may(isMap) && coll.record.declared
	isRows := coll.may(isSeq) && coll.item.may(isMap) && !coll.item.isUnknown() && coll.item.record.declared
	if !isRecord && (!coll.declared && !isRows || coll.may(isMap) || coll.kinds == isNil) {
		return false
	}
	// A program that has something else to fall back on may know that the key can be absent.
	if hasDefault || c.isAlternative(n) {
		if !isRecord {
			return false
		}
		c.pay(len(coll.record.fields), 0)
		if near, ok := isSlip(name, coll.record.names()); !ok || c.alsoTries(n, func(v value.Value) bool { return value.Underscored(v.Text()) == value.Underscored(near) }) {
			return false
		}
	}
	c.report(n, name, pointless, func() *fault.Error {
		if !isRecord {
			e := fault.New(fault.UnknownKey, "%s is read from %v, which has no keys", asKey(name), coll.without(isNil))
			if coll.declared && coll.tuple != nil {
				return e.WithHint("it is an entry of a map that is being looped over: loop over one of that map's values")
			} else if coll.may(isSeq) {
				return e.WithHint("read it from an item: (map %s xs), or (%[1]s (first xs))", asKey(name))
			}
			return e.WithHint("the path has one key too many")
		}
		c.pay(len(coll.record.fields), 0)
		return fault.New(fault.UnknownKey, "this map has no key %s", asKey(name)).WithHint("%s", missHint(name, coll.record))
	})
	return true
}

// isAlternative reports whether n is an operand of or, or a step on the path that one reads.
func (c *checker) isAlternative(n *ir.Node) bool {
	const most = 40
	seen := 0
	var leads func(in *ir.Node) bool
	leads = func(in *ir.Node) bool {
		seen++
		switch {
		case in == n || seen > most:
			return in == n
		case in.Kind == ir.Builtin && in.Builtin.Use.Reads():
			return leads(in.Kids[0])
		}
		return (in.Kind == ir.Do || in.Kind == ir.Bind || in.Kind == ir.Cond) && slices.ContainsFunc(in.Kids, leads) // as of some->
	}
	found := c.operand != nil && leads(c.operand)
	c.pay(seen, 0)
	return found
}

// alsoTries reports whether another test of the or, and or cond around n has a name of which something holds.
func (c *checker) alsoTries(n *ir.Node, holds func(name value.Value) bool) bool {
	const most = 200
	seen := 0
	var search func(in *ir.Node) bool
	search = func(in *ir.Node) bool {
		seen++
		if in == n || seen > most {
			return false
		}
		if in.Kind == ir.Const || in.Kind == ir.Data {
			return in.Value.IsName() && holds(in.Value)
		}
		return slices.ContainsFunc(in.Kids, search)
	}
	found := false
	for i := 0; c.choice != nil && i < len(c.choice.Kids) && !found && seen <= most; i++ {
		found = (c.choice.Kind != ir.Cond || !c.choice.IsResult(i)) && search(c.choice.Kids[i])
	}
	c.pay(seen, 0)
	return found || seen > most
}

func (c *checker) data(n *ir.Node) *Shape {
	name := n.Value.Text()
	if !c.Data.isOrNil(isMap) {
		return unknown
	}
	r := c.Data.record
	v, sure := c.find(r, name, true)
	switch {
	case sure:
		return v
	case v.kinds != 0:
		return v.orNil()
	}
	reason := fault.UnknownKey
	c.pay(len(r.fields), 0)
	if c.StrictData {
		reason = fault.RuntimeError
	} else if c.isAlternative(n) {
		if near, ok := isSlip(name, r.names()); !ok || c.alsoTries(n, func(v value.Value) bool { return value.Underscored(v.Text()) == value.Underscored(near) }) {
			return null
		}
	}
	c.report(n, name, wrongKind, func() *fault.Error {
		return fault.New(reason, "there is no data/%s", clip(name)).
			WithHint("%s", choices(name, r.names(), "the data has", func(key string) string { return "data/" + clip(key) }))
	})
	return unknown
}

// path follows the keys of a vector.
func (c *checker) path(n *ir.Node, coll, keys *Shape, byDefault ...*Shape) *Shape {
	if keys.kinds != isSeq || keys.tuple == nil {
		return unknown
	}
	for _, key := range keys.tuple {
		if len(byDefault) == 0 {
			coll = c.get(n, coll, key)
		} else {
			coll = c.get(n, coll, key, never)
		}
	}
	if len(byDefault) > 0 {
		return c.join(coll, byDefault[0])
	}
	return coll
}

// itemOf returns the shape of what a sequence function finds in s.
func (c *checker) itemOf(s *Shape) *Shape {
	if s.isUnknown() {
		return s
	}
	item := never
	if s.may(isSeq | isSet) {
		item = s.item
	}
	if name, isOne := s.name(); s.may(isString) && (!isOne || name != "") {
		item = c.join(item, text)
	}
	if s.may(isMap) {
		if vals := c.valuesOf(s.record); vals.kinds != 0 {
			entry := c.tuple(c.keysOf(s.record), vals)
			entry.declared = s.record.declared
			item = c.join(item, entry)
		}
	}
	return item
}

// nth returns the item at an index, and whether there is sure to be one.
func (c *checker) nth(s, index *Shape) (item *Shape, sure bool) {
	if s.isOrNil(isSeq) && s.tuple != nil && index.kinds == isNumber && index.number.IsInt() {
		if i := index.number.Int(); 0 <= i && i < int64(len(s.tuple)) {
			return s.tuple[i], s.kinds == isSeq
		}
	}
	return c.itemOf(s), false
}
