package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A pathEdit replaces the value at the end of a path with (f value args…), or with f itself.
type pathEdit struct {
	t        *eval.Thread
	f        value.Value
	args     []value.Value
	calls    bool
	replaced value.Value // by f itself
}

func assocIn(t *eval.Thread, a eval.Args) (value.Value, error) {
	path, err := editedPath(t, a)
	if err != nil {
		return value.Nil, err
	}
	e := pathEdit{t: t, f: a[2].Shared()}
	return e.below(a[0], path, 0)
}

// editedPath is pathArg, but as in Clojure an empty path means the key nil.
func editedPath(t *eval.Thread, a eval.Args) ([]value.Value, error) {
	path, err := pathArg(t, a)
	if len(path) == 0 && err == nil {
		a[1], path = value.Nil, a[1:2]
	}
	return path, err
}

func updateIn(t *eval.Thread, a eval.Args) (value.Value, error) {
	path, err := editedPath(t, a)
	if err != nil {
		return value.Nil, err
	}
	return updatePath(t, a, path)
}

func updatePath(t *eval.Thread, a eval.Args, path []value.Value) (value.Value, error) {
	f, err := a.Func(2)
	if err != nil {
		return value.Nil, err
	}
	return updateWith(t, a[0], path, f, a[3:])
}

func updateWith(t *eval.Thread, coll value.Value, path []value.Value, f value.Value, args []value.Value) (value.Value, error) {
	e := pathEdit{t: t, f: f, args: args, calls: true}
	if len(path) > 4 {
		return e.inTwoPasses(coll.Shared(), path)
	}
	return e.below(coll, path, 0)
}

// These are assoc-in and update-in for a path that is written out, which then needs no vector.
var (
	assocAtKeys = eval.Builtin{Name: "assoc-in", Args: "[coll path val]", Edit: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		last := len(a) - 1
		e := pathEdit{t: t, f: a[last].Shared()}
		return e.below(a[0], a[2:last], 0)
	}}

	updateAtKeys = eval.Builtin{Name: "update-in", Args: "[coll path f & args]", Edit: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		end := 2 + a[1].Int()
		if !eval.Callable(a[end]) {
			return among(a[end], 2, 3).Func(2)
		}
		return updateWith(t, a[0], a[2:end], a[end], a[end+1:])
	}}
)

// inTwoPasses is below for a long path. It calls f between reading and writing,
// because f may recurse, and each level would keep the whole path on Go's stack.
func (e *pathEdit) inTwoPasses(coll value.Value, path []value.Value) (value.Value, error) {
	pass := pathEdit{t: e.t}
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
	if slot := coll.OwnedSlot(key); slot != nil { // the usual case after the first edit, in a third of the time
		v, err := e.below(*slot, path, depth+1)
		*slot = v
		return coll, err
	}
	if !coll.Is(value.KindMap) {
		if coll.Is(value.KindVector) && !key.IsInt() { // or else f would fail first, over a nil
			return value.Nil, wantIndex(coll, key)
		}
		child, _ := t.Get(coll, key)
		child, err := e.below(t.Vouch(coll, key, child), path, depth+1)
		if err != nil {
			return value.Nil, err
		}
		return setKey(t, coll, key, child)
	}
	size := coll.Len()
	coll, slot := t.Place(coll, key)
	if slot == nil {
		return value.Nil, t.Err()
	}
	held := t.Hold(coll)
	var err error
	if depth+1 == len(path) {
		*slot, err = e.apply(*slot)
	} else {
		*slot, err = e.below(*slot, path, depth+1)
	}
	if err != nil && coll.Len() > size {
		explainAbsence(t, err, coll, key)
	}
	t.Release(held)
	return coll, err
}

// explainAbsence adds to an error over nil that coll lacked key, before the edit made room for it.
func explainAbsence(t *eval.Thread, err error, coll, key value.Value) {
	if e, ok := err.(*fault.Error); ok && e.Cause == eval.ErrNil && t.Err() == nil { //nolint:errorlint // neither is ever wrapped
		e.Hint = "give an absent key a default, as in (fnil inc 0)"
		e.Clue = eval.MissClue(value.Miss{In: value.GlanceAt(t.Delete(coll.Shared(), key)), Key: key})
	}
}

func (e *pathEdit) apply(old value.Value) (value.Value, error) {
	if !e.calls {
		e.replaced = old
		return e.f, nil
	}
	// Looking through fnil saves a call, and lets (fnil conj []) edit in place.
	f := e.f
	if f.Is(value.KindNative) && eval.BuiltinOf(f) == &nilFiller && len(f.Captures()) == 2 {
		f = e.f.Capture(0)
		if old.IsNil() {
			old = e.f.Capture(1).Shared()
		}
	}
	return e.t.Fold(f, old, e.args)
}
