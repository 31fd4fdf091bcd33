package goval

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/big"
	"net/netip"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// public stands for lang.Value, whose methods must not be used to convert it.
type public value.Value

func (public) MarshalJSON() ([]byte, error) { return nil, errors.New("converted through JSON") }

func printed(t *testing.T, v value.Value) string {
	t.Helper()
	s, err := codec.Printed(value.ScratchHeap(), v, 1<<20)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func parsed(t *testing.T, text string) value.Value {
	t.Helper()
	v, err := codec.ParseJSON(value.ScratchHeap(), text, codec.ParseOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

type (
	base struct {
		ID   int `json:"id"`
		Name string
		Both int
	}
	Extra struct {
		Note string `json:"note,omitempty"`
		Both int
		Tag  int `json:"Name"`
	}
	order struct {
		base
		*Extra
		ID      string    `json:"id"`
		Skipped int       `json:"-"`
		Dash    int       `json:"-,"` //nolint:staticcheck // the odd tag is what is tested
		Count   int       `json:"count,string"`
		Label   *string   `json:",string"`
		Lines   []line    `json:"lines,omitempty"`
		When    time.Time `json:"when"`
		Any     any       `json:"any"`
		hidden  int
	}
	line struct {
		SKU   string  `json:"sku"`
		Price float32 `json:"price"`
		Level level   `json:"level"`
		Next  *line   `json:"next,omitempty"`
	}
	level  int
	broken struct{}
)

var errBroken = errors.New("out of ink")

func (l *level) MarshalText() ([]byte, error) { return fmt.Appendf(nil, "L%d", *l), nil }
func (broken) MarshalJSON() ([]byte, error)   { return nil, errBroken }

func TestAsJSONAgreesWithEncodingJSON(t *testing.T) {
	wide := map[string]int{}
	for i := range 200 {
		wide[fmt.Sprint("k", i)] = i
	}
	deep := any("end")
	for range 3 * watchDepth {
		deep = []any{map[string]any{"k": deep}}
	}
	shared := &line{SKU: "twice"}
	for i, x := range []any{
		nil, true, "é\r\n", "a\xff\xfeb", 7, int8(-3), uint16(9), uint64(math.MaxUint64), 2.5, float32(0.1),
		[]any(nil), []any{}, map[string]any(nil), map[string]any{}, (*int)(nil), []int(nil), struct{}{},
		[]byte("bytes"), []byte(nil), [2]byte{1, 2}, [][]string{{"a"}, nil},
		json.Number("12345678901234567890123"), json.Number(""), json.RawMessage(` {"a": [1.5]} `), json.RawMessage(nil),
		new(big.Int).Lsh(big.NewInt(-1), 100), (*big.Int)(nil), time.Unix(1e9, 5).UTC(), (*time.Time)(nil), time.Second,
		map[int]string{10: "a", 9: "b"}, map[netip.Addr]bool{netip.MustParseAddr("192.0.2.1"): true}, wide, deep,
		map[string]any{"bad\xff": 1, strings.Repeat("long", 100): 2},
		[]any{map[string]any{"a": 1, "b": 2}, map[string]any{"a": 3, "c": nil}, map[string]any{"b": 4, "a": 5}},
		order{hidden: 1}, line{Level: 2}, &line{Level: 2}, []*line{shared, shared},
		[]order{{}, {base: base{1, "n", 2}, Extra: &Extra{"note", 3, 4}, ID: "x", Count: 5, Label: new("l"),
			Lines: []line{{"a", 1.1, 1, &line{Price: 0.5}}}, When: time.Unix(0, 0).UTC(), Any: map[string]any{"k": 1}}},
	} {
		text, err := json.Marshal(x)
		if err != nil {
			t.Fatal(err)
		}
		h := value.ScratchHeap()
		got, err := AsJSON(h, x)
		if err != nil || !h.Equal(got, parsed(t, string(text))) || len(h.Held) > 0 {
			t.Errorf("%d: got %s, %v, %d held; want %s", i, printed(t, got), err, len(h.Held), text)
		}
	}
}

func TestValuesPassAsTheyAre(t *testing.T) {
	v := parsed(t, `[1]`)
	p := public(v)
	got, err := new(Inputs).Freeze(value.ScratchHeap(), nil, []any{p, &p, &struct{ V public }{p}, map[string]public{"V": p}})
	if err != nil {
		t.Fatal(err)
	}
	h := value.ScratchHeap()
	for i, x := range []value.Value{got.At(0), got.At(1), h.Vals(got.At(2)).At(0), h.Vals(got.At(3)).At(0)} {
		if !value.Identical(x, v) {
			t.Errorf("item %d was copied", i)
		}
	}
}

func TestNothingIsAliased(t *testing.T) {
	n, raw, items := new(big.Int).Lsh(big.NewInt(1), 70), json.RawMessage(`"abc"`), []any{1}
	v, err := new(Inputs).Freeze(value.ScratchHeap(), nil, []any{n, raw, items})
	n.Add(n, n)
	raw[1], items[0] = 'x', 2
	if got := printed(t, v); err != nil || got != `[1180591620717411303424 "abc" [1]]` {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	loopMap, loopSlice, loopLine := map[string]any{}, make([]any, 1), &line{}
	var loopAny, deep any
	loopMap["self"], loopSlice[0], loopLine.Next, loopAny = loopMap, loopSlice, loopLine, &loopAny
	for range meter.MaxDataDepth + 1 {
		deep = []any{deep}
	}
	for _, c := range []struct {
		x    any
		want string
	}{
		{map[string]any{"rows": []any{1, map[string]any{"on done": func() {}}}}, `func() cannot be converted to a value: at rows[1]["on done"]`},
		{order{Any: make(chan int)}, "chan int cannot be converted to a value: at any"},
		{complex(1, 2), "complex128"},
		{map[float64]int{1: 1}, "float64 cannot be a map key"},
		{map[string]int{"\xfe": 1, "\xff": 2}, "two keys"},
		{loopMap, "contains itself, through a Go map[string]interface {}: at self.self"},
		{loopSlice, "contains itself"}, {loopLine, "at next.next"}, {loopAny, "contains itself"},
		{deep, "nested more than 10000"},
		{[]any{broken{}}, "at [0]: out of ink"},
		{json.RawMessage(`[1,]`), "trailing comma"}, {json.Number(`"1"`), "not a number"},
		{new(big.Int).Lsh(big.NewInt(1), value.MaxIntBits), "bits"},
	} {
		h := value.ScratchHeap()
		_, err := FromGo(h, c.x)
		e, ok := errors.AsType[*fault.Error](err)
		if !ok || e.Reason != fault.InvalidData || !strings.Contains(e.Text(), c.want) || len(e.Text()) > 400 || len(h.Held) > 0 {
			t.Errorf("got %#v, want %s", err, c.want)
		}
	}
	if _, err := FromGo(value.ScratchHeap(), broken{}); !errors.Is(err, errBroken) {
		t.Errorf("the cause is lost: %v", err)
	}
}

func TestMetered(t *testing.T) {
	var tree any
	for range 60 {
		tree = []any{tree, tree}
	}
	for _, c := range []struct {
		x      any
		limits meter.Limits
		want   fault.Reason
	}{
		{tree, meter.Limits{HeapBytes: 1 << 20}, fault.MemoryExceeded},
		{tree, meter.Limits{Steps: 10_000}, fault.StepsExceeded},
		{strings.Repeat("x", 2000), meter.Limits{HeapBytes: 1000}, fault.MemoryExceeded},
		{make([]struct{}, 1<<40), meter.Limits{}, fault.MemoryExceeded},
	} {
		if _, err := FromGo(value.NewHeap(context.Background(), c.limits), c.x); err == nil || fault.From(err).Reason != c.want {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestRowsShareAShape(t *testing.T) {
	var rows []any
	for i := range 100 {
		rows = append(rows, map[string]any{"id": i, "at": map[string]any{"x": 1, "y": 2}}, line{})
	}
	h := value.ScratchHeap()
	v, err := FromGo(h, rows)
	if err != nil {
		t.Fatal(err)
	}
	for i := range v.Len() {
		if !value.Identical(h.Keys(v.At(i)), h.Keys(v.At(i%2))) {
			t.Fatalf("row %d has keys of its own", i)
		}
	}
}

func TestInputsAreShared(t *testing.T) {
	var in Inputs
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() {
			for i := range 200 {
				h, key := value.ScratchHeap(), fmt.Sprint("k", i%40)
				v, err := in.Freeze(h, nil, map[string]any{key: i, "z": 0})
				if got, _ := h.Get(v, value.FrozenKeyword(key)); err != nil || got.Int() != int64(i) {
					t.Errorf("got %s, %v", v.Brief(), err)
				}
			}
		})
	}
	wg.Wait()
}

func TestToGo(t *testing.T) {
	type row struct {
		ID    uint64 `json:"id"`
		Name  string
		When  time.Time
		Bytes []byte
		N     json.Number
		Raw   json.RawMessage
		Big   *big.Int
		Any   any
	}
	huge, _ := new(big.Int).SetString("123456789012345678901234567890", 10)
	for _, c := range []struct {
		json string
		want any
	}{
		{`true`, true}, {`"s"`, "s"}, {`3`, int64(3)}, {`3`, 3}, {`3`, 3.0}, {`2.5`, 2.5}, {`null`, []int(nil)},
		{`[9007199254740993, 1.0, {"k": [123456789012345678901234567890, null, "s"]}]`,
			[]any{int64(9007199254740993), 1.0, map[string]any{"k": []any{huge, nil, "s"}}}},
		{`{"id": 18446744073709551615, "name": "n", "when": "1970-01-01T00:00:01Z", "bytes": "YQ==", "n": 1.5,
		  "raw": [1], "big": 123456789012345678901234567890, "any": 4, "unknown": 0}`,
			row{math.MaxUint64, "n", time.Unix(1, 0).UTC(), []byte("a"), "1.5", json.RawMessage(`[1]`), huge, int64(4)}},
	} {
		out := reflect.New(reflect.TypeOf(c.want))
		if err := ToGo(parsed(t, c.json), out.Interface()); err != nil || !reflect.DeepEqual(out.Elem().Interface(), c.want) {
			t.Errorf("%s: got %#v, %v", c.json, out.Elem(), err)
		}
	}

	v := parsed(t, `{"v": [1, 2.0]}`)
	var whole public
	var part struct{ V public }
	if err := errors.Join(ToGo(v, &whole), ToGo(v, &part)); err != nil {
		t.Fatal(err)
	}
	if !value.Identical(value.Value(whole), v) || printed(t, value.Value(part.V)) != "[1 2.0]" {
		t.Errorf("got %s and %s", printed(t, value.Value(whole)), printed(t, value.Value(part.V)))
	}

	for want, err := range map[string]error{
		"pointer":     ToGo(v, part),
		"not nil":     ToGo(v, (*int)(nil)),
		"Go type int": ToGo(value.Float(1.5), new(int)),
		`at "/0"`:     ToGo(value.ScratchHeap().NewVector(value.Float(math.NaN())), new([]int)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func BenchmarkSmallInput(b *testing.B) {
	type request struct {
		User, Country, Channel string
		Amount                 int
		Risk                   float64
		Blocked                bool
	}
	var in Inputs
	freeze := func(h *value.Heap, x any) (value.Value, error) { return in.Freeze(h, nil, x) }
	asMap := map[string]any{"user": "u-481", "country": "NO", "amount": 250, "risk": 0.25, "blocked": false, "channel": "web"}
	for _, c := range []struct {
		name    string
		convert func(*value.Heap, any) (value.Value, error)
		x       any
	}{{"billed", FromGo, asMap}, {"map", freeze, asMap}, {"struct", freeze, &request{"u-481", "NO", "web", 250, 0.25, false}}} {
		b.Run(c.name, func(b *testing.B) {
			h := value.ScratchHeap()
			b.ReportAllocs()
			for b.Loop() {
				if _, err := c.convert(h, c.x); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
