package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
)

// repeat returns a loop over vars, which are bound already; or just its body, if that has no recur.
func (p *parser) repeat(at int32, vars []*ir.Variable, body func(l *ir.Target) *ir.Node) *ir.Node {
	l := p.NewTarget(vars...)
	n := body(l)
	if len(l.Recurs) == 0 {
		return n
	}
	dropUnchanged(l)
	return p.To(ir.Loop, at, l, n)
}

// dropUnchanged takes from a loop the variables that every recur passes on as they are.
func dropUnchanged(l *ir.Target) {
	var changed []*ir.Variable
	for i, v := range l.Vars {
		if ir.All(l.Recurs, func(n *ir.Node) bool { return n.Kids[i].Kind == ir.Local && n.Kids[i].Var == v }) {
			continue
		}
		for _, n := range l.Recurs {
			n.Kids[len(changed)] = n.Kids[i]
		}
		changed, v.Assigned = append(changed, v), true
	}
	l.Vars = changed
	for _, n := range l.Recurs {
		n.Kids = n.Kids[:len(changed)]
	}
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
	// What is made of a first value must not see the variable change, so such a one gets a variable of its own.
	for i, first := range vars {
		if first.IsRead || pairs[2*i].Kind != syntax.Symbol && i < len(vars)-1 {
			vars[i], steps = p.Temporary(steps, p.Use(first, f.Start))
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
		n := p.To(ir.Recur, f.Start, tail, p.exprs(forms)...)
		tail.Recurs = append(tail.Recurs, n)
		return n
	}
	return p.Nil()
}

func (p *parser) dotimes(f *form, _ *ir.Target) *ir.Node {
	pair := p.pairs(f, "[i n] body…")
	if len(pair) != 2 {
		return p.malformed(fault.InvalidForm, f, "dotimes takes exactly one binding", "(dotimes [i n] body…)")
	}
	count := p.core("range", pair[1].Start, p.core("long", pair[1].Start, p.expr(&pair[1])))
	i := p.NewVariable()
	body := p.Then(p.destructure(nil, &pair[0], i), p.body(f.Start, f.Items[2:], nil))
	return p.statement(p.Each(i, count, body))
}

// statement returns an expression that runs n, and is nil.
func (p *parser) statement(n *ir.Node) *ir.Node { return p.Node(ir.Do, n.At, n, p.Nil()) }

// forForm parses for and doseq.
func (p *parser) forForm(f *form, _ *ir.Target) *ir.Node {
	const usage = "[x coll :let [y value] :when test :while test …] body…"
	clauses := p.pairs(f, usage)
	if len(clauses) == 0 || clauses[0].Keyword() != "" {
		return p.malformed(fault.InvalidForm, f, nameOf(f)+" must begin with a name and a collection", "("+nameOf(f)+" "+usage+")")
	}
	body := func() *ir.Node { return p.body(f.Start, f.Items[2:], nil) }
	if nameOf(f) == "doseq" {
		return p.statement(p.iterate(clauses, body))
	}
	n := p.For(f.Start, func(yield func(*ir.Node) *ir.Node) *ir.Node {
		return p.iterate(clauses, func() *ir.Node { return yield(body()) })
	})
	if each := n.Kids[0]; each.Kind == ir.Each && len(clauses) == 2 {
		each.Target.Fills, n.Target.Exact = n.Var, each
	}
	return n
}

// iterate returns the loop over the first binding of clauses, with the others and then body inside it.
func (p *parser) iterate(clauses []form, body func() *ir.Node) *ir.Node {
	defer func() { p.depth-- }()
	if !p.enter(&clauses[0]) {
		return p.Nil()
	}
	source := p.expr(&clauses[1])
	if source.Kind != ir.Builtin || source.Builtin.Stage != eval.Range {
		source = p.Invoke(&stdlib.Items, clauses[1].Start, source)
	}
	var end *ir.Target // of a :while
	item := p.NewVariable()
	unpack := p.destructure(nil, &clauses[0], item)
	each := p.Each(item, source, p.Then(unpack, p.modifiers(clauses[2:], &end, body)))
	if end == nil {
		return each
	}
	return p.To(ir.Block, each.At, end, each)
}

// modifiers returns the rest of one turn of an iteration.
func (p *parser) modifiers(clauses []form, end **ir.Target, body func() *ir.Node) *ir.Node {
	if len(clauses) == 0 {
		return body()
	}
	modifier, argument := clauses[0].Keyword(), &clauses[1]
	if modifier == "" {
		return p.iterate(clauses, body)
	}
	defer func() { p.depth-- }()
	switch {
	case !p.enter(argument):
		return p.Nil()
	case modifier == "let" && argument.Kind == syntax.Vector && len(argument.Items)%2 == 0:
		return p.Then(p.bindAll(argument.Items), p.modifiers(clauses[2:], end, body))
	case modifier == "when":
		return p.If(p.expr(argument), p.modifiers(clauses[2:], end, body), p.Nil())
	case modifier == "while":
		if *end == nil {
			*end = p.NewTarget()
		}
		return p.If(p.expr(argument), p.modifiers(clauses[2:], end, body), p.To(ir.Break, argument.Start, *end))
	}
	return p.malformed(fault.InvalidForm, &clauses[0], "this modifier is malformed or unknown", ":let [name value …], :when test or :while test")
}
