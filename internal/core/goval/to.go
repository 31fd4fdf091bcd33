package goval

import (
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// ToGo stores the JSON form of a frozen value in what out points to, by the
// rules of encoding/json. But a key finds its field whatever its - and _; in an any,
// an integer is an int64 or a *big.Int, and a decimal that a float64 would change is a json.Number;
// and if out points to a Value, it gets v itself.
func ToGo(v value.Value, out any) error {
	target := reflect.ValueOf(out)
	if target.Kind() != reflect.Pointer || target.IsNil() {
		return fmt.Errorf("cannot decode into %T: it takes a pointer that is not nil", out)
	}
	if setDirectly(v, out) || setValue(target.Elem(), v) {
		return nil
	}
	text, err := codec.AppendJSON(unlimited(), nil, v, codec.Result, math.MaxInt64)
	if bad, ok := errors.AsType[*codec.FormError](err); ok && len(bad.Path) > 0 {
		return fmt.Errorf("at %q: %w", bad.Pointer(), err)
	} else if err != nil {
		return err
	}
	return json.Unmarshal(text, out, decoding())
}

var decoding = sync.OnceValue(func() json.Options {
	return json.JoinOptions(jsonv1.DefaultOptionsV1(), jsonv1.MatchCaseSensitiveDelimiter(false),
		json.WithUnmarshalers(json.UnmarshalFromFunc(unmarshalExactly)))
})

// UnmarshalArguments decodes a tool's arguments as ToGo would, but refuses a key
// that out has no field for. Its error is worded for the author of the call.
func UnmarshalArguments(text []byte, out any) error {
	err := json.Unmarshal(text, out, decoding(), json.RejectUnknownMembers(true), jsonv1.ReportErrorsWithLegacySemantics(false))
	e, ok := errors.AsType[*json.SemanticError](err)
	if !ok || e.JSONPointer == "" {
		return err
	}
	name := value.Clip(string(e.JSONPointer[1:]), 80)
	switch {
	case errors.Is(err, json.ErrUnknownName):
		return fmt.Errorf("there is no argument %s; the keys there are %v", name, planOf(e.GoType).names)
	case e.Err != nil:
		return fmt.Errorf("the argument %s is invalid: %w", name, e.Err)
	}
	return fmt.Errorf("the argument %s must fit the Go type %v", name, e.GoType)
}

// unlimited returns a heap for a value that has left its evaluation, which bounded its size.
func unlimited() *value.Heap { return value.NewHeap(context.Background(), meter.Limits{}) }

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
	h := unlimited()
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
