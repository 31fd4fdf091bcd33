package mcp

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/contract"
)

// A spelling gives arguments back the hyphens that the gate takes out of
// keywords. Without it, :dry-run could not pass a property named "dry-run".
type spelling struct {
	names   map[string]string    // as called → as the server has it
	members map[string]*spelling // by the server's name
	items   *spelling
	hyphens bool // a property has one, whether or not it is listed so
}

// respell lists schema's properties with _ for -, and remembers how. It leaves
// a name alone where the server could take the underscored one for a key of its own.
func (sp *spelling) respell(schema object) error {
	var properties object
	var required, hyphenated []string
	_ = json.Unmarshal(schema["properties"], &properties) // absent, or checked by adaptNamed
	_ = json.Unmarshal(schema["required"], &required)     // the gate judges a bad one
	alike := map[string]int{}
	for name := range properties {
		alike[underscored(name)]++
	}
	sp.names = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		called := underscored(name)
		if called == name {
			continue
		}
		sp.hyphens = true
		if alike[called] > 1 || allowsOthers(schema) {
			continue
		}
		sp.names[called] = name
		hyphenated = append(hyphenated, name)
		properties[called] = properties[name]
		delete(properties, name)
	}
	if hyphenated == nil {
		return nil
	}
	for i, name := range required {
		if slices.Contains(hyphenated, name) {
			required[i] = underscored(name)
		}
	}
	if required != nil {
		schema["required"], _ = json.Marshal(required) // strings that were just decoded
	}
	schema[contract.Hyphenated], _ = json.Marshal(hyphenated) // likewise
	var err error
	schema["properties"], err = json.Marshal(properties)
	return err
}

func underscored(name string) string { return strings.ReplaceAll(name, "-", "_") }

// allowsOthers reports whether an object says that it takes keys beyond its properties.
func allowsOthers(schema object) bool {
	allows := func(keyword string) bool { return schema[keyword] != nil && schema[keyword].Kind() != 'f' }
	return allows("additionalProperties") || allows("patternProperties") || allows("unevaluatedProperties")
}

// restore returns the arguments as the server spells them, in the order that they were written.
func (sp *spelling) restore(raw []byte) ([]byte, error) {
	if sp == nil {
		return raw, nil
	}
	var out bytes.Buffer
	err := sp.copyValue(jsontext.NewEncoder(&out), jsontext.NewDecoder(bytes.NewBuffer(raw)))
	return bytes.TrimSpace(out.Bytes()), err
}

func (sp *spelling) copyValue(enc *jsontext.Encoder, dec *jsontext.Decoder) error {
	kind := dec.PeekKind()
	if sp == nil || kind != '[' && kind != '{' {
		whole, err := dec.ReadValue()
		return cmp.Or(err, enc.WriteValue(whole))
	}
	err := copyToken(enc, dec)
	for err == nil && dec.PeekKind() != ']' && dec.PeekKind() != '}' {
		if kind == '[' {
			err = sp.items.copyValue(enc, dec)
		} else {
			err = sp.copyMember(enc, dec)
		}
	}
	return cmp.Or(err, copyToken(enc, dec))
}

func (sp *spelling) copyMember(enc *jsontext.Encoder, dec *jsontext.Decoder) error {
	called, err := dec.ReadToken()
	if err != nil {
		return err
	}
	name := cmp.Or(sp.names[called.String()], called.String())
	return cmp.Or(enc.WriteToken(jsontext.String(name)), sp.members[name].copyValue(enc, dec))
}

func copyToken(enc *jsontext.Encoder, dec *jsontext.Decoder) error {
	token, err := dec.ReadToken()
	if err != nil {
		return err
	}
	return enc.WriteToken(token)
}
