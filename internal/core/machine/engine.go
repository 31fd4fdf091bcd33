package machine

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// hasRoom reports whether a builtin can make a call of a few arguments with no more ado.
func (m *machine) hasRoom() bool {
	return m.fits(m.top, bytecode.Scratch*value.Size) && m.reentries < m.paidReentries
}

// Call1 implements eval.Engine.
func (m *machine) Call1(f, x value.Value) (value.Value, error) {
	if !m.hasRoom() {
		return m.apply(f, []value.Value{x}, nil, false)
	}
	*m.top.at(0) = x
	return m.callTop(f, value.Size, false)
}

// Call2 implements eval.Engine.
func (m *machine) Call2(f, x, y value.Value) (value.Value, error) {
	if !m.hasRoom() {
		return m.apply(f, []value.Value{x, y}, nil, false)
	}
	*m.top.at(0), *m.top.at(value.Size) = x, y
	return m.callTop(f, 2*value.Size, false)
}

// Fold implements eval.Engine.
func (m *machine) Fold(f, acc value.Value, more []value.Value) (value.Value, error) {
	if m.Plain {
		v, err := m.apply(f, []value.Value{acc}, more, false)
		return v.Shared(), err
	}
	if len(more) >= bytecode.Scratch-1 || !m.hasRoom() {
		return m.apply(f, []value.Value{acc}, more, true)
	}
	bytes := int32(value.Size)
	*m.top.at(0) = acc
	for _, x := range more {
		*m.top.at(bytes) = x.Shared()
		bytes += value.Size
	}
	return m.callTop(f, bytes, true)
}

// Apply implements eval.Engine.
func (m *machine) Apply(f value.Value, lead, rest []value.Value) (value.Value, error) {
	return m.apply(f, lead, rest, false)
}

// maxArguments keeps the bytes of a call's arguments within an operand.
const maxArguments = 1 << 26

// apply is any call by a builtin. See callOther for vouched.
func (m *machine) apply(f value.Value, lead, rest []value.Value, vouched bool) (value.Value, error) {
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
	args := m.top.row(bytes)
	for i, x := range lead { //nolint:staticcheck // for a few values, copy calls the runtime and is slower
		args[i] = x
	}
	if len(rest) > 0 {
		m.Tick(copy(args[len(lead):], rest) / 8)
	}
	for i := 1; i < n && vouched; i++ {
		args[i] = args[i].Shared()
	}
	return m.callTop(f, bytes, vouched)
}

// callTop calls f with the arguments that lie at the top of the stack, for a builtin that has paid to re-enter.
func (m *machine) callTop(f value.Value, bytes int32, vouched bool) (v value.Value, err error) {
	base := m.top
	m.reentries++
	switch {
	case f.Is(value.KindClosure):
		if p := bytecode.ProtoOf(f); m.admits(p, base, bytes) && !m.Spend(1) {
			base.open(f, bytes, linkFromGo(vouched))
			v, err = m.run(p.Entry, base)
			if !p.Gives {
				v = v.Shared()
			}
			break
		}
		m.top = base.plus(bytes)
		v, err = m.applyClosure(f, base, bytes, vouched)
	case f.Is(value.KindBuiltin) && !vouched && eval.BuiltinOf(f).Accepts(int(bytes/value.Size)):
		b := eval.BuiltinOf(f)
		m.top = base.plus(bytes)
		v, err = m.invoke(b, b.Fn, base.row(bytes))
	case f.Is(value.KindNative) && bytes == value.Size: // as comp and partial make: a tenth off a program of little else
		b := eval.BuiltinOf(f)
		*base.at(0), *base.at(value.Size), m.top = f, *base.at(0), base.plus(2*value.Size)
		v, err = m.invoke(b, b.Fn, base.row(2*value.Size))
		v = v.Shared()
	default:
		m.top = base.plus(bytes)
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
	if m.stretch(base, p.Frame) {
		v, err = m.enter(f, entry, base, params, vouched)
	} else {
		v, err = m.enterBeyond(f, entry, base.row(params))
	}
	if !p.Gives {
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
	m.StackBytes = max(m.StackBytes, (m.reentries-m.inherited)*reentryBytes)
	return err
}
