package stdlib

import (
	"math"
	"math/big"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A roundingMode is one of Java's, by its number there.
type roundingMode uint8

const (
	roundUp roundingMode = iota
	roundDown
	roundCeiling
	roundFloor
	roundHalfUp
	roundHalfDown
	roundHalfEven
	roundUnnecessary
)

var roundingNames = []string{"UP", "DOWN", "CEILING", "FLOOR", "HALF_UP", "HALF_DOWN", "HALF_EVEN", "UNNECESSARY"}

func roundingNamed(name string) (roundingMode, bool) {
	i := slices.Index(roundingNames, name)
	return roundingMode(i), i >= 0
}

// roundingArg returns argument i: a RoundingMode, which is its name, or the number of one.
func roundingArg(a eval.Args, i int) (roundingMode, error) {
	switch v := a[i]; {
	case v.IsInt() && 0 <= v.Int() && v.Int() <= int64(roundUnnecessary):
		return roundingMode(v.Int()), nil
	case v.Is(value.KindString):
		if mode, ok := roundingNamed(v.Text()); ok {
			return mode, nil
		}
	}
	return 0, wantJavaType(a, i, "a rounding mode").
		WithHint("write RoundingMode/HALF_UP, or HALF_EVEN, HALF_DOWN, UP, DOWN, CEILING, FLOOR or UNNECESSARY")
}

// goesOutward reports whether a quotient with a remainder moves away from zero.
// half compares that remainder with half of the divisor.
func (m roundingMode) goesOutward(negative, odd bool, half int) bool {
	switch m {
	case roundUp:
		return true
	case roundCeiling:
		return !negative
	case roundFloor:
		return negative
	case roundHalfUp:
		return half >= 0
	case roundHalfDown:
		return half > 0
	case roundHalfEven:
		return half > 0 || half == 0 && odd
	}
	return false
}

// divideWhole returns the quotient and remainder of x over y, or zeros if the meter refuses.
func divideWhole(t *eval.Thread, x, y *big.Int) (q, r *big.Int) {
	q, r = new(big.Int), new(big.Int)
	quotientBits := max(x.BitLen()-y.BitLen(), 0)
	for range 2 { // a division costs about two products
		if t.AdmitProduct(quotientBits, y.BitLen()) != nil {
			return q, r
		}
	}
	return q.QuoRem(x, y, r)
}

// divideRounding returns x * 10^shift / y, as an integer.
func divideRounding(t *eval.Thread, x, y *big.Int, shift int, mode roundingMode) (*big.Int, error) {
	x, y = t.AddZeros(x, max(shift, 0)), t.AddZeros(y, max(-shift, 0))
	q, r := divideWhole(t, x, y)
	if r.Sign() == 0 {
		return q, t.Err()
	}
	if mode == roundUnnecessary {
		return nil, fault.New(fault.ArithmeticError, "the number has more places than that, and there is no rounding mode").
			WithCaughtText("Rounding necessary").WithHint("write (.setScale x 2 RoundingMode/HALF_UP)")
	}
	sign := x.Sign() * y.Sign()
	if mode.goesOutward(sign < 0, q.Bit(0) == 1, r.Lsh(r, 1).CmpAbs(y)) {
		q.Add(q, r.SetInt64(int64(sign)))
	}
	return q, nil
}

// divideToScale returns x / y with so many places. Each is an integer or a decimal, and y is not zero.
func divideToScale(t *eval.Thread, x, y value.Value, scale int, mode roundingMode) (value.Value, error) {
	p, pScale := x.Unscaled()
	q, qScale := y.Unscaled()
	z, err := divideRounding(t, p, q, scale-pScale+qScale, mode)
	if err != nil {
		return value.Nil, err
	}
	return t.NewDecimal(z, scale)
}

// decimalToInteger rounds a decimal to an integer.
func decimalToInteger(t *eval.Thread, x value.Value, mode roundingMode) (value.Value, error) {
	unscaled, scale := x.Unscaled()
	z, err := divideRounding(t, unscaled, big.NewInt(1), -scale, mode)
	if err != nil {
		return value.Nil, err
	}
	return bigResult(t, z)
}

const digitsPerBit = math.Ln2 / math.Ln10

// countDigits returns how many digits x has. Zero has one.
func countDigits(t *eval.Thread, x *big.Int) int {
	atLeast := 1 + int(float64(max(x.BitLen()-1, 0))*digitsPerBit)
	if x.CmpAbs(t.AddZeros(big.NewInt(1), atLeast)) >= 0 {
		return atLeast + 1
	}
	return atLeast
}

// stripZeros takes zeros off the end of x for as long as its scale stays at or above least.
func stripZeros(t *eval.Thread, x *big.Int, scale, least int) (*big.Int, int) {
	if x.Sign() == 0 {
		return x, min(scale, least)
	}
	digits := int(float64(x.BitLen()) * digitsPerBit)
	most := min(scale-least, int(x.TrailingZeroBits()), digits) // a binary search for how many there are
	for n := most; n > 0 && t.Err() == nil; n = min((n+1)/2, most) {
		q, r := divideWhole(t, x, t.AddZeros(big.NewInt(1), n))
		if r.Sign() == 0 {
			x, scale, most = q, scale-n, most-n
		} else {
			most = n - 1
		}
	}
	return x, scale
}

// A mathContext is the digits that a result keeps, and how it loses the rest. With a precision of 0 it keeps all.
type mathContext struct {
	precision int
	mode      roundingMode
}

// round returns x / 10^scale as a decimal of c's precision.
func (c mathContext) round(t *eval.Thread, x *big.Int, scale int) (_ value.Value, err error) {
	for c.precision > 0 { // twice, if a carry adds a digit
		excess := countDigits(t, x) - c.precision
		if excess <= 0 {
			break
		}
		x, err = divideRounding(t, x, big.NewInt(1), -excess, c.mode)
		if err != nil {
			return value.Nil, err
		}
		scale -= excess
	}
	return t.NewDecimal(x, scale)
}
