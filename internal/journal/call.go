package journal

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A call is what is known of one, from all attempts. The journal's lock guards it.
type call struct {
	of        *Evaluation
	number    int
	order     int // among the stored calls of all evaluations
	tool      string
	arguments []byte // nil if there is a digest, until the call is asked for
	digest    string

	reply      *record // of an earlier attempt, or of a decision
	wasSent    bool    // with no reply, it may have been done
	wasHeld    bool    // at some pause
	isApproved bool    // and has not been sent since
	decisions  []string

	isWrite    bool
	isHeld     bool // it waits for a decision
	isInFlight bool
}

// maxKeptArguments bounds those of a read. A request to a model repeats the whole conversation.
const maxKeptArguments = 512

// Pass is the first Outside link of the evaluation's gate. It tells say, which may be nil, of each pause and decision about the call.
func (e *Evaluation) Pass(gc *toolgate.Call, next toolgate.Gate, say func(kind, text string)) error {
	t, j := gc.Thread, e.j
	c, err := e.ask(t, gc.Tool.Name, gc.JSON, gc.Tool.Effect != provider.Read)
	if err != nil {
		return err
	}
	defer c.leave()
	c.tell(say)
	switch {
	case c.reply != nil:
		return c.replay(gc)
	case e.interruption != nil:
		return c.interruptAgain(t)
	case c.isHeld:
		if err := t.Await(nil); err != nil {
			return err
		}
	default:
		limit := gc.Quota.ResultBytes
		gc.Around(c.fly)
		gc.Intercept(func(ctx context.Context, send func(context.Context) (toolgate.Answer, error)) (toolgate.Answer, error) {
			return c.send(ctx, send, limit)
		})
		if err := next.Pass(gc); !errors.Is(err, toolgate.ErrSuspend) {
			return j.unlessStopped(t, err)
		}
	}
	if say != nil && !c.wasHeld {
		say("pause", c.pauseText())
	}
	return j.suspend(t)
}

// HasNextAnswer reports whether an earlier attempt has had its tool's answer to the evaluation's next call.
func (e *Evaluation) HasNextAnswer() bool {
	return e.asked < e.stored && e.calls[e.asked].reply != nil && e.calls[e.asked].reply.Type == answerRecord
}

// Sleep serves Thread/sleep. One that an earlier attempt has finished takes no time.
func (e *Evaluation) Sleep(t *eval.Thread, d time.Duration) error {
	if e == nil {
		return t.Wait(d)
	}
	c, err := e.ask(t, "Thread/sleep", strconv.AppendInt(nil, d.Milliseconds(), 10), false)
	if err != nil {
		return err
	}
	defer c.leave()
	switch {
	case c.reply != nil:
		return t.Await(nil)
	case e.interruption != nil:
		return c.interruptAgain(t)
	}
	c.land() // a pause does not wait for it
	sleep := func(ctx context.Context) (toolgate.Answer, error) {
		select {
		case <-time.After(d):
			return toolgate.Answer{JSON: []byte("null")}, nil
		case <-ctx.Done():
			return toolgate.Answer{}, ctx.Err()
		}
	}
	return e.j.unlessStopped(t, t.Await(func(ctx context.Context) {
		_ = c.fly(ctx, func(ctx context.Context) error { // a failure has ended the evaluation or the run
			_, err := c.send(ctx, sleep, MaxBytes)
			return err
		})
	}))
}

// ask returns the evaluation's next call, which must be the one that the journal holds, if it holds one.
func (e *Evaluation) ask(t *eval.Thread, tool string, arguments []byte, isWrite bool) (*call, error) {
	j := e.j
	digest := ""
	if !isWrite && len(arguments) > maxKeptArguments {
		digest = canon.Sum(arguments)
	}
	j.mu.Lock()
	c := e.next(tool, arguments, digest)
	if c != nil {
		c.arguments, c.isWrite = arguments, isWrite
		c.start()
	}
	isStopping := j.isStopping
	j.mu.Unlock()
	switch {
	case c != nil:
		return c, nil
	case isStopping:
		return nil, j.suspend(t)
	}
	return nil, t.Trip(errInterrupted())
}

// next returns nil if there is to be no such call.
func (e *Evaluation) next(tool string, arguments []byte, digest string) *call {
	j := e.j
	if j.end != nil && e.interruption == nil && !e.HasNextAnswer() { // this time, its time has lasted longer
		j.halt(fault.New(fault.Diverged, "the run has ended"))
	}
	if j.isStopping {
		return nil
	}
	if e.asked < e.stored {
		c := e.calls[e.asked]
		if !c.is(tool, arguments, digest) {
			j.halt(c.differs(tool, arguments))
			return nil
		}
		e.asked++
		j.lower(&j.unmatched)
		return c
	}
	if e.interruption != nil {
		return nil
	}
	e.asked++
	r := &record{Type: callRecord, Evaluation: e.id, Call: e.asked, Tool: tool, Digest: digest}
	if digest == "" {
		r.Arguments = arguments
	}
	j.add(r)
	return &call{of: e, number: e.asked, tool: tool}
}

func (c *call) is(tool string, arguments []byte, digest string) bool {
	switch {
	case tool != c.tool:
		return false
	case c.digest == "":
		return bytes.Equal(arguments, c.arguments)
	case digest == "": // its server no longer calls it a read
		return c.digest == canon.Sum(arguments)
	}
	return c.digest == digest
}

// start decides what becomes of a call that has been asked for.
func (c *call) start() {
	j := c.of.j
	j.active = append(j.active, c)
	switch {
	case c.reply != nil || c.of.interruption != nil:
	case !c.isApproved && (c.wasSent || c.wasHeld || c.isWrite && j.asks(c.tool)):
		c.isHeld = true
	default:
		c.isInFlight = true
		j.inFlight++
	}
}

func (j *Journal) asks(tool string) bool {
	return j.AskBeforeWrites && (j.Spares == nil || !j.Spares(tool))
}

// land says that a pause need no longer wait for c.
func (c *call) land() {
	j := c.of.j
	j.mu.Lock()
	defer j.mu.Unlock()
	if c.isInFlight {
		c.isInFlight = false
		j.lower(&j.inFlight)
	}
}

// leave says that no worker waits for c any more.
func (c *call) leave() {
	c.land()
	j := c.of.j
	j.mu.Lock()
	defer j.mu.Unlock()
	i := slices.Index(j.active, c)
	j.active = slices.Delete(j.active, i, i+1)
	c.of.hurryIfDone()
}

// interruptAgain ends an evaluation at the call that it was waiting for when it was interrupted.
func (c *call) interruptAgain(t *eval.Thread) error {
	if err := t.Await(nil); err != nil {
		return err
	}
	return t.Trip(errInterrupted())
}

// fly is the outermost step of a call that goes out. It waits until the run has caught up with the journal.
func (c *call) fly(ctx context.Context, proceed func(context.Context) error) error {
	defer c.land()
	j := c.of.j
	j.mu.Lock()
	j.await(ctx, &j.unmatched)
	isClear := j.unmatched == 0 && j.stop == nil
	j.mu.Unlock()
	if !isClear {
		return errNotSent
	}
	c.count(1)
	defer c.count(-1)
	return proceed(ctx)
}

var errNotSent = &provider.Error{Reason: provider.Unavailable, Details: "the journal has stopped the run", NotSent: true}

func (c *call) count(calls int) {
	e := c.of
	e.j.mu.Lock()
	defer e.j.mu.Unlock()
	e.waited.change(calls)
	e.j.waited.change(calls)
}

// unlessStopped returns err, unless the run must not go on.
func (j *Journal) unlessStopped(t *eval.Thread, err error) error {
	if why := j.Stopped(); why != nil {
		return t.Trip(why)
	}
	return err
}
