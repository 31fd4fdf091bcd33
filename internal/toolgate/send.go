package toolgate

import (
	"context"
	"errors"
	"math"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/provider"
)

// send calls the tool on a goroutine of its own, and waits for it or for the end of the evaluation.
func send(c *Call, _ Gate) error {
	e := &errand{tool: c.Tool, quota: c.Quota, args: c.JSON, steps: c.steps}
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
	return e.err
}

// A Step is the part of a link that may block. It runs on the tool's goroutine, which may
// outlive the evaluation, so it must not touch the Call. Its error counts as the tool's.
type Step func(ctx context.Context, proceed func(context.Context) error) error

// Around puts a step around the calling of the tool, inside those of earlier links.
func (c *Call) Around(step Step) { c.steps = append(c.steps, step) }

// An errand is all that the tool's goroutine sees of a call.
type errand struct {
	tool  *Tool
	quota *Quota
	args  []byte
	steps []Step // those yet to begin

	answer []byte
	err    error
}

func (e *errand) run(ctx context.Context) {
	if err := e.proceed(context.WithValue(ctx, quotaKey{}, e.quota)); err != nil {
		e.err = failureOf(err, ctx.Err() != nil)
	}
}

func (e *errand) proceed(ctx context.Context) (err error) {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(e.steps) == 0 {
		e.answer, err = e.tool.Call(ctx, e.args)
		return err
	}
	step := e.steps[0]
	e.steps = e.steps[1:]
	return step(ctx, e.proceed)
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
