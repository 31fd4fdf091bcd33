// Package codec turns values into text and back: the printer, previews, and JSON.
//
// Everything here pays a heap's meter as it goes and is bounded while it
// works, never checked afterwards: sixty shared vectors print as 2^60 leaves.
//
// Text for the program goes into a value.TextBuilder, and is billed. Text for
// the host is not billed, and a limit in bytes bounds it instead.
package codec

import (
	"math"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// piece is the most bytes handled between two payments.
const piece = 16 << 10

// Print adds v to b as pr-str shows it.
func Print(h *value.Heap, b *value.TextBuilder, v value.Value) error {
	printer{h: h, limit: math.MaxInt64}.print(b, v, 0)
	return h.Err()
}

// PrintBare is Print with no quotes around strings, at any depth, as print-str shows it.
func PrintBare(h *value.Heap, b *value.TextBuilder, v value.Value) error {
	printer{h: h, limit: math.MaxInt64, bare: true}.print(b, v, 0)
	return h.Err()
}

// Str adds v to b as str shows it.
func Str(h *value.Heap, b *value.TextBuilder, v value.Value) error {
	v = h.Whole(v, 0)
	switch v.Kind() {
	case value.KindNil:
	case value.KindString, value.KindSymbol:
		addText(h, b, v.Text())
	case value.KindInt:
		b.AddInt(v.Int())
	case value.KindFloat:
		var buf [32]byte
		h.Tick(floatSteps)
		b.AddBytes(appendStrFloat(buf[:0], v.Float()))
	case value.KindObject:
		_, text, _ := spell(h, v)
		addText(h, b, text)
	default:
		return Print(h, b, v)
	}
	return h.Err()
}

// Printed returns v as pr-str shows it, for the host. It trips the meter with
// value.TooLarge as soon as the text passes limit bytes.
func Printed(h *value.Heap, v value.Value, limit int64) (string, error) {
	defer h.Unmetered()()
	b := value.TextBuilder{Heap: h}
	printer{h: h, limit: limit}.print(&b, v, 0)
	text, err := b.Done()
	if err != nil {
		return "", err
	}
	return text.Text(), nil
}

func addText(h *value.Heap, b *value.TextBuilder, s string) {
	if h.Scan(len(s)) == nil {
		b.Add(s)
	}
}

// A printer is handed its builder at each call: in a field, the builder would
// escape from the caller's stack.
type printer struct {
	h     *value.Heap
	limit int64
	owed  int // bytes that the collections around this value will print for certain
	bare  bool
}

// fits reports whether n more bytes may be printed, and trips the meter if not.
func (p printer) fits(b *value.TextBuilder, n int) bool {
	if int64(b.Len()+n+p.owed) > p.limit {
		_ = p.h.Trip(value.TooLarge(p.limit))
	}
	return p.h.Err() == nil
}

// print reports whether to go on.
func (p printer) print(b *value.TextBuilder, v value.Value, depth int) bool {
	if p.h.Descend(depth) != nil {
		return false
	}
	v = p.h.Whole(v, depth)
	if v.IsCollection() {
		p.collection(b, v, depth+1)
	} else if e, ok := v.Object().(*value.Exception); ok {
		b.Add("#error[")
		p.print(b, e.Message, depth+1)
		b.AddByte(' ')
		p.print(b, e.Data, depth+1)
		b.AddByte(']')
	} else {
		p.scalar(b, v)
	}
	return p.fits(b, 0)
}

func (p printer) collection(b *value.TextBuilder, v value.Value, depth int) {
	// Counting ahead bounds the large maps that are sorted, one inside another, before any is printed.
	p.owed += 2 * v.Len()
	if !p.fits(b, 0) {
		return
	}
	opening, closing := brackets(v)
	items, vals := v, value.Nil
	if !v.Is(value.KindVector) {
		view, hold := p.h.InOrder(v)
		defer p.h.Drop(hold)
		items = p.h.Keys(view)
		if v.Is(value.KindMap) {
			vals = p.h.Vals(view)
		}
	}
	b.Add(opening)
	for i := range items.Len() {
		p.owed -= 2
		if i > 0 {
			b.AddByte(' ')
		}
		if !p.print(b, items.At(i), depth) {
			return
		}
		if !vals.IsNil() {
			b.AddByte(' ')
			p.print(b, vals.At(i), depth)
		}
	}
	b.Add(closing)
}

func brackets(coll value.Value) (opening, closing string) {
	switch coll.Kind() {
	case value.KindMap:
		return "{", "}"
	case value.KindSet:
		return "#{", "}"
	}
	return "[", "]"
}

func (p printer) scalar(b *value.TextBuilder, v value.Value) {
	switch v.Kind() {
	case value.KindInt:
		b.AddInt(v.Int())
	case value.KindFloat:
		var buf [40]byte
		text := appendPrintedFloat(buf[:0], v.Float())
		p.h.Tick(floatSteps + len(text))
		b.AddBytes(text)
	case value.KindString:
		if p.bare {
			addText(p.h, b, v.Text())
		} else if p.fits(b, v.Len()) {
			b.AddByte('"')
			p.escape(b, v.Text())
			b.AddByte('"')
		}
	default:
		if prefix, text, suffix := spell(p.h, v); p.fits(b, len(text)) {
			b.Add(prefix)
			addText(p.h, b, text)
			b.Add(suffix)
		}
	}
}

// spell returns the pr-str of a scalar that has nothing to escape.
func spell(h *value.Heap, v value.Value) (prefix, text, suffix string) {
	switch v.Kind() {
	case value.KindNil:
		return "", "nil", ""
	case value.KindBool:
		return "", boolText(v), ""
	case value.KindKeyword:
		return ":", v.Text(), ""
	case value.KindSymbol:
		return "'", v.Text(), ""
	case value.KindBigInt:
		return "", decimal(h, v), ""
	case value.KindObject:
		if v.IsDecimal() {
			return "", h.DecimalText(v), "M"
		}
		return h.Printable(v).Print()
	}
	return "", v.FunctionText(), ""
}

func boolText(v value.Value) string {
	if v.Truthy() {
		return "true"
	}
	return "false"
}

// escape adds what stands between the quotes of a string.
func (p printer) escape(b *value.TextBuilder, s string) {
	const special, letters, hex = "\"\\\n\t\r\b\f", `"\ntrbf`, "0123456789ABCDEF"
	b.Grow(len(s) + 1)
	for s != "" && p.fits(b, 0) {
		part := s[:min(len(s), piece)]
		n, _ := literalRun(part)
		addText(p.h, b, part[:n])
		s = s[n:]
		if n == len(part) {
			continue
		}
		if i := strings.IndexByte(special, s[0]); i >= 0 {
			b.AddBytes([]byte{'\\', letters[i]})
		} else {
			b.AddBytes([]byte{'\\', 'u', '0', '0', hex[s[0]>>4], hex[s[0]&15]})
		}
		s = s[1:]
	}
}
