package install

import (
	"context"
	"encoding/json"
	"math"
	"sync"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/fixture"
	"github.com/ptc/ptc/internal/provider/llm"
)

func readLLM(d *Document, n jsondoc.Node) driver {
	params := n.Get("params").Object("temperature", "seed", "max_tokens")
	installed := llm.Config{Model: n.Need("model").Text(1, maxPathBytes), Cache: n.Get("cache").Bool(), Params: llm.Params{
		Temperature: optional(params.Get("temperature"), func(n jsondoc.Node) float64 { return n.Float(0, 2) }),
		Seed:        optional(params.Get("seed"), between(math.MinInt64, math.MaxInt64)),
		MaxTokens:   optional(params.Get("max_tokens"), between(1, math.MaxInt32)),
	}}
	key := d.binding(n.Need("credential"))
	most := readCeilings(n, modelCalls(),
		callBytes("max_request_bytes", 1_000_000, limits.CapabilityArgumentBytes),
		callBytes("max_response_bytes", 1_000_000, limits.CapabilityResultBytes))

	dr := driver{credentials: []string{key}, preflight: func() error { return llm.Preflight(installed.Model) }}
	dr.secrets = func(s *supplies) []string { return []string{s.secrets[key]} }
	if llm.Public(installed.Model) {
		dr.selector = installed.Model
	}
	dr.narrow = func(config jsondoc.Node, run *limits.Set) recipe {
		r, narrowed := modelRecipe(most, config, run)
		client := func(s *supplies) (*llm.Client, error) {
			cfg := installed
			cfg.Credential = s.secrets[key]
			cfg.MaxRequestBytes, cfg.MaxResponseBytes = int(narrowed.get("max_request_bytes")), int(narrowed.get("max_response_bytes"))
			return llm.New(cfg)
		}
		r.open = func(_ context.Context, s *supplies) (provider.Provider, error) {
			c, err := client(s)
			return signedModel{c, s.alias}, err
		}
		r.probe = func(ctx context.Context, s *supplies) error {
			c, err := client(s)
			if err != nil {
				return err
			}
			defer c.Close(ctx)
			effort := new(provider.Effort)
			err = c.Probe(provider.WithEffort(ctx, effort))
			s.probed.Count(err == nil, ctx.Err() != nil, effort.Tokens(nil))
			return err
		}
		return r
	}
	return dr
}

func readReplay(d *Document, n jsondoc.Node) driver {
	path := d.path(n.Need("fixtures"))
	most := readCeilings(n, modelCalls(),
		ceiling{name: "max_entries", value: 10_000, low: 1, high: maxFixtureEntries, hostOnly: true},
		callBytes("max_result_bytes", maxCallBytes, limits.CapabilityResultBytes))
	load := sync.OnceValues(func() (*fixture.Fixtures, error) {
		return fixture.Load(fixture.Config{Path: path, MaxEntries: int(most.get("max_entries"))})
	})
	return driver{
		preflight: func() error {
			_, err := load()
			return err
		},
		narrow: func(config jsondoc.Node, run *limits.Set) recipe {
			// A manifest that was written for a live model runs as it is.
			r, narrowed := modelRecipe(most, config, run, "max_request_bytes", "max_response_bytes")
			r.open = func(context.Context, *supplies) (provider.Provider, error) {
				fixtures, err := load()
				if err != nil {
					return nil, err
				}
				return fixtures.Open(int(narrowed.get("max_result_bytes"))), nil
			}
			return r
		},
	}
}

// modelRecipe reads the config of a live or a replayed model.
func modelRecipe(most ceilings, config jsondoc.Node, run *limits.Set, unused ...string) (recipe, ceilings) {
	narrowed := most.narrow(config, run, append(unused, "default")...)
	preferred := config.Get("default").Bool()
	r := recipe{config: narrowed.declare(map[string]any{"default": preferred}), preferred: preferred, maxCalls: int(narrowed.get("max_calls"))}
	if r.maxCalls == maxModelCalls { // then only the quotas apply, and stored digests have no such key
		r.maxCalls = 0
		delete(r.config, "max_calls")
	}
	return r, narrowed
}

const maxModelCalls = 2048

func modelCalls() ceiling {
	return ceiling{name: "max_calls", value: maxModelCalls, low: 1, high: maxModelCalls}
}

// A signedModel adds its alias to each response. That is done here, outside the gate, so that an older record replays as it was.
type signedModel struct {
	provider.Provider
	alias string
}

func (m signedModel) Capabilities() []provider.Capability {
	tool := m.Provider.Capabilities()[0]
	call := tool.Call
	tool.Call = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		response, err := call(ctx, args)
		if err != nil {
			return nil, err
		}
		return append(canon.AppendString(append(response[:len(response)-1], `,"model":`...), m.alias), '}'), nil
	}
	return []provider.Capability{tool}
}
