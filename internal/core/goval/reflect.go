package goval

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"math/bits"
	"reflect"
	"slices"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/value"
)

// reflected converts v, whose type has plan p.
func (c *converter) reflected(v reflect.Value, p *plan, depth int) (value.Value, bool) {
	if c.h.Step(1) != nil {
		return value.Nil, false
	}
	kind := v.Kind()
	if (kind == reflect.Pointer || kind == reflect.Interface) && v.IsNil() {
		return value.Nil, true
	}
	if p.isDecimal && !c.isTextual && v.CanInterface() {
		return c.decimal(v, p)
	}
	if p.addressed != byKind && v.CanAddr() && v.CanInterface() {
		return c.special(v.Addr(), p.addressed)
	}
	if p.method != byKind && v.CanInterface() {
		return c.special(v, p.method)
	}
	switch kind {
	case reflect.Bool:
		return value.Bool(v.Bool()), true
	case reflect.String:
		return c.text(v.String())
	case reflect.Interface:
		return c.convert(v.Interface(), depth)
	case reflect.Map, reflect.Slice:
		if v.IsNil() {
			return value.Nil, true
		}
		return c.nested(v, p, depth)
	case reflect.Pointer, reflect.Struct, reflect.Array:
		return c.nested(v, p, depth)
	}
	return c.number(v)
}

func (c *converter) number(v reflect.Value) (value.Value, bool) {
	switch {
	case v.CanInt():
		return value.Int(v.Int()), true
	case v.CanUint() && v.Uint() <= math.MaxInt64:
		return value.Int(int64(v.Uint())), true
	case v.CanUint():
		return c.bigInt(new(big.Int).SetUint64(v.Uint()))
	case v.Kind() == reflect.Float64:
		return value.Float(v.Float()), true
	case v.Kind() == reflect.Float32:
		// By way of its shortest digits, so that 0.1 does not become 0.10000000149.
		f, _ := strconv.ParseFloat(strconv.FormatFloat(v.Float(), 'g', -1, 32), 64)
		c.h.Charge(16)
		return value.Float(f), true
	}
	return c.refuse("a Go %s cannot be converted to a value", v.Type())
}

func (c *converter) bigInt(x *big.Int) (value.Value, bool) {
	if x.BitLen() > value.MaxIntBits {
		return c.refuse("an integer has more than %d bits", value.MaxIntBits)
	}
	if c.h.AdmitInt(x.BitLen()) != nil || c.h.Scan(x.BitLen()/8) != nil {
		return value.Nil, false
	}
	return value.BigInt(new(big.Int).Set(x)), true
}

// special converts a type that does not go by its kind.
func (c *converter) special(v reflect.Value, m method) (value.Value, bool) {
	switch m {
	case asValue:
		x, _ := reflect.TypeAssert[value.Value](v.Convert(reflect.TypeFor[value.Value]()))
		if c.isBilled {
			return c.copyOf(x)
		}
		return x, true
	case asTime:
		if !c.isTextual {
			t, _ := reflect.TypeAssert[time.Time](v)
			return c.h.NewObject(javatime.Time{Class: javatime.Instant, Seconds: t.Unix(), Nanos: int32(t.Nanosecond())}, javatime.Size), true
		}
	case asBigInt:
		x, _ := reflect.TypeAssert[big.Int](v)
		return c.bigInt(&x)
	case asNumber:
		if v.Len() == 0 {
			return value.Int(0), true
		}
		n, ok := c.parse(v.Type(), v.String())
		if ok && !n.IsNumber() {
			return c.refuse("a json.Number is not a number")
		}
		return n, ok
	case asBytes:
		if v.IsNil() {
			return value.Nil, true
		}
		if c.h.Alloc(base64.StdEncoding.EncodedLen(v.Len())) != nil {
			return value.Nil, false
		}
		return c.text(base64.StdEncoding.EncodeToString(v.Bytes()))
	case asText:
		text, ok := c.marshalText(v)
		if !ok {
			return value.Nil, false
		}
		return c.text(text)
	}
	marshaler, _ := reflect.TypeAssert[json.Marshaler](v)
	raw, err := marshaler.MarshalJSON()
	if err != nil {
		return c.failed(v.Type(), err)
	}
	if c.h.Alloc(len(raw)) != nil {
		return value.Nil, false
	}
	return c.parse(v.Type(), validUTF8(string(raw)))
}

// decimal converts a decimal type by way of its digits. One that gives anything else, such as null, is taken as it marshals.
func (c *converter) decimal(v reflect.Value, p *plan) (value.Value, bool) {
	copied := reflect.New(p.typ) // since its methods may need an address
	copied.Elem().Set(v)
	var text []byte
	var err error
	if marshaler, ok := reflect.TypeAssert[json.Marshaler](copied); ok {
		text, err = marshaler.MarshalJSON()
	} else {
		marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](copied)
		text, err = marshaler.MarshalText()
	}
	if err != nil {
		return c.failed(p.typ, err)
	}
	if n, ok := c.h.ParseDecimal(string(bytes.Trim(text, `"`))); ok {
		return n, c.h.Err() == nil
	}
	return c.special(copied, marshalerOf(copied.Type()))
}

// copyOf returns the JSON form of a frozen value, which would otherwise be free of charge.
func (c *converter) copyOf(v value.Value) (value.Value, bool) {
	text, err := codec.AppendJSON(c.h, nil, v, codec.Result, int64(c.h.Quota()))
	if errors.Is(err, codec.ErrTooLarge) {
		err = c.h.Alloc(c.h.Quota() + 1)
	}
	if err != nil {
		return c.failed(reflect.TypeOf(v), err)
	}
	return c.parse(reflect.TypeOf(v), string(text))
}

func (c *converter) marshalText(v reflect.Value) (string, bool) {
	marshaler, _ := reflect.TypeAssert[encoding.TextMarshaler](v)
	text, err := marshaler.MarshalText()
	if err != nil {
		c.failed(v.Type(), err)
		return "", false
	}
	if c.h.Alloc(len(text)) != nil {
		return "", false
	}
	return string(text), true
}

func (c *converter) parse(from reflect.Type, text string) (value.Value, bool) {
	v, err := codec.ParseJSON(c.h, text, codec.ParseOptions{})
	if bad, ok := errors.AsType[*codec.SyntaxError](err); ok {
		c.refuse("a Go %s is not valid JSON (%v)", from, bad)
		c.refusal.Cause = bad
	}
	return v, err == nil
}

func (c *converter) failed(t reflect.Type, err error) (value.Value, bool) {
	c.refuse("a Go %s could not be marshaled", t)
	c.refusal.Detail, c.refusal.Cause = value.Clip(err.Error(), 500), err
	return value.Nil, false
}

func (c *converter) reflectedMap(v reflect.Value, depth int) (value.Value, bool) {
	if m, ok := reflect.TypeAssert[map[string]any](v); ok {
		return c.goMap(m, depth)
	}
	defer c.h.Release(len(c.h.Held))
	if c.h.Reserve(v.Len(), 80+int(v.Type().Elem().Size())) != nil {
		return value.Nil, false
	}
	if hasIntegerKeys(v.Type()) && !c.isTextual {
		return c.integerMap(v, depth)
	}
	m := make(map[string]any, v.Len())
	for entry := v.MapRange(); entry.Next(); {
		name, ok := c.keyName(entry.Key())
		if !ok || c.h.Step(4) != nil {
			return value.Nil, false
		}
		m[name] = entry.Value().Interface()
	}
	if len(m) < v.Len() {
		return c.refuse("two keys of a Go %s have the same text", v.Type())
	}
	return c.goMap(m, depth)
}

func (c *converter) integerMap(v reflect.Value, depth int) (value.Value, bool) {
	// Sorting keeps Go's random order out of the steps and the bytes charged.
	if c.h.Step(v.Len()*bits.Len(uint(v.Len()))) != nil {
		return value.Nil, false
	}
	keys := v.MapKeys()
	slices.SortFunc(keys, func(a, b reflect.Value) int {
		if a.CanInt() {
			return cmp.Compare(a.Int(), b.Int())
		}
		return cmp.Compare(a.Uint(), b.Uint())
	})
	m, elem := c.h.NewMapBuilder(value.EmptyMap), planOf(v.Type().Elem())
	for _, key := range keys {
		n, _ := c.number(key)
		val, ok := c.reflected(v.MapIndex(key), elem, depth)
		if !ok {
			return c.within("[" + n.Brief() + "]")
		}
		held := c.h.Hold(val)
		m.Put(n, val)
		c.h.Release(held)
	}
	out, err := m.Done()
	return out, err == nil
}

func (c *converter) keyName(key reflect.Value) (string, bool) {
	switch {
	case key.Kind() == reflect.String:
		return key.String(), true
	case key.Type().Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		if kind := key.Kind(); (kind == reflect.Pointer || kind == reflect.Interface) && key.IsNil() {
			return "", true
		}
		return c.marshalText(key)
	case key.CanInt():
		return strconv.FormatInt(key.Int(), 10), true
	case key.CanUint():
		return strconv.FormatUint(key.Uint(), 10), true
	case key.Kind() == reflect.Interface && key.Elem().Kind() == reflect.String: // as YAML decoders make
		return key.Elem().String(), true
	}
	c.refuse("a Go %s cannot be a map key; use a string or an integer", key.Type())
	return "", false
}

func (c *converter) structure(v reflect.Value, p *plan, depth int) (value.Value, bool) {
	fields, names := p.fields, p.names
	if p.optional {
		var fieldBuf [16]*field
		var nameBuf [16]string
		fields, names = fieldBuf[:0], nameBuf[:0]
		for _, f := range p.fields {
			if f.present(v) {
				fields, names = append(fields, f), append(names, f.name)
			}
		}
	}
	item := func(i int) (value.Value, bool) { return c.field(v, fields[i], depth) }
	if l := p.layout(); l != nil && len(fields) == len(p.fields) {
		return c.record(l, item)
	}
	return c.object(value.EmptyWrittenMap, names, item)
}

func (c *converter) field(v reflect.Value, f *field, depth int) (value.Value, bool) {
	x := v.FieldByIndex(f.index)
	if f.quoted && !(x.Kind() == reflect.Pointer && x.IsNil()) {
		text, err := json.Marshal(x.Interface())
		if err != nil {
			return c.failed(x.Type(), err)
		}
		return c.text(string(text))
	}
	return c.reflected(x, f.plan(), depth)
}
