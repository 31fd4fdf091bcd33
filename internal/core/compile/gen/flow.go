package gen

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// control computes a node that jumps.
func (g *generator) control(n *ir.Node, dst int) {
	last := len(n.Kids) - 1
	switch n.Kind {
	case ir.Builtin:
		g.choose([]*ir.Node{n, g.Const(value.True), g.Const(value.False)}, dst)
	case ir.Cond:
		g.choose(n.Kids, dst)
	case ir.Do:
		for _, step := range n.Kids[:last] {
			g.into(step, nowhere)
		}
		g.into(n.Kids[last], dst)
	case ir.And, ir.Or:
		g.shortCircuit(n, dst)
	case ir.Loop:
		n.Target.Head, g.closed = len(g.proto.Code), false
		g.payForLength(n.Target.Size)
		g.into(n.Kids[0], dst)
	case ir.Recur:
		g.assign(n)
		g.emit(op.Loop, g.distanceTo(n.Target.Head), 0, 0, value.Nil)
	case ir.For:
		g.collect(n, dst)
	case ir.Try:
		g.try(n, dst)
	}
}

func (g *generator) choose(clauses []*ir.Node, dst int) {
	var done jumps
	for ; len(clauses) > 1; clauses = clauses[2:] {
		if dst == nowhere && len(clauses) == 3 && g.guard(clauses[0], clauses[1], clauses[2]) {
			g.land(done)
			return
		}
		next := g.branch(0, clauses[0], false)
		if !g.closed {
			g.into(clauses[1], dst)
		}
		done = g.always(done)
		if next == 0 {
			g.land(done)
			return
		}
		g.land(next)
	}
	g.into(clauses[0], dst)
	g.land(done)
}

// guard emits an if whose value is not needed, if one of its ways does nothing or only breaks.
func (g *generator) guard(test, yes, no *ir.Node) bool {
	isSlight := func(n *ir.Node) bool { return n.Kind == ir.Const || n.Kind == ir.Break }
	truth := false
	if yes.Kind == ir.Break || !isSlight(no) {
		yes, no, truth = no, yes, true
	}
	if !isSlight(no) {
		return false
	}
	var skip jumps
	if no.Kind == ir.Break {
		no.Target.Head = int(g.branch(jumps(no.Target.Head), test, truth))
	} else {
		skip = g.branch(0, test, truth)
	}
	if !g.closed {
		g.into(yes, nowhere)
	}
	g.land(skip)
	return true
}

// branch adds to list the jumps that are taken when n's truth is the given one.
func (g *generator) branch(list jumps, n *ir.Node, truth bool) jumps {
	if g.closed || g.Err != nil {
		return list
	}
	top, outer := g.top, g.at
	g.at = n
	defer func() { g.top, g.at = top, outer }()
	last := len(n.Kids) - 1
	switch {
	case n.Kind == ir.Const:
		if n.Value.Truthy() == truth {
			return g.always(list)
		}
		return list
	case isTest(n) && n.Builtin.Inline.Op == op.If:
		return g.branch(list, n.Kids[0], !truth)
	case n.Kind == ir.Or && truth, n.Kind == ir.And && !truth:
		for _, kid := range n.Kids {
			list = g.branch(list, kid, truth)
		}
		return list
	case n.Kind == ir.Or, n.Kind == ir.And:
		var decided jumps
		for _, kid := range n.Kids[:last] {
			decided = g.branch(decided, kid, !truth)
		}
		list = g.branch(list, n.Kids[last], truth)
		g.land(decided)
		return list
	case n.Kind == ir.Do:
		for _, step := range n.Kids[:last] {
			g.into(step, nowhere)
		}
		return g.branch(list, n.Last(), truth)
	case isTest(n):
		return g.test(list, n, truth)
	case n.Kind == ir.Builtin && n.Builtin.Inline.Opposite:
		return g.test(list, n, !truth)
	case truth:
		return g.jump(list, op.If, g.operand(n), 0, value.Nil)
	}
	return g.jump(list, op.Unless, g.operand(n), 0, value.Nil)
}

func (g *generator) test(list jumps, n *ir.Node, truth bool) jumps {
	code := n.Builtin.Inline.Op
	b, c, k := g.operands(n)
	if !truth {
		return g.jump(list, code, b, c, k)
	}
	for _, pair := range [...][2]op.Code{{op.IfEqual, op.UnlessEqual}, {op.IfNil, op.UnlessNil}} {
		if code == pair[0] || code == pair[1] {
			return g.jump(list, pair[0]+pair[1]-code, b, c, k)
		}
	}
	skip := g.jump(0, code, b, c, k) // because of NaN, an order has no opposite
	list = g.always(list)
	g.land(skip)
	return list
}

// isBoolean reports whether n is always true or false.
func isBoolean(n *ir.Node) bool {
	return isTest(n) || (n.Kind == ir.And || n.Kind == ir.Or) && ir.All(n.Kids, isTest)
}

// shortCircuit computes the value of an and or an or.
func (g *generator) shortCircuit(n *ir.Node, dst int) {
	decisive, code, last := n.Kind == ir.Or, op.And, len(n.Kids)-1
	if decisive {
		code = op.Or
	}
	var done, decided jumps
	for _, kid := range n.Kids[:last] {
		switch top := g.top; {
		case g.closed:
		case isBoolean(kid):
			decided = g.branch(decided, kid, decisive)
		case dst == result:
			g.most = max(g.most, top+1)
			done, g.top = g.jump(done, code, g.operand(kid), offset(top), value.Nil), top
		default:
			done, g.top = g.jump(done, code, g.operand(kid), offset(dst), value.Nil), top
		}
	}
	if !g.closed {
		g.into(n.Kids[last], dst)
	}
	if decided != 0 {
		done = g.always(done)
		g.land(decided)
		g.into(g.Const(value.Bool(decisive)), dst)
	}
	g.land(done)
	if dst == result && done != 0 {
		g.emit(op.Return, 0, g.link(), offset(g.top), value.Nil)
	}
}

// try emits the handler first, so that the body's notes can point at it.
func (g *generator) try(n *ir.Node, dst int) {
	body, top, outer := g.always(0), g.top, g.catch
	handler := int32(len(g.proto.Code))
	g.most = max(g.most, top+1)
	g.emit(op.Catch, offset(top), 0, 0, value.Nil)
	n.Var.Register = top
	g.claim(top + 1)
	g.into(n.Kids[1], dst)
	done := g.always(0)

	g.land(body)
	g.top, g.catch = top, handler
	g.into(n.Kids[0], dst)
	g.catch = outer
	g.land(done)
}
