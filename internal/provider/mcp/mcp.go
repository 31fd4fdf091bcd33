// Package mcp is the client for Model Context Protocol servers, over stdio or
// streamable HTTP. It speaks 2026-07-28, and falls back to the initialize
// handshake for an older server.
//
//	err := mcp.Preflight(cfg)                       // local; needs no credential
//	grant, err := mcp.Authorize(ctx, cfg, showURL) // only for --authorize-mcp; goes in cfg.HTTP.Grant
//	server, err := mcp.Open(ctx, cfg)              // share it between runs, then Close it
//	err = mcp.Probe(ctx, cfg)                       // doctor --connect
//
// The official SDK runs the session: negotiation, request ids, cancellation and
// the protocol's headers. We stand under it, at the bytes (stdio.go, http.go),
// for three things it does not do: bound a reply, keep a result's numbers as
// they were written, and let one bad reply fail one call, not the connection.
// What a fronted server says unasked is heard there too (ear.go).
// A write is never sent twice. A read is, once, if its session or its stream was lost.
package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
	"github.com/ptc/ptc/internal/version"
)

// A Server is a provider.Provider for one running MCP server.
type Server struct {
	cfg     Config
	link    link
	session atomic.Pointer[session]

	mu      sync.Mutex
	renewal *renewal    // under way, or nil
	changed atomic.Bool // a new session had other tools

	recording web.Turnstile
	screen    *provider.Screen

	life context.Context // ends when no more calls can be made
	end  context.CancelFunc

	capabilities []provider.Capability
	acquisition  json.RawMessage
	bound        map[string]listing // by the server's name
	contentHash  string
	skipped      []string // of a fronted server, why some tools are left out
}

// A link is the way to a server: a child process, or an HTTP endpoint.
type link interface {
	sdk.Transport
	// hangUp ends every request, now and to come.
	hangUp()
	// watch asks to be told when a session's tools change. It returns soon.
	watch(s *session)
	// shut releases everything, within ctx. The session may be nil.
	shut(ctx context.Context, session *sdk.ClientSession)
}

// Preflight checks that a stdio server's command and folder are there. It
// starts nothing, and fails with a *diag.Diagnostic, environment_unavailable.
func Preflight(cfg Config) error {
	if cfg.Stdio != nil {
		_, err := cfg.Stdio.locate()
		return err
	}
	if !ValidEndpoint(cfg.HTTP.Endpoint) && cfg.Front == nil {
		return diag.New(diag.EnvironmentUnavailable, "the endpoint must be an HTTPS URL, or an HTTP one on a loopback address")
	}
	return nil
}

// Open starts or reaches the server, reads its catalog and makes the snapshot
// call. ctx covers only that: the server lives until Close.
//
// It fails with ctx's error or a *diag.Diagnostic, and then leaves nothing
// running. The codes are Preflight's, credential_unavailable,
// authentication_rejected, authorization_required, provider_unavailable and
// provider_protocol_error.
func Open(ctx context.Context, cfg Config) (*Server, error) {
	if err := Preflight(cfg); err != nil {
		return nil, err
	}
	starting, cancel := context.WithTimeout(ctx, cfg.StartTimeout)
	defer cancel()
	s, err := open(starting, cfg, "")
	if errors.Is(err, errLeft) && starting.Err() == nil {
		s, err = open(starting, cfg, handshakeVersion)
	}
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && cfg.Front != nil && cfg.HTTP != nil && d.Code == diag.ProviderUnavailable {
		// Clients try both transports, so their files need not name the right one.
		cfg.HTTP = new(*cfg.HTTP)
		cfg.HTTP.SSE = !cfg.HTTP.SSE
		if other, failure := open(starting, cfg, ""); failure == nil {
			return other, nil
		}
	}
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return s, err
}

// Some older servers exit unless their first message is the handshake. Such a
// one is started once more, and offered the last version that has it.
var errLeft = errors.New("the server left before it had answered")

const handshakeVersion = "2025-11-25"

// open makes one attempt, from the given protocol version or else the latest.
func open(ctx context.Context, cfg Config, protocol string) (*Server, error) {
	s := &Server{cfg: cfg, screen: new(provider.Screen)}
	s.life, s.end = context.WithCancel(context.Background())
	if cfg.Front != nil {
		s.cfg.ear = &ear{cfg: &s.cfg, calls: map[int64]*caller{}}
		s.screen = cmp.Or(cfg.Front.Screen, s.screen)
	}
	var err error
	switch {
	case cfg.Stdio != nil:
		s.link, err = startChild(&s.cfg, s.end)
	case cfg.HTTP.SSE:
		s.link, err = openStream(ctx, &s.cfg, s.end)
		protocol = handshakeVersion
	default:
		s.link, err = newEndpoint(&s.cfg)
	}
	if err != nil {
		s.end()
		return nil, err
	}
	// Else the SDK would wait, past ctx, to tell a silent server that we gave up.
	keep := context.AfterFunc(ctx, s.link.hangUp)
	if err = s.start(ctx, protocol); err == nil {
		if keep() {
			return s, nil
		}
		err = s.startFailure(ctx, listMethod, outcome{})
	}
	c, isChild := s.link.(*child)
	left := isChild && s.session.Load() == nil && c.gone.Err() != nil
	_ = s.Close(ctx) // it reports only that ctx has ended
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok {
		failure.Why.Message = string(provider.Redact([]byte(failure.Why.Message), provider.Unmistakable(cfg.secrets()...)...)) // it may quote the catalog
		if isChild {
			c.explain(failure)
		}
	}
	if left {
		err = errors.Join(err, errLeft)
	}
	return nil, err
}

// Probe opens the server without calling any tool, and closes it. It fails as
// Open does, but with the connectivity codes in place of the provider ones, and
// with connectivity_timeout at ctx's deadline.
func Probe(ctx context.Context, cfg Config) error {
	cfg.Snapshot = nil
	s, err := Open(ctx, cfg)
	if err == nil {
		_ = s.Close(ctx) // discovery has worked, however late it is now
		return nil
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return diag.New(diag.ConnectivityTimeout, "the server did not answer in time")
	}
	if failure, ok := errors.AsType[*diag.Diagnostic](err); ok {
		switch failure.Code {
		case diag.ProviderUnavailable:
			failure.Code = diag.ConnectivityUnavailable
		case diag.ProviderProtocolError:
			failure.Code = diag.ConnectivityProtocolError
		default:
		}
	}
	return err
}

// Capabilities returns the tools that are not withheld, by name.
//
// Their schemas are the server's, in canonical JSON, less default, $schema and
// x-… members, and with plain objects closed. They may use any keyword: the gate
// checks those it knows. Since the gate turns - into _ in every key of a call,
// an input schema spells its properties so, and Call turns them back. A fronted
// server's keep their defaults and their own spelling.
//
// A failed call is Retryable only if the tool's effect is read.
func (s *Server) Capabilities() []provider.Capability { return slices.Clone(s.capabilities) }

// Acquisition holds protocol, transport, server_info_hash,
// server_executable_sha256, tools and, if asked for, content_snapshot_hash.
func (s *Server) Acquisition() json.RawMessage { return s.acquisition }

// Alive reports whether calls can still be made. Once the process has died or
// a new session has had other tools, an owner that outlives runs should Close
// this Server and Open another.
func (s *Server) Alive() bool { return s.life.Err() == nil }

// Done is closed when Alive turns false.
func (s *Server) Done() <-chan struct{} { return s.life.Done() }

// Close fails the pending calls and ends the session, and a child's whole
// process group. When ctx ends it stops being polite, and returns ctx's error.
func (s *Server) Close(ctx context.Context) error {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	var last *sdk.ClientSession
	if now := s.session.Load(); now != nil {
		last = now.ClientSession
	}
	s.link.shut(ctx, last)
	return ctx.Err()
}

func (s *Server) start(ctx context.Context, protocol string) error {
	first, err := s.connect(ctx, protocol)
	if err != nil {
		return err
	}
	s.session.Store(first)
	if s.cfg.Front != nil {
		s.watch(first)
		_, err := s.Relist(ctx)
		return err
	}
	if offered := first.InitializeResult().Capabilities; offered == nil || offered.Tools == nil {
		return diag.New(diag.ProviderProtocolError, "the server offers no tools")
	}
	return s.acquire(ctx)
}

func (s *Server) connect(ctx context.Context, protocol string) (*session, error) {
	able := new(sdk.ClientCapabilities)
	if s.cfg.Front != nil {
		able.Elicitation = &sdk.ElicitationCapabilities{Form: new(sdk.FormElicitationCapabilities)}
	}
	client := sdk.NewClient(&sdk.Implementation{Name: "ptc", Version: version.Number}, &sdk.ClientOptions{
		Capabilities:   able,
		MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}, // it would resend calls
	})
	// Some older servers never answer a method they don't know, so discovery
	// gets part of the time before the handshake is tried. If that is refused, the
	// server was only slow to start, and is asked again.
	gaveUp := false
	client.AddSendingMiddleware(sendEmptyCursor, func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
			if method != "server/discover" || gaveUp || s.cfg.Stdio == nil {
				return next(ctx, method, req)
			}
			half, cancel := context.WithTimeout(ctx, s.cfg.discoveryTimeout())
			defer cancel()
			result, err := next(half, method, req)
			gaveUp = half.Err() != nil
			return result, err
		}
	})
	ctx, ex := newExchange(ctx)
	opened, err := client.Connect(ctx, s.link, &sdk.ClientSessionOptions{ProtocolVersion: protocol})
	if err != nil && gaveUp && ex.outcome().refused {
		opened, err = client.Connect(ctx, s.link, nil)
	}
	if err != nil {
		return nil, s.startFailure(ctx, "discovery", ex.outcome())
	}
	return &session{ClientSession: opened}, nil
}

// startFailure explains a failed request of start-up. It does not use the SDK's
// errors, which quote the endpoint and the server.
func (s *Server) startFailure(ctx context.Context, step string, o outcome) error {
	switch {
	case errors.Is(o.fault, errUnauthorized):
		return diag.New(diag.AuthenticationRejected, "the server refused the credential")
	case errors.Is(o.fault, errNoGrant):
		return diag.New(diag.AuthorizationRequired, "the server no longer accepts the OAuth grant; authorize again")
	case errors.Is(o.fault, web.ErrTooLarge):
		return diag.New(diag.ProviderProtocolError, "the answer to %s is over %d bytes or %d keys and values", step, s.cfg.wireLimit(), s.cfg.heaviest().marks)
	case errors.Is(o.fault, errMalformed), o.result != nil:
		return diag.New(diag.ProviderProtocolError, "the answer to %s is malformed, or in a protocol version we do not speak", step)
	case o.refused:
		return diag.New(diag.ProviderUnavailable, "the server refused %s", step)
	case ctx.Err() != nil:
		return diag.New(diag.ProviderUnavailable, "the server did not answer %s within %s", step, s.cfg.startLimit())
	case o.fault != nil:
		return diag.New(diag.ProviderUnavailable, "%s failed: %v", step, o.fault)
	}
	return diag.New(diag.ProviderUnavailable, "the server went away during %s", step)
}
