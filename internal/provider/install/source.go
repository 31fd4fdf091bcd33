package install

import (
	"context"
	"slices"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/provider"
)

// A source is a kind of provider. To add one, add a row to sources, a file
// with its read function, and a branch to schemas/host.schema.json.
type source struct {
	name         string
	destinations []Destination
	keys         []string  // of an installation, beside those that all have
	model        bool      // it answers llm-request
	class        DataClass // if set, it is fixed and all data is accepted; else the installation declares both
	read         func(d *Document, installation jsondoc.Node) driver
}

func sources() []source {
	workflow, mission := []Destination{Workflow}, []Destination{Mission}
	folder := []string{"directory", "ceilings"}
	return []source{
		{name: "llm", destinations: workflow, keys: []string{"model", "credential", "cache", "params", "ceilings"}, model: true, read: readLLM},
		{name: "llm_replay", destinations: workflow, keys: []string{"fixtures", "ceilings"}, model: true, read: readReplay},
		{name: "mcp", destinations: mission, keys: []string{"transport", "tools", "snapshot_identity", "ceilings"}, read: readMCP},
		{name: "tool_replay", destinations: []Destination{Mission, Workflow}, keys: []string{"fixtures", "tools"}, read: readToolReplay},
		{name: "wasm", destinations: mission, keys: []string{"module", "sha256", "tools", "grants", "ceilings"}, read: readWasm},
		{name: traceSnapshot, destinations: mission, keys: folder, class: Normal, read: readSnapshot(traceSnapshot)},
		{name: privateTraceSnapshot, destinations: mission, keys: folder, class: Private, read: readSnapshot(privateTraceSnapshot)},
		{name: inspectionSnapshot, destinations: mission, keys: folder, class: Private, read: readSnapshot(inspectionSnapshot)},
	}
}

func (s source) allKeys() []string {
	keys := append([]string{"source", "installation_revision"}, s.keys...)
	if s.class == "" {
		keys = append(keys, "data_class", "accepts_data")
	}
	return keys
}

func findSource(n jsondoc.Node) (source, bool) {
	all := sources()
	names := make([]string, len(all))
	for i, s := range all {
		names[i] = s.name
	}
	if i := slices.Index(names, n.OneOf(names...)); i >= 0 {
		return all[i], true
	}
	return source{}, false
}

// A driver is an installation as its source has read it. Its functions, and a
// recipe's, fail with a *diag.Diagnostic or their context's error.
type driver struct {
	credentials []string // the names of those it needs
	selector    string   // of a model, if it may be shown

	// secrets returns what of its credentials is to be redacted. It is nil if it has none.
	secrets func(*supplies) []string
	// preflight checks this machine. It has no credential, and starts nothing.
	preflight func() error
	// narrow reads a manifest's config, and touches nothing else.
	narrow func(config jsondoc.Node, run *limits.Set) recipe
}

// A recipe is a selection, ready to be acquired. Only config and open are required.
type recipe struct {
	config    map[string]any // the manifest's, with its defaults filled in
	preferred bool           // it is the default model
	maxCalls  int            // of a model; 0 for no cap of its own
	needs     []string       // exactly one selection must have one of these sources, and is opened first

	open      func(ctx context.Context, s *supplies) (provider.Provider, error)
	probe     func(ctx context.Context, s *supplies) error
	authorize func(ctx context.Context, s *supplies, show func(url string)) error
}
