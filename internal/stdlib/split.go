package stdlib

import (
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

var textSplitting = []rt.Builtin{{
	Name: "str/split", Args: "[s separator] [s separator limit]", Fn: strSplit,
	Doc:      "Splits s at a string or a regex, into at most limit pieces; by a regex and without a limit, it drops empty pieces at the end.",
	Examples: examples{{Source: `(str/split "a,b,," ",")`, Want: `["a" "b" "" ""]`}, {Source: `(str/split "a  b " #"\s+")`, Want: `["a" "b"]`}},
}, {
	Name: "str/split-lines", Args: "[s]", Fn: strSplitLines,
	Doc:      "Returns the lines of s without their endings, and without the empty lines at its end.",
	Examples: examples{{Source: `(str/split-lines "a\r\nb\n")`, Want: `["a" "b"]`}},
}}

// The limits of a split that are not a number of pieces, as in Java.
const (
	dropTrailingEmpties = 0
	keepTrailingEmpties = -1
)

// separatorSearch returns the search of the first argument, a string, for the second.
func separatorSearch(t *rt.Thread, a rt.Args) (textSearch, error) {
	if a[1].Is(value.KindString) {
		return textSearch{t: t, in: a[0], literal: a[1].Text()}, nil
	}
	if re := regexOf(a[1]); re != nil {
		return searchForRegex(t, a[0], re), nil
	}
	return textSearch{}, a.Want(1, "a string or a regex")
}

func strSplit(t *rt.Thread, a rt.Args) (value.Value, error) {
	if !a[0].Is(value.KindString) {
		e := a.Want(0, "a string")
		if regexOf(a[0]) != nil {
			e.Hint = "the text comes first, and then the separator"
		}
		return value.Nil, e
	}
	m, err := separatorSearch(t, a)
	if err != nil {
		return value.Nil, err
	}
	limit, err := optionalInt(a, 2, dropTrailingEmpties)
	if err != nil {
		return value.Nil, err
	}
	if m.re == nil && limit <= 0 {
		if m.literal == "" {
			return t.Flatten(a[0]), nil
		}
		limit = keepTrailingEmpties
	}
	return m.split(limit, false)
}

func strSplitLines(t *rt.Thread, a rt.Args) (value.Value, error) {
	if _, err := a.Str(0); err != nil {
		return value.Nil, err
	}
	m := textSearch{t: t, in: a[0], literal: "\n"}
	return m.split(dropTrailingEmpties, true)
}

// split returns the text between the matches, as Java's Pattern.split does.
// With crlf, a carriage return before a match belongs to it.
func (m *textSearch) split(limit int, crlf bool) (value.Value, error) {
	h, s := &m.t.Heap, m.in.Text()
	out, err := h.NewBuilder(m.knownPieces(limit, crlf))
	if err != nil {
		return value.Nil, err
	}
	empties := 0 // held back until something follows them
	add := func(lo, hi int) {
		if lo == hi && limit == dropTrailingEmpties && s != "" {
			empties++
			return
		}
		for ; empties > 0 && h.Step(1) == nil; empties-- {
			out.Add(value.EmptyString)
		}
		out.Add(h.Substring(m.in, lo, hi))
	}
	from := 0
	for out.Len()+1 != limit && m.next() {
		if m.end == 0 {
			continue // an empty match at the start splits nothing off
		}
		if crlf && m.start > from && s[m.start-1] == '\r' {
			m.start--
		}
		add(from, m.start)
		from = m.end
	}
	add(from, len(s))
	return out.Done()
}

// knownPieces returns how many pieces a split will give if they are quick to count, and else 0.
func (m *textSearch) knownPieces(limit int, crlf bool) int {
	if len(m.literal) != 1 || limit > 0 {
		return 0
	}
	s, separator := m.in.Text(), rune(m.literal[0])
	if limit == dropTrailingEmpties {
		s = s[:skipRunesBack(&m.t.Heap, s, func(r rune) bool { return r == separator || crlf && r == '\r' })]
	}
	return countByte(&m.t.Heap, s, m.literal) + 1
}
