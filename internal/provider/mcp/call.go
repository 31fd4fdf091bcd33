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

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
)

const maxFeedbackBytes = 1024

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
		return nil, &provider.Error{Reason: provider.TransportError, Details: "mcp_transport_closed", NotSent: true}
	}
	args, err := t.spelling.restore(args)
	if err != nil {
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the arguments are not JSON", NotSent: true}
	}
	timed, cancel := context.WithTimeout(ctx, s.cfg.Timeout)
	defer cancel()
	defer context.AfterFunc(s.life, cancel)()

	from, o := t.attempt(timed, args)
	if t.repeats(from, o) && timed.Err() == nil {
		first := o
		if _, o = t.attempt(timed, args); !o.sent && first.sent {
			first.fault = o.fault
			o = first
		} else if first.id != o.id { // a record tells a call's exchanges apart by their ids
			s.observe(ctx, first)
		}
	}
	s.observe(ctx, o)
	return t.result(ctx, timed, o)
}

// attempt sends the call once. The session is nil if there was none to be had.
func (t *boundTool) attempt(ctx context.Context, args stdjson.RawMessage) (*session, outcome) {
	from, err := t.server.current(ctx)
	if err != nil {
		return nil, outcome{fault: faultOf(err)}
	}
	return from, t.send(ctx, from, args)
}

func (t *boundTool) send(ctx context.Context, from *session, args stdjson.RawMessage) outcome {
	ctx, ex := newExchange(ctx)
	ex.digest = t.value
	// The exchange says more, and more exactly, than CallTool's own results.
	_, _ = from.CallTool(ctx, &sdk.CallToolParams{Name: t.Upstream, Arguments: args, Meta: sdk.Meta{"traceparent": traceparent()}})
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
	failure := t.failure(o, errors.Is(timed.Err(), context.DeadlineExceeded))
	failure.NotSent = !o.sent
	return nil, failure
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

type toolResult struct {
	ResultType string `json:"resultType"`
	IsError    bool   `json:"isError"`
	Content    []struct {
		Type     string    `json:"type"`
		Text     *string   `json:"text"`
		Resource *resource `json:"resource"`
	} `json:"content"`
	Structured    jsontext.Value `json:"structuredContent"`
	InputRequests jsontext.Value `json:"inputRequests"`
	Task          jsontext.Value `json:"task"`
}

type resource struct {
	MIMEType string  `json:"mimeType,omitzero"`
	Text     *string `json:"text"`
	URI      string  `json:"uri"`
}

// value turns a tools/call result into what the program receives.
func (t *boundTool) value(raw []byte) (stdjson.RawMessage, error) {
	var r toolResult
	if json.Unmarshal(raw, &r) != nil {
		return nil, invalid(provider.MCPProtocolError)
	}
	switch {
	case r.ResultType == "input_required" && outlineOf(r.InputRequests).marks > 0:
		return nil, invalid(provider.MCPNegotiationError)
	case r.ResultType == "input_required":
		return nil, &provider.Error{Reason: provider.Denied, Details: "mcp_input_required_refused"}
	case r.ResultType != "" && r.ResultType != "complete", r.Task.Kind() == '{':
		return nil, invalid("mcp_unsupported_result")
	case r.IsError:
		return nil, &provider.Error{Reason: provider.DomainError, Details: t.feedback(&r)}
	}
	out := []byte(r.Structured)
	if !t.structured {
		out = r.plain()
	}
	switch out = t.server.cfg.redactAnswer(out); {
	case out == nil:
		return nil, invalid("mcp_invalid_result")
	case len(out) <= t.server.cfg.MaxResultBytes:
		return out, nil
	}
	// The server's spaces and escapes do not count against the ceiling.
	if out, err := canon.AsWritten(out); err == nil && len(out) <= t.server.cfg.MaxResultBytes {
		return out, nil
	}
	return nil, invalid("mcp_response_exceeded")
}

// plain returns the text and embedded text resources, or nil if there is
// content of any other kind.
func (r *toolResult) plain() []byte {
	var v struct {
		Resources []*resource `json:"resources,omitempty"`
		Text      []string    `json:"text"`
	}
	for _, c := range r.Content {
		switch {
		case c.Type == "text" && c.Text != nil:
			v.Text = append(v.Text, *c.Text)
		case c.Type == "resource" && c.Resource != nil && c.Resource.Text != nil:
			v.Resources = append(v.Resources, c.Resource)
		default:
			return nil
		}
	}
	out, _ := json.Marshal(&v) // strings that were just decoded
	return out
}

func (t *boundTool) feedback(r *toolResult) string {
	var texts []string
	for _, c := range r.Content {
		if t.BoundedFeedback && c.Type == "text" && c.Text != nil && *c.Text != "" {
			texts = append(texts, *c.Text)
		}
	}
	if len(texts) == 0 {
		return "mcp_domain_error"
	}
	text := printable(provider.Redact([]byte(strings.Join(texts, " ")), t.server.cfg.secrets()...), "")
	if len(text) <= maxFeedbackBytes {
		return text
	}
	end := maxFeedbackBytes
	for !utf8.RuneStart(text[end]) {
		end--
	}
	return text[:end]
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
