// Package optimize rewrites the tree into one that does the same job with less.
//
// It works from the leaves up, by a few general rules:
//
//   - A call of map, filter, reduce or their kin becomes a loop, with the body of a
//     literal function in it. If its collection is itself such a loop, a for or a
//     range, the two become one, and nothing is made in between (fuse.go, sink.go).
//   - A call of a small function that is known becomes a copy of its body (inline.go).
//   - A path that is written out is followed key by key (path.go).
//
// Joining two loops interleaves them, and may stop the first early. So it is done
// only where neither has effects (effects.go). A program can then tell only by its
// use of the heap, or by an error: an item that nobody needs raises none, and of two either may come first.
// Code keeps its place and its function's name wherever it moves, for stacks.
package optimize

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A World is what must be allowed for beyond the source.
type World struct {
	// IsOpen says that other code will call these functions, and may define their names again.
	IsOpen     bool
	HasEffects bool // some function from elsewhere may have effects
	Slots      int  // of the definitions that were made elsewhere
}

type optimizer struct {
	*ir.Builder
	World
	main     *ir.Function
	builtins *eval.Table

	definitions []definition // by slot, after the World's
	isQuiet     bool         // no function value has effects
	reduces     bool         // some function may end a reduction
	repeats     int          // the loops and functions around the node in hand
	room        int          // the nodes that copies may still add
}

// Program rewrites a program, and notes in parts whether its functions may have effects.
func Program(b *ir.Builder, program ir.Program, world World, parts *bytecode.Parts) {
	o := optimizer{Builder: b, World: world, main: program.Main, builtins: stdlib.Table()}
	o.reduces = program.Reduces || world.IsOpen || world.Slots > 0
	o.room = min(2*b.Nodes+maxInlined, maxGrowth)
	parts.HasEffects = o.survey(program, parts.Globals)
	o.isQuiet = !parts.HasEffects && !world.HasEffects
	o.function(program.Main)
}

func (o *optimizer) function(fn *ir.Function) {
	outer := o.Within
	o.Within = fn
	for i := range fn.Arities {
		a := &fn.Arities[i]
		a.Self.Known = fn
		a.Body = o.node(a.Body)
		fn.Effects = fn.Effects || a.Body.Effects
	}
	o.Within, fn.Done = outer, true
}

// node returns what is to stand for n.
func (o *optimizer) node(n *ir.Node) *ir.Node {
	if len(n.Kids) == 0 && n.Kind != ir.Closure && n.Kind != ir.Builtin || o.Err != nil {
		return n
	}
	o.enter(n)
	effects := false
	for i, kid := range n.Kids {
		n.Kids[i] = o.node(kid)
		effects = effects || n.Kids[i].Effects
	}
	o.leave(n)
	n.Effects = effects || o.hasEffects(n)
	out := o.rewrite(n)
	out.Effects = n.Effects
	return out
}

// enter comes before the kids of n.
func (o *optimizer) enter(n *ir.Node) {
	switch n.Kind {
	case ir.Loop, ir.Each:
		o.repeats++
	case ir.Closure:
		o.repeats++
		o.function(n.Func)
		o.repeats--
	case ir.Builtin:
		if o.takesLiteral(n) { // which will be moved into a loop here, so it may rely on all that this code may
			n.Kids[0].Func.Caller, n.Kids[0].Func.CallAt = o.Within, n.At
		}
	}
}

// leave comes after them.
func (o *optimizer) leave(n *ir.Node) {
	switch n.Kind {
	case ir.Loop, ir.Each:
		o.repeats--
	case ir.Define:
		if d := o.definition(n.Slot); d != nil {
			d.hasRun = true
		}
	}
}

func (o *optimizer) rewrite(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.Call:
		return o.call(n)
	case ir.Builtin:
		return o.builtin(n)
	case ir.Each:
		return o.each(n)
	case ir.For:
		n.Target.Effects = loopsWithEffects(n.Kids[0])
		if n.Target.Exact != n.Kids[0] { // it has been joined to another
			n.Target.Exact = nil
		}
	}
	return n
}

func (o *optimizer) builtin(n *ir.Node) *ir.Node {
	switch b := n.Builtin; {
	case b.Stage != eval.NoStage && o.isWorthALoop(n):
		return o.loop(n)
	case b.Inline.Op == op.Vector && len(n.Kids) > 0:
		n.Kind, n.Builtin = ir.Vector, nil
	case b.Use == eval.ReadsPath:
		return o.readPath(n)
	case b.Spread != nil:
		return o.spreadPath(n)
	}
	return n
}

// core returns a call of a builtin that has no effects.
func (o *optimizer) core(name string, at int32, args ...*ir.Node) *ir.Node {
	return o.Invoke(o.builtins.Lookup(name), at, args...)
}

func (o *optimizer) integer(i int64) *ir.Node { return o.Const(value.Int(i)) }

// isTrivial reports whether n may be evaluated at another time, or twice.
func isTrivial(n *ir.Node) bool { return n.Kind == ir.Const || n.Kind == ir.Local }

// hold returns something trivial that has the value of n, and adds a step to compute that if need be.
func (o *optimizer) hold(steps *[]*ir.Node, n *ir.Node) *ir.Node {
	if isTrivial(n) {
		return n
	}
	var v *ir.Variable
	v, *steps = o.Temporary(*steps, n)
	return o.Use(v, n.At)
}

// again returns another node like one that has no kids. A node stands in only one place.
func (o *optimizer) again(n *ir.Node) *ir.Node {
	twin := o.Node(n.Kind, n.At)
	*twin = *n
	return twin
}

// result returns the expression that gives n its value, after any steps.
func result(n *ir.Node) *ir.Node {
	for n.Kind == ir.Do {
		n = n.Last()
	}
	return n
}
