package components_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

func TestErrorsNameCauseAndPlace(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	build := func(ctx context.Context, source string, dependencies ...string) error {
		_, err := components.Build(ctx, components.Component{ID: "shop", Source: source, Dependencies: dependencies})
		return err
	}
	gate := func(id, source string) error {
		base := []components.Component{{ID: "shop", Source: "(ns shop)"}}
		return components.Gate(t.Context(), base, components.Override{ID: id, Source: source})
	}
	_, noLibrary := components.Libraries("reslt")
	for want, err := range map[string]error{
		"shop:2:13: unbound_var: frob":                        build(t.Context(), "(ns shop)\n(defn f [] (frob))"),
		"shop:1:1: parse_error":                               build(t.Context(), "(ns shop"),
		`bundle_invalid: the component shop depends on "tax"`: build(t.Context(), "(ns shop)", "tax"),
		"canceled": build(canceled, "(ns shop) (def k (loop [] (recur)))"),
		`bundle_invalid: there is no library "reslt"`:             noLibrary,
		"no component tax":                                        gate("tax", "(ns tax)"),
		"1:19: unbound_var: frob":                                 gate("shop", "(ns shop) (def k (frob))"),
		`exports: [{"missing":["signature","doc"],"ref":"shop/f"`: gate("shop", "(ns shop) (defn f [] 1)"),
	} {
		if e, ok := errors.AsType[*lang.Error](err); !ok || !strings.Contains(e.Error(), want) {
			t.Errorf("got %v, want a *lang.Error with %s", err, want)
		}
	}
}
