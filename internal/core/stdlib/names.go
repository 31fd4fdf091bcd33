package stdlib

import (
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var textNames = []eval.Builtin{{
	Name: "name", Args: "[x]", Fn: nameOf,
	Doc:      "Returns the name of a keyword or symbol without its namespace, or a string as it is.",
	Examples: examples{{Source: `(map name [:id :user/id "id"])`, Want: `["id" "id" "id"]`}},
}, {
	Name: "namespace", Args: "[x]", Fn: namespaceOf,
	Doc:      "Returns the namespace of a keyword or symbol, or nil.",
	Examples: examples{{Source: `(map namespace [:user/id :id])`, Want: `["user" nil]`}},
}, {
	Name: "keyword", Args: "[name] [ns name]", Fn: makeKeyword,
	Doc:      "Returns the keyword with that name, or nil if name is not a string, keyword or symbol.",
	Examples: examples{{Source: `(keyword "id")`, Want: `:id`}, {Source: `(keyword "user" "id")`, Want: `:user/id`}},
}, {
	Name: "symbol", Args: "[name] [ns name]", Fn: makeSymbol,
	Doc:      "Returns the symbol with that name.",
	Examples: examples{{Source: `(symbol "docs" "search")`, Want: `'docs/search`}},
}, {
	Name: "ident?", Args: "[x]", Fn: valueTest(isKeywordOrSymbol),
	Doc:      "Tests whether x is a keyword or a symbol.",
	Examples: examples{{Source: `(map ident? [:a "a"])`, Want: `[true false]`}},
}, {
	Name: "simple-ident?", Args: "[x]", Fn: namespaceTest(isKeywordOrSymbol, false),
	Doc:      "Tests whether x is a keyword or symbol with no namespace.",
	Examples: examples{{Source: `(map simple-ident? [:id :user/id])`, Want: `[true false]`}},
}, {
	Name: "qualified-ident?", Args: "[x]", Fn: namespaceTest(isKeywordOrSymbol, true),
	Doc:      "Tests whether x is a keyword or symbol with a namespace.",
	Examples: examples{{Source: `(map qualified-ident? [:id :user/id])`, Want: `[false true]`}},
}, {
	Name: "simple-keyword?", Args: "[x]", Fn: namespaceTest(isKeyword, false),
	Doc:      "Tests whether x is a keyword with no namespace.",
	Examples: examples{{Source: `(map simple-keyword? [:id :user/id])`, Want: `[true false]`}},
}, {
	Name: "qualified-keyword?", Args: "[x]", Fn: namespaceTest(isKeyword, true),
	Doc:      "Tests whether x is a keyword with a namespace.",
	Examples: examples{{Source: `(map qualified-keyword? [:id :user/id])`, Want: `[false true]`}},
}, {
	Name: "char", Args: "[code]", Fn: makeChar,
	Doc:      "Returns the character with that Unicode code point.",
	Examples: examples{{Source: `(char 97)`, Want: `"a"`}},
}}

func isKeywordOrSymbol(v value.Value) bool { return v.Is(value.KindKeyword) || v.Is(value.KindSymbol) }

// namespaceEnd returns the offset of the slash after the namespace of a name, or -1.
func namespaceEnd(h *value.Heap, name string) int {
	if name == "/" {
		return -1
	}
	return indexText(h, name, "/")
}

func isKeyword(v value.Value) bool { return v.Is(value.KindKeyword) }

func namespaceTest(isName func(value.Value) bool, qualified bool) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		return value.Bool(isName(a[0]) && namespaceEnd(&t.Heap, a[0].Text()) >= 0 == qualified), nil
	}
}

func nameOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	v := a[0]
	if v.Is(value.KindString) {
		return v, nil
	}
	if !isKeywordOrSymbol(v) {
		return value.Nil, a.Want(0, "a keyword, symbol or string").WithHint("str gives the text of any value")
	}
	if slash := namespaceEnd(&t.Heap, v.Text()); slash >= 0 {
		return t.Substring(v, slash+1, v.Len()), nil
	}
	return v.As(value.KindString), nil
}

func namespaceOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !isKeywordOrSymbol(a[0]) {
		return value.Nil, a.Want(0, "a keyword or symbol")
	}
	if slash := namespaceEnd(&t.Heap, a[0].Text()); slash >= 0 {
		return t.Substring(a[0], 0, slash), nil
	}
	return value.Nil, nil
}

// makeName returns the arguments as a keyword or symbol, or nil if a lone one has no name.
func makeName(t *eval.Thread, a eval.Args, kind value.Kind) (value.Value, error) {
	if len(a) == 1 {
		if a[0].Is(value.KindString) || isKeywordOrSymbol(a[0]) {
			return a[0].As(kind), nil
		}
		return value.Nil, nil
	}
	if _, err := a.Str(1); err != nil {
		return value.Nil, err
	}
	if a[0].IsNil() {
		return a[1].As(kind), nil
	}
	if _, err := a.Str(0); err != nil {
		return value.Nil, err
	}
	full, _ := t.Concat(a, value.FrozenString("/"))
	return full.As(kind), nil
}

func makeKeyword(t *eval.Thread, a eval.Args) (value.Value, error) {
	return makeName(t, a, value.KindKeyword)
}

func makeSymbol(t *eval.Thread, a eval.Args) (value.Value, error) {
	v, err := makeName(t, a, value.KindSymbol)
	if err == nil && v.IsNil() {
		return value.Nil, a.Want(0, "a string, keyword or symbol")
	}
	return v, err
}

func makeChar(t *eval.Thread, a eval.Args) (value.Value, error) { return charArg(t, a, 0) }

// charArg returns argument i, a character or a code point, as a character.
func charArg(t *eval.Thread, a eval.Args, i int) (value.Value, error) {
	if isCharacter(t, a[i]) {
		return a[i], nil
	}
	code, err := a.Int(i)
	if err != nil {
		return value.Nil, a.Want(i, "a code point or one character")
	}
	if code < 0 || code > utf8.MaxRune || !utf8.ValidRune(rune(code)) {
		return value.Nil, fault.New(fault.RuntimeError, "no character has that code point").WithClass(fault.IllegalArgument).WithDetail("%s", a[i].Brief())
	}
	return t.NewString(string(rune(code))), nil
}
