package bundle

import (
	"context"
	"embed"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/core/fault"
)

//go:embed lib/*.clj
var librarySources embed.FS

// libraryDependencies lists the shipped libraries. Each is lib/ID.clj, and declares the namespace ID.
var libraryDependencies = map[string][]string{
	"agent.core":     {"agent.feedback", "agent.native", "agent.prompt", "agent.retry", "kernel", "llm", "result", "workflow.event"},
	"agent.feedback": nil,
	"agent.main":     {"agent.core"},
	"agent.native":   nil,
	"agent.prompt":   {"kernel"},
	"agent.retry":    nil,
	"analysis":       {"cap"},
	"cap":            nil,
	"debug.nav":      {"cap"},
	"kernel":         nil,
	"llm":            nil,
	"result":         nil,
	"runtime":        nil,
	"workflow.event": nil,
}

// IsLibrary reports whether a shipped library has this ID, which is also the name of its source.
func IsLibrary(id string) bool {
	_, ok := libraryDependencies[id]
	return ok
}

// Libraries returns the shipped libraries with these IDs and all that they depend on, sorted by ID.
func Libraries(ids ...string) ([]Component, error) {
	selected := map[string]bool{}
	for pending := slices.Clone(ids); len(pending) > 0; pending = pending[1:] {
		id := pending[0]
		if !IsLibrary(id) {
			known := slices.Sorted(maps.Keys(libraryDependencies))
			e := newError(Invalid, "there is no library %.128q", id).withHint("the libraries are %s", strings.Join(known, ", "))
			if near := fault.Nearest(id, known); near != "" {
				e.Why.WithHint("did you mean %q?", near)
			}
			return nil, e
		}
		if !selected[id] {
			selected[id], pending = true, append(pending, libraryDependencies[id]...)
		}
	}
	var components []Component
	for _, id := range slices.Sorted(maps.Keys(selected)) {
		c := shipped()[id].Component
		c.Dependencies = slices.Clone(c.Dependencies)
		components = append(components, c)
	}
	return components, nil
}

// A library is compiled when it is first used, and shared by every bundle from then on.
type library struct {
	Component
	unit func() (*unit, error)
}

var shipped = sync.OnceValue(func() map[string]*library {
	libraries := map[string]*library{}
	for id, dependencies := range libraryDependencies {
		source, _ := librarySources.ReadFile("lib/" + id + ".clj") // a test builds every one
		l := &library{Component: Component{ID: id, Source: string(source), Dependencies: dependencies}}
		l.unit = sync.OnceValues(func() (*unit, error) { return l.compile(libraries) })
		libraries[id] = l
	}
	return libraries
})

func (l *library) compile(libraries map[string]*library) (*unit, error) {
	dependencies := make([]*unit, len(l.Dependencies))
	for i, id := range l.Dependencies {
		var err error
		if dependencies[i], err = libraries[id].unit(); err != nil {
			return nil, err
		}
	}
	// No deadline: one caller's haste, or a stalled machine, must not fail all later ones.
	u, err := compileUnit(context.Background(), &l.Component, dependencies)
	if err == nil {
		u.shared = true
	}
	return u, err
}

// compileOrShare shares a library that is as shipped. Code links to the very
// definitions it calls, so its dependencies must be as shipped too.
func compileOrShare(ctx context.Context, c *Component, dependencies []*unit) (*unit, error) {
	if IsLibrary(c.ID) && !slices.ContainsFunc(dependencies, func(u *unit) bool { return !u.shared }) {
		if l := shipped()[c.ID]; l.Source == c.Source && slices.Equal(l.Dependencies, c.Dependencies) {
			return l.unit()
		}
	}
	ctx, cancel := context.WithTimeout(ctx, compileTimeout)
	defer cancel()
	return compileUnit(ctx, c, dependencies)
}
