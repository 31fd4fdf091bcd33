package replay

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/ptc/ptc/internal/canon"
	"github.com/ptc/ptc/internal/dispatch"
	"github.com/ptc/ptc/internal/provider"
)

// ToolRequest returns what is hashed for the call of a tool.
func ToolRequest(name string, arguments []byte) []byte {
	return canon.Object(canon.Raw("arguments", arguments), canon.Text("tool", name))
}

// OpenTools is Open for tools, whose responses are envelopes. A nil f answers no call.
func (f *Fixtures) OpenTools(tools []provider.Capability) provider.Provider {
	if f == nil {
		f = &Fixtures{sum: canon.Sum(nil)}
	}
	return &toolPlayer{player{fixtures: f, served: map[string]int{}}, tools}
}

type toolPlayer struct {
	player
	tools []provider.Capability
}

func (p *toolPlayer) ForRun() provider.Provider { return p.fixtures.OpenTools(p.tools) }

func (p *toolPlayer) Acquisition() json.RawMessage {
	f := p.fixtures
	return fmt.Appendf(nil, `{"entry_count":%d,"fixture_set_hash":"sha256:%s","format_version":%d,"response_count":%d,"source":"tool_replay"}`,
		len(f.entries), f.sum, formatVersion, f.responses)
}

func (p *toolPlayer) Capabilities() []provider.Capability {
	tools := make([]provider.Capability, len(p.tools))
	for i, tool := range p.tools {
		tools[i] = tool
		tools[i].Announce = func(ctx context.Context, args json.RawMessage) { p.announce(ctx, tool.Name, args) }
		tools[i].Call = func(_ context.Context, args json.RawMessage) (json.RawMessage, error) { return p.call(tool.Name, args) }
	}
	return tools
}

func (p *toolPlayer) call(name string, args []byte) ([]byte, error) {
	hash, err := Hash(ToolRequest(name, args))
	if err != nil {
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the arguments are not JSON", NotSent: true}
	}
	envelope, miss := p.take(hash)
	if miss != nil {
		miss.NotSent = true
		return nil, miss
	}
	switch answer, f := dispatch.ReadEnvelope([]byte(envelope)); {
	case f == nil:
		return answer, nil
	case f.Kind == dispatch.ProviderError:
		return nil, &provider.Error{Reason: provider.Reason(f.Reason), Details: f.Details, Retryable: f.Retryable, NotSent: !f.Indeterminate, Final: true}
	}
	return nil, &provider.Error{Reason: provider.InvalidResult, Details: "the fixture has neither a value nor the kind provider_error", NotSent: true}
}
