package main

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

// unseenMakers make the data of the group unseen. The stored results depend on the order of their draws.
func unseenMakers() map[string]maker {
	return map[string]maker{
		"formulas": formulasData, "meetings": meetingsData, "overdue": overdueData, "search": searchData,
		"sessions": sessionsData, "signups": signupsData, "standings": standingsData, "stocklots": stockLotsData,
		"versions": versionsData, "wrap": wrapData,
	}
}

func formulasData(g *generator, scale int) record {
	return record{
		{"vars", record{{"price", 12}, {"qty", 3}, {"tax", 7}, {"fee", 5}}},
		{"formulas", fill(150*scale, func(int) string { return g.formula(3) })},
	}
}

func (g *generator) formula(depth int) string {
	if depth == 0 {
		return g.pick("price", "qty", "tax", "fee", strconv.Itoa(1+g.below(20)))
	}
	return fmt.Sprintf(g.pick("%s %s %s", "(%s %s %s)"), g.formula(depth-1), g.pick("+", "-", "*"), g.formula(g.below(depth)))
}

func meetingsData(g *generator, scale int) record {
	people := fill(40*scale, func(n int) string { return fmt.Sprint("p", n) })
	event := func(int) record {
		start := 540 + 15*g.below(32)
		return record{{"who", g.pick(people...)}, {"start", start}, {"end", start + 15*(1+g.below(4))}}
	}
	request := func(n int) record {
		return record{{"id", n}, {"minutes", 15 * (1 + g.below(4))}, {"people", fill(2+g.below(3), func(int) string { return g.pick(people...) })}}
	}
	return record{{"events", fill(160*scale, event)}, {"requests", fill(150*scale, request)}}
}

func overdueData(g *generator, scale int) record {
	count := 1200 * scale
	invoice := func(n int) record {
		issued := time.Date(2024, time.October, 1+g.below(240), 0, 0, 0, 0, time.UTC)
		return record{
			{"id", fmt.Sprint("INV-", n)}, {"customer", fmt.Sprint("c", g.below(60*scale))}, {"issued", issued.Format(time.DateOnly)},
			{"terms", 15 * (1 + g.below(4))}, {"cents", 1000 * (1 + g.below(50))},
		}
	}
	payment := func(int) record {
		return record{{"ref", fmt.Sprint(g.pick("INV-", "inv-"), g.below(count+count/20))}, {"cents", 1000 * (1 + g.below(40))}}
	}
	return record{{"today", "2025-06-01"}, {"invoices", fill(count, invoice)}, {"payments", fill(count, payment)}}
}

func searchData(g *generator, scale int) record {
	words := fill(300, func(int) string { return g.word() })
	phrase := func(length int) string {
		return strings.Join(fill(length, func(int) string { return words[g.below(1+g.below(len(words)))] }), " ")
	}
	doc := func(n int) record {
		return record{{"id", n + 1}, {"text", title(phrase(8)) + ", the " + phrase(5+g.below(15)) + "."}}
	}
	return record{{"docs", fill(120*scale, doc)}, {"queries", fill(25, func(int) string { return phrase(3) })}}
}

func sessionsData(g *generator, scale int) record {
	click := func(n int) record {
		return record{
			{"user", fmt.Sprint("u", g.below(80*scale))}, {"at", n * 7919 % (1500 * scale) * 20 / scale},
			{"page", g.pick("home", "home", "search", "product", "product", "cart", "checkout")},
		}
	}
	return record{{"clicks", fill(1500*scale, click)}}
}

func signupsData(g *generator, scale int) record {
	form := func(n int) record {
		r := record{{"id", n}, {"name", g.word()}, {"email", g.word() + g.pick("@mail.test", "@corp.test", "@post.test", "@nowhere")}}
		if g.below(10) == 0 {
			r = append(r, field{"age", "unknown"})
		} else {
			r = append(r, field{"age", 10 + g.below(70)})
		}
		if g.below(8) > 0 {
			r = append(r, field{"plan", g.pick("free", "free", "pro", "team", "gold")})
		}
		if g.below(2) == 0 {
			r = append(r, field{"seats", g.below(60)})
		}
		return r
	}
	schema := []record{
		{{"field", "name"}, {"type", "string"}, {"required", true}, {"shortest", 3}},
		{{"field", "email"}, {"type", "email"}, {"required", true}},
		{{"field", "age"}, {"type", "number"}, {"min", 18}, {"max", 120}},
		{{"field", "plan"}, {"type", "string"}, {"required", true}, {"options", []string{"free", "pro", "team"}}},
		{{"field", "seats"}, {"type", "number"}, {"min", 1}, {"max", 50}},
	}
	return record{{"schema", schema}, {"forms", fill(800*scale, form)}}
}

func standingsData(g *generator, scale int) record {
	teams := 40 * scale
	match := func(int) record {
		home := g.below(teams)
		return record{
			{"home", fmt.Sprint("team", home)}, {"away", fmt.Sprint("team", (home+1+g.below(teams-1))%teams)},
			{"score", fmt.Sprint(g.below(5), "-", g.below(4))},
		}
	}
	return record{{"matches", fill(1500*scale, match)}}
}

func stockLotsData(g *generator, scale int) record {
	move := func(int) record {
		return record{
			{"sku", fmt.Sprint("sku", g.below(50*scale))}, {"kind", g.pick("buy", "sell")},
			{"qty", 1 + g.below(30)}, {"price", 100 + g.below(200)},
		}
	}
	return record{{"moves", fill(4000*scale, move)}}
}

func versionsData(g *generator, scale int) record {
	version := func(int) string { return fmt.Sprintf("%d.%d.%d", 1+g.below(3), g.below(12), g.below(10)) }
	registry := record(fill(30*scale, func(n int) field { return field{fmt.Sprint("pkg", n), fill(12, version)} }))
	dependency := func(n int) record {
		return record{{"name", registry[g.below(len(registry))].key}, {"range", g.pick("^", "^", "~", ">=", "") + version(n)}}
	}
	return record{{"registry", registry}, {"deps", fill(400*scale, dependency)}}
}

func wrapData(g *generator, scale int) record {
	return record{{"width", 48}, {"text", strings.Join(fill(70*scale, func(int) string { return g.sentence(20 + g.below(60)) }), "\n\n")}}
}
