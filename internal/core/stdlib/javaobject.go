package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A javaObject is an instance of a class whose methods change it. Its state is in a cell, so a failed turn undoes them.
type javaObject struct {
	class string
	parts [2]value.Value // that never change
	cell  value.Value
}

const javaObjectSize = 64

func (o *javaObject) TypeName() string                     { return o.class }
func (o *javaObject) Print() (prefix, text, suffix string) { return "", "#<" + o.class + ">", "" }
func (*javaObject) HoldsValues()                           {}

func (o *javaObject) Trace(w *value.Walker) {
	w.Add(javaObjectSize)
	w.VisitAll(o.parts[:])
	w.Visit(o.cell)
}

func newJavaObject(t *eval.Thread, class string, state value.Value, parts ...value.Value) value.Value {
	o := &javaObject{class: class, cell: t.NewCell(value.Volatile, state)}
	copy(o.parts[:], parts)
	t.Hold(o.cell)
	return t.NewObject(o, javaObjectSize)
}

// methodOf makes a method of a class.
func methodOf(class string, method func(t *eval.Thread, o *javaObject, a eval.Args) (value.Value, error)) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		o, ok := a[0].Object().(*javaObject)
		if !ok || o.class != class {
			return value.Nil, wantJavaType(a, 0, "a "+class)
		}
		return method(t, o, a)
	}
}

// Overload returns the name of the builtin that takes the place of b in a call with n arguments, or "".
// Those change their receiver, and are declared apart so that b's other calls have no effects.
func Overload(b *eval.Builtin, n int) string {
	switch {
	case n == 1 && b.Name == "regex/re-find":
		return "Matcher/re-find"
	case n == 1 && b.Name == ".matches":
		return "Matcher/.matches"
	case n == 4 && b.Name == ".replace":
		return "StringBuilder/.replace"
	}
	return ""
}
