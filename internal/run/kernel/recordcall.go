package kernel

import (
	"context"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// recordCall is the link that writes a call's events. It spends none of the
// program's quota, so that a run ends the same way with and without it.
func recordCall(call *toolgate.Call, next toolgate.Gate) error {
	c, tool := callerOf(call.Thread), call.Tool
	if c.Recorder == nil || tool.Unrecorded {
		return next.Pass(call)
	}
	trace := c.Recorder.StartCall(c.place, record.Callee{Name: tool.Name, Alias: tool.Alias, Revision: tool.Revision, Reserved: tool.Served()})
	private := c.Recorder.Private() && !tool.Served()
	if private {
		turn := c.suspendTurn()
		defer func() { c.turn = turn }()
		sorted, _ := canon.Exact(call.JSON) // the gate has just written it
		trace.Input(sorted, turn)
		call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
			return proceed(provider.WithObserver(ctx, trace))
		})
	}
	err := next.Pass(call)
	if private {
		trace.Output(err == nil, call.Envelope(err))
	}
	var tokens *provider.Tokens
	if tool.Alias != "" {
		tokens = call.Effort.Tokens(call.Answer)
		trace.Finished(provider.FinishOf(call.Answer))
		trace.Retried(call.Effort.Retries())
	}
	trace.Stop(err == nil, tokens)
	return err
}

// stopIfUnrecorded is the link that keeps a call from going out when its start could not be recorded.
func stopIfUnrecorded(call *toolgate.Call, next toolgate.Gate) error {
	if err := callerOf(call.Thread).checkRecorder(call.Thread); err != nil {
		return err
	}
	return next.Pass(call)
}

// checkRecorder ends the evaluation if the record has failed: what cannot be recorded is not done.
func (r *run) checkRecorder(t *eval.Thread) error {
	if err := r.Recorder.Err(); err != nil {
		return t.Trip(fault.From(err))
	}
	return nil
}
