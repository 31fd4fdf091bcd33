package check

import (
	"errors"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/value"
)

// FromSchema returns the shape of the values that a JSON Schema admits. Whatever it does not
// understand is unknown, so it fails only on what is no schema at all.
func FromSchema(json []byte) (*Shape, error) {
	h := value.ScratchHeap()
	doc, err := codec.ParseJSON(h, strings.TrimPrefix(string(json), "\ufeff"), codec.ParseOptions{})
	if err != nil {
		return nil, err
	}
	if !doc.Is(value.KindMap) && !doc.Is(value.KindBool) {
		return nil, errors.New("a schema is a JSON object")
	}
	r := reader{heap: h, root: &schema{doc: doc}, shapes: map[string]*Shape{}, budget: 10_000 + 4*len(json)}
	return r.shape([]term{{r.root}}, 0), nil
}

// FromContract is FromSchema for a schema that a run enforces, and so closes an object that does not say otherwise.
// It returns nil if there is none.
func FromContract(json []byte, enforced *contract.Schema) *Shape {
	s, err := FromSchema(json)
	if err != nil || enforced == nil {
		return nil
	}
	return s.closedAs(enforced.Type())
}

func (s *Shape) closedAs(t *contract.Type) *Shape {
	if t == nil || !s.isOrNil(isSeq) && !s.isOrNil(isMap) {
		return s
	}
	closed := *s
	_, _, items, fields := t.Outline()
	if s.may(isSeq) {
		closed.item = s.item.closedAs(items)
		return &closed
	}
	r := *s.record
	r.fields, closed.record = slices.Clone(r.fields), &r
	for _, f := range fields {
		if i := r.index(value.Underscored(f.Name)); i >= 0 {
			r.fields[i].shape = r.fields[i].shape.closedAs(f.Type)
		}
	}
	if t.IsClosed() && r.declared {
		r.rest = nil
	}
	return &closed
}

// A schema is a place in the document. There is one for each, so a $ref that leads round in a circle is noticed.
type schema struct {
	doc  value.Value
	id   int
	kids map[string]*schema
}

// A term is schemas that all hold of a value. Of a list of terms, one does.
type term []*schema

// A reader makes one shape for each list of terms that it meets.
type reader struct {
	heap    *value.Heap
	root    *schema
	schemas int
	shapes  map[string]*Shape
	budget  int // unions of unions can be many more than the schemas
}

// The bounds of a schema, past which a part is unknown.
const (
	maxTerms       = 256
	maxRefDepth    = 32
	maxSchemaDepth = 200
)

func (r *reader) get(s *schema, key string) (v value.Value) {
	if s.doc.Is(value.KindMap) {
		v, _ = r.heap.Lookup(s.doc, value.FrozenString(key))
	}
	return v
}

// at returns the member of s at a key or an index, or nil.
func (r *reader) at(s *schema, key string) *schema {
	if s == nil {
		return nil
	}
	if kid := s.kids[key]; kid != nil {
		return kid
	}
	doc := r.get(s, key)
	if s.doc.Is(value.KindVector) {
		if i, err := strconv.Atoi(key); err == nil && 0 <= i && i < s.doc.Len() {
			doc = s.doc.At(i)
		}
	}
	if doc.IsNil() {
		return nil
	}
	if s.kids == nil {
		s.kids = map[string]*schema{}
	}
	r.schemas++
	s.kids[key] = &schema{doc: doc, id: r.schemas}
	return s.kids[key]
}

// list returns the schemas under a keyword such as anyOf.
func (r *reader) list(s *schema, key string) (all []*schema) {
	list := r.at(s, key)
	for i := 0; list != nil && list.doc.Is(value.KindVector) && i < list.doc.Len(); i++ {
		all = append(all, r.at(list, strconv.Itoa(i)))
	}
	return all
}

func (r *reader) resolve(ref value.Value) *schema {
	if !ref.IsName() || ref.Text() != "#" && !strings.HasPrefix(ref.Text(), "#/") {
		return nil
	}
	s := r.root
	for _, step := range strings.Split(ref.Text(), "/")[1:] {
		step, _ = url.PathUnescape(step) // a bad one finds nothing
		s = r.at(s, strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
	}
	return s
}

// expand returns s with its references followed and its combinations multiplied out. The empty term admits anything.
func (r *reader) expand(s *schema, depth int) []term {
	r.budget--
	if s == nil || !s.doc.Is(value.KindMap) || depth > maxRefDepth || r.budget < 0 || s != r.root && r.get(s, "$id").IsName() {
		return []term{nil}
	}
	terms := []term{{s}}
	if ref := r.get(s, "$ref"); !ref.IsNil() {
		terms = r.both(terms, r.expand(r.resolve(ref), depth+1))
	}
	for _, part := range r.list(s, "allOf") {
		terms = r.both(terms, r.expand(part, depth+1))
	}
	for _, key := range [...]string{"anyOf", "oneOf"} {
		var choices []term
		for _, choice := range r.list(s, key) {
			choices = append(choices, r.expand(choice, depth+1)...)
		}
		terms = r.both(terms, choices)
	}
	return terms
}

// both returns the terms of which one of a and one of b hold. If those are too many it leaves b out, which admits more.
func (r *reader) both(a, b []term) (terms []term) {
	if len(b) == 0 || len(a)*len(b) > maxTerms || r.budget < 0 {
		return a
	}
	for _, x := range a {
		for _, y := range b {
			terms = append(terms, slices.Concat(x, y))
			r.budget -= 1 + (len(x)+len(y))/8
		}
	}
	return terms
}

func (r *reader) shape(written []term, depth int) *Shape {
	var key []byte
	for _, t := range written {
		for _, s := range t {
			key = append(strconv.AppendInt(key, int64(s.id), 36), '&')
		}
		key = append(key, '|')
	}
	if s := r.shapes[string(key)]; s != nil {
		return s
	}
	var terms []term
	for _, t := range written {
		expanded := []term{nil}
		for _, s := range t {
			expanded = r.both(expanded, r.expand(s, 0))
		}
		terms = append(terms, expanded...)
	}
	s := &Shape{declared: true, whole: true, texts: []string{}}
	var arrays, objects []term
	for _, t := range terms {
		k := r.scalars(s, t)
		if k&isSeq != 0 {
			arrays = append(arrays, t)
		}
		if k&isMap != 0 {
			objects = append(objects, t)
		}
	}
	if s.kinds == 0 || s.isUnknown() || r.budget < 0 || depth > maxSchemaDepth {
		s, arrays, objects = unknown, nil, nil
	} else if len(s.texts) == 0 {
		s.texts = nil
	}
	r.shapes[string(key)] = s // before its parts, which may lead back to it
	if arrays != nil {
		s.item = r.items(arrays, depth+1)
	}
	if objects != nil {
		s.record = r.record(objects, depth+1)
	}
	return s
}

// scalars adds to s all that a term says but the parts of arrays and objects, and returns its kinds.
func (r *reader) scalars(s *Shape, t term) kinds {
	k, whole, hasProperties := isAnything, false, false
	var texts []string
	var instead kinds
	for _, part := range t {
		if types := r.get(part, "type"); !types.IsNil() {
			own, integer := typesOf(r.heap, types)
			k, whole = k&own, whole || integer
		}
		if own, listed, ok := r.members(part); ok {
			k, texts = k&own, listed
		}
		hasProperties = hasProperties || r.get(part, "properties").Is(value.KindMap)
		if ours := r.get(part, "x-ptc"); ours.IsName() {
			instead, s.converts = ourKind(ours.Text()), s.converts || ours.Text() != "integer-keys"
		}
	}
	switch {
	case instead != 0 && k == isAnything:
		k = instead | isNil
	case instead != 0:
		k, whole = instead|k&isNil, false
	case k == isAnything && hasProperties:
		k = isMap
	}
	if slices.ContainsFunc(t, func(part *schema) bool { return r.get(part, "nullable").Truthy() }) { // as OpenAPI has it
		k |= isNil
	}
	if k&isString != 0 {
		s.texts = joinTexts(s.texts, texts)
	}
	s.kinds, s.whole = s.kinds|k, s.whole && (whole || k&isNumber == 0)
	return k
}

// ourKind returns what a value with the keyword x-ptc is, whatever its JSON type.
func ourKind(name string) kinds {
	switch name {
	case "instant":
		return isInstant
	case "decimal":
		return isNumber
	case "integer-keys":
		return isMap
	}
	return isAnything
}

var jsonTypes = map[string]kinds{
	"null": isNil, "boolean": isBoolean, "integer": isNumber, "number": isNumber, "string": isString, "array": isSeq, "object": isMap,
}

func typesOf(h *value.Heap, types value.Value) (k kinds, whole bool) {
	names := []value.Value{types}
	if types.Is(value.KindVector) {
		names, _ = h.Items(types) // the heap has no limit
	}
	whole = true
	for _, name := range names {
		if !name.IsName() || jsonTypes[name.Text()] == 0 {
			return isAnything, false
		}
		k, whole = k|jsonTypes[name.Text()], whole && name.Text() != "number"
	}
	return k, whole
}

// members returns the kinds and the strings of an enum or a const.
func (r *reader) members(s *schema) (k kinds, texts []string, ok bool) {
	var members []value.Value
	if constant, has := r.heap.Lookup(s.doc, value.FrozenString("const")); has {
		members = []value.Value{constant}
	} else if enum := r.get(s, "enum"); enum.Is(value.KindVector) {
		members, _ = r.heap.Items(enum) // the heap has no limit
	}
	r.budget -= len(members) / 8
	for _, v := range members {
		k |= declaredScalar(v).kinds
		if v.IsName() && len(texts) <= maxTexts {
			texts = append(texts, strings.Clone(v.Text()))
		}
	}
	if len(texts) > maxTexts {
		texts = nil
	}
	return k, texts, len(members) > 0
}

func (r *reader) items(arrays []term, depth int) *Shape {
	terms := make([]term, len(arrays))
	for i, t := range arrays {
		for _, part := range t {
			if items := r.at(part, "items"); items != nil && r.get(part, "prefixItems").IsNil() {
				terms[i] = append(terms[i], items)
			}
		}
	}
	return r.shape(terms, depth)
}

// others returns the schemas of the keys that an object does not list, and whether it may have any.
func (r *reader) others(object term) (t term, open bool) {
	for _, part := range object {
		switch extra := r.at(part, "additionalProperties"); {
		case extra == nil || !r.get(part, "patternProperties").IsNil():
		case extra.doc.Is(value.KindBool) && !extra.doc.Truthy() && r.get(part, "x-ptc").IsNil():
			return nil, false
		default:
			t = append(t, extra)
		}
	}
	return t, true
}

// record returns the union of objects. A key is required if all require it, and cannot be there only if none admits it.
func (r *reader) record(objects []term, depth int) *record {
	var names []string
	var rest []term
	seen, required := map[string]bool{}, map[string]int{}
	for _, t := range objects {
		own := map[string]bool{}
		for _, part := range t {
			var listed []value.Value
			if properties := r.get(part, "properties"); properties.Is(value.KindMap) {
				listed, _ = r.heap.Entries(properties)
			}
			for _, name := range listed {
				if !seen[name.Text()] {
					seen[name.Text()], names = true, append(names, strings.Clone(name.Text()))
				}
			}
			for _, name := range r.list(part, "required") {
				if name != nil && name.doc.IsName() && !own[name.doc.Text()] {
					own[name.doc.Text()] = true
					required[name.doc.Text()]++
				}
			}
			r.budget -= len(listed)
		}
		if others, open := r.others(t); open {
			rest = append(rest, others)
		}
	}
	if len(names) > maxFields || r.budget < 0 {
		return anyMap.record
	}
	out := &record{declared: true}
	for _, name := range names {
		f := newField(name, false, r.shape(r.property(objects, name), depth))
		f.optional = required[name] < len(objects)
		out.add(f)
	}
	if rest != nil {
		out.rest = r.shape(rest, depth)
	}
	return out
}

// property returns what each object that admits a key says of it.
func (r *reader) property(objects []term, name string) (terms []term) {
	for _, object := range objects {
		r.budget -= len(object) / 4
		var t term
		for _, part := range object {
			if s := r.at(r.at(part, "properties"), name); s != nil {
				t = append(t, s)
			}
		}
		if t != nil {
			terms = append(terms, t)
		} else if others, open := r.others(object); open {
			terms = append(terms, others)
		}
	}
	return terms
}
