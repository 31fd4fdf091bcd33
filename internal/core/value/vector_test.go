package value

import (
	"slices"
	"strings"
	"testing"
)

// A vectorPair is a vector, and what it should hold.
type vectorPair struct {
	v    Value
	want []int64
}

func (p vectorPair) check(t *testing.T, h *Heap) {
	t.Helper()
	if p.v.Len() != len(p.want) || !p.v.At(len(p.want)).IsNil() {
		t.Fatalf("length %d, want %d", p.v.Len(), len(p.want))
	}
	i := 0
	for x := range h.All(p.v) {
		if want := Int(p.want[i]); !Identical(x, want) || !Identical(p.v.At(i), want) {
			t.Fatalf("item %d of %d is %s and %s, want %d", i, p.v.Len(), x.Brief(), p.v.At(i).Brief(), p.want[i])
		}
		i++
	}
}

func countTo(h *Heap, n int) vectorPair {
	v, slots := h.MakeVector(n)
	want := make([]int64, n)
	for i := range slots {
		slots[i], want[i] = Int(int64(i)), int64(i)
	}
	return vectorPair{v, want}
}

// edit makes one random change. It believes a claim of p.v, and writes p.want.
func (p vectorPair) edit(g gen) vectorPair {
	h, n, x := g.h, len(p.want), g.Int64()
	switch op := g.IntN(15); {
	case op >= 13 && n > 0:
		p.v, p.want = h.PopFirst(p.v), p.want[1:]
	case op == 12 && n > 0:
		p.v, p.want = h.Pop(p.v), p.want[:n-1]
	case op >= 10:
		for range pick(g, 1, 1, 2, 40) {
			x++
			p.v, p.want = h.Prepend(Int(x), p.v), slices.Insert(p.want, 0, x)
		}
	case op < 4 || n == 0:
		for range pick(g, 1, 1, 2, 31, 70) {
			x++
			p.v, p.want = h.Append(p.v, Int(x)), append(p.want, x)
		}
	case op < 7:
		i := pick(g, g.IntN(n), n-1, 0)
		p.v, p.want[i] = h.SetAt(p.v, i, Int(x)), x
	default:
		lo := pick(g, 0, 0, 1, g.IntN(n/3+1), g.IntN(n))
		hi := max(lo, pick(g, n, n-1, n-g.IntN(n/3+1), n-g.IntN(n)))
		p.v, p.want = h.Slice(p.v, lo, hi), p.want[lo:hi]
	}
	return p
}

func TestVectorsFollowAModel(t *testing.T) {
	sizes := []int{0, 1, 31, 32, 33, 64, 1000, 1023, 1024, 1025, 2100, 32760}
	forSeeds(t, 60, func(t *testing.T, g gen) {
		held := []vectorPair{countTo(g.h, pick(g, sizes...))}
		for range min(150, 600_000/(1+len(held[0].want))) {
			from := pick(g, held[len(held)-1], pick(g, held...))
			p := vectorPair{from.v.Shared(), slices.Clone(from.want)}
			for range pick(g, 1, 1, 5) {
				p = p.edit(g)
			}
			p.check(t, g.h)
			held = append(held, p)
			switch g.IntN(30) {
			case 2, 3, 4:
				held = trimSome(t, g, held)
			case 0:
				g.h.tip = 0 // as in the next turn
			case 1:
				_ = g.h.Freeze(p.v)
			}
		}
		var roots []Value
		for _, p := range held {
			p.check(t, g.h)
			roots = append(roots, p.v)
		}
		if live := measure(g.h, roots...); live > g.h.ChargedBytes() {
			t.Errorf("%d bytes are live, but %d were charged", live, g.h.ChargedBytes())
		}
	})
}

// trimSome trims a heap that has only some of the vectors as roots. The others
// stand for those in a builtin's variables, and must come to no harm either.
func trimSome(t *testing.T, g gen, all []vectorPair) []vectorPair {
	var roots slotRoots
	var pairs []vectorPair
	for _, p := range all {
		if g.IntN(len(all)) < 4 {
			roots, pairs = append(roots, p.v), append(pairs, p)
		}
	}
	g.h.roots = roots
	before := g.h.LiveBytes()
	if after := g.h.Trim(before, before); after > before || after != g.h.LiveBytes() {
		t.Fatalf("%d bytes were trimmed to %d, and %d are live", before, after, g.h.LiveBytes())
	}
	g.h.roots = nil
	g.h.Charge(int(before)) // the old blocks stay too
	for i, p := range pairs {
		all = append(all, vectorPair{roots[i], p.want})
	}
	return all
}

type slotRoots []Value

func (r slotRoots) Trace(w *Walker) { w.VisitAll(r) }
func (slotRoots) Shed() bool        { return false }

// Whatever its history, a vector is billed for the items that it has, and little more.
func TestTrimLeavesOnlyWhatIsShown(t *testing.T) {
	const itemBytes = 1000
	forSeeds(t, 60, func(t *testing.T, g gen) {
		h, v := g.h, EmptyVector
		item := func() Value { return h.NewString(strings.Repeat("x", itemBytes-textHeaderSize)) }
		for range 40 {
			n := v.Len()
			switch g.IntN(6) {
			case 0:
				h.Conj(v, item())
				h.Prepend(item(), v)
			case 1:
				v = h.Slice(v, g.IntN(n/3+1), n-g.IntN(n/3+1))
			case 2:
				v = h.SetAt(v, g.IntN(n+1), item()).Shared()
			case 3:
				v = h.Prepend(item(), v).Shared()
			default:
				for range pick(g, 1, 20, 300) {
					v = h.Conj(v, item())
				}
			}
			roots := slotRoots{v}
			h.roots = roots
			live := h.Trim(h.LiveBytes(), 1<<40)
			h.roots = nil
			if most := int64(v.Len()*(itemBytes+3*Size) + 4000); live > most || !h.Equal(v, roots[0]) {
				t.Fatalf("%d items take %d bytes, or have changed", v.Len(), live)
			}
			v = pick(g, v, v, roots[0])
		}
	})
}

func TestTrimCutsAText(t *testing.T) {
	h := testHeap()
	text := h.NewString(strings.Repeat("abc", 10_000))
	roots := slotRoots{h.Substring(text, 1, 16_000), h.Substring(text, 500, 17_000).As(KindKeyword)}
	want := []string{show(roots[0]), show(roots[1])}
	h.roots = roots
	if live := h.Trim(h.LiveBytes(), 1<<40); live > 17_100 || show(roots[0]) != want[0] || show(roots[1]) != want[1] {
		t.Errorf("%d bytes are live, or a text has changed", live)
	}
}

func TestVectorHabitsAreCheap(t *testing.T) {
	const n = 5000
	for name, c := range map[string]struct {
		step  func(h *Heap, v Value) Value
		bytes int64
	}{
		"conj":  {func(h *Heap, v Value) Value { return h.Conj(v, Nil) }, 100},
		"rest":  {func(h *Heap, v Value) Value { return h.Slice(v, 1, v.Len()) }, 100},
		"queue": {func(h *Heap, v Value) Value { return h.Slice(h.Conj(v, Nil), 1, v.Len()+1) }, 200},
		"stack": {func(h *Heap, v Value) Value { return h.Slice(h.Conj(v, Nil), 0, v.Len()) }, 1600},
		"assoc": {func(h *Heap, v Value) Value { return h.SetAt(v.Shared(), 77, Nil) }, 1600},
		"cons":  {func(h *Heap, v Value) Value { return h.Prepend(Nil, v.Shared()) }, 100},
		"list":  {func(h *Heap, v Value) Value { return h.PopFirst(h.Prepend(Nil, v)) }, 30},
		"owned": {func(h *Heap, v Value) Value { return h.SetAt(v, 77, Nil) }, Size + 1}, // one flat copy in all
	} {
		h := testHeap()
		v := countTo(h, n).v
		before := h.ChargedBytes()
		for range n {
			v = c.step(h, v)
		}
		if each := (h.ChargedBytes() - before) / n; each > c.bytes {
			t.Errorf("%s costs %d bytes, want at most %d", name, each, c.bytes)
		}
	}
}

func TestShortSlicesLetGo(t *testing.T) {
	h := testHeap()
	flat := countTo(h, 1100).v
	tree := h.SetAt(flat, 5, Nil)
	for name, v := range map[string]Value{
		"flat": flat, "tree": tree,
		"tree with one child": h.Conj(h.Slice(tree, 0, 1000), Nil),
	} {
		if live := measure(h, h.Slice(v, 3, 5)); live > 100 {
			t.Errorf("two items of a %s keep %d bytes", name, live)
		}
	}
}

func TestBuilderAndSort(t *testing.T) {
	forSeeds(t, 20, func(t *testing.T, g gen) {
		b, _ := g.h.NewBuilder(pick(g, 0, 10, 1000))
		positions := countTo(g.h, g.IntN(300))
		var keys []int64
		for range positions.want {
			keys = append(keys, g.Int64N(20))
			b.Add(Int(keys[len(keys)-1]))
		}
		if err := g.h.SortByKeyOrder(b.Items(), positions.v.Flat()); err != nil {
			t.Fatal(err)
		}
		sorted, _ := b.Done()
		slices.SortStableFunc(positions.want, func(i, j int64) int { return int(keys[i] - keys[j]) })
		positions.check(t, g.h)
		vectorPair{sorted, slices.Sorted(slices.Values(keys))}.check(t, g.h)
		if len(g.h.Held) > 0 {
			t.Errorf("%d values are still held", len(g.h.Held))
		}
	})
}
