package toolgate

import (
	"context"
	"errors"
	"math"

	"github.com/ptc/ptc/internal/core/eval"
)

// send calls the tool on a goroutine of its own, and waits for it or for the end of the evaluation.
func send(c *Call, _ Gate) error {
	e := &errand{tool: c.Tool, quota: c.Quota, args: c.JSON, steps: c.steps, work: c.work, interceptors: c.interceptors}
	err := c.Thread.Await(e.run)
	if crash, ok := errors.AsType[*eval.Panic](err); ok {
		return failureOf(crash, false)
	}
	if err == nil && e.err != nil {
		err = c.Thread.Poll() // a tool that gave up at the deadline must not let the program go on
	}
	if err != nil {
		return err
	}
	c.take(e.answer)
	return e.err
}

// Replay ends the call with what its tool once gave, in the place of passing it on. Other tasks get their turn, as they did then.
func (c *Call) Replay(answer Answer, failure error) error {
	if err := c.Thread.Await(nil); err != nil {
		return err
	}
	if failure != nil {
		return failureOf(failure, false)
	}
	c.take(answer)
	return nil
}

func (c *Call) take(answer Answer) { c.Answer, c.typed = answer.JSON, answer.Typed }

// A Step is the part of a link that may block. It runs on the tool's goroutine, which may
// outlive the evaluation, so it must not touch the Call. Its error counts as the tool's.
type Step func(ctx context.Context, proceed func(context.Context) error) error

// Around puts a step around the calling of the tool, inside those of earlier links.
func (c *Call) Around(step Step) { c.steps = append(c.steps, step) }

// An Interceptor is a Step that sees the answer, and may give another.
type Interceptor func(ctx context.Context, call func(context.Context) (Answer, error)) (Answer, error)

// Intercept puts one inside all steps, and inside the interceptors of earlier links.
func (c *Call) Intercept(i Interceptor) { c.interceptors = append(c.interceptors, i) }

// An errand is all that the tool's goroutine sees of a call.
type errand struct {
	tool         *Tool
	quota        *Quota
	args         []byte
	steps        []Step // those yet to begin
	work         Work
	interceptors []Interceptor

	answer Answer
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
	if len(e.steps) == 0 {
		e.answer, err = e.call(ctx, e.interceptors)
		return err
	}
	step := e.steps[0]
	e.steps = e.steps[1:]
	return step(ctx, e.proceed)
}

func (e *errand) call(ctx context.Context, through []Interceptor) (Answer, error) {
	switch {
	case len(through) > 0:
		return through[0](ctx, func(ctx context.Context) (Answer, error) { return e.call(ctx, through[1:]) })
	case e.work != nil:
		return e.work(ctx, e.quota.ResultBytes)
	}
	json, err := e.tool.Call(context.WithValue(ctx, quotaKey{}, e.quota), e.args)
	return Answer{JSON: json}, err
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

// ErrSuspend is for a tool to return, in place of doing anything, when the call needs a decision.
var ErrSuspend = errors.New("the call waits for a decision")
