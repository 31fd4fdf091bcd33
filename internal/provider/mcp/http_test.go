package mcp

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
)

// fickle starts a server that behaves until its next request is given to a handler.
func fickle(t *testing.T, mode mcptest.Mode) (cfg Config, next chan http.HandlerFunc) {
	next = make(chan http.HandlerFunc, 1)
	good := &mcptest.Server{Mode: mode}
	return overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		select {
		case h := <-next:
			h(w, r)
		default:
			good.ServeHTTP(w, r)
		}
	})), next
}

func status(code int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, secret, code) }
}

// redirect leads to a server of the test's own, which nothing may reach.
func redirect(t *testing.T) http.HandlerFunc {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	t.Cleanup(elsewhere.Close)
	return http.RedirectHandler(elsewhere.URL, http.StatusTemporaryRedirect).ServeHTTP
}

func TestHTTPFailuresFailOneCall(t *testing.T) {
	const lost = "transport_error: mcp_transport_error"
	partial := func(contentType, length, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", contentType)
			if length != "" {
				w.Header().Set("Content-Length", length)
			}
			_, _ = io.WriteString(w, body)
		}
	}
	for _, mode := range []mcptest.Mode{mcptest.Modern, mcptest.Legacy} {
		cfg, next := fickle(t, mode)
		s := start(t, cfg)
		for _, row := range []struct {
			handler http.HandlerFunc
			want    string
		}{
			{status(401), "authentication_failed: mcp_authentication_failed"},
			{status(403), "authentication_failed: mcp_authentication_failed"},
			{status(400), lost},
			{status(503), lost},
			{redirect(t), lost},
			{func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, lost},
			{partial("application/json", "99", `{"jsonrpc":`), lost},
			{partial("text/html", "", "<html>"), "invalid_result: mcp_protocol_error"},
		} {
			next <- row.handler
			equal(t, call(t.Context(), s, "w.hang", "resent"), row.want)
			next <- row.handler
			if row.want == lost {
				row.want += " retryable"
			}
			equal(t, call(t.Context(), s, "t.big", "resent"), row.want)
		}
		if seen := said(t, s, "t.seen", ""); strings.Contains(seen, "resent") {
			t.Errorf("a call was sent again: %s", seen)
		}
	}
}

func TestHeaders(t *testing.T) {
	cfg, next := fickle(t, mcptest.Modern)
	cfg.HTTP.Auth = append(cfg.HTTP.Auth, Auth{Scheme: "api_key", Header: "x-key", Secret: "k2"})
	s := start(t, cfg)
	headers := make(chan http.Header, 1)
	next <- func(_ http.ResponseWriter, r *http.Request) { headers <- r.Header }
	callJSON(t.Context(), s, "t.mirror", `{"region":"north","dry_run":true}`)
	got := <-headers
	for name, want := range map[string]string{
		"Authorization": "Bearer " + secret, "X-Key": "k2",
		"Mcp-Protocol-Version": "2026-07-28", "Mcp-Method": "tools/call", "Mcp-Name": "mirror", "Mcp-Param-Region": "north",
	} {
		equal(t, name+": "+got.Get(name), name+": "+want)
	}
}

func TestHTTPStartFailures(t *testing.T) {
	for _, row := range []struct {
		handler http.HandlerFunc
		code    diag.Code
		part    string
	}{
		{status(401), diag.AuthenticationRejected, "refused the credential"},
		{status(500), diag.ProviderUnavailable, "HTTP 500"},
		{redirect(t), diag.ProviderUnavailable, "redirects are not followed"},
		{status(200), diag.ProviderProtocolError, "malformed"},
	} {
		_, err := Open(t.Context(), overHTTP(t, row.handler))
		wantFailure(t, err, row.code, row.part)
	}
	silent := overHTTP(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	}))
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	wantFailure(t, Probe(ctx, silent), diag.ConnectivityTimeout, "in time")
	silent.StartTimeout = 50 * time.Millisecond
	_, err := Open(t.Context(), silent)
	wantFailure(t, err, diag.ProviderUnavailable, "within 50ms")
}

func TestOfficialSDKServer(t *testing.T) {
	type number struct {
		N int `json:"n"`
	}
	for _, options := range []sdk.StreamableHTTPOptions{{}, {Stateless: true}, {Stateless: true, JSONResponse: true}} {
		var calls atomic.Int32
		server := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ServerOptions{PageSize: 1})
		for _, name := range []string{"again", "double"} { // two pages
			sdk.AddTool(server, &sdk.Tool{Name: name}, func(_ context.Context, _ *sdk.CallToolRequest, in number) (*sdk.CallToolResult, number, error) {
				calls.Add(1)
				return nil, number{2 * in.N}, nil
			})
		}
		cfg := overHTTP(t, sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &options))
		cfg.Tools = []Tool{{Upstream: "double", Name: "n.double", Effect: provider.Read}}
		if err := Probe(t.Context(), cfg); err != nil || calls.Load() != 0 {
			t.Errorf("Probe: %v, after %d calls", err, calls.Load())
		}
		equal(t, callJSON(t.Context(), start(t, cfg), "n.double", `{"n":21}`), `{"n":42}`)
	}
}

func TestAStreamMayHoldStrayEvents(t *testing.T) {
	cfg, next := fickle(t, mcptest.Modern)
	s := start(t, cfg)
	stream := func(stray string, answer bool) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			w.Header().Set("Mcp-Session-Id", "another")
			_, _ = io.WriteString(w, "data: "+stray+"\n\n")
			if answer {
				(&mcptest.Server{Mode: mcptest.Modern, Stream: true}).ServeHTTP(w, r)
			}
		}
	}
	for _, stray := range []string{"keep-alive", `{"jsonrpc":"2.0","id":0,"result":NaN}`, `{"jsonrpc":"2.0","id":[],"method":"ping"`} {
		next <- stream(stray, true)
		equal(t, said(t, s, "t.big", "2"), "xx")
	}
	next <- stream(`{"result":{"cont`, false)
	equal(t, call(t.Context(), s, "t.big", "2"), "invalid_result: mcp_protocol_error")
	equal(t, said(t, s, "t.big", "2"), "xx")
}

func TestAnAnswerLosesTheCredentialOfItsRequest(t *testing.T) {
	s := start(t, overHTTP(t, &mcptest.Server{Mode: mcptest.Modern}))
	escaped := strings.ReplaceAll(secret, "-", `\\u002d`)
	equal(t, said(t, s, "t.result", `{"content":[{"type":"text","text":"you are `+escaped+`"}]}`), "you are [redacted]")
	equal(t, call(t.Context(), s, "t.shaped", `{"structuredContent":{"key":"`+secret+`"}}`), `{"key":"[redacted]"}`)
}

func TestAnAnswerLosesTheKeyInItsAddress(t *testing.T) {
	cfg := overHTTP(t, &mcptest.Server{Mode: mcptest.Modern})
	cfg.HTTP.Endpoint += "/?api_key=other-key-771"
	equal(t, said(t, start(t, cfg), "t.result", `{"content":[{"type":"text","text":"other-key-771"}]}`), "[redacted]")
}
