package mcp

import (
	"strings"
	"testing"
)

func TestAdaptSchema(t *testing.T) {
	const closed = `"additionalProperties":false`
	for _, row := range [][2]string{
		{`{"$schema":"s","type":"object","x-a":1}`, `{` + closed + `,"type":"object"}`},
		{`{"type":"object","additionalProperties":true}`, `{"additionalProperties":true,"type":"object"}`},
		{`{"properties":{"default":{"default":1},"x_a":true}}`, `{` + closed + `,"properties":{"default":{},"x_a":true}}`},
		{`{"items":{"properties":{"a-b":{}},"required":["a-b"]}}`, `{"items":{` + closed + `,"properties":{"a_b":{}},"required":["a_b"]}}`},
		{`{"type":"object","allOf":[{"properties":{"a":{}}}]}`, `{"allOf":[{"properties":{"a":{}}}],"type":"object"}`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"pattern":"x"}}}`, `{"$defs":{"a":{"pattern":"x"}},"$ref":"#/$defs/a"}`},
		{`{"properties":{"a-b":{},"a_b":{}}}`, `a program cannot tell the property "a-b" from another that differs only in - and _`},
		{`{"properties":{"a":1}}`, `"/a" is not a schema`},
		{`[]`, "it is not an object"},
		{strings.Repeat(`{"items":`, 40) + "{}" + strings.Repeat("}", 40), "it nests deeper than 32"},
	} {
		got, err := adaptSchema([]byte(row[0]), true)
		if err != nil {
			got.schema = []byte(err.Error())
		}
		equal(t, string(got.schema), row[1])
	}
}

func TestRestoreSpelling(t *testing.T) {
	schema, err := adaptSchema([]byte(`{"properties":{"to-do":{"items":{"properties":{"due-by":{}}}}}}`), true)
	if err != nil {
		t.Fatal(err)
	}
	got, err := schema.spelling.restore([]byte(`{"to_do":[{"due_by":"a_b"},7],"my_own":1.0}`))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, string(got), `{"my_own":1.0,"to-do":[{"due-by":"a_b"},7]}`)
}
