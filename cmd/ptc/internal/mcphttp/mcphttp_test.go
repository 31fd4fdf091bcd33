package mcphttp

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/testkit/wait"
)

const callWait = `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait"}}`

func TestEachClientKeepsItsOwnState(t *testing.T) {
	r := serve(t)
	var clients []*mcp.ClientSession
	for _, version := range []string{"", "", "2026-07-28", "2025-11-25", "2025-11-25", "2025-03-26"} {
		clients = append(clients, r.connect(version, nil))
	}
	for _, want := range []string{"1", "2", "3"} {
		for i, c := range clients {
			if got := r.call(c, "count", nil); got != want {
				t.Errorf("client %d: got %s, want %s", i, got, want)
			}
		}
	}
	r.await(&r.opened, 6)
	_ = clients[0].Close()
	if got := r.call(clients[1], "count", nil); got != "4" || r.ended.Load() != 1 {
		t.Errorf("after one left: got %s, with %d ended", got, r.ended.Load())
	}
}

func TestServerSpeaksToClient(t *testing.T) {
	for _, version := range []string{"", "2025-11-25"} {
		r := serve(t)
		var progress, changes atomic.Int32
		c := r.connect(version, &mcp.ClientOptions{
			ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
				return &mcp.ElicitResult{Action: "decline"}, nil
			},
			ProgressNotificationHandler: func(context.Context, *mcp.ProgressNotificationClientRequest) { progress.Add(1) },
			ToolListChangedHandler:      func(context.Context, *mcp.ToolListChangedRequest) { changes.Add(1) },
		})
		if got := r.call(c, "ask", nil); got != "decline" {
			t.Errorf("%q: got %s", version, got)
		}
		r.await(&progress, 1)
		r.await(&changes, 1)
	}
}

func TestRefusalsOpenNoSession(t *testing.T) {
	r := serve(t)
	for _, c := range []struct {
		method, body, header, value string
		status                      int
		says                        string
	}{
		{"POST", initialize, "Authorization", "", 401, "Bearer TOKEN"},
		{"POST", initialize, "Authorization", "Bearer wrong", 401, "Bearer TOKEN"},
		{"POST", initialize, "Authorization", "Basic " + r.Token(), 401, "Bearer TOKEN"},
		{"POST", initialize, "Host", "other.example", 403, "loopback"},
		{"POST", initialize, "Origin", "http://other.example", 403, "web pages"},
		{"POST", initialize, "Origin", "null", 403, "web pages"},
		{"POST", initialize, sessionHeader, "unknown", 404, "has ended"},
		{"POST", "", "X", "", 400, "initialize"},
		{"POST", "{", "X", "", 400, "initialize"},
		{"POST", "[" + initialize + "]", "X", "", 400, "one JSON-RPC"},
		{"POST", callWait, versionHeader, "2026-07-28", 400, "-32601"},
		{"POST", initialize + strings.Repeat(" ", maxRequestBytes), "X", "", 413, "4 MiB"},
		{"GET", "", "X", "", 400, "streamable HTTP"},
		{"DELETE", "", sessionHeader, "unknown", 404, "has ended"},
		{"PUT", "", "X", "", 405, "POST"},
	} {
		got := r.send(c.method, c.body, c.header, c.value)
		if got.status != c.status || !strings.Contains(got.body, c.says) || strings.Contains(got.body, r.Token()) {
			t.Errorf("%s %.20s, %s: got %v", c.method, c.body, c.header, got)
		}
	}
	r.await(&r.opened, 0)
	id := r.send("POST", initialize, "Authorization", "bearer "+r.Token(), "Host", "localhost:9", "Origin", "http://localhost:9").session
	if got := r.send("POST", callWait, sessionHeader, id, versionHeader, "1999-01-01"); id == "" || got.status != 400 {
		t.Errorf("an unknown version in the session %q: %v", id, got)
	}
	if got := r.send("DELETE", "", sessionHeader, id, "Authorization", ""); got.status != 401 || r.ended.Load() != 0 {
		t.Errorf("a session's id stood in for the token: %v", got)
	}
}

func TestExposedPortTakesAnyHostButNoPage(t *testing.T) {
	server := httptest.NewServer(&handler{token: "t", exposed: true})
	defer server.Close()
	for origin, want := range map[string]int{"": 401, "http://other.example": 403} {
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL+path, nil)
		request.Host, request.Header = "gateway.example", http.Header{"Origin": {origin}}
		response, err := server.Client().Do(request)
		if err != nil || response.StatusCode != want {
			t.Fatalf("%q: %v, %v", origin, response, err)
		}
		response.Body.Close()
	}
}

func TestLargeRequestFailsAlone(t *testing.T) {
	r := serve(t)
	c := r.connect("", nil)
	for _, step := range []struct {
		size int
		want string
	}{{maxRequestBytes - 1000, "1"}, {3 * maxRequestBytes, "limit of 4 MiB"}, {0, "2"}} {
		if got := r.call(c, "count", map[string]string{"x": strings.Repeat("x", step.size)}); got != step.want && (len(step.want) == 1 || !strings.Contains(got, step.want)) {
			t.Errorf("%d bytes: got %s, want %s", step.size, got, step.want)
		}
	}
}

func TestSessionLimit(t *testing.T) {
	r := serve(t)
	for _, params := range []string{``, `,"params":null`, `,"params":7`, `,"params":{"protocolVersion":7}`} {
		r.send("POST", `{"jsonrpc":"2.0","id":1,"method":"initialize"`+params+`}`)
	}
	r.await(&r.ended, r.opened.Load())
	ids := make(chan string, 2*maxSessions)
	var all sync.WaitGroup
	for range cap(ids) {
		all.Go(func() {
			if id := r.send("POST", initialize).session; id != "" {
				ids <- id
			}
		})
	}
	all.Wait()
	if _, err := r.dial("", nil); len(ids) != maxSessions || !strings.Contains(fmt.Sprint(err), "limit of 64 sessions") {
		t.Fatalf("%d sessions, and then %v", len(ids), err)
	}
	r.send("DELETE", "", sessionHeader, <-ids)
	r.connect("", nil)
}

func TestOnlyIdleSessionsExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := serveInMemory(t)
		streaming, calling, result := r.connect("", nil), r.bare(), make(chan reply)
		go func() { result <- r.send("POST", callWait, sessionHeader, calling) }()
		quiet := r.bare()
		time.Sleep(2 * r.timeouts.idle)
		if got := r.send("POST", callWait, sessionHeader, quiet); got.status != 404 || r.ended.Load() != 1 {
			t.Errorf("got %v, with %d ended", got, r.ended.Load())
		}
		close(r.release)
		if got := <-result; !strings.Contains(got.body, "released") || r.call(streaming, "count", nil) != "1" {
			t.Errorf("a busy session was lost: %v", got)
		}
		time.Sleep(r.timeouts.idle)
		r.await(&r.ended, 2)
	})
}

func TestUnfinishedHandshakeExpires(t *testing.T) {
	r := serve(t, func(d *timeouts) { d.handshake = 20 * time.Millisecond })
	r.send("POST", initialize)
	r.await(&r.ended, 1)
}

func TestSlowRequestsAreCutOff(t *testing.T) {
	r := serve(t, func(d *timeouts) { d.header, d.body = 100*time.Millisecond, 100*time.Millisecond })
	start := "POST /mcp HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n"
	for _, sent := range []string{start, start + "\r\n{", start + "Authorization: Bearer " + r.Token() + "\r\n\r\n{"} {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", r.socket.Addr().String())
		if err != nil {
			t.Fatal(err)
		}
		_ = conn.SetDeadline(time.Now().Add(wait.Patience))
		_, _ = io.WriteString(conn, sent)
		if _, err := io.ReadAll(conn); err != nil {
			t.Errorf("after %d bytes: %v", len(sent), err)
		}
		conn.Close()
	}
}

func TestEndingCancelsCalls(t *testing.T) {
	r := serve(t)
	var asked atomic.Int32
	asker := r.connect("", &mcp.ClientOptions{ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
		asked.Add(1)
		<-r.release
		return nil, context.Canceled
	}})
	deleted, kept := r.bare(), r.bare()
	var calls sync.WaitGroup
	calls.Go(func() { r.call(asker, "ask", nil) })
	calls.Go(func() { r.send("POST", callWait, sessionHeader, deleted) })
	calls.Go(func() { r.send("POST", callWait, sessionHeader, kept) })
	r.await(&r.waiting, 2)
	r.await(&asked, 1)
	if got := r.send("DELETE", "", sessionHeader, deleted); got.status != 204 || r.canceled.Load() != 1 || r.ended.Load() != 1 {
		t.Errorf("got %v, with %d calls cancelled and %d sessions ended", got, r.canceled.Load(), r.ended.Load())
	}
	r.stop()
	r.await(&r.canceled, 2)
	close(r.release)
	calls.Wait()
}

func TestAddresses(t *testing.T) {
	for address, want := range map[string]string{
		"80": "tcp4 127.0.0.1:80", ":80": "tcp4 127.0.0.1:80", "localhost:0": "tcp4 127.0.0.1:0",
		"0.0.0.0:80": "tcp4 0.0.0.0:80", "[::1]:80": "tcp [::1]:80",
		"": " ", ":": " ", "65536": " ", "-1": " ", "localhost": " ", "0.0.0.0": " ", "::1": " ", "http://localhost:80": " ", "me@host:80": " ",
	} {
		if network, full, err := parseAddress(address); network+" "+full != want || (err != nil) != (want == " ") {
			t.Errorf("%q: got %s %s, %v", address, network, full, err)
		}
	}
}

func TestListenFaults(t *testing.T) {
	l, err := Listen(":0", "mine")
	if err != nil || l.Token() != "mine" || l.Exposed() || !strings.HasPrefix(l.URL(), "http://127.0.0.1:") {
		t.Fatal(l, err)
	}
	defer l.Close()
	for _, c := range []struct{ address, token, says string }{
		{l.socket.Addr().String(), "secret", "already in use"},
		{"0", "secret\n", "line break"},
		{"http://me:secret@localhost:80", "", "HOST:PORT"},
	} {
		_, err := Listen(c.address, c.token)
		if d := diag.From(err); d.Code != diag.InvalidArguments || !strings.Contains(d.Explain(true), c.says) || strings.Contains(d.Explain(true), "secret") {
			t.Errorf("%s: %s", c.address, d.Explain(true))
		}
	}
}
