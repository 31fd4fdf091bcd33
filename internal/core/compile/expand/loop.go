package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// repeat returns a loop over vars, which are bound already.
func (p *parser) repeat(at int32, vars []*ir.Variable, body func(l *ir.Target) *ir.Node) *ir.Node {
	p.Charge(ir.RecordSize)
	l := &ir.Target{Vars: vars}
	n := p.Node(ir.Loop, at, body(l))
	n.Loop = l
	return n
}

func (p *parser) loopForm(f *form, _ *ir.Target) *ir.Node {
	pairs := p.pairs(f, "[name value …] body…")
	var steps []*ir.Node
	vars := make([]*ir.Variable, len(pairs)/2)
	for i := range vars {
		vars[i], steps = p.Temporary(steps, p.expr(&pairs[2*i+1]))
		// A later value may use the names of a pattern.
		if pattern := &pairs[2*i]; pattern.Kind == syntax.Symbol || i < len(vars)-1 {
			steps = p.destructure(steps, pattern, vars[i])
		}
	}
	return p.Then(steps, p.repeat(f.Start, vars, func(l *ir.Target) *ir.Node {
		var unpack []*ir.Node
		for i, v := range vars {
			unpack = p.destructure(unpack, &pairs[2*i], v)
		}
		return p.Then(unpack, p.body(f.Start, f.Items[min(2, len(f.Items)):], l))
	}))
}

func (p *parser) recur(f *form, tail *ir.Target) *ir.Node {
	forms := f.Items[1:]
	switch {
	case tail == nil:
		p.fail(fault.InvalidForm, f, "recur must be the last thing that its loop or fn does").
			WithHint("carry the pending result in a binding, or call the function by name; recur cannot cross try or for")
	case len(forms) != len(tail.Vars):
		p.fail(fault.InvalidForm, f, "recur has %s, but its loop or fn binds %d", eval.Plural(len(forms), "value"), len(tail.Vars))
	default:
		return p.again(f.Start, tail, p.exprs(forms)...)
	}
	return p.Nil()
}

// again returns a jump to the head of l, with a value for each of its variables.
func (p *parser) again(at int32, l *ir.Target, values ...*ir.Node) *ir.Node {
	n := p.Node(ir.Recur, at, values...)
	n.Loop = l
	return n
}

// counted returns a loop from 0 to below limit. It gives body the counter, and the jump to the next turn.
func (p *parser) counted(at int32, limit *ir.Node, body func(i *ir.Variable, next func() *ir.Node) *ir.Node) *ir.Node {
	n, steps := p.Temporary(nil, limit)
	i, steps := p.Temporary(steps, p.Const(value.Int(0)))
	return p.Then(steps, p.repeat(at, []*ir.Variable{i}, func(l *ir.Target) *ir.Node {
		next := func() *ir.Node { return p.again(at, l, p.core("inc", at, p.Use(i, at))) }
		return p.If(p.core("<", at, p.Use(i, at), p.Use(n, at)), body(i, next), p.Nil())
	}))
}

func (p *parser) dotimes(f *form, _ *ir.Target) *ir.Node {
	pair := p.pairs(f, "[i n] body…")
	if len(pair) != 2 {
		return p.malformed(fault.InvalidForm, f, "dotimes takes exactly one binding", "(dotimes [i n] body…)")
	}
	return p.counted(f.Start, p.core("long", pair[1].Start, p.expr(&pair[1])), func(i *ir.Variable, next func() *ir.Node) *ir.Node {
		return p.Then(append(p.destructure(nil, &pair[0], i), p.exprs(f.Items[2:])...), next())
	})
}

// forForm parses for and doseq.
func (p *parser) forForm(f *form, _ *ir.Target) *ir.Node {
	const usage = "[x coll :let [y value] :when test :while test …] body…"
	clauses := p.pairs(f, usage)
	if len(clauses) == 0 || clauses[0].Keyword() != "" {
		return p.malformed(fault.InvalidForm, f, nameOf(f)+" must begin with a name and a collection", "("+nameOf(f)+" "+usage+")")
	}
	if nameOf(f) == "doseq" {
		return p.iterate(clauses, func() *ir.Node { return p.body(f.Start, f.Items[2:], nil) })
	}
	results, steps := p.Temporary(nil, p.Const(value.EmptyVector))
	steps = append(steps, p.iterate(clauses, func() *ir.Node {
		return p.On(ir.Collect, f.Start, results, p.body(f.Start, f.Items[2:], nil))
	}))
	return p.Then(steps, p.Use(results, f.Start))
}

// iterate returns the loop over the first binding of clauses, with the others and then body inside it.
func (p *parser) iterate(clauses []form, body func() *ir.Node) *ir.Node {
	defer func() { p.depth-- }()
	if !p.enter(&clauses[0]) {
		return p.Nil()
	}
	at := clauses[1].Start
	items, steps := p.Temporary(nil, p.Invoke(&stdlib.Items, at, p.expr(&clauses[1])))
	return p.Then(steps, p.counted(at, p.core("count", at, p.Use(items, at)), func(i *ir.Variable, next func() *ir.Node) *ir.Node {
		unpack := p.bind(nil, &clauses[0], p.core("nth", at, p.Use(items, at), p.Use(i, at)))
		return p.Then(unpack, p.modifiers(clauses[2:], next, body))
	}))
}

// modifiers returns the rest of one turn of an iteration.
func (p *parser) modifiers(clauses []form, next, body func() *ir.Node) *ir.Node {
	if len(clauses) == 0 {
		return p.Then([]*ir.Node{body()}, next())
	}
	modifier, argument := clauses[0].Keyword(), &clauses[1]
	if modifier == "" {
		return p.Then([]*ir.Node{p.iterate(clauses, body)}, next())
	}
	defer func() { p.depth-- }()
	switch {
	case !p.enter(argument):
		return p.Nil()
	case modifier == "let" && argument.Kind == syntax.Vector && len(argument.Items)%2 == 0:
		return p.Then(p.bindAll(nil, argument.Items), p.modifiers(clauses[2:], next, body))
	case modifier == "when":
		return p.If(p.expr(argument), p.modifiers(clauses[2:], next, body), next())
	case modifier == "while":
		return p.If(p.expr(argument), p.modifiers(clauses[2:], next, body), p.Nil())
	}
	return p.malformed(fault.InvalidForm, &clauses[0], "this modifier is malformed or unknown", ":let [name value …], :when test or :while test")
}
