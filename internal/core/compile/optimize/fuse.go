package optimize

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
)

// A stream is a loop whose body has yet to be given: a statement, with one hole in it where each item is at hand.
type stream struct {
	statement *ir.Node
	hole      *ir.Node
	item      *ir.Node
	exact     *ir.Node // the Each, if there is an item for each of its own
	effects   bool     // it has some for each item
}

// canLoop reports whether a call of a stage has a form that a loop can stand for.
func canLoop(n *ir.Node) bool {
	switch args := len(n.Kids); n.Builtin.Stage {
	case eval.First, eval.IsEmpty, eval.Count:
		return true
	case eval.Reduce:
		return args == 3 || len(n.Kids[0].Kids) == 0 && n.Kids[0].Kind != ir.Closure // it may have to be called with none, too
	case eval.ReduceKV:
		return true
	case eval.Take, eval.Drop:
		return args == 2
	default:
		return n.Builtin.Stage.TakesFunction() && args == 2
	}
}

// isWorthALoop is false where the builtin is as quick, as for (map :id rows) alone.
func (o *optimizer) isWorthALoop(n *ir.Node) bool {
	if !canLoop(n) {
		return false
	}
	if n.Builtin.Stage.TakesFunction() {
		f := n.Kids[0]
		// A variable may be a collection that is being built, which a builtin could not be trusted not to keep.
		if o.takesLiteral(n) || f.Kind == ir.Local && !n.Builtin.Stage.Reduces() || f.Kind != ir.Const && o.isStatic(f, 2) {
			return true
		}
	}
	return n.Builtin.Stage != eval.ReduceKV && o.canJoin(n.Last(), o.hasEffects(n))
}

// canJoin reports whether a loop over coll, whose body may have effects, can do without it.
func (o *optimizer) canJoin(coll *ir.Node, effects bool) bool {
	coll = result(coll)
	switch {
	case coll.Kind == ir.For:
		return !effects && !coll.Target.Effects
	case coll.Kind != ir.Builtin || coll.Builtin.Eager:
		return false
	}
	stage := coll.Builtin.Stage
	return stage == eval.Range || eval.Map <= stage && stage <= eval.TakeWhile && canLoop(coll) && !effects && !o.hasEffects(coll)
}

// open returns the stream of the items of coll, for a body that may have effects. If coll has to be made, check opens it.
func (o *optimizer) open(coll *ir.Node, effects bool, check func() *eval.Builtin, at int32) stream {
	if !o.canJoin(coll, effects) {
		return o.over(o.Invoke(check(), at, coll))
	}
	switch {
	case coll.Kind == ir.Do:
		s := o.open(coll.Last(), effects, check, at)
		coll.Kids[len(coll.Kids)-1] = s.statement
		s.statement = coll
		return s
	case coll.Kind == ir.Builtin && coll.Builtin.Stage == eval.Range:
		return o.over(coll)
	case coll.Kind == ir.Builtin:
		outer := o.Within
		o.Within = coll.Within
		coll = o.loop(coll)
		o.Within = outer
	}
	s := stream{statement: coll.Kids[0], hole: coll.Target.Yield, item: coll.Target.Yield.Kids[0], exact: coll.Target.Exact}
	if s.exact != nil {
		s.exact.Target.Fills = nil
	}
	return s
}

func (o *optimizer) over(source *ir.Node) stream {
	item, hole := o.NewVariable(), o.Nil()
	each := o.Each(item, source, hole)
	return stream{statement: each, hole: hole, item: o.Use(item, source.At), exact: each}
}

// fill puts a statement in the hole, which becomes a Do of just that, so that what points at either stays true.
func (o *optimizer) fill(s *stream, statement *ir.Node) {
	*s.hole = *o.Node(ir.Do, statement.At, statement)
}

// wrap fills the hole with a statement around a new one, in which item is at hand.
func (o *optimizer) wrap(s *stream, item *ir.Node, around func(hole *ir.Node) *ir.Node) {
	hole := o.Nil()
	o.fill(s, around(hole))
	s.hole, s.item, s.exact = hole, item, nil
}

// name gives the item of s a variable, so that it can be used more than once.
func (o *optimizer) name(s *stream) {
	if isTrivial(s.item) {
		return
	}
	exact := s.exact
	v, steps := o.Temporary(nil, s.item)
	o.wrap(s, o.Use(v, s.item.At), func(hole *ir.Node) *ir.Node { return o.Then(steps, hole) })
	s.exact = exact
}

// only passes on the items for which a test holds.
func (o *optimizer) only(s *stream, test, otherwise *ir.Node) {
	o.wrap(s, o.again(s.item), func(hole *ir.Node) *ir.Node { return o.If(test, hole, otherwise) })
}

// stop returns a statement that ends the whole stream.
func (o *optimizer) stop(s *stream) func() *ir.Node {
	end, at := o.NewTarget(), s.statement.At
	s.statement = o.To(ir.Block, at, end, s.statement)
	return func() *ir.Node { return o.To(ir.Break, at, end) }
}

// loop returns what stands for a call of a stage.
func (o *optimizer) loop(n *ir.Node) *ir.Node {
	o.repeats++
	defer func() { o.repeats-- }()
	var steps []*ir.Node
	var f callee
	stage, effects := n.Builtin.Stage, o.hasEffects(n)
	switch {
	case stage.TakesFunction():
		f = o.callee(n, &steps)
	case stage == eval.Take || stage == eval.Drop:
		count := n.Kids[0]
		if count.Kind != ir.Const || !count.Value.IsInt() || count.Value.Int() < 0 {
			count = o.check(n, stdlib.CountOf(n.Builtin), &steps)
		}
		var left *ir.Variable
		left, steps = o.Temporary(steps, count)
		n.Kids[0] = o.Use(left, n.At)
	}
	if stage.Reduces() && len(n.Kids) == 3 {
		n.Kids[1] = o.postpone(&steps, n.Kids[1])
	}
	s := o.openFor(n, effects)
	s.effects = effects
	if result := o.sink(n, f, &s, &steps); result != nil {
		return o.Then(append(steps, s.statement), result)
	}
	o.stage(n, f, &s, &steps)
	s.effects = effects || n.Builtin.Eager // so that no later loop joins it
	return o.collect(n.At, steps, s)
}

// openFor returns the stream that a stage takes its items from.
func (o *optimizer) openFor(n *ir.Node, effects bool) stream {
	if n.Builtin.Stage == eval.ReduceKV {
		s := o.over(o.Invoke(&stdlib.Entries, n.At, n.Last()))
		s.exact.Target.Entries = true
		return s
	}
	return o.open(n.Last(), effects, func() *eval.Builtin {
		o.Charge(builtinSize)
		return stdlib.ItemsOf(n.Builtin, len(n.Kids))
	}, n.At)
}

// check adds a step that checks the first argument of a stage, and returns what that gives.
// The builtin would have checked it only after evaluating the others, which shows if they have effects.
func (o *optimizer) check(n *ir.Node, checker *eval.Builtin, steps *[]*ir.Node) *ir.Node {
	o.Charge(builtinSize)
	othersHaveEffects := slices.ContainsFunc(n.Kids[1:], func(kid *ir.Node) bool { return kid.Effects })
	for i, kid := range n.Kids {
		if i == 0 || othersHaveEffects {
			n.Kids[i] = o.hold(steps, kid)
		}
	}
	return o.Invoke(checker, n.At, o.again(n.Kids[0]))
}

// collect returns the vector of the items of s.
func (o *optimizer) collect(at int32, steps []*ir.Node, s stream) *ir.Node {
	n := o.For(at, func(yield func(*ir.Node) *ir.Node) *ir.Node {
		o.fill(&s, yield(s.item))
		return o.Then(steps, s.statement)
	})
	n.Target.Effects, n.Target.Exact = s.effects, s.exact
	if s.exact != nil {
		s.exact.Target.Fills = n.Var
	}
	return n
}

// stage makes the items of s those that the call n gives.
func (o *optimizer) stage(n *ir.Node, f callee, s *stream, steps *[]*ir.Node) {
	switch stage := n.Builtin.Stage; stage {
	case eval.Map, eval.Keep:
		s.item = f.call(s.item)
	case eval.MapIndexed, eval.KeepIndexed:
		s.item = f.call(o.index(s, steps), s.item)
	case eval.Mapcat:
		inner := o.open(f.call(s.item), s.effects, func() *eval.Builtin { return &stdlib.Pieces }, n.At)
		o.fill(s, inner.statement)
		s.hole, s.item, s.exact = inner.hole, inner.item, nil
	case eval.Filter, eval.Remove, eval.TakeWhile:
		o.name(s)
		test, otherwise := f.call(o.again(s.item)), o.Nil()
		if stage == eval.Remove {
			test = o.core("not", n.At, test)
		} else if stage == eval.TakeWhile {
			otherwise = o.stop(s)()
		}
		o.only(s, test, otherwise)
	case eval.Take:
		o.take(n.Kids[0], s)
	case eval.Drop:
		o.only(s, o.core(">=", n.At, o.index(s, steps), n.Kids[0]), o.Nil())
	}
	if stage := n.Builtin.Stage; stage == eval.Keep || stage == eval.KeepIndexed {
		o.name(s)
		o.only(s, o.core("some?", n.At, o.again(s.item)), o.Nil())
	}
}

// index returns the number of the item at hand.
func (o *optimizer) index(s *stream, steps *[]*ir.Node) *ir.Node {
	o.name(s)
	var i *ir.Variable
	i, *steps = o.Temporary(*steps, o.integer(-1))
	at, exact := s.item.At, s.exact
	o.wrap(s, s.item, func(hole *ir.Node) *ir.Node {
		return o.Node(ir.Do, at, o.Assign(i, o.core("inc", at, o.Use(i, at))), hole)
	})
	s.exact = exact
	return o.Use(i, at)
}

// take counts down the variable that left reads. It stops after the last item, so that no more are made.
func (o *optimizer) take(left *ir.Node, s *stream) {
	stop, at := o.stop(s), left.At
	stopIfNone := func() *ir.Node { return o.If(o.core("zero?", at, o.again(left)), stop(), o.Nil()) }
	o.wrap(s, s.item, func(hole *ir.Node) *ir.Node {
		return o.Node(ir.Do, at, stopIfNone(), hole, o.Assign(left.Var, o.core("dec", at, o.again(left))), stopIfNone())
	})
}

// each joins a loop of a for or doseq to the loop that makes its collection.
func (o *optimizer) each(n *ir.Node) *ir.Node {
	source, body := n.Kids[0], n.Kids[1]
	if source.Builtin != &stdlib.Items || !o.canJoin(source.Kids[0], body.Effects) {
		return n
	}
	s := o.open(source.Kids[0], body.Effects, nil, source.At)
	o.fill(&s, o.bound([]*ir.Variable{n.Var}, []*ir.Node{s.item}, body))
	s.hole.Effects = body.Effects
	return s.statement
}
