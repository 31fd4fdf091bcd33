package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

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

// formatRatio leaves the cell empty if either figure is missing.
func formatRatio(x float64) string {
	if x == 0 {
		return ""
	}
	return fmt.Sprintf("%.2f×", x)
}

func (c cost) formatTime() string { return c.format(formatUnits(c.time, "ns", "µs", "ms", "s")) }

func (c cost) formatBytes() string {
	return c.format(formatUnits(math.Round(c.bytes), "B", "kB", "MB", "GB"))
}

func (c cost) formatAllocs() string { return c.format(fmt.Sprintf("%.0f", c.allocs)) }

// format leaves the cell empty if c was not measured.
func (c cost) format(cell string) string {
	if c == (cost{}) {
		return ""
	}
	return cell
}

// formatUnits gives three digits, in the unit that suits. Each unit is a thousand of the one before.
func formatUnits(x float64, units ...string) string {
	for ; x >= 999.5 && len(units) > 1; units = units[1:] {
		x /= 1000
	}
	return fmt.Sprintf("%.3g %s", x, units[0])
}
