package bundle

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// The bounds of an override's two files.
const (
	maxDescriptorBytes = 64 << 10
	maxCandidateBytes  = 1 << 20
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

func digest(source string) string { return "sha256:" + sourceHash(source) }

func invalidOverride(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.OverrideInvalid, format, args...).In(diag.OverrideSource())
}

// ReadOverride reads the descriptor at path and the candidate that it names, each once.
func ReadOverride(path string) (*Override, error) {
	data, err := jsondoc.ReadFile(path, maxDescriptorBytes)
	if err != nil {
		return nil, unreadableOverride(err)
	}
	o, err := parseDescriptor(path, data)
	if err != nil {
		return nil, err
	}
	folder, err := jsondoc.FolderOf(path)
	if err == nil {
		data, err = folder.Read(o.Path, maxCandidateBytes)
	}
	if err != nil {
		return nil, unreadableOverride(err)
	}
	o.Source = string(data)
	return o, nil
}

func unreadableOverride(err error) error {
	d := invalidOverride("%v", err)
	if errors.Is(err, jsondoc.ErrTooLarge) {
		d.Code = diag.DocumentLimitExceeded
	}
	return d
}

func parseDescriptor(name string, data []byte) (*Override, error) {
	const invalid = diag.OverrideInvalid
	doc, err := jsondoc.Parse(name, data, jsondoc.Rules{
		Source: diag.OverrideSource(), Syntax: invalid, Duplicate: invalid, Limit: diag.DocumentLimitExceeded, Missing: invalid, Invalid: invalid,
	})
	if err != nil {
		return nil, err
	}
	root := doc.Root().Object("target", "provenance", "component_id", "base_source_hash", "source_hash", "path")
	for _, key := range [...]string{"component_id", "base_source_hash", "source_hash", "path"} {
		root.Sealed().Need(key)
	}
	// A faulty field's path is its own, whatever inside it is wrong. They are checked in this order.
	o := &Override{
		Target:         parseTarget(root.Get("target").Sealed()),
		Provenance:     parseProvenance(root.Get("provenance").Sealed()),
		ComponentID:    root.Get("component_id").ID(),
		BaseSourceHash: parseDigest(root.Get("base_source_hash")),
		SourceHash:     parseDigest(root.Get("source_hash")),
		Path:           root.Get("path").Match("a file's name", func(s string) bool { return jsondoc.Confined(s) || escapes(s) }),
	}
	if err := doc.Err(); err != nil {
		return nil, err
	}
	if escapes(o.Path) { // like a link that leads outside, it is no fault of the field's shape
		return nil, invalidOverride(`path must be relative, and stay under this file's folder without ".."`).At(root.Get("path").Place())
	}
	return o, nil
}

func escapes(path string) bool {
	return strings.HasPrefix(path, "/") || slices.Contains(strings.Split(path, "/"), "..")
}

func parseDigest(n jsondoc.Node) string {
	return n.Match(`"sha256:" and 64 lower-case hex digits`, canon.IsDigest)
}

func parseTarget(n jsondoc.Node) Target {
	n = n.Object("environment", "mission")
	t := Target{Environment: n.Need("environment").OneOf("workflow", "mission")}
	if t.Environment == "mission" {
		t.Mission = n.Need("mission").ID()
	} else {
		n.Object("environment")
	}
	return t
}

func parseProvenance(n jsondoc.Node) Provenance {
	n = n.Object("run_id", "prompt_hash", "authored_at", "accept_widened_effect")
	p := Provenance{
		RunID: n.Get("run_id").Match(`up to 128 letters, digits, ".", "_", ":" and "-", starting with a letter or digit`, func(s string) bool {
			return jsondoc.IsWord(s, jsondoc.Alphanumeric, jsondoc.Alphanumeric+"._:-", 128)
		}),
		PromptHash: parseDigest(n.Get("prompt_hash")),
		AuthoredAt: n.Get("authored_at").Match("a time in UTC, such as 2026-03-01T10:00:00Z", func(s string) bool {
			_, err := time.Parse(time.RFC3339, s)
			return err == nil && (strings.HasSuffix(s, "Z") || strings.HasSuffix(s, "+00:00"))
		}),
	}
	if accept := n.Get("accept_widened_effect"); accept.Present() {
		p.AcceptWidenedEffect = new(accept.Bool())
	}
	return p
}

// Apply checks both hashes, and then replaces the component's source in
// environments, which holds the components of each mission by its name and
// those of the workflow under "". If o has no Target, it gets the one it applied to.
func (o *Override) Apply(environments map[string][]Component) error {
	if o.Source == "" {
		return invalidOverride("the candidate %s is empty", o.Path)
	}
	if got := digest(o.Source); got != o.SourceHash {
		return invalidOverride("source_hash is %s, but %s hashes to %s", o.SourceHash, o.Path, got).
			WithHint("the candidate has changed since the descriptor was written; ptc materialize writes a matching pair")
	}
	target, err := o.resolve(environments)
	if err != nil {
		return err
	}
	components := slices.Clone(environments[target.Mission])
	c := &components[o.index(components)]
	if got := digest(c.Source); got != o.BaseSourceHash && !c.wasReleased(o.BaseSourceHash) {
		return invalidOverride("base_source_hash is %s, but %s now hashes to %s", o.BaseSourceHash, c.file(), got).
			WithHint("the candidate was written against another version of the component; review it, and run ptc materialize again")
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
		return Target{}, invalidOverride("the target, %v, has no component %s; it is in %v", o.Target, o.ComponentID, having)
	case o.Target != Target{}:
		return Target{}, invalidOverride("the application has no component %s", o.ComponentID).WithHint("an override replaces a component, and never adds one")
	case len(having) == 0:
		return Target{}, invalidOverride("the application has no component %s", o.ComponentID).WithPath("")
	case len(having) > 1:
		return Target{}, invalidOverride("the component %s is in each of %v, so the descriptor needs a target", o.ComponentID, having).WithPath("").
			WithHint(`add "target": {"environment": "workflow"}, or {"environment": "mission", "mission": NAME}`)
	}
	return having[0], nil
}
