package compile

import (
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A generator emits the code of one function.
type generator struct {
	*parser
	proto  *bytecode.Proto
	top    int // the first free register
	most   int
	self   int // the register of the running function; its link is next
	at     *node
	catch  int32
	closed bool // nothing can reach the next instruction
}

// result, as a destination, returns the value from the function.
const result = -1

// generate compiles fn. It returns the function, or just its code if it has captures.
func (p *parser) generate(fn *function, origin *bytecode.Origin) value.Value {
	p.charge(bytecode.ProtoSize + len(fn.text))
	proto := &bytecode.Proto{Body: bytecode.Body{Name: fn.name, Text: fn.text, Origin: origin, Index: fn.index, Captures: len(fn.captures)}}
	proto.Object, p.parts.Protos[fn.index] = proto, proto
	g := generator{parser: p, proto: proto}
	for i := range fn.arities {
		g.arity(&fn.arities[i])
	}
	first := &fn.arities[0]
	proto.Params, proto.Frame, proto.Folds = offset(len(first.params)), offset(g.most+bytecode.Scratch), first.folds()
	if first.rest {
		proto.Params = -1
	}
	switch {
	case p.err != nil:
		return value.Nil
	case g.most > bytecode.MaxRegisters:
		p.stop(fault.New(fault.SourceTooLarge, "a function needs more than %d values at once", bytecode.MaxRegisters))
	case !proto.Verify():
		p.stop(fault.New(fault.Internal, "internal error: the compiler made unsafe code"))
	}
	proto.Entry = &proto.Code[0]
	if len(fn.captures) > 0 {
		return proto.Value()
	}
	closure, _ := p.h.MakeClosure(&proto.Box, 0)
	return closure
}

func (g *generator) arity(a *arity) {
	entry := bytecode.Arity{Params: len(a.params), Rest: a.rest, Entry: len(g.proto.Code)}
	if a.rest {
		entry.Params--
	}
	g.proto.Arities = append(g.proto.Arities, entry)
	g.self, g.at, g.closed = len(a.params), a.body, false
	a.self.register = g.self
	g.claim(g.self + 2)
	for i, v := range a.params {
		v.register = i
		if v.bit != 0 {
			g.emit(bytecode.Share, offset(i), 0, 0, value.Nil)
		}
	}
	settle(a.body, 0)
	g.into(a.body, result)
}

func offset(register int) int32 { return int32(register) * value.Size }

// claim sets the first free register.
func (g *generator) claim(top int) { g.top, g.most = top, max(g.most, top) }

func (g *generator) emit(op bytecode.Op, a, b, c int32, k value.Value) {
	proto := g.proto
	g.charge(bytecode.CodeSize)
	if len(proto.Code) == cap(proto.Code) {
		more := max(8, len(proto.Code)/4)
		proto.Code, proto.Notes = slices.Grow(proto.Code, more), slices.Grow(proto.Notes, more)
	}
	proto.Code = append(proto.Code, bytecode.NewInstr(op, g.top, a, b, c, k))
	proto.Notes = append(proto.Notes, bytecode.Note{Builtin: g.at.builtin, Offset: g.at.at, Catch: g.catch})
	g.closed = op == bytecode.Return || op == bytecode.Loop || op == bytecode.Jump
}

// keep returns a constant, which the heap walk will find in the function.
func (g *generator) keep(k value.Value) value.Value {
	if kind := k.Kind(); kind > value.KindFloat && kind != value.KindBuiltin {
		g.charge(bytecode.ConstantSize)
		g.proto.Constants = append(g.proto.Constants, k)
	}
	return k
}

// jumps is a list of jumps to one place that is yet to come. It is the index of
// the last one plus 1, and each jump's operand holds the rest of the list.
type jumps int32

// jump emits a forward jump, and adds it to list.
func (g *generator) jump(list jumps, op bytecode.Op, b, c int32, k value.Value) jumps {
	if g.closed {
		return list
	}
	g.emit(op, int32(list), b, c, k)
	return jumps(len(g.proto.Code))
}

func (g *generator) always(list jumps) jumps { return g.jump(list, bytecode.Jump, 0, 0, value.Nil) }

// land points a list of jumps at the next instruction.
func (g *generator) land(list jumps) {
	for list != 0 {
		in := &g.proto.Code[list-1]
		list, in.A = jumps(in.A), int32(len(g.proto.Code)-int(list-1))*bytecode.InstrSize
		g.closed = false
	}
}

// push computes n into a new register.
func (g *generator) push(n *node) int {
	r := g.top
	g.most = max(g.most, r+1)
	g.into(n, r)
	g.claim(r + 1)
	return r
}

// pushAll computes nodes into a row of new registers, and returns where it starts and its length.
func (g *generator) pushAll(nodes []*node) (start, length int32) {
	start = offset(g.top)
	for _, n := range nodes {
		g.push(n)
	}
	return start, offset(len(nodes))
}

// operand returns a register that holds n: its own, if it is a local.
func (g *generator) operand(n *node) int32 {
	if n.kind != local || n.v.outer != nil {
		return offset(g.push(n))
	}
	if n.lent && n.share {
		g.emit(bytecode.Lend, offset(n.v.register), 0, 0, value.Nil)
	} else if n.share {
		g.emit(bytecode.Share, offset(n.v.register), 0, 0, value.Nil)
	}
	return offset(n.v.register)
}

// right returns n as a right operand.
func (g *generator) right(n *node) (int32, value.Value) {
	if n.kind == constant {
		return bytecode.Immediate, g.keep(n.value)
	}
	return g.operand(n), value.Nil
}

func (g *generator) move(to, from int32) {
	if to != from {
		g.emit(bytecode.Move, to, from, 0, value.Nil)
	}
}
