package stdlib

import (
	"cmp"
	"math/big"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func bigIntegers() []eval.Builtin {
	return []eval.Builtin{{
		Name: "BigInteger.", Args: "[s] [s radix] [sign bytes]", Fn: newBigInteger,
		Doc:      "Returns the integer that text spells, or that has a sign and those bytes, the highest first.",
		Examples: examples{{Source: `[(BigInteger. "ff" 16) (BigInteger. 1 [1 -1])]`, Want: `[255 511]`}},
	}, {
		Name: "BigInteger/valueOf", Args: "[n]", Fn: onJavaNumbers(sameAs("long")),
		Doc:      "Is long: a BigInteger is an ordinary integer.",
		Examples: examples{{Source: `(.pow (BigInteger/valueOf 2) 70)`, Want: `1180591620717411303424`}},
	}, {
		Name: "BigInteger/ZERO", Const: value.Int(0),
		Doc:      "The integer 0.",
		Examples: examples{{Source: `BigInteger/ZERO`, Want: `0`}},
	}, {
		Name: "BigInteger/ONE", Const: value.Int(1),
		Doc:      "The integer 1.",
		Examples: examples{{Source: `BigInteger/ONE`, Want: `1`}},
	}, {
		Name: "BigInteger/TWO", Const: value.Int(2),
		Doc:      "The integer 2.",
		Examples: examples{{Source: `BigInteger/TWO`, Want: `2`}},
	}, {
		Name: "BigInteger/TEN", Const: value.Int(10),
		Doc:      "The integer 10.",
		Examples: examples{{Source: `BigInteger/TEN`, Want: `10`}},
	}, {
		Name: ".mod", Args: "[x m]", Fn: onIntegers(mod),
		Doc:      "Is mod.",
		Examples: examples{{Source: `(.mod (biginteger -7) (biginteger 3))`, Want: `2`}},
	}, {
		Name: ".gcd", Args: "[x y]", Fn: onIntegers(greatestDivisor),
		Doc:      "Returns the greatest common divisor of two integers.",
		Examples: examples{{Source: `(.gcd (biginteger 12) (biginteger -18))`, Want: `6`}},
	}, {
		Name: ".modPow", Args: "[x power m]", Fn: onIntegers(modularPower),
		Doc:      "Returns x to a power, modulo m.",
		Examples: examples{{Source: `(.modPow (biginteger 4) (biginteger 13) (biginteger 497))`, Want: `445`}},
	}, {
		Name: ".isProbablePrime", Args: "[n certainty]", Fn: onIntegers(isProbablePrime),
		Doc:      "Tests whether n is a prime, whatever its sign. The answer is certain below 2^64.",
		Examples: examples{{Source: `(.isProbablePrime (biginteger 7919) 10)`, Want: `true`}},
	}}
}

func onIntegers(f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !isInteger(x) {
				return value.Nil, wantJavaType(a, i, "an integer")
			}
		}
		return f(t, a)
	}
}

// keepingIntegers makes a method of decimals BigInteger's too: of integers alone, it gives an integer.
func keepingIntegers(f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
		whole := isInteger(a[0]) && isInteger(a[len(a)-1])
		if a[0], err = f(t, a); err != nil || !whole {
			return a[0], err
		}
		return asInteger(t, a[:1])
	}
}

// javaQuotient is .divide, which for two integers is BigInteger's.
func javaQuotient(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 2 && isInteger(a[0]) && isInteger(a[1]) {
		return quotient(t, a[0], a[1])
	}
	return onDecimals(2, javaDivide)(t, a)
}

func newBigInteger(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 2 && a[0].IsInt() {
		data, err := bytesArgument(t, a, 1)
		if err = cmp.Or(err, admitBig(t, 8*len(data), 0)); err != nil {
			return value.Nil, err
		}
		n := new(big.Int).SetBytes(data)
		if a[0].Int() < 0 {
			n.Neg(n)
		}
		return bigResult(t, n)
	}
	text, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	radix, err := optionalInt(a, 1, 10)
	bits := 6 * len(text)
	if err = cmp.Or(err, admitBig(t, bits, len(text)+value.ProductSteps(bits, bits)), t.Reserve(len(text), 32)); err != nil {
		return value.Nil, err
	}
	if 2 <= radix && radix <= len(radixDigits) {
		if n, ok := new(big.Int).SetString(text, radix); ok {
			return bigResult(t, n)
		}
	}
	return value.Nil, badNumberText(a[0], "the text is not an integer in that radix")
}

// javaToString is .toString, which for an integer may take a radix.
func javaToString(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return strConcat(t, a)
	}
	if !a[0].Is(value.KindBigInt) {
		return onIntegers(integerText)(t, a)
	}
	radix, err := a.Int(1)
	if radix < 2 || radix > len(radixDigits) {
		radix = 10
	}
	bits := a[0].BigInt().BitLen()
	if err = cmp.Or(err, t.Step(bits/4+4*value.ProductSteps(bits, bits)), t.Reserve(bits, 4)); err != nil {
		return value.Nil, err
	}
	return t.NewString(a[0].BigInt().Text(radix)), nil
}

func greatestDivisor(t *eval.Thread, a eval.Args) (value.Value, error) {
	for !isZero(a[1]) {
		rest, err := remainder(t, a[0], a[1])
		if err = cmp.Or(err, t.Step(1)); err != nil {
			return value.Nil, err
		}
		a[0], a[1] = a[1], rest
	}
	return sameAs("abs")(t, a[:1])
}

// isProbablePrime makes the Baillie-PSW test, which cannot be interrupted, and so is allowed only so many bits.
func isProbablePrime(t *eval.Thread, a eval.Args) (value.Value, error) {
	const mostBits = 2048
	bits := a[0].BigInt().BitLen()
	if bits > mostBits {
		return value.Nil, fault.New(fault.ArithmeticError, "the number may have at most %d bits", mostBits)
	}
	if err := cmp.Or(t.Step(1000+16*bits*(4+value.ProductSteps(bits, bits))), t.Reserve(64+bits, 256)); err != nil {
		return value.Nil, err
	}
	return value.Bool(signed(a[1]) <= 0 || new(big.Int).Abs(a[0].BigInt()).ProbablyPrime(0)), nil
}

func modularPower(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	if signed(a[1]) < 0 || signed(a[2]) <= 0 {
		return value.Nil, fault.New(fault.ArithmeticError, "the modulus must be positive, and the power not negative")
	}
	held, result := t.MakeVector(1)
	t.Hold(held)
	if err := t.Err(); err != nil {
		return value.Nil, err
	}
	times := func(x value.Value) {
		if err == nil {
			result[0], err = multiply(t, result[0], x)
		}
		if err == nil {
			result[0], err = modulus(t, result[0], a[2])
		}
	}
	power := a[1].BigInt()
	result[0] = value.Int(1)
	for i := power.BitLen(); i >= 0 && err == nil && t.Step(2) == nil; i-- {
		times(result[0])
		if power.Bit(i) == 1 {
			times(a[0])
		}
	}
	return result[0], err
}
