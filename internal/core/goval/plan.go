package goval

import (
	"cmp"
	"encoding"
	"encoding/json"
	"math/big"
	"reflect"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/ptc/ptc/internal/core/value"
)

// A plan is what reflection has to say about a type, worked out once.
type plan struct {
	method    method
	addressed method       // of a pointer to the type, for a value that has an address
	elem      func() *plan // lazy, since a type may refer to itself

	fields   []*field // in the order declared
	names    []string
	optional bool // some field may be left out
}

// A method is a way to convert.
type method uint8

const (
	byKind method = iota
	asValue
	asBigInt
	asNumber
	asBytes
	asJSON
	asText
)

// plans maps types to plans. It grows with the host's types, never with what programs do.
var plans sync.Map

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan) //nolint:forcetypeassert // only plans are stored
	}
	p := &plan{method: methodOf(t), elem: sync.OnceValue(func() *plan { return planOf(t.Elem()) })}
	if m := methodOf(reflect.PointerTo(t)); m == asJSON || m == asText {
		p.addressed = m
	}
	if t.Kind() == reflect.Struct {
		p.fields = fieldsOf(t)
	}
	for _, f := range p.fields {
		p.names = append(p.names, f.name)
		p.optional = p.optional || f.omitEmpty || f.omitZero || len(f.index) > 1
	}
	plans.Store(t, p)
	return p
}

func lazyPlan(t reflect.Type) func() *plan {
	return sync.OnceValue(func() *plan { return planOf(t) })
}

// isValue reports whether t is value.Value, or defined over it.
func isValue(t reflect.Type) bool {
	return t.Kind() == reflect.Struct && t.ConvertibleTo(reflect.TypeFor[value.Value]())
}

func methodOf(t reflect.Type) method {
	switch bigInt := reflect.TypeFor[big.Int](); {
	case isValue(t):
		return asValue
	case t == bigInt:
		return asBigInt
	case t == reflect.TypeFor[json.Number]():
		return asNumber
	case t.Kind() == reflect.Interface, t.Kind() == reflect.Pointer && (isValue(t.Elem()) || t.Elem() == bigInt):
		return byKind // what is inside decides
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return asJSON
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return asText
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && methodOf(reflect.PointerTo(t.Elem())) == byKind:
		return asBytes
	}
	return byKind
}

// A field is a key of a struct, perhaps by way of embedded ones.
type field struct {
	name  string
	index []int
	plan  func() *plan

	tagged, omitEmpty, omitZero, quoted bool
}

// fieldsOf follows encoding/json: of the fields with one name the shallowest
// wins, then a tagged one, and a tie hides them all.
func fieldsOf(t reflect.Type) []*field {
	all := collect(nil, t, nil, nil)
	rank := func(f *field) int {
		if f.tagged {
			return 2 * len(f.index)
		}
		return 2*len(f.index) + 1
	}
	slices.SortFunc(all, func(a, b *field) int { return cmp.Or(strings.Compare(a.name, b.name), rank(a)-rank(b)) })
	var fields []*field
	for i, f := range all {
		beaten := i > 0 && all[i-1].name == f.name
		tied := i+1 < len(all) && all[i+1].name == f.name && rank(all[i+1]) == rank(f)
		if !beaten && !tied {
			fields = append(fields, f)
		}
	}
	slices.SortFunc(fields, func(a, b *field) int { return slices.Compare(a.index, b.index) })
	return fields
}

// collect appends the fields of t, which lies at index inside the types of outer.
func collect(all []*field, t reflect.Type, index []int, outer []reflect.Type) []*field {
	if slices.Contains(outer, t) {
		return all
	}
	for i := range t.NumField() {
		sf := t.Field(i)
		inner := sf.Type
		if inner.Kind() == reflect.Pointer && inner.Name() == "" {
			inner = inner.Elem()
		}
		embedded := sf.Anonymous && inner.Kind() == reflect.Struct
		tag := sf.Tag.Get("json")
		if tag == "-" || !sf.IsExported() && !embedded {
			continue
		}
		options := strings.Split(tag, ",")
		f := &field{name: sf.Name, index: append(slices.Clip(index), i), plan: lazyPlan(sf.Type)}
		if f.tagged = validName(options[0]); f.tagged {
			f.name = options[0]
		} else if embedded {
			all = collect(all, inner, f.index, append(outer, t))
			continue
		}
		f.omitEmpty = slices.Contains(options[1:], "omitempty")
		f.omitZero = slices.Contains(options[1:], "omitzero")
		scalar := inner.Kind() <= reflect.Float64 || inner.Kind() == reflect.String
		f.quoted = slices.Contains(options[1:], "string") && scalar && methodOf(reflect.PointerTo(inner)) == byKind
		all = append(all, f)
	}
	return all
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

// present reports whether the struct v has f, and it is not to be omitted.
func (f *field) present(v reflect.Value) bool {
	x, err := v.FieldByIndexErr(f.index)
	return err == nil && !(f.omitEmpty && isEmpty(x)) && !(f.omitZero && isZero(x))
}

func isEmpty(v reflect.Value) bool {
	switch v.Kind() {
	case reflect.Array, reflect.Map, reflect.Slice, reflect.String:
		return v.Len() == 0
	case reflect.Struct:
		return false
	}
	return v.IsZero()
}

// isZero asks the type if it has an opinion, as time.Time has.
func isZero(v reflect.Value) bool {
	type zeroer interface{ IsZero() bool }
	kind := v.Kind()
	if (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil() || !v.CanInterface() {
		return v.IsZero()
	}
	if !v.Type().Implements(reflect.TypeFor[zeroer]()) {
		if !reflect.PointerTo(v.Type()).Implements(reflect.TypeFor[zeroer]()) {
			return v.IsZero()
		}
		p := reflect.New(v.Type())
		p.Elem().Set(v)
		v = p
	}
	z, _ := reflect.TypeAssert[zeroer](v)
	return z.IsZero()
}
