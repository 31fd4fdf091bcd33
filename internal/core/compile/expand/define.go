package expand

import (
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// global returns the slot of a definition, if the session or the program has one of that name.
func (p *parser) global(name string) (slot int32, ok bool) {
	if slot, ok := p.earlier.Slots[name]; ok && slot < len(p.earlier.Names) {
		return int32(slot), true
	}
	slot, ok = p.globals[name]
	return slot, ok
}

// reserve returns the slot of a name, which it makes if need be.
func (p *parser) reserve(name string) int32 {
	if slot, ok := p.global(name); ok {
		return slot
	}
	p.Charge(ir.RecordSize)
	slot := int32(len(p.earlier.Names) + len(p.parts.Globals))
	p.parts.Globals = append(p.parts.Globals, bytecode.Slot{Name: name, Initial: p.initial(name)})
	if p.globals == nil {
		p.globals = map[string]int32{}
	}
	p.globals[name] = slot
	return slot
}

// initial returns what a name means before its def has run.
func (p *parser) initial(name string) value.Value {
	if b := p.lookUp(name); b != nil {
		return p.builtin(b).Value // which the program may call before its def has run
	}
	return value.Unbound()
}

// declareAll reserves every name that forms define, at any depth. A function
// may then use a later one, and a builtin that is never redefined can be inlined.
func (p *parser) declareAll(forms []form) {
	for i := 0; i < len(forms) && p.Err == nil && p.Member == nil; i++ {
		f := &forms[i]
		if len(f.Items) == 0 {
			continue
		}
		var names []form
		switch nameOf(f) {
		case "quote", "comment", "program":
			if !strings.Contains(f.Head(), "/") {
				continue
			}
		case "def", "defonce", "defn", "defn-", "defmulti":
			names = f.Items[1:min(2, len(f.Items))]
		case "declare":
			names = f.Items[1:]
		}
		for j := range names {
			if name := names[j].Name(); Definable(name) {
				p.reserve(name)
			}
		}
		p.declareAll(f.Items)
	}
}

// Definable reports whether a program or a host may give a name a meaning.
func Definable(name string) bool {
	ns, _ := eval.Split(name)
	return name != "" && ns == "" && special(name) == nil
}

func (p *parser) failSpecial(f *form, name string) {
	p.fail(fault.InvalidForm, f, "%s is a special form, and cannot be defined", name).WithHint("choose another name")
}

// defined checks the name that a form defines, and returns its slot.
func (p *parser) defined(f *form) int32 {
	switch name := f.Name(); {
	case p.Member != nil:
		p.fail(fault.InvalidForm, f, "a component can define names only at its top level").WithHint("use let, or pass the value on")
	case Definable(name):
		return p.reserve(name)
	case name == "":
		p.fail(fault.InvalidForm, f, "the name to define must be a symbol, not %s", f.What())
	case special(name) != nil:
		p.failSpecial(f, name)
	default:
		p.fail(fault.InvalidForm, f, "%s cannot be defined here, since it has a namespace", clip(name))
	}
	return 0
}

func (p *parser) loadGlobal(kind ir.Kind, f *form, slot int32) *ir.Node {
	n := p.With(kind, f.Start, f.Value)
	n.Slot = slot
	return n
}

func (p *parser) define(name *form, slot int32, init *ir.Node) *ir.Node {
	set := p.Node(ir.Define, name.Start, init)
	set.Slot = slot
	return p.Node(ir.Do, name.Start, set, p.label(name))
}

func (p *parser) label(name *form) *ir.Node { return p.Const(p.Heap.NewLabel("var", "#'"+name.Name())) }

func (p *parser) def(f *form, _ *ir.Target) *ir.Node {
	const usage = `name "doc"? value`
	if len(f.Items) == 2 && nameOf(f) == "def" {
		return p.declareForm(f, nil)
	}
	if !p.takes(f, 2, 4, usage) {
		return p.Nil()
	}
	name, last := &f.Items[1], len(f.Items)-1
	slot := p.defined(name)
	if len(skipDoc(f.Items[2:last])) > 0 {
		return p.malformed(fault.InvalidArity, f, nameOf(f)+" takes one value", "("+nameOf(f)+" "+usage+"), or defn for a function")
	}
	definition := p.define(name, slot, p.expr(&f.Items[last]))
	if nameOf(f) == "def" {
		return definition
	}
	already := p.loadGlobal(ir.Defined, name, slot)
	already.Value = p.initial(name.Name())
	return p.If(already, p.label(name), definition)
}

// skipDoc passes over a docstring and an attribute map.
func skipDoc(forms []form) []form {
	if len(forms) > 0 && forms[0].IsString() {
		forms = forms[1:]
	}
	if len(forms) > 0 && forms[0].Kind == syntax.Map {
		forms = forms[1:]
	}
	return forms
}

func (p *parser) defn(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 2, -1, `name "doc"? [params] body…`) {
		return p.Nil()
	}
	name, forms := &f.Items[1], skipDoc(f.Items[2:])
	if last := len(forms) - 1; last > 0 && forms[0].Kind == syntax.List && forms[last].Kind == syntax.Map {
		forms = forms[:last] // attributes may also follow the arities
	}
	return p.define(name, p.defined(name), p.function(f, name.Name(), "", forms))
}

func (p *parser) declareForm(f *form, _ *ir.Target) *ir.Node {
	for i := 1; i < len(f.Items); i++ {
		p.defined(&f.Items[i])
	}
	if len(f.Items) == 1 {
		return p.Nil()
	}
	return p.label(&f.Items[len(f.Items)-1])
}

// optional parses an operand of or, where a name whose def has not run yet is nil.
func (p *parser) optional(f *form, tail *ir.Target) *ir.Node {
	n := p.form(f, tail)
	if f.Kind == syntax.Symbol && n.Kind == ir.Global {
		n.Kind = ir.Optional
	}
	return n
}
