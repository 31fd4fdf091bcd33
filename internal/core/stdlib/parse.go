package stdlib

import (
	"math"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var textParsing = []eval.Builtin{{
	Name: "parse-long", Args: "[s]", Fn: textParser(longOrNil, alreadyIf(isInteger)), Traits: eval.Traits{ParsesNumber: true},
	Doc:      "Returns the 64-bit integer that all of the string s spells in decimal, or nil. An integer is returned as it is.",
	Examples: examples{{Source: `(map parse-long ["-42" "4.2" nil])`, Want: `[-42 nil nil]`}},
}, {
	Name: "parse-int", Args: "[s]", Fn: textParser(longOrNil, alreadyIf(isInteger)), Traits: eval.Traits{ParsesNumber: true},
	Doc:      "Is another name for parse-long.",
	Examples: examples{{Source: `(parse-int "007")`, Want: `7`}},
}, {
	Name: "parse-double", Args: "[s]", Fn: textParser(doubleOrNil, floatOfNumber), Traits: eval.Traits{ParsesNumber: true},
	Doc:      "Returns the float that the string s spells, or nil. A number is returned as a float.",
	Examples: examples{{Source: `(map parse-double ["2.5" "1e3" "2,5"])`, Want: `[2.5 1000.0 nil]`}},
}, {
	Name: "parse-boolean", Args: "[s]", Fn: textParser(booleanOrNil, alreadyIf(isBoolean)),
	Doc:      `Returns true for "true", false for "false", and otherwise nil. A boolean is returned as it is.`,
	Examples: examples{{Source: `(map parse-boolean ["false" "True"])`, Want: `[false nil]`}},
}}

// textParser returns a builtin that parses a string. JSON often has the value itself in its place, so other decides about its other scalars.
func textParser(parse func(h *value.Heap, s string) value.Value, other func(value.Value) value.Value) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		switch x := a[0]; {
		case x.Is(value.KindString):
			v := parse(&t.Heap, x.Text())
			if v.IsNil() {
				t.NoteUnread(x)
			}
			return v, nil
		case x.IsNil() || x.IsNumber() || isBoolean(x):
			return other(x), nil
		case x.Is(value.KindVector):
			return value.Nil, a.Want(0, "a string").WithHint("take one item, as with (second (re-find re s)), or use map")
		case x.Is(value.KindKeyword):
			return value.Nil, a.Want(0, "a string").WithHint("(name k) gives the text of a keyword")
		}
		return value.Nil, a.Want(0, "a string")
	}
}

func alreadyIf(isParsed func(value.Value) bool) func(value.Value) value.Value {
	return func(v value.Value) value.Value {
		if !isParsed(v) {
			return value.Nil
		}
		return v
	}
}

func floatOfNumber(v value.Value) value.Value {
	if !v.IsNumber() {
		return value.Nil
	}
	return value.Float(v.ToFloat())
}

func booleanOrNil(_ *value.Heap, s string) value.Value {
	if s != "true" && s != "false" {
		return value.Nil
	}
	return value.Bool(s == "true")
}

func cutNumberSign(s string) (rest string, negative bool) {
	if s != "" && (s[0] == '-' || s[0] == '+') {
		return s[1:], s[0] == '-'
	}
	return s, false
}

func isZeroDigit(r rune) bool    { return r == '0' }
func isDecimalDigit(r rune) bool { return '0' <= r && r <= '9' }

func longOrNil(h *value.Heap, s string) value.Value {
	const mostDigits = 19 // so n cannot overflow
	s, negative := cutNumberSign(s)
	digits := s
	if len(s) > mostDigits {
		digits = s[skipRunes(h, s, isZeroDigit):]
	}
	if s == "" || len(digits) > mostDigits {
		return value.Nil
	}
	var n uint64
	for _, r := range digits {
		if !isDecimalDigit(r) {
			return value.Nil
		}
		n = n*10 + uint64(r-'0')
	}
	switch {
	case negative && n <= -math.MinInt64:
		return value.Int(int64(-n))
	case n <= math.MaxInt64:
		return value.Int(int64(n))
	}
	return value.Nil
}

// plainDecimal reads up to 15 digits with a point among them, or none. They and
// their power of ten are exact, so one division rounds correctly, in a third of the time.
func plainDecimal(s string) (x float64, ok bool) {
	if s == "" || s == "." || len(s) > 15 {
		return 0, false
	}
	n, point := int64(0), -1
	for i := range len(s) {
		switch {
		case s[i]-'0' <= 9:
			n = 10*n + int64(s[i]-'0')
		case s[i] == '.' && point < 0:
			point = i
		default:
			return 0, false
		}
	}
	if point < 0 {
		return float64(n), true
	}
	return float64(n) / math.Pow10(len(s)-1-point), true
}

func doubleOrNil(h *value.Heap, s string) value.Value {
	if x, ok := plainDecimal(s); ok {
		return value.Float(x)
	}
	if x, ok := readJavaFloat(h, s, 64); ok {
		return value.Float(x)
	}
	return value.Nil
}

// floatDigitsThatCount is more digits than can ever bear on the rounding of a float.
const floatDigitsThatCount = 800

// readJavaFloat reads s as Java's Double.parseDouble does, and rounds to 32 or 64 bits.
func readJavaFloat(h *value.Heap, s string, bits int) (float64, bool) {
	s = s[:skipRunesBack(h, s, isSpaceOrBelow)]
	s, negative := cutNumberSign(s[skipRunes(h, s, isSpaceOrBelow):])
	x, ok := readMagnitude(h, s, bits)
	if negative {
		x = -x
	}
	return x, ok
}

func readMagnitude(h *value.Heap, s string, bits int) (float64, bool) {
	switch {
	case s == "NaN":
		return math.NaN(), true
	case s == "Infinity":
		return math.Inf(1), true
	case s == "":
		return 0, false
	case strings.ContainsAny(s[len(s)-1:], "fFdD"):
		s = s[:len(s)-1]
	}
	if hex := strings.HasPrefix(s, "0x") || strings.HasPrefix(s, "0X"); !hex {
		s = shortDecimal(h, s)
	}
	if s == "" || len(s) > 2*floatDigitsThatCount || strings.Contains(s, "_") || h.Step(2+len(s)/2) != nil {
		return 0, false
	}
	x, err := strconv.ParseFloat(s, bits)
	if err != nil {
		h.Charge(64 + len(s))
	}
	return x, err == nil || math.IsInf(x, 1)
}

// shortDecimal returns a decimal numeral in a form that rounds alike and is
// quick for the library to read, or "" if s is not one.
func shortDecimal(h *value.Heap, s string) string {
	n := skipRunes(h, s, isDecimalDigit)
	whole, fraction, rest := s[:n], "", s[n:]
	if after, ok := strings.CutPrefix(rest, "."); ok {
		n = skipRunes(h, after, isDecimalDigit)
		fraction, rest = after[:n], after[n:]
	}
	power := 0
	if rest != "" && rest[0]|0x20 == 'e' {
		if digits, negative := cutNumberSign(rest[1:]); digits != "" {
			power, rest = leadingCount(h, digits)
			if negative {
				power = -power
			}
		}
	}
	switch {
	case rest != "" || whole == "" && fraction == "":
		return ""
	case len(s) <= floatDigitsThatCount:
		return s
	}
	whole = whole[skipRunes(h, whole, isZeroDigit):]
	power += len(whole)
	if whole == "" {
		n = skipRunes(h, fraction, isZeroDigit)
		fraction, power = fraction[n:], power-n
	}
	w := min(len(whole), floatDigitsThatCount)
	f := min(len(fraction), floatDigitsThatCount-w)
	last := "0" // stands for all the digits that are left out
	if skipRunesBack(h, whole[w:], isZeroDigit) > 0 || skipRunesBack(h, fraction[f:], isZeroDigit) > 0 {
		last = "1"
	}
	h.Charge(2 * floatDigitsThatCount)
	return "0." + whole[:w] + fraction[:f] + last + "e" + strconv.Itoa(power)
}
