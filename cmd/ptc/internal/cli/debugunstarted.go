package cli

import (
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/run/application"
)

// An attempt is how far a run or a session has got, and its debug record.
type attempt struct {
	config application.Config
	app    *application.App      // nil until it has loaded
	record *debugrecord.Record   // nil until it begins
	asked  bool                  // for the record, which may have been refused
	end    func(*record.Refusal) // writes its last lines, if they were held
}

// recordUnstarted records why an attempt never started, so that "last" is not the run before it.
func (c *call) recordUnstarted(a *attempt, why *diag.Diagnostic) {
	if !a.asked && c.debugging() {
		a.record = c.openRecord(a.config.Private || why.Private || a.app != nil && a.app.Private())
	}
	if a.record != nil {
		a.config.RecordUnstarted(a.app, c.ref, a.record.Sink, why)
	}
}
