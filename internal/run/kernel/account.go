package kernel

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// accounts are what only a run's envelope reports. The run's lock guards them.
type accounts struct {
	models   map[string]*record.ModelUsage // by alias
	refusals map[string]int
	unusable int // replies in which an agent found no call
}

// countModel is the link that gives a model's call its Effort, and adds up what each model has used.
func countModel(call *toolgate.Call, next toolgate.Gate) error {
	tool := call.Tool
	if tool.Alias == "" {
		return next.Pass(call)
	}
	effort := new(provider.Effort)
	call.Effort = effort
	call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
		return proceed(provider.WithEffort(ctx, effort))
	})
	err := next.Pass(call)
	tokens := effort.Tokens(call.Answer)
	f, failed := errors.AsType[*toolgate.Failure](err)
	cutShort := err != nil && (!failed || f.Kind == toolgate.Timeout)

	c := callerOf(call.Thread)
	c.retries.Add(int64(effort.Retries()))
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts.models[tool.Alias] == nil {
		if c.accounts.models == nil {
			c.accounts.models = map[string]*record.ModelUsage{}
		}
		c.accounts.models[tool.Alias] = &record.ModelUsage{Alias: tool.Alias, Revision: tool.Revision, Model: tool.Selector}
	}
	c.accounts.models[tool.Alias].Count(err == nil, cutShort, tokens)
	return err
}

// countRefusal counts a failed call under one of the first few kinds, so that the envelope stays small.
func (c *caller) countRefusal(name string, f *toolgate.Failure) {
	const kinds, overflow = 2, "$overflow"
	if strings.HasPrefix(name, "kernel-") {
		return
	}
	key := "mission/"
	if c.place == record.Workflow {
		key = "workflow/"
	}
	key += string(f.Kind) + "/" + f.Reason
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.accounts.refusals == nil {
		c.accounts.refusals = map[string]int{}
	}
	if c.accounts.refusals[key] == 0 && len(c.accounts.refusals) >= kinds {
		key = overflow
	}
	c.accounts.refusals[key]++
}

func (c *caller) countUnusable() {
	c.Tally.noProgram()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.accounts.unusable++
}

func (a *accounts) report(u *record.Usage) {
	u.Refusals, u.UnusableReplies = maps.Clone(a.refusals), a.unusable
	for _, alias := range slices.Sorted(maps.Keys(a.models)) {
		u.Models = append(u.Models, *a.models[alias])
	}
}
