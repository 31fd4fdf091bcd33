package kernel

import (
	"context"
	"errors"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// newGate returns the gate of all the run's calls: the kernel's links, and after them those of its Options.
func (r *run) newGate() toolgate.Gate {
	own := toolgate.Links{
		Admit:   []toolgate.Link{refuseIfClosed, route, account, noteAnswer},
		Record:  []toolgate.Link{countModel, recordCall},
		Outside: []toolgate.Link{stopIfUnrecorded, keepOrder, takeSlot},
	}
	if r.Journal != nil {
		own.Outside = []toolgate.Link{stopIfUnrecorded, passJournal, keepOrder, takeSlot}
	}
	if r.Script != nil {
		own.Outside = append(own.Outside, r.Script.Answer)
	}
	return toolgate.New(own, r.Links)
}

// refuseIfClosed keeps a run that has had too many calls refused from its providers.
func refuseIfClosed(call *toolgate.Call, next toolgate.Gate) error {
	c := callerOf(call.Thread)
	if !call.Tool.Served() && c.closed() {
		return c.overLimit(runClosed)
	}
	return next.Pass(call)
}

// account notes what a call to a provider, even a refused one, means for its evaluation.
func account(call *toolgate.Call, next toolgate.Gate) error {
	err := next.Pass(call)
	if call.Tool.Served() {
		return err
	}
	c := callerOf(call.Thread)
	if c.place != record.Workflow {
		c.Wording.Heard(call.Thread.Context(), call.Mission, call.Result)
	}
	switch f, failed := errors.AsType[*toolgate.Failure](err); {
	case failed && f.Declined() && !f.Indeterminate: // it reached no tool
	case !failed || !f.Refused():
		c.Called = true
		c.Wrote = c.Wrote || call.Tool.Effect != provider.Read
	case f.Reason == toolgate.CapabilityQuota:
		c.Recorder.LimitExceeded(c.place, f.Reason)
	}
	return err
}

// keepOrder makes the calls of fixtures in the program's order, since identical ones get their responses in turn.
func keepOrder(call *toolgate.Call, next toolgate.Gate) error {
	if !call.Tool.Replayed {
		return next.Pass(call)
	}
	c := callerOf(call.Thread)
	before := c.lastFixture
	mine, done := context.WithCancel(context.Background())
	defer done() // in case the step never runs
	c.lastFixture = mine.Done()
	call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
		defer done()
		if before != nil {
			select {
			case <-before:
			case <-ctx.Done():
			}
		}
		return proceed(ctx)
	})
	return next.Pass(call)
}

// takeSlot bounds the calls under way at once. The others wait.
func takeSlot(call *toolgate.Call, next toolgate.Gate) error {
	slots := callerOf(call.Thread).slots
	call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
		select {
		case slots <- struct{}{}:
			defer func() { <-slots }()
			return proceed(ctx)
		case <-ctx.Done():
			return ctx.Err()
		}
	})
	return next.Pass(call)
}
