package record

import (
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
)

// encode returns a declared struct as canonical JSON.
//
// It follows the json tags, by which readers decode. Marshal would not do: it spells
// escapes and floats in other ways, and a jsontext.Value must pass as it was written.
// A nil pointer or an empty Value is left out. For the files alone, the tag
// record:"omitzero" leaves out a zero field, and record:"null" makes it null.
func encode(v any) []byte { return appendValue(make([]byte, 0, 128), reflect.ValueOf(v)) }

func appendValue(dst []byte, v reflect.Value) []byte {
	switch v.Kind() {
	case reflect.String:
		return canon.AppendString(reserve(dst, v.Len()), v.String())
	case reflect.Bool:
		return strconv.AppendBool(dst, v.Bool())
	case reflect.Int, reflect.Int64:
		return strconv.AppendInt(dst, v.Int(), 10)
	case reflect.Uint64:
		return strconv.AppendUint(dst, min(v.Uint(), math.MaxInt64), 10)
	case reflect.Float64:
		return canon.AppendFloat(dst, v.Float())
	case reflect.Pointer:
		return appendValue(dst, v.Elem())
	case reflect.Slice:
		return appendSlice(dst, v)
	case reflect.Map:
		return appendMap(dst, v)
	default:
		return appendStruct(dst, v)
	}
}

// reserve makes room for a long text and for what follows it, so that it is copied once.
func reserve(dst []byte, size int) []byte {
	if size <= cap(dst)-len(dst) {
		return dst
	}
	return slices.Grow(dst, size+size/16+256)
}

// separate puts a comma before each item but the first.
func separate(dst []byte) []byte {
	if last := dst[len(dst)-1]; last == '[' || last == '{' {
		return dst
	}
	return append(dst, ',')
}

func isJSON(t reflect.Type) bool { return t == reflect.TypeFor[jsontext.Value]() }

func appendSlice(dst []byte, v reflect.Value) []byte {
	if isJSON(v.Type()) {
		return append(reserve(dst, v.Len()), v.Bytes()...)
	}
	dst = append(dst, '[')
	for i := range v.Len() {
		dst = appendValue(separate(dst), v.Index(i))
	}
	return append(dst, ']')
}

func appendMap(dst []byte, v reflect.Value) []byte {
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	dst = append(dst, '{')
	for _, key := range keys {
		dst = append(appendValue(separate(dst), key), ':')
		dst = appendValue(dst, v.MapIndex(key))
	}
	return append(dst, '}')
}

func appendStruct(dst []byte, v reflect.Value) []byte {
	switch v.Type() {
	case reflect.TypeFor[time.Time]():
		return canon.AppendString(dst, v.Interface().(time.Time).UTC().Format(time.RFC3339Nano))
	case reflect.TypeFor[Provider]():
		return append(dst, v.Interface().(Provider).json()...)
	}
	dst = append(dst, '{')
	for _, f := range fieldsOf(v.Type()) {
		switch value := v.FieldByIndex(f.index); {
		case f.optional && value.IsZero(), f.isJSON && value.Len() == 0:
		case f.null && value.IsZero():
			dst = append(append(separate(dst), f.key...), "null"...)
		default:
			dst = appendValue(append(separate(dst), f.key...), value)
		}
	}
	return append(dst, '}')
}

type field struct {
	key                    string // with its quotes and colon
	index                  []int
	optional, null, isJSON bool
}

// layouts remembers the answers of fieldsOf, by type.
var layouts sync.Map

// fieldsOf returns the tagged fields of a struct and of those it embeds, in the order of their keys.
func fieldsOf(t reflect.Type) []field {
	if known, ok := layouts.Load(t); ok {
		return known.([]field)
	}
	var fields []field
	for _, f := range reflect.VisibleFields(t) {
		if f.Anonymous {
			continue
		}
		name, option, _ := strings.Cut(f.Tag.Get("json"), ",")
		ours := f.Tag.Get("record")
		optional := option == "omitzero" || ours == "omitzero" || f.Type.Kind() == reflect.Pointer
		fields = append(fields, field{`"` + name + `":`, f.Index, optional, ours == "null", isJSON(f.Type)})
	}
	slices.SortFunc(fields, func(a, b field) int { return strings.Compare(a.key, b.key) })
	layouts.Store(t, fields)
	return fields
}

// another returns a pointer to a new zero value of the type that p points to.
func another[P any](p P) P { return reflect.New(reflect.TypeOf(p).Elem()).Interface().(P) }
