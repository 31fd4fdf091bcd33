package saved

import (
	"cmp"
	"time"

	"github.com/ptc/ptc/internal/provider"
)

// The statuses that runs and steps share. A mission's evaluation ends with the name of its outcome instead.
const (
	OK         = "ok"
	Failed     = "error"
	Unfinished = "unfinished" // the record ends before it does
)

// A Summary is what a trace says of a run as a whole.
type Summary struct {
	RunID, TraceID string
	Files          Files // List leaves out the inspection file
	Private        bool  // the run was
	Torn           bool  // a file ends in the middle of a line

	Start, End  time.Time // End is the time of the last line, if the run is unfinished
	Status      string    // OK, Failed or Unfinished
	Reason      string    // of a failure
	FailureKind string    // of the value given to fail, if it is a public one
	Phase       string    // in which it was refused, if it never started
	ResultHash  string
	Labels      Labels

	ComponentIDs []string // of the workflow, in compile order

	// These count events, so they miss what was dropped. Calls include those of reserved tools.
	WorkflowCalls, MissionCalls, ModelCalls int
	Evaluations                             int // of missions
	Errors                                  int
	Tokens                                  provider.Tokens

	Usage   *Usage         // nil unless the run stopped and said
	Dropped map[string]int // events, by type

	sequence int // of the last event
}

// Labels are a manifest's. All but the tags are fingerprints: "sha256:" and the hash of the text.
type Labels struct {
	Name     string            `json:"name"`
	Model    string            `json:"model"`
	Provider string            `json:"provider"`
	Tags     map[string]string `json:"tags"`
}

// Usage is what a run had spent of its quotas when it stopped.
type Usage struct {
	Calls struct { // by capability; reserved tools are left out
		Workflow map[string]int `json:"workflow"`
		Mission  map[string]int `json:"mission"`
	} `json:"capability_calls"`
	Evaluations    int   `json:"subordinate_evaluations"`
	SourceChecks   int   `json:"subordinate_source_checks"`
	ProtocolErrors int   `json:"protocol_errors"`
	MemoryBytes    int64 `json:"evaluation_memory_bytes"`
	HistoryBytes   int64 `json:"evaluation_history_bytes"`
	RemainingMS    int64 `json:"remaining_ms"` // of run_duration_ms
}

// Duration returns how long the run took, or has been seen to take.
func (s *Summary) Duration() time.Duration { return max(s.End.Sub(s.Start), 0) }

// Unstarted reports whether the run failed before any of its code ran.
func (s *Summary) Unstarted() bool { return s.Phase != "" }

func (s *Summary) count(e *Event) {
	d := e.data
	s.End, s.sequence = e.Time, e.Sequence
	if e.Type == "limit-exceeded" || d.Status == Failed || d.Outcome == Failed {
		s.Errors++
	}
	switch e.Type {
	case "run-started":
		s.Labels = *cmp.Or(d.Labels, new(Labels))
		s.ComponentIDs = d.Workflow.IDs
	case "evaluation-started":
		if d.Mission != "" {
			s.Evaluations++
		}
	case "capability-started":
		s.countCall(d.Mission, d.Name)
	case "capability-stopped":
		if d.Usage != nil {
			addTokens(&s.Tokens, &d.Usage.Tokens)
		}
	case "events-dropped":
		s.Dropped = d.Counts
	case "run-stopped":
		s.Status, s.Reason, s.FailureKind, s.ResultHash = cmp.Or(d.Outcome, Failed), d.Reason, d.FailureKind, d.ResultHash
		s.Phase = d.Phase
		if d.Usage != nil {
			s.Usage = &d.Usage.Usage
		}
	}
}

func (s *Summary) countCall(mission, name string) {
	if mission != "" {
		s.MissionCalls++
		return
	}
	s.WorkflowCalls++
	if name == provider.ModelRequest {
		s.ModelCalls++
	}
}

func addTokens(total, t *provider.Tokens) {
	total.Input += t.Input
	total.Output += t.Output
	total.CacheRead += t.CacheRead
	total.CacheCreation += t.CacheCreation
	if t.TotalCost != nil {
		total.TotalCost = new(*t.TotalCost + *cmp.Or(total.TotalCost, new(0.0)))
	}
}

// newestFirst orders runs by their start, and by id where that is the same.
func newestFirst(a, b *Summary) int {
	return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(b.RunID, a.RunID))
}
