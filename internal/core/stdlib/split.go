package stdlib

import (
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var textSplitting = []eval.Builtin{{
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
func separatorSearch(t *eval.Thread, a eval.Args) (textSearch, error) {
	if a[1].Is(value.KindString) {
		return textSearch{t: t, in: a[0], literal: a[1].Text()}, nil
	}
	if re := regexOf(a[1]); re != nil {
		return searchForRegex(t, a[0], re), nil
	}
	return textSearch{}, a.Want(1, "a string or a regex")
}

func strSplit(t *eval.Thread, a eval.Args) (value.Value, error) {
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
	return m.split(limit)
}

func strSplitLines(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := a.Str(0); err != nil {
		return value.Nil, err
	}
	return splitAtByte(&t.Heap, a[0], "\n", "\r", dropTrailingEmpties)
}

// split returns the text between the matches, as Java's Pattern.split does.
func (m *textSearch) split(limit int) (value.Value, error) {
	h := &m.t.Heap
	if len(m.literal) == 1 && limit <= 0 || m.in.Len() == 0 {
		return splitAtByte(h, m.in, m.literal, "", limit)
	}
	out, err := h.NewBuilder(0)
	if err != nil {
		return value.Nil, err
	}
	empties := 0 // held back until something follows them
	add := func(lo, hi int) {
		if lo == hi && limit == dropTrailingEmpties {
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
		if m.end > 0 { // an empty match at the start splits nothing off
			add(from, m.start)
			from = m.end
		}
	}
	add(from, m.in.Len())
	return out.Done()
}

// splitAtByte is split without a limit for a separator of one byte, which takes
// with it a lead that stands before it. The library counts and finds a byte at
// many gigabytes a second, so the vector is made once and no pass needs windows.
func splitAtByte(h *value.Heap, v value.Value, separator, lead string, limit int) (value.Value, error) {
	s := v.Text()
	if s == "" {
		return h.NewVector(v), nil
	}
	for limit == dropTrailingEmpties && strings.HasSuffix(s, separator) && h.Step(1) == nil {
		if s = strings.TrimSuffix(s[:len(s)-1], lead); s == "" {
			return value.EmptyVector, nil
		}
	}
	if err := h.Scan(len(s)); err != nil {
		return value.Nil, err
	}
	count := strings.Count(s, separator)
	out, err := h.NewBuilder(count + 1)
	if err != nil {
		return value.Nil, err
	}
	from := 0
	for ; count > 0 && h.Step(1) == nil; count-- {
		end := from + strings.IndexByte(s[from:], separator[0])
		next := end + 1
		if lead != "" && end > from && s[end-1] == lead[0] {
			end--
		}
		out.Add(h.Substring(v, from, end))
		from = next
	}
	out.Add(h.Substring(v, from, len(s)))
	return out.Done()
}
