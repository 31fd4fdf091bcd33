package stdlib

import (
	"unicode"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var javaMethods = []eval.Builtin{{
	Name: ".length", Args: "[s] [month leap?]", Fn: inPlaceMethod(javaLength),
	Doc:      "Returns the number of characters in s, as count does, or of days in a Month.",
	Examples: examples{{Source: `(.length "a😀")`, Want: `2`}},
}, {
	Name: ".isEmpty", Args: "[s]", Fn: anyMethod(javaIsEmpty),
	Doc:      "Tests whether a string, a StringBuilder or a collection is empty.",
	Examples: examples{{Source: `(.isEmpty " ")`, Want: `false`}},
}, {
	Name: ".charAt", Args: "[s index]", Fn: inPlaceMethod(javaCharAt),
	Doc:      "Returns the character of s at index.",
	Examples: examples{{Source: `(.charAt "abc" 1)`, Want: `"b"`}},
}, {
	Name: ".substring", Args: "[s start] [s start end]", Fn: stringMethod(javaSubstring),
	Doc:      "Returns the characters of s from start up to end, which must lie within it.",
	Examples: examples{{Source: `(.substring "harbour" 1 4)`, Want: `"arb"`}},
}, {
	Name: ".contains", Args: "[s part] [vector x]", Fn: containsMethod,
	Doc:      "Tests whether part occurs in s, or x in a vector.",
	Examples: examples{{Source: `(.contains "harbour" "bo")`, Want: `true`}, {Source: `(.contains [1 2] 3)`, Want: `false`}},
}, {
	Name: ".indexOf", Args: "[s part] [s part from] [vector x]", Fn: searchMethod(javaIndexOf),
	Doc:      "Returns the first index at or after from where part starts in s, or the first index of x in a vector, or -1.",
	Examples: examples{{Source: `(.indexOf "banana" "an" 2)`, Want: `3`}, {Source: `(.indexOf [:a :b] :c)`, Want: `-1`}},
}, {
	Name: ".lastIndexOf", Args: "[s part] [s part from]", Fn: stringMethod(javaLastIndexOf),
	Doc:      "Returns the last index at or before from where part starts in s, or -1.",
	Examples: examples{{Source: `(.lastIndexOf "a.b.c" ".")`, Want: `3`}},
}, {
	Name: ".startsWith", Args: "[s prefix] [s prefix from]", Fn: stringMethod(javaStartsWith),
	Doc:      "Tests whether s has prefix at its start, or at an index.",
	Examples: examples{{Source: `(.startsWith "harbour" "har")`, Want: `true`}},
}, {
	Name: ".endsWith", Args: "[s suffix]", Fn: stringMethod(partTest(endsWithText)),
	Doc:      "Tests whether s ends with suffix.",
	Examples: examples{{Source: `(.endsWith "main.go" ".go")`, Want: `true`}},
}, {
	Name: ".trim", Args: "[s]", Fn: stringMethod(trimmer(isSpaceOrBelow, isSpaceOrBelow)),
	Doc:      "Removes spaces and the control characters below them from both ends of s.",
	Examples: examples{{Source: `(.trim " a\n")`, Want: `"a"`}},
}, {
	Name: ".toUpperCase", Args: "[s] [s locale]", Fn: stringMethod(withoutLocale(upperCase.builtin)),
	Doc:      "Returns s in upper case.",
	Examples: examples{{Source: `(.toUpperCase "eu")`, Want: `"EU"`}},
}, {
	Name: ".toLowerCase", Args: "[s] [s locale]", Fn: stringMethod(withoutLocale(lowerCase.builtin)),
	Doc:      "Returns s in lower case.",
	Examples: examples{{Source: `(.toLowerCase "EU")`, Want: `"eu"`}},
}, {
	Name: ".equalsIgnoreCase", Args: "[s other]", Fn: stringMethod(javaEqualsIgnoreCase),
	Doc:      "Tests whether two strings differ at most in the case of single letters.",
	Examples: examples{{Source: `(.equalsIgnoreCase "Oslo" "OSLO")`, Want: `true`}},
}, {
	Name: ".replace", Args: "[s part replacement]", Fn: stringMethod(javaReplace),
	Doc:      "Replaces each occurrence of the string part in s.",
	Examples: examples{{Source: `(.replace "1.000.000" "." "")`, Want: `"1000000"`}},
}, {
	Name: ".split", Args: "[s pattern] [s pattern limit]", Fn: stringMethod(javaSplit),
	Doc:      "Splits s as str/split does by the regex that the string pattern spells.",
	Examples: examples{{Source: `(.split "a, b,," ", *")`, Want: `["a" "b"]`}},
}, {
	Name: ".equals", Args: "[x y]", Fn: anyMethod(javaEquals),
	Doc:      "Tests whether x and y are equal as map keys are, so that no integer equals a float. Decimals must also have the same scale.",
	Examples: examples{{Source: `[(.equals "a" "a") (.equals 1 1.0) (.equals 1.0M 1.00M)]`, Want: `[true false false]`}},
}, {
	Name: ".toString", Args: "[x] [n radix]", Fn: anyMethod(javaToString),
	Doc:      "Returns the text of x, as str does, or the digits of an integer in a radix.",
	Examples: examples{{Source: `(.toString 12)`, Want: `"12"`}},
}}

// textMethod makes a method of fn. It checks the receiver, and gives fn's errors Java's reasons.
func textMethod(receiver string, accepts func(value.Value) bool, fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (v value.Value, err error) {
		if a[0].IsStream() && accepts(value.EmptyVector) {
			return a.Seq(0)
		}
		if accepts(a[0]) {
			v, err = fn(t, a)
		} else {
			err = wantReceiver(a[0], receiver)
		}
		if err == nil {
			return v, nil
		}
		e := fault.From(err)
		switch e.Reason {
		case fault.TypeError:
			e.Reason = fault.JavaTypeError
		case fault.RuntimeError:
			e.Reason = fault.JavaDomainError
		}
		return value.Nil, e
	}
}

func wantReceiver(got value.Value, receiver string) error {
	e := eval.Mismatch(got, "the receiver must be "+receiver)
	if got.IsCollection() {
		e.Hint = "for a collection there are count, empty?, contains? and nth"
	}
	return e
}

func isCharSequence(v value.Value) bool { return v.Is(value.KindString) || builderOf(v) != nil }

func stringMethod(fn eval.Func) eval.Func { return inPlaceMethod(onCopy(fn)) }

// inPlaceMethod is stringMethod for an fn that reads a StringBuilder itself.
func inPlaceMethod(fn eval.Func) eval.Func { return textMethod("a string", isCharSequence, fn) }

// onCopy gives fn a string in place of a StringBuilder.
func onCopy(fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if b := builderOf(a[0]); b != nil {
			a[0] = builderText(t, b)
		}
		return fn(t, a)
	}
}

func searchMethod(fn eval.Func) eval.Func {
	return textMethod("a string or a vector", func(v value.Value) bool { return isCharSequence(v) || v.Is(value.KindVector) }, onCopy(fn))
}

func anyMethod(fn eval.Func) eval.Func { return textMethod("a value", isSome, fn) }

func isSpaceOrBelow(r rune) bool { return r <= ' ' }

func javaLength(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 2 {
		return daysOfMonth(a)
	}
	if b := builderOf(a[0]); b != nil {
		return value.Int(int64(builderLength(t, b))), nil
	}
	return value.Int(int64(t.CharCount(a[0]))), nil
}

func javaIsEmpty(t *eval.Thread, a eval.Args) (value.Value, error) {
	if b := builderOf(a[0]); b != nil {
		text, _ := b.Text(&t.Heap)
		return value.Bool(text == ""), nil
	}
	if !a[0].Is(value.KindString) && !a[0].IsCollection() {
		return value.Nil, wantReceiver(a[0], "a string or a collection")
	}
	return value.Bool(a[0].Len() == 0), nil
}

func javaCharAt(t *eval.Thread, a eval.Args) (value.Value, error) {
	index, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	if b := builderOf(a[0]); b != nil {
		return builderCharAt(t, b, index)
	}
	return charRange(&t.Heap, a[0], index, index+1)
}

func javaSubstring(t *eval.Thread, a eval.Args) (value.Value, error) {
	start, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	if len(a) == 2 {
		return charRange(&t.Heap, a[0], start, t.CharCount(a[0]))
	}
	end, err := a.Int(2)
	if err != nil {
		return value.Nil, err
	}
	return charRange(&t.Heap, a[0], start, end)
}

// charRange returns the characters of a string from start up to end, which must lie within it.
func charRange(h *value.Heap, v value.Value, start, end int) (value.Value, error) {
	if length := h.CharCount(v); start < 0 || start > end || end > length {
		return value.Nil, indexOutOfRange(start, end, length).WithHint("subs takes as many characters as there are")
	}
	lo := h.SkipChars(v, 0, start)
	return h.Substring(v, lo, h.SkipChars(v, lo, end-start)), nil
}

func indexOutOfRange(start, end, length int) *fault.Error {
	return fault.New(fault.JavaDomainError, "an index is out of range").WithClass(fault.StringIndex).
		WithDetail("from %d to %d in a string of length %d", start, end, length)
}

func javaContains(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Is(value.KindVector) {
		return value.Bool(indexOfItem(&t.Heap, a[0], a[1]) >= 0), nil
	}
	part, err := a.Str(1)
	return value.Bool(includesText(&t.Heap, a[0].Text(), part)), err
}

func indexOfItem(h *value.Heap, vector, x value.Value) int {
	for i := 0; i < vector.Len() && h.Step(1) == nil; i++ {
		if h.SameKey(vector.At(i), x) {
			return i
		}
	}
	return -1
}

// javaSearch is a search of clojure.string that also takes a code point, and gives -1 for nil.
func javaSearch(t *eval.Thread, a eval.Args, search eval.Func) (index value.Value, err error) {
	if a[1].IsInt() {
		if a[1], err = charArg(t, a, 1); err != nil {
			return value.Nil, err
		}
	}
	if index, err = search(t, a); index.IsNil() {
		index = value.Int(-1)
	}
	return index, err
}

func javaIndexOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case !a[0].Is(value.KindVector):
		return javaSearch(t, a, strIndexOf)
	case len(a) > 2:
		return value.Nil, eval.Mismatch(a[0], "with a start index, the receiver must be a string")
	}
	return value.Int(int64(indexOfItem(&t.Heap, a[0], a[1]))), nil
}

func javaLastIndexOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	return javaSearch(t, a, strLastIndexOf)
}

func javaStartsWith(t *eval.Thread, a eval.Args) (value.Value, error) {
	prefix, err := a.Str(1)
	if err != nil {
		return value.Nil, err
	}
	from, err := optionalInt(a, 2, 0)
	if err != nil || from < 0 || from > 0 && from > t.CharCount(a[0]) {
		return value.False, err
	}
	return value.Bool(startsWithText(&t.Heap, a[0].Text()[t.SkipChars(a[0], 0, from):], prefix)), nil
}

func javaEqualsIgnoreCase(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[1].IsNil() {
		return value.False, nil
	}
	other, err := a.Str(1)
	if err != nil {
		return value.Nil, err
	}
	for _, r := range paidRunes(&t.Heap, a[0].Text()) {
		o, size := utf8.DecodeRuneInString(other)
		if size == 0 || r != o && unicode.ToLower(unicode.ToUpper(r)) != unicode.ToLower(unicode.ToUpper(o)) {
			return value.False, nil
		}
		other = other[size:]
	}
	return value.Bool(other == ""), nil
}

func javaReplace(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[1].Is(value.KindString) {
		return value.Nil, a.Want(1, "a string").WithHint("str/replace also takes a regex")
	}
	return strReplace(t, a)
}

func javaSplit(t *eval.Thread, a eval.Args) (v value.Value, err error) {
	if !a[1].Is(value.KindString) {
		return value.Nil, a.Want(1, "a string").WithHint("str/split also takes a regex")
	}
	if a[1], err = eval.NewRegex(&t.Heap, a[1].Text()); err != nil {
		return value.Nil, err
	}
	return strSplit(t, a)
}

func javaEquals(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsDecimal() && a[1].IsDecimal() {
		_, scale := a[0].Unscaled()
		if _, other := a[1].Unscaled(); scale != other {
			return value.False, nil
		}
	}
	return value.Bool(t.SameKey(a[0], a[1])), nil
}

func containsMethod(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Is(value.KindSet) {
		return sameAs("contains?")(t, a)
	}
	return searchMethod(javaContains)(t, a)
}
