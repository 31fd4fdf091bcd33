package mcp

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"errors"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/ptc/ptc/internal/provider/web"
)

// The faults that a link reports, beside web.ErrTooLarge. Any other is a lost
// connection, in words that name no endpoint.
var (
	errMalformed    = errors.New("the answer is not JSON-RPC")
	errUnauthorized = errors.New("the credential was refused")
	errNoGrant      = errors.New("there is no usable OAuth grant")
	errDropped      = errors.New("the server dropped the session")
	errCut          = errors.New("the stream was cut short")
)

const callMethod = "tools/call"

const (
	// A longer reply is not recorded. It would only cut the inspection file, which has the call's outcome anyway.
	maxRecordedBytes = 1_500_000
	// The SDK queues a server's requests without bound, so past these they are ignored.
	maxRequestBytes = 64 << 10
	maxOpenRequests = 64
)

// An exchange rides a request's context through the SDK, so that the link
// underneath can tell the caller what really happened to the latest request.
type exchange struct {
	// digest, if not nil, is given a result as it arrives, so that no large one has to be kept.
	digest func(result []byte) (stdjson.RawMessage, error)
	caller *caller // of a fronted server's tool

	mu sync.Mutex
	o  outcome
}

type outcome struct {
	id       jsonrpc.ID
	method   string
	request  []byte
	sent     bool // it may have reached the server
	answered bool
	response []byte // nil if it is over maxRecordedBytes

	// At most one of these is set.
	result    []byte
	rejection error // of the result, by digest
	refused   bool  // with a JSON-RPC error
	fault     error

	refusal string // the message of the JSON-RPC error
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

// answer records text, whose outline o gives it the awaited id, and returns what
// the SDK is to be told. text is nil if it was too large to keep.
func (ex *exchange) answer(cfg *Config, text []byte, o *outline) *jsonrpc.Response {
	got := ex.outcome()
	got.sent, got.answered = true, true
	if len(text) <= maxRecordedBytes {
		got.response = text
	}
	resp, fault := cfg.decodeAnswer(text, o, got)
	got.fault = fault
	switch {
	case fault != nil:
		resp = &jsonrpc.Response{ID: got.id, Error: fault}
	case resp.Error != nil:
		got.refused, got.refusal = true, resp.Error.Error()
	case ex.digest != nil:
		got.result, got.rejection = ex.digest(resp.Result)
	default:
		got.result = resp.Result
	}
	ex.update(func(o *outcome) { *o = got })
	if got.method == callMethod { // the SDK would only decode it to no purpose
		return &jsonrpc.Response{ID: got.id, Result: []byte(`{"content":[]}`)}
	}
	if got.method == listMethod && got.result != nil {
		return &jsonrpc.Response{ID: got.id, Result: pageForSDK(got.result)}
	}
	return resp
}

func (c *Config) decodeAnswer(text []byte, o *outline, asked outcome) (*jsonrpc.Response, error) {
	// Each value costs many times its bytes to decode. No result within its ceiling has so many.
	mostMarks := c.MaxResultBytes + 4096
	if asked.method != callMethod {
		mostMarks = c.heaviest().marks
	}
	if o.size > c.wireLimit() || o.marks > mostMarks {
		return nil, web.ErrTooLarge
	}
	if o.oddID {
		return nil, errMalformed // the SDK would build all of it
	}
	msg, _ := jsonrpc.DecodeMessage(text)
	resp, ok := msg.(*jsonrpc.Response)
	if !ok || resp.ID != asked.id || resp.Error == nil && !bytes.HasPrefix(resp.Result, []byte("{")) {
		return nil, errMalformed
	}
	return resp, nil
}

// serverRequest returns the request in text, such as a ping, or nil.
func serverRequest(text []byte, o *outline) *jsonrpc.Request {
	if !o.method || o.size > maxRequestBytes {
		return nil
	}
	msg, _ := jsonrpc.DecodeMessage(text)
	if request, ok := msg.(*jsonrpc.Request); ok && request.IsCall() {
		return request
	}
	return nil
}
