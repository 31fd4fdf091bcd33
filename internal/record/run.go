package record

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
)

// An Identity is what a run's first event says of its application, each part
// in canonical JSON that holds nothing private.
type Identity struct {
	Labels    []byte // an object, with name, model and provider as fingerprints; nil for none
	Snapshots []byte // an array, one for each provider; nil for none
	Overrides []byte // an array; nil for none
	Profile   []byte // {id, digest} of an analysis session; else nil

	// Providers, if not nil, is called for a private sink alone.
	Providers func() []Provider
}

// A Prelude is the components of one environment.
type Prelude struct {
	Place      Place
	Hash       string      // empty if there are none
	Components []Component // in compile order

	// The texts that describe a mission to a model. Only their hashes and sizes are recorded.
	Inventory, ModelContext string
}

// A Component is one source file of a Prelude.
type Component struct {
	ID, Source, SourceHash string
	Dependencies           []int // indexes into Prelude.Components
}

// A Start is the first event of a run. It is immutable, so runs can share one.
type Start struct {
	event     RunStarted
	preludes  []Prelude
	providers func() []Provider
}

// NewStart describes an application, given the preludes of its workflow and its missions.
func NewStart(id Identity, workflow Prelude, missions ...Prelude) *Start {
	e := RunStarted{Workflow: workflow.outline(), Missions: map[string]MissionOutline{}, Snapshots: id.Snapshots, Overrides: id.Overrides, Profile: id.Profile}
	for _, m := range missions {
		e.Missions[string(m.Place)] = MissionOutline{
			Prelude:       m.outline(),
			InventoryHash: canon.Sum([]byte(m.Inventory)), InventoryBytes: len(m.Inventory),
			ModelContextHash: canon.Sum([]byte(m.ModelContext)), ModelContextBytes: len(m.ModelContext),
		}
	}
	if id.Labels != nil {
		_ = json.Unmarshal(id.Labels, &e.Labels) // the manifest has checked them
	}
	if id.Snapshots == nil {
		e.Snapshots = []byte("[]")
	}
	return &Start{event: e, providers: id.Providers, preludes: append([]Prelude{workflow}, missions...)}
}

func (p *Prelude) outline() PreludeOutline {
	o := PreludeOutline{Hash: p.Hash}
	for _, c := range p.Components {
		o.ComponentIDs = append(o.ComponentIDs, c.ID)
		o.Dependencies = append(o.Dependencies, c.Dependencies)
	}
	return o
}

// SetOrigin gives the recorder, before StartRun, a function to call if a sink is private.
func (r *Recorder) SetOrigin(origin func() Origin) { r.origin = origin }

func (r *Recorder) keepOrigin() {
	if r.origin != nil {
		r.keep(entry{payload: new(r.origin())})
	}
}

// StartRun writes the first event. A private sink also gets the source of every
// component, the run's origin, and its input, for whose JSON it calls.
func (r *Recorder) StartRun(s *Start, input func() []byte) {
	r.start, r.input = s, input
	r.event(nil, &s.event)
	if !r.Private() {
		return
	}
	for _, p := range s.preludes {
		for _, c := range p.Components {
			source := &PreludeSource{Where: p.Place.where(), Source: c.Source, SourceHash: c.SourceHash, SourceBytes: len(c.Source)}
			r.keep(entry{payload: source, about: Correlation{ComponentID: c.ID}})
		}
	}
	r.keepOrigin()
	if s.providers != nil {
		for _, p := range s.providers() {
			r.keep(entry{payload: &ProviderCatalog{Provider: &p}})
		}
	}
	r.keep(entry{payload: &RunInput{Value: input()}})
}

// Progress records the stage that a workflow says it has reached. It reports
// whether that is one of the fixed stages, for no other text may enter a trace.
func (r *Recorder) Progress(stage string) bool {
	known := slices.Contains([]string{"started", "planning", "executing", "validating", "completed", "failed"}, stage)
	if known && r != nil {
		r.annotate("progress", stage, encode(progress{Stage: stage}))
	}
	return known
}

// AgentAction records what a model did in a turn, and reports whether turn and kind are among the fixed ones.
func (r *Recorder) AgentAction(turn int64, kind string, p *AgentPhase) bool {
	known := turn >= 0 && turn < 128 && slices.Contains([]string{"tool-call", "protocol-error", "provider-error", "max-calls", "model-output-truncated"}, kind) &&
		(p == nil || p.Phase >= 0 && p.Phase < 8 && p.PhaseTurn >= 0 && p.PhaseTurn < 128)
	switch action := (AgentAction{Kind: kind, Turn: int(turn)}); {
	case !known || r == nil:
	case p == nil:
		r.annotate(AgentActionType, kind, encode(action))
	default:
		r.annotate(AgentActionType, kind, encode(struct {
			AgentAction
			AgentPhase
		}{action, *p}))
	}
	return known
}

func (r *Recorder) annotate(kind, word string, data []byte) {
	r.event(r.routine(kind+" "+word), &WorkflowAnnotation{Type: kind, Data: data, Provenance: "workflow"})
}

// LimitExceeded records that a limit refused something, and the run went on.
func (r *Recorder) LimitExceeded(place Place, reason string) {
	if r != nil {
		r.event(r.routine("limit "+reason), &LimitExceeded{Where: place.where(), Reason: reason})
	}
}

// LimitStopped records that a limit stopped the workflow itself.
func (r *Recorder) LimitStopped(reason string) {
	if r != nil {
		r.event(nil, &LimitExceeded{Reason: reason})
	}
}

func resultHash(result []byte) string {
	if result == nil {
		return ""
	}
	return canon.Digest(result)
}

// KnownFailureKind returns the kind in a fail value if it is one that may be named in public, and else "".
func KnownFailureKind(kind string) string {
	switch kind = strings.ReplaceAll(kind, "_", "-"); kind {
	case "invalid-input", "invalid-prompt", "invalid-transcript", "transcript-limit", "turn-limit", "model-program-failed",
		"non-retryable-evaluation", "evaluation-unavailable", "capability-unavailable", "llm-provider-error", "protocol-error",
		"provider-error", "capability-error", "assertion-failed", "unknown-action":
		return kind
	}
	return ""
}

// fingerprint returns what a trace may say of a kind that is not known, and else "".
func fingerprint(kind string) string {
	if kind == "" || KnownFailureKind(kind) != "" {
		return ""
	}
	return canon.Digest([]byte("failure-kind:" + kind))
}

// A Stop is how a run ended.
type Stop struct {
	Reason   string // empty on success
	FailKind string // the kind in the value given to fail; see KnownFailureKind
	Result   []byte // canonical JSON, of which only the hash is recorded
	Usage    Usage
}

// StopRun writes the last events. Whatever comes later is left out.
func (r *Recorder) StopRun(s *Stop) {
	if r == nil {
		return
	}
	last := &RunStopped{
		Outcome: status(s.Reason == ""), Reason: s.Reason, ResultHash: resultHash(s.Result), Usage: s.Usage.report(),
		FailureKind: KnownFailureKind(s.FailKind), FailureFingerprint: fingerprint(s.FailKind),
	}
	r.each(func(o *output) {
		r.stopped = true
		if o.Hold == nil || s.Reason != "" {
			r.stop(o, last)
			return
		}
		o.Hold(func(failure *Refusal) { r.stopLate(o, *last, failure) })
	})
}

func (r *Recorder) stop(o *output, last *RunStopped) {
	if o.Inspection != nil {
		r.stopInspection(o) // first, so that a trace that has stopped vouches for both
	}
	if o.Trace != nil {
		r.stopTrace(o, last)
	}
}

// stopLate ends an output that was held. After a failure it keeps the result, and ends as that failure.
func (r *Recorder) stopLate(o *output, last RunStopped, failure *Refusal) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if failure != nil {
		last.Outcome, last.Reason, last.ResultHash = status(false), failure.Code, ""
	}
	if failure != nil && o.Inspection != nil {
		details := ErrorDetails{Message: failure.Summary}
		if failure.Why != nil {
			details.Message += ": " + failure.Why.Text()
		}
		p := &ExecutionError{Where: Workflow.where(), Code: failure.Code, Reason: failure.Code, Details: encode(details)}
		r.writeRecord(o, r.lines.record(o.records+1, entry{payload: p, about: Correlation{EvaluationID: r.entry}}, r.redacted(p)))
	}
	r.stop(o, &last)
}
