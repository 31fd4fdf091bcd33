package expand

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// totalBy returns (sum-by f xs) for (sum (map f xs)), if f reads a field or parses a number; and otherwise nil.
// sum skips nil, and only sum-by can tell a nil that is meant from a misspelt key or an amount that failed to parse.
func (p *parser) totalBy(b *eval.Builtin, call *form, arg *ir.Node) *ir.Node {
	mapping := &call.Items[1]
	isMap := arg.Kind == ir.Builtin && arg.Builtin.Stage == eval.Map && len(arg.Kids) == 2
	if !isMap || mapping.Head() != arg.Builtin.Name || len(mapping.Items) != 3 {
		return nil
	}
	isField := arg.Kids[0].Kind == ir.Const && arg.Kids[0].Value.Is(value.KindKeyword)
	if !isField && !p.mentionsParser(&mapping.Items[1]) {
		return nil
	}
	return p.core(b.Keyed, call.Start, arg.Kids...)
}

func (p *parser) mentionsParser(f *form) bool {
	if p.Heap.Step(1) != nil {
		return false
	}
	if f.Kind == syntax.Symbol {
		b := p.builtins.Lookup(f.Name())
		return b != nil && b.ParsesNumber
	}
	return slices.ContainsFunc(f.Items, func(item form) bool { return p.mentionsParser(&item) })
}
