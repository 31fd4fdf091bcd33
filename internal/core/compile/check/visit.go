package check

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A frame is the variables of one call. Its parent is the frame in which the function was made.
type frame struct {
	parent *frame
	vars   map[*ir.Variable]*Shape
}

func (c *checker) bind(v *ir.Variable, s *Shape) {
	if c.frame.vars == nil {
		c.frame.vars = map[*ir.Variable]*Shape{}
	}
	c.pay(0, 32)
	c.frame.vars[v] = s
}

func (c *checker) local(v *ir.Variable) *Shape {
	for f, hops := c.frame, 0; f != nil; f, hops = f.parent, hops+1 {
		if s := f.vars[v]; s != nil {
			c.steps += hops / 8
			c.Heap.Tick(hops / 8)
			return s
		}
	}
	return unknown
}

// A global is a name that the source defines.
type global struct {
	shape   *Shape // by the latest def
	defs    int
	pending int  // of those, the ones still to come
	erratic bool // some def is not sure to run just once, in its turn
}

// survey counts the definitions under n. It is straight if it runs once, in the order of the source.
func (c *checker) survey(n *ir.Node, straight bool) {
	c.Charge(0)
	switch n.Kind {
	case ir.Define:
		g := c.globals[n.Slot]
		if g == nil {
			c.pay(0, shapeSize/2)
			g = &global{shape: unknown}
			c.globals[n.Slot] = g
		}
		g.defs, g.pending, g.erratic = g.defs+1, g.pending+1, g.erratic || !straight
	case ir.Try:
		c.hasTry = true
	case ir.Closure:
		for _, a := range n.Func.Arities {
			c.survey(a.Body, false)
		}
	}
	for _, kid := range n.Kids {
		c.survey(kid, straight && (n.Kind == ir.Do || n.Kind == ir.Bind || n.Kind == ir.Define))
	}
}

func (c *checker) global(slot int32) *Shape {
	g, isEarlier := c.globals[slot], int(slot) < c.Earlier
	switch {
	case isEarlier && (g == nil || g.pending == g.defs || c.stale):
		c.stale = true
		return unknown
	case g == nil || g.erratic:
		return unknown
	case c.frame.parent != nil && g.pending > 0, c.late && (g.defs > 1 || isEarlier):
		return unknown // the function may run before or after another def
	}
	return g.shape
}

// visit returns the shape of n.
func (c *checker) visit(n *ir.Node) *Shape {
	c.pay(1, 0)
	if c.Err != nil || c.full {
		return unknown
	}
	c.nesting++
	s := c.node(n)
	c.nesting--
	return s
}

func (c *checker) node(n *ir.Node) *Shape {
	switch n.Kind {
	case ir.Const:
		return c.constant(n.Value)
	case ir.Local:
		return c.local(n.Var)
	case ir.Global:
		return c.global(n.Slot)
	case ir.Optional:
		return c.global(n.Slot).orNil()
	case ir.Recent:
		c.stale = true
		return unknown
	case ir.Member:
		return c.member(value.StaticOf[eval.Definition](n.Value), n.Slot == 1)
	case ir.Data:
		return c.data(n)
	case ir.Closure:
		return c.closure(n.Func)
	case ir.Do:
		return c.sequence(n.Kids)
	case ir.Cond:
		return c.cond(n)
	case ir.And, ir.Or:
		return c.andOr(n)
	case ir.Loop:
		return c.loop(n)
	case ir.Try:
		return c.try(n)
	case ir.For:
		c.bind(n.Var, never)
		if c.visit(n.Kids[0]) == never {
			return anySeq
		}
		return seqOf(c.local(n.Var))
	case ir.Each:
		return c.each(n)
	case ir.Block:
		c.visit(n.Kids[0])
		return null
	case ir.Break:
		return never
	}
	return c.operation(n)
}

// operation returns the shape of a node whose kids all run first.
func (c *checker) operation(n *ir.Node) *Shape {
	kids := make([]*Shape, len(n.Kids))
	for i, kid := range n.Kids {
		if kids[i] = c.visit(kid); kids[i].kinds == 0 {
			return never
		}
	}
	switch n.Kind {
	case ir.Builtin:
		return c.builtin(n, n.Builtin, kids)
	case ir.Call:
		return c.apply(n, kids[0], kids[1:]...)
	case ir.Vector:
		return c.tuple(kids...)
	case ir.Record:
		return c.literal(n.Value, kids)
	case ir.Recur:
		for i, next := range c.loops[n.Target] {
			c.loops[n.Target][i] = c.join(next, kids[i])
		}
		return never
	case ir.Bind:
		c.bind(n.Var, kids[0])
	case ir.Set:
		for i, v := range n.Target.Vars {
			c.bind(v, kids[i])
		}
	case ir.Define:
		g := c.globals[n.Slot]
		g.shape, g.pending = kids[0], g.pending-1
	case ir.Options:
		if s := c.local(n.Var); s.may(isSeq) && !s.declared { // a list of keys and values becomes a map
			c.bind(n.Var, unknown)
		}
	case ir.Collect:
		c.bind(n.Var, c.join(c.local(n.Var), kids[0]))
	}
	return unknown
}

func (c *checker) constant(v value.Value) *Shape {
	if args, ok := stdlib.NilFilled(v); ok && len(args) == 2 { // which expansion has called already
		return fnil(c, nil, []*Shape{c.constant(args[0]), c.constant(args[1])})
	}
	s := surveyor{heap: c.Heap, joiner: &c.joiner}
	c.pay(0, shapeSize/2) // most are dropped at once
	return s.shape(v, maxValueDepth)
}

func (c *checker) sequence(steps []*ir.Node) (s *Shape) {
	for _, step := range steps {
		if s = c.visit(step); s.kinds == 0 {
			return never
		}
	}
	return s
}

// fork notes that what follows depends on a test whose outcome is not known.
func (c *checker) fork(test *Shape) {
	c.wary, c.guarded = c.wary || test == murky, c.guarded || c.frame.parent != nil
}

func (c *checker) cond(n *ir.Node) *Shape {
	before, outer := c.mode, c.choice
	result, leaves, isMurky := never, false, false
	for i := 0; i < len(n.Kids); i += 2 {
		test, branch := yes, n.Kids[i]
		c.choice = n
		if i+1 < len(n.Kids) {
			test, branch = c.visit(n.Kids[i]), n.Kids[i+1]
		}
		if test.may(isFalsy) && !test.is(isFalsy) {
			c.fork(test)
		}
		isMurky = isMurky || test == murky
		if test.may(^isFalsy) {
			s := c.visit(branch)
			result, leaves = c.join(result, s), leaves || s.kinds == 0
		}
		if !test.may(isFalsy) {
			break
		}
	}
	// If a branch does not come back, all that follows depends on the tests too.
	c.choice = outer
	if !leaves {
		c.mode = before
	}
	if isMurky && result.kinds != 0 {
		return murky
	}
	return result
}

func (c *checker) andOr(n *ir.Node) *Shape {
	before, choice, operand := c.mode, c.choice, c.operand
	ends := isFalsy
	if n.Kind == ir.Or {
		ends = isAnything &^ isFalsy
	}
	result := never
	if len(n.Kids) == 0 {
		result = null
	}
	for i, kid := range n.Kids {
		if len(n.Kids) > 1 {
			c.choice = n
		}
		if n.Kind == ir.Or {
			c.operand = kid
		}
		s := c.visit(kid)
		switch {
		case i == len(n.Kids)-1:
			result = c.join(result, s)
		case n.Kind == ir.And && s == unknown:
			result = c.join(result, &Shape{kinds: isFalsy})
		default:
			result = c.join(result, s.with(s.kinds&ends))
		}
		if s.kinds == 0 {
			before = c.mode // as in cond
		}
		if !s.may(^ends) {
			break
		}
		if s.may(ends) {
			c.fork(s)
		}
	}
	c.mode, c.choice, c.operand = before, choice, operand
	return result
}

func (c *checker) try(n *ir.Node) *Shape {
	before := c.mode
	c.quiet = true
	c.bind(n.Var, unknown)
	result := c.join(c.visit(n.Kids[0]), c.visit(n.Kids[1]))
	c.mode = before
	if result.kinds == 0 {
		return never
	}
	return murky // whether it failed may tell of a value's kind
}

func (c *checker) each(n *ir.Node) *Shape {
	source := c.visit(n.Kids[0])
	if source.kinds == 0 {
		return never
	}
	if item := c.itemOf(source); item.kinds != 0 {
		before := c.mode
		c.bind(n.Var, item)
		c.visit(n.Kids[1])
		c.mode = before
	}
	return null
}

func (c *checker) loop(n *ir.Node) (result *Shape) {
	vars := make([]*Shape, len(n.Target.Vars))
	for i, v := range n.Target.Vars {
		vars[i] = c.local(v)
	}
	outer := c.loops[n.Target]
	settled := c.settle(vars, func() []*Shape {
		next := slices.Clone(vars)
		for i, v := range n.Target.Vars {
			c.bind(v, vars[i])
		}
		c.loops[n.Target] = next
		result = c.visit(n.Kids[0])
		return next
	})
	c.loops[n.Target] = outer
	if !settled {
		return murky
	}
	return result
}

// settle widens vars until they have all that a turn makes of them, and then takes one turn aloud.
// It reports whether its last turn was on the final vars.
func (c *checker) settle(vars []*Shape, turn func() (next []*Shape)) bool {
	const patience, most = 3, 6
	before := c.mode
	for round, grew := 0, len(vars) > 0; grew; round++ {
		if round == most || c.isSpent() {
			for i := range vars {
				vars[i] = unknown
			}
			if round > 0 && c.quiet { // or each of the loops around it would go through it once more
				return false
			}
			break
		}
		c.quiet, grew = true, false
		for i, next := range turn() {
			if next = c.join(vars[i], next); next != vars[i] {
				vars[i], grew = next, true
				if round >= patience && !next.isUnknown() {
					vars[i] = unknown
				}
			}
		}
		c.mode = before
		if !grew && c.quiet {
			return true
		}
	}
	turn()
	c.mode = before
	return true
}
