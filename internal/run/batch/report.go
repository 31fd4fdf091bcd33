package batch

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/run/units"
)

// A report is how a batch stands, as report.json has it.
type report struct {
	header
	Runs          int      `json:"runs"`
	Passed        int      `json:"passed"`
	Missed        int      `json:"missed"`
	Failed        int      `json:"failed"`
	Indeterminate []note   `json:"indeterminate"`
	Paused        int      `json:"paused,omitzero"`
	NotRun        int      `json:"not_run"`
	PassRate      float64  `json:"pass_rate"` // of the finished runs
	Stopped       string   `json:"stopped,omitzero"`
	Faulted       int      `json:"faulted"` // among the indeterminate, and those not run
	Faults        []cause  `json:"faults"`
	Releases      []string `json:"releases"`

	Latency spread         `json:"latency_ms"`
	Queue   spread         `json:"queue_ms"`
	Turns   spread         `json:"turns"`
	Tokens  spread         `json:"tokens"`
	Total   spending       `json:"total"`
	Kinds   map[string]int `json:"errors_by_kind"`

	Repeating int      `json:"runs_with_repeated_programs"`
	Idling    int      `json:"runs_with_idle_turns"`
	Troubled  []listed `json:"not_passed"`
	Stalled   []listed `json:"stall_signals"`
}

func (f *folder) report(s *summary) (*report, error) {
	r := &report{
		header: f.header, Runs: f.Inputs * f.Repeat, Passed: s.passed, Missed: s.missed, Failed: s.failed,
		Latency: s.latency.spread(), Queue: s.queue.spread(), Turns: s.turns.spread(), Tokens: s.tokens.spread(),
		Total: s.spent, Kinds: s.kinds, Repeating: s.repeating, Idling: s.idling, Troubled: s.troubled, Stalled: s.stalled,
		PassRate: float64(s.passed) / float64(max(s.finished(), 1)),
		Faulted:  len(s.faulted), Faults: s.causes(), Releases: s.releases,
	}
	r.Paused = s.paused
	r.NotRun = r.Runs - s.finished() - len(s.doubtful) - s.paused
	for k, ref := range s.doubtful {
		r.Indeterminate = append(r.Indeterminate, note{k, ref})
	}
	slices.SortFunc(r.Indeterminate, func(a, b note) int { return a.compare(b.Key) })
	if f.Private {
		return r, nil
	}
	lists := [][]listed{r.Troubled, r.Stalled}
	return r, f.eachInput(func(line int, text []byte) bool {
		for i, list := range lists {
			if len(list) > 0 && list[0].Line == line {
				list[0].Input, lists[i] = excerpt(text), list[1:]
			}
		}
		return len(lists[0])+len(lists[1]) > 0
	})
}

// excerpt returns the start of some JSON.
func excerpt(json []byte) string {
	const limit = 120
	text := strings.TrimSpace(fault.Printable(units.Clip(string(json[:min(len(json), 2*limit)]), limit)))
	if len(json) > limit {
		text += "…"
	}
	return text
}

// headline is the report in one sentence.
func (r *report) headline() string {
	text := units.Number(r.Passed) + " of " + units.Count(r.Runs, "run") + " passed"
	for i, n := range []int{r.Missed, r.Failed, len(r.Indeterminate), r.Paused, r.NotRun} {
		if n > 0 {
			text += ", " + units.Number(n) + " " + []string{"missed", "failed", "indeterminate", "paused", "not run"}[i]
		}
	}
	return text
}

func (r *report) faulted() string {
	return "A fault of a provider or the machine left " + units.Count(r.Faulted, "run") + " without a result"
}

func (r *report) ranUnder(show func(string) string) string {
	names := make([]string, len(r.Releases))
	for i, release := range r.Releases {
		names[i] = show(release)
	}
	return fmt.Sprintf("%d releases of ptc ran this batch: %s", len(names), strings.Join(names, " and "))
}
