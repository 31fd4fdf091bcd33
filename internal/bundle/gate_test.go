package bundle

import (
	"strings"
	"testing"
)

func TestGate(t *testing.T) {
	base := []Component{
		{ID: "lib", Source: "(ns lib {:visibility :discoverable}) (defn a [] (tool/read {})) (defn b [] (tool/write {})) (defn gone [x] x)"},
		{ID: "app", Source: "(ns app) (defn run [x] (lib/a))", Dependencies: []string{"lib"}},
	}
	candidate := `(ns lib {:visibility :discoverable}) (defn a [] (tool/read {}) (b)) (defn b [] (tool/write {})) (defn fresh {:visibility :prompt} [] 1)`
	report, err := Gate(t.Context(), base, "lib/gone", NewOverride("", base[0], candidate))
	if err != nil || report.Passed() {
		t.Fatalf("got %v, %v", report, err)
	}
	for _, want := range []string{
		"G1 fail", `entry: "lib/gone"`,
		"G2 fail", `exports: [{"missing":["signature","doc"],"ref":"lib/fresh"}]`,
		"G3 fail", `widened: [{"effect":{"base":"read","candidate":"read"},"gained_requirements":["write"],"ref":"lib/a"}]`,
		`indeterminate: [{"effect":"unknown","ref":"lib/fresh"}]`, `surface_changes: {"removed":["lib/gone"]}`, `"ref":"app/run"`,
		"G4 pass",
	} {
		if !strings.Contains(report.String(), want) {
			t.Errorf("the report lacks %s:\n%s", want, report)
		}
	}
}
