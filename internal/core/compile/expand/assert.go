package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func (p *parser) assert(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, 2, "test message?") {
		return p.Nil()
	}
	return p.check(f.Start, &f.Items[1], f.Items[2:])
}

// check returns code that fails, with any message, unless a claim is true.
func (p *parser) check(at int32, claim *form, message []form) *ir.Node {
	text := p.Const(p.Heap.NewString(value.Clip(p.Source.Text[claim.Start:claim.End], 200)))
	return p.If(p.expr(claim), p.Nil(), p.Invoke(&stdlib.AssertionFailed, at, text, p.body(at, message, nil)))
}

// guarded parses the body of a function, which may begin with a map of :pre and :post conditions.
func (p *parser) guarded(at int32, forms []form, tail *ir.Target) *ir.Node {
	if len(forms) < 2 || forms[0].Kind != syntax.Map {
		return p.body(at, forms, tail)
	}
	steps := p.checkAll(nil, p.conditions(&forms[0], "pre"))
	body := p.body(at, forms[1:], tail)
	post := p.conditions(&forms[0], "post")
	if len(post) == 0 {
		return p.Then(steps, body)
	}
	result, steps := p.Temporary(steps, body)
	p.name("%", result)
	return p.Then(p.checkAll(steps, post), p.Use(result, at))
}

// conditions returns the claims under a key of a map of conditions.
func (p *parser) conditions(m *form, key string) []form {
	for i := 0; i < len(m.Items); i += 2 {
		switch claims := &m.Items[i+1]; {
		case m.Items[i].Keyword() != key:
		case claims.Kind == syntax.Vector:
			return claims.Items
		default:
			p.malformed(fault.InvalidForm, claims, ":"+key+" needs a vector of tests", "{:pre [(pos? x)] :post [(some? %)]}")
		}
	}
	return nil
}

func (p *parser) checkAll(steps []*ir.Node, claims []form) []*ir.Node {
	for i := range claims {
		steps = append(steps, p.check(claims[i].Start, &claims[i], nil))
	}
	return steps
}
