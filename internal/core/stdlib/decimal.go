package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var decimals = []eval.Builtin{{
	Name: "bigdec", Args: "[x]", Fn: asDecimal,
	Doc:      "Returns a number, or the number that a string spells, as an exact decimal. A float gives the digits that it prints with.",
	Examples: examples{{Source: `(map bigdec ["1.10" 0.1 3])`, Want: `[1.10M 0.1M 3M]`}},
}}

func javaDecimals() []eval.Builtin {
	return []eval.Builtin{{
		Name: "BigDecimal.", Args: "[x] [x context] [unscaled scale]", Fn: newJavaDecimal,
		Doc:      "Like bigdec, but a float gives its exact binary value, often of some fifty digits.",
		Examples: examples{{Source: `(BigDecimal. "19.90")`, Want: `19.90M`}},
	}, {
		Name: "BigDecimal/valueOf", Args: "[x] [unscaled scale]", Fn: onJavaNumbers(javaDecimalOf),
		Doc:      "Like bigdec for a number. With a scale, it puts the point that many places into an integer.",
		Examples: examples{{Source: `(BigDecimal/valueOf 1990 2)`, Want: `19.90M`}},
	}, {
		Name: "BigDecimal/ZERO", Const: value.FrozenDecimal(0),
		Doc:      "The decimal 0.",
		Examples: examples{{Source: `BigDecimal/ZERO`, Want: `0M`}},
	}, {
		Name: "BigDecimal/ONE", Const: value.FrozenDecimal(1),
		Doc:      "The decimal 1.",
		Examples: examples{{Source: `BigDecimal/ONE`, Want: `1M`}},
	}, {
		Name: "BigDecimal/TWO", Const: value.FrozenDecimal(2),
		Doc:      "The decimal 2.",
		Examples: examples{{Source: `BigDecimal/TWO`, Want: `2M`}},
	}, {
		Name: "BigDecimal/TEN", Const: value.FrozenDecimal(10),
		Doc:      "The decimal 10.",
		Examples: examples{{Source: `BigDecimal/TEN`, Want: `10M`}},
	}, {
		Name: ".setScale", Args: "[x scale] [x scale mode]", Fn: onDecimals(1, javaSetScale),
		Doc:      "Returns the decimal x with so many places. Without a rounding mode, it fails if a digit would be lost.",
		Examples: examples{{Source: `(.setScale 2.675M 2 RoundingMode/HALF_UP)`, Want: `2.68M`}},
	}, {
		Name: ".add", Args: "[x y] [x y context]", Fn: keepingIntegers(binaryMethod(mathContext.add)),
		Doc:      "Returns the sum of two decimals.",
		Examples: examples{{Source: `(.add 0.10M 0.2M)`, Want: `0.30M`}},
	}, {
		Name: ".subtract", Args: "[x y] [x y context]", Fn: keepingIntegers(binaryMethod(mathContext.subtract)),
		Doc:      "Returns the decimal x less y.",
		Examples: examples{{Source: `(.subtract 1M 0.25M)`, Want: `0.75M`}},
	}, {
		Name: ".multiply", Args: "[x y] [x y context]", Fn: keepingIntegers(binaryMethod(mathContext.multiply)),
		Doc:      "Returns the product of two decimals.",
		Examples: examples{{Source: `(.multiply 1.10M 3M)`, Want: `3.30M`}},
	}, {
		Name: ".divide", Args: "[x y] [x y mode-or-context] [x y scale mode]", Fn: javaQuotient,
		Doc:      "Divides the decimal x by y: exactly, or rounded to the scale of x, to a MathContext or to a given scale.",
		Examples: examples{{Source: `(.divide 10M 3M 2 RoundingMode/HALF_UP)`, Want: `3.33M`}},
	}, {
		Name: ".divideToIntegralValue", Args: "[x y] [x y context]", Fn: binaryMethod(mathContext.quotient),
		Doc:      "Is quot for decimals.",
		Examples: examples{{Source: `(.divideToIntegralValue 7.5M 2M)`, Want: `3.0M`}},
	}, {
		Name: ".remainder", Args: "[x y] [x y context]", Fn: keepingIntegers(binaryMethod(mathContext.remainder)),
		Doc:      "Is rem for decimals.",
		Examples: examples{{Source: `(.remainder 7.5M 2M)`, Want: `1.5M`}},
	}, {
		Name: ".divideAndRemainder", Args: "[x y]", Fn: onDecimals(2, javaDivideAndRemainder),
		Doc:      "Returns the quot and the rem of two decimals.",
		Examples: examples{{Source: `(.divideAndRemainder 7.5M 2M)`, Want: `[3.0M 1.5M]`}},
	}, {
		Name: ".pow", Args: "[x n] [x n context]", Fn: keepingIntegers(onDecimals(1, javaDecimalPower)),
		Doc:      "Returns the decimal x to the whole power n.",
		Examples: examples{{Source: `(.pow 1.05M 2)`, Want: `1.1025M`}},
	}, {
		Name: ".negate", Args: "[x] [x context]", Fn: keepingIntegers(unaryMethod(mathContext.negate)),
		Doc:      "Returns the decimal x with the other sign.",
		Examples: examples{{Source: `(.negate 1.50M)`, Want: `-1.50M`}},
	}, {
		Name: ".round", Args: "[x context]", Fn: unaryMethod(mathContext.plus),
		Doc:      "Rounds the decimal x to the significant digits of a MathContext.",
		Examples: examples{{Source: `(.round 123.456M (MathContext. 4))`, Want: `123.5M`}},
	}, {
		Name: ".min", Args: "[x y]", Fn: keepingIntegers(decimalExtreme(-1)),
		Doc:      "Returns the lesser decimal.",
		Examples: examples{{Source: `(.min 1.5M 2M)`, Want: `1.5M`}},
	}, {
		Name: ".max", Args: "[x y]", Fn: keepingIntegers(decimalExtreme(1)),
		Doc:      "Returns the greater decimal.",
		Examples: examples{{Source: `(.max 1.5M 2M)`, Want: `2M`}},
	}, {
		Name: ".signum", Args: "[x]", Fn: onDecimals(1, javaDecimalSign),
		Doc:      "Returns the sign of the decimal x as -1, 0 or 1.",
		Examples: examples{{Source: `(.signum -0.5M)`, Want: `-1`}},
	}, {
		Name: ".scale", Args: "[x]", Fn: onDecimals(1, javaScale),
		Doc:      "Returns how many places the decimal x has.",
		Examples: examples{{Source: `(.scale 1.50M)`, Want: `2`}},
	}, {
		Name: ".precision", Args: "[x]", Fn: onDecimals(1, javaPrecision),
		Doc:      "Returns how many significant digits the decimal x has.",
		Examples: examples{{Source: `(.precision 1.50M)`, Want: `3`}},
	}, {
		Name: ".unscaledValue", Args: "[x]", Fn: onDecimals(1, javaUnscaledValue),
		Doc:      "Returns the digits of the decimal x as an integer.",
		Examples: examples{{Source: `(.unscaledValue 1.50M)`, Want: `150`}},
	}, {
		Name: ".movePointLeft", Args: "[x n]", Fn: pointMover(1, 0),
		Doc:      "Divides the decimal x by ten, n times.",
		Examples: examples{{Source: `(.movePointLeft 1990M 2)`, Want: `19.90M`}},
	}, {
		Name: ".movePointRight", Args: "[x n]", Fn: pointMover(-1, 0),
		Doc:      "Multiplies the decimal x by ten, n times.",
		Examples: examples{{Source: `(.movePointRight 19.9M 2)`, Want: `1990M`}},
	}, {
		Name: ".scaleByPowerOfTen", Args: "[x n]", Fn: pointMover(-1, math.MinInt),
		Doc:      "Like .movePointRight, but changes only the scale.",
		Examples: examples{{Source: `(.scaleByPowerOfTen 19.9M 2)`, Want: `1.99E+3M`}},
	}, {
		Name: ".stripTrailingZeros", Args: "[x]", Fn: onDecimals(1, javaStripZeros),
		Doc:      "Returns the decimal x with the least scale that holds it.",
		Examples: examples{{Source: `(map #(.stripTrailingZeros %) [1.50M 100M])`, Want: `[1.5M 1E+2M]`}},
	}, {
		Name: ".toPlainString", Args: "[x]", Fn: onDecimals(1, javaPlainString),
		Doc:      "Returns the text of the decimal x, with no exponent.",
		Examples: examples{{Source: `(.toPlainString 1E+2M)`, Want: `"100"`}},
	}, {
		Name: ".toBigInteger", Args: "[x]", Fn: onDecimals(1, asInteger),
		Doc:      "Returns the decimal x without its fraction, as an integer.",
		Examples: examples{{Source: `(.toBigInteger -2.9M)`, Want: `-2`}},
	}, {
		Name: ".doubleValue", Args: "[x]", Fn: onJavaNumbers(asFloat),
		Doc:      "The same as double.",
		Examples: examples{{Source: `(.doubleValue 1.50M)`, Want: `1.5`}},
	}, {
		Name: ".floatValue", Args: "[x]", Fn: onJavaNumbers(asFloat),
		Doc:      "The same as float.",
		Examples: examples{{Source: `(.floatValue 1.50M)`, Want: `1.5`}},
	}, {
		Name: ".intValue", Args: "[x]", Fn: narrowed(32),
		Doc:      "Returns a number without its fraction, narrowed to 32 bits as Java does.",
		Examples: examples{{Source: `(.intValue 2.9M)`, Want: `2`}},
	}, {
		Name: ".longValue", Args: "[x]", Fn: narrowed(64),
		Doc:      "Like .intValue, for 64 bits.",
		Examples: examples{{Source: `(.longValue -2.9)`, Want: `-2`}},
	}, {
		Name: ".intValueExact", Args: "[x]", Fn: exactInteger(32),
		Doc:      "Returns the decimal x as an integer, and fails unless it is whole and fits 32 bits.",
		Examples: examples{{Source: `(.intValueExact 2.00M)`, Want: `2`}},
	}, {
		Name: ".longValueExact", Args: "[x]", Fn: exactInteger(64),
		Doc:      "Like .intValueExact, for 64 bits.",
		Examples: examples{{Source: `(.longValueExact 1990M)`, Want: `1990`}},
	}, {
		Name: "MathContext.", Args: "[precision] [precision mode]", Fn: newMathContext,
		Doc:      "Returns the context that rounds to so many significant digits, by HALF_UP unless told. It is a string.",
		Examples: examples{{Source: `(MathContext. 4)`, Want: `"precision=4 roundingMode=HALF_UP"`}},
	}, {
		Name: "MathContext/DECIMAL32", Const: value.FrozenString("precision=7 roundingMode=HALF_EVEN"),
		Doc:      "The context of 7 digits, by HALF_EVEN.",
		Examples: examples{{Source: `(.divide 2M 3M MathContext/DECIMAL32)`, Want: `0.6666667M`}},
	}, {
		Name: "MathContext/DECIMAL64", Const: value.FrozenString("precision=16 roundingMode=HALF_EVEN"),
		Doc:      "The context of 16 digits, by HALF_EVEN.",
		Examples: examples{{Source: `(.divide 2M 3M MathContext/DECIMAL64)`, Want: `0.6666666666666667M`}},
	}, {
		Name: "MathContext/DECIMAL128", Const: value.FrozenString("precision=34 roundingMode=HALF_EVEN"),
		Doc:      "The context of 34 digits, by HALF_EVEN.",
		Examples: examples{{Source: `(.divide 2M 3M MathContext/DECIMAL128)`, Want: `0.6666666666666666666666666666666667M`}},
	}, {
		Name: "MathContext/UNLIMITED", Const: value.FrozenString("precision=0 roundingMode=HALF_UP"),
		Doc:      "The context that keeps every digit.",
		Examples: examples{{Source: `(.round 1.25M MathContext/UNLIMITED)`, Want: `1.25M`}},
	}, {
		Name: "RoundingMode/UP", Const: value.FrozenString("UP"),
		Doc:      "Rounds away from zero.",
		Examples: examples{{Source: `(.setScale 2.1M 0 RoundingMode/UP)`, Want: `3M`}},
	}, {
		Name: "RoundingMode/DOWN", Const: value.FrozenString("DOWN"),
		Doc:      "Rounds toward zero.",
		Examples: examples{{Source: `(.setScale 2.9M 0 RoundingMode/DOWN)`, Want: `2M`}},
	}, {
		Name: "RoundingMode/CEILING", Const: value.FrozenString("CEILING"),
		Doc:      "Rounds upward.",
		Examples: examples{{Source: `(.setScale -2.9M 0 RoundingMode/CEILING)`, Want: `-2M`}},
	}, {
		Name: "RoundingMode/FLOOR", Const: value.FrozenString("FLOOR"),
		Doc:      "Rounds downward.",
		Examples: examples{{Source: `(.setScale -2.1M 0 RoundingMode/FLOOR)`, Want: `-3M`}},
	}, {
		Name: "RoundingMode/HALF_UP", Const: value.FrozenString("HALF_UP"),
		Doc:      "Rounds to the nearest, and a half away from zero.",
		Examples: examples{{Source: `(.setScale 2.5M 0 RoundingMode/HALF_UP)`, Want: `3M`}},
	}, {
		Name: "RoundingMode/HALF_DOWN", Const: value.FrozenString("HALF_DOWN"),
		Doc:      "Rounds to the nearest, and a half toward zero.",
		Examples: examples{{Source: `(.setScale 3.5M 0 RoundingMode/HALF_DOWN)`, Want: `3M`}},
	}, {
		Name: "RoundingMode/HALF_EVEN", Const: value.FrozenString("HALF_EVEN"),
		Doc:      "Rounds to the nearest, and a half to the even digit.",
		Examples: examples{{Source: `(.setScale 2.5M 0 RoundingMode/HALF_EVEN)`, Want: `2M`}},
	}, {
		Name: "RoundingMode/UNNECESSARY", Const: value.FrozenString("UNNECESSARY"),
		Doc:      "Fails if a digit would be lost.",
		Examples: examples{{Source: `(.setScale 2.0M 0 RoundingMode/UNNECESSARY)`, Want: `2M`}},
	}, {
		Name: "BigDecimal/ROUND_UP", Const: value.Int(int64(roundUp)),
		Doc:      "The older name of RoundingMode/UP.",
		Examples: examples{{Source: `(.setScale 2.1M 0 BigDecimal/ROUND_UP)`, Want: `3M`}},
	}, {
		Name: "BigDecimal/ROUND_DOWN", Const: value.Int(int64(roundDown)),
		Doc:      "The older name of RoundingMode/DOWN.",
		Examples: examples{{Source: `(.setScale 2.9M 0 BigDecimal/ROUND_DOWN)`, Want: `2M`}},
	}, {
		Name: "BigDecimal/ROUND_CEILING", Const: value.Int(int64(roundCeiling)),
		Doc:      "The older name of RoundingMode/CEILING.",
		Examples: examples{{Source: `(.setScale -2.9M 0 BigDecimal/ROUND_CEILING)`, Want: `-2M`}},
	}, {
		Name: "BigDecimal/ROUND_FLOOR", Const: value.Int(int64(roundFloor)),
		Doc:      "The older name of RoundingMode/FLOOR.",
		Examples: examples{{Source: `(.setScale -2.1M 0 BigDecimal/ROUND_FLOOR)`, Want: `-3M`}},
	}, {
		Name: "BigDecimal/ROUND_HALF_UP", Const: value.Int(int64(roundHalfUp)),
		Doc:      "The older name of RoundingMode/HALF_UP.",
		Examples: examples{{Source: `(.setScale 2.5M 0 BigDecimal/ROUND_HALF_UP)`, Want: `3M`}},
	}, {
		Name: "BigDecimal/ROUND_HALF_DOWN", Const: value.Int(int64(roundHalfDown)),
		Doc:      "The older name of RoundingMode/HALF_DOWN.",
		Examples: examples{{Source: `(.setScale 3.5M 0 BigDecimal/ROUND_HALF_DOWN)`, Want: `3M`}},
	}, {
		Name: "BigDecimal/ROUND_HALF_EVEN", Const: value.Int(int64(roundHalfEven)),
		Doc:      "The older name of RoundingMode/HALF_EVEN.",
		Examples: examples{{Source: `(.setScale 2.5M 0 BigDecimal/ROUND_HALF_EVEN)`, Want: `2M`}},
	}, {
		Name: "BigDecimal/ROUND_UNNECESSARY", Const: value.Int(int64(roundUnnecessary)),
		Doc:      "The older name of RoundingMode/UNNECESSARY.",
		Examples: examples{{Source: `(.setScale 2.0M 0 BigDecimal/ROUND_UNNECESSARY)`, Want: `2M`}},
	}}
}

func asDecimal(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsNumber():
		return toDecimal(t, a[0])
	case !a[0].Is(value.KindString):
		return value.Nil, a.Want(0, "a number or a string")
	}
	text, err := numberText(t, a)
	if err != nil {
		return value.Nil, err
	}
	v, ok := t.ParseDecimal(text)
	if !ok {
		return value.Nil, badNumberText(a[0], "the text is not a decimal").WithHint("take out any spaces, commas and currency signs first")
	}
	return v, t.Err()
}

// toDecimal converts any number.
func toDecimal(t *eval.Thread, x value.Value) (value.Value, error) {
	switch {
	case x.IsDecimal():
		return x, nil
	case !x.IsFloat():
		return t.NewDecimal(x.Unscaled())
	case !isFiniteFloat(x.Float()):
		return value.Nil, badJavaValue(x, "an infinity or NaN cannot be a decimal").WithClass(fault.NumberFormat)
	}
	b := value.TextBuilder{Heap: &t.Heap}
	if err := codec.Print(&t.Heap, &b, x); err != nil {
		return value.Nil, err
	}
	printed, err := b.Done()
	if err != nil {
		return value.Nil, err
	}
	v, _ := t.ParseDecimal(printed.Text())
	return v, t.Err()
}
