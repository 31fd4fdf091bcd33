package value

import (
	"math/big"
	"strconv"
	"strings"
)

// ParseDecimal reads text as Java's BigDecimal does. The caller bounds its length, since
// the time grows with the square of that. If the meter refuses, it returns nil and true.
func (h *Heap) ParseDecimal(text string) (v Value, ok bool) {
	exponent := int64(0)
	if e := strings.IndexAny(text, "eE"); e >= 0 {
		var err error
		exponent, err = strconv.ParseInt(text[e+1:], 10, 32)
		if err != nil {
			return Nil, false
		}
		text = text[:e]
	}
	whole, fraction, _ := strings.Cut(text, ".")
	if strings.Trim(fraction, "0123456789") != "" {
		return Nil, false
	}
	if h.AdmitProduct(4*len(text), 4*len(text)) != nil || h.Alloc(8*len(text)) != nil {
		return Nil, true
	}
	unscaled, ok := new(big.Int).SetString(whole+fraction, 10)
	if !ok {
		return Nil, false
	}
	v, _ = h.NewDecimal(unscaled, len(fraction)-int(exponent))
	return v, true
}

// DecimalText returns a decimal as str shows it, or "0" if the meter refuses.
func (h *Heap) DecimalText(v Value) string {
	if h.payForDigits(v.decimal(), 0) != nil {
		return "0"
	}
	return v.decimal().text()
}

// PlainText is DecimalText with no exponent.
func (h *Heap) PlainText(v Value) string {
	d := v.decimal()
	if h.payForDigits(d, max(d.scale, -d.scale)) != nil {
		return "0"
	}
	sign, digits := d.digits()
	return sign + placePoint(digits, d.scale)
}

// payForDigits pays for the conversion to base ten, which grows faster than the length.
func (h *Heap) payForDigits(d *decimal, zeros int) error {
	words := 1 + d.unscaled.BitLen()/64
	if err := h.Step(words*(8+words/256) + zeros/32); err != nil {
		return err
	}
	return h.Alloc(64 + 96*words + 2*zeros)
}

func (d *decimal) digits() (sign, digits string) {
	digits, negative := strings.CutPrefix(d.unscaled.String(), "-")
	if negative {
		sign = "-"
	}
	return sign, digits
}

// text has an exponent where Java's has: for a negative scale, and below 0.000001.
func (d *decimal) text() string {
	sign, digits := d.digits()
	exponent := len(digits) - 1 - d.scale
	if d.scale >= 0 && exponent >= -6 {
		return sign + placePoint(digits, d.scale)
	}
	mark := "E"
	if exponent > 0 {
		mark = "E+"
	}
	return sign + placePoint(digits, len(digits)-1) + mark + strconv.Itoa(exponent)
}

func placePoint(digits string, scale int) string {
	whole := len(digits) - scale
	switch {
	case scale <= 0 && digits == "0":
		return digits
	case scale <= 0:
		return digits + strings.Repeat("0", -scale)
	case whole > 0:
		return digits[:whole] + "." + digits[whole:]
	}
	return "0." + strings.Repeat("0", -whole) + digits
}

// isBriefDecimal reports whether v is a decimal short enough to show with no meter, as any literal is.
func (v Value) isBriefDecimal() bool { return v.IsDecimal() && v.decimal().unscaled.BitLen() <= 400 }
