package mcp

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/contract"
)

// Each level of a schema is copied as it is adapted, and each property has its path spelled out.
const (
	maxSchemaDepth = 32
	maxSchemaBytes = 512 << 10
	maxPathBytes   = 2048
)

// An object is one level of a JSON object, with its members' text untouched.
type object = map[string]jsontext.Value

// adapted is a server's schema, made fit for the gate and the prompt.
type adapted struct {
	schema   []byte
	spelling *spelling // nil if no property has a hyphen
	headers  []byte    // which properties are also sent as HTTP headers; nil if none
}

// A policy says how a schema is adapted, beyond losing what is of no use to us.
type policy struct {
	close    bool // an object that lists its properties admits no others, unless it says so
	respell  bool // properties are named as the gate will name them
	defaults bool // are kept
}

func adaptSchema(raw jsontext.Value, p policy) (adapted, error) {
	if raw.Kind() != '{' {
		return adapted{}, errors.New("it is not an object")
	}
	if len(raw) > maxSchemaBytes {
		return adapted{}, fmt.Errorf("it is over %d bytes", maxSchemaBytes)
	}
	a := adapter{policy: p, definitions: definitionsOf(raw), headers: object{}}
	schema, spelling, err := a.adapt(raw, place{shown: true, whole: true})
	if err != nil {
		return adapted{}, err
	}
	out := adapted{spelling: spelling}
	if len(a.headers) > 0 {
		out.headers, _ = json.Marshal(a.headers, json.Deterministic(true)) // values that were just decoded
	}
	out.schema, err = canon.JSON(schema)
	return out, err
}

type adapter struct {
	policy
	definitions object
	inlined     int    // bytes
	headers     object // a property's path → its x-mcp-header
}

// A place is where a schema stands in the one around it.
type place struct {
	path  string
	depth int
	whole bool     // it alone describes its value, so closing it refuses nothing that a sibling allows
	shown bool     // it is reached from the root by properties and items only
	refs  []string // those that were followed to it
}

func (p place) inside(step string, whole bool) place {
	return place{path: p.path + "/" + step, depth: p.depth + 1, whole: whole, shown: p.shown && whole, refs: p.refs}
}

func (a *adapter) adapt(raw jsontext.Value, at place) (jsontext.Value, *spelling, error) {
	if raw.Kind() == 't' || raw.Kind() == 'f' {
		return raw, nil, nil
	}
	if at.depth > maxSchemaDepth {
		return nil, nil, fmt.Errorf("it nests deeper than %d", maxSchemaDepth)
	}
	if len(at.path) > maxPathBytes {
		return nil, nil, fmt.Errorf("the names that lead to %.64q are over %d bytes", at.path, maxPathBytes)
	}
	var schema object
	if raw.Kind() != '{' || json.Unmarshal(raw, &schema) != nil {
		return nil, nil, fmt.Errorf("%.128q is not a schema", at.path)
	}
	if at.shown {
		schema = a.inline(schema, &at)
	}
	if header, ok := schema["x-mcp-header"]; ok {
		a.headers[at.path] = header
	}
	var sp spelling
	undecided := at.whole && (schema["properties"] != nil || bytes.Contains(schema["type"], []byte(`"object"`)))
	for _, key := range slices.Sorted(maps.Keys(schema)) { // in order, since inlining has a budget
		var err error
		value := schema[key]
		switch key {
		case "default":
			if !a.defaults {
				delete(schema, key)
			}
		case "$schema":
			delete(schema, key)
		case "properties":
			schema[key], sp.members, err = a.adaptNamed(value, at, true)
		case "items":
			schema[key], sp.items, err = a.adaptSome(value, at.inside(key, value.Kind() != '['))
		case "$defs", "definitions":
			schema[key], _, err = a.adaptNamed(value, at, false)
		case "prefixItems", "contains", "propertyNames", "not":
			schema[key], _, err = a.adaptSome(value, at.inside(key, false))
		// The rest admit properties that "properties" does not name.
		case "additionalProperties", "unevaluatedProperties", "allOf", "anyOf", "oneOf", "if", "then", "else":
			undecided = false
			schema[key], _, err = a.adaptSome(value, at.inside(key, false))
		case "patternProperties", "dependentSchemas":
			undecided = false
			schema[key], _, err = a.adaptNamed(value, at, false)
		case "$ref":
			undecided = false
		default:
			if strings.HasPrefix(key, "x-") {
				delete(schema, key)
			}
		}
		if err != nil {
			return nil, nil, err
		}
	}
	if undecided {
		// An object that lists nothing is a free-form map. Closed, it could only be empty.
		closed := a.close && schema["properties"] != nil
		schema["additionalProperties"] = strconv.AppendBool(nil, !closed)
	}
	if at.shown && a.respell {
		if err := sp.respell(schema); err != nil {
			return nil, nil, err
		}
	}
	if !sp.hyphens && len(sp.members) == 0 && sp.items == nil {
		out, err := json.Marshal(schema)
		return out, nil, err
	}
	if at.depth == 0 && schema[contract.Hyphenated] == nil {
		schema[contract.Hyphenated] = jsontext.Value("[]") // so that the gate does not guess
	}
	out, err := json.Marshal(schema)
	return out, &sp, err
}

// adaptSome adapts a schema, or a list of them.
func (a *adapter) adaptSome(raw jsontext.Value, at place) (jsontext.Value, *spelling, error) {
	var list []jsontext.Value
	if raw.Kind() != '[' || json.Unmarshal(raw, &list) != nil {
		return a.adapt(raw, at)
	}
	for i := range list {
		var err error
		if list[i], _, err = a.adapt(list[i], at.inside(fmt.Sprint(i), false)); err != nil {
			return nil, nil, err
		}
	}
	out, err := json.Marshal(list)
	return out, nil, err
}

// adaptNamed adapts an object whose keys are names, not keywords.
func (a *adapter) adaptNamed(raw jsontext.Value, at place, whole bool) (jsontext.Value, map[string]*spelling, error) {
	var named object
	if json.Unmarshal(raw, &named) != nil {
		return nil, nil, fmt.Errorf("%.128q does not name its members in an object", at.path)
	}
	spellings := map[string]*spelling{}
	for _, name := range slices.Sorted(maps.Keys(named)) {
		schema, sp, err := a.adapt(named[name], at.inside(name, whole))
		if err != nil {
			return nil, nil, err
		}
		named[name] = schema
		if sp != nil {
			spellings[name] = sp
		}
	}
	out, err := json.Marshal(named)
	return out, spellings, err
}
