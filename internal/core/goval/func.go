package goval

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A Func is a Go function as a builtin.
type Func struct {
	Builtin eval.Builtin
	Params  []reflect.Type // that a program gives; of a variadic function, the last is that of each further one
	Result  reflect.Type

	fn           reflect.Value
	plans        []*plan // of the Params
	resultPlan   *plan
	frames       sync.Pool // of structs of the Params, in which arguments are decoded
	takesContext bool
	direct       direct // nil unless its signature is a common one
}

// NewFunc returns the Func of fn. Its error goes on from the words "the func NAME".
func NewFunc(name string, fn any) (*Func, error) {
	f := &Func{fn: reflect.ValueOf(fn), direct: directOf(fn)}
	if f.fn.Kind() != reflect.Func || f.fn.IsNil() {
		return nil, fmt.Errorf("is given a %T, and needs a function", fn)
	}
	t := f.fn.Type()
	isError := func(i int) bool { return t.Out(i) == reflect.TypeFor[error]() }
	if n := t.NumOut(); n == 0 || n > 2 || isError(0) || n == 2 && !isError(1) {
		return nil, errors.New("must return one value, or a value and an error")
	}
	f.Result, f.takesContext = t.Out(0), t.NumIn() > 0 && t.In(0) == reflect.TypeFor[context.Context]()
	var names []string
	for i := range t.NumIn() {
		param := t.In(i)
		if i == 0 && f.takesContext {
			continue
		}
		if t.IsVariadic() && i == t.NumIn()-1 {
			param, names = param.Elem(), append(names, "&")
		}
		if kind := param.Kind(); kind == reflect.Func || kind == reflect.Chan {
			return nil, fmt.Errorf("takes a %v, which no program can give", param)
		}
		f.Params, names = append(f.Params, param), append(names, ParamName(len(f.Params)))
	}
	if len(f.Params) > maxParams {
		return nil, fmt.Errorf("takes more than %d arguments", maxParams)
	}
	fields := make([]reflect.StructField, len(f.Params))
	for i, param := range f.Params {
		f.plans, fields[i] = append(f.plans, planOf(param)), reflect.StructField{Name: "P" + strconv.Itoa(i), Type: param}
	}
	frame := reflect.StructOf(fields)
	f.frames.New = func() any { return new(reflect.New(frame).Elem()) }
	f.resultPlan = planOf(f.Result)
	f.Builtin = eval.Builtin{Name: name, Args: "[" + strings.Join(names, " ") + "]", Fn: f.call}
	if kind := f.Result.Kind(); (kind <= reflect.Float64 || kind == reflect.String) && f.resultPlan.method == byKind {
		f.Builtin.Use = eval.Inspects
	}
	f.Builtin.Prepare()
	return f, nil
}

const maxParams = 26

// ParamName returns what stands for parameter i, whose name Go does not keep.
func ParamName(i int) string { return string(rune('a' + i)) }

func (f *Func) call(t *eval.Thread, a eval.Args) (v value.Value, err error) {
	// There is no telling how long the last call took, so each looks at the clock.
	if err := t.Poll(); err != nil {
		return value.Nil, err
	}
	defer func() {
		if r := recover(); r != nil {
			v, err = value.Nil, fault.New(fault.RuntimeError, "it panicked").WithDetail("%s", value.Clip(fmt.Sprint(r), 1024))
		}
	}()
	if f.direct != nil {
		if v, ok := f.direct(&t.Heap, a); ok {
			return v, nil
		}
	}
	frame := f.frames.Get().(*reflect.Value)
	defer f.release(frame)
	var few [8]reflect.Value
	in, err := f.arguments(t, a, *frame, few[:0])
	if err != nil {
		return value.Nil, err
	}
	out := f.fn.Call(in)
	if len(out) == 2 && !out[1].IsNil() {
		cause, _ := reflect.TypeAssert[error](out[1])
		e := fault.New(fault.RuntimeError, "it failed").WithDetail("%s", value.Clip(cause.Error(), 1024))
		e.Cause = cause
		return value.Nil, e
	}
	c := converter{h: &t.Heap, isBilled: true}
	return c.outcome(c.reflected(out[0], f.resultPlan, 0))
}

func (f *Func) release(frame *reflect.Value) {
	frame.SetZero()
	f.frames.Put(frame)
}

// arguments appends those of a call to in.
func (f *Func) arguments(t *eval.Thread, a eval.Args, frame reflect.Value, in []reflect.Value) ([]reflect.Value, error) {
	if f.takesContext {
		in = append(in, reflect.ValueOf(t.Context()))
	}
	d := decoder{h: &t.Heap, room: t.NewReservation(), isStrict: true}
	for i, x := range a {
		p := f.plans[min(i, len(f.plans)-1)]
		var arg reflect.Value
		if i < len(f.plans) {
			arg = frame.Field(i)
		} else if err := d.room.Add(64 + 2*int(p.typ.Size())); err != nil {
			return nil, err
		} else {
			arg = reflect.New(p.typ).Elem()
		}
		if !d.into(x, arg, p, 0) {
			return nil, misfitArgument(d.failure(), i, x)
		}
		in = append(in, arg)
	}
	return in, nil
}

func misfitArgument(err error, i int, x value.Value) error {
	bad, ok := errors.AsType[*DecodeError](err)
	if !ok {
		return err
	}
	e := fault.New(fault.TypeError, "argument %s does not fit", strconv.Itoa(i+1))
	e.Detail = bad.Error()
	if x.IsNil() {
		e.WithClass(fault.NullPointer).Cause = eval.ErrNil
	}
	return e
}
