package goval

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
)

// A decoder stores values in Go's. Its methods report whether they succeeded. If not, the meter has tripped or problem is set.
type decoder struct {
	h    *value.Heap
	room value.Reservation // for what it allocates
	// isStrict says that these are arguments: every key must find a field, and every required field a key.
	isStrict bool

	problem *DecodeError
}

// A DecodeError says which part of a value does not fit its Go type.
type DecodeError struct {
	Path    []string // keys and indexes, from the root
	Problem string   // what is said of that part: "must fit the Go type int"
	Cause   error
}

// Where returns the path as text, which is empty at the root.
func (e *DecodeError) Where() string { return value.Clip(strings.Join(e.Path, "/"), 200) }

func (e *DecodeError) Error() string {
	if len(e.Path) == 0 {
		return "the value " + e.Problem
	}
	return fmt.Sprintf("the value at %q %s", "/"+e.Where(), e.Problem)
}

func (e *DecodeError) Unwrap() error { return e.Cause }

func decode(h *value.Heap, v value.Value, target reflect.Value, isStrict bool) error {
	held := len(h.Held)
	d := decoder{h: h, room: h.NewReservation(), isStrict: isStrict}
	ok := d.into(v, target, planOf(target.Type()), 0)
	h.Release(held)
	if ok {
		return h.Err()
	}
	return d.failure()
}

func (d *decoder) failure() error {
	if d.h.Err() != nil {
		return d.h.Err()
	}
	slices.Reverse(d.problem.Path)
	return d.problem
}

func (d *decoder) refuse(format string, args ...any) bool {
	d.problem = &DecodeError{Problem: fmt.Sprintf(format, args...)}
	return false
}

func (d *decoder) misfit(v value.Value, target reflect.Value) bool {
	if v.IsNumber() && (target.CanInt() || target.CanUint() || target.CanFloat()) {
		return d.refuse("must fit the Go type %v, and %s does not", target.Type(), v.Brief())
	}
	return d.refuse("must fit the Go type %v, and is of type %s", target.Type(), v.TypeName())
}

// within adds to the path of a failure, on the way out.
func (d *decoder) within(part string) bool {
	if d.problem != nil {
		d.problem.Path = append(d.problem.Path, value.Clip(part, 80))
	}
	return false
}

func (d *decoder) into(v value.Value, target reflect.Value, p *plan, depth int) bool {
	if d.h.Descend(depth) != nil {
		return false
	}
	if v.IsInt() && target.CanInt() && !p.unmarshals && !target.OverflowInt(v.Int()) { // the commonest, in half the time
		target.SetInt(v.Int())
		return true
	}
	v = d.h.Whole(v, depth)
	switch kind := target.Kind(); {
	case v.IsNil() && (kind == reflect.Pointer || kind == reflect.Interface):
		target.SetZero()
		return true
	case v.IsNil() && d.isStrict && !p.takesNil:
		return d.refuse("must not be nil")
	case p.unmarshals || v.Is(value.KindString) && p.method == asBytes:
		return d.throughJSON(v, target, p)
	case v.IsNil():
		if p.takesNil {
			target.SetZero()
		}
		return true
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			if d.room.Add(int(target.Type().Elem().Size())) != nil {
				return false
			}
			target.Set(reflect.New(target.Type().Elem()))
		}
		return d.into(v, target.Elem(), p.elem(), depth+1)
	case reflect.Interface:
		return d.untyped(v, target, p, depth)
	case reflect.Struct:
		return d.structure(v, target, p, depth+1)
	case reflect.Map:
		return d.goMap(v, target, p, depth+1)
	case reflect.Slice, reflect.Array:
		return d.sequence(v, target, p, depth+1)
	}
	return d.scalar(v, target, p)
}

func (d *decoder) scalar(v value.Value, target reflect.Value, p *plan) bool {
	switch kind := target.Kind(); {
	case kind == reflect.Bool && v.Is(value.KindBool):
		target.SetBool(v.Truthy())
	case kind == reflect.String && v.IsName():
		return d.text(v.Text(), target)
	case kind == reflect.String && v.Is(value.KindObject) && !v.IsDecimal():
		return d.throughJSON(v, target, p) // a date is its text
	case target.CanFloat() && v.IsNumber() && !target.OverflowFloat(v.ToFloat()):
		target.SetFloat(v.ToFloat())
	case target.CanInt() || target.CanUint():
		return d.integer(v, target)
	default:
		return d.misfit(v, target)
	}
	return true
}

// text copies an argument, which may be a small piece of a long text, and which Go may keep.
func (d *decoder) text(s string, target reflect.Value) bool {
	if d.isStrict {
		if d.h.Scan(len(s)) != nil || d.room.Add(len(s)) != nil {
			return false
		}
		s = strings.Clone(s)
	}
	target.SetString(s)
	return true
}

// integer also takes a whole float or decimal, while a float can hold it exactly.
func (d *decoder) integer(v value.Value, target reflect.Value) bool {
	n := v
	if v.IsFloat() || v.IsDecimal() {
		if f := v.ToFloat(); math.Abs(f) <= 1<<53 && d.h.Equal(v, value.Int(int64(f))) {
			n = value.Int(int64(f))
		}
	}
	switch {
	case n.IsInt() && target.CanInt() && !target.OverflowInt(n.Int()):
		target.SetInt(n.Int())
	case n.IsInt() && target.CanUint() && n.Int() >= 0 && !target.OverflowUint(uint64(n.Int())):
		target.SetUint(uint64(n.Int()))
	case n.Is(value.KindBigInt) && target.CanUint() && n.BigInt().IsUint64() && !target.OverflowUint(n.BigInt().Uint64()):
		target.SetUint(n.BigInt().Uint64())
	default:
		return d.misfit(v, target)
	}
	return true
}

// untyped fills an interface with what encoding/json would, but for integers, which stay exact.
func (d *decoder) untyped(v value.Value, target reflect.Value, p *plan, depth int) bool {
	if inner := target.Elem(); inner.Kind() == reflect.Pointer && !inner.IsNil() {
		return d.into(v, inner.Elem(), planOf(inner.Type().Elem()), depth+1)
	}
	var typ reflect.Type
	switch kind := v.Kind(); {
	case target.NumMethod() > 0:
		return d.misfit(v, target)
	case kind == value.KindBool:
		typ = reflect.TypeFor[bool]()
	case kind == value.KindInt:
		typ = reflect.TypeFor[int64]()
	case kind == value.KindFloat:
		typ = reflect.TypeFor[float64]()
	case v.IsName():
		typ = reflect.TypeFor[string]()
	case kind == value.KindMap:
		typ = reflect.TypeFor[map[string]any]()
	case v.IsCollection():
		typ = reflect.TypeFor[[]any]()
	default:
		return d.throughJSON(v, target, p)
	}
	inner := reflect.New(typ).Elem()
	if d.room.Add(int(typ.Size())) != nil || !d.into(v, inner, planOf(typ), depth) {
		return false
	}
	target.Set(inner)
	return true
}

func (d *decoder) sequence(v value.Value, target reflect.Value, p *plan, depth int) bool {
	if !v.Is(value.KindVector) && !v.Is(value.KindSet) {
		return d.misfit(v, target)
	}
	items := d.h.Vec(v)
	defer d.h.Drop(d.h.Hold(items))
	n := items.Len()
	switch {
	case target.Kind() == reflect.Slice:
		if d.room.Add(n*int(target.Type().Elem().Size())) != nil {
			return false
		}
		target.Set(reflect.MakeSlice(target.Type(), n, n))
	case n > target.Len() || n < target.Len() && d.isStrict:
		return d.refuse("must have %d items, and has %d", target.Len(), n)
	default:
		target.SetZero()
	}
	for i := range n {
		if !d.into(items.At(i), target.Index(i), p.elem(), depth) {
			return d.within(strconv.Itoa(i))
		}
	}
	return true
}

// keyText returns a key as JSON would have it.
func (d *decoder) keyText(key value.Value) (string, bool) {
	switch {
	case key.IsName():
		return key.Text(), d.h.Scan(key.Len()) == nil
	case key.IsInt():
		return strconv.FormatInt(key.Int(), 10), true
	}
	return "", d.refuse("has a key of type %s, where only strings, keywords and integers will do", key.TypeName())
}

func (d *decoder) goMap(v value.Value, target reflect.Value, p *plan, depth int) bool {
	typ := target.Type()
	if !v.Is(value.KindMap) {
		return d.misfit(v, target)
	}
	if d.room.Add(48+2*v.Len()*int(8+typ.Key().Size()+typ.Elem().Size())) != nil {
		return false
	}
	m := reflect.MakeMapWithSize(typ, v.Len())
	goKey, goVal := reflect.New(typ.Key()).Elem(), reflect.New(typ.Elem()).Elem()
	for key, val := range d.h.InTurn(v) {
		name, ok := d.keyText(key)
		if !ok {
			return false
		}
		goVal.SetZero()
		if !d.key(name, goKey) || !d.into(val, goVal, p.elem(), depth) {
			return d.within(name)
		}
		m.SetMapIndex(goKey, goVal)
	}
	switch {
	case d.h.Err() != nil:
		return false
	case m.Len() < v.Len():
		return d.refuse("has two keys with the same text")
	case target.IsNil():
		target.Set(m)
	default:
		for entry := m.MapRange(); entry.Next(); {
			target.SetMapIndex(entry.Key(), entry.Value())
		}
	}
	return true
}

func (d *decoder) key(name string, target reflect.Value) bool {
	target.SetZero()
	if p := planOf(target.Type()); p.unmarshals {
		return d.throughJSON(value.FrozenString(name), target, p)
	}
	if target.Kind() == reflect.String {
		return d.text(name, target)
	}
	n, err := strconv.ParseInt(name, 10, 64)
	if err != nil || !target.CanInt() && !target.CanUint() {
		return d.refuse("has a key that does not fit the Go type %v", target.Type())
	}
	return d.integer(value.Int(n), target)
}
