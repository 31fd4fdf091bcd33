// Package components compiles your own PTC-Lisp libraries, for the programs of a ptc.Env to call.
//
// A component is a file of ns, defn, defn- and def forms; docs/components.md has the rules.
// It sees the exports of the components that it names as dependencies, and nothing else.
// Every error from this package is a [*lang.Error].
package components

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/lang"
)

// A Component is one source file.
type Component struct {
	ID           string
	File         string // how errors name it; the ID if empty
	Source       string
	Dependencies []string // IDs, in any order
}

// Libraries returns the shipped libraries with these IDs and all that they depend on, sorted by ID.
func Libraries(ids ...string) ([]Component, error) {
	libraries, err := bundle.Libraries(ids...)
	if err != nil {
		return nil, public(err)
	}
	components := make([]Component, len(libraries))
	for i, l := range libraries {
		components[i] = Component(l)
	}
	return components, nil
}

// A Bundle is compiled components. It is immutable, and safe for concurrent use.
type Bundle bundle.Bundle

// Build compiles components, in any order, into a bundle. It checks each name and call, and computes
// the constants. Each dependency must be among the components; [Libraries] supplies the shipped ones.
func Build(ctx context.Context, components ...Component) (*Bundle, error) {
	b, err := bundle.Build(ctx, internal(components)...)
	if err != nil {
		return nil, public(err)
	}
	return (*Bundle)(b), nil
}

// Hash identifies the sources and dependencies of b, in hex. It is empty if b has no component.
func (b *Bundle) Hash() string { return (*bundle.Bundle)(b).Hash() }

// An Override is a candidate for the source of one component, such as a model might propose.
type Override struct {
	ID     string // of the component that it would replace
	Source string
	// AcceptWidenedEffect lets an export need a new tool, or have a higher effect.
	AcceptWidenedEffect bool
}

// Gate returns nil if o is fit to take the place of its component in base: the bundle compiles
// both ways, each export that a model is shown has a docstring and a signature, and none reaches
// further than before. It calls no tool. A candidate that compiles but is not fit has the
// reason "gate_failed", and a message that names each export at fault.
func Gate(ctx context.Context, base []Component, o Override) error {
	replaced := Component{ID: o.ID}
	if i := slices.IndexFunc(base, func(c Component) bool { return c.ID == o.ID }); i >= 0 {
		replaced = base[i]
	}
	candidate := bundle.NewOverride("", bundle.Component(replaced), o.Source)
	candidate.Provenance.AcceptWidenedEffect = &o.AcceptWidenedEffect
	report, err := bundle.Gate(ctx, internal(base), "", candidate)
	switch {
	case err != nil:
		return public(err)
	case report.Err != nil:
		return public(report.Err)
	case !report.Passed():
		var failures []string
		for _, c := range report.Criteria {
			if !c.Passed() {
				failures = append(failures, c.String())
			}
		}
		return &lang.Error{Reason: "gate_failed", Message: strings.Join(strings.Fields(strings.Join(failures, "; ")), " ")}
	}
	return nil
}

func internal(components []Component) []bundle.Component {
	converted := make([]bundle.Component, len(components))
	for i, c := range components {
		converted[i] = bundle.Component(c)
	}
	return converted
}

// public returns the explanation of a bundle's error, whose own text names neither cause nor place.
func public(err error) error {
	e := bundle.ErrorOf(err)
	why := *e.Why
	if e.Code == bundle.Canceled && why.Reason == "" {
		why.Reason, why.Message = fault.Canceled, why.Cause.Error()
	}
	why.Reason = cmp.Or(why.Reason, fault.Reason(e.Code))
	return lang.ErrorOf(&why)
}
