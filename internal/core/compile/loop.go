package compile

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// enterRegion begins code that may run again, or be left halfway, with the
// variables around it still in use. It returns what leaveRegion takes.
func (p *parser) enterRegion() (outer int32) {
	p.regions++
	outer, p.region = p.region, p.regions
	return outer
}

func (p *parser) leaveRegion(outer int32) { p.region = outer }

// repeat returns a loop over vars, which are bound already.
func (p *parser) repeat(at int32, vars []*variable, body func(l *loop) *node) *node {
	defer p.leaveRegion(p.enterRegion())
	for _, v := range vars {
		v.region = p.region
	}
	p.charge(recordSize)
	l := &loop{vars: vars, size: -p.count}
	n := p.node(repeat, at, body(l))
	n.loop, l.size = l, l.size+p.count
	return n
}

func (p *parser) loopForm(f *form, _ *loop) *node {
	pairs := p.pairs(f, "[name value …] body…")
	var steps []*node
	vars := make([]*variable, len(pairs)/2)
	for i := range vars {
		vars[i], steps = p.temporary(steps, p.expr(&pairs[2*i+1]))
		// A later value may use the names of a pattern.
		if pattern := &pairs[2*i]; pattern.Kind == syntax.Symbol || i < len(vars)-1 {
			steps = p.destructure(steps, pattern, vars[i])
		}
	}
	return p.then(steps, p.repeat(f.Start, vars, func(l *loop) *node {
		var unpack []*node
		for i, v := range vars {
			unpack = p.destructure(unpack, &pairs[2*i], v)
		}
		return p.then(unpack, p.body(f.Start, f.Items[min(2, len(f.Items)):], l))
	}))
}

func (p *parser) recur(f *form, tail *loop) *node {
	forms := f.Items[1:]
	switch {
	case tail == nil:
		p.fail(fault.InvalidForm, f, "recur must be the last thing that its loop or fn does").
			WithHint("carry the pending result in a binding, or call the function by name; recur cannot cross try or for")
	case len(forms) != len(tail.vars):
		p.fail(fault.InvalidForm, f, "recur has %s, but its loop or fn binds %d", eval.Plural(len(forms), "value"), len(tail.vars))
	default:
		return p.again(f.Start, tail, func(i int) *node { return p.expr(&forms[i]) })
	}
	return p.nothing()
}

// again returns a jump to the head of l, with next(i) for each of its variables.
func (p *parser) again(at int32, l *loop, next func(i int) *node) *node {
	n := p.node(recur, at)
	n.loop, n.kids = l, p.lists.take(len(l.vars))
	counts := make([]int, len(l.vars))
	for i, v := range l.vars {
		n.kids[i] = next(i)
		counts[i] = p.count
		if v.bit != 0 {
			p.want(n.kids[i])
		} else {
			v.sources = append(v.sources, n.kids[i])
		}
	}
	for i, v := range l.vars {
		n.kids[i].last = v.lastUse <= counts[i]
	}
	return n
}

// counted returns a loop from 0 to below limit. It gives body the counter, and the jump to the next turn.
func (p *parser) counted(at int32, limit *node, body func(i *variable, next func() *node) *node) *node {
	n, steps := p.temporary(nil, limit)
	i, steps := p.temporary(steps, p.constant(value.Int(0)))
	return p.then(steps, p.repeat(at, []*variable{i}, func(l *loop) *node {
		next := func() *node { return p.again(at, l, func(int) *node { return p.core("inc", at, p.use(i, at)) }) }
		return p.choose(p.core("<", at, p.use(i, at), p.use(n, at)), body(i, next), p.nothing())
	}))
}

func (p *parser) dotimes(f *form, _ *loop) *node {
	pair := p.pairs(f, "[i n] body…")
	if len(pair) != 2 {
		return p.malformed(fault.InvalidForm, f, "dotimes takes exactly one binding", "(dotimes [i n] body…)")
	}
	return p.counted(f.Start, p.core("long", pair[1].Start, p.expr(&pair[1])), func(i *variable, next func() *node) *node {
		return p.then(append(p.destructure(nil, &pair[0], i), p.exprs(f.Items[2:])...), next())
	})
}

// forForm parses for and doseq.
func (p *parser) forForm(f *form, _ *loop) *node {
	const usage = "[x coll :let [y value] :when test :while test …] body…"
	clauses := p.pairs(f, usage)
	if len(clauses) == 0 || clauses[0].Keyword() != "" {
		return p.malformed(fault.InvalidForm, f, nameOf(f)+" must begin with a name and a collection", "("+nameOf(f)+" "+usage+")")
	}
	if nameOf(f) == "doseq" {
		return p.iterate(clauses, func() *node { return p.body(f.Start, f.Items[2:], nil) })
	}
	results, steps := p.temporary(nil, p.constant(value.EmptyVector))
	steps = append(steps, p.iterate(clauses, func() *node {
		n := p.instruction(store, bytecode.Collect, f.Start, value.Nil, p.body(f.Start, f.Items[2:], nil))
		n.v = results
		return n
	}))
	return p.then(steps, p.use(results, f.Start))
}

// iterate returns the loop over the first binding of clauses, with the others and then body inside it.
func (p *parser) iterate(clauses []form, body func() *node) *node {
	defer func() { p.depth-- }()
	if !p.enter(&clauses[0]) {
		return p.nothing()
	}
	at := clauses[1].Start
	items, steps := p.temporary(nil, p.invoke(&stdlib.Items, at, p.expr(&clauses[1])))
	return p.then(steps, p.counted(at, p.core("count", at, p.use(items, at)), func(i *variable, next func() *node) *node {
		unpack := p.bind(nil, &clauses[0], p.core("nth", at, p.use(items, at), p.use(i, at)))
		return p.then(unpack, p.modifiers(clauses[2:], next, body))
	}))
}

// modifiers returns the rest of one turn of an iteration.
func (p *parser) modifiers(clauses []form, next, body func() *node) *node {
	if len(clauses) == 0 {
		return p.then([]*node{body()}, next())
	}
	modifier, argument := clauses[0].Keyword(), &clauses[1]
	if modifier == "" {
		return p.then([]*node{p.iterate(clauses, body)}, next())
	}
	defer func() { p.depth-- }()
	switch {
	case !p.enter(argument):
		return p.nothing()
	case modifier == "let" && argument.Kind == syntax.Vector && len(argument.Items)%2 == 0:
		return p.then(p.bindAll(nil, argument.Items), p.modifiers(clauses[2:], next, body))
	case modifier == "when":
		return p.choose(p.expr(argument), p.modifiers(clauses[2:], next, body), next())
	case modifier == "while":
		return p.choose(p.expr(argument), p.modifiers(clauses[2:], next, body), p.nothing())
	}
	return p.malformed(fault.InvalidForm, &clauses[0], "this modifier is malformed or unknown", ":let [name value …], :when test or :while test")
}
