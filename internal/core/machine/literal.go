package machine

import (
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A literal is the place of a regex or a tool/name in a function. Those are equal only
// to themselves, so one that a session keeps must come back as the function's own.
type literal struct {
	code  *bytecode.Proto
	index int // among literalsOf its constants
}

// literalsOf returns the regexes and tools among some constants, at any depth.
func literalsOf(h *value.Heap, constants []value.Value) (found []value.Value) {
	seen := map[value.Identity]bool{}
	for queue := slices.Clone(constants); len(queue) > 0 && h.Step(1) == nil; queue = queue[1:] {
		v := queue[0]
		_, isRegex := v.Object().(*eval.Regex)
		_, isTool := stdlib.ToolName(v)
		if isRegex || isTool {
			found = append(found, v)
		} else if v.IsCollection() && !v.IsFrozen() && !seen[v.Identity()] { // what a component has, the catalog names
			seen[v.Identity()] = true
			queue = appendHeld(h, queue, v)
		}
	}
	return found
}

func literalText(v value.Value) string {
	if r, ok := v.Object().(*eval.Regex); ok {
		return r.String()
	}
	name, _ := stdlib.ToolName(v)
	return name
}

// literal makes a new one if this release has put it elsewhere.
func (r *restorer) literal(p []value.Value) (value.Value, error) {
	h, index, text, isTool := &r.m.Heap, p[1].Int(), p[2].Text(), p[3].Truthy()
	code, ok := p[0].Object().(*bytecode.Proto)
	if !ok {
		return value.Nil, image.ErrDamaged
	}
	all, ok := r.literals[code]
	if !ok {
		all = literalsOf(h, code.Constants)
		r.literals[code] = all
	}
	switch {
	case uint64(index) < uint64(len(all)) && literalText(all[index]) == text && all[index].Is(value.KindNative) == isTool:
		return all[index], nil
	case isTool:
		return stdlib.Tool(h, text)
	}
	return eval.NewRegex(h, text)
}
