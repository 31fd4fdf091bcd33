package bundle

import (
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// effectRank orders the effects from harmless to not. Any other text is -1.
func effectRank(effect string) int { return slices.Index(provider.Effects(), provider.Effect(effect)) }

// infer sets the tools and the effect of each definition of ns. A tool or an
// effect starts at the definitions that state it, or use a dependency that has
// it, and spreads to whatever uses them. So cycles need no special care, and
// the work is no more than the size of the answer.
func (ns *namespace) infer(h *value.Heap) error {
	users := map[*eval.Definition][]*eval.Definition{}
	tools, effects := map[string][]*eval.Definition{}, map[string][]*eval.Definition{}
	start := func(d *eval.Definition, named []string, effect string) {
		if h.AllocEach(len(named), value.Size) != nil {
			return
		}
		for _, tool := range named {
			tools[tool] = append(tools[tool], d)
		}
		effects[effect] = append(effects[effect], d)
		if len(named) > 0 {
			effects[string(provider.Read)] = append(effects[string(provider.Read)], d)
		}
	}
	for _, m := range ns.members {
		m.Effect = string(provider.Unknown)
		start(m.Definition, m.tools, m.declared)
		for _, used := range m.Uses {
			if ns.Definitions[used.Name] == used {
				users[used] = append(users[used], m.Definition)
			} else {
				start(m.Definition, used.Tools, used.Effect)
			}
		}
	}
	spread := func(pending []*eval.Definition, reach func(*eval.Definition)) {
		for seen := map[*eval.Definition]bool{}; len(pending) > 0 && h.Step(1) == nil; pending = pending[1:] {
			if d := pending[0]; !seen[d] {
				seen[d], pending = true, append(pending, users[d]...)
				h.Charge(value.Size)
				reach(d)
			}
		}
	}
	for _, tool := range slices.Sorted(maps.Keys(tools)) {
		spread(tools[tool], func(d *eval.Definition) { d.Tools = append(d.Tools, tool) })
	}
	for _, effect := range provider.Effects() { // the highest comes last
		spread(effects[string(effect)], func(d *eval.Definition) { d.Effect = string(effect) })
	}
	return h.Err()
}
