package stdlib

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var sorting = []eval.Builtin{{
	Name: "sort",
	Args: "[coll] [order coll]",
	Doc: "Returns the items in order, keeping ties as they were. The order is compare's, or :asc, :desc, " +
		"or a function of two items that returns a number or tells whether the first comes before.",
	Examples: examples{{Source: `(sort [2 nil 1])`, Want: `[nil 1 2]`}, {Source: `(sort > [1 3 2])`, Want: `[3 2 1]`}},
	Fn:       sortItems,
	Traits:   callsFirst,
}, {
	Name: "sort-by",
	Args: "[key coll] [key order coll]",
	Doc:  "Sorts the items by their key, which is a function, a map key or a path.",
	Examples: examples{
		{Source: `(sort-by count ["ccc" "a" "bb"])`, Want: `["a" "bb" "ccc"]`},
		{Source: `(sort-by :n :desc [{:n 1} {:n 2}])`, Want: `[{:n 2} {:n 1}]`},
	},
	Fn:     sortBy,
	Traits: callsFirstTwo,
}, {
	Name: "comparator", Args: "[before?]", Fn: combinator(&predicateOrder),
	Doc:      "Returns a function of two items that gives -1, 0 or 1, from one that tells whether the first comes before.",
	Examples: examples{{Source: `((comparator >) 1 2)`, Want: `1`}},
}, {
	Name: "subseq", Args: "[coll test key] [coll start-test start end-test end]", Fn: keysWithin,
	Doc:      "Returns the entries of a map, or members of a set, whose keys pass the tests, which are < <= > or >=. None gives nil.",
	Examples: examples{{Source: `(subseq #{1 2 3} > 1)`, Want: `[2 3]`}},
	Traits:   callsAny,
}, {
	Name: "rsubseq", Args: "[coll test key] [coll start-test start end-test end]", Fn: keysWithinReversed,
	Doc:      "Is subseq, from the last key to the first.",
	Examples: examples{{Source: `(rsubseq {1 :a 2 :b 3 :c} >= 1 < 3)`, Want: `[[2 :b] [1 :a]]`}},
	Traits:   callsAny,
}, {
	Name:     "min-by",
	Args:     "[key coll] [key x y & more]",
	Doc:      "Returns the first item whose key is least by compare, skipping nil keys.",
	Examples: examples{{Source: `(min-by :a [{:a nil} {:a 2} {:a 1}])`, Want: `{:a 1}`}},
	Fn:       extremeByKey(-1),
	Traits:   callsFirst,
}, {
	Name:     "max-by",
	Args:     "[key coll] [key x y & more]",
	Doc:      "Returns the first item whose key is greatest by compare, skipping nil keys.",
	Examples: examples{{Source: `(max-by count "a" "ccc" "bb")`, Want: `"ccc"`}},
	Fn:       extremeByKey(1),
	Traits:   callsFirst,
}}

// A sortOrder tells whether one key comes before another.
type sortOrder struct {
	t *eval.Thread
	// f is the program's comparator, or nil for compare.
	f value.Value
	// sign is 1 or -1 if the order is known to put numbers upwards or downwards.
	sign int
}

// orderArg returns the order before the last argument, if there are more than plain arguments.
func orderArg(t *eval.Thread, a eval.Args, plain int) (sortOrder, error) {
	if len(a) == plain {
		return sortOrder{t: t, sign: 1}, nil
	}
	switch f := a[len(a)-2]; {
	case f.Is(value.KindKeyword) && f.Text() == "asc", builtinName(f) == "compare":
		return sortOrder{t: t, sign: 1}, nil
	case f.Is(value.KindKeyword) && f.Text() == "desc":
		return sortOrder{t: t, sign: -1}, nil
	case builtinName(f) == "<":
		return sortOrder{t, f, 1}, nil
	case builtinName(f) == ">":
		return sortOrder{t, f, -1}, nil
	case f.IsFunction():
		return sortOrder{t, f, 0}, nil
	case plain == 1 && f.IsName():
		return sortOrder{}, a.Want(0, "a comparator, :asc or :desc").WithHint("to sort by a key, write (sort-by key coll)")
	}
	return sortOrder{}, a.Want(len(a)-2, "a comparator, :asc or :desc")
}

func (o sortOrder) order() value.Order {
	if o.f.IsNil() {
		return value.Order{Before: o.before, Numbers: o.sign, Texts: o.sign}
	}
	return value.Order{Before: o.before, Numbers: o.sign}
}

func (o sortOrder) before(x, y value.Value) (bool, error) {
	if o.sign < 0 && x.IsInt() && y.IsInt() {
		return x.Int() > y.Int(), nil
	}
	if o.sign > 0 && x.IsInt() && y.IsInt() {
		return x.Int() < y.Int(), nil
	}
	if o.sign != 0 && x.IsFloat() && y.IsFloat() {
		return float64(o.sign)*x.Float() < float64(o.sign)*y.Float(), nil
	}
	if o.f.IsNil() {
		order, err := o.t.Compare(x, y)
		if err != nil {
			return false, explainUnordered(err, x, y)
		}
		return order*o.sign < 0, nil
	}
	switch verdict, err := o.t.Call2(o.f, x, y); {
	case err != nil || verdict.Is(value.KindBool):
		return verdict.Truthy(), err
	case verdict.IsNumber():
		return verdict.ToFloat() < 0, nil
	default:
		return false, eval.Mismatch(verdict, "the comparator must return a number or a boolean")
	}
}

// beginRanked replaces the comparator in a[0] with an empty map or set in its order.
func beginRanked(t *eval.Thread, a eval.Args, kind value.Kind) error {
	if !a[0].IsFunction() {
		return a.Want(0, "a comparator")
	}
	a[0] = t.NewRanked(kind, a[0])
	return nil
}

// Rank compares by the comparator of a sorted collection.
func Rank(t *eval.Thread, comparator, x, y value.Value) (int, error) {
	switch verdict, err := t.Call2(comparator, x, y); {
	case err != nil:
		return 0, err
	case verdict.IsNumber():
		return cmp.Compare(verdict.ToFloat(), 0), nil
	case !verdict.Is(value.KindBool):
		return 0, eval.Mismatch(verdict, "the comparator must return a number or a boolean")
	case verdict.Truthy():
		return -1, nil
	}
	after, err := t.Call2(comparator, y, x)
	if after.Truthy() {
		return 1, err
	}
	return 0, err
}

// explainUnordered adds to the error of comparing x and y, unless it is a limit, which values they were.
func explainUnordered(err error, x, y value.Value) error {
	e := fault.From(err)
	if e.Reason != fault.TypeError {
		return err
	}
	e.Detail = x.Brief() + " and " + y.Brief()
	if x.Is(value.KindMap) {
		e.Clue = eval.KeysOf(x, "the first")
		return e.WithHint("order maps by a key: (sort-by :name rows)")
	}
	return e.WithHint("make the keys one type, as with str or parse-double")
}

// itemsToSort returns a builder that holds a copy of the items of coll.
func itemsToSort(t *eval.Thread, coll value.Value) (value.Builder, error) {
	out, _ := t.NewBuilder(t.Count(coll))
	addItems(t, &out, coll)
	return out, t.Err()
}

func sortItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(len(a) - 1)
	if err != nil {
		return value.Nil, err
	}
	order, err := orderArg(t, a, 1)
	if err != nil {
		return value.Nil, err
	}
	out, err := itemsToSort(t, coll)
	if err == nil {
		err = t.Sort(out.Items(), nil, order.order())
	}
	if err != nil {
		return value.Nil, err
	}
	return out.Done()
}

func sortBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	sel, coll, err := keyAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	order, err := orderArg(t, a, 2)
	if err != nil {
		return value.Nil, err
	}
	out, err := itemsToSort(t, coll)
	if err != nil {
		return value.Nil, err
	}
	keys, _ := t.NewBuilder(out.Len())
	for _, x := range out.Items() {
		if x, err = sel.of(t, x); err != nil {
			return value.Nil, err
		}
		keys.Add(x)
	}
	if err := t.Sort(keys.Items(), out.Items(), order.order()); err != nil {
		return value.Nil, err
	}
	return out.Done()
}

// extremeByKey returns min-by for a sign of -1, and max-by for 1.
func extremeByKey(sign int) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) > 2 {
			a = eval.Args{a[0], t.NewVector(a[1:]...)}
			t.Hold(a[1])
		}
		sel, coll, err := keyAndSeq(a)
		if err != nil {
			return value.Nil, err
		}
		best, bestKey := t.Hold(value.Nil), t.Hold(value.Nil)
		for x := range t.All(coll) {
			key, err := sel.of(t, x)
			order := sign
			if err == nil && !key.IsNil() && !t.Held[bestKey].IsNil() {
				if order, err = t.Compare(key, t.Held[bestKey]); err != nil {
					err = explainUnordered(err, key, t.Held[bestKey])
				}
			}
			if err != nil {
				return value.Nil, err
			}
			if order == sign && !key.IsNil() {
				t.Held[best], t.Held[bestKey] = x, key
			}
		}
		return t.Held[best], t.Err()
	}
}

var predicateOrder = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
	before, err := callWith(t, a[0].Capture(0), a[1:])
	if err != nil || before.Truthy() {
		return value.Int(-1), err
	}
	slices.Reverse(a[1:])
	after, err := callWith(t, a[0].Capture(0), a[1:])
	if after.Truthy() {
		return value.Int(1), err
	}
	return value.Int(0), err
}}

func keysWithin(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindMap) && !a[0].Is(value.KindSet) {
		return value.Nil, a.Want(0, "a map or a set")
	}
	compare := t.Compare
	if a[0].IsRanked() {
		compare = func(x, y value.Value) (int, error) { return t.Rank(a[0], x, y), t.Err() }
	} else {
		a[0], _ = t.InKeyOrder(a[0])
	}
	out, _ := t.NewBuilder(0)
	for item := range t.All(a[0]) {
		key, within := item, value.True
		if a[0].Is(value.KindMap) {
			key = item.At(0)
		}
		held := t.Hold(item)
		for i := 1; i < len(a) && within.Truthy(); i += 2 {
			order, err := compare(key, a[i+1])
			if err == nil {
				within, err = t.Call2(a[i], value.Int(int64(order)), value.Int(0))
			}
			if err != nil {
				return value.Nil, err
			}
		}
		t.Release(held)
		if within.Truthy() {
			out.Add(item)
		}
	}
	return nilIfEmpty(out.Done())
}

func keysWithinReversed(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	if a[0], err = keysWithin(t, a); err != nil || a[0].IsNil() {
		return value.Nil, err
	}
	return reverseItems(t, a)
}
