package catalog

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// A schema is a part of a JSON Schema, read only to be shown. So unlike a contract it has defaults, references and unions.
type schema struct {
	words, root map[string]any
}

func readSchema(m *meter.Meter, text []byte) (schema, error) {
	if m.Step(8+len(text)) != nil || m.Alloc(256+4*len(text)) != nil {
		return schema{}, m.Err()
	}
	var root map[string]any
	_ = json.Unmarshal(text, &root) // what is not an object says nothing
	return schema{root: root}.part(root), nil
}

// part returns a schema inside s, with the keywords of what it refers to.
func (s schema) part(v any) schema {
	const hops = 4
	words, _ := v.(map[string]any)
	for range hops {
		var target any
		if ref, _ := words["$ref"].(string); strings.HasPrefix(ref, "#") {
			target = s.at(ref)
		} else if all, _ := words["allOf"].([]any); len(all) == 1 {
			target = all[0]
		}
		merged, found := target.(map[string]any)
		if !found {
			break
		}
		merged = maps.Clone(merged)
		for _, own := range [...]string{"description", "default"} {
			if v, has := words[own]; has {
				merged[own] = v
			}
		}
		words = merged
	}
	return schema{words, s.root}
}

func (s schema) at(ref string) (v any) {
	v = s.root
	for _, key := range strings.Split(ref, "/")[1:] {
		object, _ := v.(map[string]any)
		v = object[key]
	}
	return v
}

func (s schema) list(keyword string) []any {
	items, _ := s.words[keyword].([]any)
	return items
}

func (s schema) choices() []any { return slices.Concat(s.list("anyOf"), s.list("oneOf")) }

type field struct {
	schema
	name     string
	required bool
}

// fields returns the properties of an object, the required ones first.
func (s schema) fields() []field {
	properties, _ := s.words["properties"].(map[string]any)
	isRequired := map[string]bool{}
	for _, name := range s.list("required") {
		if name, ok := name.(string); ok {
			isRequired[name] = true
		}
	}
	var required, optional []field
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		if f := (field{s.part(properties[name]), name, isRequired[name]}); f.required {
			required = append(required, f)
		} else {
			optional = append(optional, f)
		}
	}
	return append(required, optional...)
}

// key returns f's name as a program writes it. In a keyword a - would be sent as _.
func (f field) key() string {
	for _, c := range []byte(f.name) {
		if c >= 0x80 || !inWord(c) && c != '_' {
			return strconv.Quote(value.Clip(f.name, 80))
		}
	}
	return ":" + value.Clip(f.name, 80)
}

// typeText names the type of s, and returns the objects in it that have fields to show.
func (s schema) typeText(depth int) (text string, objects []schema) {
	const deepest, mostChoices, mostValues = 3, 8, 40
	var names []string
	add := func(prefix string, inner schema) {
		text, more := inner.typeText(depth + 1)
		names, objects = append(names, prefix+text), append(objects, more...)
	}
	values, choices, kinds := s.list("enum"), s.choices(), s.list("type")
	if constant, has := s.words["const"]; has {
		values = []any{constant}
	}
	if kinds == nil {
		kinds = []any{s.words["type"]}
	}
	if s.words["properties"] != nil {
		objects = append(objects, s)
	}
	switch {
	case depth > deepest:
		return "any", nil
	case values != nil:
		for _, v := range values[:min(len(values), mostValues)] {
			names = append(names, literal(v))
		}
	case len(choices) > 0 && objects == nil:
		for _, choice := range choices[:min(len(choices), mostChoices)] {
			add("", s.part(choice))
		}
	default:
		for _, kind := range kinds[:min(len(kinds), mostChoices)] {
			switch name, _ := kind.(string); {
			case name == "array" && s.words["items"] != nil:
				add("vector of ", s.part(s.words["items"]))
			case name == "" && objects != nil:
				names = append(names, "map")
			default:
				names = append(names, kindName(name))
			}
		}
	}
	if len(values) > mostValues || len(choices) > mostChoices {
		names = append(names, "…")
	}
	if names = slices.Compact(names); len(names) > 1 && depth > 0 {
		return "(" + strings.Join(names, " or ") + ")", objects
	}
	return strings.Join(names, " or "), objects
}

// kindName returns the language's name for one of JSON's.
func kindName(name string) string {
	switch name {
	case "":
		return "any"
	case "object":
		return "map"
	case "array":
		return "vector"
	case "null":
		return "nil"
	}
	return value.Clip(name, 20)
}

// literal writes a value of a schema as JSON, which a program can all but paste.
func literal(v any) string {
	if v == nil {
		return "nil"
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(v) // it was read from JSON
	return value.Clip(strings.TrimSpace(b.String()), 200)
}
