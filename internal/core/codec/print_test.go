package codec

import (
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func TestPrintAndStr(t *testing.T) {
	h := testHeap()
	exception := h.NewObject(&value.Exception{Message: value.FrozenString("no"), Data: value.EmptyMap}, 0)
	for _, c := range []struct {
		v            value.Value
		printed, str string
	}{
		{value.Nil, "nil", ""},
		{value.Float(1000), "1000.0", "1000.0"},
		{value.Float(1e16), "1.0E16", "1.0e16"},
		{value.Float(-1.0 / 2048), "-4.8828125E-4", "-4.8828125e-4"},
		{value.Float(1e-11), "1.0E-11", "1.0e-11"},
		{value.Float(math.Copysign(0, -1)), "-0.0", "-0.0"},
		{value.Float(math.Inf(-1)), "##-Inf", "-Infinity"},
		{value.Float(math.NaN()), "##NaN", "NaN"},
		{value.FrozenString("é\"\\\b\x01"), `"é\"\\\b\u0001"`, "é\"\\\b\x01"},
		{value.FrozenString("a").As(value.KindSymbol), "'a", "a"},
		{mapOf(value.FrozenString("s"), value.EmptySet, value.FrozenKeyword("k"), vectorOf(value.Nil, value.True)), `{:k [nil true] "s" #{}}`, `{:k [nil true] "s" #{}}`},
		{exception, `#error["no" {}]`, "no"},
	} {
		b := value.TextBuilder{Heap: h}
		err := Str(h, &b, c.v)
		if str, _ := b.Done(); err != nil || str.Text() != c.str || mustPrint(t, c.v) != c.printed {
			t.Errorf("got %s and %s, want %s and %s", mustPrint(t, c.v), str.Text(), c.printed, c.str)
		}
	}
}

func TestPrintedFloatsReadBack(t *testing.T) {
	g := newGen(1)
	for range 3000 {
		f := math.Ldexp(float64(g.Int64()>>g.IntN(63))*pick(g, 1.0, -1), pick(g, -g.IntN(70), g.IntN(2000)-1100))
		text := string(appendPrintedFloat(nil, f))
		back, err := strconv.ParseFloat(text, 64)
		isPlain := f == 0 || 1e-3 <= math.Abs(f) && math.Abs(f) < 1e7
		if err != nil || back != f || !strings.Contains(text, ".") || strings.Contains(text, "E") == isPlain {
			t.Fatalf("%v prints as %s", f, text)
		}
	}
}

// dataOf evaluates a literal.
func dataOf(h *value.Heap, f syntax.Form) value.Value {
	v, ok := map[syntax.Kind]value.Value{syntax.Vector: value.EmptyVector, syntax.Map: value.EmptyMap, syntax.Set: value.EmptySet}[f.Kind]
	if !ok {
		return f.Value
	}
	for i, item := range f.Items {
		switch {
		case f.Kind == syntax.Vector:
			v = h.Conj(v, dataOf(h, item))
		case f.Kind == syntax.Set:
			v = h.Assoc(v, dataOf(h, item), value.Nil)
		case i%2 == 1:
			v = h.Assoc(v, dataOf(h, f.Items[i-1]), dataOf(h, item))
		}
	}
	return v
}

func TestPrintThenRead(t *testing.T) {
	for seed := range uint64(200) {
		g := newGen(seed)
		g.lisp = true
		v := g.value(3)
		text := mustPrint(t, v)
		forms, err := syntax.Read(g.h, &fault.Source{Text: text})
		if err != nil || len(forms) != 1 || !g.h.SameKey(dataOf(g.h, forms[0]), v) {
			t.Fatalf("seed %d: %.300s did not read back (%v)", seed, text, err)
		}
		if _, err := Printed(testHeap(), v, int64(len(text))); err != nil {
			t.Fatalf("seed %d: an exact fit was refused: %v", seed, err)
		}
		if _, err := Printed(testHeap(), v, int64(len(text)-1)); reasonOf(err) != fault.ResultTooLarge {
			t.Fatalf("seed %d: one byte too many gave %v", seed, err)
		}
	}
}

func TestPrintingIsBounded(t *testing.T) {
	huge := value.BigInt(new(big.Int).Lsh(big.NewInt(1), 500_000))
	for want, c := range map[fault.Reason]struct {
		v      value.Value
		limits meter.Limits
	}{
		fault.MemoryExceeded: {nest(60, 2), meter.Limits{HeapBytes: 100_000}},
		fault.DepthExceeded:  {nest(meter.MaxDataDepth+1, 1), meter.Limits{}},
		fault.StepsExceeded:  {huge, meter.Limits{Steps: 100_000}},
	} {
		h := quotaHeap(c.limits)
		if err := Print(h, &value.TextBuilder{Heap: h}, c.v); reasonOf(err) != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if _, err := Printed(quotaHeap(meter.Limits{HeapBytes: 100}), nest(60, 2), 10_000); reasonOf(err) != fault.ResultTooLarge {
		t.Errorf("the host's copy gave %v", err)
	}
}

func TestPreview(t *testing.T) {
	const note = " #<preview truncated: "
	ones := func(n int) string { return strings.TrimSpace(strings.Repeat("1 ", n)) }
	row := func(n int) value.Value { return mustParse(t, "["+strings.ReplaceAll(ones(n), " ", ",")+"]") }
	rows, wide := value.EmptyVector, value.EmptyMap
	for i := range int64(previewItems) {
		rows = testHeap().Conj(rows, row(previewItems))
		wide = testHeap().Assoc(testHeap().Assoc(wide, value.Int(100+i), value.Nil), value.Int(2+i), value.Nil)
	}
	for _, c := range []struct {
		v      value.Value
		ending string
	}{
		{row(16), "[" + ones(16) + "]"},
		{row(17), "[" + ones(16) + " ...]" + note + "items>"},
		{nest(4, 1), "[[[[1]]]]"},
		{nest(5, 1), "[[[[[...]]]]]" + note + "depth>"},
		{nest(60, 2), "[[...] [...]]]]]" + note + "depth>"},
		{rows, "1] ...]" + note + "output>"},
		{mapOf(value.FrozenKeyword("b"), value.Nil, value.FrozenString("a"), value.Nil), `{:b nil "a" nil}`},
		{mustParse(t, `{"z":1,"a":2}`), `{"z" 1 "a" 2}`},
		{wide, "16 nil 17 nil ...}" + note + "items>"},
		{value.FrozenString(strings.Repeat("e\u0301", 257)), `"` + strings.Repeat("e\u0301", 256) + `…"` + note + "string>"},
		{value.FrozenString("e" + strings.Repeat("\u0301", 1<<20)), "\u0301…\"" + note + "string>"},
	} {
		if got, err := Preview(testHeap(), c.v); err != nil || !strings.HasSuffix(got, c.ending) || len(got) > 10_000 {
			t.Errorf("got %.600s, %v; want it to end %s", got, err, c.ending)
		}
	}
}
