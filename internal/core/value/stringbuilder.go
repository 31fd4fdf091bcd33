package value

// A StringBuilder is Java's: text that changes. It is a cell that holds a textBuffer.
type StringBuilder struct{ cell Value }

// A textBuffer is written in place only by the evaluation that made it, so a cell can go back to an earlier one.
type textBuffer struct {
	bytes  []byte
	writer uint64
	plain  bool // each byte is a character
}

const textBufferSize = 48

// NewStringBuilder returns an empty StringBuilder.
func (h *Heap) NewStringBuilder() Value {
	buffer := h.NewObject(&textBuffer{plain: true}, textBufferSize)
	return h.NewObject(&StringBuilder{h.NewCell(Volatile, buffer)}, Size)
}

// TypeName implements Object.
func (*StringBuilder) TypeName() string { return "java.lang.StringBuilder" }

// Print implements Object. The text lasts only until the next Splice.
func (b *StringBuilder) Print() (prefix, text, suffix string) {
	return b.cell.Object().(*cell).content.Object().Print()
}

// Trace implements Object.
func (b *StringBuilder) Trace(w *Walker) {
	w.Add(Size)
	w.Visit(b.cell)
}

// HoldsValues implements Container.
func (*StringBuilder) HoldsValues() {}

func (*textBuffer) TypeName() string { return "java.lang.StringBuilder" }

func (b *textBuffer) Print() (prefix, text, suffix string) {
	return "#java[java.lang.StringBuilder ", borrow(b.bytes), "]"
}

func (b *textBuffer) Trace(w *Walker) { w.Add(textBufferSize + cap(b.bytes)) }

// Printable returns the object that prints for v. A frozen StringBuilder does not know what this evaluation made of it.
func (h *Heap) Printable(v Value) Object {
	if b, ok := v.Object().(*StringBuilder); ok {
		return h.Content(b.cell).Object()
	}
	return v.Object()
}

// Text returns the text, which lasts only until the next Splice, and whether each byte is a character.
func (b *StringBuilder) Text(h *Heap) (text string, plain bool) {
	buffer := h.Content(b.cell).Object().(*textBuffer)
	return borrow(buffer.bytes), buffer.plain
}

// Splice puts the string s in place of the bytes from lo up to hi.
func (b *StringBuilder) Splice(h *Heap, lo, hi int, s Value) error {
	place := h.Edit(b.cell)
	buffer := place.Object().(*textBuffer)
	old, tip := buffer.bytes, h.newTip().n
	size := len(old) - (hi - lo) + s.Len()
	if err := h.Scan(s.Len() + len(old) - hi); err != nil {
		return err
	}
	if buffer.writer != tip || place.Box().mark == frozen || size > cap(old) {
		room := size + size/2 + 16
		if size > MaxLen {
			h.tooLong()
		}
		if h.Alloc(room) != nil || h.Scan(lo) != nil {
			return h.Err()
		}
		buffer = &textBuffer{bytes: append(make([]byte, 0, room), old[:lo]...), writer: tip, plain: buffer.plain}
		*place = h.NewObject(buffer, textBufferSize)
	}
	buffer.bytes = buffer.bytes[:size]
	copy(buffer.bytes[lo+s.Len():], old[hi:])
	copy(buffer.bytes[lo:], s.Text())
	buffer.plain = size == 0 || buffer.plain && plainness(s.Text()) != 0
	return h.Err()
}
