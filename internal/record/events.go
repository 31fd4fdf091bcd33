package record

import (
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
)

// An Event is the data of one line of a trace. It has names, counts and hashes, and no field for a payload.
type Event interface{ EventType() string }

// events lists every type of event.
var events = []Event{
	(*RunStarted)(nil),
	(*EvaluationStarted)(nil),
	(*EvaluationStopped)(nil),
	(*CapabilityStarted)(nil),
	(*CapabilityStopped)(nil),
	(*WorkflowAnnotation)(nil),
	(*LimitExceeded)(nil),
	(*EventsDropped)(nil),
	(*RunStopped)(nil),
}

// NewEvent returns an empty event of that type to read into, or nil if there is no such type.
func NewEvent(name string) Event {
	for _, e := range events {
		if e.EventType() == name {
			return another(e)
		}
	}
	return nil
}

func (*RunStarted) EventType() string         { return "run-started" }
func (*EvaluationStarted) EventType() string  { return "evaluation-started" }
func (*EvaluationStopped) EventType() string  { return "evaluation-stopped" }
func (*CapabilityStarted) EventType() string  { return "capability-started" }
func (*CapabilityStopped) EventType() string  { return "capability-stopped" }
func (*WorkflowAnnotation) EventType() string { return "workflow-annotation" }
func (*LimitExceeded) EventType() string      { return "limit-exceeded" }
func (*EventsDropped) EventType() string      { return "events-dropped" }
func (*RunStopped) EventType() string         { return "run-stopped" }

// RunStarted is first. What it holds as JSON is an Identity's.
type RunStarted struct {
	Labels    Labels                    `json:"labels"`
	Workflow  PreludeOutline            `json:"workflow_prelude"`
	Missions  map[string]MissionOutline `json:"missions"`
	Snapshots jsontext.Value            `json:"connector_snapshots"`
	Overrides jsontext.Value            `json:"component_overrides,omitzero"`
	Profile   jsontext.Value            `json:"session_profile,omitzero"`
}

// Labels are a manifest's. All but the tags are fingerprints: "sha256:" and the hash of the text.
type Labels struct {
	Name     string            `json:"name,omitzero"`
	Model    string            `json:"model,omitzero"`
	Provider string            `json:"provider,omitzero"`
	Tags     map[string]string `json:"tags,omitzero"`
}

// A PreludeOutline is a Prelude without its source.
type PreludeOutline struct {
	Hash         string   `json:"hash" record:"null"`
	ComponentIDs []string `json:"component_ids"`
	Dependencies [][]int  `json:"dependency_indices"`
}

// A MissionOutline adds the hashes and sizes of the texts that describe a mission to a model.
type MissionOutline struct {
	Prelude           PreludeOutline `json:"prelude"`
	InventoryHash     string         `json:"inventory_hash"`
	InventoryBytes    int            `json:"inventory_bytes"`
	ModelContextHash  string         `json:"model_context_hash"`
	ModelContextBytes int            `json:"model_context_bytes"`
}

// EvaluationStarted describes the program only in a mission.
type EvaluationStarted struct {
	Where
	ID          string `json:"evaluation_id"`
	ParentID    string `json:"parent_evaluation_id,omitzero"`
	ProgramKind string `json:"program_kind,omitzero"`
	SourceHash  string `json:"source_hash,omitzero"`
	SourceBytes *int   `json:"source_bytes,omitzero"`
}

// EvaluationStopped has a Continuation only in a mission.
type EvaluationStopped struct {
	Where
	ID           string       `json:"evaluation_id"`
	ParentID     string       `json:"parent_evaluation_id,omitzero"`
	Status       string       `json:"status"`
	DurationMS   int64        `json:"duration_ms"`
	Continuation *MemoryTotal `json:"continuation,omitzero"`
}

// CapabilityStarted is a call that was let through. Only a model has an Alias and a Revision.
type CapabilityStarted struct {
	Where
	ID       string `json:"capability_id"`
	Name     string `json:"name"`
	Alias    string `json:"alias,omitzero"`
	Revision string `json:"installation_revision,omitzero"`
}

// CapabilityStopped repeats the start of a call, and says how it ended.
type CapabilityStopped struct {
	CapabilityStarted
	FinishReason string `json:"finish_reason,omitzero"`

	Status     string           `json:"status"`
	DurationMS int64            `json:"duration_ms"`
	Model      string           `json:"model,omitzero"` // the alias again, after an error
	Tokens     *provider.Tokens `json:"usage,omitzero"`
	Retries    int              `json:"retries,omitzero"`
}

// WorkflowAnnotation is what a workflow says of itself, in fixed words.
type WorkflowAnnotation struct {
	Type       string         `json:"annotation_type"`
	Data       jsontext.Value `json:"data"` // ours is a progress or an AgentAction
	Provenance string         `json:"provenance"`
}

type progress struct {
	Stage string `json:"stage"`
}

// AgentActionType is the type of the annotation whose data is an AgentAction.
const AgentActionType = "agent-action"

// An AgentAction is what a model did in a turn, which counts from 0.
type AgentAction struct {
	Kind string `json:"kind"`
	Turn int    `json:"turn"`
}

// An AgentPhase is beside an AgentAction if the agent has phases. Both numbers count from 0.
type AgentPhase struct {
	Mission   string `json:"mission"`
	Phase     int64  `json:"phase"`
	PhaseTurn int64  `json:"phase_turn"`
}

// LimitExceeded is nowhere if the workflow itself was stopped.
type LimitExceeded struct {
	Where
	Reason string `json:"reason"`
}

// EventsDropped counts by type the events that the trace had no room for.
type EventsDropped struct {
	Counts map[string]int `json:"counts"`
}

// RunStopped is last.
type RunStopped struct {
	Outcome            string       `json:"outcome"`
	Reason             string       `json:"reason" record:"null"`
	Phase              string       `json:"phase,omitzero"` // that refused a run which never started
	FailureKind        string       `json:"failure_kind,omitzero"`
	FailureFingerprint string       `json:"failure_kind_fingerprint,omitzero"`
	ResultHash         string       `json:"result_hash,omitzero"`
	Usage              *UsageReport `json:"usage,omitzero"`
}
