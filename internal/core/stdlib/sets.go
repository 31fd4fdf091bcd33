package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var sets = []eval.Builtin{{
	Name:     "set",
	Args:     "[coll]",
	Doc:      "Returns the set of the items.",
	Examples: examples{{Source: `(set [2 1 2])`, Want: `#{1 2}`}},
	Fn:       toSet,
}, {
	Name:     "hash-set",
	Args:     "[& xs]",
	Doc:      "Returns the set of its arguments.",
	Examples: examples{{Source: `(hash-set 2 1 2)`, Want: `#{1 2}`}},
	Fn:       setOfArgs,
}, {
	Name:     "sorted-set",
	Args:     "[& xs]",
	Doc:      "Is hash-set, which is in key order too.",
	Examples: examples{{Source: `(sorted-set 3 1 2)`, Want: `#{1 2 3}`}},
	Fn:       sortedSetOfArgs,
}, {
	Name:     "sorted-set-by",
	Args:     "[order & xs]",
	Doc:      "Returns a set in the order of a comparator, as sort takes. Members that it cannot tell apart are one.",
	Examples: examples{{Source: `(conj (sorted-set-by > 1 3) 2)`, Want: `#{3 2 1}`}},
	Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if err := beginRanked(t, a, value.KindSet); err != nil {
			return value.Nil, err
		}
		return conjItems(t, a)
	},
	Traits: callsFirst,
}, {
	Name:     "set/union",
	Args:     "[& sets]",
	Doc:      "Returns the set of what is in any of the sets.",
	Examples: examples{{Source: `(union #{1} #{2} #{1 3})`, Want: `#{1 2 3}`}},
	Edit:     setFolder(uniteSets),
}, {
	Name:     "set/intersection",
	Args:     "[s & sets]",
	Doc:      "Returns the set of what is in all of the sets.",
	Examples: examples{{Source: `(intersection #{1 2} #{2 3})`, Want: `#{2}`}},
	Fn:       setFolder(intersectSets),
}, {
	Name:     "set/difference",
	Args:     "[s & sets]",
	Doc:      "Returns the members of s that are in none of the other sets.",
	Examples: examples{{Source: `(difference #{1 2 3} #{1} #{3})`, Want: `#{2}`}},
	Edit:     setFolder(subtractSets),
}, {
	Name:     "set/subset?",
	Args:     "[a b]",
	Doc:      "Tells whether every member of a is in b.",
	Examples: examples{{Source: `(subset? #{1} #{1 2})`, Want: `true`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return isSubset(t, a, 0, 1) },
}, {
	Name:     "set/superset?",
	Args:     "[a b]",
	Doc:      "Tells whether every member of b is in a.",
	Examples: examples{{Source: `(superset? #{1} #{1 2})`, Want: `false`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return isSubset(t, a, 1, 0) },
}, {
	Name:     "set/select",
	Prefixed: true,
	Args:     "[pred s]",
	Doc:      "Returns the set of the members for which pred is true.",
	Examples: examples{{Source: `(set/select odd? #{1 2 3})`, Want: `#{1 3}`}},
	Fn:       selectMembers,
	Traits:   callsFirst,
}, {
	Name:     "set/project",
	Prefixed: true,
	Args:     "[rows keys]",
	Doc:      "Returns the set of what select-keys makes of each row.",
	Examples: examples{{Source: `(set/project [{:a 1 :b 2} {:a 1 :b 3}] [:a])`, Want: `#{{:a 1}}`}},
	Fn:       rowRewriter(selectKeys),
}, {
	Name:     "set/rename",
	Prefixed: true,
	Args:     "[rows renames]",
	Doc:      "Returns the set of what rename-keys makes of each row.",
	Examples: examples{{Source: `(set/rename [{:a 1}] {:a :b})`, Want: `#{{:b 1}}`}},
	Fn:       rowRewriter(renameKeys),
}, {
	Name: "set/join", Args: "[xs ys] [xs ys keymap]", Fn: joinRows, Prefixed: true,
	Doc:      "Returns the set of the merged pairs of rows that agree: on the keys that the first rows share, or where keymap leads from keys of xs to keys of ys.",
	Examples: examples{{Source: `(set/join [{:id 1 :n 2}] [{:user 1} {:user 3}] {:id :user})`, Want: `#{{:id 1 :n 2 :user 1}}`}},
}, {
	Name:     "set/index",
	Prefixed: true,
	Args:     "[rows keys]",
	Doc:      "Returns a map from what select-keys makes of a row to the set of the rows that give it.",
	Examples: examples{{Source: `(set/index [{:a 1 :b 2}] [:a])`, Want: `{{:a 1} #{{:a 1 :b 2}}}`}},
	Fn:       indexRows,
}}

// setOfItems returns the set of the items of a seqable value.
func setOfItems(t *eval.Thread, coll value.Value) (value.Value, error) {
	if coll.Is(value.KindSet) {
		return coll, nil
	}
	out := t.NewMapBuilder(value.EmptySet)
	for x := range t.All(coll) {
		out.Add(x)
	}
	return out.Done()
}

func toSet(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	return setOfItems(t, coll)
}

func setOfArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	if set, ok := t.ShortSet(a); ok {
		return set, t.Err()
	}
	out := t.NewMapBuilder(value.EmptySet)
	for i := 0; i < len(a) && t.Err() == nil; i++ {
		out.Add(a[i])
	}
	return out.Done()
}

func sortedSetOfArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	set, err := setOfArgs(t, a)
	return set.AsSorted(), err
}

// setArg returns argument i as a set, which stays live. A sequence or nil stands for the set of its items.
func setArg(t *eval.Thread, a eval.Args, i int) (set value.Value, err error) {
	if err := whole(t, &a[i]); err != nil {
		return value.Nil, err
	}
	if !a[i].Is(value.KindSet) && !a[i].Is(value.KindVector) && !a[i].IsNil() {
		return value.Nil, a.Want(i, "a set")
	}
	a[i], err = setOfItems(t, a[i])
	return a[i], err
}

// setFolder returns a builtin that combines its sets from left to right.
// Each step may edit a[0], which holds the set so far, and reads a[i], which makes no claim.
func setFolder(combine func(t *eval.Thread, to, from *value.Value)) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 0 {
			return value.EmptySet, nil
		}
		fromNil := a[0].IsNil()
		_, err := setArg(t, a, 0)
		for i := 1; i < len(a) && err == nil && t.Step(1) == nil; i++ {
			if _, err = setArg(t, a, i); err == nil {
				a[i] = a[i].Shared()
				combine(t, &a[0], &a[i])
			}
		}
		if fromNil {
			return nilIfEmpty(a[0], err)
		}
		return a[0], err
	}
}

func uniteSets(t *eval.Thread, x, y *value.Value) {
	if x.Len() < y.Len() {
		*x, *y = *y, *x
	}
	for member := range t.Unordered(*y) {
		*x = t.Put(*x, member.Shared(), value.Nil)
	}
}

func intersectSets(t *eval.Thread, x, y *value.Value) {
	if x.Len() > y.Len() {
		*x, *y = *y, *x
	}
	*x = membersIf(t, *x, *y, true)
}

func subtractSets(t *eval.Thread, x, y *value.Value) {
	if x.Len() < y.Len() {
		*x = membersIf(t, *x, *y, false)
		return
	}
	for member := range t.Unordered(*y) {
		*x = t.Delete(*x, member)
	}
}

// emptySetLike returns an empty set, which has the comparator of coll if that is a set with one.
func emptySetLike(coll value.Value) value.Value {
	if coll.Is(value.KindSet) && coll.IsRanked() {
		return coll.Emptied()
	}
	return value.EmptySet
}

// membersIf returns the members of x that are in y, or those that are not.
func membersIf(t *eval.Thread, x, y value.Value, inY bool) value.Value {
	out := t.NewMapBuilder(emptySetLike(x))
	for member := range t.Unordered(x) {
		if _, ok := t.Lookup(y, member); ok == inY {
			out.Add(member)
		}
	}
	set, _ := out.Done() // only the meter can fail it
	return set
}

func isSubset(t *eval.Thread, a eval.Args, inner, outer int) (value.Value, error) {
	for i := range a {
		if _, err := setArg(t, a, i); err != nil {
			return value.Nil, err
		}
	}
	for member := range t.Unordered(a[inner]) {
		if _, ok := t.Lookup(a[outer], member); !ok {
			return value.False, nil
		}
	}
	return value.True, t.Err()
}

func selectMembers(t *eval.Thread, a eval.Args) (value.Value, error) {
	kept, err := filterItems(t, a, true)
	if err != nil || a[1].IsNil() {
		return value.Nil, err
	}
	t.Hold(kept)
	out := t.NewMapBuilder(emptySetLike(a[1]))
	for x := range t.All(kept) {
		out.Add(x)
	}
	return out.Done()
}

// eachRow takes (rows x), and yields each row with what rewrite makes of it and x.
func eachRow(t *eval.Thread, a eval.Args, rewrite eval.Func, yield func(row, rewritten value.Value)) error {
	rows, err := a.Seq(0)
	if err != nil {
		return err
	}
	args := eval.Args{value.Nil, a[1]}
	for row := range t.All(rows) {
		if !row.Is(value.KindMap) {
			return eval.Mismatch(row, "each row must be a map")
		}
		held := len(t.Held)
		args[0] = row
		rewritten, err := rewrite(t, args)
		if err != nil {
			return err
		}
		t.Release(held)
		yield(row, rewritten)
	}
	return nil
}

func rowRewriter(rewrite eval.Func) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		out := t.NewMapBuilder(value.EmptySet)
		if err := eachRow(t, a, rewrite, func(_, row value.Value) { out.Add(row) }); err != nil {
			return value.Nil, err
		}
		return out.Done()
	}
}

func addToGroup(t *eval.Thread, index value.MapBuilder, key, row value.Value) {
	group, ok := index.Lookup(key)
	if !ok {
		group = value.EmptySet
	}
	index.Put(key, t.Assoc(group, row, value.Nil))
}

func indexRows(t *eval.Thread, a eval.Args) (value.Value, error) {
	out := t.NewMapBuilder(value.EmptyMap)
	err := eachRow(t, a, selectKeys, func(row, key value.Value) { addToGroup(t, out, key, row) })
	if err != nil {
		return value.Nil, err
	}
	return out.Done()
}

// joinRows looks each row of one side up in an index of the other. As in Clojure, the larger side's values win.
func joinRows(t *eval.Thread, a eval.Args) (value.Value, error) {
	keymap, err := joinKeys(t, a)
	if err != nil {
		return value.Nil, err
	}
	small, large := eval.Args{a[0], t.Keys(keymap)}, eval.Args{a[1], value.Nil}
	t.Hold(small[1])
	large[1] = t.Vals(keymap)
	t.Hold(large[1])
	if t.Count(a[0]) > t.Count(a[1]) {
		small, large = large, small
	}
	index, out := t.NewMapBuilder(value.EmptyMap), t.NewMapBuilder(value.EmptySet)
	err = eachRow(t, small, fieldsOf, func(row, key value.Value) { addToGroup(t, index, key, row) })
	if err == nil {
		err = eachRow(t, large, fieldsOf, func(row, key value.Value) {
			group, _ := index.Lookup(key)
			for match := range t.All(group) {
				both := eval.Args{match.Shared()}
				mergeMap(t, both, row)
				out.Add(both[0].Shared())
			}
		})
	}
	if err != nil {
		return value.Nil, err
	}
	return out.Done()
}

// joinKeys returns the keymap of a join, which is held.
func joinKeys(t *eval.Thread, a eval.Args) (value.Value, error) {
	var firsts [2]value.Value
	for i := range firsts {
		rows, err := a.Seq(i)
		if err != nil {
			return value.Nil, err
		}
		a[i] = t.Vec(rows)
		firsts[i], _ = t.Nth(a[i], 0)
	}
	if len(a) == 3 {
		return a.Map(2)
	}
	shared := t.NewMapBuilder(value.EmptyMap)
	if firsts[0].Is(value.KindMap) && firsts[1].Is(value.KindMap) {
		for key := range t.Unordered(firsts[0]) {
			if _, ok := t.Get(firsts[1], key); ok {
				shared.Put(key, key)
			}
		}
	}
	keymap, err := shared.Done()
	t.Hold(keymap)
	return keymap, err
}

// fieldsOf takes (row keys), and returns a map from the position of each key that the row has to its value.
func fieldsOf(t *eval.Thread, a eval.Args) (value.Value, error) {
	fields := t.NewMapBuilder(value.EmptyMap)
	for i := 0; i < a[1].Len() && t.Step(1) == nil; i++ {
		if v, ok := t.Get(a[0], a[1].At(i)); ok {
			fields.Put(value.Int(int64(i)), v)
		}
	}
	return fields.Done()
}
