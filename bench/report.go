package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A row holds a workload's cost on each engine of the report.
type row struct {
	workload
	costs []cost
}

// A report is the costs at one scale. Its methods return Markdown tables.
type report struct {
	engines []engine
	rows    []row
}

// A figure is one part of a cost.
type figure struct {
	title  string
	of     func(cost) float64
	format func(float64) string
}

func timeFigures() []figure {
	return []figure{
		{"Best time", func(c cost) float64 { return c.best }, formatTime},
		{"Mean time", func(c cost) float64 { return c.mean }, formatTime},
	}
}

func bytesFigure() figure {
	return figure{"Bytes allocated", func(c cost) float64 { return c.bytes }, formatBytes}
}

func allocsFigure() figure {
	return figure{"Allocations", func(c cost) float64 { return c.allocs }, func(n float64) string { return fmt.Sprintf("%.0f", n) }}
}

// comparison shows each figure, and for the times ptc's lead over the fastest peer.
func (r report) comparison() string {
	var out string
	for _, f := range timeFigures() {
		table := r.table(f)
		table[0] = append(table[0], "peer / ptc")
		for i, row := range r.rows {
			table[i+1] = append(table[i+1], formatRatio(r.lead(row, f)))
		}
		out += markdown(f.title+" a run", table) + r.geometricMeans(f)
	}
	for _, f := range []figure{allocsFigure(), bytesFigure()} {
		out += markdown(f.title+" a run", r.table(f))
	}
	return out
}

// growth shows the figures of r, each with its ratio to the same in base.
func (r report) growth(base report) string {
	var out string
	for _, f := range append(timeFigures(), bytesFigure()) {
		table := r.table(f)
		for i, row := range r.rows {
			for j, c := range row.costs {
				if small := f.of(base.rows[i].costs[j]); c != (cost{}) && small >= 1 {
					table[i+1][j+1] += " (" + formatRatio(f.of(c)/small) + ")"
				}
			}
		}
		out += markdown(fmt.Sprintf("%s a run with %d times the data, and its growth", f.title, largeScale), table)
	}
	return out
}

// table returns a heading, and a line of cells for each row.
func (r report) table(f figure) [][]string {
	table := [][]string{{""}}
	for _, e := range r.engines {
		table[0] = append(table[0], e.name)
	}
	for _, row := range r.rows {
		line := []string{row.Name}
		for _, c := range row.costs {
			cell := ""
			if c != (cost{}) {
				cell = f.format(f.of(c))
			}
			line = append(line, cell)
		}
		table = append(table, line)
	}
	return table
}

// lead returns the fastest peer's figure over ptc's, or 0 if either is missing.
func (r report) lead(row row, f figure) float64 {
	var ours float64
	var peers []float64
	for i, e := range r.engines {
		switch x := f.of(row.costs[i]); {
		case e.name == subject:
			ours = x
		case e.isPeer() && x > 0:
			peers = append(peers, x)
		}
	}
	if ours == 0 || len(peers) == 0 {
		return 0
	}
	return slices.Min(peers) / ours
}

// geometricMeans says how many workloads each mean covers, since flags or a failure may leave some out.
func (r report) geometricMeans(f figure) string {
	var out string
	for _, g := range []group{core, varied} {
		logs, count := 0.0, 0
		for _, row := range r.rows {
			if lead := r.lead(row, f); row.Group == g && lead > 0 {
				logs, count = logs+math.Log(lead), count+1
			}
		}
		if count > 1 {
			out += fmt.Sprintf("Geometric mean of %d %s programs: %s\n\n", count, g, formatRatio(math.Exp(logs/float64(count))))
		}
	}
	return out
}

// markdown aligns the first column to the left and the others to the right.
func markdown(title string, table [][]string) string {
	widths := make([]int, len(table[0]))
	for _, line := range table {
		for i, cell := range line {
			widths[i] = max(widths[i], len([]rune(cell)), 3)
		}
	}
	rule := fill(len(widths), func(i int) string { return strings.Repeat("-", widths[i]-1) + ":" })
	rule[0] = strings.Repeat("-", widths[0])

	var b strings.Builder
	b.WriteString(title + "\n\n")
	for _, line := range slices.Insert(table, 1, rule) {
		fmt.Fprintf(&b, "| %-*s |", widths[0], line[0])
		for i, cell := range line[1:] {
			fmt.Fprintf(&b, " %*s |", widths[i+1], cell)
		}
		b.WriteByte('\n')
	}
	return b.String() + "\n"
}

func formatRatio(x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f×", x)
}

func formatTime(ns float64) string { return formatUnits(ns, "ns", "µs", "ms", "s") }
func formatBytes(n float64) string { return formatUnits(math.Round(n), "B", "kB", "MB", "GB") }

// formatUnits gives three digits, in the unit that suits. Each unit is a thousand of the one before.
func formatUnits(x float64, units ...string) string {
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	return fmt.Sprintf("%.3g %s", x, units[0])
}
