package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A selector is the function or key that a builtin applies to each item. It
// reads a name through a Site, so rows of one shape cost a comparison each.
type selector struct {
	site value.Site // its Key is the function, name or path
	mode selectorMode
}

type selectorMode uint8

const (
	byCall selectorMode = iota
	byName
	byLongName
	byPath
)

// selectorOf returns the selector for something callable, or a string.
func selectorOf(f value.Value) selector {
	mode := byCall
	if f.IsName() {
		mode = byName
		if f.Len() > value.MaxSiteKey {
			mode = byLongName
		}
	}
	return selector{site: value.Site{Key: f}, mode: mode}
}

// keyArg returns the first argument of a …-by function: a callable, a string, or a path.
func keyArg(a eval.Args) (selector, error) {
	switch key := a[0]; {
	case key.Is(value.KindVector):
		return selector{site: value.Site{Key: key}, mode: byPath}, nil
	case key.IsName() || eval.Callable(key):
		return selectorOf(key), nil
	}
	return selector{}, a.Want(0, "a function, a key or a path")
}

// keyAndSeq checks the arguments of (name-by key … coll).
func keyAndSeq(a eval.Args) (sel selector, coll value.Value, err error) {
	if sel, err = keyArg(a); err == nil {
		coll, err = a.Seq(len(a) - 1)
	}
	return
}

// wholeItem returns the selector of the empty path.
func wholeItem() selector { return selector{mode: byPath} }

func (s *selector) of(t *eval.Thread, x value.Value) (value.Value, error) {
	switch s.mode {
	case byCall:
		return t.Call1(s.site.Key, x)
	case byName:
		if field := s.site.Cached(x); field != nil {
			x = *field
		} else {
			x, _ = t.Field(&s.site, x)
		}
	case byLongName:
		x, _ = t.Get(x, s.site.Key)
	case byPath:
		for i := 0; i < s.site.Key.Len() && t.Step(1) == nil; i++ {
			x, _ = t.Get(x, s.site.Key.At(i))
		}
	}
	return x, t.Step(1)
}

// itemFuncArg checks the first argument, which will be called with each item.
func itemFuncArg(a eval.Args) error {
	if eval.Callable(a[0]) {
		return nil
	}
	e := a.Want(0, "a function")
	if a[0].Is(value.KindString) {
		e.Hint = `a string cannot be called, but a keyword also reads string keys: write :name for "name"`
	}
	return e
}

// funcAndSeq checks the arguments of (name f coll).
func funcAndSeq(a eval.Args) (f, coll value.Value, err error) {
	if err = itemFuncArg(a); err == nil {
		coll, err = a.Seq(1)
	}
	return a[0], coll, err
}

// itemCount returns argument i as a number of items. A fraction counts as one more, as in Clojure.
func itemCount(a eval.Args, i int) (int, error) {
	if a[i].IsFloat() {
		a[i] = value.Float(math.Ceil(a[i].Float()))
	}
	n, err := a.Int(i)
	return max(n, 0), err
}

// countAndSeq checks the arguments of (name n coll).
func countAndSeq(a eval.Args) (n int, coll value.Value, err error) {
	if n, err = itemCount(a, 0); err == nil {
		coll, err = a.Seq(1)
	}
	return n, coll, err
}

// strideArg returns argument i, a number of items by which to advance.
func strideArg(a eval.Args, i int) (int, error) {
	n, err := itemCount(a, i)
	if err == nil && n == 0 {
		return 0, a.Want(i, "a positive number")
	}
	return n, err
}

// alignArgs makes vectors of the arguments from first on, and returns the length of the shortest.
func alignArgs(t *eval.Thread, a eval.Args, first int) (int, error) {
	n := value.MaxLen
	for i := first; i < len(a) && t.Step(1) == nil; i++ {
		coll, err := a.Seq(i)
		if err != nil {
			return 0, err
		}
		n = min(n, t.Count(coll))
	}
	for i := first; i < len(a) && t.Step(1) == nil; i++ {
		if !a[i].Is(value.KindVector) {
			a[i] = itemsBetween(t, a[i], 0, n)
		}
	}
	return n, t.Err()
}

// addItems appends the items of a seqable value, which need not be held.
func addItems(t *eval.Thread, out *value.Builder, coll value.Value) {
	if coll.IsFlat() {
		out.AddAll(coll.Flat())
		return
	}
	defer t.Release(t.Hold(coll))
	for x := range t.All(coll) {
		out.Add(x)
	}
}

// nilIfEmpty is Clojure's seq, for a vector.
func nilIfEmpty(v value.Value, err error) (value.Value, error) {
	if v.Len() == 0 {
		return value.Nil, err
	}
	return v, err
}
