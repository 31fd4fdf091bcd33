package optimize

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
)

// A copier copies the body of a function, with new variables for those that it binds.
type copier struct {
	*ir.Builder
	vars    twins[ir.Variable]
	targets twins[ir.Target]
	frames  twins[ir.Function]
	marked  twins[ir.Node] // those that a Target points at
}

// twins pairs originals with their copies. They are few, so a list is quicker than a map.
type twins[T any] [][2]*T

func (t *twins[T]) add(original, twin *T) *T {
	*t = append(*t, [2]*T{original, twin})
	return twin
}

// of returns the copy, or nil.
func (t twins[T]) of(original *T) *T {
	for _, pair := range slices.Backward(t) {
		if pair[0] == original {
			return pair[1]
		}
	}
	return nil
}

func (c *copier) declare(v *ir.Variable) *ir.Variable {
	twin := c.NewVariable()
	twin.Name, twin.Assigned = v.Name, v.Assigned
	return c.vars.add(v, twin)
}

// variable returns the copy of v, or v itself if it is bound outside the function.
func (c *copier) variable(v *ir.Variable) *ir.Variable { return cmp.Or(c.vars.of(v), v) }

func (c *copier) frame(fn *ir.Function) *ir.Function {
	if twin := c.frames.of(fn); twin != nil {
		return twin
	}
	c.Charge(ir.RecordSize)
	return c.frames.add(fn, &ir.Function{Name: fn.Name, Caller: c.frame(fn.Caller), CallAt: fn.CallAt})
}

func (c *copier) target(t *ir.Target) *ir.Target {
	if twin := c.targets.of(t); twin != nil {
		return twin
	}
	twin := c.NewTarget()
	twin.Effects, twin.Entries, twin.Fills = t.Effects, t.Entries, c.variable(t.Fills)
	for _, v := range t.Vars {
		twin.Vars = append(twin.Vars, c.variable(v))
	}
	return c.targets.add(t, twin)
}

func (c *copier) node(n *ir.Node) *ir.Node {
	twin := c.Node(n.Kind, n.At, n.Kids...)
	kids := twin.Kids
	*twin = *n
	twin.Kids, twin.Within = kids, c.frame(n.Within)
	switch n.Kind {
	case ir.Bind, ir.Each, ir.For, ir.Try:
		twin.Var = c.declare(n.Var)
	case ir.Local, ir.Options, ir.Collect:
		twin.Var = c.variable(n.Var)
	}
	if n.Kind == ir.Each || n.Kind == ir.Collect {
		c.marked.add(n, twin)
	}
	if n.Target != nil {
		twin.Target = c.target(n.Target)
	}
	for i, kid := range kids {
		kids[i] = c.node(kid)
	}
	if n.Kind == ir.For {
		twin.Target.Yield, twin.Target.Exact = c.marked.of(n.Target.Yield), c.marked.of(n.Target.Exact)
	}
	return twin
}
