package expand

import (
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func (p *parser) call(f *form) *ir.Node {
	callee, forms := p.expr(&f.Items[0]), f.Items[1:]
	switch v := callee.Value; {
	case callee.Kind == ir.Member:
		d, isExported := value.StaticOf[eval.Definition](v), callee.Slot == 1
		if d.Constant && len(forms) == 0 && isExported {
			return callee
		}
		p.checkMemberCall(f, d, isExported)
	case callee.Kind != ir.Const:
	case v.Is(value.KindBuiltin):
		return p.callBuiltin(f, eval.BuiltinOf(v))
	case v.Is(value.KindKeyword) && len(forms) == 1:
		return p.core("get", f.Start, p.expr(&forms[0]), callee)
	case v.Is(value.KindKeyword) && len(forms) == 2:
		return p.core("get", f.Start, p.expr(&forms[0]), callee, p.expr(&forms[1]))
	case v.IsNumber() && f.Items[0].Kind == syntax.Symbol && len(forms) == 0:
		return callee // (Math/PI)
	}
	n := p.Node(ir.Call, f.Start)
	n.Kids = append(append(p.List(1 + len(forms))[:0], callee), p.exprs(forms)...)
	return n
}

func (p *parser) checkMemberCall(f *form, d *eval.Definition, isExported bool) {
	n := len(f.Items) - 1
	if d.Accepts == nil || d.Accepts(n) || !isExported {
		p.doubt(f, d, nil)
		return
	}
	p.fail(fault.ArityError, f, "%s cannot take %s", d.Ref(), eval.Plural(n, "argument")).
		WithHint("its parameters are [%s]", strings.Join(d.Params, "] or ["))
}

func (p *parser) callBuiltin(f *form, b *eval.Builtin) *ir.Node {
	forms := f.Items[1:]
	if name := stdlib.Overload(b, len(forms)); name != "" {
		b = eval.BuiltinOf(p.builtin(p.builtins.Lookup(name)).Value)
	}
	switch {
	case !b.Accepts(len(forms)) && isJava(b.Name):
		e := b.ArityError(len(forms))
		p.fail(fault.JavaArityError, f, "%s", e.Message).Hint = e.Hint
	case len(forms) == 2 && b.TakesClass:
		return p.Invoke(b, f.Start, p.classOrItem(&forms[0]), p.expr(&forms[1]))
	case len(forms) == 0 && b.Stage == eval.Range:
		b = &stdlib.Naturals // which no loop can count through
	case len(forms) == 1 && b.TakesName && forms[0].Kind == syntax.Symbol && p.locals[forms[0].Name()] == nil:
		return p.Invoke(b, f.Start, p.quoted(&forms[0]))
	}
	args := p.exprs(forms)
	if !b.Accepts(len(args)) {
		p.doubt(f, nil, b)
		return p.Node(ir.Call, f.Start, append([]*ir.Node{p.Const(b.Value())}, args...)...) // to fail if it runs
	}
	if b.Keyed != "" {
		if n := p.totalBy(b, f, args[0]); n != nil {
			return n
		}
	}
	if b.Early != nil && ir.All(args, ir.IsConst) {
		if v, ok := b.Early(p.Heap, valuesOf(args)); ok {
			return p.Const(v)
		}
	}
	return p.Invoke(b, f.Start, args...)
}

func valuesOf(constants []*ir.Node) []value.Value {
	values := make([]value.Value, len(constants))
	for i, n := range constants {
		values[i] = n.Value
	}
	return values
}

// core returns a call of a builtin, whatever its name means to the program.
func (p *parser) core(name string, at int32, args ...*ir.Node) *ir.Node {
	return p.Invoke(p.builtins.Lookup(name), at, args...)
}
