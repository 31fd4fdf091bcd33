package application

import (
	"context"

	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/run/kernel"
)

// Findings returns what the checker finds in the application's own components.
// It knows the input by its contract. No provider has started, so it knows no tool's schemas.
func (a *App) Findings(ctx context.Context) (found []*fault.Error) {
	anywhere := func(string) check.World { return check.World{Tool: kernel.UnstartedTool} }
	found = a.config.Workflow.Findings(ctx, func(ref string) check.World {
		world := anywhere(ref)
		if input := &a.Manifest.InputContract; ref == a.Manifest.Entry {
			world.Argument = check.FromContract(input.JSON, input.Schema)
		}
		return world
	})
	for _, e := range a.Manifest.Missions {
		found = append(found, a.config.Missions[e.Name].Bundle.Findings(ctx, anywhere)...)
	}
	// Several environments may have one component.
	seen, kept := map[string]bool{}, found[:0]
	for _, e := range found {
		if key := e.Place.String() + e.Message; !seen[key] {
			seen[key], kept = true, append(kept, e)
		}
	}
	return kept
}
