package value

import "math/bits"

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
	for i := range items {
		switch x := &items[i]; {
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
	// From the end, since that is how digits come.
	out := buf[textHeaderSize:][:size]
	for i := len(items) - 1; i >= 0; i-- {
		if x := &items[i]; x.IsInt() {
			out = endWithDecimal(out, x.Int())
		} else {
			out = endWith(out, x.Text())
		}
		if i > 0 && separator.Len() > 0 {
			out = endWith(out, separator.Text())
		}
	}
	return textValue(buf, size, plain), true
}

// endWith writes s at the end of out, and returns what is left before it.
func endWith(out []byte, s string) []byte {
	at := len(out) - len(s)
	if len(s) == 1 {
		out[at] = s[0]
	} else {
		copy(out[at:], s)
	}
	return out[:at]
}

func magnitude(i int64) uint64 { return uint64(max(i, -i)) }

func decimalLen(i int64) int {
	n := bits.Len64(magnitude(i)) * 1233 >> 12 // log10(2), a little under
	if magnitude(i)|1 >= powersOfTen[n] {
		n++
	}
	return n + int(uint64(i)>>63)
}

var powersOfTen = [...]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

func endWithDecimal(out []byte, i int64) []byte {
	at := len(out) - 1
	n := magnitude(i)
	for ; n >= 10; at-- {
		rest := n / 10
		out[at], n = '0'+byte(n-10*rest), rest
	}
	out[at] = '0' + byte(n)
	if i < 0 {
		at--
		out[at] = '-'
	}
	return out[:at]
}
