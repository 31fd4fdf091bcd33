package conformance

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/conformance/internal/suite"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
)

func TestTheCheckerPassesEveryProgramThatSucceeds(t *testing.T) {
	t.Parallel()
	topics, err := suite.Load("cases/lang", "cases/limits")
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for _, topic := range topics {
		for _, c := range topic.Cases {
			checked += checkCase(t, &c)
		}
	}
	t.Logf("%d programs", checked)
}

// checkCase checks the turns that are to succeed, with the shape of their data and without, and counts them.
func checkCase(t *testing.T, c *suite.Case) (checked int) {
	data, worlds := value.Nil, []check.World{{}}
	if c.Data != nil {
		h := value.NewHeap(t.Context(), meter.Limits{})
		var err error
		if data, err = codec.ParseJSON(h, string(c.Data), codec.ParseOptions{}); err != nil || h.Freeze(data) != nil {
			t.Fatalf("%s: %v", c.ID, err)
		}
		worlds = append(worlds, check.World{Data: check.FromData(data)})
	}
	turns, session := c.Turns, machine.NewSession()
	if turns == nil {
		turns = []suite.Turn{c.Turn}
	}
	for i, turn := range turns {
		if turn.Expect["reasons"] != nil || turn.Expect["status"] == "error" {
			continue // it defines nothing either
		}
		checked++
		settings := &eval.Settings{Limits: meter.Limits{Timeout: time.Minute, HeapBytes: c.Limits["heap_bytes"]}}
		for _, world := range worlds {
			for _, e := range session.Findings(t.Context(), string(turn.Source), settings, world) {
				t.Errorf("%s: %s", c.ID, e.Explain(true))
			}
		}
		if i < len(turns)-1 {
			_, _ = session.Eval(t.Context(), string(turn.Source), data, settings) // other tests judge that
		}
	}
	return checked
}

func TestTheCheckerPassesEveryApplication(t *testing.T) {
	t.Parallel()
	var manifests []string
	for _, folder := range []string{"stored", "../examples"} {
		_ = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error { // they are counted below
			if filepath.Base(path) == "ptc.json" {
				manifests = append(manifests, path)
			}
			return nil
		})
	}
	if len(manifests) < 10 {
		t.Fatalf("there are only %q", manifests)
	}
	for _, path := range manifests {
		app, err := application.Unhosted(t.Context(), path, "", limits.Set{})
		if err != nil {
			t.Fatal(err)
		}
		for _, e := range app.Findings(t.Context()) {
			t.Errorf("%s: %s", path, e.Explain(true))
		}
	}
}

// The components of the commands' cases are checked where every command of a case is to succeed.
func TestTheCheckerPassesTheComponentsOfTheCases(t *testing.T) {
	t.Parallel()
	files, _ := filepath.Glob("cases/cli/*.json") // the pattern is well formed
	checked := 0
	for _, file := range files {
		var cases []struct {
			ID    string
			Files map[string]any
			Steps []struct{ Exit int }
		}
		text, err := os.ReadFile(file)
		if err != nil || json.Unmarshal(text, &cases) != nil {
			t.Fatalf("%s cannot be read: %v", file, err)
		}
		for _, c := range cases {
			succeeds := !strings.HasPrefix(c.ID, "checker/")
			for _, step := range c.Steps {
				succeeds = succeeds && step.Exit == 0
			}
			for name, content := range c.Files {
				if source, ok := content.(string); ok && succeeds && strings.HasSuffix(name, ".clj") {
					checked += checkComponent(t, c.ID, source)
				}
			}
		}
	}
	t.Logf("%d components", checked)
}

// checkComponent checks a source beside the shipped libraries, unless it needs more than those.
func checkComponent(t *testing.T, id, source string) int {
	libraries := []string{"agent.core", "agent.native", "agent.feedback", "agent.prompt", "cap", "kernel", "llm", "result", "runtime", "workflow.event"}
	components, err := bundle.Libraries(libraries...)
	if err != nil {
		t.Fatal(err)
	}
	b, err := bundle.Build(t.Context(), append(components, bundle.Component{ID: "subject", Source: source, Dependencies: libraries})...)
	if err != nil {
		return 0
	}
	for _, e := range b.Findings(t.Context(), func(string) check.World { return check.World{Tool: kernel.UnstartedTool} }) {
		t.Errorf("%s: %s", id, e.Explain(true))
	}
	return 1
}

func TestTheCheckerPassesTheShippedLibraries(t *testing.T) {
	t.Parallel()
	components, err := bundle.Libraries("agent.main", "analysis", "runtime")
	if err != nil {
		t.Fatal(err)
	}
	for i := range components {
		components[i].Source += "\n" // so that it is checked as an application's own
	}
	b, err := bundle.Build(t.Context(), components...)
	if err != nil {
		t.Fatal(err)
	}
	for _, e := range b.Findings(t.Context(), func(string) check.World { return check.World{Tool: kernel.UnstartedTool} }) {
		t.Error(e.Explain(true))
	}
}
