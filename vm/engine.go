package vm

import (
	"github.com/ptc/ptc/internal/bytecode"
	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/meter"
	"github.com/ptc/ptc/internal/value"
)

// ready returns the code of f, if it is a closure that can be entered at the
// top of the stack with that many arguments and no more ado. It has then paid for the call.
func (m *machine) ready(f value.Value, args int32) *bytecode.Proto {
	if f.Is(value.KindClosure) {
		if p := bytecode.ProtoOf(f); p.Params == args*value.Size && m.fits(m.top, p.Frame) &&
			m.reentries < m.paidReentries && m.depth < meter.MaxCallDepth && !m.Burn() {
			return p
		}
	}
	return nil
}

// reenter is enter for a function that is ready, with its arguments in place.
func (m *machine) reenter(f value.Value, entry *instr, params int32) (value.Value, error) {
	base := m.top
	*base.at(params), *base.at(params + value.Size) = f, linkTo(&nowhere)
	m.depth++
	m.reentries++
	v, err := m.run(entry, base)
	m.reentries--
	m.top = base
	return v, err
}

// Call1 implements rt.Engine.
func (m *machine) Call1(f, x value.Value) (value.Value, error) {
	if p := m.ready(f, 1); p != nil {
		*m.top.at(0) = x
		return m.reenter(f, p.Entry, p.Params)
	}
	return m.apply(f, []value.Value{x}, nil, false)
}

// Call2 implements rt.Engine.
func (m *machine) Call2(f, x, y value.Value) (value.Value, error) {
	if p := m.ready(f, 2); p != nil {
		*m.top.at(0), *m.top.at(value.Size) = x, y
		return m.reenter(f, p.Entry, p.Params)
	}
	return m.apply(f, []value.Value{x, y}, nil, false)
}

// Fold implements rt.Engine.
func (m *machine) Fold(f, acc, x value.Value) (value.Value, error) {
	p := m.ready(f, 2)
	if p == nil {
		return m.apply(f, []value.Value{acc, x}, nil, true)
	}
	*m.top.at(0), *m.top.at(value.Size) = acc, x
	if p.Folds {
		return m.reenter(f, next(p.Entry), p.Params)
	}
	v, err := m.reenter(f, p.Entry, p.Params)
	return v.Shared(), err
}

// FoldEntry implements rt.Engine.
func (m *machine) FoldEntry(f, acc, key, val value.Value) (value.Value, error) {
	return m.apply(f, []value.Value{acc, key, val}, nil, true)
}

// Apply implements rt.Engine.
func (m *machine) Apply(f value.Value, lead, rest []value.Value) (value.Value, error) {
	return m.apply(f, lead, rest, false)
}

// maxArguments keeps the bytes of a call's arguments within an operand.
const maxArguments = 1 << 26

// apply is any call by a builtin. See callOther for vouched.
func (m *machine) apply(f value.Value, lead, rest []value.Value, vouched bool) (v value.Value, err error) {
	n := len(lead) + len(rest)
	if n > maxArguments {
		return value.Nil, m.Trip(fault.New(fault.MemoryExceeded, "a call has more than %d arguments", maxArguments))
	}
	if m.reentries >= m.paidReentries {
		if err := m.payReentry(); err != nil {
			return value.Nil, err
		}
	}
	bytes := int32(n) * value.Size
	if need := bytes + bytecode.Scratch*value.Size; !m.fits(m.top, need) && !m.stretch(m.top, need) {
		if err := m.pushSegment(need); err != nil {
			return value.Nil, err
		}
		defer m.popSegment()
	}
	base := m.top
	args := base.row(bytes)
	for i, x := range lead {
		args[i] = x
	}
	if len(rest) > 0 {
		m.Tick(copy(args[len(lead):], rest) / 8)
	}
	m.top = base.plus(bytes)
	if m.reentries++; f.Is(value.KindClosure) {
		v, err = m.applyClosure(f, base, bytes, vouched)
	} else {
		v, err = m.callOther(f, base, bytes, vouched)
	}
	m.reentries--
	m.top = base
	return v, err
}

func (m *machine) applyClosure(f value.Value, base frame, bytes int32, vouched bool) (v value.Value, err error) {
	entry, params, err := m.prepare(f, base, bytes)
	if err != nil {
		return value.Nil, err
	}
	p := bytecode.ProtoOf(f)
	folds := vouched && p.Folds && entry == p.Entry
	if folds {
		entry = next(entry)
	}
	if m.stretch(base, p.Frame) {
		v, err = m.enter(f, entry, base, params)
	} else {
		v, err = m.enterBeyond(f, entry, base.row(params))
	}
	if !folds {
		v = v.Shared()
	}
	return v, err
}

// payReentry pays for Go's stack to hold one more call by a builtin than it has so far.
func (m *machine) payReentry() error {
	if m.reentries >= meter.MaxReentries {
		return m.Trip(fault.New(fault.DepthExceeded, "calls through builtins are nested more than %d deep", meter.MaxReentries).
			WithHint("look for a recursion that never ends, or use loop and recur"))
	}
	err := m.Alloc(reentryBytes)
	m.paidReentries = m.reentries + 1
	return err
}
