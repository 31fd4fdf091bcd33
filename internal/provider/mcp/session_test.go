package mcp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

func withWrite(cfg Config) Config {
	cfg.Tools = append(cfg.Tools, Tool{Upstream: "open", Name: "w.open", Effect: provider.Write})
	return cfg
}

func events(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/event-stream")
		_, _ = io.WriteString(w, text)
	}
}

func TestAClosedStreamIsResumed(t *testing.T) {
	s := start(t, withWrite(overHTTP(t, &mcptest.Server{Mode: mcptest.Legacy, Polls: 2, Retry: 30 * time.Millisecond})))
	equal(t, said(t, s, "w.open", "once"), `{"text":"once"}`)
	if n := strings.Count(said(t, s, "t.seen", ""), `"once"`); n != 1 {
		t.Errorf("the write was sent %d times", n)
	}
}

func TestResumingIsBounded(t *testing.T) {
	const primed = "id: 1\nretry: 0\n\n"
	for _, row := range []struct {
		first string
		then  http.HandlerFunc
		want  string
	}{
		{primed, events(""), "timeout: mcp_timeout"},
		{"id: 1\nretry: 4000000000\n\n", nil, "timeout: mcp_timeout"},
		{primed, events(": " + strings.Repeat("x", 1<<20) + "\n"), "invalid_result: mcp_response_exceeded"},
		{primed, status(405), "transport_error: mcp_transport_error"},
		{primed, status(503), "transport_error: mcp_transport_error"},
		{primed, status(404), "transport_error: mcp_transport_error"},
		{primed, status(401), "authentication_failed: mcp_authentication_failed"},
		{"id: 1\ndata: {", nil, "transport_error: mcp_transport_error"},
		{"id: \x01\n\n", nil, "transport_error: mcp_transport_error"},
	} {
		good := &mcptest.Server{Mode: mcptest.Legacy}
		var broken atomic.Bool
		s := start(t, overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.Method == http.MethodGet:
				row.then(w, r)
			case broken.Swap(false):
				events(row.first)(w, r)
			default:
				good.ServeHTTP(w, r)
			}
		})))
		if strings.HasPrefix(row.want, "timeout") {
			s.cfg.Timeout = 300 * time.Millisecond
		}
		broken.Store(true)
		equal(t, call(t.Context(), s, "w.hang", ""), row.want)
	}
}

func TestACutStatelessStreamRepeatsOnlyARead(t *testing.T) {
	cfg, next := fickle(t, mcptest.Modern)
	s := start(t, withWrite(cfg))
	next <- events("id: 1\n\n")
	equal(t, said(t, s, "t.big", "2"), "xx")
	next <- events("id: 1\n\n")
	equal(t, call(t.Context(), s, "w.open", ""), "transport_error: mcp_transport_error")
	next <- func(w http.ResponseWriter, _ *http.Request) {
		next <- events("")
		events("")(w, nil)
	}
	equal(t, call(t.Context(), s, "t.big", "2"), "transport_error: mcp_transport_error retryable")
}

func TestADroppedSessionIsReplaced(t *testing.T) {
	server := &mcptest.Server{Mode: mcptest.Legacy}
	cfg := withWrite(overHTTP(t, server))
	cfg.Snapshot = &SnapshotIdentity{Tool: "digest", Field: "sum"}
	s := start(t, cfg)
	server.Expire()
	var wg sync.WaitGroup
	for range 16 {
		wg.Go(func() { equal(t, call(t.Context(), s, "t.big", "1"), `{"text":["x"]}`) })
	}
	wg.Wait()
	if server.Sessions() != 2 {
		t.Errorf("%d sessions were opened", server.Sessions())
	}
	server.Expire()
	equal(t, call(t.Context(), s, "w.open", "lost"), "transport_error: mcp_transport_error")
	equal(t, said(t, s, "w.open", "next"), `{"text":"next"}`)
	if strings.Contains(said(t, s, "t.seen", ""), "lost") {
		t.Error("the write was sent again")
	}

	server.EditTools(func(tools []json.RawMessage) []json.RawMessage {
		tools[0] = bytes.Replace(tools[0], []byte(`"string"`), []byte(`"number"`), 1)
		return tools
	})
	server.Expire()
	equal(t, call(t.Context(), s, "t.big", "1"), "transport_error: mcp_tools_changed")
	if s.Alive() {
		t.Error("the next run would keep the old tools")
	}
}

func withTools(mode mcptest.Mode, more ...string) *mcptest.Server {
	server := &mcptest.Server{Mode: mode, PageSize: 1}
	server.EditTools(func(tools []json.RawMessage) []json.RawMessage {
		for _, tool := range more {
			tools = append(tools, json.RawMessage(tool))
		}
		return tools
	})
	return server
}

func TestBadToolsAreSkippedOnAnyPage(t *testing.T) {
	bad := []string{
		`{"name":"twin"}`, `{"name":"twin"}`, `{"name":"a","description":7}`, `{"name":"b","annotations":{"readOnlyHint":"yes"}}`,
		`null`, `7`, `{"name":"c","name":"c"}`, `{"name":"` + secret + `","description":[]}`,
		`{"name":"fine","icons":7,"inputSchema":{"properties":{"a":{"type":"number","x-mcp-header":""}}}}`,
	}
	for _, mode := range []mcptest.Mode{mcptest.Modern, mcptest.Legacy} {
		var warnings []string
		cfg := overHTTP(t, withTools(mode, bad...))
		cfg.Warn = func(text string) { warnings = append(warnings, text) }
		equal(t, said(t, start(t, cfg), "t.big", "1"), "x")
		if all := strings.Join(warnings, "\n"); len(warnings) != 6 || !strings.Contains(all, `"twin" is listed twice`) || strings.Contains(all, secret) {
			t.Errorf("warnings:\n%s", all)
		}
		cfg.Tools[0].Upstream = "twin"
		_, err := Open(t.Context(), cfg)
		wantFailure(t, err, diag.ProviderProtocolError, `the mapped tool "twin" is listed twice`)
	}
}

// paging answers tools/list with what page makes of the count of such requests.
func paging(t *testing.T, page func(n int64) string) Config {
	good := &mcptest.Server{Mode: mcptest.Modern}
	var n atomic.Int64
	cfg := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		got := httptest.NewRecorder()
		good.ServeHTTP(got, r)
		var reply map[string]json.RawMessage
		if json.Unmarshal(got.Body.Bytes(), &reply) == nil && r.Header.Get("Mcp-Method") == listMethod {
			_, _ = fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, reply["id"], page(n.Add(1)))
			return
		}
		_, _ = w.Write(got.Body.Bytes())
	}))
	cfg.Tools = []Tool{{Upstream: "t1", Name: "t.t1", Effect: provider.Read}}
	return cfg
}

func TestPagingEnds(t *testing.T) {
	const tool = `{"name":"t%d","inputSchema":{"type":"object"}}`
	_, err := Open(t.Context(), paging(t, func(int64) string { return `{"tools":[],"nextCursor":"a"}` }))
	wantFailure(t, err, diag.ProviderProtocolError, "repeats a cursor")
	_, err = Open(t.Context(), paging(t, func(n int64) string { return fmt.Sprintf(`{"tools":[`+tool+`],"nextCursor":"%[1]d"}`, n) }))
	wantFailure(t, err, diag.ProviderProtocolError, "max_catalog_tools")
	endless := paging(t, func(n int64) string { return fmt.Sprintf(`{"tools":[],"nextCursor":"%d"}`, n) })
	endless.StartTimeout = time.Second
	_, err = Open(t.Context(), endless)
	wantFailure(t, err, diag.ProviderUnavailable, "had not ended after")
	start(t, paging(t, func(int64) string { return fmt.Sprintf(`{"tools":[`+tool+`],"nextCursor":""}`, 1) }))
}

func TestNoScopeIsAskedForIfNoneIsNamed(t *testing.T) {
	cfg := guarded(t, &mcptest.Guarded{NoScope: true, Metadata: map[string]any{"scopes_supported": []string{offlineScope}}})
	cfg.HTTP.OAuth.ScopeCeiling = nil
	equal(t, said(t, authorized(t, cfg), "t.big", "1"), "x")
}
