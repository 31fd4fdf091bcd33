package syntax

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func readWithin(limits meter.Limits, text string) ([]Form, *fault.Error) {
	forms, err := Read(value.NewHeap(context.Background(), limits), &fault.Source{Text: text})
	e, _ := errors.AsType[*fault.Error](err)
	return forms, e
}

func read(text string) ([]Form, *fault.Error) { return readWithin(meter.Limits{}, text) }

// readable maps sources to how they print.
var readable = map[string]string{
	"":                                "",
	"\ufeff(a,b) ; c\r\n\u00a0d":      "(a b)\nd",
	"010 +5 -0xff 12N":                "10\n5\n-255\n12",
	"[1. 1.5M 1/2 2e-3 -0.0 1e300]":   "[1.0 1.5M 0.5 0.002 -0.0 1e+300]",
	"[##Inf ##-Inf ##NaN]":            "[##Inf ##-Inf ##NaN]",
	"-9223372036854775809":            "-9223372036854775809",
	`["\d" "\u00e9\ud83d\ude00\n"]`:   `["\\d" "é😀\n"]`,
	"\"a\r\nb\"":                      `"a\nb"`,
	`[\a \λ \space \u0041 \( \"]`:     `["a" "λ" " " "A" "(" "\""]`,
	`[a' é/b - +a .m :1 :a.b/c nil]`:  `[a' é/b - +a .m :1 :a.b/c nil]`,
	`{:a #{1} "b" #"\d\"" () #(f %)}`: `{:a #{1} "b" #"\d\"" () #(f %)}`,
	`[(quote a) ' (b) #' c]`:          `['a '(b) #'c]`,
	`[1 #_2 #_#_3 4 ^:m ^{:a 1} x]`:   `[1 x]`,
}

func TestRead(t *testing.T) {
	for source, want := range readable {
		if forms, err := read(source); err != nil || Print(forms) != want {
			t.Errorf("%q: got %q (%v), want %q", source, Print(forms), err, want)
		}
	}
}

var unreadable = []struct {
	source, place, says string
	incomplete          bool
}{
	{"(a [b", "1:4", "an unclosed [", true},
	{"(defn f []\n  (g 1\n(defn h [] (i))", "2:3", "an unclosed (", true},
	{"(a \"b", "1:4", "inside a string", true},
	{`#"a\"`, "1:2", "inside a regex", true},
	{"'", "1:1", "prefix", true},
	{`\`, "1:1", "a character", true},
	{"(é [b)", "1:6", "[ opens at line 1, column 4", false},
	{"a\r\n)", "2:1", "closes nothing", false},
	{"[#_]", "1:4", "a form must follow", false},
	{"{:a}", "1:1", "a key without a value", false},
	{`{"a": 1}`, "1:5", "no colons", false},
	{":a:b", "1:3", "cannot hold a colon", false},
	{"[a:b]", "1:3", "a name cannot hold a colon", false},
	{"(|| a b)", "1:2", "(or a b)", false},
	{"1_000", "1:1", "written as 1000", false},
	{"::a/b", "1:1", "one colon", false},
	{"#(#())", "1:3", "(fn [x]", false},
	{"`a", "1:1", "no macros", false},
	{`#inst "2020"`, "1:1", "Instant/parse", false},
	{"# note", "1:1", "a comment starts with ;", false},
	{"“a”", "1:1", "straight double quotes", false},
	{"12ab", "1:1", "not a number", false},
	{"1e999", "1:1", "too large", false},
	{"1/0", "1:1", "divides by zero", false},
	{strings.Repeat("9", maxDigits+1), "1:1", "at most 100 digits", false},
	{`"a\ud83d"`, "1:3", "surrogate", false},
	{`\ab`, "1:1", "not a character", false},
	{"##inf", "1:1", "Inf, -Inf or NaN", false},
	{"a \xff", "1:3", "UTF-8", false},
}

func TestUnreadable(t *testing.T) {
	for _, c := range unreadable {
		_, err := read(c.source)
		if err == nil {
			t.Errorf("%q was read", c.source)
		} else if err.Reason != fault.ParseError || err.Place.String() != c.place ||
			!strings.Contains(err.Message+err.Hint, c.says) || Incomplete(err) != c.incomplete {
			t.Errorf("%q: want %+v, got %s", c.source, c, err.Explain(true))
		}
	}
}

func TestOnlyPrivateSurvivesOfMetadata(t *testing.T) {
	forms, err := read(`^:private a ^{:private true} b ^:const ^:private c ^{:private false} d ^String e`)
	var private []bool
	for _, f := range forms {
		private = append(private, f.Private)
	}
	if err != nil || !slices.Equal(private, []bool{true, true, true, false, false}) {
		t.Errorf("got %v, %v", private, err)
	}
}

func TestReadingIsBounded(t *testing.T) {
	const deep = meter.MaxSourceDepth
	if _, err := read(strings.Repeat("[", deep) + strings.Repeat("]", deep)); err != nil {
		t.Errorf("the deepest source allowed: %v", err)
	}
	for _, opening := range []string{"[", "'", "#_", "^a ", "#'", "#{"} {
		if _, err := read(strings.Repeat(opening, deep+1) + "a"); err == nil || err.Reason != fault.DepthExceeded {
			t.Errorf("a chain of %s: %v", opening, err)
		}
	}
	for want, limits := range map[fault.Reason]meter.Limits{fault.StepsExceeded: {Steps: 5000}, fault.MemoryExceeded: {HeapBytes: 50_000}} {
		if _, err := readWithin(limits, strings.Repeat("a ", 10_000)); err == nil || err.Reason != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// FuzzRead checks that any bytes give an error with a place, or forms that print and read back the same.
func FuzzRead(f *testing.F) {
	for source := range readable {
		f.Add(source)
	}
	for _, c := range unreadable {
		f.Add(c.source)
	}
	f.Fuzz(func(t *testing.T, source string) {
		forms, err := read(source)
		if err != nil {
			if err.Place.Source == nil || err.Place.Offset > len(source) || !strings.Contains(err.Explain(true), "^") {
				t.Fatalf("no place for %v", err)
			}
			return
		}
		checkSpans(t, forms, 0, int32(len(source)))
		again, err := read(Print(forms))
		if err != nil || outline(again) != outline(forms) {
			t.Fatalf("%q reads as %s (%v), not %s", Print(forms), outline(again), err, outline(forms))
		}
	})
}

func checkSpans(t *testing.T, forms []Form, from, to int32) {
	for _, f := range forms {
		if f.Start < from || f.End < f.Start || f.End > to {
			t.Fatalf("%s spans %d to %d, outside %d to %d", Print([]Form{f}), f.Start, f.End, from, to)
		}
		checkSpans(t, f.Items, f.Start, f.End)
		from = f.End
	}
}

// outline describes forms without the help of Print.
func outline(forms []Form) string {
	var b strings.Builder
	for _, f := range forms {
		var content any = f.Value.Brief()
		switch v := f.Value; {
		case v.IsName():
			content = v.Text()
		case v.IsFloat():
			content = v.Float()
		case v.Is(value.KindBigInt):
			content = v.BigInt().String()
		}
		fmt.Fprintf(&b, "(%d %s %#v %s)", f.Kind, f.Value.TypeName(), content, outline(f.Items))
	}
	return b.String()
}
