package contract

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// The bounds of the subset.
const (
	maxSchemaDepth = 16
	maxProperties  = 128
	maxEnum        = 256
	maxBranches    = 16
)

// A Schema is a JSON Schema of the subset: one type, or a tagged union of objects. It is immutable.
type Schema struct {
	root     *Type
	tag      string // the property that tells branches apart
	branches []*Type
	listing  *listing // of a ToolSchema
}

// Type returns the type of the root. That of a union is any object.
func (s *Schema) Type() *Type { return s.root }

// ParseSchema reads a contract, and refuses whatever is outside the subset.
func ParseSchema(json []byte) (*Schema, error) {
	r, doc, err := newReader(json)
	if err != nil {
		return nil, err
	}
	s := new(Schema)
	if _, union := r.get(doc, "oneOf"); union {
		r.union(s, doc)
	} else if s.root = r.schema(doc, "", 1); s.root.kind != object {
		r.refuse("", `the root must have "type": "object", or be a oneOf of objects`)
	}
	return s, r.refusal
}

// ToolSchema reads the schema of a tool. It keeps what the subset covers and
// leaves the rest for the tool to check, so it fails only on bad JSON.
func ToolSchema(json []byte) (*Schema, error) {
	r, doc, err := newReader(json)
	if err != nil {
		return nil, err
	}
	_, told := r.get(doc, Hyphenated)
	return &Schema{root: r.schema(doc, "", 1), listing: r.listing(doc, !told)}, nil
}

// WithinSubset returns the first thing in a schema that ToolSchema would leave unchecked, or nil.
func WithinSubset(json []byte) error {
	r, doc, err := newReader(json)
	if err != nil {
		return err
	}
	r.schema(doc, "", 1)
	return r.refusal
}

// A reader passes over what is outside the subset, and remembers the first such thing.
type reader struct {
	h       *value.Heap
	refusal error
}

func newReader(json []byte) (*reader, value.Value, error) {
	h := value.NewHeap(context.Background(), meter.Limits{})
	doc, err := codec.ParseJSON(h, strings.TrimPrefix(string(json), "\ufeff"), codec.ParseOptions{Strict: true})
	if err == nil {
		err = h.Freeze(doc)
	}
	return &reader{h: h}, doc, err
}

func (r *reader) refuse(at, format string, args ...any) {
	if r.refusal != nil {
		return
	}
	r.refusal = fmt.Errorf(format, args...)
	if at != "" {
		r.refusal = errors.New("at " + at + ": " + r.refusal.Error())
	}
}

func (r *reader) get(m value.Value, key string) (value.Value, bool) {
	if !m.Is(value.KindMap) {
		return value.Nil, false
	}
	return r.h.Lookup(m, value.FrozenString(key))
}

// want reports whether a keyword is as it should be, and refuses it if not.
func (r *reader) want(ok bool, at, keyword, what string) bool {
	if !ok {
		r.refuse(at, "%q %s", keyword, what)
	}
	return ok
}

func (r *reader) schema(doc value.Value, at string, depth int) *Type {
	t := &Type{kind: anyKind}
	switch {
	case !doc.Is(value.KindMap):
		r.refuse(at, "a schema must be an object")
		return t
	case depth > maxSchemaDepth:
		r.refuse(at, "schemas nest more than %d deep", maxSchemaDepth)
		return t
	}
	r.kind(t, doc, at)
	t.closed = t.kind == object
	foreign := false
	keys, vals := r.h.Sorted(doc) // properties comes before required
	for i, key := range keys {
		if !r.keyword(t, key.Text(), vals[i], at, depth) {
			r.refuse(at, "%q is not among the keywords that a contract may use", value.Clip(key.Text(), 64))
			foreign = foreign || admitsMore(key.Text())
		}
	}
	if foreign {
		t.closed, t.items = false, nil
	}
	for low := 0; low < len(bounds); low += 2 {
		if a, b := t.bounds[low], t.bounds[low+1]; !a.IsNil() && !b.IsNil() {
			order, _ := r.h.CompareNumbers(a, b)
			r.want(order <= 0, at, bounds[low].keyword, "is above "+bounds[low+1].keyword)
		}
	}
	return t
}

// admitsMore reports whether a keyword from outside the subset can allow a key
// or an item that properties and items would refuse.
func admitsMore(keyword string) bool {
	switch keyword {
	case "$ref", "allOf", "anyOf", "oneOf", "if", "patternProperties", "dependentSchemas", "unevaluatedProperties", "prefixItems":
		return true
	}
	return false
}

func (r *reader) kind(t *Type, doc value.Value, at string) {
	name, _ := r.get(doc, "type")
	if name.Is(value.KindVector) {
		r.refuse(at, `"type" must be one name, not a list`)
		isNull := func(v value.Value) bool { return v.IsName() && kind(v.Text()) == null }
		if name.Len() == 2 && (isNull(name.At(0)) || isNull(name.At(1))) {
			t.nullable = true
			if isNull(name.At(0)) {
				name = name.At(1)
			} else {
				name = name.At(0)
			}
		}
	}
	known := name.IsName() && slices.Contains([]kind{null, boolean, object, array, number, integer, text}, kind(name.Text()))
	if r.want(known, at, "type", "must be null, boolean, object, array, number, integer or string") {
		t.kind = kind(name.Text())
	}
}

// keyword reads one keyword into t, and reports whether the subset has it.
func (r *reader) keyword(t *Type, key string, v value.Value, at string, depth int) bool {
	want := func(ok bool, what string) bool { return r.want(ok, at, key, what) }
	switch key {
	case "type", "default":
	case "$schema":
		want(depth == 1 && v.IsName() && (v.Text() == "https://json-schema.org/draft/2020-12/schema" ||
			v.Text() == "http://json-schema.org/draft-07/schema#"), "must name draft 2020-12 or 07, at the root")
	case "title":
		if want(v.IsName(), "must be a string") {
			t.title = v.Text()
		}
	case "description":
		if want(v.IsName(), "must be a string") {
			t.description = v.Text()
		}
	case "format":
		if want(t.kind == text && v.IsName(), "is for strings, and must be one") {
			t.format = v.Text()
			want(t.format == "sha256", `must be "sha256"`)
		}
	case "const":
		t.constant = []value.Value{v}
	case "enum":
		if want(v.Is(value.KindVector) && v.Len() > 0 && v.Len() <= maxEnum, fmt.Sprintf("must list 1 to %d values", maxEnum)) {
			for member := range r.h.All(v) {
				want(!contains(r.h, t.enum, member), "lists a value twice")
				t.enum = append(t.enum, member)
			}
		}
	case "items":
		if want(t.kind == array, "is for arrays") {
			t.items = r.schema(v, at+"/items", depth+1)
		}
	case "additionalProperties":
		t.closed = want(t.kind == object && v.Is(value.KindBool), "is for objects, and must be true or false") && !v.Truthy()
	case "properties":
		if want(t.kind == object && v.Is(value.KindMap), "is for objects, and must be one") {
			want(v.Len() <= maxProperties, fmt.Sprintf("has more than %d members", maxProperties))
			names, schemas := r.h.Sorted(v)
			for i, name := range names {
				inside := at + "/properties" + Path{{name.Text(), -1}}.Pointer()
				t.fields = append(t.fields, Field{Name: name.Text(), Type: r.schema(schemas[i], inside, depth+1)})
			}
		}
	case "required":
		if want(t.kind == object && v.Is(value.KindVector), "is for objects, and must be an array") {
			r.required(t, v, at)
		}
	default:
		return r.bound(t, key, v, at) || strings.HasPrefix(key, "x-")
	}
	return true
}

func (r *reader) required(t *Type, names value.Value, at string) {
	for name := range r.h.All(names) {
		if !r.want(name.IsName(), at, "required", "must list strings") {
			continue
		}
		f := t.field(name.Text())
		if r.want(f != nil && !f.Required, at, "required", fmt.Sprintf("lists %.64q, which is repeated or not in properties", name.Text())) {
			f.Required = true
		}
	}
}

// field finds a property of a schema, whose fields are sorted.
func (t *Type) field(name string) *Field {
	i, ok := slices.BinarySearchFunc(t.fields, name, func(f Field, name string) int { return strings.Compare(f.Name, name) })
	if !ok {
		return nil
	}
	return &t.fields[i]
}

// bound reads a keyword of the bounds table, and reports whether it is one.
func (r *reader) bound(t *Type, key string, v value.Value, at string) bool {
	for i, b := range bounds {
		if b.keyword != key {
			continue
		}
		fits := t.kind == b.of || t.kind == integer && b.of == number
		valid := v.IsNumber() && (b.of == number || isWhole(v) && v.ToFloat() >= 0)
		if r.want(fits, at, key, "is for "+string(b.of)+"s") && r.want(valid, at, key, "is not a valid bound") {
			t.bounds[i] = v
		}
		return true
	}
	return false
}

func isWhole(n value.Value) bool { return !n.IsFloat() || n.Float() == math.Trunc(n.Float()) }

func contains(h *value.Heap, members []value.Value, v value.Value) bool {
	return slices.ContainsFunc(members, func(member value.Value) bool { return h.Equal(member, v) })
}

func (r *reader) union(s *Schema, doc value.Value) {
	s.root = &Type{kind: object}
	for key, v := range r.h.Unordered(doc) {
		switch key := key.Text(); key {
		case "oneOf":
		case "$schema", "title", "description":
			r.keyword(s.root, key, v, "", 1)
		default:
			r.refuse("", "only $schema, title and description may stand beside oneOf")
		}
	}
	list, _ := r.get(doc, "oneOf")
	if !r.want(list.Is(value.KindVector) && list.Len() >= 2 && list.Len() <= maxBranches, "", "oneOf", fmt.Sprintf("must list 2 to %d schemas", maxBranches)) {
		return
	}
	for i := range list.Len() {
		at := fmt.Sprintf("/oneOf/%d", i)
		branch := r.schema(list.At(i), at, 2)
		if !branch.closed {
			r.refuse(at, "a branch must be a closed object")
		}
		s.branches = append(s.branches, branch)
	}
	var tags []string
	for _, f := range s.branches[0].fields {
		if r.tellsApart(f.Name, s.branches) {
			tags = append(tags, f.Name)
		}
	}
	if r.want(len(tags) == 1, "", "oneOf", "needs exactly one required string property whose const differs in every branch") {
		s.tag = tags[0]
	}
}

func (r *reader) tellsApart(name string, branches []*Type) bool {
	var seen []value.Value
	for _, branch := range branches {
		f := branch.field(name)
		if f == nil || !f.Required || f.Type.kind != text || f.Type.constant == nil {
			return false
		}
		tag := f.Type.constant[0]
		if !tag.IsName() || contains(r.h, seen, tag) {
			return false
		}
		seen = append(seen, tag)
	}
	return true
}
