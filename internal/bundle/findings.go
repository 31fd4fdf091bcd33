package bundle

import (
	"context"
	"maps"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
)

// Findings returns what the checker finds in the components of b that are not shipped libraries.
// World tells it what is known around the definition of that ref.
func (b *Bundle) Findings(ctx context.Context, world func(ref string) check.World) (found []*fault.Error) {
	for _, c := range b.Components() {
		if c.Shipped() {
			continue
		}
		// A bundle keeps no forms. It has read this source before, so only the context can stop it now.
		f := &file{Source: fault.Source{Name: c.file(), Text: c.Source}}
		namespaces, _ := f.parse(value.NewHeap(ctx, meter.Limits{HeapBytes: workingBytes}))
		for _, ns := range namespaces {
			scope := &eval.Scope{Namespaces: maps.Clone(b.scope.Namespaces)}
			aliases, _ := ns.aliases(scope)
			settings := &eval.Settings{Name: f.Name, Scope: scope, Limits: meter.Limits{Timeout: compileTimeout, HeapBytes: workingBytes}}
			for _, m := range ns.members {
				site := &expand.Member{Source: &f.Source, Form: m.value, Name: m.Ref(), Home: scope.Namespace(ns.Name), Aliases: aliases}
				found = append(found, compile.CheckComponent(ctx, site, settings, world(m.Ref()))...)
			}
		}
	}
	return found
}
