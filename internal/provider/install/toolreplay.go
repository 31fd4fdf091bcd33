package install

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/fixture"
)

const maxFixtureEntries = 100_000

// readToolReplay reads a stand-in for any source of tools. So that it serves
// the same manifest, it takes schemas as they come, and any key in a config.
func readToolReplay(d *Document, n jsondoc.Node) driver {
	path := optional(n.Get("fixtures"), d.path)
	load := sync.OnceValues(func() (f *fixture.Fixtures, err error) {
		if path != nil {
			f, err = fixture.Load(fixture.Config{Path: *path, MaxEntries: maxFixtureEntries})
		}
		return f, err
	})
	byName := readNamed(n.Need("tools"), maxTools, readReplayedTool)
	var tools []provider.Capability
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		tools = append(tools, byName[name])
	}
	preflight := func() error {
		_, err := load()
		return err
	}
	return driver{preflight: preflight, narrow: func(config jsondoc.Node, _ *limits.Set) recipe {
		granted, declared := narrowTools(tools, config)
		return recipe{config: declared, open: func(context.Context, *supplies) (provider.Provider, error) {
			fixtures, err := load()
			return fixtures.OpenTools(granted), err
		}}
	}}
}

func readReplayedTool(name string, n jsondoc.Node) provider.Capability {
	n = n.Object("effect", "description", "model_visible", "input_schema", "output_schema")
	return provider.Capability{
		Name:         name,
		Effect:       provider.Effect(n.Need("effect").OneOf(string(provider.Read), string(provider.Write), string(provider.Unknown))),
		Description:  n.Get("description").Text(1, maxDocumentBytes),
		ModelVisible: n.Get("model_visible").Bool(),
		InputSchema:  n.Get("input_schema").RawObject(),
		OutputSchema: n.Get("output_schema").RawObject(),
		Respelled:    true, // the schema may be that of a recorded server
	}
}
