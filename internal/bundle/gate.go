package bundle

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
)

// A Report is what Gate found.
type Report struct {
	Environment string // "workflow" or "mission/NAME"
	Criteria    []Criterion
	Err         error // why G1 failed; nil if it passed
}

// A Criterion is the answer to one of the gate's questions.
type Criterion struct {
	id, status, summary string
	detail              map[string]json.RawMessage
}

const (
	passed  = "pass"
	failed  = "fail"
	blocked = "blocked" // the question could not be asked
)

// Passed reports whether the candidate meets c.
func (c Criterion) Passed() bool { return c.status == passed }

// String returns a line for c, and under it one for each detail that is not empty.
func (c Criterion) String() string {
	text := fmt.Sprintf("%s %s: %s", c.id, c.status, c.summary)
	for _, key := range slices.Sorted(maps.Keys(c.detail)) {
		if detail := string(c.detail[key]); !slices.Contains([]string{"[]", "false", `{"removed":[]}`}, detail) {
			text += fmt.Sprintf("\n      %s: %s", key, fault.Printable(detail))
		}
	}
	return text
}

// Passed reports whether the candidate is fit to be promoted.
func (r *Report) Passed() bool {
	return !slices.ContainsFunc(r.Criteria, func(c Criterion) bool { return !c.Passed() })
}

// String returns the environment and each criterion.
func (r *Report) String() string {
	var b strings.Builder
	fmt.Fprintf(&b, "environment: %s\n", r.Environment)
	for _, c := range r.Criteria {
		fmt.Fprintf(&b, "  %s\n", c)
	}
	return b.String()
}

// Gate judges the candidate in o. base is the components of its target, and
// entry is the workflow's, or empty for a mission. It asks:
//
//	G1  Does the bundle compile, with the base and with the candidate?
//	G2  Does every export that a model is shown have a docstring and a signature?
//	G3  Does no export need a new tool, or have a higher effect? The provenance can accept that.
//	G4  Are the dependencies unchanged? An override cannot change them.
//
// It fails only if o does not apply to base. It calls no tool.
func Gate(ctx context.Context, base []Component, entry string, o *Override) (*Report, error) {
	environments := map[string][]Component{o.Target.Mission: base}
	if err := o.Apply(environments); err != nil {
		return nil, err
	}
	r := &Report{Environment: o.Target.String()}
	g1 := Criterion{"G1", passed, "the candidate compiles in its environment", map[string]json.RawMessage{
		"environment": canon.AppendString(nil, r.Environment), "component_id": canon.AppendString(nil, o.ComponentID),
	}}
	g2 := Criterion{"G2", blocked, "there are no exports to read", map[string]json.RawMessage{}}
	g3 := Criterion{"G3", blocked, "there are no exports to compare", map[string]json.RawMessage{}}

	failure := "the bundle does not compile even with its base"
	before, err := survey(ctx, base, o.ComponentID)
	var after surface
	if err == nil {
		failure = "the bundle does not compile with the candidate"
		after, err = survey(ctx, environments[o.Target.Mission], o.ComponentID)
	}
	if err != nil {
		g1.status, g1.summary, g1.detail["reason"] = failed, failure, canon.AppendString(nil, string(ErrorOf(err).Code))
	} else {
		accepted := o.Provenance.AcceptWidenedEffect != nil && *o.Provenance.AcceptWidenedEffect
		g2, g3 = documented(after), contained(before, after, accepted)
		if entry != "" {
			if err = after.bundle.CheckEntry(entry); err != nil {
				g1.status, g1.summary, g1.detail["entry"] = failed, "the workflow's entry can no longer be called", canon.AppendString(nil, entry)
			}
		}
	}
	r.Err, r.Criteria = err, []Criterion{g1, g2, g3, {"G4", passed, "an override keeps the declared dependencies", map[string]json.RawMessage{}}}
	return r, nil
}

// A surface is a bundle's exports, parted into one component's and the others'.
type surface struct {
	bundle      *Bundle
	own, others []*eval.Definition
	byRef       map[string]*eval.Definition
}

func survey(ctx context.Context, components []Component, id string) (surface, error) {
	b, units, err := build(ctx, components)
	if err != nil {
		return surface{}, err
	}
	s, declared := surface{bundle: b, byRef: map[string]*eval.Definition{}}, map[string]bool{}
	for _, ns := range units[id].namespaces {
		declared[ns.Name] = true
	}
	for _, d := range b.Exports() {
		s.byRef[d.Ref()] = d
		if declared[d.Namespace] {
			s.own = append(s.own, d)
		} else {
			s.others = append(s.others, d)
		}
	}
	return s, nil
}

func list(items [][]byte) []byte { return canon.Array(items, func(item []byte) []byte { return item }) }

func documented(s surface) Criterion {
	var lacking [][]byte
	for _, d := range s.own {
		var missing []string
		if d.Signature == "" {
			missing = append(missing, "signature")
		}
		if strings.TrimSpace(d.Doc) == "" {
			missing = append(missing, "doc")
		}
		if missing != nil && !d.Discoverable {
			lacking = append(lacking, canon.Object(canon.Text("ref", d.Ref()), canon.Raw("missing", canon.Strings(missing))))
		}
	}
	c := Criterion{"G2", passed, "every export that a model is shown is documented", map[string]json.RawMessage{"exports": list(lacking)}}
	if lacking != nil {
		c.status, c.summary = failed, "an export that a model is shown needs a docstring and a :signature (a constant, a :type)"
	}
	return c
}

func contained(before, after surface, accepted bool) Criterion {
	var widened, indeterminate, transitive [][]byte
	for _, d := range after.own {
		base := before.byRef[d.Ref()]
		if change := widening(base, d); change != nil {
			widened = append(widened, change)
		} else if base == nil && d.Effect == string(provider.Unknown) {
			indeterminate = append(indeterminate, canon.Object(canon.Text("ref", d.Ref()), canon.Text("effect", d.Effect)))
		}
	}
	for _, d := range after.others {
		if change := widening(before.byRef[d.Ref()], d); change != nil {
			transitive = append(transitive, change)
		}
	}
	var removed []string
	for _, d := range before.own {
		if after.byRef[d.Ref()] == nil {
			removed = append(removed, d.Ref())
		}
	}
	c := Criterion{"G3", passed, "no export reaches further than in the base", map[string]json.RawMessage{
		"widened": list(widened), "indeterminate": list(indeterminate), "transitive": list(transitive),
		"accepted":        fmt.Append(nil, accepted && widened != nil),
		"surface_changes": canon.Object(canon.Raw("removed", canon.Strings(removed))),
	}}
	if widened != nil && accepted {
		c.summary = "an export reaches further than in the base, and that was accepted"
	} else if widened != nil {
		c.status, c.summary = failed, "an export reaches further than in the base; --accept-widened-effect allows it"
	}
	return c
}

// widening describes how d reaches further than base, which is nil if d is new. It returns nil if d does not.
func widening(base, d *eval.Definition) []byte {
	gained, baseEffect, raised := d.Tools, "", d.Effect == string(provider.Write)
	if base != nil {
		gained = slices.DeleteFunc(slices.Clone(d.Tools), func(tool string) bool {
			_, had := slices.BinarySearch(base.Tools, tool)
			return had
		})
		baseEffect, raised = base.Effect, effectRank(d.Effect) > effectRank(base.Effect)
	}
	if len(gained) == 0 && !raised {
		return nil
	}
	return canon.Object(canon.Text("ref", d.Ref()), canon.Raw("gained_requirements", canon.Strings(gained)),
		canon.Raw("effect", canon.Object(canon.TextOrNull("base", baseEffect), canon.Text("candidate", d.Effect))))
}
