package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

// Run it with -race. The runs share code, field caches, constants and data, and each edits all that it can reach.
func TestGoroutinesShareAProgram(t *testing.T) {
	env, err := ptc.New(ptc.Config{Limits: ptc.Limits{Timeout: time.Minute, HeapBytes: 200_000}})
	if err != nil {
		t.Fatal(err)
	}
	program, err := env.Compile(t.Context(), `
		(let [table (reduce (fn [m i] (update m (str "k" (mod i 150)) (fnil + 0) data/n)) data/table (range 3000))]
		  {:sum (reduce + (vals table))
		   :first (ffirst data/table)
		   :rows (count (reduce conj data/rows (range data/n)))
		   :constant (peek (conj [1 2 3] data/n))
		   :field (:n data/own)
		   :found (re-find #"k\d+9" (str/join " " (keys table)))})`)
	if err != nil {
		t.Fatal(err)
	}
	table := map[string]int{}
	for i := range 100 {
		table[fmt.Sprint("k", i)] = 1
	}
	sharedTable, _ := ptc.ValueOf(table)
	sharedRows, _ := ptc.ValueOf(make([]int, 40))

	var wg sync.WaitGroup
	for n := range 64 {
		wg.Go(func() {
			own := map[string]int{"n": n, fmt.Sprint("a", n%3): 0, string(rune('l' + n%4)): n} // of several shapes
			want := fmt.Sprintf(`{"sum":%d,"first":"k0","rows":%d,"constant":%d,"field":%[3]d,"found":"k109"}`, 100+3000*n, 40+n, n)
			for range 4 {
				r, err := program.Run(t.Context(), map[string]any{"n": n, "own": own, "table": sharedTable, "rows": sharedRows})
				if got, _ := json.Marshal(r.Value); err != nil || string(got) != want {
					t.Errorf("got %s, %v; want %s", got, err, want)
				}
			}
		})
	}
	wg.Wait()
}

func TestNewRefusesABadConfig(t *testing.T) {
	tool := func(name string) ptc.Tool {
		return ptc.NewTool(name, ptc.Read, func(context.Context, struct{}) (int, error) { return 0, nil })
	}
	for want, config := range map[string]ptc.Config{
		"negative":          {Limits: ptc.Limits{Steps: -1}},
		`the name "a b"`:    {Tools: []ptc.Tool{tool("a b")}},
		`the name ""`:       {Tools: []ptc.Tool{{}}},
		"two tools":         {Tools: []ptc.Tool{tool("a"), tool("a")}},
		"a has no function": {Tools: []ptc.Tool{ptc.NewTool[int, int]("a", ptc.Read, nil)}},
	} {
		if _, err := ptc.New(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestKeysFindFieldsAndStayAsWritten(t *testing.T) {
	type request struct {
		UserID  string            `json:"userId"`
		MaxRows int               `json:"max-rows"`
		Late    int               `json:"days_late"`
		Headers map[string]string `json:"headers"`
	}
	const literal = `{:user-id "u" :max-rows 2 :days-late 3 :headers {"Content-Type" "csv"}}`
	const want = "{u 2 3 map[Content-Type:csv]}"
	show := ptc.NewTool("show", ptc.Read, func(_ context.Context, r request) (string, error) { return fmt.Sprint(r), nil })
	session := newEnv(t, ptc.Limits{Timeout: time.Minute}, show).NewSession()

	if got := verdict(session.Eval(t.Context(), "(tool/show "+literal+")", nil)); got != `"`+want+`"` {
		t.Errorf("the tool got %s", got)
	}
	var decoded request
	result, err := session.Eval(t.Context(), literal, nil)
	if err := errors.Join(err, result.Decode(&decoded)); err != nil || fmt.Sprint(decoded) != want {
		t.Errorf("decoded %v, %v", decoded, err)
	}
	_, err = session.Eval(t.Context(), "(tool/show {:user 1})", nil)
	if !strings.Contains(fmt.Sprint(err), "argument user does not exist; the keys there are [userId max-rows days_late headers]") {
		t.Errorf("a misspelt key gave %v", err)
	}
}

func TestComponentsNeedTheirTools(t *testing.T) {
	bundle, err := components.Build(t.Context(), components.Component{ID: "shop", Source: `(ns shop) (defn total [] (tool/price {}))`})
	if err != nil {
		t.Fatal(err)
	}
	if _, err = ptc.New(ptc.Config{Components: bundle}); !strings.Contains(fmt.Sprint(err), "shop/total needs the tool price") {
		t.Errorf("got %v", err)
	}
}

func TestToolsAreTyped(t *testing.T) {
	type key struct{}
	errSoldOut := errors.New("sold out")
	reserve := ptc.NewTool("reserve", ptc.Write, func(ctx context.Context, in struct {
		ItemID int `json:"item_id"`
	}) (string, error) {
		if in.ItemID == 0 {
			return "", errSoldOut
		}
		return fmt.Sprint(ctx.Value(key{}), in.ItemID), nil
	})
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{reserve}})
	if err != nil {
		t.Fatal(err)
	}
	eval := func(source string) (ptc.Result, error) {
		return env.NewSession().Eval(context.WithValue(t.Context(), key{}, "for "), source, nil)
	}
	for source, want := range map[string]string{
		`(tool/reserve {:item-id 7})`:                          `"for 7"`,
		`(try (tool/reserve {}) (catch Exception e :refused))`: ":refused",
		`(tool/reserve {:item 7})`:                             "invalid_tool_args",
		`(tool/reserve {:item-id "7"})`:                        "invalid_tool_args",
		`(tool/reserve {:item-id inc})`:                        "invalid_tool_args",
		`(tool/release {})`:                                    string(lang.UnknownTool),
	} {
		r, err := eval(source)
		got := r.Value.String()
		if err != nil {
			got = string(lang.ErrorOf(err).Reason)
		}
		if got != want {
			t.Errorf("%s gave %s (%v), want %s", source, got, err, want)
		}
	}
	r, err := eval(`(println "trying") (tool/reserve {:item-id 0})`)
	if !errors.Is(err, errSoldOut) || r.Status != ptc.Errored || len(r.Prints) != 1 || r.Usage.ToolCalls != 1 {
		t.Errorf("a failed tool gave %+v, %v", r, err)
	}
}
