package regex

import (
	"strings"
	"unicode"
	"unicode/utf16"
)

// escape reads what follows a backslash outside a class. It returns a node or else a character.
func (p *parser) escape(start int) (rune, *node) {
	c := p.take()
	if i := strings.IndexRune(assertionLetters, c); i >= 0 {
		return 0, p.assert(assertion(i))
	}
	switch {
	case c == 'R':
		crlf := p.node(node{kind: kindLiteral, text: "\r\n"})
		lineBreak := p.choice([]*node{crlf, p.oneOf(set{spans: pairs(verticalSpace)})})
		return 0, p.node(node{kind: kindAtomic, sub: lineBreak}) // so that \R{2} does not match one CRLF
	case c == 'k' && p.skip("<"):
		group, ok := p.names[p.groupName()]
		if !ok {
			p.fail(start, "a back-reference names no earlier group")
		}
		return 0, p.backref(group)
	case '1' <= c && c <= '9':
		// Further digits belong to the number while there is such a group.
		group := int(c - '0')
		for isASCIIDigit(p.peek()) && group*10+int(p.peek()-'0') <= p.groups {
			group = group*10 + int(p.take()-'0')
		}
		return 0, p.backref(group)
	}
	if s := p.classEscape(c, start); s != nil {
		return 0, p.node(node{kind: kindSet, set: s})
	}
	return p.characterEscape(c, start), nil
}

func (p *parser) backref(group int) *node {
	p.backrefs = true
	return p.node(node{kind: kindBackref, group: saturate(int64(group)), flags: p.flags})
}

// classEscape returns the set that a backslash and c stand for, or nil.
func (p *parser) classEscape(c rune, start int) *set {
	var s set
	switch c {
	case 'd', 'D':
		s.property = unicode.IsDigit
	case 's', 'S':
		s.property = unicode.IsSpace
	case 'w', 'W':
		s.property = isWord
	case 'h', 'H':
		s.spans = pairs(horizontalSpace)
	case 'v', 'V':
		s.spans = pairs(verticalSpace)
	case 'p', 'P':
		s = p.property(start)
	default:
		return nil
	}
	s.negated = unicode.IsUpper(c)
	return p.seal(s)
}

func (p *parser) property(start int) set {
	const longestName, lookupSteps = 64, 200
	from := p.pos
	r := p.take()
	name := p.src[from:p.pos]
	if r == '{' {
		for r != '}' && r != end && p.pos-from < longestName {
			r = p.take()
		}
		name = ""
		if r == '}' {
			name = p.src[from+1 : p.pos-1]
		}
	}
	p.keep(lookupSteps, 6*pointerBytes)
	s, ok := property(name, p.flags)
	if !ok {
		p.fail(start, "unknown or unsupported character property")
	}
	return s
}

// characterEscape returns the character that a backslash and c stand for.
func (p *parser) characterEscape(c rune, start int) rune {
	if i := strings.IndexRune("aefnrt", c); i >= 0 {
		return rune("\a\x1b\f\n\r\t"[i])
	}
	switch {
	case c == '0':
		if rest := p.src[p.pos:]; rest != "" && rest[0] <= '3' {
			return p.number(start, 8, 1, 3)
		}
		return p.number(start, 8, 1, 2)
	case c == 'x' && p.skip("{"):
		r := p.number(start, 16, 1, unbounded)
		if !p.skip("}") {
			p.fail(start, "malformed character code")
		}
		return r
	case c == 'x':
		return p.number(start, 16, 2, 2)
	case c == 'u':
		return p.codeUnits(start)
	case c == 'c' && p.pos < len(p.src):
		return max(p.take(), 0) ^ 0x40
	case c == end:
		p.fail(start, "the pattern ends in a backslash")
	case isASCIILetter(c) || isASCIIDigit(c):
		p.fail(start, "unknown or unsupported escape")
	}
	return c
}

// codeUnits reads the digits of a \u escape, and a second if they make a surrogate pair.
func (p *parser) codeUnits(start int) rune {
	r := p.number(start, 16, 4, 4)
	after := p.pos
	if utf16.IsSurrogate(r) && p.skip(`\u`) {
		if pair := utf16.DecodeRune(r, p.number(after, 16, 4, 4)); pair != unicode.ReplacementChar {
			return pair
		}
		p.pos = after
	}
	return r
}

// number reads a code point of fewest to most digits.
func (p *parser) number(start, base, fewest, most int) rune {
	var r rune
	n := 0
	for ; n < most && p.pos < len(p.src) && r <= unicode.MaxRune; n++ {
		digit := strings.IndexRune("0123456789abcdef"[:base], unicode.ToLower(rune(p.src[p.pos])))
		if digit < 0 || p.take() == end {
			break
		}
		r = r*rune(base) + rune(digit)
	}
	if n < fewest || r > unicode.MaxRune {
		p.fail(start, "malformed character code")
	}
	return r
}

// class reads what follows an opening bracket.
func (p *parser) class(start int) *set {
	p.descend()
	negated := p.skip("^")
	var operands []*set // of &&
	union := set{fold: p.flags&ignoreCase != 0}
	for first := true; ; first = false {
		c := p.peek()
		if c == end {
			p.fail(start, "unclosed character class")
			return &noSet
		}
		closed := !first && p.accept(']')
		if !closed && (c != '&' || !p.skip("&&")) {
			p.classItem(&union)
			continue
		}
		empty := len(union.spans)+len(union.members) == 0
		if closed && operands == nil {
			if empty {
				p.fail(start, "a character class has && and nothing else")
			}
			p.depth--
			union.negated = negated
			return p.seal(union)
		}
		if !empty {
			operands = append(operands, p.seal(union))
			union = set{fold: union.fold}
		}
		if closed {
			p.depth--
			return p.seal(set{members: operands[:1], within: operands[1:], negated: negated})
		}
	}
}

// classItem adds a character, a range or another class to union.
func (p *parser) classItem(union *set) {
	p.spend(0, 2*spanBytes)
	start := p.pos
	lo, member := p.classAtom()
	if member != nil {
		union.members = append(union.members, member)
		return
	}
	hi := lo
	if p.peek() == '-' && !strings.HasPrefix(p.src[p.pos:], "-]") && !strings.HasPrefix(p.src[p.pos:], "-[") {
		p.take()
		if hi, member = p.classAtom(); hi != end && (member != nil || hi < lo) {
			p.fail(start, "a character range must run from a character to a later one")
		}
	}
	union.spans = append(union.spans, span{lo, hi})
}

// classAtom returns a set or else a character.
func (p *parser) classAtom() (rune, *set) {
	c, start := p.peek(), p.pos
	r := p.take()
	switch c {
	case '[':
		return 0, p.class(start)
	case '\\':
		r = p.take()
		if s := p.classEscape(r, start); s != nil {
			return 0, s
		}
		r = p.characterEscape(r, start)
	}
	return r, nil
}
