package canon

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

func TestJSON(t *testing.T) {
	for in, want := range map[string]string{
		` { "b" : [1, {"z":null,"a":true}], "a":{} , "":[]} `: `{"":[],"a":{},"b":[1,{"a":true,"z":null}]}`,
		`[10.10,0.10000000000000001]`:                         `[10.1,0.1]`,
		`123456789012345678901234567890`:                      `123456789012345678901234567890`,
		`[1.0,1e3,1E2,-0,-0.0,0.10,1e-999]`:                   `[1.0,1.0e3,100.0,0,-0.0,0.1,0.0]`,
		`"\u001f\/\u003c\u2028\u007f\n\u000a\\u"`:             "\"\\u001F/<\u2028\x7f\\n\\n\\\\u\"",
		`{"\ud83d\ude00":1,"\uffff":2}`:                       "{\"\uffff\":2,\"😀\":1}",
		`{"a!":1,"a":2,"A":"[","\n":"{"}`:                     `{"\n":"{","A":"[","a":2,"a!":1}`,
	} {
		if got, err := JSON([]byte(in)); err != nil || string(got) != want {
			t.Errorf("JSON(%s) = %s, %v; want %s", in, got, err, want)
		}
	}
}

func TestJSONRefuses(t *testing.T) {
	for _, in := range []string{
		``, `{"a":1,"\u0061":2}`, "\"\xff\"", `"\ud800"`, `1 2`, `{} x`, `[1,]`, `[1}`, `{"a"}`, `{1:2}`, `{"a":`, `[`, `]`, `1e999`,
		strings.Repeat("[", 1e6),
	} {
		if got, err := JSON([]byte(in)); err == nil {
			t.Errorf("JSON(%.20q) = %s, want an error", in, got)
		}
	}
}

func TestAppendFloat(t *testing.T) {
	for _, want := range strings.Fields(`0.0 -0.0 2.0 100.0 1.0e3 1.2e3 1230.0 1.2e4 1234.0 1234567.0 -1.5 0.5 0.0001 1.2e-4 0.00123
		1.0e-7 1.0e21 9007199254740991.0 9.007199254740992e15 123456780.0 5.0e-324 1.7976931348623157e308`) {
		f, _ := strconv.ParseFloat(want, 64)
		if got := string(AppendFloat(nil, f)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestFloatsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for i := range 40_000 {
		f := math.Float64frombits(r.Uint64() &^ (1 << 52))
		if i%2 == 0 {
			f = float64(r.Int64N(1<<r.IntN(60))) * math.Pow10(r.IntN(40)-20)
		}
		text := string(AppendFloat(nil, f))
		if back, err := strconv.ParseFloat(text, 64); err != nil || back != f || !strings.Contains(text, ".") {
			t.Fatalf("%v came out as %s", f, text)
		}
	}
}

func TestStringsReadBack(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		b := make([]byte, r.IntN(12))
		for i := range b {
			b[i] = byte(r.IntN(256))
		}
		var back string
		if err := json.Unmarshal(AppendString(nil, string(b)), &back); err != nil || back != string([]rune(string(b))) {
			t.Fatalf("%q read back as %q, %v", b, back, err)
		}
	}
}

func BenchmarkAppendFloat(b *testing.B) {
	buf := make([]byte, 0, 32)
	for b.Loop() {
		AppendFloat(buf, 1234.56)
	}
}

func BenchmarkAppendString(b *testing.B) {
	s := strings.Repeat("a line of plain text, then one \"quoted\"\n", 25)
	buf := make([]byte, 0, 2*len(s))
	b.SetBytes(int64(len(s)))
	for b.Loop() {
		AppendString(buf, s)
	}
}

func TestExact(t *testing.T) {
	const in, want = `[10.10,12345678901234567.890,9007199254740993.00,0.1000000000000000000]`, `[10.1,12345678901234567.89,9007199254740993.0,0.1]`
	if got, err := Exact([]byte(in)); err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
