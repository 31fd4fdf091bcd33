package expand

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
)

// interop parses (new Class arg…), (. target member arg…) and (.. target member…), and returns nil for any other form.
// They are not special forms, so that a program may still name something new.
func (p *parser) interop(f *form) *ir.Node {
	head := f.Head()
	if head != "new" && head != "." && head != ".." || p.resolve(&f.Items[0]) != nil {
		return nil
	}
	if head == "new" {
		if len(f.Items) < 2 || f.Items[1].Name() == "" {
			return p.malformed(fault.InvalidForm, f, "new needs the name of a class", `(new StringBuilder "text")`)
		}
		call := p.callOf(f.Items[1].Name()+".", f, nil, f.Items[2:])
		return p.expr(&call)
	}
	if len(f.Items) < 3 {
		return p.malformed(fault.InvalidForm, f, head+" needs a target and a member", "("+head+` "text" length)`)
	}
	var x form
	if head == "." {
		x = p.memberCall(f, f.Items[1], f.Items[2:])
	} else {
		x = f.Items[1]
		// One member more than the limit is enough to be refused.
		for i := 2; i < min(len(f.Items), 4+meter.MaxSourceDepth); i++ {
			x = p.memberCall(f, x, f.Items[i:i+1])
		}
	}
	return p.expr(&x)
}

// memberCall returns the usual spelling of a member, given its name and arguments, alone or in a list.
func (p *parser) memberCall(f *form, target form, member []form) form {
	if len(member) == 1 && member[0].Head() != "" {
		member = member[0].Items
	}
	name, class := member[0].Name(), target.Name()
	switch {
	case name == "":
		p.malformed(fault.InvalidForm, &member[0], "a member must be a name", `(. "text" length)`)
		return target
	case class == "" || eval.ShortName(class) == "" || !isJava(eval.Class(class)):
		return p.callOf("."+name, f, []form{target}, member[1:])
	}
	call := p.callOf(class+"/"+name, f, nil, member[1:])
	if b := p.builtins.Lookup(call.Head()); b != nil && b.Fn == nil && len(member) == 1 {
		return call.Items[0]
	}
	return call
}

func (p *parser) callOf(name string, at *form, receiver, args []form) form {
	p.Charge(len(name) + 64*(2+len(args)))
	items := append(append([]form{syntax.NewSymbol(name, at.Start)}, receiver...), args...)
	return form{Kind: syntax.List, Start: at.Start, End: at.End, Items: items}
}
