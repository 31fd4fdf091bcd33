package optimize

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// sink fills the stream for a call that ends in one value, and returns that. For any other it returns nil.
func (o *optimizer) sink(n *ir.Node, f callee, s *stream, steps *[]*ir.Node) *ir.Node {
	// search returns a variable that has one value, unless an item is found and gives it another.
	search := func(otherwise value.Value, test, found *ir.Node) *ir.Node {
		var result *ir.Variable
		result, *steps = o.Temporary(*steps, o.Const(otherwise))
		end := o.Node(ir.Do, n.At, o.Assign(result, found), o.stop(s)())
		if test != nil {
			end = o.If(test, end, o.Nil())
		}
		o.fill(s, end)
		return o.Use(result, n.At)
	}
	switch n.Builtin.Stage {
	case eval.Reduce, eval.ReduceKV:
		return o.reduce(n, f, s, steps)
	case eval.First:
		return search(value.Nil, nil, s.item)
	case eval.IsEmpty:
		o.name(s)
		return search(value.True, nil, o.Const(value.False))
	case eval.Some:
		s.item = f.call(s.item)
		o.name(s)
		return search(value.Nil, s.item, o.again(s.item))
	case eval.NotAny:
		return search(value.True, f.call(s.item), o.Const(value.False))
	case eval.Every, eval.NotEvery:
		holds := n.Builtin.Stage == eval.Every
		return search(value.Bool(holds), o.core("not", n.At, f.call(s.item)), o.Const(value.Bool(!holds)))
	case eval.Count:
		last := o.index(s, steps)
		return o.core("inc", n.At, last)
	}
	return nil
}

// postpone evaluates what is not trivial in the first value of a reduction, and
// returns the rest. That can wait until the collection, which may read the same variables, is known.
func (o *optimizer) postpone(steps *[]*ir.Node, init *ir.Node) *ir.Node {
	if init.Kind != ir.Vector && init.Kind != ir.Record {
		return o.hold(steps, init)
	}
	for i, item := range init.Kids {
		init.Kids[i] = o.hold(steps, item)
	}
	return init
}

func (o *optimizer) reduce(n *ir.Node, f callee, s *stream, steps *[]*ir.Node) *ir.Node {
	acc, at := f.first, n.At
	if acc == nil {
		acc = o.NewVariable()
	}
	if len(n.Kids) == 3 {
		o.computeSource(s, steps)
		*steps = append(*steps, o.On(ir.Bind, at, acc, n.Kids[1]))
		args := []*ir.Node{o.Use(acc, at), s.item}
		if n.Builtin.Stage == eval.ReduceKV {
			args = []*ir.Node{args[0], o.core("first", at, s.item), o.core("second", at, o.again(s.item))}
		}
		o.fill(s, o.step(acc, f.call(args...), s))
		return o.Use(acc, at)
	}
	var begun *ir.Variable
	begun, *steps = o.Temporary(append(*steps, o.On(ir.Bind, at, acc, o.Nil())), o.Const(value.False))
	o.name(s)
	begin := o.Node(ir.Do, at, o.Assign(acc, o.again(s.item)), o.Assign(begun, o.Const(value.True)))
	o.fill(s, o.If(o.Use(begun, at), o.step(acc, f.call(o.Use(acc, at), s.item), s), begin))
	return o.If(o.Use(begun, at), o.Use(acc, at), o.Node(ir.Call, at, o.again(f.value)))
}

// computeSource moves the collection of a plain loop into a step.
func (o *optimizer) computeSource(s *stream, steps *[]*ir.Node) {
	if s.statement.Kind != ir.Each {
		return
	}
	args := s.statement.Kids[0].Kids
	for i := range args {
		args[i] = o.hold(steps, args[i])
	}
}

// step returns a statement that makes a value the result so far, and ends the stream if it says so.
func (o *optimizer) step(acc *ir.Variable, next *ir.Node, s *stream) *ir.Node {
	if !o.reduces || !o.mayBeReduced(next) {
		return o.Assign(acc, next)
	}
	at := next.At
	end := o.Node(ir.Do, at, o.Assign(acc, o.core("unreduced", at, o.Use(acc, at))), o.stop(s)())
	return o.Node(ir.Do, at, o.Assign(acc, next), o.If(o.core("reduced?", at, o.Use(acc, at)), end, o.Nil()))
}

// mayBeReduced is false if n is sure not to come from reduced.
func (o *optimizer) mayBeReduced(n *ir.Node) bool {
	o.Heap.Tick(1)
	switch n.Kind {
	case ir.Const, ir.Vector, ir.Record, ir.Closure, ir.For, ir.Recur:
		return false
	case ir.Builtin:
		return n.Builtin.Use != eval.Inspects && (n.Builtin.Edit == nil || len(n.Kids) < 2 || n.Builtin == &stdlib.FoldStep)
	case ir.Do, ir.Cond, ir.Loop:
		for kid := range n.Results() {
			if o.mayBeReduced(kid) {
				return true
			}
		}
		return false
	}
	return true
}
