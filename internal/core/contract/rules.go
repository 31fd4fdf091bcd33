package contract

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/regex"
	"github.com/ptc/ptc/internal/core/value"
)

const maxBranches = 64

// rules are what a contract may say beyond a tool's schema. Only they can form a cycle.
type rules struct {
	at    string // in the document
	kinds []kind // of a list of types
	never bool

	all    []*Type // $ref and allOf
	unions []*union
	not    *Type

	above, below, multipleOf value.Value
	pattern                  *pattern

	prefix []*Type
	unique bool

	needs                []string // required, and not in properties
	names, others        *Type    // propertyNames and additionalProperties
	patterned            []patterned
	leastKeys, mostKeys  value.Value
	saysOthers, hasRules bool // it has additionalProperties; it has keywords that may declare keys
}

// A union is an anyOf or a oneOf.
type union struct {
	keyword  string
	branches []*Type
	tag      string // the property that tells them apart, or ""
}

type pattern struct {
	*regex.Regexp
	written string
}

type patterned struct {
	*pattern
	*Type
}

// A reference is a $ref that waits for the whole document to be read.
type reference struct {
	from   *rules
	target string
}

// allows reports whether keywords for values of kind k have a place in t.
func (t *Type) allows(k kind) bool {
	fits := func(own kind) bool { return own == k || own == integer && k == number }
	return fits(t.kind) || t.rules != nil && t.kind == anyKind && (t.rules.kinds == nil || slices.ContainsFunc(t.rules.kinds, fits))
}

// kinds reads a contract's "type", which may be a list or absent.
func (r *reader) kinds(t *Type, doc value.Value, at string) {
	switch names, present := r.get(doc, "type"); {
	case !present:
	case !names.Is(value.KindVector) || names.Len() == 0:
		r.kind(t, doc, at)
	default:
		for name := range r.h.All(names) {
			if r.want(isJSONKind(name) && !slices.Contains(t.rules.kinds, kind(name.Text())), at, "type", "must list different names of JSON's types") {
				t.rules.kinds = append(t.rules.kinds, kind(name.Text()))
			}
		}
	}
}

// rule reads a keyword that only a contract has, or has in a wider form, and reports whether it is one.
func (r *reader) rule(t *Type, key string, v value.Value, at string, depth int) bool {
	s, inside := t.rules, at+"/"+key
	want := func(ok bool, what string) bool { return r.want(ok, at, key, what) }
	isFor := func(k kind) bool { return want(t.allows(k), "is for "+string(k)+"s") }
	switch key {
	case "$comment", "examples", "deprecated", "readOnly", "writeOnly", "discriminator", "contentEncoding", "contentMediaType", "contentSchema", "id":
	case "$id":
		want(depth == 1, "may stand only at the root")
	case "format":
		if want(v.IsName(), "must be a string") && (v.Text() != "sha256" || isFor(text)) {
			t.format = v.Text()
		}
	case "$defs", "definitions":
		r.named(v, at, key, depth, func(string, *Type) {})
	case "$ref":
		if want(v.IsName() && strings.HasPrefix(v.Text(), "#"), `must start with "#": no other document is read`) {
			r.references, s.hasRules = append(r.references, reference{s, v.Text()}), true
		}
	case "allOf":
		s.all, s.hasRules = r.list(v, at, key, depth), true
		for _, part := range s.all {
			part.closed = part.closed && (len(s.all) == 1 || part.rules.saysOthers) // else each would refuse the others' keys
		}
	case "anyOf", "oneOf":
		s.unions, s.hasRules = append(s.unions, &union{keyword: key, branches: r.list(v, at, key, depth)}), true
	case "not":
		s.not = r.schema(v, inside, depth+1)
		s.not.closed = s.not.closed && s.not.rules.saysOthers // closing it would let more through
	case "exclusiveMinimum":
		if isFor(number) && want(v.IsNumber(), "is not a valid bound") {
			s.above = v
		}
	case "exclusiveMaximum":
		if isFor(number) && want(v.IsNumber(), "is not a valid bound") {
			s.below = v
		}
	case "multipleOf":
		if isFor(number) && want(v.IsNumber() && v.ToFloat() > 0, "must be a number above 0") {
			s.multipleOf = v
		}
	case "pattern":
		if isFor(text) && want(v.IsName(), "must be a string") {
			s.pattern = r.pattern(v.Text(), at, key)
		}
	default:
		return r.arrayRule(t, key, v, at, depth) || r.objectRule(t, key, v, at, depth)
	}
	return true
}

func (r *reader) arrayRule(t *Type, key string, v value.Value, at string, depth int) bool {
	switch {
	case key == "prefixItems", key == "items" && v.Is(value.KindVector): // as draft 07 has it
		t.rules.prefix = r.list(v, at, key, depth)
	case key == "additionalItems":
		t.items = r.schema(v, at+"/"+key, depth+1)
	case key == "uniqueItems":
		t.rules.unique = r.want(v.Is(value.KindBool), at, key, "must be true or false") && v.Truthy()
	default:
		return false
	}
	r.want(t.allows(array), at, key, "is for arrays")
	return true
}

func (r *reader) objectRule(t *Type, key string, v value.Value, at string, depth int) bool {
	count := func() value.Value {
		r.want(v.IsNumber() && isWhole(v) && v.ToFloat() >= 0, at, key, "is not a valid bound")
		return v
	}
	switch s := t.rules; key {
	case "additionalProperties":
		s.saysOthers, t.closed = true, v.Is(value.KindBool) && !v.Truthy()
		if !v.Is(value.KindBool) {
			s.others = r.schema(v, at+"/"+key, depth+1)
		}
	case "propertyNames":
		s.names, s.hasRules = r.schema(v, at+"/"+key, depth+1), true
	case "patternProperties":
		r.named(v, at, key, depth, func(name string, member *Type) {
			s.patterned = append(s.patterned, patterned{r.pattern(name, at, key), member})
		})
	case "minProperties":
		s.leastKeys = count()
	case "maxProperties":
		s.mostKeys = count()
	default:
		return false
	}
	r.want(t.allows(object), at, key, "is for objects")
	return true
}

func (r *reader) list(v value.Value, at, key string, depth int) (all []*Type) {
	if r.want(v.Is(value.KindVector) && v.Len() > 0 && v.Len() <= maxBranches, at, key, fmt.Sprintf("must list 1 to %d schemas", maxBranches)) {
		for i := range v.Len() {
			all = append(all, r.schema(v.At(i), fmt.Sprintf("%s/%s/%d", at, key, i), depth+1))
		}
	}
	return all
}

func (r *reader) named(v value.Value, at, key string, depth int, each func(string, *Type)) {
	if r.want(v.Is(value.KindMap), at, key, "must be an object") {
		names, schemas := r.h.Sorted(v)
		for i, name := range names {
			each(name.Text(), r.schema(schemas[i], at+"/"+key+Path{{name.Text(), -1}}.Pointer(), depth+1))
		}
	}
}

func (r *reader) pattern(written, at, key string) *pattern {
	re, err := regex.Compile(&r.h.Meter, fromECMAScript(written))
	if bad, ok := err.(*regex.SyntaxError); ok { //nolint:errorlint // Compile wraps nothing
		r.refuse(at, "%q is no regular expression that we read: %s", key, bad.Message)
	}
	return &pattern{re, written}
}

// link joins each $ref to its schema, refuses one that could be followed for ever, and finds the tags of unions.
func (r *reader) link() {
	byPlace := map[string]*Type{}
	for _, t := range r.read {
		byPlace[t.rules.at] = t
	}
	for _, ref := range r.references {
		pointer, err := url.PathUnescape(ref.target[1:])
		if err != nil {
			pointer = ref.target[1:]
		}
		if r.want(byPlace[pointer] != nil, ref.from.at, "$ref", fmt.Sprintf("is %.64q, and no schema is there", ref.target)) {
			ref.from.all = append(ref.from.all, byPlace[pointer])
		}
	}
	heights := map[*Type]int{}
	for _, t := range r.read {
		if t.height(heights, 1) > maxSchemaDepth {
			r.refuse(t.rules.at, `"$ref" leads back to itself, or through more than %d schemas, without entering a property or an item`, maxSchemaDepth)
			return
		}
	}
	for _, t := range r.read {
		for _, u := range t.rules.unions {
			u.tag = r.tagOf(u.branches)
		}
	}
}

// height returns the longest chain of schemas from t that all judge one value, or too much.
func (t *Type) height(known map[*Type]int, depth int) int {
	if known[t] == 0 {
		known[t] = maxSchemaDepth + 1 // if it is met again on the way
		most, beside := 0, slices.Clone(t.rules.all)
		for _, u := range t.rules.unions {
			beside = append(beside, u.branches...)
		}
		if t.rules.not != nil {
			beside = append(beside, t.rules.not)
		}
		if depth > maxSchemaDepth {
			return known[t]
		}
		for _, other := range beside {
			most = max(most, other.height(known, depth+1))
		}
		known[t] = most + 1
	}
	return known[t]
}

// meant returns the schema that t only points to, or else t.
func (t *Type) meant() *Type {
	for t.kind == anyKind && t.rules.kinds == nil && len(t.rules.all) == 1 {
		t = t.rules.all[0]
	}
	return t
}

// isObject reports whether t admits nothing else. known saves asking a shared schema twice.
func (t *Type) isObject(known map[*Type]bool) bool {
	is, asked := known[t]
	if !asked {
		part := func(t *Type) bool { return t.isObject(known) }
		every := func(u *union) bool { return !slices.ContainsFunc(u.branches, func(t *Type) bool { return !part(t) }) }
		is = t.kind == object || slices.Equal(t.rules.kinds, []kind{object}) || slices.ContainsFunc(t.rules.all, part) || slices.ContainsFunc(t.rules.unions, every)
		known[t] = is
	}
	return is
}

// tagOf returns a required property whose string const differs in every branch, or "".
func (r *reader) tagOf(branches []*Type) string {
	if len(branches) < 2 {
		return ""
	}
	for _, candidate := range branches[0].meant().fields {
		var seen []value.Value
		for _, branch := range branches {
			f := branch.meant().field(candidate.Name)
			if branch.meant().kind == object && f != nil && f.Required && f.Type.kind == text && f.Type.constant != nil && !contains(r.h, seen, f.Type.constant[0]) {
				seen = append(seen, f.Type.constant[0])
			}
		}
		if len(seen) == len(branches) {
			return candidate.Name
		}
	}
	return ""
}
