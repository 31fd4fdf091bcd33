package stdlib

import (
	"math/big"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A decimalOperator combines integers or decimals into a decimal, of the scale that Java would give it.
type decimalOperator func(c mathContext, t *eval.Thread, x, y value.Value) (value.Value, error)

func (c mathContext) add(t *eval.Thread, x, y value.Value) (value.Value, error) {
	return c.linear(t, (*big.Int).Add, x, y)
}

func (c mathContext) subtract(t *eval.Thread, x, y value.Value) (value.Value, error) {
	return c.linear(t, (*big.Int).Sub, x, y)
}

// addNegated is Clojure's subtraction, which rounds y as well as the result.
func (c mathContext) addNegated(t *eval.Thread, x, y value.Value) (value.Value, error) {
	if c.precision > 0 && y.IsDecimal() {
		negated, err := c.negate(t, y)
		if err != nil {
			return value.Nil, err
		}
		return c.add(t, x, negated)
	}
	return c.subtract(t, x, y)
}

func (c mathContext) linear(t *eval.Thread, op bigOperator, x, y value.Value) (value.Value, error) {
	p, q, scale := t.Aligned(x, y)
	if err := t.AdmitProduct(max(p.BitLen(), q.BitLen()), 0); err != nil {
		return value.Nil, err
	}
	return c.round(t, op(new(big.Int), p, q), scale)
}

func (c mathContext) negate(t *eval.Thread, x value.Value) (value.Value, error) {
	return c.multiply(t, x, value.Int(-1))
}

func (c mathContext) abs(t *eval.Thread, x value.Value) (value.Value, error) {
	if isNegative(x) {
		return c.negate(t, x)
	}
	return c.plus(t, x)
}

// plus only rounds.
func (c mathContext) plus(t *eval.Thread, x value.Value) (value.Value, error) {
	unscaled, scale := x.Unscaled()
	return c.round(t, unscaled, scale)
}

func (c mathContext) multiply(t *eval.Thread, x, y value.Value) (value.Value, error) {
	p, pScale := x.Unscaled()
	q, qScale := y.Unscaled()
	if err := t.AdmitProduct(p.BitLen(), q.BitLen()); err != nil {
		return value.Nil, err
	}
	return c.round(t, new(big.Int).Mul(p, q), pScale+qScale)
}

func (c mathContext) divide(t *eval.Thread, x, y value.Value) (value.Value, error) {
	if isZero(y) {
		return value.Nil, divisionByZero()
	}
	p, pScale := x.Unscaled()
	q, qScale := y.Unscaled()
	// A quotient that ends needs a place for each 2, or each 5, among the divisor's factors.
	places := max(int(q.TrailingZeroBits()), q.BitLen()*4/9)
	if c.precision > 0 {
		places = max(c.precision+1+countDigits(t, q)-countDigits(t, p), 0)
	}
	preferred := pScale - qScale
	z, left := divideWhole(t, t.AddZeros(p, places), q)
	switch {
	case left.Sign() == 0:
		z, scale := stripZeros(t, z, preferred+places, preferred)
		return c.round(t, z, scale)
	case c.precision == 0:
		return value.Nil, fault.New(fault.ArithmeticError, "the quotient of these decimals never ends").
			WithCaughtText("Non-terminating decimal expansion; no exact representable decimal result.").
			WithHint("write (.divide x y 2 RoundingMode/HALF_UP), or (with-precision 10 (/ x y))")
	}
	z = new(big.Int).Add(t.AddZeros(z, 1), big.NewInt(int64(z.Sign()))) // a last digit stands for what is left
	return c.round(t, z, preferred+places+1)
}

func (c mathContext) quotient(t *eval.Thread, x, y value.Value) (value.Value, error) {
	if isZero(y) {
		return value.Nil, divisionByZero()
	}
	_, xScale := x.Unscaled()
	_, yScale := y.Unscaled()
	p, q, _ := t.Aligned(x, y)
	z, _ := divideWhole(t, p, q)
	preferred := xScale - yScale
	scale := max(preferred, 0)
	z, scale = stripZeros(t, t.AddZeros(z, scale), scale, preferred)
	v, err := mathContext{c.precision, roundUnnecessary}.round(t, z, scale)
	if err != nil && t.Err() == nil {
		err = fault.New(fault.ArithmeticError, "the quotient has more digits than the precision").WithCaughtText("Division impossible")
	}
	return v, err
}

func (c mathContext) remainder(t *eval.Thread, x, y value.Value) (value.Value, error) {
	var exact mathContext
	z, err := c.quotient(t, x, y)
	if err == nil {
		z, err = exact.multiply(t, z, y)
	}
	if err != nil {
		return value.Nil, err
	}
	return exact.subtract(t, x, z)
}

// power returns x^n. With a precision it rounds as it goes, in Java's order and to Java's spare digits.
func (c mathContext) power(t *eval.Thread, x value.Value, n int) (value.Value, error) {
	const mostPower = 999_999_999
	size := big.NewInt(int64(max(n, -n)))
	if size.Int64() > mostPower || n < 0 && c.precision == 0 {
		return value.Nil, fault.New(fault.ArithmeticError, "the power must be from 0 to %d", mostPower).
			WithCaughtText("Invalid operation").WithHint("a negative power needs a precision: (.pow x -2 MathContext/DECIMAL64)")
	}
	working := c
	if c.precision > 0 {
		working.precision += countDigits(t, size) + 1
	}
	z, err := value.Int(1), error(nil)
	for i := size.BitLen() - 1; i >= 0 && err == nil; i-- {
		z, err = working.multiply(t, z, z)
		if err == nil && size.Bit(i) == 1 {
			z, err = working.multiply(t, z, x)
		}
	}
	if err == nil && n < 0 {
		z, err = working.divide(t, value.Int(1), z)
	}
	if err != nil {
		return value.Nil, err
	}
	return c.plus(t, z)
}
