package report

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/evidence"
	"github.com/ptc/ptc/internal/limits"
	"github.com/ptc/ptc/internal/page"
)

// A quota with this much of it spent is shown as a warning.
const nearlySpent = 0.8

type quota struct {
	name  string
	limit limits.Limit
	used  int64
}

// usage returns what the run spent. One that did not stop did not say, so its steps are counted.
func (r *report) usage() *evidence.Usage {
	if r.run.Usage != nil {
		return r.run.Usage
	}
	u := &evidence.Usage{Evaluations: r.run.Evaluations}
	u.Calls.Workflow, u.Calls.Mission = map[string]int{}, map[string]int{}
	for _, s := range r.run.Steps {
		switch {
		case s.Kind != evidence.KindModel && s.Kind != evidence.KindTool:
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
	quotas := []quota{{name, all, 0}, {"", each, 0}}
	for _, tool := range slices.Sorted(maps.Keys(calls)) {
		n := int64(calls[tool])
		if quotas[0].used += n; n > quotas[1].used {
			quotas[1].name, quotas[1].used = "… to "+tool, n
		}
	}
	return quotas
}

func (r *report) quotas() {
	// A session gives each form its own quotas, so its totals have no limit.
	var enforced map[string]int64
	if o := r.run.Origin; o != nil && len(r.run.Steps) > 0 && isEntryCall(r.run.Steps[0]) {
		enforced = o.Limits
	}
	clock := limits.RunDuration
	if enforced[limits.WorkflowTimeout.String()] < enforced[clock.String()] {
		clock = limits.WorkflowTimeout
	}
	var longest time.Duration
	for _, s := range r.run.Steps {
		if s.Entry > 0 {
			longest = max(longest, s.Duration, time.Millisecond)
		}
	}
	u := r.usage()
	quotas := slices.Concat(
		[]quota{{"Time", clock, max(r.run.Duration().Milliseconds(), 1)}, {"Longest program", limits.EvaluationTimeout, longest.Milliseconds()}},
		callQuotas("Workflow calls", u.Calls.Workflow, limits.WorkflowCapabilityCalls, limits.WorkflowCapabilityCallsPerName),
		callQuotas("Mission calls", u.Calls.Mission, limits.MissionCapabilityCalls, limits.MissionCapabilityCallsPerName),
		[]quota{
			{"Programs", limits.SubordinateEvaluations, int64(u.Evaluations)},
			{"Source checks", limits.SubordinateSourceChecks, int64(u.SourceChecks)},
			{"Protocol errors", limits.ProtocolErrors, int64(u.ProtocolErrors)},
			{"Definitions", limits.EvaluationMemoryBytes, u.MemoryBytes},
			{"History", limits.EvaluationHistoryBytes, u.HistoryBytes},
		})
	r.Put(`<section class="card"><h2>Quotas</h2><table class="quotas">`)
	for _, q := range quotas {
		if q.used > 0 {
			r.quota(q, enforced[q.limit.String()])
		}
	}
	r.Put(`</table></section>`)
}

// quota writes a row. most is 0 if the record does not have the limit.
func (r *report) quota(q quota, most int64) {
	key, show := q.limit.String(), page.Number[int64]
	if strings.HasSuffix(key, "_bytes") {
		show = page.Size[int64]
	} else if strings.HasSuffix(key, "_ms") {
		show = func(ms int64) string { return page.Duration(time.Duration(ms) * time.Millisecond) }
	}
	if most <= 0 {
		r.Put(`<tr title="?"><th scope="row">?</th><td>?</td></tr>`, key, q.name, show(q.used))
		return
	}
	share, tone := ratio(q.used, most), ""
	if share == 1 {
		tone = bad
	} else if share >= nearlySpent {
		tone = open
	}
	r.Put(`<tr class="?" title="?"><th scope="row">?</th><td><svg aria-hidden="true"><rect width="?" height="100%"/></svg></td><td>? <span class="dim">of ?</span></td></tr>`,
		tone, key, q.name, percent(max(share, 0.02)), show(q.used), show(most))
}
