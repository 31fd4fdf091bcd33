package stdlib

import (
	"errors"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var jsonText = []eval.Builtin{{
	Name: "json/parse-string",
	Args: "[s] [s keywords?]",
	Doc:  "Reads JSON text, or returns nil if s is not that. Keys are strings unless keywords? is true; they keep their order, and of repeated ones the last wins.",
	Examples: examples{
		{Source: `(json/parse-string "{\"a\": [1, 2.5, null]}")`, Want: `{"a" [1 2.5 nil]}`},
		{Source: `(json/parse-string "{\"a\": 1}" true)`, Want: `{:a 1}`},
	},
	Fn: jsonReader(codec.ParseJSONOrNil),
}, {
	Name:     "json/parse-lines",
	Args:     "[s] [s keywords?]",
	Doc:      "Returns json/parse-string of each line of s that is not blank.",
	Examples: examples{{Source: `(json/parse-lines "1\n\n[2]\noops")`, Want: `[1 [2] nil]`}},
	Fn:       jsonReader(codec.ParseJSONLines),
}, {
	Name: "json/generate-string",
	Args: "[x] [x opts]",
	Doc:  "Returns x as JSON, with keywords as their names and each map in its own order. It is compact, or with {:pretty true} indented.",
	Examples: examples{
		{Source: `(json/generate-string {:b [1 nil] :a :on})`, Want: `"{\"b\":[1,null],\"a\":\"on\"}"`},
		{Source: `(json/generate-string {:a 1} {:pretty true})`, Want: `"{\n  \"a\": 1\n}"`},
	},
	Fn: generateJSON,
}, {
	Name:     "json/read-str",
	Args:     "[s] [s option f]",
	Doc:      "Is json/parse-string as clojure.data.json spells it, where bad JSON is an error. The one option is :key-fn keyword.",
	Examples: examples{{Source: `(json/read-str "{\"a\": 1}" :key-fn keyword)`, Want: `{:a 1}`}},
	Fn:       readJSON,
}, {
	Name:     "json/write-str",
	Args:     "[x]",
	Doc:      "Is json/generate-string as clojure.data.json spells it. It escapes only what JSON requires.",
	Examples: examples{{Source: `(json/write-str {:a [1]})`, Want: `"{\"a\":[1]}"`}},
	Fn:       generateJSON,
}}

func readJSON(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindString) {
		return value.Nil, a.Want(0, "a string")
	}
	keywords := len(a) > 1
	if keywords && (!a[1].Is(value.KindKeyword) || a[1].Text() != "key-fn" || !value.Identical(a[2], t.Builtins.Lookup("keyword").Value())) {
		return value.Nil, fault.New(fault.TypeError, "the only option is :key-fn keyword").WithHint("change keys afterwards, with update-keys or walk/postwalk")
	}
	text := a[0].Text()
	v, err := codec.ParseJSONOrNil(&t.Heap, text, codec.ParseOptions{Keywords: keywords})
	if err == nil && v.IsNil() && t.Scan(len(text)) == nil && strings.TrimSpace(text) != "null" {
		return value.Nil, fault.New(fault.RuntimeError, "the text is not JSON").WithDetail("%s", a[0].Brief())
	}
	return v, err
}

func jsonReader(parse func(*value.Heap, string, codec.ParseOptions) (value.Value, error)) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, err := value.Nil, error(nil)
		if a[0].Is(value.KindString) {
			v, err = parse(&t.Heap, a[0].Text(), codec.ParseOptions{Keywords: len(a) > 1 && a[1].Truthy()})
		}
		if v.IsNil() && !a[0].IsNil() && (!a[0].Is(value.KindString) || a[0].Text() != "null") {
			t.MissParse(a[0])
		}
		return v, err
	}
}

func generateJSON(t *eval.Thread, a eval.Args) (value.Value, error) {
	opts, err := formatOptions(t, a, 1, "pretty")
	if err != nil {
		return value.Nil, err
	}
	text, err := codec.GenerateJSON(&t.Heap, a[0])
	if bad, ok := errors.AsType[*codec.FormError](err); ok {
		return value.Nil, noJSONForm(bad)
	}
	if err != nil || !opts["pretty"].Truthy() {
		return text, err
	}
	t.Hold(text)
	return codec.IndentJSON(&t.Heap, text.Text())
}

func noJSONForm(bad *codec.FormError) error {
	e := fault.New(fault.TypeError, "%v", bad)
	if len(bad.Path) > 0 {
		e.Detail = "at " + fault.Printable(bad.Pointer())
	}
	switch {
	case bad.Key:
		e.Hint = "keys must be strings, keywords or integers, each with its own text"
	case bad.Type == "set":
		e.Hint = "make it a vector with (vec s)"
	default:
		e.Hint = "make it a string with (str x), or leave it out"
	}
	return e
}
