package value

import "strconv"

// Concat returns strings and integers run together, with a string between
// them, or false if there is an item of another kind. It knows the size and
// plainness beforehand, so it writes each byte once and reads none back.
func (h *Heap) Concat(items []Value, separator Value) (Value, bool) {
	if len(items) == 0 || h.Step(len(items)) != nil {
		return EmptyString, true
	}
	if len(items) == 1 {
		separator = EmptyString
	}
	size, plain := (len(items)-1)*separator.Len(), separator.n&plainBit
	for _, x := range items {
		switch {
		case x.IsInt():
			size += decimalLen(x.Int())
		case x.Is(KindString):
			size, plain = size+x.Len(), plain&x.n
		default:
			return Nil, false
		}
	}
	buf := h.newText(size)
	if buf == nil {
		return EmptyString, true
	}
	out, between := buf[:textHeaderSize], separator.Text()
	for i, x := range items {
		if i > 0 && between != "" {
			out = append(out, between...)
		}
		if x.IsInt() {
			out = strconv.AppendInt(out, x.Int(), 10)
		} else {
			out = append(out, x.Text()...)
		}
	}
	return textValue(buf, size, plain), true
}

func decimalLen(i int64) int {
	n := 1
	if i < 0 {
		n++
	}
	for i /= 10; i != 0; i /= 10 {
		n++
	}
	return n
}
