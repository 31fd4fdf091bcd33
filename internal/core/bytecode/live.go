package bytecode

import (
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// WillRead reports whether the code after pc may read what a register holds now, before it comes to
// the instruction end, which may be nil. Only streams need to know, so it is worked out on demand.
func (p *Proto) WillRead(h *value.Heap, pc, end *Instr, register int32) bool {
	return p.reaches(h, pc, end, register, func(in *Instr) bool { return in.reads(register) })
}

// WillCapture is WillRead for one of the captures of the running closure, which is in the register self.
func (p *Proto) WillCapture(h *value.Heap, pc, end *Instr, self int32, capture int) bool {
	return p.reaches(h, pc, end, self, func(in *Instr) bool {
		return in.reads(self) && (in.Op() != op.Capture || int(in.C) == capture)
	})
}

// reaches reports whether some instruction can follow pc while a register is unchanged.
func (p *Proto) reaches(h *value.Heap, pc, end *Instr, register int32, isSought func(*Instr) bool) bool {
	if h.Step(1+len(p.Code)/64) != nil {
		return true
	}
	seen := make([]bool, len(p.Code))
	pending := p.successors(nil, p.IndexOf(pc), register)
	for len(pending) > 0 && h.Step(1) == nil {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch in := &p.Code[i]; {
		case seen[i] || in == end:
		case isSought(in):
			return true
		case register < in.Top():
			pending = p.successors(pending, i, register)
		}
		seen[i] = true
	}
	return len(pending) > 0
}

// successors appends the instructions that may follow number i with a register unchanged.
func (p *Proto) successors(list []int, i int, register int32) []int {
	in := &p.Code[i]
	if handler := p.Notes[i].Catch; handler != 0 {
		list = append(list, int(handler))
	}
	code := in.Op()
	if code.Jumps() {
		list = append(list, i+int(in.A/InstrSize))
	}
	if code == op.Jump || code == op.Loop || code == op.Return || in.sets(register) {
		return list
	}
	return append(list, i+1)
}

// sets reports whether i gives a register a value that does not depend on its last.
func (i *Instr) sets(register int32) bool {
	return i.Op().Operands()[0] == op.Register && i.A == register && !i.Op().Updates()
}

func (i *Instr) reads(register int32) bool {
	code := i.Op()
	if code.Updates() && i.A == register {
		return true
	}
	if code == op.Next || code == op.NextEntry || code == op.Range || code == op.Room {
		return i.B <= register && register <= i.B+value.Size
	}
	operands := [...]int32{i.A, i.B, i.C}
	for at := 1; at < len(operands); at++ {
		switch x, start := operands[at], operands[at-1]; code.Operands()[at] {
		case op.Register, op.Right:
			if x == register {
				return true
			}
		case op.Length:
			if start <= register && register < start+x {
				return true
			}
		}
	}
	return false
}
