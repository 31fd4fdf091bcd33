package mcp

import (
	"fmt"
	"strings"
	"testing"
)

func TestAdaptSchema(t *testing.T) {
	const closed = `"additionalProperties":false`
	for _, row := range [][2]string{
		{`{"$schema":"s","type":"object","x-a":1}`, `{"additionalProperties":true,"type":"object"}`},
		{`{"type":"object","additionalProperties":true}`, `{"additionalProperties":true,"type":"object"}`},
		{`{"properties":{"default":{"default":1},"x_a":true}}`, `{` + closed + `,"properties":{"default":{},"x_a":true}}`},
		{`{"items":{"properties":{"a-b":{}},"required":["a-b"]}}`, `{"items":{` + closed + `,"properties":{"a_b":{}},"required":["a_b"],"x-hyphenated":["a-b"]},"x-hyphenated":[]}`},
		{`{"type":"object","allOf":[{"properties":{"a":{}}},{}]}`, `{"allOf":[{"properties":{"a":{}}},{}],"type":"object"}`},
		{`{"items":{"type":"object"}}`, `{"items":{"additionalProperties":true,"type":"object"}}`},
		{`{"$ref":"#/$defs/a","title":"T","$defs":{"a":{"title":"A","enum":[1]}}}`, `{"$defs":{"a":{"enum":[1],"title":"A"}},"enum":[1],"title":"T"}`},
		{`{"allOf":[{"$ref":"#/definitions/a"}],"definitions":{"a":{"const":1}}}`, `{"const":1,"definitions":{"a":{"const":1}}}`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"items":{"$ref":"#/$defs/a"}}}}`, `{"$defs":{"a":{"items":{"$ref":"#/$defs/a"}}},"items":{"$ref":"#/$defs/a"}}`},
		{`{"$ref":"#/$defs/a","$defs":{"a":{"$ref":"#/$defs/a"}}}`, `{"$defs":{"a":{"$ref":"#/$defs/a"}},"$ref":"#/$defs/a"}`},
		{`{"$ref":"#/$defs/a","maximum":1,"$defs":{"a":{"maximum":2}}}`, `{"$defs":{"a":{"maximum":2}},"$ref":"#/$defs/a","maximum":1}`},
		{`{"$ref":"other.json"}`, `{"$ref":"other.json"}`},
		{`{"anyOf":[{"type":"null"},{"type":"string","enum":["a"]}],"default":null}`, `{"enum":["a",null],"type":["string","null"]}`},
		{`{"anyOf":[{"type":"null"},{"const":1}]}`, `{"anyOf":[{"type":"null"},{"const":1}]}`},
		{`{"anyOf":[{"type":"integer"},{"type":"string"}]}`, `{"anyOf":[{"type":"integer"},{"type":"string"}]}`},
		{`{"properties":{"a-b":{},"a_b":{}}}`, `{` + closed + `,"properties":{"a-b":{},"a_b":{}},"x-hyphenated":[]}`},
		{`{"properties":{"a-b":{}},"patternProperties":{"_":{}}}`, `{"patternProperties":{"_":{}},"properties":{"a-b":{}},"x-hyphenated":[]}`},
		{`{"properties":{"a":1}}`, `"/a" is not a schema`},
		{`[]`, "it is not an object"},
		{strings.Repeat(`{"items":`, 40) + "{}" + strings.Repeat("}", 40), "it nests deeper than 32"},
	} {
		got, err := adaptSchema([]byte(row[0]), policy{close: true, respell: true})
		if err != nil {
			got.schema = []byte(err.Error())
		}
		equal(t, string(got.schema), row[1])
	}
}

// Written out in full, this schema would have 9^12 leaves.
func TestInliningIsBoundedAndRepeatable(t *testing.T) {
	var definitions []string
	for level := range 12 {
		var properties []string
		for i := range 9 {
			properties = append(properties, fmt.Sprintf(`"p%d":{"$ref":"#/$defs/d%d"}`, i, level+1))
		}
		definitions = append(definitions, fmt.Sprintf(`"d%d":{"properties":{%s}}`, level, strings.Join(properties, ",")))
	}
	schema := []byte(`{"$ref":"#/$defs/d0","$defs":{` + strings.Join(definitions, ",") + `}}`)
	first, err := adaptSchema(schema, policy{})
	if n := len(first.schema); err != nil || n < maxInlineBytes/2 || n > 2*maxInlineBytes {
		t.Fatalf("%d bytes: %v", n, err)
	}
	second, _ := adaptSchema(schema, policy{})
	equal(t, string(second.schema), string(first.schema))
}

func TestRestoreSpelling(t *testing.T) {
	schema, err := adaptSchema([]byte(`{"properties":{"to-do":{"items":{"properties":{"due-by":{}}}}}}`), policy{close: true, respell: true})
	if err != nil {
		t.Fatal(err)
	}
	got, err := schema.spelling.restore([]byte(`{"to_do":[{"due_by":"a_b"},7],"my_own":1.0}`))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, string(got), `{"to-do":[{"due-by":"a_b"},7],"my_own":1.0}`)
}
