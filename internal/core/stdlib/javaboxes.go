package stdlib

import (
	"cmp"
	"math"
	"math/bits"
	"strconv"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func javaBoxes() []eval.Builtin {
	return []eval.Builtin{{
		Name: "Integer/valueOf", Args: "[x] [s radix]", Fn: parsedOr(javaIntegerParser(32), "long"),
		Doc:      "Returns the 32-bit integer that a string spells, or a number as an integer.",
		Examples: examples{{Source: `(Integer/valueOf "42")`, Want: `42`}},
	}, {
		Name: "Integer.", Args: "[x]", Fn: parsedOr(javaIntegerParser(32), "long"),
		Doc:      "Is Integer/valueOf.",
		Examples: examples{{Source: `(Integer. "42")`, Want: `42`}},
	}, {
		Name: "Integer/toString", Args: "[n] [n radix]", Fn: integerText,
		Doc:      "Returns the digits of n, after any minus sign.",
		Examples: examples{{Source: `(Integer/toString -255 16)`, Want: `"-ff"`}},
	}, {
		Name: "Integer/toBinaryString", Args: "[n]", Fn: unsignedText(32, 2),
		Doc:      "Returns the 32 bits of n in radix 2, without leading zeros.",
		Examples: examples{{Source: `(Integer/toBinaryString 11)`, Want: `"1011"`}},
	}, {
		Name: "Integer/toOctalString", Args: "[n]", Fn: unsignedText(32, 8),
		Doc:      "Returns the 32 bits of n in radix 8, without leading zeros.",
		Examples: examples{{Source: `(Integer/toOctalString 11)`, Want: `"13"`}},
	}, {
		Name: "Integer/toHexString", Args: "[n]", Fn: unsignedText(32, 16),
		Doc:      "Returns the 32 bits of n in radix 16, without leading zeros.",
		Examples: examples{{Source: `(Integer/toHexString -2)`, Want: `"fffffffe"`}},
	}, {
		Name: "Integer/bitCount", Args: "[n]", Fn: bitCounter(32),
		Doc:      "Returns how many of the 32 bits of n are set.",
		Examples: examples{{Source: `(Integer/bitCount -1)`, Want: `32`}},
	}, {
		Name: "Integer/compare", Args: "[x y]", Fn: onJavaNumbers(compareTwo),
		Doc:      "Is compare for numbers.",
		Examples: examples{{Source: `(Integer/compare 1 2)`, Want: `-1`}},
	}, {
		Name: "Integer/signum", Args: "[n]", Fn: onIntegers(integerSign),
		Doc:      "Returns -1, 0 or 1.",
		Examples: examples{{Source: `(Integer/signum -4)`, Want: `-1`}},
	}, {
		Name: "Integer/max", Args: "[x y]", Fn: onIntegers(sameAs("max")),
		Doc:      "Is max.",
		Examples: examples{{Source: `(Integer/max 1 2)`, Want: `2`}},
	}, {
		Name: "Integer/min", Args: "[x y]", Fn: onIntegers(sameAs("min")),
		Doc:      "Is min.",
		Examples: examples{{Source: `(Integer/min 1 2)`, Want: `1`}},
	}, {
		Name: "Integer/sum", Args: "[x y]", Fn: onIntegers(sameAs("+")),
		Doc:      "Is +.",
		Examples: examples{{Source: `(Integer/sum 1 2)`, Want: `3`}},
	}, {
		Name: "Long/valueOf", Args: "[x] [s radix]", Fn: parsedOr(javaIntegerParser(64), "long"),
		Doc:      "Returns the 64-bit integer that a string spells, or a number as an integer.",
		Examples: examples{{Source: `(Long/valueOf "42")`, Want: `42`}},
	}, {
		Name: "Long.", Args: "[x]", Fn: parsedOr(javaIntegerParser(64), "long"),
		Doc:      "Is Long/valueOf.",
		Examples: examples{{Source: `(Long. "42")`, Want: `42`}},
	}, {
		Name: "Long/toString", Args: "[n] [n radix]", Fn: integerText,
		Doc:      "Returns the digits of n, after any minus sign.",
		Examples: examples{{Source: `(Long/toString -255 16)`, Want: `"-ff"`}},
	}, {
		Name: "Long/toBinaryString", Args: "[n]", Fn: unsignedText(64, 2),
		Doc:      "Returns the 64 bits of n in radix 2, without leading zeros.",
		Examples: examples{{Source: `(Long/toBinaryString 11)`, Want: `"1011"`}},
	}, {
		Name: "Long/toOctalString", Args: "[n]", Fn: unsignedText(64, 8),
		Doc:      "Returns the 64 bits of n in radix 8, without leading zeros.",
		Examples: examples{{Source: `(Long/toOctalString 11)`, Want: `"13"`}},
	}, {
		Name: "Long/toHexString", Args: "[n]", Fn: unsignedText(64, 16),
		Doc:      "Returns the 64 bits of n in radix 16, without leading zeros.",
		Examples: examples{{Source: `(Long/toHexString -2)`, Want: `"fffffffffffffffe"`}},
	}, {
		Name: "Long/bitCount", Args: "[n]", Fn: bitCounter(64),
		Doc:      "Returns how many of the 64 bits of n are set.",
		Examples: examples{{Source: `(Long/bitCount -1)`, Want: `64`}},
	}, {
		Name: "Long/compare", Args: "[x y]", Fn: onJavaNumbers(compareTwo),
		Doc:      "Is compare for numbers.",
		Examples: examples{{Source: `(Long/compare 1 2)`, Want: `-1`}},
	}, {
		Name: "Long/signum", Args: "[n]", Fn: onIntegers(integerSign),
		Doc:      "Returns -1, 0 or 1.",
		Examples: examples{{Source: `(Long/signum -4)`, Want: `-1`}},
	}, {
		Name: "Long/max", Args: "[x y]", Fn: onIntegers(sameAs("max")),
		Doc:      "Is max.",
		Examples: examples{{Source: `(Long/max 1 2)`, Want: `2`}},
	}, {
		Name: "Long/min", Args: "[x y]", Fn: onIntegers(sameAs("min")),
		Doc:      "Is min.",
		Examples: examples{{Source: `(Long/min 1 2)`, Want: `1`}},
	}, {
		Name: "Long/sum", Args: "[x y]", Fn: onIntegers(sameAs("+")),
		Doc:      "Is +.",
		Examples: examples{{Source: `(Long/sum 1 2)`, Want: `3`}},
	}, {
		Name: "Double/valueOf", Args: "[x]", Fn: parsedOr(javaFloatParser(64), "double"),
		Doc:      "Returns the float that a string spells, or a number as a float.",
		Examples: examples{{Source: `(Double/valueOf "1.5")`, Want: `1.5`}},
	}, {
		Name: "Double.", Args: "[x]", Fn: parsedOr(javaFloatParser(64), "double"),
		Doc:      "Is Double/valueOf.",
		Examples: examples{{Source: `(Double. "1.5")`, Want: `1.5`}},
	}, {
		Name: "Float/valueOf", Args: "[x]", Fn: parsedOr(javaFloatParser(32), "double"),
		Doc:      "Like Double/valueOf, but rounds text to a 32-bit float.",
		Examples: examples{{Source: `(Float/valueOf "1.5")`, Want: `1.5`}},
	}, {
		Name: "Boolean/valueOf", Args: "[x]", Fn: parsedOr(javaParseBoolean, "boolean"),
		Doc:      "Is Boolean/parseBoolean, but also takes a boolean.",
		Examples: examples{{Source: `(Boolean/valueOf "true")`, Want: `true`}},
	}, {
		Name: "Boolean/toString", Args: "[x]", Fn: javaValueOf,
		Doc:      "Is str.",
		Examples: examples{{Source: `(Boolean/toString true)`, Want: `"true"`}},
	}, {
		Name: "Boolean/TRUE", Const: value.True,
		Doc:      "Is true.",
		Examples: examples{{Source: `Boolean/TRUE`, Want: `true`}},
	}, {
		Name: "Boolean/FALSE", Const: value.False,
		Doc:      "Is false.",
		Examples: examples{{Source: `Boolean/FALSE`, Want: `false`}},
	}, {
		Name: "Double/toString", Args: "[x]", Fn: onJavaNumbers(strConcat),
		Doc:      "Is str for a number.",
		Examples: examples{{Source: `(Double/toString 1.5)`, Want: `"1.5"`}},
	}, {
		Name: "Double/compare", Args: "[x y]", Fn: onJavaNumbers(compareTwo),
		Doc:      "Is compare for numbers.",
		Examples: examples{{Source: `(Double/compare 2.5 1.5)`, Want: `1`}},
	}, {
		Name: "Double/isInfinite", Args: "[x]", Fn: floatTest(isInfiniteFloat),
		Doc:      "Tests whether x is an infinity.",
		Examples: examples{{Source: `(Double/isInfinite ##Inf)`, Want: `true`}},
	}, {
		Name: "Double/isFinite", Args: "[x]", Fn: floatTest(isFiniteFloat),
		Doc:      "Tests whether x is neither an infinity nor NaN.",
		Examples: examples{{Source: `(Double/isFinite ##NaN)`, Want: `false`}},
	}, {
		Name: ".isNaN", Args: "[x]", Fn: floatTest(math.IsNaN),
		Doc:      "Is NaN?.",
		Examples: examples{{Source: `(.isNaN 1.0)`, Want: `false`}},
	}, {
		Name: "Double/MIN_VALUE", Const: value.Float(math.SmallestNonzeroFloat64),
		Doc:      "The least positive float.",
		Examples: examples{{Source: `(pos? Double/MIN_VALUE)`, Want: `true`}},
	}, {
		Name: "Math/floorDiv", Args: "[x y]", Fn: onJavaNumbers(floorDivide),
		Doc:      "Returns x divided by y, rounded down.",
		Examples: examples{{Source: `(Math/floorDiv -7 2)`, Want: `-4`}},
	}, {
		Name: "Math/floorMod", Args: "[x y]", Fn: onJavaNumbers(mod),
		Doc:      "Is mod.",
		Examples: examples{{Source: `(Math/floorMod -7 2)`, Want: `1`}},
	}, {
		Name: "Math/rint", Args: "[x]", Fn: onJavaNumbers(floatFunction(math.RoundToEven)),
		Doc:      "Returns the nearest whole float, taking halves to the even one.",
		Examples: examples{{Source: `(Math/rint 2.5)`, Want: `2.0`}},
	}, {
		Name: "Math/toIntExact", Args: "[n]", Fn: onIntegers(exactInteger(32)),
		Doc:      "Returns n, which must fit 32 bits.",
		Examples: examples{{Source: `(Math/toIntExact 5)`, Want: `5`}},
	}, {
		Name: "Math/addExact", Args: "[x y]", Fn: withinLong("+"),
		Doc:      "Is +, but the result must fit 64 bits.",
		Examples: examples{{Source: `(Math/addExact 6 2)`, Want: `8`}},
	}, {
		Name: "Math/subtractExact", Args: "[x y]", Fn: withinLong("-"),
		Doc:      "Is -, but the result must fit 64 bits.",
		Examples: examples{{Source: `(Math/subtractExact 6 2)`, Want: `4`}},
	}, {
		Name: "Math/multiplyExact", Args: "[x y]", Fn: withinLong("*"),
		Doc:      "Is *, but the result must fit 64 bits.",
		Examples: examples{{Source: `(Math/multiplyExact 6 2)`, Want: `12`}},
	}, {
		Name: ".getCause", Args: "[e]", Fn: anyMethod(sameAs("ex-cause")),
		Doc:      "Is ex-cause.",
		Examples: examples{{Source: `(.getCause (ex-info "a" {}))`, Want: `nil`}},
	}, {
		Name: ".getData", Args: "[e]", Fn: anyMethod(sameAs("ex-data")),
		Doc:      "Is ex-data.",
		Examples: examples{{Source: `(.getData (ex-info "a" {:b 1}))`, Want: `{:b 1}`}},
	}}
}

func integerText(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := javaLongArgument(a, 0)
	if err != nil {
		return value.Nil, err
	}
	radix, err := optionalInt(a, 1, 10)
	if radix < 2 || radix > len(radixDigits) {
		radix = 10
	}
	return t.NewString(strconv.FormatInt(n, radix)), err
}

// twosComplement returns the argument as so many bits without a sign.
func twosComplement(a eval.Args, width int) (uint64, error) {
	n, err := javaLongArgument(a, 0)
	if width == 32 && n != int64(int32(n)) {
		return 0, badJavaValue(a[0], "the number does not fit 32 bits").WithClass(fault.Arithmetic)
	}
	return uint64(n) << (64 - width) >> (64 - width), err
}

func unsignedText(width, radix int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := twosComplement(a, width)
		return t.NewString(strconv.FormatUint(n, radix)), err
	}
}

func bitCounter(width int) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := twosComplement(a, width)
		return value.Int(int64(bits.OnesCount64(n))), err
	}
}

// parsedOr is a valueOf: it parses text, and gives all else to the builtin of that name.
func parsedOr(parse eval.Func, name string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].Is(value.KindString) || a[0].IsNil() || len(a) > 1 {
			return parse(t, a)
		}
		return sameAs(name)(t, a)
	}
}

func floatTest(test func(float64) bool) eval.Func {
	return onJavaNumbers(func(_ *eval.Thread, a eval.Args) (value.Value, error) { return value.Bool(test(a[0].ToFloat())), nil })
}

func isInfiniteFloat(f float64) bool { return math.IsInf(f, 0) }

func floorDivide(t *eval.Thread, a eval.Args) (value.Value, error) {
	rest, err := modulus(t, a[0], a[1])
	if err != nil {
		return value.Nil, err
	}
	t.Hold(rest)
	if a[0], err = subtract(t, a[0], rest); err != nil {
		return value.Nil, err
	}
	return quotient(t, a[0], a[1])
}

func integerSign(_ *eval.Thread, a eval.Args) (value.Value, error) {
	return value.Int(int64(cmp.Compare(signed(a[0]), 0))), nil
}

// withinLong is the builtin of that name, for integers whose result fits 64 bits.
func withinLong(name string) eval.Func {
	return onIntegers(func(t *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := sameAs(name)(t, a)
		if err == nil && !n.IsInt() {
			return value.Nil, fault.New(fault.ArithmeticError, "the result does not fit 64 bits").WithCaughtText("long overflow")
		}
		return n, err
	})
}
