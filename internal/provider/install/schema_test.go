package install

import (
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ptc/ptc/internal/config/limits"
)

const schemaPath = "../../../schemas/host.schema.json"

func TestSchemaAgreesWithLoad(t *testing.T) {
	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	validate := func(text string) error {
		v, err := jsonschema.UnmarshalJSON(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		return schema.Validate(v)
	}
	for _, row := range offSchema() {
		if validate(row.text) == nil {
			t.Errorf("the schema accepts %s", row.text)
		}
	}
	full, err := os.ReadFile("testdata/full.json")
	if err != nil {
		t.Fatal(err)
	}
	load(t, string(full))
	if err := validate(string(full)); err != nil {
		t.Error(err)
	}
}

func TestSchemaHasEverySourceAndLimit(t *testing.T) {
	type object struct{ Properties map[string]json.RawMessage }
	var schema struct {
		Properties struct {
			Install json.RawMessage
			Limits  object
		}
		Defs map[string]object `json:"$defs"`
	}
	text, err := os.ReadFile(schemaPath)
	if err == nil {
		err = json.Unmarshal(text, &schema)
	}
	if err != nil {
		t.Fatal(err)
	}
	same := func(what string, got object, want []string) {
		slices.Sort(want)
		if keys := slices.Sorted(maps.Keys(got.Properties)); !slices.Equal(keys, want) {
			t.Errorf("the schema gives %s the keys %v, want %v", what, keys, want)
		}
	}
	for _, s := range sources() {
		var found string
		for name, def := range schema.Defs {
			if strings.Contains(string(def.Properties["source"]), `"`+s.name+`"`) {
				found = name
			}
		}
		same(s.name, schema.Defs[found], s.allKeys())
		wantJSON(t, schema.Properties.Install, `/`+found+`"`)
	}
	var names []string
	for l := range limits.All() {
		names = append(names, l.String())
	}
	same("limits", schema.Properties.Limits, names)
}
