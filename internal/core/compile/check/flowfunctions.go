package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
)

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

func complement(c *checker, _ *ir.Node, fs []*Shape) *Shape {
	return c.derive(fs, func(n *ir.Node, args []*Shape) *Shape {
		result := c.apply(n, fs[0], args...)
		return after(result, testFor(isFalsy)(c, n, []*Shape{result}))
	})
}

// everyPred goes on to each predicate as and would.
func everyPred(c *checker, _ *ir.Node, fs []*Shape) *Shape {
	return c.derive(fs, func(n *ir.Node, args []*Shape) *Shape {
		before, result := c.mode, boolean
		defer func() { c.mode = before }()
		for i := 0; i < len(fs) && len(args) == 1; i++ {
			test := c.apply(n, fs[i], args[0])
			if !test.may(^isFalsy) {
				return no
			}
			c.fork(test)
			result = after(test, result)
		}
		return result
	})
}

func fnil(c *checker, _ *ir.Node, a []*Shape) *Shape {
	return c.derive(a[:1], func(n *ir.Node, args []*Shape) *Shape {
		args = slices.Clone(args)
		for i := 0; i < len(args) && i+1 < len(a); i++ {
			if args[i].may(isNil) {
				args[i] = c.join(args[i].without(isNil), a[i+1])
			}
		}
		return c.apply(n, a[0], args...)
	})
}
