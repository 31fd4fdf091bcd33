package install

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/llm"
)

// A CacheReport is the result of ptc doctor --cache.
type CacheReport struct {
	Alias    string         `json:"alias"`
	Verdict  CacheVerdict   `json:"verdict"`
	Requests []CacheRequest `json:"requests"`
}

// A CacheVerdict says whether a model caches the prefix of a prompt.
type CacheVerdict string

// The verdicts.
const (
	Cached       CacheVerdict = "cached"
	NotCached    CacheVerdict = "not_cached"   // no repeat reports a cached token
	Inconclusive CacheVerdict = "inconclusive" // the control reports as many, so they say nothing of the prefix
)

// A CacheRequest is one request of the probe, and what the model said that it used.
type CacheRequest struct {
	Kind       string          `json:"kind"` // "warm", "repeat" or "control"
	DurationMS int64           `json:"duration_ms"`
	Tokens     provider.Tokens `json:"tokens"`
}

// ProbeCache sends a live model one prompt four times, and then one that differs in its first line.
func (d *Document) ProbeCache(ctx context.Context, alias string, o Options) (*CacheReport, error) {
	// The prompt is nobody's data, so it may pass for whichever class the model accepts.
	private := d != nil && d.install[alias] != nil && d.install[alias].AcceptsData[0] == Private
	model, err := d.OpenModel(ctx, alias, private, o)
	if err != nil {
		return nil, err
	}
	defer model.Close()

	report, request := &CacheReport{Alias: alias}, cacheProbe()
	var repeated, control uint64
	for _, kind := range []string{"warm", "repeat", "repeat", "repeat", "control"} {
		if kind == "control" {
			request = cacheProbe()
		}
		began := time.Now()
		response, err := model.Ask(llm.WithoutRetries(ctx), request, d.ceilings.Duration(limits.DoctorConnectivityTimeout))
		if err != nil {
			return nil, err
		}
		row := CacheRequest{Kind: kind, DurationMS: time.Since(began).Milliseconds()}
		if tokens := provider.TokensOf(response); tokens != nil {
			row.Tokens = *tokens
		}
		report.Requests = append(report.Requests, row)
		if kind == "repeat" {
			repeated = max(repeated, row.Tokens.CacheRead)
		}
		control = row.Tokens.CacheRead
	}
	switch {
	case repeated == 0:
		report.Verdict = NotCached
	case control >= repeated:
		report.Verdict = Inconclusive
	default:
		report.Verdict = Cached
	}
	return report, nil
}

// cacheProbe returns a request that starts as none has before, so that no earlier probe has warmed it.
func cacheProbe() []byte {
	// At 12 tokens or more a line, this passes 4,096, the longest that a vendor requires of a prefix.
	const lines = 400
	var system strings.Builder
	fmt.Fprintf(&system, "%s is this test of prompt caching. Ignore the lines below.\n", rand.Text())
	for i := range lines {
		fmt.Fprintf(&system, "Line %d of the filler is here only to make the prompt long.\n", i+1)
	}
	return canon.Object(canon.Text("system", system.String()),
		canon.Raw("messages", []byte(`[{"content":"Reply with the one word OK.","role":"user"}]`)))
}
