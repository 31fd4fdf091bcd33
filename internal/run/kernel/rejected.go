package kernel

import (
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/value"
)

// keepRejected keeps v for a private record, if it could not be the run's result.
func (r *run) keepRejected(end *Outcome, v value.Value) {
	if end.Err != nil && r.Recorder.Private() {
		end.rejected = jsonOrPreview(v, r.limits[limits.TerminalResultBytes])
	}
}

// noteRejection tells a private record how a value that the workflow asked about breaks
// the result contract. With no violation, the value has no JSON form that could be checked.
func (c *caller) noteRejection(broken []contract.Violation) {
	if !c.Recorder.Private() {
		return
	}
	texts := make([]string, len(broken))
	for i := range broken {
		texts[i] = broken[i].Error()
	}
	if len(broken) == 0 {
		texts = []string{"it has no JSON form, or too long a one"}
	}
	c.Recorder.Note(c.place, c.turn, "rejection", sentences(texts...))
}
