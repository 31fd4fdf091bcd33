package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// macro returns the parser of a special form whose name a program may define for a use of its own, or nil.
func macro(name string) parseFunc {
	switch name {
	case "lazy-seq":
		return wrapping(&stdlib.LazySeq)
	case "delay":
		return wrapping(&stdlib.Delay)
	case "with-out-str":
		return wrapping(&stdlib.WithOutStr)
	case "time":
		return wrapping(&stdlib.Time)
	case "lazy-cat":
		return (*parser).lazyCat
	case "while":
		return (*parser).while
	case "set!":
		return (*parser).setFlag
	case "doto":
		return (*parser).doto
	case "defmulti":
		return (*parser).defmulti
	case "defmethod":
		return (*parser).defmethod
	}
	return nil
}

// thunk returns forms as a function of no arguments, named for the special form f.
func (p *parser) thunk(f *form, forms []form) *ir.Node {
	fn := p.newFunction(nameOf(f), "#fn[]")
	p.arity(fn, f.Start, nil, "", func(*ir.Target) *ir.Node { return p.body(f.Start, forms, nil) })
	return p.closure(f.Start, fn)
}

// wrapping returns the parser of a form that gives its body to a builtin, to run when that sees fit.
func wrapping(b *eval.Builtin) parseFunc {
	return func(p *parser, f *form, _ *ir.Target) *ir.Node { return p.Invoke(b, f.Start, p.thunk(f, f.Items[1:])) }
}

func (p *parser) lazyCat(f *form, _ *ir.Target) *ir.Node {
	parts := p.List(len(f.Items) - 1)
	for i := range parts {
		parts[i] = p.Invoke(&stdlib.LazySeq, f.Start, p.thunk(f, f.Items[1+i:2+i]))
	}
	return p.core("concat", f.Start, parts...)
}

func (p *parser) while(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "test body…") {
		return p.Nil()
	}
	return p.repeat(f.Start, nil, func(l *ir.Target) *ir.Node {
		test, body, again := p.expr(&f.Items[1]), p.exprs(f.Items[2:]), p.To(ir.Recur, f.Start, l)
		l.Recurs = append(l.Recurs, again)
		return p.If(test, p.Then(body, again), p.Nil())
	})
}

// setFlag accepts a setting of Clojure's compiler, which means nothing here. Nothing else can be set.
func (p *parser) setFlag(f *form, _ *ir.Target) *ir.Node {
	if len(f.Items) == 3 && (f.Items[1].Name() == "*warn-on-reflection*" || f.Items[1].Name() == "*unchecked-math*") {
		return p.expr(&f.Items[2])
	}
	p.unknown(&f.Items[0])
	return p.Nil()
}

func (p *parser) doto(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "x step…") {
		return p.Nil()
	}
	x, steps := p.Temporary(nil, p.expr(&f.Items[1]))
	for i := 2; i < len(f.Items) && p.Err == nil; i++ {
		steps = append(steps, p.step(f, i, x, nil))
	}
	return p.Then(steps, p.Use(x, f.Start))
}

func (p *parser) defmulti(f *form, _ *ir.Target) *ir.Node {
	const usage = `name "doc"? dispatch (:default value)?`
	if !p.takes(f, 2, -1, usage) {
		return p.Nil()
	}
	name, forms := &f.Items[1], f.Items[2:]
	if len(forms)%2 == 0 || len(forms) > 1 && forms[0].IsString() {
		forms = skipDoc(forms)
	}
	if len(forms) != 1 && (len(forms) != 3 || forms[1].Keyword() != "default") {
		return p.malformed(fault.InvalidForm, f, "defmulti takes one function to dispatch on", "(defmulti "+usage+")")
	}
	slot := p.defined(name)
	dispatch, byDefault := p.expr(&forms[0]), p.Const(value.FrozenKeyword("default"))
	if len(forms) == 3 {
		byDefault = p.expr(&forms[2])
	}
	multi := p.Invoke(&stdlib.DefMulti, f.Start, p.Const(p.Heap.NewString(name.Name())), dispatch, byDefault, p.loadGlobal(ir.Optional, name, slot))
	return p.define(name, slot, multi)
}

func (p *parser) defmethod(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 3, -1, "multi value [params] body…") {
		return p.Nil()
	}
	multi, on, forms, self := p.expr(&f.Items[1]), p.classOrExpr(&f.Items[2]), f.Items[3:], ""
	if forms[0].Kind == syntax.Symbol {
		self, forms = forms[0].Name(), forms[1:]
	}
	method := p.function(f, f.Items[1].Name(), self, forms)
	return p.Node(ir.Do, f.Start, p.Invoke(&stdlib.DefMethod, f.Start, multi, on, method), p.label(&f.Items[1]))
}

// classOrExpr is expr where the name of a class may stand, alone or in a vector.
func (p *parser) classOrExpr(f *form) *ir.Node {
	if f.Kind != syntax.Vector {
		return p.classOrItem(f)
	}
	items := p.List(len(f.Items))
	for i := range items {
		items[i] = p.classOrItem(&f.Items[i])
	}
	return p.collection(f, items)
}

func (p *parser) classOrItem(f *form) *ir.Node {
	if f.Kind == syntax.Symbol && !p.isTaken(f.Name()) {
		if class, ok := stdlib.Class(p.Heap, f.Name()); ok {
			return p.Const(class)
		}
	}
	return p.expr(f)
}
