package machine

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/value"
)

// A register that nothing will read again may hold the head of a stream, and with it every item so far.
// So once a program has made a stream, the machine notes each instruction that is under way
// outside the loop. From time to time it clears such registers, in those frames and their callers'.

// A walk is such an instruction.
type walk struct {
	pc *instr
	fr frame
}

func (m *machine) mustWalk(pc *instr, fr frame) bool {
	return m.StreamedAt != 0 && (len(m.walks) == 0 || m.walks[len(m.walks)-1] != walk{pc, fr})
}

func (m *machine) walk(pc *instr, fr frame, execute func(*machine, *instr, frame) (*instr, frame, error)) (*instr, frame, error) {
	m.walks = append(m.walks, walk{pc, fr})
	pc, fr, err := execute(m, pc, fr)
	m.walks = m.walks[:len(m.walks)-1]
	return pc, fr, err
}

// sweep clears them, if a good deal has been allocated since it last did.
func (m *machine) sweep() {
	const mostBytes, mostFrames = 1 << 20, 32
	if m.ChargedBytes()-m.sweptAt < int64(min(m.Quota()/16, mostBytes)) {
		return
	}
	m.sweptAt = m.ChargedBytes()
	for _, w := range m.walks {
		for n, inLoop := 0, true; inLoop && n < mostFrames && m.Step(1) == nil; n++ {
			p, link := m.function(w.fr)
			m.sweepFrame(p, w)
			w.pc, w.fr, inLoop = w.fr.caller(link)
		}
	}
}

func (m *machine) sweepFrame(p *bytecode.Proto, w walk) {
	for r := int32(0); r < w.pc.Idle(); r += value.Size {
		if w.fr.at(r).IsStream() && !p.WillRead(&m.Heap, w.pc, nil, r) {
			*w.fr.at(r) = value.Nil
		}
	}
	m.Tick(int(w.pc.Idle()) / (8 * value.Size))
}
