package stdlib

import (
	"bytes"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A numeral is a number as format lays it out, less its sign and padding.
type numeral struct {
	digits   []byte
	whole    int // how many of the digits come before the point
	decimals int // how many places follow it; those that digits lacks are zeros
	exponent []byte
}

func (d *directive) writeNumber(h *value.Heap, b *value.TextBuilder, a eval.Args) error {
	var digits [64]byte
	var exponent [12]byte
	v, fractional := a[d.position], d.verb == 'f' || d.verb == 'e' || d.verb == 'E'
	if !v.IsNumber() {
		return a.Want(d.position, "a number for its directive").WithClass(fault.IllegalFormat).WithHint("%s takes any value", "%s")
	}
	x := v.ToFloat()
	sign := ""
	switch {
	case math.IsNaN(x), v.IsInt() && x < 0 && d.base() != 10: // the latter shows as its 64 bits
	case math.Signbit(x):
		sign = "-"
	case d.flags&showPlus != 0:
		sign = "+"
	}
	var n numeral
	switch {
	case !fractional && (v.IsDecimal() || v.IsFloat() && math.Mod(x, 1) != 0):
		return a.Want(d.position, "a whole number for its directive").WithClass(fault.IllegalFormat).WithHint("use %s, or round the number", "%.2f")
	case !fractional:
		if x == 0 && sign == "-" {
			sign = ""
		}
		n.digits = d.integerDigits(h, digits[:0], v)
		n.whole = len(n.digits)
	case v.IsFloat() && (math.IsNaN(x) || math.IsInf(x, 0)):
		return d.writeNonFinite(h, b, sign, x)
	default:
		n = d.roundedDigits(h, digits[:0], exponent[:0], v)
	}
	if h.Step(4+len(n.digits)/8) == nil {
		d.writeNumeral(b, sign, n)
	}
	return h.Err()
}

func (d *directive) writeNonFinite(h *value.Heap, b *value.TextBuilder, sign string, x float64) error {
	text := directive{flags: d.flags & padRight, width: d.width}
	if d.verb == 'E' {
		text.verb = 'S'
	}
	word := "Infinity"
	if math.IsNaN(x) {
		word = "NaN"
	}
	return text.writeText(h, b, h.NewString(sign+word))
}

func (d *directive) base() int {
	switch d.verb {
	case 'x', 'X':
		return 16
	case 'o':
		return 8
	}
	return 10
}

// integerDigits appends the digits of a whole number, without a sign.
func (d *directive) integerDigits(h *value.Heap, buf []byte, v value.Value) []byte {
	base := d.base()
	if v.IsInt() && base == 16 && d.width == 2 && math.MinInt8 <= v.Int() && v.Int() < 0 {
		v = value.Int(v.Int() & 0xff) // there is no type of bytes, and %02x is how programs write one
	}
	if v.IsInt() && base != 10 {
		return d.inCase(strconv.AppendUint(buf, uint64(v.Int()), base))
	}
	if v.IsFloat() {
		h.Charge(512)
		exact, _ := big.NewFloat(v.Float()).Int(nil)
		v = value.BigInt(exact)
	}
	switch {
	case v.IsInt():
		buf = strconv.AppendInt(buf, v.Int(), base)
	case h.Alloc(v.BigInt().BitLen()) != nil: // a third of it in digits, and a copy or two
		return append(buf, '0')
	case base == 10:
		text, err := strOf(h, v) // it knows what this costs
		if err != nil {
			return append(buf, '0')
		}
		buf = append(buf, text.Text()...)
	default:
		buf = append(buf, v.BigInt().Text(base)...)
	}
	return d.inCase(bytes.TrimPrefix(buf, []byte("-")))
}

func (d *directive) inCase(digits []byte) []byte {
	if d.verb == 'X' {
		for i, c := range digits {
			digits[i] = byte(upperCase.simple(rune(c)))
		}
	}
	return digits
}

// roundedDigits lays out the magnitude of a finite number for %f or %e.
func (d *directive) roundedDigits(h *value.Heap, buf, exponent []byte, v value.Value) numeral {
	n := numeral{decimals: 6}
	if d.flags&hasPrecision != 0 {
		n.decimals = d.precision
	}
	switch {
	case v.IsFloat():
		n.digits, n.whole = floatDigits(h, buf, math.Abs(v.Float()), d.verb|0x20)
	case v.IsDecimal():
		n.digits, n.whole = decimalDigits(h, buf, v, d.verb|0x20)
	default:
		n.digits = d.integerDigits(h, buf, v)
		n.whole = len(n.digits)
	}
	if d.verb == 'f' {
		n.round(n.whole + n.decimals)
		return n
	}
	n.round(1 + n.decimals)
	power, sign := n.whole-1, byte('+')
	if power < 0 {
		power, sign = -power, '-'
	}
	exponent = append(exponent, d.verb, sign)
	if power < 10 {
		exponent = append(exponent, '0')
	}
	n.exponent = strconv.AppendInt(exponent, int64(power), 10)
	n.digits, n.whole = n.digits[:min(len(n.digits), 1+n.decimals)], 1
	return n
}

// floatDigits returns the shortest digits that read back as x, and the place of
// the point among them. Java rounds those, and not the exact value, so 2.675 goes up.
func floatDigits(h *value.Heap, buf []byte, x float64, verb byte) (digits []byte, point int) {
	digits, exponent, _ := bytes.Cut(strconv.AppendFloat(buf, x, verb, -1, 64), []byte("e"))
	if len(digits) > cap(buf) {
		h.Charge(2 * len(digits))
	}
	point = bytes.IndexByte(digits, '.')
	if point < 0 {
		point = len(digits)
	} else {
		digits = slices.Delete(digits, point, point+1)
	}
	if len(exponent) > 0 {
		shift, _ := strconv.Atoi(string(exponent))
		point += shift
	}
	return digits, point
}

// decimalDigits is floatDigits for the magnitude of a decimal.
func decimalDigits(h *value.Heap, buf []byte, v value.Value, verb byte) (digits []byte, point int) {
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(h.PlainText(v), "-"), ".")
	digits = append(append(buf, whole...), fraction...)
	significant := bytes.TrimLeft(digits, "0")
	if verb == 'f' || len(significant) == 0 {
		return digits, len(whole)
	}
	return significant, len(significant) - len(fraction)
}

// round keeps the first digits, taking halves away from zero. A carry may add one in front.
func (n *numeral) round(keep int) {
	if keep >= len(n.digits) {
		return
	}
	carry := n.digits[keep] >= '5'
	for i := keep - 1; i >= 0 && carry; i-- {
		if carry = n.digits[i] == '9'; carry {
			n.digits[i] = '0'
		} else {
			n.digits[i]++
		}
	}
	if carry {
		n.digits[0], n.digits[keep] = '1', '0'
		n.whole, keep = n.whole+1, keep+1
	}
	n.digits = n.digits[:keep]
}

func (d *directive) writeNumeral(b *value.TextBuilder, sign string, n numeral) {
	whole, fraction := n.digits[:n.whole], n.digits[n.whole:]
	commas := 0
	if d.flags&groupThousands != 0 {
		commas = (len(whole) - 1) / 3
	}
	padding := d.width - len(sign) - len(whole) - commas - min(n.decimals, 1) - n.decimals - len(n.exponent)
	if d.flags&(padRight|padZeros) == 0 {
		addRepeated(b, blanks, padding)
	}
	b.Add(sign)
	if d.flags&padZeros != 0 {
		addRepeated(b, zeroDigits, padding)
	}
	for ; commas > 0; commas-- {
		group := len(whole) - 3*commas
		b.AddBytes(whole[:group])
		b.AddByte(',')
		whole = whole[group:]
	}
	b.AddBytes(whole)
	if n.decimals > 0 {
		b.AddByte('.')
		b.AddBytes(fraction)
		addRepeated(b, zeroDigits, n.decimals-len(fraction))
	}
	b.AddBytes(n.exponent)
	if d.flags&padRight != 0 {
		addRepeated(b, blanks, padding)
	}
}
