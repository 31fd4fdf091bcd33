package machine

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// step executes an instruction that the loop could not, and returns the next.
// With an error it returns the same one.
func (m *machine) step(pc *instr, fr frame) (*instr, frame, error) {
	if m.mustWalk(pc, fr) {
		return m.walk(pc, fr, (*machine).step)
	}
	m.top = fr.plus(pc.Top())
	var v value.Value
	var err error
	switch pc.Op() {
	case op.Call, op.HandOver:
		return m.call(pc, fr, *fr.at(pc.C))
	case op.CallGlobal, op.HandOverGlobal:
		return m.call(pc, fr, m.globals.slots[pc.C])

	case op.Vector:
		v = m.ShortVector(fr.plus(pc.B).row(pc.C))
	case op.Record:
		var slots []value.Value
		v, slots = m.MakeRecord(pc.K)
		for i, x := range fr.plus(pc.B).row(pc.C) { // for a few values, copy calls the runtime and is slower
			slots[i] = x
		}
	case op.Closure:
		captures := fr.plus(pc.B).row(pc.C)
		var slots []value.Value
		v, slots = m.MakeClosure(pc.K.Box(), len(captures))
		for i, x := range captures { //nolint:staticcheck // for a few values, copy calls the runtime and is slower
			slots[i] = x
		}
	case op.Refill:
		v = *fr.at(pc.A)
		copy(v.Captures(), fr.plus(pc.B).row(pc.C))
	case op.Part:
		b, args := value.StaticOf[eval.Builtin](pc.K), fr.plus(pc.B).row(pc.C)
		v, err = m.invoke(b, b.Fn, args)
		v = m.Vouch(args[0], args[1], v)
	case op.Collect:
		v = m.Collect(*fr.at(pc.A), *fr.at(pc.B))
	case op.Room:
		v = m.RoomFor(m.itemsLeft(pc, fr))
	case op.Range:
		return goOn(pc, fr, next(pc), m.makeRange(pc, fr))
	case op.Next, op.NextEntry:
		if fr.at(pc.B).IsStream() {
			return m.nextOfStream(pc, fr)
		}
		more, err := m.nextItem(pc, fr)
		return goOn(pc, fr, goOnIf(pc, !more), err)

	case op.Field:
		v, _ = m.Field(value.StaticOf[value.Site](pc.K), *fr.at(pc.B))
	case op.Get:
		v, _ = m.Get(*fr.at(pc.B), *fr.right(pc))
	case op.Global, op.GlobalOrNil, op.Defined, op.Recent, op.Member, op.Data:
		v, err = m.load(pc)
	case op.UnlessEqual, op.IfEqual:
		equal := m.Equal(*fr.at(pc.B), *fr.right(pc))
		return goOn(pc, fr, goOnIf(pc, equal == (pc.Op() == op.UnlessEqual)), m.Err())
	case op.Define:
		m.globals.set(&m.Heap, int(pc.C), *fr.at(pc.B))
		return goOn(pc, fr, next(pc), m.Err())
	case op.Loop:
		return goOn(pc, fr, jump(pc, pc.A), m.Refuel())
	case op.Pay:
		return goOn(pc, fr, next(pc), m.Step(int(pc.C)))

	default:
		v, err = m.fallBack(pc, fr)
		if pc.Op().Jumps() {
			return goOn(pc, fr, goOnIf(pc, v.Truthy()), err)
		}
	}
	if err == nil {
		err = m.Err()
	}
	if err != nil {
		return pc, fr, err
	}
	*fr.at(pc.A) = v
	return next(pc), fr, nil
}

// builtin is step and invoke in one, for the two instructions that leave the loop most. It saves each 50 machine instructions of 110.
func (m *machine) builtin(pc *instr, fr frame) (*instr, frame, error) {
	if m.mustWalk(pc, fr) {
		return m.walk(pc, fr, (*machine).builtin)
	}
	m.top = fr.plus(pc.Top())
	if m.Spend(1 + int(pc.C)/(8*value.Size)) {
		if err := m.Refuel(); err != nil {
			return pc, fr, err
		}
	}
	b, held := value.StaticOf[eval.Builtin](pc.K), len(m.Held)
	fn := b.Fn
	if pc.Op() == op.Edit {
		fn = b.Edit
	}
	v, err := fn(&m.Thread, fr.plus(pc.B).row(pc.C))
	if len(m.Held) > held {
		m.Release(held)
	}
	if err != nil || m.Err() != nil {
		if v, err = m.retry(value.StaticOf[eval.Builtin](pc.K), fr.plus(pc.B).row(pc.C), err); err != nil {
			return pc, fr, err
		}
	}
	*fr.at(pc.A) = v
	return next(pc), fr, nil
}

// goOn returns to, or after an error pc.
func goOn(pc *instr, fr frame, to *instr, err error) (*instr, frame, error) {
	if err != nil {
		return pc, fr, err
	}
	return to, fr, nil
}

// fallBack calls the builtin that an instruction stands for.
func (m *machine) fallBack(pc *instr, fr frame) (value.Value, error) {
	p, _ := m.function(fr)
	b, args := p.NoteOf(pc).Builtin, m.top.row(2*value.Size)
	args[0], args[1] = *fr.at(pc.B), *fr.right(pc)
	m.top = m.top.plus(2 * value.Size)
	if !b.Accepts(2) {
		args = args[:1]
	}
	v, err := m.invoke(b, b.Fn, args)
	if b.Inline.Opposite {
		v = value.Bool(!v.Truthy())
	}
	return v, err
}

// load reads a definition or an input, which may be missing.
func (m *machine) load(pc *instr) (value.Value, error) {
	switch pc.Op() {
	case op.Data:
		site := value.StaticOf[value.Site](pc.K)
		v, ok := m.Field(site, m.data)
		if !ok && m.StrictData {
			e := fault.New(fault.RuntimeError, "there is no data/%s", value.Clip(site.Key.Text(), 80))
			e.Cause = eval.ErrNoData
			return v, e.WithHint("%s", eval.KeysOf(m.data, "the data"))
		}
		return v, nil
	case op.Recent:
		if m.turn == nil {
			return value.Nil, nil
		}
		return m.turn.recent().read(int(pc.C))
	case op.Member:
		d := value.StaticOf[eval.Definition](pc.K)
		v := d.Value
		if pc.C == 1 {
			v = m.latest(d).Exported
		}
		if v.IsUnbound() {
			return v, notYetDefined(d.Ref())
		}
		return v, nil
	}
	switch v := m.globals.slots[pc.C]; {
	case pc.Op() == op.Defined:
		return value.Bool(!value.Identical(v, pc.K)), nil
	case !v.IsUnbound():
		return v, nil
	case pc.Op() == op.GlobalOrNil:
		return value.Nil, nil
	}
	return value.Nil, notYetDefined(pc.K.Text())
}
