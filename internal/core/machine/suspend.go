package machine

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// The compiler makes one loop of a for or a map, whether or not its source turns out to be a stream.
// If it does, the loop is suspended: its result is the items so far, and then a stream whose pending
// work is a copy of the frame. To compute that is to run the same code from there, until the next item of the source.
//
// The link of such a frame points at the loop's op.Collected, which returns when it sees that.

// A suspension is a frame that waits at an op.Next.
type suspension struct {
	pc        *instr
	registers []value.Value
	self      int // the register of the closure, which the link follows
}

const suspensionSize = 48

// TypeName implements value.Object.
func (*suspension) TypeName() string { return "loop" }

// Print implements value.Object.
func (*suspension) Print() (prefix, text, suffix string) { return "", "#<loop>", "" }

// Trace implements value.Object.
func (s *suspension) Trace(w *value.Walker) {
	w.Add(suspensionSize + len(s.registers)*value.Size)
	w.VisitAll(s.registers)
}

// mostSkipped is how many items a resumed loop takes in a row, while it has found nothing to collect.
// The frame that it began from keeps them all.
const mostSkipped = 8

// nextOfStream is op.Next for a stream, whose position counts the items since the loop was resumed.
func (m *machine) nextOfStream(pc *instr, fr frame) (*instr, frame, error) {
	source, position := fr.at(pc.B), fr.at(pc.B+value.Size)
	if end := pc.End(); end != nil {
		if !isResumed(fr, end) || fr.at(end.A).Len() > 0 || position.Int() >= mostSkipped {
			return goOn(pc, fr, end, m.suspend(pc, fr, end))
		}
		position.SetInt(position.Int() + 1)
	}
	s, err := m.Open(*source)
	if err != nil || s.IsNil() {
		return goOn(pc, fr, next(pc), err)
	}
	*fr.at(pc.B + 2*value.Size), *source = m.Uncons(s)
	if source.IsNil() {
		*source = value.EmptyVector
	}
	return goOn(pc, fr, jump(pc, pc.A), m.Step(1))
}

// isResumed reports whether a frame runs only the loop with that end.
func isResumed(fr frame, end *instr) bool {
	pc, _ := fr.at(end.B).Link()
	return (*instr)(pc) == end
}

// suspend gives the loop its result.
func (m *machine) suspend(pc *instr, fr frame, end *instr) error {
	live := fr.row(pc.Top())
	if m.Step(len(live)/8) != nil || m.Alloc(len(live)*value.Size) != nil {
		return m.Err()
	}
	s := &suspension{pc: pc, registers: make([]value.Value, len(live)), self: int(end.B/value.Size) - 1}
	p, isFirst := bytecode.ProtoOf(live[s.self]), !isResumed(fr, end)
	for i, v := range live {
		r := int32(i) * value.Size
		if isFirst && !v.IsScalar() && i != s.self && r != pc.B && !p.WillRead(&m.Heap, pc, end, r) {
			continue
		}
		s.registers[i] = m.detach(v)
	}
	if isFirst {
		s.registers[s.self] = m.withoutStreams(live[s.self], pc, end)
	}
	for i := range live {
		live[i] = live[i].Shared() // the copy can see them, or parts of them
	}
	s.registers[s.self+1] = linkToEnd(end)
	s.registers[end.A/value.Size] = value.EmptyVector
	s.registers[pc.B/value.Size+1] = value.Int(0)

	result := m.NewCell(value.Stream, m.NewObject(s, suspensionSize))
	if collected := *fr.at(end.A); collected.Len() > 0 {
		result = m.Chain(collected, result)
	}
	*fr.at(end.A) = result
	return m.Err()
}

// withoutStreams returns the running closure, or a copy without the streams that its loop will not read.
func (m *machine) withoutStreams(closure value.Value, pc, end *instr) value.Value {
	p, captures := bytecode.ProtoOf(closure), closure.Captures()
	var kept []value.Value
	for i, v := range captures {
		if v.IsStream() && !p.WillCapture(&m.Heap, pc, end, end.B-value.Size, i) {
			if kept == nil {
				closure, kept = m.MakeClosure(&p.Box, len(captures))
				copy(kept, captures)
			}
			kept[i] = value.Nil
		}
	}
	m.Tick(len(captures) / 8)
	return closure
}

// detach returns a register's value for another frame. A loop over a map may write in the pair of its last entry.
func (m *machine) detach(v value.Value) value.Value {
	if v.IsEntry() {
		return m.NewEntry(v.At(0), v.At(1))
	}
	return v.Shared()
}

func (m *machine) resume(s *suspension) (value.Value, error) {
	if m.reentries >= m.paidReentries {
		if err := m.payReentry(); err != nil {
			return value.Nil, err
		}
	}
	if bytes := bytecode.ProtoOf(s.registers[s.self]).Frame; !m.stretch(m.top, bytes) {
		if err := m.pushSegment(bytes); err != nil {
			return value.Nil, err
		}
		defer m.popSegment()
	}
	base := m.top
	live := base.row(s.pc.Top())
	copy(live, s.registers)
	m.top = base.plus(s.pc.Top())
	for i := range live {
		live[i] = m.detach(live[i])
	}
	*base.at(s.pc.End().A) = m.RoomFor(1)
	m.Tick(1 + len(live)/8)
	m.reentries++
	v, err := m.run(s.pc, base)
	return v, m.leave(base, err)
}

// pin gives a suspension a copy of its function, whose code is about to be replaced.
func (m *machine) pin(s *suspension) {
	closure := s.registers[s.self]
	p := &bytecode.Proto{Body: bytecode.ProtoOf(closure).Body}
	p.Object = p
	pinned, captures := m.MakeClosure(&p.Box, len(closure.Captures()))
	copy(captures, closure.Captures())

	s.registers[s.self] = pinned
}

// canCatch reports whether a handler may run in a frame with that link. A resumed loop has left those around it behind.
func canCatch(p *bytecode.Proto, handler int32, link value.Value) bool {
	pc, _ := link.Link()
	end := (*instr)(pc)
	return handler != 0 && (end.Op() != op.Collected || p.Code[handler].A > end.A)
}
