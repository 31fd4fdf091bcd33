// Package provider is the seam between a run and the systems outside it.
//
// A provider deals in JSON bytes and knows nothing of the language. Sizes,
// schemas, quotas and records are the gate's work (package toolgate), so each
// subpackage holds one protocol and no policy.
//
// Package install opens a [Provider] from the host document, and a run calls its
// capabilities. A call that fails gives an [*Error], which a program may see. A
// provider that cannot start gives a diagnostic, which only a person sees. Neither
// may hold a credential or an endpoint, so what the other side said passes [Redact].
package provider

import (
	"context"
	"encoding/json"
)

// A Provider is an acquired connection to one outside system. Its
// capabilities may be called from many goroutines, and by many runs.
type Provider interface {
	Capabilities() []Capability
	// Acquisition describes what was acquired, for the trace. It holds no secret.
	Acquisition() json.RawMessage
	Close(ctx context.Context) error
}

// A PerRun provider keeps state that runs must not share.
type PerRun interface {
	// ForRun returns the provider as new, for one run. It needs no Close.
	ForRun() Provider
}

// A Mortal provider can be lost for good, as when its process exits. An owner
// that outlives runs then closes it and opens another.
type Mortal interface{ Alive() bool }

// A Capability is one tool under its public name.
type Capability struct {
	Name         string          `json:"name,omitzero"`
	Description  string          `json:"description,omitzero"`
	Effect       Effect          `json:"effect"`
	ModelVisible bool            `json:"model_visible"`
	InputSchema  json.RawMessage `json:"input_schema,omitzero"` // nil if there is none
	OutputSchema json.RawMessage `json:"output_schema,omitzero"`

	// OffSchema, if not nil, is the failure for the gate to report when a
	// result breaks OutputSchema, in place of its own output_schema_mismatch.
	OffSchema *Error `json:"-"`

	// OutputUnchecked says that OutputSchema only describes: a result that breaks it is passed on.
	OutputUnchecked bool `json:"-"`

	// ExactKeys spares the keywords among the arguments' keys from having each - made _.
	ExactKeys bool `json:"-"`
	// LooseKeywords, beside ExactKeys, lets a keyword find a property of InputSchema whatever its case, - and _.
	LooseKeywords bool `json:"-"`
	// Respelled says that the tool may have a - in the name of a property, so keys are first matched to InputSchema by AsListed.
	Respelled bool `json:"respelled,omitzero"`
	// Replayed says that fixtures answer, each in its turn. A model's are found by what a request means. The run must keep track of both.
	Replayed bool `json:"-"`

	// Recall, if set, is given each answer that a journal repeats in the place of Call.
	Recall func(answer []byte) `json:"-"`

	// Call takes a JSON object. It fails with an *Error, or with ctx's error.
	Call func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) `json:"-"`
}

// An Effect says whether a call is safe to repeat.
type Effect string

// The effects.
const (
	Read    Effect = "read"
	Unknown Effect = "unknown"
	Write   Effect = "write"
)

// Effects lists the effects, from harmless to not.
func Effects() []Effect { return []Effect{Read, Unknown, Write} }

// An Error is a failed call. A program sees it as a provider_error envelope.
type Error struct {
	Reason    Reason
	Details   string // never a credential
	Retryable bool
	NotSent   bool // the call is known not to have reached the other side
	// Final says that the failure is the call's own, and would come again, although its reason is that of an outage.
	Final bool
}

// These Details are codes, and never reworded. An envelope has no other place for them, so a replay reads them there.
const (
	MCPAuthorizationRequired = "mcp_authorization_required"
	MCPProtocolError         = "mcp_protocol_error"
	MCPNegotiationError      = "mcp_capability_negotiation_error"
)

// Outage reports whether the provider was at fault, and not the call: once it is mended, the same call may succeed.
func (e *Error) Outage() bool {
	switch e.Reason {
	case Unavailable, AuthenticationFailed, TransportError, Timeout:
		return !e.Final
	case Denied:
		return !e.Final && e.Details == MCPAuthorizationRequired
	case InvalidResult:
		return !e.Final && e.Details == MCPProtocolError
	}
	return false
}

func (e *Error) Error() string {
	if e.Details == "" {
		return string(e.Reason)
	}
	return string(e.Reason) + ": " + e.Details
}

// A Reason names a kind of failed call.
type Reason string

// The reasons.
const (
	Denied               Reason = "denied"
	Declined             Reason = "declined" // by a person, and only this one call
	NotFound             Reason = "not_found"
	Unavailable          Reason = "unavailable"
	InvalidRequest       Reason = "invalid_request"
	Internal             Reason = "internal"
	DomainError          Reason = "domain_error"
	InvalidResult        Reason = "invalid_result"
	AuthenticationFailed Reason = "authentication_failed"
	Timeout              Reason = "timeout"
	TransportError       Reason = "transport_error"
	Exception            Reason = "exception"
)
