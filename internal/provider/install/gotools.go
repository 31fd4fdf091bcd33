package install

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// goSource names the tools of the embedding program. No document can install
// them, so it is not among the sources.
const goSource = "go"

// WithTools returns d with each list of tools installed under its alias.
func (d *Document) WithTools(aliases map[string][]provider.Capability) (*Document, error) {
	if len(aliases) == 0 {
		return d, nil
	}
	with := Document{ceilings: limits.Ceilings()}
	if d != nil {
		with = *d
	}
	with.install = map[string]*installation{}
	for _, in := range d.sorted() {
		with.install[in.Alias] = in
	}
	for _, alias := range slices.Sorted(maps.Keys(aliases)) {
		tools := goTools(slices.SortedFunc(slices.Values(aliases[alias]), func(a, b provider.Capability) int { return strings.Compare(a.Name, b.Name) }))
		if err := tools.check(alias); err != nil {
			return nil, err
		}
		if with.install[alias] != nil {
			return nil, diag.New(diag.InvalidArguments, "%q is the alias of Go tools, and the host document installs it too", alias)
		}
		with.install[alias] = &installation{
			Installation: Installation{
				Alias: alias, Source: goSource, Revision: goSource, Destinations: []Destination{Workflow, Mission},
				DataClass: Normal, AcceptsData: []DataClass{Normal, Private}, // the data stays in the process
			},
			driver: driver{narrow: tools.narrow, preflight: func() error { return nil }},
		}
	}
	return &with, nil
}

// goTools, sorted by name, are their own provider.
type goTools []provider.Capability

func (tools goTools) check(alias string) error {
	refuse := func(format string, args ...any) error { return diag.New(diag.InvalidArguments, format, args...) }
	if !bundle.IsID(alias) {
		return refuse("the alias %q must be %s", alias, bundle.IDRule)
	}
	if len(tools) == 0 || len(tools) > maxTools {
		return refuse("%q has %d tools, and needs 1 to %d", alias, len(tools), maxTools)
	}
	const letters = jsondoc.Alphanumeric + "._-"
	for i, t := range tools {
		switch {
		case !jsondoc.IsWord(t.Name, letters, letters, 128):
			return refuse("%q has a tool named %q; a name is up to 128 letters, digits, and . _ or -", alias, t.Name)
		case t.Call == nil:
			return refuse("the tool %s of %q has no function", t.Name, alias)
		case i > 0 && t.Name == tools[i-1].Name:
			return refuse("%q has two tools named %s", alias, t.Name)
		}
	}
	return nil
}

func (tools goTools) narrow(config jsondoc.Node, _ *limits.Set) recipe {
	granted, declared := narrowTools(tools, config.Object("allow", "model_visible"))
	return recipe{config: declared, open: func(context.Context, *supplies) (provider.Provider, error) { return new(goTools(granted)), nil }}
}

func (tools *goTools) Capabilities() []provider.Capability { return *tools }

func (tools *goTools) Acquisition() json.RawMessage {
	return canon.Object(canon.Text("source", goSource), canon.Raw("tools", canon.Array(*tools, func(t provider.Capability) []byte {
		return canon.Object(canon.Text("name", t.Name), canon.Text("effect", string(t.Effect)))
	})))
}

func (*goTools) Close(context.Context) error { return nil }
