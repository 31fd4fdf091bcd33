package compile

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A binding brings a name into scope, and remembers what it hides.
type binding struct {
	name   string
	hidden *variable
}

func (p *parser) newVariable() *variable {
	p.charge(recordSize)
	v := &p.vars.take(1)[0]
	v.fn, v.region = p.fn, p.region
	return v
}

// name brings v into scope, until the special form being parsed ends.
func (p *parser) name(name string, v *variable) {
	p.bindings = append(p.bindings, binding{name, p.locals[name]})
	p.locals[name] = v
}

// unbind ends the scope of all but the first n bindings.
func (p *parser) unbind(n int) {
	for _, b := range slices.Backward(p.bindings[n:]) {
		p.locals[b.name] = b.hidden
	}
	p.bindings = p.bindings[:n]
}

// use returns a reference to v from the function being parsed.
func (p *parser) use(v *variable, at int32) *node { return p.reference(v, p.fn, p.region, at) }

func (p *parser) reference(v *variable, from *function, region, at int32) *node {
	v.lastUse = p.count + 1
	n := p.node(local, at)
	n.v, n.number = p.capture(v, from), region
	n.v.keeps++
	return n
}

// capture returns fn's view of v. A closure holds only the names it uses.
func (p *parser) capture(v *variable, fn *function) *variable {
	if v.fn == fn {
		return v
	}
	p.h.Tick(1)
	outer := p.capture(v, fn.parent)
	if outer.inner == nil || outer.inner.fn != fn {
		inner := p.newVariable()
		inner.fn, inner.outer, inner.register = fn, outer, len(fn.captures)
		outer.inner, fn.captured = inner, append(fn.captured, inner)
		fn.captures = append(fn.captures, p.reference(outer, fn.parent, -1, 0))
	}
	return outer.inner
}

// symbol resolves a name: a local, else a definition, else a builtin.
func (p *parser) symbol(f *form) *node {
	if n := p.resolve(f); n != nil {
		return n
	}
	p.unknown(f)
	return p.nothing()
}

// resolve returns nil for a bare name that means nothing.
func (p *parser) resolve(f *form) *node {
	name := f.Name()
	if v := p.locals[name]; v != nil {
		return p.use(v, f.Start)
	}
	if ns, member := eval.Split(name); ns != "" {
		return p.qualified(f, p.unalias(ns), member)
	}
	if slot, ok := p.global(name); ok {
		return p.loadGlobal(bytecode.Global, f, slot)
	}
	if m := p.site; m != nil && m.Home.Definitions[name] != nil {
		return p.member(f, m.Home.Definitions[name], false)
	}
	if b := p.builtins.Lookup(name); b != nil {
		return p.constant(b.Value())
	}
	switch {
	case name == "*1" || name == "*2" || name == "*3":
		n := p.instruction(load, bytecode.Recent, f.Start, value.Nil)
		n.number = int32(name[1] - '1')
		return n
	case placeholder(name) != 0:
		p.fail(fault.InvalidPlaceholder, f, "%s has a meaning only inside #(…)", name).WithHint("write #(f %%) or (fn [x] (f x))")
	case len(name) > 1 && name[0] == '%' && strings.Trim(name[1:], "0123456789") == "":
		p.fail(fault.InvalidPlaceholder, f, "there is no %s", clip(name)).WithHint("the placeholders are %% and %%1 to %%%d, and %%&", maxPlaceholder)
	case isMethod(name):
		p.unknownMethod(f)
	default:
		return nil
	}
	return p.nothing()
}

func (p *parser) qualified(f *form, ns, member string) *node {
	switch ns {
	case "data":
		return p.instruction(load, bytecode.Data, f.Start, p.h.NewKeyword(member))
	case "tool":
		return p.tool(f, member)
	}
	if namespace := p.config.Scope.Namespace(ns); namespace != nil {
		if d := namespace.Definitions[member]; d != nil && !d.Private {
			return p.member(f, d, true)
		}
	}
	if b := p.builtins.Member(eval.ShortName(ns), member); b != nil {
		return p.constant(b.Value())
	}
	p.unknownMember(f, ns, member)
	return p.nothing()
}

// note reports whether this is the program's first mention of a name.
func (p *parser) note(name string) bool {
	if p.noted[name] {
		return false
	}
	p.charge(recordSize)
	if p.noted == nil {
		p.noted = map[string]bool{}
	}
	p.noted[name] = true
	return true
}

// need adds a tool to those that the program can call.
func (p *parser) need(f *form, name string) {
	if host := p.config.Host; host == nil && p.isTurn || host != nil && !host.Grants(name) {
		p.stop(stdlib.UnknownTool(host, name).At(p.place(f.Start)))
	}
	if p.note("tool/" + name) {
		p.parts.Tools = append(p.parts.Tools, name)
	}
}

func (p *parser) tool(f *form, name string) *node {
	p.need(f, name)
	tool, err := stdlib.Tool(p.h, name)
	p.stop(err)
	return p.constant(tool)
}

// member returns a definition of a component, by its bare name or its exported one.
func (p *parser) member(f *form, d *eval.Definition, exported bool) *node {
	if p.note(d.Ref()) {
		p.parts.Uses = append(p.parts.Uses, d)
		for i := 0; i < len(d.Tools) && p.site == nil; i++ {
			p.need(f, d.Tools[i])
		}
	}
	n := p.instruction(load, bytecode.Member, f.Start, value.Static(d))
	if exported {
		n.number = 1
	}
	return n
}

func (p *parser) unalias(ns string) string {
	if target, ok := p.aliases[ns]; ok {
		return target
	}
	if m := p.site; m != nil && m.Aliases[ns] != "" {
		return m.Aliases[ns]
	}
	return ns
}

// require parses (require 'spec…) and (ns name (:require spec…)…).
func (p *parser) require(f *form, _ *loop) *node {
	for i := 1; i < len(f.Items); i++ {
		switch part := &f.Items[i]; {
		case nameOf(f) == "ns":
			if part.Kind == syntax.List && len(part.Items) > 0 && part.Items[0].Keyword() == "require" {
				for j := 1; j < len(part.Items); j++ {
					p.requirement(&part.Items[j])
				}
			}
		case part.Head() == "quote" && len(part.Items) == 2:
			p.requirement(&part.Items[1])
		default:
			p.requirement(part)
		}
	}
	return p.nothing()
}

func (p *parser) requirement(spec *form) {
	target := spec
	if spec.Kind == syntax.Vector && len(spec.Items) > 0 {
		target = &spec.Items[0]
	}
	ns := target.Name()
	switch {
	case ns == "":
		p.malformed(fault.InvalidForm, spec, "require needs the name of a namespace", "(require '[clojure.string :as str])")
	case eval.ShortName(ns) == "" && p.config.Scope.Namespace(ns) == nil:
		p.unknownNamespace(target, ns)
	}
	for i := 1; i+1 < len(spec.Items); i += 2 {
		if alias := spec.Items[i+1].Name(); strings.HasPrefix(spec.Items[i].Keyword(), "as") && alias != "" {
			p.charge(recordSize)
			if p.aliases == nil {
				p.aliases = map[string]string{}
			}
			p.aliases[alias] = ns
		}
	}
}
