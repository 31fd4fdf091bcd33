package application

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Request is one run. Only Ref is required.
type Request struct {
	Ref   string      // from envelope.NewRef
	Input value.Value // from the App's Manifest, which checks it; nil for the App's Input
	Destinations
	Sinks []record.Sink // more that the record goes to, as it happens

	Tally *kernel.Tally // these two are the kernel's options
	Links toolgate.Links
	// Journal makes the run durable. Such a run, even a new one, goes through Resume.
	Journal *Journal
	// A journal only remembers these: where the caller's project keeps the run's envelope, and whether it asks for debug records.
	ProjectEnvelope string
	ProjectDebug    bool

	// Last closes the providers before anything is published, so that a failure to close fails the run.
	Last bool
}

// An Outcome is how a run ended.
type Outcome struct {
	envelope.Envelope
	Prints []string // the workflow's, which no envelope holds
	Kind   string   // of the workflow's failure; see kernel.Outcome
	Cut    bool     // an inspection file had no room for all its records

	Pending []journal.Pending // of a run that has paused
	// AwaitsProvider says that the run failed on an outage, and that its journal will try the call again.
	AwaitsProvider bool
}

// Unstarted returns the envelope of a run that has yet to start, or never will.
func (r *Request) Unstarted() envelope.Envelope {
	state := func(path string) envelope.State {
		if path == "" {
			return envelope.NotRequested
		}
		return envelope.NotWritten
	}
	return envelope.Envelope{Command: "run", Ref: r.Ref, Run: &envelope.Run{
		Class: envelope.Unclassified, Execution: envelope.NotStarted,
		Trace: state(r.TraceDir), Inspection: state(r.Inspection), Result: state(r.Result),
	}}
}

// Refuse returns the outcome of a run whose input was not accepted.
func (a *App) Refuse(r *Request, why error) *Outcome {
	o := &Outcome{Envelope: r.Unstarted()}
	o.Fail(why)
	o.Errors[0].Private = a.Private()
	return o
}

// Run runs the workflow once, under limits of its own, and publishes what r asks for.
func (a *App) Run(ctx context.Context, r Request) *Outcome {
	o := &Outcome{Envelope: r.Unstarted()}
	p, err := a.reserve(&r)
	if err == nil {
		o.Run.Class = envelope.Normal
		if a.Private() {
			o.Run.Class = envelope.Private
		}
		err = a.evaluate(ctx, &r, p, o)
	}
	a.closeIfLast(&r, o)
	o.Fail(err)
	if r.Journal != nil {
		r.Journal.finish(o, p)
	} else if o.Run.Execution != envelope.NotStarted {
		p.publishRecord(&o.Envelope)
	}
	for _, d := range o.Errors {
		// Paths and folders are the caller's own, and say nothing of the data.
		d.Private = a.Private() && o.Run.Class != envelope.Unclassified
	}
	return o
}

// closeIfLast closes the providers, once. Its failure comes first, since a provider that may still be running matters most.
func (a *App) closeIfLast(r *Request, o *Outcome) {
	if r.Last {
		r.Last = false
		o.Fail(a.Close())
	}
}

func (a *App) evaluate(ctx context.Context, r *Request, p *publication, o *Outcome) (err error) {
	defer func() {
		if bug := recover(); bug != nil { // it must not take other runs with it
			err = fmt.Errorf("panic: %v\n%s", bug, debug.Stack())
		}
	}()
	k, began, err := a.start(ctx)
	if err != nil {
		return err
	}
	options := kernel.Options{Input: r.Input, Started: began, Tally: r.Tally, Links: r.Links}
	if r.Input.IsNil() {
		options.Input = a.Input
	}
	if r.Journal != nil {
		options.Journal = r.Journal.Journal
	}
	options.Publish = func(result []byte) error {
		o.Result = result
		a.closeIfLast(r, o)
		o.Fail(r.Journal.beforePublishing())
		p.publishResult(&o.Envelope)
		return o.Err()
	}
	sinks := r.Sinks
	if p.trace != nil || p.inspection != nil {
		sinks = append([]record.Sink{a.Sink(p.trace.writer(), p.inspection.writer())}, sinks...)
	}
	if sinks != nil {
		options.Recorder = a.Recorder(r.Ref, sinks...)
	}
	defer options.Recorder.StopRun(&record.Stop{Reason: string(diag.InternalError)}) // it does nothing, except after a panic
	end := k.Run(ctx, &options)
	o.Cut = end.Cut
	o.Result, o.Prints, o.Kind, o.Run.Usage, o.Run.Dropped = end.Result, end.Prints, end.Kind, end.Usage, end.Dropped
	o.Run.Execution = envelope.Incomplete
	if end.Finished {
		o.Run.Execution = envelope.Finished
	}
	if end.Err != nil {
		a.redact(end.Err)
		return end.Err
	}
	return nil
}

// Recorder returns the recorder of the run or session ref.
func (a *App) Recorder(ref string, sinks ...record.Sink) *record.Recorder {
	r := record.New(cmp.Or(a.Manifest.RunID, ref), cmp.Or(a.Manifest.TraceID, a.Manifest.RunID, ref), sinks...)
	r.SetOrigin(a.origin)
	r.SetSecrets(a.secrets)
	return r
}

// Sink returns a sink under the application's limits. Either writer may be nil.
func (a *App) Sink(trace, inspection io.Writer) record.Sink {
	s := record.Sink{Trace: trace, Inspection: inspection, RecordBytes: record.MaxRecordBytes, InspectionBytes: record.MaxInspectionBytes}
	l := &a.config.Limits
	if trace != nil {
		s.Events, s.EventBytes, s.TraceBytes = l[limits.NormalEventCount], l[limits.EventPayloadBytes], l[limits.NormalEventBytes]
	}
	return s
}
