package provider

import (
	"context"
	"sync"
)

// An Effort is what one call of a model has taken so far, which its answer or
// its error cannot say. It may be read while the call goes on. A nil *Effort counts nothing.
type Effort struct {
	mu       sync.Mutex
	attempts int
	tokens   Tokens
}

type effortKey struct{}

// WithEffort returns a context whose call counts in e.
func WithEffort(ctx context.Context, e *Effort) context.Context {
	return context.WithValue(ctx, effortKey{}, e)
}

// EffortFrom returns ctx's Effort, or nil.
func EffortFrom(ctx context.Context) *Effort {
	e, _ := ctx.Value(effortKey{}).(*Effort)
	return e
}

// Update says how many attempts have begun, and what the vendor has reported for them all.
func (e *Effort) Update(attempts int, tokens Tokens) {
	if e != nil {
		e.mu.Lock()
		defer e.mu.Unlock()
		e.attempts, e.tokens = attempts, tokens
	}
}

// Retries returns the attempts after the first.
func (e *Effort) Retries() int {
	if e == nil {
		return 0
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	return max(e.attempts-1, 0)
}

// Tokens returns those of the call's response or, if it gave none, those reported on the way. They may be nil.
func (e *Effort) Tokens(response []byte) *Tokens {
	if response != nil || e == nil {
		return TokensOf(response)
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.tokens == (Tokens{}) {
		return nil
	}
	return new(e.tokens)
}
