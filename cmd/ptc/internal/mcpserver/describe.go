package mcpserver

import (
	"context"

	"github.com/ptc/ptc/internal/brief"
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
	text, err := brief.Reference(ctx, modelContext)
	return preface + text, err
}
