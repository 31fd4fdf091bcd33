package main

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// A result is a workload's cost on one engine.
type result struct {
	engine
	cost
}

// A row holds a workload's result on each chosen engine.
type row struct {
	workload
	results []result
}

// fastest returns the quickest measured result among the engines that match, or the zero result.
func (r row) fastest(match func(engine) bool) result {
	var best result
	for _, x := range r.results {
		if match(x.engine) && x.time > 0 && (best.time == 0 || x.time < best.time) {
			best = x
		}
	}
	return best
}

func isSubject(e engine) bool { return e.role == subject }
func isPeer(e engine) bool    { return e.role == peer }

// ratio returns 0 if the divisor is missing.
func ratio(x, over float64) float64 {
	if over == 0 {
		return 0
	}
	return x / over
}

// A rival is a column of ratios: the time of the fastest engine that matches, over ptc's.
type rival struct {
	title string
	match func(engine) bool
}

func rivals(engines []engine) []rival {
	all := []rival{{"lead", isPeer}}
	for _, e := range engines {
		if e.role == external {
			all = append(all, rival{e.name + " / ptc", func(other engine) bool { return other.name == e.name }})
		}
	}
	return all
}

func (v rival) ratio(r row) float64 { return ratio(r.fastest(v.match).time, r.fastest(isSubject).time) }

// comparison shows the times, the ratios, and what ptc allocates.
func comparison(engines []engine, rows []row) string {
	heading := []string{""}
	for _, e := range engines {
		heading = append(heading, e.name)
	}
	for _, v := range rivals(engines) {
		heading = append(heading, v.title)
	}
	table := [][]string{append(heading, "ptc bytes", "allocs")}
	for _, r := range rows {
		line := []string{r.Name}
		for _, x := range r.results {
			line = append(line, x.formatTime())
		}
		for _, v := range rivals(engines) {
			line = append(line, formatRatio(v.ratio(r)))
		}
		ours := r.fastest(isSubject)
		table = append(table, append(line, ours.formatBytes(), ours.formatAllocs()))
	}
	return markdown("Mean CPU time a run. The lead is the fastest Go peer's time over ptc's.", table)
}

// summary sums up each column of ratios, for each group and over all the rows.
func summary(engines []engine, rows []row) string {
	heading := []string{""}
	for _, v := range rivals(engines) {
		heading = append(heading, v.title, "least")
	}
	table := [][]string{heading}
	add := func(name string, rows []row) {
		line := []string{name}
		for _, v := range rivals(engines) {
			mean, least := v.sumUp(rows)
			line = append(line, mean, least)
		}
		table = append(table, line)
	}
	var groups []string
	for _, r := range rows {
		if !slices.Contains(groups, r.Group) {
			groups = append(groups, r.Group)
			add(r.Group, slices.DeleteFunc(slices.Clone(rows), func(other row) bool { return other.Group != r.Group }))
		}
	}
	if len(groups) > 1 {
		add("all", rows)
	}
	return markdown("Geometric means, each with the number of programs that it covers.", table)
}

// sumUp gives the count too, since flags, a missing version or a failure may leave rows out.
func (v rival) sumUp(rows []row) (mean, least string) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return v.ratio(r) == 0 })
	if len(rows) == 0 {
		return "", ""
	}
	logs := 0.0
	for _, r := range rows {
		logs += math.Log(v.ratio(r))
	}
	worst := slices.MinFunc(rows, func(a, b row) int { return cmp.Compare(v.ratio(a), v.ratio(b)) })
	mean = fmt.Sprintf("%s (%d)", formatRatio(math.Exp(logs/float64(len(rows)))), len(rows))
	return mean, worst.Name + " " + formatRatio(v.ratio(worst))
}
