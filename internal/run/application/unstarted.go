package application

import (
	"path/filepath"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/version"
)

// RecordUnstarted gives sink the record of the run or session ref, which d kept from
// starting. app is what c loaded, or nil if it did not get so far.
func (c *Config) RecordUnstarted(app *App, ref string, sink record.Sink, d *diag.Diagnostic) {
	r := record.New(ref, ref, sink)
	var labels []byte
	if app == nil {
		r.SetOrigin(func() record.Origin { return c.origin(c.Private || d.Private) })
	} else {
		labels = app.Manifest.Labels
		r.SetOrigin(app.origin)
		if app.set != nil {
			r.SetSecrets(app.set.Secrets)
		}
	}
	r.Unstarted(labels, &record.Refusal{
		Phase: d.Code.Entry().Phase, Code: string(d.Code), Summary: d.Headline(), Why: d.Why,
		InComponent: inComponent(d),
	})
}

func inComponent(d *diag.Diagnostic) bool {
	if d.Source == nil || d.Why == nil || d.Why.Place.Source == nil {
		return false
	}
	return *d.Source == *diag.ComponentSource(d.Why.Place.Source.Name)
}

// origin returns as much of a run's origin as is known before any document is read.
func (c *Config) origin(private bool) record.Origin {
	absolute := func(path string) string {
		if whole, err := filepath.Abs(path); path != "" && err == nil {
			return whole
		}
		return path
	}
	return record.Origin{
		Manifest: absolute(c.Manifest), Host: absolute(c.Host), Override: absolute(c.Override), EnvFile: absolute(c.Providers.EnvFile),
		Version: version.Number, Private: private,
	}
}
