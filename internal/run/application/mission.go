package application

import (
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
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
func (a *App) Only(name string) (*App, error) {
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
	request.Workflow = nil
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
