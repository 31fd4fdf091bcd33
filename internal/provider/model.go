package provider

import (
	"context"
	"encoding/json"
)

// ModelRequest is the one capability that all selected model aliases share.
const ModelRequest = "llm-request"

const modelRequestSchema = `{"additionalProperties":false,"properties":{` +
	`"cache":{"type":"boolean"},` +
	`"messages":{"items":{"additionalProperties":true,"type":"object"},"type":"array"},` +
	`"model":{"type":"string"},` +
	`"system":{"type":"string"},` +
	`"tools":{"items":{"additionalProperties":true,"type":"object"},"type":"array"}` +
	`},"type":"object"}`

// ModelCapability declares ModelRequest for a live or a replayed model. The
// caller picks the alias that the request's "model" names, and removes that key
// before it checks the schema and calls.
func ModelCapability(call func(context.Context, json.RawMessage) (json.RawMessage, error)) Capability {
	return Capability{
		Name:         ModelRequest,
		Description:  "Sends one request to a model and returns its reply.",
		Effect:       Read,
		ModelVisible: true,
		InputSchema:  json.RawMessage(modelRequestSchema),
		Call:         call,
	}
}

// Tokens is the "tokens" member of a model's response.
type Tokens struct {
	CacheCreation uint64   `json:"cache_creation"`
	CacheRead     uint64   `json:"cache_read"`
	Input         uint64   `json:"input"` // the whole prompt, cached or not, on every route
	Output        uint64   `json:"output"`
	TotalCost     *float64 `json:"total_cost,omitzero"` // only where the vendor states one
}
