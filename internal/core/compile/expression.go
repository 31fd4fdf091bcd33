package compile

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/value"
)

// into computes n into a register, or as the result. It writes dst last of all,
// so dst may be a variable that n reads, or the first free register.
func (g *generator) into(n *node, dst int) {
	if g.err != nil {
		return
	}
	top, outer := g.top, g.at
	g.at = n
	switch {
	case n.kind >= sequence && !n.share, n.kind == test, n.kind == not:
		g.control(n, dst)
	case dst == result:
		c, k := g.right(n)
		g.emit(bytecode.Return, 0, offset(g.self+1), c, k)
	default:
		g.compute(n, dst)
		if n.release {
			byPosition := int32(0)
			if n.byPosition() {
				byPosition = 1
			}
			g.emit(bytecode.Release, offset(n.kids[0].v.register), offset(dst), byPosition, value.Nil)
		}
		if n.share && (n.kind != local || n.v.outer != nil) {
			g.emit(bytecode.Share, offset(dst), 0, 0, value.Nil)
		}
	}
	g.top, g.at = top, outer
}

func (g *generator) compute(n *node, register int) {
	dst := offset(register)
	switch n.kind {
	case constant:
		g.emit(bytecode.Const, dst, 0, 0, g.keep(n.value))
	case local:
		if n.v.outer != nil {
			g.emit(bytecode.Capture, dst, offset(g.self), int32(n.v.register), value.Nil)
		} else {
			g.move(dst, g.operand(n))
		}
	case load:
		g.emit(n.op, dst, 0, n.number, g.key(n))
	case operation:
		b, c, k := g.operands(n)
		g.emit(n.op, dst, b, c, k)
	case gather:
		start, length := g.pushAll(n.kids)
		if n.reload {
			g.move(start, offset(n.kids[0].v.register))
		}
		if n.op == bytecode.Record {
			g.keep(n.value)
		}
		g.emit(n.op, dst, start, length, n.value)
	case call:
		g.move(dst, g.call(n))
	case closure:
		code := g.keep(g.generate(n.fn, g.proto.Origin))
		if start, length := g.captures(n.fn); length > 0 {
			g.emit(bytecode.Closure, dst, start, length, code)
		} else {
			g.emit(bytecode.Const, dst, 0, 0, code)
		}
	default:
		g.control(n, register)
	}
}

// key returns the constant of an instruction that reads by name. A site makes the next read quick.
func (g *generator) key(n *node) value.Value {
	if n.op == bytecode.Field || n.op == bytecode.Data {
		return value.Static(&value.Site{Key: g.keep(n.value)})
	}
	return n.value
}

// operands computes the kids of an operation or test.
func (g *generator) operands(n *node) (b, c int32, k value.Value) {
	b = g.operand(n.kids[0])
	if len(n.kids) == 1 {
		return b, 0, g.key(n)
	}
	c, k = g.right(n.kids[1])
	return b, c, k
}

// captures puts what fn captures in a row of registers, unless it lies in one already.
func (g *generator) captures(fn *function) (start, length int32) {
	for i, n := range fn.captures {
		if n.share || n.v.outer != nil || n.v.register != fn.captures[0].v.register+i {
			return g.pushAll(fn.captures)
		}
		start = offset(fn.captures[0].v.register)
	}
	return start, offset(len(fn.captures))
}

// call returns the register in which the result is left.
func (g *generator) call(n *node) int32 {
	callee, args := n.kids[0], n.kids[1:]
	g.most = max(g.most, g.top+2)
	switch {
	case callee.kind == load && callee.op == bytecode.Global:
		start, length := g.pushAll(args)
		g.emit(bytecode.CallGlobal, start, length, callee.number, callee.value)
		return start
	case callee.kind <= load:
		// With the function after its arguments, the result lands in the first free register.
		start, length := g.pushAll(args)
		g.emit(bytecode.Call, start, length, g.operand(callee), value.Nil)
		return start
	}
	f := g.operand(callee)
	start, length := g.pushAll(args)
	g.emit(bytecode.Call, start, length, f, value.Nil)
	return start
}

// statement runs n for its effect. A binding keeps its register.
func (g *generator) statement(n *node) {
	top, outer := g.top, g.at
	g.at = n
	switch {
	case n.kind == constant:
	case n.kind == bind:
		n.v.register = g.push(n.kids[0])
		top++
	case n.kind == refill:
		if start, length := g.captures(n.kids[0].fn); length > 0 {
			g.emit(bytecode.Refill, offset(n.v.register), start, length, value.Nil)
		}
	case n.kind == sequence:
		for _, kid := range n.kids {
			g.statement(kid)
		}
	case n.kind != store:
		g.push(n)
	case n.op == bytecode.Move:
		g.into(n.kids[0], n.v.register)
	case n.op == bytecode.Options:
		g.emit(n.op, offset(n.v.register), offset(n.v.register), bytecode.Immediate, value.Nil)
	case n.op == bytecode.Collect:
		g.emit(n.op, offset(n.v.register), g.operand(n.kids[0]), 0, value.Nil)
	default:
		g.emit(n.op, 0, g.operand(n.kids[0]), n.number, value.Nil)
	}
	g.top, g.at = top, outer
}
