package machine

import (
	"math"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/op"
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
		case op.Move:
			*fr.at(pc.A) = *fr.at(pc.B)
			pc = next(pc)
			continue
		case op.Const:
			*fr.at(pc.A) = pc.K
			pc = next(pc)
			continue
		case op.Capture:
			*fr.at(pc.A) = fr.at(pc.B).Capture(int(pc.C))
			pc = next(pc)
			continue
		case op.Global:
			if v := m.globals.slots[pc.C]; !v.IsUnbound() {
				*fr.at(pc.A) = v
				pc = next(pc)
				continue
			}
		case op.Data:
			if v := value.StaticOf[value.Site](pc.K).Cached(m.data); v != nil {
				*fr.at(pc.A) = *v
				pc = next(pc)
				continue
			}
		case op.Field:
			if v := value.StaticOf[value.Site](pc.K).Cached(*fr.at(pc.B)); v != nil {
				*fr.at(pc.A) = *v
				pc = next(pc)
				continue
			}
		case op.Items:
			if x := fr.at(pc.B); x.Is(value.KindVector) {
				*fr.at(pc.A) = *x
				pc = next(pc)
				continue
			}
		case op.Range:
			if start, end := fr.at(pc.B), fr.at(pc.B+value.Size); start.IsInt() && end.IsInt() && isNear(end.Int(), pc.K.Int()) {
				first := start.Int()
				start.SetInt(end.Int())
				end.SetInt(first)
				pc = next(pc)
				continue
			}
		case op.Options:
			if !fr.at(pc.B).IsList() {
				pc = next(pc)
				continue
			}

		case op.Add:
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
		case op.Sub:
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
		case op.Mul:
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
		case op.Div:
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
		case op.Quot:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() && y.Int() > 0 {
				*fr.at(pc.A) = value.Int(x.Int() / y.Int())
				pc = next(pc)
				continue
			}
		case op.Rem, op.Mod:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() && x.Int() >= 0 && y.Int() > 0 {
				*fr.at(pc.A) = value.Int(int64(uint64(x.Int()) % uint64(y.Int())))
				pc = next(pc)
				continue
			}
		case op.Max, op.Min: // a quarter off the table of a diff
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				if (x.Int() < y.Int()) == (pc.Op() == op.Max) {
					x = y
				}
				*fr.at(pc.A) = value.Int(x.Int())
				pc = next(pc)
				continue
			}
		case op.Count:
			if x := fr.at(pc.B); x.IsCollection() || x.Is(value.KindString) && x.IsPlain() {
				*fr.at(pc.A) = value.Int(int64(x.Len()))
				pc = next(pc)
				continue
			}
		case op.Nth, op.Get:
			if x, i := fr.at(pc.B), fr.right(pc); x.IsFlat() && i.IsInt() && uint64(i.Int()) < uint64(x.Len()) {
				*fr.at(pc.A) = x.FlatAt(int(i.Int()))
				pc = next(pc)
				continue
			}

		case op.Jump:
			pc = jump(pc, pc.A)
			continue
		case op.Loop:
			if !m.Spend(1) {
				pc = jump(pc, pc.A)
				continue
			}
		case op.Next:
			source, position := fr.at(pc.B), fr.at(pc.B+value.Size)
			i := position.Int()
			if source.IsFlat() {
				if i >= int64(source.Len()) {
					pc = next(pc)
					continue
				}
				if !m.Spend(1) {
					*fr.at(pc.B + 2*value.Size) = source.FlatAt(int(i))
					position.SetInt(i + 1)
					pc = jump(pc, pc.A)
					continue
				}
			} else if source.IsInt() {
				stride := pc.K.Int()
				if isPast(i, source.Int(), stride) {
					pc = next(pc)
					continue
				}
				if !m.Spend(1) {
					*fr.at(pc.B + 2*value.Size) = value.Int(i)
					position.SetInt(i + stride)
					pc = jump(pc, pc.A)
					continue
				}
			}
		case op.Collect:
			if v := fr.at(pc.A); v.HasRoom() {
				v.Push(fr.at(pc.B))
				pc = next(pc)
				continue
			}
		case op.If:
			pc = goOnIf(pc, !fr.at(pc.B).Truthy())
			continue
		case op.Unless:
			pc = goOnIf(pc, fr.at(pc.B).Truthy())
			continue
		case op.IfNil:
			pc = goOnIf(pc, !fr.at(pc.B).IsNil())
			continue
		case op.UnlessNil:
			pc = goOnIf(pc, fr.at(pc.B).IsNil())
			continue
		case op.Or, op.And:
			x := fr.at(pc.B)
			decides := x.Truthy() == (pc.Op() == op.Or)
			if decides {
				*fr.at(pc.C) = *x
			}
			pc = goOnIf(pc, !decides)
			continue
		case op.UnlessLess:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() < y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() < y.Widen())
				continue
			}
		case op.UnlessAtMost:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() <= y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() <= y.Widen())
				continue
			}
		case op.UnlessGreater:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() > y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() > y.Widen())
				continue
			}
		case op.UnlessAtLeast:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, x.Int() >= y.Int())
				continue
			} else if isExactFloat(x) && isExactFloat(y) {
				pc = goOnIf(pc, x.Widen() >= y.Widen())
				continue
			}
		case op.UnlessEqual, op.IfEqual:
			if x, y := fr.at(pc.B), fr.right(pc); x.IsInt() && y.IsInt() {
				pc = goOnIf(pc, (x.Int() == y.Int()) == (pc.Op() == op.UnlessEqual))
				continue
			} else if x.IsShortText() {
				pc = goOnIf(pc, (x.IsAlike(y) && x.Ends() == y.Ends()) == (pc.Op() == op.UnlessEqual))
				continue
			}
		case op.UnlessZero:
			if x := fr.at(pc.B); x.IsInt() {
				pc = goOnIf(pc, x.Int() == 0)
				continue
			}
		case op.UnlessParity:
			if x := fr.at(pc.B); x.IsInt() {
				pc = goOnIf(pc, x.Int()&1 == pc.K.Int())
				continue
			}
		case op.UnlessEmpty:
			if x := fr.at(pc.B); x.IsSeqable() {
				pc = goOnIf(pc, x.Len() == 0)
				continue
			}

		case op.Call, op.HandOver:
			callee = *fr.at(pc.C)
			goto call
		case op.CallGlobal, op.HandOverGlobal:
			callee = m.globals.slots[pc.C]
			goto call
		case op.Builtin, op.Edit:
			if pc, fr, err = m.builtin(pc, fr); err == nil {
				continue
			}
			goto failed
		case op.Return:
			v := *fr.right(pc)
			m.depth--
			from, outer, inLoop := fr.caller(*fr.at(pc.B))
			if !inLoop {
				return v, nil
			}
			*fr.at(0) = v
			pc, fr = next(from), outer
			continue

		case op.Collected:
			if isResumed(fr, pc) {
				m.depth--
				return *fr.at(pc.A), nil
			}
			pc = next(pc)
			continue

		case op.Share:
			*fr.at(pc.A) = fr.at(pc.B).Shared()
			pc = next(pc)
			continue
		case op.Claim:
			*fr.at(pc.A) = fr.at(pc.A).Claimed()
			pc = next(pc)
			continue
		case op.Accept:
			if !vouches(*fr.at(pc.B)) {
				*fr.at(pc.A) = fr.at(pc.A).Shared()
			}
			pc = next(pc)
			continue
		case op.Drop:
			if holds(op.Condition(pc.C), fr.at(pc.B)) {
				*fr.at(pc.A) = fr.at(pc.A).Shared()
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

func holds(c op.Condition, v *value.Value) bool {
	return c == op.IfOwned && v.IsOwned() || c == op.IfMap && v.Is(value.KindMap)
}
