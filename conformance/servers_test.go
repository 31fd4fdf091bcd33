package conformance

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

// The server gives one tool a page, lists one twice, closes every stream, and drops its session at the first and third calls.
func TestAnAwkwardMCPServer(t *testing.T) {
	server := &mcptest.Server{Mode: mcptest.Legacy, PageSize: 1, Polls: 1, Retry: 10 * time.Millisecond}
	server.EditTools(func(tools []json.RawMessage) []json.RawMessage {
		return append(tools, tools[0], json.RawMessage(`{"name":"odd","description":7}`))
	})
	var posts atomic.Int32
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > 400 { // only the calls are so long
			if n := posts.Add(1); n == 1 || n == 3 {
				server.Expire()
			}
		}
		server.ServeHTTP(w, r)
	}))
	t.Cleanup(remote.Close)
	a := agenttest.New(t, programs(`(let [text (apply str (repeat 400 "x"))] (return (mapv #(dissoc % :value) [(tool/r {:text text}) (tool/w {:k text}) (tool/w {:k text})])))`)...)
	a.Write("host.json", regexp.MustCompile(`(?s)"endpoint".*`).ReplaceAllString(a.Read("host.json"),
		`"endpoint": "`+remote.URL+`"}, "tools": {"big": {"as": "r", "effect": "read"}, "open": {"as": "w", "effect": "write"}}}}}`))
	edit(a, "ptc.json", `{"name": "tools"}`, `{"name": "tools", "config": {"allow": ["r", "w"]}}`)
	has(t, a.Run(0, "run", "--debug"), `warning: tools: the tool "odd" is malformed, and is skipped`, `"result" is listed twice`,
		`[{"status":"ok"},{"details":"mcp_transport_error","kind":"provider_error","mutation_state":"indeterminate","reason":"transport_error","retryable?":false,"status":"error"},{"status":"ok"}]`)
	if server.Sessions() != 3 || posts.Load() != 4 {
		t.Errorf("%d sessions and %d calls", server.Sessions(), posts.Load())
	}
	has(t, a.Run(0, "replay", "check", "last"), "match")
	edit(a, "host.json", `"big"`, `"absent"`)
	has(t, a.Run(4, "run"), "the cause is provider_tool_missing")
}

func TestGeneratedContracts(t *testing.T) {
	a := agenttest.New(t, programs(`(return {:id "x"})`, `(return {:id "a1" :next {:id "a2" :next nil}})`)...)
	a.Write("app.clj", `(ns app) (defn run [input] (agent.core/run-result-value "x" {}))`)
	a.Write("out.json", `{"$ref": "#/$defs/N", "$defs": {"N": {"type": "object", "required": ["id"], "properties": {
		"id": {"type": "string", "pattern": "^a\\d$"}, "next": {"anyOf": [{"$ref": "#/$defs/N"}, {"type": "null"}]}}}}}`)
	a.Write("in.json", `{"type": "object", "additionalProperties": {"type": "string", "pattern": "^(a*)*\\1b$|^Price"}}`)
	edit(a, "ptc.json", `"input"`, `"contracts": {"input_schema": {"path": "in.json"}, "result_schema": {"path": "out.json"}}, "input"`)
	has(t, a.Run(0, "run"), `{"id":"a1","next":{"id":"a2","next":null}}`)
	a.Write("bad.json", `{"canary": "canary"}`)
	if out := a.Run(3, "run", "--input", "bad.json", "--envelope", "e.json"); !strings.Contains(out, "* must match") || strings.Contains(out+a.Read("e.json"), "canary") {
		t.Error(out)
	}
	has(t, a.Read("e.json"), `"path":""`)
	a.Write("bad.json", `{"k": "`+strings.Repeat("a", 60)+`"}`)
	has(t, a.Run(3, "run", "--input", "bad.json"), "document_limit_exceeded", "too much work")
}
