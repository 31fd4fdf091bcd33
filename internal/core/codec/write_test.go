package codec

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/javatime"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

func TestForms(t *testing.T) {
	h, key, str, one := testHeap(), value.FrozenKeyword, value.FrozenString, value.Int(1)
	program := h.NewObject(&eval.Program{Source: "(inc 1)"}, 0)
	digest := `{"byte_size":7,"digest":"` + canon.Sum([]byte("(inc 1)")) + `","program?":true}`
	set, date := h.Assoc(value.EmptySet, one, value.Nil), h.NewObject(javatime.Time{Class: javatime.Instant}, 0)
	written := mustParse(t, `{"z-z":1,"a":2}`)
	const (
		collision = ": two keys of a map have the same name in JSON"
		noForm    = " has no JSON form"
	)
	for _, c := range []struct {
		v    value.Value
		form Form
		want string
	}{
		{mapOf(key("b"), key("x-y"), str("a"), set, value.Int(10), date, value.Int(9), one), Reply, `{"10":"1970-01-01T00:00:00Z","9":1,"a":[1],"b":"x-y"}`},
		{mapOf(key("a-b"), key("x-y"), key("aZ"), mapOf(str("c-d"), one, value.Int(-1), one)), ToolArguments, `{"aZ":{"-1":1,"c-d":1},"a_b":"x-y"}`},
		{h.Assoc(h.Assoc(written, key("a-b"), one), value.Int(0), one), ToolArguments, `{"z-z":1,"a":2,"a_b":1,"0":1}`},
		{h.Assoc(written, key("a"), one), Reply, collision},
		{program, Result, digest},
		{program, Reply, ": a value of type program" + noForm},
		{mapOf(key("a"), one, str("a"), one), Reply, collision},
		{vectorOf(mapOf(key("a-b"), one, key("a_b"), one)), ToolArguments, "/0" + collision},
		{mapOf(value.Int(7), one, str("7"), one), plain, collision},
		{mapOf(key("a/b"), vectorOf(one, value.Float(math.NaN()))), Result, "/a~1b/1: a value of type non-finite float" + noForm},
		{mapOf(value.Float(1.5), one), Reply, ": a map key of type float" + noForm},
		{key("k").As(value.KindSymbol), Result, ": a value of type symbol" + noForm},
		{key("k"), plain, `"k"`},
		{set, plain, ": a value of type set" + noForm},
		{date, plain, `"1970-01-01T00:00:00Z"`},
	} {
		text, err := AppendJSON(h, nil, c.v, c.form, 1000)
		if bad, ok := errors.AsType[*FormError](err); ok {
			text = []byte(bad.Pointer() + ": " + bad.Error())
		}
		if string(text) != c.want || h.Err() != nil {
			t.Errorf("%s: got %s, %v; want %s", mustPrint(t, c.v), text, err, c.want)
		}
	}
}

func TestWritingIsBounded(t *testing.T) {
	h := testHeap()
	if _, err := AppendJSON(h, nil, nest(60, 2), Reply, 10_000); !errors.Is(err, ErrTooLarge) || h.Err() != nil {
		t.Errorf("a shared tree gave %v", err)
	}
	// The long key is renamed at every level, before any level has written it.
	long, chain := value.FrozenKeyword(strings.Repeat("z-", 2000)), value.Nil
	for range 1000 {
		chain = mapOf(value.FrozenKeyword("a"), chain, long, value.Nil)
	}
	h = testHeap()
	if _, err := AppendJSON(h, nil, chain, ToolArguments, 10_000); !errors.Is(err, ErrTooLarge) || h.Steps() > 2000 {
		t.Errorf("pending keys gave %v after %d steps", err, h.Steps())
	}
	if _, err := GenerateJSON(quotaHeap(meter.Limits{HeapBytes: 100_000}), nest(60, 2)); reasonOf(err) != fault.MemoryExceeded {
		t.Errorf("a shared tree gave %v", err)
	}
	if _, err := GenerateJSON(testHeap(), nest(meter.MaxDataDepth+1, 1)); reasonOf(err) != fault.DepthExceeded {
		t.Errorf("a deep chain gave %v", err)
	}
}

func TestCanonicalTextIgnoresWrittenOrder(t *testing.T) {
	const text = `{"z":[{"é":1,"b":2,"a":{}}],"a":{"a":1,"b":2}}`
	want, _ := canon.JSON([]byte(text))
	asWritten, _ := AppendJSON(testHeap(), nil, mustParse(t, text), Result, 100)
	if got, err := AppendCanonical(testHeap(), nil, mustParse(t, text), Result, 100); string(got) != string(want) || string(asWritten) != text {
		t.Errorf("got %s and %s, %v", got, asWritten, err)
	}
}
