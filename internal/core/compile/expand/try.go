package expand

import (
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
)

const tryUsage = "(try body… (catch Exception e body…) (finally body…))"

func (p *parser) try(f *form, _ *ir.Target) *ir.Node {
	forms := f.Items[1:]
	if len(forms) == 0 || forms[len(forms)-1].Head() != "finally" {
		return p.tryCatch(f, forms)
	}
	// The cleanup is compiled once: it runs on an outcome, [value] or an exception.
	last, e := len(forms)-1, p.NewVariable()
	attempt := p.Node(ir.Try, f.Start, p.Node(ir.Vector, f.Start, p.tryCatch(f, forms[:last])), p.Use(e, f.Start))
	attempt.Var = e
	outcome, steps := p.Temporary(nil, attempt)
	steps = append(steps, p.exprs(forms[last].Items[1:])...)
	return p.Then(steps, p.Invoke(&stdlib.Resume, f.Start, p.Use(outcome, f.Start)))
}

func (p *parser) tryCatch(f *form, forms []form) *ir.Node {
	end := 0
	for end < len(forms) && forms[end].Head() != "catch" && forms[end].Head() != "finally" {
		end++
	}
	body := p.tryBody(f, forms[:end], end < len(forms))
	if end == len(forms) {
		return body
	}
	e := p.NewVariable()
	var handlers []*ir.Node
	for i := end; i < len(forms); i++ {
		c := &forms[i]
		if c.Head() != "catch" {
			return p.malformed(fault.InvalidForm, c, "only catch forms, and then one finally, may end a try", tryUsage)
		}
		if len(c.Items) < 3 || c.Items[1].Name()+c.Items[1].Keyword() == "" || c.Items[2].Kind != syntax.Symbol {
			return p.malformed(fault.InvalidForm, c, "catch needs a class and a name", tryUsage)
		}
		class := c.Items[1].Value.Text()
		if class == "js/Error" { // ClojureScript's, which is not Java's Error
			class = string(fault.Exception)
		}
		class = class[strings.LastIndexAny(class, "./")+1:]
		outer := len(p.bindings)
		p.name(c.Items[2].Name(), e)
		handlers = append(handlers,
			p.Invoke(&stdlib.Catches, c.Start, p.Const(p.Heap.NewString(class)), p.Use(e, c.Start)),
			p.body(c.Start, c.Items[3:], nil))
		p.unbind(outer)
	}
	n := p.Node(ir.Try, f.Start, body, p.Node(ir.Cond, f.Start, append(handlers, p.Invoke(&stdlib.Resume, f.Start, p.Use(e, f.Start)))...))
	n.Var = e
	return n
}
