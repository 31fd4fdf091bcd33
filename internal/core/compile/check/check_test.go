package check_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
)

func read(t testing.TB, name string) []byte {
	t.Helper()
	text, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func shapeOf(t testing.TB, schema []byte) *check.Shape {
	t.Helper()
	s, err := check.FromSchema(schema)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func shop(t testing.TB) check.World {
	t.Helper()
	var schemas map[string]map[string]json.RawMessage
	if err := json.Unmarshal(read(t, "tools.json"), &schemas); err != nil {
		t.Fatal(err)
	}
	tools := map[string]check.Tool{}
	for name, s := range schemas {
		tools[name] = check.Tool{Input: shapeOf(t, s["input_schema"]), Output: shapeOf(t, s["output_schema"]), Enveloped: true}
	}
	return check.World{Data: shapeOf(t, read(t, "data.schema.json")), Tool: func(name string) (check.Tool, bool) {
		tool, ok := tools[name]
		return tool, ok
	}}
}

func patient() *eval.Settings { return &eval.Settings{Limits: meter.Limits{Timeout: time.Minute}} }

// expect compares findings with the comments in their source.
func expect(t *testing.T, source string, found []*fault.Error) {
	t.Helper()
	for i, line := range strings.Split(source, "\n") {
		_, want, ok := strings.Cut(line, " ;! ")
		if !ok {
			continue
		}
		if len(found) == 0 {
			t.Errorf("%s\nhas no finding on line %d", source, i+1)
			return
		}
		reason, words, _ := strings.Cut(want, " ")
		e := found[0]
		if at, _ := e.Place.LineColumn(); at != i+1 || string(e.Reason) != reason || !strings.Contains(e.Message+" "+e.Hint, words) {
			t.Errorf("%s\nhas the finding %s", source, e.Explain(true))
		}
		found = found[1:]
	}
	for _, e := range found {
		t.Errorf("%s\nhas the false alarm %s", source, e.Explain(true))
	}
}

func TestCases(t *testing.T) {
	world := shop(t)
	for _, name := range []string{"agents.clj", "idioms.clj", "forms.clj"} {
		for source := range strings.SplitSeq(string(read(t, name)), "\n\n") {
			expect(t, source, compile.Check(t.Context(), source, patient(), world))
		}
	}
}

func TestSchemas(t *testing.T) {
	const closed = `{"type": "object", "properties": {"a": {"type": "string"}}, "additionalProperties": false}`
	for _, c := range []struct{ schema, source string }{
		{closed, `(:b data/x) ;! unknown_key :a`},
		{`{"type": "object", "properties": {"a": {"type": "string"}}}`, `[(:b data/x) (inc (:a data/x))] ;! type_error a string`},
		{`{"type": "object", "additionalProperties": {"type": "string"}}`, `(inc (:b data/x)) ;! type_error a string`},
		{`{"type": "object", "patternProperties": {"^b": {}}, "additionalProperties": false}`, `(inc (:b data/x))`},
		{`{"allOf": [{"$ref": "#/$defs/a~1b"}], "description": "A"}`, `(:b data/x) ;! unknown_key :a`},
		{`{"allOf": [{"properties": {"a": {"type": "string"}}}, {"properties": {"b": {"type": "integer"}}}]}`, `[(inc (:b data/x)) (:c data/x)]`},
		{`{"anyOf": [` + closed + `, {"type": "object"}]}`, `[(:b data/x) (inc (:a data/x))]`},
		{`{"anyOf": [` + closed + `, {"not": {}}]}`, `[(:b data/x) (inc data/x)]`},
		{`{"oneOf": [` + closed + `, {"type": "null"}]}`, `(:b data/x) ;! unknown_key :a`},
		{`{"$ref": "#"}`, `(-> data/x :x :x :x :y) ;! unknown_key :x`},
		{`{"$ref": "#/properties/x"}`, `(inc (:b data/x))`},
		{`{"$ref": "https://example.org/a.json"}`, `(inc (:b data/x))`},
		{`{"enum": ["a", 1]}`, `[(inc data/x) (= data/x "a")]`},
		{`{"const": "a"}`, `(inc data/x) ;! type_error a string`},
		{`{"type": "array", "prefixItems": [{"type": "number"}], "items": {"type": "string"}}`, `(inc (first data/x))`},
		{`{"type": "array", "items": [{"type": "number"}]}`, `(inc (first data/x))`},
		{`{"type": "whatever"}`, `(inc data/x)`},
		{`{"type": "string", "x-ptc": "later"}`, `(inc data/x)`},
		{`{"type": ["string", "null"], "x-ptc": "decimal"}`, `(inc data/x)`},
		{`{"properties": 1, "required": [null, 2], "anyOf": [null], "enum": []}`, `(inc data/x)`},
		{`true`, `(inc data/x)`},
	} {
		schema := `{"type": "object", "additionalProperties": false, "properties": {"x": ` + c.schema + `}, "$defs": {"a/b": ` + closed + `}}`
		source := c.source + "\n; " + c.schema
		expect(t, source, compile.Check(t.Context(), source, patient(), check.World{Data: shapeOf(t, []byte(schema))}))
	}
	for _, bad := range []string{``, `{`, `[]`, `"object"`} {
		if _, err := check.FromSchema([]byte(bad)); err == nil {
			t.Errorf("%q is taken for a schema", bad)
		}
	}
}

// Multiplied out, it would outlast any test.
func TestReadingASchemaOfUnionsOfUnionsEnds(t *testing.T) {
	var defs []string
	for i := range 200 {
		ref := func(n int) string { return fmt.Sprintf(`{"$ref": "#/$defs/d%d"}`, n%200) }
		defs = append(defs, fmt.Sprintf(`"d%d": {"anyOf": [%s, %s], "allOf": [%[3]s, %[2]s], "properties": {"a": %[2]s, "b": %[3]s}}`, i, ref(i+1), ref(7*i+3)))
	}
	shapeOf(t, []byte(`{"$ref": "#/$defs/d0", "$defs": {`+strings.Join(defs, ",")+`}}`))
}

func TestAGoToolTakesLooseKeys(t *testing.T) {
	input := shapeOf(t, []byte(`{"type": "object", "additionalProperties": false, "required": ["AccountID"],
		"properties": {"AccountID": {"type": "string"}, "At": {"type": "string", "x-ptc": "instant"}, "Note": {"type": "string"}}}`))
	world := check.World{Tool: func(string) (check.Tool, bool) { return check.Tool{Input: input, Output: input, LooseKeys: true}, true }}
	for _, source := range []string{
		`(:AccountID (tool/pay {:account-id "a" "at" "2024-01-01T00:00:00Z" :note nil}))`,
		`(tool/pay {:acount-id "a"}) ;! invalid_tool_args did you mean :AccountID?`,
		`(tool/pay {:note "a"}) ;! invalid_tool_args AccountID is missing`,
		`(:value (tool/pay {:accountid "a"})) ;! unknown_key :AccountID`,
	} {
		expect(t, source, compile.Check(t.Context(), source, patient(), world))
	}
}

func TestEarlierDefinitionsAreUnknown(t *testing.T) {
	session := &expand.Session{Names: []string{"x", "load"}, Slots: map[string]int{"x": 0, "load": 1}}
	for _, source := range []string{
		`[(inc x) (x 1 2) (load #(inc "a"))]`,
		`(def x "a") (load) (inc x)`,
		`(def x "a") (inc x) ;! type_error a string`,
		`(when (load x) (count)) ;! arity_error count`,
	} {
		expect(t, source, compile.CheckTurn(t.Context(), source, session, patient(), check.World{}))
	}
}

func TestSignaturesGiveShapes(t *testing.T) {
	settings := patient()
	settings.Scope = &eval.Scope{Namespaces: map[string]*eval.Namespace{"shop": {Name: "shop", Definitions: map[string]*eval.Definition{
		"item": {
			Namespace: "shop", Name: "item", Params: []string{"sku options"}, Accepts: func(n int) bool { return n == 2 },
			Signature: "(sku :string, options {max_hits :int, note :string?}) -> {name :string, state :keyword, unit-price :int}",
		},
	}}}}
	for _, source := range []string{
		`(let [i (shop/item "a" {"max-hits" 1 :more 2})] [(inc (:unit_price i)) (:other i) (= :new (:state i))])`,
		`(inc (:name (shop/item "a" {:max-hits 1}))) ;! type_error a string`,
		`(shop/item :a {:max-hits 1}) ;! prelude_contract_error sku must be a string`,
		`(shop/item "a" {}) ;! prelude_contract_error options.max_hits is missing`,
		`(shop/item "a") ;! arity_error shop/item`,
		`(map shop/item ["a"]) ;! arity_mismatch shop/item`,
	} {
		expect(t, source, compile.Check(t.Context(), source, settings, check.World{}))
	}
}

func TestItPaysTheMeter(t *testing.T) {
	world, source := shop(t), strings.Repeat("(map #(+ 1 (:total_cents %)) data/orders) ", 300)
	a, err := check.Analyze(source, world)
	if err != nil || a.Steps < a.Nodes {
		t.Fatalf("it paid %d steps for %d nodes: %v", a.Steps, a.Nodes, err)
	}
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	for reason, found := range map[fault.Reason][]*fault.Error{
		fault.StepsExceeded:  compile.Check(t.Context(), nested("(loop [a 1] (if (odd? a) (recur [a]) %s))", 12), &eval.Settings{Limits: meter.Limits{Steps: 5000}}, world),
		fault.MemoryExceeded: compile.Check(t.Context(), source, &eval.Settings{Limits: meter.Limits{HeapBytes: 10_000}}, world),
		fault.Canceled:       compile.Check(canceled, source, patient(), world),
	} {
		if len(found) != 1 || found[0].Reason != reason {
			t.Errorf("want %s, got %v", reason, found)
		}
	}
}

func nested(form string, depth int) string {
	source := "1"
	for range depth {
		source = fmt.Sprintf(form, source)
	}
	return source
}

func series(form string, n int) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.NewReplacer("THIS", fmt.Sprint(i), "NEXT", fmt.Sprint(i+1)).Replace(form))
	}
	return b.String()
}

func TestItStaysLinear(t *testing.T) {
	world := shop(t)
	for name, source := range map[string]func(n int) string{
		"calls that fan out": func(n int) string {
			return "(defn f0 [x] x)" + series("(defn fNEXT [x] [(fTHIS [x]) (fTHIS {:a x})])", n) + fmt.Sprintf("(f%d 1)", n)
		},
		"closures in closures":     func(n int) string { return nested("(let [f (fn [x] %s)] [(f [1]) (f {:a 1})])", n/8) },
		"loops in loops":           func(n int) string { return nested("(loop [a 1] (if (odd? (count a)) (recur [a]) %s))", n/8) },
		"reductions in reductions": func(n int) string { return nested("(reduce (fn [a x] [a %s]) [] data/orders)", n/8) },
		"shapes that double": func(n int) string {
			return "(let [a0 1 b0 :k " + series("aNEXT {:l aTHIS :r bTHIS} bNEXT [{:l bTHIS :r aTHIS} aNEXT] ", n) + "])"
		},
		"a map that grows":       func(n int) string { return "(let [m data/user " + series("m (assoc m :kTHIS 1) ", n) + "] m)" },
		"maps of different keys": func(n int) string { return "[" + series("{:kTHIS data/limit} ", n) + "]" },
		"functions of functions": func(n int) string {
			return "(def f0 inc)" + series("(def fNEXT (comp fTHIS fTHIS))", n) + fmt.Sprintf("(f%d 1)", n)
		},
		"self-application": func(n int) string { return series("((fn [f] (f f) (f f)) (fn [g] (g g) (g g)))", n) },
		"slips": func(n int) string {
			return "(or " + series("(= :kTHIS (:status data/order)) (inc (:kTHIS data/order)) ", n) + ")"
		},
		"a cyclic shape": func(n int) string {
			return series(`(tool/refund (if data/limit (:value (tool/tree {:path "."})) data/order))`, n)
		},
		"a constant in a function": func(n int) string {
			return "(defn f [x] [x [" + series("{:kTHIS 1} ", n) + "]])" + series("(f [THIS])", n)
		},
	} {
		const small, large = 400, 1600
		a, err := check.Analyze(source(small), world)
		b, err2 := check.Analyze(source(large), world)
		if err != nil || err2 != nil {
			t.Fatalf("%s: %v, %v", name, err, err2)
		}
		t.Logf("%s: %d steps for %d nodes, and %d for %d", name, a.Steps, a.Nodes, b.Steps, b.Nodes)
		if b.Steps > 100_000+60*b.Nodes {
			t.Errorf("%s: %d steps for %d nodes", name, b.Steps, b.Nodes)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	world, source := shop(b), strings.Join(strings.Split(string(read(b, "agents.clj")), "\n\n")[1:21], "\n")
	source = strings.ReplaceAll(source, "(return ", "(identity ")
	a, err := check.Analyze(source, world)
	if err != nil {
		b.Fatal(err)
	}
	for name, work := range map[string]func(){
		"check":   func() { compile.Check(b.Context(), source, patient(), world) },
		"compile": func() { _, _ = compile.Program(b.Context(), source, patient()) },
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*a.Nodes), "ns/node")
		})
	}
}
