package compile

import (
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

type form = syntax.Form

// A parser makes the tree. Its first error sticks, and from then on every form
// parses as nil at once, so the methods need not pass errors back.
type parser struct {
	config   eval.Settings
	turn     Definitions
	isTurn   bool
	site     *Member
	h        *value.Heap
	ownHeap  value.Heap
	memory   value.Reservation
	builtins *eval.Table
	source   *fault.Source
	parts    *bytecode.Parts
	err      *fault.Error
	unbound  *fault.Error // parsing goes on after this one, to list a few more names

	bindings []binding // the locals in scope, outermost first
	globals  map[string]int32
	aliases  map[string]string
	noted    map[string]bool // the tools and definitions already in parts
	layout   layout

	fn        *function
	region    int32
	regions   int32
	depth     int
	count     int // of nodes
	functions int

	reusable
}

// reusable is what a parser keeps from one compilation to the next.
type reusable struct {
	locals map[string]*variable
	nodes  pool[node]
	lists  pool[*node]
	vars   pool[variable]
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func newParser(settings *eval.Settings) *parser {
	p := parsers.Get().(*parser)
	p.config, p.h = *settings, &p.ownHeap
	p.config.FillDefaults()
	p.builtins = stdlib.Table()
	if p.locals == nil {
		p.locals = map[string]*variable{}
	}
	return p
}

func (p *parser) release() {
	clear(p.locals)
	if p.count > 4*chunkSize {
		p.locals = nil
	}
	p.nodes.reset()
	p.lists.reset()
	p.vars.reset()
	*p = parser{reusable: p.reusable}
	parsers.Put(p)
}

func (p *parser) place(at int32) fault.Place { return fault.Place{Source: p.source, Offset: int(at)} }

// stop records an error, unless there is one.
func (p *parser) stop(err error) {
	if err != nil && p.err == nil {
		p.err = fault.From(err)
	}
}

// fail records an error at a form, and returns it so that a hint can be added.
func (p *parser) fail(reason fault.Reason, f *form, format string, args ...any) *fault.Error {
	e := fault.New(reason, format, args...).At(p.place(f.Start))
	p.stop(e)
	return e
}

// malformed fails on a special form, and shows how it is written.
func (p *parser) malformed(reason fault.Reason, f *form, problem, usage string) *node {
	p.fail(reason, f, "%s", problem).WithHint("write %s", usage)
	return p.nothing()
}

// failure returns the error to report: a limit, or else the first.
func (p *parser) failure() error {
	switch {
	case p.h.Err() != nil:
		return p.h.Err()
	case p.unbound != nil:
		return p.unbound
	case p.err != nil:
		return p.err
	}
	return nil
}

// charge pays a step, and for n bytes that stay in use until the end.
func (p *parser) charge(n int) {
	p.h.Tick(1)
	p.stop(p.memory.Add(n))
}

// enter goes one level deeper, and reports whether parsing should go on. Leave by p.depth--.
func (p *parser) enter(f *form) bool {
	p.depth++
	if p.depth > meter.MaxSourceDepth+1 {
		p.stop(p.h.Trip(syntax.TooDeep().At(p.place(f.Start))))
	}
	return p.err == nil
}

// expr parses a form that is not in tail position.
func (p *parser) expr(f *form) *node { return p.form(f, nil) }

func (p *parser) exprs(forms []form) []*node {
	nodes := p.lists.take(len(forms))
	for i := range forms {
		nodes[i] = p.expr(&forms[i])
	}
	return nodes
}

// form parses any form. If it is in tail position, tail is what recur would repeat.
func (p *parser) form(f *form, tail *loop) *node {
	defer func() { p.depth-- }()
	if !p.enter(f) {
		return &p.nodes.take(1)[0]
	}
	switch f.Kind {
	case syntax.Symbol:
		return p.symbol(f)
	case syntax.List:
		return p.list(f, tail)
	case syntax.Lambda:
		return p.lambda(f)
	case syntax.Vector, syntax.Map, syntax.Set:
		return p.collection(f, p.exprs(f.Items))
	}
	return p.constant(p.atom(f))
}

// body parses forms that run in turn, and gives the last one's value.
func (p *parser) body(at int32, forms []form, tail *loop) *node {
	if len(forms) == 0 {
		return p.node(constant, at)
	}
	last := len(forms) - 1
	return p.then(p.exprs(forms[:last]), p.form(&forms[last], tail))
}

func (p *parser) list(f *form, tail *loop) *node {
	if len(f.Items) == 0 {
		return p.constant(value.EmptyList)
	}
	if parse := p.specialForm(f.Head()); parse != nil {
		defer p.unbind(len(p.bindings))
		return parse(p, f, tail)
	}
	return p.call(f)
}

// specialForm returns the parser of the special form that name means here, or nil.
func (p *parser) specialForm(name string) parseFunc {
	if ns, member := eval.Split(name); ns != "" && eval.ShortName(p.unalias(ns)) == "core" {
		return special(member)
	}
	parse := special(name)
	if parse != nil && p.locals[name] != nil && name != "if" && name != "def" && name != "recur" && name != "quote" {
		return nil
	}
	return parse
}

type parseFunc func(p *parser, f *form, tail *loop) *node

// special returns the parser of a special form, or nil.
func special(name string) parseFunc {
	switch name {
	case "do":
		return func(p *parser, f *form, tail *loop) *node { return p.body(f.Start, f.Items[1:], tail) }
	case "comment":
		return func(p *parser, _ *form, _ *loop) *node { return p.nothing() }
	case "if", "if-not":
		return (*parser).ifForm
	case "when", "when-not":
		return (*parser).when
	case "if-let", "if-some", "when-let", "when-some", "when-first":
		return (*parser).ifLet
	case "cond":
		return (*parser).cond
	case "case":
		return (*parser).caseForm
	case "condp":
		return (*parser).condp
	case "and", "or":
		return (*parser).andOr
	case "let":
		return (*parser).let
	case "loop":
		return (*parser).loopForm
	case "recur":
		return (*parser).recur
	case "for", "doseq":
		return (*parser).forForm
	case "dotimes":
		return (*parser).dotimes
	case "fn":
		return (*parser).fnForm
	case "letfn":
		return (*parser).letfn
	case "def", "defonce":
		return (*parser).def
	case "defn", "defn-":
		return (*parser).defn
	case "declare":
		return (*parser).declareForm
	case "->", "->>":
		return (*parser).thread
	case "some->", "some->>":
		return (*parser).threadSome
	case "cond->", "cond->>":
		return (*parser).threadCond
	case "as->":
		return (*parser).threadAs
	case "return", "fail":
		return (*parser).exit
	case "try":
		return (*parser).try
	case "assert":
		return (*parser).assert
	case "quote":
		return (*parser).quote
	case syntax.Var:
		return func(p *parser, f *form, _ *loop) *node { return p.expr(&f.Items[1]) }
	case "program":
		return (*parser).programForm
	case "require", "ns":
		return (*parser).require
	}
	return nil
}

// nameOf returns the name of a special form, without any namespace.
func nameOf(f *form) string {
	_, name := eval.Split(f.Head())
	return name
}

// takes reports whether a special form has from least to most parts after its
// name, and fails if not. A negative most is no bound.
func (p *parser) takes(f *form, least, most int, usage string) bool {
	n := len(f.Items) - 1
	if n >= least && (n <= most || most < 0) {
		return true
	}
	p.malformed(fault.InvalidArity, f, nameOf(f)+" cannot take "+eval.Plural(n, "form"), "("+nameOf(f)+" "+usage+")")
	return false
}
