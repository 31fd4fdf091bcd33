package record

import (
	"time"

	"github.com/go-json-experiment/json/jsontext"
)

// A Payload is the content of one line of an inspection file.
type Payload interface{ RecordType() string }

// records lists every type of record. An extra is not one of PtcRunner's, and has a budget apart.
var records = []struct {
	Payload
	extra bool
}{
	{(*PreludeSource)(nil), false},
	{(*CapabilityInput)(nil), false},
	{(*CapabilityOutput)(nil), false},
	{(*MCPRequest)(nil), false},
	{(*MCPResponse)(nil), false},
	{(*EvaluationSource)(nil), false},
	{(*ExecutionPrints)(nil), false},
	{(*ExecutionError)(nil), false},
	{(*RunResult)(nil), false},
	{(*Origin)(nil), true},
	{(*RunInput)(nil), true},
	{(*ProviderCatalog)(nil), true},
	{(*FormSource)(nil), true},
	{(*EvaluationOutcome)(nil), true},
	{(*ModelExchange)(nil), true},
	{(*RecorderAttached)(nil), true},
	{(*Note)(nil), true},
	{(*OutputDropped)(nil), true},
	{(*RecordsDropped)(nil), true},
	{(*ExtrasStopped)(nil), true},
}

// NewPayload returns an empty payload of that type to read into, or nil if there is no such type.
func NewPayload(name string) Payload {
	for _, r := range records {
		if r.RecordType() == name {
			return another(r.Payload)
		}
	}
	return nil
}

func isExtra(p Payload) bool {
	for _, r := range records {
		if r.RecordType() == p.RecordType() {
			return r.extra
		}
	}
	panic("the record " + p.RecordType() + " is not listed")
}

func (*PreludeSource) RecordType() string     { return "prelude-source" }
func (*CapabilityInput) RecordType() string   { return "capability-input" }
func (*CapabilityOutput) RecordType() string  { return "capability-output" }
func (*MCPRequest) RecordType() string        { return "mcp-request" }
func (*MCPResponse) RecordType() string       { return "mcp-response" }
func (*EvaluationSource) RecordType() string  { return "evaluation-source" }
func (*ExecutionPrints) RecordType() string   { return "execution-prints" }
func (*ExecutionError) RecordType() string    { return "execution-error" }
func (*RunResult) RecordType() string         { return "run-result" }
func (*Origin) RecordType() string            { return "run-origin" }
func (*RunInput) RecordType() string          { return "run-input" }
func (*ProviderCatalog) RecordType() string   { return "provider-catalog" }
func (*FormSource) RecordType() string        { return "form-source" }
func (*EvaluationOutcome) RecordType() string { return "evaluation-outcome" }
func (*ModelExchange) RecordType() string     { return "model-exchange" }
func (*RecorderAttached) RecordType() string  { return "recorder-attached" }
func (*Note) RecordType() string              { return "note" }
func (*OutputDropped) RecordType() string     { return "output-dropped" }
func (*RecordsDropped) RecordType() string    { return "records-dropped" }
func (*ExtrasStopped) RecordType() string     { return "extras-stopped" }

// A Correlation says what a record is about. It is empty for the run as a whole.
type Correlation struct {
	ComponentID  string         `json:"component_id,omitzero"`
	EvaluationID string         `json:"evaluation_id,omitzero"`
	CapabilityID string         `json:"capability_id,omitzero"`
	RequestID    jsontext.Value `json:"request_id,omitzero"` // of an MCP message
}

// PreludeSource is a component.
type PreludeSource struct {
	Where
	Source      string `json:"source"`
	SourceHash  string `json:"source_hash"`
	SourceBytes int    `json:"source_bytes"`
}

// CapabilityInput is the arguments of a call.
type CapabilityInput struct {
	Where
	Turn
	Name      string         `json:"name"`
	Alias     string         `json:"alias,omitzero"`
	Arguments jsontext.Value `json:"arguments"`
}

// CapabilityOutput is the envelope that answered a call.
type CapabilityOutput struct {
	Where
	Name   string         `json:"name"`
	Result jsontext.Value `json:"result"`
}

// MCPRequest is a JSON-RPC message that a call sent.
type MCPRequest struct {
	Mission   string         `json:"mission_name,omitzero"`
	Transport string         `json:"transport"`
	Body      jsontext.Value `json:"body"`
}

// MCPResponse is one that it received.
type MCPResponse MCPRequest

// EvaluationSource is a mission's program.
type EvaluationSource struct {
	Where
	Turn
	ProgramKind string `json:"program_kind"`
	Source      string `json:"source"`
	SourceHash  string `json:"source_hash"`
	SourceBytes int    `json:"source_bytes"`
}

// ExecutionPrints is the first lines that the workflow printed.
type ExecutionPrints struct {
	Where
	Prints    []string `json:"prints"`
	Truncated bool     `json:"truncated"`
}

// ExecutionError is why the run failed.
type ExecutionError struct {
	Where
	Code    string         `json:"kind"`           // the diagnostic's
	Reason  string         `json:"reason"`         // as in the trace
	Phase   string         `json:"phase,omitzero"` // likewise
	Details jsontext.Value `json:"details"`        // ErrorDetails, or whatever PtcRunner wrote
}

// ErrorDetails are the Details that ptc gives an ExecutionError.
type ErrorDetails struct {
	Message string         `json:"message,omitzero"` // "" for an explicit failure
	Hint    string         `json:"hint,omitzero"`
	Place   string         `json:"place,omitzero"`
	Value   jsontext.Value `json:"value"` // given to fail; else nil

	Producer *Producer `json:"boundary_producer,omitzero"` // of a value that could not be the result

	// These say of that value's kind what the trace does.
	FailureKind        string `json:"failure_kind,omitzero"`
	FailureFingerprint string `json:"failure_kind_fingerprint,omitzero"`

	// These are of a run that never started, and so has no evaluation.
	Error   *Error `json:"error"`            // what explains Message; may be nil
	Excerpt string `json:"excerpt,omitzero"` // the line of its place, with a caret
	Source  string `json:"source,omitzero"`  // all the text of that place, if it is a component's
}

// A Producer names the mission evaluations whose answer the workflow returned unchanged.
type Producer struct {
	EvaluationIDs []string `json:"evaluation_ids"`
	Complete      bool     `json:"complete?"` // there is no other
}

// RunResult has no Value if that was too large.
type RunResult struct {
	Hash  string         `json:"result_hash,omitzero"`
	Value jsontext.Value `json:"value,omitzero"`
}

// An Origin is where a run came from, and so how to run it again. Its paths are absolute, or "".
type Origin struct {
	Manifest        string           `json:"manifest,omitzero"`
	Host            string           `json:"host_config,omitzero"`
	Override        string           `json:"override_descriptor,omitzero"`
	EnvFile         string           `json:"env_file,omitzero"`
	ContentDigest   string           `json:"application_content_digest,omitzero"`
	EffectiveDigest string           `json:"effective_application_digest,omitzero"`
	Label           string           `json:"label,omitzero"` // the manifest's label name
	Entry           string           `json:"entry,omitzero"`
	Version         string           `json:"version,omitzero"` // of ptc
	Limits          map[string]int64 `json:"limits"`           // by their keys in documents
	Private         bool             `json:"private"`
}

// RunInput is what the entry was given.
type RunInput struct {
	Value jsontext.Value `json:"value"`
}

// ProviderCatalog is one provider of the run.
type ProviderCatalog struct {
	Provider *Provider `json:"provider"`
}

// FormSource is a session's form.
type FormSource struct {
	Where
	Source string `json:"source"`
}

// EvaluationOutcome is how an evaluation ended, and what it was told of the time.
type EvaluationOutcome struct {
	Where
	Outcome   string         `json:"outcome"`                  // as a mission's status in the trace, in the workflow too
	Printed   string         `json:"printed,omitzero"`         // the value as pr-str shows it; "" after an error and for the entry
	FailValue jsontext.Value `json:"fail_value,omitzero"`      // given to fail
	FailStack []Frame        `json:"fail_stack,omitzero"`      // the call of fail and those around it, innermost first
	Rejected  jsontext.Value `json:"rejected_result,omitzero"` // what the entry gave, if that could not be the run's result
	Error     *Error         `json:"error,omitzero"`
	Prints    []string       `json:"prints"`

	Clock          []time.Time `json:"clock,omitzero"`           // what the program read, in order
	Timings        []int64     `json:"timings,omitzero"`         // the milliseconds spent or left that the kernel told it, in order
	ClockTruncated bool        `json:"clock_truncated,omitzero"` // it read more often than is kept
	Seed           string      `json:"seed,omitzero"`            // of its random numbers, if it drew any
	LastSleep      int         `json:"last_sleep,omitzero"`      // the number, from 1, of the sleep from which it did not wake
}

// ModelExchange is how a model's endpoint answered. A replayed call has only RequestHash and Unchecked.
type ModelExchange struct {
	RequestHash  string `json:"request_hash"`
	HTTPStatus   int    `json:"http_status" record:"omitzero"`
	FinishReason string `json:"finish_reason" record:"omitzero"`
	Request      *Body  `json:"request"`
	Response     *Body  `json:"response"`

	Unchecked bool `json:"unchecked,omitzero"` // as its fixture is

	HeldMS   int64          `json:"held_ms,omitzero"`  // by a pause that other calls had been asked for
	Attempts []ModelAttempt `json:"attempts,omitzero"` // nil if the first settled it; the fields above are of the last
}

// A ModelAttempt is one POST, and the wait that followed it.
type ModelAttempt struct {
	HTTPStatus int   `json:"http_status"` // 0 if none came
	WaitMS     int64 `json:"wait_ms"`
}

// A Body is the start of what went on the wire.
type Body struct {
	Text      string `json:"text"`
	Bytes     int    `json:"bytes"` // of the whole
	Truncated bool   `json:"truncated"`
}

// RecorderAttached says that the sink joined a session, whose forms can read it.
type RecorderAttached struct{}

// Note is something that happened with no call to show for it.
type Note struct {
	Where
	Turn
	Kind string `json:"kind"`
	Text string `json:"text"`
}

// OutputDropped stands in for the output of a call, which would otherwise read as unfinished.
type OutputDropped struct {
	Status string `json:"status"`
}

// RecordsDropped counts by type the records that were left out. It is last.
type RecordsDropped struct {
	Counts map[string]int `json:"counts"`
}

// ExtrasStopped takes the place of the first extra that did not fit.
type ExtrasStopped struct{}
