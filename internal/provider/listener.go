package provider

import (
	"context"
	"encoding/json"
)

// A Listener stands for the person behind a call, to whom a server may speak while it is under way.
type Listener interface {
	// Progress must not block. total is 0 if it is not known.
	Progress(progress, total float64, message string)
	// Elicit takes the params of an MCP elicitation/create, and returns its result.
	Elicit(ctx context.Context, params json.RawMessage) (json.RawMessage, error)
}

type listenerKey struct{}

// WithListener returns a context whose calls are heard by l.
func WithListener(ctx context.Context, l Listener) context.Context {
	return context.WithValue(ctx, listenerKey{}, l)
}

// ListenerFrom returns the listener of ctx, or nil.
func ListenerFrom(ctx context.Context) Listener {
	l, _ := ctx.Value(listenerKey{}).(Listener)
	return l
}
