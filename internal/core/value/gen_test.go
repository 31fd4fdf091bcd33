package value

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/meter"
)

func testHeap() *Heap { return NewHeap(context.Background(), meter.Limits{}) }

// forSeeds runs a property once for each seed, so that a failure names one.
func forSeeds(t *testing.T, n int, property func(t *testing.T, g gen)) {
	t.Helper()
	for seed := range uint64(n) {
		g := gen{rand.New(rand.NewPCG(seed, 1)), testHeap()}
		if !t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { property(t, g) }) {
			return
		}
	}
}

// A clash is an object whose hash is chosen to collide.
type clash int

func (clash) TypeName() string                       { return "clash" }
func (c clash) Print() (prefix, text, suffix string) { return "#clash", fmt.Sprint(int(c)), "" }
func (clash) Trace(w *Walker)                        { w.Add(8) }
func (c clash) Hash() uint64                         { return uint64(c % 2) }
func (c clash) Compare(other Object) (int, bool) {
	o, ok := other.(clash)
	return cmp.Compare(c, o), ok
}

type gen struct {
	*rand.Rand
	h *Heap
}

func pick[T any](g gen, choices ...T) T { return choices[g.IntN(len(choices))] }

// scalar draws from a small pool, so that equal and nearly equal ones meet.
func (g gen) scalar() Value {
	text := pick(g, "", "a", "ab", "a-b", "a_b", "é", "\uffff", "😀", strings.Repeat("long", 20), strings.Repeat("long", 20)+"!")
	switch g.IntN(8) {
	case 0:
		return pick(g, Nil, True, False)
	case 1:
		return Int(pick[int64](g, 0, 1, -1, 2, 1<<53, 1<<53+1, math.MaxInt64, math.MinInt64))
	case 2:
		return Float(pick(g, 0, 1, -1, 1.5, 1<<53, 1<<63, 1<<64, math.Inf(1), math.Inf(-1)))
	case 3:
		x := new(big.Int).Lsh(big.NewInt(pick[int64](g, 1, -1, 3)), pick[uint](g, 63, 64, 2000))
		_ = g.h.AdmitInt(x.BitLen())
		return BigInt(x)
	case 4:
		return FrozenString(text).As(pick(g, KindString, KindKeyword))
	case 5:
		return g.h.NewObject(clash(g.IntN(6)), 8)
	}
	return g.h.NewString(text).As(pick(g, KindString, KindKeyword, KindSymbol))
}

func (g gen) value(depth int) Value {
	if depth == 0 || g.IntN(3) == 0 {
		return g.scalar()
	}
	v := pick(g, EmptyVector, EmptyMap, EmptyWrittenMap, EmptySet)
	for range pick(g, 0, 1, 1, 2, 2, 3, 40/(depth*depth)) {
		if v.Is(KindVector) {
			v = g.h.Conj(v, g.value(depth-1))
		} else {
			v = g.h.Assoc(v, g.value(depth-1), g.value(depth-1))
		}
	}
	return v
}

// rebuild returns an equal value that has had another history: other order,
// windows, trees, and tries that have shrunk.
func (g gen) rebuild(v Value) Value {
	h := g.h
	switch v.Kind() {
	case KindString, KindKeyword, KindSymbol:
		longer := h.NewString("é" + v.Text())
		return h.Substring(longer, min(2, longer.Len()), longer.Len()).As(v.Kind())
	case KindVector:
		padding := pick(g, 0, 1, 33)
		out, _ := h.MakeVector(padding)
		for x := range h.All(v) {
			out = h.Conj(out, g.rebuild(x))
		}
		return h.Slice(out, padding, out.Len()).Like(pick(g, EmptyVector, EmptyList))
	case KindMap, KindSet:
		out := map[Kind]Value{KindMap: pick(g, EmptyMap, EmptyWrittenMap), KindSet: EmptySet}[v.Kind()]
		padding := pick(g, 0, 12)
		for i := range padding {
			out = h.Put(out, Int(int64(1000+i)), Nil)
		}
		keys, vals := h.Sorted(v)
		for _, i := range g.Perm(len(keys)) {
			out = h.Put(out, g.rebuild(keys[i]), g.rebuild(vals[i]))
		}
		for i := range padding {
			out = h.Delete(out, Int(int64(1000+i)))
		}
		return out.Shared()
	}
	return v
}

// show spells a value without the help of equality or order: the same keys get the same text.
func show(v Value) string {
	var parts []string
	switch v.Kind() {
	case KindVector:
		for i := range v.Len() {
			parts = append(parts, show(v.At(i)))
		}
	case KindMap, KindSet:
		for key, val := range testHeap().Unordered(v) {
			if v.isMap() {
				parts = append(parts, show(key)+"="+show(val))
			} else {
				parts = append(parts, show(key))
			}
		}
		slices.Sort(parts)
	case KindString, KindKeyword, KindSymbol:
		parts = []string{v.Text()}
	case KindBigInt:
		parts = []string{v.BigInt().Text(36)}
	case KindObject:
		_, text, _ := v.Object().Print()
		parts = []string{text}
	default:
		return v.Brief()
	}
	return v.TypeName() + "(" + strings.Join(parts, " ") + ")"
}

func measure(h *Heap, roots ...Value) int64 { return h.Measure(func(w *Walker) { w.VisitAll(roots) }) }
