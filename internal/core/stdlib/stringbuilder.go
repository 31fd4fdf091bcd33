package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

func stringBuilders() []eval.Builtin {
	return []eval.Builtin{{
		Name: "StringBuilder.", Args: "[] [s]", Fn: newStringBuilder,
		Doc:      "Returns text that can be changed. str and the methods of a string read it.",
		Examples: examples{{Source: `(str (StringBuilder. "abc"))`, Want: `"abc"`}},
		Traits:   hasEffects,
	}, {
		Name: "StringBuffer.", Args: "[] [s]", Fn: newStringBuilder,
		Doc:      "Is StringBuilder.",
		Examples: examples{{Source: `(str (StringBuffer. "abc"))`, Want: `"abc"`}},
		Traits:   hasEffects,
	}, {
		Name: ".append", Args: "[builder x]", Fn: builderMethod(builderAppend),
		Doc:      "Adds the text of x at the end, and returns the builder.",
		Examples: examples{{Source: `(str (.append (StringBuilder. "abc") 1))`, Want: `"abc1"`}},
		Traits:   hasEffects,
	}, {
		Name: ".appendCodePoint", Args: "[builder code]", Fn: builderMethod(builderAppendCode),
		Doc:      "Adds the character of a code point, and returns the builder.",
		Examples: examples{{Source: `(str (.appendCodePoint (StringBuilder.) 97))`, Want: `"a"`}},
		Traits:   hasEffects,
	}, {
		Name: ".insert", Args: "[builder index x]", Fn: builderMethod(builderInsert),
		Doc:      "Adds the text of x before index, and returns the builder.",
		Examples: examples{{Source: `(str (.insert (StringBuilder. "abc") 1 "-"))`, Want: `"a-bc"`}},
		Traits:   hasEffects,
	}, {
		Name: ".delete", Args: "[builder start end]", Fn: builderMethod(builderDelete),
		Doc:      "Removes the characters from start up to end, and returns the builder.",
		Examples: examples{{Source: `(str (.delete (StringBuilder. "abc") 1 9))`, Want: `"a"`}},
		Traits:   hasEffects,
	}, {
		Name: "StringBuilder/.replace", Args: "[builder start end s]", Fn: builderMethod(builderReplace),
		Doc:      "Is what .replace of a builder calls: it puts s in place of the characters from start up to end.",
		Examples: examples{{Source: `(str (.replace (StringBuilder. "abc") 0 2 "x"))`, Want: `"xc"`}},
		Traits:   hasEffects,
	}, {
		Name: ".deleteCharAt", Args: "[builder index]", Fn: builderMethod(builderDeleteChar),
		Doc:      "Removes the character at index, and returns the builder.",
		Examples: examples{{Source: `(str (.deleteCharAt (StringBuilder. "abc") 1))`, Want: `"ac"`}},
		Traits:   hasEffects,
	}, {
		Name: ".reverse", Args: "[builder]", Fn: builderMethod(builderReverse),
		Doc:      "Reverses the text, and returns the builder.",
		Examples: examples{{Source: `(str (.reverse (StringBuilder. "abc")))`, Want: `"cba"`}},
		Traits:   hasEffects,
	}, {
		Name: ".setCharAt", Args: "[builder index c]", Fn: void(builderMethod(builderSetChar)),
		Doc:      "Replaces the character at index.",
		Examples: examples{{Source: `(let [b (StringBuilder. "abc")] (.setCharAt b 0 \x) (str b))`, Want: `"xbc"`}},
		Traits:   hasEffects,
	}, {
		Name: ".setLength", Args: "[builder n]", Fn: void(builderMethod(builderDelete)),
		Doc:      "Cuts the text to n characters, which it must have.",
		Examples: examples{{Source: `(let [b (StringBuilder. "abc")] (.setLength b 1) (str b))`, Want: `"a"`}},
		Traits:   hasEffects,
	}}
}

func builderOf(v value.Value) *value.StringBuilder {
	b, _ := v.Object().(*value.StringBuilder)
	return b
}

func newStringBuilder(t *eval.Thread, a eval.Args) (value.Value, error) {
	v := t.NewStringBuilder()
	switch {
	case len(a) == 0 || a[0].IsInt(): // a capacity
		return v, nil
	case !a[0].Is(value.KindString) && builderOf(a[0]) == nil:
		return value.Nil, wantJavaType(a, 0, "a string")
	}
	t.Hold(v)
	return v, spliceText(t, builderOf(v), 0, 0, a[0])
}

// builderMethod makes a method of an edit. It returns its receiver.
func builderMethod(edit func(t *eval.Thread, b *value.StringBuilder, a eval.Args) error) eval.Func {
	isBuilder := func(v value.Value) bool { return builderOf(v) != nil }
	return textMethod("a StringBuilder", isBuilder, func(t *eval.Thread, a eval.Args) (value.Value, error) {
		return a[0], edit(t, builderOf(a[0]), a)
	})
}

// builderText returns a copy of b's text.
func builderText(t *eval.Thread, b *value.StringBuilder) value.Value {
	text, _ := b.Text(&t.Heap)
	out := value.TextBuilder{Heap: &t.Heap}
	out.Add(text)
	v, err := out.Done()
	if err != nil {
		return value.EmptyString
	}
	t.Hold(v)
	return v
}

func builderLength(t *eval.Thread, b *value.StringBuilder) int {
	if text, plain := b.Text(&t.Heap); plain {
		return len(text)
	}
	return t.CharCount(builderText(t, b))
}

// builderSpan returns the bytes at which characters start and end.
func builderSpan(t *eval.Thread, b *value.StringBuilder, start, end int) (lo, hi int, err error) {
	if length := builderLength(t, b); start < 0 || start > end || end > length {
		return 0, 0, indexOutOfRange(start, end, length)
	}
	if _, plain := b.Text(&t.Heap); plain {
		return start, end, nil
	}
	text := builderText(t, b)
	lo = t.SkipChars(text, 0, start)
	return lo, t.SkipChars(text, lo, end-start), t.Err()
}

// spliceText puts the text of x in place of some bytes.
func spliceText(t *eval.Thread, b *value.StringBuilder, lo, hi int, x value.Value) error {
	text, err := javaValueOf(t, eval.Args{x})
	if err != nil {
		return err
	}
	t.Hold(text)
	return b.Splice(&t.Heap, lo, hi, text)
}

// spliceAt puts the text of x in place of n characters, from the index that is the second argument.
func spliceAt(t *eval.Thread, b *value.StringBuilder, a eval.Args, n int, x value.Value) error {
	start, err := a.Int(1)
	if err != nil {
		return err
	}
	lo, hi, err := builderSpan(t, b, start, start+n)
	if err != nil {
		return err
	}
	return spliceText(t, b, lo, hi, x)
}

func builderAppend(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	text, _ := b.Text(&t.Heap)
	return spliceText(t, b, len(text), len(text), a[1])
}

func builderInsert(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	return spliceAt(t, b, a, 0, a[2])
}

func builderSetChar(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	return spliceAt(t, b, a, 1, a[2])
}

func builderDeleteChar(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	return spliceAt(t, b, a, 1, value.EmptyString)
}

func builderAppendCode(t *eval.Thread, b *value.StringBuilder, a eval.Args) (err error) {
	if a[1], err = charArg(t, a, 1); err != nil {
		return err
	}
	return builderAppend(t, b, a)
}

func builderDelete(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	return replaceRange(t, b, a, value.EmptyString)
}

func builderReplace(t *eval.Thread, b *value.StringBuilder, a eval.Args) error {
	return replaceRange(t, b, a, a[3])
}

// replaceRange puts the text of x between the indexes that are the second argument and any third.
func replaceRange(t *eval.Thread, b *value.StringBuilder, a eval.Args, x value.Value) error {
	start, err := a.Int(1)
	if err != nil {
		return err
	}
	end, err := optionalInt(a, 2, value.MaxLen)
	if err != nil {
		return err
	}
	return spliceAt(t, b, a, min(end, builderLength(t, b))-start, x)
}

func builderReverse(t *eval.Thread, b *value.StringBuilder, _ eval.Args) error {
	text := builderText(t, b)
	reversed, err := strReverse(t, eval.Args{text})
	if err != nil {
		return err
	}
	return spliceText(t, b, 0, text.Len(), reversed)
}

func builderCharAt(t *eval.Thread, b *value.StringBuilder, index int) (value.Value, error) {
	lo, hi, err := builderSpan(t, b, index, index+1)
	text, _ := b.Text(&t.Heap)
	return t.NewString(text[lo:hi]), err
}

// void makes a method return nil.
func void(fn eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		_, err := fn(t, a)
		return value.Nil, err
	}
}
