// Package reach finds which parts of its data a program can read, so that a host need convert no others.
//
// It follows each data/name through reads by a constant key, reads of an item, variables and loops.
// A part that goes anywhere else, such as to a function, is read whole.
package reach

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

type finder struct {
	*ir.Builder
	data  *eval.Reach
	parts map[*ir.Variable]part
}

// A part is a place in the data that a value may be. The zero part is none.
type part struct {
	*eval.Reach
	depth int
}

// maxDepth keeps the tree shallow. A part that deep is read whole.
const maxDepth = 12

// Program returns what main and the functions inside it can read.
func Program(b *ir.Builder, main *ir.Function) *eval.Reach {
	f := finder{Builder: b, data: new(eval.Reach), parts: map[*ir.Variable]part{}}
	f.function(main)
	return f.data
}

func (f *finder) function(fn *ir.Function) {
	for _, a := range fn.Arities {
		f.use(a.Body)
	}
}

// use visits nodes whose values may go anywhere.
func (f *finder) use(nodes ...*ir.Node) {
	for _, n := range nodes {
		if p := f.visit(n); p.Reach != nil {
			p.IsWhole = true
		}
	}
}

// visit returns the part that n may give, and leaves what becomes of that to the caller.
func (f *finder) visit(n *ir.Node) part {
	switch n.Kind {
	case ir.Data:
		return f.key(part{Reach: f.data}, n.Value)
	case ir.Local:
		return f.parts[n.Var]
	case ir.Closure:
		f.function(n.Func)
	case ir.Bind:
		f.bind(n.Var, f.visit(n.Kids[0]))
	case ir.Do, ir.And: // of the others, only nil or false gets out
		for _, kid := range n.Kids[:len(n.Kids)-1] {
			f.visit(kid)
		}
		return f.visit(n.Last())
	case ir.Or:
		first := f.visit(n.Kids[0])
		f.use(n.Kids[1:]...)
		return first
	case ir.Cond:
		for i, kid := range n.Kids {
			if n.IsResult(i) {
				f.use(kid)
			} else {
				f.visit(kid)
			}
		}
	case ir.Each:
		f.each(n)
	case ir.Builtin:
		return f.builtin(n)
	default:
		f.use(n.Kids...)
	}
	return part{}
}

func (f *finder) bind(v *ir.Variable, p part) {
	if p.Reach != nil {
		f.parts[v] = p
	}
}

func (f *finder) each(n *ir.Node) {
	if source := n.Kids[0]; source.Builtin.Inline.Op == op.Items {
		f.bind(n.Var, f.item(f.visit(source.Kids[0])))
	} else {
		f.use(source)
	}
	f.visit(n.Kids[1])
}

func (f *finder) builtin(n *ir.Node) (p part) {
	if len(n.Kids) == 0 {
		return part{}
	}
	switch in := n.Builtin.Inline; {
	case in.Op == op.Get && n.Kids[1].Kind == ir.Const && n.Kids[1].Value.IsName():
		p = f.key(f.visit(n.Kids[0]), n.Kids[1].Value)
	case in.Op == op.Nth:
		p = f.item(f.visit(n.Kids[0]))
	case in.Op == op.Count, in.Op == op.UnlessEmpty && !in.Opposite:
		f.item(f.visit(n.Kids[0]))
	case in.Op == op.If, in.Op == op.IfNil, in.Op == op.UnlessNil:
		f.visit(n.Kids[0])
	default:
		f.use(n.Kids[0])
	}
	f.use(n.Kids[1:]...)
	return p
}

// enter reports whether there is any point in following the parts of p.
func (f *finder) enter(p part) bool {
	if p.Reach == nil {
		return false
	}
	f.Charge(ir.RecordSize)
	p.IsWhole = p.IsWhole || p.depth == maxDepth
	return !p.IsWhole
}

func (f *finder) key(p part, name value.Value) part {
	if p.Reach != nil && name.Len() > value.MaxSiteKey {
		p.IsWhole = true
	}
	if !f.enter(p) {
		return part{}
	}
	return part{p.Key(name.Text()), p.depth + 1}
}

func (f *finder) item(p part) part {
	if !f.enter(p) {
		return part{}
	}
	return part{p.Item(), p.depth + 1}
}
