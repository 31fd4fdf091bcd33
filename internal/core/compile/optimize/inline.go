package optimize

import "github.com/ptc/ptc/internal/core/compile/ir"

// The most nodes of a function that is copied, and of all the copies.
const (
	maxInlined = 200
	maxGrowth  = 3000
	maxDepth   = 6 // of copies within copies, each of which keeps its frames for stacks
)

// call returns a copy of the function's body, or else notes the function if it is known.
func (o *optimizer) call(n *ir.Node) *ir.Node {
	f, args := n.Kids[0], n.Kids[1:]
	fn := o.known(f)
	if fn == nil || fn.ArityFor(len(args)) == nil {
		return n
	}
	n.Func = fn
	a := fn.ArityFor(len(args))
	if !o.canInline(f, fn) {
		return n
	}
	size := sizeOf(a.Body, a.Self, min(o.room, maxInlined))
	o.Heap.Tick(min(size, maxInlined) / 8)
	if size > min(o.room, maxInlined) {
		return n
	}
	o.room -= size
	c := copier{Builder: o.Builder}
	c.frames.add(fn, &ir.Function{Name: fn.Name, Caller: o.Within, CallAt: n.At})
	params := make([]*ir.Variable, len(args))
	for i, v := range a.Params {
		params[i] = c.declare(v)
	}
	home := o.Within.Home()
	fn.IsInlined, home.Depth = true, max(home.Depth, fn.Depth+1)
	return o.bound(params, args, c.node(a.Body))
}

// canInline reports whether the body of fn would mean the same here, and is likely to run often.
func (o *optimizer) canInline(f *ir.Node, fn *ir.Function) bool {
	if !fn.Done || o.repeats == 0 || fn.Depth >= maxDepth {
		return false
	}
	if f.Kind == ir.Global {
		return o.definition(f.Slot).hasRun
	}
	// A closure must go on capturing just what its source says.
	return f.Kind == ir.Local && !f.Var.Assigned && fn.Outside.Home() == o.Within.Home()
}

// sizeOf returns the nodes in n, or more than most if it has more or cannot be copied.
func sizeOf(n *ir.Node, self *ir.Variable, most int) int {
	if n.Kind == ir.Closure || n.Kind == ir.Define || n.Var == self {
		return most + 1
	}
	size := 1
	for i := 0; i < len(n.Kids) && size <= most; i++ {
		size += sizeOf(n.Kids[i], self, most-size)
	}
	return size
}
