// Package replay answers calls from a file of fixtures: the sources
// llm_replay and tool_replay.
//
// A file is loaded once and never changes. Each run takes its own Provider from
// it, which serves every response once:
//
//	fixtures, err := replay.Load(cfg) // the local preflight, and all that doctor checks
//	p := fixtures.Open(maxResultBytes) // for each run
package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"

	"github.com/ptc/ptc/internal/canon"
	"github.com/ptc/ptc/internal/provider"
)

// Hash returns the request_hash of a request that has had its keys rewritten
// and its "model" removed: "sha256:" and the hex digest of its canonical JSON.
func Hash(request []byte) (string, error) {
	text, err := canon.JSON(request)
	if err != nil {
		return "", err
	}
	return "sha256:" + canon.Sum(text), nil
}

// Open returns a provider for one run, with no response yet served. A response
// longer than maxResultBytes, the ceiling as the run narrows it, fails its call.
func (f *Fixtures) Open(maxResultBytes int) provider.Provider {
	return &player{fixtures: f, maxResultBytes: maxResultBytes, served: map[string]int{}}
}

type player struct {
	fixtures       *Fixtures
	maxResultBytes int

	mu     sync.Mutex
	served map[string]int // by request hash
}

func (p *player) ForRun() provider.Provider { return p.fixtures.Open(p.maxResultBytes) }

func (p *player) Capabilities() []provider.Capability {
	return []provider.Capability{provider.ModelCapability(p.call)}
}

func (p *player) Acquisition() json.RawMessage {
	f := p.fixtures
	return fmt.Appendf(nil, `{"entry_count":%d,"fixture_set_hash":"sha256:%s","format_version":%d,`+
		`"max_result_bytes":%d,"response_count":%d,"source":"llm_replay"}`,
		len(f.entries), f.sum, formatVersion, p.maxResultBytes, f.responses)
}

func (p *player) Close(context.Context) error { return nil }

func (p *player) call(ctx context.Context, request json.RawMessage) (json.RawMessage, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	hash, err := Hash(request)
	if err != nil {
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the request is not JSON", NotSent: true}
	}
	if o := provider.ObserverFrom(ctx); o != nil {
		o.ObserveModel(provider.ModelExchange{RequestHash: hash})
	}
	response, miss := p.take(hash)
	switch {
	case miss != nil:
		return nil, miss
	case len(response) > p.maxResultBytes:
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the response is over max_result_bytes"}
	case !soundTokens(response):
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the response's tokens are not token counts"}
	}
	return json.RawMessage(response), nil
}

// take returns the next response to a request.
func (p *player) take(hash string) (string, *provider.Error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	responses, n := p.fixtures.entries[hash], p.served[hash]
	switch {
	case responses == nil:
		return "", &provider.Error{Reason: provider.NotFound, Details: "no fixture has request_hash " + hash}
	case n == len(responses):
		return "", &provider.Error{Reason: provider.NotFound, Details: "the fixture is used up for request_hash " + hash}
	}
	p.served[hash]++
	return responses[n], nil
}
