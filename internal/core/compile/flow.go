package compile

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/value"
)

// Long code without calls must not run long between two looks at the clock. A body of
// more than freeNodes pays for its length, and a shorter one is spared the instruction.
const freeNodes, nodesPerStep = 32, 8

// control computes a node that jumps.
func (g *generator) control(n *node, dst int) {
	last := len(n.kids) - 1
	switch n.kind {
	case test, not:
		g.choose([]*node{n, g.constant(value.True), g.constant(value.False)}, dst)
	case cond:
		g.choose(n.kids, dst)
	case sequence:
		for _, step := range n.kids[:last] {
			g.statement(step)
		}
		g.into(n.kids[last], dst)
	case and, or:
		g.shortCircuit(n, dst)
	case repeat:
		n.loop.head, g.closed = len(g.proto.Code), false
		if n.loop.size > freeNodes {
			g.emit(bytecode.Pay, 0, 0, int32(n.loop.size/nodesPerStep), value.Nil)
		}
		g.into(n.kids[0], dst)
	case recur:
		g.recur(n)
	case try:
		g.try(n, dst)
	}
}

func (g *generator) choose(clauses []*node, dst int) {
	var done jumps
	for ; len(clauses) > 1; clauses = clauses[2:] {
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

// branch adds to list the jumps that are taken when n's truth is the given one.
func (g *generator) branch(list jumps, n *node, truth bool) jumps {
	if g.closed || g.err != nil {
		return list
	}
	top, outer := g.top, g.at
	g.at = n
	defer func() { g.top, g.at = top, outer }()
	last := len(n.kids) - 1
	switch {
	case n.kind == constant:
		if n.value.Truthy() == truth {
			return g.always(list)
		}
		return list
	case n.kind == not:
		return g.branch(list, n.kids[0], !truth)
	case n.kind == or && truth, n.kind == and && !truth:
		for _, kid := range n.kids {
			list = g.branch(list, kid, truth)
		}
		return list
	case n.kind == or, n.kind == and:
		var decided jumps
		for _, kid := range n.kids[:last] {
			decided = g.branch(decided, kid, !truth)
		}
		list = g.branch(list, n.kids[last], truth)
		g.land(decided)
		return list
	case n.kind == test:
		return g.test(list, n, truth)
	case n.kind == gather && n.builtin != nil && n.builtin.Name == "seq": // the items of a map, set or text need not be listed
		return g.test(list, &node{op: bytecode.UnlessEmpty, kids: n.kids}, !truth)
	case truth:
		return g.jump(list, bytecode.If, g.operand(n), 0, value.Nil)
	}
	return g.jump(list, bytecode.Unless, g.operand(n), 0, value.Nil)
}

func (g *generator) test(list jumps, n *node, truth bool) jumps {
	b, c, k := g.operands(n)
	if !truth {
		return g.jump(list, n.op, b, c, k)
	}
	for _, pair := range [...][2]bytecode.Op{{bytecode.IfEqual, bytecode.UnlessEqual}, {bytecode.IfNil, bytecode.UnlessNil}} {
		if n.op == pair[0] || n.op == pair[1] {
			return g.jump(list, pair[0]+pair[1]-n.op, b, c, k)
		}
	}
	skip := g.jump(0, n.op, b, c, k) // because of NaN, an order has no opposite
	list = g.always(list)
	g.land(skip)
	return list
}

// isBoolean reports whether n is always true or false.
func isBoolean(n *node) bool {
	isTest := func(n *node) bool { return n.kind == test || n.kind == not }
	return isTest(n) || (n.kind == and || n.kind == or) && all(n.kids, isTest)
}

// shortCircuit computes the value of an and or an or.
func (g *generator) shortCircuit(n *node, dst int) {
	decisive, op, last := n.kind == or, bytecode.And, len(n.kids)-1
	if decisive {
		op = bytecode.Or
	}
	var done, decided jumps
	for _, kid := range n.kids[:last] {
		switch top := g.top; {
		case g.closed:
		case isBoolean(kid):
			decided = g.branch(decided, kid, decisive)
		case dst == result:
			g.most = max(g.most, top+1)
			done, g.top = g.jump(done, op, g.operand(kid), offset(top), value.Nil), top
		default:
			done, g.top = g.jump(done, op, g.operand(kid), offset(dst), value.Nil), top
		}
	}
	if !g.closed {
		g.into(n.kids[last], dst)
	}
	if decided != 0 {
		done = g.always(done)
		g.land(decided)
		g.into(g.constant(value.Bool(decisive)), dst)
	}
	g.land(done)
	if dst == result && done != 0 {
		g.emit(bytecode.Return, 0, offset(g.self+1), offset(g.top), value.Nil)
	}
}

func (g *generator) recur(n *node) {
	pending := g.top
	for i, arg := range n.kids {
		switch v := n.loop.vars[i]; {
		case arg.last, arg.kind == local && arg.v == v:
			g.into(arg, v.register)
		default:
			g.push(arg)
		}
	}
	for i, arg := range n.kids {
		if v := n.loop.vars[i]; !arg.last && (arg.kind != local || arg.v != v) {
			g.move(offset(v.register), offset(pending))
			pending++
		}
	}
	g.emit(bytecode.Loop, int32(n.loop.head-len(g.proto.Code))*bytecode.InstrSize, 0, 0, value.Nil)
}

// try emits the handler first, so that the body's notes can point at it.
func (g *generator) try(n *node, dst int) {
	body, top, outer := g.always(0), g.top, g.catch
	handler := int32(len(g.proto.Code))
	g.emit(bytecode.Catch, offset(top), 0, 0, value.Nil)
	n.v.register = top
	g.claim(top + 1)
	g.into(n.kids[1], dst)
	done := g.always(0)

	g.land(body)
	g.top, g.catch = top, handler
	g.into(n.kids[0], dst)
	g.catch = outer
	g.land(done)
}
