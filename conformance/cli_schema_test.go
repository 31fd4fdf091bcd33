package conformance_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// A schemaSet holds the published JSON Schemas, by the name of their document.
type schemaSet map[string]*jsonschema.Schema

func loadSchemas(t *testing.T) schemaSet {
	paths, err := filepath.Glob("../schemas/*.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	set := schemaSet{}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".schema.json")
		if set[name], err = jsonschema.NewCompiler().Compile(path); err != nil {
			t.Fatal(err)
		}
	}
	return set
}

// checkSchemas holds the published schemas to what a command did: they accept
// the envelope it wrote and the documents it took, and refuse a manifest whose shape it refused.
func (s *stage) checkSchemas(args []string, exit int) {
	after := func(words ...string) string {
		if i := slices.IndexFunc(args, func(arg string) bool { return slices.Contains(words, arg) }); i >= 0 && i+1 < len(args) {
			return args[i+1]
		}
		return ""
	}
	expect := func(schema, name string, valid bool) []byte {
		data, err := os.ReadFile(filepath.Join(s.home, name))
		if err != nil {
			return nil // the flag was not given
		}
		doc, err := jsonschema.UnmarshalJSON(bytes.NewReader(bytes.TrimPrefix(data, []byte("\ufeff"))))
		s.must(err)
		if schema == "manifest" && members(data)["kind"] != nil {
			schema = "project"
		}
		if err := s.schemas[schema].Validate(doc); (err == nil) != valid {
			s.Fatalf("%s: want valid=%v by the %s schema, got %v", name, valid, schema, err)
		}
		return data
	}
	const noEnvelope = 74
	if exit == noEnvelope {
		return
	}
	manifest := after("run", "validate", "doctor", "materialize")
	failure := members(members(expect("envelope", after("--envelope"), true))["error"])
	switch code, path := unquoted(failure["code"]), unquoted(failure["path"]); {
	case exit == 0:
		expect("manifest", manifest, true)
		expect("descriptor", after("--component-override-descriptor"), true)
	case path == "null" || path == "/missions": // these may be about names that must agree, which no schema can say
	case code == "schema_violation" || code == "required_property_missing":
		expect("manifest", manifest, false)
	case code == "override_invalid":
		expect("descriptor", after("--component-override-descriptor"), false)
	}
}
