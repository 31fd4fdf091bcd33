package bytecode

import (
	"iter"
	"strconv"
	"unsafe"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// A Proto is a compiled function. A closure points at its Box, which must come first.
type Proto struct {
	value.Box
	Body
}

// ProtoOf returns the code of a closure.
func ProtoOf(closure value.Value) *Proto { return (*Proto)(unsafe.Pointer(closure.Code())) }

// A Body is the part of a Proto that a session may compile again.
type Body struct {
	// Entry and Params are those of the first arity, for calls that stay in the
	// loop. Params is in bytes, or -1 if that arity takes a rest.
	Entry  *Instr
	Params int32
	Frame  int32 // bytes of registers, Scratch included
	// Gives says that the function vouches for the claim of its result.
	Gives bool
	// IsQuiet says that a call of it is sure to have no effects.
	IsQuiet bool

	Arities   []Arity
	Code      []Instr
	Notes     []Note        // one for each instruction
	Constants []value.Value // all that the instructions keep alive
	Captures  int
	Inlined   int // calls

	Name   string // for stacks; empty at the top level
	Text   string // as it prints
	Origin *Origin
	Index  int // among the functions of its Origin
}

// An Arity is one way to call a function.
type Arity struct {
	Params int // not counting the rest
	Rest   bool
	Entry  int
}

// Takes says how many arguments a accepts: "2", or "2 or more".
func (a Arity) Takes() string {
	if a.Rest {
		return strconv.Itoa(a.Params) + " or more"
	}
	return strconv.Itoa(a.Params)
}

// A Note holds what only the slow paths need to know of an instruction.
type Note struct {
	Builtin *eval.Builtin // that the instruction stands for
	Offset  int32         // in the source
	Catch   int32         // the index of its handler, or 0
	Inlined *Inlined      // nil if it is the function's own
}

// An Inlined is a call whose function's code stands in that of the caller.
type Inlined struct {
	Name   string
	Offset int32    // of the call
	Outer  *Inlined // that the call is in, if any
}

// The bytes of an instruction with its note, and of a Proto without them.
const (
	CodeSize    = 56
	InlinedSize = 32
	ProtoSize   = 256
)

// IndexOf returns the number of an instruction of p.
func (p *Proto) IndexOf(pc *Instr) int {
	return int((uintptr(unsafe.Pointer(pc)) - uintptr(unsafe.Pointer(&p.Code[0]))) / uintptr(InstrSize))
}

// NoteOf returns the note of an instruction of p.
func (p *Proto) NoteOf(pc *Instr) *Note { return &p.Notes[p.IndexOf(pc)] }

// Frames yields the calls that are under way at an instruction of p, innermost first. The last is p's own.
func (p *Proto) Frames(pc *Instr) iter.Seq[fault.Frame] {
	return func(yield func(fault.Frame) bool) {
		note := p.NoteOf(pc)
		place := fault.Place{Source: p.Origin.Source, Offset: int(note.Offset)}
		for call := note.Inlined; call != nil; call = call.Outer {
			if !yield(fault.Frame{Function: call.Name, Place: place}) {
				return
			}
			place.Offset = int(call.Offset)
		}
		yield(fault.Frame{Function: p.Name, Place: place})
	}
}

// TypeName implements value.Object.
func (*Proto) TypeName() string { return "function" }

// Print implements value.Object.
func (p *Proto) Print() (prefix, text, suffix string) { return "", p.Text, "" }

// HasEffects implements eval.Code.
func (p *Proto) HasEffects() bool { return !p.IsQuiet }

// Trace implements value.Object. A constant counts for its site too.
func (p *Proto) Trace(w *value.Walker) {
	w.Add(ProtoSize + len(p.Text) + len(p.Code)*CodeSize + p.Inlined*InlinedSize + len(p.Constants)*ConstantSize)
	w.VisitAll(p.Constants)
	w.Visit(p.Origin.Value())
}

// ConstantSize is the bytes that one of Constants adds to a Proto.
const ConstantSize = 48

// An Origin is the source that functions came from. They share its cost.
type Origin struct {
	value.Box
	Source *fault.Source
	IsOurs bool   // it stands for builtins, so an error has no place in it
	Recipe Recipe // only for a session's turn
}

// TypeName implements value.Object.
func (*Origin) TypeName() string { return "source" }

// Print implements value.Object.
func (o *Origin) Print() (prefix, text, suffix string) { return "", o.Source.Name, "" }

// Trace implements value.Object.
func (o *Origin) Trace(w *value.Walker) { w.VisitSource(o.Source) }

// Verify reports whether p keeps to its frame and its code. The loop checks
// neither, so a fault of the compiler's must be caught here.
func (p *Proto) Verify() bool {
	lastRegister := p.Frame - Scratch*value.Size
	for at := range p.Code {
		in := &p.Code[at]
		if to := at + int(in.C>>1); in.Op() == op.Next && to != at && (to >= len(p.Code) || p.Code[to].Op() != op.Collected) {
			return false
		}
		args := [...]int32{in.A, in.B, in.C}
		for i, x := range args {
			switch in.Op().Operands()[i] {
			case op.Target:
				if to := at + int(x/InstrSize); to < 0 || to >= len(p.Code) {
					return false
				}
				continue
			case op.Right:
				x = max(x, 0)
			case op.Length:
				x += args[max(i-1, 0)]
			case op.Number, op.Unused:
				continue
			}
			if x < 0 || x > lastRegister || in.Top() > lastRegister {
				return false
			}
		}
	}
	last := p.Code[len(p.Code)-1].Op()
	return last == op.Return || last == op.Loop
}
