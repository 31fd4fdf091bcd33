package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
)

// doubt tells a component of the call f, of d or of b, unless its count of arguments is known to be right.
func (p *parser) doubt(f *form, d *eval.Definition, b *eval.Builtin) {
	m, n := p.Member, len(f.Items)-1
	if m == nil || d != nil && d.Accepts != nil && d.Accepts(n) {
		return
	}
	p.Charge(ir.RecordSize)
	p.parts.Doubts = append(p.parts.Doubts, eval.CallSite{Place: p.place(f.Start), Arguments: n, Definition: d, Builtin: b})
}

// tryBody parses the body of a try. If that has a catch, a wrong call in it may be meant, and is not doubted.
func (p *parser) tryBody(f *form, forms []form, caught bool) *ir.Node {
	m := p.Member
	if m == nil || !caught {
		return p.body(f.Start, forms, nil)
	}
	before := p.parts.Doubts
	body := p.body(f.Start, forms, nil)
	p.parts.Doubts = before
	return body
}
