package provider

import (
	"slices"

	"github.com/go-json-experiment/json"
)

// FinishOf returns the finish_reason in a model's response, if it is one of our words. A fixture may hold any.
func FinishOf(response []byte) string {
	var r struct {
		Reason string `json:"finish_reason"`
	}
	if json.Unmarshal(response, &r) != nil || !slices.Contains([]string{"stop", "length", "tool_calls", "content_filter", "refusal", "error"}, r.Reason) {
		return ""
	}
	return r.Reason
}
