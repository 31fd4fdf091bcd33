package contract

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func parse(t *testing.T, h *value.Heap, json string, keywords bool) value.Value {
	t.Helper()
	v, err := codec.ParseJSON(h, json, codec.ParseOptions{Keywords: keywords})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestSignatureSyntax(t *testing.T) {
	for source, want := range map[string]string{
		"(a :int, b-c [{d :string?}]) -> {}": "",
		" ( ) ->:any ":                       "",
		"[:map]":                             "",
		"(a :int b :int) -> :int":            "expected a comma or )",
		"(a :int,) -> :int":                  "expected a name",
		"(a :list) -> :int":                  "no type :list",
		"(a :int)":                           "expected ->",
		"[:int]?":                            "expected nothing more",
		"{a_b :int, a-b :int}":               "named twice",
		"{1a :int}":                          "expected a name",
		"":                                   "expected a type at the end",
		strings.Repeat("[", 1<<20):           "nest more than",
	} {
		if _, err := ParseSignature(source); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", source, err, want)
		}
	}
}

func TestTypeCheck(t *testing.T) {
	h := value.NewHeap(t.Context(), meter.Limits{})
	for _, c := range []struct{ typ, json, want string }{
		{":int", "123456789012345678901234567890", ""},
		{":int", "2.0", "the value must be :int, got float"},
		{":float", "2", ""},
		{":keyword", `"a"`, "the value must be :keyword, got string"},
		{":any", "null", ""},
		{":string?", "null", ""},
		{"[:int]", "null", "the value must be [:int], got nil"},
		{"{unit_price :float, note :string?}", `{"unit-price": 4, "extra": 1}`, ""},
		{"{a_b :int}", `{"a-b": 1, "a_b": 1}`, "a_b is there under two spellings"},
		{"{rows [{n :int}]}", `{"rows": [{"n": 1}, {}]}`, "rows[1].n is missing; it must be :int"},
	} {
		typ, err := ParseType(c.typ)
		if err != nil {
			t.Fatal(err)
		}
		for _, keywords := range []bool{false, true} {
			got := ""
			if broken := typ.Check(h, parse(t, h, c.json, keywords)); broken != nil {
				got = broken.Error()
			}
			if got != c.want {
				t.Errorf("%s against %s: got %q, want %q", c.json, c.typ, got, c.want)
			}
		}
	}
	typ, _ := ParseType(":datetime")
	for class, want := range map[javatime.Class]bool{javatime.Instant: true, javatime.Date: true, javatime.LocalDate: false} {
		if got := typ.Check(h, h.NewObject(javatime.Time{Class: class}, 0)) == nil; got != want {
			t.Errorf("%v as :datetime: got %v", class, got)
		}
	}
}

func object1(schema string) string { return `{"type":"object","properties":{"a":` + schema + `}}` }

func TestSchemaRefusals(t *testing.T) {
	branch := func(tag string) string {
		return `{"type":"object","properties":{"k":{"type":"string","const":"` + tag + `"}},"required":["k"]}`
	}
	deep := `{"type":"null"}`
	for range maxSchemaDepth {
		deep = object1(deep)
	}
	for schema, want := range map[string]string{
		`{"type":"array"}`:                                         "the root must",
		`{"type":"object","required":["a"]}`:                       "not in properties",
		`{"type":"object","additionalProperties":{}}`:              "",
		object1(`{"type":["string","null"]}`):                      "",
		object1(`{"type":"string","pattern":"x"}`):                 "",
		object1(`{"type":"string","minimum":1}`):                   "is for numbers",
		object1(`{"type":"string","minLength":3,"maxLength":2}`):   "is above maxLength",
		object1(`{"type":"array","minItems":-1}`):                  "not a valid bound",
		object1(`{"type":"string","format":"date"}`):               "",
		object1(`{"type":"number","enum":[1,1.0]}`):                "twice",
		object1(`{"type":"null","$schema":"x"}`):                   "at the root",
		`{"oneOf":[` + branch("x") + `]}`:                          "",
		`{"oneOf":[` + branch("x") + `,` + branch("x") + `]}`:      "",
		`{"oneOf":[` + branch("x") + `,1]}`:                        "must be an object",
		`{"type":"object","oneOf":[` + branch("x") + `]}`:          "",
		`{"oneOf":[` + branch("x") + `,` + branch("y") + `]}`:      "",
		"\ufeff" + object1(`{"type":"null","default":1,"x-y":[]}`): "",
		object1(`{"type":["string","string"]}`):                    `at /properties/a: "type" must list different`,
		object1(`{"pattern":"("}`):                                 "no regular expression",
		object1(`{"if":true}`):                                     `"if" is not among`,
		object1(`{"multipleOf":0}`):                                "above 0",
		object1(`{"anyOf":[]}`):                                    "1 to 64",
		object1(`{"$ref":"#/$defs/B"}`):                            "no schema is there",
		object1(`{"$ref":"other.json#/a"}`):                        "no other document",
		object1(`{"$ref":"#/properties/a"}`):                       "leads back to itself",
		`{"type":"object","anyOf":[{"not":{"$ref":"#"}}]}`:         "leads back to itself",
		`{"anyOf":[{"type":"object"},{"type":"null"}]}`:            "the root must",
		deep: "nest more than",
	} {
		if _, err := ParseSchema([]byte(schema)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", schema, err, want)
		}
	}
}

func TestSchemaCheck(t *testing.T) {
	h := value.NewHeap(t.Context(), meter.Limits{})
	for _, c := range []struct{ schema, json, want string }{
		{`{"type":"object"}`, `{"x":1}`, ""},
		{`{"type":"object","properties":{}}`, `{"x":1}`, "additionalProperties@"},
		{`{"type":"object","additionalProperties":true}`, `{"x":1}`, ""},
		{object1(`{"type":"integer","enum":[5]}`), `{"a":5.0}`, ""},
		{object1(`{"type":"integer"}`), `{"a":5.5}`, "type@/a"},
		{object1(`{"type":"string","maxLength":1}`), "{\"a\":\"e\u0301\"}", ""},
		{object1(`{"type":"array","minItems":3,"items":{"type":"number","maximum":1}}`), `{"a":[1,1.5]}`, "minItems@/a maximum@/a/1"},
		{object1(`{"type":"array","items":{"type":"null"}}`), `{"a":[1,2,3,4]}`, "type@/a/0 type@/a/1 type@/a/2"},
		{`{"type":"object","properties":{"a/b":{"type":"null"},"c":{"type":"null"}},"required":["c"]}`, `{"a/b":1,"z":1}`, "required@ additionalProperties@ type@/a~1b"},

		// What a tool's schema says beyond the subset is the tool's to check.
		{object1(`{"type":["string","null"],"pattern":"^x","minLength":1}`), `{"a":null}`, ""},
		{object1(`{"type":["string","null"],"pattern":"^x","minLength":1}`), `{"a":""}`, "minLength@/a"},
		{object1(`{"anyOf":[{"type":"string"}],"minLength":5}`), `{"a":1}`, ""},
		{object1(`{"type":"string","format":"uri"}`), `{"a":"x"}`, ""},
		{object1(`true`), `{"a":[]}`, ""},
		{`{"type":"object","patternProperties":{"^x":{}},"additionalProperties":false}`, `{"x1":1}`, ""},
		{`{"type":"object","additionalProperties":{"type":"string"}}`, `{"x":"y"}`, ""},
	} {
		s, err := ToolSchema([]byte(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, v := range s.Check(h, parse(t, h, c.json, false), 3) {
			got = append(got, v.Keyword+"@"+v.Path.Pointer())
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s against %s: got %v, want %s", c.json, c.schema, got, c.want)
		}
	}
}

func randomJSON(r *rand.Rand, depth int) string {
	switch pick := r.IntN(6); {
	case depth == 0 || pick < 2:
		return []string{`"secret"`, `7357`, `7357.5`, `null`, `true`}[r.IntN(5)]
	case pick == 2:
		return "[" + randomJSON(r, depth-1) + "," + randomJSON(r, depth-1) + "]"
	}
	return fmt.Sprintf(`{%q:%s,"a":%s}`, []string{"b", "secret"}[r.IntN(2)], randomJSON(r, depth-1), randomJSON(r, depth-1))
}

func TestViolationsQuoteNothingSubmitted(t *testing.T) {
	h, r := value.NewHeap(t.Context(), meter.Limits{}), rand.New(rand.NewPCG(1, 2))
	s, err := ParseSchema([]byte(`{"type":"object","required":["b"],"properties":{"b":{"type":"string","enum":["x"],"format":"sha256","maxLength":2},
		"a":{"type":"array","items":{"type":"integer","maximum":3,"const":1}}}}`))
	if err != nil {
		t.Fatal(err)
	}
	typ, _ := ParseType("{a [:int], b {a :bool}}")
	for range 2000 {
		v := parse(t, h, randomJSON(r, 3), false)
		found := s.Check(h, v, 10)
		if broken := typ.Check(h, v); broken != nil {
			found = append(found, *broken)
		}
		for _, broken := range found {
			if said := fmt.Sprint(broken.Error(), broken.Keys); strings.Contains(said, "secret") || strings.Contains(said, "7357") {
				t.Fatalf("a violation quotes the value: %s", said)
			}
		}
	}
}

func TestChecksPayTheMeter(t *testing.T) {
	const levels = 40
	h := value.NewHeap(t.Context(), meter.Limits{Steps: 100_000})
	v := value.Int(1)
	for range levels {
		v = h.Pair(v, v)
	}
	typ, _ := ParseType(strings.Repeat("[", levels) + ":int" + strings.Repeat("]", levels))
	_ = typ.Check(h, v)
	if h.Err() == nil {
		t.Error("2^40 leaves were checked within the step limit")
	}
}
