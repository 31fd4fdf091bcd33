package value

import (
	"strconv"
	"strings"
)

// Brief shows v in a few dozen bytes, for an error's detail. It needs no meter.
func (v Value) Brief() string {
	var b strings.Builder
	v.brief(&b, 2)
	return b.String()
}

func (v Value) brief(b *strings.Builder, depth int) {
	switch kind := v.Kind(); kind {
	case KindBool:
		b.WriteString(strconv.FormatBool(v.Truthy()))
	case KindInt:
		b.WriteString(strconv.FormatInt(v.Int(), 10))
	case KindFloat:
		s := strconv.FormatFloat(v.Float(), 'g', -1, 64)
		b.WriteString(s)
		if !strings.ContainsAny(s, ".eIN") {
			b.WriteString(".0")
		}
	case KindString:
		b.WriteString(strconv.Quote(Clip(v.Text(), 60)))
	case KindKeyword, KindSymbol:
		quoted := strconv.Quote(Clip(v.Text(), 60))
		b.WriteString(":'"[kind-KindKeyword:][:1] + quoted[1:len(quoted)-1])
	case KindVector:
		briefItems(b, "[", "]", v.Len(), depth, func(i int) { v.At(i).brief(b, depth-1) })
	case KindMap, KindSet:
		if !v.isRecord() {
			depth = 0
		}
		briefItems(b, "#{"[KindSet-kind:], "}", v.Len(), depth, func(i int) {
			v.keys()[i].brief(b, depth-1)
			if kind == KindMap {
				b.WriteByte(' ')
				v.vals()[i].brief(b, depth-1)
			}
		})
	case KindNil:
		b.WriteString("nil")
	default:
		if v.isBriefDecimal() {
			b.WriteString(v.decimal().text() + "M")
			return
		}
		b.WriteString("#<" + v.TypeName() + ">")
	}
}

func briefItems(b *strings.Builder, opening, closing string, n, depth int, item func(i int)) {
	b.WriteString(opening)
	for i := range n {
		if i > 0 {
			b.WriteByte(' ')
		}
		if depth == 0 || i == 4 || b.Len() > 80 {
			b.WriteString("...")
			break
		}
		item(i)
	}
	b.WriteString(closing)
}

// Clip cuts s to about limit bytes, between code points, and marks the cut.
func Clip(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit], "") + "…"
}

// SomeKeys returns up to limit keys of a map, without sorting a large one.
func (v Value) SomeKeys(limit int) []Value {
	if v.isRecord() {
		return v.keys()[:min(limit, v.Len())]
	}
	var keys []Value
	eachBelow(v.block(), 0, v.width(), func(entry *Value) bool {
		keys = append(keys, *entry)
		return len(keys) < limit
	})
	return keys
}
