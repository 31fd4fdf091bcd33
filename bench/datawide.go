package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// wideMakers make the data of the group wide. The stored results depend on the order of their draws.
func wideMakers() map[string]maker {
	return map[string]maker{
		"access": accessData, "booking": bookingData, "buildorder": buildOrderData, "clusters": clustersData,
		"contacts": contactsData, "counters": countersData, "csv": csvData, "latency": latencyData,
		"ledger": ledgerData, "life": lifeData, "linediff": lineDiffData, "orbits": orbitsData,
		"queens": queensData, "redact": redactData, "report": reportData, "response": responseData,
		"routes": routesData, "segments": segmentsData, "template": templateData, "usage": usageData,
	}
}

func accessData(g *generator, scale int) record {
	line := func(n int) string {
		if g.below(40) == 0 {
			return "-- rotated --"
		}
		path := fmt.Sprintf(g.pick("/users/%d", "/users/%d/orders", "/items/%d", "/search?page=%d"), g.below(5000))
		return fmt.Sprintf(`10.0.%d.%d - - [12/Mar/2025:%02d:%02d:07 +0000] "%s %s HTTP/1.1" %s %d`,
			g.below(4), g.below(60), n/60%24, n%60, g.pick("GET", "GET", "POST"), path,
			g.pick("200", "200", "200", "304", "404", "500"), g.below(20_000))
	}
	return record{{"log", strings.Join(fill(500*scale, line), "\n")}}
}

func bookingData(g *generator, scale int) record {
	cities := []string{"ARN", "BER", "CDG", "LIS", "OSL", "ROM"}
	flight := func(n int) record {
		return record{{"id", n}, {"at", n * 7}, {"to", g.pick(cities...)}, {"fare", 40 + g.below(400)}, {"fee", g.below(40)}, {"seats", g.below(9)}}
	}
	wish := func(int) record {
		return record{{"to", g.pick(cities...)}, {"party", 1 + g.below(6)}, {"budget", 300 + g.below(900)}, {"by", 300 + g.below(900)}}
	}
	return record{{"flights", fill(800*scale, flight)}, {"wishes", fill(80, wish)}}
}

func buildOrderData(g *generator, scale int) record {
	needs := func(n int) []string {
		if n == 0 {
			return []string{}
		}
		names := fill(g.below(4), func(int) string { return fmt.Sprint("t", g.below(n)) })
		slices.Sort(names)
		return slices.Compact(names)
	}
	tasks := fill(1500*scale, func(n int) record {
		return record{{"name", fmt.Sprint("t", n)}, {"minutes", 1 + g.below(20)}, {"needs", needs(n)}}
	})
	slices.Reverse(tasks)
	return record{{"tasks", tasks}}
}

func clustersData(g *generator, scale int) record {
	ids := fill(2500*scale, func(n int) string { return fmt.Sprint("acct", n) })
	link := func(int) []string { return []string{g.pick(ids...), g.pick(ids...)} }
	return record{{"ids", ids}, {"links", fill(2000*scale, link)}}
}

func contactsData(g *generator, scale int) record {
	names := fill(700*scale, func(int) string { return g.word() })
	email := func() string {
		space := g.pick("", " ", "")
		capital := g.below(3) == 2
		name := g.pick(names...)
		if capital {
			name = title(name)
		}
		return space + name + "@" + g.pick("example.com", "Example.org", "mail.test")
	}
	contact := func(n int) record { return record{{"id", n}, {"name", g.word()}, {"email", email()}} }
	return record{{"contacts", fill(3000*scale, contact)}}
}

func countersData(g *generator, scale int) record {
	outcome := func() field { return field{g.pick("ok", "retry", "timeout", "denied", "error"), 1 + g.below(90)} }
	service := func() field { return field{fmt.Sprint("svc", g.below(30)), newRecord(4, outcome)} }
	host := func(n int) record { return record{{"host", fmt.Sprint("h", n%50)}, {"counts", newRecord(6, service)}} }
	return record{{"reports", fill(400*scale, host)}}
}

func csvData(g *generator, scale int) record {
	rows := fill(1500*scale, func(n int) string {
		return fmt.Sprintf("%d,%s,%s,%d,%s,%s", n, g.word(), g.pick("eng", "ops", "sales", "legal", "hr"),
			30_000+g.below(90_000), fraction(g.below(50), 10), g.pick("true", "true", "false"))
	})
	return record{{"csv", "id,name,dept,salary,rating,active\n" + strings.Join(rows, "\n")}}
}

func latencyData(g *generator, scale int) record {
	span := func(n int) record {
		return record{
			{"id", n},
			{"service", fmt.Sprint("svc", g.below(8))},
			{"method", g.pick("GET", "GET", "POST", "PUT")},
			{"micros", g.below(900)*g.below(900)*3 + n},
		}
	}
	return record{{"spans", fill(3000*scale, span)}}
}

func ledgerData(g *generator, scale int) record {
	accounts := fill(400*scale, func(n int) string { return fmt.Sprint("a", n) })
	event := func(n int) record {
		return record{
			{"id", n},
			{"type", g.pick("deposit", "deposit", "withdraw", "transfer")},
			{"account", g.pick(accounts...)},
			{"to", g.pick(accounts...)},
			{"amount", 1 + g.below(500)},
		}
	}
	return record{{"accounts", accounts}, {"events", fill(4000*scale, event)}}
}

func lifeData(g *generator, scale int) record {
	var cells [][2]int
	for x := range 22 * scale {
		for y := range 22 {
			if g.below(3) == 0 {
				cells = append(cells, [2]int{100 + x, 100 + y})
			}
		}
	}
	return record{{"cells", cells}, {"generations", 10}}
}

func lineDiffData(g *generator, _ int) record {
	old := fill(110, func(int) string { return g.sentence(4) })
	var edited []string
	for _, line := range old {
		added, replacement := g.sentence(4), g.sentence(4)
		switch g.below(11) {
		case 8: // deleted
		case 9:
			edited = append(edited, line, added)
		case 10:
			edited = append(edited, replacement)
		default:
			edited = append(edited, line)
		}
	}
	return record{{"old", strings.Join(old, "\n")}, {"new", strings.Join(edited, "\n")}}
}

func orbitsData(g *generator, _ int) record {
	place := func() float64 { return float64(g.below(2000))/10 - 99.95 }
	speed := func() float64 { return float64(g.below(100))/100 - 0.495 }
	body := func(n int) record {
		return record{{"id", n}, {"x", place()}, {"y", place()}, {"vx", speed()}, {"vy", speed()}, {"mass", 1.5 + float64(g.below(20))}}
	}
	return record{{"bodies", fill(12, body)}, {"steps", 60}, {"dt", 0.05}}
}

func queensData(*generator, int) record { return record{{"size", 7}} }

func redactData(g *generator, scale int) record { return record{{"org", g.person(5, scale)}} }

// person has so many levels of reports, and width times the usual number in the first.
func (g *generator) person(levels, width int) record {
	p := record{
		{"name", g.word()},
		{"phone", strconv.Itoa(g.below(10_000_000))},
		{"profile", record{
			{"city", g.word()},
			{"birthday", fmt.Sprintf("19%02d", g.below(100))},
			{"tags", fill(1+g.below(3), func(int) string { return g.word() })},
		}},
	}
	if levels == 0 {
		return p
	}
	reports := fill((2+g.below(3))*width, func(int) record { return g.person(levels-1, 1) })
	return append(p, field{"reports", reports})
}

func reportData(g *generator, scale int) record {
	row := func(int) record {
		return record{
			{"name", g.sentence(1 + g.below(2))},
			{"units", g.below(5000)},
			{"price", fraction(4+g.below(40_000), 4)},
			{"share", fraction(g.below(1000), 1000)},
		}
	}
	return record{{"rows", fill(600*scale, row)}}
}

func responseData(g *generator, scale int) record {
	stamp := func(seconds int) string {
		return time.Date(2025, 1, 1, 0, 0, seconds, 0, time.UTC).Format(time.RFC3339)
	}
	starts := fill(800*scale, func(int) int { return g.below(300 * 86_400) })
	ticket := func(n int) record {
		return record{
			{"team", g.pick("billing", "access", "devices", "other")},
			{"opened", stamp(starts[n])},
			{"closed", stamp(starts[n] + g.below(700)*g.below(700))},
		}
	}
	return record{{"cases", fill(len(starts), ticket)}}
}

func routesData(g *generator, scale int) record {
	cities := fill(1000*scale, func(n int) string { return fmt.Sprint("c", n) })
	road := func(int) record { return record{{"to", g.pick(cities...)}, {"km", 1 + g.below(90)}} }
	roads := fill(len(cities), func(n int) field { return field{cities[n], fill(2+g.below(4), road)} })
	return record{{"roads", record(roads)}, {"start", cities[0]}}
}

func segmentsData(g *generator, scale int) record {
	segment := func(int) record { return g.rule(2) }
	user := func(int) record {
		return record{{"age", 16 + g.below(60)}, {"spend", g.below(1000)}, {"plan", g.plan()}, {"country", g.country()}}
	}
	return record{{"segments", fill(10, segment)}, {"users", fill(600*scale, user)}}
}

func (g *generator) plan() string    { return g.pick("free", "pro", "team") }
func (g *generator) country() string { return g.pick("SE", "DE", "FR", "US", "JP") }

func (g *generator) rule(depth int) record {
	if depth == 0 {
		tests := []record{
			{{"op", "over"}, {"field", "age"}, {"value", 18 + g.below(50)}},
			{{"op", "over"}, {"field", "spend"}, {"value", g.below(900)}},
			{{"op", "is"}, {"field", "plan"}, {"value", g.plan()}},
			{{"op", "in"}, {"field", "country"}, {"value", []string{g.country(), g.country()}}},
		}
		return tests[g.below(len(tests))]
	}
	op, parts := g.pick("all", "all", "any", "not"), 1
	if op != "not" {
		parts = 2 + g.below(2)
	}
	return record{{"op", op}, {"rules", fill(parts, func(int) record { return g.rule(depth - 1) })}}
}

func templateData(g *generator, scale int) record {
	const letter = "<p>Dear {{name}},</p><p>Your order {{order}} of {{count}} items left our {{city}} depot today. " +
		"Questions? Ask {{agent}} and quote {{order}}.</p><p>{{note}}</p>"
	person := func(int) record {
		return record{
			{"name", title(g.word()) + g.pick("", " & Co", " <ltd>")},
			{"order", fmt.Sprint("A-", g.below(99_999))},
			{"count", 1 + g.below(12)},
			{"city", title(g.word())},
			{"agent", g.word()},
		}
	}
	return record{{"template", letter}, {"people", fill(300*scale, person)}}
}

func usageData(g *generator, scale int) record {
	tool := func(int) string { return strconv.Quote(g.pick("search", "read", "write")) }
	line := func(n int) string {
		return fmt.Sprintf(`{"id": "r%d", "model": %q, "usage": {"input": %d, "output": %d}, "tools": [%s], "note": %q}`,
			n, g.pick("small", "medium", "large"), g.below(4000), g.below(900), strings.Join(fill(g.below(3), tool), ", "), g.sentence(4))
	}
	return record{{"lines", strings.Join(fill(600*scale, line), "\n")}}
}
