package kernel

import (
	"cmp"
	"context"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/record"
)

// A Verdict names how an evaluation ended.
type Verdict string

// The verdicts. Only the first two commit anything, and the last two ran nothing.
const (
	Continued       Verdict = "continued"
	Returned        Verdict = "returned"
	Failed          Verdict = "failed"
	EvaluationError Verdict = "evaluation_error"
	MemoryExceeded  Verdict = "memory_exceeded"  // its definitions are too large to keep
	HistoryExceeded Verdict = "history_exceeded" // its value is
	ResultExceeded  Verdict = "result_exceeded"  // its source is too large to run, or its value to hand over
	LimitExceeded   Verdict = "limit_exceeded"
	Busy            Verdict = "busy"
)

const (
	runClosed = "run_closed"
	// keysCollide is the reason of an error: two keys of the value would become one string.
	keysCollide fault.Reason = "public_projection_collision"
)

// An Evaluation is the outcome of one program in a mission, or of one form in a Session.
type Evaluation struct {
	ID       string
	Verdict  Verdict
	Value    value.Value    // frozen; of Continued, Returned and Failed
	Err      *fault.Error   // of every other verdict
	Findings []*fault.Error // if the checker kept it from running; Err is the first
	Reason   string         // the limit, for ResultExceeded, LimitExceeded and Busy
	Ran      bool           // it was given to the compiler
	Compiled bool
	Prints   []string
	Clue     string // why Value may be nil, if a lookup missed
	Duration time.Duration

	Activity
	// CapabilityFailure says that the value given to fail is the very answer of the last tool call.
	CapabilityFailure bool

	failStack []fault.Frame // of Failed
}

// Effect says what the evaluation did to its session: its continuation_effect.
func (e *Evaluation) Effect() string {
	switch e.Verdict {
	case Continued:
		return "committed_with_history"
	case Returned:
		return "committed_without_history"
	}
	return "preserved"
}

// Retryable reports whether it is safe and may help to run a corrected program, and whether that is known.
func (e *Evaluation) Retryable() (retryable, known bool) {
	switch {
	case !e.Ran || e.Verdict == Continued || e.Verdict == Returned:
		return false, false
	case e.Wrote:
		return false, true
	case e.Verdict != EvaluationError:
		return e.Verdict == Failed, e.Verdict == Failed
	}
	reason := e.Err.Reason
	retryable = reason == fault.Timeout || reason == fault.MemoryExceeded || reason == fault.ContractError
	return retryable, retryable || reason == keysCollide
}

// A job is one program to evaluate.
type job struct {
	env    *environment
	name   string // of the source, for errors
	source string
	data   value.Value
	// crossing is set if the value will be handed to the workflow.
	crossing  bool
	hasParams bool
	// checked is set if a finding of the checker is to keep it from running.
	checked bool

	turn  record.Turn // of the agent that asked for it
	trace *record.Evaluation
}

// refuse ends e before it has run.
func (r *run) refuse(e *Evaluation, place record.Place, verdict Verdict, reason string, why *fault.Error) {
	e.Verdict, e.Reason, e.Err = verdict, reason, why
	r.Recorder.LimitExceeded(place, reason)
}

func (r *run) overLimitError(reason fault.Reason, limit limits.Limit, message string) *fault.Error {
	return fault.New(reason, "%s", message).WithHint("%s", r.limits.Advice(limit))
}

// admit reports whether j may run, and spends one of a quota on it if so.
func (r *run) admit(e *Evaluation, j *job, used *int, quota limits.Limit) bool {
	switch place, size := j.env.place, limits.SubordinateSourceBytes; {
	case len(j.source) > r.limits.Int(size):
		r.refuse(e, place, ResultExceeded, size.String(), r.overLimitError(fault.SourceTooLarge, size, "the program is too long"))
	case r.closed():
		r.refuse(e, place, LimitExceeded, runClosed, r.overLimitError(runClosed, limits.ProtocolErrors, "too many tool calls were refused"))
	case r.remaining() == 0:
		r.refuse(e, place, LimitExceeded, "deadline_expired", r.overLimitError(fault.Timeout, limits.RunDuration, "the run is out of time"))
	case !r.spend(used, quota):
		r.refuse(e, place, LimitExceeded, quota.String(), r.overLimitError(fault.Reason(LimitExceeded), quota, "the run has no evaluation left"))
	default:
		return true
	}
	return false
}

func (r *run) state(place record.Place) *missionState {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.sessions[place] == nil {
		if r.sessions == nil {
			r.sessions = map[record.Place]*missionState{}
		}
		r.sessions[place] = &missionState{session: machine.NewSession()}
	}
	return r.sessions[place]
}

// caller returns the host of the evaluation e of j.
func (r *run) caller(e *Evaluation, j *job) *caller {
	return &caller{run: r, environment: j.env, id: e.ID, trace: j.trace}
}

func (c *caller) missionSettings(j *job) *eval.Settings {
	settings := c.settings(limits.EvaluationTimeout, limits.EvaluationHeap)
	settings.Name, settings.SourceBytes, settings.StrictData = j.name, c.limits.Int(limits.SubordinateSourceBytes), true
	return settings
}

// inMission evaluates j into e. Its caller has the turn.
func (r *run) inMission(ctx context.Context, e *Evaluation, j *job) {
	if !r.admit(e, j, &r.evaluated, limits.SubordinateEvaluations) {
		return
	}
	r.mu.Lock()
	if r.evaluations == nil {
		r.evaluations = map[string]int{}
	}
	r.evaluations[string(j.env.place)]++
	r.mu.Unlock()

	j.trace = r.Recorder.StartEvaluation(e.ID, j.env.place, j.source, j.turn)
	state := r.state(j.env.place)
	var kept record.Memory
	var tooLarge Verdict
	var defined bool
	host := r.caller(e, j)
	ctx = host.join(ctx)
	settings := host.missionSettings(j)
	settings.Commit = func(k eval.Kept) error {
		err := host.part.MustFail()
		if err != nil {
			return err
		}
		kept = record.Memory{Definitions: k.Definitions, DefinitionBytes: k.DefinitionBytes, History: k.History, HistoryBytes: k.HistoryBytes}
		tooLarge, err = r.checkKept(kept)
		defined = k.Defined && err == nil
		return err
	}
	if !j.checked || host.screen(ctx, e, j, state.session, settings) {
		host.evaluate(ctx, e, j, state.session, settings)
	}
	switch {
	case e.Err == nil && e.Verdict != Failed:
		r.mu.Lock()
		state.kept, state.committed = kept, true
		r.mu.Unlock()
	case tooLarge != "":
		e.Verdict = tooLarge
	}
	r.Tally.program(j, e, defined)
	r.recordOutcome(j.trace, e)
	j.trace.Stop(string(e.Verdict), state.kept)
}

func (r *run) checkKept(kept record.Memory) (Verdict, error) {
	switch {
	case kept.DefinitionBytes > r.limits[limits.EvaluationMemoryBytes]:
		return MemoryExceeded, r.overLimitError(fault.MemoryExceeded, limits.EvaluationMemoryBytes, "the definitions are too large to keep")
	case kept.HistoryBytes > r.limits[limits.EvaluationHistoryBytes]:
		return HistoryExceeded, r.overLimitError(fault.MemoryExceeded, limits.EvaluationHistoryBytes, "the value is too large to keep as *1")
	}
	return "", nil
}

// evaluate runs j as one turn of session, and fills in e.
func (c *caller) evaluate(ctx context.Context, e *Evaluation, j *job, session *machine.Session, settings *eval.Settings) {
	// Whatever could be kept, or be a result, can be handed over.
	limit := max(c.limits[limits.TerminalResultBytes], c.limits[limits.EvaluationHistoryBytes])
	settings.Deliver = func(t *eval.Thread, v value.Value, status eval.Status) (err error) {
		if late := c.overran(); late != nil {
			return t.Trip(late)
		}
		e.Verdict = map[eval.Status]Verdict{eval.OK: Continued, eval.Returned: Returned, eval.Failed: Failed}[status]
		e.Clue = eval.BlankClue(t, v)
		if status == eval.Failed {
			e.failStack = t.Exit.Stack
		}
		e.CapabilityFailure = status == eval.Failed && v.Is(value.KindMap) && value.Identical(v.Shared(), c.answer)
		if e.Value, err = t.Export(v, limit); err == nil && j.crossing && !e.Value.IsName() {
			defer t.Unmetered()()
			_, err = project(&t.Heap, e.Value, 0) // while the turn can still be undone
		}
		return err
	}
	result, err := session.Eval(ctx, j.source, j.data, settings)
	if err != nil {
		e.Err = cmp.Or(c.overran(), fault.From(err))
	}
	e.Ran, e.Compiled, e.Activity = true, result.Compiled, c.Activity
	if e.Err, e.Prints = c.part.End(&fault.Source{Name: j.name, Text: j.source}, e.Err, result.Prints); e.Err == nil {
		return
	}
	e.Value, e.CapabilityFailure = value.Nil, false
	if c.Script != nil && (e.Err.Reason == fault.Timeout || e.Err.Reason == fault.Canceled) {
		e.Err = c.Script.Interrupted(e.ID, e.Err)
	}
	c.Wording.Stopped(e.ID, string(j.env.place), e.Err)
	switch {
	case e.Err.Reason != fault.ResultTooLarge || e.Verdict == "":
		e.Verdict = EvaluationError
	case e.Verdict == Continued:
		e.Verdict = HistoryExceeded
	default:
		e.Verdict, e.Reason = ResultExceeded, limits.TerminalResultBytes.String()
	}
}
