package toolgate

import (
	"bytes"
	"context"
	"errors"
	"math"
	"sync/atomic"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/provider"
)

// send calls the tool on a goroutine of its own, and waits for it or for the end of the evaluation.
func send(c *Call, _ Gate) error {
	e := &errand{tool: c.Tool, quota: c.Quota, args: c.JSON, steps: c.steps, work: c.work, intercept: c.intercept}
	err := c.Thread.Await(e.run)
	if crash, ok := errors.AsType[*eval.Panic](err); ok {
		return &Failure{Kind: ProviderError, Reason: string(provider.Exception), Cause: crash}
	}
	if err == nil && e.err != nil {
		err = c.Thread.Poll() // a tool that gave up at the deadline must not let the program go on
	}
	if err != nil {
		return err
	}
	c.Answer = e.answer
	if typed := e.typed.Load(); typed != nil && bytes.Equal(typed.JSON, e.answer) {
		c.typed = typed
	}
	return e.err
}

// A Step is the part of a link that may block. It runs on the tool's goroutine, which may
// outlive the evaluation, so it must not touch the Call. Its error counts as the tool's.
type Step func(ctx context.Context, proceed func(context.Context) error) error

// Around puts a step around the calling of the tool, inside those of earlier links.
func (c *Call) Around(step Step) { c.steps = append(c.steps, step) }

// An Interceptor is a Step that sees the answer, and may give another.
type Interceptor func(ctx context.Context, call func(context.Context) ([]byte, error)) ([]byte, error)

// Intercept puts one inside all steps.
func (c *Call) Intercept(i Interceptor) { c.intercept = i }

// An errand is all that the tool's goroutine sees of a call.
type errand struct {
	tool      *Tool
	quota     *Quota
	args      []byte
	steps     []Step // those yet to begin
	work      Work
	intercept Interceptor

	answer []byte
	typed  atomic.Pointer[Answer] // an interceptor may call from any goroutine
	err    error
}

func (e *errand) run(ctx context.Context) {
	if err := e.proceed(ctx); err != nil {
		e.err = failureOf(err, ctx.Err() != nil)
	}
}

func (e *errand) proceed(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	switch {
	case len(e.steps) > 0:
	case e.intercept != nil:
		e.answer, err = e.intercept(ctx, e.call)
		return err
	default:
		e.answer, err = e.call(ctx)
		return err
	}
	step := e.steps[0]
	e.steps = e.steps[1:]
	return step(ctx, e.proceed)
}

func (e *errand) call(ctx context.Context) ([]byte, error) {
	if e.work == nil {
		return e.tool.Call(context.WithValue(ctx, quotaKey{}, e.quota), e.args)
	}
	answer, err := e.work(ctx, e.quota.ResultBytes)
	if err != nil {
		return nil, err
	}
	e.typed.Store(answer)
	return answer.JSON, nil
}

type quotaKey struct{}

// ResultLimit returns the most bytes that the gate will accept from the call with this context.
func ResultLimit(ctx context.Context) int64 {
	if q, ok := ctx.Value(quotaKey{}).(*Quota); ok {
		return q.ResultBytes
	}
	return math.MaxInt64
}

// ErrOversized is for a tool to return in place of an answer over its ResultLimit.
var ErrOversized = errors.New("the answer is too large")
