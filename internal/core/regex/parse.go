package regex

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

type flags uint8

// The flags, in the order of flagLetters. The last two letters, u and c, change nothing.
const (
	ignoreCase flags = 1 << iota
	multiline
	dotAll
	comments
	unixLines
	unicodeClasses

	flagLetters = "imsxdUuc"
)

// What peek returns in place of a character.
const (
	end    rune = -1
	quoted rune = -2 // a character between \Q and \E, which has no special meaning
)

// A parser reads a pattern. After an error it sees only the end of the
// pattern, so its methods return something harmless and need no checks.
type parser struct {
	*budget
	src      string
	pos      int
	quoting  bool
	flags    flags
	depth    int
	groups   int
	names    map[string]int
	backrefs bool
}

func (p *parser) fail(offset int, message string) {
	if p.err == nil {
		p.err = &SyntaxError{Offset: offset, Message: message}
	}
}

// peek returns the next character that means something: it passes \Q and \E,
// and under (?x) white space and comments.
func (p *parser) peek() rune {
	for p.err == nil && p.pos < len(p.src) {
		switch c := p.src[p.pos]; {
		case p.quoting && p.skip(`\E`):
			p.quoting = false
		case p.quoting:
			return quoted
		case p.skip(`\Q`):
			p.quoting = true
		case p.flags&comments != 0 && (c == ' ' || '\t' <= c && c <= '\r'):
			p.take()
		case p.flags&comments != 0 && c == '#':
			for r := p.take(); r != end && !isLineEnd(r, p.flags); {
				r = p.take()
			}
		default:
			r, _ := utf8.DecodeRuneInString(p.src[p.pos:])
			return r
		}
	}
	return end
}

// take consumes the very next character.
func (p *parser) take() rune {
	p.spend(1, 0)
	if p.err != nil || p.pos == len(p.src) {
		return end
	}
	r, size := utf8.DecodeRuneInString(p.src[p.pos:])
	p.pos += size
	return r
}

// skip consumes text if it comes very next.
func (p *parser) skip(text string) bool {
	if p.err != nil || !strings.HasPrefix(p.src[p.pos:], text) {
		return false
	}
	p.spend(1, 0)
	p.pos += len(text)
	return true
}

// accept consumes r if it is what peek returns.
func (p *parser) accept(r rune) bool { return p.peek() == r && p.take() == r }

// descend enters a group or a class. The caller decrements depth.
func (p *parser) descend() {
	p.depth++
	if p.depth > meter.MaxSourceDepth && p.err == nil {
		p.err = p.m.Trip(fault.New(fault.DepthExceeded,
			"a regular expression is nested more than %d levels deep", meter.MaxSourceDepth))
	}
}

func (p *parser) pattern() *node {
	n := p.alternatives()
	if p.peek() == ')' {
		p.fail(p.pos, "unmatched closing parenthesis")
	}
	return n
}

func (p *parser) alternatives() *node {
	subs := []*node{p.sequence()}
	for p.accept('|') {
		subs = append(subs, p.sequence())
	}
	return p.choice(subs)
}

func (p *parser) sequence() *node {
	var subs []*node
	var text []byte // plain characters not yet in subs
	flush := func() {
		if len(text) > 0 {
			subs = append(subs, p.node(node{kind: kindLiteral, text: string(text)}))
			text = text[:0]
		}
	}
	for c := p.peek(); c != end && c != '|' && c != ')'; c = p.peek() {
		r, n := p.atom()
		switch {
		case n != nil:
		case r == end:
			continue
		case p.flags&ignoreCase != 0 && unicode.SimpleFold(r) != r, r == utf8.RuneError, !utf8.ValidRune(r):
			n = p.oneOf(set{spans: cases(r)})
		case strings.ContainsRune("*+?{", p.peek()):
			n = p.node(node{kind: kindLiteral, text: string(r)})
		default:
			p.keep(0, utf8.RuneLen(r))
			p.spend(0, 2*utf8.RuneLen(r)) // for text, as it grows
			text = utf8.AppendRune(text, r)
			continue
		}
		flush()
		subs = append(subs, p.quantified(n))
	}
	flush()
	if len(subs) == 1 {
		return subs[0]
	}
	return p.node(node{kind: kindSequence, subs: subs})
}

// atom returns a node, or else a plain character, or else end if it only set flags.
func (p *parser) atom() (rune, *node) {
	c, start := p.peek(), p.pos
	if c == '{' { // Java lets a count repeat nothing
		return 0, p.node(node{kind: kindSequence})
	}
	r := p.take()
	switch c {
	case '(':
		return end, p.group(start)
	case '[':
		return 0, p.node(node{kind: kindSet, set: p.class(start)})
	case '\\':
		return p.escape(start)
	case '.':
		return 0, p.dot()
	case '^':
		return 0, p.anchor(textStart, lineStart)
	case '$':
		return 0, p.anchor(lastLineEnd, lineEnd)
	case '*', '+', '?':
		p.fail(start, "a quantifier has nothing to repeat")
	}
	return r, nil
}

func (p *parser) dot() *node {
	switch {
	case p.flags&dotAll != 0:
		return p.oneOf(set{negated: true})
	case p.flags&unixLines != 0:
		return p.oneOf(set{negated: true, spans: pairs("\n\n")})
	}
	return p.oneOf(set{negated: true, spans: pairs(lineEnds)})
}

func (p *parser) anchor(plain, ifMultiline assertion) *node {
	if p.flags&multiline != 0 {
		return p.assert(ifMultiline)
	}
	return p.assert(plain)
}

func (p *parser) assert(a assertion) *node {
	return p.node(node{kind: kindAssertion, assertion: a, flags: p.flags})
}

// quantified applies to n the quantifier that follows, if any.
func (p *parser) quantified(n *node) *node {
	var lo, hi int32
	switch {
	case p.accept('*'):
		lo, hi = 0, unbounded
	case p.accept('+'):
		lo, hi = 1, unbounded
	case p.accept('?'):
		lo, hi = 0, 1
	case p.accept('{'):
		lo, hi = p.counts(p.pos - 1)
	default:
		return n
	}
	if p.accept('+') {
		if lo > 1 && !n.isCharacter() { // as in Java, no iteration gives way to the next
			n = p.node(node{kind: kindAtomic, sub: n})
		}
		return p.node(node{kind: kindAtomic, sub: p.repeat(n, lo, hi, false)})
	}
	return p.repeat(n, lo, hi, p.accept('?'))
}

func (p *parser) counts(start int) (lo, hi int32) {
	const malformed = "a brace must open a count such as {2} or {2,5}, or be escaped"
	count := func() int32 {
		var n int64
		if !isASCIIDigit(p.peek()) {
			p.fail(start, malformed)
		}
		for isASCIIDigit(p.peek()) {
			if n = n*10 + int64(p.take()-'0'); n > unbounded {
				p.fail(start, "a repeat count is too large")
			}
		}
		return saturate(n)
	}
	lo = count()
	switch {
	case !p.accept(','):
		hi = lo
	case p.peek() == '}':
		hi = unbounded
	default:
		hi = count()
	}
	if !p.accept('}') {
		p.fail(start, malformed)
	}
	if hi < lo {
		p.fail(start, "a repeat's maximum is below its minimum")
	}
	return lo, hi
}

// group reads what follows an opening parenthesis. It returns nil for (?flags).
func (p *parser) group(start int) *node {
	outer := p.flags
	var n node
	switch {
	case !p.accept('?'):
		n = p.capture()
	case p.skip("="):
		n = node{kind: kindAhead}
	case p.skip("!"):
		n = node{kind: kindAhead, negated: true}
	case p.skip("<="):
		n = node{kind: kindBehind}
	case p.skip("<!"):
		n = node{kind: kindBehind, negated: true}
	case p.skip(">"):
		n = node{kind: kindAtomic}
	case p.skip("<"):
		n = p.capture()
		p.nameGroup(start, p.groupName())
	case p.skip("P<"):
		p.fail(start+len("(?"), "a named group is written (?<name>…), with no P")
	default:
		p.setFlags()
		if p.accept(')') {
			return nil
		}
		if !p.accept(':') {
			p.fail(p.pos, "unknown flag or kind of group")
		}
		n = node{kind: kindSequence}
	}
	p.descend()
	n.sub = p.alternatives()
	p.depth--
	if !p.accept(')') {
		p.fail(start, "unclosed group")
	}
	p.flags = outer
	if n.kind == kindSequence {
		return n.sub
	}
	return p.node(n)
}

func (p *parser) capture() node {
	p.groups++
	return node{kind: kindGroup, group: saturate(int64(p.groups))}
}

// groupName reads a name and the > after it.
func (p *parser) groupName() string {
	start := p.pos
	r := p.take()
	if isASCIILetter(r) {
		for isASCIILetter(r) || isASCIIDigit(r) {
			r = p.take()
		}
		if r == '>' {
			return p.src[start : p.pos-1]
		}
	}
	p.fail(start, "a group name must be a letter, then letters and digits, in angle brackets")
	return ""
}

func (p *parser) nameGroup(start int, name string) {
	if _, ok := p.names[name]; ok {
		p.fail(start, "two groups have the same name")
	}
	if p.names == nil {
		p.keep(4, 4*nameBytes)
		p.names = map[string]int{}
	}
	p.keep(4, nameBytes)
	p.names[name] = p.groups
}

func (p *parser) setFlags() {
	for on := true; ; p.take() {
		c := p.peek()
		switch i := strings.IndexRune(flagLetters, c); {
		case c == '-' && on:
			on = false
		case i < 0:
			return
		case on:
			p.flags |= 1 << i
		default:
			p.flags &^= 1 << i
		}
	}
}
