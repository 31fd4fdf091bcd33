package ptc

import (
	"errors"

	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A host serves the tool calls of one evaluation. Unlike a manifest's kernel,
// which answers with envelopes, it gives plain values and raises errors.
type host struct {
	*guide
	env      *Env
	answers  *catalog.Answers // those of its session, or else own
	own      catalog.Answers
	quota    toolgate.Quota
	settings eval.Settings
	journal  *journal.Evaluation // nil unless the Env is Resumable
}

func (h *host) LastAnswer(tool string) string { return h.answers.Last("", tool) }

func (h *host) CallTool(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	call := &toolgate.Call{Thread: t, Quota: &h.quota, Tool: h.env.tools[name], Args: args}
	err := h.env.gate.Pass(call)
	f, ok := err.(*toolgate.Failure) //nolint:errorlint // the gate never wraps its own
	switch {
	case err == nil:
		h.answers.Note("", name, call.Result)
		return call.Result, nil
	case !ok:
		return call.Result, err
	case f.Kind == toolgate.LimitExceeded:
		return value.Nil, t.Trip(h.quotaSpent(name, t.ToolCalls))
	}
	e := h.reword(name, f)
	e.Builtin = "tool/" + name
	if f.Kind != toolgate.ProtocolError { // whose cause holds parts of the arguments
		e.Cause = f.Cause
	}
	return value.Nil, e
}

func (h *host) quotaSpent(name string, calls int) *fault.Error {
	if calls < h.quota.Calls {
		return fault.New(fault.ToolsExceeded, "the program called tool/%s more than %s", name, eval.Plural(h.quota.CallsPerName, "time"))
	}
	return fault.New(fault.ToolsExceeded, "the program made more than %s", eval.Plural(h.quota.Calls, "tool call"))
}

func (h *host) reword(name string, f *toolgate.Failure) *fault.Error {
	_, misfits := errors.AsType[*goval.DecodeError](f)
	switch _, panicked := errors.AsType[*eval.Panic](f); {
	case f.Reason == toolgate.ArgumentExceeded:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s are larger than %d bytes", name, h.quota.ArgumentBytes)
	case f.Violations != nil:
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%v", &f.Violations[0])
	case f.Kind == toolgate.ProtocolError && misfits:
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%s", argumentProblem(f.Cause))
	case f.Kind == toolgate.InvalidResult:
		return fault.New(fault.ToolError, "the answer of tool/%s does not fit its schema", name).WithDetail("%v", f.Cause)
	case f.Kind == toolgate.ProtocolError:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s have no JSON form", name).WithDetail("%v", f.Cause)
	case f.Reason == string(provider.InvalidRequest):
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%s", f.Details)
	case f.Kind == toolgate.ResultExceeded:
		return fault.New(fault.ToolError, "the answer of tool/%s is larger than %d bytes", name, h.quota.ResultBytes).WithHint("ask for less")
	case f.Reason == string(provider.InvalidResult):
		return fault.New(fault.ToolError, "the answer of tool/%s is not JSON", name).WithDetail("%v", f.Cause)
	case f.Declined():
		return fault.New(fault.ToolError, "the call of tool/%s was denied", name).WithDetail("%s", f.Details)
	case panicked:
		return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", value.Clip(f.Cause.Error(), 1024))
	}
	return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", f.Details)
}
