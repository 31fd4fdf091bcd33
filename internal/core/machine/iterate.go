package machine

import (
	"math"

	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// A loop over items keeps a source and a position. The source is a vector or a
// map in order, with an index; a string, with an offset; or an integer, the end of
// a range that is never made, with the next number. For a stream, see suspend.go.

// isNear reports whether a range can pass its end without overflowing.
func isNear(end, stride int64) bool { return uint64(end+1<<61)|uint64(stride+1<<61) < 1<<62 }

func isPast(i, end, stride int64) bool { return stride > 0 && i >= end || stride < 0 && i <= end }

// makeRange is op.Range for numbers that are not small integers, which the builtin must judge.
func (m *machine) makeRange(pc *instr, fr frame) error {
	p, _ := m.function(fr)
	b, args := p.NoteOf(pc).Builtin, m.top.row(3*value.Size)
	args[0], args[1], args[2] = *fr.at(pc.B), *fr.at(pc.B + value.Size), pc.K
	m.top = m.top.plus(3 * value.Size)
	if pc.C == 1 {
		args = args[1:]
	}
	items, err := m.invoke(b, b.Fn, args[:pc.C])
	*fr.at(pc.B), *fr.at(pc.B + value.Size) = items, value.Int(0)
	return err
}

// nextItem is op.Next for any source. It reports whether there was an item.
func (m *machine) nextItem(pc *instr, fr frame) (bool, error) {
	source, position := *fr.at(pc.B), fr.at(pc.B+value.Size)
	i := position.Int()
	if err := m.Step(1); err != nil {
		return false, err
	}
	item, after := value.Int(i), i+pc.K.Int()
	switch {
	case source.IsInt():
		if isPast(i, source.Int(), pc.K.Int()) {
			return false, nil
		}
	case i >= int64(source.Len()):
		return false, nil
	case source.Is(value.KindString):
		after = i + int64(m.GraphemeLen(source.Text()[i:]))
		item = m.Substring(source, int(i), int(after))
	case source.Is(value.KindMap) || pc.Op() == op.NextEntry:
		last := value.Nil
		if pc.Lends() && i > 0 {
			last = *fr.at(pc.B + 2*value.Size)
		}
		item = m.EntryAt(source, int(i), last)
	default:
		item = source.At(int(i))
	}
	position.SetInt(after)
	*fr.at(pc.B + 2*value.Size) = item
	return true, m.Err()
}

// itemsLeft returns how many items a loop that has just been opened will have.
func (m *machine) itemsLeft(pc *instr, fr frame) int {
	source, start, stride := *fr.at(pc.B), fr.at(pc.B+value.Size).Int(), pc.K.Int()
	switch {
	case source.IsStream():
		return 0
	case !source.IsInt():
		return m.Count(source)
	case isPast(start, source.Int(), stride):
		return 0
	}
	return int(min(math.Ceil((float64(source.Int())-float64(start))/float64(stride)), 1<<60))
}
