package check

import (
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
	return func(c *checker, n *ir.Node, a []*Shape) *Shape {
		if a[0].kinds&a[1].kinds&(isNumber|isInstant) == 0 {
			c.report(n, "order", wrongKind, func() *fault.Error {
				return fault.New(fault.TypeError, "an instant and a number cannot be put in order").
					WithHint("Instant/parse makes an instant of text, and inst-ms a number of an instant")
			})
			return boolean
		}
		c.pass(n, "order")
		if order, ok := c.order(a[0], a[1]); ok && len(a) == 2 {
			return decided(least <= order && order <= most)
		}
		return boolean
	}
}

func signed(sign int) flow {
	zero := &Shape{kinds: isNumber, number: value.Int(0)}
	return func(c *checker, _ *ir.Node, a []*Shape) *Shape {
		if order, ok := c.order(a[0], zero); ok {
			return decided(order == sign)
		}
		return boolean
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

func findEntry(c *checker, _ *ir.Node, a []*Shape) *Shape {
	if v, _ := c.lookUp(a[0], a[1]); v.kinds == 0 {
		return null
	}
	return unknown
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
	case s.kinds == isSeq && s.tuple != nil, s.kinds == isString && s.texts != nil && !slices.Contains(s.texts, ""):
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
