package stdlib

import (
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A MathContext is the string that Java shows for it.
const (
	precisionLabel = "precision="
	roundingLabel  = " roundingMode="
)

func newMathContext(t *eval.Thread, a eval.Args) (value.Value, error) {
	c, err := mathContextOf(a)
	if err != nil {
		return value.Nil, err
	}
	return t.NewString(precisionLabel + strconv.Itoa(c.precision) + roundingLabel + roundingNames[c.mode]), nil
}

// mathContextOf takes a precision, and perhaps a rounding mode.
func mathContextOf(a eval.Args) (c mathContext, err error) {
	if !a[0].IsInt() || a[0].Int() < 0 || a[0].Int() > value.MaxScale {
		return c, badJavaValue(a[0], "the precision must be an integer from 0 to %d", value.MaxScale).WithClass(fault.IllegalArgument)
	}
	c = mathContext{int(a[0].Int()), roundHalfUp}
	if len(a) > 1 {
		c.mode, err = roundingArg(a, 1)
	}
	return c, err
}

func asMathContext(v value.Value) (mathContext, bool) {
	const longest = 64
	if !v.Is(value.KindString) || v.Len() > longest {
		return mathContext{}, false
	}
	digits, name, _ := strings.Cut(strings.TrimPrefix(v.Text(), precisionLabel), roundingLabel)
	mode, ok := roundingNamed(name)
	precision, err := strconv.Atoi(digits)
	return mathContext{precision, mode}, ok && err == nil && 0 <= precision && precision <= value.MaxScale
}

// contextArg returns argument i, or the exact context if there is none. Java's methods ignore with-precision.
func contextArg(a eval.Args, i int) (mathContext, error) {
	if i >= len(a) {
		return mathContext{}, nil
	}
	c, ok := asMathContext(a[i])
	if !ok {
		return c, wantJavaType(a, i, "a MathContext").WithHint("write (MathContext. 10 RoundingMode/HALF_UP), or MathContext/DECIMAL64")
	}
	return c, nil
}

// onDecimals returns a method whose first n arguments are decimals. It lets an integer stand for one.
func onDecimals(n int, f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		for i, x := range a[:n] {
			if !isRational(x) {
				return value.Nil, wantJavaType(a, i, "a decimal").
					WithHint("convert with bigdec. One float makes a whole sum a float, and (/ 15 100) is one: write (/ 15 100M)")
			}
			a[i], err = toDecimal(t, x)
			if err != nil {
				return value.Nil, err
			}
		}
		return f(t, a)
	}
}

func unaryMethod(op func(mathContext, *eval.Thread, value.Value) (value.Value, error)) eval.Func {
	return onDecimals(1, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		c, err := contextArg(a, 1)
		if err != nil {
			return value.Nil, err
		}
		return op(c, t, a[0])
	})
}

func binaryMethod(op decimalOperator) eval.Func {
	return onDecimals(2, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		c, err := contextArg(a, 2)
		if err != nil {
			return value.Nil, err
		}
		return op(c, t, a[0], a[1])
	})
}

// placesArg returns argument i, a scale or a power, which in Java has 32 bits.
func placesArg(a eval.Args, i int) (int, error) {
	n, err := javaLongArgument(a, i)
	if err == nil && n != int64(int32(n)) {
		return 0, badJavaValue(a[i], "the number does not fit 32 bits")
	}
	return int(n), err
}

func javaDivide(t *eval.Thread, a eval.Args) (value.Value, error) {
	c, hasContext := asMathContext(a[len(a)-1])
	if len(a) == 2 || len(a) == 3 && hasContext {
		return c.divide(t, a[0], a[1])
	}
	_, scale := a[0].Unscaled()
	mode, err := roundingArg(a, len(a)-1)
	if err == nil && len(a) == 4 {
		scale, err = placesArg(a, 2)
	}
	switch {
	case err != nil:
		return value.Nil, err
	case isZero(a[1]):
		return value.Nil, divisionByZero()
	}
	return divideToScale(t, a[0], a[1], scale, mode)
}

func javaDivideAndRemainder(t *eval.Thread, a eval.Args) (value.Value, error) {
	var exact mathContext
	q, err := exact.quotient(t, a[0], a[1])
	if err != nil {
		return value.Nil, err
	}
	t.Hold(q)
	r, err := exact.remainder(t, a[0], a[1])
	t.Hold(r)
	return t.NewVector(q, r), err
}

func javaSetScale(t *eval.Thread, a eval.Args) (value.Value, error) {
	mode := roundUnnecessary
	scale, err := placesArg(a, 1)
	if err == nil && len(a) == 3 {
		mode, err = roundingArg(a, 2)
	}
	if err != nil {
		return value.Nil, err
	}
	return divideToScale(t, a[0], value.Int(1), scale, mode)
}

func javaDecimalPower(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := placesArg(a, 1)
	if err != nil {
		return value.Nil, err
	}
	c, err := contextArg(a, 2)
	if err != nil {
		return value.Nil, err
	}
	return c.power(t, a[0], n)
}

// pointMover returns a method that adds direction times its argument to the scale, and pads to a scale of least.
func pointMover(direction, least int) eval.Func {
	return onDecimals(1, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := placesArg(a, 1)
		if err != nil {
			return value.Nil, err
		}
		unscaled, scale := a[0].Unscaled()
		scale += direction * n
		if scale < least && n != 0 {
			unscaled, scale = t.AddZeros(unscaled, least-scale), least
		}
		return t.NewDecimal(unscaled, scale)
	})
}

// decimalExtreme returns .min for a direction of -1, and .max for 1. A tie goes to the receiver.
func decimalExtreme(direction int) eval.Func {
	return onDecimals(2, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if order, _ := t.CompareNumbers(a[1], a[0]); order == direction {
			return a[1], nil
		}
		return a[0], nil
	})
}

func javaStripZeros(t *eval.Thread, a eval.Args) (value.Value, error) {
	unscaled, scale := a[0].Unscaled()
	if unscaled.Sign() == 0 {
		return t.NewDecimal(unscaled, 0)
	}
	return t.NewDecimal(stripZeros(t, unscaled, scale, -value.MaxScale))
}

func javaScale(_ *eval.Thread, a eval.Args) (value.Value, error) {
	_, scale := a[0].Unscaled()
	return value.Int(int64(scale)), nil
}

func javaPrecision(t *eval.Thread, a eval.Args) (value.Value, error) {
	unscaled, _ := a[0].Unscaled()
	return value.Int(int64(countDigits(t, unscaled))), nil
}

func javaUnscaledValue(t *eval.Thread, a eval.Args) (value.Value, error) {
	unscaled, _ := a[0].Unscaled()
	if err := t.AdmitInt(unscaled.BitLen()); err != nil {
		return value.Nil, err
	}
	return value.BigInt(unscaled), nil
}

func javaDecimalSign(_ *eval.Thread, a eval.Args) (value.Value, error) {
	return value.Int(int64(signed(a[0]))), nil
}

func javaPlainString(t *eval.Thread, a eval.Args) (value.Value, error) {
	return t.NewString(t.PlainText(a[0])), nil
}

// narrowed returns .intValue or .longValue. As in Java, a float stops at the bounds, and all else keeps its low bits.
func narrowed(bits int) eval.Func {
	return onJavaNumbers(func(t *eval.Thread, a eval.Args) (value.Value, error) {
		most := int64(math.MaxInt64) >> (64 - bits)
		switch x := a[0]; {
		case isNaNValue(x):
			return value.Int(0), nil
		case x.IsFloat() && x.Float() >= float64(most):
			return value.Int(most), nil
		case x.IsFloat():
			return value.Int(int64(max(x.Float(), float64(-most-1)))), nil
		}
		whole, err := asInteger(t, a)
		if err != nil || isZero(whole) {
			return whole, err
		}
		x := whole.BigInt()
		low := int64(x.Bits()[0]) * int64(x.Sign())
		return value.Int(low << (64 - bits) >> (64 - bits)), nil
	})
}

// exactInteger returns a method that refuses a fraction, and a number of more than so many bits.
func exactInteger(bits int) eval.Func {
	return onDecimals(1, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := decimalToInteger(t, a[0], roundUnnecessary)
		if err == nil && (!n.IsInt() || n.Int()>>(bits-1) != n.Int()>>63) {
			err = fault.New(fault.ArithmeticError, "the number does not fit %d bits", bits).WithCaughtText("Overflow")
		}
		return n, err
	})
}

func javaDecimalOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return asDecimal(t, a)
	}
	if !isInteger(a[0]) {
		return value.Nil, wantJavaType(a, 0, "an integer")
	}
	scale, err := placesArg(a, 1)
	if err != nil {
		return value.Nil, err
	}
	return t.NewDecimal(a[0].BigInt(), scale)
}

func newJavaDecimal(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 2 && a[1].IsInt() {
		return javaDecimalOf(t, a)
	}
	c, err := contextArg(a, 1)
	if err != nil {
		return value.Nil, err
	}
	if a[0].IsFloat() && isFiniteFloat(a[0].Float()) {
		a[0], err = exactDecimal(t, a[0].Float())
	} else {
		a[0], err = asDecimal(t, a)
	}
	if err != nil {
		return value.Nil, err
	}
	return c.plus(t, a[0])
}

// exactDecimal returns every digit of a finite float: one for each bit of its fraction.
func exactDecimal(t *eval.Thread, x float64) (value.Value, error) {
	const mostBits = 4096
	if err := t.AdmitProduct(mostBits, mostBits); err != nil {
		return value.Nil, err
	}
	ratio := new(big.Rat).SetFloat64(x)
	scale := ratio.Denom().BitLen() - 1
	return t.NewDecimal(new(big.Int).Rsh(t.AddZeros(ratio.Num(), scale), uint(scale)), scale)
}
