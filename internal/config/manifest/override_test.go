package manifest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/outcome/diag"
)

func TestDescriptor(t *testing.T) {
	base := bundle.Component{ID: "lib", Source: "(ns lib)"}
	o := bundle.NewOverride("", base, "(ns lib) (def k 1)")
	o.Target, o.Provenance = bundle.Target{}, bundle.Provenance{RunID: "run-1", AcceptWidenedEffect: new(false)}
	data, _ := json.Marshal(o)
	descriptor := string(data)

	for _, c := range []struct {
		old, edit string
		workflow  bool // has the component too
		code      diag.Code
		path      string
	}{
		{old: "{", edit: "\ufeff{"},
		{old: "{", edit: `{"target":{"environment":"mission","mission":"m"},`, workflow: true},
		{workflow: true, code: diag.OverrideInvalid, path: `""`},
		{old: `"lib"`, edit: `"other"`, code: diag.OverrideInvalid, path: `""`},
		{old: `"path":"candidate.clj",`, code: diag.OverrideInvalid, path: `""`},
		{old: "{", edit: `{"path":"x",`, code: diag.OverrideInvalid, path: `""`},
		{old: "{", edit: `{"target":{"environment":"workflow","mission":"m"},`, code: diag.OverrideInvalid, path: `"/target"`},
		{old: "{", edit: `{"target":{"environment":"workflow"},`, code: diag.OverrideInvalid, path: "null"},
		{old: "run-1", edit: "-1", code: diag.OverrideInvalid, path: `"/provenance"`},
		{old: "candidate.clj", edit: "", code: diag.OverrideInvalid, path: `"/path"`},
		{old: "candidate.clj", edit: "/candidate.clj", code: diag.OverrideInvalid, path: "null"},
		{old: "candidate.clj", edit: "outside.clj", code: diag.OverrideInvalid, path: "null"},
		{old: "{", edit: strings.Repeat(" ", maxDescriptorBytes) + "{", code: diag.DocumentLimitExceeded, path: "null"},
	} {
		dir, elsewhere := t.TempDir(), filepath.Join(t.TempDir(), "candidate.clj")
		path := filepath.Join(dir, "d.json")
		for name, text := range map[string]string{path: strings.Replace(descriptor, c.old, c.edit, 1), filepath.Join(dir, o.Path): o.Source, elsewhere: o.Source} {
			if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if err := os.Symlink(elsewhere, filepath.Join(dir, "outside.clj")); err != nil {
			t.Fatal(err)
		}
		shared := []bundle.Component{base}
		environments := map[string][]bundle.Component{"m": shared}
		if c.workflow {
			environments[""] = shared
		}
		read, err := ReadOverride(path)
		if err == nil {
			err = read.Apply(environments)
		}
		if err != nil {
			d := diag.From(err)
			if at, _ := json.Marshal(d.Path); d.Code != c.code || string(at) != c.path {
				t.Errorf("%.60s: got %s at %s: %s", c.edit, d.Code, at, d.Explain(false))
			}
		} else if c.code != "" || environments["m"][0].Source != o.Source || shared[0].Source != base.Source || read.Target.String() != "mission/m" {
			t.Errorf("%.60s: applied as %+v", c.edit, environments)
		}
	}
}
