package expand

import (
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// pairs returns the binding vector that follows the name of a special form.
func (p *parser) pairs(f *form, usage string) []form {
	name := nameOf(f)
	switch {
	case len(f.Items) < 2 || f.Items[1].Kind != syntax.Vector:
		p.malformed(fault.InvalidForm, f, name+" needs a vector of bindings", "("+name+" "+usage+")")
	case len(f.Items[1].Items)%2 != 0:
		p.malformed(fault.InvalidForm, &f.Items[1], name+" has a name without a value", "("+name+" "+usage+")")
	default:
		return f.Items[1].Items
	}
	return nil
}

func (p *parser) let(f *form, tail *ir.Target) *ir.Node {
	steps := p.bindAll(p.pairs(f, "[name value …] body…"))
	return p.Then(steps, p.body(f.Start, f.Items[min(2, len(f.Items)):], tail))
}

func (p *parser) bindAll(pairs []form) (steps []*ir.Node) {
	for i := 0; i < len(pairs) && p.Err == nil; i += 2 {
		steps = p.bind(steps, &pairs[i], p.expr(&pairs[i+1]))
	}
	return steps
}

// bind adds the steps that match a pattern against init.
func (p *parser) bind(steps []*ir.Node, pattern *form, init *ir.Node) []*ir.Node {
	v, steps := p.Temporary(steps, init)
	return p.destructure(steps, pattern, v)
}

// destructure adds the steps that match a pattern against v, and brings its names into scope.
func (p *parser) destructure(steps []*ir.Node, pattern *form, v *ir.Variable) []*ir.Node {
	ns, _ := eval.Split(pattern.Name())
	switch {
	case p.Err != nil:
	case pattern.Kind == syntax.Vector:
		return p.unpackVector(steps, pattern, v)
	case pattern.Kind == syntax.Map:
		return p.unpackMap(steps, pattern, v)
	case pattern.Kind != syntax.Symbol:
		p.badPattern(pattern, "cannot bind to "+pattern.What())
	case ns != "" || pattern.Name() == "&":
		p.badPattern(pattern, "cannot bind to "+clip(pattern.Name()))
	default:
		p.name(pattern.Name(), v)
	}
	return steps
}

func (p *parser) badPattern(f *form, problem string) {
	p.malformed(fault.UnsupportedPattern, f, problem, "a name, [a b & more :as all] or {:keys [a b] :or {a 1} :as m}")
}

func (p *parser) unpackVector(steps []*ir.Node, pattern *form, v *ir.Variable) []*ir.Node {
	items, ended := pattern.Items, false
	for i := int64(0); len(items) > 0 && p.Err == nil; i++ {
		item, at := &items[0], items[0].Start
		switch isRest := item.Name() == "&"; {
		case item.Keyword() == "as" && len(items) == 2:
			return p.destructure(steps, &items[1], v)
		case ended || isRest && len(items) == 1:
			p.badPattern(item, "& must be followed by exactly one pattern")
		case isRest:
			rest := p.Invoke(&stdlib.PatternRest, at, p.Use(v, at), p.Const(value.Int(i)))
			steps, items, ended = p.bind(steps, &items[1], p.restFor(&items[1], rest)), items[2:], true
		default:
			nth := p.Invoke(&stdlib.PatternItem, pattern.Start, p.Use(v, at), p.Const(value.Int(i)))
			steps, items = p.bind(steps, item, nth), items[1:]
		}
	}
	return steps
}

// restFor makes a rest fit its pattern: a map pattern takes any rest as keys and values.
func (p *parser) restFor(pattern *form, rest *ir.Node) *ir.Node {
	if pattern.Kind == syntax.Map {
		return p.Invoke(&stdlib.PatternOptions, pattern.Start, rest)
	}
	return rest
}

func (p *parser) unpackMap(steps []*ir.Node, pattern *form, v *ir.Variable) []*ir.Node {
	options := p.On(ir.Options, pattern.Start, v)
	options.Builtin, v.Assigned = &stdlib.PatternOptions, true
	steps = append(steps, options)
	defaults := p.defaults(pattern, v)
	field := func(target *form, name string, key *ir.Node) {
		n := p.Use(v, target.Start)
		if byDefault := defaults[name]; byDefault != nil {
			n = p.core("get", target.Start, n, key, p.expr(byDefault))
		} else {
			n = p.core("get", target.Start, n, key)
		}
		steps = p.bind(steps, target, n)
	}
	for i := 0; i < len(pattern.Items) && p.Err == nil; i += 2 {
		left, right := &pattern.Items[i], &pattern.Items[i+1]
		switch ns, option := eval.Split(left.Keyword()); {
		case option == "as" || option == "or":
		case option == "":
			field(left, left.Name(), p.expr(right))
		case option != "keys" && option != "strs" && option != "syms" || right.Kind != syntax.Vector:
			p.badPattern(left, "a map pattern takes :keys […], :strs […], :or {…}, :as name, or a pattern and then its key")
		default:
			for j := 0; j < len(right.Items) && p.Err == nil; j++ {
				key := right.Items[j].Name() + right.Items[j].Keyword()
				if key == "" {
					p.badPattern(&right.Items[j], ":"+option+" takes names, not "+right.Items[j].What())
				}
				_, name := eval.Split(key)
				target, k := syntax.NewSymbol(name, right.Items[j].Start), p.Heap.NewString(strings.TrimPrefix(ns+"/"+key, "/"))
				switch option {
				case "keys":
					k = k.As(value.KindKeyword)
				case "syms":
					k = k.As(value.KindSymbol)
				}
				field(&target, name, p.Const(k))
			}
		}
	}
	return steps
}

// defaults returns the :or of a map pattern, and binds its :as, which defaults may use.
func (p *parser) defaults(pattern *form, v *ir.Variable) (defaults map[string]*form) {
	for i := 0; i < len(pattern.Items); i += 2 {
		switch option, right := pattern.Items[i].Keyword(), &pattern.Items[i+1]; {
		case option == "as" && right.Kind == syntax.Symbol:
			p.destructure(nil, right, v)
		case option == "or" && right.Kind == syntax.Map:
			p.Charge(ir.RecordSize + 32*len(right.Items))
			defaults = make(map[string]*form, len(right.Items)/2)
			for j := 0; j < len(right.Items); j += 2 {
				defaults[right.Items[j].Name()+right.Items[j].Keyword()] = &right.Items[j+1]
			}
			delete(defaults, "")
		case option == "as" || option == "or":
			p.badPattern(right, ":"+option+" cannot take "+right.What())
		}
	}
	return defaults
}
