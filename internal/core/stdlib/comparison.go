package stdlib

import (
	"cmp"
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

var comparison = []eval.Builtin{{
	Name: "=", Args: "[x & more]", Fn: allEqual,
	Doc:      "Tests whether the values are all equal: collections by content, and numbers by value.",
	Examples: examples{{Source: `(= [1 {:a 2}] [1.0 {:a 2}])`, Want: `true`}, {Source: `(= :a "a")`, Want: `false`}},
	Traits:   binary(op.UnlessEqual),
}, {
	Name: "==", Args: "[x & more]", Fn: allEqual,
	Doc:      "The same as =.",
	Examples: examples{{Source: `(== 1 1.0)`, Want: `true`}},
	Traits:   binary(op.UnlessEqual),
}, {
	Name: "not=", Args: "[x & more]", Fn: notAllEqual,
	Doc:      "Tests whether any of the values differ.",
	Examples: examples{{Source: `(not= 1 1 2)`, Want: `true`}},
	Traits:   binary(op.IfEqual),
}, {
	Name: "identical?", Args: "[x y]", Fn: areIdentical,
	Doc:      "Tests whether x and y are the very same value; equal keywords and equal strings are.",
	Examples: examples{{Source: `(identical? :a (keyword "a"))`, Want: `true`}, {Source: `(identical? 1 1.0)`, Want: `false`}},
}, {
	Name: "<", Args: "[x & more]", Fn: numbersInOrder(-1, -1),
	Doc:      "Tests whether each number is less than the next.",
	Examples: examples{{Source: `(< 1 1.5 2)`, Want: `true`}},
	Traits:   binary(op.UnlessLess),
}, {
	Name: "<=", Args: "[x & more]", Fn: numbersInOrder(-1, 0),
	Doc:      "Tests whether each number is at most the next.",
	Examples: examples{{Source: `(<= 1 1 2)`, Want: `true`}},
	Traits:   binary(op.UnlessAtMost),
}, {
	Name: ">", Args: "[x & more]", Fn: numbersInOrder(1, 1),
	Doc:      "Tests whether each number is greater than the next.",
	Examples: examples{{Source: `(> 3 2 2)`, Want: `false`}},
	Traits:   binary(op.UnlessGreater),
}, {
	Name: ">=", Args: "[x & more]", Fn: numbersInOrder(0, 1),
	Doc:      "Tests whether each number is at least the next.",
	Examples: examples{{Source: `(>= 3 2 2)`, Want: `true`}},
	Traits:   binary(op.UnlessAtLeast),
}, {
	Name: "compare", Args: "[x y]", Fn: compareTwo,
	Doc:      "Returns -1, 0 or 1 as x sorts before, with or after y.",
	Examples: examples{{Source: `(compare "a" "c")`, Want: `-1`}, {Source: `(compare [2 1] [2 0])`, Want: `1`}},
	Traits:   inspects,
}, {
	Name: "min", Args: "[x & more]", Fn: extremeNumber(-1),
	Doc:      "Returns the least of the numbers, or NaN if one is NaN.",
	Examples: examples{{Source: `(min 4 -2 3.5)`, Want: `-2`}},
	Traits:   chain(op.Min),
}, {
	Name: "max", Args: "[x & more]", Fn: extremeNumber(1),
	Doc:      "Returns the greatest of the numbers, or NaN if one is NaN.",
	Examples: examples{{Source: `(apply max [1 5 3])`, Want: `5`}},
	Traits:   chain(op.Max),
}, {
	Name: "min-key", Args: "[f x & more]", Fn: extremeByNumber(-1),
	Doc:      "Returns the x for which the number (f x) is least, and the last on a tie.",
	Examples: examples{{Source: `(min-key abs -3 1 2)`, Want: `1`}},
	Traits:   callsFirst,
}, {
	Name: "max-key", Args: "[f x & more]", Fn: extremeByNumber(1),
	Doc:      "Returns the x for which the number (f x) is greatest, and the last on a tie.",
	Examples: examples{{Source: `(apply max-key val {:a 1 :b 5})`, Want: `[:b 5]`}},
	Traits:   callsFirst,
}}

func allEqual(t *eval.Thread, a eval.Args) (value.Value, error) {
	for i := 1; i < len(a); i++ {
		if t.Step(1) != nil || !t.Equal(a[i-1], a[i]) {
			return value.False, t.Err()
		}
	}
	return value.True, nil
}

func notAllEqual(t *eval.Thread, a eval.Args) (value.Value, error) {
	equal, err := allEqual(t, a)
	return value.Bool(!equal.Truthy()), err
}

// areIdentical goes by content for keywords and strings, which Clojure interns and we do not.
func areIdentical(t *eval.Thread, a eval.Args) (value.Value, error) {
	return value.Bool(value.Identical(a[0], a[1]) || a[0].IsName() && t.Equal(a[0], a[1])), nil
}

func compareTwo(t *eval.Thread, a eval.Args) (value.Value, error) {
	order, err := t.Compare(a[0], a[1])
	return value.Int(int64(order)), err
}

// numbersInOrder returns the test that each number compares with the next as least to most, of -1, 0 and 1.
func numbersInOrder(least, most int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		for i, x := range a {
			if !x.IsNumber() {
				return datesInOrder(t, a, i, least, most)
			}
			if i == 0 {
				continue
			}
			if order, ordered := t.CompareNumbers(a[i-1], x); !ordered || order < least || order > most {
				return value.False, nil
			}
			if err := t.Step(1); err != nil {
				return value.Nil, err
			}
		}
		return value.True, nil
	}
}

// datesInOrder is numbersInOrder where argument i is no number. They must then all be dates of one class.
func datesInOrder(t *eval.Thread, a eval.Args, i, least, most int) (value.Value, error) {
	if i > 0 || !isDate(a[0]) {
		return value.Nil, wantOrderedNumber(a, i)
	}
	for i := 1; i < len(a); i++ {
		order, err := t.Compare(a[i-1], a[i])
		if a[i].IsNil() {
			err = a.Want(i, "a date")
		}
		if err != nil || order < least || order > most {
			return value.False, err
		}
	}
	return value.True, nil
}

// wantOrderedNumber is wantNumber for a function that might have been meant to order other values.
func wantOrderedNumber(a eval.Args, i int) error {
	e := wantNumber(a, i)
	if e.Clue == "" && (a[i].IsName() || isDate(a[i])) { // a clue says that the text is a number
		e.Hint = "compare, sort, min-by and max-by order text and dates: (neg? (compare a b))"
	}
	return e
}

// extremeNumber returns min for a direction of -1, and max for 1.
func extremeNumber(direction int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		best := a[0]
		if len(a) == 2 && best.IsInt() && a[1].IsInt() {
			if cmp.Compare(best.Int(), a[1].Int()) != direction {
				best = a[1]
			}
			return best, nil
		}
		for i, x := range a {
			if !x.IsNumber() {
				return value.Nil, wantOrderedNumber(a, i)
			}
			if err := t.Step(1); err != nil {
				return value.Nil, err
			}
			order, ordered := t.CompareNumbers(best, x)
			if order == 0 && best.IsFloat() && x.IsFloat() { // 0.0 is above -0.0 here
				order = cmp.Compare(math.Copysign(1, best.Float()), math.Copysign(1, x.Float()))
			}
			if ordered && order != direction || isNaNValue(x) {
				best = x
			}
		}
		return best, nil
	}
}

// extremeByNumber returns min-key for a direction of -1, and max-key for 1.
func extremeByNumber(direction int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		f, err := a.Func(0)
		if err != nil || len(a) == 2 {
			return a[1], err
		}
		best, bestKey := a[1], t.Hold(value.Nil)
		for i, x := range a[1:] {
			key, err := t.Call1(f, x)
			if err != nil {
				return value.Nil, err
			}
			if !key.IsNumber() {
				e := eval.Mismatch(key, "each key must be a number")
				if e.Clue == "" { // a clue says that the text is a number, which max-by would order as text
					e.Hint = "min-by and max-by take any keys that compare, and skip nil"
				}
				return value.Nil, e
			}
			if i > 0 {
				if order, ordered := t.CompareNumbers(t.Held[bestKey], key); !ordered || order == direction {
					continue
				}
			}
			best, t.Held[bestKey] = x, key
		}
		return best, nil
	}
}
