package value

import (
	"math"
	"slices"
	"strings"
	"testing"
)

// Sorting by packed ranks gives what a plain stable sort does, in both directions.
func TestSortIsStable(t *testing.T) {
	forSeeds(t, 1000, func(t *testing.T, g gen) {
		prefix := strings.Repeat("p", g.IntN(40))
		key := pick(g,
			func() Value { return Int(g.Int64N(9) - 4) },
			func() Value { return Int(pick[int64](g, math.MinInt64, -1, 0, math.MaxInt64-3) + g.Int64N(3)) },
			func() Value {
				return pick(g, Int(1<<53+g.Int64N(3)), Float(1<<53), Float(g.NormFloat64()), Float(math.Inf(-1)), Int(0))
			},
			func() Value {
				return g.h.NewString(prefix + pick(g, "", "\x00", "a", "abcdefgh") + pick(g, "", "\x00", "b", "c"))
			},
			g.scalar,
		)
		if item, other := key, pick(g, key, g.scalar, func() Value { return Int(g.Int64N(3)) }); g.IntN(2) == 0 {
			key = pick(g,
				func() Value { return g.h.NewVector(item(), other()) },
				func() Value { return g.h.NewVector(other(), item(), item()) },
				func() Value { return g.h.NewVector([]Value{item(), item()}[:g.IntN(3)]...) },
			)
		}
		keys, vals := make([]Value, g.IntN(200)), []Value(nil)
		want := make([]int64, len(keys))
		for i := range keys {
			keys[i], vals, want[i] = key(), append(vals, Int(int64(i))), int64(i)
		}
		sign := pick(g, 1, -1)
		slices.SortStableFunc(want, func(a, b int64) int { return sign * g.h.KeyOrder(keys[a], keys[b]) })

		before := slices.Clone(keys)
		order := Order{func(a, b Value) (bool, error) { return sign*g.h.KeyOrder(a, b) < 0, nil }, sign, sign}
		if err := g.h.Sort(keys, vals, order); err != nil {
			t.Fatal(err)
		}
		for i, from := range want {
			if vals[i].Int() != from || !Identical(keys[i], before[from]) {
				t.Fatalf("place %d has item %d, %s; want item %d, %s", i, vals[i].Int(), show(keys[i]), from, show(before[from]))
			}
		}
	})
}

func TestShortTextsDifferInAnyByte(t *testing.T) {
	h := testHeap()
	for n := 1; n <= 17; n++ {
		text := strings.Repeat("a", n)
		if !h.SameKey(h.NewString(text), FrozenString(text)) {
			t.Errorf("%q differs from itself", text)
		}
		for i := range n {
			if other := text[:i] + "b" + text[i+1:]; h.SameKey(h.NewString(text), FrozenString(other)) {
				t.Errorf("%q equals %q", text, other)
			}
		}
	}
}
