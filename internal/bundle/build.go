package bundle

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
)

// The bounds of a bundle.
const (
	maxComponents  = 128
	maxEdges       = 512
	maxSourceBytes = 2_000_000
)

// A Component is one source file.
type Component struct {
	ID           string
	File         string // how errors name it; the ID if empty
	Source       string
	Dependencies []string // IDs, in any order
}

// IDRule describes what IsID accepts.
const IDRule = `a name of up to 128 lower-case letters, digits, ".", "_" and "-", starting with a letter`

// IsID reports whether s can name a component. Missions and providers are named by the same rule.
func IsID(s string) bool {
	const letters = "abcdefghijklmnopqrstuvwxyz"
	return len(s) <= 128 && strings.IndexAny(s, letters) == 0 && strings.Trim(s, letters+"0123456789._-") == ""
}

func (c *Component) file() string { return cmp.Or(c.File, c.ID) }

func sourceHash(source string) string { return canon.Sum([]byte(source)) }

// Build compiles components, in any order, into a bundle. Each dependency must
// be among them; Libraries supplies the shipped ones.
func Build(ctx context.Context, components ...Component) (*Bundle, error) {
	b, _, err := build(ctx, components)
	return b, err
}

// A unit is one compiled component.
type unit struct {
	namespaces []*namespace
	shared     bool   // it is a shipped library, compiled once for the process
	wrongCall  *Error // the first; see CheckCalls
}

func build(ctx context.Context, components []Component) (*Bundle, map[string]*unit, error) {
	ordered, err := order(components)
	if err != nil {
		return nil, nil, err
	}
	units := make(map[string]*unit, len(ordered))
	namespaces, owners := map[string]*eval.Namespace{}, map[string]string{}
	for _, c := range ordered {
		dependencies := make([]*unit, len(c.Dependencies))
		for i, id := range c.Dependencies {
			dependencies[i] = units[id]
		}
		u, err := compileOrShare(ctx, c, dependencies)
		if err != nil {
			return nil, nil, err
		}
		for _, ns := range u.namespaces {
			if owner, taken := owners[ns.Name]; taken {
				return nil, nil, ns.file.fail(ns.form, ns.form, "the component %s has already declared the namespace %s", owner, ns.Name)
			}
			namespaces[ns.Name], owners[ns.Name] = ns.Namespace, c.ID
		}
		units[c.ID] = u
	}
	b := newBundle(namespaces)
	b.components, b.scope.Hash = ordered, hash(ordered)
	for _, c := range ordered {
		b.wrongCall = cmp.Or(b.wrongCall, units[c.ID].wrongCall)
	}
	return b, units, nil
}

// order returns copies of the components in compile order: each after its
// dependencies, and the smallest ID first among those that are ready.
func order(components []Component) ([]*Component, error) {
	waiting := make(map[string]*Component, len(components))
	edges, bytes := 0, 0
	for _, c := range components {
		if !IsID(c.ID) || waiting[c.ID] != nil {
			return nil, newError(Invalid, "the component id %.128q is repeated, or is not %s", c.ID, IDRule)
		}
		c.Dependencies = slices.Compact(slices.Sorted(slices.Values(c.Dependencies)))
		waiting[c.ID] = &c
		edges, bytes = edges+len(c.Dependencies), bytes+len(c.Source)
	}
	if len(components) > maxComponents || edges > maxEdges || bytes > maxSourceBytes {
		return nil, newError(LimitExceeded, "with its libraries the bundle has %d components, %d dependencies and %d bytes of source; the limits are %d, %d and %d",
			len(components), edges, bytes, maxComponents, maxEdges, maxSourceBytes)
	}
	ids := slices.Sorted(maps.Keys(waiting))
	for _, id := range ids {
		for _, dependency := range waiting[id].Dependencies {
			if waiting[dependency] == nil {
				return nil, notSelected(id, dependency, ids)
			}
		}
	}
	blocker := func(id string) int {
		return slices.IndexFunc(waiting[id].Dependencies, func(d string) bool { return waiting[d] != nil })
	}
	var ordered []*Component
	for len(ids) > 0 {
		ready := slices.IndexFunc(ids, func(id string) bool { return blocker(id) < 0 })
		if ready < 0 {
			return nil, cycle(ids[0], func(id string) string { return waiting[id].Dependencies[blocker(id)] })
		}
		ordered = append(ordered, waiting[ids[ready]])
		delete(waiting, ids[ready])
		ids = slices.Delete(ids, ready, ready+1)
	}
	return ordered, nil
}

func notSelected(id, dependency string, selected []string) error {
	e := newError(Invalid, "the component %s depends on %.128q, which is not among the components beside it", id, dependency)
	if IsLibrary(dependency) {
		return e.withHint(`naming a library does not select it: add {"library": %q} to "components"`, dependency)
	}
	if near := fault.Nearest(dependency, selected); near != "" {
		return e.withHint("did you mean %q?", near)
	}
	return e
}

// cycle follows next from id until it comes round.
func cycle(id string, next func(string) string) error {
	var path []string
	for ; !slices.Contains(path, id); id = next(id) {
		path = append(path, id)
	}
	path = append(path[slices.Index(path, id):], id)
	return newError(Invalid, "components depend on each other in a cycle: %s", strings.Join(path, " → "))
}

func hash(components []*Component) string {
	var frames []canon.Record
	for _, c := range components {
		frames = append(frames, outline{sourceHash(c.Source), c.Dependencies}.frame(c.ID))
	}
	return hashOf(frames)
}
