package gen

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// Long code without calls must not run long between two looks at the clock. A body of
// more than freeNodes pays for its length, and a shorter one is spared the instruction.
const freeNodes, nodesPerStep = 32, 8

func (g *generator) statement(n *ir.Node) {
	switch n.Kind {
	case ir.Bind:
		n.Var.Register = g.push(n.Kids[0])
	case ir.Set:
		g.assign(n)
	case ir.Define:
		g.emit(op.Define, 0, g.operand(n.Kids[0]), n.Slot, value.Nil)
	case ir.Collect:
		g.emit(op.Collect, offset(n.Var.Register), g.operand(n.Kids[0]), 0, value.Nil)
		g.collecting.hasYielded = true
	case ir.Options:
		g.emit(op.Options, offset(n.Var.Register), offset(n.Var.Register), bytecode.Immediate, value.Nil)
	case ir.Refill:
		if start, length := g.captures(n.Func); length > 0 {
			g.emit(op.Refill, offset(n.Var.Register), start, length, value.Nil)
		}
	case ir.Each:
		g.each(n)
	case ir.Block:
		n.Target.Head = 0 // the list of jumps to its end
		g.into(n.Kids[0], nowhere)
		g.land(jumps(n.Target.Head))
	case ir.Break:
		n.Target.Head = int(g.always(jumps(n.Target.Head)))
	}
}

// assign gives the variables of a Set or a Recur their new values, as if all at once.
func (g *generator) assign(n *ir.Node) {
	isDirect := func(i int) bool {
		return n.Kids[i].InPlace || n.Kids[i].Kind == ir.Local && n.Kids[i].Var == n.Target.Vars[i]
	}
	pending := g.top
	for i, arg := range n.Kids {
		if isDirect(i) {
			g.into(arg, n.Target.Vars[i].Register)
		} else {
			g.push(arg)
		}
	}
	for i, v := range n.Target.Vars {
		if !isDirect(i) {
			g.move(offset(v.Register), offset(pending))
			pending++
		}
	}
}

// A collector is a For that is being emitted.
type collector struct {
	hasYielded bool  // its Collect has been
	loops      []int // the Next of each loop around that, whose source may be a stream
}

func (g *generator) collect(n *ir.Node, dst int) {
	outer, c := g.collecting, collector{}
	g.collecting = &c
	n.Var.Register = g.push(g.Const(value.EmptyVector))
	g.into(n.Kids[0], nowhere)
	g.collecting = outer
	if len(c.loops) > 0 && !n.Target.IsEager {
		for _, at := range c.loops {
			in := &g.proto.Code[at]
			in.C = bytecode.NextOperand(len(g.proto.Code)-at, in.Lends())
		}
		g.emit(op.Collected, offset(n.Var.Register), g.link(), 0, value.Nil)
	}
	g.into(g.Use(n.Var, n.At), dst)
}

// each emits a loop with its test at the end. Three registers in a row hold the source, the position and the item.
func (g *generator) each(n *ir.Node) {
	source := offset(g.top)
	stride := g.open(n.Kids[0])
	if fills := n.Target.Fills; fills != nil {
		g.emit(op.Room, offset(fills.Register), source, 0, stride)
	}
	start := g.always(0)
	head := len(g.proto.Code)
	n.Var.Register, g.closed = g.top, false
	g.claim(g.top + 1)
	g.payForLength(n.Target.Size)
	c := g.collecting
	mayYield := c != nil && !c.hasYielded
	g.into(n.Kids[1], nowhere)

	g.top--
	g.land(start)
	if mayYield && c.hasYielded && n.Kids[0].Builtin.Stage != eval.Range {
		c.loops = append(c.loops, len(g.proto.Code))
	}
	code := op.Next
	if n.Target.Entries {
		code = op.NextEntry
	}
	g.emit(code, g.distanceTo(head), source, bytecode.NextOperand(0, n.Target.Lends || n.Target.Entries), stride)
}

// open pushes the source of a loop and its first position, and returns how far that moves each time.
func (g *generator) open(source *ir.Node) value.Value {
	args, stride := source.Kids, value.Int(1)
	if len(args) == 3 && args[2].Kind == ir.Const && args[2].Value.IsInt() && args[2].Value.Int() != 0 {
		stride = args[2].Value
	} else if len(args) == 3 || source.Builtin.Stage != eval.Range {
		g.push(source)
		g.push(g.Const(value.Int(0)))
		return stride
	}
	outer := g.at
	g.at = source
	first := offset(g.top)
	if len(args) == 1 {
		g.push(g.Const(value.Int(0)))
	}
	g.pushAll(args[:min(len(args), 2)])
	g.emit(op.Range, 0, first, int32(len(args)), stride)
	g.at = outer
	return stride
}

func (g *generator) payForLength(nodes int) {
	if nodes > freeNodes {
		g.emit(op.Pay, 0, 0, int32(nodes/nodesPerStep), value.Nil)
	}
}

func (g *generator) distanceTo(index int) int32 {
	return int32(index-len(g.proto.Code)) * bytecode.InstrSize
}
