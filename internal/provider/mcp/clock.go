package mcp

import (
	"context"
	"sync"
	"time"
)

// A clock is the timeout of one call. The time that a person takes to answer is not the server's, so it can be paused.
type clock struct {
	timeout time.Duration
	timer   *time.Timer
	cancel  context.CancelCauseFunc

	mu     sync.Mutex
	pauses int
}

// startClock returns a context whose cause is DeadlineExceeded once the time is up.
func startClock(ctx context.Context, timeout time.Duration) (context.Context, *clock) {
	ctx, cancel := context.WithCancelCause(ctx)
	return ctx, &clock{timeout: timeout, cancel: cancel, timer: time.AfterFunc(timeout, func() { cancel(context.DeadlineExceeded) })}
}

// pause returns what starts the clock anew.
func (c *clock) pause() (resume func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.pauses++
	c.timer.Stop()
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.pauses--
		if c.pauses == 0 {
			c.timer.Reset(c.timeout)
		}
	}
}

func (c *clock) stop() {
	c.timer.Stop()
	c.cancel(nil)
}
