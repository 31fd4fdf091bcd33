package application

import (
	"context"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Verdict is one decision for all the calls that are pending. The zero Verdict decides nothing.
type Verdict struct {
	Approve, Deny bool
	Reason        string
}

// On returns the decisions of v on the calls of j's last pause.
func (v Verdict) On(j *Journal) []journal.Decision {
	if !v.Approve && !v.Deny {
		return nil
	}
	var decisions []journal.Decision
	for _, p := range j.Pending() {
		decisions = append(decisions, journal.Decision{Pending: p, IsApproval: v.Approve, Reason: v.Reason})
	}
	return decisions
}

// Resume goes on with the run of r.Journal. If that has ended, it is run again over its journal, calls nothing, and ends as it did.
func (a *App) Resume(ctx context.Context, r Request, decisions []journal.Decision) *Outcome {
	j := r.Journal
	var err error
	if r.Input, err = j.admit(ctx, a, r.Input); err != nil {
		return a.Refuse(&r, err)
	}
	// A caller that counts what a run has spent learns it only from a run over the journal.
	if pending := j.Pending(); len(pending) > 0 && len(decisions) == 0 && j.IsAtRest() && r.Tally == nil {
		o := a.Refuse(&r, diag.Wrap(diag.RunSuspended, &fault.Error{Message: journal.Waiting(pending), Cause: toolgate.ErrSuspend}))
		o.Pending = pending
		return o
	}
	j.Start(ctx, j.file)
	if err := j.Decide(decisions); errors.Is(err, journal.ErrNotPending) {
		return a.Refuse(&r, diag.New(diag.JournalMismatch, "%v", err))
	} else if err != nil {
		return a.Refuse(&r, kernel.JournalFailure(fault.From(err)))
	}
	ended := j.Outcome()
	o := a.Run(ctx, r)
	if ended != nil && ended.code() != o.code() { // where time runs out is a matter of chance
		return ended
	}
	return o
}

// code returns that of the primary failure, or "".
func (o *Outcome) code() diag.Code {
	if o.Err() == nil {
		return ""
	}
	return o.Errors[0].Code
}

// publishing is the fact that a run's files may exist.
const publishing = "publishing"

// beforePublishing lets a later attempt know that a file which it finds is its own.
func (j *Journal) beforePublishing() error {
	if j == nil || j.mayHavePublished() {
		return nil
	}
	if err := j.Mark(publishing, "begun"); err != nil {
		return kernel.JournalFailure(fault.From(err))
	}
	return nil
}

// mayHavePublished reports whether an earlier attempt has got as far as the run's files.
func (j *Journal) mayHavePublished() bool { return j != nil && j.Fact(publishing) != "" }

// IsOver reports whether a run has come to an end of its own, which another attempt would come to too.
func (o *Outcome) IsOver() bool {
	if o.Run.Execution == envelope.NotStarted {
		return false
	}
	for _, d := range o.Errors {
		switch d.Code {
		case diag.WorkflowFailed, diag.RunTimeout, diag.RuntimeLimitExceeded, diag.ResultInvalid, diag.ResultContractFailed, diag.ResultLimitExceeded:
		default:
			return false
		}
	}
	return true
}

// An ending is an Outcome as a journal stores it.
type ending struct {
	Envelope jsontext.Value `json:"envelope"`
	Private  bool           `json:"private,omitzero"`
	Result   string         `json:"result,omitzero"`
	Prints   []string       `json:"prints,omitzero"`
	Code     diag.Code      `json:"code,omitzero"`
	Why      string         `json:"why,omitzero"`
}

// finish publishes the record of a run that is over, and stores its outcome. One that will go on
// leaves no record: its last attempt passes through all that has happened, and records that once.
func (j *Journal) finish(o *Outcome, p *publication) {
	if !o.IsOver() {
		if o.code() == diag.RunSuspended {
			o.Pending = j.Pending()
		}
		return
	}
	if o.Err() != nil && j.EndsInOutage() {
		o.AwaitsProvider = true
		return
	}
	if err := j.beforePublishing(); err != nil {
		o.Fail(err)
		return
	}
	p.publishRecord(&o.Envelope)
	if !o.IsOver() || j.Ending() != nil {
		return
	}
	end := ending{Envelope: o.JSON(), Private: o.Run.Class == envelope.Private, Result: string(o.Value()), Prints: o.Prints}
	if o.Err() != nil {
		end.Code = o.Errors[0].Code
		if why := o.Errors[0].Why; why != nil {
			end.Why = why.Message
		}
	}
	text, err := json.Marshal(&end, jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(true))
	if err == nil {
		_ = j.End(text) // the run has its outcome, and a later attempt would only find the same one
	}
}

// Outcome returns how the run ended, or nil if it has not.
func (j *Journal) Outcome() *Outcome {
	var end ending
	if j.Ending() == nil || json.Unmarshal(j.Ending(), &end) != nil {
		return nil
	}
	r := j.Request()
	o := &Outcome{Envelope: r.Unstarted(), Prints: end.Prints}
	o.Stored, o.Run.Class, o.Run.Execution = end.Envelope, envelope.Normal, envelope.Finished
	if end.Private {
		o.Run.Class = envelope.Private
	}
	if end.Code != "" {
		o.Errors = []*diag.Diagnostic{{Code: end.Code, Why: &fault.Error{Message: end.Why}, Private: end.Private}}
	} else {
		o.Result = []byte(end.Result)
	}
	return o
}

// PendingJSON returns the array that shows calls to a person. Those of a private run lack their arguments.
func PendingJSON(pending []journal.Pending, private bool) []byte {
	return canon.Array(pending, func(p journal.Pending) []byte {
		arguments, _ := canon.Exact(p.Arguments) // the gate has written them
		return canon.Object(canon.Text("tool", p.Tool), canon.Raw("arguments", visible(arguments)).If(!private), canon.Bool("possibly_done", true).If(p.PossiblyDone))
	})
}

// visible escapes what a terminal would act on or not show, since a person approves what they read. In JSON it can only be in a string.
func visible(text []byte) (out []byte) {
	for _, r := range string(text) {
		if unicode.IsGraphic(r) {
			out = utf8.AppendRune(out, r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			out = fmt.Appendf(out, `\u%04X`, unit)
		}
	}
	return out
}
