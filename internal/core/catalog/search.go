package catalog

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// An Entry is something that a search can find.
type Entry struct {
	Ref string

	name, text string // as stems
	doc        string
	form       string // of a function
	tool       *Tool  // of a tool
}

// indexed is how much of a description is searched. What comes later is examples, which match anything.
const indexed = 600

func newEntry(ref, name, doc string) Entry {
	return Entry{Ref: ref, name: stems(name), text: stems(doc[:min(len(doc), indexed)]), doc: doc}
}

// Function returns the entry of a component's function, which form shows how to call.
func Function(m *meter.Meter, ref, form, doc string) (Entry, error) {
	size := len(ref) + len(form) + min(len(doc), indexed)
	if m.Step(8+size/4) != nil || m.Alloc(256+6*size) != nil {
		return Entry{}, m.Err()
	}
	e := newEntry(ref, ref, doc)
	e.form = form
	return e, nil
}

// Found is the outcome of a search.
type Found struct {
	Best []*Entry
	More int // that match less well
}

// Search ranks the tools and some functions by the words of a query.
func (c *Catalog) Search(m *meter.Meter, functions []Entry, query string) (Found, error) {
	const shown = 15
	terms, n := termsOf(query), c.Len()+len(functions)
	if m.Step(n*8*len(terms)) != nil || m.AllocEach(n, 48+len(terms)) != nil {
		return Found{}, m.Err()
	}
	ranked := rank(c.all(), functions, terms)
	best := ranked[:min(len(ranked), shown)]
	return Found{Best: best, More: len(ranked) - len(best)}, nil
}

// rank returns the entries that have any of the terms, the best first.
func rank(tools, functions []Entry, terms []term) []*Entry {
	type scored struct {
		*Entry
		score int
	}
	all := make([]scored, 0, len(tools)+len(functions))
	for _, entries := range [...][]Entry{functions, tools} {
		for i := range entries {
			all = append(all, scored{Entry: &entries[i]})
		}
	}
	fits := make([]uint8, len(all))
	for _, t := range terms {
		having := 0
		for i, e := range all {
			fits[i] = uint8(3*t.fit(e.name) + t.fit(e.text))
			having += min(int(fits[i]), 1)
		}
		rarity := int(8 * math.Log2(1+float64(len(all))/float64(max(having, 1))))
		for i, fit := range fits {
			if fit > 0 { // to have another of the words counts for more than to have one twice
				all[i].score += rarity * (8 + int(fit))
			}
		}
	}
	all = slices.DeleteFunc(all, func(e scored) bool { return e.score == 0 })
	for i, e := range all { // of two names with the words, the one with fewer others is meant
		all[i].score = e.score * 1000 / (40 + strings.Count(e.name, " "))
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Or(b.score-a.score, strings.Compare(a.Ref, b.Ref)) })
	ranked := make([]*Entry, len(all))
	for i, e := range all {
		ranked[i] = e.Entry
	}
	return ranked
}

const listingHead = "Best matches first. (doc NAME) has the optional arguments and the result."

// Listing gives each of the best a line: how to call it, and what it does.
func (f Found) Listing(m *meter.Meter) (string, error) {
	lines := []string{listingHead}
	for _, e := range f.Best {
		line := e.form
		if e.tool != nil {
			input, err := readSchema(m, e.tool.Input)
			if err != nil {
				return "", err
			}
			line = callOf(e.tool.Name, input)
		}
		if summary := summaryOf(e.doc); summary != "" {
			line += " ; " + summary
		}
		lines = append(lines, line)
	}
	if f.More > 0 {
		lines = append(lines, fmt.Sprintf(`%d more match less well. Add words, or list one server's tools with (dir "SERVER").`, f.More))
	}
	return strings.Join(lines, "\n"), nil
}

// summaryOf returns the first sentence of a description, on one line.
func summaryOf(doc string) string {
	const longest = 100
	first, _, _ := strings.Cut(strings.TrimSpace(value.Clip(doc, indexed)), "\n\n")
	first = oneLine(first)
	if end := strings.Index(first, ". "); end >= 0 && !strings.HasSuffix(first[:end], "e.g") {
		first = first[:end+1]
	}
	return value.Clip(first, longest)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

const nothingHead = "No tool has those words."

// Nothing says where to look after a search that found nothing, or is "" if there are no tools.
func (c *Catalog) Nothing(m *meter.Meter) string {
	const listed = 40
	if c.Len() == 0 || m.Step(c.Len()) != nil {
		return ""
	}
	var servers []string
	for _, e := range c.entries {
		if server := serverOf(e.tool.Name); server != "" && len(servers) < listed && !slices.Contains(servers, server) {
			servers = append(servers, server)
		}
	}
	if servers == nil {
		return nothingHead + ` Try others, or list all with (dir "tool").`
	}
	return nothingHead + ` Try others, or (dir "SERVER") for one of: ` + strings.Join(servers, " ")
}

// IsListing reports whether text is from Listing or Nothing.
func IsListing(text string) bool {
	return strings.HasPrefix(text, listingHead) || strings.HasPrefix(text, nothingHead)
}
