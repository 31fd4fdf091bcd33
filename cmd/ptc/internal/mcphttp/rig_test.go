package mcphttp

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/ptc/ptc/internal/testkit/wait"
)

const initialize = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}`

// A rig is a Listener that serves on loopback, and counts what happens.
type rig struct {
	*Listener
	t                                *testing.T
	opened, ended, waiting, canceled atomic.Int32
	release                          chan struct{} // closing it ends the calls of "wait"
	stop                             func()
	network                          http.RoundTripper
}

func listen(t *testing.T) *Listener {
	t.Helper()
	l, err := Listen("0", "")
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func serve(t *testing.T, adjust ...func(*timeouts)) *rig {
	t.Helper()
	l := listen(t)
	for _, f := range adjust {
		f(&l.timeouts)
	}
	return serveOver(t, l, http.DefaultTransport)
}

// serveInMemory is serve for a synctest bubble, whose clock stands still while anything waits on a real socket.
func serveInMemory(t *testing.T) *rig {
	t.Helper()
	l := listen(t)
	p := &pipes{Listener: l.socket, accepted: make(chan net.Conn), closed: make(chan struct{})}
	l.socket = p
	network := &http.Transport{DialContext: p.dial}
	t.Cleanup(network.CloseIdleConnections)
	return serveOver(t, l, network)
}

// pipes is a listener that has the address of a real one, and connections in memory.
type pipes struct {
	net.Listener
	accepted chan net.Conn
	closed   chan struct{}
	closing  sync.Once
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	client, server := net.Pipe()
	select {
	case p.accepted <- server:
		return client, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) Close() error {
	p.closing.Do(func() { close(p.closed) })
	return p.Listener.Close()
}

func serveOver(t *testing.T, l *Listener, network http.RoundTripper) *rig {
	r := &rig{Listener: l, t: t, release: make(chan struct{}), network: network}
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- l.Serve(ctx, r.open) }()
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-done; err != nil || r.opened.Load() != r.ended.Load() {
			t.Errorf("Serve gave %v, with %d sessions opened and %d ended", err, r.opened.Load(), r.ended.Load())
		}
	})
	t.Cleanup(r.stop)
	return r
}

func (r *rig) open() (*mcp.Server, func()) {
	r.opened.Add(1)
	server := mcp.NewServer(&mcp.Implementation{Name: "test"}, nil)
	add := func(name string, f func(context.Context, *mcp.CallToolRequest) (any, error)) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: map[string]any{"type": "object"}},
			func(ctx context.Context, call *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				v, err := f(ctx, call)
				return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(v)}}}, err
			})
	}
	var count atomic.Int32
	add("count", func(context.Context, *mcp.CallToolRequest) (any, error) { return count.Add(1), nil })
	add("wait", func(ctx context.Context, _ *mcp.CallToolRequest) (any, error) {
		r.waiting.Add(1)
		select {
		case <-r.release:
			return "released", nil
		case <-ctx.Done():
			r.canceled.Add(1)
			return nil, ctx.Err()
		}
	})
	add("ask", func(ctx context.Context, call *mcp.CallToolRequest) (any, error) {
		server.RemoveTools("wait")
		if err := call.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: "p", Message: "half"}); err != nil {
			return nil, err
		}
		answer, err := call.Session.Elicit(ctx, &mcp.ElicitParams{Message: "May I?"})
		if err != nil {
			return nil, err
		}
		return answer.Action, nil
	})
	return server, func() { r.ended.Add(1) }
}

func (r *rig) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	request.Header.Set("Authorization", "Bearer "+r.Token())
	return r.network.RoundTrip(request)
}

// dial connects the SDK's client, in its default protocol if version is "".
func (r *rig) dial(version string, options *mcp.ClientOptions) (*mcp.ClientSession, error) {
	transport := &mcp.StreamableClientTransport{Endpoint: r.URL(), HTTPClient: &http.Client{Transport: r}}
	c, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(r.t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err == nil {
		r.t.Cleanup(func() { _ = c.Close() })
	}
	return c, err
}

func (r *rig) connect(version string, options *mcp.ClientOptions) *mcp.ClientSession {
	r.t.Helper()
	c, err := r.dial(version, options)
	if err != nil {
		r.t.Fatal(err)
	}
	return c
}

// call returns the text of a tool's result, or of its error.
func (r *rig) call(c *mcp.ClientSession, tool string, arguments any) string {
	result, err := c.CallTool(r.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err != nil {
		return err.Error()
	}
	return result.Content[0].(*mcp.TextContent).Text
}

type reply struct {
	status        int
	session, body string
}

// send makes one request with the token, and with headers, which are names and values in turn.
func (r *rig) send(method, body string, headers ...string) reply {
	request, _ := http.NewRequestWithContext(r.t.Context(), method, r.URL(), strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+r.Token())
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := (&http.Client{Transport: r.network}).Do(request)
	if err != nil {
		return reply{body: err.Error()}
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return reply{response.StatusCode, response.Header.Get(sessionHeader), string(text)}
}

// bare starts a session that has no stream open.
func (r *rig) bare() string {
	id := r.send("POST", initialize).session
	r.send("POST", `{"jsonrpc":"2.0","method":"notifications/initialized"}`, sessionHeader, id)
	return id
}

func (r *rig) await(counter *atomic.Int32, want int32) {
	r.t.Helper()
	wait.Until(r.t, fmt.Sprint("the count is ", want), func() bool { return counter.Load() == want })
}
