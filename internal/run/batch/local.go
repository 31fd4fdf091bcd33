package batch

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/run/units"
	"github.com/ptc/ptc/internal/version"
)

const maxExplanation = 2000

// Local runs jobs in this process. Only App is required.
type Local struct {
	App *application.App

	// Folders for each run's artifacts. A private application needs ResultDir.
	TraceDir, InspectionDir, ResultDir string
	// ResultBytes, if set, fails a run whose result is too large to be sent on.
	ResultBytes int
	// Values lets the explanation of a failure quote run-time values.
	Values bool
	// Verdict decides on the calls that runs with journals have paused at.
	Verdict application.Verdict

	made sync.Once
}

// Run is a Runner.
func (l *Local) Run(ctx context.Context, j *Job) (*Result, error) {
	if j.Noted {
		return nil, ErrIndeterminate
	}
	w := new(watch)
	if j.Journal == "" {
		w.note, w.spend = sync.OnceValue(j.Note), j.spend
	}
	request := application.Request{Ref: j.Ref, Destinations: l.destinations(j.Ref), Tally: new(kernel.Tally), Links: w.links()}
	var want expectation
	var err error
	request.Input, err = want.parse(ctx, l.App.Manifest, j.Input)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return resultOf(l.App.Refuse(&request, err), l.Values), nil
	}

	began := time.Now()
	var o *application.Outcome
	if j.Journal == "" {
		o = l.App.Run(ctx, request)
	} else if o = l.runDurably(ctx, j, &request); request.Journal != nil {
		defer request.Journal.Close()
	}
	took := time.Since(began)
	switch {
	case o.Pending != nil:
		return &Result{Pending: application.PendingJSON(o.Pending, l.App.Private()), Facts: Facts{spending: w.spent}}, nil
	case j.Journal != "" && o.Err() != nil && !o.IsOver(): // its journal will take it further
		return nil, o.Err()
	case w.wrote.Load() && w.note() != nil: // it was refused its tools through no fault of its own
		return nil, w.note()
	case o.Run.Execution == envelope.NotStarted: // a provider or a folder, which would fail every other run too
		return nil, o.Err()
	case o.Err() != nil && ctx.Err() != nil && w.wrote.Load():
		return nil, ErrIndeterminate
	case o.Err() != nil && ctx.Err() != nil:
		return nil, ctx.Err()
	case l.ResultBytes > 0 && len(o.Value()) > l.ResultBytes:
		o.Fail(diag.New(diag.ResultLimitExceeded, "the result has %d bytes, and only %d can be sent back", len(o.Result), l.ResultBytes))
	}

	r := resultOf(o, l.Values)
	r.Latency, r.spending = Milliseconds(took), w.spent
	r.Repeated, r.Idle = request.Tally.Repeated, request.Tally.Idle
	if r.Verdict == Passed {
		// A signal must not turn a finished run into a miss. The check has a time limit of its own.
		if kind, why := want.judge(context.WithoutCancel(ctx), request.Input, o.Result); kind != "" {
			r.Verdict, r.Kind = Missed, kind
			if !l.App.Private() {
				r.Explanation = explanation(why)
			}
		}
	}
	// A run that gave what its line asked for has shown that it could do without the provider.
	if proven := r.Verdict == Passed && (want.hasValue || want.check != nil); !proven {
		r.Fault = cmp.Or(machineFault(o), w.outage(took))
	}
	if o.AwaitsProvider { // its journal will repeat no write
		r.Fault, r.goesOn = explanation(cmp.Or(r.Fault, "a provider failed as the run ended")), true
		return r, nil
	}
	if r.Fault == "" {
		return r, nil
	}
	r.Fault, r.Wrote = explanation(r.Fault), w.wrote.Load()
	if j.Journal == "" {
		return r, nil
	}
	r.Wrote = request.Journal.HasWritten()
	return r, retire(j, r.Wrote)
}

// machineFault says how a run's files failed it, or is "".
func machineFault(o *application.Outcome) string {
	for _, d := range o.Errors {
		if ofTheMachine(d.Code) {
			return strings.ReplaceAll(reason(d), o.Ref, "REF") // so that one fault reads the same in every run
		}
	}
	return ""
}

func (l *Local) destinations(ref string) application.Destinations {
	// Not before the first run, since they may be inside the batch's. If one cannot be made, the run says why.
	l.made.Do(func() { _, _ = os.MkdirAll(l.InspectionDir, 0o700), os.MkdirAll(l.ResultDir, 0o700) })
	in := func(dir, suffix string) string {
		if dir == "" {
			return ""
		}
		return filepath.Join(dir, ref+suffix)
	}
	return application.Destinations{
		TraceDir: l.TraceDir, Inspection: in(l.InspectionDir, application.InspectionSuffix), Result: in(l.ResultDir, ".json"), OwnerOnly: true,
	}
}

// Refused returns the result of a job that will never get an envelope from a run.
func Refused(j *Job, why *diag.Diagnostic) *Result {
	o := &application.Outcome{Envelope: (&application.Request{Ref: j.Ref}).Unstarted()}
	o.Fail(why)
	return resultOf(o, false)
}

func resultOf(o *application.Outcome, values bool) *Result {
	r := &Result{Facts: Facts{Verdict: Passed, Release: version.Number}, Envelope: o.JSON()}
	if d, ok := errors.AsType[*diag.Diagnostic](o.Err()); ok {
		r.Verdict, r.Kind, r.Explanation = Failed, string(d.Code), explanation(cmp.Or(d.ExplainUnder(values), d.Message()))
		if o.Kind != "" && o.Kind != r.Kind {
			r.Kind += "/" + o.Kind
		}
	}
	return r
}

func explanation(text string) string {
	return units.Clip(strings.TrimSpace(fault.Printable(text)), maxExplanation)
}
