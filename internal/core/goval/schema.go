package goval

import (
	"reflect"
	"slices"

	"github.com/ptc/ptc/internal/core/canon"
)

// Schema returns the JSON Schema of what a program gets for a Go type. Where that is no JSON, "x-ptc" says what it is.
func Schema(t reflect.Type) []byte {
	return canon.Ordered((&schemaWriter{left: mostSchemas}).members(t)...)
}

// ArgumentSchema returns the JSON Schema of what a program may give for a Go type.
func ArgumentSchema(t reflect.Type) []byte {
	return canon.Ordered((&schemaWriter{left: mostSchemas, isArgument: true}).members(t)...)
}

// mostSchemas bounds the parts of one schema. Types that refer to each other can spell a great many, and the rest are "any".
const mostSchemas = 5000

type schemaWriter struct {
	isArgument bool
	left       int
	outer      []reflect.Type
}

func (w *schemaWriter) members(t reflect.Type) []canon.Member {
	isNullable := false
	for n := 0; t.Kind() == reflect.Pointer && n < watchDepth; n++ {
		t, isNullable = t.Elem(), true
	}
	w.left--
	if w.left < 0 || slices.Contains(w.outer, t) {
		return nil
	}
	w.outer = append(w.outer, t)
	name, members := w.describe(t)
	w.outer = w.outer[:len(w.outer)-1]
	switch {
	case name == "":
		return members
	case isNullable || t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		return slices.Insert(members, 0, canon.Raw("type", []byte(`["`+name+`","null"]`)))
	}
	return slices.Insert(members, 0, canon.Text("type", name))
}

// describe returns the JSON type of t, or "" for any, and what else there is to say.
func (w *schemaWriter) describe(t reflect.Type) (name string, members []canon.Member) {
	p := planOf(t)
	switch {
	case p.method == asTime && w.isArgument:
		return "", []canon.Member{canon.Text("title", "an Instant, or its text")}
	case p.method == asTime:
		return "", []canon.Member{canon.Text("title", "an Instant"), canon.Text("x-ptc", "instant")}
	case p.isDecimal && w.isArgument:
		return "", []canon.Member{canon.Text("title", "a decimal, or its text")}
	case p.isDecimal:
		return "", []canon.Member{canon.Text("title", "a decimal"), canon.Text("x-ptc", "decimal")}
	case p.method == asBigInt:
		return "integer", nil
	case p.method == asBytes && !w.isArgument:
		return "string", []canon.Member{canon.Text("title", "Base64")}
	case p.method == asText && p.addressed != asJSON && !w.isArgument:
		return "string", nil
	case p.method != byKind || p.addressed != byKind || p.unmarshals && w.isArgument:
		return "", nil
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Bool:
		return "boolean", nil
	case t.Kind() == reflect.String:
		return "string", nil
	case zero.CanInt() || zero.CanUint():
		return "integer", nil
	case zero.CanFloat():
		return "number", nil
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return "array", []canon.Member{canon.Raw("items", canon.Ordered(w.members(t.Elem())...))}
	case t.Kind() == reflect.Map:
		return "object", []canon.Member{
			canon.Raw("additionalProperties", canon.Ordered(w.members(t.Elem())...)),
			canon.Text("x-ptc", "integer-keys").If(hasIntegerKeys(t)),
		}
	case t.Kind() == reflect.Struct:
		return "object", w.structure(p)
	}
	return "", nil
}

func (w *schemaWriter) structure(p *plan) []canon.Member {
	var properties []canon.Member
	var required []string
	for _, f := range p.fields {
		var members []canon.Member
		if !f.quoted {
			members = w.members(f.typ)
		}
		properties = append(properties, canon.Raw(f.name, canon.Ordered(append(members, canon.Some("description", f.doc))...)))
		if w.isArgument && !f.isOptional || !w.isArgument && !f.mayBeAbsent {
			required = append(required, f.name)
		}
	}
	return []canon.Member{
		canon.Raw("properties", canon.Ordered(properties...)),
		canon.Raw("required", canon.Array(required, func(name string) []byte { return canon.AppendString(nil, name) })),
		canon.Bool("additionalProperties", false),
	}
}
