package codec

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// sameAsGo compares v with what encoding/json decoded, using json.Number.
func sameAsGo(v value.Value, x any) bool {
	switch x := x.(type) {
	case bool:
		return value.Identical(v, value.Bool(x))
	case string:
		return v.Is(value.KindString) && v.Text() == x && v.IsPlain() == value.FrozenString(x).IsPlain()
	case json.Number:
		if n, ok := new(big.Int).SetString(string(x), 10); ok {
			return testHeap().SameKey(v, value.BigInt(n))
		}
		f, _ := x.Float64()
		return value.Identical(v, value.Float(f))
	case []any:
		same := v.Is(value.KindVector) && v.Len() == len(x)
		for i := 0; same && i < len(x); i++ {
			same = sameAsGo(v.At(i), x[i])
		}
		return same
	case map[string]any:
		if !v.Is(value.KindMap) || v.Len() != len(x) {
			return false
		}
		for key, want := range x {
			if got, ok := testHeap().Lookup(v, value.FrozenString(key)); !ok || !sameAsGo(got, want) {
				return false
			}
		}
		return true
	}
	return v.IsNil()
}

// checkAgainstGo reads any bytes. We refuse a few things that encoding/json lets through.
func checkAgainstGo(t *testing.T, text []byte) {
	t.Helper()
	h := testHeap()
	v, err := ParseJSON(h, string(text), ParseOptions{Strict: true, MaxDepth: 500})
	if len(h.Held) > 0 {
		t.Fatalf("%q: %d values are still held", text, len(h.Held))
	}
	valid := json.Valid(text) && utf8.Valid(text)
	if bad, ok := errors.AsType[*SyntaxError](err); ok {
		stricter := bad.Kind != Malformed || strings.Contains(bad.Message, "surrogate") || strings.Contains(bad.Message, "too ")
		if valid && !stricter || bad.Offset > len(text) || bad.Message == "" {
			t.Fatalf("%q: %+v", text, *bad)
		}
		return
	}
	if reasonOf(err) == fault.MemoryExceeded && len(text) > value.MaxIntBits/4 {
		return
	}
	var want any
	dec := json.NewDecoder(bytes.NewReader(text))
	dec.UseNumber()
	if err != nil || !valid || dec.Decode(&want) != nil || !sameAsGo(v, want) {
		t.Fatalf("%q: got %s, %v", text, mustPrint(t, v), err)
	}
	if live := h.Measure(func(w *value.Walker) { w.Visit(v) }); live > h.ChargedBytes() {
		t.Fatalf("%q: %d bytes are live, but %d were charged", text, live, h.ChargedBytes())
	}
}

func FuzzParseJSON(f *testing.F) {
	for _, seed := range []string{
		`[{"a":1,"b":[true,null]},{"a":-2.5e-3,"b":{}},{"a":0},{"b":"","a":false}]`, ` {"k" : "\u00e9\ud83d\ude00\n\/é"} `,
		`{"a":1,"\u0061":2}`, `[0,-0,-0.0,0.1,123456789012345.6,9223372036854775807,-9223372036854775809,1E+2,1e999]`, "\"\xff\"",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(checkAgainstGo)
}

func TestJSONRoundTrips(t *testing.T) {
	for seed := range uint64(300) {
		g := newGen(seed)
		v := g.value(4)
		text, err := AppendJSON(g.h, nil, v, Reply, 1<<24)
		generated, err2 := GenerateJSON(g.h, v)
		if err != nil || err2 != nil || generated.Text() != string(text) || !g.h.SameKey(mustParse(t, string(text)), v) {
			t.Fatalf("seed %d: %.300s (%v, %v)", seed, text, err, err2)
		}
		if _, err := AppendJSON(g.h, []byte("x"), v, ToolArguments, int64(len(text))); err != nil {
			t.Fatalf("seed %d: an exact fit was refused: %v", seed, err)
		}
		if kept, err := AppendJSON(g.h, []byte("x"), v, ToolArguments, int64(len(text)-1)); !errors.Is(err, ErrTooLarge) || string(kept) != "x" {
			t.Fatalf("seed %d: one byte too many gave %v", seed, err)
		}
		var indented, escaped bytes.Buffer
		if err := json.Indent(&indented, text, "\r", "\t "); err != nil {
			t.Fatal(err)
		}
		json.HTMLEscape(&escaped, indented.Bytes())
		checkAgainstGo(t, escaped.Bytes())
		for range 5 {
			damaged := bytes.Clone(text)
			damaged[g.IntN(len(text))] = pick(g, []byte("\"\\,:[]{} 0-.eu\x00\x80\xff")...)
			checkAgainstGo(t, damaged[:pick(g, len(text), len(text), g.IntN(len(text)))])
		}
	}
}

func TestSyntaxErrors(t *testing.T) {
	for _, c := range []struct {
		text, says string
		offset     int
	}{
		{" ", "empty", 1}, {`{"a": [1`, "ends too soon: expected a comma or ]", 8},
		{"[1,\n]", "trailing comma", 2}, {`{"a":1, }`, "trailing comma", 6},
		{"{// note\n}", "no comments", 1}, {"[1 /* x */]", "no comments", 3},
		{"{'a':1}", "double quotes", 1}, {"[“a”]", "straight double quotes", 1}, {"{a:1}", "a key in double quotes", 1},
		{"[paid]", "text needs double quotes", 1}, {"[True]", "true, false and null", 1}, {"-Infinity", "NaN or Infinity", 0},
		{"\xff\xfe{\x00", "UTF-16", 0}, {"{\x00}\x00", "UTF-16", 0}, {"\x00{\x00}", "UTF-16", 0},
		{"\uFEFF{}", "byte order mark", 0}, {"[\u00a01]", "invisible", 1}, {"```json", "code fence", 0},
		{"\"caf\xe9\"", "UTF-8", 4}, {`{"a" 1}`, "colon", 5}, {`{"a":1 "b":2}`, "a comma or }", 7},
		{"{}\n{}", "second JSON value", 3}, {"1 2", "nothing more", 2},
		{"007", "leading zero", 0}, {".5", "starts with a digit", 0}, {"1.", "after its point", 2}, {"1e+", "exponent", 3},
		{"1e999", "too large", 0}, {"0." + strings.Repeat("1", maxNumber), "too many digits", 0},
		{`["abc`, "not closed", 1}, {"\"a\nb\"", `line break as \n`, 2}, {"\"\t\"", "control character", 1},
		{`"C:\dir"`, "unknown escape", 3}, {`"C:\users"`, "four hexadecimal", 3}, {`"\ud83d"`, "surrogate", 1},
	} {
		_, err := ParseJSON(testHeap(), c.text, ParseOptions{})
		if e, ok := errors.AsType[*SyntaxError](err); !ok || !strings.Contains(e.Message, c.says) || e.Offset != c.offset {
			t.Errorf("%.40q: got %#v, want %q at %d", c.text, err, c.says, c.offset)
		}
	}
}

func TestParseOptions(t *testing.T) {
	var wide strings.Builder
	for i := range 2 * value.MaxShape {
		fmt.Fprintf(&wide, `"k%d":%d,`, i, i)
	}
	for _, c := range []struct {
		text string
		o    ParseOptions
		want SyntaxError
	}{
		{"{\"a/b\": [0,\n {\"é\":1, \"\\u00e9\":2}]}", ParseOptions{Strict: true},
			SyntaxError{Kind: RepeatedKey, Offset: 22, Line: 2, Column: 10, Pointer: "/a~1b/1"}},
		{"[{" + wide.String() + "\n\"k3\":0}]", ParseOptions{Strict: true},
			SyntaxError{Kind: RepeatedKey, Offset: wide.Len() + 3, Line: 2, Column: 1, Pointer: "/0"}},
		{`[[1],[{}]]`, ParseOptions{MaxDepth: 2}, SyntaxError{Kind: TooDeep, Offset: 6, Line: 1, Column: 7, Pointer: "/1/0"}},
		{`[1,{"a":2}]`, ParseOptions{MaxNodes: 3}, SyntaxError{Kind: TooManyNodes, Offset: 8, Line: 1, Column: 9, Pointer: "/1/a"}},
	} {
		_, err := ParseJSON(testHeap(), c.text, c.o)
		e, ok := errors.AsType[*SyntaxError](err)
		if ok {
			c.want.Message = e.Message
		}
		if !ok || *e != c.want {
			t.Errorf("%.40q: got %#v", c.text, err)
		}
	}
	v, err := ParseJSON(testHeap(), `[{"a":1,"b":2,"a":3}]`, ParseOptions{Keywords: true, MaxDepth: 2, MaxNodes: 5})
	if got := mustPrint(t, v); err != nil || got != `[{:a 3 :b 2}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestParseLines(t *testing.T) {
	v, err := ParseJSONLines(testHeap(), "{\"a\":1}\r\n \n{\"a\":[2\n]}\n\x00\n{\"a\":3}", ParseOptions{})
	if got := mustPrint(t, v); err != nil || got != `[{"a" 1} nil nil nil {"a" 3}]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRowsShareShapes(t *testing.T) {
	h := testHeap()
	rows := mustParse(t, "["+strings.Repeat(`{"id":1,"to":{"x":1},"by":{"y":2}}, {"id":2},`, 50)+"0]")
	for i := range rows.Len() - 1 {
		row, like := rows.At(i), rows.At(i%2)
		if !value.Identical(h.Keys(row), h.Keys(like)) || i%2 == 0 && !value.Identical(h.Keys(h.Vals(row).At(0)), h.Keys(h.Vals(like).At(0))) {
			t.Fatalf("row %d has keys of its own", i)
		}
	}
}

func TestParsesShareShapes(t *testing.T) {
	h := testHeap()
	parse := func(text string, keywords bool, want string) value.Value {
		v, err := ParseJSONOrNil(h, text, ParseOptions{Keywords: keywords})
		if got := mustPrint(t, v); err != nil || got != want {
			t.Fatalf("%s gave %s, %v; want %s", text, got, err, want)
		}
		return v
	}
	first := parse(`{"a":1,"b":2}`, false, `{"a" 1 "b" 2}`)
	parse(`{"a":1,"c":`, false, `nil`)
	if next := parse(` {"a": 3, "b": 4}`, false, `{"a" 3 "b" 4}`); !value.Identical(h.Keys(first), h.Keys(next)) {
		t.Error("the second row has keys of its own")
	}
	parse(`{"a":1,"b":2,"a":5}`, false, `{"a" 5 "b" 2}`)
	parse(`{"a":1}`, false, `{"a" 1}`)
	parse(`{"a":1}`, true, `{:a 1}`)
}

func TestHugeIntegers(t *testing.T) {
	g, largest := newGen(1), new(big.Int).Lsh(big.NewInt(1), value.MaxIntBits)
	for _, n := range []int{19, 2000, 2001, 4003, 30_000} {
		var b strings.Builder
		for b.WriteString("-9"); b.Len() <= n; {
			b.WriteString(pick(g, "0", "0000", "1", "7"))
		}
		checkAgainstGo(t, []byte(b.String()))
	}
	if _, err := ParseJSON(testHeap(), largest.String(), ParseOptions{}); reasonOf(err) != fault.MemoryExceeded {
		t.Errorf("one bit too many gave %v", err)
	}
	largest.Sub(largest, big.NewInt(1))
	if mustParse(t, largest.String()).BigInt().Cmp(largest) != 0 {
		t.Error("the largest integer was misread")
	}
}

func TestParsingIsMetered(t *testing.T) {
	const n = 200_000
	few, small := meter.Limits{Steps: 1000}, meter.Limits{HeapBytes: 100_000}
	for _, c := range []struct {
		text   string
		limits meter.Limits
		want   fault.Reason
	}{
		{strings.Repeat("[", n), meter.Limits{}, fault.DepthExceeded},
		{strings.Repeat(`{"a":`, n), meter.Limits{}, fault.DepthExceeded},
		{strings.Repeat(" ", n), few, fault.StepsExceeded},
		{`"` + strings.Repeat("a", n), few, fault.StepsExceeded},
		{strings.Repeat("7", n), few, fault.StepsExceeded},
		{strings.Repeat("7", 10*n), meter.Limits{}, fault.MemoryExceeded},
		{"[" + strings.Repeat("1,", n), small, fault.MemoryExceeded},
		{strings.Repeat(`["`+strings.Repeat("a", 1000)+`",`, 200), small, fault.MemoryExceeded},
		{"[" + strings.Repeat("1,", 3000) + "1]", small, ""},
	} {
		if _, err := ParseJSON(quotaHeap(c.limits), c.text, ParseOptions{}); reasonOf(err) != c.want {
			t.Errorf("%.20q: got %v, want %s", c.text, err, c.want)
		}
	}
}

// Whichever step or byte is the last, the answer is right or the limit is reported.
func TestEveryLimitEndsCleanly(t *testing.T) {
	for seed := range uint64(400) {
		g := newGen(seed)
		v := g.value(3)
		text, _ := AppendJSON(g.h, nil, v, Reply, 1<<24)
		limits := pick(g, meter.Limits{Steps: 1 + g.Int64N(int64(len(text)))}, meter.Limits{HeapBytes: 1 + g.Int64N(int64(8*len(text)))})
		got, err := ParseJSON(quotaHeap(limits), string(text), ParseOptions{})
		generated, err2 := GenerateJSON(quotaHeap(limits), v)
		printed, err3 := Printed(quotaHeap(limits), v, 1<<24)
		_, err4 := Preview(quotaHeap(limits), v)
		if err == nil && !g.h.SameKey(got, v) || err2 == nil && generated.Text() != string(text) || err3 == nil && printed != mustPrint(t, v) {
			t.Fatalf("seed %d: a wrong answer", seed)
		}
		for _, err := range []error{err, err2, err3, err4} {
			if reasonOf(err) == fault.Internal {
				t.Fatalf("seed %d: %v", seed, err)
			}
		}
	}
}
