package conformance_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// A scriptEntry is one reply of the model.
type scriptEntry struct {
	Program   string          `json:"program"`
	Content   string          `json:"content"`
	ToolCalls json.RawMessage `json:"tool_calls"`
	Status    int             `json:"status"`
}

// startModel returns a model that gives each entry once, and then refuses.
func startModel(t *testing.T, script []scriptEntry) *modeltest.Server {
	return modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
		var request struct{ Model string }
		entry := scriptEntry{Status: http.StatusBadRequest}
		if json.Unmarshal([]byte(r.Body), &request) == nil && r.N < len(script) {
			entry = script[r.N]
		}
		reply := modeltest.Reply{Model: request.Model, Text: entry.Content, Program: entry.Program, ToolCalls: entry.ToolCalls, Status: entry.Status}
		if entry.Status != 0 {
			reply.Text = `{"error":{"message":"scripted"}}`
		}
		reply.Serve(w, r)
	})
}

// seenBy returns the model's requests so far, in canonical JSON.
func seenBy(model *modeltest.Server) (requests []string) {
	for _, r := range model.Requests() {
		body, _ := canon.JSON([]byte(r.Body)) // nothing, if it is not JSON
		requests = append(requests, string(body))
	}
	return requests
}
