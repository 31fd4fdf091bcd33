package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
)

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
	case result.kinds == isNumber && f != nil && c.rules[f.builtin] != nil && (f.builtin.Name == "+" || f.builtin.Name == "*"):
		return number
	}
	return unknown
}

func reduceKV(c *checker, n *ir.Node, a []*Shape) *Shape {
	key, v := unknown, unknown
	if c.itemOf(a[2]).kinds == 0 {
		v = never
	}
	if a[2].isOrNil(isMap) {
		key, v = c.keysOf(a[2].record), c.valuesOf(a[2].record)
	}
	return c.fold(n, a[0], a[1], key, v)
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
	c.pay(1, 0)
	if !transducer.isTransducer() || c.nesting > maxNesting || c.isSpent() {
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
	if f, item := a[0].fn, c.itemOf(last(a)); a[0].kinds == isFunction && f != nil && c.rules[f.builtin] != nil && item.kinds != 0 {
		switch name := f.builtin.Name; {
		case len(a) == 2 && (name == "+" || name == "*" || name == "min" || name == "max"):
			return c.builtin(n, f.builtin, []*Shape{item, item})
		case len(a) == 3 && (name == "min-key" || name == "max-key"):
			c.apply(n, a[1], item)
			return item
		case len(a) == 2 && name == "concat":
			return seqOf(c.itemOf(item))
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

func groupBy(c *checker, n *ir.Node, a []*Shape) *Shape {
	item := c.itemOf(a[1])
	if item.kinds == 0 {
		return new(record).shape()
	}
	return tableOf(c.keyOf(n, a[0], item), seqOf(item))
}

func sorting(c *checker, n *ir.Node, a []*Shape) *Shape {
	item := c.itemOf(last(a))
	if len(a) == 2 && a[0].fn != nil && a[0].fn.code != nil && a[0].fn.code.ArityFor(2) != nil {
		c.apply(n, a[0], item, item)
	}
	return seqOf(item)
}

func extreme(c *checker, n *ir.Node, a []*Shape) *Shape {
	item := c.joinAll(a[1:])
	if len(a) > 2 {
		c.apply(n, a[0], item)
	}
	return item
}

func flatten(c *checker, _ *ir.Node, a []*Shape) *Shape {
	leaves := never
	for s, depth := a[0], 0; s.may(isSeq); depth++ {
		if s.isUnknown() || depth > maxJoinDepth {
			return anySeq
		}
		s = s.item
		leaves = c.join(leaves, s.without(isSeq))
	}
	return seqOf(leaves)
}

func treeSeq(c *checker, n *ir.Node, a []*Shape) *Shape {
	node := []*Shape{a[2]}
	c.settle(node, func() []*Shape {
		before := c.mode
		defer func() { c.mode = before }()
		test := c.apply(n, a[0], node[0])
		if !test.may(^isFalsy) {
			return []*Shape{never}
		}
		c.fork(test)
		return []*Shape{c.itemOf(c.apply(n, a[1], node[0]))}
	})
	return seqOf(node[0])
}

// iteration knows the pages, and follows only the option :vf, which makes the items of them.
func iteration(c *checker, n *ir.Node, a []*Shape) *Shape {
	page := c.apply(n, a[0], unknown)
	item := page
	for i := 1; i < len(a); i += 2 {
		switch option, ok := a[i].name(); {
		case !ok || i+1 == len(a):
			return anySeq
		case option == "kf" && page.may(^isNil):
			c.apply(n, a[i+1], page)
		case option == "vf":
			item = c.apply(n, a[i+1], page)
		}
	}
	return seqOf(item)
}

func parallel(c *checker, n *ir.Node, fs []*Shape) *Shape {
	results := make([]*Shape, len(fs))
	for i, f := range fs {
		if results[i] = c.apply(n, f); results[i].kinds == 0 {
			return unknown
		}
	}
	return c.tuple(results...)
}
