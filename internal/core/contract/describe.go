package contract

import (
	"math"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

// ToolSignature returns the signature of a tool with these schemas, either of which may be nil.
func ToolSignature(input, output *Schema) *Signature {
	arguments, returns := &Type{kind: object}, &Type{kind: anyKind, nullable: true}
	if input != nil {
		arguments = input.root
	}
	if output != nil {
		returns = output.root
	}
	return &Signature{Params: []Field{{Name: "arguments", Required: true, Type: arguments}}, Returns: returns}
}

// Fields returns the declared keys of an object.
func (t *Type) Fields() []Field { return t.fields }

// Describe returns s as the JSON that a model context holds.
func (s *Signature) Describe() []byte {
	return canon.Object(
		canon.Raw("parameters", canon.Array(s.Params, func(f Field) []byte {
			return canon.Object(canon.Text("name", f.Name), canon.Raw("type", f.Type.Describe()))
		})),
		canon.Raw("returns", s.Returns.Describe()))
}

// Describe returns t as the JSON that a model context holds.
func (t *Type) Describe() []byte {
	name := string(t.kind)
	if t.kind == null {
		name = "nil"
	}
	members := []canon.Member{
		canon.Text("kind", name), canon.Bool("nullable", t.nullable),
		canon.Some("title", t.title), canon.Some("description", t.description), canon.Some("format", t.format),
		canon.Raw("enum", canon.Array(t.enum, literal)).If(t.enum != nil),
	}
	for _, constant := range t.constant {
		members = append(members, canon.Raw("const", literal(constant)))
	}
	for i, bound := range &t.bounds {
		if !bound.IsNil() {
			members = append(members, canon.Raw(bounds[i].shown, literal(bound)))
		}
	}
	switch {
	case t.kind == array && t.items == nil:
		members = append(members, canon.Raw("items", (&Type{kind: anyKind, nullable: true}).Describe()))
	case t.kind == array:
		members = append(members, canon.Raw("items", t.items.Describe()))
	case t.kind == object:
		members = append(members, canon.Bool("closed", t.closed), canon.Raw("fields", canon.Array(t.fields, func(f Field) []byte {
			return canon.Object(canon.Text("name", f.Name), canon.Bool("required", f.Required), canon.Raw("type", f.Type.Describe()))
		})))
	}
	return canon.Object(members...)
}

// literal writes a value of a schema again. It was read from JSON, so that cannot fail.
func literal(v value.Value) []byte {
	json, _ := codec.AppendCanonical(value.ScratchHeap(), nil, v, codec.Reply, math.MaxInt32)
	return json
}

// TypeOf returns the type of a value from JSON. It says nothing of what is inside, where even a key is data.
func TypeOf(v value.Value) *Type { return &Type{kind: kind(JSONKind(v))} }
