package stdlib

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

func javaStrings() []eval.Builtin {
	return []eval.Builtin{{
		Name: ".matches", Args: "[s pattern]", Fn: byPattern(javaMatches),
		Doc:      "Tests whether the regex that pattern spells matches all of s.",
		Examples: examples{{Source: `(.matches "12" "[0-9]+")`, Want: `true`}},
	}, {
		Name: ".replaceAll", Args: "[s pattern replacement]", Fn: ofStrings(byPattern(strReplace)),
		Doc:      "Is str/replace with the regex that pattern spells.",
		Examples: examples{{Source: `(.replaceAll "a1b22" "([0-9]+)" "<$1>")`, Want: `"a<1>b<22>"`}},
	}, {
		Name: ".replaceFirst", Args: "[s pattern replacement]", Fn: ofStrings(byPattern(strReplaceFirst)),
		Doc:      "Is str/replace-first with the regex that pattern spells.",
		Examples: examples{{Source: `(.replaceFirst "a1b2" "[0-9]" "")`, Want: `"ab2"`}},
	}, {
		Name: ".strip", Args: "[s]", Fn: stringMethod(trimmer(isTextSpace, isTextSpace)),
		Doc:      "Is str/trim.",
		Examples: examples{{Source: `(.strip " a ")`, Want: `"a"`}},
	}, {
		Name: ".stripLeading", Args: "[s]", Fn: stringMethod(trimmer(isTextSpace, noRune)),
		Doc:      "Is str/triml.",
		Examples: examples{{Source: `(.stripLeading " a ")`, Want: `"a "`}},
	}, {
		Name: ".stripTrailing", Args: "[s]", Fn: stringMethod(trimmer(noRune, isTextSpace)),
		Doc:      "Is str/trimr.",
		Examples: examples{{Source: `(.stripTrailing " a ")`, Want: `" a"`}},
	}, {
		Name: ".isBlank", Args: "[s]", Fn: stringMethod(strBlank),
		Doc:      "Is str/blank?.",
		Examples: examples{{Source: `(.isBlank " ")`, Want: `true`}},
	}, {
		Name: ".lines", Args: "[s]", Fn: stringMethod(javaLines),
		Doc:      "Returns a vector of the lines of s.",
		Examples: examples{{Source: `(.lines "a\n\nb\n")`, Want: `["a" "" "b"]`}},
	}, {
		Name: ".concat", Args: "[s other]", Fn: ofStrings(strConcat),
		Doc:      "Returns s and then other.",
		Examples: examples{{Source: `(.concat "a" "b")`, Want: `"ab"`}},
	}, {
		Name: ".subSequence", Args: "[s start end]", Fn: sameAs(".substring"),
		Doc:      "Is .substring.",
		Examples: examples{{Source: `(.subSequence "hello" 1 3)`, Want: `"el"`}},
	}, {
		Name: ".formatted", Args: "[template args]", Fn: stringMethod(javaFormat),
		Doc:      "Is String/format.",
		Examples: examples{{Source: `(.formatted "%s!" (to-array ["a"]))`, Want: `"a!"`}},
	}, {
		Name: ".repeat", Args: "[s n]", Fn: stringMethod(javaRepeat),
		Doc:      "Returns s n times over.",
		Examples: examples{{Source: `(.repeat "ab" 2)`, Want: `"abab"`}},
	}, {
		Name: ".toCharArray", Args: "[s]", Fn: stringMethod(sameAs("vec")),
		Doc:      "Returns a vector of the characters of s.",
		Examples: examples{{Source: `(count (.toCharArray "ab"))`, Want: `2`}},
	}, {
		Name: ".chars", Args: "[s]", Fn: stringMethod(javaCodePoints),
		Doc:      "Returns a vector of the code points of s.",
		Examples: examples{{Source: `(.chars "ab")`, Want: `[97 98]`}},
	}, {
		Name: ".codePointAt", Args: "[s index]", Fn: stringMethod(javaCodePointAt),
		Doc:      "Returns the first code point of the character at index.",
		Examples: examples{{Source: `(.codePointAt "ab" 1)`, Want: `98`}},
	}, {
		Name: ".compareTo", Args: "[x y]", Fn: anyMethod(javaCompareTo),
		Doc:      "Is compare, but for strings says by how much they first differ.",
		Examples: examples{{Source: `[(.compareTo "a" "c") (.compareTo 1.0M 1.00M)]`, Want: `[-2 0]`}},
	}, {
		Name: ".compareToIgnoreCase", Args: "[s other]", Fn: ofStrings(textDifference(unicode.ToLower)),
		Doc:      "Is .compareTo in lower case.",
		Examples: examples{{Source: `(.compareToIgnoreCase "a" "AB")`, Want: `-1`}},
	}, {
		Name: "String/CASE_INSENSITIVE_ORDER", Args: "[s other]", Fn: ofStrings(textDifference(unicode.ToLower)),
		Doc:      "Is .compareToIgnoreCase, as a comparator.",
		Examples: examples{{Source: `(sort String/CASE_INSENSITIVE_ORDER ["B" "a"])`, Want: `["a" "B"]`}},
	}, {
		Name: ".hashCode", Args: "[s]", Fn: stringMethod(javaHashCode),
		Doc:      "Returns Java's hash of a string.",
		Examples: examples{{Source: `(.hashCode "harbour")`, Want: `696441283`}},
	}, {
		Name: "String/valueOf", Args: "[x]", Fn: stringValueOf,
		Doc:      "Is str, but gives null for nil, and joins a vector of characters.",
		Examples: examples{{Source: `(String/valueOf 12)`, Want: `"12"`}},
	}, {
		Name: "String/join", Args: "[separator coll]", Fn: strJoin,
		Doc:      "Is str/join.",
		Examples: examples{{Source: `(String/join "-" ["a" "b"])`, Want: `"a-b"`}},
	}, {
		Name: "String/format", Args: "[template args] [locale template args]", Fn: javaFormat,
		Doc:      "Is format, with its arguments in a vector.",
		Examples: examples{{Source: `(String/format "%03d" [7])`, Want: `"007"`}},
	}, {
		Name: "Pattern/quote", Args: "[s]", Fn: ofStrings(patternQuote),
		Doc:      "Returns the text of a regex that matches just s.",
		Examples: examples{{Source: `(Pattern/quote "a.b")`, Want: `"\\Qa.b\\E"`}},
	}, {
		Name: "Pattern/compile", Args: "[s] [s flags]", Fn: patternCompile,
		Doc:      "Is re-pattern.",
		Examples: examples{{Source: `(re-find (Pattern/compile "b+") "abb")`, Want: `"bb"`}},
	}, {
		Name: "Character/toUpperCase", Args: "[c]", Fn: characterCase(unicode.ToUpper),
		Doc:      "Returns the character in upper case.",
		Examples: examples{{Source: `(str (Character/toUpperCase \a))`, Want: `"A"`}},
	}, {
		Name: "Character/toLowerCase", Args: "[c]", Fn: characterCase(unicode.ToLower),
		Doc:      "Returns the character in lower case.",
		Examples: examples{{Source: `(str (Character/toLowerCase \A))`, Want: `"a"`}},
	}, {
		Name: "Character/toString", Args: "[c]", Fn: makeChar,
		Doc:      "Returns a character, or that of a code point.",
		Examples: examples{{Source: `(Character/toString \a)`, Want: `"a"`}},
	}, {
		Name: "Character/valueOf", Args: "[c]", Fn: makeChar,
		Doc:      "Is Character/toString.",
		Examples: examples{{Source: `(Character/valueOf \a)`, Want: `"a"`}},
	}, {
		Name: "Character/toChars", Args: "[code]", Fn: makeChar,
		Doc:      "Returns the character of a code point, for String. or .append.",
		Examples: examples{{Source: `(String. (Character/toChars 97))`, Want: `"a"`}},
	}, {
		Name: "Character/compare", Args: "[x y]", Fn: ofStrings(javaCompareTo),
		Doc:      "Is .compareTo.",
		Examples: examples{{Source: `(Character/compare \a \c)`, Want: `-2`}},
	}, {
		Name: "Character/digit", Args: "[c radix]", Fn: characterDigit,
		Doc:      "Returns the value of a digit in that radix, or -1.",
		Examples: examples{{Source: `(Character/digit \f 16)`, Want: `15`}},
	}, {
		Name: "Character/getNumericValue", Args: "[c]", Fn: characterDigit,
		Doc:      "Is Character/digit in radix 36.",
		Examples: examples{{Source: `(Character/getNumericValue \7)`, Want: `7`}},
	}, {
		Name: "Character/forDigit", Args: "[n radix]", Fn: characterForDigit,
		Doc:      "Returns the digit for n in that radix.",
		Examples: examples{{Source: `(str (Character/forDigit 11 16))`, Want: `"b"`}},
	}, {
		Name: "Character/isAlphabetic", Args: "[c]", Fn: characterTest(isAlphabetic),
		Doc:      "Tests whether the character is a letter or a part of one.",
		Examples: examples{{Source: `(Character/isAlphabetic (int \a))`, Want: `true`}},
	}, {
		Name: "Character/isSpaceChar", Args: "[c]", Fn: characterTest(isSpaceChar),
		Doc:      "Tests whether the character is one of Unicode's separators.",
		Examples: examples{{Source: `(Character/isSpaceChar \space)`, Want: `true`}},
	}, {
		Name: "Character/isISOControl", Args: "[c]", Fn: characterTest(unicode.IsControl),
		Doc:      "Tests whether the character is a control character.",
		Examples: examples{{Source: `(Character/isISOControl \tab)`, Want: `true`}},
	}, {
		Name: "Locale/US", Const: value.FrozenString("en_US"),
		Doc:      "The locale in which all text is written.",
		Examples: examples{{Source: `(str Locale/US)`, Want: `"en_US"`}},
	}, {
		Name: "Locale/ENGLISH", Const: value.FrozenString("en"),
		Doc:      "Writes as Locale/US does.",
		Examples: examples{{Source: `(str Locale/ENGLISH)`, Want: `"en"`}},
	}, {
		Name: "Locale/ROOT", Const: value.FrozenString(""),
		Doc:      "Writes as Locale/US does.",
		Examples: examples{{Source: `(.toUpperCase "a" Locale/ROOT)`, Want: `"A"`}},
	}, {
		Name: "System/lineSeparator", Args: "[]", Fn: func(*eval.Thread, eval.Args) (value.Value, error) { return value.FrozenString("\n"), nil },
		Doc:      "Returns a line feed.",
		Examples: examples{{Source: `(System/lineSeparator)`, Want: `"\n"`}},
	}}
}

// textSteps pays for a short text that Go's library makes or reads.
const textSteps = 16

// sameAs is the builtin of that name, for a member that Clojure has a function for.
func sameAs(name string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) { return t.Builtins.Lookup(name).Fn(t, a) }
}

// withoutLocale drops a last argument that is a Locale. All that there are write as English does.
func withoutLocale(fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) > 1 && !isLocale(a[1]) {
			return value.Nil, wantJavaType(a, 1, "Locale/US, Locale/ENGLISH or Locale/ROOT")
		}
		return fn(t, a[:1])
	}
}

func isLocale(v value.Value) bool { return isOneOf(v, "", "en", "en_US") }

func isOneOf(v value.Value, names ...string) bool {
	return v.Is(value.KindString) && slices.Contains(names, v.Text())
}

// byPattern makes a regex of the string that is the second argument.
func byPattern(fn eval.Func) eval.Func {
	return stringMethod(func(t *eval.Thread, a eval.Args) (value.Value, error) {
		pattern, err := a.Str(1)
		if err != nil {
			return value.Nil, err
		}
		if a[1], err = eval.NewRegex(&t.Heap, pattern); err != nil {
			return value.Nil, err
		}
		return fn(t, a)
	})
}

func javaMatches(t *eval.Thread, a eval.Args) (value.Value, error) {
	a[0], a[1] = a[1], a[0]
	match, err := reMatches(t, a)
	return value.Bool(match.Truthy()), err
}

// ofStrings lets fn have only strings, which keeps it from calling a function.
func ofStrings(fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !x.Is(value.KindString) {
				return value.Nil, wantJavaType(a, i, "a string")
			}
		}
		return fn(t, a)
	}
}

func javaRepeat(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	if n < 0 {
		return value.Nil, badJavaValue(a[1], "the count is negative").WithClass(fault.IllegalArgument)
	}
	b := value.TextBuilder{Heap: &t.Heap}
	n = min(n, value.MaxLen+1)
	if a[0].Len() > 0 && b.Grow(n*a[0].Len()) {
		for i := 0; i < n && t.Step(1) == nil; i++ {
			b.Add(a[0].Text())
		}
	}
	return b.Done()
}

func javaLines(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Len() == 0 {
		return t.NewVector(), nil
	}
	lines, err := splitAtByte(&t.Heap, a[0], "\n", "\r", -1)
	if err == nil && strings.HasSuffix(a[0].Text(), "\n") {
		a[0] = lines
		lines = t.Slice(lines, 0, lines.Len()-1)
	}
	return lines, err
}

func javaCodePoints(t *eval.Thread, a eval.Args) (value.Value, error) {
	out, err := t.NewBuilder(0)
	if err != nil {
		return value.Nil, err
	}
	for _, r := range a[0].Text() {
		if t.Step(1) != nil {
			break
		}
		out.Add(value.Int(int64(r)))
	}
	return out.Done()
}

func javaCodePointAt(t *eval.Thread, a eval.Args) (value.Value, error) {
	c, err := javaCharAt(t, a)
	if err != nil {
		return value.Nil, err
	}
	return value.Int(int64(firstCodePoint(c))), nil
}

func javaCompareTo(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Is(value.KindString) && a[1].Is(value.KindString) {
		return textDifference(func(r rune) rune { return r })(t, a)
	}
	return compareTwo(t, a)
}

// textDifference subtracts the first code points of two strings that differ after fold, or else their lengths.
func textDifference(fold func(rune) rune) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		other := a[1].Text()
		for _, r := range paidRunes(&t.Heap, a[0].Text()) {
			o, size := utf8.DecodeRuneInString(other)
			if size > 0 && r != o && fold(r) != fold(o) {
				return value.Int(int64(fold(r) - fold(o))), nil
			}
			other = other[size:]
		}
		return value.Int(int64(t.CharCount(a[0]) - t.CharCount(a[1]))), nil
	}
}

func javaHashCode(t *eval.Thread, a eval.Args) (value.Value, error) {
	var hash int32
	var units [2]uint16
	for _, r := range paidRunes(&t.Heap, a[0].Text()) {
		for _, unit := range utf16.AppendRune(units[:0], r) {
			hash = 31*hash + int32(unit)
		}
	}
	return value.Int(int64(hash)), nil
}

func stringValueOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindVector) {
		return javaValueOf(t, a)
	}
	for x := range t.All(a[0]) {
		if !isCharacter(t, x) {
			return javaValueOf(t, a)
		}
	}
	return strJoin(t, a)
}

func javaValueOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsNil() {
		return value.FrozenString("null"), nil
	}
	return strOf(&t.Heap, a[0])
}

func javaFormat(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 3 {
		if !isLocale(a[0]) {
			return value.Nil, wantJavaType(a, 0, "a Locale")
		}
		a = a[1:]
	}
	if !a[1].Is(value.KindVector) {
		return value.Nil, wantJavaType(a, 1, "a vector")
	}
	all, args := t.MakeVector(1 + a[1].Len())
	t.Hold(all)
	if err := t.Step(len(args)); err != nil {
		return value.Nil, err
	}
	args[0] = a[0]
	for i := range a[1].Len() {
		args[1+i] = a[1].At(i).Shared()
	}
	return formatText(t, args)
}

func patternQuote(t *eval.Thread, a eval.Args) (value.Value, error) {
	b := value.TextBuilder{Heap: &t.Heap}
	b.Add(`\Q`)
	last := ' '
	for _, r := range paidRunes(&t.Heap, a[0].Text()) {
		b.AddRune(r)
		if last == '\\' && r == 'E' {
			b.Add(`\\E\Q`)
		}
		last = r
	}
	b.Add(`\E`)
	return b.Done()
}

// characterCase maps a character to a character, and a code point to a code point.
func characterCase(convert func(rune) rune) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		r, err := codePointArgument(t, a)
		if err != nil || a[0].IsInt() {
			return value.Int(int64(convert(r))), err
		}
		b := value.TextBuilder{Heap: &t.Heap}
		b.AddRune(convert(r))
		_, size := utf8.DecodeRuneInString(a[0].Text())
		b.Add(a[0].Text()[size:])
		return b.Done()
	}
}

func codePointArgument(t *eval.Thread, a eval.Args) (rune, error) {
	switch c := a[0]; {
	case isCharacter(t, c):
		return firstCodePoint(c), nil
	case c.IsInt() && 0 <= c.Int() && c.Int() <= unicode.MaxRune:
		return rune(c.Int()), nil
	}
	return 0, wantJavaType(a, 0, "one character")
}

const radixDigits = "0123456789abcdefghijklmnopqrstuvwxyz"

func characterDigit(t *eval.Thread, a eval.Args) (value.Value, error) {
	r, err := codePointArgument(t, a)
	if err != nil {
		return value.Nil, err
	}
	radix, err := optionalInt(a, 1, len(radixDigits))
	if err != nil || radix < 2 || radix > len(radixDigits) {
		return value.Int(-1), err
	}
	return value.Int(int64(strings.IndexRune(radixDigits[:radix], unicode.ToLower(r)))), nil
}

func characterForDigit(_ *eval.Thread, a eval.Args) (value.Value, error) {
	digit, err := a.Int(0)
	if err != nil {
		return value.Nil, err
	}
	radix, err := a.Int(1)
	if err != nil || digit < 0 || digit >= radix || radix > len(radixDigits) {
		return value.FrozenString("\x00"), err
	}
	return value.FrozenString(radixDigits[digit : digit+1]), nil
}

func isAlphabetic(r rune) bool { return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_Alphabetic) }
func isSpaceChar(r rune) bool  { return unicode.Is(unicode.Z, r) }
