package ptc

import (
	"errors"
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// A host serves the tool calls of one evaluation. Unlike a manifest's kernel,
// which answers with envelopes, it gives plain values and raises errors.
type host struct {
	toolbox toolbox
	gate    toolgate.Gate
}

func (h *host) Grants(name string) bool { return h.toolbox[name] != nil }

func (h *host) ToolNames() []string { return slices.Sorted(maps.Keys(h.toolbox)) }

func (h *host) CallTool(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	v, err := h.gate.Call(t, record.Workflow, record.Turn{}, h.toolbox[name], args)
	f, ok := err.(*toolgate.Failure) //nolint:errorlint // the gate never wraps its own
	switch {
	case !ok:
		return v, err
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
	if calls < h.gate.Calls {
		return fault.New(fault.ToolsExceeded, "the program called tool/%s more than %s", name, eval.Plural(h.gate.CallsPerName, "time"))
	}
	return fault.New(fault.ToolsExceeded, "the program made more than %s", eval.Plural(h.gate.Calls, "tool call"))
}

func (h *host) reword(name string, f *toolgate.Failure) *fault.Error {
	switch _, panicked := errors.AsType[*eval.Panic](f); {
	case f.Reason == toolgate.ArgumentExceeded:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s are larger than %d bytes", name, h.gate.ArgumentBytes)
	case f.Kind == toolgate.ProtocolError:
		return fault.New(fault.InvalidToolArgs, "the arguments of tool/%s have no JSON form", name).WithDetail("%v", f.Cause)
	case f.Reason == string(provider.InvalidRequest):
		return fault.New(fault.InvalidToolArgs, "tool/%s refused its arguments", name).WithDetail("%s", f.Details)
	case f.Kind == toolgate.ResultExceeded:
		return fault.New(fault.ToolError, "the answer of tool/%s is larger than %d bytes", name, h.gate.ResultBytes).WithHint("ask for less")
	case f.Reason == string(provider.InvalidResult):
		return fault.New(fault.ToolError, "the answer of tool/%s is not JSON", name).WithDetail("%v", f.Cause)
	case panicked:
		return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", value.Clip(f.Cause.Error(), 1024))
	}
	return fault.New(fault.ToolError, "tool/%s failed", name).WithDetail("%s", f.Details)
}
