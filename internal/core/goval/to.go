package goval

import (
	stdjson "encoding/json"
	"errors"
	"fmt"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/value"
)

// ToGo stores a frozen value in what out points to, by the rules of encoding/json. But a key finds its
// field whatever its - and _, and may find none only if all have one; a whole number fits an integer; in an any, an integer
// is an int64 or a *big.Int, and a decimal that a float64 would change is a json.Number; and if out points to a Value, it gets v itself.
func ToGo(v value.Value, out any) error {
	target := reflect.ValueOf(out)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("cannot decode into %T: it takes a pointer that is not nil", out)
	}
	if setDirectly(v, out) || setValue(target.Elem(), v) {
		return nil
	}
	return decode(value.ScratchHeap(), v, target.Elem(), false)
}

// ToArgument is ToGo for any value of h, and for a target that is new. Every key must find a field, and every field that is
// not a pointer, omitempty or omitzero a key. Its error is a *DecodeError, or else the meter's.
func ToArgument(h *value.Heap, v value.Value, target reflect.Value) (err error) {
	defer func() {
		if r := recover(); r != nil { // in an UnmarshalJSON of the host's
			err = &DecodeError{Problem: "made its Go type panic: " + value.Clip(fmt.Sprint(r), 1024)}
		}
	}()
	return decode(h, v, target, true)
}

// UnmarshalArgument is ToArgument for JSON text.
func UnmarshalArgument(text []byte, target reflect.Value) error {
	h := value.ScratchHeap()
	v, err := codec.ParseJSON(h, string(text), codec.ParseOptions{})
	if err != nil {
		return err
	}
	return ToArgument(h, v, target)
}

// throughJSON is for a type that unmarshals itself, or a value that only JSON has a rule for.
func (d *decoder) throughJSON(v value.Value, target reflect.Value, p *plan) bool {
	text, err := codec.AppendJSON(d.h, nil, v, codec.Result, int64(d.h.Quota()))
	if errors.Is(err, codec.ErrTooLarge) {
		err = d.h.Alloc(d.h.Quota() + 1)
	}
	if err == nil {
		err = d.room.Add(4 * len(text))
	}
	if err == nil {
		err = json.Unmarshal(text, target.Addr().Interface(), decoding())
	}
	if err != nil && p.isDecimal && v.IsNumber() && d.h.Err() == nil { // it may read only a string
		err = json.Unmarshal([]byte(`"`+string(text)+`"`), target.Addr().Interface(), decoding())
	}
	if err == nil {
		return true
	}
	d.refuse("does not fit the Go type %v: %v", target.Type(), err)
	d.problem.Cause = err
	return false
}

var decoding = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsonv1.DefaultOptionsV1(), json.WithUnmarshalers(json.UnmarshalFromFunc(unmarshalExactly)))
})

// setDirectly spares the answer of a rule the trip through JSON.
func setDirectly(v value.Value, out any) (done bool) {
	switch out := out.(type) {
	case *bool:
		if done = v.Is(value.KindBool); done {
			*out = v.Truthy()
		}
	case *int64:
		if done = v.IsInt(); done {
			*out = v.Int()
		}
	case *float64:
		if done = v.IsFloat(); done {
			*out = v.Float()
		}
	case *string:
		if done = v.IsName(); done {
			*out = v.Text()
		}
	}
	return done
}

// setValue stores v if target is a Value.
func setValue(target reflect.Value, v value.Value) bool {
	if !isValue(target.Type()) {
		return false
	}
	target.Set(reflect.ValueOf(v).Convert(target.Type()))
	return true
}

// unmarshalExactly takes over from the decoder where that would lose something.
func unmarshalExactly(dec *jsontext.Decoder, out any) error {
	target := reflect.ValueOf(out).Elem()
	untyped, isAny := out.(*any)
	_, isNumber := out.(*stdjson.Number)
	if (!isAny && !isNumber || dec.PeekKind() != '0') && !isValue(target.Type()) {
		return errors.ErrUnsupported
	}
	raw, err := dec.ReadValue()
	if err != nil {
		return err
	}
	if isNumber || isAny && canon.NeedsDigits(raw) {
		target.Set(reflect.ValueOf(stdjson.Number(raw)))
		return nil
	}
	h := value.ScratchHeap()
	v, err := codec.ParseJSON(h, string(raw), codec.ParseOptions{})
	switch {
	case err != nil:
		return err
	case !isAny:
		setValue(target, v)
		return h.Freeze(v)
	case v.IsInt():
		*untyped = v.Int()
	case v.IsFloat():
		*untyped = v.Float()
	default:
		*untyped = v.BigInt()
	}
	return nil
}
