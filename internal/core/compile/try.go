package compile

import (
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

const tryUsage = "(try body… (catch Exception e body…) (finally body…))"

func (p *parser) try(f *form, _ *loop) *node {
	forms := f.Items[1:]
	if len(forms) == 0 || forms[len(forms)-1].Head() != "finally" {
		return p.tryCatch(f, forms)
	}
	// The cleanup is compiled once: it runs on an outcome, [value] or an exception.
	last, e := len(forms)-1, p.newVariable()
	attempt := p.node(try, f.Start, p.instruction(gather, bytecode.Vector, f.Start, value.Nil, p.tryCatch(f, forms[:last])), p.use(e, f.Start))
	attempt.v = e
	outcome, steps := p.temporary(nil, attempt)
	steps = append(steps, p.exprs(forms[last].Items[1:])...)
	return p.then(steps, p.invoke(&stdlib.Resume, f.Start, p.use(outcome, f.Start)))
}

func (p *parser) tryCatch(f *form, forms []form) *node {
	defer p.leaveRegion(p.enterRegion())
	end := 0
	for end < len(forms) && forms[end].Head() != "catch" && forms[end].Head() != "finally" {
		end++
	}
	body := p.tryBody(f, forms[:end], end < len(forms))
	if end == len(forms) {
		return body
	}
	e := p.newVariable()
	var handlers []*node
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
			p.invoke(&stdlib.Catches, c.Start, p.constant(p.h.NewString(class)), p.use(e, c.Start)),
			p.body(c.Start, c.Items[3:], nil))
		p.unbind(outer)
	}
	n := p.node(try, f.Start, body, p.node(cond, f.Start, append(handlers, p.invoke(&stdlib.Resume, f.Start, p.use(e, f.Start)))...))
	n.v = e
	return n
}
