// Package gen turns the tree into bytecode.
//
// It hands out registers like a stack: a binding or an operand takes the first
// free one, until the expression that needs it is done. So each instruction knows
// exactly which are in use, which is what lets the heap be measured anywhere.
//
// An expression is computed into a destination (expression.go), or as a
// condition into jumps (flow.go). A call of a builtin becomes an instruction of
// its own where the builtin's declaration names one (builtin.go). The code of
// each function is verified before it is let out, since the machine checks nothing.
package gen

import (
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// A generator emits the code of one function.
type generator struct {
	*ir.Builder
	parts  *bytecode.Parts
	proto  *bytecode.Proto
	top    int // the first free register
	most   int
	self   int // the register of the running function; its link is next
	at     *ir.Node
	catch  int32
	calls  map[*ir.Function]*bytecode.Inlined
	closed bool // nothing can reach the next instruction

	collecting *collector // of the innermost For
}

// Two destinations are no registers.
const (
	result  = -1 // the value is returned from the function
	nowhere = -2 // it is not needed
)

// Program puts the code of main, and of the functions inside it, in parts.
func Program(b *ir.Builder, main *ir.Function, source *fault.Source, parts *bytecode.Parts) {
	origin := &bytecode.Origin{Source: source}
	origin.Object = origin
	parts.Main = function(b, main, origin, parts)
}

// function returns fn as a value, or just its code if it has captures.
func function(b *ir.Builder, fn *ir.Function, origin *bytecode.Origin, parts *bytecode.Parts) value.Value {
	b.Charge(bytecode.ProtoSize + len(fn.Text))
	proto := &bytecode.Proto{Body: bytecode.Body{
		Name: fn.Name, Text: fn.Text, Origin: origin, Index: fn.Index, Captures: len(fn.Captures), Gives: fn.Gives,
		IsQuiet: fn.Done && !fn.Effects,
	}}
	proto.Object, parts.Protos[fn.Index] = proto, proto
	g := generator{Builder: b, parts: parts, proto: proto}
	g.arities(fn)
	first := &fn.Arities[0]
	proto.Params, proto.Frame = offset(len(first.Params)), offset(g.most+bytecode.Scratch)
	if first.Rest {
		proto.Params = -1
	}
	g.verify()
	if b.Err != nil {
		return value.Nil
	}
	proto.Entry = &proto.Code[0]
	if len(fn.Captures) > 0 {
		return proto.Value()
	}
	closure, _ := b.Heap.MakeClosure(&proto.Box, 0)
	return closure
}

// A draft is where code is written until its length is known.
type draft struct {
	code      [128]bytecode.Instr
	notes     [128]bytecode.Note
	constants [32]value.Value
}

var drafts = sync.Pool{New: func() any { return new(draft) }}

func (g *generator) arities(fn *ir.Function) {
	d, p := drafts.Get().(*draft), g.proto
	p.Code, p.Notes, p.Constants = d.code[:0], d.notes[:0], d.constants[:0]
	for i := range fn.Arities {
		g.arity(&fn.Arities[i])
	}
	p.Code, p.Notes, p.Constants = slices.Clone(p.Code), slices.Clone(p.Notes), slices.Clone(p.Constants)
	drafts.Put(d)
}

func (g *generator) verify() {
	switch {
	case g.Err != nil:
	case g.most > bytecode.MaxRegisters:
		g.Stop(fault.New(fault.SourceTooLarge, "a function needs more than %d values at once", bytecode.MaxRegisters))
	case !g.proto.Verify():
		g.Stop(fault.New(fault.Internal, "internal error: the compiler made unsafe code"))
	}
}

func (g *generator) arity(a *ir.Arity) {
	entry := bytecode.Arity{Params: len(a.Params), Rest: a.Rest, Entry: len(g.proto.Code)}
	if a.Rest {
		entry.Params--
	}
	g.proto.Arities = append(g.proto.Arities, entry)
	g.self, g.at, g.closed = len(a.Params), a.Body, false
	a.Self.Register = g.self
	g.claim(g.self + 2)
	for i, v := range a.Params {
		v.Register = i
		if v.Wanted {
			g.emit(op.Accept, offset(i), g.link(), 0, value.Nil)
		}
	}
	g.payForLength(a.Size)
	g.into(a.Body, result)
}

func (g *generator) link() int32 { return offset(g.self + 1) }

func offset(register int) int32 { return int32(register) * value.Size }

// claim sets the first free register.
func (g *generator) claim(top int) { g.top, g.most = top, max(g.most, top) }

func (g *generator) emit(code op.Code, a, b, c int32, k value.Value) {
	proto := g.proto
	g.Charge(bytecode.CodeSize)
	if len(proto.Code) == cap(proto.Code) {
		more := len(proto.Code) / 2
		proto.Code, proto.Notes = slices.Grow(proto.Code, more), slices.Grow(proto.Notes, more)
	}
	proto.Code = append(proto.Code, bytecode.NewInstr(code, g.top, a, b, c, k))
	proto.Notes = append(proto.Notes, bytecode.Note{Builtin: g.at.Builtin, Offset: g.at.At, Catch: g.catch, Inlined: g.inlined(g.at.Within)})
	g.closed = code == op.Return || code == op.Loop || code == op.Jump
}

// inlined returns the call by which the code of fn comes to be here, or nil if it is our own.
func (g *generator) inlined(fn *ir.Function) *bytecode.Inlined {
	if fn == nil || fn.Caller == nil {
		return nil
	}
	if g.calls[fn] == nil {
		if g.calls == nil {
			g.calls = map[*ir.Function]*bytecode.Inlined{}
		}
		g.Charge(bytecode.InlinedSize)
		g.calls[fn] = &bytecode.Inlined{Name: fn.Name, Offset: fn.CallAt, Outer: g.inlined(fn.Caller)}
		g.proto.Inlined++
	}
	return g.calls[fn]
}

// keep returns a constant, which the heap walk will find in the function.
func (g *generator) keep(k value.Value) value.Value {
	if kind := k.Kind(); kind > value.KindFloat && kind != value.KindBuiltin {
		g.Charge(bytecode.ConstantSize)
		g.proto.Constants = append(g.proto.Constants, k)
	}
	return k
}

// jumps is a list of jumps to one place that is yet to come. It is the index of
// the last one plus 1, and each jump's operand holds the rest of the list.
type jumps int32

// jump emits a forward jump, and adds it to list.
func (g *generator) jump(list jumps, code op.Code, b, c int32, k value.Value) jumps {
	if g.closed {
		return list
	}
	g.emit(code, int32(list), b, c, k)
	return jumps(len(g.proto.Code))
}

func (g *generator) always(list jumps) jumps { return g.jump(list, op.Jump, 0, 0, value.Nil) }

// land points a list of jumps at the next instruction.
func (g *generator) land(list jumps) {
	for list != 0 {
		in := &g.proto.Code[list-1]
		list, in.A = jumps(in.A), int32(len(g.proto.Code)-int(list-1))*bytecode.InstrSize
		g.closed = false
	}
}
