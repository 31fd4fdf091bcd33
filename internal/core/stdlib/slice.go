package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var slicing = []eval.Builtin{{
	Name:     "rest",
	Args:     "[coll]",
	Doc:      "Returns the items after the first.",
	Examples: examples{{Source: `(rest [1 2 3])`, Want: `[2 3]`}, {Source: `(rest [1])`, Want: `[]`}},
	Fn:       restItems,
}, {
	Name:     "next",
	Args:     "[coll]",
	Doc:      "Returns the items after the first, or nil if there are none.",
	Examples: examples{{Source: `(next [1 2])`, Want: `[2]`}, {Source: `(next [1])`, Want: `nil`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return seqAfter(t, a, 1) },
}, {
	Name:     "nnext",
	Args:     "[coll]",
	Doc:      "Returns the items after the second, or nil if there are none.",
	Examples: examples{{Source: `(nnext [1 2 3])`, Want: `[3]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return seqAfter(t, a, 2) },
}, {
	Name:     "nfirst",
	Args:     "[coll]",
	Doc:      "Returns next of the first item.",
	Examples: examples{{Source: `(nfirst [[1 2 3]])`, Want: `[2 3]`}},
	Fn:       nfirst,
}, {
	Name:     "nthrest",
	Args:     "[coll n]",
	Doc:      "Returns the items after the first n.",
	Examples: examples{{Source: `(nthrest [1 2 3] 2)`, Want: `[3]`}},
	Fn:       nthrest,
}, {
	Name:     "nthnext",
	Args:     "[coll n]",
	Doc:      "Returns the items after the first n, or nil if there are none.",
	Examples: examples{{Source: `(nthnext [1 2 3] 3)`, Want: `nil`}},
	Fn:       nthnext,
}, {
	Name:     "butlast",
	Args:     "[coll]",
	Doc:      "Returns the items before the last, or nil if there are none.",
	Examples: examples{{Source: `(butlast [1 2 3])`, Want: `[1 2]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return nilIfEmpty(dropLast(t, a)) },
}, {
	Name:     "take",
	Args:     "[n] [n coll]",
	Doc:      "Returns the first n items, or all if there are fewer.",
	Examples: examples{{Source: `(take 2 [1 2 3])`, Want: `[1 2]`}},
	Fn:       cutter("take", atCount, itemsBefore),
	Traits:   eval.Traits{Stage: eval.Take},
}, {
	Name:     "drop",
	Args:     "[n] [n coll]",
	Doc:      "Returns all but the first n items.",
	Examples: examples{{Source: `(drop 2 [1 2 3])`, Want: `[3]`}},
	Fn:       cutter("drop", atCount, itemsFrom),
	Traits:   eval.Traits{Stage: eval.Drop},
}, {
	Name:     "split-at",
	Args:     "[n coll]",
	Doc:      "Returns the pair of what take and drop would.",
	Examples: examples{{Source: `(split-at 1 [1 2 3])`, Want: `[[1] [2 3]]`}},
	Fn:       cutter("split-at", atCount, bothSides),
}, {
	Name:     "take-while",
	Args:     "[pred] [pred coll]",
	Doc:      "Returns the items before the first for which pred fails.",
	Examples: examples{{Source: `(take-while odd? [1 3 2 5])`, Want: `[1 3]`}},
	Fn:       cutter("take-while", atFailure, itemsBefore),
	Traits:   eachItem(eval.TakeWhile),
}, {
	Name:     "drop-while",
	Args:     "[pred] [pred coll]",
	Doc:      "Returns the items from the first for which pred fails.",
	Examples: examples{{Source: `(drop-while odd? [1 3 2 5])`, Want: `[2 5]`}},
	Fn:       cutter("drop-while", atFailure, itemsFrom),
	Traits:   callsFirst,
}, {
	Name:     "split-with",
	Args:     "[pred coll]",
	Doc:      "Returns the pair of what take-while and drop-while would.",
	Examples: examples{{Source: `(split-with neg? [-1 2 -3])`, Want: `[[-1] [2 -3]]`}},
	Fn:       cutter("split-with", atFailure, bothSides),
	Traits:   callsFirst,
}, {
	Name:     "take-last",
	Args:     "[n coll]",
	Doc:      "Returns the last n items, or nil if there are none.",
	Examples: examples{{Source: `(take-last 2 [1 2 3])`, Want: `[2 3]`}},
	Fn:       takeLast,
}, {
	Name:     "drop-last",
	Args:     "[coll] [n coll]",
	Doc:      "Returns all but the last n items; n is 1 if left out.",
	Examples: examples{{Source: `(drop-last 2 [1 2 3])`, Want: `[1]`}},
	Fn:       dropLast,
}, {
	Name:     "take-nth",
	Args:     "[n] [n coll]",
	Doc:      "Returns every nth item, starting with the first.",
	Examples: examples{{Source: `(take-nth 2 [:a :b :c])`, Want: `[:a :c]`}},
	Fn:       takeNth,
}, {
	Name:     "subvec",
	Args:     "[v start] [v start end]",
	Doc:      "Returns the items of a vector from start up to end. Indexes out of range are clamped.",
	Examples: examples{{Source: `(subvec [0 1 2 3] 1 3)`, Want: `[1 2]`}},
	Fn:       subvec,
}, {
	Name: "partition",
	Args: "[n coll] [n step coll] [n step pad coll]",
	Doc:  "Returns runs of n items, which start step apart. A short last run is dropped, or else filled from pad.",
	Examples: examples{
		{Source: `(partition 2 1 [1 2 3])`, Want: `[[1 2] [2 3]]`},
		{Source: `(partition 2 2 [0] [1 2 3])`, Want: `[[1 2] [3 0]]`},
	},
	Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return partitionRuns(t, a, false) },
}, {
	Name:     "partition-all",
	Args:     "[n] [n coll] [n step coll]",
	Doc:      "Is partition, but keeps the short runs at the end.",
	Examples: examples{{Source: `(partition-all 2 [1 2 3])`, Want: `[[1 2] [3]]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return partitionRuns(t, a, true) },
}, {
	Name:     "partition-by",
	Args:     "[f] [f coll]",
	Doc:      "Returns the runs of items for which f gives equal results.",
	Examples: examples{{Source: `(partition-by odd? [1 3 2 5])`, Want: `[[1 3] [2] [5]]`}},
	Fn:       partitionBy,
	Traits:   callsFirst,
}}

// itemsBetween returns items lo to hi of a seqable value, as far as it has
// them. It makes no others: three characters of a long text cost three.
func itemsBetween(t *eval.Thread, coll value.Value, lo, hi int) value.Value {
	lo, hi = max(lo, 0), min(hi, coll.Len())
	switch {
	case lo >= hi:
		return value.EmptyVector
	case coll.Is(value.KindVector):
		return t.Slice(coll, lo, hi)
	}
	defer t.Release(len(t.Held))
	if coll.Is(value.KindString) {
		from := t.SkipChars(coll, 0, lo)
		piece := t.Substring(coll, from, t.SkipChars(coll, from, hi-lo))
		t.Hold(piece)
		return t.Flatten(piece)
	}
	if coll.Is(value.KindSet) {
		members := t.Keys(coll)
		return t.Slice(members, lo, min(hi, members.Len()))
	}
	keys, vals := t.Entries(coll)
	out, _ := t.NewBuilder(hi - lo)
	for i := lo; i < hi && t.Step(1) == nil; i++ {
		out.Add(t.NewEntry(keys[i], vals[i]))
	}
	entries, _ := out.Done()
	return entries
}

func itemsBefore(t *eval.Thread, coll value.Value, at int) value.Value {
	return itemsBetween(t, coll, 0, at)
}

// itemsFrom returns a tail. That of a list is a list, so that it can go on serving as a stack.
func itemsFrom(t *eval.Thread, coll value.Value, at int) value.Value {
	return itemsBetween(t, coll, at, value.MaxLen).Like(coll)
}

func bothSides(t *eval.Thread, coll value.Value, at int) value.Value {
	front := itemsBefore(t, coll, at)
	t.Hold(front)
	return t.Pair(front, itemsFrom(t, coll, at))
}

// cutter returns a builtin that finds a place in its second argument, and returns a side of it.
func cutter(
	name string,
	find func(t *eval.Thread, a eval.Args) (int, error),
	side func(t *eval.Thread, coll value.Value, at int) value.Value,
) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if len(a) == 1 {
			// A trial on nil reports (take coll) where it is written.
			if _, err := find(t, eval.Args{a[0], value.Nil}); err != nil {
				return value.Nil, err
			}
			return newStage(t, name, a)
		}
		at, err := find(t, a)
		if err != nil {
			return value.Nil, err
		}
		return side(t, a[1], at), nil
	}
}

func atCount(_ *eval.Thread, a eval.Args) (int, error) {
	n, _, err := countAndSeq(a)
	return n, err
}

func atFailure(t *eval.Thread, a eval.Args) (int, error) {
	_, index, err := seekVerdict(t, a, false)
	if index < 0 {
		return value.MaxLen, err
	}
	return index, err
}

// itemsAfter returns all but n items of the first argument.
func itemsAfter(t *eval.Thread, a eval.Args, n int) (value.Value, error) {
	if a[0].IsStream() {
		return streamAfter(t, &a[0], n)
	}
	coll, err := a.Seq(0)
	return itemsFrom(t, coll, n), err
}

// seqAfter is itemsAfter, but gives nil if there are none.
func seqAfter(t *eval.Thread, a eval.Args, n int) (value.Value, error) {
	if a[0].IsStream() {
		return openAfter(t, &a[0], n)
	}
	return nilIfEmpty(itemsAfter(t, a, n))
}

func restItems(t *eval.Thread, a eval.Args) (value.Value, error) { return itemsAfter(t, a, 1) }

func nfirst(t *eval.Thread, a eval.Args) (value.Value, error) {
	if err := enterFirst(t, a); err != nil {
		return value.Nil, err
	}
	return seqAfter(t, a, 1)
}

func nthrest(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := itemCount(a, 1)
	if err != nil || n == 0 || a[0].IsNil() {
		return a[0], err
	}
	return itemsAfter(t, a, n)
}

func nthnext(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := itemCount(a, 1)
	if err != nil {
		return value.Nil, err
	}
	return seqAfter(t, a, n)
}

func takeLast(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, coll, err := countAndSeq(a)
	return nilIfEmpty(itemsFrom(t, coll, t.Count(coll)-n), err)
}

func dropLast(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		coll, err := a.Seq(0)
		return itemsBefore(t, coll, t.Count(coll)-1), err
	}
	n, coll, err := countAndSeq(a)
	return itemsBefore(t, coll, t.Count(coll)-n), err
}

func takeNth(t *eval.Thread, a eval.Args) (value.Value, error) {
	stride, err := strideArg(a, 0)
	if err != nil {
		return value.Nil, err
	}
	if len(a) == 1 {
		return newStage(t, "take-nth", a)
	}
	coll, err := a.Seq(1)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder((t.Count(coll) + stride - 1) / stride)
	index := 0
	for x := range t.All(coll) {
		if index%stride == 0 {
			out.Add(x)
		}
		index++
	}
	return out.Done()
}

func subvec(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].Is(value.KindVector) {
		return value.Nil, a.Want(0, "a vector")
	}
	bounds := [2]int{0, value.MaxLen}
	for i := 1; i < len(a); i++ {
		var err error
		if bounds[i-1], err = a.Int(i); err != nil {
			return value.Nil, err
		}
	}
	return itemsBetween(t, a[0], bounds[0], bounds[1]), nil
}

func partitionRuns(t *eval.Thread, a eval.Args, keepShort bool) (value.Value, error) {
	if !keepShort && a[0].IsFloat() && a[0].Float() != math.Trunc(a[0].Float()) { // no run has such a length
		return value.Nil, hintAtQuot(a.Want(0, "a whole number"), a[0])
	}
	size, err := strideArg(a, 0)
	stride := size
	if err == nil && len(a) > 2 {
		stride, err = strideArg(a, 1)
	}
	if err != nil {
		return value.Nil, err
	}
	if len(a) == 1 {
		return newStage(t, "partition-all", a)
	}
	coll, err := a.Seq(len(a) - 1)
	if err != nil {
		return value.Nil, err
	}
	items := t.Vec(coll)
	t.Hold(items)
	starts := items.Len() // how many places a run may start at
	if !keepShort {
		starts = max(starts-size+1, 0)
	}
	out, _ := t.NewBuilder((starts + stride - 1) / stride)
	at := 0
	for ; at < starts && t.Step(1) == nil; at += stride {
		out.Add(itemsBetween(t, items, at, at+size))
	}
	if len(a) == 4 && at < items.Len() {
		pad, err := a.Seq(2)
		if err != nil {
			return value.Nil, err
		}
		short := itemsFrom(t, items, at)
		t.Hold(short)
		filler := itemsBefore(t, pad, size-short.Len())
		t.Hold(filler)
		last, _ := concatItems(t, eval.Args{short, filler})
		out.Add(last)
	}
	return out.Done()
}

func partitionBy(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return funcStage(t, "partition-by", a)
	}
	f, coll, err := funcAndSeq(a)
	if err != nil {
		return value.Nil, err
	}
	sel, items := selectorOf(f), t.Vec(coll)
	t.Hold(items)
	runKey, start := t.Hold(value.Nil), 0
	out, _ := t.NewBuilder(0)
	for i := range items.Len() {
		key, err := sel.of(t, items.At(i))
		if err != nil {
			return value.Nil, err
		}
		if i == 0 || !t.SameKey(key, t.Held[runKey]) {
			t.Held[runKey] = key
			if i > 0 {
				out.Add(t.Slice(items, start, i))
			}
			start = i
		}
	}
	if items.Len() > 0 {
		out.Add(itemsFrom(t, items, start))
	}
	return out.Done()
}
