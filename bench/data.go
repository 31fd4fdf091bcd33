package main

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A dataset is the input of the groups core, varied and fixed. The plain Go
// versions read its fields, and the interpreters get the same data as JSON.
type dataset struct {
	sizes       sizes
	customers   []customer
	orders      []order
	text        string
	payload     string
	request     request
	departments []department
	lines       []string
	links       map[string][]string
	promotions  []promotion
	root        *file
}

type sizes struct {
	Depth   int `json:"depth"`
	Turns   int `json:"turns"`
	Calls   int `json:"calls"`
	Entries int `json:"entries"`
}

type customer struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Tier  string `json:"tier"`
	Since int    `json:"since"`
}

type order struct {
	ID       int     `json:"id"`
	Customer string  `json:"customer"`
	SKU      string  `json:"sku"`
	Status   string  `json:"status"`
	Region   string  `json:"region"`
	Qty      int     `json:"qty"`
	Cents    int     `json:"cents"`
	Weight   float64 `json:"weight"`
}

type request struct {
	User    string  `json:"user"`
	Country string  `json:"country"`
	Amount  int     `json:"amount"`
	Risk    float64 `json:"risk"`
	Blocked bool    `json:"blocked"`
	Channel string  `json:"channel"`
}

type department struct {
	Name  string `json:"name"`
	Teams []team `json:"teams"`
}

type team struct {
	Name    string   `json:"name"`
	Members []member `json:"members"`
}

type member struct {
	Name   string   `json:"name"`
	Skills []string `json:"skills"`
	Pay    struct {
		Base  int `json:"base"`
		Bonus int `json:"bonus"`
	} `json:"pay"`
	Review struct {
		Score int `json:"score"`
	} `json:"review"`
	Address struct {
		City    string `json:"city"`
		Country string `json:"country"`
	} `json:"address"`
}

type promotion struct {
	Code    string `json:"code"`
	Region  string `json:"region"`
	Minimum int    `json:"minimum"`
	Percent int    `json:"percent"`
}

// A file is a folder if it has children.
type file struct {
	Name     string  `json:"name"`
	Size     int     `json:"size,omitempty"`
	Children []*file `json:"children,omitempty"`
}

const startNode = "n0"

// part returns one input as JSON: an object whose keys the programs read.
func (d *dataset) part(name string) ([]byte, error) {
	input, ok := object{
		"sizes":   d.sizes,
		"orders":  object{"orders": d.orders},
		"shop":    object{"orders": d.orders, "customers": d.customers},
		"text":    object{"text": d.text},
		"payload": object{"payload": d.payload},
		"request": d.request,
		"empty":   object{},
		"company": object{"departments": d.departments},
		"log":     object{"lines": d.lines},
		"network": object{"links": d.links, "start": startNode},
		"sale":    object{"orders": d.orders, "promotions": d.promotions},
		"disk":    object{"root": d.root},
	}[name]
	if !ok {
		return nil, fmt.Errorf("there is no input %q", name)
	}
	return json.Marshal(input)
}

// generate makes the same data on every run. At a larger scale each workload has that many times the work.
func generate(scale int) *dataset {
	g := &generator{state: 20260101}
	deeper := int(math.Round(math.Log(float64(scale)) / math.Log(math.Phi))) // a level of fib is 1.6 times the calls
	d := &dataset{
		sizes:   sizes{Depth: 25 + deeper, Turns: 200_000 * scale, Calls: 20_000 * scale, Entries: 20_000 * scale},
		request: request{User: "u-481", Country: "NO", Amount: 250, Risk: 0.25, Channel: "web"},
	}
	d.customers = fill(1000*scale, g.customer)
	d.orders = fill(10_000*scale, func(n int) order { return g.order(n, 1100*scale) })
	d.text = g.text(30_000 * scale)
	d.departments = fill(20*scale, g.department)
	d.lines = fill(5000*scale, g.logLine)
	d.links = g.links(5000 * scale)
	d.promotions = fill(40, g.promotion)
	d.root = g.folder(10_000 * scale)
	payload, _ := json.Marshal(d.orders[:2000*scale]) //nolint:errchkjson // the floats are finite
	d.payload = string(payload)
	return d
}

func (g *generator) region() string { return g.pick("north", "south", "east", "west") }

func (g *generator) name() string { return title(g.word()) + " " + title(g.word()) }

func (g *generator) customer(n int) customer {
	return customer{ID: fmt.Sprintf("c%04d", n), Name: g.name(), Tier: g.pick("gold", "silver", "basic", "basic"), Since: 2005 + g.below(20)}
}

func (g *generator) order(n, customers int) order {
	return order{
		ID:       100_000 + n,
		Customer: fmt.Sprintf("c%04d", g.below(customers)),
		SKU:      fmt.Sprintf("%s-%d", g.word(), g.below(100)),
		Status:   g.pick("paid", "paid", "paid", "open", "refunded"),
		Region:   g.region(),
		Qty:      1 + g.below(9),
		Cents:    199 + g.below(20_000),
		Weight:   float64(g.below(400))/8 + 0.0625,
	}
}

// text favours the start of its vocabulary, and has a quarter of its words in another letter case.
func (g *generator) text(words int) string {
	vocabulary := fill(3000, func(int) string { return g.word() })
	return strings.Join(fill(words, func(int) string {
		letterCase := g.below(8)
		word := vocabulary[g.below(1+g.below(1+g.below(len(vocabulary))))]
		switch letterCase {
		case 6:
			return title(word)
		case 7:
			return strings.ToUpper(word)
		}
		return word
	}), " ")
}

func (g *generator) department(int) department {
	return department{Name: title(g.word()), Teams: fill(10, func(int) team {
		return team{Name: g.word(), Members: fill(15+g.below(21), g.member)}
	})}
}

func (g *generator) member(int) member {
	m := member{Name: g.name(), Skills: fill(1+g.below(4), func(int) string { return fmt.Sprint("skill-", g.below(1+g.below(200))) })}
	m.Pay.Base, m.Pay.Bonus = 40_000+g.below(60_000), g.below(10_000)
	m.Review.Score = 1 + g.below(5)
	m.Address.City, m.Address.Country = title(g.word()), g.pick("NO", "SE", "DK", "FI", "US")
	return m
}

// logLine is a request nine times in ten.
func (g *generator) logLine(n int) string {
	stamp := fmt.Sprintf("2026-01-01T%02d:%02d:%02dZ", n/3600%24, n/60%60, n%60)
	if g.below(10) == 0 {
		return fmt.Sprintf("%s WARN cache evicted %s after %dms", stamp, g.word(), g.below(900))
	}
	return fmt.Sprintf("%s INFO api %s /%s/%d %s %dms user=%s", stamp, g.pick("GET", "GET", "GET", "POST", "DELETE"),
		g.pick("users", "orders", "orders", "carts", "items"), g.below(10_000),
		g.pick("200", "200", "200", "200", "201", "404", "500", "503"), 1+g.below(900), g.word())
}

// links gives each node one to five different neighbours.
func (g *generator) links(nodes int) map[string][]string {
	links := make(map[string][]string, nodes)
	for n := range nodes {
		neighbours := fill(1+g.below(5), func(int) string { return fmt.Sprint("n", g.below(nodes)) })
		slices.Sort(neighbours)
		links[fmt.Sprint("n", n)] = slices.Compact(neighbours)
	}
	return links
}

func (g *generator) promotion(n int) promotion {
	return promotion{Code: fmt.Sprint(strings.ToUpper(g.word()), n), Region: g.region(), Minimum: 1000 * g.below(120), Percent: 2 + g.below(24)}
}

// folder shares out so many files among its children, unevenly.
func (g *generator) folder(files int) *file {
	f := &file{Name: g.word()}
	if files == 1 {
		f.Size = 1 + g.below(100_000)
		return f
	}
	for left := files; left > 0; {
		share := min(left, 1+g.below(1+files/3))
		f.Children = append(f.Children, g.folder(share))
		left -= share
	}
	return f
}
