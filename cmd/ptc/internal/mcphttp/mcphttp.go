// Package mcphttp serves MCP over streamable HTTP, with a server of its own for each client.
//
// Protocol 2026-07-28 has no sessions, so nothing in it could hold a client's
// definitions. We answer its first request as an older server would, and the
// client falls back to initialize.
//
// The SDK's transport speaks the protocol, but the table of sessions is ours:
// the SDK's handler has no cap, and counts a session with an open stream as idle.
package mcphttp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
)

const (
	path            = "/mcp"
	maxSessions     = 64
	maxRequestBytes = 4 << 20
	maxHeaderBytes  = 64 << 10
	shutdownGrace   = time.Second // for the replies of cancelled calls to get out
)

// timeouts are a Listener's own so that a test need not wait for them.
type timeouts struct {
	header, body time.Duration
	handshake    time.Duration // from initialize to the session's next request
	idle         time.Duration
}

// A Listener is a port that has been taken.
type Listener struct {
	socket   net.Listener
	token    string
	timeouts timeouts
}

// Listen takes address, which is PORT or :PORT on loopback, or HOST:PORT. Port 0 is any free one.
// For the token "" it makes one up. An error is a *diag.Diagnostic.
func Listen(address, token string) (*Listener, error) {
	if strings.ContainsFunc(token, func(c rune) bool { return c <= ' ' || c > '~' }) {
		return nil, diag.New(diag.InvalidArguments, "the bearer token has a space, a line break or a character outside ASCII, which a header cannot carry")
	}
	network, address, err := parseAddress(address)
	if err != nil {
		return nil, err
	}
	socket, err := new(net.ListenConfig).Listen(context.Background(), network, address)
	if err != nil {
		return nil, diag.New(diag.InvalidArguments, "--listen %s cannot be used: %v", address, cmp.Or(errors.Unwrap(err), err)).
			WithHint("--listen 0 takes any free port of this machine")
	}
	return &Listener{socket, cmp.Or(token, rand.Text()), timeouts{
		header: 10 * time.Second, body: 30 * time.Second, handshake: time.Minute, idle: 30 * time.Minute,
	}}, nil
}

func parseAddress(address string) (network, full string, err error) {
	if !strings.Contains(address, ":") {
		address = ":" + address
	}
	host, port, _ := net.SplitHostPort(address) // a fault leaves no port
	if _, err := strconv.ParseUint(port, 10, 16); err != nil || strings.ContainsAny(host, "/@") {
		// It is not quoted: a URL given by mistake may hold a password.
		return "", "", diag.New(diag.InvalidArguments, "--listen takes PORT or HOST:PORT, with a port from 0 to 65535").
			WithHint("write --listen 8080, or --listen 127.0.0.1:8080")
	}
	if host == "" || strings.EqualFold(host, "localhost") {
		host = "127.0.0.1"
	}
	network = "tcp"
	if net.ParseIP(host).To4() != nil {
		network = "tcp4" // or 0.0.0.0 would open every IPv6 address too
	}
	return network, net.JoinHostPort(host, port), nil
}

func (l *Listener) address() net.TCPAddr { return *l.socket.Addr().(*net.TCPAddr) }

// URL returns the address for clients. The token is not in it.
func (l *Listener) URL() string {
	address := l.address()
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String() + path
}

// Token returns what clients must send as their bearer token.
func (l *Listener) Token() string { return l.token }

// Exposed reports whether other machines may reach the port.
func (l *Listener) Exposed() bool { return !l.address().IP.IsLoopback() }

// Close gives up the port of a Listener that will not Serve. After Serve it does nothing.
func (l *Listener) Close() { _ = l.socket.Close() } // it may be closed already

// Serve answers requests until ctx ends, then cancels the calls under way and ends every session.
//
// It calls open for each new session, perhaps for several at once, and open must give a new server each time.
// It calls end once, when that session is over and its handlers have returned.
func (l *Listener) Serve(ctx context.Context, open func() (server *mcp.Server, end func())) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	sessions := &table{ctx: ctx, open: open, timeouts: l.timeouts, byID: map[string]*session{}}
	server := &http.Server{
		Handler:           &handler{token: l.token, exposed: l.Exposed(), sessions: sessions},
		ReadHeaderTimeout: l.timeouts.header,
		ReadTimeout:       l.timeouts.header + l.timeouts.body, // net/http lifts it once the body is read
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    maxHeaderBytes,
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(l.socket) }()
	var err error
	select {
	case <-ctx.Done():
	case cause := <-failed:
		err = diag.New(diag.EnvironmentUnavailable, "%s no longer takes connections: %v", l.URL(), cause)
		stop()
	}
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		_ = server.Close() // a client has stopped reading
	}
	l.Close()
	sessions.wait()
	return err
}
