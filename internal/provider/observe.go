package provider

import (
	"context"
	"time"
)

// An Observer is shown what one call put on the wire and got back, for a
// private record. Its methods run on the calling goroutine before Call
// returns, on failure too. It may keep the bytes but not change them. It is
// never shown a header, an endpoint or a credential.
type Observer interface {
	ObserveModel(ModelExchange)
	ObserveMCP(MCPExchange)
}

// A ModelExchange is one model call. A replayed call has only RequestHash and Unchecked.
type ModelExchange struct {
	RequestHash  string // "sha256:…", as in replay fixtures
	Unchecked    bool   // as its fixture is
	Status       int    // HTTP status; 0 if none came
	FinishReason string // in the vendor's words
	Request      []byte // nil if the request was refused before it was sent
	Response     []byte // as far as it came; not always JSON or UTF-8

	Held     time.Duration  // by a pause, before the first attempt
	Attempts []ModelAttempt // the fields above are of the last
}

// A ModelAttempt is one POST.
type ModelAttempt struct {
	Status int
	Wait   time.Duration // that followed it
}

// An MCPExchange is one tools/call request and its answer, as JSON-RPC messages.
type MCPExchange struct {
	Transport string // "stdio" or "streamable_http"
	RequestID int64
	Request   []byte
	Response  []byte // nil if none came, or a very long one was of no use
}

type observerKey struct{}

// WithObserver returns a context whose calls report to o. Make one for each
// call, so that o knows which call it is shown.
func WithObserver(ctx context.Context, o Observer) context.Context {
	return context.WithValue(ctx, observerKey{}, o)
}

// ObserverFrom returns ctx's observer, or nil. With none, a provider hashes
// and copies nothing on its behalf.
func ObserverFrom(ctx context.Context) Observer {
	o, _ := ctx.Value(observerKey{}).(Observer)
	return o
}
