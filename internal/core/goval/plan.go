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
	"time"
	"unicode"

	"github.com/ptc/ptc/internal/core/value"
)

// A plan is what reflection has to say about a type, worked out once.
type plan struct {
	typ       reflect.Type
	method    method
	addressed method       // of a pointer to the type, for a value that has an address
	elem      func() *plan // lazy, since a type may refer to itself

	fields   []*field // in the order declared
	names    []string
	byName   map[string]int // the index of a field, by its name and by that folded
	layout   func() *layout // of all the fields, frozen; it gives nil if they do not suit a record
	optional bool           // some field may be left out

	isDecimal  bool
	takesNil   bool // nil is one of its values
	unmarshals bool // it reads itself from JSON or text
}

// A method is a way to convert.
type method uint8

const (
	byKind method = iota
	asValue
	asBigInt
	asNumber
	asBytes
	asTime
	asJSON
	asText
)

// plans maps types to plans. It grows with the host's types, never with what programs do.
var plans sync.Map

func planOf(t reflect.Type) *plan {
	if p, ok := plans.Load(t); ok {
		return p.(*plan) //nolint:forcetypeassert // only plans are stored
	}
	p := &plan{typ: t, method: methodOf(t), elem: sync.OnceValue(func() *plan { return planOf(t.Elem()) })}
	if p.method == byKind || p.method == asText || p.method == asBytes {
		p.addressed = marshalerOf(reflect.PointerTo(t))
	}
	p.isDecimal = (p.method == asJSON || p.method == asText || p.addressed != byKind) && isDecimal(t)
	p.unmarshals = p.method == asValue || p.method == asNumber || unmarshals(reflect.PointerTo(t))
	p.takesNil = canBeNil(t.Kind()) || p.method == asValue
	if t.Kind() == reflect.Struct {
		p.setFields(fieldsOf(t))
	}
	plans.Store(t, p)
	return p
}

func (p *plan) setFields(fields []*field) {
	p.fields, p.byName = fields, make(map[string]int, 2*len(fields))
	for i, f := range slices.Backward(fields) {
		p.byName[value.Folded(f.name)] = i
	}
	for i, f := range fields {
		p.byName[f.name] = i
		p.names = append(p.names, f.name)
		p.optional = p.optional || f.mayBeAbsent
	}
	p.layout = sync.OnceValue(func() *layout {
		c := converter{h: value.ScratchHeap()}
		l := c.layoutOf(value.EmptyWrittenMap, p.names)
		if l == nil || len(p.names) == 0 || c.h.Freeze(l.template) != nil {
			return nil
		}
		return l
	})
}

func unmarshals(t reflect.Type) bool {
	return t.Implements(reflect.TypeFor[json.Unmarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextUnmarshaler]())
}

// isDecimal knows the decimal types of Go's libraries, and of hosts, by what they have in common.
func isDecimal(t reflect.Type) bool {
	type decomposer interface { // as database/sql knows them
		Decompose(buf []byte) (form byte, negative bool, coefficient []byte, exponent int32)
	}
	name := strings.ToLower(t.String())
	return t.Kind() != reflect.Pointer && (strings.Contains(name, "decimal") || strings.HasSuffix(name, ".money") ||
		reflect.PointerTo(t).Implements(reflect.TypeFor[decomposer]()))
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
	case t == reflect.TypeFor[time.Time]():
		return asTime
	case t == reflect.TypeFor[json.Number]():
		return asNumber
	case t.Kind() == reflect.Interface, t.Kind() == reflect.Pointer:
		return byKind // what is inside decides
	case marshalerOf(t) != byKind:
		return marshalerOf(t)
	case t.Kind() == reflect.Slice && t.Elem().Kind() == reflect.Uint8 && marshalerOf(reflect.PointerTo(t.Elem())) == byKind:
		return asBytes
	}
	return byKind
}

func marshalerOf(t reflect.Type) method {
	switch {
	case t.Implements(reflect.TypeFor[json.Marshaler]()):
		return asJSON
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		return asText
	}
	return byKind
}

func hasIntegerKeys(m reflect.Type) bool {
	key := reflect.Zero(m.Key())
	return (key.CanInt() || key.CanUint()) && !m.Key().Implements(reflect.TypeFor[encoding.TextMarshaler]())
}

// A field is a key of a struct, perhaps by way of embedded ones.
type field struct {
	name  string
	index []int
	plan  func() *plan

	typ reflect.Type
	doc string

	tagged, omits, quoted bool
	isOptional            bool // arguments may leave it out
	mayBeAbsent           bool // data may: it is omitted when nil, or lies in an embedded pointer
}

// fieldsOf follows encoding/json: of the fields with one name the shallowest
// wins, then a tagged one, and a tie hides them all.
func fieldsOf(t reflect.Type) []*field {
	all := collect(nil, t, nil, nil, false)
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

// collect appends the fields of t, which lies at index inside the types of outer, perhaps by way of a pointer.
func collect(all []*field, t reflect.Type, index []int, outer []reflect.Type, inPointer bool) []*field {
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
		f := &field{name: sf.Name, index: append(slices.Clip(index), i), plan: lazyPlan(sf.Type), typ: sf.Type, doc: sf.Tag.Get("jsonschema")}
		if f.tagged = validName(options[0]); f.tagged {
			f.name = options[0]
		} else if embedded {
			all = collect(all, inner, f.index, append(outer, t), inPointer || inner != sf.Type)
			continue
		}
		f.omits = slices.Contains(options[1:], "omitempty") || slices.Contains(options[1:], "omitzero")
		f.isOptional = inPointer || f.omits || sf.Type.Kind() == reflect.Pointer
		f.mayBeAbsent = inPointer || f.omits && canBeNil(sf.Type.Kind())
		scalar := inner.Kind() <= reflect.Float64 || inner.Kind() == reflect.String
		f.quoted = slices.Contains(options[1:], "string") && scalar && marshalerOf(reflect.PointerTo(inner)) == byKind
		all = append(all, f)
	}
	return all
}

func validName(name string) bool {
	return name != "" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}

func canBeNil(kind reflect.Kind) bool {
	return kind == reflect.Pointer || kind == reflect.Interface || kind == reflect.Map || kind == reflect.Slice
}

// present reports whether the struct v has f. Only a nil is omitted: a zero would read as nil, and break a sum or a test.
func (f *field) present(v reflect.Value) bool {
	x, err := v.FieldByIndexErr(f.index)
	return err == nil && !(f.omits && canBeNil(x.Kind()) && x.IsNil())
}
