package mcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/web"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
)

// An endpoint is the link to an HTTP server. It is the SDK's RoundTripper: it
// adds the credential, and shows the SDK only messages that are whole and well
// formed. Anything else, a redirect too, becomes an error for that one request.
type endpoint struct {
	cfg       *Config
	transport *http.Transport
	decoding  web.Turnstile
	life      context.Context // ends at shut, and every request with it
	end       context.CancelFunc
}

// newEndpoint contacts nothing.
func newEndpoint(cfg *Config) (*endpoint, error) {
	if cfg.HTTP.OAuth != nil && cfg.HTTP.Grant == nil {
		return nil, diag.New(diag.AuthorizationRequired, "the server needs OAuth; run with --authorize-mcp and its alias")
	}
	for _, a := range cfg.HTTP.Auth {
		if !web.FitsHeader(a.Secret) {
			return nil, diag.New(diag.CredentialUnavailable, "a credential is empty, or holds a line break or other control character")
		}
	}
	e := &endpoint{cfg: cfg, transport: web.NewTransport()}
	e.life, e.end = context.WithCancel(context.Background())
	return e, nil
}

func (e *endpoint) Connect(ctx context.Context) (sdk.Connection, error) {
	return (&sdk.StreamableClientTransport{
		Endpoint: e.cfg.HTTP.Endpoint, HTTPClient: &http.Client{Transport: e},
		MaxRetries: -1, DisableStandaloneSSE: true, MaxEventSize: 2 * e.cfg.wireLimit(),
	}).Connect(ctx)
}

func (e *endpoint) hangUp() { e.end() }

func (e *endpoint) shut(ctx context.Context, session *sdk.ClientSession) {
	// Saying goodbye is a courtesy, not worth the caller's whole deadline.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	context.AfterFunc(ctx, e.end)
	if session != nil {
		_ = session.Close() // a server may refuse to delete a session
	}
	e.end()
	e.transport.CloseIdleConnections()
}

func (e *endpoint) RoundTrip(req *http.Request) (*http.Response, error) {
	// Our own context, so that an answered stream can be read to its end after
	// the call returns, and its connection used again.
	ctx, cancel := context.WithCancel(e.life)
	detach := context.AfterFunc(req.Context(), cancel)
	out := req.Clone(ctx)
	var ex *exchange
	if req.Body != nil {
		text, _ := io.ReadAll(req.Body) // from memory
		out.Body = io.NopCloser(bytes.NewReader(text))
		msg, _ := jsonrpc.DecodeMessage(text)
		ex = begin(req.Context(), msg, text)
	}
	awaited := ex != nil
	if !awaited {
		ex = new(exchange)
	}
	resp, err := e.send(out, ex)
	if err != nil {
		cancel()
		return nil, ex.fail(err)
	}
	r, w := io.Pipe()
	shown := &http.Response{StatusCode: http.StatusAccepted, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: r}
	// The SDK would end the session, and so every call, over one reply that names another.
	if resp.StatusCode/100 == 2 && req.Header.Get(sessionHeader) == "" && ex.outcome().method != callMethod {
		shown.Header[sessionHeader] = resp.Header[sessionHeader]
		out = out.Clone(ctx)
		out.Header[sessionHeader] = resp.Header[sessionHeader] // for resuming the handshake's own stream
	}
	go func() {
		defer cancel()
		answer := newReply(resp, e.cfg.wireLimit())
		defer func() { _ = answer.resp.Body.Close() }()
		if awaited {
			if err := e.relay(w, out, answer, ex, detach); err != nil {
				_ = ex.fail(err)
			}
		}
		_ = w.Close() // never fails; the SDK fails a call whose stream ends unanswered
		defer time.AfterFunc(time.Second, cancel).Stop()
		_, _ = io.Copy(io.Discard, answer.body)
	}()
	return shown, nil
}

// send returns a response that may hold an answer.
func (e *endpoint) send(req *http.Request, ex *exchange) (*http.Response, error) {
	for _, a := range e.cfg.HTTP.Auth {
		a.set(req.Header)
	}
	grant := e.cfg.HTTP.Grant
	var token *tokens
	if grant != nil {
		var err error
		if token, err = grant.fresh(req.Context()); err != nil {
			return nil, err
		}
		req.Header.Set("Authorization", "Bearer "+token.access)
	}
	ex.setSent(true)
	resp, err := e.transport.RoundTrip(req)
	if moved := e.moved(req, resp); moved != nil {
		_ = resp.Body.Close()
		resp, err = e.transport.RoundTrip(moved)
	}
	if err != nil {
		ex.setSent(!web.NotSent(err))
		return nil, errors.New(web.Describe(err))
	}
	status := resp.StatusCode
	switch refused := status == http.StatusUnauthorized || status == http.StatusForbidden; {
	case refused && grant != nil:
		if status == http.StatusUnauthorized {
			token.rejected.Store(true)
		}
		err = errNoGrant
	case refused:
		err = errUnauthorized
	case status/100 == 3:
		err = fmt.Errorf("HTTP %d: redirects are not followed", status)
	// Servers that follow the TypeScript SDK's example say 400 of a session that they do not know.
	case (status == http.StatusNotFound || status == http.StatusBadRequest && e.cfg.Front != nil) && req.Header.Get(sessionHeader) != "":
		err = errDropped
	case status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		err = fmt.Errorf("HTTP %d", status)
	default: // another 4xx may carry a JSON-RPC error
		return resp, nil
	}
	_ = resp.Body.Close()
	return nil, err
}

// moved returns req as a fronted server has redirected it within its own origin, or nil. Python's do so over a final slash.
func (e *endpoint) moved(req *http.Request, resp *http.Response) *http.Request {
	if e.cfg.Front == nil || resp == nil || resp.StatusCode != http.StatusTemporaryRedirect && resp.StatusCode != http.StatusPermanentRedirect {
		return nil
	}
	to, err := req.URL.Parse(resp.Header.Get("Location"))
	if err != nil || originOf(to.String()) != originOf(req.URL.String()) {
		return nil
	}
	again := req.Clone(req.Context())
	again.URL = to
	if req.GetBody != nil {
		again.Body, _ = req.GetBody() // from memory
	}
	return again
}

// request returns one of which the SDK knows nothing: a POST of message, or with none a GET.
func (e *endpoint) request(address string, message []byte, session, version string) *http.Request {
	req, _ := http.NewRequestWithContext(e.life, http.MethodGet, address, bytes.NewReader(message)) // the address has been parsed
	req.Header.Set("Accept", "text/event-stream")
	if message != nil {
		req.Method, req.Header = http.MethodPost, http.Header{"Accept": {"application/json, text/event-stream"}, "Content-Type": {"application/json"}}
	}
	for name, value := range map[string]string{sessionHeader: session, versionHeader: version} {
		if value != "" {
			req.Header.Set(name, value)
		}
	}
	return req
}

// replyTo returns what sends our answer to a request on the stream that asked opened.
func (e *endpoint) replyTo(asked *http.Request) func([]byte) {
	return func(message []byte) {
		req := e.request(e.cfg.HTTP.Endpoint, message, asked.Header.Get(sessionHeader), asked.Header.Get(versionHeader))
		if resp, err := e.send(req, new(exchange)); err == nil { // else the call that waits for it times out
			_ = resp.Body.Close()
		}
	}
}

// relay writes the server's requests to w as events, and then its answer,
// before which it calls answered. It passes over whatever else a stream holds.
func (e *endpoint) relay(w io.Writer, post *http.Request, r *reply, ex *exchange, answered func() bool) error {
	stream, unanswered, asked := r.lines != nil, errors.New("the reply was cut short"), 0
	if stream {
		unanswered = errCut
	}
	for {
		text, err := r.next()
		switch {
		case err == nil:
		case errors.Is(err, web.ErrTooLarge):
			return err
		case !r.resumes(post):
			return unanswered
		default:
			if err := e.resume(post, r); err != nil {
				return err
			}
			continue
		}
		o := outlineOf(text)
		if id, isReply := o.answers(); isReply && id == ex.outcome().id {
			leave := e.decoding.Enter(len(text))
			answer := ex.answer(e.cfg, text, o)
			leave()
			answered()
			_ = writeEvent(w, answer) // the caller has left, if this fails
			return nil
		}
		switch request := serverRequest(text, o); {
		case r.resp.StatusCode/100 != 2:
			return fmt.Errorf("HTTP %d", r.resp.StatusCode)
		case !stream:
			return errMalformed
		case !o.method:
			unanswered = errMalformed
		case e.cfg.ear.takes(text, o, ex.caller, e.replyTo(post)):
		case request != nil && asked < maxOpenRequests:
			asked++
			if err := writeEvent(w, request); err != nil {
				return err
			}
		}
	}
}

func writeEvent(w io.Writer, msg jsonrpc.Message) error {
	text, err := jsonrpc.EncodeMessage(msg)
	if err == nil {
		_, err = fmt.Fprintf(w, "data: %s\n\n", text)
	}
	return err
}
