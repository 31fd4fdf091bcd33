package kernel

import (
	"errors"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// A caller is the eval.Host of one evaluation. It answers every call with an
// envelope, and remembers what the calls mean for the evaluation's outcome.
type caller struct {
	*run
	*environment
	Activity
	id          string
	trace       *record.Evaluation
	turn        record.Turn     // of the agent that is running; see suspendTurn
	answer      value.Value     // of the last call
	lastFailure string          // the last failed call or refused evaluation, in words that hold no run-time value
	sleeps      int             // that have ended
	lastFixture <-chan struct{} // is closed when the latest call of a fixture has ended

	part     *journal.Evaluation // nil if the run has no journal
	requests int                 // for the missions

	causes map[[3]string]diag.Cause // of the workflow's failed calls, by kind, reason and details
}

// Activity is what an evaluation did with its tools.
type Activity struct {
	Called bool // a call reached a provider
	Wrote  bool // one of those was not a read, so the program is not safe to repeat
	Denied bool // a provider failed in a way that no other program would escape
	// Refusal says how the last refused arguments broke their tool's schema, in the schema's words alone.
	Refusal string
}

// callerOf returns the caller whose evaluation runs on t.
func callerOf(t *eval.Thread) *caller { return t.Host.(*caller) }

// CallTool implements eval.Host.
func (c *caller) CallTool(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	tool := c.tool(name)
	if tool == nil {
		return value.Nil, fault.New(fault.UnknownTool, "tool/%s is not granted to %v", name, c.environment)
	}
	if late := c.overran(); late != nil && !tool.Served() {
		return value.Nil, t.Trip(late)
	}
	call := &toolgate.Call{Thread: t, Mission: string(c.place), Quota: c.quota(c.place), Tool: tool, Args: args}
	err := c.gate.Pass(call)
	v := call.Result
	switch f, failed := errors.AsType[*toolgate.Failure](err); {
	case failed && c.plain && !tool.Served():
		return value.Nil, call.Raise(c.note(name, f))
	case failed:
		v = c.note(name, f).Envelope(&t.Heap)
	case err != nil || tool.Unrecorded:
		return v, err
	case !tool.Served() && !c.plain: // a reserved tool makes its own envelope, if it has one
		v = ok(t, v)
	}
	if err := c.checkRecorder(t); err != nil {
		return value.Nil, err
	}
	c.answer = v
	return v, t.Err()
}

// ok returns the envelope of a call that gave v.
func ok(t *eval.Thread, v value.Value) value.Value {
	return toolgate.NewFields(&t.Heap).Set("value", v).Tag("status", "ok").Done()
}

func refusal(reason string) *toolgate.Failure {
	return &toolgate.Failure{Kind: toolgate.ProtocolError, Reason: reason}
}

// overLimit records that a limit refused a call, and returns the refusal.
func (c *caller) overLimit(reason string) *toolgate.Failure {
	c.Recorder.LimitExceeded(c.place, reason)
	return &toolgate.Failure{Kind: toolgate.LimitExceeded, Reason: reason}
}

// note takes account of a failed call, and returns the failure that the program is to see.
func (c *caller) note(name string, f *toolgate.Failure) *toolgate.Failure {
	if c.place == record.Workflow {
		c.lastFailure = c.describe(name, f)
		c.keepCause(name, f)
	}
	c.countRefusal(name, f)
	if f.Kind == toolgate.ProviderError {
		c.Denied = c.Denied || f.Reason == string(provider.Denied) ||
			f.Details == provider.MCPProtocolError || f.Details == provider.MCPNegotiationError
	}
	if f.Kind != toolgate.ProtocolError {
		return f
	}
	if f.Violations != nil {
		c.Refusal = refusalText(name, f)
	}
	if c.Recorder.Private() { // a refusal leaves no event
		c.Recorder.Note(c.place, c.turn, "refusal", refusalText(name, f))
	}
	c.mu.Lock()
	c.protocolErrors++
	c.mu.Unlock()
	if c.closed() {
		return c.overLimit(limits.ProtocolErrors.String())
	}
	return f
}
