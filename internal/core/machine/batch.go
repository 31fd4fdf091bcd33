package machine

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// When a builtin calls one function on many items, one frame serves all the
// calls. Each kind of call has a loop of its own, because Go reloads every live
// variable after a call: one loop for all took 74 machine instructions an item, and these take 40.

// Map implements eval.Engine.
func (m *machine) Map(f value.Value, items, results []value.Value) (err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		if m.canRepeat(f) {
			return m.mapClosure(f, items[i:], results[i:])
		} else if f.Is(value.KindBuiltin) && m.hasRoom() && eval.BuiltinOf(f).Accepts(1) {
			return m.mapBuiltin(eval.BuiltinOf(f), items[i:], results[i:])
		}
		results[i], err = m.Call1(f, items[i]) // which also makes room
	}
	return err
}

// Test implements eval.Engine.
func (m *machine) Test(f value.Value, items []value.Value) (passed uint64, err error) {
	for i := 0; i < len(items) && err == nil; i++ {
		var v value.Value
		if f.Is(value.KindSet) {
			v, _ = m.Lookup(f, items[i])
			err = m.Step(1)
		} else if m.canRepeat(f) {
			rest, err := m.testClosure(f, items[i:])
			return passed | rest<<i, err
		} else {
			v, err = m.Call1(f, items[i])
		}
		if v.Truthy() {
			passed |= 1 << (uint(i) % 64)
		}
	}
	return passed, err
}

// canRepeat reports whether f is a closure of one parameter whose frame fits at the top.
func (m *machine) canRepeat(f value.Value) bool {
	return f.Is(value.KindClosure) && m.hasRoom() && m.admits(bytecode.ProtoOf(f), m.top, value.Size)
}

// repeat readies the frame at the top for calls of f, until leave.
func (m *machine) repeat(f value.Value) (entry *instr, base frame) {
	m.reentries++
	m.top.open(f, value.Size, linkFromGo(false))
	return bytecode.ProtoOf(f).Entry, m.top
}

func (m *machine) leave(base frame, err error) error {
	m.reentries--
	m.top = base
	return err
}

func (m *machine) mapClosure(f value.Value, items, results []value.Value) error {
	entry, base := m.repeat(f)
	for i := range items {
		if err := m.Step(1); err != nil {
			return m.leave(base, err)
		}
		*base.at(0) = items[i]
		v, err := m.run(entry, base)
		if err != nil {
			return m.leave(base, err)
		}
		results[i] = v
	}
	return m.leave(base, nil)
}

func (m *machine) testClosure(f value.Value, items []value.Value) (passed uint64, err error) {
	entry, base := m.repeat(f)
	for i := range items {
		if err := m.Step(1); err != nil {
			return 0, m.leave(base, err)
		}
		*base.at(0) = items[i]
		v, err := m.run(entry, base)
		if err != nil {
			return 0, m.leave(base, err)
		}
		if v.Truthy() {
			passed |= 1 << (uint(i) % 64)
		}
	}
	return passed, m.leave(base, nil)
}

func (m *machine) mapBuiltin(b *eval.Builtin, items, results []value.Value) error {
	base, held := m.top, len(m.Held)
	m.top = base.plus(value.Size)
	m.reentries++
	for i := range items {
		if err := m.Step(1); err != nil {
			return m.leave(base, err)
		}
		*base.at(0) = items[i]
		v, err := b.Fn(&m.Thread, base.row(value.Size))
		if len(m.Held) > held {
			m.Release(held)
		}
		if err != nil || m.Err() != nil {
			if v, err = m.retry(b, base.row(value.Size), err); err != nil {
				return m.leave(base, err)
			}
		}
		results[i] = v
	}
	return m.leave(base, nil)
}
