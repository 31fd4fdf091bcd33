package kernel

import (
	"errors"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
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
	turn        record.Turn // of the agent that is running; see suspendTurn
	answer      value.Value // of the last call
	lastFailure string      // the last failed call or refused evaluation, in words that hold no run-time value
}

// Activity is what an evaluation did with its tools.
type Activity struct {
	Called bool // a call reached a provider
	Wrote  bool // one of those was not a read, so the program is not safe to repeat
	Denied bool // a provider failed in a way that no other program would escape
	// Refusal says how the last refused arguments broke their tool's schema, in the schema's words alone.
	Refusal string
}

// CallTool implements eval.Host.
func (c *caller) CallTool(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	var v value.Value
	var err error
	switch tool, isReserved := reserved[name]; {
	case !c.Grants(name):
		return value.Nil, fault.New(fault.UnknownTool, "tool/%s is not granted to %v", name, c.environment)
	case name == noteTool:
		return value.Nil, c.agentNote(t, args)
	case isReserved:
		call := c.Recorder.StartCall(c.place, record.Callee{Name: name, Reserved: true})
		v, err = tool.serve(c, t, args)
		call.Stop(err == nil, nil)
	default:
		if v, err = c.callProvider(t, name, args); err == nil {
			v = ok(t, v)
		}
	}
	if f, failed := errors.AsType[*toolgate.Failure](err); failed {
		v, err = c.note(name, f).Envelope(&t.Heap), nil
	}
	if broken := c.Recorder.Err(); broken != nil && err == nil {
		err = t.Trip(fault.From(broken)) // what cannot be recorded is not done
	}
	if err != nil {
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

func (c *caller) callProvider(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	if c.closed() {
		return value.Nil, c.overLimit(runClosed)
	}
	tool, gate := c.tools[name], &c.missionGate
	if c.place == record.Workflow {
		gate = &c.workflowGate
	}
	if name == provider.ModelRequest {
		var err error
		if tool, args, err = c.route(t, args); err != nil {
			return value.Nil, err
		}
	}
	turn, began := c.suspendTurn(), time.Now()
	v, err := gate.Call(t, c.place, turn, tool, args)
	c.turn = turn
	c.Tally.call(tool, args, err, began)
	if c.place != record.Workflow {
		c.Wording.Heard(t.Context(), string(c.place), v)
	}
	if f, failed := errors.AsType[*toolgate.Failure](err); !failed || !f.Refused() {
		c.Called, c.Wrote = true, c.Wrote || tool.Effect != provider.Read
	}
	return v, err
}

// route picks the model that a request names, and takes the name out of the request.
func (env *environment) route(t *eval.Thread, request value.Value) (*toolgate.Tool, value.Value, error) {
	key := value.FrozenString("model")
	alias, named := t.Lookup(request, key)
	if byKeyword, has := t.Lookup(request, key.As(value.KindKeyword)); has {
		if named {
			return nil, request, refusal(toolgate.AmbiguousArguments)
		}
		key, alias, named = key.As(value.KindKeyword), byKeyword, true
	}
	switch {
	case !named && len(env.models) == 1:
		return env.tools[provider.ModelRequest], request, nil
	case !named && env.fallback != nil:
		return env.fallback, request, nil
	case !named:
		return nil, request, refusal("model_alias_required")
	case !alias.IsName():
		return nil, request, refusal("invalid_model_alias")
	case env.models[alias.Text()] == nil:
		return nil, request, refusal("unknown_model_alias")
	}
	return env.models[alias.Text()], t.Dissoc(request, key), nil
}

// note takes account of a failed call, and returns the failure that the program is to see.
func (c *caller) note(name string, f *toolgate.Failure) *toolgate.Failure {
	if c.place == record.Workflow {
		c.lastFailure = c.describe(name, f)
	}
	if f.Kind == toolgate.ProviderError {
		c.Denied = c.Denied || f.Reason == string(provider.Denied) ||
			f.Details == "mcp_protocol_error" || f.Details == "mcp_capability_negotiation_error"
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
