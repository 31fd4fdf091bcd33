// Package contract checks values against the two ways of stating a type: the
// signatures of components, and JSON Schema. A tool's schema is held to a small
// subset (schema.go), and a contract to all that zod and pydantic write (rules.go).
//
// Both are read into one tree of Types, which is what a model is shown. They
// are checked by different rules. A signature sees the language's own values,
// with flexible keys and no coercion; a schema sees a value that came from JSON.
//
// A check pays the meter as it goes. What it reports is drawn from the
// contract alone: a Violation holds no submitted value and no undeclared key,
// so it may go to a terminal or a model.
package contract

import (
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A kind is named as in JSON Schema, where it has a name there.
type kind string

const (
	anyKind  kind = "any"
	null     kind = "null"
	boolean  kind = "boolean"
	integer  kind = "integer"
	number   kind = "number"
	text     kind = "string"
	keyword  kind = "keyword"
	datetime kind = "datetime"
	array    kind = "array"
	object   kind = "object"
)

// A Type is a set of values. It is immutable.
type Type struct {
	kind     kind
	nullable bool
	written  string  // its text in a signature
	items    *Type   // of an array; nil for anything
	fields   []Field // of an object
	closed   bool    // an object admits no other key

	title, description string
	format             string
	enum               []value.Value
	constant           []value.Value // the one value, if there is a const
	bounds             [len(bounds)]value.Value
	rules              *rules // nil except in a contract
}

// Outline returns the name of t's kind, as JSON Schema would have it, and the parts of an array or an object.
func (t *Type) Outline() (name string, nullable bool, items *Type, fields []Field) {
	return string(t.kind), t.nullable, t.items, t.fields
}

// IsClosed reports whether t is an object that admits no key beyond its fields.
func (t *Type) IsClosed() bool { return t.closed }

// A Field is a key of an object, or a parameter of a function.
type Field struct {
	Name     string
	Required bool
	Type     *Type
}

// bounds lists the keywords that limit a number or a size: each low one, and then its high one.
var bounds = [...]struct {
	keyword, shown string
	of             kind
}{
	{"minimum", "minimum", number}, {"maximum", "maximum", number},
	{"minLength", "min_length", text}, {"maxLength", "max_length", text},
	{"minItems", "min_items", array}, {"maxItems", "max_items", array},
}

// A Segment is one step into a value: a declared name, "*" for any other, or else an index.
type Segment struct {
	Name  string
	Index int // -1 beside a name
}

// A Path leads to a part of a value. The empty one is the root.
type Path []Segment

// Pointer returns p as a JSON Pointer.
func (p Path) Pointer() string {
	var b strings.Builder
	for _, s := range p {
		b.WriteByte('/')
		if s.Index >= 0 {
			b.WriteString(strconv.Itoa(s.Index))
		}
		b.WriteString(strings.ReplaceAll(strings.ReplaceAll(s.Name, "~", "~0"), "/", "~1"))
	}
	return b.String()
}

// String returns p as "lines[1].qty", and the root as "$".
func (p Path) String() string {
	var b strings.Builder
	for i, s := range p {
		switch {
		case s.Index >= 0:
			b.WriteString("[" + strconv.Itoa(s.Index) + "]")
		case i > 0:
			b.WriteByte('.')
		}
		b.WriteString(s.Name)
	}
	if len(p) == 0 {
		return "$"
	}
	return b.String()
}

// Vector returns p as a vector of strings and integers.
func (p Path) Vector(h *value.Heap) value.Value {
	out, slots := h.MakeVector(len(p))
	for i := range slots {
		slots[i] = value.Int(int64(p[i].Index))
		if p[i].Index < 0 {
			slots[i] = value.FrozenString(p[i].Name)
		}
	}
	return out
}

// A Violation is one way in which a value breaks a contract.
type Violation struct {
	Path    Path
	Keyword string      // the schema keyword that is broken: "type", "required", "minLength"
	Bound   value.Value // what a numeric, length or count keyword asks for; else nil
	Problem string      // continues the path: "must be an integer, got string"

	// Keys is set on the first violation of an object's own keys.
	Keys *Keys
}

// Keys compares an object's keys with those that its schema declares.
type Keys struct {
	Allowed    []string // nil if the object is open
	Missing    []string
	Undeclared int
}

func (v *Violation) Error() string {
	if len(v.Path) == 0 {
		return "the value " + v.Problem
	}
	return v.Path.String() + " " + v.Problem
}
