package record

import "github.com/ptc/ptc/internal/core/fault"

// A Refusal is why a run never began to evaluate, or why its result was not delivered.
type Refusal struct {
	Phase, Code string       // the diagnostic's, which a trace may hold
	Summary     string       // its first line
	Why         *fault.Error // may be nil
	// InComponent says that the place of Why lies in code. Of any other file
	// only that line is kept, since the wrong file may have been named.
	InComponent bool
}

// Unstarted writes the whole record of a run that was refused. labels are those of an Identity.
func (r *Recorder) Unstarted(labels []byte, refusal *Refusal) {
	r.event(nil, &NewStart(Identity{Labels: labels}, Prelude{}).event)
	r.keepOrigin()
	details, why := ErrorDetails{Message: refusal.Summary}, refusal.Why
	if why != nil {
		details.Error = errorOf(why)
	}
	if why != nil && why.Place.Source != nil {
		details.Excerpt = why.Place.Excerpt()
		if refusal.InComponent {
			details.Source = why.Place.Source.Text
		}
	}
	failure := &ExecutionError{Where: Workflow.where(), Code: refusal.Code, Reason: refusal.Code, Phase: refusal.Phase, Details: encode(details)}
	r.keep(entry{payload: failure, ending: true})
	r.event(nil, &RunStopped{Outcome: status(false), Reason: refusal.Code, Phase: refusal.Phase, Usage: new(Usage).report()})
}
