package canon

import (
	"bytes"
	"strconv"
)

// NeedsDigits reports whether a JSON number is written as a decimal is, with a point
// and no exponent, and would come back from a float as another number.
func NeedsDigits(number []byte) bool {
	const alwaysKept = 15 // digits
	if len(number) <= alwaysKept+1 || bytes.ContainsAny(number, "eE") || !bytes.Contains(number, []byte(".")) {
		return false
	}
	f, _ := strconv.ParseFloat(string(number), 64) // out of range, it is infinite
	var buf [32]byte
	shortest := strconv.AppendFloat(buf[:0], f, 'f', -1, 64)
	return !bytes.Equal(shortest, bytes.TrimSuffix(bytes.TrimRight(number, "0"), []byte(".")))
}

// appendDigits appends a number that has a point, less the zeros that end it, but with at least one place.
func appendDigits(dst, number []byte) []byte {
	dst = append(dst, bytes.TrimRight(number, "0")...)
	if dst[len(dst)-1] == '.' {
		dst = append(dst, '0')
	}
	return dst
}
