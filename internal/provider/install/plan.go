package install

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
)

// A Plan is a manifest's request that the host document allows. It never changes.
type Plan struct {
	doc     *Document
	choices []*choice // the workflow's first
	limits  limits.Set
	private bool
}

// A choice is one selection, checked.
type choice struct {
	*installation
	recipe
	at   diag.Occurrence
	peer int // if the recipe needs another choice, its index
}

// Select checks a request against the installations, in phase
// provider_declaration. It reads no file or credential, and starts nothing.
func (d *Document) Select(r manifest.Request) (*Plan, error) {
	p := &Plan{doc: d, limits: r.Limits, private: r.Private}
	for i, s := range slices.Concat(r.Workflow, r.Mission) {
		at := diag.Occurrence{Destination: string(Workflow), Index: i}
		if i >= len(r.Workflow) {
			at = diag.Occurrence{Destination: string(Mission), Index: i - len(r.Workflow)}
		}
		if err := p.choose(s, at); err != nil {
			return nil, err
		}
	}
	for _, c := range p.choices {
		if err := p.pair(c); err != nil {
			return nil, err
		}
		if err := c.admit(p.private); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Private reports whether the request, or a selected provider, makes the run private.
func (p *Plan) Private() bool { return p.private }

// Declarations returns the selections as a canonical JSON array, for a digest.
// It holds no secret, path or endpoint.
func (p *Plan) Declarations() json.RawMessage {
	all := []map[string]any{}
	for _, c := range p.choices {
		all = append(all, map[string]any{"destination": c.at.Destination, "declaration": c.declaration()})
	}
	return canonical(all)
}

func (p *Plan) choose(s manifest.Selection, at diag.Occurrence) error {
	installed := p.doc.sorted()
	i := slices.IndexFunc(installed, func(in *installation) bool { return in.Alias == s.Name })
	if i < 0 {
		return blame(unknown(s.Name, installed), s.Name, "declaration", &at)
	}
	c := &choice{installation: installed[i], at: at}
	if !slices.Contains(c.Destinations, Destination(at.Destination)) {
		return c.blame("selection", diag.New(diag.PlacementDenied, "%q has the source %s, which cannot go in providers.%s", c.Alias, c.Source, at.Destination).
			WithHint("move it to providers.%s", c.Destinations[0]))
	}
	// The wrapping gives each fault the name it has in the manifest: config.allow.
	const bad = diag.SelectionInvalid
	doc, err := jsondoc.Parse("", fmt.Appendf(nil, `{"config":%s}`, cmp.Or(string(s.Config), "{}")),
		jsondoc.Rules{Syntax: bad, Duplicate: bad, Limit: bad, Missing: bad, Invalid: bad})
	if err == nil {
		c.recipe = c.narrow(doc.Root().Get("config"), &p.limits)
		err = doc.Err()
	}
	if err != nil {
		d := diag.From(err).At(fault.Place{})
		d.Path, d.Why.Message = nil, fmt.Sprintf("providers.%s[%d].%s", at.Destination, at.Index, d.Why.Message)
		return c.blame("selection", d)
	}
	if i := slices.IndexFunc(p.choices, func(c *choice) bool { return c.preferred }); i >= 0 && c.preferred {
		return c.blame("selection", diag.New(bad, "%q and %q cannot both be the default model", p.choices[i].Alias, c.Alias))
	}
	p.choices, p.private = append(p.choices, c), p.private || c.DataClass == Private
	return nil
}

func unknown(alias string, installed []*installation) *diag.Diagnostic {
	if len(installed) == 0 {
		return diag.New(diag.ProviderUnknown, "the manifest selects %q, and no host document installs anything", alias).WithHint("pass --host-config FILE")
	}
	var aliases []string
	for _, in := range installed {
		aliases = append(aliases, in.Alias)
	}
	return diag.New(diag.ProviderUnknown, "the host document does not install %q", alias).WithHint("it installs %s", strings.Join(aliases, ", "))
}

// pair finds the one other choice that c needs.
func (p *Plan) pair(c *choice) error {
	found := 0
	for i, other := range p.choices {
		if slices.Contains(c.needs, other.Source) {
			c.peer = i
			found++
		}
	}
	if len(c.needs) > 0 && found != 1 {
		return c.blame("selection", diag.New(diag.DependencyInvalid, "%q needs exactly one %s selected beside it, and there are %d",
			c.Alias, strings.Join(c.needs, " or "), found))
	}
	return nil
}

func (c *choice) admit(private bool) error {
	class := Normal
	if private {
		class = Private
	}
	if slices.Contains(c.AcceptsData, class) {
		return nil
	}
	return c.blame("selection", diag.New(diag.DataPolicyDenied, "this run's data is of class %s, which %q does not accept", class, c.Alias).
		WithHint("if it may see such data, add %q to its accepts_data in the host document", class))
}

func (c *choice) declaration() map[string]any {
	mode := "none"
	if c.authorize != nil {
		mode = "oauth"
	}
	return map[string]any{
		"name": c.Alias, "source": c.Source, "installation_revision": c.Revision,
		"data_class": c.DataClass, "accepts_data": c.AcceptsData, "authorization_mode": mode, "config": c.config,
	}
}

// snapshot returns the trace's record of c, as acquired.
func (c *choice) snapshot(acquisition json.RawMessage) json.RawMessage {
	s := map[string]any{"declaration": c.declaration(), "acquisition": acquisition, "acquisition_identity_hash": canon.Sum(canonical(acquisition))}
	var content struct {
		Hash string `json:"content_snapshot_hash"`
	}
	if json.Unmarshal(acquisition, &content) == nil && content.Hash != "" {
		s["content_snapshot_hash"] = content.Hash
	}
	s["snapshot_hash"] = canon.Sum(canonical(s))
	s["provider"] = c.Alias
	return canonical(s)
}

// canonical encodes a value that we built from strings, integers and checked JSON.
func canonical(v any) json.RawMessage {
	text, err := json.Marshal(v)
	if err == nil {
		text, err = canon.JSON(text)
	}
	if err != nil {
		panic(err)
	}
	return text
}

func (c *choice) blame(operation string, d *diag.Diagnostic) *diag.Diagnostic {
	return blame(d, c.Alias, operation, new(c.at))
}

func blame(d *diag.Diagnostic, alias, operation string, at *diag.Occurrence) *diag.Diagnostic {
	d.Subject = &diag.Subject{Kind: "provider", Name: alias, Operation: operation, Occurrence: at}
	return d
}
