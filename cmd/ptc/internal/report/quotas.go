package report

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
)

// A quota with this much of it spent is shown as a warning.
const nearlySpent = 0.8

type quota struct {
	name  string
	limit limits.Limit
	used  int64
	spent bool // it stopped something, whatever used says
	part  bool // of the row above, and so with no bar
}

// usage returns what the run spent. One that did not stop did not say, so its steps are counted.
func (r *report) usage() *record.Spent {
	if r.run.Usage != nil {
		return r.run.Usage
	}
	u := &record.Spent{Evaluations: r.run.Evaluations}
	u.Calls.Workflow, u.Calls.Mission = map[string]int{}, map[string]int{}
	for _, s := range r.run.Steps {
		switch {
		case s.Kind != saved.KindModel && s.Kind != saved.KindTool:
		case s.Mission == "":
			u.Calls.Workflow[s.Name]++
		default:
			u.Calls.Mission[s.Name]++
		}
	}
	return u
}

// callQuotas returns the quota of all calls, and that of the most called tool.
func callQuotas(name string, calls map[string]int, all, each limits.Limit) []quota {
	quotas := []quota{{name: name, limit: all}, {limit: each}}
	for _, tool := range slices.Sorted(maps.Keys(calls)) {
		n := int64(calls[tool])
		quotas[0].used += n
		if n > quotas[1].used {
			quotas[1].name, quotas[1].used = "… to "+tool, n
		}
	}
	return quotas
}

func (r *report) quotas() {
	// A session gives each form its own quotas, so its totals have no limit.
	var enforced map[string]int64
	if o := r.run.Origin; o != nil && r.run.EntryCall() != nil {
		enforced = o.Limits
	}
	u := r.usage()
	quotas := slices.Concat(
		r.clocks(enforced),
		callQuotas("Workflow calls", u.Calls.Workflow, limits.WorkflowCapabilityCalls, limits.WorkflowCapabilityCallsPerName),
		callQuotas("Mission calls", u.Calls.Mission, limits.MissionCapabilityCalls, limits.MissionCapabilityCallsPerName),
		[]quota{
			{name: "Programs", limit: limits.SubordinateEvaluations, used: int64(u.Evaluations)},
			{name: "Source checks", limit: limits.SubordinateSourceChecks, used: int64(u.SourceChecks)},
			{name: "Protocol errors", limit: limits.ProtocolErrors, used: int64(u.ProtocolErrors)},
			{name: "Definitions", limit: limits.EvaluationMemoryBytes, used: u.MemoryBytes, spent: r.anyProgram("memory_exceeded")},
			{name: "History", limit: limits.EvaluationHistoryBytes, used: u.HistoryBytes, spent: r.anyProgram("history_exceeded")},
		})
	r.Put(`<section class="card"><h2>Quotas</h2><table class="quotas">`)
	for _, q := range quotas {
		if q.used > 0 || q.spent {
			r.quota(q, enforced[q.limit.String()])
		}
	}
	r.Put(`</table></section>`)
}

// anyProgram reports whether a mission's program had this outcome.
func (r *report) anyProgram(outcome string) bool {
	return slices.ContainsFunc(r.run.Steps, func(s *saved.Step) bool { return s.Kind == saved.KindProgram && s.Status == outcome })
}

// quota writes a row. most is 0 if the record does not have the limit.
func (r *report) quota(q quota, most int64) {
	key, show := q.limit.String(), units.Number[int64]
	isTime := strings.HasSuffix(key, "_ms")
	if strings.HasSuffix(key, "_bytes") {
		show = units.Size[int64]
	} else if isTime {
		show = func(ms int64) string { return units.Duration(time.Duration(ms) * time.Millisecond) }
	}
	used := show(q.used)
	if q.spent && q.used < max(most, 1) { // what went over was not kept, or not timed
		used = "all"
	}
	if most <= 0 || q.part {
		r.Put(`<tr title="?"><th scope="row">?</th><td colspan="2">?</td></tr>`, key, q.name, used)
		return
	}
	share, tone := ratio(q.used, most), ""
	switch {
	case q.spent || share == 1 && !isTime: // a step may outlast a timeout that did not stop it
		share, tone = 1, bad
	case share >= nearlySpent:
		tone = open
	}
	r.Put(`<tr class="?" title="?"><th scope="row">?</th><td><svg aria-hidden="true"><rect width="?" height="100%"/></svg></td><td>? <span class="dim">of ?</span></td></tr>`,
		tone, key, q.name, percent(max(share, 0.02)), used, show(most))
}
