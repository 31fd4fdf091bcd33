package stdlib

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// textCaller returns a function that calls a builtin, which must not call back.
func textCaller(tb testing.TB) func(name string, args ...value.Value) value.Value {
	tb.Helper()
	t := new(eval.Thread)
	t.Meter.Start(context.Background(), meter.Limits{}, nil)
	return func(name string, args ...value.Value) value.Value {
		v, err := Table().Lookup(name).Fn(t, args)
		if err != nil {
			tb.Fatalf("%s: %v", name, err)
		}
		t.Release(0)
		return v
	}
}

func frozenRegex(tb testing.TB, pattern string) value.Value {
	tb.Helper()
	return textCaller(tb)("re-pattern", value.FrozenString(pattern))
}

func TestTextSearchesAgreeWithTheLibrary(t *testing.T) {
	r, call, text := rand.New(rand.NewPCG(1, 1)), textCaller(t), value.FrozenString
	for round := range 300 {
		size := 1 + r.IntN(200)
		if round%50 == 0 {
			size += 5 * textWindow
		}
		hay := []byte(strings.Repeat("a", size))
		for range r.IntN(6) {
			hay[r.IntN(size)] = 'b'
		}
		hay[min(size-1, textWindow)] = 'c' // so that a needle lies across the edge of a window
		lo := max(0, min(size-1, textWindow)-r.IntN(60))
		s, needle := string(hay), string(hay[lo:lo+1+r.IntN(min(size-lo, 80))])+"b"[:r.IntN(2)]

		got := fmt.Sprint(call(".indexOf", text(s), text(needle)).Int(), call(".lastIndexOf", text(s), text(needle)).Int(),
			call("split", text(s), text(needle)).Len())
		if want := fmt.Sprint(strings.Index(s, needle), strings.LastIndex(s, needle), strings.Count(s, needle)+1); got != want {
			t.Fatalf("%q in %.300q: got %s, want %s", needle, s, got, want)
		}
		if call("replace", text(s), text(needle), text("<>")).Text() != strings.ReplaceAll(s, needle, "<>") {
			t.Fatalf("replacing %q in %.300q differs", needle, s)
		}
	}
}

// big.Rat rounds as format must: the shortest digits, with halves away from zero.
func TestFormatRoundsAsJavaDoes(t *testing.T) {
	r, call := rand.New(rand.NewPCG(2, 2)), textCaller(t)
	for range 3000 {
		x := []float64{
			float64(r.IntN(1e5)) / 1000, float64(r.IntN(1e4)) / 64, 1<<50 + float64(r.IntN(8))/4, 10 - r.Float64()/1e3,
			math.Ldexp(r.Float64(), r.IntN(2000)-1000),
		}[r.IntN(5)]
		exact, _ := new(big.Rat).SetString(fmt.Sprint(x))
		decimals := r.IntN(5) + r.IntN(2)*r.IntN(30)
		format := func(verb string) string {
			return call("format", value.FrozenString(fmt.Sprint("%.", decimals, verb)), value.Float(x)).Text()
		}
		if got, want := format("f"), exact.FloatString(decimals); got != want {
			t.Fatalf("%v to %d decimals: got %s, want %s", x, decimals, got, want)
		}
		mantissa, exponent, _ := strings.Cut(format("e"), "e")
		scale, _ := new(big.Rat).SetString("1e" + exponent)
		if want := exact.Quo(exact, scale).FloatString(decimals); mantissa != want || x != 0 && want[0] == '0' || len(want) > decimals+2 {
			t.Fatalf("%v to %d decimals: got %se%s, want the digits %s", x, decimals, mantissa, exponent, want)
		}
	}
}

func TestParseDoubleOfLongText(t *testing.T) {
	call, zeros := textCaller(t), strings.Repeat("0", 20_000)
	for text, want := range map[string]float64{
		zeros + "1.5":                     1.5,
		"-0." + zeros + "25e20001":        -2.5,
		"1" + zeros + "e-20000":           1,
		"1" + zeros:                       math.Inf(1),
		zeros + "." + zeros:               0,
		"9007199254740993." + zeros:       1 << 53, // a tie, to even
		"9007199254740993." + zeros + "1": 1<<53 + 2,
		"9007199254740993" + zeros + "1e-" + strconv.Itoa(len(zeros)+1): 1<<53 + 2,
	} {
		if got := call("parse-double", value.FrozenString(text)); !got.IsFloat() || got.Float() != want {
			t.Errorf("%.20s…%s: got %s, want %v", text, text[len(text)-10:], got.Brief(), want)
		}
	}
}

func TestUpperCaseExpandsToCapitals(t *testing.T) {
	expanded := 0
	for r := range rune(0x10000) {
		if several := expandUpper(r); several != "" {
			expanded++
			if len([]rune(several)) < 2 || strings.ContainsFunc(several, unicode.IsLower) {
				t.Errorf("%U becomes %q", r, several)
			}
		}
	}
	if expanded != 102 {
		t.Errorf("%d code points expand, and Unicode lists 102", expanded)
	}
}

func TestTextBuiltinsAllocateOnlyTheirResult(t *testing.T) {
	call, text := textCaller(t), value.FrozenString
	line := text("one two three four")
	for name, args := range map[string][]value.Value{
		"str":         {line, value.Int(12345), value.Float(1.5)},
		"join":        {text(", "), call("split", line, text(" "))},
		"format":      {text("%-6s|%,8d|%.2f|%e"), text("ab"), value.Int(12345), value.Float(1.126), value.Float(3)},
		"split":       {line, text(" ")},
		"upper-case":  {text("Straße")},
		"re-find":     {frozenRegex(t, `(t\w+) (\w+)`), line},
		"str/replace": {line, frozenRegex(t, `(\w)(\w+)`), text("$2$1")},
	} {
		if n := testing.AllocsPerRun(10, func() { call(name, args...) }); n != 1 {
			t.Errorf("%s makes %v allocations", name, n)
		}
	}
}

func BenchmarkText(b *testing.B) {
	call, text := textCaller(b), value.FrozenString
	prose := text(strings.Repeat("The quick brown fox jumps over the lazy dog ", 111) + "again")
	for _, c := range []struct {
		name string
		args []value.Value
	}{
		{"str", []value.Value{text("#"), value.Int(1234), text(" "), text("EU"), text(": "), text("3 x A-17 at 1250")}},
		{"format", []value.Value{text("%d x %s at %d"), value.Int(3), text("A-17"), value.Int(1250)}},
		{"format", []value.Value{text("%.2f"), value.Float(1234.5678)}},
		{"lower-case", []value.Value{text("Quick")}},
		{"split", []value.Value{prose, text(" ")}},
		{"split", []value.Value{prose, frozenRegex(b, `\s+`)}},
		{"re-seq", []value.Value{frozenRegex(b, `\w+`), prose}},
		{"join", []value.Value{text(" "), call("split", prose, text(" "))}},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				call(c.name, c.args...)
			}
		})
	}
}
