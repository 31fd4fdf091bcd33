package wording

import (
	"slices"
	"strings"
)

const maxNesting = 200

// Unordered returns text with the entries of each map in it sorted, whether that is printed or JSON.
func Unordered(text string) string {
	var out strings.Builder
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			return out.String() + text
		}
		r := reader{text[start:]}
		sorted, whole := r.form(0)
		end := len(text) - len(r.rest)
		if !whole { // prose, or a map that was cut
			sorted = text[start:end]
		}
		out.WriteString(text[:start] + sorted)
		text = text[end:]
	}
}

type reader struct{ rest string }

func (r *reader) take(n int) (taken string) {
	taken, r.rest = r.rest[:n], r.rest[n:]
	return taken
}

// form reads one form, and reports whether it was whole.
func (r *reader) form(depth int) (string, bool) {
	switch {
	case r.rest == "" || depth > maxNesting:
		return "", false
	case r.rest[0] == '"':
		return r.quoted()
	case r.rest[0] == '{':
		return r.collection(r.take(1), "}", depth)
	case r.rest[0] == '[':
		return r.collection(r.take(1), "]", depth)
	case strings.HasPrefix(r.rest, "#{"):
		return r.collection(r.take(2), "}", depth)
	}
	end := strings.IndexAny(r.rest, " ,\n{}[]\"")
	if end <= 0 {
		return "", false
	}
	return r.take(end), true
}

func (r *reader) quoted() (string, bool) {
	for i := 1; i < len(r.rest); i++ {
		switch r.rest[i] {
		case '\\':
			i++
		case '"':
			text := r.take(i + 1)
			r.rest = strings.TrimPrefix(r.rest, ":") // of JSON
			return text, true
		}
	}
	return r.take(len(r.rest)), false
}

func (r *reader) collection(opening, closing string, depth int) (string, bool) {
	var items []string
	for r.rest = strings.TrimLeft(r.rest, " ,\n"); !strings.HasPrefix(r.rest, closing); r.rest = strings.TrimLeft(r.rest, " ,\n") {
		item, whole := r.form(depth + 1)
		if !whole {
			return "", false
		}
		items = append(items, item)
	}
	r.take(1)
	if opening == "{" && len(items)%2 == 0 {
		var entries []string
		for entry := range slices.Chunk(items, 2) {
			entries = append(entries, strings.Join(entry, " "))
		}
		items = slices.Sorted(slices.Values(entries))
	}
	return opening + strings.Join(items, " ") + closing, true
}
