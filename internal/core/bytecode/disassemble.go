package bytecode

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// Disassemble lists the code of each function, for people. Registers are r0, r1 and so on.
func (u *Unit) Disassemble() string {
	var b strings.Builder
	for _, p := range u.parts.Protos {
		if p == nil { // its code stands in its caller's
			continue
		}
		fmt.Fprintf(&b, "%s: %d registers, %d captures\n", cmp.Or(p.Name, "the program"), p.Frame/value.Size-Scratch, p.Captures)
		for i := range p.Code {
			line := fmt.Sprintf("%4d  %-16s %s", i, p.Code[i].Op(), p.operands(i))
			fmt.Fprintln(&b, strings.TrimRight(line, " "))
		}
	}
	return b.String()
}

func (p *Proto) operands(at int) string {
	in := &p.Code[at]
	args := [...]int32{in.A, in.B, in.C}
	var shown []string
	for i, letter := range in.Op().Operands() {
		switch x := args[i]; {
		case letter == op.Right && x == Immediate:
			shown = append(shown, in.K.Brief())
		case letter == op.Register || letter == op.Right:
			shown = append(shown, fmt.Sprint("r", x/value.Size))
		case letter == op.Target:
			shown = append(shown, fmt.Sprint("→", at+int(x/InstrSize)))
		case letter == op.Length:
			shown = append(shown, fmt.Sprint("×", x/value.Size))
		case letter == op.Number:
			shown = append(shown, fmt.Sprint("#", x))
		}
	}
	return strings.Join(append(shown, constant(in)), " ")
}

// constant shows K, for the operations in which it is not the right operand.
func constant(in *Instr) string {
	switch in.Op() {
	case op.Field, op.Data:
		return value.StaticOf[value.Site](in.K).Key.Brief()
	case op.Builtin, op.Edit, op.Part:
		return value.StaticOf[eval.Builtin](in.K).Name
	case op.Member:
		return value.StaticOf[eval.Definition](in.K).Ref()
	case op.Global, op.GlobalOrNil, op.CallGlobal, op.HandOverGlobal:
		return in.K.Text()
	case op.Closure:
		return in.K.Object().(*Proto).Name
	case op.Const, op.Record:
		return in.K.Brief()
	}
	return ""
}
