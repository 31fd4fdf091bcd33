package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// These may edit their first argument in place; see eval.Builtin.Edit. They keep
// the collection in a[0] as they go, where the heap walk finds it.
var edits = []eval.Builtin{{
	Name:     "conj",
	Args:     "[] [coll & xs]",
	Doc:      "Adds items at the end of a vector or nil, at the front of a list, or to a set. A map takes them as merge does.",
	Examples: examples{{Source: `(conj [1] 2 3)`, Want: `[1 2 3]`}, {Source: `(conj {:a 1} [:b 2])`, Want: `{:a 1 :b 2}`}},
	Edit:     conjItems,
}, {
	Name:     "into",
	Args:     "[] [to] [to from] [to xform from]",
	Doc:      "Adds each item of from to a collection, as conj does, after passing them through any transducer.",
	Examples: examples{{Source: `(into {} [[:a 1]])`, Want: `{:a 1}`}, {Source: `(into #{} (map inc) [1 1])`, Want: `#{2}`}},
	Edit:     intoColl,
	Traits:   callsSecond,
}, {
	Name:     "merge",
	Args:     "[& maps]",
	Doc:      "Returns a map of all the entries, later ones winning. Two keys are one if either finds the other. After the first map, a [key value] pair or a sequence of them will do for one.",
	Examples: examples{{Source: `(merge {:a 1} nil {:a 2 :b 3})`, Want: `{:a 2 :b 3}`}},
	Edit:     mergeMaps,
}, {
	Name:     "assoc",
	Args:     "[coll key val & more]",
	Doc:      "Sets keys of a map, or indexes of a vector. A key replaces the one that get would find, so :a sets \"a\".",
	Examples: examples{{Source: `(assoc {:a 1} :b 2)`, Want: `{:a 1 :b 2}`}, {Source: `(assoc [1 2] 0 :x)`, Want: `[:x 2]`}},
	Edit:     assocKeys,
	Traits:   eval.Traits{Storing: &assocOwned},
}, {
	Name:     "assoc-in",
	Args:     "[coll path val]",
	Doc:      "Sets the value at a path of keys, making maps where there are none.",
	Examples: examples{{Source: `(assoc-in {} [:a :b] 1)`, Want: `{:a {:b 1}}`}},
	Edit:     assocIn,
	Traits:   eval.Traits{Spread: &assocAtKeys},
}, {
	Name:     "update",
	Args:     "[coll key f & args]",
	Doc:      "Replaces the value of a key, or nil if there is none, with (f value args…).",
	Examples: examples{{Source: `(update {:n 1} :n + 10)`, Want: `{:n 11}`}},
	Edit:     func(t *eval.Thread, a eval.Args) (value.Value, error) { return updatePath(t, a, a[1:2]) },
	Traits:   callsThird,
}, {
	Name:     "update-in",
	Args:     "[coll path f & args]",
	Doc:      "Replaces the value at a path of keys with (f value args…).",
	Examples: examples{{Source: `(update-in {} [:a :n] (fnil inc 0))`, Want: `{:a {:n 1}}`}},
	Edit:     updateIn,
	Traits:   eval.Traits{Calls: 1 << 2, Spread: &updateAtKeys},
}, {
	Name:     "dissoc",
	Args:     "[map & keys]",
	Doc:      "Removes from a map the keys that get would find.",
	Examples: examples{{Source: `(dissoc {:a 1 :b 2} :a)`, Want: `{:b 2}`}},
	Edit:     remover(value.KindMap, "a map"),
}, {
	Name:     "disj",
	Args:     "[set & members]",
	Doc:      "Removes members from a set.",
	Examples: examples{{Source: `(disj #{1 2} 1)`, Want: `#{2}`}},
	Edit:     remover(value.KindSet, "a set"),
}, {
	Name:     "pop",
	Args:     "[coll]",
	Doc:      "Returns a vector without its last item, or a list or a queue without its first; or nil if it has none.",
	Examples: examples{{Source: `(pop [1 2])`, Want: `[1]`}, {Source: `(pop '(1 2))`, Want: `[2]`}},
	Edit:     popItem,
}}

// conjOne adds x to a[0], a collection.
func conjOne(t *eval.Thread, a eval.Args, x value.Value) error {
	switch {
	case a[0].IsList():
		a[0] = t.Prepend(x, a[0])
	case a[0].Is(value.KindVector):
		a[0] = t.Append(a[0], x)
	case a[0].Is(value.KindSet):
		a[0] = t.Put(a[0], x, value.Nil)
	case x.Is(value.KindMap):
		mergeMap(t, a, x)
	case isPair(x):
		mergePair(t, a, x.At(0), x.At(1), value.Nil)
	case x.Is(value.KindVector):
		return mergePairs(t, a, x)
	case x.IsStream():
		return conjOne(t, a, t.Whole(x, 0))
	case !x.IsNil():
		return notAnEntry(x)
	}
	return t.Step(1)
}

// isTwoPairs reports whether x could be a sequence of two entries, as well as one [key value] pair.
func isTwoPairs(x value.Value) bool {
	return isPair(x) && !x.IsEntry() && isPair(x.At(0)) && isPair(x.At(1))
}

func notAnEntry(x value.Value) error {
	return eval.Mismatch(x, "a map takes [key value] pairs or maps").WithClass(fault.IllegalArgument)
}

// mergePair sets a key of the map a[0]. The map that it comes from may be nil.
func mergePair(t *eval.Thread, a eval.Args, key, val, from value.Value) {
	var slot *value.Value
	if a[0], slot = t.Join(a[0], key, from); slot != nil {
		*slot = val.Shared()
	}
}

func mergePairs(t *eval.Thread, a eval.Args, pairs value.Value) error {
	for pair := range t.All(pairs) {
		if !isPair(pair) {
			return notAnEntry(pairs)
		}
		mergePair(t, a, pair.At(0), pair.At(1), value.Nil)
	}
	return t.Step(1)
}

func mergeMap(t *eval.Thread, a eval.Args, from value.Value) {
	if value.Identical(a[0].Emptied(), from.Emptied()) && a[0].Len() == 0 {
		a[0] = from.Shared()
		return
	}
	for key, val := range t.EntriesFor(a[0], from) {
		mergePair(t, a, key, val, from)
	}
}

// collectionArg checks a[0], and replaces nil with byDefault.
func collectionArg(a eval.Args, byDefault value.Value) error {
	if a[0].IsNil() {
		a[0] = byDefault
	} else if !a[0].IsCollection() {
		return a.WantItems(0, "a vector, map or set")
	}
	return nil
}

func conjItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch len(a) {
	case 0:
		return value.EmptyVector, nil
	case 1:
		return a[0], nil
	}
	if a[0].Role() == value.Queue {
		return editQueue(t, a, conjItems)
	}
	err := collectionArg(a, value.EmptyVector)
	for i := 1; i < len(a) && err == nil; i++ {
		if a[0].Is(value.KindMap) && isTwoPairs(a[i]) && (a[i].IsList() || a[i].At(0).IsEntry()) {
			err = mergePairs(t, a, a[i]) // what seq or filter leaves of a map, and not a key and its value
		} else {
			err = conjOne(t, a, a[i])
		}
	}
	return a[0], err
}

func intoColl(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) < 2 {
		return conjItems(t, a)
	}
	if a[0].Role() == value.Queue {
		return editQueue(t, a, intoColl)
	}
	from, err := itemsToAdd(t, a)
	if err != nil || from.Len() == 0 && a[0].IsNil() {
		return value.Nil, err
	}
	switch err := collectionArg(a, value.EmptyVector); {
	case err != nil:
		return value.Nil, err
	case isVector(a[0]) && a[0].Len() == 0:
		return t.Vec(from).Shared(), nil
	case a[0].Is(value.KindMap) && from.Is(value.KindMap):
		err := conjOne(t, a, from)
		return a[0], err
	case from.IsFlat(): // most are short: without the iterator, a search of a graph is 4% quicker
		for _, x := range from.Flat() {
			if err := conjOne(t, a, x.Shared()); err != nil {
				return value.Nil, err
			}
		}
		return a[0], nil
	}
	for x := range t.All(from) {
		if err := conjOne(t, a, x); err != nil {
			return value.Nil, err
		}
	}
	return a[0], nil
}

// itemsToAdd returns the last argument of into, after any transducer.
func itemsToAdd(t *eval.Thread, a eval.Args) (_ value.Value, err error) {
	last := len(a) - 1
	if err := whole(t, &a[0]); err != nil {
		return value.Nil, err
	}
	if len(a) == 3 {
		err = passStages(t, a[1], &a[2])
	}
	if err == nil {
		err = whole(t, &a[last])
	}
	if err != nil {
		return value.Nil, err
	}
	return a.Seq(last)
}

func mergeMaps(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return value.Nil, nil
	}
	_, err := a.Map(0)
	for i := 1; i < len(a) && err == nil; i++ {
		switch x := a[i]; {
		case x.IsNil():
			continue
		case a[0].IsNil() && x.Is(value.KindMap):
			a[0] = x.Emptied()
		case a[0].IsNil():
			a[0] = value.EmptyMap
		}
		if isTwoPairs(a[i]) {
			err = mergePairs(t, a, a[i]) // merge is seldom given one pair, and often what map makes of two entries
		} else {
			err = conjOne(t, a, a[i])
		}
	}
	return a[0], err
}

// setKey returns a map, vector or nil with key set to val, whose claim the caller vouches for.
func setKey(t *eval.Thread, coll, key, val value.Value) (value.Value, error) {
	switch {
	case coll.IsNil():
		return setKey(t, value.EmptyMap, key, val)
	case coll.Is(value.KindMap):
		coll, slot := t.Place(coll, key)
		if slot != nil {
			*slot = val
		}
		return coll, nil
	case !coll.Is(value.KindVector):
		return value.Nil, eval.Mismatch(coll, "only a map or a vector has keys to set")
	case !key.IsInt():
		return value.Nil, wantIndex(coll, key)
	case key.Int() < 0 || key.Int() > int64(coll.Len()):
		return value.Nil, fault.New(fault.RuntimeError, "the index is out of range").WithClass(fault.IndexOutOfBounds).
			WithDetail("%d in a vector of %d", key.Int(), coll.Len())
	}
	return t.SetAt(coll.AsVector(), int(key.Int()), val), nil
}

func wantIndex(vector, key value.Value) error {
	return hintAtQuot(eval.NotAnIndex(vector, key, "the key of a vector must be an integer").WithClass(fault.IllegalArgument), key)
}

func assocKeys(t *eval.Thread, a eval.Args) (value.Value, error) {
	for i := 2; i < len(a); i += 2 {
		a[i] = a[i].Shared()
	}
	return storeKeys(t, a)
}

var assocOwned = eval.Builtin{Name: "assoc", Args: "[coll key val & more]", Edit: storeKeys}

// storeKeys is assoc for a caller who vouches for the claims of the values.
func storeKeys(t *eval.Thread, a eval.Args) (v value.Value, err error) {
	if len(a)%2 == 0 {
		return value.Nil, fault.New(fault.ArityError, "the last key has no value")
	}
	for i := 1; i < len(a) && err == nil; i += 2 {
		a[0], err = setKey(t, a[0], a[i], a[i+1])
	}
	return a[0], err
}

func remover(kind value.Kind, what string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].Is(kind) && !a[0].IsNil() {
			return value.Nil, a.Want(0, what)
		}
		for i := 1; i < len(a) && a[0].Len() > 0 && t.Step(1) == nil; i++ {
			if kind == value.KindMap {
				a[i] = t.Resolve(a[0], a[i])
			}
			a[0] = t.Delete(a[0], a[i])
		}
		return a[0], nil
	}
}

func popItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch {
	case a[0].Role() == value.Queue:
		return editQueue(t, a, dropFirst)
	case !a[0].Is(value.KindVector) && !a[0].IsNil():
		return value.Nil, a.Want(0, "a vector, a list or a queue")
	case a[0].Len() == 0:
		return value.Nil, nil
	case a[0].IsList():
		return t.PopFirst(a[0]), nil
	}
	return t.Pop(a[0]), nil
}
