package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"reflect"
	"strings"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

func Example() {
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	program, _ := env.Compile(ctx, `(reduce + (filter odd? data/xs))`)
	result, _ := program.Run(ctx, map[string]any{"xs": []int{1, 2, 3, 4, 5}})
	fmt.Println(result.Value)
	// Output: 9
}

type order struct {
	ID    string `json:"id"`
	Cents int    `json:"cents"`
}

func ExampleNewTool() {
	type query struct {
		MinCents int `json:"min_cents"`
	}
	list := ptc.NewTool("orders.list", ptc.Read, func(_ context.Context, q query) ([]order, error) {
		return []order{{"A-1", q.MinCents + 50}, {"A-2", q.MinCents + 900}}, nil
	})
	env, err := ptc.New(ptc.Config{Tools: []ptc.Tool{list}, Limits: ptc.Limits{ToolCalls: 20}})
	if err != nil {
		log.Fatal(err)
	}

	ctx := context.Background()
	program, err := env.Compile(ctx, `(apply max-key :cents (tool/orders.list {:min-cents 100}))`)
	if err != nil {
		log.Fatal(err)
	}
	result, err := program.Run(ctx, nil)
	if err != nil {
		log.Fatal(err)
	}
	var largest order
	if err := result.Decode(&largest); err != nil {
		log.Fatal(err)
	}
	fmt.Println(program.Tools(), largest, result.Usage.ToolCalls)
	// Output: [orders.list] {A-2 1000} 1
}

func ExampleNew_limits() {
	env, _ := ptc.New(ptc.Config{Limits: ptc.Limits{Timeout: time.Minute, HeapBytes: 1 << 20, Steps: 1e6}})
	for _, source := range []string{
		`(loop [] (recur))`,
		`(loop [s "x"] (recur (str s s)))`,
		`(+ 1 2)`,
	} {
		result, err := env.NewSession().Eval(context.Background(), source, nil)
		if e, ok := errors.AsType[*ptc.Error](err); ok {
			fmt.Println(e.Reason)
		} else {
			fmt.Println(result.Value)
		}
	}
	// Output:
	// step_limit_exceeded
	// memory_exceeded
	// 3
}

func ExampleEnv_Compile() {
	env, _ := ptc.New(ptc.Config{})
	_, err := env.Compile(context.Background(), `(fliter odd? [1 2 3])`)
	if e, ok := errors.AsType[*ptc.Error](err); ok && e.Reason == lang.UnboundVar {
		fmt.Println(e.Line, e.Column, e.Hint)
	}
	// Output: 1 2 did you mean filter?
}

func ExampleProgram_Run() {
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	rule, _ := env.Compile(ctx, `(if (> data/cents 500) (fail "too dear") (return data/id))`)
	for _, o := range []order{{"A-1", 150}, {"A-2", 1000}} {
		result, _ := rule.Run(ctx, o)
		fmt.Println(result.Status, result.Value)
	}
	// Output:
	// returned "A-1"
	// failed "too dear"
}

func ExampleValueOf() {
	prices, err := ptc.ValueOf(map[string]int{"tea": 300, "cake": 450})
	if err != nil {
		log.Fatal(err)
	}
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	program, _ := env.Compile(ctx, `(get data/prices data/item)`)
	for _, item := range []string{"tea", "cake"} {
		result, _ := program.Run(ctx, map[string]any{"prices": prices, "item": item})
		fmt.Println(result.Value)
	}
	// Output:
	// 300
	// 450
}

func ExampleEnv_NewSession() {
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	session := env.NewSession()
	for _, source := range []string{
		`(def total 40)`,
		`(def total 0) (def extra 1) (+ total nil)`, // fails, so it changes nothing
		`(+ total 2)`,
	} {
		result, _ := session.Eval(ctx, source, nil)
		fmt.Println(result.Status, result.Value)
	}
	fmt.Println(session.Names())
	// Output:
	// ok #'total
	// error nil
	// ok 42
	// [total]
}

func ExampleConfig_components() {
	ctx := context.Background()
	shop, err := components.Build(ctx, components.Component{ID: "shop", Source: `
		(ns shop)
		(defn with-tax [cents] (quot (* cents 125) 100))`})
	if err != nil {
		log.Fatal(err)
	}
	env, _ := ptc.New(ptc.Config{Components: shop})
	result, _ := env.NewSession().Eval(ctx, `(map shop/with-tax [100 200])`, nil)
	fmt.Println(result.Value)
	// Output: [125 250]
}

func ExampleNewFunc() {
	upper := ptc.NewFunc("upper", strings.ToUpper).WithDoc("Returns the text in capitals.")
	env, _ := ptc.New(ptc.Config{Funcs: []ptc.Func{upper}})
	result, _ := env.NewSession().Eval(context.Background(), `(map upper ["se" "no"])`, nil)
	fmt.Println(result.Value)
	// Output: ["SE" "NO"]
}

func ExampleNewJSONTool() {
	input := json.RawMessage(`{"type": "object", "properties": {"min_cents": {"type": "integer"}}}`)
	echo := ptc.NewJSONTool("echo", ptc.Read, input, func(_ context.Context, args json.RawMessage) (json.RawMessage, error) {
		fmt.Println(string(args))
		return args, nil
	})
	env, _ := ptc.New(ptc.Config{Tools: []ptc.Tool{echo}})
	session := env.NewSession()
	for _, source := range []string{`(tool/echo {:min-cents 100})`, `(tool/echo {:min-cents "all"})`} {
		if _, err := session.Eval(context.Background(), source, nil); err != nil {
			fmt.Println(lang.ErrorOf(err).Reason)
		}
	}
	// Output:
	// {"min_cents":100}
	// invalid_tool_args
}

func ExampleEnv_Check() {
	env, _ := ptc.New(ptc.Config{Input: reflect.TypeFor[order]()})
	for _, finding := range env.Check(context.Background(), `(> data/cnets 500)`) {
		fmt.Println(finding)
		fmt.Println(finding.Hint)
	}
	// Output:
	// 1:4: unknown_key: there is no data/cnets
	// did you mean data/cents? the data has data/id data/cents
}

func ExampleEnv_Prompt() {
	last := ptc.NewTool("orders.last", ptc.Read, func(context.Context, struct{}) (order, error) {
		return order{"A-2", 1000}, nil
	})
	env, _ := ptc.New(ptc.Config{Tools: []ptc.Tool{last.WithDoc("Returns the latest order.")}})
	fmt.Println(strings.Contains(env.Prompt(), "Returns the latest order."))
	// Output: true
}

func ExampleProgram_WithLimits() {
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	program, _ := env.Compile(ctx, `(reduce + (range data/n))`)
	for _, steps := range []int64{100, 100_000} {
		tenant, _ := program.WithLimits(ptc.Limits{Steps: steps})
		if result, err := tenant.Run(ctx, map[string]int{"n": 1000}); err != nil {
			fmt.Println(lang.ErrorOf(err).Reason)
		} else {
			fmt.Println(result.Value)
		}
	}
	// Output:
	// step_limit_exceeded
	// 499500
}

func ExampleHooks() {
	double := ptc.NewTool("double", ptc.Read, func(_ context.Context, in struct{ N int }) (int, error) { return 2 * in.N, nil })
	env, _ := ptc.New(ptc.Config{Tools: []ptc.Tool{double}, Hooks: ptc.Hooks{
		ToolCall: func(ctx context.Context, call ptc.ToolCall, next func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
			fmt.Println("call:", call.Name, string(call.Arguments))
			return next(ctx)
		},
		Print: func(_ context.Context, text string) { fmt.Print("print: ", text) },
	}})
	if _, err := env.NewSession().Eval(context.Background(), `(println (tool/double {:n 21}))`, nil); err != nil {
		log.Fatal(err)
	}
	// Output:
	// call: double {"n":21}
	// print: 42
}

func ExampleEnv_Resume() {
	refund := ptc.NewTool("refund", ptc.Write, func(ctx context.Context, o order) (string, error) {
		if !ptc.Approved(ctx) {
			return "", ptc.ErrSuspend
		}
		return "refunded " + o.ID, nil
	})
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{Tools: []ptc.Tool{refund}, Resumable: true})
	program, _ := env.Compile(ctx, `(tool/refund {:id "A-2" :cents 1000})`)
	result, err := program.Run(ctx, nil)

	pause := ptc.PauseOf(err)
	call := pause.Pending()[0]
	fmt.Println(result.Status, call.Name, string(call.Arguments))

	result, _ = env.Resume(ctx, pause, call.Approve())
	fmt.Println(result.Status, result.Value)
	// Output:
	// suspended refund {"id":"A-2","cents":1000}
	// ok "refunded A-2"
}

func ExampleSession_Save() {
	ctx := context.Background()
	env, _ := ptc.New(ptc.Config{})
	session := env.NewSession()
	if _, err := session.Eval(ctx, `(def total (atom 40)) (defn add! [n] (swap! total + n))`, nil); err != nil {
		log.Fatal(err)
	}
	saved, err := session.Save(ctx)
	if err != nil {
		log.Fatal(err)
	}

	restored, err := env.RestoreSession(ctx, saved) // in this process or another
	if err != nil {
		log.Fatal(err)
	}
	result, _ := restored.Eval(ctx, `(add! 2)`, nil)
	fmt.Println(result.Value)
	// Output: 42
}
