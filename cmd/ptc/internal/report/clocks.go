package report

import (
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/saved"
)

// clocks returns the quotas of time. Several run at once, and the one that stopped something is marked as spent.
func (r *report) clocks(enforced map[string]int64) []quota {
	run := r.run
	whole := quota{name: "Run time", limit: limits.RunDuration, used: max(run.Duration().Milliseconds(), 1)}
	starting := quota{name: "… to start providers", limit: limits.RunDuration, part: true}
	workflow := quota{name: "Workflow time", limit: limits.WorkflowTimeout}
	parallel := quota{name: "One pmap or pcalls", limit: limits.ParallelTimeout}
	program := quota{name: "Longest program", limit: limits.EvaluationTimeout}

	// The run's clock also counts the start of its providers, which comes before the record's first line.
	if most := enforced[whole.limit.String()]; most > 0 && run.Usage != nil {
		counted := max(most-run.Usage.RemainingMS, whole.used)
		if before := counted - whole.used; before > max(counted/10, 1) && len(run.Providers) > 0 {
			starting.used = before
		}
		whole.used = counted
	}
	if entry := run.EntryCall(); entry != nil && enforced != nil {
		workflow.used = max(entry.Duration.Milliseconds(), 1)
		if run.Files.Trace == "" { // only a trace says when the entry began
			workflow.used = whole.used
		}
	}
	if f := run.Failure; f != nil && enforced != nil && f.Reason == string(fault.Timeout) {
		switch {
		case f.Code == string(diag.RunTimeout):
			whole.spent = run.Usage == nil || run.Usage.RemainingMS == 0 // else the deadline was the caller's
		case workflow.used >= enforced[workflow.limit.String()]:
			workflow.spent = true
		default:
			parallel.spent, parallel.used = true, enforced[parallel.limit.String()]
		}
	}
	for _, s := range run.Steps {
		if s.Entry > 0 {
			program.used = max(program.used, s.Duration.Milliseconds(), 1)
			program.spent = program.spent || timedOut(s) && s.Duration.Milliseconds() >= enforced[program.limit.String()]
		}
	}
	return []quota{whole, starting, workflow, parallel, program}
}

func timedOut(s *saved.Step) bool {
	return s.Evaluation.Error != nil && s.Evaluation.Error.Reason == string(fault.Timeout)
}
