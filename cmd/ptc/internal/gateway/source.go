package gateway

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ptc/ptc/cmd/ptc/internal/fleet"
	"github.com/ptc/ptc/cmd/ptc/internal/library"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/version"
)

// A Source is where a gateway's tools come from. It is safe for concurrent use.
type Source interface {
	start(ctx context.Context, g *Gateway) error
	// now returns the same world while nothing has changed.
	now(ctx context.Context) (*world, error)
	recorder(ref string, sink record.Sink) *record.Recorder
	close() error
}

// A world is what programs can use at one time.
type world struct {
	*kernel.Kernel
	mission  string
	isPlain  bool // its tools give values, not envelopes
	servers  []fleet.Running
	troubles []fleet.Trouble

	library   *bundle.Bundle                                       // the saved functions, or nil
	newKernel func(library *bundle.Bundle) (*kernel.Kernel, error) // of its tools; nil for a manifest's

	description string
	manual      func() string
	asks        bool // before some of its tools
}

type missionSource struct {
	app     *application.App
	mission string

	mu   sync.Mutex
	last *world
}

// Mission returns the source that is the one mission of an application. Its grants need no question.
func Mission(app *application.App, name string) Source {
	return &missionSource{app: app, mission: name}
}

func (s *missionSource) start(_ context.Context, g *Gateway) error {
	g.Writes.Allowed = []string{"*"}
	return nil
}

func (s *missionSource) now(ctx context.Context) (*world, error) {
	k, err := s.app.Kernel(ctx)
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.last == nil || s.last.Kernel != k {
		s.last = &world{Kernel: k, mission: s.mission}
	}
	return s.last, nil
}

func (s *missionSource) recorder(ref string, sink record.Sink) *record.Recorder {
	return s.app.Recorder(ref, sink)
}

func (s *missionSource) close() error { return s.app.Close() }

// Servers is the source that has every tool of some MCP servers.
type Servers struct {
	Servers []fleet.Server
	Skipped []fleet.Trouble
	Library *library.Library // may be nil
	Options fleet.Options    // of which only Stderr counts

	fleet    *fleet.Fleet
	limits   limits.Set
	readOnly bool

	mu    sync.Mutex
	state *fleet.State
	tools map[string]bool // of state
	saved *bundle.Bundle
	unfit []string // the library's troubles
	last  *world
}

// startPatience is how long the first list of tools waits for a server among several. A later one changes the list.
const startPatience = 5 * time.Second

func (s *Servers) start(ctx context.Context, g *Gateway) error {
	// With no manifest to ask for more, a program gets the ceilings, a workflow's heap, and a minute.
	s.limits, s.readOnly = limits.Ceilings(), g.Writes.ReadOnly
	s.limits[limits.EvaluationTimeout], s.limits[limits.EvaluationHeap] = time.Minute.Milliseconds(), s.limits[limits.WorkflowHeap]
	started := make(chan struct{})
	defer close(started)
	s.Options.CallTimeout, s.Options.MaxResultBytes = time.Minute, s.limits.Int(limits.CapabilityResultBytes)
	s.Options.Changed = func() {
		go func() {
			<-started
			g.refresh()
		}()
	}
	s.fleet = fleet.Start(ctx, s.Servers, s.Options)

	isAlone, waiting := len(s.Servers) == 1 && s.Servers[0].Name == "", ctx
	if !isAlone {
		var cancel context.CancelFunc
		waiting, cancel = context.WithTimeout(ctx, startPatience)
		defer cancel()
	}
	s.fleet.Wait(waiting)
	state := s.fleet.State(ctx)
	if isAlone && len(state.Servers) == 0 {
		return diag.New(diag.ProviderUnavailable, "%s", troubleText(state.Troubles[0]))
	}
	for _, trouble := range slices.Concat(s.Skipped, state.Troubles) {
		g.Warn(troubleText(trouble))
	}
	return nil
}

// libraryName stands where a server's name does, in a trouble of the library.
const libraryName = "in the library,"

func troubleText(t fleet.Trouble) string {
	if t.Name == "" {
		return "the server " + t.Why
	}
	return t.Name + " " + t.Why
}

func (s *Servers) now(ctx context.Context) (*world, error) {
	state := s.fleet.State(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	isSame := s.last != nil && state == s.state
	if !isSame {
		s.state, s.tools = state, map[string]bool{}
		for _, server := range state.Servers {
			for _, tool := range server.Tools {
				s.tools[tool.Name] = true
			}
		}
	}
	if s.Library != nil {
		saved, unfit := s.Library.Load(ctx, func(tool string) bool { return s.tools[tool] })
		isSame = isSame && saved == s.saved && slices.Equal(unfit, s.unfit)
		s.saved, s.unfit = saved, unfit
	}
	if isSame {
		return s.last, nil
	}
	var err error
	s.last, err = s.assemble()
	return s.last, err
}

func (s *Servers) assemble() (*world, error) {
	w := &world{mission: application.DefaultMission, isPlain: true, servers: s.state.Servers, troubles: slices.Concat(s.Skipped, s.state.Troubles)}
	var tools []provider.Capability
	for _, server := range w.servers {
		tools = append(tools, server.Tools...)
	}
	if granted := s.tools; s.Library != nil {
		if save := s.Library.SaveTool(func(tool string) bool { return granted[tool] }); !granted[save.Name] {
			tools = append(tools, save)
		}
	}
	for _, why := range s.unfit {
		w.troubles = append(w.troubles, fleet.Trouble{Name: libraryName, Why: why})
	}
	for i := range tools {
		tools[i].ModelVisible = tools[i].Effect == provider.Read || !s.readOnly
	}
	w.newKernel = func(saved *bundle.Bundle) (*kernel.Kernel, error) {
		const alias = "servers"
		config := kernel.Config{Limits: s.limits, Missions: map[string]kernel.Mission{w.mission: {Bundle: saved, Providers: []string{alias}, Plain: true}}}
		if tools != nil {
			config.Providers = []kernel.Provider{{Provider: record.Provider{Alias: alias, Destination: "mission", Tools: tools}}}
		}
		return kernel.New(&config)
	}
	k, err := w.newKernel(s.saved)
	if err != nil {
		return nil, err
	}
	w.Kernel, w.library = k, s.saved
	return w, nil
}

// kernelWith returns w's kernel with an earlier library, unless that needs a tool which has gone.
func (w *world) kernelWith(saved *bundle.Bundle) *kernel.Kernel {
	if saved != w.library {
		if k, err := w.newKernel(saved); err == nil {
			return k
		}
	}
	return w.Kernel
}

func (s *Servers) recorder(ref string, sink record.Sink) *record.Recorder {
	r := record.New(ref, ref, sink)
	r.SetOrigin(func() record.Origin {
		return record.Origin{Label: "ptc mcp", Version: version.Number, Limits: s.limits.ByKey()}
	})
	r.SetSecrets(s.fleet.Secrets)
	return r
}

func (s *Servers) close() error { return s.fleet.Close() }

// missing returns the troubles of the servers that a program may need: those whose tools it names,
// and those still starting if it searches the tools or calls a saved function. The library counts as a server.
func (w *world) missing(program string) []fleet.Trouble {
	needsAny := slices.ContainsFunc([]string{"(apropos", "(dir", "(doc", "lib/"}, func(s string) bool { return strings.Contains(program, s) })
	return slices.DeleteFunc(slices.Clone(w.troubles), func(t fleet.Trouble) bool {
		isNeeded := t.Name == "" || strings.Contains(program, "tool/"+t.Name+".") || needsAny && isStarting(t)
		isNeeded = isNeeded || t.Name == libraryName && strings.Contains(program, "lib/")
		return !isNeeded
	})
}

func isStarting(t fleet.Trouble) bool {
	return strings.HasPrefix(t.Why, "is still starting") || strings.HasSuffix(t.Why, "is starting again")
}

// worldFor waits a while for a server that the program needs, if that is still starting.
func (g *Gateway) worldFor(ctx context.Context, program string) (*world, error) {
	const patience, recheck = 30 * time.Second, 50 * time.Millisecond
	for deadline := time.Now().Add(patience); ; time.Sleep(recheck) {
		w, err := g.world(ctx)
		if err != nil || ctx.Err() != nil || time.Now().After(deadline) || !slices.ContainsFunc(w.missing(program), isStarting) {
			return w, err
		}
	}
}
