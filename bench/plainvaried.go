package main

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func plainNested(d *dataset) any {
	type summary struct {
		Name    string `json:"name"`
		Payroll int    `json:"payroll"`
		Skills  int    `json:"skills"`
	}
	var largest summary
	total := 0
	for _, dept := range d.departments {
		payroll, skills := 0, map[string]bool{}
		for _, t := range dept.Teams {
			for _, m := range t.Members {
				if m.Address.Country == "US" {
					continue
				}
				if m.Review.Score >= 4 {
					m.Pay.Base += 2500
				}
				payroll += m.Pay.Base + m.Pay.Bonus
				for _, skill := range m.Skills {
					skills[skill] = true
				}
			}
		}
		total += payroll
		if payroll > largest.Payroll {
			largest = summary{dept.Name, payroll, len(skills)}
		}
	}
	return object{"payroll": total, "largest": largest}
}

func plainRegex() plain {
	pattern := regexp.MustCompile(`([A-Z]+) /([a-z]+)/\d+ (\d{3}) (\d+)ms`)
	return func(d *dataset) any {
		requests, total, failures := 0, 0, map[string]int{}
		for _, line := range d.lines {
			groups := pattern.FindStringSubmatch(line)
			if groups == nil {
				continue
			}
			status, badStatus := strconv.Atoi(groups[3])
			ms, badTime := strconv.Atoi(groups[4])
			if err := errors.Join(badStatus, badTime); err != nil {
				return err
			}
			requests, total = requests+1, total+ms
			if status >= 500 {
				failures[groups[1]+" "+groups[2]]++
			}
		}
		return object{"requests": requests, "ms": total, "worst": commonest(failures, 1)[0]}
	}
}

func plainGraph(d *dataset) any {
	type visit struct {
		node  string
		depth int
	}
	queue, seen := []visit{{startNode, 0}}, map[string]bool{startNode: true}
	hops, farthest := 0, 0
	for head := 0; head < len(queue); head++ {
		v := queue[head]
		hops, farthest = hops+v.depth, max(farthest, v.depth)
		for _, n := range d.links[v.node] {
			if !seen[n] {
				seen[n], queue = true, append(queue, visit{n, v.depth + 1})
			}
		}
	}
	return object{"reached": len(seen), "hops": hops, "farthest": farthest}
}

func plainOffers(d *dataset) any {
	type offer struct {
		Order  int    `json:"order"`
		Code   string `json:"code"`
		Saving int    `json:"saving"`
	}
	var offers []offer
	for i := range d.orders {
		o := &d.orders[i]
		if o.Status != "open" {
			continue
		}
		gross := o.Qty * o.Cents
		for _, p := range d.promotions {
			if saving := gross * p.Percent / 100; p.Region == o.Region && gross >= p.Minimum && saving > 1000 {
				offers = append(offers, offer{o.ID, p.Code, saving})
			}
		}
	}
	total := 0
	for _, o := range offers {
		total += o.Saving
	}
	return object{"offers": len(offers), "saving": total, "last": offers[len(offers)-1]}
}

func plainRanking(d *dataset) any {
	ranked := fill(len(d.orders), func(n int) *order { return &d.orders[n] })
	slices.SortFunc(ranked, func(a, b *order) int {
		switch {
		case a.Region != b.Region:
			return strings.Compare(a.Region, b.Region)
		case a.Qty != b.Qty:
			return cmp.Compare(b.Qty, a.Qty)
		}
		return cmp.Or(strings.Compare(a.Customer, b.Customer), cmp.Compare(a.ID, b.ID))
	})
	checksum := 0
	for _, o := range ranked {
		checksum = (checksum*31 + o.ID) % 1000003
	}
	return object{"top": fill(3, func(n int) int { return ranked[n].ID }), "checksum": checksum}
}

func plainTree(d *dataset) any {
	large := d.root.prune(80_000).appendPaths(nil, "")
	return object{"size": d.root.totalSize(), "height": d.root.height(), "large": len(large), "last": large[len(large)-1]}
}

func (f *file) totalSize() int {
	total := f.Size
	for _, child := range f.Children {
		total += child.totalSize()
	}
	return total
}

func (f *file) height() int {
	tallest := 0
	for _, child := range f.Children {
		tallest = max(tallest, child.height())
	}
	return tallest + 1
}

func (f *file) prune(least int) *file {
	if f.Size >= least {
		return f
	}
	var kept []*file
	for _, child := range f.Children {
		if child = child.prune(least); child != nil {
			kept = append(kept, child)
		}
	}
	if kept == nil {
		return nil
	}
	return &file{Name: f.Name, Children: kept}
}

func (f *file) appendPaths(paths []string, prefix string) []string {
	path := prefix + "/" + f.Name
	if f.Children == nil {
		return append(paths, path)
	}
	for _, child := range f.Children {
		paths = child.appendPaths(paths, path)
	}
	return paths
}
