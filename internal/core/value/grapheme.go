package value

import "github.com/clipperhouse/uax29/v2/graphemes"

// GraphemeLen returns the bytes of the first character of s, which is not empty.
// A character is a grapheme, except that CR LF is two.
func (h *Heap) GraphemeLen(s string) int {
	if s[0] < 0x80 && (len(s) == 1 || s[1] < 0x80) {
		h.Tick(1)
		return 1
	}
	g := graphemes.FromString(s)
	g.Next()
	n := len(g.Value())
	h.Tick(1 + n/2)
	return n
}

// A cursor remembers the latest long text that was counted or indexed, so that a
// loop over the indexes of one that is not plain does not read it from its start each time.
type cursor struct {
	text          Value
	count         int // of its characters; 0 until known
	index, offset int // of one of them
}

// cursorIn returns the cursor, moved to v; or nil if v is too short to need it.
func (h *Heap) cursorIn(v Value) *cursor {
	if v.Len() < 256 {
		return nil
	}
	if !Identical(h.cursor.text, v) {
		h.cursor = cursor{text: v}
	}
	return &h.cursor
}

// CharCount returns the characters of a text.
func (h *Heap) CharCount(v Value) int {
	if v.IsPlain() {
		return v.Len()
	}
	c := h.cursorIn(v)
	if c != nil && c.count > 0 {
		return c.count
	}
	count := 0
	for s := v.Text(); s != "" && h.Err() == nil; count++ {
		s = s[h.GraphemeLen(s):]
	}
	if c != nil {
		c.count = count
	}
	return count
}

// SkipChars returns the byte offset n characters past the offset from, or the text's length.
func (h *Heap) SkipChars(v Value, from, n int) int {
	if v.IsPlain() {
		return from + min(n, v.Len()-from)
	}
	var c *cursor
	index := 0
	if from == 0 {
		if c = h.cursorIn(v); c != nil && c.index <= n {
			index, from = c.index, c.offset
		}
	}
	for s := v.Text(); index < n && from < len(s) && h.Err() == nil; index++ {
		from += h.GraphemeLen(s[from:])
	}
	if c != nil {
		c.index, c.offset = index, from
	}
	return from
}
