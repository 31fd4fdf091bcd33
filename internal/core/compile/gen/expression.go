package gen

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// into computes n into a register, or as the result. It writes dst last of all,
// so dst may be a variable that n reads, or the first free register.
func (g *generator) into(n *ir.Node, dst int) {
	if g.Err != nil {
		return
	}
	top, outer := g.top, g.at
	g.at = n
	switch {
	case n.Kind >= ir.Bind:
		g.statement(n)
		if n.Kind == ir.Bind { // which keeps its register
			top++
		}
	case dst == nowhere && n.Kind == ir.Const:
	case dst == nowhere && (n.Kind < ir.Do || n.Kind == ir.And || n.Kind == ir.Or):
		g.push(n)
	case n.Kind >= ir.Do || isTest(n):
		g.control(n, dst)
	case dst == result:
		c, k := g.right(n)
		g.emit(op.Return, 0, g.link(), c, k)
	case inRegister(n):
		g.drop(n.Drops, offset(n.Var.Register))
		g.copy(n, offset(dst), offset(n.Var.Register))
	case n.Drops != nil: // which may be of the variable whose register dst is
		g.most = max(g.most, top+1)
		g.compute(n, offset(top))
		g.claim(top + 1)
		g.drop(n.Drops, offset(top))
		g.copy(n, offset(dst), offset(top))
	default:
		g.compute(n, offset(dst))
		g.copy(n, offset(dst), offset(dst))
	}
	g.top, g.at = top, outer
}

// copy puts the value of n where it belongs.
func (g *generator) copy(n *ir.Node, to, from int32) {
	if n.Share {
		g.emit(op.Share, to, from, 0, value.Nil)
	} else {
		g.move(to, from)
	}
}

var loads = [...]op.Code{
	ir.Global: op.Global, ir.Optional: op.GlobalOrNil, ir.Defined: op.Defined, ir.Recent: op.Recent, ir.Member: op.Member,
}

func (g *generator) compute(n *ir.Node, dst int32) {
	switch n.Kind {
	case ir.Const:
		g.emit(op.Const, dst, 0, 0, g.keep(n.Value))
	case ir.Local:
		g.emit(op.Capture, dst, offset(g.self), int32(n.Var.Register), value.Nil)
	case ir.Data:
		g.emit(op.Data, dst, 0, 0, g.site(n.Value))
	case ir.Builtin:
		g.builtin(n, dst)
	case ir.Call:
		g.move(dst, g.call(n))
	case ir.Vector:
		g.literal(op.Vector, n, dst)
	case ir.Record:
		g.literal(op.Record, n, dst)
	case ir.Closure:
		g.closure(n.Func, dst)
	default:
		g.emit(loads[n.Kind], dst, 0, n.Slot, n.Value)
	}
}

// site returns the constant of an instruction that reads by name, which makes the next read quick.
func (g *generator) site(name value.Value) value.Value {
	return value.Static(&value.Site{Key: g.keep(name)})
}

func (g *generator) literal(code op.Code, n *ir.Node, dst int32) {
	start, length := g.pushAll(n.Kids)
	g.emit(code, dst, start, length, g.keep(n.Value))
	if n.Owned {
		g.emit(op.Claim, dst, 0, 0, value.Nil)
	}
}

func (g *generator) closure(fn *ir.Function, dst int32) {
	code := g.keep(function(g.Builder, fn, g.proto.Origin, g.parts))
	if start, length := g.captures(fn); length > 0 {
		g.emit(op.Closure, dst, start, length, code)
	} else {
		g.emit(op.Const, dst, 0, 0, code)
	}
}

// captures puts what fn captures in a row of registers, unless it lies in one already.
func (g *generator) captures(fn *ir.Function) (start, length int32) {
	for i, n := range fn.Captures {
		if !inRegister(n) || n.Drops != nil || n.Var.Register != fn.Captures[0].Var.Register+i {
			return g.pushAll(fn.Captures)
		}
		start = offset(fn.Captures[0].Var.Register)
	}
	return start, offset(len(fn.Captures))
}

// call returns the register in which the result is left.
func (g *generator) call(n *ir.Node) int32 {
	callee, args := n.Kids[0], n.Kids[1:]
	code, ofGlobal := op.Call, op.CallGlobal
	if n.Owned {
		code, ofGlobal = op.HandOver, op.HandOverGlobal
	}
	g.most = max(g.most, g.top+2)
	switch {
	case callee.Kind == ir.Global:
		start, length := g.pushAll(args)
		g.emit(ofGlobal, start, length, callee.Slot, callee.Value)
		return start
	case callee.Kind == ir.Local || callee.Kind.IsLoad():
		// With the function after its arguments, the result lands in the first free register.
		start, length := g.pushAll(args)
		g.emit(code, start, length, g.operand(callee), value.Nil)
		return start
	}
	f := g.operand(callee)
	start, length := g.pushAll(args)
	g.emit(code, start, length, f, value.Nil)
	return start
}
