package ptc_test

import (
	"context"
	"errors"
	"fmt"
	"log"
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
