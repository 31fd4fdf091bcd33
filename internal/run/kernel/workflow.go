package kernel

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/wording"
)

// entryName stands for the file of the entry expression, which is in none.
const entryName = "the entry"

// An Outcome is how a run ended.
type Outcome struct {
	Result []byte           // canonical JSON; nil if Err is set
	Err    *diag.Diagnostic // of phase execution or result_cleanup, or an internal error
	// Kind tells failures of one code apart, in a word that the trace has too.
	Kind string
	// Finished says that the workflow gave a result with a JSON form, within its
	// limit. It may still have broken its contract.
	Finished bool
	Prints   []string // the workflow's
	Usage    record.Usage
	Dropped  map[string]int // events, by type
	Cut      bool           // an inspection file had no room for all its records

	// The rest is only for the record.
	reason    string // for the trace
	failKind  string
	failValue []byte // JSON; only if the record is private
	failStack []fault.Frame
	rejected  []byte           // JSON of a value that could not be the result; only if the record is private
	producer  *record.Producer // of that value
}

func (o *Outcome) fail(reason string, d *diag.Diagnostic) {
	o.Result, o.Err, o.reason = nil, d, reason
}

// Run calls the entry with the input. When it returns, no evaluation of the run
// is still going, and the context of every tool call has been canceled.
func (k *Kernel) Run(ctx context.Context, o *Options) *Outcome {
	r := k.begin(o)
	ctx, cancel := context.WithDeadline(wording.With(ctx, r.Wording), r.deadline)
	defer cancel()

	end, id := new(Outcome), r.nextID(record.Workflow)
	trace := r.Recorder.StartEvaluation(id, record.Workflow, "", record.Turn{})
	if len(k.call) > k.limits.Int(limits.EntrySourceBytes) {
		r.hitLimit(end, limits.EntrySourceBytes, fault.New(fault.SourceTooLarge, "the entry expression is too long"))
	} else {
		r.callEntry(ctx, end, &caller{run: r, environment: r.workflow, id: id, trace: trace})
	}
	if r.closed() {
		end.Finished = false
		end.fail(limits.ProtocolErrors.String(), diag.New(diag.RuntimeLimitExceeded, "too many tool calls had arguments that were refused").
			WithHint("%s", k.limits.Advice(limits.ProtocolErrors)))
	}
	r.checkJournal(end)
	if end.Err != nil {
		r.Wording.Stopped(id, "", end.Err.Why)
	}
	trace.Prints(end.Prints)
	r.recordEnding(trace, end)
	trace.Stop(workflowStatus(end.Finished), record.Memory{})
	if end.Err == nil {
		r.Recorder.Result(end.Result)
	} else if r.Recorder.Private() {
		trace.Error(string(end.Err.Code), end.reason, end.failKind, end.details())
	}
	r.checkRecord(end)
	end.Usage = r.usage()
	stop := &record.Stop{Reason: end.reason, FailKind: end.failKind, Result: end.Result, Usage: end.Usage}
	if end.Err == nil && r.Publish != nil {
		cancel() // Publish may close the providers
		r.publish(trace, stop)
	}
	r.Recorder.StopRun(stop)
	end.Dropped, end.Cut = r.Recorder.Dropped(), r.Recorder.Cut()
	r.checkRecord(end)
	if end.Err != nil {
		end.Err.ProviderActivity, end.Kind = k.hasTools, cmp.Or(record.KnownFailureKind(end.failKind), end.reason)
	}
	return end
}

// publish hands on the result. If that fails, the record keeps the result, and ends as a failure.
func (r *run) publish(trace *record.Evaluation, stop *record.Stop) {
	err := r.Publish(stop.Result)
	if err == nil {
		return
	}
	d := diag.From(err)
	stop.Reason, stop.Result = string(d.Code), nil
	if r.Recorder.Private() {
		details := detailsOf(d)
		details.Message = strings.TrimSuffix(d.Headline()+": "+details.Message, ": ")
		trace.Error(stop.Reason, stop.Reason, "", details)
	}
}

func workflowStatus(ok bool) string {
	if ok {
		return "ok"
	}
	return "error"
}

func (r *run) callEntry(ctx context.Context, end *Outcome, host *caller) {
	ctx = host.join(ctx)
	waited := r.Journal.Waited()
	began := time.Now().Add(-waited)
	data := withData(value.ScratchHeap(), value.Nil, "input", r.Input)
	settings := host.settings(limits.WorkflowTimeout, limits.WorkflowHeap)
	settings.Limits.Spent = waited // for its missions' tools too
	settings.Deliver = func(t *eval.Thread, v value.Value, status eval.Status) error {
		if status == eval.Failed {
			r.explicitFailure(end, t.Exit, host)
		} else {
			r.deliver(t, end, v)
			r.keepRejected(end, v)
			if end.Err != nil && r.Recorder.Private() {
				end.producer = host.producerOf(v)
			}
		}
		return t.Err()
	}
	result, err := machine.Run(ctx, r.entry, data, settings)
	end.Prints = result.Prints
	if err != nil {
		end.Finished = false
		r.stopped(end, fault.From(err), time.Since(began)-r.delays.Total())
		why := end.Err.Why
		if exit, ok := errors.AsType[*eval.Exit](why); ok && exit.Failed && end.Err.Code == diag.WorkflowFailed {
			end.Err.Cause = host.causeOf(exit.Value) // a worker's
		}
		if end.Err.Code == diag.WorkflowFailed {
			why.Hint = sentences(why.Hint, host.lastFailure) // an error's envelope is easily taken for a value
		}
	}
}

// deliver makes v the run's result, if it can be one.
func (r *run) deliver(t *eval.Thread, end *Outcome, v value.Value) {
	json, err := codec.AppendCanonical(&t.Heap, nil, v, codec.Result, r.limits[limits.TerminalResultBytes])
	if form, ok := errors.AsType[*codec.FormError](err); ok {
		end.fail(string(diag.ResultInvalid), diag.New(diag.ResultInvalid, "%v", form).WithDetail("at %q", form.Pointer()))
	} else if errors.Is(err, codec.ErrTooLarge) {
		end.fail(string(diag.ResultLimitExceeded), diag.New(diag.ResultLimitExceeded, "the result's JSON is too long").
			WithHint("%s", r.limits.Advice(limits.TerminalResultBytes)))
	}
	if err != nil {
		return
	}
	end.Result, end.Finished = json, true
	if r.result == nil {
		return
	}
	if _, broken, err := r.result.CheckJSON(&t.Heap, json, 1); err != nil {
		_ = t.Trip(fault.From(err))
	} else if broken != nil {
		end.fail(string(diag.ResultContractFailed), diag.New(diag.ResultContractFailed, "the result breaks its contract: %v", &broken[0]))
	}
}

// explicitFailure reports a call of fail. The value is shown only where it is asked for.
func (r *run) explicitFailure(end *Outcome, exit *eval.Exit, host *caller) {
	r.keepFailValue(end, exit)
	d := diag.New(diag.WorkflowFailed, "the workflow called fail").Because(host.causeOf(exit.Value))
	for _, frame := range exit.Stack {
		if place := frame.Place; place.Source.Name != entryName && !bundle.IsLibrary(place.Source.Name) {
			_ = d.Why.At(place) // the first in a file of the user's
		}
	}
	kind, advice := record.KnownFailureKind(end.failKind), agentAdvice(end.failKind)
	if advice != "" {
		kind = end.failKind // a word of ours, even where a trace may not name it
	}
	if kind != "" {
		d.Why.Message += " with the kind " + kind
	}
	d.Why.Detail, _ = codec.Preview(value.ScratchHeap(), exit.Value)
	end.fail("explicit_failure", d.WithHint("%s", sentences(advice, host.lastFailure)))
}

// keepFailValue works on a heap of its own, so that recording cannot change how the run ends.
func (r *run) keepFailValue(end *Outcome, exit *eval.Exit) {
	h, v := value.ScratchHeap(), exit.Value
	end.failStack = slices.DeleteFunc(slices.Clone(exit.Stack), func(f fault.Frame) bool { return f.Place.Source.Name == entryName })
	if kind, _ := h.Get(v, value.FrozenKeyword("kind")); v.Is(value.KindMap) && kind.IsName() {
		end.failKind = kind.Text()
	}
	if r.Recorder.Private() {
		end.failValue = failJSON(v)
	}
}

// stopped reports an error of the workflow's evaluation, which took so long, less its waits for a core.
func (r *run) stopped(end *Outcome, why *fault.Error, took time.Duration) {
	if n := len(why.Stack); n > 0 && why.Omitted == 0 && why.Stack[n-1].Function == "" {
		why.Stack = why.Stack[:n-1] // the entry expression is in no file
	}
	if exit, ok := errors.AsType[*eval.Exit](why); ok && exit.Failed {
		r.keepFailValue(end, exit) // a worker's
	}
	switch why.Reason {
	case fault.Timeout:
		r.timedOut(end, why, took)
	case fault.MemoryExceeded:
		r.hitLimit(end, limits.WorkflowHeap, why)
	case fault.DepthExceeded, fault.StepsExceeded:
		r.Recorder.LimitStopped(string(why.Reason))
		end.fail(string(why.Reason), diag.Wrap(diag.RuntimeLimitExceeded, why))
	case fault.Canceled:
		end.fail(string(why.Reason), diag.Wrap(diag.RunCanceled, why))
	case fault.Internal:
		end.fail(string(why.Reason), diag.Wrap(diag.InternalError, why))
	default:
		end.fail(string(why.Reason), diag.Wrap(diag.WorkflowFailed, why))
	}
}

// timedOut finds which of the clocks ran out.
func (r *run) timedOut(end *Outcome, why *fault.Error, took time.Duration) {
	switch {
	case r.remaining() == 0:
		why.Message = "the run was out of time"
		r.hitLimit(end, limits.RunDuration, why)
		end.Err.Code = diag.RunTimeout
	case took >= r.limits.Duration(limits.WorkflowTimeout):
		r.hitLimit(end, limits.WorkflowTimeout, why)
	case took >= r.limits.Duration(limits.ParallelTimeout):
		r.hitLimit(end, limits.ParallelTimeout, why)
	default: // the caller's own deadline
		end.fail(string(why.Reason), diag.Wrap(diag.RunTimeout, why))
	}
}

func (r *run) hitLimit(end *Outcome, limit limits.Limit, why *fault.Error) {
	r.Recorder.LimitStopped(string(why.Reason))
	why.Hint = sentences(why.Hint, r.limits.Advice(limit))
	end.fail(string(why.Reason), diag.Wrap(diag.RuntimeLimitExceeded, why))
}

// checkRecord fails a run whose record has failed, unless the workflow had failed by itself.
func (r *run) checkRecord(end *Outcome) {
	err := r.Recorder.Err()
	if err == nil || end.Err != nil && !errors.Is(end.Err, err) {
		return
	}
	d := recordFailure(err)
	end.Finished = false
	end.fail(string(d.Code), d)
}

func recordFailure(err error) *diag.Diagnostic {
	code := diag.EventSinkUnavailable
	if errors.Is(err, record.ErrInspectionSink) {
		code = diag.InspectionSinkUnavailable
	}
	return diag.New(code, "%v", err)
}

// details returns all that is known of a failure, for the private record.
func (o *Outcome) details() record.ErrorDetails {
	if o.reason == "explicit_failure" {
		return record.ErrorDetails{Value: o.failValue, Hint: agentAdvice(o.failKind)}
	}
	details := detailsOf(o.Err)
	details.Value, details.Producer = o.failValue, o.producer
	return details
}

func detailsOf(d *diag.Diagnostic) record.ErrorDetails {
	why := cmp.Or(d.Why, new(fault.Error))
	details := record.ErrorDetails{Message: record.Brief(why.Text()), Hint: record.Brief(why.Advice())}
	if why.Place.Source != nil {
		details.Place = why.Place.String()
	}
	return details
}
