// Package application is the one path from an application's files to an envelope:
//
//	documents → bundles → destinations → providers → evaluation → result → artifacts
//
// Each stage does more than the last, so a mistake is found before it costs
// anything. Load does the first two, once. Run does the rest, any number of
// times and concurrently; its runs share compiled code and providers, and
// nothing else. The commands and package app all go this way.
package application

import (
	"context"
	"io"
	"sync"
	"sync/atomic"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/kernel"
)

// Config names an application's documents. Only Manifest is required.
type Config struct {
	Manifest, Host, Override string

	// Input replaces the manifest's, which is then not opened. It is a path, or "-" for Stdin.
	Input string
	Stdin io.Reader
	// NoInput leaves every input unread, for a caller that gives each run its own.
	NoInput bool
	// Private makes the runs private, whatever the documents say.
	Private bool
	// Traced says that the runs will have a trace folder, so that a manifest that rules one out is refused with its other faults.
	Traced bool

	Providers install.Options
	// Tools are installed beside the host document's providers, by alias.
	Tools map[string][]provider.Capability
}

// LoadHost returns the host document, which is nil if there is none.
func (c *Config) LoadHost() (d *install.Document, err error) {
	if c.Host != "" {
		if d, err = install.Load(c.Host); err != nil {
			return nil, err
		}
	}
	return d.WithTools(c.Tools)
}

// An App is a loaded application. It is safe for concurrent use, and its fields must not be written.
type App struct {
	Manifest *manifest.Manifest
	Host     *install.Document
	Plan     *install.Plan
	Input    value.Value // nil with Config.NoInput

	config  kernel.Config // all but the providers
	options install.Options
	origin  func() record.Origin

	loadedFrom Config

	lock   chan struct{} // guards set; not a mutex, so that a run can stop waiting
	set    *install.Set
	closed atomic.Bool
	latest atomic.Pointer[assembly]
}

// A Handle is an App with no exported field, for the public App to be defined over.
type Handle struct {
	_   [0]func()
	app *App
}

// HandleOf wraps a.
func HandleOf(a *App) *Handle { return &Handle{app: a} }

// App returns what h wraps.
func (h *Handle) App() *App { return h.app }

// Load reads, checks and compiles an application. It reads no credential and
// starts nothing. Its error is a *diag.Diagnostic, or that of ctx.
func Load(ctx context.Context, c Config) (_ *App, err error) {
	a := &App{loadedFrom: c, options: c.Providers, lock: make(chan struct{}, 1)}
	a.origin = sync.OnceValue(func() record.Origin { return a.describe(&c) })
	defer func() {
		if err != nil && (c.Private || a.Manifest != nil && a.Manifest.Providers.Private) {
			diag.From(err).Private = true
		}
	}()
	if a.Host, err = c.LoadHost(); err != nil {
		return nil, err
	}
	if a.Manifest, err = manifest.Read(c.Manifest, a.Host.Ceilings()); err != nil {
		return nil, err
	}
	if err := a.Manifest.ReadFiles(); err != nil {
		return nil, err
	}
	if a.Input, err = c.input(ctx, a.Manifest); err != nil {
		return nil, err
	}
	if err := a.override(c.Override); err != nil {
		return nil, err
	}
	if err := a.checkIdentity(c.Traced); err != nil {
		return nil, err
	}
	if err := a.compile(ctx); err != nil {
		return nil, err
	}
	request := a.Manifest.Providers
	request.Private = request.Private || c.Private
	if a.Plan, err = a.Host.Select(request); err != nil {
		return nil, err
	}
	return a, nil
}

// Private reports whether the input, the manifest or a provider makes the runs private.
func (a *App) Private() bool { return a.Plan.Private() }

func (c *Config) input(ctx context.Context, m *manifest.Manifest) (value.Value, error) {
	switch {
	case c.NoInput:
		return value.Nil, nil
	case c.Input == "":
		return m.Input(ctx)
	case c.Input == "-":
		return m.StreamInput(ctx, "standard input", c.Stdin)
	}
	return m.ReadInput(ctx, c.Input)
}

func (a *App) override(path string) error {
	if path == "" {
		return nil
	}
	o, err := manifest.ReadOverride(path)
	if err != nil {
		return err
	}
	selected := map[string][]bundle.Component{}
	for _, e := range a.Manifest.Environments() {
		selected[e.Name] = e.Components
	}
	if err := o.Apply(selected); err != nil {
		return diag.From(err)
	}
	for _, e := range a.Manifest.Environments() {
		e.Components = selected[e.Name]
	}
	a.config.Override = o
	return nil
}

// checkIdentity refuses a manifest that names its runs, if a trace folder is to name them too.
func (a *App) checkIdentity(traced bool) error {
	if !traced || a.Manifest.RunID+a.Manifest.TraceID == "" {
		return nil
	}
	return diag.New(diag.EventIdentityConflict, "a trace in a folder is named by its run reference").
		WithHint("remove run_id and trace_id from the manifest's events").In(diag.ManifestSource()).WithPath("/events")
}

func (a *App) compile(ctx context.Context) (err error) {
	m, c := a.Manifest, &a.config
	c.Entry, c.Limits, c.Result, c.Labels = m.Entry, m.Providers.Limits, m.ResultContract.Schema, m.Labels
	c.Recorded = a.Host.Recorded()
	if c.Workflow, err = bundle.Build(ctx, m.Workflow.Components...); err != nil {
		return diag.From(err)
	}
	c.Missions = make(map[string]kernel.Mission, len(m.Missions))
	for _, e := range m.Missions {
		mission := kernel.Mission{Providers: e.Providers}
		if mission.Bundle, err = bundle.Build(ctx, e.Components...); err != nil {
			return diag.From(err)
		}
		if mission.Data, err = missionData(ctx, e.Data); err != nil {
			return err
		}
		c.Missions[e.Name] = mission
	}
	if err := c.Workflow.CheckEntry(m.Entry); err != nil {
		return diag.From(err).At(m.EntryAt)
	}
	return nil
}

// CheckCalls returns the first call, in the workflow or a mission, that has the wrong number of arguments, or nil.
func (a *App) CheckCalls() error {
	if err := a.config.Workflow.CheckCalls(); err != nil {
		return diag.From(err)
	}
	for _, e := range a.Manifest.Missions {
		if err := a.config.Missions[e.Name].Bundle.CheckCalls(); err != nil {
			return diag.From(err)
		}
	}
	return nil
}

// missionData converts JSON that the manifest's bounds already hold.
func missionData(ctx context.Context, data []byte) (value.Value, error) {
	if data == nil {
		return value.Nil, nil
	}
	h := value.NewHeap(context.WithoutCancel(ctx), meter.Limits{})
	v, err := codec.ParseJSON(h, string(data), codec.ParseOptions{})
	if err == nil {
		err = h.Freeze(v)
	}
	if err != nil { // an integer of a million bits
		return value.Nil, diag.New(diag.DocumentLimitExceeded, "a mission's data cannot be loaded: %v", err).In(diag.ManifestSource())
	}
	return v, nil
}
