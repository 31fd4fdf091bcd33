package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/provider"
)

const (
	maxFailures    = 3 // of one call. A 429 that names a wait is not one.
	firstBackoff   = 500 * time.Millisecond
	longestBackoff = 8 * time.Second
	longestPause   = time.Minute // so that one wild header cannot close an alias for good
	maxNoted       = 1000        // attempts in a record
)

type onceKey struct{}

// WithoutRetries returns a context whose calls fail at the first outage.
func WithoutRetries(ctx context.Context) context.Context {
	return context.WithValue(ctx, onceKey{}, true)
}

// complete makes attempts until one succeeds or none can. It notes in wire how far the last got.
func (c *Client) complete(ctx context.Context, req *request, params Params, wire *provider.ModelExchange) (*response, error) {
	spellings := []quirks{quirks(c.quirks.Load())} // those tried; the last is in use
	l, err := c.write(req, params, spellings[0])
	if err != nil {
		return nil, err
	}
	if wire.Held, err = c.pause.wait(ctx, 0, 0, nil); err != nil {
		return nil, err
	}
	var spent provider.Tokens
	effort := provider.EffortFrom(ctx)
	for n, failures := 1, 0; ; n++ {
		effort.Update(n, spent)
		a := c.attempt(ctx, l)
		spent.Add(a.Tokens)
		effort.Update(n, spent)
		wire.Request, wire.Status, wire.Response = l.body, a.status, a.body
		wire.Attempts = append(wire.Attempts[:min(n, maxNoted)-1], provider.ModelAttempt{Status: a.status})

		q := spellings[len(spellings)-1]
		switch {
		case a.err == nil:
			if q != spellings[0] {
				c.quirks.Store(uint32(q)) // only now is the lesson known to be right
			}
			a.Tokens, wire.FinishReason = spent, a.stopped
			a.noteSetting(req)
			return &a.response, nil
		case ctx.Err() != nil:
			return nil, ctx.Err()
		}
		if q = q.taught(a.status, a.body); !slices.Contains(spellings, q) {
			if other, err := c.write(req, params, q); err == nil && !bytes.Equal(other.body, l.body) {
				l, spellings = other, append(spellings, q)
				continue
			}
		}
		if !a.again || ctx.Value(onceKey{}) != nil {
			return nil, a.err
		}
		limited := a.status == http.StatusTooManyRequests
		if !limited || !a.named {
			failures++
		}
		if !a.named {
			a.wait = min(firstBackoff<<min(n-len(spellings), 8), longestBackoff)
		}
		if limited || a.named {
			c.pause.extend(a.wait)
		}
		if failures == maxFailures {
			return nil, a.err
		}
		own := max(a.wait, min(time.Duration(n)*2*time.Millisecond, time.Second)) // a server that keeps naming 0 gets no flood
		if wire.Attempts[len(wire.Attempts)-1].Wait, err = c.pause.wait(ctx, own, n, a.err); err != nil {
			return nil, err
		}
	}
}

// namedWait returns the wait that a reply's headers ask for, if they do.
func namedWait(h http.Header, now time.Time) (time.Duration, bool) {
	const longest = 365 * 24 * time.Hour
	number := func(name string, unit time.Duration) (time.Duration, bool) {
		n, err := strconv.ParseFloat(h.Get(name), 64)
		if err != nil || !(n >= 0) {
			return 0, false
		}
		return time.Duration(min(n*float64(unit), float64(longest))), true
	}
	if wait, ok := number("Retry-After-Ms", time.Millisecond); ok {
		return wait, true
	}
	if wait, ok := number("Retry-After", time.Second); ok {
		return wait, true
	}
	date, err := http.ParseTime(h.Get("Retry-After"))
	if err != nil {
		return 0, false
	}
	if theirs, err := http.ParseTime(h.Get("Date")); err == nil && now.Sub(theirs).Abs() > 2*time.Second {
		now = theirs // the clocks disagree
	}
	return min(max(date.Sub(now), 0), longest), true
}

// A pause is the time before which no call of a client is sent.
type pause struct {
	mu    sync.Mutex
	until time.Time
}

func (p *pause) extend(wait time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(min(wait, longestPause)); until.After(p.until) {
		p.until = until
	}
}

func (p *pause) left() time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return time.Until(p.until)
}

// wait sleeps for own, and then until the pause is over. It returns how long that took. The caller
// has made so many attempts, of which the last failed with cause. If ctx's deadline would pass, it fails at once.
func (p *pause) wait(ctx context.Context, own time.Duration, attempts int, cause error) (waited time.Duration, err error) {
	began := time.Now()
	for wait := max(own, p.left()); wait > 0; wait = p.left() {
		// Jitter is up to a tenth. It shrinks with each attempt, so those who have waited longest tend to go first.
		jitter := rand.N(wait/10/time.Duration(attempts+1) + 1)
		if deadline, ok := ctx.Deadline(); ok {
			spare := time.Until(deadline) - wait
			if spare <= 0 {
				return waited, noTime(wait, attempts, cause)
			}
			jitter = min(jitter, spare/2)
		}
		select {
		case <-time.After(wait + jitter):
			waited = time.Since(began)
		case <-ctx.Done():
			return time.Since(began), ctx.Err()
		}
	}
	return waited, nil
}

func noTime(wait time.Duration, attempts int, cause error) error {
	failure := provider.Error{Reason: provider.Unavailable, Details: "the server asked for a pause", Retryable: true, NotSent: attempts == 0}
	if e, ok := errors.AsType[*provider.Error](cause); ok {
		failure = *e
	}
	unit := time.Second
	if wait < 2*time.Second {
		unit = time.Millisecond
	}
	failure.Details += fmt.Sprintf("; a wait of %s s would pass the time limit", strconv.FormatFloat(float64(wait.Round(unit).Milliseconds())/1000, 'f', -1, 64))
	return &failure
}
