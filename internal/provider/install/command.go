package install

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/mcp"
)

// OfCommand returns a document that installs, as "server", every tool of the
// stdio MCP server that a command line starts. Whoever typed the line would
// otherwise have run it directly, so it gets our folder, environment and stderr.
func OfCommand(argv []string) *Document {
	stdio := mcp.Stdio{Command: argv[0], Args: argv[1:], Dir: ".", Attached: true, Grace: 250 * time.Millisecond}
	if path, err := filepath.Abs(argv[0]); err == nil && strings.Contains(argv[0], "/") {
		stdio.Command = path
	}
	narrow := func(_ jsondoc.Node, run *limits.Set) recipe {
		return recipe{config: map[string]any{}, open: func(ctx context.Context, _ *supplies) (provider.Provider, error) {
			return mcp.Open(ctx, mcp.Config{
				Stdio: &stdio, MapAll: true, MaxCatalogTools: maxCatalogTools,
				StartTimeout: time.Minute, // it may have to download itself
				Timeout:      run.Duration(limits.EvaluationTimeout), MaxResultBytes: run.Int(limits.CapabilityResultBytes),
			})
		}}
	}
	in := &installation{
		Installation: Installation{Alias: "server", Source: "mcp", DataClass: Normal, AcceptsData: []DataClass{Normal}, Destinations: []Destination{Mission}},
		driver:       driver{narrow: narrow, preflight: func() error { return mcp.Preflight(mcp.Config{Stdio: &stdio}) }},
	}
	return &Document{install: map[string]*installation{in.Alias: in}, ceilings: limits.Ceilings()}
}
