package ptc

import (
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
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
	if err == nil {
		h.answers.Note("", name, call.Result)
	}
	if f, ok := err.(*toolgate.Failure); ok { //nolint:errorlint // the gate never wraps its own
		return value.Nil, call.Raise(f)
	}
	return call.Result, err
}
