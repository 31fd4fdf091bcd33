package stdlib

import (
	"math"
	"math/big"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var numbers = []eval.Builtin{{
	Name: "abs", Args: "[x]", Fn: onNumbers(absolute),
	Doc:      "Returns x without its sign.",
	Examples: examples{{Source: `(abs -2.5)`, Want: `2.5`}},
	Traits:   inspects,
}, {
	Name: "floor", Args: "[x]", Fn: onNumbers(roundedBy(math.Floor, roundFloor)),
	Doc:      "Returns the greatest integer that is at most x; an infinity or NaN stays as it is.",
	Examples: examples{{Source: `(floor -0.5)`, Want: `-1`}},
}, {
	Name: "ceil", Args: "[x]", Fn: onNumbers(roundedBy(math.Ceil, roundCeiling)),
	Doc:      "Returns the least integer that is at least x; an infinity or NaN stays as it is.",
	Examples: examples{{Source: `(ceil 3.2)`, Want: `4`}},
}, {
	Name: "round", Args: "[x]", Fn: onNumbers(roundedBy(math.Round, roundHalfUp)),
	Doc:      "Returns the integer nearest to x, taking halves away from zero; an infinity or NaN stays as it is.",
	Examples: examples{{Source: `(map round [2.4 2.5 -2.5])`, Want: `[2 3 -3]`}},
}, {
	Name: "trunc", Args: "[x]", Fn: onNumbers(roundedBy(math.Trunc, roundDown)),
	Doc:      "Returns x without its fraction, as an integer; an infinity or NaN stays as it is.",
	Examples: examples{{Source: `(trunc -3.9)`, Want: `-3`}},
}, {
	Name: "sqrt", Args: "[x]", Fn: onNumbers(floatFunction(math.Sqrt)),
	Doc:      "Returns the square root of x, as a float.",
	Examples: examples{{Source: `(sqrt 16)`, Want: `4.0`}},
}, {
	Name: "pow", Args: "[x y]", Fn: onNumbers(costly(floatFunction2(nearestPower))),
	Doc:      "Returns x to the power y, as a float.",
	Examples: examples{{Source: `(pow 2 10)`, Want: `1024.0`}},
}, {
	Name: "double", Args: "[x]", Fn: onNumbers(asFloat),
	Doc:      "Returns the float nearest to x.",
	Examples: examples{{Source: `(double 3)`, Want: `3.0`}},
	Traits:   inspects,
}, {
	Name: "float", Args: "[x]", Fn: onNumbers(asFloat),
	Doc:      "The same as double, since every float has 64 bits.",
	Examples: examples{{Source: `(float 0.1)`, Want: `0.1`}},
}, {
	Name: "int", Args: "[x]", Fn: integerOfWidth(32),
	Doc:      "Returns a number without its fraction, or a character's first code point, if it fits 32 bits.",
	Examples: examples{{Source: `(int -3.9)`, Want: `-3`}, {Source: `(int \a)`, Want: `97`}},
	Traits:   inspects,
}, {
	Name: "long", Args: "[x]", Fn: integerOfWidth(64),
	Doc:      "Like int, for 64 bits.",
	Examples: examples{{Source: `(long 3e10)`, Want: `30000000000`}},
	Traits:   inspects,
}, {
	Name: "short", Args: "[x]", Fn: integerOfWidth(16),
	Doc:      "Like int, for 16 bits.",
	Examples: examples{{Source: `(short 300.5)`, Want: `300`}},
}, {
	Name: "byte", Args: "[x]", Fn: integerOfWidth(8),
	Doc:      "Like int, for 8 bits.",
	Examples: examples{{Source: `(byte \A)`, Want: `65`}},
}, {
	Name: "biginteger", Args: "[x]", Fn: asInteger,
	Doc:      "The same as bigint.",
	Examples: examples{{Source: `(biginteger 2.5)`, Want: `2`}},
}, {
	Name: "bigint", Args: "[x]", Fn: asInteger,
	Doc:      "Returns a number without its fraction, or the integer that a string spells, whatever its size.",
	Examples: examples{{Source: `(bigint 1e20)`, Want: `100000000000000000000`}, {Source: `(bigint "-12")`, Want: `-12`}},
}}

// onNumbers returns a builtin that checks its arguments for f, which takes only numbers.
func onNumbers(f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !x.IsNumber() {
				return value.Nil, wantNumber(a, i)
			}
		}
		return f(t, a)
	}
}

func absolute(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsFloat():
		return value.Float(math.Abs(a[0].Float())), nil
	case a[0].IsDecimal():
		return precisionOf(t).abs(t, a[0])
	case isNegative(a[0]):
		return negate(t, a[0])
	}
	return a[0], nil
}

func roundedBy(whole func(float64) float64, mode roundingMode) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].IsDecimal() {
			return decimalToInteger(t, a[0], mode)
		}
		if !a[0].IsFloat() || !isFiniteFloat(a[0].Float()) {
			return a[0], nil
		}
		return floatToInteger(t, whole(a[0].Float()))
	}
}

func floatFunction(f func(x float64) float64) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) { return value.Float(f(a[0].ToFloat())), nil }
}

func floatFunction2(f func(x, y float64) float64) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		return value.Float(f(a[0].ToFloat(), a[1].ToFloat())), nil
	}
}

// costly returns a builtin that pays for f, which works in wide numbers.
func costly(f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if err := t.Step(nearestSteps); err != nil {
			return value.Nil, err
		}
		return f(t, a)
	}
}

func asFloat(_ *eval.Thread, a eval.Args) (value.Value, error) {
	return value.Float(a[0].ToFloat()), nil
}

// integerOfWidth returns the conversion to a signed integer of so many bits.
func integerOfWidth(bits int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		x := a[0]
		switch {
		case isNaNValue(x):
			x = value.Int(0)
		case isCharacter(t, x):
			x = value.Int(int64(firstCodePoint(x)))
		case x.IsDecimal():
			whole, err := decimalToInteger(t, x, roundDown)
			if err != nil {
				return value.Nil, err
			}
			x = whole
		case !x.IsNumber():
			return value.Nil, wantNumber(a, 0)
		}
		n, ok := truncate64(x)
		if !ok || n>>(bits-1) != n>>63 {
			class := fault.IllegalArgument
			if bits == 32 && x.IsInt() {
				class = fault.Arithmetic
			}
			return value.Nil, fault.New(fault.ArithmeticError, "the number does not fit %d bits", bits).WithClass(class).
				WithDetail("%s", x.Brief()).WithHint("trunc and round give integers of any size")
		}
		return value.Int(n), nil
	}
}

func firstCodePoint(text value.Value) rune {
	r, _ := utf8.DecodeRuneInString(text.Text())
	return r
}

// truncate64 returns a number without its fraction, if that fits 64 bits.
func truncate64(x value.Value) (int64, bool) {
	if x.IsDecimal() {
		x = value.Float(x.ToFloat())
	}
	if x.IsFloat() {
		return int64(x.Float()), -1<<63 <= x.Float() && x.Float() < 1<<63
	}
	return x.Int(), x.IsInt()
}

func asInteger(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsFloat():
		return floatToInteger(t, a[0].Float())
	case a[0].IsDecimal():
		return decimalToInteger(t, a[0], roundDown)
	case a[0].IsNumber():
		return a[0], nil
	case !a[0].Is(value.KindString):
		return value.Nil, a.Want(0, "a number or a string")
	}
	text, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	bits := 4 * len(text)
	if err := admitBig(t, bits, value.ProductSteps(bits, bits)); err != nil {
		return value.Nil, err
	}
	z, ok := new(big.Int).SetString(text, 10)
	if !ok {
		return value.Nil, badNumberText(a[0], "the text is not an integer")
	}
	return value.BigInt(z), nil
}
