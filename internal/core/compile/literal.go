package compile

import (
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// atom returns the value of a form that has no items.
func (p *parser) atom(f *form) value.Value {
	switch f.Kind {
	case syntax.Symbol:
		return p.h.NewString(f.Name()).As(value.KindSymbol)
	case syntax.Regex:
		re, err := eval.NewRegex(p.h, f.Value.Text())
		if err != nil && p.h.Err() == nil {
			p.fail(fault.InvalidForm, f, "%s", fault.From(err).Text())
		}
		p.h.Hold(re) // it may be far larger than its source
		return re
	}
	return f.Value
}

func isConstant(n *node) bool { return n.kind == constant }

func all(nodes []*node, holds func(*node) bool) bool {
	return !slices.ContainsFunc(nodes, func(n *node) bool { return !holds(n) })
}

// collection returns a list, vector, map or set of the items. If all are constants, so is it.
func (p *parser) collection(f *form, items []*node) *node {
	switch {
	case p.err != nil:
		return p.nothing()
	case f.Kind == syntax.Map && len(items) == 0:
		return p.constant(value.EmptyMap) // nothing is written, so what grows from it is in key order
	case f.Kind == syntax.Map:
		if n := p.record(f, items); n != nil {
			return n
		}
		return p.keyed(f, value.EmptyWrittenMap, 2, &stdlib.MapLiteral, items)
	case f.Kind == syntax.Set:
		return p.keyed(f, value.EmptySet, 1, &stdlib.SetLiteral, items)
	case !all(items, isConstant):
		return p.instruction(gather, bytecode.Vector, f.Start, value.Nil, items...)
	}
	v, slots := p.h.MakeVector(len(items))
	for i := range slots {
		slots[i] = items[i].value
	}
	if f.Kind != syntax.Vector {
		v = v.AsList()
	}
	return p.constant(v)
}

// keyed returns a map or set whose entries are width items each, and refuses a repeated literal key.
func (p *parser) keyed(f *form, empty value.Value, width int, build *eval.Builtin, items []*node) *node {
	known := p.h.NewMapBuilder(empty)
	for i := 0; i < len(items) && p.err == nil; i += width {
		key := &f.Items[i]
		if isConstant(items[i]) {
			before := known.Len()
			known.Put(items[i].value, items[i+width-1].value)
			if known.Len() == before && isSpelledOut(key, items[i]) {
				p.fail(fault.DuplicateKey, key, "%s is repeated", items[i].value.Brief())
			}
		}
	}
	v, err := known.Done()
	p.stop(err)
	if all(items, isConstant) {
		return p.constant(v)
	}
	return p.invoke(build, f.Start, items...)
}

// isSpelledOut tells a literal key from a name that stands for a constant, such as Math/PI.
func isSpelledOut(key *form, n *node) bool {
	return key.Kind != syntax.Symbol || n.value.Is(value.KindSymbol)
}

// A layout is that of the latest map literal. Rows written one after another share it.
type layout struct {
	keys     []value.Value
	template value.Value
}

// record returns a map whose keys are all known, or nil.
func (p *parser) record(f *form, items []*node) *node {
	if len(items) > 2*value.MaxShape {
		return nil
	}
	var buffer [value.MaxShape]value.Value
	keys, vals := buffer[:0], p.lists.take(len(items)/2)
	for i := range vals {
		if !isConstant(items[2*i]) {
			return nil
		}
		keys, vals[i] = append(keys, items[2*i].value), items[2*i+1]
	}
	if !slices.EqualFunc(keys, p.layout.keys, p.h.SameKey) {
		template, ok := p.h.NewShape(value.EmptyWrittenMap, keys)
		if !ok {
			return nil
		}
		p.layout = layout{append(p.layout.keys[:0], keys...), template}
	}
	if !all(vals, isConstant) {
		return p.instruction(gather, bytecode.Record, f.Start, p.layout.template, vals...)
	}
	m, slots := p.h.MakeRecord(p.layout.template)
	for i := range slots {
		slots[i] = vals[i].value
	}
	return p.constant(m)
}

func (p *parser) quote(f *form, _ *loop) *node {
	if !p.takes(f, 1, 1, "form") {
		return p.nothing()
	}
	return p.quoted(&f.Items[1])
}

// quoted returns a form as data.
func (p *parser) quoted(f *form) *node {
	if f.Kind < syntax.List {
		return p.constant(p.atom(f))
	}
	items := p.lists.take(len(f.Items))
	for i := 0; i < len(items) && p.err == nil; i++ {
		items[i] = p.quoted(&f.Items[i])
	}
	return p.collection(f, items)
}

func (p *parser) programForm(f *form, _ *loop) *node {
	if !p.takes(f, 1, -1, "form…") {
		return p.nothing()
	}
	size := int(f.Items[len(f.Items)-1].End - f.Items[1].Start)
	p.h.Tick(max(size, 0) / 8)
	program := &eval.Program{Source: syntax.Print(f.Items[1:])}
	return p.constant(p.h.NewObject(program, 16+len(program.Source)))
}
