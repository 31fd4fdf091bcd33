package main

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/expr-lang/expr"

	"github.com/ptc/ptc"
)

// A purchase has 30 fields, and its lines are 100 rows.
type purchase struct {
	ID, Customer, Country, Currency, Channel, Status, Email, Phone, Street, City string
	Total, Tax, Shipping, Discount, Weight                                       float64
	Items, Attempts, Priority, Age, Visits                                       int
	Gift, Express, Verified, Returning, Business                                 bool
	Placed, Due                                                                  time.Time
	Tags                                                                         []string
	Notes                                                                        map[string]string
	Lines                                                                        []purchaseLine
}

type purchaseLine struct {
	SKU, Name string
	Qty       int
	Price     float64
}

func newPurchase() *purchase {
	o := &purchase{ID: "o-1", Country: "SE", Total: 240.5, Verified: true, Tags: []string{"new"}, Notes: map[string]string{"a": "b"}}
	for i := range 100 {
		o.Lines = append(o.Lines, purchaseLine{SKU: fmt.Sprint("sku-", i), Name: "pen", Qty: i % 7, Price: float64(i)})
	}
	return o
}

// beside times one job in ptc and in expr, on the same data.
func beside(b *testing.B, config ptc.Config, ours, theirs string, data any, want string, options ...expr.Option) {
	env, err := ptc.New(config)
	if err != nil {
		b.Fatal(err)
	}
	ctx := context.Background()
	program, err := env.Compile(ctx, ours)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("ptc", func(b *testing.B) {
		b.ReportAllocs()
		var r ptc.Result
		for b.Loop() {
			r, err = program.Run(ctx, data)
		}
		if got := r.Value.String(); got != want || err != nil {
			b.Fatalf("got %s, %v", got, err)
		}
	})
	if theirs == "" {
		return
	}
	compiled, err := expr.Compile(theirs, append(options, expr.Env(data))...)
	if err != nil {
		b.Fatal(err)
	}
	b.Run("expr", func(b *testing.B) {
		b.ReportAllocs()
		var out any
		for b.Loop() {
			out, err = expr.Run(compiled, data)
		}
		if got := fmt.Sprint(out); got != want || err != nil {
			b.Fatalf("got %s, %v", got, err)
		}
	})
}

func BenchmarkRuleOnAStruct(b *testing.B) {
	beside(b, ptc.Config{}, `(and (= data/Country "SE") (> data/Total 100) data/Verified)`, `Country == "SE" && Total > 100 && Verified`, newPurchase(), "true")
}

func BenchmarkRuleOnAStructInAMap(b *testing.B) {
	beside(b, ptc.Config{}, `(let [o data/order] (and (= (:Country o) "SE") (> (:Total o) 100) (:Verified o)))`,
		`order.Country == "SE" && order.Total > 100 && order.Verified`, map[string]any{"order": newPurchase()}, "true")
}

func BenchmarkRuleOverRows(b *testing.B) {
	beside(b, ptc.Config{}, `(count (filter #(> (:Qty %) 5) data/Lines))`, `count(Lines, .Qty > 5)`, newPurchase(), "14")
}

func BenchmarkFuncOfScalars(b *testing.B) {
	tax := func(cents, percent int) int { return cents * percent / 100 }
	beside(b, ptc.Config{Funcs: []ptc.Func{ptc.NewFunc("tax", tax)}}, `(reduce + (map #(tax % 25) (range 2000)))`,
		`sum(0..1999, tax(#, 25))`, map[string]any{"tax": tax}, "499000")
}

// This signature takes the way of reflection in both.
func BenchmarkFuncWithAnError(b *testing.B) {
	clamp := func(x, least, most int) (int, error) { return max(least, min(x, most)), nil }
	beside(b, ptc.Config{Funcs: []ptc.Func{ptc.NewFunc("clamp", clamp)}}, `(reduce + (map #(clamp % 0 1) (range 2000)))`,
		`sum(0..1999, clamp(#, 0, 1))`, map[string]any{"clamp": clamp}, "1999")
}

// A run makes a hundred calls.
func BenchmarkToolCalls(b *testing.B) {
	type query struct {
		ID int `json:"id"`
	}
	type answer struct {
		ID    int    `json:"id"`
		Name  string `json:"name"`
		Cents int    `json:"cents"`
	}
	price := ptc.NewTool("price", ptc.Read, func(_ context.Context, q query) (answer, error) { return answer{q.ID, "pen", 3}, nil })
	beside(b, ptc.Config{Tools: []ptc.Tool{price}}, `(reduce + (map #(:cents (tool/price {:id %})) (range 100)))`, "", nil, "300")
}
