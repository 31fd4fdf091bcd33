package expand

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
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
		return p.Heap.NewString(f.Name()).As(value.KindSymbol)
	case syntax.Regex:
		re, err := eval.NewRegex(p.Heap, f.Value.Text())
		if err != nil && p.Heap.Err() == nil {
			p.fail(fault.InvalidForm, f, "%s", fault.From(err).Text())
		}
		p.Heap.Hold(re) // it may be far larger than its source
		return re
	}
	return f.Value
}

// collection returns a list, vector, map or set of the items. If all are constants, so is it.
func (p *parser) collection(f *form, items []*ir.Node) *ir.Node {
	switch {
	case p.Err != nil:
		return p.Nil()
	case f.Kind == syntax.Map && len(items) == 0:
		return p.Const(value.EmptyMap) // nothing is written, so what grows from it is in key order
	case f.Kind == syntax.Map:
		if n := p.record(f, items); n != nil {
			return n
		}
		return p.keyed(f, value.EmptyWrittenMap, 2, &stdlib.MapLiteral, items)
	case f.Kind == syntax.Set:
		return p.keyed(f, value.EmptySet, 1, &stdlib.SetLiteral, items)
	case !ir.All(items, ir.IsConst):
		return p.Node(ir.Vector, f.Start, items...)
	}
	v, slots := p.Heap.MakeVector(len(items))
	for i := range slots {
		slots[i] = items[i].Value
	}
	if f.Kind != syntax.Vector {
		v = v.AsList()
	}
	return p.Const(v)
}

// keyed returns a map or set whose entries are width items each, and refuses a repeated literal key.
func (p *parser) keyed(f *form, empty value.Value, width int, build *eval.Builtin, items []*ir.Node) *ir.Node {
	known := p.Heap.NewMapBuilder(empty)
	for i := 0; i < len(items) && p.Err == nil; i += width {
		key := &f.Items[i]
		if ir.IsConst(items[i]) {
			before := known.Len()
			known.Put(items[i].Value, items[i+width-1].Value)
			if known.Len() == before && isSpelledOut(key, items[i]) {
				p.fail(fault.DuplicateKey, key, "%s is repeated", items[i].Value.Brief())
			}
		}
	}
	v, err := known.Done()
	p.Stop(err)
	if ir.All(items, ir.IsConst) {
		return p.Const(v)
	}
	return p.Invoke(build, f.Start, items...)
}

// isSpelledOut tells a literal key from a name that stands for a constant, such as Math/PI.
func isSpelledOut(key *form, n *ir.Node) bool {
	return key.Kind != syntax.Symbol || n.Value.Is(value.KindSymbol)
}

// A layout is that of the latest map literal. Rows written one after another share it.
type layout struct {
	keys     []value.Value
	template value.Value
}

// record returns a map whose keys are all known, or nil.
func (p *parser) record(f *form, items []*ir.Node) *ir.Node {
	if len(items) > 2*value.MaxShape {
		return nil
	}
	var buffer [value.MaxShape]value.Value
	keys, vals := buffer[:0], p.List(len(items)/2)
	for i := range vals {
		if !ir.IsConst(items[2*i]) {
			return nil
		}
		keys, vals[i] = append(keys, items[2*i].Value), items[2*i+1]
	}
	if !slices.EqualFunc(keys, p.layout.keys, p.Heap.SameKey) {
		template, ok := p.Heap.NewShape(value.EmptyWrittenMap, keys)
		if !ok {
			return nil
		}
		p.layout = layout{append(p.layout.keys[:0], keys...), template}
	}
	if !ir.All(vals, ir.IsConst) {
		return p.With(ir.Record, f.Start, p.layout.template, vals...)
	}
	m, slots := p.Heap.MakeRecord(p.layout.template)
	for i := range slots {
		slots[i] = vals[i].Value
	}
	return p.Const(m)
}

func (p *parser) quote(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, 1, "form") {
		return p.Nil()
	}
	return p.quoted(&f.Items[1])
}

// quoted returns a form as data.
func (p *parser) quoted(f *form) *ir.Node {
	if f.Kind < syntax.List {
		return p.Const(p.atom(f))
	}
	if f.Kind == syntax.Lambda {
		return p.malformed(fault.InvalidForm, f, "a #(…) cannot be quoted", "(fn [x] …)")
	}
	items := p.List(len(f.Items))
	for i := 0; i < len(items) && p.Err == nil; i++ {
		items[i] = p.quoted(&f.Items[i])
	}
	return p.collection(f, items)
}

func (p *parser) programForm(f *form, _ *ir.Target) *ir.Node {
	if !p.takes(f, 1, -1, "form…") {
		return p.Nil()
	}
	size := int(f.Items[len(f.Items)-1].End - f.Items[1].Start)
	p.Heap.Tick(max(size, 0) / 8)
	program := &eval.Program{Source: syntax.Print(f.Items[1:])}
	return p.Const(p.Heap.NewObject(program, 16+len(program.Source)))
}
