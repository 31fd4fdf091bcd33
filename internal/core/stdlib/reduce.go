package stdlib

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

var reductions = []eval.Builtin{{
	Name:     "reduce",
	Args:     "[f coll] [f init coll]",
	Doc:      "Calls f with the result so far and each item. Without init it starts from the first item, or gives (f) if there is none.",
	Examples: examples{{Source: `(reduce + [1 2 3])`, Want: `6`}, {Source: `(reduce conj #{} [1 1])`, Want: `#{1}`}},
	Fn:       reduceColl,
	Traits:   playing(eval.Reduce, callsFirst),
}, {
	Name:     "reduce-kv",
	Args:     "[f init coll]",
	Doc:      "Calls f with the result so far, and each key and value of a map, or index and item of a vector.",
	Examples: examples{{Source: `(reduce-kv (fn [m k v] (assoc m v k)) {} {:a 1})`, Want: `{1 :a}`}},
	Fn:       reduceEntries,
	Traits:   playing(eval.ReduceKV, callsFirst),
}, {
	Name:     "reductions",
	Args:     "[f coll] [f init coll]",
	Doc:      "Returns each result that reduce passes through.",
	Examples: examples{{Source: `(reductions + [1 2 3])`, Want: `[1 3 6]`}},
	Fn:       runningResults,
	Traits:   callsFirst,
}, {
	Name:     "transduce",
	Args:     "[xform f coll] [xform f init coll]",
	Doc:      "Reduces what a transducer makes of coll, from init or (f), and then calls f on the result alone.",
	Examples: examples{{Source: `(transduce (map inc) + [1 2])`, Want: `5`}},
	Fn:       transduceColl,
	Traits:   callsFirstTwo,
}, {
	Name:     "completing",
	Args:     "[f] [f finish]",
	Doc:      "Returns f, made to take one argument as well, which it gives to finish or returns. It is for transduce.",
	Examples: examples{{Source: `(transduce (map inc) (completing - str) 10 [1])`, Want: `"8"`}},
	Fn:       combinator(&completed),
}, {
	Name:     "reduced",
	Args:     "[x]",
	Doc:      "Wraps x so that a reduction ends with it at once.",
	Examples: examples{{Source: `(reduce (fn [n x] (if (neg? x) (reduced n) (+ n x))) [1 2 -1 4])`, Want: `3`}},
	Fn:       wrapReduced,
	Traits:   eval.Traits{Stage: eval.EndReduction},
}, {
	Name:     "reduced?",
	Args:     "[x]",
	Doc:      "Tells whether x came from reduced.",
	Examples: examples{{Source: `(reduced? (reduced 1))`, Want: `true`}},
	Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		_, ok := eval.Unreduced(a[0])
		return value.Bool(ok), nil
	},
	Traits: inspects,
}, {
	Name: "ensure-reduced", Args: "[x]", Fn: ensureReduced,
	Doc:      "Is reduced, unless x came from reduced already.",
	Examples: examples{{Source: `(reduced? (unreduced (ensure-reduced (reduced 1))))`, Want: `false`}},
	Traits:   eval.Traits{Stage: eval.EndReduction},
}, {
	Name: "unreduced", Args: "[x]", Fn: unwrapReduced,
	Doc:      "Returns what reduced wrapped, or else x.",
	Examples: examples{{Source: `(unreduced (reduced 1))`, Want: `1`}},
}, {
	Name:     "run!",
	Args:     "[f coll]",
	Doc:      "Calls f on each item for its effect, and returns nil.",
	Examples: examples{{Source: `(run! println [1 2])`, Want: `nil`}},
	Fn:       runEach,
	Traits:   callsFirst,
}}

func wrapReduced(t *eval.Thread, a eval.Args) (value.Value, error) {
	return t.NewObject(&eval.Reduced{Value: a[0]}, value.Size), nil
}

func ensureReduced(t *eval.Thread, a eval.Args) (value.Value, error) {
	a[0], _ = eval.Unreduced(a[0])
	return wrapReduced(t, a)
}

func unwrapReduced(_ *eval.Thread, a eval.Args) (value.Value, error) {
	v, _ := eval.Unreduced(a[0])
	return v, nil
}

// reduceArgs checks (name f coll) or (name f init coll). It returns the first
// result, and the items as a vector with the index of the next one.
func reduceArgs(t *eval.Thread, a eval.Args) (init, coll value.Value, from int, err error) {
	if _, err = a.Func(0); err == nil {
		coll, err = a.Seq(len(a) - 1)
	}
	if err != nil {
		return value.Nil, value.Nil, 0, err
	}
	coll = t.Vec(coll)
	if len(a) == 3 {
		a[2] = coll
		return a[1], coll, 0, nil
	}
	a[1] = coll
	if coll.Len() == 0 {
		init, err = t.Apply(a[0], nil, nil)
		return init, coll, 0, err
	}
	return coll.At(0), coll, 1, nil
}

func reduceColl(t *eval.Thread, a eval.Args) (value.Value, error) {
	init, coll, from, err := reduceArgs(t, a)
	if err != nil {
		return value.Nil, err
	}
	return foldItems(t, a[0], init, coll, from)
}

// foldItems reduces a vector from an index on.
func foldItems(t *eval.Thread, f, acc, coll value.Value, from int) (_ value.Value, err error) {
	acc = acc.Shared()
	if builtinName(f) == "+" {
		acc, from = sumNumbers(t, acc, coll, from)
	}
	for from < coll.Len() {
		chunk := coll.Chunk(from)
		for i := range chunk {
			if acc, err = t.Fold(f, acc, chunk[i:i+1]); err != nil {
				return value.Nil, err
			}
			if acc.Is(value.KindObject) {
				if result, ended := eval.Unreduced(acc); ended {
					return result, nil
				}
			}
		}
		from += len(chunk)
	}
	return acc, nil
}

// sumNumbers adds items to sum for as long as they are numbers, and returns the index that it came to.
// It spares the commonest reduction a call for each item.
func sumNumbers(t *eval.Thread, sum, coll value.Value, from int) (value.Value, int) {
	for _, x := range coll.Chunk(from) {
		if !sum.IsSmallNumber() || !x.IsSmallNumber() || t.Step(1) != nil {
			break
		}
		sum, _ = add(t, sum, x) // only the meter can refuse, and the caller's next step will hear of it
		from++
	}
	return sum, from
}

func reduceEntries(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := a.Func(0)
	var keys, vals []value.Value
	switch {
	case err != nil:
	case a[2].Is(value.KindMap):
		keys, vals = t.Entries(a[2])
	case a[2].Is(value.KindVector), a[2].IsNil():
		vals, err = t.Items(a[2])
	default:
		err = a.Want(2, "a map or a vector")
	}
	acc, ended, entry := a[1].Shared(), false, make([]value.Value, 2)
	for i := 0; i < len(vals) && err == nil && !ended; i++ {
		entry[0], entry[1] = value.Int(int64(i)), vals[i]
		if keys != nil {
			entry[0] = keys[i]
		}
		acc, err = t.Fold(f, acc, entry)
		acc, ended = eval.Unreduced(acc)
	}
	return acc, err
}

func runningResults(t *eval.Thread, a eval.Args) (value.Value, error) {
	acc, coll, from, err := reduceArgs(t, a)
	if err != nil {
		return value.Nil, err
	}
	t.Hold(acc)
	out, err := t.NewBuilder(0)
	for i := from; err == nil; i++ {
		result, ended := eval.Unreduced(acc)
		out.Add(result)
		if ended || i >= coll.Len() {
			return out.Done()
		}
		acc, err = t.Call2(a[0], acc, coll.At(i))
	}
	return value.Nil, err
}

func transduceColl(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, err := a.Func(1)
	acc, last := a[2], len(a)-1
	if err == nil && len(a) == 3 {
		acc, err = t.Apply(f, nil, nil)
		t.Hold(acc)
	}
	if err == nil {
		err = passStages(t, a[0], &a[last])
	}
	if err == nil && a[last].IsStream() {
		args := eval.Args{f, acc, a[last]}
		a[last] = value.Nil
		acc, err = t.Lazily("reduce", args)
	} else if err == nil {
		acc, err = foldItems(t, f, acc, a[last], 0)
	}
	if err != nil {
		return value.Nil, err
	}
	if acc, err = t.Call1(f, acc); err != nil {
		if e, ok := err.(*fault.Error); ok && e.Reason == fault.ArityMismatch && e.Place.Source == nil { //nolint:errorlint // it is never wrapped
			e.Hint = "transduce ends by calling f on the result alone: pass (completing f)"
		}
	}
	return acc, err
}

var completed = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
	switch parts := a[0].Captures(); {
	case len(a) != 2:
		return t.Apply(parts[0], a[1:], nil)
	case len(parts) == 2:
		return t.Call1(parts[1], a[1])
	}
	return a[1], nil
}}

func runEach(t *eval.Thread, a eval.Args) (value.Value, error) {
	f, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	for x := range t.All(coll) {
		if _, err := t.Call1(f, x); err != nil {
			return value.Nil, err
		}
	}
	return value.Nil, nil
}
