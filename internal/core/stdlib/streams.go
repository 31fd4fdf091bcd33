package stdlib

import (
	_ "embed"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

var streams = []eval.Builtin{{
	Name:     "iterate",
	Args:     "[f x]",
	Doc:      "Returns the endless stream of x, (f x), (f (f x)) and so on.",
	Examples: examples{{Source: `(take 4 (iterate #(* 2 %) 1))`, Want: `[1 2 4 8]`}},
	Fn:       streamOfCalls("iterate"),
	Traits:   callsFirst,
}, {
	Name:     "cycle",
	Args:     "[coll]",
	Doc:      "Returns the stream that repeats the items of coll without end.",
	Examples: examples{{Source: `(take 3 (cycle [:a :b]))`, Want: `[:a :b :a]`}},
	Fn:       cycleItems,
}, {
	Name: "iteration",
	Args: "[step & options]",
	Doc: "Returns the stream of pages that (step key) gives, from the key :initk on. :kf finds the next key in a page, and nil ends the stream. " +
		":vf picks the item from a page, and :somef tells whether there is one.",
	Examples: examples{{Source: `(iteration (fn [n] {:rows [n] :next (when (< n 2) (inc n))}) :initk 1 :vf :rows :kf :next)`, Want: `[[1] [2]]`}},
	Fn:       iteration,
	Traits:   callsAny,
}, {
	Name:     "bounded-count",
	Args:     "[n coll]",
	Doc:      "Is count, but counts no more than n items of a stream.",
	Examples: examples{{Source: `(bounded-count 5 (range))`, Want: `5`}},
	Fn:       boundedCount,
}}

// Twins is the source of a function that takes TwinHelpers, and returns the lazy twins of builtins by name.
//
//go:embed twins.clj
var Twins string

// TwinHelpers returns the builtins that only the twins have.
func TwinHelpers() []value.Value { return []value.Value{splitStream.Value(), chainStream.Value()} }

var (
	splitStream = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].IsStream() {
			items, err := toSeq(t, a)
			if items.IsNil() {
				return value.Nil, err
			}
			return t.Pair(items, value.Nil), nil
		}
		s, err := t.Open(a[0])
		if s.IsNil() {
			return value.Nil, err
		}
		return t.Pair(t.Ready(s)), nil
	}}

	chainStream = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return t.Chain(a[0], a[1]), nil }}

	// LazySeq takes the body of a lazy-seq as a function.
	LazySeq = eval.Builtin{Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) { return t.NewCell(value.Stream, a[0]), nil }}

	// Naturals is (range).
	Naturals = eval.Builtin{Name: "range", Fn: func(t *eval.Thread, _ eval.Args) (value.Value, error) {
		return t.Lazily("range", eval.Args{value.Int(0), value.Int(1)})
	}}
)

// isSequential reports whether v is a vector, a list or a stream.
func isSequential(v value.Value) bool { return v.Is(value.KindVector) || v.IsStream() }

// orStream widens a test of collections to streams.
func orStream(test func(value.Value) bool) eval.Func {
	return valueTest(func(v value.Value) bool { return test(v) || v.IsStream() })
}

// streamOfCalls returns a builtin whose first argument is a function, and whose twin does all the work.
func streamOfCalls(name string) eval.Func {
	return func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if _, err := a.Func(0); err != nil {
			return value.Nil, err
		}
		return t.Lazily(name, a)
	}
}

func iteration(t *eval.Thread, a eval.Args) (value.Value, error) {
	return streamOfCalls("iteration")(t, eval.Args{a[0], t.NewVector(a[1:]...).AsList()})
}

func cycleItems(t *eval.Thread, a eval.Args) (value.Value, error) {
	coll, err := a.Seq(0)
	if coll.Len() == 0 {
		return value.EmptyList, err
	}
	a[0] = t.Vec(coll)
	if t.Err() != nil {
		return value.Nil, t.Err()
	}
	return t.Cycle(a[0]), nil
}

func boundedCount(t *eval.Thread, a eval.Args) (value.Value, error) {
	n, err := itemCount(a, 0)
	if err != nil {
		return value.Nil, err
	}
	if !a[1].IsStream() || a[1].Role() == value.Queue {
		return t.Call1(t.Builtins.Lookup("count").Value(), a[1])
	}
	items, err := t.Realize(a[1], n)
	return value.Int(int64(min(n, items.Len()))), err
}

// whole makes a list of the stream in a place, if there is one.
func whole(t *eval.Thread, v *value.Value) (err error) {
	if v.IsStream() {
		*v, err = t.Realize(*v, value.MaxLen+1)
	}
	return err
}

// skip moves the stream in a register on by n items. That frees them, and leaves nil if there are no more.
func skip(t *eval.Thread, s *value.Value, n int) error {
	for n > 0 && !s.IsNil() {
		open, err := t.Open(*s)
		if err != nil {
			return err
		}
		var skipped int
		*s, skipped = t.Skip(open, n)
		n -= skipped
		if err := t.Step(1); err != nil {
			return err
		}
	}
	return nil
}

// streamItem returns item i of the stream in a register, if it has one.
func streamItem(t *eval.Thread, s *value.Value, i int) (item value.Value, found bool, err error) {
	if err := skip(t, s, i); err != nil || i < 0 {
		return value.Nil, false, err
	}
	open, err := t.Open(*s)
	if open.IsNil() {
		return value.Nil, false, err
	}
	item, _ = t.Uncons(open)
	return item, true, nil
}

// streamAfter returns the stream in a register less n items, and computes none of the others.
func streamAfter(t *eval.Thread, s *value.Value, n int) (value.Value, error) {
	if err := skip(t, s, n); err != nil || s.IsNil() {
		return value.EmptyList, err
	}
	return *s, nil
}

// openAfter is streamAfter, but gives nil if there are no others.
func openAfter(t *eval.Thread, s *value.Value, n int) (value.Value, error) {
	if err := skip(t, s, n); err != nil {
		return value.Nil, err
	}
	return t.Open(*s)
}

func doAll(t *eval.Thread, a eval.Args) (value.Value, error) {
	if a[0].Role() != value.Stream {
		return a[0], nil
	}
	return t.Realize(a[0], value.MaxLen+1)
}

func doRun(t *eval.Thread, a eval.Args) (value.Value, error) {
	if !a[0].IsStream() {
		return value.Nil, nil
	}
	return value.Nil, skip(t, &a[0], 1<<62)
}
