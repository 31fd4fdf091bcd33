// Package bytecode is compiled code: instructions, and the functions made of them.
//
// The machine has registers. A call's frame begins at its first argument, where
// the result will be left:
//
//	arguments… | the function | a link to the caller | locals and temporaries…
//
// The compiler hands out registers like a stack, so at each instruction those
// below its Top are exactly the ones in use. That is all the heap walk needs.
//
// An instruction is 32 bytes and carries its constant with it. Registers and
// jumps are byte offsets. The loop therefore holds two pointers, and does no
// arithmetic to decode.
package bytecode

import (
	"unsafe"

	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// An Instr is one instruction. See package op for what its operands mean.
type Instr struct {
	word    uint32 // top<<8 | op
	A, B, C int32
	K       value.Value
}

const (
	// InstrSize is the unit of a jump.
	InstrSize = int32(unsafe.Sizeof(Instr{}))
	// MaxRegisters bounds a frame.
	MaxRegisters = 1 << 22
	// Scratch is the registers above Top that an instruction may use.
	Scratch = 4
	// Immediate in C makes K the right operand.
	Immediate = -1
)

// NewInstr returns an instruction at which top registers are in use.
func NewInstr(code op.Code, top int, a, b, c int32, k value.Value) Instr {
	return Instr{uint32(top)<<8 | uint32(code), a, b, c, k}
}

// Op returns what i does.
func (i *Instr) Op() op.Code { return op.Code(i.word) }

// Top returns the offset of the first register not in use.
func (i *Instr) Top() int32 { return int32(i.word>>8) * value.Size }

// Idle returns an offset below which i, once under way, needs no register to hold what it works on.
func (i *Instr) Idle() int32 {
	switch i.Op() {
	case op.Call, op.CallGlobal, op.HandOver, op.HandOverGlobal:
		return i.A
	case op.Builtin, op.Edit, op.Part:
		return i.B
	case op.Get, op.UnlessEqual, op.IfEqual:
		return 0
	}
	return i.Top()
}

// NextOperand returns the C of an op.Next. It says how many instructions on its op.Collected is, or 0
// if a stream cannot suspend the loop; and whether the loop may write each entry of a map in the pair of the last.
func NextOperand(toEnd int, lends bool) int32 {
	if lends {
		return int32(toEnd)<<1 | 1
	}
	return int32(toEnd) << 1
}

// Lends takes NextOperand apart.
func (i *Instr) Lends() bool { return i.C&1 != 0 }

// End returns the op.Collected of an op.Next, or nil.
func (i *Instr) End() *Instr {
	if i.C>>1 == 0 {
		return nil
	}
	return (*Instr)(unsafe.Add(unsafe.Pointer(i), i.C>>1*InstrSize))
}
