package mcp

import (
	"context"
	"crypto/rand"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
)

// A boundTool is a mapping joined to what the catalog says of it.
type boundTool struct {
	Tool
	server     *Server
	structured bool // it has an output schema
	spelling   *spelling
}

func (t *boundTool) call(ctx context.Context, args stdjson.RawMessage) (stdjson.RawMessage, error) {
	s := t.server
	if !s.Alive() {
		return nil, t.worded(&provider.Error{Reason: provider.TransportError, Details: "mcp_transport_closed", NotSent: true}, outcome{})
	}
	if err := s.screen.Admit(t.Effect, args); err != nil {
		return nil, err
	}
	args, err := t.spelling.restore(args)
	if err != nil {
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the arguments are not JSON", NotSent: true}
	}
	timed, clock := startClock(ctx, s.cfg.Timeout)
	defer clock.stop()
	defer context.AfterFunc(s.life, clock.stop)()
	r := &request{args: args, caller: s.cfg.ear.join(timed, clock)}
	defer s.cfg.ear.leave(r.caller)
	for round := 1; ; round++ {
		o := t.round(ctx, timed, r)
		more, ok := errors.AsType[*moreInput](o.rejection)
		if !ok {
			return t.result(ctx, timed, o)
		}
		if err := r.supply(more, round); err != nil {
			return nil, err
		}
		if timed.Err() != nil {
			return t.result(ctx, timed, outcome{sent: true})
		}
	}
}

// A request is what is sent for a call.
type request struct {
	args   stdjson.RawMessage
	caller *caller // nil unless the server is fronted

	// These answer the last round's input_required.
	responses sdk.InputResponseMap
	state     string
}

// round sends r, and once more if that is safe and may help.
func (t *boundTool) round(ctx, timed context.Context, r *request) outcome {
	from, o := t.attempt(timed, r)
	if t.repeats(from, o) && timed.Err() == nil {
		first := o
		if _, o = t.attempt(timed, r); !o.sent && first.sent {
			first.fault = o.fault
			o = first
		} else if first.id != o.id { // a record tells a call's exchanges apart by their ids
			t.server.observe(ctx, first)
		}
	}
	t.server.observe(ctx, o)
	return o
}

// attempt sends the call once. The session is nil if there was none to be had.
func (t *boundTool) attempt(ctx context.Context, r *request) (*session, outcome) {
	from, err := t.server.current(ctx)
	if err != nil {
		return nil, outcome{fault: faultOf(err)}
	}
	return from, t.send(ctx, from, r)
}

func (t *boundTool) send(ctx context.Context, from *session, r *request) outcome {
	ctx, ex := newExchange(ctx)
	ex.digest, ex.caller = t.value, r.caller
	meta := sdk.Meta{"traceparent": traceparent()}
	if r.caller != nil && r.caller.listener != nil {
		meta["progressToken"] = r.caller.token
	}
	// The exchange says more, and more exactly, than CallTool's own results.
	_, _ = from.CallTool(ctx, &sdk.CallToolParams{Name: t.Upstream, Arguments: r.args, Meta: meta, InputResponses: r.responses, RequestState: r.state})
	o := ex.outcome()
	if errors.Is(o.fault, errDropped) {
		from.dropped.Store(true)
	}
	return o
}

// repeats reports whether a call that ended as o is made once more.
func (t *boundTool) repeats(from *session, o outcome) bool {
	switch {
	case from == nil:
		return false
	case !o.sent:
		return from.dropped.Load() // it was replaced just then
	}
	return t.Effect == provider.Read && (errors.Is(o.fault, errDropped) || errors.Is(o.fault, errCut) && from.stateless())
}

func (s *Server) observe(ctx context.Context, o outcome) {
	if observer := provider.ObserverFrom(ctx); observer != nil && o.sent {
		defer s.recording.Enter(len(o.response))()
		id, _ := o.id.Raw().(int64)
		observer.ObserveMCP(provider.MCPExchange{
			Transport: s.cfg.transport(), RequestID: id, Request: s.cfg.redactMessage(o.request), Response: s.cfg.redactMessage(o.response),
		})
	}
}

// result returns what o means to the caller. timed is ctx with the call's own timeout.
func (t *boundTool) result(ctx, timed context.Context, o outcome) (stdjson.RawMessage, error) {
	switch {
	case o.result != nil, o.rejection != nil:
		return o.result, o.rejection
	case !o.answered && ctx.Err() != nil:
		return nil, ctx.Err()
	}
	failure := t.failure(o, errors.Is(context.Cause(timed), context.DeadlineExceeded))
	failure.NotSent = !o.sent
	return nil, t.worded(failure, o)
}

func (t *boundTool) failure(o outcome, timedOut bool) *provider.Error {
	read := t.Effect == provider.Read
	switch {
	case o.refused:
		return &provider.Error{Reason: provider.DomainError, Details: "mcp_remote_error"}
	case errors.Is(o.fault, errMalformed):
		return invalid(provider.MCPProtocolError)
	case errors.Is(o.fault, web.ErrTooLarge):
		return invalid("mcp_response_exceeded")
	case errors.Is(o.fault, errUnauthorized):
		return &provider.Error{Reason: provider.AuthenticationFailed, Details: "mcp_authentication_failed"}
	case errors.Is(o.fault, errNoGrant):
		return &provider.Error{Reason: provider.Denied, Details: provider.MCPAuthorizationRequired}
	case t.server.changed.Load():
		return &provider.Error{Reason: provider.TransportError, Details: "mcp_tools_changed"}
	case timedOut:
		return &provider.Error{Reason: provider.Timeout, Details: "mcp_timeout", Retryable: read}
	case !o.sent && o.fault == nil:
		return &provider.Error{Reason: provider.TransportError, Details: "mcp_transport_closed"}
	}
	retryable := read && t.server.cfg.HTTP != nil && t.server.Alive()
	return &provider.Error{Reason: provider.TransportError, Details: "mcp_transport_error", Retryable: retryable}
}

func invalid(details string) *provider.Error {
	return &provider.Error{Reason: provider.InvalidResult, Details: details}
}

// printable replaces control characters, except those in keep, with U+FFFD.
func printable(text []byte, keep string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && !strings.ContainsRune(keep, r) {
			return utf8.RuneError
		}
		return r
	}, string(text))
}

// traceparent returns a W3C trace context that starts a new trace.
func traceparent() string {
	var id [24]byte
	rand.Read(id[:])
	return fmt.Sprintf("00-%x-%x-01", id[:16], id[16:])
}
