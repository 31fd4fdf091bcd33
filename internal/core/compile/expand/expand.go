// Package expand turns forms into the tree of package ir.
//
// It does two things, which cannot be done apart because a local may hide a
// special form. Each special form is rewritten as the few kinds of node that the
// tree has; and each name is looked up, as a local, a definition, a component's
// member or a builtin. So every error that a source can have is found here,
// with the forms at hand to place it and to suggest what was meant.
package expand

import (
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

type form = syntax.Form

// An Input is a source, and all that its names can mean.
type Input struct {
	Source *fault.Source
	Forms  []syntax.Form
	Scope  *eval.Scope // nil for none
	Host   eval.Host   // nil accepts any tool, except in a session
	Funcs  map[string]*eval.Builtin

	// At most one of these is set.
	Session *Session
	Member  *Member

	// Unbound, if set, collects an error for each of the first names that mean nothing.
	Unbound *[]*fault.Error
}

// A Session is the definitions that earlier turns have made.
type Session struct {
	Names      []string       // by slot
	Slots      map[string]int // the reverse; slots past Names are ignored
	HasEffects bool           // some turn has made a function that may have some
}

// A Member is the expression that gives one definition of a component its value.
type Member struct {
	Source  *fault.Source
	Form    syntax.Form       // (fn [params] body…), or the value of a def
	Name    string            // "ns/name", for stacks
	Home    *eval.Namespace   // whose definitions bare names reach, ahead of builtins
	Aliases map[string]string // from :require, to builtin namespaces or those of Scope
}

// A parser makes the tree. After its first error every form parses as nil at once.
type parser struct {
	*ir.Builder
	Input
	earlier  Session
	builtins *eval.Table
	parts    *bytecode.Parts
	program  ir.Program
	unbound  *fault.Error // parsing goes on after this one, to list a few more names

	locals   map[string]*ir.Variable
	bindings []binding // the locals in scope, outermost first
	globals  map[string]int32
	aliases  map[string]string
	noted    map[string]bool // the tools and definitions already in parts
	layout   layout

	depth     int
	functions int
}

var parsers = sync.Pool{New: func() any { return &parser{locals: map[string]*ir.Variable{}} }}

// Program returns the forms as the body of a function of no arguments. It notes in
// parts what they define and use, and leaves any error in b.
func Program(b *ir.Builder, in Input, parts *bytecode.Parts) ir.Program {
	p := parsers.Get().(*parser)
	defer p.release()
	p.Builder, p.Input, p.builtins, p.parts = b, in, stdlib.Table(), parts
	if in.Session != nil {
		p.earlier = *in.Session
	}
	if in.Member != nil {
		p.checkMemberName()
	}
	p.declareAll(in.Forms)
	main := p.newFunction("", "#fn[]")
	p.arity(main, 0, nil, "", func(*ir.Target) *ir.Node { return p.body(0, in.Forms, nil) })
	if p.unbound != nil {
		b.Err = p.unbound
	}
	slices.Sort(parts.Tools)
	parts.Protos = make([]*bytecode.Proto, p.functions)
	p.program.Main = main
	return p.program
}

func (p *parser) release() {
	const few = 64
	if len(p.locals) <= few {
		clear(p.locals)
		*p = parser{locals: p.locals}
		parsers.Put(p)
	}
}

func (p *parser) checkMemberName() {
	if _, name := eval.Split(p.Member.Name); special(name) != nil {
		p.failSpecial(&p.Member.Form, name)
	}
}

func (p *parser) place(at int32) fault.Place { return fault.Place{Source: p.Source, Offset: int(at)} }

// fail records an error at a form, and returns it so that a hint can be added.
func (p *parser) fail(reason fault.Reason, f *form, format string, args ...any) *fault.Error {
	e := fault.New(reason, format, args...).At(p.place(f.Start))
	p.Stop(e)
	return e
}

// malformed fails on a special form, and shows how it is written.
func (p *parser) malformed(reason fault.Reason, f *form, problem, usage string) *ir.Node {
	p.fail(reason, f, "%s", problem).WithHint("write %s", usage)
	return p.Nil()
}

// enter goes one level deeper, and reports whether parsing should go on. Leave by p.depth--.
func (p *parser) enter(f *form) bool {
	p.depth++
	if p.depth > meter.MaxSourceDepth+1 {
		p.Stop(p.Heap.Trip(syntax.TooDeep().At(p.place(f.Start))))
	}
	return p.Err == nil
}

// expr parses a form that is not in tail position.
func (p *parser) expr(f *form) *ir.Node { return p.form(f, nil) }

func (p *parser) exprs(forms []form) []*ir.Node {
	nodes := p.List(len(forms))
	for i := range forms {
		nodes[i] = p.expr(&forms[i])
	}
	return nodes
}

// form parses any form. If it is in tail position, tail is what recur would repeat.
func (p *parser) form(f *form, tail *ir.Target) *ir.Node {
	defer func() { p.depth-- }()
	if !p.enter(f) {
		return new(ir.Node)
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
	return p.Const(p.atom(f))
}

// body parses forms that run in turn, and gives the last one's value.
func (p *parser) body(at int32, forms []form, tail *ir.Target) *ir.Node {
	if len(forms) == 0 {
		return p.Node(ir.Const, at)
	}
	last := len(forms) - 1
	return p.Then(p.exprs(forms[:last]), p.form(&forms[last], tail))
}

func (p *parser) list(f *form, tail *ir.Target) *ir.Node {
	if len(f.Items) == 0 {
		return p.Const(value.EmptyList)
	}
	if parse := p.specialForm(f.Head()); parse != nil {
		defer p.unbind(len(p.bindings))
		return parse(p, f, tail)
	}
	if n := p.interop(f); n != nil {
		return n
	}
	return p.call(f)
}

// specialForm returns the parser of the special form that name means here, or nil.
func (p *parser) specialForm(name string) parseFunc {
	if ns, member := eval.Split(name); ns != "" && eval.ShortName(p.unalias(ns)) == "core" {
		if parse := macro(member); parse != nil {
			return parse
		}
		return special(member)
	}
	if parse := macro(name); parse != nil && !p.isTaken(name) {
		return parse
	}
	parse := special(name)
	if parse != nil && p.locals[name] != nil && name != "if" && name != "def" && name != "recur" && name != "quote" {
		return nil
	}
	return parse
}

type parseFunc func(p *parser, f *form, tail *ir.Target) *ir.Node

// special returns the parser of a special form, or nil.
func special(name string) parseFunc {
	switch name {
	case "do":
		return func(p *parser, f *form, tail *ir.Target) *ir.Node { return p.body(f.Start, f.Items[1:], tail) }
	case "comment":
		return func(p *parser, _ *form, _ *ir.Target) *ir.Node { return p.Nil() }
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
	case "with-precision":
		return (*parser).withPrecision
	case "assert":
		return (*parser).assert
	case "quote":
		return (*parser).quote
	case syntax.Var:
		return func(p *parser, f *form, _ *ir.Target) *ir.Node { return p.expr(&f.Items[1]) }
	case "program":
		return (*parser).programForm
	case "import":
		return func(p *parser, _ *form, _ *ir.Target) *ir.Node { return p.Nil() }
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
