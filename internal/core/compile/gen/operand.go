package gen

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// push computes n into a new register.
func (g *generator) push(n *ir.Node) int {
	r := g.top
	g.most = max(g.most, r+1)
	g.into(n, r)
	g.claim(r + 1)
	return r
}

// pushAll computes nodes into a row of new registers, and returns where it starts and its length.
func (g *generator) pushAll(nodes []*ir.Node) (start, length int32) {
	first := g.top
	for _, n := range nodes {
		if n.Late {
			n = g.Nil() // the heap walk must not find what the register held before
		}
		g.push(n)
	}
	for i, n := range nodes {
		if n.Late {
			g.into(n, first+i)
		}
	}
	return offset(first), offset(len(nodes))
}

// inRegister reports whether n is a variable that has a register.
func inRegister(n *ir.Node) bool { return n.Kind == ir.Local && n.Var.Outer == nil }

// operand returns a register that holds n: its own, if it is a variable.
func (g *generator) operand(n *ir.Node) int32 {
	if !inRegister(n) || n.Share {
		return offset(g.push(n))
	}
	g.drop(n.Drops, offset(n.Var.Register))
	return offset(n.Var.Register)
}

// right returns n as a right operand.
func (g *generator) right(n *ir.Node) (int32, value.Value) {
	if n.Kind == ir.Const {
		return bytecode.Immediate, g.keep(n.Value)
	}
	return g.operand(n), value.Nil
}

func (g *generator) move(to, from int32) {
	if to != from {
		g.emit(op.Move, to, from, 0, value.Nil)
	}
}

// drop makes variables give up their claims. The conditions come first, since they may ask about those.
func (g *generator) drop(drops *ir.Drop, subject int32) {
	for d := drops; d != nil; d = d.Next {
		of := subject
		if d.Of != nil {
			of = offset(d.Of.Register)
		}
		if d.When != op.Always {
			g.emit(op.Drop, offset(d.Var.Register), of, int32(d.When), value.Nil)
		}
	}
	for d := drops; d != nil; d = d.Next {
		if d.When == op.Always {
			g.emit(op.Share, offset(d.Var.Register), offset(d.Var.Register), 0, value.Nil)
		}
	}
}
