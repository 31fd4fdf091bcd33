package stdlib

import (
	"slices"
	"strings"
	"unicode"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var texts = slices.Concat(textBasics, textCases, textSplitting, textReplacing, textFormatting, textNames, textParsing)

var textBasics = []eval.Builtin{{
	Name: "str", Args: "[& xs]", Fn: strConcat,
	Doc:      "Returns the text of its arguments run together; nil adds nothing.",
	Examples: examples{{Source: `(str "a" 1 nil :k)`, Want: `"a1:k"`}},
	Traits:   inspects,
}, {
	Name: "str/join", Args: "[coll] [separator coll]", Fn: strJoin,
	Doc:      "Returns the text of the items of coll, with separator between them.",
	Examples: examples{{Source: `(str/join ", " [1 2 3])`, Want: `"1, 2, 3"`}},
}, {
	Name: "subs", Args: "[s start] [s start end]", Fn: strSubs,
	Doc:      "Returns the characters of s from start up to end, or as many of them as there are.",
	Examples: examples{{Source: `(subs "harbour" 3)`, Want: `"bour"`}, {Source: `(subs "harbour" 0 99)`, Want: `"harbour"`}},
}, {
	Name: "str/reverse", Args: "[s]", Fn: strReverse,
	Doc:      "Returns s with its characters in the opposite order.",
	Examples: examples{{Source: `(str/reverse "stressed")`, Want: `"desserts"`}},
}, {
	Name: "str/blank?", Args: "[s]", Fn: strBlank,
	Doc:      "Tests whether s is nil, empty or all white space.",
	Examples: examples{{Source: `(map str/blank? [nil " " "x"])`, Want: `[true true false]`}},
}, {
	Name: "str/trim", Args: "[s]", Fn: trimmer(isTextSpace, isTextSpace),
	Doc:      "Removes white space from both ends of s.",
	Examples: examples{{Source: `(str/trim " a b\n")`, Want: `"a b"`}},
}, {
	Name: "str/triml", Args: "[s]", Fn: trimmer(isTextSpace, noRune),
	Doc:      "Removes white space from the start of s.",
	Examples: examples{{Source: `(str/triml " a ")`, Want: `"a "`}},
}, {
	Name: "str/trimr", Args: "[s]", Fn: trimmer(noRune, isTextSpace),
	Doc:      "Removes white space from the end of s.",
	Examples: examples{{Source: `(str/trimr " a ")`, Want: `" a"`}},
}, {
	Name: "str/trim-newline", Args: "[s]", Fn: trimmer(noRune, func(r rune) bool { return r == '\n' || r == '\r' }),
	Doc:      "Removes line feeds and carriage returns from the end of s.",
	Examples: examples{{Source: `(str/trim-newline "a \r\n")`, Want: `"a "`}},
}, {
	Name: "str/includes?", Args: "[s part]", Fn: partTest(includesText),
	Doc:      "Tests whether part occurs in s.",
	Examples: examples{{Source: `(str/includes? "harbour" "arb")`, Want: `true`}},
}, {
	Name: "str/starts-with?", Args: "[s prefix]", Fn: partTest(startsWithText),
	Doc:      "Tests whether s starts with prefix.",
	Examples: examples{{Source: `(str/starts-with? "harbour" "har")`, Want: `true`}},
}, {
	Name: "str/ends-with?", Args: "[s suffix]", Fn: partTest(endsWithText),
	Doc:      "Tests whether s ends with suffix.",
	Examples: examples{{Source: `(str/ends-with? "main.go" ".go")`, Want: `true`}},
}, {
	Name: "str/index-of", Args: "[s part] [s part from]", Fn: strIndexOf,
	Doc:      "Returns the index of the first character, at or after from, where part starts in s, or nil.",
	Examples: examples{{Source: `(str/index-of "banana" "an")`, Want: `1`}, {Source: `(str/index-of "banana" "an" 4)`, Want: `nil`}},
}, {
	Name: "str/last-index-of", Args: "[s part] [s part from]", Fn: strLastIndexOf,
	Doc:      "Returns the index of the last character, at or before from, where part starts in s, or nil.",
	Examples: examples{{Source: `(str/last-index-of "banana" "an")`, Want: `3`}},
}}

// strOf returns what str makes of one value.
func strOf(h *value.Heap, v value.Value) (value.Value, error) {
	if v.Is(value.KindString) {
		return v, nil
	}
	b := value.TextBuilder{Heap: h}
	if err := codec.Str(h, &b, v); err != nil {
		return value.Nil, err
	}
	return b.Done()
}

// subjectArg makes the first argument a string. As in Clojure, a keyword, a
// number or the like stands for its text.
func subjectArg(t *eval.Thread, a eval.Args) (err error) {
	switch v := a[0]; {
	case v.Is(value.KindString):
	case v.IsSeqable() || v.IsFunction():
		return a.Want(0, "a string")
	default:
		a[0], err = strOf(&t.Heap, v)
	}
	return err
}

func strConcat(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return strOf(&t.Heap, a[0])
	}
	if v, ok := t.Concat(a, value.EmptyString); ok {
		return v, nil
	}
	b := value.TextBuilder{Heap: &t.Heap}
	size := 0
	for _, x := range a {
		size += stringLen(x)
	}
	b.Grow(size)
	for _, x := range a {
		if err := codec.Str(&t.Heap, &b, x); err != nil {
			return value.Nil, err
		}
	}
	return b.Done()
}

// stringLen returns the bytes of v if it is a string, and else 0: the least that str makes of it.
func stringLen(v value.Value) int {
	if v.Is(value.KindString) {
		return v.Len()
	}
	return 0
}

func strJoin(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(len(a) - 1)
	if err != nil {
		return value.Nil, err
	}
	separator := value.EmptyString
	if len(a) == 2 {
		if separator, err = strOf(&t.Heap, a[0]); err != nil {
			return value.Nil, err
		}
		a[0] = separator
	}
	if coll.IsFlat() {
		if v, ok := t.Concat(coll.Flat(), separator); ok {
			return v, nil
		}
	}
	b := value.TextBuilder{Heap: &t.Heap}
	if coll.Is(value.KindVector) {
		size := -separator.Len()
		for x := range t.All(coll) {
			size += separator.Len() + stringLen(x)
		}
		b.Grow(size)
	}
	before := ""
	for x := range t.All(coll) {
		b.Add(before)
		if err := codec.Str(&t.Heap, &b, x); err != nil {
			return value.Nil, err
		}
		before = separator.Text()
	}
	return b.Done()
}

// optionalInt returns argument i as Args.Int does, or fallback if there is none.
func optionalInt(a eval.Args, i, fallback int) (int, error) {
	if i >= len(a) {
		return fallback, nil
	}
	return a.Int(i)
}

func strSubs(t *eval.Thread, a eval.Args) (value.Value, error) {
	s, err := a.Str(0)
	if err != nil {
		return value.Nil, err
	}
	start, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	end, err := optionalInt(a, 2, len(s))
	if err != nil || start < 0 || end <= start {
		return value.EmptyString, err
	}
	lo, hi := t.SkipChars(a[0], 0, start), len(s)
	if end < len(s) {
		hi = t.SkipChars(a[0], lo, end-start)
	}
	return t.Substring(a[0], lo, hi), nil
}

func strReverse(t *eval.Thread, a eval.Args) (value.Value, error) {
	s, err := a.Str(0)
	if err == nil {
		err = t.Reserve(len(s), 1)
	}
	if err != nil {
		return value.Nil, err
	}
	out := make([]byte, len(s))
	for s != "" && t.Err() == nil {
		n := t.GraphemeLen(s)
		copy(out[len(s)-n:], s[:n])
		s = s[n:]
	}
	return t.StringOf(out), nil
}

// isTextSpace is Java's Character.isWhitespace, to which a no-break space is not white space.
func isTextSpace(r rune) bool {
	if r <= unicode.MaxLatin1 {
		return '\t' <= r && r <= '\r' || '\x1c' <= r && r <= ' '
	}
	return r != '\u2007' && r != '\u202f' && unicode.IsSpace(r)
}

func noRune(rune) bool { return false }

func strBlank(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsNil() {
		return value.True, nil
	}
	s, err := a.Str(0)
	return value.Bool(skipRunes(&t.Heap, s, isTextSpace) == len(s)), err
}

// trimmer returns a builtin that drops leading and trailing code points.
func trimmer(leading, trailing func(rune) bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		s, err := a.Str(0)
		if err != nil {
			return value.Nil, err
		}
		hi := skipRunesBack(&t.Heap, s, trailing)
		return t.Substring(a[0], skipRunes(&t.Heap, s[:hi], leading), hi), nil
	}
}

// subjectAndPart returns a subject, and the string after it.
func subjectAndPart(t *eval.Thread, a eval.Args) (s, part string, err error) {
	if a[0].IsCollection() {
		return "", "", a.Want(0, "a string").WithHint("to search a collection use contains?, some or .indexOf")
	}
	if err := subjectArg(t, a); err != nil {
		return "", "", err
	}
	if !a[1].Is(value.KindString) {
		e := a.Want(1, "a string")
		if regexOf(a[1]) != nil {
			e.Hint = "to search by a regex, use re-find"
		}
		return "", "", e
	}
	return a[0].Text(), a[1].Text(), nil
}

func partTest(test func(h *value.Heap, s, part string) bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		s, part, err := subjectAndPart(t, a)
		return value.Bool(test(&t.Heap, s, part)), err
	}
}

func includesText(h *value.Heap, s, part string) bool { return indexText(h, s, part) >= 0 }

func startsWithText(h *value.Heap, s, part string) bool {
	return h.Scan(len(part)) == nil && strings.HasPrefix(s, part)
}

func endsWithText(h *value.Heap, s, part string) bool {
	return h.Scan(len(part)) == nil && strings.HasSuffix(s, part)
}

func strIndexOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	s, part, err := subjectAndPart(t, a)
	if err != nil {
		return value.Nil, err
	}
	from, err := optionalInt(a, 2, 0)
	if err != nil {
		return value.Nil, err
	}
	from = max(from, 0)
	lo := t.SkipChars(a[0], 0, from)
	switch i := indexText(&t.Heap, s[lo:], part); {
	case i < 0:
		return value.Nil, nil
	case lo == len(s): // from may lie past the end
		return value.Int(int64(t.CharCount(a[0]))), nil
	default:
		return value.Int(int64(from + charsBetween(&t.Heap, a[0], lo, lo+i))), nil
	}
}

func strLastIndexOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	s, part, err := subjectAndPart(t, a)
	if err != nil {
		return value.Nil, err
	}
	from, err := optionalInt(a, 2, len(s))
	if err != nil || from < 0 {
		return value.Nil, err
	}
	latest := len(s)
	if from < len(s) {
		lo := t.SkipChars(a[0], 0, from)
		latest = max(lo, t.SkipChars(a[0], lo, 1)-1)
	}
	if i := lastIndexText(&t.Heap, s, part, latest); i >= 0 {
		return value.Int(int64(charsBetween(&t.Heap, a[0], 0, i))), nil
	}
	return value.Nil, nil
}

// charsBetween counts characters from the one at lo up to the one that holds the byte at hi.
// So a combining accent is found, as includes? finds it, and subs cuts around its character.
func charsBetween(h *value.Heap, v value.Value, lo, hi int) (count int) {
	if v.IsPlain() {
		return hi - lo
	}
	for s := v.Text(); lo < hi && h.Err() == nil; count++ {
		lo += h.GraphemeLen(s[lo:])
		if lo > hi {
			break
		}
	}
	return count
}
