package machine

import (
	"unsafe"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// A frame is the address of a call's first register. Offsets from it are in
// bytes, and unchecked: the code has been verified, and a call checks that its
// whole frame fits.
type frame struct{ p unsafe.Pointer }

func (f frame) at(offset int32) *value.Value { return (*value.Value)(unsafe.Add(f.p, offset)) }
func (f frame) plus(offset int32) frame      { return frame{unsafe.Add(f.p, offset)} }

// row returns the registers in the first bytes of f.
func (f frame) row(bytes int32) []value.Value {
	n := uint32(bytes) / value.Size
	return (*[1 << 28]value.Value)(f.p)[:n:n]
}

// right returns the right operand of an instruction.
func (f frame) right(pc *instr) *value.Value {
	if pc.C < 0 {
		return &pc.K
	}
	return f.at(pc.C)
}

// function returns what runs in f, and its link. They follow the parameters, of which there may be thousands.
func (m *machine) function(f frame) (*bytecode.Proto, value.Value) {
	for n := 1; !f.at(value.Size).IsLink(); n++ {
		f = f.plus(value.Size)
		if n%64 == 0 {
			m.Tick(1)
		}
	}
	return bytecode.ProtoOf(*f.at(0)), *f.at(value.Size)
}

type instr = bytecode.Instr

func jump(pc *instr, bytes int32) *instr { return (*instr)(unsafe.Add(unsafe.Pointer(pc), bytes)) }
func next(pc *instr) *instr              { return jump(pc, bytecode.InstrSize) }

// linkTo returns the link of a frame that the call at pc opens.
func linkTo(pc *instr) value.Value { return value.Link(unsafe.Pointer(pc), int(pc.A)) }

// linkToEnd returns the link of a resumed loop, whose op.Collected is at pc.
func linkToEnd(pc *instr) value.Value { return value.Link(unsafe.Pointer(pc), 0) }

// These stand for the call in the link of a frame that Go code opened.
var (
	callByGo     = bytecode.NewInstr(op.Call, 0, 0, 0, 0, value.Nil)
	handOverByGo = bytecode.NewInstr(op.HandOver, 0, 0, 0, 0, value.Nil)
)

// linkFromGo returns the link for Go code, which may vouch for the claims of its arguments.
func linkFromGo(vouched bool) value.Value {
	if vouched {
		return linkTo(&handOverByGo)
	}
	return linkTo(&callByGo)
}

// vouches reports whether the call at a link does so.
func vouches(link value.Value) bool {
	pc, _ := link.Link()
	return (*instr)(pc).Op() >= op.HandOver
}

// caller returns where a link leads, and false if that is to Go code.
func (f frame) caller(link value.Value) (*instr, frame, bool) {
	pc, distance := link.Link()
	return (*instr)(pc), frame{unsafe.Add(f.p, -distance)}, distance != 0
}

// A stack is the registers of the evaluation, or of one of its workers. It
// grows by segments and never moves, since running builtins point into it.
type stack struct {
	top     frame   // the first free register; up to date only outside the loop
	limit   uintptr // where the segment's reach ends
	segment *segment

	depth         int // calls of the program's functions
	reentries     int // calls by builtins
	paidReentries int
	inherited     int // the reentries that are on the Go stack of a worker's parent

	walks []walk // that are under way
}

// A segment is a piece of a stack. A call that does not fit runs the loop again on the next.
type segment struct {
	slots []value.Value
	// reach counts the slots that may have been written. It grows as calls need
	// it, so that a short run has little to clear.
	reach int
	below *segment
	used  int      // slots in use while a later segment is
	spare *segment // the later segment, kept for a loop whose calls cross the edge
}

// The slots of segments. The first is part of the machine, and not billed.
const (
	firstSegment = 512
	lastSegment  = 1 << 15
	// reentryBytes is about what Go's stack grows by for one call by a builtin.
	reentryBytes = 1024
)

func (s *segment) start() frame { return frame{unsafe.Pointer(unsafe.SliceData(s.slots))} }

func (s *segment) index(f frame) int { return int((uintptr(f.p) - uintptr(s.start().p)) / value.Size) }

func (s *segment) clearFrom(index int) { clear(s.slots[min(index, s.reach):s.reach]) }

// use makes a segment the current one, with its own slots in use.
func (s *stack) use(seg *segment) {
	s.segment, s.top = seg, seg.start().plus(int32(seg.used)*value.Size)
	s.limit = uintptr(seg.start().p) + uintptr(seg.reach)*value.Size
	seg.used = 0
}

// fits reports whether that many bytes from f on are within reach.
func (s *stack) fits(f frame, bytes int32) bool { return uintptr(f.p)+uintptr(bytes) <= s.limit }

// stretch is fits, and extends the reach if the segment allows.
func (s *stack) stretch(f frame, bytes int32) bool {
	seg := s.segment
	if need := seg.index(f) + int(bytes/value.Size); need > len(seg.slots) {
		return false
	} else if need > seg.reach {
		seg.reach = min(max(need, 2*seg.reach), len(seg.slots))
		s.limit = uintptr(seg.start().p) + uintptr(seg.reach)*value.Size
	}
	return true
}

// pushSegment goes on in a segment of at least that many bytes.
func (m *machine) pushSegment(bytes int32) error {
	below, need := m.segment, int(bytes/value.Size)
	seg := below.spare
	if seg == nil || len(seg.slots) < need {
		size := max(need, min(2*len(below.slots), lastSegment))
		if err := m.Alloc(size * value.Size); err != nil {
			return err
		}
		seg = &segment{slots: make([]value.Value, size), below: below, reach: size}
	}
	below.used, below.spare = below.index(m.top), seg
	m.use(seg)
	return nil
}

func (s *stack) popSegment() { s.use(s.segment.below) }

// trace shows w the registers in use. It clears the others, so that Go keeps alive only what is billed.
func (s *stack) trace(w *value.Walker) {
	s.paidReentries = s.reentries
	w.Builtins += s.reentries - s.inherited
	w.Add((s.reentries - s.inherited) * reentryBytes)
	s.segment.spare = nil
	for seg, used := s.segment, s.segment.index(s.top); ; seg, used = seg.below, seg.below.used {
		seg.clearFrom(used)
		w.VisitAll(seg.slots[:used])
		if seg.below == nil {
			return
		}
		w.Add(len(seg.slots) * value.Size)
	}
}
