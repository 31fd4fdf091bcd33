package expand

import (
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A binding brings a name into scope, and remembers what it hides.
type binding struct {
	name   string
	hidden *ir.Variable
}

// name brings v into scope, until the special form being parsed ends.
func (p *parser) name(name string, v *ir.Variable) {
	p.bindings = append(p.bindings, binding{name, p.locals[name]})
	p.locals[name], v.Name = v, name
}

// unbind ends the scope of all but the first n bindings.
func (p *parser) unbind(n int) {
	for _, b := range slices.Backward(p.bindings[n:]) {
		p.locals[b.name] = b.hidden
	}
	p.bindings = p.bindings[:n]
}

// isTaken reports whether the program has given a bare name a meaning.
func (p *parser) isTaken(name string) bool {
	_, isGlobal := p.global(name)
	return isGlobal || p.locals[name] != nil || p.Funcs[name] != nil || p.Member != nil && p.Member.Home.Definitions[name] != nil
}

// symbol resolves a name: a local, else a definition, else a builtin.
func (p *parser) symbol(f *form) *ir.Node {
	if n := p.resolve(f); n != nil {
		return n
	}
	p.unknown(f)
	return p.Nil()
}

// resolve returns nil for a bare name that means nothing.
func (p *parser) resolve(f *form) *ir.Node {
	name := f.Name()
	if v := p.locals[name]; v != nil {
		v.IsRead = true
		return p.Use(v, f.Start)
	}
	if ns, member := eval.Split(name); ns != "" {
		return p.qualified(f, p.unalias(ns), member)
	}
	if slot, ok := p.global(name); ok {
		return p.loadGlobal(ir.Global, f, slot)
	}
	if m := p.Member; m != nil && m.Home.Definitions[name] != nil {
		return p.member(f, m.Home.Definitions[name], false)
	}
	if b := p.lookUp(name); b != nil {
		return p.builtin(b)
	}
	switch {
	case name == "*1" || name == "*2" || name == "*3":
		p.parts.ReadsHistory = true
		n := p.Node(ir.Recent, f.Start)
		n.Slot = int32(name[1] - '1')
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
	return p.Nil()
}

// lookUp returns the host's function of a name, or else the builtin, or nil. So no new builtin can take a host's name.
func (p *parser) lookUp(name string) *eval.Builtin {
	if b := p.Funcs[name]; b != nil {
		return b
	}
	return p.builtins.Lookup(name)
}

func (p *parser) builtin(b *eval.Builtin) *ir.Node {
	if b.Effects {
		p.program.EffectNames++
	}
	p.program.Reduces = p.program.Reduces || b.Stage == eval.EndReduction
	return p.Const(b.Value())
}

func (p *parser) qualified(f *form, ns, member string) *ir.Node {
	switch ns {
	case "data":
		p.program.ReadsData = true
		return p.With(ir.Data, f.Start, p.Heap.NewKeyword(member))
	case "tool":
		return p.tool(f, member)
	}
	if namespace := p.Scope.Namespace(ns); namespace != nil {
		if d := namespace.Definitions[member]; d != nil && !d.Private {
			return p.member(f, d, true)
		}
	}
	if b := p.builtins.Member(eval.ShortName(ns), member); b != nil {
		return p.builtin(b)
	}
	p.unknownMember(f, ns, member)
	return p.Nil()
}

// note reports whether this is the program's first mention of a name.
func (p *parser) note(name string) bool {
	if p.noted[name] {
		return false
	}
	p.Charge(ir.RecordSize)
	if p.noted == nil {
		p.noted = map[string]bool{}
	}
	p.noted[name] = true
	return true
}

// need adds a tool to those that the program can call.
func (p *parser) need(f *form, name string) {
	if host := p.Host; host == nil && p.Session != nil || host != nil && !host.Grants(name) {
		p.Stop(stdlib.UnknownTool(host, name).At(p.place(f.Start)))
	}
	if p.note("tool/" + name) {
		p.parts.Tools = append(p.parts.Tools, name)
	}
}

func (p *parser) tool(f *form, name string) *ir.Node {
	p.need(f, name)
	p.program.EffectNames++
	tool, err := stdlib.Tool(p.Heap, name)
	p.Stop(err)
	return p.Const(tool)
}

// member returns a definition of a component, by its bare name or its exported one.
func (p *parser) member(f *form, d *eval.Definition, exported bool) *ir.Node {
	if p.note(d.Ref()) {
		p.parts.Uses = append(p.parts.Uses, d)
		for i := 0; i < len(d.Tools) && p.Member == nil; i++ {
			p.need(f, d.Tools[i])
		}
	}
	p.program.EffectNames++
	p.program.Reduces = true
	n := p.With(ir.Member, f.Start, value.Static(d))
	if exported {
		n.Slot = 1
	}
	return n
}

func (p *parser) unalias(ns string) string {
	if target, ok := p.aliases[ns]; ok {
		return target
	}
	if m := p.Member; m != nil && m.Aliases[ns] != "" {
		return m.Aliases[ns]
	}
	return ns
}

// require parses (require 'spec…) and (ns name (:require spec…)…).
func (p *parser) require(f *form, _ *ir.Target) *ir.Node {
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
	return p.Nil()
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
	case eval.ShortName(ns) == "" && p.Scope.Namespace(ns) == nil:
		p.unknownNamespace(target, ns)
	}
	for i := 1; i+1 < len(spec.Items); i += 2 {
		if alias := spec.Items[i+1].Name(); strings.HasPrefix(spec.Items[i].Keyword(), "as") && alias != "" {
			p.Charge(ir.RecordSize)
			if p.aliases == nil {
				p.aliases = map[string]string{}
			}
			p.aliases[alias] = ns
		}
	}
}
