package machine

import (
	"math"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/value"
)

// run executes a frame that Go code opened, until it returns.
//
// A case that succeeds goes on with continue, and makes no Go call. One that
// breaks falls to the slow path at the bottom. Every call there hands pc and fr
// back, so neither is live across it and Go has no reason to spill them.
func (m *machine) run(pc *instr, fr frame) (value.Value, error) {
	// On amd64 this line also moves the switch's jump into one 32-byte block. Where the linker
	// happened to spread it over two cache lines, fib and loop took a quarter longer.
	m.depth++
	for {
		var callee value.Value
		var err error
		switch pc.Op() {
		case bytecode.Move:
			*fr.at(pc.A) = *fr.at(pc.B)
			pc = next(pc)
			continue
		case bytecode.Const:
			*fr.at(pc.A) = pc.K
			pc = next(pc)
			continue
		case bytecode.Capture:
			*fr.at(pc.A) = fr.at(pc.B).Capture(int(pc.C))
			pc = next(pc)
			continue
		case bytecode.Global:
			if v := m.globals.slots[pc.C]; !v.IsUnbound() {
				*fr.at(pc.A) = v
				pc = next(pc)
				continue
			}
		case bytecode.Data:
			if v := value.StaticOf[value.Site](pc.K).Cached(m.data); v != nil {
				*fr.at(pc.A) = *v
				pc = next(pc)
				continue
			}
		case bytecode.Field:
			if v := value.StaticOf[value.Site](pc.K).Cached(*fr.at(pc.B)); v != nil {
				*fr.at(pc.A) = *v
				pc = next(pc)
				continue
			}
		case bytecode.Options:
			if !fr.at(pc.B).IsList() {
				pc = next(pc)
				continue
			}

		case bytecode.Add:
			x, y := fr.at(pc.B), fr.right(pc)
			if x.IsInt() && y.IsInt() {
				if a, b := x.Int(), y.Int(); (a^(a+b))&(b^(a+b)) >= 0 {
					*fr.at(pc.A) = value.Int(a + b)
					pc = next(pc)
					continue
				}
			} else if x.IsSmallNumber() && y.IsSmallNumber() {
				*fr.at(pc.A) = value.Float(x.Widen() + y.Widen())
				pc = next(pc)
				continue
			}
		case bytecode.Sub:
			x, y := fr.at(pc.B), fr.right(pc)
			if x.IsInt() && y.IsInt() {
				if a, b := x.Int(), y.Int(); (a^b)&(a^(a-b)) >= 0 {
					*fr.at(pc.A) = value.Int(a - b)
					pc = next(pc)
					continue
				}
			} else if x.IsSmallNumber() && y.IsSmallNumber() {
				*fr.at(pc.A) = value.Float(x.Widen() - y.Widen())
				pc = next(pc)
				continue
			}
		case bytecode.Mul:
			x, y := fr.at(pc.B), fr.right(pc)
			if x.IsInt() && y.IsInt() {
				// A float is exact enough to tell that a product is far from overflowing.
				if a, b := x.Int(), y.Int(); math.Abs(float64(a)*float64(b)) < 9e18 {
					*fr.at(pc.A) = value.Int(a * b)
					pc = next(pc)
					continue
				}
			} else if x.IsSmallNumber() && y.IsSmallNumber() {
				*fr.at(pc.A) = value.Float(x.Widen() * y.Widen())
				pc = next(pc)
				continue
			}
		case bytecode.Div:
			if x, y := fr.at(pc.B), fr.right(pc); isExactFloat(x) && isExactFloat(y) && y.Widen() != 0 {
				// Both are exact as floats, so their quotient is the whole number if there is one.
				q := x.Widen() / y.Widen()
				if x.IsInt() && y.IsInt() && int64(q)*y.Int() == x.Int() {
					*fr.at(pc.A) = value.Int(int64(q))
				} else {
					*fr.at(pc.A) = value.Float(q)
				}
				pc = next(pc)
				continue
			}
		case bytecode.Quot:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() && y.Int() > 0 {
				*fr.at(pc.A) = value.Int(x.Int() / y.Int())
				pc = next(pc)
				continue
			}
		case bytecode.Rem, bytecode.Mod:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() && x.Int() >= 0 && y.Int() > 0 {
				*fr.at(pc.A) = value.Int(int64(uint64(x.Int()) % uint64(y.Int())))
				pc = next(pc)
				continue
			}
		case bytecode.Count:
			if x := fr.at(pc.B); x.IsCollection() || x.Is(value.KindString) && x.IsPlain() {
				*fr.at(pc.A) = value.Int(int64(x.Len()))
				pc = next(pc)
				continue
			}
		case bytecode.Nth, bytecode.Get:
			if x, i := fr.at(pc.B), fr.right(pc); x.IsFlat() && i.IsInt() && uint64(i.Int()) < uint64(x.Len()) {
				*fr.at(pc.A) = x.FlatAt(int(i.Int()))
				pc = next(pc)
				continue
			}

		case bytecode.Jump:
			pc = jump(pc, pc.A)
			continue
		case bytecode.Loop:
			if !m.Spend(1) {
				pc = jump(pc, pc.A)
				continue
			}
		case bytecode.If:
			pc = goOnIf(pc, !fr.at(pc.B).Truthy())
			continue
		case bytecode.Unless:
			pc = goOnIf(pc, fr.at(pc.B).Truthy())
			continue
		case bytecode.IfNil:
			pc = goOnIf(pc, !fr.at(pc.B).IsNil())
			continue
		case bytecode.UnlessNil:
			pc = goOnIf(pc, fr.at(pc.B).IsNil())
			continue
		case bytecode.Or, bytecode.And:
			x := fr.at(pc.B)
			decides := x.Truthy() == (pc.Op() == bytecode.Or)
			if decides {
				*fr.at(pc.C) = *x
			}
			pc = goOnIf(pc, !decides)
			continue
		case bytecode.UnlessLess:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() < y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() < y.Widen())
				continue
			}
		case bytecode.UnlessAtMost:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() <= y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() <= y.Widen())
				continue
			}
		case bytecode.UnlessGreater:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() > y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() > y.Widen())
				continue
			}
		case bytecode.UnlessAtLeast:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() >= y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() >= y.Widen())
				continue
			}
		case bytecode.UnlessEqual, bytecode.IfEqual:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, (x.Int() == y.Int()) == (pc.Op() == bytecode.UnlessEqual))
				continue
			} else if x.IsShortText() {
				pc = goOnIf(pc, (x.IsAlike(y) && x.Ends() == y.Ends()) == (pc.Op() == bytecode.UnlessEqual))
				continue
			}
		case bytecode.UnlessZero:
			if x := fr.at(pc.B); x.IsInt() {
				pc = goOnIf(pc, x.Int() == 0)
				continue
			}
		case bytecode.UnlessParity:
			if x := fr.at(pc.B); x.IsInt() {
				pc = goOnIf(pc, x.Int()&1 == pc.K.Int())
				continue
			}
		case bytecode.UnlessEmpty:
			if x := fr.at(pc.B); x.IsSeqable() {
				pc = goOnIf(pc, x.Len() == 0)
				continue
			}

		case bytecode.Call:
			callee = *fr.at(pc.C)
			goto call
		case bytecode.CallGlobal:
			callee = m.globals.slots[pc.C]
			goto call
		case bytecode.Builtin, bytecode.Edit:
			if pc, fr, err = m.builtin(pc, fr); err == nil {
				continue
			}
			goto failed
		case bytecode.Return:
			v := *fr.right(pc)
			m.depth--
			from, outer, inLoop := fr.caller(*fr.at(pc.B))
			if !inLoop {
				return v, nil
			}
			*fr.at(0) = v
			pc, fr = next(from), outer
			continue

		case bytecode.Lend:
			if x := fr.at(pc.A); !x.Is(value.KindSet) {
				*x = x.Shared()
			}
			pc = next(pc)
			continue
		case bytecode.Share:
			*fr.at(pc.A) = fr.at(pc.A).Shared()
			pc = next(pc)
			continue
		case bytecode.Release:
			if x := fr.at(pc.A); fr.at(pc.B).IsOwned() || pc.C == 1 && x.Is(value.KindMap) {
				*x = x.Shared()
			}
			pc = next(pc)
			continue
		}
		goto slow

	call:
		if callee.Is(value.KindClosure) {
			p, inner := bytecode.ProtoOf(callee), fr.plus(pc.A)
			if m.admits(p, inner, pc.B) && !m.Spend(1) {
				m.depth++
				inner.open(callee, pc.B, linkTo(pc))
				pc, fr = p.Entry, inner
				continue
			}
		}

	slow:
		if pc, fr, err = m.step(pc, fr); err == nil {
			continue
		}

	failed:
		if pc, fr, err = m.unwind(pc, fr, err); err != nil {
			return value.Nil, err
		}
	}
}

// goOnIf returns the next instruction, or else the one that pc jumps to.
func goOnIf(pc *instr, condition bool) *instr {
	if condition {
		return next(pc)
	}
	return jump(pc, pc.A)
}

// isExactFloat reports whether v is a float, or an integer that one can hold.
func isExactFloat(v *value.Value) bool {
	return v.IsFloat() || v.IsInt() && uint64(v.Int()+1<<53) <= 1<<54
}
