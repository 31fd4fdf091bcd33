package stdlib

import (
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

var javaMethods = []rt.Builtin{{
	Name: ".length", Args: "[s]", Fn: stringMethod(javaLength),
	Doc:      "Returns the length of s in UTF-16 units.",
	Examples: examples{{Source: `(.length "a😀")`, Want: `3`}},
}, {
	Name: ".isEmpty", Args: "[s]", Fn: stringMethod(javaIsEmpty),
	Doc:      "Tests whether s is the empty string.",
	Examples: examples{{Source: `(.isEmpty " ")`, Want: `false`}},
}, {
	Name: ".charAt", Args: "[s index]", Fn: stringMethod(javaCharAt),
	Doc:      "Returns the UTF-16 unit of s at index, as a string.",
	Examples: examples{{Source: `(.charAt "abc" 1)`, Want: `"b"`}},
}, {
	Name: ".substring", Args: "[s start] [s start end]", Fn: stringMethod(javaSubstring),
	Doc:      "Returns the UTF-16 units of s from start up to end, which must lie within it.",
	Examples: examples{{Source: `(.substring "harbour" 1 4)`, Want: `"arb"`}},
}, {
	Name: ".contains", Args: "[s part] [vector x]", Fn: searchMethod(javaContains),
	Doc:      "Tests whether part occurs in s, or x in a vector.",
	Examples: examples{{Source: `(.contains "harbour" "bo")`, Want: `true`}, {Source: `(.contains [1 2] 3)`, Want: `false`}},
}, {
	Name: ".indexOf", Args: "[s part] [s part from] [vector x]", Fn: searchMethod(javaIndexOf),
	Doc:      "Returns the first UTF-16 index at or after from where part starts in s, or the first index of x in a vector, or -1.",
	Examples: examples{{Source: `(.indexOf "banana" "an" 2)`, Want: `3`}, {Source: `(.indexOf [:a :b] :c)`, Want: `-1`}},
}, {
	Name: ".lastIndexOf", Args: "[s part] [s part from]", Fn: stringMethod(javaLastIndexOf),
	Doc:      "Returns the last UTF-16 index at or before from where part starts in s, or -1.",
	Examples: examples{{Source: `(.lastIndexOf "a.b.c" ".")`, Want: `3`}},
}, {
	Name: ".startsWith", Args: "[s prefix] [s prefix from]", Fn: stringMethod(javaStartsWith),
	Doc:      "Tests whether s has prefix at its start, or at a UTF-16 index.",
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
	Name: ".toUpperCase", Args: "[s]", Fn: stringMethod(upperCase.builtin),
	Doc:      "Returns s in upper case.",
	Examples: examples{{Source: `(.toUpperCase "eu")`, Want: `"EU"`}},
}, {
	Name: ".toLowerCase", Args: "[s]", Fn: stringMethod(lowerCase.builtin),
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
	Doc:      "Tests whether x and y are equal as map keys are, so that no integer equals a float.",
	Examples: examples{{Source: `[(.equals "a" "a") (.equals 1 1.0)]`, Want: `[true false]`}},
}, {
	Name: ".toString", Args: "[x]", Fn: anyMethod(strConcat),
	Doc:      "Returns the text of x, as str does.",
	Examples: examples{{Source: `(.toString 12)`, Want: `"12"`}},
}}

// textMethod makes a method of fn. It checks the receiver, and gives fn's errors Java's reasons.
func textMethod(receiver string, accepts func(value.Value) bool, fn rt.Func) rt.Func {
	return func(t *rt.Thread, a rt.Args) (v value.Value, err error) {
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
	e := rt.Mismatch(got, "the receiver must be "+receiver)
	if got.IsCollection() {
		e.Hint = "for a collection there are count, empty?, contains? and nth"
	}
	return e
}

func stringMethod(fn rt.Func) rt.Func {
	return textMethod("a string", func(v value.Value) bool { return v.Is(value.KindString) }, fn)
}

func searchMethod(fn rt.Func) rt.Func {
	return textMethod("a string or a vector", func(v value.Value) bool { return v.Is(value.KindString) || v.Is(value.KindVector) }, fn)
}

func anyMethod(fn rt.Func) rt.Func { return textMethod("a value", isSome, fn) }

func isSpaceOrBelow(r rune) bool { return r <= ' ' }

// unitsBefore returns the UTF-16 index of a byte offset in a string.
func unitsBefore(h *value.Heap, v value.Value, offset int) int {
	if v.IsPlain() {
		return offset
	}
	units := 0
	for _, r := range paidRunes(h, v.Text()[:offset]) {
		units += utf16.RuneLen(r)
	}
	return units
}

// unitOffset returns the byte offset of a UTF-16 index, and whether the index
// is exactly there. If not, it is outside the string and the offset is the
// nearer end, or it is inside a surrogate pair and the offset follows the pair.
func unitOffset(h *value.Heap, v value.Value, index int) (offset int, exact bool) {
	if v.IsPlain() {
		offset = max(0, min(index, v.Len()))
		return offset, offset == index
	}
	for i, r := range paidRunes(h, v.Text()) {
		if index <= 0 {
			return i, index == 0
		}
		index -= utf16.RuneLen(r)
	}
	return v.Len(), index == 0
}

func javaLength(t *rt.Thread, a rt.Args) (value.Value, error) {
	return value.Int(int64(unitsBefore(&t.Heap, a[0], a[0].Len()))), nil
}

func javaIsEmpty(_ *rt.Thread, a rt.Args) (value.Value, error) {
	return value.Bool(a[0].Len() == 0), nil
}

func javaCharAt(t *rt.Thread, a rt.Args) (value.Value, error) {
	index, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	return unitRange(&t.Heap, a[0], index, index+1)
}

func javaSubstring(t *rt.Thread, a rt.Args) (value.Value, error) {
	start, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	if len(a) == 2 {
		return unitRange(&t.Heap, a[0], start, unitsBefore(&t.Heap, a[0], a[0].Len()))
	}
	end, err := a.Int(2)
	if err != nil {
		return value.Nil, err
	}
	return unitRange(&t.Heap, a[0], start, end)
}

func unitRange(h *value.Heap, v value.Value, start, end int) (value.Value, error) {
	lo, loExact := unitOffset(h, v, start)
	hi, hiExact := unitOffset(h, v, end)
	if loExact && hiExact && lo <= hi {
		return h.Substring(v, lo, hi), nil
	}
	switch length := unitsBefore(h, v, v.Len()); {
	case start < 0 || start > end || end > length:
		return value.Nil, fault.New(fault.JavaDomainError, "an index is out of range").
			WithDetail("from %d to %d in a string of length %d", start, end, length).
			WithHint("subs takes as many characters as there are")
	case start == end:
		return value.EmptyString, nil
	}
	return value.Nil, fault.New(fault.InvalidJavaString, "the result would hold half of a surrogate pair").
		WithHint("subs and nth count whole characters")
}

func javaContains(t *rt.Thread, a rt.Args) (value.Value, error) {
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

// partAndFrom returns the string or code point to search for, and the index to start at.
func partAndFrom(t *rt.Thread, a rt.Args, fallback int) (part string, from int, err error) {
	if a[1].IsInt() {
		if a[1], err = charArg(t, a, 1); err != nil {
			return "", 0, err
		}
	}
	if part, err = a.Str(1); err == nil {
		from, err = optionalInt(a, 2, fallback)
	}
	return part, from, err
}

func javaIndexOf(t *rt.Thread, a rt.Args) (value.Value, error) {
	h := &t.Heap
	if a[0].Is(value.KindVector) {
		if len(a) > 2 {
			return value.Nil, rt.Mismatch(a[0], "with a start index, the receiver must be a string")
		}
		return value.Int(int64(indexOfItem(h, a[0], a[1]))), nil
	}
	part, from, err := partAndFrom(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	lo, _ := unitOffset(h, a[0], from)
	i := indexText(h, a[0].Text()[lo:], part)
	if i >= 0 {
		i = unitsBefore(h, a[0], lo+i)
	}
	return value.Int(int64(i)), nil
}

func javaLastIndexOf(t *rt.Thread, a rt.Args) (value.Value, error) {
	h, s := &t.Heap, a[0].Text()
	part, from, err := partAndFrom(t, a, len(s))
	if err != nil || from < 0 {
		return value.Int(-1), err
	}
	latest, exact := unitOffset(h, a[0], from)
	if !exact && unitsBefore(h, a[0], latest) > from {
		latest -= utf8.UTFMax // back over the pair
	}
	i := lastIndexText(h, s, part, latest)
	if i >= 0 {
		i = unitsBefore(h, a[0], i)
	}
	return value.Int(int64(i)), nil
}

func javaStartsWith(t *rt.Thread, a rt.Args) (value.Value, error) {
	prefix, err := a.Str(1)
	if err != nil {
		return value.Nil, err
	}
	from, err := optionalInt(a, 2, 0)
	lo, exact := unitOffset(&t.Heap, a[0], from)
	return value.Bool(exact && startsWithText(&t.Heap, a[0].Text()[lo:], prefix)), err
}

func javaEqualsIgnoreCase(t *rt.Thread, a rt.Args) (value.Value, error) {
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

func javaReplace(t *rt.Thread, a rt.Args) (value.Value, error) {
	if !a[1].Is(value.KindString) {
		return value.Nil, a.Want(1, "a string").WithHint("str/replace also takes a regex")
	}
	return strReplace(t, a)
}

func javaSplit(t *rt.Thread, a rt.Args) (v value.Value, err error) {
	if !a[1].Is(value.KindString) {
		return value.Nil, a.Want(1, "a string").WithHint("str/split also takes a regex")
	}
	if a[1], err = rt.NewRegex(&t.Heap, a[1].Text()); err != nil {
		return value.Nil, err
	}
	return strSplit(t, a)
}

func javaEquals(t *rt.Thread, a rt.Args) (value.Value, error) {
	return value.Bool(t.SameKey(a[0], a[1])), nil
}
