package stdlib

import (
	"iter"
	"strings"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

// This file has the metered loops over text. Each ends early when the meter trips.

// textWindow is the most that one library call gets to read.
const textWindow = 1 << 16

// payForRune pays a step for a code point beyond ASCII, and for one in 16 of the rest.
func payForRune(h *value.Heap, offset int, r rune) bool {
	return r < utf8.RuneSelf && offset%16 != 15 || h.Step(1) == nil
}

// paidRunes yields the code points of s with their offsets.
func paidRunes(h *value.Heap, s string) iter.Seq2[int, rune] {
	return func(yield func(int, rune) bool) {
		for i, r := range s {
			if !payForRune(h, i, r) || !yield(i, r) {
				return
			}
		}
	}
}

// skipRunes returns the offset at which the leading code points that pass test end.
func skipRunes(h *value.Heap, s string, test func(rune) bool) int {
	for i, r := range s {
		if !test(r) || !payForRune(h, i, r) {
			return i
		}
	}
	return len(s)
}

// skipRunesBack returns the offset at which the trailing code points that pass test start.
func skipRunesBack(h *value.Heap, s string, test func(rune) bool) int {
	for s != "" {
		r, size := utf8.DecodeLastRuneInString(s)
		if !test(r) || !payForRune(h, len(s), r) {
			break
		}
		s = s[:len(s)-size]
	}
	return len(s)
}

// indexText is strings.Index.
func indexText(h *value.Heap, s, needle string) int {
	const longestQuick = 31 // beyond it the library's worst case is quadratic
	if len(needle) > longestQuick {
		return indexByHash(h, s, needle, false)
	}
	for at := 0; ; at += textWindow {
		piece := s[at:min(len(s), at+textWindow+len(needle))]
		i := strings.Index(piece, needle)
		if i >= 0 && h.Scan(i) == nil {
			return at + i
		}
		if h.Scan(len(piece)) != nil || at+len(piece) == len(s) {
			return -1
		}
	}
}

// lastIndexText returns the last offset, up to latest, at which needle starts in s, or -1.
func lastIndexText(h *value.Heap, s, needle string, latest int) int {
	s = s[:min(len(s), latest+len(needle))]
	if needle == "" {
		return len(s)
	}
	return indexByHash(h, s, needle, true)
}

// indexByHash is the Rabin-Karp search, from either end. Near misses cost it
// nothing, and a collision is paid for.
func indexByHash(h *value.Heap, s, needle string, backward bool) int {
	const factor = 0x9e3779b97f4a7c15
	at := func(s string, i int) uint64 {
		if backward {
			i = len(s) - 1 - i
		}
		return uint64(s[i])
	}
	n := len(needle)
	var want, have, power uint64 = 0, 0, 1
	for i := 0; i < len(s) && (i%32 != 0 || h.Step(1) == nil); i++ {
		have = have*factor + at(s, i)
		if i < n {
			want, power = want*factor+at(needle, i), power*factor
		} else {
			have -= power * at(s, i-n)
		}
		if have != want || i+1 < n {
			continue
		}
		start := i + 1 - n
		if backward {
			start = len(s) - 1 - i
		}
		if h.Scan(n) == nil && s[start:start+n] == needle {
			return start
		}
	}
	return -1
}

// A textSearch steps through the matches in a string, which do not overlap.
type textSearch struct {
	t       *eval.Thread
	in      value.Value
	re      *regex.Regexp // nil in a search for plain text
	literal string        // what matches, if that is plain text; "" matches between characters

	begun      bool
	start, end int
	groups     []int // as in regex.Matcher, and as short-lived
}

func searchForRegex(t *eval.Thread, in value.Value, re *regex.Regexp) textSearch {
	return textSearch{t: t, in: in, re: re, literal: re.Literal()}
}

// next moves to the next match, if there is one.
func (m *textSearch) next() bool {
	h, s, begun := &m.t.Heap, m.in.Text(), m.begun
	m.begun = true
	switch {
	case m.literal != "":
		i := indexText(h, s[m.end:], m.literal)
		m.start = m.end + i
		m.end = m.start + len(m.literal)
		return i >= 0
	case m.re != nil && begun:
		return m.take(m.t.Matcher.FindNext(&h.Meter, m.re, s, m.start, m.end))
	case m.re != nil:
		return m.take(m.t.Matcher.Find(&h.Meter, m.re, s))
	case begun && m.end < len(s):
		m.end += h.GraphemeLen(s[m.end:])
		m.start = m.end
		return h.Err() == nil
	}
	return !begun
}

// take makes the matcher's result the current match. Its error stays in the meter.
func (m *textSearch) take(groups []int, err error) bool {
	if groups == nil || err != nil {
		return false
	}
	m.groups, m.start, m.end = groups, groups[0], groups[1]
	return true
}

// span returns the offsets of a group of the current match: -1 if it took no part.
func (m *textSearch) span(group int) (lo, hi int) {
	if group == 0 {
		return m.start, m.end
	}
	return m.groups[2*group], m.groups[2*group+1]
}

// group returns the text of a group of the current match, or nil.
func (m *textSearch) group(i int) value.Value {
	lo, hi := m.span(i)
	if lo < 0 {
		return value.Nil
	}
	return m.t.Substring(m.in, lo, hi)
}

// match returns the current match of a regex as programs see it: its text, or
// a vector of that and the groups.
func (m *textSearch) match() (value.Value, error) {
	n := m.re.Groups() + 1
	if n == 1 {
		return m.group(0), nil
	}
	out, err := m.t.NewBuilder(n)
	if err != nil {
		return value.Nil, err
	}
	for i := 0; i < n && m.t.Step(1) == nil; i++ {
		out.Add(m.group(i))
	}
	return out.Done()
}
