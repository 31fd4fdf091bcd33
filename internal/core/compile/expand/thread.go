package expand

import (
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
)

// threaded returns a step of the threading form f, with x put into it.
func (p *parser) threaded(f, step *form, x form) form {
	parts := []form{*step}
	if step.Kind == syntax.List && len(step.Items) > 0 {
		parts = step.Items
	}
	p.Charge(64 * (len(parts) + 1))
	items := make([]form, 0, len(parts)+1)
	if strings.HasSuffix(f.Head(), ">>") {
		items = append(append(items, parts...), x)
	} else {
		items = append(append(items, parts[0], x), parts[1:]...)
	}
	return form{Kind: syntax.List, Start: step.Start, End: step.End, Items: items}
}

func (p *parser) badThread(f *form, problem, usage string) *ir.Node {
	return p.malformed(fault.InvalidThreadForm, f, nameOf(f)+" "+problem, "("+nameOf(f)+" "+usage+")")
}

func (p *parser) thread(f *form, tail *ir.Target) *ir.Node {
	if len(f.Items) < 2 {
		return p.badThread(f, "needs a value", "value step…")
	}
	x := f.Items[1]
	// One step more than the limit is enough to be refused.
	for i := 2; i < min(len(f.Items), 4+meter.MaxSourceDepth); i++ {
		x = p.threaded(f, &f.Items[i], x)
	}
	return p.form(&x, tail)
}

// tailAt returns tail for the last part of f, and nil for the others.
func tailAt(f *form, i int, tail *ir.Target) *ir.Target {
	if i < len(f.Items)-1 {
		return nil
	}
	return tail
}

// step parses part i of f applied to v, which it gives a name that no source can spell.
func (p *parser) step(f *form, i int, v *ir.Variable, tail *ir.Target) *ir.Node {
	step := &f.Items[i]
	name := " " + strconv.Itoa(p.depth)
	p.name(name, v)
	call := p.threaded(f, step, syntax.NewSymbol(name, step.Start))
	return p.form(&call, tailAt(f, i, tail))
}

func (p *parser) threadSome(f *form, tail *ir.Target) *ir.Node {
	if len(f.Items) < 2 {
		return p.badThread(f, "needs a value", "value step…")
	}
	var steps []*ir.Node
	x := p.expr(&f.Items[1])
	for i := 2; i < len(f.Items) && p.Err == nil; i++ {
		var v *ir.Variable
		v, steps = p.Temporary(steps, x)
		x = p.If(p.core("nil?", f.Start, p.Use(v, f.Start)), p.Nil(), p.step(f, i, v, tail))
	}
	return p.Then(steps, x)
}

func (p *parser) threadCond(f *form, tail *ir.Target) *ir.Node {
	if len(f.Items)%2 != 0 {
		return p.badThread(f, "needs a value, and then a step for each test", "value test step …")
	}
	var steps []*ir.Node
	x := p.expr(&f.Items[1])
	for i := 2; i < len(f.Items) && p.Err == nil; i += 2 {
		var v *ir.Variable
		v, steps = p.Temporary(steps, x)
		x = p.If(p.expr(&f.Items[i]), p.step(f, i+1, v, tail), p.Use(v, f.Start))
	}
	return p.Then(steps, x)
}

func (p *parser) threadAs(f *form, tail *ir.Target) *ir.Node {
	if len(f.Items) < 3 {
		return p.badThread(f, "needs a value and a name", "value name form…")
	}
	var steps []*ir.Node
	x := p.expr(&f.Items[1])
	for i := 3; i < len(f.Items) && p.Err == nil; i++ {
		steps = p.bind(steps, &f.Items[2], x)
		x = p.form(&f.Items[i], tailAt(f, i, tail))
	}
	return p.Then(steps, x)
}
