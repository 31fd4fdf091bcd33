package eval

import (
	"math"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// Args are a builtin's arguments, in the VM's registers. They count as live.
// The builtin may overwrite them, and must not keep the slice.
type Args []value.Value

// Want returns the type error for argument i, which should have been what: "a string".
func (a Args) Want(i int, what string) *fault.Error {
	if len(a) == 1 {
		return Mismatch(a[i], "the argument must be "+what)
	}
	e := Mismatch(a[i], "argument "+ordinal(i)+" must be "+what)
	e.AmongSeveral = true
	return e
}

// WantItems is Want where a vector would do. The machine answers it for a stream or a transient, so the
// builtin must have done nothing yet, and have left its arguments as they were.
func (a Args) WantItems(i int, what string) *fault.Error {
	if a[i].Role() < value.Transient {
		return a.Want(i, what)
	}
	return &fault.Error{Reason: fault.TypeError, Message: "a " + a[i].TypeName() + " will not do here", Cause: refusal{a[i]}}
}

func ordinal(i int) string { return value.Int(int64(i + 1)).Brief() }

// Mismatch returns a type error that states a need, and names what was got instead.
func Mismatch(got value.Value, need string) *fault.Error {
	e := fault.New(fault.TypeError, "%s, got %s", need, got.TypeName())
	if got.IsNil() {
		e.WithClass(fault.NullPointer).Cause = ErrNil
	} else if !got.IsFunction() && got.Role() == value.NoCell {
		e.Detail = got.Brief()
		e.Clue = shapeClue(got, need, e.Detail)
	}
	return e
}

// A refusal is the cause of a type error over a stream or a transient.
type refusal struct{ value value.Value }

func (refusal) Error() string { return "refused" }

// Carried implements value.Carrier.
func (r refusal) Carried() value.Value { return r.value }

// Refused returns the stream or transient over which a builtin itself has just failed, if that is what err is.
func Refused(err error) (value.Value, bool) {
	e, ok := err.(*fault.Error) //nolint:errorlint // it is never wrapped
	if !ok || e.Place.Source != nil || e.Builtin != "" {
		return value.Nil, false
	}
	r, ok := e.Cause.(refusal) //nolint:errorlint // nor is this
	return r.value, ok
}

// ErrNil is the cause of a type error over nil. The VM answers it with the latest missed key.
var ErrNil error = errNil{}

type errNil struct{}

func (errNil) Error() string { return "unexpected nil" }

// Int returns argument i as a count or index. A float is truncated, and what
// is too large is clamped, far from overflow and beyond any length.
func (a Args) Int(i int) (int, error) {
	const far = 1 << 60
	switch v := a[i]; {
	case v.IsInt():
		return int(max(-far, min(v.Int(), far))), nil
	case !v.IsNumber():
		return 0, a.Want(i, "a number")
	case math.IsNaN(v.ToFloat()):
		return 0, nil
	default:
		return int(max(-far, min(v.ToFloat(), far))), nil
	}
}

// Str returns argument i, a string.
func (a Args) Str(i int) (string, error) {
	if !a[i].Is(value.KindString) {
		return "", a.Want(i, "a string")
	}
	return a[i].Text(), nil
}

// Seq returns argument i, a collection, a string or nil: what Heap.All and Heap.Items take.
func (a Args) Seq(i int) (value.Value, error) {
	if !a[i].IsSeqable() {
		e := a.WantItems(i, "a collection").WithClass(fault.IllegalArgument)
		if a[i].IsFunction() && i > 0 && a[0].IsSeqable() {
			e.Hint = "the collection usually comes last"
		}
		return value.Nil, e
	}
	return a[i], nil
}

// Map returns argument i, a map. It takes nil as the empty one.
func (a Args) Map(i int) (value.Value, error) {
	switch {
	case a[i].Is(value.KindMap):
		return a[i], nil
	case a[i].IsNil():
		return value.EmptyMap, nil
	}
	return value.Nil, a.Want(i, "a map")
}

// Func returns argument i, which can be called.
func (a Args) Func(i int) (value.Value, error) {
	if !Callable(a[i]) {
		return value.Nil, a.Want(i, "a function")
	}
	return a[i], nil
}

// Callable reports whether v is a function, keyword or collection.
func Callable(v value.Value) bool {
	return v.IsFunction() || v.IsCollection() || v.Is(value.KindKeyword)
}

// Reduced wraps the result with which a reducing function ends the reduction.
type Reduced struct{ Value value.Value }

// TypeName implements value.Object.
func (*Reduced) TypeName() string { return "reduced" }

// Print implements value.Object.
func (*Reduced) Print() (prefix, text, suffix string) { return "", "#<reduced>", "" }

// Trace implements value.Object.
func (r *Reduced) Trace(w *value.Walker) {
	w.Add(value.Size)
	w.VisitField(&r.Value)
}

// HoldsValues implements value.Container.
func (*Reduced) HoldsValues() {}

// Unreduced returns what v wraps, or v itself and false.
func Unreduced(v value.Value) (value.Value, bool) {
	if r, ok := v.Object().(*Reduced); ok {
		return r.Value, true
	}
	return v, false
}

// A Program is the value of a (program ...) form: source text for a mission to run.
type Program struct{ Source string }

// TypeName implements value.Object.
func (*Program) TypeName() string { return "program" }

// Print implements value.Object.
func (p *Program) Print() (prefix, text, suffix string) { return "(program ", p.Source, ")" }

// Trace implements value.Object.
func (p *Program) Trace(w *value.Walker) { w.Add(16 + len(p.Source)) }
