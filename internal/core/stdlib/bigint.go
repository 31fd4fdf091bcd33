package stdlib

import (
	"math"
	"math/big"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// math/big cannot be interrupted, so each operation here pays in full before it
// starts. The dearest, a division at value.MaxIntBits, takes some milliseconds.

// A bigOperator is a method of big.Int that sets z from x and y.
type bigOperator func(z, x, y *big.Int) *big.Int

const (
	bitsPerStep = 512
	bigSteps    = 4   // the fixed cost of any operation
	bigScratch  = 128 // bytes: operands widened from 64 bits, and spare words
)

// admitBig pays for a result of about so many bits, and for steps beyond writing it.
func admitBig(t *eval.Thread, bits, steps int) error {
	if err := t.AdmitInt(bits); err != nil {
		return err
	}
	t.Charge(bigScratch)
	return t.Step(bigSteps + bits/bitsPerStep + steps)
}

// bigResult returns z, unless a carry has taken it just past the limit.
func bigResult(t *eval.Thread, z *big.Int) (value.Value, error) {
	if z.BitLen() > value.MaxIntBits {
		return value.Nil, t.AdmitInt(z.BitLen())
	}
	return value.BigInt(z), nil
}

// bigLinear applies an operator that reads its operands once, and whose result is at most a bit longer than they.
func bigLinear(t *eval.Thread, op bigOperator, x, y value.Value) (value.Value, error) {
	p, q := x.BigInt(), y.BigInt()
	if err := admitBig(t, max(p.BitLen(), q.BitLen()), 0); err != nil {
		return value.Nil, err
	}
	return bigResult(t, op(new(big.Int), p, q))
}

func bigProduct(t *eval.Thread, x, y value.Value) (value.Value, error) {
	p, q := x.BigInt(), y.BigInt()
	if err := admitBig(t, p.BitLen()+q.BitLen()-1, value.ProductSteps(p.BitLen(), q.BitLen())); err != nil {
		return value.Nil, err
	}
	return bigResult(t, new(big.Int).Mul(p, q))
}

// bigDivision applies Quo or Rem. Either makes a quotient, and works on copies of x and y.
func bigDivision(t *eval.Thread, op bigOperator, x, y value.Value) (value.Value, error) {
	p, q := x.BigInt(), y.BigInt()
	quotientBits := max(p.BitLen()-q.BitLen(), 0)
	if err := admitBig(t, p.BitLen(), quotientBits/128+2*value.ProductSteps(quotientBits, q.BitLen())); err != nil {
		return value.Nil, err
	}
	if err := t.Alloc(p.BitLen() / 8); err != nil {
		return value.Nil, err
	}
	return bigResult(t, op(new(big.Int), p, q))
}

// bigRatio returns x / y as a float, also where x or y is too large to be one.
func bigRatio(t *eval.Thread, x, y value.Value) (value.Value, error) {
	p, q := x.BigInt(), y.BigInt()
	for _, operand := range []*big.Int{p, q} {
		if err := admitBig(t, operand.BitLen(), bigSteps); err != nil {
			return value.Nil, err
		}
	}
	const precision = 128
	var dividend, divisor big.Float
	dividend.SetPrec(precision).SetInt(p)
	divisor.SetPrec(precision).SetInt(q)
	f, _ := dividend.Quo(&dividend, &divisor).Float64()
	return value.Float(f), nil
}

// floatToInteger drops the fraction of f.
func floatToInteger(t *eval.Thread, f float64) (value.Value, error) {
	switch {
	case -1<<63 <= f && f < 1<<63:
		return value.Int(int64(f)), nil
	case !isFiniteFloat(f):
		return value.Nil, fault.New(fault.ArithmeticError, "an infinity or NaN cannot be an integer")
	}
	_, exponent := math.Frexp(f)
	if err := admitBig(t, exponent, 0); err != nil {
		return value.Nil, err
	}
	z, _ := big.NewFloat(f).Int(nil)
	return value.BigInt(z), nil
}

func isFiniteFloat(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }
