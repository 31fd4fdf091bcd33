package saved

import (
	"cmp"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
)

// The statuses that runs and steps share. A mission's evaluation ends with the name of its outcome instead.
const (
	OK         = "ok"
	Failed     = "error"
	Unfinished = "unfinished" // the record ends before it does
	Paused     = "paused"     // of a step that waits for a decision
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
	Labels      record.Labels

	ComponentIDs []string // of the workflow, in compile order

	// These count events, so they miss what was dropped. Calls include those of reserved tools.
	WorkflowCalls, MissionCalls, ModelCalls int
	Evaluations                             int // of missions
	Errors                                  int
	Tokens                                  provider.Tokens

	Usage   *record.Spent  // nil unless the run stopped and said
	Dropped map[string]int // events, by type

	sequence int // of the last event
}

// Duration returns how long the run took, or has been seen to take.
func (s *Summary) Duration() time.Duration { return max(s.End.Sub(s.Start), 0) }

// Paused reports whether the record is of an attempt that stopped for a decision.
func (s *Summary) Paused() bool { return s.Reason == string(fault.Suspended) }

// Unstarted reports whether the run failed before any of its code ran.
func (s *Summary) Unstarted() bool { return s.Phase != "" }

func (s *Summary) count(e *Event) {
	s.End, s.sequence = e.Time, e.Sequence
	failed := false
	switch d := e.Data.(type) {
	case *record.RunStarted:
		s.Labels, s.ComponentIDs = d.Labels, d.Workflow.ComponentIDs
	case *record.EvaluationStarted:
		if d.Mission != "" {
			s.Evaluations++
		}
	case *record.EvaluationStopped:
		failed = d.Status == Failed
	case *record.CapabilityStarted:
		s.countCall(d.Mission, d.Name)
	case *record.CapabilityStopped:
		failed = d.Status == Failed
		if d.Tokens != nil {
			s.Tokens.Add(*d.Tokens)
		}
	case *record.LimitExceeded:
		failed = true
	case *record.EventsDropped:
		s.Dropped = d.Counts
	case *record.RunStopped:
		failed = d.Outcome == Failed
		s.Status, s.Reason, s.Phase = cmp.Or(d.Outcome, Failed), d.Reason, d.Phase
		s.FailureKind, s.ResultHash = d.FailureKind, d.ResultHash
		if d.Usage != nil {
			s.Usage = &d.Usage.Spent
		}
	case *unknownEvent:
		failed = d.Status == Failed || d.Outcome == Failed
	}
	if failed {
		s.Errors++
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

// newestFirst orders runs by their start, and by id where that is the same.
func newestFirst(a, b *Summary) int {
	return cmp.Or(b.Start.Compare(a.Start), cmp.Compare(b.RunID, a.RunID))
}
