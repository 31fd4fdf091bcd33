package application

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/kernel"
)

// DefaultMission is the name of the mission that is used where none is named.
const DefaultMission = "default"

// Only returns a without its workflow and its other missions, whose providers
// it will neither start nor need credentials for. It is for App.Kernel and a session, not for Run.
func (a *App) Only(name string) (*App, error) { return a.only(name, a.Manifest.Providers.Private) }

func (a *App) only(name string, private bool) (*App, error) {
	mission, ok := a.config.Missions[name]
	if !ok {
		d := diag.New(diag.InvalidArguments, "the manifest has no mission %q", name).WithHint(`declare one under "missions"`)
		var names []string
		for _, e := range a.Manifest.Missions {
			names = append(names, e.Name)
		}
		if names != nil {
			d.WithHint("choose with --mission among %s", strings.Join(names, ", "))
		}
		return nil, d
	}
	request := a.Manifest.Providers
	request.Workflow, request.Private = nil, private
	request.Mission = slices.DeleteFunc(slices.Clone(request.Mission), func(s manifest.Selection) bool { return !slices.Contains(mission.Providers, s.Name) })
	plan, err := a.Host.Select(request)
	if err != nil {
		return nil, err
	}
	config := kernel.Config{Limits: request.Limits, Missions: map[string]kernel.Mission{name: mission}}
	return &App{Manifest: a.Manifest, Host: a.Host, Plan: plan, config: config, options: a.options, origin: a.origin, lock: make(chan struct{}, 1)}, nil
}

// InMission is Only for a session that is recorded as one of a, and so keeps its manifest and its privacy.
func (a *App) InMission(name string) (*App, error) {
	only, err := a.only(name, a.Private())
	if err != nil {
		return nil, err
	}
	only.Input = a.Input
	return only, nil
}

// grants returns, as JSON, what each mission may use.
func (a *App) grants() []byte {
	var all []canon.Member
	for name, m := range a.config.Missions {
		var data, exports []string
		if !m.Data.IsNil() {
			for key := range value.ScratchHeap().Unordered(m.Data) {
				data = append(data, "data/"+key.Text())
			}
		}
		for _, export := range m.Bundle.Exports() {
			exports = append(exports, export.Ref())
		}
		sorted := func(key string, names []string) canon.Member {
			return canon.Raw(key, canon.Strings(slices.Sorted(slices.Values(names))))
		}
		all = append(all, canon.Raw(name, canon.Object(sorted("data", data), sorted("exports", exports), sorted("providers", m.Providers))))
	}
	return canon.Object(all...)
}
