package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var grouping = []eval.Builtin{{
	Name:     "group-by",
	Args:     "[key coll]",
	Doc:      "Returns a map from each key to the vector of its items. The key is a function, a map key or a path.",
	Examples: examples{{Source: `(group-by odd? [1 2 3])`, Want: `{false [2] true [1 3]}`}},
	Fn:       groupBy,
	Traits:   callsFirst,
}, {
	Name:     "frequencies",
	Args:     "[coll]",
	Doc:      "Returns a map from each item to the number of times it occurs.",
	Examples: examples{{Source: `(frequencies [:a :b :a])`, Want: `{:a 2 :b 1}`}},
	Fn:       frequencies,
}, {
	Name:     "sum",
	Args:     "[coll]",
	Doc:      "Adds up the items, skipping nil. Around a map of a keyword, or of a function that parses numbers, it is sum-by.",
	Examples: examples{{Source: `(sum [1 nil 0.5])`, Want: `1.5`}},
	Fn:       sumItems,
	Traits:   eval.Traits{Keyed: "sum-by"},
}, {
	Name:     "sum-by",
	Args:     "[key coll]",
	Doc:      "Adds up the key of each item, skipping nil. The key is a function, a map key or a path. It is an error if the items have the key only in another spelling or further down, or if the function gives nil for a number that it could not parse.",
	Examples: examples{{Source: `(sum-by :n [{:n 1} {} {:n 2}])`, Want: `3`}},
	Fn:       sumItems,
	Traits:   callsFirst,
}, {
	Name:     "avg",
	Args:     "[coll]",
	Doc:      "Returns the mean of the items that are not nil as a float, or nil if there are none.",
	Examples: examples{{Source: `(avg [1 nil 2])`, Want: `1.5`}},
	Fn:       averageItems,
	Traits:   eval.Traits{Keyed: "avg-by"},
}, {
	Name:     "avg-by",
	Args:     "[key coll]",
	Doc:      "Returns avg of the key of each item. The key is a function, a map key or a path.",
	Examples: examples{{Source: `(avg-by [:a :b] [{:a {:b 1}} {:a {:b 3}}])`, Want: `2.0`}},
	Fn:       averageItems,
	Traits:   callsFirst,
}}

func frequencies(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	seen := newKeyIndex(t)
	for x := range t.All(coll) {
		seen.number(x)
	}
	counts, err := seen.counts()
	if err != nil {
		return value.Nil, err
	}
	return t.NewTable(seen.keys.Items(), counts)
}

// groupBy counts the groups first, so that each is allocated once, at its size.
func groupBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	sel, coll, err := keyAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	items := t.Vec(coll)
	t.Hold(items)
	if err := t.Reserve(items.Len(), 4); err != nil {
		return value.Nil, err
	}
	seen, groupOf := newKeyIndex(t), make([]int32, items.Len())
	for i := range groupOf {
		key, err := sel.of(t, items.At(i))
		if err != nil {
			return value.Nil, err
		}
		number, _ := seen.number(key)
		groupOf[i] = int32(number)
	}
	groups, err := seen.counts() // each count gives way to its vector
	if err == nil {
		err = t.Reserve(len(groups), 24)
	}
	if err != nil {
		return value.Nil, err
	}
	unfilled := make([][]value.Value, len(groups))
	for g := 0; g < len(groups) && t.Step(1) == nil; g++ {
		groups[g], unfilled[g] = t.MakeVector(int(groups[g].Int()))
	}
	for i := 0; i < len(groupOf) && t.Step(1) == nil; i++ {
		slots := &unfilled[groupOf[i]]
		(*slots)[0], *slots = items.At(i), (*slots)[1:]
	}
	return t.NewTable(seen.keys.Items(), groups)
}

// totalOf takes (coll) or (key coll), and returns the sum and count of what is not nil.
func totalOf(t *eval.Thread, a eval.Args) (total value.Value, count int, err error) {
	sel := wholeItem()
	if len(a) == 2 {
		if sel, err = keyArg(a); err != nil {
			return value.Nil, 0, err
		}
	}
	coll, err := a.Seq(len(a) - 1)
	if err != nil {
		return value.Nil, 0, err
	}
	total = value.Int(0)
	hold := t.Hold(total)
	hasFunction := len(a) == 2 && sel.mode == byCall
	for x := range t.All(coll) {
		if hasFunction {
			t.Unread = "" // so that it tells of this item alone
		}
		switch x, err = sel.of(t, x); {
		case err != nil:
		case x.IsNumber():
			if total, err = add(t, total, x); !total.IsSmallNumber() {
				t.Held[hold] = total
			}
			count++
		case x.Is(value.KindString):
			err = eval.Mismatch(x, "only numbers can be added up").WithHint("read numeric text with bigdec, parse-double or parse-long")
		case !x.IsNil():
			err = eval.Mismatch(x, "only numbers can be added up")
		case t.Unread == "":
		case hasFunction: // to skip it would drop an amount
			e := fault.New(fault.TypeError, "an item is nil, and a number could not be parsed")
			e.Hint, e.Clue = "to skip such items, write (sum (keep f coll))", t.UnreadClue()
			err = e
		default: // the parse may have been of something else
			t.SkippedUnread = true
		}
		if err != nil {
			return value.Nil, 0, err
		}
	}
	if count == 0 && sel.mode == byName && t.Err() == nil {
		return total, 0, misreadField(t, coll, sel.site.Key)
	}
	return total, count, t.Err()
}

// misreadField explains why no row gave a number for key, if that is a slip and not sparse data.
// Otherwise the slip would pass for a total of 0.
func misreadField(t *eval.Thread, rows, key value.Value) error {
	var first value.Value
	for row := range t.All(rows) {
		if _, found := t.Get(row, key); found || t.Step(1) != nil {
			return t.Err()
		}
		if first.IsNil() {
			first = row
		}
	}
	if first.IsNil() {
		return t.Err()
	}
	return eval.Slip(t, first, key)
}

func sumItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	total, _, err := totalOf(t, a)
	return total, err
}

func averageItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	total, count, err := totalOf(t, a)
	if count == 0 {
		return value.Nil, err
	}
	return value.Float(total.ToFloat() / float64(count)), err
}
