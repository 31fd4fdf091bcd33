// Package llm is the client for live models. It has three dialects: OpenAI's chat
// completions, which OpenRouter, Ollama and many others also speak, OpenAI's
// Responses API, and Anthropic's Messages API. quirks.go says who gets which.
//
// A call is one POST, and is repeated only if it was turned away or never left
// (retry.go). It follows no redirect, and has no deadline but its context's. Nothing
// is read from the environment but the proxy.
//
//	err := llm.Preflight(selector) // local, before credentials are read
//	client, err := llm.New(cfg)    // contacts nothing; share it between runs
//	err = client.Probe(ctx)        // doctor --connect
package llm

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"sync/atomic"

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
	Seed        *int64 // only chat completions has one
	MaxTokens   *int64 // the Messages API needs one, and has a default of ours
}

// A Client is a provider.Provider whose one capability is provider.ModelRequest.
// The runs that share it share its connections, its pause and what refusals have taught it.
type Client struct {
	cfg       Config
	route     route
	header    http.Header
	transport *http.Transport
	decoding  web.Turnstile
	pause     pause
	quirks    atomic.Uint32 // at first the route's
}

// New returns a client. It fails with a *diag.Diagnostic:
// adapter_unavailable or credential_unavailable.
func New(cfg Config) (*Client, error) {
	r, err := parseSelector(cfg.Model)
	if err != nil {
		return nil, err
	}
	if cfg.BaseURL != "" {
		if r.url, err = parseBase(cfg.BaseURL); err != nil {
			return nil, err
		}
	}
	if !web.FitsHeader(cfg.Credential) {
		return nil, diag.New(diag.CredentialUnavailable, "the credential is empty, or holds a line break or other control character")
	}
	header := http.Header{"Content-Type": {"application/json"}, "User-Agent": {"ptc"}}
	switch {
	case r.quirks.has(viaMessages):
		header.Set("X-Api-Key", cfg.Credential)
		header.Set("Anthropic-Version", "2023-06-01")
	case !r.anonymous:
		header.Set("Authorization", "Bearer "+cfg.Credential)
	}
	c := &Client{cfg: cfg, route: r, header: header, transport: web.NewTransport()}
	c.quirks.Store(uint32(r.quirks))
	return c, nil
}

// Capabilities returns provider.ModelRequest. A call fails with:
//   - invalid_request: a malformed request, such as one whose tool results do
//     not directly follow their calls; a size past its ceiling; bad token counts
//   - authentication_failed: HTTP 401 or 403
//   - unavailable: any other status, a lost connection, or a reply that is
//     malformed or cut short. It is retryable unless the status will not heal.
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
	resp, err := c.complete(ctx, req, c.cfg.Params, &wire)
	if err != nil {
		return nil, err
	}
	defer c.decoding.Enter(len(wire.Response))()
	out, err := resp.encode()
	if len(out) > c.cfg.MaxResponseBytes {
		return nil, c.oversized()
	}
	return provider.RedactJSON(out, provider.Unmistakable(c.cfg.Credential)...), err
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
