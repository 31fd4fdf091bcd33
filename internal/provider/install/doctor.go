package install

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
)

// A Report is the result of ptc doctor. Checks has only the providers' rows:
// the command puts its own before them.
type Report struct {
	Checks           []Check         `json:"checks"`
	ModelAliases     []ModelAlias    `json:"model_aliases"`
	ProviderActivity bool            `json:"provider_activity"`
	Readiness        string          `json:"readiness"` // "unverified", "ready" or "failed"
	Usage            json.RawMessage `json:"usage"`     // of the models' probes
}

// A Check is a row of a Report.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"` // "pass", "warn", "fail" or "skipped"
	Code   string `json:"code"`
}

// A ModelAlias is an installed model.
type ModelAlias struct {
	Alias    string `json:"alias"`
	Source   string `json:"source"`
	Revision string `json:"installation_revision"`
	Selected bool   `json:"selected"`
	Default  *bool  `json:"default"` // nil unless selected
	Selector string `json:"model_selector,omitempty"`
}

// DoctorOptions are the flags of ptc doctor.
type DoctorOptions struct {
	Options
	Connect       bool // it needs a plan
	ShowSelectors bool
}

// Doctor examines the installations. plan is d's plan for the manifest, or nil
// if there is none. A failure that belongs to a row comes with its Report, whose
// Readiness is then "failed"; any other comes with nil.
func (d *Document) Doctor(ctx context.Context, plan *Plan, o DoctorOptions) (*Report, error) {
	e := examination{plan: plan, passed: map[string]bool{}}
	r := &Report{Checks: []Check{}, ModelAliases: []ModelAlias{}, Readiness: "unverified"}
	var err error
	switch {
	case plan == nil:
	case o.Connect:
		err = e.connect(ctx, o.Options)
		r.Readiness, r.ProviderActivity = "ready", len(plan.choices) > 0
	default:
		err = plan.preflight(ctx, e.pass)
	}
	if err != nil {
		var ok bool
		if e.failure, ok = errors.AsType[*diag.Diagnostic](err); !ok || e.failure.Subject == nil {
			return nil, err
		}
		r.Readiness, r.ProviderActivity = "failed", e.failure.ProviderActivity
	}
	slices.SortFunc(e.probed, func(a, b record.ModelUsage) int { return strings.Compare(a.Alias, b.Alias) })
	r.Usage = canon.Object(record.ByAlias(e.probed)...)
	for _, in := range d.sorted() {
		c := e.choiceOf(in)
		r.Checks = append(r.Checks, e.rows(ctx, in, c)...)
		if !in.model {
			continue
		}
		alias := ModelAlias{Alias: in.Alias, Source: in.Source, Revision: in.Revision, Selected: c != nil}
		if c != nil {
			alias.Default = new(c.preferred)
		}
		if o.ShowSelectors {
			alias.Selector = in.selector
		}
		r.ModelAliases = append(r.ModelAliases, alias)
	}
	return r, err
}

// An examination is how far the checks got.
type examination struct {
	plan    *Plan
	passed  map[string]bool // by row name
	failure *diag.Diagnostic
	probed  []record.ModelUsage
}

func rowName(alias, operation string) string { return "provider/" + alias + "/" + operation }

func (e *examination) pass(alias, operation string) { e.passed[rowName(alias, operation)] = true }

// connect probes one provider at a time, so that nothing is spent after a failure.
func (e *examination) connect(ctx context.Context, o Options) error {
	set, err := e.plan.prepare(ctx, o, e.pass)
	if err != nil {
		return err
	}
	for _, sl := range set.slots {
		if sl.probe == nil {
			continue
		}
		timed, cancel := context.WithTimeout(ctx, e.plan.limits.Duration(limits.DoctorConnectivityTimeout))
		sl.supplies.probed = &record.ModelUsage{Alias: sl.Alias, Revision: sl.Revision}
		err := sl.probe(timed, &sl.supplies)
		cancel()
		if sl.model {
			e.probed = append(e.probed, *sl.supplies.probed)
		}
		if err != nil {
			return sl.explain(opConnectivity, err)
		}
		e.pass(sl.Alias, opConnectivity)
	}
	return nil
}

func (e *examination) choiceOf(in *installation) *choice {
	if e.plan != nil {
		if i := slices.IndexFunc(e.plan.choices, func(c *choice) bool { return c.installation == in }); i >= 0 {
			return e.plan.choices[i]
		}
	}
	return nil
}

func (e *examination) rows(ctx context.Context, in *installation, c *choice) []Check {
	local := rowName(in.Alias, opLocal)
	switch {
	case e.plan == nil:
		return []Check{{local, "skipped", "application_required"}}
	case c == nil: // the manifest runs without it, so a fault is only a warning
		if err := e.plan.checkLocally(ctx, in); err != nil {
			return []Check{{local, "warn", string(diag.From(err).Code)}}
		}
		return []Check{{local, "pass", "available"}}
	}
	rows := []Check{e.row(local), {rowName(in.Alias, opSelection), "pass", "declarative"}}
	add := func(applies bool, operation string) {
		if applies {
			rows = append(rows, e.row(rowName(in.Alias, operation)))
		}
	}
	add(len(c.credentials) > 0, opCredentials)
	add(c.authorize != nil, opAuthorization)
	add(c.probe != nil, opConnectivity)
	return rows
}

func (e *examination) row(name string) Check {
	switch f := e.failure; {
	case e.passed[name]:
		return Check{name, "pass", "available"}
	case f == nil:
		return Check{name, "skipped", "requires_connect"}
	case name == rowName(f.Subject.Name, f.Subject.Operation):
		return Check{name, "fail", string(f.Code)}
	}
	return Check{name, "skipped", "not_verified_due_to_failure"}
}
