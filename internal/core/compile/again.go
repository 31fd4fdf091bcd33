package compile

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// Again repeats a Turn, for a session that may have more names by now.
func Again(h *value.Heap, source *fault.Source, recipe bytecode.Recipe, now *expand.Session, settings *eval.Settings) (*bytecode.Unit, error) {
	c := begin(settings)
	defer c.end()
	c.recipe, c.settings.Name, c.settings.Plain, c.settings.Alone = &recipe, source.Name, recipe.Plain, recipe.Alone
	c.input.Session = &expand.Session{Names: now.Names[:recipe.Names], Slots: now.Slots, HasEffects: recipe.HasEffects}
	return c.unit(h, source.Text)
}

func (c *compilation) optimizes() bool {
	if c.recipe != nil {
		return c.recipe.Optimized
	}
	return !c.settings.Plain && c.Nodes*optimizedNodeSize <= c.Heap.Quota()
}

func (c *compilation) noteRecipe(parts *bytecode.Parts, optimized bool) {
	session := c.input.Session
	bytecode.ProtoOf(parts.Main).Origin.Recipe = bytecode.Recipe{
		Names: len(session.Names), HasEffects: session.HasEffects, Plain: c.settings.Plain, Alone: c.settings.Alone, Optimized: optimized,
	}
}
