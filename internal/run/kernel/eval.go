package kernel

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

const (
	badEvalRequest = "invalid_kernel_eval_request"
	programName    = "program"
)

// kernelEval serves kernel-eval.
func (c *caller) kernelEval(t *eval.Thread, args value.Value) (value.Value, error) {
	a, valid := unpack(t, args, "mission", "kind", "source", "program", "params", "observe")
	mission, kind, source, embedded, params, observe := a[0], name(a[1]), a[2], a[3], a[4], a[5]
	j := &job{name: programName, crossing: true, hasParams: !params.IsUnbound(), checked: !observe.IsUnbound()}
	switch program, isProgram := embedded.Object().(*eval.Program); {
	case !valid || !observe.IsUnbound() && (!observe.IsInt() || observe.Int() < 1):
		return value.Nil, refusal(badEvalRequest)
	case kind == "source" && source.Is(value.KindString) && embedded.IsUnbound():
		j.source = source.Text()
		j.checked = j.checked && !c.Wording.Unchecked(j.source)
		if j.checked { // it is a model's
			j.source = syntax.Unfenced(j.source)
		}
	case kind == "embedded" && isProgram && source.IsUnbound():
		j.source = program.Source
	default:
		return value.Nil, refusal(badEvalRequest)
	}
	var err error
	if j.env, err = c.mission(mission, badEvalRequest); err != nil {
		return value.Nil, err
	}
	if j.data, err = c.withParams(t, j.env.data, params); err != nil {
		return value.Nil, err
	}
	e, began := &Evaluation{ID: c.nextID(j.env.place)}, time.Now()
	if err := c.inTurn(t, e, j, c.inMission); err != nil {
		c.Recorder.Note(record.Workflow, j.turn, "abandoned", e.ID)
		return value.Nil, err
	}
	e.Duration = c.timing(time.Since(began))
	if !e.Ran && e.Err != nil {
		c.lastFailure = sentences("a mission's program was not run: "+e.Err.Message, e.Err.Hint)
	}
	outcome, err := e.fields(t, j.source)
	if err != nil {
		return value.Nil, err
	}
	if observe.IsInt() && e.Err == nil {
		text, _ := Printed(e.Value, 4<<20)
		outcome.Text("printed", codec.Head(&t.Heap, text, int(min(observe.Int(), value.MaxLen))))
	}
	return ok(t, outcome.Done()), nil
}

// Printed returns the pr-str of a value that has left an evaluation or, if that
// is longer than limit, a preview whose brackets and quotes all close.
func Printed(v value.Value, limit int64) (text string, whole bool) {
	text, err := codec.Printed(value.ScratchHeap(), v, limit)
	if err != nil {
		text = preview(v)
	}
	return text, err == nil
}

// withParams returns a mission's data for one evaluation.
func (c *caller) withParams(t *eval.Thread, data, params value.Value) (value.Value, error) {
	if params.IsUnbound() {
		return data, nil
	}
	json, err := toolgate.Encode(t, params, c.limits[limits.CapabilityArgumentBytes])
	if f, refused := errors.AsType[*toolgate.Failure](err); refused && f.Reason == toolgate.InvalidArguments {
		f.Reason = badEvalRequest
	}
	if err != nil {
		return value.Nil, err
	}
	h := value.ScratchHeap()
	if params, err = codec.ParseJSON(h, string(json), codec.ParseOptions{}); err != nil {
		return value.Nil, refusal(badEvalRequest)
	}
	return withData(h, data, "params", params), nil
}

// inTurn calls work once the missions are free, and meanwhile lets the
// workflow's other workers run. The place in the queue is taken here, on the
// workflow's goroutine, so that the order is the program's and not the scheduler's.
func (c *caller) inTurn(t *eval.Thread, e *Evaluation, j *job, work func(context.Context, *Evaluation, *job)) error {
	j.turn = c.suspendTurn()
	defer func() { c.turn = j.turn }()
	request, fate := c.nextRequest()
	ticket := c.turns.join()
	defer c.turns.leave(ticket)
	ctx, cancel := context.WithCancel(t.Context())
	var once sync.Once
	hasRun := false
	ask := func() {
		defer c.turns.leave(ticket)
		switch {
		case fate == wasDropped:
		case fate != wasBusy && c.waitFor(ctx, ticket):
			if hasRun = !c.Journal.IsStopping(); hasRun {
				work(ctx, e, j)
			}
		case ctx.Err() == nil:
			c.Journal.Note(request, wasBusy)
			c.refuse(e, j.env.place, Busy, "admission_timeout",
				c.overLimitError(fault.Timeout, limits.EvaluationAdmissionTimeout, "the missions were busy for too long"))
		}
	}
	err := t.Await(func(context.Context) { once.Do(ask) })
	if fate == wasCut && t.Err() == nil {
		t.LeaveCore()
		once.Do(ask) // the journal lets it get as far as it did, and no further
	}
	// If Await gave up, the mission must not outlive it: stop it, and wait for it or keep it from starting.
	cancel()
	once.Do(func() {})
	switch {
	case err == nil:
		return cmp.Or(c.Journal.Halt(t), t.Poll())
	case hasRun:
		c.Journal.Note(request, wasCut)
	default:
		c.Journal.Note(request, wasDropped)
	}
	return err
}

func (c *caller) waitFor(ctx context.Context, ticket <-chan struct{}) bool {
	select {
	case <-ticket:
		return true
	default: // the usual case needs no timer
	}
	patience := time.NewTimer(c.limits.Duration(limits.EvaluationAdmissionTimeout))
	defer patience.Stop()
	select {
	case <-ticket:
		return ctx.Err() == nil
	case <-patience.C:
	case <-ctx.Done():
	}
	return false
}

// fields returns e as the workflow sees it.
func (e *Evaluation) fields(t *eval.Thread, source string) (toolgate.Fields, error) {
	h := &t.Heap
	m := toolgate.NewFields(h).Tag("outcome", string(e.Verdict)).Text("evaluation_id", e.ID).
		Int("duration_ms", e.Duration.Milliseconds()).Tag("continuation_effect", e.Effect())
	if e.Ran {
		m.Set("prints", toolgate.Vector(h, e.Prints, h.NewString))
	}
	if retryable, known := e.Retryable(); known {
		m.Bool("retryable?", retryable)
	}
	if e.Denied {
		m.Bool("terminal_provider_failure?", true)
	}
	switch e.Verdict {
	case Failed:
		m.Bool("capability_activity?", e.Called).Bool("capability_failure?", e.CapabilityFailure)
		fallthrough
	case Continued, Returned:
		v, err := project(h, e.Value, 0)
		return m.Set("value", v), err
	case EvaluationError:
		m.Tag("kind", string(e.Err.Reason)).Set("details", errorDetails(h, e.Err, source).Bool("capability_activity?", e.Called).Done())
		if e.Findings != nil {
			m.Set("findings", toolgate.Vector(h, e.Findings, func(found *fault.Error) value.Value {
				return errorDetails(h, found, source).Tag("kind", string(found.Reason)).Done()
			}))
		}
	case ResultExceeded, LimitExceeded, Busy:
		m.Tag("kind", string(e.Verdict)).Tag("reason", e.Reason)
	}
	return m, nil
}

// errorDetails describes an error to whoever wrote source.
func errorDetails(h *value.Heap, e *fault.Error, source string) toolgate.Fields {
	m := toolgate.NewFields(h).Text("message", e.Text())
	if hint := e.Advice(); hint != "" {
		m.Text("hint", hint)
	}
	if p := e.PlaceIn(source); p.Source != nil {
		line, column := p.LineColumn()
		m.Int("line", int64(line)).Int("column", int64(column)).Text("excerpt", p.Excerpt())
	}
	if names, unbound := errors.AsType[eval.UnboundNames](e); unbound {
		m.Set("unbound_names", toolgate.Vector(h, names, h.NewString))
	}
	if b, broken := errors.AsType[*contract.Breach](e); broken {
		m.Text("ref", b.Ref).Tag("phase", b.Phase).Set("path", b.Path.Vector(h))
	}
	return m
}

// checkSource serves kernel-check-source.
func (c *caller) checkSource(t *eval.Thread, args value.Value) (value.Value, error) {
	a, valid := unpack(t, args, "mission", "source", "require")
	if !valid || !a[1].Is(value.KindString) || !a[2].IsUnbound() && name(a[2]) != "terminal" {
		return value.Nil, refusal(toolgate.InvalidArguments)
	}
	env, err := c.mission(a[0], toolgate.InvalidArguments)
	if err != nil {
		return value.Nil, err
	}
	e, j := new(Evaluation), &job{env: env, name: programName, source: a[1].Text(), data: env.data}
	if err := c.inTurn(t, e, j, c.check); err != nil {
		return value.Nil, err
	}
	if !a[2].IsUnbound() && e.Reason == "" {
		e.Err = cmp.Or(unlessTerminal(syntax.Unfenced(j.source)), e.Err)
	}
	m := toolgate.NewFields(&t.Heap).Int("source_bytes", int64(len(j.source)))
	if len(j.source) <= c.limits.Int(limits.SubordinateSourceBytes) {
		m.Text("source_hash", canon.Digest([]byte(j.source)))
	}
	switch {
	case e.Verdict == Busy:
		m.Tag("outcome", string(Busy)).Tag("reason", e.Reason)
	case e.Reason != "":
		m.Tag("outcome", string(LimitExceeded)).Tag("reason", e.Reason)
	case e.Err != nil:
		m.Tag("outcome", "invalid").Set("diagnostic", toolgate.NewFields(&t.Heap).Tag("kind", string(e.Err.Reason)).
			Text("message", e.Err.Text()).Set("details", errorDetails(&t.Heap, e.Err, j.source).Done()).Done())
	default:
		m.Tag("outcome", "valid")
	}
	return ok(t, m.Done()), nil
}

// check compiles j against its mission's definitions, and sets e.Err if that fails. Its caller has the turn.
func (r *run) check(ctx context.Context, e *Evaluation, j *job) {
	if !r.admit(e, j, &r.checks, limits.SubordinateSourceChecks) {
		return
	}
	host := &caller{run: r, environment: j.env}
	_, err := r.state(j.env.place).session.Check(ctx, j.source, host.missionSettings(j))
	if err != nil {
		e.Err = fault.From(err)
		r.Wording.Stopped(e.ID, string(j.env.place), e.Err)
	}
}
