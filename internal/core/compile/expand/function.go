package expand

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
)

const fnUsage = "(fn [params] body…) or (fn ([params] body…) ([params] body…))"

func (p *parser) newFunction(name, text string) *ir.Function {
	p.Charge(ir.RecordSize)
	p.functions++
	return &ir.Function{Name: name, Text: text, Index: p.functions - 1, Outside: p.Within}
}

func (p *parser) closure(at int32, fn *ir.Function) *ir.Node {
	n := p.Node(ir.Closure, at)
	n.Func = fn
	return n
}

func (p *parser) fnForm(f *form, _ *ir.Target) *ir.Node {
	forms, name, self := f.Items[1:], "fn", ""
	if len(forms) > 0 && forms[0].Kind == syntax.Symbol {
		name, self, forms = forms[0].Name(), forms[0].Name(), forms[1:]
	}
	if m := p.Member; m != nil && p.depth == 1 {
		name = m.Name
	}
	return p.function(f, name, self, forms)
}

// function parses one arity, or a list for each. Inside them self, if given, is the function.
func (p *parser) function(f *form, name, self string, forms []form) *ir.Node {
	if len(forms) == 0 {
		return p.malformed(fault.InvalidForm, f, "a function needs a vector of parameters", fnUsage)
	}
	if forms[0].Kind == syntax.Vector {
		forms = []form{{Kind: syntax.List, Start: f.Start, Items: forms}}
	}
	fn := p.newFunction(name, "#fn[...]")
	for i := 0; i < len(forms) && p.Err == nil; i++ {
		clause := &forms[i]
		if clause.Kind != syntax.List || len(clause.Items) == 0 || clause.Items[0].Kind != syntax.Vector {
			p.malformed(fault.InvalidForm, clause, "a function needs a vector of parameters", fnUsage)
			break
		}
		params := clause.Items[0].Items
		p.arity(fn, clause.Start, params, self, func(l *ir.Target) *ir.Node { return p.guarded(clause.Start, clause.Items[1:], l) })
		p.checkArities(clause, fn.Arities)
		if len(forms) == 1 && !fn.Arities[0].Rest {
			fn.Text = describeParams(params)
		}
	}
	return p.closure(f.Start, fn)
}

func describeParams(params []form) string {
	var b strings.Builder
	b.WriteString("#fn[")
	for i := range params {
		if i > 0 {
			b.WriteByte(' ')
		}
		b.WriteString(params[i].Name())
		if params[i].Kind != syntax.Symbol {
			b.WriteByte('_')
		}
	}
	b.WriteByte(']')
	return b.String()
}

// checkArities fails if a call could mean either the last arity or an earlier one.
func (p *parser) checkArities(f *form, arities []ir.Arity) {
	last := &arities[len(arities)-1]
	p.Heap.Tick(len(arities))
	for i := range arities[:len(arities)-1] {
		a, b := &arities[i], last
		if b.Rest {
			a, b = b, a
		}
		if b.Rest || a.Rest && len(b.Params) >= len(a.Params) || len(a.Params) == len(b.Params) {
			p.fail(fault.InvalidForm, f, "two arities of this function take the same number of arguments")
			return
		}
	}
}

// arity adds a way to call fn.
func (p *parser) arity(fn *ir.Function, at int32, params []form, self string, body func(l *ir.Target) *ir.Node) {
	defer p.unbind(len(p.bindings))
	outer := p.Within
	p.Within = fn
	a := ir.Arity{Self: p.NewVariable(), IsNamed: self != ""}
	if self != "" {
		p.name(self, a.Self)
	}
	if amp := len(params) - 2; amp >= 0 && params[amp].Name() == "&" {
		params, a.Rest = slices.Concat(params[:amp], params[amp+1:]), true
	}
	a.Params = make([]*ir.Variable, len(params))
	for i := range params {
		a.Params[i] = p.NewVariable()
	}
	a.Body = p.repeat(at, a.Params, func(l *ir.Target) *ir.Node {
		var steps []*ir.Node
		for i, v := range a.Params {
			steps = p.destructure(steps, &params[i], v)
		}
		return p.Then(steps, body(l))
	})
	fn.Arities, p.Within = append(fn.Arities, a), outer
}

const maxPlaceholder = 20

// placeholder returns the number of %1 to %20, with 1 for % and -1 for %&; or else 0.
func placeholder(name string) int {
	digits, ok := strings.CutPrefix(name, "%")
	switch {
	case !ok:
		return 0
	case digits == "":
		return 1
	case digits == "&":
		return -1
	}
	if n, err := strconv.Atoi(digits); err == nil && n <= maxPlaceholder && digits[0] > '0' {
		return n
	}
	return 0
}

// placeholders returns the highest one in forms, and whether %& is there.
func placeholders(forms []form) (highest int, rest bool) {
	for i := range forms {
		n := placeholder(forms[i].Name())
		inner, innerRest := placeholders(forms[i].Items)
		highest, rest = max(highest, n, inner), rest || innerRest || n < 0
	}
	return highest, rest
}

func (p *parser) lambda(f *form) *ir.Node {
	count, rest := placeholders(f.Items)
	params := make([]form, count, count+2)
	for i := range params {
		params[i] = syntax.NewSymbol("%"+strconv.Itoa(i+1), f.Start)
	}
	text := describeParams(params)
	if rest {
		params, text = append(params, syntax.NewSymbol("&", f.Start), syntax.NewSymbol("%&", f.Start)), "#fn[...]"
	}
	body := &form{Kind: syntax.List, Start: f.Start, End: f.End, Items: f.Items}
	if len(f.Items) == 1 && f.Items[0].Kind != syntax.List && f.Items[0].Kind != syntax.Symbol {
		body = &f.Items[0] // a lone literal could never be called, so it is the result
	}
	fn := p.newFunction("fn", text)
	p.arity(fn, f.Start, params, "", func(l *ir.Target) *ir.Node {
		if first := p.locals["%1"]; first != nil {
			p.name("%", first)
		}
		return p.form(body, l)
	})
	return p.closure(f.Start, fn)
}

// letfn makes the functions first, and then gives each the others.
func (p *parser) letfn(f *form, tail *ir.Target) *ir.Node {
	const usage = "(letfn [(name [params] body…) …] body…)"
	if len(f.Items) < 2 || f.Items[1].Kind != syntax.Vector {
		return p.malformed(fault.InvalidForm, f, "letfn needs a vector of functions", usage)
	}
	specs := f.Items[1].Items
	var steps, refills []*ir.Node
	for i := range specs {
		if specs[i].Head() == "" {
			return p.malformed(fault.InvalidForm, &specs[i], "each function of a letfn needs a name", usage)
		}
		steps = p.bind(steps, &specs[i].Items[0], p.Nil())
	}
	for i := range specs {
		name := specs[i].Head()
		fn := p.function(&specs[i], name, name, specs[i].Items[1:])
		set, again := p.Assign(steps[i].Var, fn), p.On(ir.Refill, f.Start, steps[i].Var)
		again.Func = fn.Func
		steps, refills = append(steps, set), append(refills, again)
	}
	return p.Then(append(steps, refills...), p.body(f.Start, f.Items[2:], tail))
}
