// Package llm is the client for live models: OpenAI's chat completions, which
// OpenRouter, Ollama and many others also speak, and Anthropic's Messages API.
//
// A call is one POST. It is never retried, because a retry would spend money
// behind the run's quotas; it follows no redirect; and it has no deadline but
// its context's. Nothing is read from the environment.
//
//	err := llm.Preflight(selector) // local, before credentials are read
//	client, err := llm.New(cfg)    // contacts nothing; share it between runs
//	err = client.Probe(ctx)        // doctor --connect
package llm

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/fixture"
	"github.com/ptc/ptc/internal/provider/web"
)

// Config is an llm installation, with its defaults filled in and its ceilings
// narrowed by the manifest and the run's limits.
type Config struct {
	Model      string // the selector, such as "anthropic:NAME" or "openai-compat:URL|NAME"
	Credential string // the secret itself
	Cache      bool   // ask Anthropic models to cache the prompt; a request's own "cache" never overrides it
	Params     Params

	MaxRequestBytes  int // of the request as the program wrote it
	MaxResponseBytes int // of the response as the program receives it

	// BaseURL replaces the route's own, such as "https://api.openai.com/v1".
	// It is for tests: no document sets it.
	BaseURL string
}

// Params go with every request. Nil leaves the choice to the vendor.
type Params struct {
	Temperature *float64
	Seed        *int64 // the Messages API has none, and is not sent it
	MaxTokens   *int64 // the Messages API needs one, and is sent 4,096 by default
}

// A Client is a provider.Provider whose one capability is provider.ModelRequest.
// It keeps no state but its connections.
type Client struct {
	cfg       Config
	route     route
	endpoint  string
	header    http.Header
	transport *http.Transport
	decoding  web.Turnstile
}

// New returns a client. It fails with a *diag.Diagnostic:
// adapter_unavailable or credential_unavailable.
func New(cfg Config) (*Client, error) {
	r, err := parseSelector(cfg.Model)
	if err != nil {
		return nil, err
	}
	endpoint, err := r.endpoint(cfg.BaseURL)
	if err != nil {
		return nil, err
	}
	if !web.FitsHeader(cfg.Credential) {
		return nil, diag.New(diag.CredentialUnavailable, "the credential is empty, or holds a line break or other control character")
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"ptc"}}
	switch {
	case r.messagesAPI:
		header.Set("X-Api-Key", cfg.Credential)
		header.Set("Anthropic-Version", "2023-06-01")
	case !r.anonymous:
		header.Set("Authorization", "Bearer "+cfg.Credential)
	}
	return &Client{cfg: cfg, route: r, endpoint: endpoint, header: header, transport: web.NewTransport()}, nil
}

// Capabilities returns provider.ModelRequest. A call fails with:
//   - invalid_request: a malformed request, such as one whose tool results do
//     not directly follow their calls; a size past its ceiling; bad token counts
//   - authentication_failed: HTTP 401 or 403
//   - unavailable, retryable: any other status, a lost connection, or a reply
//     that is malformed or cut short
//
// The details quote nothing of the reply.
func (c *Client) Capabilities() []provider.Capability {
	return []provider.Capability{provider.ModelCapability(c.call)}
}

// Acquisition holds the source and, if the selector is Public, resolved_model.
func (c *Client) Acquisition() json.RawMessage {
	if !c.route.public {
		return json.RawMessage(`{"source":"llm"}`)
	}
	return append(canon.AppendString([]byte(`{"resolved_model":`), c.cfg.Model), `,"source":"llm"}`...)
}

// Close drops the idle connections.
func (c *Client) Close(context.Context) error {
	c.transport.CloseIdleConnections()
	return nil
}

// Probe asks for one token, once, within ctx's deadline. It fails with a
// *diag.Diagnostic (authentication_rejected or a connectivity code), or
// with ctx's error if ctx is cancelled.
func (c *Client) Probe(ctx context.Context) error {
	params := c.cfg.Params
	params.MaxTokens = new(int64(1))
	var wire provider.ModelExchange
	_, err := c.complete(ctx, &request{Messages: []message{{Role: "user", Content: "ping"}}}, params, &wire)
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	failure, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return diag.New(diag.ConnectivityTimeout, "the model did not answer in time")
	}
	code := diag.ConnectivityRejected
	switch {
	case bytes.Contains(wire.Response, []byte("model output limit was reached")):
		return nil // OpenAI's reasoning models answer 400 once they have used the one token
	case failure.Reason == provider.AuthenticationFailed:
		code = diag.AuthenticationRejected
	case wire.Status == http.StatusTooManyRequests:
		code = diag.ConnectivityRateLimited
	case wire.Status == 0 || wire.Status >= http.StatusInternalServerError:
		code = diag.ConnectivityUnavailable
	case wire.Status == http.StatusOK:
		code = diag.ConnectivityProtocolError
	}
	refusal := diag.New(code, "%s", failure.Details)
	said := provider.Redact([]byte(errorMessage(wire.Response)), c.cfg.Credential)
	if len(said) > 0 && code != diag.AuthenticationRejected { // vendors quote a part of the key
		refusal.WithDetail("it said:\n%.1024s", said)
	}
	return refusal
}

// errorMessage returns the words in an error's body, which both dialects keep in one place, or "".
func errorMessage(body []byte) string {
	var reply struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	_ = decodeReply(body, &reply) // any other body says nothing
	return reply.Error.Message
}

func (c *Client) call(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
	var wire provider.ModelExchange
	if o := provider.ObserverFrom(ctx); o != nil {
		defer func() {
			defer c.decoding.Enter(len(wire.Response))()
			wire.RequestHash, _ = fixture.Key(ctx, args) // empty for what is not JSON
			wire.Request = provider.Redact(wire.Request, c.cfg.Credential)
			wire.Response = provider.Redact(wire.Response, c.cfg.Credential)
			wire.FinishReason = string(provider.Redact([]byte(wire.FinishReason), c.cfg.Credential))
			o.ObserveModel(wire)
		}()
	}
	if len(args) > c.cfg.MaxRequestBytes {
		return nil, refuse("the request is over max_request_bytes (%d)", c.cfg.MaxRequestBytes)
	}
	req, err := parseRequest(args)
	if err != nil {
		return nil, err
	}
	out, err := c.complete(ctx, req, c.cfg.Params, &wire)
	if len(out) > c.cfg.MaxResponseBytes {
		return nil, c.oversized()
	}
	return provider.RedactJSON(out, provider.Unmistakable(c.cfg.Credential)...), err
}

// complete makes one round trip, and returns the JSON of its response. It notes in wire how far it got.
func (c *Client) complete(ctx context.Context, req *request, params Params, wire *provider.ModelExchange) ([]byte, error) {
	encode, decode := encodeChat, decodeChat
	if c.route.messagesAPI {
		encode, decode = encodeMessages, decodeMessages
	}
	var err error
	if wire.Request, err = encode(req, c.route, params, c.cfg.Cache && c.route.cacheMarks); err != nil {
		return nil, refuse("the request cannot be written as JSON")
	}
	stream, err := c.post(ctx, wire)
	if err != nil {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		return nil, err
	}
	if stream && !c.route.messagesAPI {
		decode = decodeChatStream // some compatible servers stream unasked
	}
	defer c.decoding.Enter(len(wire.Response))()
	resp, err := decode(wire.Response)
	if err != nil {
		return nil, err
	}
	wire.FinishReason = resp.finishReason
	return resp.encode()
}

func (c *Client) post(ctx context.Context, wire *provider.ModelExchange) (stream bool, err error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, c.endpoint, bytes.NewReader(wire.Request))
	if err != nil {
		return false, refuse("the endpoint is not a URL")
	}
	req.Header = c.header // a RoundTripper only reads it
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		return false, &provider.Error{Reason: provider.Unavailable, Details: web.Describe(err), Retryable: true, NotSent: web.NotSent(err)}
	}
	defer resp.Body.Close()
	wire.Status = resp.StatusCode
	// The body also carries escapes, framing and reasoning that the program never sees.
	wire.Response, err = io.ReadAll(web.Limit(resp.Body, 4*c.cfg.MaxResponseBytes+1<<20))
	switch status := resp.StatusCode; {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return false, &provider.Error{Reason: provider.AuthenticationFailed, Details: fmt.Sprintf("HTTP %d: the credential was refused", status)}
	case status != http.StatusOK:
		final := status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity
		return false, &provider.Error{Reason: provider.Unavailable, Details: fmt.Sprintf("HTTP %d: %s", status, meaning(status)), Retryable: true, Final: final}
	case errors.Is(err, web.ErrTooLarge):
		return false, c.oversized()
	case err != nil:
		return false, unavailable(cutShort)
	}
	return web.IsStream(resp), nil
}

// meaning stands in for an error's body, which no program may see.
func meaning(status int) string {
	switch {
	case status/100 == 3:
		return "redirects are not followed"
	case status == http.StatusPaymentRequired:
		return "the account has no credit"
	case status == http.StatusNotFound:
		return "there is no such model, or no chat endpoint under this URL"
	case status == http.StatusTooManyRequests:
		return "a rate limit or quota is spent"
	case status/100 == 5:
		return "the server failed, or is overloaded"
	}
	return "the server refused the request"
}

// The details of an unusable reply.
const (
	cutShort  = "the reply was cut short"
	malformed = "the reply is not a completion"
	gaveUp    = "the model's server reported an error"
)

func unavailable(details string) error {
	return &provider.Error{Reason: provider.Unavailable, Details: details, Retryable: true}
}

func refuse(format string, args ...any) error {
	return &provider.Error{Reason: provider.InvalidRequest, Details: fmt.Sprintf(format, args...), NotSent: true}
}

func (c *Client) oversized() error {
	details := fmt.Sprintf("the response is over max_response_bytes (%d)", c.cfg.MaxResponseBytes)
	return &provider.Error{Reason: provider.InvalidRequest, Details: details}
}
