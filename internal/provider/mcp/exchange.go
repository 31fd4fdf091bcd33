package mcp

import (
	"context"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// The faults that a link reports, beside web.ErrTooLarge. Any other is a lost
// connection, in words that name no endpoint.
var (
	errMalformed    = errors.New("the answer is not JSON-RPC")
	errUnauthorized = errors.New("the credential was refused")
	errNoGrant      = errors.New("there is no usable OAuth grant")
)

const callMethod = "tools/call"

// An exchange rides a request's context through the SDK, so that the link
// underneath can tell the caller what really happened to the latest request.
type exchange struct {
	mu sync.Mutex
	o  outcome
}

type outcome struct {
	id       jsonrpc.ID
	method   string
	request  []byte
	sent     bool // it may have reached the server
	response []byte

	// At most one of these is set.
	result  []byte
	refused bool // with a JSON-RPC error
	fault   error
}

type exchangeKey struct{}

func newExchange(ctx context.Context) (context.Context, *exchange) {
	ex := new(exchange)
	return context.WithValue(ctx, exchangeKey{}, ex), ex
}

// begin returns the exchange that msg starts, or nil if msg expects no answer.
func begin(ctx context.Context, msg jsonrpc.Message, text []byte) *exchange {
	req, ok := msg.(*jsonrpc.Request)
	if !ok || !req.IsCall() {
		return nil
	}
	ex, ok := ctx.Value(exchangeKey{}).(*exchange)
	if !ok {
		ex = new(exchange)
	}
	ex.update(func(o *outcome) { *o = outcome{id: req.ID, method: req.Method, request: text} })
	return ex
}

func (ex *exchange) update(change func(*outcome)) {
	ex.mu.Lock()
	defer ex.mu.Unlock()
	change(&ex.o)
}

func (ex *exchange) outcome() outcome {
	ex.mu.Lock()
	defer ex.mu.Unlock()
	return ex.o
}

func (ex *exchange) setSent(sent bool) { ex.update(func(o *outcome) { o.sent = sent }) }

func (ex *exchange) fail(fault error) error {
	ex.update(func(o *outcome) { o.fault = fault })
	return fault
}

// answer records resp, and reports whether it is the one awaited. It takes a
// tool's result out of resp, since the SDK would only decode it to no purpose.
func (ex *exchange) answer(resp *jsonrpc.Response, text []byte) (awaited bool) {
	ex.update(func(o *outcome) {
		if awaited = resp.ID == o.id; !awaited {
			return
		}
		o.response = text
		switch {
		case resp.Error != nil:
			o.refused = true
		case len(resp.Result) == 0 || resp.Result[0] != '{':
			o.fault, resp.Error = errMalformed, errMalformed
		default:
			if o.result = resp.Result; o.method == callMethod {
				resp.Result = []byte(`{"content":[]}`)
			}
		}
	})
	return awaited
}
