package kernel

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/internal/wording"
)

// Metering says what the quotas of a Session are quotas of.
type Metering bool

// The choices.
const (
	// PerEvaluation gives each evaluation the time, calls and counts of a whole run, so a session can go on for days.
	PerEvaluation Metering = false
	// PerSession makes the session one run.
	PerSession Metering = true
)

// A Session evaluates source in the workflow's environment, for a REPL, or in
// missions. Each keeps its definitions. Concurrent calls take turns.
type Session struct {
	mu       sync.Mutex
	run      *run
	metering Metering
	forms    *machine.Session // the workflow's definitions
	data     value.Value
	spent    record.Usage // under earlier budgets
}

// Open starts a session. The entry is not called. Close it to end its trace.
func (k *Kernel) Open(o *Options, metering Metering) *Session {
	return &Session{run: k.begin(o), metering: metering, forms: machine.NewSession(), data: withData(value.ScratchHeap(), value.Nil, "input", o.Input)}
}

// Eval evaluates source in a mission or, for "", in the workflow's environment,
// where the heap is the workflow's and the time an evaluation's. Errors call the source name.
func (s *Session) Eval(ctx context.Context, mission, name, source string) *Evaluation {
	return s.EvalOver(ctx, nil, nil, mission, name, source)
}

// EvalOver is Eval for one attempt at a mission's program that has a journal of its own, which may be nil.
func (s *Session) EvalOver(ctx context.Context, j *journal.Journal, pin *eval.Pin, mission, name, source string) *Evaluation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if j == nil {
		return s.eval(ctx, mission, name, source)
	}
	r, gate := s.run, s.run.gate
	r.Journal, r.journalID, r.pin = j, "the program", pin
	r.gate = r.newGate()
	defer func() { r.Journal, r.pin, r.gate = nil, nil, gate }()
	e := s.eval(ctx, mission, name, source)
	if why := j.Finish(); why != nil && (e.Err == nil || e.Err.Reason != why.Reason) && e.Findings == nil {
		e.Verdict, e.Value, e.Err = EvaluationError, value.Nil, why
	}
	return e
}

func (s *Session) eval(ctx context.Context, mission, name, source string) *Evaluation {
	r, began := s.run, time.Now()
	if s.metering == PerEvaluation {
		s.spent, r.budget = s.total(), r.newBudget(began)
	}
	ctx, cancel := context.WithDeadline(wording.With(ctx, r.Wording), r.deadline)
	defer cancel()

	env := r.missions[mission]
	if env == nil && mission != "" { // it takes no id, which would leave a gap in the record
		return &Evaluation{Verdict: EvaluationError, Err: fault.New("unknown_mission", "there is no mission %q", mission)}
	}
	e := &Evaluation{ID: r.nextID(record.Place(mission))}
	if env != nil {
		r.inMission(ctx, e, &job{env: env, name: name, source: source, data: env.data, checked: r.Checked})
	} else {
		s.inWorkflow(ctx, e, &job{env: r.workflow, name: name, source: source, data: s.data})
	}
	e.Duration = time.Since(began)
	s.nameTheLimit(e, mission)
	return e
}

func (s *Session) inWorkflow(ctx context.Context, e *Evaluation, j *job) {
	r := s.run
	j.trace = r.Recorder.StartEvaluation(e.ID, record.Workflow, j.source, record.Turn{})
	host := r.caller(e, j)
	settings := host.settings(limits.EvaluationTimeout, limits.WorkflowHeap)
	settings.Name, settings.SourceBytes = j.name, r.limits.Int(limits.EntrySourceBytes)
	host.evaluate(ctx, e, j, s.forms, settings)
	j.trace.Prints(e.Prints)
	r.recordOutcome(j.trace, e)
	j.trace.Stop(workflowStatus(e.Err == nil && e.Verdict != Failed), record.Memory{})
}

// nameTheLimit tells a person which limit to raise.
func (s *Session) nameTheLimit(e *Evaluation, mission string) {
	switch r := s.run; {
	case e.Verdict != EvaluationError:
	case e.Err.Reason == fault.MemoryExceeded && mission == "":
		e.Err.Hint = sentences(e.Err.Hint, r.limits.Advice(limits.WorkflowHeap))
	case e.Err.Reason != fault.Timeout:
	case r.remaining() == 0:
		e.Err.Message, e.Err.Hint = "the program ran out of time", r.limits.Advice(limits.RunDuration)
	case e.Duration >= r.limits.Duration(limits.EvaluationTimeout):
		e.Err.Hint = r.limits.Advice(limits.EvaluationTimeout)
	}
}

// Use carries the session over to k, a kernel of the same bundles whose providers have been started again.
func (s *Session) Use(k *Kernel) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Kernel = k
}

// Record adds a sink to the session's recorder, and gives later forms a library
// and its tools to read that record with. The application's own names come first.
func (s *Session) Record(sink record.Sink, library *bundle.Bundle, tools []provider.Capability) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, env := *s.run.Kernel, *s.run.workflow
	env.bundle, env.tools = env.bundle.With(library), map[string]*toolgate.Tool{}
	for _, capability := range tools {
		tool, err := toolgate.NewTool(capability)
		if err != nil {
			return err
		}
		env.tools[tool.Name] = tool
	}
	maps.Copy(env.tools, k.workflow.tools)
	k.workflow, s.run.Kernel = &env, &k
	s.run.Recorder.Attach(sink)
	s.run.Wording = cmp.Or(s.run.Wording, new(wording.Book))
	return nil
}

// definedIn returns what has been defined in a mission or, for "", in the workflow's environment.
func (s *Session) definedIn(mission string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if mission == "" {
		return s.forms.Names()
	}
	return s.run.state(record.Place(mission)).session.Names()
}

// Vocabulary returns, in no order, the names that a form could use beyond the language's own.
func (s *Session) Vocabulary(mission string) []string {
	env, data := s.environment(mission)
	names := s.definedIn(mission)
	for _, export := range env.bundle.Exports() {
		names = append(names, export.Ref())
	}
	for _, tool := range slices.Concat(env.reserved, slices.Collect(maps.Values(env.tools))) {
		names = append(names, "tool/"+tool.Name)
	}
	for entry := range value.ScratchHeap().All(data) {
		names = append(names, "data/"+entry.At(0).Text())
	}
	return names
}

// Consult calls an introspection builtin, such as doc, on a text. The session
// does not notice: nothing is counted, recorded or kept in *1.
func (s *Session) Consult(ctx context.Context, mission, builtin, text string) *Evaluation {
	s.mu.Lock()
	defer s.mu.Unlock()
	env, _ := s.environment(mission)
	// A bare symbol would be taken for the name to look up.
	e, j := new(Evaluation), &job{env: env, source: "(" + builtin + " (str data/text))"}
	j.data = withData(value.ScratchHeap(), value.Nil, "text", value.FrozenString(strings.ToValidUTF8(text, "")))
	host := s.run.caller(e, j)
	host.evaluate(ctx, e, j, machine.NewSession(), &eval.Settings{Scope: env.bundle.Scope(), Host: host})
	return e
}

// environment returns a mission, or else the workflow's environment, and its data.
func (s *Session) environment(mission string) (*environment, value.Value) {
	if env := s.run.missions[mission]; env != nil {
		return env, env.data
	}
	return s.run.workflow, s.data
}

// ModelContext returns the JSON text that describes a mission's API to a model, or "" for an unknown mission.
func (s *Session) ModelContext(mission string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if env := s.run.missions[mission]; env != nil {
		return env.modelContext()
	}
	return ""
}

// Usage returns all that the session has spent.
func (s *Session) Usage() record.Usage {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.total()
}

func (s *Session) total() record.Usage {
	u := s.run.usage()
	u.WorkflowCalls, u.MissionCalls = sum(s.spent.WorkflowCalls, u.WorkflowCalls), sum(s.spent.MissionCalls, u.MissionCalls)
	u.Evaluations = sum(s.spent.Evaluations, u.Evaluations)
	u.SourceChecks += s.spent.SourceChecks
	u.ProtocolErrors += s.spent.ProtocolErrors
	return u
}

func sum(a, b map[string]int) map[string]int {
	total := map[string]int{}
	maps.Copy(total, a)
	for name, n := range b {
		total[name] += n
	}
	return total
}

// Close ends the trace: as a success if reason is empty, and otherwise with
// that reason, which must be a fixed name. It fails if the record has.
func (s *Session) Close(reason string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Recorder.StopRun(&record.Stop{Reason: reason, Usage: s.total()})
	if err := s.run.Recorder.Err(); err != nil {
		return recordFailure(err)
	}
	return nil
}
