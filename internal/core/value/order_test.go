package value

import (
	"math"
	"slices"
	"testing"
	"unicode/utf16"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

func TestEqualValuesHashAlike(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, g gen) {
		for range 30 {
			h, a := g.h, g.value(3)
			b := g.rebuild(a)
			if show(a) != show(b) || !h.Equal(a, b) || !h.SameKey(b, a) || h.Hash(a) != h.Hash(b) || h.KeyOrder(a, b) != 0 {
				t.Fatalf("these should be one key:\n%s\n%s", show(a), show(b))
			}
		}
	})
}

func TestKeyOrderIsTotal(t *testing.T) {
	forSeeds(t, 15, func(t *testing.T, g gen) {
		h := g.h
		values := make([]Value, 80)
		for i := range values {
			values[i] = g.value(g.IntN(3))
		}
		slices.SortFunc(values, h.KeyOrder)
		var texts []string
		for _, v := range values {
			texts = append(texts, show(v))
		}
		for i, a := range values {
			for j, b := range values[:i] {
				want, same := 1, texts[i] == texts[j]
				if same {
					want = 0
				}
				if h.KeyOrder(a, b) != want || h.KeyOrder(b, a) != -want || h.SameKey(a, b) != same {
					t.Fatalf("want order %d:\n%s\n%s", want, texts[i], texts[j])
				}
			}
		}
	})
}

func TestNumbersCompareExactly(t *testing.T) {
	h := testHeap()
	for _, c := range []struct {
		a, b  Value
		order int
	}{
		{Int(1), Float(1), 0}, {Float(0), Float(math.Copysign(0, -1)), 0},
		{Int(1<<53 + 1), Float(1 << 53), 1}, {Int(math.MaxInt64), Float(1 << 63), -1},
		{Int(math.MinInt64), Float(-1 << 63), 0}, {Int(math.MinInt64), Float(math.Inf(-1)), 1},
	} {
		order, _ := h.Compare(c.a, c.b)
		oneKey := c.order == 0 && c.a.Kind() == c.b.Kind()
		a, b := h.NewVector(c.a), h.NewVector(c.b)
		if order != c.order || h.Equal(a, b) != (order == 0) || h.SameKey(a, b) != oneKey || oneKey && h.Hash(a) != h.Hash(b) {
			t.Errorf("%s and %s", show(c.a), show(c.b))
		}
	}
	if nan := Float(math.NaN()); h.Equal(nan, nan) {
		t.Error("NaN equals itself")
	}
}

func TestStringsCompareByUTF16(t *testing.T) {
	texts := []string{"", "a", "az", "é", "\ud7ff", "\ue000", "\uffff", "😀", "a😀", "a\uffff", "\U0010ffff"}
	for _, a := range texts {
		for _, b := range texts {
			got, _ := testHeap().Compare(FrozenString(a), FrozenString(b))
			if want := slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b))); got != want {
				t.Errorf("%q against %q: got %d", a, b, got)
			}
		}
	}
}

func TestTraversalsAreBounded(t *testing.T) {
	nest := func(n int, wrap func(h *Heap, v Value) Value) Value {
		h, v := testHeap(), Nil
		for range n {
			v = wrap(h, v)
		}
		return v
	}
	for name, traverse := range map[string]func(h *Heap, a, b Value){
		"equal":  func(h *Heap, a, b Value) { h.Equal(a, b) },
		"hash":   func(h *Heap, a, _ Value) { h.Hash(a) },
		"order":  func(h *Heap, a, b Value) { h.KeyOrder(a, b) },
		"export": func(h *Heap, a, _ Value) { _, _ = h.Export(a, math.MaxInt64) },
	} {
		for _, c := range []struct {
			levels int
			wrap   func(h *Heap, v Value) Value
			want   fault.Reason
		}{
			{60, func(h *Heap, v Value) Value { return h.Pair(v, v) }, fault.StepsExceeded},
			{meter.MaxDataDepth + 2, func(h *Heap, v Value) Value { return h.NewVector(v) }, fault.DepthExceeded},
			{meter.MaxDataDepth + 2, func(h *Heap, v Value) Value { return h.Assoc(EmptyMap, True, v) }, fault.DepthExceeded},
			{meter.MaxDataDepth + 2, func(h *Heap, v Value) Value { return h.Assoc(EmptySet, v, Nil) }, fault.DepthExceeded},
		} {
			h := NewHeap(t.Context(), meter.Limits{Steps: 200_000})
			traverse(h, nest(c.levels, c.wrap), nest(c.levels, c.wrap))
			if h.Err() == nil || fault.From(h.Err()).Reason != c.want {
				t.Errorf("%s: got %v, want %s", name, h.Err(), c.want)
			}
		}
	}
}
