package regex

import (
	"math"
	"strings"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

// Work is counted in units of about a nanosecond, the time to test an ASCII
// byte, and is paid for in batches.
const (
	workPerStep = 16
	workPerInst = 6
	workPerRune = 12
	workBatch   = 1 << 14

	bytesPerWork = 4 // when the library compares or searches
)

const (
	// Scratch of up to this many frames and registers is free, and stays with the
	// Matcher. More is paid for by every call, so no charge depends on earlier calls.
	freeScratch = 128

	mostVisits = 1 << 23 // bits; a search that would need more goes without
)

// A Matcher holds the scratch space of a search, so that matching need not
// allocate. The zero value is ready. It belongs to one goroutine at a time.
type Matcher struct {
	m    *meter.Meter
	err  error
	work int // not yet paid for

	re       *Regexp
	s        string
	from     int  // the first offset at which a match may start
	previous int  // where the last match ended
	whole    bool // a match must end where s does

	regs   []int
	stack  []frame
	saved  []uint64 // the epoch in which each register last went on the stack
	epoch  uint64   // advances whenever a choice is pushed or resumed
	visits []uint64 // a bit for each memo slot and position, or nil
	grace  int64    // choices to resume before visits is worth making
}

// A frame is a choice to come back to, or the old value of a register.
type frame struct {
	pc    int32 // the instruction that chose, or the complement of the register
	pos   int32 // or the value
	bound int32 // how far a run or a look-behind may yet move
}

// Find returns the leftmost match of re in s, or nil. The result holds a start
// and an end offset for the match and then for each group, -1 if the group
// took no part. It is valid until the next call.
func (x *Matcher) Find(m *meter.Meter, re *Regexp, s string) ([]int, error) {
	x.from, x.previous, x.whole = 0, 0, false
	return x.search(m, re, s)
}

// FindNext is Find for the match after the one from start to end. Anchors and
// look-behind still see all of s.
func (x *Matcher) FindNext(m *meter.Meter, re *Regexp, s string, start, end int) ([]int, error) {
	x.from, x.previous, x.whole = end, end, false
	if start == end {
		if end == len(s) {
			return nil, nil
		}
		_, size := utf8.DecodeRuneInString(s[end:])
		x.from += size
	}
	return x.search(m, re, s)
}

// Match is Find for a match of the whole of s.
func (x *Matcher) Match(m *meter.Meter, re *Regexp, s string) ([]int, error) {
	x.from, x.previous, x.whole = 0, 0, true
	return x.search(m, re, s)
}

func (x *Matcher) search(m *meter.Meter, re *Regexp, s string) ([]int, error) {
	if len(s) >= math.MaxInt32 {
		return nil, m.Trip(fault.New(fault.MemoryExceeded, "a regular expression cannot search 2 GB of text or more"))
	}
	if err := x.clearRegisters(m, int(re.registers)); err != nil {
		return nil, err
	}
	x.m, x.re, x.s = m, re, s
	x.err, x.work = nil, workPerStep+len(x.regs)
	x.grace = int64(re.memoSlots)*int64(len(s)-x.from+1) + freeScratch

	var match []int
	if x.tryStarts() {
		match = x.regs[:2*(re.groups+1)]
	}
	x.pay()

	x.m, x.re, x.s, x.visits = nil, nil, "", nil
	if cap(x.stack) > freeScratch {
		x.stack = nil
	}
	if cap(x.regs) > freeScratch {
		x.regs, x.saved = nil, nil
	}
	if x.err != nil {
		return nil, x.err
	}
	return match, nil
}

func (x *Matcher) clearRegisters(m *meter.Meter, n int) error {
	if n > freeScratch {
		if err := m.AllocEach(n, registerBytes); err != nil {
			return err
		}
	}
	if n > cap(x.regs) {
		x.regs, x.saved = make([]int, n), make([]uint64, n)
	}
	x.regs = x.regs[:n]
	for i := range x.regs {
		x.regs[i] = -1
	}
	return nil
}

// tryStarts runs the program at each offset where a match could start.
func (x *Matcher) tryStarts() bool {
	if x.whole || x.re.anchored {
		return x.run(x.from)
	}
	for pos := x.candidate(x.from); x.err == nil; {
		if x.run(pos) {
			return true
		}
		if x.re.leadRun != nil {
			// A later start in the run could only try the same ends again.
			pos, _, _ = x.scan(x.re.leadRun, pos, unbounded)
		}
		if pos == len(x.s) {
			break
		}
		_, size := utf8.DecodeRuneInString(x.s[pos:])
		pos = x.candidate(pos + size)
	}
	return false
}

// candidate returns the first offset from pos at which a match may start, or else the end.
func (x *Matcher) candidate(pos int) int {
	s, prefix, first := x.s, x.re.prefix, &x.re.prog[x.re.entry].first
	for start := pos; pos < len(s) && x.afford(); {
		stop := min(len(s), pos+workBatch)
		if prefix != "" {
			if i := strings.Index(s[pos:min(len(s), stop+len(prefix))], prefix); i >= 0 {
				x.work += i / bytesPerWork
				return pos + i
			}
			x.work += (stop - pos) / bytesPerWork
			pos = stop
			continue
		}
		i := pos
		for i < stop && !first.has(s[i]) {
			i++
		}
		x.work += i - pos + 1
		pos = i
		if i < stop {
			if utf8.RuneStart(s[i]) || i == start || !insideRune(s, i) {
				break
			}
			pos++
		}
	}
	return pos
}

// insideRune reports whether the continuation byte s[i] is part of a valid character.
func insideRune(s string, i int) bool {
	for lead := i - 1; lead >= max(0, i-utf8.UTFMax+1); lead-- {
		if utf8.RuneStart(s[lead]) {
			_, size := utf8.DecodeRuneInString(s[lead:])
			return lead+size > i
		}
	}
	return false
}

// afford pays for the work done if a batch is due, and reports whether to go on.
// After a refusal a batch is always due.
func (x *Matcher) afford() bool { return x.work < workBatch || x.pay() }

func (x *Matcher) pay() bool {
	if x.err == nil {
		x.err = x.m.Step(x.work / workPerStep)
	}
	if x.err != nil {
		x.work = workBatch
		return false
	}
	x.work %= workPerStep
	return true
}

// alloc pays for scratch of this size, counting the table of visits again
// because the heap walk cannot see it.
func (x *Matcher) alloc(bytes int) bool {
	if x.err == nil {
		x.err = x.m.Alloc(bytes + 8*len(x.visits))
	}
	x.work += bytes / bytesPerWork
	return x.pay()
}

// push adds a frame. If the meter refuses, the search stops at its next instruction.
func (x *Matcher) push(f frame) {
	if len(x.stack) < cap(x.stack) || x.grow() {
		x.stack = append(x.stack, f)
	}
}

func (x *Matcher) grow() bool {
	n := max(2*len(x.stack), freeScratch)
	if n > freeScratch && !x.alloc(n*frameBytes) {
		return false
	}
	x.stack = append(make([]frame, 0, n), x.stack...)
	return true
}

// choose records a choice to come back to.
func (x *Matcher) choose(pc int32, pos, bound int) {
	x.epoch++
	x.push(frame{pc, int32(pos), int32(bound)})
}

// store sets a register. Backtracking needs only the value it had at the
// latest choice, so a loop that makes no choices does not grow the stack.
func (x *Matcher) store(reg int32, value int) {
	if x.saved[reg] != x.epoch {
		x.saved[reg] = x.epoch
		x.push(frame{pc: ^reg, pos: int32(x.regs[reg])})
	}
	x.regs[reg] = value
}

// cut drops the choices above height, and keeps the old values of registers.
func (x *Matcher) cut(height int) {
	kept := x.stack[:height]
	for _, f := range x.stack[height:] {
		if f.pc < 0 {
			kept = append(kept, f)
		}
	}
	x.work += 2 * (len(x.stack) - height)
	x.stack = kept
}

// rememberVisits starts the table of visits. By now the search has resumed
// more choices than the table has bits, so its cost is small beside theirs.
func (x *Matcher) rememberVisits() {
	bits := int64(x.re.memoSlots) * int64(len(x.s)-x.from+1)
	if words := int(bits/64 + 1); bits > 0 && bits <= mostVisits && x.alloc(8*words+cap(x.stack)*frameBytes) {
		x.visits = make([]uint64, words)
	}
}

// revisits records a visit to in at pos, and reports whether there was one before.
func (x *Matcher) revisits(in *inst, pos int) bool {
	if x.visits == nil || in.memo == 0 {
		return false
	}
	i := uint((pos-x.from)*int(x.re.memoSlots) + int(in.memo) - 1)
	seen := x.visits[i/64]&(1<<(i%64)) != 0
	x.visits[i/64] |= 1 << (i % 64)
	return seen
}
