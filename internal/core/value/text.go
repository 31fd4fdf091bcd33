package value

import (
	"encoding/binary"
	"unsafe"
)

// A text is a string, keyword or symbol: UTF-8 bytes after a header, which
// gives the walk a place for its mark. Substrings share the header and differ
// in their offset. Offset 0 means raw bytes that the host owns. Keywords are
// not interned, so no table grows with what programs do.
type textHeader struct {
	mark uint32
	size uint32 // of the allocation
}

const (
	textHeaderSize = 8
	plainBit       = 1 << formShift
)

// EmptyString is "".
var EmptyString = Value{p: unsafe.Pointer(&emptyBlock), n: tag(KindString) | plainBit}

// Text returns the bytes of a string, keyword or symbol, without copying.
func (v Value) Text() string {
	return unsafe.String((*byte)(unsafe.Add(v.p, v.offset())), v.Len())
}

func (v Value) bytes() unsafe.Pointer { return unsafe.Add(v.p, v.offset()) }

// overlap returns all of 4 to 16 bytes, by two loads that may overlap.
func overlap(p unsafe.Pointer, n int) (first, last uint64) {
	if n >= 8 {
		return *(*uint64)(p), *(*uint64)(unsafe.Add(p, n-8))
	}
	return uint64(*(*uint32)(p)), uint64(*(*uint32)(unsafe.Add(p, n-4)))
}

// trio is overlap for 1 to 3 bytes.
func trio(p unsafe.Pointer, n int) uint64 {
	return uint64(*(*byte)(p)) | uint64(*(*byte)(unsafe.Add(p, n>>1)))<<8 | uint64(*(*byte)(unsafe.Add(p, n-1)))<<16
}

// Ends are the first and last bytes of a text. For one of at most 16, they are all of them.
type Ends struct{ first, last uint64 }

// Ends returns those of a text. It is just small enough to inline, so the VM loop can compare short texts without a call.
func (v *Value) Ends() (e Ends) {
	n, p := v.n&lenMask, unsafe.Add(v.p, v.n>>offShift&offMask)
	if n >= 8 {
		return Ends{*(*uint64)(p), *(*uint64)(unsafe.Add(p, n-8))}
	}
	if n >= 4 {
		e.first = uint64(*(*uint32)(unsafe.Add(p, n-4)))
		n -= 4
	}
	for i := range n {
		e.last = e.last<<8 | uint64(*(*byte)(unsafe.Add(p, i)))
	}
	return
}

// IsPlain reports whether a text is ASCII. Then its bytes are its characters.
func (v Value) IsPlain() bool { return v.n&plainBit != 0 }

// As returns a text with the same bytes and kind k.
func (v Value) As(k Kind) Value { return Value{p: v.p, n: v.n&^kindMask | tag(k)} }

// FrozenString wraps s, which is not billed: it must be a Go constant or the
// host's data, valid UTF-8 and no longer than MaxLen.
func FrozenString(s string) Value {
	if s == "" {
		return EmptyString
	}
	return Value{p: unsafe.Pointer(unsafe.StringData(s)), n: tag(KindString) | plainness(s) | uint64(len(s))}
}

// FrozenKeyword is FrozenString for a keyword.
func FrozenKeyword(s string) Value { return FrozenString(s).As(KindKeyword) }

const ascii = "\x00\x01\x02\x03\x04\x05\x06\x07\x08\t\n\v\f\r\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f" +
	" !\"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\\]^_`abcdefghijklmnopqrstuvwxyz{|}~\x7f"

// NewString copies s, which must be valid UTF-8. If the meter refuses, it returns "".
func (h *Heap) NewString(s string) Value {
	if len(s) == 1 && s[0] < 0x80 {
		return FrozenString(ascii[s[0] : s[0]+1])
	}
	return h.copyText(s, plainness(s))
}

// NewKeyword is NewString for a keyword.
func (h *Heap) NewKeyword(s string) Value { return h.NewString(s).As(KindKeyword) }

// StringOf is NewString for bytes.
func (h *Heap) StringOf(b []byte) Value { return h.NewString(borrow(b)) }

// Recase returns a plain string with each letter of one case, that of a, changed to the other.
func (h *Heap) Recase(v Value, a byte) Value {
	n := v.Len()
	if 4 <= n && n <= shortText {
		if x, y := overlap(v.bytes(), n); letters(x, a)|letters(y, a) == 0 {
			return v
		}
	} else if n == 0 || n < 4 && letters(trio(v.bytes(), n), a) == 0 {
		return v
	}
	buf := h.newText(n)
	if buf == nil {
		return EmptyString
	}
	copy(buf[textHeaderSize:], v.Text())
	for out := buf[textHeaderSize:]; len(out) >= 8; out = out[8:] { // newText has rounded it up
		w := binary.LittleEndian.Uint64(out)
		binary.LittleEndian.PutUint64(out, w^letters(w, a)>>2)
	}
	return textValue(buf, n, plainBit)
}

const ones, highs = 0x0101010101010101, 0x8080808080808080

// letters returns the top bit of each ASCII byte of w that is one of the 26 from a on.
func letters(w uint64, a byte) uint64 {
	return (w + ones*uint64(0x80-a)) &^ (w + ones*uint64(0x80-26-a)) & highs
}

func (h *Heap) copyText(s string, plain uint64) Value {
	buf := h.newText(len(s))
	if buf == nil {
		return EmptyString
	}
	copy(buf[textHeaderSize:], s)
	return textValue(buf, len(s), plain)
}

// newText returns a header and room for n bytes; nil if n is 0 or the meter refuses.
func (h *Heap) newText(n int) []byte {
	if n > MaxLen {
		h.admit(n, 1)
		return nil
	}
	if n == 0 || h.Alloc(textSize(n)) != nil || h.Scan(n) != nil {
		return nil
	}
	return allocText(n)
}

// textSize returns the bytes that a text of n takes.
func textSize(n int) int { return (textHeaderSize + n + 7) &^ 7 }

func allocText(n int) []byte {
	buf := make([]byte, textSize(n))
	(*textHeader)(unsafe.Pointer(&buf[0])).size = uint32(len(buf))
	return buf
}

// isText reports whether v is a string, keyword or symbol.
func (v Value) isText() bool { return v.isAmong(KindString, KindSymbol) }

// header returns that of a text whose offset is not 0.
func (v Value) header() *textHeader { return (*textHeader)(v.p) }

func textValue(buf []byte, n int, plain uint64) Value {
	return Value{p: unsafe.Pointer(&buf[0]), n: tag(KindString) | plain | textHeaderSize<<offShift | uint64(n)}
}

// Substring returns the string of bytes lo to hi of a text. It shares the
// parent only while it covers half of it, so a short piece lets a long text go.
func (h *Heap) Substring(v Value, lo, hi int) Value {
	s := v.Text()[lo:hi]
	if len(s) < 2 {
		return h.NewString(s)
	}
	plain := v.n & plainBit
	if plain == 0 {
		h.Tick(len(s) / 64)
		plain = plainness(s)
	}
	bits := tag(KindString) | plain | uint64(len(s))
	if v.offset() == 0 {
		return Value{p: unsafe.Pointer(unsafe.StringData(s)), n: bits}
	}
	if header := v.header(); header.mark != frozen && 2*(len(s)+textHeaderSize) < int(header.size) {
		if piece := h.copyText(s, plain); piece.Len() > 0 {
			return piece
		}
	}
	return Value{p: v.p, n: bits | uint64(v.offset()+lo)<<offShift}
}

// Part is a Substring that is not empty, for Concat alone: it always shares, and is plain only if v is.
func (v Value) Part(lo, hi int) Value {
	return Value{p: unsafe.Add(v.bytes(), lo), n: tag(KindString) | v.n&plainBit | uint64(hi-lo)}
}

// plainness returns plainBit if s is plain. It tests eight bytes at a time.
func plainness(s string) uint64 {
	for ; len(s) >= 8; s = s[8:] {
		if load64(s)&highs != 0 {
			return 0
		}
	}
	for i := range len(s) {
		if s[i] >= 0x80 {
			return 0
		}
	}
	return plainBit
}

func load64(s string) uint64 {
	return binary.LittleEndian.Uint64(unsafe.Slice(unsafe.StringData(s), 8))
}

// borrow returns b as a string that must not outlive the call it is passed to.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
