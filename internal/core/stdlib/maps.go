package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var mapping = []eval.Builtin{{
	Name:     "hash-map",
	Args:     "[& keys-and-vals]",
	Doc:      "Returns a map, in key order, of keys and values given in turn. Of equal keys the last wins.",
	Examples: examples{{Source: `(hash-map :b 1 :a 2)`, Want: `{:a 2 :b 1}`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return mapOfArgs(t, value.EmptyMap, a) },
}, {
	Name:     "array-map",
	Args:     "[& keys-and-vals]",
	Doc:      "Is hash-map, but keeps the keys in the order they come, at any size.",
	Examples: examples{{Source: `(array-map :b 1 :a 2)`, Want: `{:b 1 :a 2}`}},
	Fn:       writtenMapOfArgs,
}, {
	Name:     "sorted-map",
	Args:     "[& keys-and-vals]",
	Doc:      "Is hash-map, which is in key order too.",
	Examples: examples{{Source: `(sorted-map 2 :b 1 :a)`, Want: `{1 :a 2 :b}`}},
	Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		return mapOfArgs(t, value.EmptyMap.AsSorted(), a)
	},
}, {
	Name:     "sorted-map-by",
	Args:     "[order & keys-and-vals]",
	Doc:      "Returns a map in the order of a comparator, as sort takes. Keys that it cannot tell apart are one.",
	Examples: examples{{Source: `(assoc (sorted-map-by > 1 :a) 2 :b)`, Want: `{2 :b 1 :a}`}},
	Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if err := beginRanked(t, a, value.KindMap); err != nil {
			return value.Nil, err
		}
		return mapOfArgs(t, a[0], a[1:])
	},
	Traits: callsFirst,
}, {
	Name:     "zipmap",
	Args:     "[keys vals]",
	Doc:      "Returns a map from each key, in turn, to the value at its position, until either collection ends.",
	Examples: examples{{Source: `(zipmap [:b :a :c] [1 2])`, Want: `{:b 1 :a 2}`}},
	Fn:       zipmap,
}, {
	Name:     "keys",
	Args:     "[m]",
	Doc:      "Returns the keys of a map in its order, or those of a vector of [key value] pairs.",
	Examples: examples{{Source: `(keys {:b 1 :a 2})`, Want: `[:b :a]`}},
	Fn:       entrySide(0, (*value.Heap).Keys),
}, {
	Name:     "vals",
	Args:     "[m]",
	Doc:      "Returns the values of a map in its order, or those of a vector of [key value] pairs.",
	Examples: examples{{Source: `(vals {:b 1 :a 2})`, Want: `[1 2]`}},
	Fn:       entrySide(1, (*value.Heap).Vals),
}, {
	Name:     "entries",
	Args:     "[m]",
	Doc:      "Returns the [key value] pairs of a map, in its order.",
	Examples: examples{{Source: `(entries {:b 1 :a 2})`, Want: `[[:b 1] [:a 2]]`}},
	Fn:       mapEntries,
}, {
	Name:     "select-keys",
	Args:     "[m keys]",
	Doc:      "Returns a map of those keys that m has, spelled and ordered as they were asked for.",
	Examples: examples{{Source: `(select-keys {"a" 1 "b" 2} [:a :c])`, Want: `{:a 1}`}},
	Fn:       selectKeys,
}, {
	Name:     "merge-with",
	Args:     "[f & maps]",
	Doc:      "Merges maps from left to right. Where two keys are one, as merge sees them, the value is f of the old and the new.",
	Examples: examples{{Source: `(merge-with + {:a 1} {:a 2 :b 3})`, Want: `{:a 3 :b 3}`}},
	Fn:       mergeWith,
	Traits:   callsFirst,
}, {
	Name:     "update-vals",
	Args:     "[m f]",
	Doc:      "Returns m with f applied to each value.",
	Examples: examples{{Source: `(update-vals {:a [1 2]} count)`, Want: `{:a 2}`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return updateEntries(t, a, 1) },
	Traits:   callsSecond,
}, {
	Name:     "update-keys",
	Args:     "[m f]",
	Doc:      "Returns m with f applied to each key.",
	Examples: examples{{Source: `(update-keys {:a 1} name)`, Want: `{"a" 1}`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return updateEntries(t, a, 0) },
	Traits:   callsSecond,
}, {
	Name:     "set/rename-keys",
	Args:     "[m renames]",
	Doc:      "Returns m with each key of renames that it has replaced by that key's value there.",
	Examples: examples{{Source: `(rename-keys {"a" 1 :b 2} {:a :x})`, Want: `{:b 2 :x 1}`}},
	Fn:       renameKeys,
}, {
	Name:     "set/map-invert",
	Args:     "[m]",
	Doc:      "Returns a map from the values of m to its keys.",
	Examples: examples{{Source: `(map-invert {:a 1 :b 2})`, Want: `{1 :a 2 :b}`}},
	Fn:       invertMap,
}}

func writtenMapOfArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	return mapOfArgs(t, value.EmptyWrittenMap, a)
}

// mapOfArgs fills an empty map with keys and values given in turn.
func mapOfArgs(t *eval.Thread, empty value.Value, a eval.Args) (value.Value, error) {
	if len(a)%2 != 0 {
		return value.Nil, fault.New(fault.ArityError, "the last key has no value").WithClass(fault.IllegalArgument).
			WithHint("to make a map of pairs, write (into {} pairs)")
	}
	out := t.NewMapBuilderFor(empty, len(a)/2)
	for i := 0; i < len(a) && t.Err() == nil; i += 2 {
		out.Put(a[i], a[i+1])
	}
	return out.Done()
}

func zipmap(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := alignArgs(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	out := t.NewMapBuilderFor(value.EmptyWrittenMap, n)
	for i := 0; i < n && t.Err() == nil; i++ {
		out.Put(a[0].At(i), a[1].At(i))
	}
	return out.Done()
}

// entrySide returns keys or vals. Both take pairs too, which is what filter and sort leave of a map.
func entrySide(side int, ofMap func(*value.Heap, value.Value) value.Value) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		switch m := a[0]; {
		case m.Is(value.KindMap):
			return ofMap(&t.Heap, m), nil
		case !m.Is(value.KindVector) && !m.IsNil():
			return value.Nil, a.Want(0, "a map")
		}
		out, _ := t.NewBuilder(a[0].Len())
		for pair := range t.All(a[0]) {
			if !isPair(pair) {
				return value.Nil, a.Want(0, "a map").WithHint("a vector will do only if its items are [key value] pairs")
			}
			out.Add(pair.At(side))
		}
		return nilIfEmpty(out.Done())
	}
}

func mapEntries(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := a.Map(0)
	return t.Vec(m), err
}

func selectKeys(t *eval.Thread, a eval.Args) (value.Value, error) {
	if _, err := a.Map(0); err != nil && !a[0].Is(value.KindVector) {
		return value.Nil, err
	}
	keys, err := a.Seq(1)
	if err != nil {
		return value.Nil, err
	}
	out := t.NewMapBuilderFor(value.EmptyWrittenMap, min(keys.Len(), a[0].Len()))
	for key := range t.All(keys) {
		if val, ok := t.Get(a[0], key); ok {
			out.Put(t.OwnKey(a[0], key), val)
		}
	}
	return out.Done()
}

func mergeWith(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := a.Func(0)
	if err != nil {
		return value.Nil, err
	}
	first := 1
	for ; first < len(a) && a[first].IsNil() && t.Step(1) == nil; first++ {
	}
	if first == len(a) {
		return value.Nil, nil
	}
	m, err := a.Map(first)
	if err != nil {
		return value.Nil, err
	}
	a[first] = m.Shared()
	for i := first + 1; i < len(a) && t.Step(1) == nil; i++ {
		if m, err = a.Map(i); err != nil {
			return value.Nil, err
		}
		if err := mergeInto(t, f, &a[first], m); err != nil {
			return value.Nil, err
		}
	}
	return a[first], nil
}

// mergeInto adds the entries of from to the map in a register, by way of f where it has the key.
func mergeInto(t *eval.Thread, f value.Value, to *value.Value, from value.Value) (err error) {
	defer t.Release(len(t.Held))
	keys, vals := t.Entries(from)
	isPlus := builtinName(f) == "+" // adding here, with no call, is 15% of the counters workload
	for i := 0; i < len(keys) && err == nil; i++ {
		before := to.Len()
		var slot *value.Value
		switch *to, slot = t.Join(*to, keys[i], from); {
		case slot == nil:
			return t.Err()
		case to.Len() > before:
			*slot = vals[i].Shared()
		case isPlus && slot.IsSmallNumber() && vals[i].IsSmallNumber():
			*slot, err = add(t, *slot, vals[i])
		case slot.IsCollection(): // to is ours alone, so what f made of this value last time is too
			*slot, err = t.Fold(f, *slot, vals[i:i+1])
		default:
			*slot, err = t.Call2(f, *slot, vals[i])
			*slot = slot.Shared()
		}
	}
	return err
}

// updateEntries takes (m f), and applies f to the keys (side 0) or the values (side 1).
func updateEntries(t *eval.Thread, a eval.Args, side int) (value.Value, error) {
	m, err := a.Map(0)
	if err != nil {
		return value.Nil, err
	}
	f, err := a.Func(1)
	if err != nil {
		return value.Nil, err
	}
	keys, vals := t.Entries(m)
	if side == 1 && len(keys) > 0 {
		if record, slots, ok := t.RecordLike(m); ok {
			t.Hold(record)
			return record, t.Map(f, vals, slots)
		}
	}
	if side == 0 {
		m = m.Unranked()
	}
	out := t.NewMapBuilder(m)
	for i, key := range keys {
		entry := [2]value.Value{key, vals[i]}
		if entry[side], err = t.Call1(f, entry[side]); err != nil {
			return value.Nil, err
		}
		out.Put(entry[0], entry[1])
	}
	return out.Done()
}

func renameKeys(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := a.Map(0)
	if err != nil || a[0].IsNil() {
		return value.Nil, err
	}
	renames, err := a.Map(1)
	if err != nil {
		return value.Nil, err
	}
	olds, news := t.Entries(renames)
	out := t.NewMapBuilder(m)
	// All old keys go before any new one comes, so that two keys can swap.
	for i := 0; i < len(olds) && t.Step(1) == nil; i++ {
		out.Delete(t.Resolve(m, olds[i]))
	}
	for i := 0; i < len(olds) && t.Step(1) == nil; i++ {
		if val, ok := t.Lookup(m, t.Resolve(m, olds[i])); ok {
			out.Set(news[i], val)
		}
	}
	return out.Done()
}

func invertMap(t *eval.Thread, a eval.Args) (value.Value, error) {
	m, err := a.Map(0)
	if err != nil {
		return value.Nil, err
	}
	keys, vals := t.Entries(m)
	out := t.NewMapBuilder(m.Unranked())
	for i := 0; i < len(keys) && t.Err() == nil; i++ {
		out.Put(vals[i], keys[i])
	}
	return out.Done()
}
