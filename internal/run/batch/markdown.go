package batch

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/run/units"
)

func (r *report) markdown() []byte {
	var m markdown
	m.line("# Batch %s\n\n%s.", code(r.Label), r.headline())
	if r.Stopped != "" {
		m.line("It stopped early: %s", code(r.Stopped))
	}
	if len(r.Releases) > 1 {
		m.line("\n%s.", r.ranUnder(code))
	}
	m.figures(r)
	if r.Faulted > 0 {
		m.line("\n## Faults\n\n%s. `%s` has each.\n", r.faulted(), faultsFile)
		for _, c := range r.Faults {
			m.line("- %s: %s", c.runs(), code(c.Fault))
		}
	}
	if len(r.Indeterminate) > 0 {
		m.line("\n## Indeterminate\n\nThese runs may have written, and left no result. Look at what they did before `--rerun-indeterminate`.\n")
		for _, n := range r.Indeterminate {
			m.line("- Line %d, repeat %d: %s", n.Line, n.Repeat, code(n.Ref))
		}
	}
	m.inputs("Not passed", "", r.Troubled, func(l *listed) {
		m.line("  %d of %s, first as %s", l.Runs, units.Count(r.Repeat, "run"), code(l.Kind))
		if l.Explanation != "" {
			m.line("\n      %s\n", strings.ReplaceAll(l.Explanation, "\n", "\n      "))
		}
	})
	m.inputs("Stall signals", "These are signals, not proof: an agent may rightly look at its data, or try a call again.\n\n", r.Stalled, func(l *listed) {
		m.line("  %s and %s in %d of %s", units.Count(l.Repeated, "repeated program"), units.Count(l.Idle, "idle turn"), l.Runs, units.Count(r.Repeat, "run"))
	})
	return m.text
}

type markdown struct{ text []byte }

func (m *markdown) line(format string, args ...any) {
	m.text = append(fmt.Appendf(m.text, format, args...), '\n')
}

func (m *markdown) inputs(title, preface string, list []listed, describe func(*listed)) {
	if len(list) == 0 {
		return
	}
	m.text = fmt.Appendf(m.text, "\n## %s\n\n%s", title, preface)
	for i := range list {
		m.line("- Line %d%s:", list[i].Line, named(list[i].Input))
		describe(&list[i])
	}
	if len(list) == maxListed {
		m.line("\nOnly the first %d inputs are listed. `%s` has every run.", maxListed, resultsFile)
	}
}

// figures writes tables with a column for each report.
func (m *markdown) figures(reports ...*report) {
	row := func(name string, cell func(*report) string) {
		for _, r := range reports {
			name += " | " + cell(r)
		}
		m.line("| %s |", name)
	}
	table := func(title string) {
		m.line("")
		row(title, func(r *report) string { return cell(r.Label) })
		row("---", func(*report) string { return "---:" })
	}
	count := func(name string, n func(*report) int) {
		row(name, func(r *report) string { return units.Number(n(r)) })
	}
	some := func(has func(*report) bool) bool { return slices.ContainsFunc(reports, has) }

	table("Outcome")
	if some(func(r *report) bool { return !slices.Equal(r.Releases, reports[0].Releases[:1]) }) {
		row("Releases of ptc", func(r *report) string { return cell(strings.Join(r.Releases, ", ")) })
	}
	row("Pass rate of finished runs", func(r *report) string { return fmt.Sprintf("%.1f%%", math.Floor(r.PassRate*1000+1e-9)/10) })
	count("Passed", func(r *report) int { return r.Passed })
	count("Missed its expectation", func(r *report) int { return r.Missed })
	count("Failed", func(r *report) int { return r.Failed })
	count("Indeterminate", func(r *report) int { return len(r.Indeterminate) })
	if some(func(r *report) bool { return r.Paused > 0 }) {
		count("Paused", func(r *report) int { return r.Paused })
	}
	count("Not run", func(r *report) int { return r.NotRun })

	models := some(func(r *report) bool { return r.Total.Turns > 0 })
	table("For each run: median / 90th / 99th percentile / most")
	row("Latency", func(r *report) string { return r.Latency.text(duration) })
	row("Time in the queue", func(r *report) string { return r.Queue.text(duration) })
	if models {
		row("Turns", func(r *report) string { return r.Turns.text(whole) })
		row("Tokens", func(r *report) string { return r.Tokens.text(whole) })
		table("In all")
		count("Turns", func(r *report) int { return r.Total.Turns })
		if some(func(r *report) bool { return r.Total.Retries > 0 }) {
			count("Retries", func(r *report) int { return r.Total.Retries })
		}
		row("Tokens in", func(r *report) string { return atLeast(r.Total.Uncounted, units.Number(r.Total.TokensIn)) })
		row("Tokens out", func(r *report) string { return atLeast(r.Total.Uncounted, units.Number(r.Total.TokensOut)) })
		row("Cost", func(r *report) string {
			return atLeast(r.Total.Unpriced, strconv.FormatFloat(r.Total.Cost, 'g', 6, 64))
		})
	}
	if models || some(func(r *report) bool { return len(r.Stalled) > 0 }) {
		table("Signals of a stall, not proof")
		count("Runs that repeated a program", func(r *report) int { return r.Repeating })
		count("Runs with a turn that defined, called and returned nothing", func(r *report) int { return r.Idling })
	}

	kinds := map[string]int{}
	for _, r := range reports {
		for kind, n := range r.Kinds {
			kinds[kind] += n
		}
	}
	if len(kinds) > 0 {
		table("Errors by kind")
	}
	for _, kind := range slices.SortedFunc(maps.Keys(kinds), func(a, b string) int { return cmp.Or(kinds[b]-kinds[a], strings.Compare(a, b)) }) {
		count(cell(kind), func(r *report) int { return r.Kinds[kind] })
	}
}

func (s spread) text(unit func(float64) string) string {
	return unit(s.P50) + " / " + unit(s.P90) + " / " + unit(s.P99) + " / " + unit(s.Max)
}

func duration(ms float64) string {
	if ms < 10 {
		return fmt.Sprintf("%.2f ms", ms)
	}
	return units.Duration(time.Duration(ms * float64(time.Millisecond)))
}

func whole(x float64) string { return units.Number(int64(x)) }

// atLeast qualifies a total to which some replies added nothing.
func atLeast(silent int, total string) string {
	switch {
	case silent == 0:
		return total
	case total == "0":
		return "not stated"
	}
	return "at least " + total
}

// code returns a span that shows text as it is, on one line.
func code(text string) string {
	text = strings.ReplaceAll(fault.Printable(text), "\n", " ")
	if !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + " " + text + " " + fence
}

// cell is code for a table, where renderers differ on how to escape a bar.
func cell(text string) string { return code(strings.ReplaceAll(text, "|", "¦")) }

// named shows an input after its line number, unless it is private.
func named(input string) string {
	if input == "" {
		return ""
	}
	return ", " + code(input)
}
