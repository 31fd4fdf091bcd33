package regex

import "slices"

type op uint8

// The instructions. Each goes on to next unless it fails or says otherwise.
const (
	opFail    op = iota
	opMatch      // the end of the pattern
	opLiteral    // consume text
	opSet        // consume a character of set
	opRun        // consume min to max characters of set, most first
	opLazyRun    // the same, fewest first
	opSplit      // try next, then alt
	opAssert     // test assertion
	opBackref    // consume the text between reg and reg+1
	opSave       // store the position in reg
	opClose      // store register alt in reg, and the position in reg+1
	opEnter      // begin a loop, whose count is in reg and last start in reg+1
	opLoop       // go to alt if it is over, to next if it may be, else to the opIterate that follows
	opIterate    // count an iteration
	opMark       // store the height of the stack in reg, and the position in reg+1
	opCut        // drop the choices made since the mark
	opRewind     // return to the position of the mark
	opBehind     // move back min to max characters, fewest first
	opArrive     // fail unless at the position of the mark
)

// An inst is one instruction.
type inst struct {
	op         op
	assertion  assertion
	flags      flags
	keeps      bool // an opRun never gives back
	keepsASCII bool // giving back ASCII is no use to an opRun, since next cannot start with it
	next, alt  int32
	min, max   int32
	reg        int32
	memo       int32 // its row in the table of visits, from 1; or 0
	set        *set
	text       string
	first      byteSet // it fails before any other byte; the end of the text is not judged
}

// admits reports whether in may succeed at offset pos of s.
func (in *inst) admits(s string, pos int) bool { return pos >= len(s) || in.first.has(s[pos]) }

// A compiler works from the end of the pattern to its start, so that what
// follows an instruction is known when it is emitted.
type compiler struct {
	*budget
	re       *Regexp
	backrefs bool
	stateful int // enclosing parts in which more than the position decides what comes of a choice
}

// failure is where every program has its opFail.
const failure = 0

func (c *compiler) program(tree *node) {
	re := c.re
	re.registers = saturate(2 * int64(re.groups+1))
	re.prog = make([]inst, 1, 8)
	re.entry = c.compile(tree, c.emit(inst{op: opMatch, first: allBytes()}))
	c.keep(len(re.prog), len(re.prog)*instBytes)
	if c.err != nil {
		return
	}
	re.prog = slices.Clone(re.prog)
	for i := range re.prog {
		if in := &re.prog[i]; in.op == opRun {
			in.keepsASCII = in.set.ascii.and(re.prog[in.next].first) == byteSet{}
		}
	}
	c.studyStart()
}

// studyStart notes what lets a search pass over offsets without trying them.
func (c *compiler) studyStart() {
	const longestPrefix = 16 // keeps the worst case of strings.Index near the speed paid for
	re := c.re
	in, asserted := &re.prog[re.entry], false
	for ; in.op == opSave || in.op == opAssert; in = &re.prog[in.next] {
		if in.op == opAssert {
			asserted = true
			re.anchored = re.anchored || in.assertion == textStart
		}
	}
	switch {
	case in.op == opLiteral:
		re.prefix = in.text[:min(len(in.text), longestPrefix)]
	case (in.op == opRun || in.op == opLazyRun) && in.max == unbounded && !asserted && !c.backrefs:
		re.leadRun = in.set
	}
}

func (c *compiler) emit(in inst) int32 {
	c.spend(4, 2*instBytes)
	if c.err != nil {
		return failure
	}
	c.re.prog = append(c.re.prog, in)
	return saturate(int64(len(c.re.prog) - 1))
}

// pass emits an instruction that consumes nothing on its way to next.
func (c *compiler) pass(o op, reg, next int32) int32 {
	return c.emit(inst{op: o, reg: reg, next: next, first: c.first(next)})
}

func (c *compiler) first(pc int32) byteSet { return c.re.prog[pc].first }

// registers returns the first of two new registers.
func (c *compiler) registers() int32 {
	c.re.registers += 2
	return c.re.registers - 2
}

// memoSlot returns a row in the table of visits, if a second visit to the
// instruction being emitted is sure to fail as the first did.
func (c *compiler) memoSlot() int32 {
	if c.backrefs || c.stateful > 0 {
		return 0
	}
	c.re.memoSlots++
	return c.re.memoSlots
}

// split returns a choice between more and done, in that order unless lazy.
func (c *compiler) split(more, done int32, lazy bool) inst {
	if lazy {
		more, done = done, more
	}
	first := c.first(more)
	return inst{op: opSplit, next: more, alt: done, memo: c.memoSlot(), first: first.or(c.first(done))}
}

// compile emits code that matches n and goes on to next. It returns the entry.
func (c *compiler) compile(n *node, next int32) int32 {
	c.spend(1, 0)
	if c.err != nil {
		return failure
	}
	switch n.kind {
	case kindLiteral:
		in := inst{op: opLiteral, text: n.text, next: next}
		in.first.add(n.text[0])
		return c.emit(in)
	case kindSet:
		return c.emit(inst{op: opSet, set: n.set, next: next, first: n.set.firstBytes()})
	case kindSequence:
		for _, sub := range slices.Backward(n.subs) {
			next = c.compile(sub, next)
		}
		return next
	case kindChoice:
		last := len(n.subs) - 1
		rest := c.compile(n.subs[last], next)
		for _, sub := range slices.Backward(n.subs[:last]) {
			rest = c.emit(c.split(c.compile(sub, next), rest, false))
		}
		return rest
	case kindRepeat:
		return c.loop(n, next)
	case kindGroup:
		return c.capture(n, next)
	case kindAssertion:
		first := n.assertion.firstBytes()
		return c.emit(inst{op: opAssert, assertion: n.assertion, flags: n.flags, next: next, first: first.and(c.first(next))})
	case kindBackref:
		if int(n.group) > c.re.groups {
			return failure
		}
		return c.emit(inst{op: opBackref, reg: 2 * n.group, flags: n.flags, next: next, first: allBytes()})
	case kindAtomic:
		if sub := n.sub; sub.kind == kindRepeat && !sub.lazy && sub.sub.isCharacter() {
			return c.run(sub, next, true)
		}
	case kindAhead, kindBehind:
	}
	return c.committed(n, next)
}

func (c *compiler) capture(n *node, next int32) int32 {
	reg := 2 * n.group
	if !c.backrefs {
		return c.pass(opSave, reg, c.compile(n.sub, c.pass(opSave, reg+1, next)))
	}
	// Until the group closes, a reference to it means its previous text.
	start := c.registers()
	closer := c.emit(inst{op: opClose, reg: reg, alt: start, next: next, first: c.first(next)})
	return c.pass(opSave, start, c.compile(n.sub, closer))
}

// run emits a repeat of one character.
func (c *compiler) run(n *node, next int32, possessive bool) int32 {
	in := inst{op: opRun, set: c.setOf(n.sub), min: n.min, max: n.max, keeps: possessive, next: next, memo: c.memoSlot()}
	if n.lazy {
		in.op = opLazyRun
	}
	in.first = in.set.firstBytes()
	if n.min == 0 {
		in.first = in.first.or(c.first(next))
	}
	return c.emit(in)
}

func (c *compiler) loop(n *node, next int32) int32 {
	switch {
	case n.sub.isCharacter():
		return c.run(n, next, false)
	case n.min == 0 && n.max == 1:
		return c.emit(c.split(c.compile(n.sub, next), next, n.lazy))
	case n.min > 1 || n.max != unbounded || n.sub.shortest == 0:
		return c.countedLoop(n, next)
	}
	head := c.emit(inst{first: allBytes()})
	body := c.compile(n.sub, head)
	c.re.prog[head] = c.split(body, next, n.lazy)
	if n.min == 1 {
		return body
	}
	return head
}

// countedLoop emits a loop that must count its iterations, or notice an empty one.
func (c *compiler) countedLoop(n *node, next int32) int32 {
	reg := c.registers()
	head := c.emit(inst{first: allBytes()})
	iterate := c.emit(inst{})
	c.stateful++
	body := c.compile(n.sub, head)
	c.stateful--
	c.re.prog[iterate] = inst{op: opIterate, reg: reg, next: body, first: c.first(body)}
	choice := c.split(iterate, next, n.lazy)
	if n.max != unbounded {
		choice.memo = 0
	}
	optional := c.emit(choice)
	c.re.prog[head] = inst{op: opLoop, reg: reg, min: n.min, max: n.max, next: optional, alt: next, first: choice.first}
	return c.pass(opEnter, reg, head)
}

// committed emits an atomic group or a look-around: a part that is never
// backtracked into once it has matched.
func (c *compiler) committed(n *node, next int32) int32 {
	reg := c.registers()
	after := next
	if n.negated {
		after = failure
	} else if n.kind == kindAhead {
		after = c.pass(opRewind, reg, next)
	}
	// What follows the cut must not steer the choices before it.
	tail := c.emit(inst{op: opCut, reg: reg, next: after, first: allBytes()})
	if n.kind == kindBehind {
		tail = c.pass(opArrive, reg, tail)
	}
	c.stateful++
	body := c.compile(n.sub, tail)
	if n.kind == kindBehind {
		body = c.emit(inst{op: opBehind, min: n.sub.shortest, max: n.sub.longest, next: body, first: allBytes()})
	}
	if n.negated {
		body = c.emit(c.split(body, next, false))
	}
	c.stateful--
	mark := inst{op: opMark, reg: reg, next: body, first: c.first(body)}
	if n.kind != kindAtomic {
		mark.first = mark.first.and(c.first(next))
	}
	return c.emit(mark)
}
