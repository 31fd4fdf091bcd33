package stdlib

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var javaNumbers = []eval.Builtin{{
	Name: "Math/abs", Args: "[x]", Fn: onJavaNumbers(absolute),
	Doc:      "Returns x without its sign.",
	Examples: examples{{Source: `(Math/abs -3)`, Want: `3`}},
}, {
	Name: "Math/min", Args: "[x y]", Fn: onJavaNumbers(javaExtreme(-1, math.Min)),
	Doc:      "Returns the lesser number, as a float if either is one.",
	Examples: examples{{Source: `(Math/min 60 45)`, Want: `45`}},
}, {
	Name: "Math/max", Args: "[x y]", Fn: onJavaNumbers(javaExtreme(1, math.Max)),
	Doc:      "Returns the greater number, as a float if either is one.",
	Examples: examples{{Source: `(Math/max 3 2.5)`, Want: `3.0`}},
}, {
	Name: "Math/round", Args: "[x]", Fn: onJavaNumbers(javaRound),
	Doc:      "Returns the 64-bit integer nearest to a float, taking halves upward and NaN to 0.",
	Examples: examples{{Source: `(map Math/round [2.5 -2.5])`, Want: `[3 -2]`}},
}, {
	Name: "Math/floor", Args: "[x]", Fn: onJavaNumbers(floatFunction(math.Floor)),
	Doc:      "Returns the greatest whole float that is at most x.",
	Examples: examples{{Source: `(Math/floor 3.7)`, Want: `3.0`}},
}, {
	Name: "Math/ceil", Args: "[x]", Fn: onJavaNumbers(floatFunction(math.Ceil)),
	Doc:      "Returns the least whole float that is at least x.",
	Examples: examples{{Source: `(Math/ceil 3.2)`, Want: `4.0`}},
}, {
	Name: "Math/signum", Args: "[x]", Fn: onJavaNumbers(floatFunction(javaSignum)),
	Doc:      "Returns the sign of x as -1.0, 0.0 or 1.0.",
	Examples: examples{{Source: `(Math/signum -7)`, Want: `-1.0`}},
}, {
	Name: "Math/sqrt", Args: "[x]", Fn: onJavaNumbers(floatFunction(math.Sqrt)),
	Doc:      "Returns the square root of x.",
	Examples: examples{{Source: `(Math/sqrt 2.25)`, Want: `1.5`}},
}, {
	Name: "Math/cbrt", Args: "[x]", Fn: onJavaNumbers(floatFunction(math.Cbrt)),
	Doc:      "Returns the cube root of x.",
	Examples: examples{{Source: `(Math/cbrt 27)`, Want: `3.0`}},
}, {
	Name: "Math/pow", Args: "[x y]", Fn: onJavaNumbers(costly(floatFunction2(nearestPower))),
	Doc:      "Returns x to the power y, as a float.",
	Examples: examples{{Source: `(Math/pow 2 10)`, Want: `1024.0`}},
}, {
	Name: "Math/hypot", Args: "[x y]", Fn: onJavaNumbers(costly(floatFunction2(nearestHypot))),
	Doc:      "Returns the distance from the origin to the point x, y.",
	Examples: examples{{Source: `(Math/hypot 3 4)`, Want: `5.0`}},
}, {
	Name: "Math/exp", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestExp))),
	Doc:      "Returns e to the power x.",
	Examples: examples{{Source: `(Math/exp 0)`, Want: `1.0`}},
}, {
	Name: "Math/log", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestLog))),
	Doc:      "Returns the natural logarithm of x.",
	Examples: examples{{Source: `(Math/log Math/E)`, Want: `1.0`}},
}, {
	Name: "Math/log10", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestLog10))),
	Doc:      "Returns the logarithm of x to base 10.",
	Examples: examples{{Source: `(Math/log10 1000)`, Want: `3.0`}},
}, {
	Name: "Math/sin", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(ofAngle(math.Sin, sineOf)))),
	Doc:      "Returns the sine of x radians.",
	Examples: examples{{Source: `(format "%.4f" (Math/sin 1))`, Want: `"0.8415"`}},
}, {
	Name: "Math/cos", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(ofAngle(math.Cos, cosineOf)))),
	Doc:      "Returns the cosine of x radians.",
	Examples: examples{{Source: `(Math/cos Math/PI)`, Want: `-1.0`}},
}, {
	Name: "Math/tan", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(ofAngle(math.Tan, wide.over)))),
	Doc:      "Returns the tangent of x radians.",
	Examples: examples{{Source: `(format "%.4f" (Math/tan 1))`, Want: `"1.5574"`}},
}, {
	Name: "Math/asin", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestAsin))),
	Doc:      "Returns the angle whose sine is x, in radians.",
	Examples: examples{{Source: `(format "%.4f" (Math/asin 1))`, Want: `"1.5708"`}},
}, {
	Name: "Math/acos", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestAcos))),
	Doc:      "Returns the angle whose cosine is x, in radians.",
	Examples: examples{{Source: `(Math/acos 1)`, Want: `0.0`}},
}, {
	Name: "Math/atan", Args: "[x]", Fn: onJavaNumbers(costly(floatFunction(nearestAtan))),
	Doc:      "Returns the angle whose tangent is x, in radians.",
	Examples: examples{{Source: `(format "%.4f" (Math/atan 1))`, Want: `"0.7854"`}},
}, {
	Name: "Math/atan2", Args: "[y x]", Fn: onJavaNumbers(costly(floatFunction2(javaAtan2))),
	Doc:      "Returns the angle of the point x, y, in radians.",
	Examples: examples{{Source: `(Math/atan2 1 -1)`, Want: `2.356194490192345`}},
}, {
	Name: "Math/toDegrees", Args: "[x]", Fn: onJavaNumbers(floatFunction(func(x float64) float64 { return x * (180 / math.Pi) })),
	Doc:      "Returns x radians in degrees.",
	Examples: examples{{Source: `(Math/toDegrees Math/PI)`, Want: `180.0`}},
}, {
	Name: "Math/toRadians", Args: "[x]", Fn: onJavaNumbers(floatFunction(func(x float64) float64 { return x * (math.Pi / 180) })),
	Doc:      "Returns x degrees in radians.",
	Examples: examples{{Source: `(Math/toRadians 90)`, Want: `1.5707963267948966`}},
}, {
	Name: "Math/PI", Const: value.Float(math.Pi),
	Doc:      "The ratio of a circle's circumference to its diameter.",
	Examples: examples{{Source: `Math/PI`, Want: `3.141592653589793`}},
}, {
	Name: "Math/E", Const: value.Float(math.E),
	Doc:      "The base of natural logarithms.",
	Examples: examples{{Source: `Math/E`, Want: `2.718281828459045`}},
}, {
	Name: "Integer/parseInt", Args: "[s] [s radix]", Fn: javaIntegerParser(32),
	Doc:      "Returns the 32-bit integer that s spells, and fails if there is none.",
	Examples: examples{{Source: `(Integer/parseInt "-42")`, Want: `-42`}, {Source: `(Integer/parseInt "ff" 16)`, Want: `255`}},
}, {
	Name: "Integer/MAX_VALUE", Const: value.Int(math.MaxInt32),
	Doc:      "The greatest 32-bit integer.",
	Examples: examples{{Source: `Integer/MAX_VALUE`, Want: `2147483647`}},
}, {
	Name: "Integer/MIN_VALUE", Const: value.Int(math.MinInt32),
	Doc:      "The least 32-bit integer.",
	Examples: examples{{Source: `Integer/MIN_VALUE`, Want: `-2147483648`}},
}, {
	Name: "Long/parseLong", Args: "[s] [s radix]", Fn: javaIntegerParser(64),
	Doc:      "Returns the 64-bit integer that s spells, and fails if there is none.",
	Examples: examples{{Source: `(Long/parseLong "101" 2)`, Want: `5`}},
}, {
	Name: "Long/MAX_VALUE", Const: value.Int(math.MaxInt64),
	Doc:      "The greatest 64-bit integer.",
	Examples: examples{{Source: `Long/MAX_VALUE`, Want: `9223372036854775807`}},
}, {
	Name: "Long/MIN_VALUE", Const: value.Int(math.MinInt64),
	Doc:      "The least 64-bit integer.",
	Examples: examples{{Source: `Long/MIN_VALUE`, Want: `-9223372036854775808`}},
}, {
	Name: "Double/parseDouble", Args: "[s]", Fn: javaFloatParser(64),
	Doc:      "Returns the float that s spells, apart from surrounding space, and fails if there is none.",
	Examples: examples{{Source: `(Double/parseDouble " 1.5e1 ")`, Want: `15.0`}},
}, {
	Name: "Double/isNaN", Args: "[x]", Fn: onJavaNumbers(valueTest(isNaNValue)),
	Doc:      "Tests whether the number x is NaN.",
	Examples: examples{{Source: `(Double/isNaN 1.0)`, Want: `false`}},
}, {
	Name: "Double/NaN", Const: value.Float(math.NaN()),
	Doc:      "The float that is not a number.",
	Examples: examples{{Source: `Double/NaN`, Want: `##NaN`}},
}, {
	Name: "Double/POSITIVE_INFINITY", Const: value.Float(math.Inf(1)),
	Doc:      "The float above all other numbers.",
	Examples: examples{{Source: `Double/POSITIVE_INFINITY`, Want: `##Inf`}},
}, {
	Name: "Double/NEGATIVE_INFINITY", Const: value.Float(math.Inf(-1)),
	Doc:      "The float below all other numbers.",
	Examples: examples{{Source: `Double/NEGATIVE_INFINITY`, Want: `##-Inf`}},
}, {
	Name: "Double/MAX_VALUE", Const: value.Float(math.MaxFloat64),
	Doc:      "The greatest finite float.",
	Examples: examples{{Source: `(str Double/MAX_VALUE)`, Want: `"1.7976931348623157e308"`}},
}, {
	Name: "Float/parseFloat", Args: "[s]", Fn: javaFloatParser(32),
	Doc:      "Like Double/parseDouble, but rounds to a 32-bit float.",
	Examples: examples{{Source: `(Float/parseFloat "0.1")`, Want: `0.10000000149011612`}},
}, {
	Name: "Boolean/parseBoolean", Args: "[s]", Fn: javaParseBoolean,
	Doc:      "Tests whether s is the word true, in any letter case.",
	Examples: examples{{Source: `(map Boolean/parseBoolean ["True" "yes" nil])`, Want: `[true false false]`}},
}, {
	Name: "Character/isDigit", Args: "[c]", Fn: characterTest(unicode.IsDigit),
	Doc:      "Tests whether the character is a decimal digit, of any script.",
	Examples: examples{{Source: `(Character/isDigit \7)`, Want: `true`}},
}, {
	Name: "Character/isLetter", Args: "[c]", Fn: characterTest(unicode.IsLetter),
	Doc:      "Tests whether the character is a letter.",
	Examples: examples{{Source: `(Character/isLetter \é)`, Want: `true`}},
}, {
	Name: "Character/isLetterOrDigit", Args: "[c]", Fn: characterTest(javaIsLetterOrDigit),
	Doc:      "Tests whether the character is a letter or a decimal digit.",
	Examples: examples{{Source: `(Character/isLetterOrDigit \_)`, Want: `false`}},
}, {
	Name: "Character/isLowerCase", Args: "[c]", Fn: characterTest(javaIsLowerCase),
	Doc:      "Tests whether the character is in lower case.",
	Examples: examples{{Source: `(Character/isLowerCase \a)`, Want: `true`}},
}, {
	Name: "Character/isUpperCase", Args: "[c]", Fn: characterTest(javaIsUpperCase),
	Doc:      "Tests whether the character is in upper case.",
	Examples: examples{{Source: `(Character/isUpperCase \a)`, Want: `false`}},
}, {
	Name: "Character/isWhitespace", Args: "[c]", Fn: characterTest(isTextSpace),
	Doc:      "Tests whether the character is white space at which a line may break.",
	Examples: examples{{Source: `(Character/isWhitespace \tab)`, Want: `true`}},
}}

// wantJavaType is Args.Want for a member of a Java class.
func wantJavaType(a eval.Args, i int, what string) *fault.Error {
	e := a.Want(i, what)
	e.Reason = fault.JavaTypeError
	return e
}

func wantJavaNumber(a eval.Args, i int) *fault.Error {
	e := wantNumber(a, i)
	e.Reason = fault.JavaTypeError
	return e
}

// badJavaValue returns the error for a value of the right type that cannot be used.
func badJavaValue(got value.Value, format string, args ...any) *fault.Error {
	return fault.New(fault.JavaDomainError, format, args...).WithDetail("%s", got.Brief())
}

// badNumberText returns the error for a string that spells no number.
func badNumberText(text value.Value, format string, args ...any) *fault.Error {
	return badJavaValue(text, format, args...).WithClass(fault.NumberFormat).
		WithCaughtText(`For input string: "` + value.Clip(text.Text(), 500) + `"`)
}

// onJavaNumbers is onNumbers for a member of a Java class.
func onJavaNumbers(f eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !x.IsNumber() {
				return value.Nil, wantJavaNumber(a, i)
			}
		}
		return f(t, a)
	}
}

// javaLongArgument returns argument i, any number that fits 64 bits without its fraction.
func javaLongArgument(a eval.Args, i int) (int64, error) {
	if !a[i].IsNumber() {
		return 0, wantJavaNumber(a, i)
	}
	n, ok := truncate64(a[i])
	if !ok {
		return 0, badJavaValue(a[i], "the number does not fit 64 bits")
	}
	return n, nil
}

func javaExtreme(direction int, ofFloats func(x, y float64) float64) eval.Func {
	ofIntegers := extremeNumber(direction)
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		switch {
		case isNaNValue(a[0]) || isNaNValue(a[1]): // Go lets an infinity win over NaN
			return value.Float(math.NaN()), nil
		case a[0].IsFloat() || a[1].IsFloat():
			return value.Float(ofFloats(a[0].ToFloat(), a[1].ToFloat())), nil
		}
		return ofIntegers(t, a)
	}
}

func javaRound(_ *eval.Thread, a eval.Args) (value.Value, error) {
	if isInteger(a[0]) {
		return a[0], nil
	}
	switch x := a[0].ToFloat(); {
	case math.IsNaN(x):
		return value.Int(0), nil
	case x >= 1<<63:
		return value.Int(math.MaxInt64), nil
	case x <= -1<<63:
		return value.Int(math.MinInt64), nil
	case x-math.Trunc(x) == -0.5:
		return value.Int(int64(x)), nil
	default:
		return value.Int(int64(math.Round(x))), nil
	}
}

func javaSignum(x float64) float64 {
	if x == 0 || math.IsNaN(x) {
		return x
	}
	return math.Copysign(1, x)
}

// maxNumberText bounds the text of an integer or a date, which is parsed at one go.
const maxNumberText = 10_000

// numberText returns the first argument, a string, and pays for parsing it.
func numberText(t *eval.Thread, a eval.Args) (string, error) {
	switch {
	case !a[0].Is(value.KindString):
		return "", wantJavaType(a, 0, "a string")
	case a[0].Len() > maxNumberText:
		return "", badJavaValue(a[0], "the text is longer than %d bytes", maxNumberText).WithClass(fault.NumberFormat)
	}
	return a[0].Text(), t.Step(1 + a[0].Len()/4)
}

func javaIntegerParser(bits int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].IsNil() {
			return value.Nil, wantJavaType(a, 0, "a string").WithClass(fault.NumberFormat)
		}
		text, err := numberText(t, a)
		radix := int64(10)
		if err == nil && len(a) == 2 {
			radix, err = javaLongArgument(a, 1)
		}
		if err != nil {
			return value.Nil, err
		}
		if radix < 2 || radix > 36 {
			return value.Nil, badJavaValue(a[1], "the radix must be from 2 to 36").WithClass(fault.NumberFormat)
		}
		n, err := strconv.ParseInt(text, int(radix), bits)
		if err != nil {
			return value.Nil, badNumberText(a[0], "the text is not an integer of %d bits", bits).WithHint("parse-long gives nil for such text")
		}
		return value.Int(n), nil
	}
}

func javaFloatParser(bits int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].Is(value.KindString) {
			return value.Nil, wantJavaType(a, 0, "a string")
		}
		f, ok := readJavaFloat(&t.Heap, a[0].Text(), bits)
		if !ok {
			return value.Nil, badNumberText(a[0], "the text is not a number").WithHint("parse-double gives nil for such text")
		}
		return value.Float(f), nil
	}
}

func javaParseBoolean(_ *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsNil():
		return value.False, nil
	case !a[0].Is(value.KindString):
		return value.Nil, wantJavaType(a, 0, "a string")
	}
	return value.Bool(strings.EqualFold(a[0].Text(), "true")), nil
}

// characterTest returns a builtin that tests a code point, or the first of a character.
func characterTest(test func(rune) bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		switch c := a[0]; {
		case isCharacter(t, c):
			return value.Bool(test(firstCodePoint(c))), nil
		case c.IsInt():
			return value.Bool(0 <= c.Int() && c.Int() <= unicode.MaxRune && test(rune(c.Int()))), nil
		}
		return value.Nil, wantJavaType(a, 0, "one character")
	}
}

func javaIsLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
func javaIsLowerCase(r rune) bool {
	return unicode.IsLower(r) || unicode.Is(unicode.Other_Lowercase, r)
}
func javaIsUpperCase(r rune) bool {
	return unicode.IsUpper(r) || unicode.Is(unicode.Other_Uppercase, r)
}
