package check

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func always(s *Shape) flow { return func(*checker, *ir.Node, []*Shape) *Shape { return s } }

func orNil(f flow) flow {
	return func(c *checker, n *ir.Node, a []*Shape) *Shape { return f(c, n, a).orNil() }
}

func first(_ *checker, _ *ir.Node, a []*Shape) *Shape { return a[0] }

// after returns the result of a builtin that has called a function, unless that gave a murky one.
func after(called, result *Shape) *Shape {
	if called == murky {
		return murky
	}
	return result
}

func ordered(least, most int) flow {
	return func(_ *checker, _ *ir.Node, a []*Shape) *Shape {
		if len(a) != 2 || !a[0].isInteger() || !a[1].isInteger() {
			return boolean
		}
		order := cmp.Compare(a[0].number.Int(), a[1].number.Int())
		return decided(least <= order && order <= most)
	}
}

func signed(sign int) flow {
	return func(_ *checker, _ *ir.Node, a []*Shape) *Shape {
		if !a[0].isInteger() {
			return boolean
		}
		return decided(cmp.Compare(a[0].number.Int(), 0) == sign)
	}
}

func equality(c *checker, n *ir.Node, a []*Shape) *Shape { return c.equal(n, a[0], a[1]) }

func inequality(c *checker, n *ir.Node, a []*Shape) *Shape {
	return testFor(isFalsy)(c, n, []*Shape{c.equal(n, a[0], a[1])})
}

// testFor is for a predicate that is true of just those kinds.
func testFor(k kinds) flow {
	return func(_ *checker, _ *ir.Node, a []*Shape) *Shape {
		if a[0].may(k) && !a[0].is(k) {
			return boolean
		}
		return decided(a[0].may(k))
	}
}

// probeFor is for a predicate that is true of all values of some kinds, and of some of others.
func probeFor(all, some kinds) flow {
	return func(_ *checker, _ *ir.Node, a []*Shape) *Shape {
		switch s := a[0]; {
		case s.is(all) || !s.may(all|some):
			return decided(s.is(all))
		case s.isUnknown():
			return boolean
		}
		return murky
	}
}

func contains(c *checker, n *ir.Node, a []*Shape) *Shape {
	switch coll, key := a[0], a[1]; {
	case coll.isOrNil(isSeq | isSet):
		if c.equal(n, coll.item, key) == no {
			return no
		}
	case coll.is(isMap | isNil):
		if v, sure := c.lookUp(coll, key); sure || v.kinds == 0 {
			return decided(sure)
		}
	}
	return boolean
}

func count(c *checker, _ *ir.Node, a []*Shape) *Shape {
	switch s := a[0]; {
	case s.kinds == isSeq && s.tuple != nil:
		return &Shape{kinds: isNumber, number: value.Int(int64(len(s.tuple)))}
	case c.itemOf(s).kinds == 0:
		return &Shape{kinds: isNumber, number: value.Int(0)}
	}
	return after(a[0], number)
}

func isEmpty(c *checker, _ *ir.Node, a []*Shape) *Shape {
	switch s := a[0]; {
	case s.kinds == isSeq && s.tuple != nil:
		return no
	case c.itemOf(s).kinds == 0:
		return yes
	}
	return boolean
}

func seq(c *checker, _ *ir.Node, a []*Shape) *Shape {
	item := c.itemOf(a[0])
	if item.kinds == 0 {
		return null
	}
	return after(item, seqOf(item).orNil())
}

func itemAt(i int64) flow {
	index := &Shape{kinds: isNumber, number: value.Int(i)}
	return func(c *checker, n *ir.Node, a []*Shape) *Shape { return nth(c, n, []*Shape{a[0], index}) }
}

func nth(c *checker, _ *ir.Node, a []*Shape) *Shape {
	switch item, sure := c.nth(a[0], a[1]); {
	case sure:
		return item
	case len(a) > 2:
		return c.join(item, a[2])
	default:
		return item.orNil()
	}
}

func last(a []*Shape) *Shape { return a[len(a)-1] }

func sameItems(c *checker, _ *ir.Node, a []*Shape) *Shape { return seqOf(c.itemOf(last(a))) }

func concat(c *checker, _ *ir.Node, a []*Shape) *Shape {
	item := never
	for _, coll := range a {
		item = c.join(item, c.itemOf(coll))
	}
	return seqOf(item)
}

// eachResult calls the first argument with the items of the others.
func (c *checker) eachResult(n *ir.Node, a []*Shape) *Shape {
	items := make([]*Shape, len(a)-1)
	for i := range items {
		items[i] = c.itemOf(a[i+1])
	}
	return c.apply(n, a[0], items...)
}

func mapping(c *checker, n *ir.Node, a []*Shape) *Shape { return seqOf(c.eachResult(n, a)) }

func indexed(c *checker, n *ir.Node, a []*Shape) *Shape {
	return seqOf(c.apply(n, a[0], number, c.itemOf(a[1])))
}

// selecting is for a builtin that keeps the items for which its function gives one of those kinds.
func selecting(keeps kinds) flow {
	return func(c *checker, n *ir.Node, a []*Shape) *Shape {
		switch test := c.eachResult(n, a); {
		case test == murky:
			return anySeq
		case !test.may(keeps):
			return seqOf(never)
		}
		return sameItems(c, n, a)
	}
}

// quantifier is murky unless its function can go either way, since (every? number? xs) may be what guards a sum.
func quantifier(c *checker, n *ir.Node, a []*Shape) *Shape {
	if test := c.eachResult(n, a); test == murky || !test.may(isFalsy) || test.is(isFalsy) {
		return murky
	}
	return boolean
}

func reduce(c *checker, n *ir.Node, a []*Shape) *Shape {
	item := c.itemOf(last(a))
	if len(a) == 3 {
		return c.fold(n, a[0], a[1], item)
	}
	if !a[1].isUnknown() && (!a[1].is(isSeq|isNil) || len(a[1].tuple) == 1) { // of one item, nothing is called
		return unknown
	}
	// Of no items, the result is what the function gives for no arguments.
	result, f := c.fold(n, a[0], item, item), a[0].fn
	switch {
	case f != nil && f.code != nil && len(f.code.Arities) == 1 && len(f.code.Arities[0].Params) == 2 && !f.code.Arities[0].Rest:
		return result.orNil()
	case result.kinds == isNumber && f != nil && f.builtin != nil && (f.builtin.Name == "+" || f.builtin.Name == "*"):
		return number
	}
	return unknown
}

func reduceKV(c *checker, n *ir.Node, a []*Shape) *Shape {
	v := unknown
	if a[2].isOrNil(isMap) {
		v = c.valuesOf(a[2].record)
	}
	return c.fold(n, a[0], a[1], unknown, v)
}

// fold returns the shape of a result that f is given again and again, with more arguments.
func (c *checker) fold(n *ir.Node, f, initial *Shape, more ...*Shape) *Shape {
	result := []*Shape{initial}
	c.settle(result, func() []*Shape { return []*Shape{c.apply(n, f, slices.Concat(result, more)...)} })
	return result[0]
}

// staged is for a builtin that makes a transducer if it is given no collection.
func staged(f flow) flow {
	return func(c *checker, n *ir.Node, a []*Shape) *Shape {
		if len(a) > 1 {
			return f(c, n, a)
		}
		return c.transducer(func(coll *Shape) *Shape { return f(c, n, []*Shape{a[0], coll}) })
	}
}

func (c *checker) transducer(stage func(coll *Shape) *Shape) *Shape {
	c.pay(0, 2*shapeSize)
	return &Shape{kinds: isAnything, fn: &function{stage: stage}}
}

func (s *Shape) isTransducer() bool { return s.fn != nil && s.fn.stage != nil }

// through returns what a transducer makes of a collection.
func (c *checker) through(transducer, coll *Shape) *Shape {
	if c.pay(1, 0); !transducer.isTransducer() || c.nesting > maxNesting || c.isSpent() {
		return anySeq
	}
	c.nesting++
	defer func() { c.nesting-- }()
	return transducer.fn.stage(coll)
}

func into(c *checker, _ *ir.Node, a []*Shape) *Shape {
	from := last(a)
	if len(a) == 3 {
		from = c.through(a[1], from)
	}
	return c.join(a[0].with(a[0].kinds&isNil), c.extend(a[0], c.itemOf(from)))
}

// applying follows (apply max xs) and (apply max-key f xs), and no other function, for the number of arguments is not known.
func applying(c *checker, n *ir.Node, a []*Shape) *Shape {
	if f, item := a[0].fn, c.itemOf(last(a)); a[0].kinds == isFunction && f != nil && f.builtin != nil && item.kinds != 0 {
		switch name := f.builtin.Name; {
		case len(a) == 2 && (name == "+" || name == "*" || name == "min" || name == "max"):
			return c.builtin(n, f.builtin, []*Shape{item, item})
		case len(a) == 3 && (name == "min-key" || name == "max-key"):
			c.apply(n, a[1], item)
			return item
		case name == "str":
			return text
		}
	}
	c.release(a, c.hasTry)
	return unknown
}

// keyOf returns what the key of a …-by function gives for an item.
func (c *checker) keyOf(n *ir.Node, key, item *Shape) *Shape {
	switch {
	case item.kinds == 0:
		return never
	case key.kinds == isString:
		return c.get(n, item, key)
	case key.kinds == isSeq:
		return c.path(n, item, key)
	}
	return c.apply(n, key, item)
}

func sortBy(c *checker, n *ir.Node, a []*Shape) *Shape {
	item := c.itemOf(last(a))
	c.keyOf(n, a[0], item)
	c.release(a[1:len(a)-1], false)
	return seqOf(item)
}

// total is for a builtin that adds up items, or their keys, and skips nil.
func total(result *Shape) flow {
	return func(c *checker, n *ir.Node, a []*Shape) *Shape {
		term := c.itemOf(last(a))
		if len(a) == 2 {
			term = c.keyOf(n, a[0], term)
		}
		if term.may(isNumber) || term.kinds&^isNil == 0 || term.may(isNil) && !term.declared || last(a).may(isString) {
			c.pass(n, "terms")
			return result
		}
		c.report(n, "terms", wrongKind, func() *fault.Error {
			e := fault.New(fault.TypeError, "only numbers can be added up, but each of these is %v", term.without(isNil))
			if term.may(isString) {
				return e.WithHint("read numeric text with parse-long or parse-double")
			}
			return e.WithHint("add up one of their numbers, as in (sum-by :key xs)")
		})
		return result
	}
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
	old := unknown
	if a[0].isOrNil(isMap) {
		old = c.valuesOf(a[0].record)
	}
	return mapOf(c.apply(n, a[1], old)).with(isMap | a[0].kinds&isNil)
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
		if v := c.get(n, a[0], key); v.kinds != isNil || a[0].record.index(snake(name)) >= 0 {
			f := newField(name, true, v)
			f.optional, f.loose = v.may(isNil), true
			r.add(f)
		}
	}
	c.pay(0, fieldSize*len(r.fields))
	return r.shape()
}

// derive returns a function that is made of others, if all of those are known.
func (c *checker) derive(parts []*Shape, call func(n *ir.Node, args []*Shape) *Shape) *Shape {
	if slices.ContainsFunc(parts, func(s *Shape) bool { return !s.is(isCallable) }) {
		c.release(parts, c.hasTry)
		return unknown // perhaps a transducer
	}
	c.pay(0, 2*shapeSize)
	return functionShape(function{derived: call})
}

func composing(c *checker, _ *ir.Node, fs []*Shape) *Shape {
	if slices.ContainsFunc(fs, (*Shape).isTransducer) {
		return c.transducer(func(coll *Shape) *Shape {
			for _, f := range fs {
				coll = c.through(f, coll)
			}
			return coll
		})
	}
	return c.derive(fs, func(n *ir.Node, args []*Shape) *Shape {
		for _, f := range slices.Backward(fs) {
			args = []*Shape{c.apply(n, f, args...)}
		}
		return args[0]
	})
}

func juxtaposing(c *checker, _ *ir.Node, fs []*Shape) *Shape {
	return c.derive(fs, func(n *ir.Node, args []*Shape) *Shape {
		results := make([]*Shape, len(fs))
		for i, f := range fs {
			if results[i] = c.apply(n, f, args...); results[i].kinds == 0 {
				return never
			}
		}
		return c.tuple(results...)
	})
}

func partial(c *checker, _ *ir.Node, a []*Shape) *Shape {
	return c.derive(a[:1], func(n *ir.Node, args []*Shape) *Shape {
		c.pay(len(a)+len(args), 0)
		return c.apply(n, a[0], slices.Concat(a[1:], args)...)
	})
}
