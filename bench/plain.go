package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A plain function is a workload in ordinary Go, over structs. It may return an error as its result.
type plain func(d *dataset) any

// An object is a JSON object, for inputs and results.
type object = map[string]any

func plainVersion(name string) plain {
	return map[string]plain{
		"fib": plainFib, "loop": plainLoop, "closures": plainClosures, "orders": plainOrders, "groupby": plainGroupBy,
		"join": plainJoin, "words": plainWords, "bigmap": plainBigMap, "strings": plainStrings, "json": plainJSON,
		"nested": plainNested, "regex": plainRegex(), "graph": plainGraph, "offers": plainOffers, "ranking": plainRanking, "tree": plainTree,
		"rule": plainRule, "cold": plainCold,
	}[name]
}

func plainProgram(f plain, d *dataset) program {
	var last any
	return program{
		run: func() error {
			last = f(d)
			err, _ := last.(error)
			return err
		},
		result: func() (any, error) { return last, nil },
	}
}

func fib(n int) int {
	if n < 2 {
		return n
	}
	return fib(n-1) + fib(n-2)
}

func plainFib(d *dataset) any { return fib(d.sizes.Depth) }

func plainLoop(d *dataset) any {
	h, x := 7, 0.0
	for i := range d.sizes.Turns {
		if h = (h*31 + i) % 1000003; h < 500000 {
			x += float64(i) * 0.5
		} else {
			x -= 1.25
		}
	}
	return []any{h, x}
}

type step func(int) int

// These are kept from being inlined, or no closure would be made.
//
//go:noinline
func adder(k int) step { return func(x int) int { return x + k } }

//go:noinline
func scaler(k int) step { return func(x int) int { return x * k } }

//go:noinline
func chain(f, g step) step { return func(x int) int { return g(f(x)) } }

func plainClosures(d *dataset) any {
	acc := 1
	for i := range d.sizes.Calls {
		f := chain(adder(i), scaler(3))
		acc = f(f(acc)) % 10007
	}
	return acc
}

func plainOrders(d *dataset) any {
	total := 0
	for i := range d.orders {
		if o := &d.orders[i]; o.Status == "paid" && o.Qty >= 2 {
			total += o.Qty * o.Cents
		}
	}
	return total
}

func plainGroupBy(d *dataset) any {
	type summary struct {
		Customer string `json:"customer"`
		Orders   int    `json:"orders"`
		Total    int    `json:"total"`
	}
	groups := map[string][]*order{}
	for i := range d.orders {
		o := &d.orders[i]
		groups[o.Customer] = append(groups[o.Customer], o)
	}
	summaries := make([]summary, 0, len(groups))
	for customer, rows := range groups {
		s := summary{Customer: customer, Orders: len(rows)}
		for _, o := range rows {
			s.Total += o.Qty * o.Cents
		}
		summaries = append(summaries, s)
	}
	slices.SortFunc(summaries, func(a, b summary) int { return cmp.Compare(b.Total, a.Total) })
	return summaries[:3]
}

func plainJoin(d *dataset) any {
	type row struct {
		Order int    `json:"order"`
		Name  string `json:"name"`
		Tier  string `json:"tier"`
		Cents int    `json:"cents"`
	}
	byID := make(map[string]*customer, len(d.customers))
	for i := range d.customers {
		byID[d.customers[i].ID] = &d.customers[i]
	}
	rows := make([]row, 0, len(d.orders))
	for i := range d.orders {
		o := &d.orders[i]
		if c := byID[o.Customer]; c != nil {
			rows = append(rows, row{o.ID, c.Name, c.Tier, o.Cents})
		}
	}
	gold := 0
	for _, r := range rows {
		if r.Tier == "gold" {
			gold++
		}
	}
	return object{"rows": len(rows), "gold": gold, "last": rows[len(rows)-1]}
}

func plainWords(d *dataset) any {
	counts := map[string]int{}
	for word := range strings.SplitSeq(d.text, " ") {
		if word = strings.ToLower(word); len(word) > 2 {
			counts[word]++
		}
	}
	return object{"distinct": len(counts), "top": commonest(counts, 3)}
}

// commonest returns the n pairs of key and count with the highest counts.
func commonest(counts map[string]int, n int) [][]any {
	type entry struct {
		key   string
		count int
	}
	entries := make([]entry, 0, len(counts))
	for key, count := range counts {
		entries = append(entries, entry{key, count})
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(b.count, a.count) })
	return fill(n, func(i int) []any { return []any{entries[i].key, entries[i].count} })
}

func plainBigMap(d *dataset) any {
	table, grid := map[string]int{}, map[int]map[int]int{}
	for i := range d.sizes.Entries {
		table["k"+strconv.Itoa(i)] = i * 3
	}
	for i := range d.sizes.Entries {
		row := grid[i%50]
		if row == nil {
			row = map[int]int{}
			grid[i%50] = row
		}
		row[i%37] += table["k"+strconv.Itoa(i)]
	}
	return []int{len(table), len(grid), grid[7][11]}
}

func plainStrings(d *dataset) any {
	var report []byte
	for i := range d.orders {
		if i > 0 {
			report = append(report, '\n')
		}
		o := &d.orders[i]
		report = strconv.AppendInt(append(report, '#'), int64(o.ID), 10)
		report = append(append(report, ' '), strings.ToUpper(o.Region)...)
		report = strconv.AppendInt(append(report, ": "...), int64(o.Qty), 10)
		report = append(append(report, " x "...), o.SKU...)
		report = strconv.AppendInt(append(report, " at "...), int64(o.Cents), 10)
	}
	return []any{len(report), string(report[:60])}
}

func plainJSON(d *dataset) any {
	type row struct {
		ID    int      `json:"id"`
		Total int      `json:"total"`
		Tags  []string `json:"tags"`
	}
	var orders []order
	if err := json.Unmarshal([]byte(d.payload), &orders); err != nil {
		return fmt.Errorf("reading the payload: %w", err)
	}
	var rows, back []row
	for _, o := range orders {
		if o.Status != "refunded" {
			rows = append(rows, row{o.ID, o.Qty * o.Cents, []string{o.Region, o.Status}})
		}
	}
	text, err := json.Marshal(rows)
	if err == nil {
		err = json.Unmarshal(text, &back)
	}
	if err != nil {
		return err
	}
	return []any{len(back), back[len(back)-1]}
}

func plainRule(d *dataset) any {
	r := &d.request
	return (r.Country == "SE" || r.Country == "NO") && r.Amount >= 100 && r.Risk < 0.7 && !r.Blocked
}

// plainCold has nothing to compile, so it times only the program's own work.
func plainCold(*dataset) any {
	cart := []order{{SKU: "lamp", Qty: 2, Cents: 4500}, {SKU: "desk", Qty: 1, Cents: 32000}, {SKU: "pen", Qty: 12, Cents: 150}, {SKU: "mug", Cents: 900}}
	total, shipping := 0, "standard"
	var skus []string
	for _, item := range cart {
		if item.Qty > 0 {
			total, skus = total+item.Qty*item.Cents, append(skus, item.SKU)
		}
		if item.Qty >= 10 {
			total -= 200
		}
	}
	if total > 40000 {
		shipping = "free"
	}
	return object{"total": total, "shipping": shipping, "skus": strings.Join(skus, ", ")}
}
