package application

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/run/kernel"
)

// The applications of this file have one mission, and no workflow or Manifest.
// They are for App.Kernel and a session, not for Run.

// DefaultMission is the name of the mission that is used where none is named.
const DefaultMission = "default"

// Bare returns an application whose default mission has no component, and all
// that doc installs. doc may be nil. With no manifest to ask for more, it gets
// the ceilings, a workflow's heap, and a minute.
func Bare(doc *install.Document) (*App, error) {
	most := limits.Ceilings()
	most[limits.EvaluationTimeout], most[limits.EvaluationHeap] = time.Minute.Milliseconds(), most[limits.WorkflowHeap]
	request, mission := manifest.Request{Limits: most}, kernel.Mission{}
	for _, in := range doc.Installations() {
		request.Mission, mission.Providers = append(request.Mission, manifest.Selection{Name: in.Alias}), append(mission.Providers, in.Alias)
	}
	return oneMission(doc, install.Options{}, request, DefaultMission, mission)
}

// Only returns a without its workflow and its other missions, whose providers
// it will neither start nor need credentials for.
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
	return oneMission(a.Host, a.options, request, name, mission)
}

func oneMission(doc *install.Document, o install.Options, request manifest.Request, name string, mission kernel.Mission) (*App, error) {
	plan, err := doc.Select(request)
	if err != nil {
		return nil, err
	}
	config := kernel.Config{Limits: request.Limits, Missions: map[string]kernel.Mission{name: mission}}
	return &App{Host: doc, Plan: plan, config: config, options: o, lock: make(chan struct{}, 1)}, nil
}

// InMission is Only for a session that is recorded as one of a, and so keeps its manifest and its privacy.
func (a *App) InMission(name string) (*App, error) {
	only, err := a.only(name, a.Private())
	if err != nil {
		return nil, err
	}
	only.Manifest, only.Input, only.origin = a.Manifest, a.Input, a.origin
	return only, nil
}

// grants returns, as JSON, what each mission may use.
func (a *App) grants() []byte {
	var all []canon.Member
	for name, m := range a.config.Missions {
		var data, exports []string
		if !m.Data.IsNil() {
			for key := range value.NewHeap(context.Background(), meter.Limits{}).Unordered(m.Data) {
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
