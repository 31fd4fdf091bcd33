package compile

import (
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

func (p *parser) call(f *form) *node {
	callee, forms := p.expr(&f.Items[0]), f.Items[1:]
	switch v := callee.value; {
	case callee.kind == load && callee.op == bytecode.Member:
		if d := value.StaticOf[eval.Definition](v); d.Constant && len(forms) == 0 && callee.number == 1 {
			return callee
		} else if d.Accepts != nil && !d.Accepts(len(forms)) && callee.number == 1 {
			p.fail(fault.ArityError, f, "%s cannot take %s", d.Ref(), eval.Plural(len(forms), "argument")).
				WithHint("its parameters are [%s]", strings.Join(d.Params, "] or ["))
		} else {
			p.doubt(f, d, nil)
		}
	case callee.kind != constant:
	case v.Is(value.KindBuiltin):
		return p.callBuiltin(f, eval.BuiltinOf(v))
	case v.Is(value.KindKeyword) && len(forms) == 1:
		return p.get(f.Start, p.expr(&forms[0]), callee)
	case v.Is(value.KindKeyword) && len(forms) == 2:
		return p.core("get", f.Start, p.expr(&forms[0]), callee, p.expr(&forms[1]))
	case v.IsNumber() && f.Items[0].Kind == syntax.Symbol && len(forms) == 0:
		return callee // (Math/PI)
	}
	n := p.node(call, f.Start)
	callee.lookedInto()
	n.kids = append(append(p.lists.take(1 + len(forms))[:0], callee), p.exprs(forms)...)
	return n
}

func (p *parser) callBuiltin(f *form, b *eval.Builtin) *node {
	forms := f.Items[1:]
	switch {
	case !b.Accepts(len(forms)) && isJava(b.Name):
		e := b.ArityError(len(forms))
		p.fail(fault.JavaArityError, f, "%s", e.Message).Hint = e.Hint
	case len(forms) == 1 && takesRef(b.Name) && forms[0].Kind == syntax.Symbol && p.locals[forms[0].Name()] == nil:
		return p.invoke(b, f.Start, p.quoted(&forms[0]))
	}
	args := p.exprs(forms)
	if !b.Accepts(len(args)) {
		p.doubt(f, nil, b)
		return p.node(call, f.Start, append([]*node{p.constant(b.Value())}, args...)...) // to fail if it runs
	}
	return p.inline(b, f.Start, args...)
}

func takesRef(name string) bool {
	return name == "doc" || name == "dir" || name == "source" || name == "export-meta"
}

// core returns a call of a builtin, whatever its name means to the program.
func (p *parser) core(name string, at int32, args ...*node) *node {
	return p.inline(p.builtins.Lookup(name), at, args...)
}

// invoke returns a plain call of a builtin.
func (p *parser) invoke(b *eval.Builtin, at int32, args ...*node) *node {
	n := p.instruction(gather, bytecode.Builtin, at, value.Static(b), args...)
	n.builtin = b
	if b.Edit != nil && len(args) > 0 {
		n.op = bytecode.Edit
		p.want(args[0])
	}
	return n
}

// standIn returns an instruction that falls back on b.
func (p *parser) standIn(b *eval.Builtin, op bytecode.Op, at int32, args ...*node) *node {
	n := p.instruction(operation, op, at, value.Nil, args...)
	n.builtin = b
	if op >= bytecode.Jump {
		n.kind = test
	}
	return n
}

// inline returns a call of b, as instructions of its own where there are any.
func (p *parser) inline(b *eval.Builtin, at int32, args ...*node) *node {
	if len(args) == 1 {
		if op, right, ok := unaryOp(b.Name); ok {
			return p.standIn(b, op, at, args[0], p.constant(value.Int(right)))
		}
	}
	if b.Name == "contains?" || b.Name == "get" {
		args[0].lookedInto()
	}
	switch op, ok := binaryOp(b.Name); {
	case b.Name == "not":
		return p.node(not, at, args...)
	case b.Name == "fnil" && len(args) == 2 && all(args, isConstant) && args[0].value.Is(value.KindBuiltin):
		f, err := stdlib.NilFiller.Bind(p.h, []value.Value{args[0].value, args[1].value})
		p.stop(err)
		return p.constant(f)
	case b.Name == "get" && len(args) == 2:
		return p.get(at, args[0], args[1])
	case ok && len(args) == 2 && (op == bytecode.UnlessEqual || op == bytecode.IfEqual) && isConstant(args[0]):
		return p.standIn(b, op, at, args[1], args[0])
	case ok && len(args) == 2:
		return p.standIn(b, op, at, args...)
	case ok && op <= bytecode.Mul && len(args) > 2 && len(args) <= 8:
		last := len(args) - 1
		return p.standIn(b, op, at, p.inline(b, at, args[:last]...), args[last])
	}
	return p.invoke(b, at, args...)
}

// unaryOp returns the op, and its right operand, for a builtin of one argument.
func unaryOp(name string) (op bytecode.Op, right int64, ok bool) {
	switch name {
	case "inc", "inc'":
		return bytecode.Add, 1, true
	case "dec", "dec'":
		return bytecode.Sub, 1, true
	case "count":
		return bytecode.Count, 0, true
	case "first":
		return bytecode.Nth, 0, true
	case "second":
		return bytecode.Nth, 1, true
	case "zero?":
		return bytecode.UnlessZero, 0, true
	case "pos?":
		return bytecode.UnlessGreater, 0, true
	case "neg?":
		return bytecode.UnlessLess, 0, true
	case "even?":
		return bytecode.UnlessParity, 0, true
	case "odd?":
		return bytecode.UnlessParity, 1, true
	case "empty?":
		return bytecode.UnlessEmpty, 0, true
	case "nil?":
		return bytecode.UnlessNil, 0, true
	case "some?":
		return bytecode.IfNil, 0, true
	}
	return 0, 0, false
}

func binaryOp(name string) (bytecode.Op, bool) {
	switch name {
	case "+", "+'":
		return bytecode.Add, true
	case "-", "-'":
		return bytecode.Sub, true
	case "*", "*'":
		return bytecode.Mul, true
	case "/":
		return bytecode.Div, true
	case "quot":
		return bytecode.Quot, true
	case "rem":
		return bytecode.Rem, true
	case "mod":
		return bytecode.Mod, true
	case "nth":
		return bytecode.Nth, true
	case "<":
		return bytecode.UnlessLess, true
	case "<=":
		return bytecode.UnlessAtMost, true
	case ">":
		return bytecode.UnlessGreater, true
	case ">=":
		return bytecode.UnlessAtLeast, true
	case "=", "==":
		return bytecode.UnlessEqual, true
	case "not=":
		return bytecode.IfEqual, true
	}
	return 0, false
}

// get returns (get m key). A constant name gets a site of its own.
func (p *parser) get(at int32, m, key *node) *node {
	if isConstant(key) && key.value.IsName() && key.value.Len() <= value.MaxSiteKey {
		return p.instruction(operation, bytecode.Field, at, key.value, m)
	}
	return p.standIn(nil, bytecode.Get, at, m, key)
}
