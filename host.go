package ptc

import (
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/toolgate"
)

// A host serves the tool calls of one evaluation. Unlike a manifest's kernel,
// which answers with envelopes, it gives plain values and raises errors.
type host struct {
	env      *Env
	quota    toolgate.Quota
	settings eval.Settings
	journal  *journal.Evaluation // nil unless the Env is Resumable
}

func (h *host) Grants(name string) bool { return h.env.tools[name] != nil }

func (h *host) ToolNames() []string { return slices.Sorted(maps.Keys(h.env.tools)) }

func (h *host) CallTool(t *eval.Thread, name string, args value.Value) (value.Value, error) {
	call := &toolgate.Call{Thread: t, Quota: &h.quota, Tool: h.env.tools[name], Args: args}
	err := h.env.gate.Pass(call)
	if f, ok := err.(*toolgate.Failure); ok { //nolint:errorlint // the gate never wraps its own
		return value.Nil, call.Raise(f)
	}
	return call.Result, err
}
