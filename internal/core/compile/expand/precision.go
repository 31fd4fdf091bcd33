package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func (p *parser) withPrecision(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "digits :rounding HALF_UP body…") {
		return p.Nil()
	}
	digits, forms := p.expr(&f.Items[1]), f.Items[2:]
	mode := p.Const(value.FrozenString("HALF_UP"))
	if len(forms) >= 2 && forms[0].Keyword() == "rounding" {
		mode, forms = p.roundingMode(&forms[1]), forms[2:]
	}
	fn := p.newFunction("with-precision", "#fn[]")
	p.arity(fn, f.Start, nil, "", func(*ir.Target) *ir.Node { return p.body(f.Start, forms, nil) })
	return p.Invoke(&stdlib.WithPrecision, f.Start, digits, mode, p.closure(f.Start, fn))
}

// roundingMode parses the bare name of a mode, which is all that Clojure takes, or else any expression.
func (p *parser) roundingMode(f *form) *ir.Node {
	if f.Kind == syntax.Symbol {
		_, name := eval.Split(f.Name())
		if b := p.builtins.Member("RoundingMode", name); b != nil {
			return p.builtin(b)
		}
	}
	return p.expr(f)
}
