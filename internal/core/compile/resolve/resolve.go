// Package resolve ties each variable to its function.
//
// After expansion a Local may refer to a variable of any function around it.
// This pass gives each function a variable of its own for each one that it
// captures, so that a closure holds only what it uses, and a Local is either a
// register or a capture. On the way it measures loops, and finds the arguments
// of recur that can be computed straight into their variables.
package resolve

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
)

type resolver struct {
	*ir.Builder
	fn    *ir.Function
	count int // of the nodes so far, in the order of evaluation
}

// Program resolves main and the functions inside it.
func Program(b *ir.Builder, main *ir.Function) {
	r := resolver{Builder: b}
	r.function(main)
}

func (r *resolver) function(fn *ir.Function) {
	fn.Parent, r.fn = r.fn, fn
	for i := range fn.Arities {
		a, before := &fn.Arities[i], r.count
		a.Self.Func = fn
		for _, v := range a.Params {
			v.Func = fn
		}
		r.node(a.Body)
		a.Size = r.count - before
	}
	r.fn = fn.Parent
	sortCaptures(fn)
}

// sortCaptures puts them in an order that no optimizing can change, since a session may give a closure new code.
func sortCaptures(fn *ir.Function) {
	slices.SortFunc(fn.Captures, func(a, b *ir.Node) int { return a.Var.ID - b.Var.ID })
	for i, outer := range fn.Captures {
		outer.Var.Inner.Register = i
	}
}

func (r *resolver) node(n *ir.Node) {
	r.count++
	switch n.Kind {
	case ir.Local:
		n.Var.LastUse = r.count
		n.Var = r.capture(n.Var, r.fn)
	case ir.Closure:
		before := r.count
		r.function(n.Func)
		r.count = before + len(n.Func.Captures) // its body is not part of the code around it
	case ir.Bind, ir.Try, ir.For:
		n.Var.Func = r.fn
		r.nodes(n.Kids)
	case ir.Loop, ir.Each:
		if n.Var != nil {
			n.Var.Func = r.fn
		}
		before := r.count
		r.nodes(n.Kids)
		n.Target.Size = r.count - before
	case ir.Recur, ir.Set:
		r.assignment(n)
	default:
		r.nodes(n.Kids)
	}
}

func (r *resolver) nodes(nodes []*ir.Node) {
	for i := 0; i < len(nodes) && r.Err == nil; i++ {
		r.node(nodes[i])
	}
}

func (r *resolver) assignment(n *ir.Node) {
	ends := make([]int, 0, 8)
	for _, arg := range n.Kids {
		r.node(arg)
		ends = append(ends, r.count)
	}
	for i, v := range n.Target.Vars {
		n.Kids[i].InPlace = v.LastUse <= ends[i]
	}
}

// capture returns fn's view of v.
func (r *resolver) capture(v *ir.Variable, fn *ir.Function) *ir.Variable {
	if v.Func == fn {
		return v
	}
	r.Heap.Tick(1)
	outer := r.capture(v, fn.Parent)
	if outer.Inner == nil || outer.Inner.Func != fn {
		inner := r.NewVariable()
		inner.Name, inner.ID, inner.Func, inner.Outer = v.Name, v.ID, fn, outer
		outer.Inner = inner
		fn.Captures = append(fn.Captures, r.Use(outer, 0))
	}
	return outer.Inner
}
