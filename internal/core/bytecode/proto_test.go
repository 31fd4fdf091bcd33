package bytecode

import (
	"testing"

	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

func TestVerify(t *testing.T) {
	const (
		registers = 3
		one       = int32(value.Size)
		last      = registers * one // the first of the scratch registers
	)
	in := func(code op.Code, a, b, c int32) Instr { return NewInstr(code, registers, a, b, c, value.Nil) }
	end := in(op.Return, 0, 0, Immediate)

	// Each unsafe function is one unit away from its safe twin.
	for name, c := range map[string]struct{ safe, unsafe []Instr }{
		"A past the frame":             {[]Instr{in(op.Move, last, 0, 0), end}, []Instr{in(op.Move, last+one, 0, 0), end}},
		"B past the frame":             {[]Instr{in(op.Move, 0, last, 0), end}, []Instr{in(op.Move, 0, last+one, 0), end}},
		"C past the frame":             {[]Instr{in(op.Call, 0, 0, last), end}, []Instr{in(op.Call, 0, 0, last+one), end}},
		"right operand past the frame": {[]Instr{in(op.Add, 0, 0, last), end}, []Instr{in(op.Add, 0, 0, last+one), end}},
		"register of a jump":           {[]Instr{in(op.If, InstrSize, last, 0), end}, []Instr{in(op.If, InstrSize, last+one, 0), end}},
		"top past the frame":           {[]Instr{end}, []Instr{NewInstr(op.Return, registers+1, 0, 0, Immediate, value.Nil)}},
		"negative register":            {[]Instr{in(op.Move, 0, 0, 0), end}, []Instr{in(op.Move, 0, -one, 0), end}},
		"constant for a register":      {[]Instr{in(op.Add, 0, 0, Immediate), end}, []Instr{in(op.Call, 0, 0, Immediate), end}},
		"number for a register":        {[]Instr{in(op.CallGlobal, 0, 0, last+one), end}, []Instr{in(op.Call, 0, 0, last+one), end}},
		"jump past the end":            {[]Instr{in(op.Jump, InstrSize, 0, 0), end}, []Instr{in(op.Jump, 2*InstrSize, 0, 0), end}},
		"jump before the start":        {[]Instr{end, in(op.Loop, -InstrSize, 0, 0)}, []Instr{end, in(op.Loop, -2*InstrSize, 0, 0)}},
		"arguments too long":           {[]Instr{in(op.Call, one, last-one, 0), end}, []Instr{in(op.Call, one, last, 0), end}},
		"items too long":               {[]Instr{in(op.Vector, 0, one, last-one), end}, []Instr{in(op.Vector, 0, one, last), end}},
		"falling off the end":          {[]Instr{in(op.Const, 0, 0, 0), end}, []Instr{end, in(op.Const, 0, 0, 0)}},
		"a branch at the end":          {[]Instr{in(op.Loop, 0, 0, 0)}, []Instr{in(op.If, 0, 0, 0)}},
	} {
		verify := func(code []Instr) bool {
			p := &Proto{Body: Body{Code: code, Frame: last + Scratch*one}}
			return p.Verify()
		}
		if !verify(c.safe) {
			t.Errorf("%s: the safe code was refused", name)
		}
		if verify(c.unsafe) {
			t.Errorf("%s: the unsafe code was accepted", name)
		}
	}
}
