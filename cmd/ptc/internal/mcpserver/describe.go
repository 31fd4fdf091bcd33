package mcpserver

import (
	"context"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/kernel"
)

// Some clients keep only the first 2,048 characters of a description, so the way to the rest comes early.
const preface = `Runs a PTC-Lisp program in a sandbox, and shows its last value and what it printed with println.
This text ends with the API that a program can call. If it is cut off, send an empty program to get all of it.

- What a program defines with def and defn is kept for later calls, and its whole value is *1 (earlier ones *2, *3).
- After an error nothing it defined is kept, but its tool calls are not undone.
- A long value is only previewed.

`

// describe returns the tool's description.
func describe(ctx context.Context, k *kernel.Kernel, mission string) (string, error) {
	modelContext, _ := k.ModelContext(mission)
	text, err := reference(ctx, modelContext)
	if keys := k.Reach(mission).Data; len(keys) > 0 {
		text += "\n\nData to read: data/" + strings.Join(keys, ", data/")
	}
	return preface + text, err
}

// reference calls agent.prompt/reference, so that one text describes the language to every model.
func reference(ctx context.Context, modelContext string) (string, error) {
	libraries, err := bundle.Libraries("agent.prompt")
	if err != nil {
		return "", err
	}
	b, err := bundle.Build(ctx, libraries...)
	if err != nil {
		return "", diag.From(err)
	}
	k, err := kernel.New(&kernel.Config{Workflow: b, Limits: limits.Ceilings()})
	if err != nil {
		return "", err
	}
	e := k.Open(&kernel.Options{Input: value.FrozenString(modelContext)}, kernel.PerSession).Eval(ctx, "", "", "(agent.prompt/reference data/input)")
	if e.Err != nil {
		return "", e.Err
	}
	return e.Value.Text(), nil
}
