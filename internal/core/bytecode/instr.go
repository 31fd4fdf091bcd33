// Package bytecode is the instruction set, and compiled functions.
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

	"github.com/ptc/ptc/internal/core/value"
)

// An Instr is one instruction. See Op for what its operands mean.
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
func NewInstr(op Op, top int, a, b, c int32, k value.Value) Instr {
	return Instr{uint32(top)<<8 | uint32(op), a, b, c, k}
}

// Op returns what i does.
func (i *Instr) Op() Op { return Op(i.word) }

// Top returns the offset of the first register not in use.
func (i *Instr) Top() int32 { return int32(i.word>>8) * value.Size }

// An Op is an operation. Below, A, B and C are registers unless said, and
// "right" is register C or the constant K. Those marked * stand for a builtin:
// they handle its common cases, and call it for the rest (see Note).
type Op uint8

// The operations. They are dense, so that the loop's switch is a jump table.
const (
	Move        Op = iota // A = B
	Const                 // A = K
	Capture               // A = capture number C of the closure B
	Global                // A = definition number C, named K
	GlobalOrNil           // the same, or nil if it has no value yet
	Defined               // A = whether definition number C has a value other than K
	Define                // definition number C = B
	Recent                // A = the value of the session's turn C + 1 turns ago
	Member                // A = the component's definition K; its exported form if C is 1
	Data                  // A = the input at the site K
	Field                 // A = the field of B at the site K
	Options               // * if B, which is also A, is a list: make it the map of its keys and values

	Add   // * A = B + right
	Sub   // *
	Mul   // *
	Div   // *
	Quot  // *
	Rem   // *
	Mod   // *
	Count // * A = the length of B
	Nth   // * A = item right of B
	Get   // * A = the key right of B

	Jump          // go A bytes on
	Loop          // go A bytes back, and pay a step
	If            // jump if B is true
	Unless        // jump unless B is true
	IfNil         // jump if B is nil
	UnlessNil     // jump unless B is nil
	Or            // if B is true, C = B and jump
	And           // unless B is true, C = B and jump
	UnlessLess    // * jump unless B < right
	UnlessAtMost  // *
	UnlessGreater // *
	UnlessAtLeast // *
	UnlessEqual   // jump unless B = right
	IfEqual       // jump if B = right
	UnlessZero    // * jump unless B is zero
	UnlessParity  // * jump unless B's lowest bit is K
	UnlessEmpty   // * jump unless B has no items

	Call       // call C with the B bytes of arguments from A on, and leave the result in A
	CallGlobal // the same with definition number C, named K
	Builtin    // A = the builtin K of the C bytes of arguments from B on
	Edit       // the same, and K may believe its first argument's claim to be owned
	Return     // return right; B is the link
	Catch      // where an error lands, as an exception in A

	Vector  // A = the vector of the C bytes of items from B on
	Record  // A = the map of those values, and the keys of the template K
	Closure // A = the function K, with those captures
	Refill  // give the function A those captures again
	Collect // append B to the vector A

	Share   // A gives up its claim to be owned
	Lend    // the same unless it is a set, for a borrower that only looks things up
	Release // the same if B, read from A, shares a part of it; C is 1 if read by position
	Pay     // pay C steps, for a long stretch with no call or loop in it
)

// operands says of A, B and C in turn whether each is a register (r), the right
// operand (k), a jump (j), the length of a span from the register before (n), or none of these.
var operands = [...]string{
	Move: "rr-", Const: "r--", Capture: "rr-", Global: "r--", GlobalOrNil: "r--", Defined: "r--", Define: "-r-",
	Recent: "r--", Member: "r--", Data: "r--", Field: "rr-", Options: "rrk",
	Add: "rrk", Sub: "rrk", Mul: "rrk", Div: "rrk", Quot: "rrk", Rem: "rrk", Mod: "rrk", Count: "rrk", Nth: "rrk", Get: "rrk",
	Jump: "j--", Loop: "j--", If: "jr-", Unless: "jr-", IfNil: "jr-", UnlessNil: "jr-", Or: "jrr", And: "jrr",
	UnlessLess: "jrk", UnlessAtMost: "jrk", UnlessGreater: "jrk", UnlessAtLeast: "jrk", UnlessEqual: "jrk", IfEqual: "jrk",
	UnlessZero: "jrk", UnlessParity: "jrk", UnlessEmpty: "jrk",
	Call: "rnr", CallGlobal: "rn-", Builtin: "rrn", Edit: "rrn", Return: "-rk", Catch: "r--",
	Vector: "rrn", Record: "rrn", Closure: "rrn", Refill: "rrn", Collect: "rr-",
	Share: "r--", Lend: "r--", Release: "rr-", Pay: "---",
}
