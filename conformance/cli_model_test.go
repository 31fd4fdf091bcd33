package conformance_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
)

// A scriptEntry is one reply of the model. It has one of these.
type scriptEntry struct {
	Program   *string          `json:"program"`
	Content   *string          `json:"content"`
	ToolCalls []map[string]any `json:"tool_calls"`
	Status    int              `json:"status"`
}

// A scriptedModel is an OpenAI-compatible chat endpoint on the loopback address.
type scriptedModel struct {
	url    string
	script []scriptEntry

	mu       sync.Mutex
	requests []string
}

func startModel(t *testing.T, script []scriptEntry) *scriptedModel {
	m := &scriptedModel{script: script}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL + "/v1"
	return m
}

// seen returns the requests so far, in canonical JSON.
func (m *scriptedModel) seen() []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

func (m *scriptedModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	type object = map[string]any
	body, err := io.ReadAll(r.Body)
	if err == nil {
		body, err = canon.JSON(body)
	}
	m.mu.Lock()
	m.requests = append(m.requests, string(body))
	n := len(m.requests)
	m.mu.Unlock()
	entry := scriptEntry{Status: http.StatusBadRequest}
	if err == nil && n <= len(m.script) {
		entry = m.script[n-1]
	}
	w.Header().Set("Content-Type", "application/json")
	if entry.Status != 0 {
		w.WriteHeader(entry.Status)
		_, _ = io.WriteString(w, `{"error":{"message":"scripted"}}`)
		return
	}

	if entry.Program != nil {
		function := object{"name": "run_ptc_lisp", "arguments": string(canon.Object(canon.Text("program", *entry.Program)))}
		entry.ToolCalls = []object{{"id": fmt.Sprint("call_", n), "type": "function", "function": function}}
	}
	message := object{"role": "assistant", "content": entry.Content}
	choice := object{"index": 0, "finish_reason": "stop", "message": message}
	if entry.ToolCalls != nil {
		message["tool_calls"], choice["finish_reason"] = entry.ToolCalls, "tool_calls"
	}
	_ = json.NewEncoder(w).Encode(object{
		"id": "scripted", "object": "chat.completion", "created": 0, "model": members(body)["model"], "choices": []object{choice},
		"usage": object{"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
	})
}
