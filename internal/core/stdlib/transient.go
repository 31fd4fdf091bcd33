package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A transient is a cell, since programs often ignore what conj! returns. The cell
// has the only reference to its collection, which is therefore edited in place.
var transients = []eval.Builtin{{
	Name: "transient", Args: "[coll]", Fn: makeTransient,
	Doc:      "Returns a copy of a vector, map or set that the functions below change. It can be read as the collection can.",
	Examples: examples{{Source: `(count (conj! (transient [1]) 2))`, Want: `2`}},
	Traits:   hasEffects,
}, {
	Name: "persistent!", Args: "[transient]", Fn: persistent, Traits: hasEffects,
	Doc:      "Returns the collection that a transient has come to.",
	Examples: examples{{Source: `(persistent! (reduce conj! (transient []) [1 2]))`, Want: `[1 2]`}},
}, {
	Name: "conj!", Args: "[] [transient & xs]", Fn: transientEdit(conjItems, 1), Traits: hasEffects,
	Doc:      "Is conj for a transient, which it returns.",
	Examples: examples{{Source: `(persistent! (conj! (transient #{}) 1))`, Want: `#{1}`}},
}, {
	Name: "assoc!", Args: "[transient key val & more]", Fn: transientEdit(assocKeys, 2), Traits: hasEffects,
	Doc:      "Is assoc for a transient, which it returns.",
	Examples: examples{{Source: `(persistent! (assoc! (transient {}) :a 1))`, Want: `{:a 1}`}},
}, {
	Name: "dissoc!", Args: "[transient & keys]", Fn: transientEdit(remover(value.KindMap, "a map"), 1), Traits: hasEffects,
	Doc:      "Is dissoc for a transient, which it returns.",
	Examples: examples{{Source: `(persistent! (dissoc! (transient {:a 1}) :a))`, Want: `{}`}},
}, {
	Name: "disj!", Args: "[transient & members]", Fn: transientEdit(remover(value.KindSet, "a set"), 1), Traits: hasEffects,
	Doc:      "Is disj for a transient, which it returns.",
	Examples: examples{{Source: `(persistent! (disj! (transient #{1}) 1))`, Want: `#{}`}},
}, {
	Name: "pop!", Args: "[transient]", Fn: popTransient, Traits: hasEffects,
	Doc:      "Is pop for a transient, which it returns.",
	Examples: examples{{Source: `(persistent! (pop! (transient [1 2])))`, Want: `[1]`}},
}}

func makeTransient(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsCollection() {
		return value.Nil, a.Want(0, "a vector, map or set")
	}
	return t.NewCell(value.Transient, a[0]), nil
}

// ReadTransient returns the collection in a transient, for a builtin that makes such use of it.
func ReadTransient(t *eval.Thread, transient value.Value, use eval.Use) value.Value {
	if use == eval.Keeps {
		return t.Snapshot(transient)
	}
	return t.Content(transient).Shared()
}

func persistent(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Role() != value.Transient {
		return value.Nil, a.Want(0, "a transient")
	}
	return ReadTransient(t, a[0], eval.Keeps), nil
}

// transientEdit returns a builtin that makes an edit for each so many arguments. One that fails has changed nothing.
func transientEdit(edit eval.Func, width int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 0 {
			return t.NewCell(value.Transient, value.EmptyVector), nil
		}
		if a[0].Role() != value.Transient {
			return value.Nil, a.Want(0, "a transient")
		}
		transient := a[0]
		t.Hold(transient)
		for i := 1; i < len(a) && t.Step(1) == nil; i += width {
			if err := editInPlace(t, transient, edit, a[i-1:min(i+width, len(a))]); err != nil {
				return value.Nil, err
			}
		}
		return transient, nil
	}
}

// editInPlace calls an edit with the collection in a[0]. The cell is empty meanwhile, for a comparator might reach it.
func editInPlace(t *eval.Thread, transient value.Value, edit eval.Func, a eval.Args) error {
	place := t.Edit(transient)
	before := *place
	a[0], *place = before, value.Nil
	after, err := edit(t, a)
	switch {
	case err == nil:
		*place = after
	case a[0].IsNil():
		*place = before
	default:
		*place = a[0]
	}
	a[0] = value.Nil // which is no stream to try again with
	return err
}

func popTransient(t *eval.Thread, a eval.Args) (value.Value, error) {
	transient := a[0]
	if transient.Role() != value.Transient {
		return value.Nil, a.Want(0, "a transient")
	}
	if t.Content(transient).Len() == 0 {
		return value.Nil, fault.New(fault.RuntimeError, "the transient is empty").WithClass(fault.IllegalState)
	}
	t.Hold(transient)
	return transient, editInPlace(t, transient, popItem, a)
}
