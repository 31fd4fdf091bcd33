package contract

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

// The bounds of the subset.
const (
	maxSchemaDepth = 16
	maxProperties  = 128
	maxEnum        = 256
)

// A Schema is a JSON Schema, read. It is immutable.
type Schema struct {
	root    *Type
	listing *listing    // of a ToolSchema
	doc     value.Value // of a contract
}

// JSON returns a contract as canonical JSON.
func (s *Schema) JSON() string { return string(literal(s.doc)) }

// Type returns the type of the root. That of a union or a reference is any object.
func (s *Schema) Type() *Type { return s.root }

// ParseSchema reads a contract, and refuses whatever it could not enforce.
func ParseSchema(json []byte) (*Schema, error) {
	r, doc, err := newReader(json)
	if err != nil {
		return nil, err
	}
	r.contract = true
	root := r.schema(doc, "", 1)
	if r.refusal == nil {
		r.link()
	}
	if r.refusal == nil && !root.isObject(map[*Type]bool{}) {
		r.refuse("", `the root must have "type": "object", or be a union of objects or a reference to one`)
	}
	root.kind = object
	return &Schema{root: root, doc: doc}, r.refusal
}

// ToolSchema reads the schema of a tool. It keeps what the subset covers and
// leaves the rest for the tool to check, so it fails only on bad JSON.
func ToolSchema(json []byte) (*Schema, error) {
	r, doc, err := newReader(json)
	if err != nil {
		return nil, err
	}
	_, told := r.get(doc, Hyphenated)
	root := r.schema(doc, "", 1)
	// Closed, a root that says nothing of its keys could only be empty, which no tool means by it.
	_, lists := r.get(doc, "properties")
	_, decides := r.get(doc, "additionalProperties")
	root.closed = root.closed && (lists || decides)
	return &Schema{root: root, listing: r.listing(doc, !told)}, nil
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

	contract   bool // it reads rules too
	read       []*Type
	references []reference
}

func newReader(json []byte) (*reader, value.Value, error) {
	h := value.ScratchHeap()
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
	if r.contract {
		t.rules, r.read = &rules{at: at}, append(r.read, t)
	}
	switch {
	case r.contract && doc.Is(value.KindBool):
		t.rules.never = !doc.Truthy()
		return t
	case !doc.Is(value.KindMap):
		r.refuse(at, "a schema must be an object")
		return t
	case depth > maxSchemaDepth:
		r.refuse(at, "schemas nest more than %d deep", maxSchemaDepth)
		return t
	}
	if r.contract {
		r.kinds(t, doc, at)
	} else {
		r.kind(t, doc, at)
	}
	t.closed = slices.Contains(t.kinds(), object)
	foreign := false
	keys, vals := r.h.Sorted(doc) // properties comes before required
	for i, key := range keys {
		if (!r.contract || !r.rule(t, key.Text(), vals[i], at, depth)) && !r.keyword(t, key.Text(), vals[i], at, depth) {
			r.refuse(at, "%q is not among the keywords that can be checked here", value.Clip(key.Text(), 64))
			foreign = foreign || admitsMore(key.Text())
		}
	}
	if foreign {
		t.closed, t.items = false, nil
	}
	if s := t.rules; s != nil {
		t.closed = t.closed && (s.saysOthers || !s.hasRules)
		if t.closed && s.patterned == nil && s.needs != nil {
			r.refuse(at, `"required" lists %.64q, which is not in properties`, s.needs[0])
		}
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
	if r.want(isJSONKind(name), at, "type", "must be null, boolean, object, array, number, integer or string") {
		t.kind = kind(name.Text())
	}
}

func isJSONKind(name value.Value) bool {
	return name.IsName() && slices.Contains([]kind{null, boolean, object, array, number, integer, text}, kind(name.Text()))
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
		if want(t.allows(array), "is for arrays") {
			t.items = r.schema(v, at+"/items", depth+1)
		}
	case "additionalProperties":
		t.closed = want(t.kind == object && v.Is(value.KindBool), "is for objects, and must be true or false") && !v.Truthy()
	case "properties":
		if want(t.allows(object) && v.Is(value.KindMap), "is for objects, and must be one") {
			want(v.Len() <= maxProperties, fmt.Sprintf("has more than %d members", maxProperties))
			names, schemas := r.h.Sorted(v)
			for i, name := range names {
				inside := at + "/properties" + Path{{name.Text(), -1}}.Pointer()
				t.fields = append(t.fields, Field{Name: name.Text(), Type: r.schema(schemas[i], inside, depth+1)})
			}
		}
	case "required":
		if want(t.allows(object) && v.Is(value.KindVector), "is for objects, and must be an array") {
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
		if f == nil && r.contract {
			t.rules.needs = append(t.rules.needs, name.Text())
		} else if r.want(f != nil && !f.Required, at, "required", fmt.Sprintf("lists %.64q, which is repeated or not in properties", name.Text())) {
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
		valid := v.IsNumber() && (b.of == number || isWhole(v) && v.ToFloat() >= 0)
		if r.want(t.allows(b.of), at, key, "is for "+string(b.of)+"s") && r.want(valid, at, key, "is not a valid bound") {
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
