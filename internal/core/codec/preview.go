package codec

import (
	"cmp"
	"math"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/value"
)

// The bounds of a preview.
const (
	previewItems  = 16
	previewLevels = 4
	previewNodes  = 256
	previewChars  = 256
)

// Preview returns the pr-str of v, cut down to a screenful. If anything was
// cut, a note at the end names the first bound that was met.
func Preview(h *value.Heap, v value.Value) (string, error) {
	p := previewer{printer: printer{h: h, limit: math.MaxInt64}}
	b := value.TextBuilder{Heap: h}
	p.show(&b, v, 0)
	if p.cut != "" {
		b.Add(" #<preview truncated: ")
		b.Add(p.cut)
		b.AddByte('>')
	}
	text, err := b.Done()
	return text.Text(), err
}

// Head returns the first n characters of s. One character can be megabytes of
// combining marks, so it also stops at 32 bytes for each.
func Head(h *value.Heap, s string, n int) string {
	if len(s) <= n {
		return s
	}
	s = s[:runeStart(s, 32*n)]
	end := 0
	for ; n > 0 && end < len(s); n-- {
		end += h.GraphemeLen(s[end:])
	}
	return s[:end]
}

// runeStart returns the last boundary between code points of s up to offset i.
func runeStart(s string, i int) int {
	if i >= len(s) {
		return len(s)
	}
	for back := i; back > i-utf8.UTFMax && back > 0; back-- {
		if utf8.RuneStart(s[back]) {
			return back
		}
	}
	return i
}

type previewer struct {
	printer
	nodes int
	cut   string
}

func (p *previewer) note(bound string) { p.cut = cmp.Or(p.cut, bound) }

func (p *previewer) show(b *value.TextBuilder, v value.Value, level int) {
	p.nodes++
	p.h.Tick(1)
	if v.IsStream() {
		v = p.h.Prefix(v, previewItems+1, level)
	}
	e, isException := v.Object().(*value.Exception)
	switch {
	case isException:
		p.list(b, "#error[", "]", []value.Value{e.Message, e.Data}, 1, level)
	case v.IsCollection():
		p.showCollection(b, v, level)
	case v.IsInt() || v.IsFloat():
		p.scalar(b, v)
	case v.Is(value.KindString):
		b.AddByte('"')
		p.escape(b, p.clip(v.Text()))
		b.AddByte('"')
	default:
		prefix, text, suffix := spell(p.h, v)
		b.Add(prefix)
		b.Add(p.clip(text))
		b.Add(suffix)
	}
}

func (p *previewer) clip(s string) string {
	head := Head(p.h, s, previewChars)
	if len(head) == len(s) {
		return s
	}
	p.note("string")
	p.h.Charge(len(head))
	return head + "…"
}

func (p *previewer) showCollection(b *value.TextBuilder, v value.Value, level int) {
	const enough = previewItems + 1 // one more shows that there are more
	var buf [2 * enough]value.Value
	items, width := buf[:0], 1
	switch {
	case level == previewLevels:
		items = buf[:min(v.Len(), 1)]
	case v.Is(value.KindMap):
		items, width = p.firstEntries(items, v, enough), 2
	default:
		for x := range p.h.All(p.h.Vec(v)) {
			items = append(items, x)
			if len(items) == enough {
				break
			}
		}
	}
	opening, closing := brackets(v)
	p.list(b, opening, closing, items, width, level)
}

// list shows items, of which each width make one entry.
func (p *previewer) list(b *value.TextBuilder, opening, closing string, items []value.Value, width, level int) {
	b.Add(opening)
	for i, x := range items {
		if i > 0 {
			b.AddByte(' ')
		}
		if bound := p.bound(i/width, level); bound != "" && i%width == 0 {
			p.note(bound)
			b.Add("...")
			break
		}
		p.show(b, x, level+1)
	}
	b.Add(closing)
}

// bound names what keeps entry i of a collection from being shown, if anything.
func (p *previewer) bound(i, level int) string {
	switch {
	case level == previewLevels:
		return "depth"
	case i == previewItems:
		return "items"
	case p.nodes >= previewNodes:
		return "output"
	}
	return ""
}

// firstEntries appends the first n keys of m, each with its value.
func (p *previewer) firstEntries(dst []value.Value, m value.Value, n int) []value.Value {
	for key, val := range p.h.InTurn(m) {
		dst = append(dst, key, val)
		if len(dst) == 2*n {
			break
		}
	}
	return dst
}
