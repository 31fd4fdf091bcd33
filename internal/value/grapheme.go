package value

import "github.com/clipperhouse/uax29/v2/graphemes"

// GraphemeLen returns the bytes of the first character of s, which is not empty.
func (h *Heap) GraphemeLen(s string) int {
	if s[0] < 0x80 && s[0] != '\r' && (len(s) == 1 || s[1] < 0x80) {
		h.Tick(1)
		return 1
	}
	g := graphemes.FromString(s)
	g.Next()
	n := len(g.Value())
	h.Tick(1 + n/2)
	return n
}

// CharCount returns the characters of a text.
func (h *Heap) CharCount(v Value) int {
	if v.IsPlain() {
		return v.Len()
	}
	count := 0
	for s := v.Text(); s != "" && h.Err() == nil; count++ {
		s = s[h.GraphemeLen(s):]
	}
	return count
}

// SkipChars returns the byte offset n characters past the offset from, or the text's length.
func (h *Heap) SkipChars(v Value, from, n int) int {
	if v.IsPlain() {
		return from + min(n, v.Len()-from)
	}
	for s := v.Text(); n > 0 && from < len(s) && h.Err() == nil; n-- {
		from += h.GraphemeLen(s[from:])
	}
	return from
}
