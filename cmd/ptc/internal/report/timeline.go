package report

import (
	"slices"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/run/units"
)

const (
	rowHeight = 20
	// What overlaps in time gets a row of its own, up to this many.
	maxRows = 4
	// A bar with this share of the width has room for its number.
	wideShare = 0.03
	// This much is left between bars, and no bar is thinner than twice it.
	gapShare = 0.002
)

// A bar is a stretch of time that links to its node.
type bar struct {
	start              time.Time
	took               time.Duration
	class, id          string
	label, description string
}

func (r *report) timeline() {
	var turns []bar
	lanes := map[string][]bar{}
	for _, g := range r.groups {
		start, took := g.span()
		if g.turn > 0 {
			turns = append(turns, bar{start, took, request + " " + g.tone(), g.nodes[0].id, strconv.Itoa(g.turn), g.title()})
		}
	}
	for _, n := range r.nodes {
		kind, s := n.kind, n.step
		if kind == result && !s.IsEntryCall() {
			kind = program
		} else if kind != reply && kind != tool {
			continue
		}
		lanes[kind] = append(lanes[kind], bar{s.Start, s.Duration, kind + " " + n.tone, n.id, "", n.group.title() + ", " + line(s.Name, kind)})
	}
	r.Put(`<section class="card"><h2>Timeline</h2><div class="lanes">`)
	if entry := r.run.EntryCall(); entry != nil && (len(turns) == 0 || interrupts(r.run.Reason)) { // else its own time would be a blank
		class, _ := Outcome(&r.run.Summary)
		r.lane("Workflow", []bar{{entry.Start, entry.Duration, class, r.nodes[0].id, "", "Workflow"}})
	}
	r.lane("Turns", turns)
	r.lane("Model", lanes[reply])
	r.lane("Programs", lanes[program])
	r.lane("Tools", lanes[tool])
	r.axis()
	r.Put(`</div>`)
	r.slowest()
	r.Put(`</section>`)
}

// shareOf returns what part of the run's time d is.
func (r *report) shareOf(d time.Duration) float64 { return ratio(int64(d), int64(r.run.Duration())) }

func ratio(part, whole int64) float64 { return min(max(float64(part)/float64(max(whole, 1)), 0), 1) }

func percent(share float64) string { return strconv.FormatFloat(100*share, 'f', 2, 64) + "%" }

// lane draws bars. They are left out of the tab order, since the steps below hold the same.
func (r *report) lane(name string, bars []bar) {
	if len(bars) == 0 {
		return
	}
	var ends []time.Time // of each row's last bar
	rows := make([]int, len(bars))
	for i, b := range bars {
		rows[i] = slices.IndexFunc(ends, func(end time.Time) bool { return !end.After(b.start) })
		if rows[i] < 0 && len(ends) < maxRows {
			rows[i], ends = len(ends), append(ends, time.Time{})
		} else if rows[i] < 0 {
			rows[i] = i % maxRows
		}
		ends[rows[i]] = b.start.Add(b.took)
	}
	r.Put(`<span>?</span><svg height="?" aria-hidden="true"><rect class="track" width="100%" height="100%" rx="3"/>`, name, strconv.Itoa(len(ends)*rowHeight))
	for i, b := range bars {
		x, width, y := r.shareOf(b.start.Sub(r.run.Start)), r.shareOf(b.took), rows[i]*rowHeight
		r.Put(`<a href="#?" class="?" tabindex="-1"><title>?: ?</title><rect x="?" y="?" width="?" height="16" rx="2"/>`,
			b.id, b.class, b.description, units.Duration(b.took), percent(x), strconv.Itoa(y+2), percent(max(width-gapShare, 2*gapShare)))
		if width >= wideShare && b.label != "" {
			r.Put(`<text x="?" y="?" text-anchor="middle">?</text>`, percent(x+width/2), strconv.Itoa(y+14), b.label)
		}
		r.Put(`</a>`)
	}
	r.Put(`</svg>`)
}

func (r *report) axis() {
	total := r.run.Duration()
	r.Put(`<span></span><svg height="18" aria-hidden="true"><text y="12">0</text>
<text x="50%" y="12" text-anchor="middle">?</text><text x="100%" y="12" text-anchor="end">?</text></svg>`, units.Duration(total/2), units.Duration(total))
}

// slowest links to the longest step of each lane.
func (r *report) slowest() {
	r.Put(`<p class="facts">`)
	for _, lane := range [...][2]string{{reply, "model call"}, {result, "program"}, {tool, "tool call"}} {
		var longest *node
		for _, n := range r.nodes {
			if n.kind == lane[0] && !n.step.IsEntryCall() && (longest == nil || n.step.Duration > longest.step.Duration) {
				longest = n
			}
		}
		if longest != nil {
			r.Put(`<span>Slowest ? <a href="#?">?</a></span> `, lane[1], longest.id, units.Duration(longest.step.Duration))
		}
	}
	r.Put(`</p>`)
}
