package record

import (
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
)

// A Refusal is why a run never began to evaluate.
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
	r.event(nil, "run-started", NewStart(Identity{Labels: labels}, Prelude{}).members...)
	if r.origin != nil {
		r.extra("run-origin", r.origin().members()...)
	}
	details := []canon.Member{canon.Text("message", refusal.Summary), canon.Raw("error", errorJSON(refusal.Why))}
	if why := refusal.Why; why != nil && why.Place.Source != nil {
		details = append(details, canon.Text("excerpt", why.Place.Excerpt()), canon.Text("source", why.Place.Source.Text).If(refusal.InComponent))
	}
	phase, reason := canon.Text("phase", refusal.Phase), canon.Text("reason", refusal.Code)
	r.keep(entry{kind: "execution-error", correlation: canon.Object(), ending: true}, Workflow.environment(),
		canon.Text("kind", refusal.Code), phase, reason, canon.Raw("details", canon.Object(details...)))
	r.event(nil, "run-stopped", canon.Text("outcome", status(false)), phase, reason, canon.Raw("usage", new(Usage).JSON()))
}
