package lang_test

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

func evaluate(t *testing.T, source string) (lang.Value, *lang.Error) {
	session := vm.NewSession(vm.WithLimits(vm.Limits{Timeout: time.Minute, ResultBytes: 1 << 30}))
	result, err := session.Eval(t.Context(), source, lang.Value{})
	return result.Value, lang.ErrorOf(err)
}

func valueOf(t *testing.T, source string) lang.Value {
	t.Helper()
	v, err := evaluate(t, source)
	if err != nil {
		t.Fatalf("%s: %v", source, err)
	}
	return v
}

// answered names the accessors that have an answer for v.
func answered(v lang.Value) string {
	_, isInt := v.Int64()
	_, isNumber := v.Float64()
	_, isText := v.Text()
	_, hasKey := v.Get("a")
	hasEntries := false
	for range v.Entries() {
		hasEntries = true
		break
	}
	var names []string
	for name, ok := range map[string]bool{
		"Int64": isInt, "BigInt": v.BigInt() != nil, "Float64": isNumber, "Text": isText, "Len": v.Len() > 0,
		"Get": hasKey, "Items": len(slices.Collect(v.Items())) > 0, "Entries": hasEntries,
	} {
		if ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return strings.Join(names, " ")
}

func TestEveryAccessorTakesEveryKind(t *testing.T) {
	for _, c := range []struct {
		source        string
		kind          lang.Kind
		json, answers string
	}{
		{`nil`, lang.Nil, `null`, ""},
		{`false`, lang.Boolean, `false`, ""},
		{`0`, lang.Integer, `0`, "BigInt Float64 Int64"},
		{`9223372036854775808`, lang.Integer, `9223372036854775808`, "BigInt Float64"},
		{`2.0`, lang.Float, `2.0`, "Float64"},
		{`##NaN`, lang.Float, ``, "Float64"},
		{`"a"`, lang.String, `"a"`, "Text"},
		{`:a`, lang.Keyword, `"a"`, "Text"},
		{`'a`, lang.Symbol, ``, "Text"},
		{`[:a]`, lang.Vector, `["a"]`, "Items Len"},
		{`#{:a}`, lang.Set, `["a"]`, "Items Len"},
		{`{:a nil :b 1}`, lang.Map, `{"a":null,"b":1}`, "Entries Get Len"},
		{`#"a"`, lang.Other, ``, ""},
	} {
		v := valueOf(t, c.source)
		text, _ := json.Marshal(v)
		if v.Kind() != c.kind || v.String() != c.source || string(text) != c.json || answered(v) != c.answers {
			t.Errorf("want %v, got {%s %s %s %s}", c, v, v.Kind(), text, answered(v))
		}
		if v.Truthy() == (c.source == "nil" || c.source == "false") {
			t.Errorf("%s has the wrong truth", c.source)
		}
	}
}

func TestBigIntIsACopy(t *testing.T) {
	const source = "18446744073709551616"
	v := valueOf(t, source)
	v.BigInt().SetInt64(1)
	if v.String() != source {
		t.Errorf("the value became %s", v)
	}
}

func TestStringOfAHugeValueIsAPreview(t *testing.T) {
	text := valueOf(t, `(repeat 2000 (range 1000))`).String()
	if len(text) > 10_000 || !strings.Contains(text, "preview truncated") {
		t.Errorf("got %d bytes: %.100s", len(text), text)
	}
}

func TestValueOfRefusesWhatHasNoForm(t *testing.T) {
	cycle := map[string]any{}
	cycle["self"] = cycle
	for name, x := range map[string]any{"a channel": make(chan int), "a cycle": cycle} {
		_, err := lang.ValueOf(x)
		if e, ok := errors.AsType[*lang.Error](err); !ok || e.Reason != lang.InvalidData && e.Reason != lang.DepthExceeded {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestReadKinds(t *testing.T) {
	forms, err := lang.Read(t.Context(), `nil 1 "s" :k x #"r" () #(f) [] {} #{}`)
	var kinds []lang.Kind
	for _, f := range forms {
		kinds = append(kinds, f.Kind())
	}
	want := []lang.Kind{lang.Nil, lang.Integer, lang.String, lang.Keyword, lang.Symbol, lang.Regex, lang.List, lang.List, lang.Vector, lang.Map, lang.Set}
	if err != nil || !slices.Equal(kinds, want) {
		t.Errorf("got %v, %v", kinds, err)
	}
	if _, err := lang.Read(t.Context(), "\n é)"); err == nil || err.Error() != "2:3: parse_error: this ) closes nothing" {
		t.Errorf("got %v", err)
	}
}
