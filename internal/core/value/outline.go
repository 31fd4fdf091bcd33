package value

import (
	"strconv"
	"strings"
)

// AppendOutline adds the keys and types of v, and none of its values: {"rows" [3 × {"id" integer}]}.
// A vector is known by its first item. The text ends at about 1,500 bytes, so it needs no meter.
func (v Value) AppendOutline(b []byte) []byte { return v.outline(b, len(b)+1500, 5) }

func (v Value) outline(b []byte, end, depth int) []byte {
	const mostKeys, crowded = 40, 300
	switch {
	case v.Is(KindString) && LooksLikeJSON(v.Text()):
		return append(b, "string-of-JSON"...)
	case v.Is(KindVector) && v.Len() == 0:
		return append(b, "[]"...)
	case depth == 0:
	case v.Is(KindVector):
		b = append(strconv.AppendInt(append(b, '['), int64(v.Len()), 10), " × "...)
		return append(v.At(0).outline(b, end, depth-1), ']')
	case v.Is(KindMap):
		b = append(b, '{')
		shown := 0
		v.someEntries(mostKeys, func(key, val Value) {
			if len(b) > end {
				return
			}
			shown++
			if shown > 1 {
				b = append(b, ", "...)
			}
			// A member leaves room for the keys that follow it.
			b = val.outline(append(appendKey(b, key), ' '), end-min(crowded, 30*(v.Len()-shown)), depth-1)
		})
		if shown < v.Len() {
			b = append(strconv.AppendInt(append(b, " … "...), int64(v.Len()), 10), " keys"...)
		}
		return append(b, '}')
	}
	return append(b, v.TypeName()...)
}

func appendKey(b []byte, key Value) []byte {
	needsCare := func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }
	if !key.Is(KindString) || key.Len() > 60 || strings.ContainsFunc(key.Text(), needsCare) {
		return append(b, key.Brief()...)
	}
	return append(append(append(b, '"'), key.Text()...), '"')
}

// someEntries visits up to limit entries of a map, without sorting a large one. The map may have been edited in place since v was taken.
func (v Value) someEntries(limit int, visit func(key, val Value)) {
	if v.isRecord() {
		keys, vals := v.keys(), v.block().slots()
		for i := range min(limit, len(keys), len(vals)) {
			visit(keys[i], vals[i])
		}
		return
	}
	v.eachInTrie(func(entry *Value) bool {
		visit(*entry, *entry.plus(1))
		limit--
		return limit > 0
	})
}

// LooksLikeJSON reports whether s starts and ends as an object or an array does.
func LooksLikeJSON(s string) bool {
	const reach = 16
	head, tail := strings.TrimSpace(s[:min(len(s), reach)]), strings.TrimSpace(s[max(0, len(s)-reach):])
	if head == "" || tail == "" {
		return false
	}
	last, second := tail[len(tail)-1], strings.TrimSpace(head[1:])
	return (head[0] == '{' && last == '}' || head[0] == '[' && last == ']') &&
		(second == "" || strings.ContainsRune(`"{}[]-0123456789`, rune(second[0])))
}
