package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

var lookups = []eval.Builtin{{
	Name:     "get",
	Args:     "[coll key] [coll key default]",
	Doc:      "Returns the value of a key, an index or a member, or else default. A keyword and a string find each other, and a keyword also tries _ for -.",
	Examples: examples{{Source: `(get {"user_id" 7} :user-id)`, Want: `7`}, {Source: `(get [1] 5 :none)`, Want: `:none`}},
	Fn:       getKey,
	Traits:   eval.Traits{Use: eval.ReadsKey, Inline: eval.Inline{Op: op.Get, Args: 2}},
}, {
	Name:     "get-in",
	Args:     "[coll path] [coll path default]",
	Doc:      "Follows a path of keys as get does, and returns default if it breaks off.",
	Examples: examples{{Source: `(get-in {"a" [{:b 1}]} [:a 0 :b])`, Want: `1`}},
	Fn:       getIn,
	Traits:   eval.Traits{Use: eval.ReadsPath},
}, {
	Name:     "contains?",
	Args:     "[coll key]",
	Doc:      "Tells whether a map has a key, or a set or vector has an item.",
	Examples: examples{{Source: `(contains? {:a nil} :a)`, Want: `true`}, {Source: `(contains? [10 20] 20)`, Want: `true`}},
	Fn:       containsKey,
	Traits:   inspects,
}, {
	Name:     "find",
	Args:     "[coll key]",
	Doc:      "Returns [key value] from a map or vector, or nil.",
	Examples: examples{{Source: `(find {:a 1} :a)`, Want: `[:a 1]`}},
	Fn:       findEntry,
}, {
	Name:     "key",
	Args:     "[entry]",
	Doc:      "Returns the first item of a [key value] pair.",
	Examples: examples{{Source: `(map key {:a 1})`, Want: `[:a]`}},
	Fn:       pairSide(0),
	Traits:   readsEnd,
}, {
	Name:     "val",
	Args:     "[entry]",
	Doc:      "Returns the second item of a [key value] pair.",
	Examples: examples{{Source: `(map val {:a 1})`, Want: `[1]`}},
	Fn:       pairSide(1),
	Traits:   readsEnd,
}, {
	Name:     "nth",
	Args:     "[coll index] [coll index default]",
	Doc:      "Returns the item at an index from 0, or else default.",
	Examples: examples{{Source: `(nth [:a :b] 1)`, Want: `:b`}, {Source: `(nth "ab" 5)`, Want: `nil`}},
	Fn:       nthItem,
	Traits:   eval.Traits{Use: eval.ReadsIndex, Inline: eval.Inline{Op: op.Nth, Args: 2}},
}, {
	Name:     "first",
	Args:     "[coll]",
	Doc:      "Returns the first item, or nil.",
	Examples: examples{{Source: `(first [1 2])`, Want: `1`}},
	Fn:       itemAt(0),
	Traits:   playing(eval.First, itemAtEnd(0)),
}, {
	Name:     "second",
	Args:     "[coll]",
	Doc:      "Returns the second item, or nil.",
	Examples: examples{{Source: `(second [1 2])`, Want: `2`}},
	Fn:       itemAt(1),
	Traits:   itemAtEnd(1),
}, {
	Name:     "fnext",
	Args:     "[coll]",
	Doc:      "Is second.",
	Examples: examples{{Source: `(fnext [1 2])`, Want: `2`}},
	Fn:       itemAt(1),
}, {
	Name:     "ffirst",
	Args:     "[coll]",
	Doc:      "Returns the first item of the first item.",
	Examples: examples{{Source: `(ffirst [[1 2]])`, Want: `1`}},
	Fn:       firstOfFirst,
}, {
	Name:     "last",
	Args:     "[coll]",
	Doc:      "Returns the last item, or nil.",
	Examples: examples{{Source: `(last [1 2])`, Want: `2`}},
	Fn:       lastItem,
	Traits:   readsEnd,
}, {
	Name:     "peek",
	Args:     "[coll]",
	Doc:      "Returns the item that pop drops: the last of a vector, or the first of a list or a queue.",
	Examples: examples{{Source: `(peek [1 2])`, Want: `2`}, {Source: `(peek '(1 2))`, Want: `1`}},
	Fn:       peekItem,
	Traits:   readsEnd,
}, {
	Name:     "count",
	Args:     "[coll]",
	Doc:      "Returns the number of items, or of characters in a string.",
	Examples: examples{{Source: `(count {:a 1})`, Want: `1`}, {Source: `(count nil)`, Want: `0`}},
	Fn:       countItems,
	Traits:   playing(eval.Count, unary(op.Count, 0)),
}, {
	Name:     "empty?",
	Args:     "[coll]",
	Doc:      "Tells whether a collection, string or nil has no items.",
	Examples: examples{{Source: `(empty? "")`, Want: `true`}},
	Fn:       isEmpty,
	Traits:   playing(eval.IsEmpty, unary(op.UnlessEmpty, 0)),
}, {
	Name:     "not-empty",
	Args:     "[coll]",
	Doc:      "Returns coll, or nil if it has no items.",
	Examples: examples{{Source: `(not-empty [])`, Want: `nil`}},
	Fn:       notEmpty,
}}

// orDefault returns v if it was found, or else the third argument if there is one.
func orDefault(a eval.Args, v value.Value, found bool) (value.Value, error) {
	if !found && len(a) > 2 {
		return a[2], nil
	}
	return v, nil
}

func getKey(t *eval.Thread, a eval.Args) (value.Value, error) {
	v, ok := t.Get(a[0], a[1])
	return orDefault(a, v, ok)
}

// pathArg returns the keys in argument 1.
func pathArg(t *eval.Thread, a eval.Args) ([]value.Value, error) {
	if !a[1].IsSeqable() {
		return nil, a.WantItems(1, "a vector of keys")
	}
	return t.Items(a[1])
}

func getIn(t *eval.Thread, a eval.Args) (value.Value, error) {
	path, err := pathArg(t, a)
	if err != nil {
		return value.Nil, err
	}
	v, ok := a[0], true
	for i := 0; i < len(path) && ok && t.Step(1) == nil; i++ {
		v, ok = t.Get(v, path[i])
	}
	return orDefault(a, v, ok)
}

func containsKey(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if !coll.Is(value.KindVector) {
		if coll.Is(value.KindString) && !a[1].IsNumber() {
			return value.Nil, a.Want(0, "a map, set or vector").WithHint("to search a string use includes?")
		}
		_, ok := t.Get(coll, a[1])
		return value.Bool(ok), err
	}
	for x := range t.All(coll) {
		if t.SameKey(x, a[1]) {
			return value.True, nil
		}
	}
	return value.False, nil
}

func findEntry(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindMap) && !a[0].Is(value.KindVector) && !a[0].IsNil() {
		return value.Nil, a.WantItems(0, "a map or vector").WithHint("to search by a test write (first (filter test coll))")
	}
	if v, ok := t.Get(a[0], a[1]); ok {
		return t.NewEntry(t.OwnKey(a[0], a[1]), v), nil
	}
	return value.Nil, nil
}

func isPair(v value.Value) bool { return v.Is(value.KindVector) && v.Len() == 2 }

func pairSide(i int) eval.Func {
	return func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		if !isPair(a[0]) {
			return value.Nil, a.WantItems(0, "a [key value] pair")
		}
		return a[0].At(i), nil
	}
}

func nthItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsSeqable() && !a[0].IsStream() {
		_, err := a.Seq(0)
		return value.Nil, fault.From(err).WithClass(fault.UnsupportedOperation)
	}
	i, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	v, ok, err := itemOf(t, a, i)
	if err != nil {
		return value.Nil, err
	}
	return orDefault(a, v, ok)
}

// itemOf returns item i of the first argument, if it has one.
func itemOf(t *eval.Thread, a eval.Args, i int) (item value.Value, found bool, err error) {
	if a[0].IsStream() {
		return streamItem(t, &a[0], i)
	}
	coll, err := a.Seq(0)
	item, found = t.Nth(coll, int64(i))
	return item, found, err
}

func itemAt(i int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		v, _, err := itemOf(t, a, i)
		return v, err
	}
}

// enterFirst replaces the first argument with its first item, which must be a sequence itself.
func enterFirst(t *eval.Thread, a eval.Args) error {
	v, _, err := itemOf(t, a, 0)
	if err != nil {
		return err
	}
	if !v.IsSeqable() && !v.IsStream() {
		return eval.Mismatch(v, "the first item must be a collection")
	}
	a[0] = v
	return nil
}

func firstOfFirst(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := enterFirst(t, a); err != nil {
		return value.Nil, err
	}
	return itemAt(0)(t, a)
}

func lastItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	v, _ := t.Nth(coll, int64(t.Count(coll)-1))
	return v, err
}

func peekItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Role() == value.Queue {
		return t.Content(a[0]).At(0), nil
	}
	if !a[0].Is(value.KindVector) && !a[0].IsNil() {
		return value.Nil, a.Want(0, "a vector, a list or a queue")
	}
	if a[0].IsList() {
		return a[0].At(0), nil
	}
	return lastItem(t, a)
}

func countItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		if builderOf(a[0]) != nil {
			return javaLength(t, a)
		}
		return value.Nil, fault.From(err).WithClass(fault.UnsupportedOperation)
	}
	return value.Int(int64(t.Count(coll))), nil
}

func isEmpty(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsStream() {
		s, err := t.Open(a[0])
		return value.Bool(s.IsNil()), err
	}
	coll, err := a.Seq(0)
	return value.Bool(coll.Len() == 0), err
}

func notEmpty(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsStream() {
		return t.Open(a[0])
	}
	return nilIfEmpty(a.Seq(0))
}
