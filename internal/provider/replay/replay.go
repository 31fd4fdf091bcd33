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
	"github.com/ptc/ptc/internal/version"
	"github.com/ptc/ptc/internal/wording"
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

// Key returns the request_hash by which the fixture of a run's request is found. It is Hash,
// unless the request holds wording of ours, which then counts only by what it means.
func Key(ctx context.Context, request []byte) (string, error) {
	if unworded := wording.From(ctx).Unworded(request); unworded != nil {
		request = unworded
	}
	return Hash(request)
}

func hashes(ctx context.Context, request []byte) (key, exact string, err error) {
	if exact, err = Hash(request); err == nil {
		key, err = Key(ctx, request)
	}
	return key, exact, err
}

// find returns key, unless only the exact request has a line.
func (f *Fixtures) find(key, exact string) string {
	if f.entries[key] == nil && f.entries[exact] != nil {
		return exact
	}
	return key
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
	model := provider.ModelCapability(p.call)
	model.Announce = p.announce
	return []provider.Capability{model}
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
	key, exact, err := hashes(ctx, request)
	if err != nil {
		return nil, &provider.Error{Reason: provider.InvalidRequest, Details: "the request is not JSON", NotSent: true}
	}
	if o := provider.ObserverFrom(ctx); o != nil {
		o.ObserveModel(provider.ModelExchange{RequestHash: key})
	}
	line := p.line(ctx, key, exact)
	response, miss := p.take(line)
	switch {
	case p.fixtures.entries[line] == nil && key != exact && len(p.fixtures.worded) > 0:
		miss.Details += "; if ptc " + version.First + " exported these fixtures, run ptc replay upgrade once"
		return nil, miss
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
