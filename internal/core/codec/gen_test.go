package codec

import (
	"context"
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func testHeap() *value.Heap { return value.NewHeap(context.Background(), meter.Limits{}) }

type noRoots struct{}

func (noRoots) Trace(*value.Walker) {}
func (noRoots) Shed() bool          { return false }

// quotaHeap returns a heap that forgives garbage, as a program's does.
func quotaHeap(limits meter.Limits) *value.Heap {
	h := new(value.Heap)
	h.Start(context.Background(), limits, noRoots{})
	return h
}

func reasonOf(err error) fault.Reason {
	if err == nil {
		return ""
	}
	return fault.From(err).Reason
}

func mustParse(t testing.TB, text string) value.Value {
	t.Helper()
	v, err := ParseJSON(testHeap(), text, ParseOptions{})
	if err != nil {
		t.Fatalf("%.100s: %v", text, err)
	}
	return v
}

func mustPrint(t testing.TB, v value.Value) string {
	t.Helper()
	text, err := Printed(testHeap(), v, 1<<24)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func mapOf(pairs ...value.Value) value.Value {
	h, m := testHeap(), value.EmptyMap
	for i := 0; i < len(pairs); i += 2 {
		m = h.Assoc(m, pairs[i], pairs[i+1])
	}
	return m
}

func vectorOf(items ...value.Value) value.Value { return testHeap().NewVector(items...) }

// nest wraps 1 in n vectors, each holding the one before width times.
func nest(n, width int) value.Value {
	h, v := testHeap(), value.Int(1)
	for range n {
		v = h.NewVector([]value.Value{v, v}[:width]...)
	}
	return v
}

// A gen makes random data that JSON can hold, or with lisp set, that the Lisp reader can.
type gen struct {
	*rand.Rand
	h    *value.Heap
	lisp bool
}

func newGen(seed uint64) gen { return gen{Rand: rand.New(rand.NewPCG(seed, 2)), h: testHeap()} }

func pick[T any](g gen, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g gen) text() value.Value {
	var b strings.Builder
	for range pick(g, 0, 1, 2, 3, 9) {
		part := pick(g, "a", "b", "-", "seven..", `"`, `\`, "/", "\n", "\r", "\x00", "\x1f", "\x7f", "é", "\u2028", "\uFFFD", "😀")
		if g.IntN(400) == 0 {
			part = strings.Repeat(part, piece/len(part)+g.IntN(4))
		}
		b.WriteString(part)
	}
	return g.h.NewString(b.String())
}

func (g gen) scalar() value.Value {
	switch g.IntN(7) {
	case 0:
		return pick(g, value.Nil, value.True, value.False)
	case 1:
		return value.Int(int64(g.Uint64()) >> g.IntN(64))
	case 2:
		return value.BigInt(new(big.Int).Lsh(big.NewInt(g.Int64N(2000)-1000), g.UintN(200)))
	case 3:
		if g.lisp { // the printer keeps ten decimals
			return value.Float(float64(g.IntN(1e6)-5e5) / 1024)
		}
		return value.Float(float64(g.Int64()>>g.IntN(63)) / math.Pow10(g.IntN(20)))
	case 4:
		if g.lisp {
			return pick(g, value.FrozenKeyword("k"), value.FrozenKeyword("a.b/c-d?"), value.Float(math.Inf(-1)), value.Float(1e21))
		}
		return value.Float(math.Ldexp(g.Float64()-0.5, g.IntN(2090)-1070))
	}
	return g.text()
}

func (g gen) value(depth int) value.Value {
	if depth == 0 || g.IntN(4) == 0 {
		return g.scalar()
	}
	v := pick(g, value.EmptyVector, value.EmptyMap, value.EmptyMap)
	if g.lisp && g.IntN(4) == 0 {
		v = value.EmptySet
	}
	n := pick(g, 0, 1, 2, 3, 5)
	if g.IntN(20) == 0 {
		n, depth = pick(g, value.MaxShape, chunkSize-1, chunkSize, 3*chunkSize), min(depth, 2)
	}
	for range n {
		x := g.value(depth - 1)
		switch {
		case v.Is(value.KindVector):
			v = g.h.Conj(v, x)
		case g.lisp:
			v = g.h.Assoc(v, g.value(depth-1), x)
		case n > 5:
			v = g.h.Assoc(v, g.text(), x)
		default: // few keys, so that rows are often alike and often nearly so
			v = g.h.Assoc(v, value.FrozenString(pick(g, "a", "ab", "b", `"`, "")), x)
		}
	}
	return v
}
