package codec

import (
	"bytes"
	"math"
	"math/big"
	"strconv"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/value"
)

// floatSteps is the cost of finding the digits of a float.
const floatSteps = 3

// appendPrintedFloat appends a float as pr-str shows it. That is Java's way: all
// of its digits, with an exponent outside of 0.001 to 10,000,000.
func appendPrintedFloat(dst []byte, f float64) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f):
		return append(dst, "##NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "##Inf"...)
	case math.IsInf(f, -1):
		return append(dst, "##-Inf"...)
	case size < 1e7 && f == math.Trunc(f):
		return appendWhole(dst, f)
	case 1e-3 <= size && size < 1e7:
		return strconv.AppendFloat(dst, f, 'f', -1, 64)
	}
	var buf [32]byte
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(buf[:0], f, 'e', -1, 64), []byte("e"))
	dst = append(dst, digits...)
	if !bytes.ContainsRune(digits, '.') {
		dst = append(dst, ".0"...)
	}
	power, _ := strconv.Atoi(string(exponent))
	return strconv.AppendInt(append(dst, 'E'), int64(power), 10)
}

// appendStrFloat appends a float as str shows it.
func appendStrFloat(dst []byte, f float64) []byte {
	switch {
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case f == math.Trunc(f) && math.Abs(f) < 1e16:
		return appendWhole(dst, f)
	}
	return canon.AppendFloat(dst, f)
}

func appendWhole(dst []byte, f float64) []byte {
	if f != 0 && math.Abs(f) < 1<<63 {
		return append(strconv.AppendInt(dst, int64(f), 10), ".0"...)
	}
	return strconv.AppendFloat(dst, f, 'f', 1, 64)
}

// payForRadix pays for converting an integer of the given bits to or from
// decimal, which grows faster than its length: 29 ms at 2^20 bits.
func payForRadix(h *value.Heap, bits int) error {
	words := 1 + bits/64
	if err := h.Step(words * (8 + words/256)); err != nil {
		return err
	}
	return h.Alloc(64 + bits) // math/big's scratch, and the digits
}

// decimal returns the digits of an integer of any size, or "" if the meter refuses.
func decimal(h *value.Heap, v value.Value) string {
	x := v.BigInt()
	if payForRadix(h, x.BitLen()) != nil {
		return ""
	}
	return x.String()
}

// bitsOf returns the fewest bits of an integer with that many digits.
func bitsOf(digits int) int { return 1 + int(float64(digits-1)*(math.Ln10/math.Ln2)) }

// parseInteger reads decimal digits, of which the first is not 0, after an optional minus.
func parseInteger(h *value.Heap, text string) (value.Value, error) {
	negative := text[0] == '-'
	if negative {
		text = text[1:]
	}
	if err := h.AdmitInt(bitsOf(len(text))); err != nil {
		return value.Nil, err
	}
	x := parseHalves(h, text)
	if x.BitLen() > value.MaxIntBits {
		return value.Nil, h.AdmitInt(x.BitLen())
	}
	if negative {
		x.Neg(x)
	}
	return value.BigInt(x), h.Err()
}

// parseHalves stands in for big.Int.SetString, which is quadratic and cannot be interrupted.
func parseHalves(h *value.Heap, digits string) *big.Int {
	x := new(big.Int)
	if len(digits) <= 2000 {
		if payForRadix(h, bitsOf(len(digits))) == nil {
			x.SetString(digits, 10)
		}
		return x
	}
	low := len(digits) / 2
	hi, lo := parseHalves(h, digits[:len(digits)-low]), parseHalves(h, digits[len(digits)-low:])
	if payForRadix(h, bitsOf(low)) != nil {
		return x
	}
	x.Exp(big.NewInt(5), big.NewInt(int64(low)), nil) // 10^n is 5^n, shifted
	return x.Mul(x, hi).Lsh(x, uint(low)).Add(x, lo)
}
