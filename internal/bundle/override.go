package bundle

import (
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
)

// overrideFile is how errors name a candidate.
const overrideFile = "component-override"

// An Override replaces the source of one component in one environment. Its JSON form is its descriptor.
type Override struct {
	Target         Target     `json:"target,omitzero"` // zero for the one environment that has the component
	ComponentID    string     `json:"component_id"`
	BaseSourceHash string     `json:"base_source_hash"` // "sha256:" and the hash of the source it replaces
	SourceHash     string     `json:"source_hash"`      // likewise, of Source
	Path           string     `json:"path"`             // of the candidate, under the descriptor's folder
	Provenance     Provenance `json:"provenance,omitzero"`

	Source string `json:"-"` // the candidate
}

// A Target is an environment: {"workflow", ""} or {"mission", NAME}.
type Target struct {
	Environment string `json:"environment"`
	Mission     string `json:"mission,omitempty"`
}

func targetOf(mission string) Target {
	if mission == "" {
		return Target{Environment: "workflow"}
	}
	return Target{Environment: "mission", Mission: mission}
}

// String returns "workflow" or "mission/NAME".
func (t Target) String() string { return strings.TrimSuffix(t.Environment+"/"+t.Mission, "/") }

// Provenance is what an operator says of a candidate's origin. Nothing verifies it.
type Provenance struct {
	RunID               string `json:"run_id,omitempty"`
	PromptHash          string `json:"prompt_hash,omitempty"`
	AuthoredAt          string `json:"authored_at,omitempty"`
	AcceptWidenedEffect *bool  `json:"accept_widened_effect,omitempty"`
}

// NewOverride returns the override that puts source in the place of base, in a
// mission or, for "", in the workflow. Its Path is "candidate.clj".
func NewOverride(mission string, base Component, source string) *Override {
	return &Override{
		Target: targetOf(mission), ComponentID: base.ID, Path: "candidate.clj", Source: source,
		BaseSourceHash: digest(base.Source), SourceHash: digest(source),
	}
}

func digest(source string) string { return canon.Digest([]byte(source)) }

// Apply checks both hashes, and then replaces the component's source in
// environments, which holds the components of each mission by its name and
// those of the workflow under "". If o has no Target, it gets the one it applied to.
func (o *Override) Apply(environments map[string][]Component) error {
	if o.Source == "" {
		return newError(OverrideInvalid, "the candidate %s is empty", o.Path)
	}
	if got := digest(o.Source); got != o.SourceHash {
		return newError(OverrideInvalid, "source_hash is %s, but %s hashes to %s", o.SourceHash, o.Path, got).
			withHint("the candidate has changed since the descriptor was written; ptc materialize writes a matching pair")
	}
	target, err := o.resolve(environments)
	if err != nil {
		return err
	}
	components := slices.Clone(environments[target.Mission])
	c := &components[o.index(components)]
	if got := digest(c.Source); got != o.BaseSourceHash && !c.wasReleased(o.BaseSourceHash) {
		return newError(OverrideInvalid, "base_source_hash is %s, but %s now hashes to %s", o.BaseSourceHash, c.file(), got).
			withHint("the candidate was written against another version of the component; review it, and run ptc materialize again")
	}
	c.Source, c.File = o.Source, overrideFile
	o.Target, environments[target.Mission] = target, components
	return nil
}

func (o *Override) index(components []Component) int {
	return slices.IndexFunc(components, func(c Component) bool { return c.ID == o.ComponentID })
}

// resolve returns the environment in which o applies.
func (o *Override) resolve(environments map[string][]Component) (Target, error) {
	var having []Target
	for _, mission := range slices.Sorted(maps.Keys(environments)) {
		if o.index(environments[mission]) >= 0 {
			having = append(having, targetOf(mission))
		}
	}
	switch {
	case slices.Contains(having, o.Target):
		return o.Target, nil
	case o.Target != Target{} && having != nil:
		return Target{}, newError(OverrideInvalid, "the target, %v, has no component %s; it is in %v", o.Target, o.ComponentID, having)
	case o.Target != Target{}:
		return Target{}, newError(OverrideInvalid, "the application has no component %s", o.ComponentID).withHint("an override replaces a component, and never adds one")
	case len(having) == 1:
		return having[0], nil
	}
	e := newError(OverrideInvalid, "the application has no component %s", o.ComponentID)
	if len(having) > 1 {
		e = newError(OverrideInvalid, "the component %s is in each of %v, so the descriptor needs a target", o.ComponentID, having).
			withHint(`add "target": {"environment": "workflow"}, or {"environment": "mission", "mission": NAME}`)
	}
	e.Untargeted = true
	return Target{}, e
}
