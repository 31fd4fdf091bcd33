package record

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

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
	members   []canon.Member
	preludes  []Prelude
	providers func() []Provider
}

// NewStart describes an application, given the preludes of its workflow and its missions.
func NewStart(id Identity, workflow Prelude, missions ...Prelude) *Start {
	described := make([]canon.Member, len(missions))
	for i, m := range missions {
		described[i] = canon.Raw(string(m.Place), canon.Object(canon.Raw("prelude", m.json()),
			canon.Text("inventory_hash", canon.Sum([]byte(m.Inventory))), canon.Int("inventory_bytes", len(m.Inventory)),
			canon.Text("model_context_hash", canon.Sum([]byte(m.ModelContext))), canon.Int("model_context_bytes", len(m.ModelContext))))
	}
	if id.Labels == nil {
		id.Labels = []byte("{}")
	}
	if id.Snapshots == nil {
		id.Snapshots = []byte("[]")
	}
	return &Start{providers: id.Providers, preludes: append([]Prelude{workflow}, missions...), members: []canon.Member{
		canon.Raw("component_overrides", id.Overrides), canon.Raw("connector_snapshots", id.Snapshots),
		canon.Raw("labels", id.Labels), canon.Raw("missions", canon.Object(described...)),
		canon.Raw("session_profile", id.Profile), canon.Raw("workflow_prelude", workflow.json()),
	}}
}

func (p *Prelude) json() []byte {
	return canon.Object(canon.TextOrNull("hash", p.Hash),
		canon.Raw("component_ids", canon.Array(p.Components, func(c Component) []byte { return canon.AppendString(nil, c.ID) })),
		canon.Raw("dependency_indices", canon.Array(p.Components, func(c Component) []byte {
			return canon.Array(c.Dependencies, func(i int) []byte { return strconv.AppendInt(nil, int64(i), 10) })
		})))
}

// StartRun writes the first event. A private sink also gets the source of every
// component, the run's origin, and its input, for whose JSON it calls.
func (r *Recorder) StartRun(s *Start, input func() []byte) {
	r.start, r.input = s, input
	r.event(nil, "run-started", s.members...)
	if !r.Private() {
		return
	}
	for _, p := range s.preludes {
		for _, c := range p.Components {
			r.keep(entry{kind: "prelude-source", correlation: canon.Object(canon.Text("component_id", c.ID))}, p.Place.environment(), p.Place.mission(),
				canon.Text("source", c.Source), canon.Text("source_hash", c.SourceHash), canon.Int("source_bytes", len(c.Source)))
		}
	}
	if r.origin != nil {
		r.extra("run-origin", r.origin().members()...)
	}
	if s.providers != nil {
		for _, p := range s.providers() {
			r.extra("provider-catalog", canon.Raw("provider", p.json()))
		}
	}
	r.extra("run-input", canon.Raw("value", input()))
}

// Progress records the stage that a workflow says it has reached. It reports
// whether that is one of the fixed stages, for no other text may enter a trace.
func (r *Recorder) Progress(stage string) bool {
	known := slices.Contains([]string{"started", "planning", "executing", "validating", "completed", "failed"}, stage)
	if known && r != nil {
		r.annotate("progress", stage, canon.Text("stage", stage))
	}
	return known
}

// AgentAction records what a model did in a turn, and reports whether turn and kind are among the fixed ones.
func (r *Recorder) AgentAction(turn int64, kind string) bool {
	known := turn >= 0 && turn < 128 && slices.Contains([]string{"tool-call", "protocol-error", "provider-error"}, kind)
	if known && r != nil {
		r.annotate("agent-action", kind, canon.Text("kind", kind), canon.Int("turn", turn))
	}
	return known
}

func (r *Recorder) annotate(kind, word string, data ...canon.Member) {
	r.event(r.routine(kind+" "+word), "workflow-annotation", canon.Text("annotation_type", kind), canon.Raw("data", canon.Object(data...)), canon.Text("provenance", "workflow"))
}

// LimitExceeded records that a limit refused something, and the run went on.
func (r *Recorder) LimitExceeded(place Place, reason string) {
	if r != nil {
		r.event(r.routine("limit "+reason), "limit-exceeded", place.environment(), place.mission(), canon.Text("reason", reason))
	}
}

// LimitStopped records that a limit stopped the workflow itself.
func (r *Recorder) LimitStopped(reason string) {
	if r != nil {
		r.event(nil, "limit-exceeded", canon.Text("reason", reason))
	}
}

func resultHash(result []byte) canon.Member {
	if result == nil {
		return canon.Member{}
	}
	return canon.Text("result_hash", "sha256:"+canon.Sum(result))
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

// FailureKind returns what a trace may say of the kind in a fail value: the
// kind if it is a known one, a fingerprint of any other, and nothing for "".
func FailureKind(kind string) canon.Member {
	if known := KnownFailureKind(kind); known != "" || kind == "" {
		return canon.Some("failure_kind", known)
	}
	return canon.Text("failure_kind_fingerprint", "sha256:"+canon.Sum([]byte("failure-kind:"+kind)))
}

// A Stop is how a run ended.
type Stop struct {
	Reason   string // empty on success
	FailKind string // the kind in the value given to fail; see FailureKind
	Result   []byte // canonical JSON, of which only the hash is recorded
	Usage    Usage
}

// StopRun writes the last events. Whatever comes later is left out.
func (r *Recorder) StopRun(s *Stop) {
	if r == nil {
		return
	}
	hash := resultHash(s.Result)
	data := func(dropped []byte) []canon.Member {
		return []canon.Member{FailureKind(s.FailKind), canon.Text("outcome", status(s.Reason == "")), canon.TextOrNull("reason", s.Reason), hash,
			canon.Raw("usage", s.Usage.JSON(canon.Raw("events_dropped", dropped)))}
	}
	r.each(func(o *output) {
		r.stopped = true
		if o.Inspection != nil {
			r.stopInspection(o) // first, so that a trace that has stopped vouches for both
		}
		if o.Trace != nil {
			r.stopTrace(o, data)
		}
	})
}

// Usage is what a run has spent.
type Usage struct {
	WorkflowCalls, MissionCalls map[string]int // by capability; reserved tools are left out
	Evaluations                 map[string]int // by mission
	Committed                   []string       // the missions that have kept something, sorted
	SourceChecks                int
	ProtocolErrors              int
	Remaining                   time.Duration
	Closed                      bool // too many protocol errors have ended the run
	Busy                        bool // a mission is evaluating
	Memory                      Memory
}

// TotalEvaluations returns the evaluations of all missions.
func (u *Usage) TotalEvaluations() int {
	total := 0
	for n := range maps.Values(u.Evaluations) {
		total += n
	}
	return total
}

// JSON returns u as runtime-usage gives it, with more members if there are any.
func (u *Usage) JSON(more ...canon.Member) []byte {
	return canon.Object(append(more,
		canon.Raw("capability_calls", canon.Object(canon.Raw("workflow", canon.Counts(u.WorkflowCalls)), canon.Raw("mission", canon.Counts(u.MissionCalls)))),
		canon.Int("subordinate_evaluations", u.TotalEvaluations()), canon.Int("subordinate_source_checks", u.SourceChecks),
		canon.Int("protocol_errors", u.ProtocolErrors), canon.Int("remaining_ms", u.Remaining.Milliseconds()),
		canon.Bool("closed?", u.Closed), canon.Bool("evaluation_busy?", u.Busy),
		canon.Raw("evaluations_by_mission", canon.Counts(u.Evaluations)), canon.Raw("evaluation_missions", canon.Strings(u.Committed)),
		canon.Int("evaluation_memory_bytes", u.Memory.DefinitionBytes), canon.Int("evaluation_history_bytes", u.Memory.HistoryBytes),
		canon.Int("evaluation_continuation_bytes", u.Memory.DefinitionBytes+u.Memory.HistoryBytes))...)
}
