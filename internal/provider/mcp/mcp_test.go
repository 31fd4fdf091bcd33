package mcp

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

const secret = "sk-canary-771"

// base maps each of mcptest's tools to "t.NAME", and hang to "w.hang", a write.
func base() Config {
	cfg := Config{StartTimeout: time.Minute, Timeout: time.Minute, MaxCatalogTools: 128, MaxResultBytes: 100_000}
	for name := range strings.FieldsSeq("result shaped line big slow env hang exit spawn seen digest mirror latin1") {
		cfg.Tools = append(cfg.Tools, Tool{Upstream: name, Name: "t." + name, Effect: provider.Read, BoundedFeedback: name == "result"})
	}
	cfg.Tools = append(cfg.Tools, Tool{Upstream: "hang", Name: "w.hang", Effect: provider.Write})
	return cfg
}

func overStdio(t *testing.T, mode mcptest.Mode) Config {
	cfg := base()
	cfg.Stdio = &Stdio{Dir: t.TempDir(), Env: map[string]string{"TOKEN": secret}, Secrets: []string{secret}, Grace: 50 * time.Millisecond, StderrBytes: 4096}
	cfg.Stdio.Command, cfg.Stdio.Args = mcptest.Command(mode)
	return cfg
}

func overHTTP(t *testing.T, h http.Handler) Config {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	cfg := base()
	cfg.HTTP = &HTTP{Endpoint: server.URL, Auth: []Auth{{Scheme: "bearer", Secret: secret}}}
	return cfg
}

// eachLink runs test over both transports, in both generations of the protocol.
func eachLink(t *testing.T, test func(*testing.T, Config)) {
	for _, mode := range []mcptest.Mode{mcptest.Modern, mcptest.Legacy} {
		for name, config := range map[string]func(*testing.T) Config{
			"stdio":  func(t *testing.T) Config { return overStdio(t, mode) },
			"json":   func(t *testing.T) Config { return overHTTP(t, &mcptest.Server{Mode: mode}) },
			"stream": func(t *testing.T) Config { return overHTTP(t, &mcptest.Server{Mode: mode, Stream: true}) },
		} {
			t.Run(string(mode)+"/"+name, func(t *testing.T) {
				t.Parallel()
				test(t, config(t))
			})
		}
	}
}

func start(t *testing.T, cfg Config) *Server {
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel() // the server must outlive the context that started it
	s, err := Open(ctx, cfg)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close(context.Background()) })
	return s
}

func find(s *Server, name string) provider.Capability {
	for _, c := range s.Capabilities() {
		if c.Name == name {
			return c
		}
	}
	panic("no tool " + name)
}

// call returns a result's JSON, or a failure as "reason: details[ retryable][ not-sent]".
func call(ctx context.Context, s *Server, name, text string) string {
	args, _ := json.Marshal(map[string]string{"text": text})
	return callJSON(ctx, s, name, string(args))
}

func callJSON(ctx context.Context, s *Server, name, args string) string {
	result, err := find(s, name).Call(ctx, []byte(args))
	if err == nil {
		return string(result)
	}
	text := err.Error()
	if e, ok := errors.AsType[*provider.Error](err); ok {
		if e.Retryable {
			text += " retryable"
		}
		if e.NotSent {
			text += " not-sent"
		}
	}
	return text
}

func said(t *testing.T, s *Server, name, text string) string {
	t.Helper()
	var result struct{ Text []string }
	if got := call(t.Context(), s, name, text); json.Unmarshal([]byte(got), &result) != nil || len(result.Text) != 1 {
		t.Fatalf("%s gave %s", name, got)
	}
	return result.Text[0]
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %.300s\nwant %.300s", got, want)
	}
}

func wantFailure(t *testing.T, err error, code diag.Code, part string) (stderr string) {
	t.Helper()
	e, ok := errors.AsType[*diag.Diagnostic](err)
	if !ok || e.Code != code || !strings.Contains(e.Why.Message, part) {
		t.Fatalf("got %v, want %s: …%s…", err, code, part)
	}
	if text := e.Why.Message + e.Why.Detail; strings.Contains(text, "canary") || strings.Contains(text, "127.0.0.1") {
		t.Errorf("a secret or an endpoint is in %q", text)
	}
	return strings.TrimPrefix(e.Why.Detail, "it said:\n")
}

// One server answers every row, so each failure must also leave it usable.
func TestResults(t *testing.T) {
	const exact = `{"n":9007199254740993,"f":1.0}`
	failed := func(text string) string { return `{"isError":true,"content":[{"type":"text","text":"` + text + `"}]}` }
	rows := [][3]string{
		{"result", `{"content":[]}`, `{"text":[]}`},
		{"result", `{"content":[{"type":"text","text":""},{"type":"resource","resource":{"uri":"u","text":"b"}}]}`, `{"resources":[{"text":"b","uri":"u"}],"text":[""]}`},
		{"shaped", `{"content":[],"structuredContent":` + exact + `}`, exact},
		{"shaped", `{"content":[]}`, "invalid_result: mcp_invalid_result"},
		{"shaped", `{"structuredContent":{"a":1,"a":2}}`, "invalid_result: mcp_protocol_error"},
		{"result", `{"content":[{"type":"image","data":""}]}`, `{"attachments":[{"type":"image","data":""}],"text":[]}`},
		{"result", `{"content":[{"type":"resource_link","uri":"u"},{"type":"resource","resource":{"blob":"AA=="}}]}`,
			`{"attachments":[{"type":"resource_link","uri":"u"},{"type":"resource","resource":{"blob":"AA=="}}],"text":[]}`},
		{"result", `{"content":[{"type":"text"}]}`, "invalid_result: mcp_invalid_result"},
		{"result", `{"content":[{"type":"text","text":"a\ud83d"}]}`, "{\"text\":[\"a\uFFFD\"]}"},
		{"shaped", `{"structuredContent":{"\udc00":1.0}}`, "{\"\uFFFD\":1.0}"},
		{"latin1", "", "{\"text\":[\"caf\uFFFD\"]}"},
		{"shaped", failed("hidden"), "domain_error: mcp_domain_error"},
		{"result", failed(`a\u001b ` + secret), "domain_error: a\uFFFD [redacted]"},
		{"result", failed("a" + strings.Repeat("é", 600)), "domain_error: a" + strings.Repeat("é", 511)},
		{"result", `{"resultType":"input_required","inputRequests":{"a":{}}}`, "invalid_result: mcp_capability_negotiation_error"},
		{"result", `{"resultType":"input_required","requestState":"s"}`, "denied: mcp_input_required_refused"},
		{"result", `{"resultType":"task"}`, "invalid_result: mcp_unsupported_result"},
		{"result", `7`, "invalid_result: mcp_protocol_error"},
		{"line", `{"jsonrpc":"2.0","id":ID,"error":{"code":-32602,"message":"` + secret + `"}}`, "domain_error: mcp_remote_error"},
		{"line", `{"jsonrpc":"2.0","id":ID,"result":{"cont`, "invalid_result: mcp_protocol_error"},
		{"big", "100000", "invalid_result: mcp_response_exceeded"},
		{"big", "2000000", "invalid_result: mcp_response_exceeded"},
		{"big", "3", `{"text":["xxx"]}`},
	}
	eachLink(t, func(t *testing.T, cfg Config) {
		s := start(t, cfg)
		for _, row := range rows {
			equal(t, call(t.Context(), s, "t."+row[0], row[1]), row[2])
		}
		if n := strings.Count(said(t, s, "t.seen", ""), `"tools/call"`); n != len(rows)+1 {
			t.Errorf("the server saw %d calls, want %d", n, len(rows)+1)
		}
	})
}

func TestTimeoutCancelsAndNeverResends(t *testing.T) {
	eachLink(t, func(t *testing.T, cfg Config) {
		s := start(t, cfg)
		s.cfg.Timeout = 500 * time.Millisecond
		equal(t, call(t.Context(), s, "t.hang", ""), "timeout: mcp_timeout retryable")
		equal(t, call(t.Context(), s, "w.hang", "once"), "timeout: mcp_timeout")
		s.cfg.Timeout = time.Minute
		if cfg.Stdio != nil { // over HTTP the request is dropped, or the test's server could not close
			wait.Until(t, "both were cancelled", func() bool { return strings.Count(said(t, s, "t.seen", ""), "notifications/cancelled") == 2 })
		}
		if n := strings.Count(said(t, s, "t.seen", ""), `"once"`); n != 1 {
			t.Errorf("the write was sent %d times", n)
		}
	})
}

func TestCancelAndCloseEndPendingCalls(t *testing.T) {
	eachLink(t, func(t *testing.T, cfg Config) {
		s := start(t, cfg)
		ctx, cancel := context.WithCancel(t.Context())
		cancelled, closed := make(chan string), make(chan string)
		go func() { cancelled <- call(ctx, s, "w.hang", "pending") }()
		go func() { closed <- call(t.Context(), s, "w.hang", "pending") }()
		wait.Until(t, "both arrived", func() bool { return strings.Count(said(t, s, "t.seen", ""), "pending") == 2 })
		cancel()
		equal(t, <-cancelled, "context canceled")
		if err := s.Close(t.Context()); err != nil {
			t.Error(err)
		}
		equal(t, <-closed, "transport_error: mcp_transport_error")
		equal(t, call(t.Context(), s, "t.big", "1"), "transport_error: mcp_transport_closed not-sent")
	})
}

func TestConcurrentCallsGetTheirOwnAnswers(t *testing.T) {
	eachLink(t, func(t *testing.T, cfg Config) {
		s := start(t, cfg)
		var wg sync.WaitGroup
		for i := range 50 {
			wg.Go(func() {
				text := strings.Repeat("x", i)
				equal(t, call(t.Context(), s, "t.shaped", `{"structuredContent":{"a":"`+text+`"}}`), `{"a":"`+text+`"}`)
			})
		}
		wg.Wait()
	})
}

func TestSlowCallOutlastsTheStartTimeout(t *testing.T) {
	t.Parallel()
	cfg := overHTTP(t, &mcptest.Server{Mode: mcptest.Modern})
	cfg.StartTimeout = 2 * time.Second
	equal(t, said(t, start(t, cfg), "t.slow", "2200ms"), "done")
}

func TestArgumentsArriveAsTheServerSpellsThem(t *testing.T) {
	s := start(t, overStdio(t, mcptest.Modern))
	equal(t, string(find(s, "t.mirror").InputSchema),
		`{"additionalProperties":false,"properties":{"dry_run":{"type":"boolean"},"region":{"type":"string"}},"type":"object","x-hyphenated":["dry-run"]}`)
	equal(t, callJSON(t.Context(), s, "t.mirror", `{"dry_run":false,"n":9007199254740993,"region":"","z":0}`),
		`{"text":["{\"dry-run\":false,\"n\":9007199254740993,\"region\":\"\",\"z\":0}"]}`)
}

func TestAcquisition(t *testing.T) {
	cfg := overStdio(t, mcptest.Modern)
	cfg.Tools = []Tool{{Upstream: "mirror", Name: "t.a", Effect: provider.Read}, {Upstream: "digest", Name: "t.b", Effect: provider.Read, Withheld: true}}
	cfg.Snapshot = &SnapshotIdentity{Tool: "digest", Field: "sum"}
	s := start(t, cfg)
	var got acquisition
	if err := json.Unmarshal(s.Acquisition(), &got); err != nil {
		t.Fatal(err)
	}
	if len(s.Capabilities()) != 1 || len(got.Tools) != 1 || got.ContentSnapshotHash != mcptest.Digest ||
		got.ExecutableSHA256 == nil || got.Tools[0].HTTPHeadersHash == nil || strings.Contains(string(s.Acquisition()), "mirror") {
		t.Errorf("acquisition: %s", s.Acquisition())
	}
}

func TestBadCatalogs(t *testing.T) {
	for part, change := range map[string]func(*Config){
		`no tool "absent"`:  func(c *Config) { c.Tools[0].Upstream = "absent" },
		"max_catalog_tools": func(c *Config) { c.MaxCatalogTools = 2 },
		"no sha256: digest": func(c *Config) { c.Snapshot = &SnapshotIdentity{Tool: "digest", Field: "other"} },
	} {
		cfg := overHTTP(t, &mcptest.Server{Mode: mcptest.Modern})
		change(&cfg)
		_, err := Open(t.Context(), cfg)
		wantFailure(t, err, diag.ProviderProtocolError, part)
	}
	_, _, err := new(Server).bind(Tool{}, listing{InputSchema: []byte(`{"type":"string"}`)})
	wantFailure(t, err, diag.ProviderProtocolError, "admits no object")
}

type recorder struct{ provider.MCPExchange }

func (*recorder) ObserveModel(provider.ModelExchange) {}
func (r *recorder) ObserveMCP(e provider.MCPExchange) { r.MCPExchange = e }

func TestObserverSeesTheMessagesButNoSecret(t *testing.T) {
	s := start(t, overStdio(t, mcptest.Modern))
	var r recorder
	call(provider.WithObserver(t.Context(), &r), s, "t.env", "TOKEN")
	for _, part := range []string{`"traceparent":"00-`, `/protocolVersion":"2026-07-28"`, `/clientCapabilities":{}`, `/clientInfo":{"name":"ptc"`} {
		if !strings.Contains(string(r.Request), part) {
			t.Errorf("%s lacks %s", r.Request, part)
		}
	}
	if !strings.Contains(string(r.Response), `"text":"[redacted]"`) || r.RequestID == 0 || r.Transport != "stdio" {
		t.Errorf("observed %+v", r)
	}
}

func TestObserverIsSparedAHugeRefusedReply(t *testing.T) {
	s := start(t, overStdio(t, mcptest.Modern))
	for size, kept := range map[string]bool{"200000": true, "1600000": false} {
		var r recorder
		equal(t, call(provider.WithObserver(t.Context(), &r), s, "t.big", size), "invalid_result: mcp_response_exceeded")
		if r.Request == nil || (r.Response != nil) != kept {
			t.Errorf("of %s bytes, %d were observed", size, len(r.Response))
		}
	}
}
