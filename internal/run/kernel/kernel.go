// Package kernel is the inner half of a run: from compiled bundles and acquired
// providers to an outcome.
//
// A run has one trusted workflow and some missions, each an environment with its
// own components, data and tools. The workflow reaches a mission only through
// the reserved tool kernel-eval, which evaluates untrusted source in that
// mission's session, on a heap and a meter of its own. Missions evaluate one at
// a time, in the order asked, while the workflow's other workers go on. Values
// cross between the two heaps only frozen or as JSON.
//
// Every tool call, of a provider's tool or a reserved one (reserved.go), passes
// the run's gate (gate.go) and is answered with an envelope (caller.go).
//
// A Kernel holds what never changes, and serves any number of runs at once.
// Run calls the workflow's entry; Open starts a Session, for a REPL or a server.
package kernel

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/brief"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// Config is an application, ready to run.
type Config struct {
	Workflow *bundle.Bundle // may be nil
	Entry    string         // "namespace/name"; empty if only sessions will be opened
	Missions map[string]Mission
	Limits   limits.Set
	Result   *contract.Schema // nil if results have no contract

	// Providers go to the workflow, or to the missions that name them.
	Providers []Provider

	// Recorded gives evaluations, by their ids, the time and the chance of the run whose answers the providers repeat.
	Recorded map[string]record.Chance

	// The rest is only for the trace's first event.
	Labels   []byte           // canonical JSON, with name, model and provider as fingerprints
	Override *bundle.Override // as applied
	Profile  []byte           // canonical JSON: the id and digest of an analysis profile
}

// A Provider is the tools of one alias.
type Provider struct {
	record.Provider                   // all that a replay needs to stand in for it
	Running         provider.Provider // may be nil
	Selector        string            // of a model, if it may be shown
	Snapshot        []byte            // its entry in the trace's connector_snapshots, or nil
}

// A Mission is what one mission may use.
type Mission struct {
	Bundle    *bundle.Bundle // may be nil
	Data      value.Value    // a frozen map, or nil
	Providers []string       // aliases
	// Plain makes its tools give their values and raise errors, in the place of envelopes.
	Plain bool
}

// A Kernel is immutable, and safe for concurrent use.
type Kernel struct {
	limits   limits.Set
	result   *contract.Schema
	entry    *bytecode.Unit
	call     string // the entry's source
	workflow *environment
	missions map[string]*environment
	hasTools bool
	recorded map[string]record.Chance
	start    func() *record.Start
}

// New checks that every environment is granted the tools that its components
// need, and that the entry can be called. Its error is a *diag.Diagnostic.
func New(c *Config) (*Kernel, error) {
	k := &Kernel{limits: c.Limits, result: c.Result, missions: map[string]*environment{}, hasTools: len(c.Providers) > 0, recorded: c.Recorded}
	k.workflow = &environment{bundle: c.Workflow, reserved: workflowTools}
	names := slices.Sorted(maps.Keys(c.Missions))
	for _, name := range names {
		k.missions[name] = k.newMission(name, c.Missions[name])
	}
	for i := range c.Providers {
		if err := k.install(&c.Providers[i], c.Missions, names); err != nil {
			return nil, err
		}
	}
	err := k.workflow.checkRequirements()
	for i := 0; i < len(names) && err == nil; i++ {
		err = k.missions[names[i]].checkRequirements()
	}
	if err == nil && c.Entry != "" {
		err = k.compileEntry(c.Entry)
	}
	if err != nil {
		return nil, err
	}
	id := identity(c)
	k.start = sync.OnceValue(func() *record.Start {
		missions := make([]record.Prelude, len(names))
		for i, name := range names {
			env := k.missions[name]
			missions[i] = prelude(env.bundle)
			missions[i].Place, missions[i].Inventory, missions[i].ModelContext = env.place, env.inventory(), env.modelContext()
		}
		return record.NewStart(id, prelude(k.workflow.bundle), missions...)
	})
	return k, nil
}

// CanWrite reports whether a run is granted any tool that is not a read.
func (k *Kernel) CanWrite() bool {
	for _, env := range append(slices.Collect(maps.Values(k.missions)), k.workflow) {
		if env.canWrite() {
			return true
		}
	}
	return false
}

func (k *Kernel) newMission(name string, m Mission) *environment {
	env := &environment{place: record.Place(name), bundle: m.Bundle, data: m.Data, plain: m.Plain, reserved: commonTools}
	// A missing key is an error in a mission, but code shared with the workflow may look for its input.
	h := value.ScratchHeap()
	if _, has := h.Get(m.Data, value.FrozenString("input")); !has {
		env.data = withData(h, m.Data, "input", value.Nil)
	}
	env.describe, env.catalog = env.describer(), sync.OnceValue(env.newCatalog)
	env.inventory = sync.OnceValue(func() string { return env.writeInventory(&k.limits) })
	env.described = func() *brief.API { return env.apiWith(m.Data) }
	env.modelContext = sync.OnceValue(func() string { return env.described().Context(limitsMember(&k.limits)) })
	return env
}

// withData returns the frozen map of data, which may be nil, and one more key.
func withData(scratch *value.Heap, data value.Value, key string, v value.Value) value.Value {
	if data.IsNil() {
		data = value.EmptyMap
	}
	data = scratch.Assoc(data, value.FrozenString(key), v)
	_ = scratch.Freeze(data) // it has no limit to trip
	return data
}

func (k *Kernel) install(p *Provider, missions map[string]Mission, names []string) error {
	var granted []*environment
	for _, name := range names {
		if slices.Contains(missions[name].Providers, p.Alias) {
			granted = append(granted, k.missions[name])
		}
	}
	if p.Destination == "workflow" {
		granted = []*environment{k.workflow}
	}
	for _, capability := range p.Tools {
		tool, err := toolgate.NewTool(capability)
		if err != nil {
			return diag.New(diag.ProviderProtocolError, "%v", err)
		}
		tool.Provider = p.Running
		for _, env := range granted {
			if err := env.grant(tool, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func (k *Kernel) compileEntry(ref string) error {
	if err := k.workflow.bundle.CheckEntry(ref); err != nil {
		return diag.From(err)
	}
	k.call = "(" + ref + " data/input)"
	var err error
	k.entry, err = compile.Program(context.Background(), k.call, &eval.Settings{Name: entryName, Scope: k.workflow.bundle.Scope()})
	if err != nil {
		return diag.Wrap(diag.EntryInvalid, fault.From(err))
	}
	return nil
}

func identity(c *Config) record.Identity {
	catalog := make([]record.Provider, len(c.Providers))
	for i, p := range c.Providers {
		catalog[i] = p.Provider
	}
	id := record.Identity{Labels: c.Labels, Profile: c.Profile, Providers: func() []record.Provider { return catalog }}
	installed := slices.DeleteFunc(slices.Clone(c.Providers), func(p Provider) bool { return p.Snapshot == nil })
	id.Snapshots = canon.Array(installed, func(p Provider) []byte { return p.Snapshot })
	if o := c.Override; o != nil {
		// Strings and a boolean have a JSON form.
		flat, _ := json.Marshal([]struct {
			Target         bundle.Target     `json:"target"`
			ComponentID    string            `json:"component_id"`
			BaseSourceHash string            `json:"base_source_hash"`
			SourceHash     string            `json:"source_hash"`
			Provenance     bundle.Provenance `json:",embed"`
		}{{o.Target, o.ComponentID, o.BaseSourceHash, o.SourceHash, o.Provenance}})
		id.Overrides, _ = canon.JSON(flat)
	}
	return id
}

// prelude returns what a record says of a bundle.
func prelude(b *bundle.Bundle) record.Prelude {
	p := record.Prelude{Hash: b.Hash()}
	index := map[string]int{}
	for i, c := range b.Components() {
		listed := record.Component{ID: c.ID, Source: c.Source, SourceHash: canon.Sum([]byte(c.Source))}
		for _, id := range c.Dependencies {
			listed.Dependencies = append(listed.Dependencies, index[id])
		}
		slices.Sort(listed.Dependencies)
		index[c.ID] = i
		p.Components = append(p.Components, listed)
	}
	return p
}
