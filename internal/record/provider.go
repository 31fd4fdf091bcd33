package record

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// A Provider is one selection of a run, with its tools as programs saw them.
type Provider struct {
	Alias       string                `json:"alias"`
	Revision    string                `json:"installation_revision"`
	Destination string                `json:"destination"` // "workflow" or "mission"
	Model       bool                  `json:"model"`
	Default     bool                  `json:"default"`
	MaxCalls    int                   `json:"max_calls,omitzero"` // of a model; 0 for no cap of its own
	Tools       []provider.Capability `json:"tools"`
}

// json goes by Marshal, for the schemas of its tools are not yet canonical.
func (p Provider) json() []byte {
	text, _ := json.Marshal(p, jsontext.AllowInvalidUTF8(true)) // the kernel has read the schemas
	text, _ = canon.JSON(text)
	return text
}
