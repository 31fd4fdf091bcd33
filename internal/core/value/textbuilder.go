package value

import (
	"strconv"
	"unicode/utf8"
)

// A TextBuilder makes a string. Short ones are gathered on Go's stack and cost
// one exact allocation. Once the meter trips, writes are dropped.
//
//	b := value.TextBuilder{Heap: h}
type TextBuilder struct {
	Heap *Heap

	n     int
	long  []byte // header and bytes, once short is outgrown
	hold  int
	short [192]byte
}

// Len returns the bytes written.
func (b *TextBuilder) Len() int { return b.n }

func (b *TextBuilder) buffer() []byte {
	if b.long != nil {
		return b.long[textHeaderSize:]
	}
	return b.short[:]
}

// Grow makes room for n more bytes, and reports whether the meter allowed it.
// Call it when the size is known, so that the text is charged whole and made once.
func (b *TextBuilder) Grow(n int) bool {
	old := b.buffer()
	if n <= len(old)-b.n {
		return true
	}
	// The slack lets a short suffix follow a long piece without a second copy.
	const slack = 32
	paid := max(len(b.long)-textHeaderSize, 0)
	size, ok := b.Heap.outgrow(paid, b.n+min(n, MaxLen+1), max(b.n+n+slack, len(old)+len(old)/2), 1)
	if !ok || b.Heap.Scan(size) != nil {
		return false
	}
	long := allocText(size)
	copy(long[textHeaderSize:], old[:b.n])
	held := textValue(long, size, 0)
	if b.long == nil {
		b.hold = b.Heap.Hold(held)
	} else {
		b.Heap.Held[b.hold] = held
	}
	b.long = long
	return true
}

// Add appends s.
func (b *TextBuilder) Add(s string) {
	if buf := b.buffer(); len(s) <= len(buf)-b.n {
		b.n += copy(buf[b.n:], s)
	} else if b.Grow(len(s)) {
		b.n += copy(b.buffer()[b.n:], s)
	}
}

// AddBytes appends p.
func (b *TextBuilder) AddBytes(p []byte) { b.Add(borrow(p)) }

// AddByte appends c.
func (b *TextBuilder) AddByte(c byte) {
	if b.n < len(b.buffer()) || b.Grow(1) {
		b.buffer()[b.n] = c
		b.n++
	}
}

// AddRune appends r.
func (b *TextBuilder) AddRune(r rune) {
	var buf [utf8.UTFMax]byte
	b.AddBytes(utf8.AppendRune(buf[:0], r))
}

// AddInt appends i in decimal.
func (b *TextBuilder) AddInt(i int64) {
	var buf [20]byte
	b.AddBytes(strconv.AppendInt(buf[:0], i, 10))
}

// Done returns the string, and ends the use of b.
func (b *TextBuilder) Done() (Value, error) {
	h, s := b.Heap, borrow(b.buffer()[:b.n])
	var v Value
	if spare := len(b.long) - b.n; b.long != nil && (spare <= 64+b.n/16 || !h.Affords(b.n+Size)) {
		v = textValue(b.long, b.n, plainness(s))
	} else {
		v = h.NewString(s)
	}
	if b.long != nil {
		h.Drop(b.hold)
	}
	return v, h.Err()
}
