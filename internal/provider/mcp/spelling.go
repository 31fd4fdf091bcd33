package mcp

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A spelling gives arguments back the hyphens that the gate takes out of
// keywords. Without it, :dry-run could not pass a property named "dry-run".
type spelling struct {
	names   map[string]string    // as called → as the server has it
	members map[string]*spelling // by the server's name
	items   *spelling
}

// respell renames schema's properties as the gate will, and remembers how.
func (sp *spelling) respell(schema object) error {
	var properties object
	var required []string
	_ = json.Unmarshal(schema["properties"], &properties) // absent, or checked by adaptNamed
	_ = json.Unmarshal(schema["required"], &required)     // the gate judges a bad one
	sp.names = map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		called := strings.ReplaceAll(name, "-", "_")
		if called == name {
			continue
		}
		if properties[called] != nil {
			return fmt.Errorf("a program cannot tell the property %.64q from another that differs only in - and _", name)
		}
		sp.names[called], properties[called] = name, properties[name]
		delete(properties, name)
	}
	if len(sp.names) == 0 {
		return nil
	}
	for i, name := range required {
		required[i] = strings.ReplaceAll(name, "-", "_")
	}
	if required != nil {
		schema["required"], _ = json.Marshal(required) // strings that were just decoded
	}
	var err error
	schema["properties"], err = json.Marshal(properties)
	return err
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
