package canon

import (
	"bytes"
	"math"
	"strconv"
	"unicode/utf8"
)

// AppendString appends s in quotes. It escapes only the quote, the backslash
// and characters under U+0020, and writes U+FFFD for each byte that is not UTF-8.
func AppendString(dst []byte, s string) []byte {
	const hex = "0123456789ABCDEF"
	dst = append(dst, '"')
	from := 0 // s[from:i] needs no escape and is yet to be copied
	for i := 0; i < len(s); {
		c := s[i]
		if c >= utf8.RuneSelf {
			_, size := utf8.DecodeRuneInString(s[i:])
			if size == 1 {
				dst = append(append(dst, s[from:i]...), "\uFFFD"...)
				from = i + 1
			}
			i += size
			continue
		}
		i++
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, s[from:i-1]...)
		from = i
		switch c {
		case '"', '\\':
			dst = append(dst, '\\', c)
		case '\b', '\t', '\n', '\f', '\r':
			dst = append(dst, '\\', "btn.fr"[c-'\b'])
		default:
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&15])
		}
	}
	return append(append(dst, s[from:]...), '"')
}

// AppendFloat appends the shortest digits that read back as f, always with a
// fraction: 2.0, 100.0, 0.0001. It takes the exponent form (1.0e3, 1.2e-4)
// when that is shorter, or when f reaches 2^53 in size.
//
// JSON has no NaN or infinity, so callers refuse those first; here they come
// out as strconv spells them.
func AppendFloat(dst []byte, f float64) []byte {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return strconv.AppendFloat(dst, f, 'g', -1, 64)
	}
	if math.Signbit(f) {
		dst, f = append(dst, '-'), -f
	}
	var buf [32]byte
	digits, exp := shortest(buf[:0], f)
	n := len(digits)

	plainLen := max(exp+1, 1) + len(".") + max(n-exp-1, 1)
	expLen := max(n, 2) + len(".e") + width(exp)
	const zeros = "000" // more than these and the exponent form is shorter
	switch {
	case expLen < plainLen || f >= 1<<53:
		dst = appendFraction(append(dst, digits[0]), digits[1:])
		return strconv.AppendInt(append(dst, 'e'), int64(exp), 10)
	case exp < 0:
		return append(append(append(dst, "0."...), zeros[:-exp-1]...), digits...)
	case exp >= n:
		return append(append(append(dst, digits...), zeros[:exp+1-n]...), ".0"...)
	}
	return appendFraction(append(dst, digits[:exp+1]...), digits[exp+1:])
}

// shortest returns the digits of f and the power of ten of the first.
func shortest(buf []byte, f float64) (digits []byte, exp int) {
	text := strconv.AppendFloat(buf, f, 'e', -1, 64) // d.ddde±dd, or de±dd
	e := bytes.LastIndexByte(text, 'e')
	for _, c := range text[e+2:] {
		exp = exp*10 + int(c-'0')
	}
	if text[e+1] == '-' {
		exp = -exp
	}
	if e == 1 {
		return text[:1], exp
	}
	text[1] = text[0]
	return text[1:e], exp
}

func appendFraction(dst, digits []byte) []byte {
	if len(digits) == 0 {
		return append(dst, ".0"...)
	}
	return append(append(dst, '.'), digits...)
}

// width is the length of n in decimal.
func width(n int) int {
	w := 1
	if n < 0 {
		w, n = 2, -n
	}
	for ; n >= 10; n /= 10 {
		w++
	}
	return w
}
