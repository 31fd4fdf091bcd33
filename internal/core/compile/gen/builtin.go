package gen

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// maxChain bounds the arguments of a call such as (+ a b c) that is computed two at a time.
const maxChain = 8

// isInline reports whether a call of a builtin has an instruction of its own.
func isInline(n *ir.Node) bool {
	if n.Kind != ir.Builtin || n.Owned {
		return false
	}
	in, args := &n.Builtin.Inline, len(n.Kids)
	return args > 0 && args == in.Args && !in.Opposite || in.Chains && 2 < args && args <= maxChain
}

// isTest reports whether that instruction is a jump.
func isTest(n *ir.Node) bool { return isInline(n) && n.Builtin.Inline.Op.Jumps() }

func (g *generator) builtin(n *ir.Node, dst int32) {
	switch b := n.Builtin; {
	case !isInline(n):
		g.invoke(n, dst)
	case b.Inline.Op == op.Get && isSiteKey(n.Kids[1]):
		g.emit(op.Field, dst, g.operand(n.Kids[0]), 0, g.site(n.Kids[1].Value))
	case len(n.Kids) > 2:
		last := len(n.Kids) - 1
		leading := ir.Node{Kind: ir.Builtin, At: n.At, Builtin: b, Kids: n.Kids[:last]}
		left := g.operand(&leading)
		c, k := g.right(n.Kids[last])
		g.emit(b.Inline.Op, dst, left, c, k)
	default:
		left, c, k := g.operands(n)
		g.emit(b.Inline.Op, dst, left, c, k)
	}
}

func isSiteKey(n *ir.Node) bool {
	return n.Kind == ir.Const && n.Value.IsName() && n.Value.Len() <= value.MaxSiteKey
}

// operands computes the arguments of a builtin that has an instruction of its own.
func (g *generator) operands(n *ir.Node) (b, c int32, k value.Value) {
	in, left := &n.Builtin.Inline, n.Kids[0]
	if len(n.Kids) == 1 {
		return g.operand(left), bytecode.Immediate, value.Int(in.Right)
	}
	right := n.Kids[1]
	if left.Kind == ir.Const && (in.Op == op.UnlessEqual || in.Op == op.IfEqual) {
		left, right = right, left
	}
	b = g.operand(left)
	c, k = g.right(right)
	return b, c, k
}

// invoke emits a plain call of a builtin.
func (g *generator) invoke(n *ir.Node, dst int32) {
	b, code := n.Builtin, op.Builtin
	switch {
	case b.Edit != nil && len(n.Kids) > 0:
		code = op.Edit
		if n.Owned {
			b = b.Storing
		}
	case n.Owned:
		code = op.Part
	}
	start, length := g.pushAll(n.Kids)
	g.emit(code, dst, start, length, value.Static(b))
}
