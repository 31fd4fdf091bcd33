package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// Reading or changing a cell is an effect, so the compiler keeps those in their order.
var state = []eval.Builtin{{
	Name: "atom", Args: "[x]", Fn: cellMaker(value.Atom),
	Doc:      "Returns an atom that holds x. It belongs to the run or session.",
	Examples: examples{{Source: `(let [n (atom 0)] (swap! n inc) @n)`, Want: `1`}},
}, {
	Name: "deref", Args: "[ref]", Fn: deref, Traits: hasEffects,
	Doc:      "Returns the value of an atom, a volatile, a delay or a reduced. It is also written @ref.",
	Examples: examples{{Source: `@(atom 1)`, Want: `1`}},
}, {
	Name: "swap!", Args: "[atom f & args]", Fn: changer(value.Atom, swapped, newValue), Traits: hasEffects,
	Doc:      "Sets an atom to (f value args…), and returns that.",
	Examples: examples{{Source: `(swap! (atom {}) assoc :a 1)`, Want: `{:a 1}`}},
}, {
	Name: "reset!", Args: "[atom x]", Fn: changer(value.Atom, given, newValue), Traits: hasEffects,
	Doc:      "Sets an atom to x, and returns x.",
	Examples: examples{{Source: `(reset! (atom 1) 2)`, Want: `2`}},
}, {
	Name: "swap-vals!", Args: "[atom f & args]", Fn: changer(value.Atom, swapped, bothValues), Traits: hasEffects,
	Doc:      "Is swap!, but returns the old value and the new.",
	Examples: examples{{Source: `(swap-vals! (atom 1) inc)`, Want: `[1 2]`}},
}, {
	Name: "reset-vals!", Args: "[atom x]", Fn: changer(value.Atom, given, bothValues), Traits: hasEffects,
	Doc:      "Is reset!, but returns the old value and the new.",
	Examples: examples{{Source: `(reset-vals! (atom 1) 5)`, Want: `[1 5]`}},
}, {
	Name: "compare-and-set!", Args: "[atom old new]", Fn: compareAndSet, Traits: hasEffects,
	Doc:      "Sets an atom to new if its value equals old, and tells whether it did.",
	Examples: examples{{Source: `(compare-and-set! (atom 1) 1 2)`, Want: `true`}},
}, {
	Name: "volatile!", Args: "[x]", Fn: cellMaker(value.Volatile),
	Doc:      "Is atom, for vswap! and vreset!.",
	Examples: examples{{Source: `@(volatile! 1)`, Want: `1`}},
}, {
	Name: "vswap!", Args: "[volatile f & args]", Fn: changer(value.Volatile, swapped, newValue), Traits: hasEffects,
	Doc:      "Is swap! for a volatile.",
	Examples: examples{{Source: `(vswap! (volatile! 1) + 2)`, Want: `3`}},
}, {
	Name: "vreset!", Args: "[volatile x]", Fn: changer(value.Volatile, given, newValue), Traits: hasEffects,
	Doc:      "Is reset! for a volatile.",
	Examples: examples{{Source: `(vreset! (volatile! 1) 2)`, Want: `2`}},
}, {
	Name: "volatile?", Args: "[x]", Fn: roleTest(value.Volatile),
	Doc:      "Tests whether x is a volatile.",
	Examples: examples{{Source: `(volatile? (atom 1))`, Want: `false`}},
}, {
	Name: "force", Args: "[x]", Fn: force, Traits: hasEffects,
	Doc:      "Returns the value of a delay, or else x.",
	Examples: examples{{Source: `(force (delay (+ 1 2)))`, Want: `3`}},
}, {
	Name: "delay?", Args: "[x]", Fn: roleTest(value.Delay),
	Doc:      "Tests whether x is a delay.",
	Examples: examples{{Source: `(delay? (delay 1))`, Want: `true`}},
}, {
	Name: "realized?", Args: "[x]", Fn: isRealized, Traits: hasEffects,
	Doc:      "Tells whether a delay, or the start of a sequence, has been computed.",
	Examples: examples{{Source: `(realized? (delay 1))`, Want: `false`}},
}}

// Delay takes the body of a delay as a function.
var Delay = eval.Builtin{Fn: cellMaker(value.Delay)}

func cellMaker(role value.Role) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) { return t.NewCell(role, a[0]), nil }
}

func roleTest(role value.Role) eval.Func {
	return valueTest(hasRole(role))
}

func deref(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch a[0].Role() {
	case value.Atom, value.Volatile:
		return t.Content(a[0]), nil
	case value.Delay:
		return t.Force(a[0])
	}
	if v, ok := eval.Unreduced(a[0]); ok {
		return v, nil
	}
	return value.Nil, a.Want(0, "an atom, a volatile or a delay")
}

func force(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Role() != value.Delay {
		return a[0], nil
	}
	return t.Force(a[0])
}

func isRealized(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].IsStream() || a[0].Role() == value.Delay:
		return value.Bool(t.IsRealized(a[0])), nil
	case a[0].Is(value.KindVector):
		return value.True, nil
	}
	return value.Nil, a.Want(0, "a delay or a sequence")
}

// A change returns the next value of the cell in a[0].
type change func(t *eval.Thread, a eval.Args, old value.Value) (value.Value, error)

func given(_ *eval.Thread, a eval.Args, _ value.Value) (value.Value, error) { return a[1], nil }

func swapped(t *eval.Thread, a eval.Args, old value.Value) (value.Value, error) {
	f, err := a.Func(1)
	switch {
	case err != nil:
		return value.Nil, err
	case len(a) == 2:
		return t.Call1(f, old)
	case len(a) == 3:
		return t.Call2(f, old, a[2])
	}
	return t.Apply(f, []value.Value{old}, a[2:])
}

func newValue(_ *eval.Thread, _, now value.Value) value.Value     { return now }
func bothValues(t *eval.Thread, old, now value.Value) value.Value { return t.Pair(old, now) }

// changer returns a builtin that changes a cell. Other tasks wait their turn, so no update is lost and no tool called twice.
func changer(role value.Role, next change, result func(t *eval.Thread, old, now value.Value) value.Value) eval.Func {
	what := "an atom"
	if role == value.Volatile {
		what = "a volatile"
	}
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].Role() != role {
			return value.Nil, a.Want(0, what)
		}
		unlock, err := t.Runner.Lock(a[0])
		if err != nil {
			return value.Nil, err
		}
		defer unlock()
		for {
			held := t.Hold(t.Content(a[0]))
			now, err := next(t, a, t.Held[held])
			if err != nil {
				return value.Nil, err
			}
			// As in Clojure, an atom that the function itself has changed is tried again.
			if old := t.Held[held]; role == value.Volatile || value.Identical(old, t.Content(a[0])) {
				*t.Edit(a[0]) = now.Shared()
				return result(t, old, now.Shared()), nil
			}
			t.Release(held)
		}
	}
}

func compareAndSet(t *eval.Thread, a eval.Args) (value.Value, error) {
	isSet := false
	_, err := changer(value.Atom, func(t *eval.Thread, a eval.Args, old value.Value) (value.Value, error) {
		if isSet = t.Equal(old, a[1]); isSet {
			return a[2], t.Err()
		}
		return old, t.Err()
	}, newValue)(t, a)
	return value.Bool(isSet), err
}
