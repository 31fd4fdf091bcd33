package value

import (
	"math/big"
	"strings"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

func TestMeasureNeverExceedsCharges(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, g gen) {
		for range 50 {
			g.h = testHeap()
			v := g.value(g.IntN(4))
			live := measure(g.h, v)
			if live > g.h.ChargedBytes() || measure(g.h, v, v) != live {
				t.Fatalf("%s: %d bytes are live, and %d were charged", show(v), live, g.h.ChargedBytes())
			}
		}
	})
}

func TestBigIntIsChargedItsRoom(t *testing.T) {
	for _, bits := range []uint{64, 1000, 100_000} {
		for spare := range 300 {
			h, x := testHeap(), new(big.Int).Lsh(big.NewInt(1), bits)
			x.SetBits(append(make([]big.Word, 0, len(x.Bits())+spare), x.Bits()...))
			if err := h.AdmitInt(x.BitLen()); err != nil || measure(h, BigInt(x)) > h.ChargedBytes() {
				t.Fatalf("%d bits, %d spare words: %d bytes live, %d charged", bits, spare, measure(h, BigInt(x)), h.ChargedBytes())
			}
		}
	}
}

func TestFrozenValuesAreFreeAndShared(t *testing.T) {
	forSeeds(t, 30, func(t *testing.T, g gen) {
		v := g.h.Conj(g.h.Conj(EmptyVector, g.value(3)), g.value(2))
		twin, want := g.rebuild(v), show(v)
		if err := g.h.Freeze(g.h.Pair(v, twin)); err != nil || measure(g.h, v) != 0 {
			t.Fatalf("%v; %d bytes are billed", err, measure(g.h, v))
		}
		var wg sync.WaitGroup
		for _, h := range []*Heap{g.h, testHeap()} {
			wg.Go(func() {
				longer := h.Conj(v, True)
				if h.KeyOrder(v, twin) != 0 || longer.p == v.p || measure(h, longer) > 200 || show(v) != want {
					t.Error("a frozen value was written or billed")
				}
			})
		}
		wg.Wait()
	})
}

func TestFreezeARow(t *testing.T) {
	h := testHeap()
	template, _ := h.NewShape(EmptyMap, []Value{h.NewString("key")})
	for _, field := range []Value{Int(1), Nil, FrozenString("host"), h.NewString("billed"), h.Pair(Nil, Nil)} {
		row, vals := h.MakeRecord(template)
		vals[0] = field
		if err := h.Freeze(row); err != nil || measure(h, row, field, h.Keys(row)) != 0 {
			t.Errorf("%s is still billed (%v)", show(row), err)
		}
	}
}

func TestExportCopies(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, g gen) {
		for range 20 {
			h, v := g.h, g.value(3)
			live, charged := measure(h, v), h.ChargedBytes()
			out, err := h.Export(v, 1<<30)
			if err != nil || measure(h, out) != 0 || measure(h, v) != live || h.ChargedBytes() != charged {
				t.Fatalf("%s: %v, or the bill has changed", show(v), err)
			}
			if show(out) != show(v) || !h.SameKey(v, out) || !h.SameKey(out, v) {
				t.Fatalf("got %s, want %s", show(out), show(v))
			}
		}
	})
}

func TestExportOfRowsInsideTheirOwnShape(t *testing.T) {
	h := testHeap()
	template, _ := h.NewShape(EmptyWrittenMap, []Value{FrozenKeyword("b"), FrozenKeyword("a")})
	row := func(a Value) Value {
		m, vals := h.MakeRecord(template)
		vals[0] = a
		return m
	}
	set := EmptySet
	for i := range int64(40) {
		set = h.Assoc(set, row(Int(i)), Nil)
	}
	if out, err := h.Export(row(set), 1<<20); err != nil || !h.Equal(row(set), out) {
		t.Errorf("the members of the copy cannot be found (%v)", err)
	}
}

func TestExportLimit(t *testing.T) {
	h := testHeap()
	label := h.NewLabel("var", "#'x")
	function, _ := h.NewNative(Static(new(int)), nil)
	for printed, v := range map[string]Value{"[1 2]": h.Pair(Int(1), Int(2)), "#'x": label, "#fn[...]": function, ":key": h.NewKeyword("key")} {
		if _, err := testHeap().Export(v, int64(len(printed))); err != nil {
			t.Errorf("%s fits: %v", printed, err)
		}
		if _, err := testHeap().Export(v, int64(len(printed)-1)); err == nil || fault.From(err).Reason != fault.ResultTooLarge {
			t.Errorf("%s does not fit: %v", printed, err)
		}
	}
}

type noRoots struct{}

func (noRoots) Trace(*Walker) {}
func (noRoots) Shed() bool    { return false }

func TestHeldDataCountsAndGarbageDoesNot(t *testing.T) {
	kilobyte := strings.Repeat("x", 1000)
	for name, keep := range map[string]func(h *Heap) func(Value){
		"":       func(*Heap) func(Value) { return func(Value) {} },
		"vector": func(h *Heap) func(Value) { b, _ := h.NewBuilder(0); return b.Add },
		"map": func(h *Heap) func(Value) {
			b := h.NewMapBuilder(EmptyMap)
			return func(v Value) { b.Put(Int(int64(b.Len())), v) }
		},
		"text": func(h *Heap) func(Value) { b := TextBuilder{Heap: h}; return func(v Value) { b.Add(v.Text()) } },
	} {
		h := new(Heap)
		h.Start(t.Context(), meter.Limits{HeapBytes: 100_000}, noRoots{})
		add := keep(h)
		for range 130 {
			add(h.NewString(kilobyte))
		}
		if stopped := h.Err() != nil; stopped != (name != "") {
			t.Errorf("builder %q: %v", name, h.Err())
		}
	}
}

// Whichever step or byte is the last, the rest of the work must end quietly, and harm nothing that is held.
func TestTrippedHeapStaysSafe(t *testing.T) {
	forSeeds(t, 150, func(t *testing.T, g gen) {
		kept := g.h.Pair(g.value(2), g.value(2))
		want := show(kept)
		g.h = NewHeap(t.Context(), pick(g, meter.Limits{Steps: 1 + g.Int64N(2000)}, meter.Limits{HeapBytes: 1 + g.Int64N(30_000)}))
		for after := 0; after < 10; {
			h, v := g.h, pick(g, kept.At(0), kept.At(1), g.value(2))
			h.KeyOrder(v, g.rebuild(v))
			h.Hash(v)
			if v.IsSeqable() {
				h.Nth(v, 1)
				items := h.Conj(h.Flatten(v), v)
				h.SetAt(items, items.Len()/2, v)
			}
			_, _ = h.Export(v, 1<<20)
			if h.Err() != nil {
				after++
			}
		}
		if show(kept) != want {
			t.Errorf("got %s, want %s", show(kept), want)
		}
	})
}
