package regex

import (
	"strings"
	"unicode/utf8"
)

// run reports whether the program matches at start. If it does not, the
// registers of the groups are as they were.
func (x *Matcher) run(start int) bool {
	prog, s, regs := x.re.prog, x.s, x.regs
	pc, pos := x.re.entry, start
	x.stack = x.stack[:0]
	x.epoch++
	for x.afford() {
		x.work += workPerInst
		in := &prog[pc]
		next, ok := in.next, true
		switch in.op {
		case opFail:
			ok = false
		case opMatch:
			if !x.whole || pos == len(s) {
				regs[0], regs[1] = start, pos
				return true
			}
			ok = false
		case opLiteral:
			ok = pos < len(s) && s[pos] == in.text[0] && (len(in.text) == 1 || x.hasText(pos, in.text))
			pos += len(in.text)
		case opSet:
			if pos < len(s) && in.set.ascii.has(s[pos]) {
				pos++
			} else {
				pos, ok = x.consume(in.set, pos)
			}
		case opRun:
			if ok = !x.revisits(in, pos); ok {
				pos, ok = x.takeMost(pc, pos)
			}
		case opLazyRun:
			if ok = !x.revisits(in, pos); ok {
				pos, ok = x.takeFewest(pc, pos)
			}
		case opSplit:
			switch {
			case !prog[next].admits(s, pos):
				next = in.alt
			case x.revisits(in, pos):
				ok = false
			case prog[in.alt].admits(s, pos):
				x.choose(pc, pos, 0)
			}
		case opAssert:
			x.work += workPerRune
			ok = in.assertion.holds(s, pos, x.previous, in.flags)
		case opBackref:
			pos, ok = x.backref(in, pos)
		case opSave:
			x.store(in.reg, pos)
		case opClose:
			x.store(in.reg, regs[in.alt])
			x.store(in.reg+1, pos)
		case opEnter:
			x.store(in.reg, 0)
			x.store(in.reg+1, -1)
		case opLoop:
			// As in Java, an empty iteration counts, and is the last.
			if count := regs[in.reg]; regs[in.reg+1] == pos || count >= int(in.max) {
				next = in.alt
			} else if count < int(in.min) {
				next = pc + 1
			}
		case opIterate:
			x.store(in.reg, regs[in.reg]+1)
			x.store(in.reg+1, pos)
		case opMark: // nothing backtracks past a cut, so the old mark is not needed again
			regs[in.reg], regs[in.reg+1] = len(x.stack), pos
		case opCut:
			x.cut(regs[in.reg])
		case opRewind:
			pos = regs[in.reg+1]
		case opBehind:
			pos, ok = x.moveBack(pc, pos, int(in.min), int(in.max))
		case opArrive:
			ok = pos == regs[in.reg+1]
		}
		if !ok {
			if next, pos, ok = x.backtrack(); !ok {
				break
			}
		}
		pc = next
	}
	return false
}

// backtrack takes the next way out of the latest choice that has one left.
func (x *Matcher) backtrack() (pc int32, pos int, ok bool) {
	for len(x.stack) > 0 && x.afford() {
		f := x.stack[len(x.stack)-1]
		x.stack = x.stack[:len(x.stack)-1]
		x.work += workPerInst
		if f.pc < 0 {
			x.regs[^f.pc] = int(f.pos)
			continue
		}
		x.epoch++
		x.grace--
		if x.grace == 0 {
			x.rememberVisits()
		}
		in := &x.re.prog[f.pc]
		pos, bound := int(f.pos), int(f.bound)
		switch in.op {
		case opRun:
			pos, ok = x.giveBack(f.pc, pos, bound)
		case opLazyRun:
			if pos, ok = x.consume(in.set, pos); ok {
				pos, ok = x.takeUntilAdmitted(f.pc, pos, bound-1)
			}
		case opBehind:
			pos, ok = x.moveBack(f.pc, pos, 1, bound)
		default:
			return in.alt, pos, true
		}
		if ok {
			return in.next, pos, true
		}
	}
	return 0, 0, false
}

func (x *Matcher) hasText(pos int, text string) bool {
	x.work += min(len(text), len(x.s)-pos) / (4 * bytesPerWork)
	return strings.HasPrefix(x.s[pos:], text)
}

// consume passes one character of set.
func (x *Matcher) consume(set *set, pos int) (int, bool) {
	if pos == len(x.s) {
		return pos, false
	}
	if c := x.s[pos]; c < utf8.RuneSelf {
		return pos + 1, set.ascii.has(c)
	}
	r, size := utf8.DecodeRuneInString(x.s[pos:])
	x.work += set.cost
	return pos + size, x.afford() && set.has(r)
}

// scan passes up to most characters of set. It returns where it stopped, how
// many it passed, and whether all were ASCII.
func (x *Matcher) scan(set *set, pos, most int) (stop, count int, ascii bool) {
	s := x.s
	for ascii = true; ; {
		window := s[pos : pos+min(len(s)-pos, most-count, workBatch)]
		n := 0
		for n < len(window) && set.ascii.has(window[n]) {
			n++
		}
		x.work += n
		pos, count = pos+n, count+n
		if count == most || pos == len(s) || n < len(window) && window[n] < utf8.RuneSelf || !x.afford() {
			return pos, count, ascii
		}
		if n < len(window) {
			after, ok := x.consume(set, pos)
			if !ok {
				return pos, count, ascii
			}
			pos, count, ascii = after, count+1, false
		}
	}
}

// takeMost begins the greedy run at pc.
func (x *Matcher) takeMost(pc int32, pos int) (int, bool) {
	in := &x.re.prog[pc]
	x.work += workPerInst
	stop, count, ascii := x.scan(in.set, pos, int(in.max))
	if count <= int(in.min) || in.keeps || ascii && in.keepsASCII {
		return stop, count >= int(in.min)
	}
	floor := pos + int(in.min)
	if !ascii {
		floor, _, _ = x.scan(in.set, pos, int(in.min))
	}
	x.choose(pc, stop, floor)
	return stop, true
}

// giveBack shortens the run at pc, to floor at most, until what follows may succeed.
func (x *Matcher) giveBack(pc int32, pos, floor int) (int, bool) {
	s, first := x.s, &x.re.prog[x.re.prog[pc].next].first
	for pos > floor && x.afford() {
		x.work += 2
		pos--
		if s[pos] >= utf8.RuneSelf {
			_, size := utf8.DecodeLastRuneInString(s[floor : pos+1])
			pos -= size - 1
			x.work += workPerRune
		}
		if first.has(s[pos]) {
			if pos > floor {
				x.choose(pc, pos, floor)
			}
			return pos, true
		}
	}
	return pos, false
}

// takeFewest begins the lazy run at pc.
func (x *Matcher) takeFewest(pc int32, pos int) (int, bool) {
	in := &x.re.prog[pc]
	pos, count, _ := x.scan(in.set, pos, int(in.min))
	if count < int(in.min) {
		return pos, false
	}
	return x.takeUntilAdmitted(pc, pos, int(in.max-in.min))
}

// takeUntilAdmitted lengthens the lazy run at pc, by most characters at most,
// until what follows may succeed.
func (x *Matcher) takeUntilAdmitted(pc int32, pos, most int) (int, bool) {
	in := &x.re.prog[pc]
	for next := &x.re.prog[in.next]; !next.admits(x.s, pos); most-- {
		x.work += 3
		var ok bool
		if pos, ok = x.consume(in.set, pos); !ok || most == 0 || !x.afford() {
			return pos, false
		}
	}
	if most > 0 {
		x.choose(pc, pos, most)
	}
	return pos, true
}

// moveBack moves the start of the look-behind at pc back by n characters, out of most.
func (x *Matcher) moveBack(pc int32, pos, n, most int) (int, bool) {
	for range n {
		x.work += workPerInst
		if pos == 0 || !x.afford() {
			return pos, false
		}
		_, size := utf8.DecodeLastRuneInString(x.s[:pos])
		pos -= size
	}
	if most > n {
		x.choose(pc, pos, most-n)
	}
	return pos, true
}

func (x *Matcher) backref(in *inst, pos int) (int, bool) {
	if x.regs[in.reg] < 0 {
		return pos, false
	}
	text := x.s[x.regs[in.reg]:x.regs[in.reg+1]]
	if in.flags&ignoreCase == 0 {
		return pos + len(text), x.hasText(pos, text)
	}
	for text != "" {
		_, want := utf8.DecodeRuneInString(text)
		_, got := utf8.DecodeRuneInString(x.s[pos:])
		x.work += 2 * workPerRune
		if !x.afford() || !strings.EqualFold(text[:want], x.s[pos:pos+got]) {
			return pos, false
		}
		text, pos = text[want:], pos+got
	}
	return pos, true
}
