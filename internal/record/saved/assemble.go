package saved

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
)

// An assembler makes steps of a run's lines. Either file may begin or end a
// step, for a trace can drop events and an inspection file can be missing.
type assembler struct {
	*Run
	byID map[stepKey]*Step

	// No line names a parent. But one workflow evaluation and one program run at
	// a time, and programs are admitted in the order that kernel-eval was called.
	workflow, program *Step
	waiting           []*Step // calls of kernel-eval that have no program yet
	annotating        *Step   // the open call of workflow-annotate
}

type stepKey struct {
	call bool
	id   string
}

func (r *Run) assemble() {
	a := assembler{Run: r, byID: map[stepKey]*Step{}}
	events, records := r.Events, r.Records
	for len(events)+len(records) > 0 {
		if len(records) == 0 || len(events) > 0 && !events[0].Time.After(records[0].Time) {
			a.event(&events[0])
			events = events[1:]
		} else {
			a.record(&records[0])
			records = records[1:]
		}
	}
	if n := len(r.Records); n > 0 && r.Status == Unfinished && r.Records[n-1].Time.After(r.End) {
		r.End = r.Records[n-1].Time
	}
	r.number()
}

func (a *assembler) event(e *Event) {
	switch d := e.Data.(type) {
	case *record.EvaluationStarted:
		a.evaluation(d.ID, d.Mission, e.Time).Evaluation.SourceHash = d.SourceHash
	case *record.EvaluationStopped:
		a.stop(a.evaluation(d.ID, d.Mission, e.Time), d.Status, e.Time)
	case *record.CapabilityStarted:
		a.call(d.ID, d.Mission, d.Name, e.Time).Call.Alias = d.Alias
	case *record.CapabilityStopped:
		s := a.call(d.ID, d.Mission, d.Name, e.Time)
		a.stop(s, d.Status, e.Time)
		s.Call.Tokens = cmp.Or(d.Tokens, s.Call.Tokens)
	case *record.WorkflowAnnotation:
		a.add(&Step{Kind: KindAnnotation, Name: d.Type, Text: string(d.Data), Start: e.Time, Status: OK}, a.annotating)
	case *record.LimitExceeded:
		a.add(&Step{Kind: KindLimit, Name: d.Reason, Mission: d.Mission, Start: e.Time, Status: Failed}, nil)
	}
}

func (a *assembler) record(r *Record) {
	switch {
	case r.About.CapabilityID != "":
		a.callRecord(r)
	case r.About.EvaluationID != "":
		a.evaluationRecord(r)
	default:
		a.runRecord(r)
	}
}

func (a *assembler) runRecord(r *Record) {
	switch p := r.Payload.(type) {
	case *record.PreludeSource:
		a.Components = append(a.Components, Component{ID: r.About.ComponentID, Source: p.Source, Mission: p.Mission})
	case *record.Origin:
		a.Origin, a.Private = p, a.Private || p.Private
	case *record.ProviderCatalog:
		if p.Provider != nil {
			a.Providers = append(a.Providers, *p.Provider)
		}
	case *record.RunInput:
		a.Input = p.Value
	case *record.RunResult:
		a.Result = p.Value
	case *record.ExecutionError: // of no evaluation, so the run never started
		a.Failure = failureOf(p)
	case *record.Note:
		s := a.add(&Step{Kind: KindNote, Name: p.Kind, Text: p.Text, Mission: p.Mission, Start: r.Time, Status: OK}, nil)
		s.setTurn(p.Turn)
		if p.Kind == "refusal" || p.Kind == "rejection" {
			s.Status = Failed
		}
	case *record.RecorderAttached:
		a.Attached = true
	case *record.ExtrasStopped:
		a.ExtrasStopped = true
	case *record.RecordsDropped:
		a.Lost = p.Counts
	}
}

func (a *assembler) callRecord(r *Record) {
	step := func(mission, name string) *Step { return a.call(r.About.CapabilityID, mission, name, r.Time) }
	switch p := r.Payload.(type) {
	case *record.CapabilityInput:
		s := step(p.Mission, p.Name)
		s.setTurn(p.Turn)
		s.Call.Arguments, s.Call.Alias = p.Arguments, cmp.Or(s.Call.Alias, p.Alias)
		if s.Kind == KindKernel {
			s.Kind = KindTool
		}
	case *record.CapabilityOutput:
		s := step(p.Mission, p.Name)
		s.Call.Result = p.Result
		a.stop(s, cmp.Or(s.Call.Ending().Status, Failed), r.Time) // what is no envelope is a failure
		if s.Kind == KindModel && s.Call.Tokens == nil {
			s.Call.Tokens = provider.TokensOf(s.Call.Value())
		}
	case *record.OutputDropped:
		a.stop(step("", ""), p.Status, r.Time)
	case *record.ModelExchange:
		step("", "").Call.Exchange = p
	case *record.MCPRequest:
		c := step(p.Mission, "").Call
		c.Messages = append(c.Messages, Message{Sent: true, Body: p.Body})
	case *record.MCPResponse:
		c := step(p.Mission, "").Call
		c.Messages = append(c.Messages, Message{Body: p.Body})
	}
}

func (a *assembler) evaluationRecord(r *Record) {
	step := func(mission string) *Step { return a.evaluation(r.About.EvaluationID, mission, r.Time) }
	switch p := r.Payload.(type) {
	case *record.EvaluationSource:
		s := step(p.Mission)
		s.setTurn(p.Turn)
		s.Evaluation.Source, s.Evaluation.recorded = p.Source, true
	case *record.FormSource:
		e := step(p.Mission).Evaluation
		e.Source, e.recorded = p.Source, true
	case *record.ExecutionPrints:
		if e := step(p.Mission).Evaluation; e.Prints == nil {
			e.Prints = p.Prints
		}
	case *record.EvaluationOutcome:
		s := step(p.Mission)
		s.Evaluation.EvaluationOutcome = *p
		a.stop(s, p.Outcome, r.Time)
		if s.Kind == KindWorkflow && s.Failed() {
			s.Status = Failed
		} else if s.Kind == KindWorkflow {
			s.Status = OK
		}
	case *record.ExecutionError:
		step(p.Mission) // this may be all that is said of it
		a.Failure = failureOf(p)
	}
}

func (s *Step) setTurn(t record.Turn) {
	s.Conversation, s.Turn = cmp.Or(s.Conversation, t.Conversation), cmp.Or(s.Turn, t.Number)
}

func failureOf(p *record.ExecutionError) *Failure {
	f := &Failure{Code: p.Code, Reason: p.Reason}
	_ = decode(p.Details, &f.ErrorDetails) // PtcRunner's are free in form
	return f
}

// add adds s under parent or, if that is nil, under the evaluation that is running.
func (a *assembler) add(s, parent *Step) *Step {
	if parent == nil && s.Mission != "" {
		parent = a.program
	}
	if s.Parent = cmp.Or(parent, a.workflow); s.Parent != nil {
		s.Parent.Children = append(s.Parent.Children, s)
	}
	a.Steps = append(a.Steps, s)
	return s
}

// evaluation returns the step of the evaluation id, which begins now if it is new.
func (a *assembler) evaluation(id, mission string, now time.Time) *Step {
	if s := a.byID[stepKey{false, id}]; s != nil {
		return s
	}
	s := &Step{Kind: KindProgram, ID: id, Mission: mission, Start: now, Status: Unfinished, Evaluation: new(Evaluation)}
	a.byID[stepKey{false, id}], a.program = s, nil
	if mission == "" {
		s.Kind, a.workflow = KindWorkflow, nil
		a.workflow = a.add(s, nil)
		return s
	}
	var caller *Step
	if len(a.waiting) > 0 {
		caller, a.waiting = a.waiting[0], a.waiting[1:]
	}
	a.program = a.add(s, caller)
	return s
}

// call returns the step of the call id, which begins now if it is new.
func (a *assembler) call(id, mission, name string, now time.Time) *Step {
	if s := a.byID[stepKey{true, id}]; s != nil {
		return s
	}
	s := a.add(&Step{Kind: callKind(name), ID: id, Name: name, Mission: mission, Start: now, Status: Unfinished, Call: new(Call)}, nil)
	a.byID[stepKey{true, id}] = s
	switch name {
	case "kernel-eval":
		a.waiting = append(a.waiting, s)
	case "workflow-annotate":
		a.annotating = s
	}
	return s
}

func callKind(name string) Kind {
	switch prefix, _, _ := strings.Cut(name, "-"); {
	case name == provider.ModelRequest:
		return KindModel
	case slices.Contains([]string{"kernel", "runtime", "cap", "workflow"}, prefix) && !strings.Contains(name, "."):
		return KindKernel // until it proves to have a payload
	}
	return KindTool
}

func (a *assembler) stop(s *Step, status string, now time.Time) {
	s.Status, s.Duration = cmp.Or(status, OK), max(now.Sub(s.Start), 0)
	switch s {
	case a.workflow:
		a.workflow = nil
	case a.program:
		a.program = nil
	case a.annotating:
		a.annotating = nil
	}
	if i := slices.Index(a.waiting, s); i >= 0 {
		a.waiting = slices.Delete(a.waiting, i, i+1)
	}
}

// number fills in what needs all the steps.
func (r *Run) number() {
	var entries, prompts int
	var tokens provider.Tokens
	for _, s := range r.Steps {
		switch {
		case s.Kind == KindProgram || s.Kind == KindWorkflow && s.Evaluation.Source != "":
			entries++
			s.Entry = entries
		case s.Kind == KindModel:
			prompts++
			s.Prompt = prompts
			if s.Call.Tokens != nil {
				tokens.Add(*s.Call.Tokens)
			}
		}
		if s.Failed() && s.reason() == string(fault.Suspended) {
			s.Status = Paused
		}
		if s.Status == Unfinished {
			s.Duration = max(r.End.Sub(s.Start), 0)
		}
		switch p := s.Parent; {
		case p == nil:
		case s.Conversation == 0:
			s.Conversation, s.Turn = p.Conversation, p.Turn
		case p.Kind == KindKernel:
			p.Conversation, p.Turn = s.Conversation, s.Turn
		}
	}
	r.Tokens = tokens // the records have what the trace dropped
	r.linkPrompts()
}

// linkPrompts gives each model call the next program of its conversation, within one workflow evaluation.
func (r *Run) linkPrompts() {
	next := map[int]*Step{}
	for _, s := range slices.Backward(r.Steps) {
		switch {
		case s.Kind == KindWorkflow:
			clear(next)
		case s.Kind == KindProgram:
			next[s.Conversation] = s
		case s.Kind == KindModel:
			s.program = next[s.Conversation]
		}
	}
}

// Source returns the text that p lies in, a component's or a program's, if it was recorded.
func (r *Run) Source(p *record.Position) (text string, ok bool) {
	is := func(text string) bool {
		return p.Offset >= 0 && p.Offset <= len(text) && canon.Sum([]byte(text)) == p.SourceHash
	}
	for _, s := range r.Steps {
		if e := s.Evaluation; e != nil && (e.SourceHash == "" || e.SourceHash == p.SourceHash) && is(e.Source) {
			return e.Source, true
		}
	}
	for _, c := range r.Components {
		if is(c.Source) {
			return c.Source, true
		}
	}
	if f := r.Failure; f != nil && is(f.Source) {
		return f.Source, true
	}
	return "", false
}
