package contract

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// zod 4 and pydantic 2 wrote these schemas, and judged the values.
func TestGeneratedSchemas(t *testing.T) {
	lines, err := os.ReadFile("testdata/generated.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	h := value.NewHeap(t.Context(), meter.Limits{})
	for line := range bytes.Lines(lines) {
		var c struct {
			Name      string
			Schema    json.RawMessage
			Good, Bad []json.RawMessage
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		s, err := ParseSchema(c.Schema)
		if err != nil {
			t.Errorf("%s: %v", c.Name, err)
			continue
		}
		for i, text := range append(c.Good, c.Bad...) {
			if _, broken, err := s.CheckJSON(h, text, 3); err != nil || (broken == nil) != (i < len(c.Good)) {
				t.Errorf("%s: %s gave %v, %v", c.Name, text, broken, err)
			}
		}
	}
}

func TestRulesNameThePlaceAndNoValue(t *testing.T) {
	h := value.NewHeap(t.Context(), meter.Limits{})
	for _, c := range []struct{ schema, json, want string }{
		{`{"type":["integer","null"]}`, `"secret"`, "a must be of type integer or null, got string"},
		{`{"type":["string","null"],"enum":["x"]}`, `null`, `a must be one of "x"`},
		{`{"anyOf":[{"type":"integer"},{"type":"null"}]}`, `"secret"`, "a must be of type integer or null, got string"},
		{`{"anyOf":[{"type":"string","pattern":"^x"},{"type":"null"}]}`, `"secret"`, "a must match ^x"},
		{`{"anyOf":[{"maxLength":1},{"minLength":9}]}`, `"secret"`, "a fits none of the 2 schemas of its anyOf"},
		{`{"oneOf":[{"type":"integer"},{"type":"number"}]}`, `7357`, "a fits more than one schema of its oneOf"},
		{`{"type":"object","additionalProperties":{"exclusiveMaximum":1}}`, `{"secret":7357}`, "a.* breaks its exclusiveMaximum of 1"},
		{`{"type":"object","propertyNames":{"maxLength":1}}`, `{"secret":1}`, "a has a key that its propertyNames does not allow"},
		{`{"uniqueItems":true}`, `[{"secret":1},{"secret":1.0}]`, "a has an item twice"},
		{`{"uniqueItems":true}`, `[[1,[2]],[[1],2],"1",1,{"a":1},["a",1]]`, ""},
		{`{"pattern":"^[\\w-.]+[^\\d\\W]\\u{41}$"}`, `"a-.bA"`, ""},
		{`{"pattern":"[^\\d\\W]"}`, `"7-"`, `a must match [^\d\W]`},
		{`{"$ref":"#"}`, `{"a":{"a":7357}}`, "a.a.a must be of type object, got integer"},
		{`{"type":"string","format":"date-time"}`, `"secret"`, ""},
	} {
		s, err := ParseSchema([]byte(object1(c.schema)))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		for _, v := range s.Check(h, parse(t, h, `{"a":`+c.json+`}`, false), 3) {
			got += v.Error()
		}
		if got != c.want {
			t.Errorf("%s against %s: got %q, want %q", c.json, c.schema, got, c.want)
		}
	}
}

func TestRulesPayTheMeter(t *testing.T) {
	branch := func(more string) string { return `{"type":"object","properties":{"a":{"$ref":"#"}` + more + `}}` }
	nested := func(n int, rest string) string { return strings.Repeat(`{"a":`, n) + "1" + strings.Repeat(rest+"}", n) }
	var doubling []string
	for i := range 6 {
		doubling = append(doubling, fmt.Sprintf(`"d%d":{"allOf":[%strue]}`, i, strings.Repeat(fmt.Sprintf(`{"$ref":"#/$defs/d%d"},`, i+1), 60)))
	}
	for _, c := range []struct {
		schema, json string
		trips        bool
	}{
		{`{"anyOf":[` + branch("") + `,` + branch("") + `]}`, nested(60, ""), true},
		{`{"anyOf":[` + branch(`,"k":{"const":1}`) + `,` + branch(`,"k":{"const":2}`) + `]}`, nested(60, `,"k":2`), false},
		{branch(""), nested(9000, ""), true},
		{`{"type":"object","$ref":"#/$defs/d0","$defs":{"d6":true,` + strings.Join(doubling, ",") + `}}`, `{}`, true},
		{object1(`{"pattern":"^(a*)*\\1b$"}`), `{"a":"` + strings.Repeat("a", 60) + `"}`, true},
	} {
		s, err := ParseSchema([]byte(c.schema))
		if err != nil {
			t.Fatal(err)
		}
		if _, _, err := s.CheckJSON(value.NewHeap(t.Context(), meter.Limits{Steps: 1_000_000}), []byte(c.json), 1); (err != nil) != c.trips {
			t.Errorf("%.200s: %v", c.schema, err)
		}
	}
}
