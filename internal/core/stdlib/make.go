package stdlib

import (
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

var makers = []eval.Builtin{{
	Name:     "vector",
	Args:     "[& xs]",
	Doc:      "Returns a vector of its arguments.",
	Examples: examples{{Source: `(vector 1 nil [2])`, Want: `[1 nil [2]]`}},
	Fn:       vectorOfArgs,
	Traits:   eval.Traits{Inline: eval.Inline{Op: op.Vector}},
}, {
	Name:     "list",
	Args:     "[& xs]",
	Doc:      "Returns a list of its arguments. It prints and compares as a vector, but conj, peek and pop work at its front.",
	Examples: examples{{Source: `(conj (list 1 2) 0)`, Want: `[0 1 2]`}},
	Fn:       listOfArgs,
}, {
	Name:     "vec",
	Args:     "[coll]",
	Doc:      "Returns the items of a collection or string as a vector.",
	Examples: examples{{Source: `(vec {:a 1})`, Want: `[[:a 1]]`}},
	Fn:       toVector,
}, {
	Name:     "seq",
	Args:     "[coll]",
	Doc:      "Returns the items as a vector, or nil if there are none. A list stays a list.",
	Examples: examples{{Source: `(seq "ab")`, Want: `["a" "b"]`}, {Source: `(seq [])`, Want: `nil`}},
	Fn:       toSeq,
	Traits:   eval.Traits{Inline: eval.Inline{Op: op.UnlessEmpty, Args: 1, Opposite: true}},
}, {
	Name:     "empty",
	Args:     "[coll]",
	Doc:      "Returns the empty collection of the same kind, or nil for what is no collection.",
	Examples: examples{{Source: `(empty {:a 1})`, Want: `{}`}},
	Fn:       func(_ *eval.Thread, a eval.Args) (value.Value, error) { return emptyLike(a[0]), nil },
}, {
	Name:     "PersistentQueue/EMPTY",
	Doc:      "Is the empty queue. conj adds at its end, and peek and pop work at its front.",
	Examples: examples{{Source: `(pop (conj clojure.lang.PersistentQueue/EMPTY 1 2))`, Want: `[2]`}},
	Const:    value.EmptyQueue,
}, {
	Name:     "doall",
	Args:     "[coll]",
	Doc:      "Computes all the items of a stream, and returns them. Any other coll has been computed already.",
	Examples: examples{{Source: `(doall (map inc (take 2 (range))))`, Want: `[1 2]`}},
	Fn:       doAll,
}, {
	Name:     "dorun",
	Args:     "[coll]",
	Doc:      "Is doall, but keeps no item and returns nil.",
	Examples: examples{{Source: `(dorun (map inc [1]))`, Want: `nil`}},
	Fn:       doRun,
}, {
	Name:     "range",
	Args:     "[] [end] [start end] [start end step]",
	Doc:      "Returns the numbers from start (0) up to but without end, step (1) apart. With no end, or an infinite one, they are a stream.",
	Examples: examples{{Source: `(range 3)`, Want: `[0 1 2]`}, {Source: `(range 10 0 -4)`, Want: `[10 6 2]`}},
	Fn:       numberRange,
	Traits:   eval.Traits{Stage: eval.Range},
}, {
	Name:     "repeat",
	Args:     "[x] [n x]",
	Doc:      "Returns n copies of x, or an endless stream of them.",
	Examples: examples{{Source: `(repeat 2 :a)`, Want: `[:a :a]`}},
	Fn:       repeatItem,
}, {
	Name:     "repeatedly",
	Args:     "[f] [n f]",
	Doc:      "Returns the results of calling f n times, or an endless stream of them.",
	Examples: examples{{Source: `(repeatedly 2 vector)`, Want: `[[] []]`}},
	Fn:       repeatedly,
	Traits:   callsFirstTwo,
}, {
	Name:     "cons",
	Args:     "[x coll]",
	Doc:      "Returns x followed by the items of coll. That is a stream if coll is one, and a list if coll is one or is nil.",
	Examples: examples{{Source: `(cons 0 [1 2])`, Want: `[0 1 2]`}},
	Fn:       prependArgs,
}, {
	Name:     "list*",
	Args:     "[coll] [x & xs-then-coll]",
	Doc:      "Returns its arguments with the last one spliced in, or nil if that leaves none.",
	Examples: examples{{Source: `(list* 1 2 [3 4])`, Want: `[1 2 3 4]`}},
	Fn:       spliceList,
}, {
	Name:     "concat",
	Args:     "[& colls]",
	Doc:      "Returns the items of all the collections, one after another.",
	Examples: examples{{Source: `(concat [1] nil [2 3])`, Want: `[1 2 3]`}},
	Fn:       concatItems,
}, {
	Name:     "reverse",
	Args:     "[coll]",
	Doc:      "Returns the items from last to first.",
	Examples: examples{{Source: `(reverse [1 2 3])`, Want: `[3 2 1]`}},
	Fn:       reverseItems,
}, {
	Name:     "rseq",
	Args:     "[coll]",
	Doc:      "Returns the items from last to first, or nil if there are none.",
	Examples: examples{{Source: `(rseq [1 2])`, Want: `[2 1]`}},
	Fn:       func(t *eval.Thread, a eval.Args) (value.Value, error) { return nilIfEmpty(reverseItems(t, a)) },
}, {
	Name:     "interleave",
	Args:     "[& colls]",
	Doc:      "Returns the first item of each collection, then the second, until the shortest ends.",
	Examples: examples{{Source: `(interleave [1 2 3] [:a :b])`, Want: `[1 :a 2 :b]`}},
	Fn:       interleave,
}, {
	Name:     "interpose",
	Args:     "[separator] [separator coll]",
	Doc:      "Returns the items with separator between them.",
	Examples: examples{{Source: `(interpose 0 [1 2 3])`, Want: `[1 0 2 0 3]`}},
	Fn:       interpose,
}, {
	Name:     "zip",
	Args:     "[a b]",
	Doc:      "Pairs the items of two collections, until the shorter ends.",
	Examples: examples{{Source: `(zip [1 2 3] [:a :b])`, Want: `[[1 :a] [2 :b]]`}},
	Fn:       zipPairs,
}, {
	Name:     "combinations",
	Args:     "[coll n]",
	Doc:      "Returns all ways to choose n items, in the order of their positions.",
	Examples: examples{{Source: `(combinations [1 2 3] 2)`, Want: `[[1 2] [1 3] [2 3]]`}},
	Fn:       combinations,
}}

func vectorOfArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	return t.NewVector(a...), t.Step(len(a))
}

func listOfArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	return t.NewVector(a...).AsList(), t.Step(len(a))
}

func toSeq(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].IsStream() {
		return t.Open(a[0])
	}
	items, err := toVector(t, a)
	return nilIfEmpty(items.Like(a[0]), err)
}

func toVector(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	return t.Vec(coll), err
}

func emptyLike(coll value.Value) value.Value {
	switch coll.Kind() {
	case value.KindVector:
		return value.EmptyVector.Like(coll)
	case value.KindMap, value.KindSet:
		return coll.Emptied()
	}
	switch coll.Role() {
	case value.Stream:
		return value.EmptyList
	case value.Queue:
		return value.EmptyQueue
	}
	return value.Nil
}

func numberRange(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return Naturals.Fn(t, a)
	}
	for i, x := range a {
		if !x.IsNumber() {
			return value.Nil, wantNumber(a, i)
		}
	}
	start, end, step := value.Int(0), a[0], value.Int(1)
	if len(a) > 1 {
		start, end = a[0], a[1]
	}
	if len(a) > 2 {
		step = a[2]
	}
	direction, _ := t.CompareNumbers(step, value.Int(0))
	if direction == 0 {
		return value.Nil, fault.New(fault.TypeError, "the step must be above or below 0, or the range would never end")
	}
	if order, _ := t.CompareNumbers(end, start); order != direction {
		return value.EmptyVector, nil
	}
	if isInfinite(end) {
		return t.Lazily("range", eval.Args{start, step})
	}
	if start.IsInt() && end.IsInt() && step.IsInt() {
		return intRange(t, start.Int(), end.Int(), step.Int())
	}
	size := 0 // a float cannot tell two big integers apart, so their range grows as it goes
	if !start.Is(value.KindBigInt) {
		if estimate := math.Ceil((end.ToFloat() - start.ToFloat()) / step.ToFloat()); estimate > 0 {
			size = int(min(estimate, 1<<60))
		}
	}
	// Floats are added up, not multiplied out, so that they round as Clojure's do.
	out, err := t.NewBuilder(size)
	for x, order := start, direction; err == nil && order == direction && t.Step(1) == nil; {
		out.Add(x)
		if x, err = add(t, x, step); err == nil {
			order, _ = t.CompareNumbers(end, x)
		}
	}
	if err != nil {
		return value.Nil, err
	}
	return out.Done()
}

// intRange makes a range that is not empty. Distances are unsigned, so none overflows.
func intRange(t *eval.Thread, start, end, step int64) (value.Value, error) {
	distance, stride := uint64(end-start), uint64(step)
	if step < 0 {
		distance, stride = -distance, -stride
	}
	out, slots := t.MakeVector(int(min((distance-1)/stride+1, 1<<60)))
	for i := 0; i < len(slots) && t.Step(1) == nil; i++ {
		slots[i] = value.Int(start + int64(i)*step)
	}
	return out, t.Err()
}

func repeatItem(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return t.Cycle(t.NewVector(a[0])), t.Err()
	}
	n, err := a.Int(0)
	if err != nil {
		return value.Nil, err
	}
	out, slots := t.MakeVector(n)
	for i := 0; i < len(slots) && t.Step(1) == nil; i++ {
		slots[i] = a[1]
	}
	return out, t.Err()
}

func repeatedly(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return streamOfCalls("repeatedly")(t, a)
	}
	n, err := itemCount(a, 0)
	if err != nil {
		return value.Nil, err
	}
	f, err := a.Func(1)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder(n)
	for i := 0; i < n && t.Err() == nil; i++ {
		x, err := t.Apply(f, nil, nil)
		if err != nil {
			return value.Nil, err
		}
		out.Add(x)
	}
	return out.Done()
}

func prependArgs(t *eval.Thread, a eval.Args) (value.Value, error) {
	last := len(a) - 1
	if a[last].IsStream() {
		return t.Chain(t.NewVector(a[:last]...), a[last]), t.Step(last)
	}
	coll, err := a.Seq(last)
	if err != nil {
		return value.Nil, err
	}
	if coll.IsNil() {
		coll = value.EmptyList
	}
	if coll.IsList() || dwarfsRest(coll, last+coll.Len()) {
		a[last] = coll.Shared()
		for i := last - 1; i >= 0 && t.Step(1) == nil; i-- {
			a[last] = t.Prepend(a[i], a[last])
		}
		return a[last].Shared(), t.Err()
	}
	out, _ := t.NewBuilder(last + t.Count(coll))
	out.AddAll(a[:last])
	addItems(t, &out, coll)
	return out.Done()
}

func spliceList(t *eval.Thread, a eval.Args) (value.Value, error) {
	items, err := prependArgs(t, a)
	if items.IsStream() {
		t.Hold(items)
		return t.Open(items)
	}
	return nilIfEmpty(items.AsList(), err)
}

func concatItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	size := 0
	for i := 0; i < len(a) && t.Step(1) == nil; i++ {
		coll, err := a.Seq(i)
		if err != nil {
			return value.Nil, err
		}
		size += t.Count(coll)
	}
	if len(a) > 0 && dwarfsRest(a[0], size) {
		a[0] = a[0].AsVector().Shared()
		for i := 1; i < len(a) && t.Step(1) == nil; i++ {
			for x := range t.All(a[i]) {
				a[0] = t.Append(a[0], x)
			}
		}
		return a[0].Shared(), t.Err()
	}
	if len(a) == 2 && dwarfsRest(a[1], size) && a[0].Len() <= 32 {
		a[0], a[1] = t.Vec(a[0]), a[1].AsVector().Shared()
		for i := a[0].Len() - 1; i >= 0 && t.Step(1) == nil; i-- {
			a[1] = t.Prepend(a[0].At(i), a[1])
		}
		return a[1].Shared(), t.Err()
	}
	out, _ := t.NewBuilder(size)
	for i := 0; i < len(a) && t.Err() == nil; i++ {
		addItems(t, &out, a[i])
	}
	return out.Done()
}

// dwarfsRest reports whether v is a vector so long that adding to it, up to size,
// is cheaper than copying it. That keeps a loop of (concat acc items) linear.
func dwarfsRest(v value.Value, size int) bool {
	return v.Is(value.KindVector) && v.Len() > 128+4*(size-v.Len())
}

func reverseItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	out, slots := t.MakeVector(t.Count(coll))
	t.Hold(out)
	for x := range t.All(coll) {
		last := len(slots) - 1
		slots[last], slots = x, slots[:last]
	}
	return out, t.Err()
}

func interleave(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 0 {
		return value.EmptyVector, nil
	}
	n, err := alignArgs(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder(n * len(a))
	for i := 0; i < n && t.Step(len(a)) == nil; i++ {
		for _, coll := range a {
			out.Add(coll.At(i))
		}
	}
	return out.Done()
}

func interpose(t *eval.Thread, a eval.Args) (value.Value, error) {
	if len(a) == 1 {
		return newStage(t, "interpose", a)
	}
	coll, err := a.Seq(1)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder(2*t.Count(coll) - 1)
	for x := range t.All(coll) {
		if out.Len() > 0 {
			out.Add(a[0])
		}
		out.Add(x)
	}
	return out.Done()
}

func zipPairs(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := alignArgs(t, a, 0)
	if err != nil {
		return value.Nil, err
	}
	out, _ := t.NewBuilder(n)
	for i := 0; i < n && t.Step(1) == nil; i++ {
		out.Add(t.Pair(a[0].At(i), a[1].At(i)))
	}
	return out.Done()
}

func combinations(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if err != nil {
		return value.Nil, err
	}
	k, err := a.Int(1)
	if err != nil {
		return value.Nil, err
	}
	items, err := t.Items(coll)
	if err != nil || k < 0 || k > len(items) {
		return value.EmptyVector, err
	}
	if err := t.Reserve(k, 8); err != nil {
		return value.Nil, err
	}
	// skipped[i] is how many items a choice passes over before its item i.
	skipped, spare := make([]int, k), len(items)-k
	count := 1
	for i := 0; i < min(k, spare) && count <= value.MaxLen; i++ {
		count = count * (len(items) - i) / (i + 1)
	}
	out, _ := t.NewBuilder(count)
	for out.Len() < count && t.Step(1+k) == nil {
		choice, slots := t.MakeVector(k)
		moving := 0 // the last item that can still move on
		for i := range slots {
			slots[i] = items[i+skipped[i]]
			if skipped[i] < spare {
				moving = i
			}
		}
		out.Add(choice)
		for i := k - 1; i >= moving; i-- {
			skipped[i] = skipped[moving] + 1
		}
	}
	return out.Done()
}
