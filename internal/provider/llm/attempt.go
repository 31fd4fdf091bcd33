package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptrace"
	"slices"
	"sync/atomic"
	"time"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
)

// A letter is a request as it goes to one server.
type letter struct {
	dialect
	url   string
	body  []byte
	limit int // of the reply's body
}

func (c *Client) write(req *request, params Params, q quirks) (*letter, error) {
	r := c.route
	r.quirks = q
	d, r := r.dialect()
	body, err := d.encode(req, r, params, c.cfg.Cache && q.has(cacheMarks))
	if err != nil {
		return nil, refuse("the request cannot be written as JSON")
	}
	// The body also carries escapes, framing and reasoning that the program never sees.
	limit := 4*c.cfg.MaxResponseBytes + 1<<20
	if tokens, streamed := r.output.choose(params); streamed {
		const eventBytes, most = 128, 16 << 20 // each token may come in an event of its own
		limit += int(min(tokens*eventBytes, most))
	}
	return &letter{d, r.url.JoinPath(d.path).String(), body, limit}, nil
}

// An attempt is how one POST went.
type attempt struct {
	response       // if it failed, only the tokens count
	err      error // a *provider.Error

	status int // 0 if none came
	body   []byte

	again bool          // it is safe to repeat, and that may help
	named bool          // the server said how long to wait,
	wait  time.Duration // and this is it
}

func (c *Client) attempt(ctx context.Context, l *letter) *attempt {
	var connected atomic.Bool
	ctx = httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // net/http looks for another only if it wrote nothing to the last
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, l.url, bytes.NewReader(l.body))
	if err != nil {
		return &attempt{err: refuse("the endpoint is not a URL")}
	}
	req.Header = c.header // a RoundTripper only reads it
	resp, err := c.transport.RoundTrip(req)
	if err != nil {
		unsent := !connected.Load() // else it may have been billed
		return &attempt{again: unsent, err: &provider.Error{Reason: provider.Unavailable, Details: web.Describe(err), Retryable: true, NotSent: unsent}}
	}
	defer resp.Body.Close()
	a := &attempt{status: resp.StatusCode}
	a.body, err = io.ReadAll(web.Limit(resp.Body, l.limit))

	defer c.decoding.Enter(len(a.body))()
	decode := l.decode
	if web.IsStream(resp) { // some compatible servers stream unasked
		decode = l.decodeStream
	}
	a.err = decode(a.body, &a.response) // a failure may report tokens too
	switch {
	case a.status != http.StatusOK:
		a.refused(resp.Header)
	case errors.Is(err, web.ErrTooLarge):
		a.err = c.oversized()
	case err != nil:
		a.err = unavailable(cutShort)
	}
	return a
}

// refused reads a status other than 200.
func (a *attempt) refused(h http.Header) {
	why := meaning(a.status)
	switch a.status {
	case http.StatusRequestTimeout, http.StatusConflict, http.StatusTooManyRequests:
		a.again = true
	default:
		a.again = a.status >= http.StatusInternalServerError
	}
	if said := h.Get("X-Should-Retry"); said == "true" || said == "false" {
		a.again = said == "true"
	}
	if said := complaintIn(a.body); slices.Contains(noCredit, said.Type) || slices.Contains(noCredit, string(said.Code)) {
		a.again, why = false, meaning(http.StatusPaymentRequired)
	}
	a.wait, a.named = namedWait(h, time.Now())

	failure := &provider.Error{Reason: provider.Unavailable, Details: fmt.Sprintf("HTTP %d: %s", a.status, why), Retryable: a.again}
	switch a.status {
	case http.StatusUnauthorized, http.StatusForbidden:
		failure.Reason = provider.AuthenticationFailed
	case http.StatusBadRequest, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity:
		failure.Final = !a.again
	}
	a.err = failure
}

// meaning stands in for an error's body, which no program may see.
func meaning(status int) string {
	switch {
	case status/100 == 3:
		return "redirects are not followed"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		return "the credential was refused"
	case status == http.StatusPaymentRequired:
		return "the account has no credit"
	case status == http.StatusNotFound:
		return "there is no such model, or no chat endpoint under this URL"
	case status == http.StatusProxyAuthRequired:
		return "the proxy wants a credential"
	case status == http.StatusTooManyRequests:
		return "a rate limit or quota is spent"
	case status/100 == 5:
		return "the server failed, or is overloaded"
	}
	return "the server refused the request"
}

// A complaint is an error's body, which all dialects keep in one place.
type complaint struct {
	Message string  `json:"message"`
	Type    string  `json:"type"`
	Param   string  `json:"param"`
	Code    anyText `json:"code"` // some servers give a number
}

func complaintIn(body []byte) complaint {
	const longest = 64 << 10
	var reply struct {
		Error complaint `json:"error"`
	}
	if len(body) <= longest {
		_ = decodeReply(body, &reply) // any other body says nothing
	}
	return reply.Error
}
