package vm

import (
	"github.com/ptc/ptc/internal/bytecode"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

// Map implements rt.Engine.
func (m *machine) Map(f value.Value, items, results []value.Value) error {
	_, err := m.each(f, items, results)
	return err
}

// Test implements rt.Engine.
func (m *machine) Test(f value.Value, items []value.Value) (uint64, error) {
	return m.each(f, items, nil)
}

// each calls f on each item, and stores the results or else returns their truth.
// Once there is room, one frame serves all the calls.
func (m *machine) each(f value.Value, items, results []value.Value) (passed uint64, err error) {
	base, outer := m.top, m.reentries
	var entry *instr
	var builtin *rt.Builtin
	for i := 0; i < len(items) && err == nil; {
		var v value.Value
		switch {
		case entry != nil:
			if m.Spend(1) && m.Refuel() != nil {
				err = m.Err()
				break
			}
			m.depth++
			*base.at(0) = items[i]
			v, err = m.run(entry, base)
		case builtin != nil:
			*base.at(0) = items[i]
			v, err = m.invoke(builtin, builtin.Fn, base.row(value.Size))
		case f.Is(value.KindSet):
			v, _ = m.Lookup(f, items[i])
			err = m.Step(1)
		case f.Is(value.KindClosure) && m.hasRoom() && m.admits(bytecode.ProtoOf(f), base, value.Size):
			entry, m.reentries = bytecode.ProtoOf(f).Entry, outer+1
			*base.at(value.Size), *base.at(2 * value.Size) = f, linkTo(&nowhere)
			continue
		case f.Is(value.KindBuiltin) && m.hasRoom() && rt.BuiltinOf(f).Accepts(1):
			builtin, m.top, m.reentries = rt.BuiltinOf(f), base.plus(value.Size), outer+1
			continue
		default:
			v, err = m.Call1(f, items[i])
		}
		if results != nil {
			results[i] = v
		} else if v.Truthy() {
			passed |= 1 << (uint(i) % 64)
		}
		i++
	}
	m.top, m.reentries = base, outer
	return passed, err
}
