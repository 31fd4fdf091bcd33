package regex

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
	"unicode"
	"unicode/utf8"
)

// A byteSet is a bitmap of bytes.
type byteSet [4]uint64

func allBytes() byteSet {
	return byteSet{math.MaxUint64, math.MaxUint64, math.MaxUint64, math.MaxUint64}
}

func (b *byteSet) has(c byte) bool { return b[c>>6]&(1<<(c&63)) != 0 }
func (b *byteSet) add(c byte)      { b[c>>6] |= 1 << (c & 63) }

func (b *byteSet) or(c byteSet) byteSet {
	return byteSet{b[0] | c[0], b[1] | c[1], b[2] | c[2], b[3] | c[3]}
}

func (b *byteSet) and(c byteSet) byteSet {
	return byteSet{b[0] & c[0], b[1] & c[1], b[2] & c[2], b[3] & c[3]}
}

// A span is the code points from lo to hi, both included.
type span struct{ lo, hi rune }

// A set is a character class: the union of spans, property and members, cut
// down to within, and then perhaps negated. ASCII is answered from a bitmap.
// The rest is worked out as it is met, so that \p{L} copies no table.
type set struct {
	ascii    byteSet
	spans    []span
	property func(rune) bool
	members  []*set
	within   []*set
	fold     bool // spans ignore case
	negated  bool
	wide     bool // it may hold more than ASCII
	cost     int  // the work of one call of has beyond ASCII
}

// noSet stands in for any set after an error.
var noSet set

func (s *set) has(r rune) bool {
	if r < utf8.RuneSelf {
		return s.ascii.has(byte(r))
	}
	in := s.inSpans(r) || s.property != nil && s.property(r)
	for _, member := range s.members {
		in = in || member.has(r)
	}
	for _, other := range s.within {
		in = in && other.has(r)
	}
	return in != s.negated
}

func (s *set) inSpans(r rune) bool {
	for c := r; len(s.spans) > 0; {
		i, _ := slices.BinarySearchFunc(s.spans, c, func(x span, c rune) int { return cmp.Compare(x.hi, c) })
		if i < len(s.spans) && s.spans[i].lo <= c {
			return true
		}
		if !s.fold {
			break
		}
		if c = unicode.SimpleFold(c); c == r {
			break
		}
	}
	return false
}

// firstBytes returns the bytes that a character of s may start with.
func (s *set) firstBytes() byteSet {
	if s.wide {
		return byteSet{s.ascii[0], s.ascii[1], math.MaxUint64, math.MaxUint64}
	}
	return s.ascii
}

// seal pays for a set and works out its derived fields.
func (b *budget) seal(s set) *set {
	n, others := len(s.spans), len(s.members)+len(s.within)
	b.keep(8+n*bits.Len(uint(n))+others, setBytes+cap(s.spans)*spanBytes+2*others*pointerBytes)
	if b.err != nil {
		return &noSet
	}
	s.spans = merge(s.spans)
	s.cost, s.wide = workPerRune, s.negated || s.fold || s.property != nil
	for _, x := range s.spans {
		for c := x.lo; c <= min(x.hi, unicode.MaxASCII); c++ {
			s.ascii.add(byte(c))
		}
		s.wide = s.wide || x.hi > unicode.MaxASCII
	}
	if s.fold || s.property != nil {
		b.spend(utf8.RuneSelf/2, 0)
		s.cost += 4 * workPerRune
		for c := range rune(utf8.RuneSelf) {
			if s.inSpans(c) || s.property != nil && s.property(c) {
				s.ascii.add(byte(c))
			}
		}
	}
	for _, member := range s.members {
		s.ascii, s.wide = s.ascii.or(member.ascii), s.wide || member.wide
		s.cost += member.cost
	}
	for _, other := range s.within {
		s.ascii = s.ascii.and(other.ascii)
		s.cost += other.cost
	}
	if s.negated {
		s.ascii = byteSet{^s.ascii[0], ^s.ascii[1]}
	}
	return &s
}

// merge sorts spans and joins those that touch, in place.
func merge(spans []span) []span {
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.lo, b.lo) })
	out := spans[:0]
	for _, x := range spans {
		if last := len(out) - 1; last >= 0 && x.lo <= out[last].hi+1 {
			out[last].hi = max(out[last].hi, x.hi)
		} else {
			out = append(out, x)
		}
	}
	return out
}

// pairs returns the spans whose ends are the characters of s, two by two.
func pairs(s string) []span {
	ends := []rune(s)
	spans := make([]span, len(ends)/2)
	for i := range spans {
		spans[i] = span{ends[2*i], ends[2*i+1]}
	}
	return spans
}

// cases returns r in each of its cases.
func cases(r rune) []span {
	spans := []span{{r, r}}
	for c := unicode.SimpleFold(r); c != r; c = unicode.SimpleFold(c) {
		spans = append(spans, span{c, c})
	}
	return spans
}
