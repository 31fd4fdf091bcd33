package stdlib

import (
	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
)

// These may edit their first argument in place; see rt.Builtin.Edit. They keep
// the collection in a[0] as they go, where the heap walk finds it.
var edits = []rt.Builtin{{
	Name:     "conj",
	Args:     "[] [coll & xs]",
	Doc:      "Adds items at the end of a vector or nil, to a set, or as [key value] pairs to a map.",
	Examples: examples{{Source: `(conj [1] 2 3)`, Want: `[1 2 3]`}, {Source: `(conj {:a 1} [:b 2])`, Want: `{:a 1 :b 2}`}},
	Edit:     conjItems,
}, {
	Name:     "into",
	Args:     "[] [to] [to from] [to xform from]",
	Doc:      "Adds each item of from to a collection, as conj does, after passing them through any transducer.",
	Examples: examples{{Source: `(into {} [[:a 1]])`, Want: `{:a 1}`}, {Source: `(into #{} (map inc) [1 1])`, Want: `#{2}`}},
	Edit:     intoColl,
}, {
	Name:     "merge",
	Args:     "[& maps]",
	Doc:      "Returns a map of all the entries, later ones winning. After the first map, a vector of [key value] pairs will do for one.",
	Examples: examples{{Source: `(merge {:a 1} nil {:a 2 :b 3})`, Want: `{:a 2 :b 3}`}},
	Edit:     mergeMaps,
}, {
	Name:     "assoc",
	Args:     "[coll key val & more]",
	Doc:      "Sets keys of a map, or indexes of a vector. Keys are exact: :a does not replace \"a\".",
	Examples: examples{{Source: `(assoc {:a 1} :b 2)`, Want: `{:a 1 :b 2}`}, {Source: `(assoc [1 2] 0 :x)`, Want: `[:x 2]`}},
	Edit:     assocKeys,
}, {
	Name:     "assoc-in",
	Args:     "[coll path val]",
	Doc:      "Sets the value at a path of keys, making maps where there are none.",
	Examples: examples{{Source: `(assoc-in {} [:a :b] 1)`, Want: `{:a {:b 1}}`}},
	Edit:     assocIn,
}, {
	Name:     "update",
	Args:     "[coll key f & args]",
	Doc:      "Replaces the value of an exact key, or nil if there is none, with (f value args…).",
	Examples: examples{{Source: `(update {:n 1} :n + 10)`, Want: `{:n 11}`}},
	Edit:     func(t *rt.Thread, a rt.Args) (value.Value, error) { return updatePath(t, a, a[1:2], false) },
}, {
	Name:     "update-in",
	Args:     "[coll path f & args]",
	Doc:      "Replaces the value at a path of keys with (f value args…).",
	Examples: examples{{Source: `(update-in {} [:a :n] (fnil inc 0))`, Want: `{:a {:n 1}}`}},
	Edit:     updateIn,
}, {
	Name:     "dissoc",
	Args:     "[map & keys]",
	Doc:      "Removes exact keys from a map.",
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
	Args:     "[vector]",
	Doc:      "Returns a vector without its last item, or nil if it has none.",
	Examples: examples{{Source: `(pop [1 2])`, Want: `[1]`}},
	Edit:     popItem,
}}

// conjOne adds x to a[0], a collection.
func conjOne(t *rt.Thread, a rt.Args, x value.Value) error {
	switch {
	case a[0].Is(value.KindVector):
		a[0] = t.Append(a[0], x)
	case a[0].Is(value.KindSet):
		a[0] = t.Put(a[0], x, value.Nil)
	case isPair(x):
		a[0] = t.Put(a[0], x.At(0), x.At(1))
	case x.Is(value.KindMap) && a[0].Len() == 0:
		a[0] = x.Shared()
	case x.Is(value.KindMap):
		for key, val := range t.Unordered(x) {
			a[0] = t.Put(a[0], key, val)
		}
	case !x.IsNil():
		return rt.Mismatch(x, "a map takes [key value] pairs or maps")
	}
	return t.Step(1)
}

// collectionArg checks a[0], and replaces nil with byDefault.
func collectionArg(a rt.Args, byDefault value.Value) error {
	if a[0].IsNil() {
		a[0] = byDefault
	} else if !a[0].IsCollection() {
		return a.Want(0, "a vector, map or set")
	}
	return nil
}

func conjItems(t *rt.Thread, a rt.Args) (value.Value, error) {
	switch len(a) {
	case 0:
		return value.EmptyVector, nil
	case 1:
		return a[0], nil
	}
	err := collectionArg(a, value.EmptyVector)
	for i := 1; i < len(a) && err == nil; i++ {
		err = conjOne(t, a, a[i])
	}
	return a[0], err
}

func intoColl(t *rt.Thread, a rt.Args) (value.Value, error) {
	if len(a) < 2 {
		return conjItems(t, a)
	}
	from, err := a.Seq(len(a) - 1)
	if err == nil && len(a) == 3 {
		from, err = runStages(t, a[1], from)
		a[2] = from
	}
	if err != nil || from.Len() == 0 && a[0].IsNil() {
		return value.Nil, err
	}
	switch err := collectionArg(a, value.EmptyVector); {
	case err != nil:
		return value.Nil, err
	case a[0].Is(value.KindVector) && a[0].Len() == 0:
		return t.Vec(from).Shared(), nil
	case a[0].Is(value.KindMap) && from.Is(value.KindMap):
		err := conjOne(t, a, from)
		return a[0], err
	}
	for x := range t.All(from) {
		if err := conjOne(t, a, x); err != nil {
			return value.Nil, err
		}
	}
	return a[0], nil
}

func mergeMaps(t *rt.Thread, a rt.Args) (value.Value, error) {
	if len(a) == 0 {
		return value.Nil, nil
	}
	_, err := a.Map(0)
	for i := 1; i < len(a) && err == nil; i++ {
		if a[0].IsNil() && !a[i].IsNil() {
			a[0] = value.EmptyMap
		}
		if isEntries(a[i]) {
			for j := 0; j < a[i].Len() && err == nil; j++ {
				err = conjOne(t, a, a[i].At(j))
			}
		} else if !a[i].IsNil() {
			err = conjOne(t, a, a[i])
		}
	}
	return a[0], err
}

// isEntries tells what filter leaves of a map from one [key value] pair, which it would pass for at two entries.
func isEntries(v value.Value) bool {
	return v.Is(value.KindVector) && (v.Len() == 0 || isPair(v.At(0)) && (v.Len() != 2 || isPair(v.At(1))))
}

// setKey returns a map, vector or nil with key set to val, whose claim the caller vouches for.
func setKey(t *rt.Thread, coll, key, val value.Value) (value.Value, error) {
	switch {
	case coll.Is(value.KindMap):
		return t.PutOwned(coll, key, val), nil
	case coll.IsNil():
		return t.PutOwned(value.EmptyMap, key, val), nil
	case !coll.Is(value.KindVector):
		return value.Nil, rt.Mismatch(coll, "only a map or a vector has keys to set")
	case !key.IsInt():
		return value.Nil, wantIndex(key)
	case key.Int() < 0 || key.Int() > int64(coll.Len()):
		return value.Nil, fault.New(fault.RuntimeError, "the index is out of range").WithDetail("%d in a vector of %d", key.Int(), coll.Len())
	}
	return t.SetAt(coll, int(key.Int()), val), nil
}

func wantIndex(key value.Value) error {
	return hintAtQuot(rt.Mismatch(key, "the key of a vector must be an integer"), key)
}

func assocKeys(t *rt.Thread, a rt.Args) (v value.Value, err error) {
	if len(a)%2 == 0 {
		return value.Nil, fault.New(fault.ArityError, "the last key has no value")
	}
	for i := 1; i < len(a) && err == nil; i += 2 {
		a[0], err = setKey(t, a[0], a[i], a[i+1].Shared())
	}
	return a[0], err
}

// A pathEdit replaces the value at the end of a path with (f value args…), or with f itself.
type pathEdit struct {
	t        *rt.Thread
	f        value.Value
	args     []value.Value
	calls    bool
	flexible bool        // in reading each step
	replaced value.Value // by f itself
}

func assocIn(t *rt.Thread, a rt.Args) (value.Value, error) {
	path, err := editedPath(t, a)
	if err != nil {
		return value.Nil, err
	}
	e := pathEdit{t: t, f: a[2].Shared(), flexible: true}
	return e.below(a[0], path, 0)
}

// editedPath is pathArg, but as in Clojure an empty path means the key nil.
func editedPath(t *rt.Thread, a rt.Args) ([]value.Value, error) {
	path, err := pathArg(t, a)
	if len(path) == 0 {
		a[1], path = value.Nil, a[1:2]
	}
	return path, err
}

func updateIn(t *rt.Thread, a rt.Args) (value.Value, error) {
	path, err := editedPath(t, a)
	if err != nil {
		return value.Nil, err
	}
	return updatePath(t, a, path, true)
}

func updatePath(t *rt.Thread, a rt.Args, path []value.Value, flexible bool) (value.Value, error) {
	f, err := a.Func(2)
	if err != nil {
		return value.Nil, err
	}
	e := pathEdit{t: t, f: f, args: a[3:], calls: true, flexible: flexible}
	if len(path) > 4 {
		return e.inTwoPasses(a[0].Shared(), path)
	}
	return e.below(a[0], path, 0)
}

// inTwoPasses is below for a long path. It calls f between reading and writing,
// because f may recurse, and each level would keep the whole path on Go's stack.
func (e *pathEdit) inTwoPasses(coll value.Value, path []value.Value) (value.Value, error) {
	pass := pathEdit{t: e.t, flexible: e.flexible}
	_, err := pass.below(coll, path, 0)
	if err == nil {
		pass.f, err = e.apply(pass.replaced.Shared())
	}
	if err != nil {
		return value.Nil, err
	}
	e.t.Hold(pass.f)
	return pass.below(coll, path, 0)
}

// below returns coll, edited at the rest of the path. The claims of both can be believed.
func (e *pathEdit) below(coll value.Value, path []value.Value, depth int) (value.Value, error) {
	t := e.t
	if depth == len(path) {
		return e.apply(coll)
	}
	if err := t.Descend(depth); err != nil {
		return value.Nil, err
	}
	key := path[depth]
	if !coll.Is(value.KindMap) {
		if coll.Is(value.KindVector) && !key.IsInt() { // or else f would fail first, over a nil
			return value.Nil, wantIndex(key)
		}
		child, _ := t.Get(coll, key)
		if !coll.IsOwned() || !coll.IsFlat() {
			child = child.Shared()
		}
		child, err := e.below(child, path, depth+1)
		if err != nil {
			return value.Nil, err
		}
		return setKey(t, coll, key, child)
	}
	var other value.Value // what another spelling of the key holds
	if e.flexible && key.IsName() {
		if _, exact := t.Lookup(coll, key); !exact {
			if other, _ = t.Get(coll, key); other.IsOwned() {
				coll = coll.Shared() // it will be in there twice
			}
		}
	}
	size := coll.Len()
	coll, slot := t.Slot(coll, key)
	if slot == nil {
		return value.Nil, t.Err()
	}
	if !other.IsNil() {
		*slot = other.Shared()
	}
	held := t.Hold(coll)
	var err error
	if depth+1 == len(path) {
		*slot, err = e.apply(*slot)
	} else {
		*slot, err = e.below(*slot, path, depth+1)
	}
	if err != nil && coll.Len() > size && other.IsNil() {
		explainAbsence(t, err, coll, key)
	}
	t.Release(held)
	return coll, err
}

// explainAbsence adds to an error over nil that coll lacked key, before the edit made room for it.
func explainAbsence(t *rt.Thread, err error, coll, key value.Value) {
	if e, ok := err.(*fault.Error); ok && e.Cause == rt.ErrNil && t.Err() == nil { //nolint:errorlint // neither is ever wrapped
		e.Hint = "give an absent key a default, as in (fnil inc 0); update takes its key exactly, so :a is not \"a\""
		e.Clue = rt.MissClue(value.Miss{Map: t.Delete(coll.Shared(), key), Key: key})
	}
}

func (e *pathEdit) apply(old value.Value) (v value.Value, err error) {
	if !e.calls {
		e.replaced = old
		return e.f, nil
	}
	// Looking through fnil saves a call, and lets (fnil conj []) edit in place.
	f := e.f
	if f.Is(value.KindNative) && rt.BuiltinOf(f) == &NilFiller && len(f.Captures()) == 2 {
		if f = e.f.Capture(0); old.IsNil() {
			old = e.f.Capture(1).Shared()
		}
	}
	switch len(e.args) {
	case 0:
		v, err = e.t.Call1(f, old)
	case 1:
		return e.t.Fold(f, old, e.args[0])
	case 2:
		return e.t.FoldEntry(f, old, e.args[0], e.args[1])
	default:
		v, err = e.t.Apply(f, []value.Value{old}, e.args)
	}
	return v.Shared(), err
}

func remover(kind value.Kind, what string) rt.Func {
	return func(t *rt.Thread, a rt.Args) (value.Value, error) {
		if !a[0].Is(kind) && !a[0].IsNil() {
			return value.Nil, a.Want(0, what)
		}
		for i := 1; i < len(a) && a[0].Len() > 0 && t.Step(1) == nil; i++ {
			a[0] = t.Delete(a[0], a[i])
		}
		return a[0], nil
	}
}

func popItem(t *rt.Thread, a rt.Args) (value.Value, error) {
	switch {
	case !a[0].Is(value.KindVector) && !a[0].IsNil():
		return value.Nil, a.Want(0, "a vector")
	case a[0].Len() == 0:
		return value.Nil, nil
	}
	return t.Pop(a[0]), nil
}
