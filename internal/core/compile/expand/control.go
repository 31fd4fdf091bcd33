package expand

import (
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// condition parses the test of an if or when, or of its -not twin.
func (p *parser) condition(f *form) *ir.Node {
	n := p.expr(&f.Items[1])
	if strings.HasSuffix(f.Head(), "-not") {
		return p.core("not", n.At, n)
	}
	return n
}

func (p *parser) ifForm(f *form, tail *ir.Target) *ir.Node {
	if !p.takes(f, 2, 3, "test (do then…) (do else…)") {
		return p.Nil()
	}
	return p.If(p.condition(f), p.form(&f.Items[2], tail), p.body(f.Start, f.Items[3:], tail))
}

func (p *parser) when(f *form, tail *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "test body…") {
		return p.Nil()
	}
	return p.If(p.condition(f), p.body(f.Start, f.Items[2:], tail), p.Nil())
}

// ifLet parses if-let, if-some, when-let, when-some and when-first.
func (p *parser) ifLet(f *form, tail *ir.Target) *ir.Node {
	name, usage, least, most := nameOf(f), "[name value] body…", 1, -1
	if name[0] == 'i' {
		usage, least, most = "[name value] then else", 2, 3
	}
	if !p.takes(f, least, most, usage) {
		return p.Nil()
	}
	pair, yes, no := p.pairs(f, usage), f.Items[2:], f.Items[:0]
	if len(pair) != 2 {
		return p.malformed(fault.InvalidForm, f, name+" takes exactly one binding", "("+name+" "+usage+")")
	}
	if most == 3 {
		yes, no = f.Items[2:3], f.Items[3:]
	}
	v, steps := p.Temporary(nil, p.expr(&pair[1]))
	condition, bound := p.Use(v, f.Start), p.Use(v, f.Start)
	switch name {
	case "if-some", "when-some":
		condition = p.core("some?", f.Start, condition)
	case "when-first":
		condition, bound = p.core("not", f.Start, p.core("empty?", f.Start, condition)), p.core("first", f.Start, bound)
	}
	outer := len(p.bindings)
	var unpack []*ir.Node
	if bound.Kind == ir.Local {
		unpack = p.destructure(nil, &pair[0], v)
	} else {
		unpack = p.bind(nil, &pair[0], bound)
	}
	found := p.Then(unpack, p.body(f.Start, yes, tail))
	p.unbind(outer)
	return p.Then(steps, p.If(condition, found, p.body(f.Start, no, tail)))
}

func (p *parser) cond(f *form, tail *ir.Target) *ir.Node {
	clauses := f.Items[1:]
	if len(clauses)%2 != 0 {
		return p.malformed(fault.InvalidCondForm, f, "cond has a test without a result", "(cond test result … :else result)")
	}
	var kids []*ir.Node
	for i := 0; i < len(clauses); i += 2 {
		kids = append(kids, p.expr(&clauses[i]), p.form(&clauses[i+1], tail))
	}
	return p.Node(ir.Cond, f.Start, append(kids, p.Nil())...)
}

func (p *parser) andOr(f *form, tail *ir.Target) *ir.Node {
	isAnd, operands := nameOf(f) == "and", f.Items[1:]
	if len(operands) == 0 {
		if isAnd {
			return p.core("not", f.Start, p.Nil())
		}
		return p.Nil()
	}
	n := p.Node(ir.Or, f.Start)
	n.Kids = p.List(len(operands))
	for i := range operands {
		own := tailAt(f, i+1, tail)
		if isAnd {
			n.Kind, n.Kids[i] = ir.And, p.form(&operands[i], own)
		} else {
			n.Kids[i] = p.optional(&operands[i], own)
		}
	}
	return n
}

func (p *parser) caseForm(f *form, tail *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "value constant result … default") {
		return p.Nil()
	}
	v, steps := p.Temporary(nil, p.expr(&f.Items[1]))
	var kids []*ir.Node
	seen := p.Heap.NewMapBuilder(value.EmptySet)
	clauses := f.Items[2:]
	for ; len(clauses) >= 2; clauses = clauses[2:] {
		constants := caseConstants(clauses[:1])
		tests := p.List(len(constants))
		for i := range constants {
			constant := p.quoted(&constants[i])
			if p.Err == nil && !seen.Add(constant.Value) {
				p.fail(fault.DuplicateKey, &constants[i], "case has the constant %s twice", constant.Value.Brief()).
					WithHint("only the first could ever match; constants are not evaluated, so use cond or condp for other tests")
			}
			tests[i] = p.core("=", f.Start, p.Use(v, f.Start), constant)
		}
		kids = append(kids, p.Node(ir.Or, f.Start, tests...), p.form(&clauses[1], tail))
	}
	return p.Then(steps, p.Node(ir.Cond, f.Start, append(kids, p.otherwise(f, clauses, v, tail))...))
}

// caseConstants returns what one test of a case matches: itself, or the items of a list. 'x is taken for x.
func caseConstants(test []form) []form {
	switch f := &test[0]; {
	case f.Head() == "quote" && len(f.Items) == 2:
		return f.Items[1:]
	case f.Kind == syntax.List && len(f.Items) > 0:
		return f.Items
	}
	return test
}

// otherwise parses the default of a case or condp over v, which may be missing.
func (p *parser) otherwise(f *form, last []form, v *ir.Variable, tail *ir.Target) *ir.Node {
	if len(last) == 0 {
		return p.Invoke(&stdlib.NoMatch, f.Start, p.Use(v, f.Start))
	}
	return p.form(&last[0], tail)
}

func (p *parser) condp(f *form, tail *ir.Target) *ir.Node {
	if !p.takes(f, 2, -1, "predicate value test result … default") {
		return p.Nil()
	}
	predicate, steps := p.Temporary(nil, p.expr(&f.Items[1]))
	v, steps := p.Temporary(steps, p.expr(&f.Items[2]))
	return p.Then(steps, p.condpClauses(f, f.Items[3:], predicate, v, tail))
}

func (p *parser) condpClauses(f *form, clauses []form, predicate, v *ir.Variable, tail *ir.Target) *ir.Node {
	defer func() { p.depth-- }()
	var kids []*ir.Node
	for ok := p.enter(f); ok && len(clauses) >= 2; clauses = clauses[2:] {
		at := clauses[0].Start
		test := p.expr
		if f.Items[1].Name() == "instance?" {
			test = p.classOrItem
		}
		answer := p.Node(ir.Call, at, p.Use(predicate, at), test(&clauses[0]), p.Use(v, at))
		if clauses[1].Keyword() == ">>" && len(clauses) > 2 {
			r, steps := p.Temporary(nil, answer)
			passed := p.Node(ir.Call, at, p.expr(&clauses[2]), p.Use(r, at))
			rest := p.Then(steps, p.If(p.Use(r, at), passed, p.condpClauses(f, clauses[3:], predicate, v, tail)))
			return p.Node(ir.Cond, f.Start, append(kids, rest)...)
		}
		kids = append(kids, answer, p.form(&clauses[1], tail))
	}
	return p.Node(ir.Cond, f.Start, append(kids, p.otherwise(f, clauses, v, tail))...)
}

func (p *parser) exit(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, 1, "value") {
		return p.Nil()
	}
	if nameOf(f) == "fail" {
		return p.Invoke(&stdlib.Fail, f.Start, p.expr(&f.Items[1]))
	}
	return p.Invoke(&stdlib.Return, f.Start, p.expr(&f.Items[1]))
}
