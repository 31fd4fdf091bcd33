package mcp

import (
	"bytes"
	"maps"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Schemas made from Python's types put every record and enum behind $ref, and
// every optional value in anyOf. Left so, a model would be shown them as "any".

// References can multiply, so inlining stops at these bounds and leaves the rest to the server.
const (
	maxInlineBytes = 16 << 10
	maxInlineDepth = 12
)

// inline returns schema with its indirections written out, as far as that keeps its meaning.
// A reference that it follows joins at.refs, so that a recursive type is written out once.
func (a *adapter) inline(schema object, at *place) object {
	var members []object
	switch {
	case at.depth > maxInlineDepth:
	case schema["$ref"] != nil:
		var ref string
		if json.Unmarshal(schema["$ref"], &ref) != nil || slices.Contains(at.refs, ref) {
			break
		}
		var target object
		if raw := a.definitions[ref]; a.inlined+len(raw) <= maxInlineBytes && json.Unmarshal(raw, &target) == nil {
			a.inlined, at.refs = a.inlined+len(raw), append(slices.Clip(at.refs), ref)
			return replace(schema, "$ref", a.inline(target, at))
		}
	case json.Unmarshal(schema["allOf"], &members) == nil && len(members) == 1:
		return replace(schema, "allOf", a.inline(members[0], at))
	case json.Unmarshal(schema["anyOf"], &members) == nil && len(members) == 2:
		members = slices.DeleteFunc(members, func(m object) bool { return string(m["type"]) == `"null"` })
		if len(members) != 1 {
			break
		}
		if inner := a.inline(members[0], at); inner["type"].Kind() == '"' && inner["const"] == nil {
			return replace(schema, "anyOf", orNull(inner))
		}
	}
	return schema
}

// definitionsOf returns the named schemas of a root, each under the $ref that means it.
func definitionsOf(root jsontext.Value) object {
	var holder struct {
		New object `json:"$defs"`
		Old object `json:"definitions"`
	}
	_ = json.Unmarshal(root, &holder) // adapt judges bad ones
	all := object{}
	for prefix, named := range map[string]object{"#/$defs/": holder.New, "#/definitions/": holder.Old} {
		for name, schema := range named {
			all[prefix+name] = schema
		}
	}
	return all
}

// replace puts the keywords of inner in the place of outer's keyword, unless the two disagree on a rule.
func replace(outer object, keyword string, inner object) object {
	merged := object{}
	maps.Copy(merged, inner)
	for key, value := range outer {
		prose := key == "title" || key == "description" || key == "default"
		if key == keyword {
			continue
		} else if !prose && inner[key] != nil && !bytes.Equal(inner[key], value) {
			return outer
		}
		merged[key] = value
	}
	return merged
}

func orNull(schema object) object {
	schema["type"] = slices.Concat([]byte("["), schema["type"], []byte(`,"null"]`))
	var members []jsontext.Value
	if json.Unmarshal(schema["enum"], &members) == nil {
		schema["enum"], _ = json.Marshal(append(members, jsontext.Value("null"))) // values that were just decoded
	}
	return schema
}
