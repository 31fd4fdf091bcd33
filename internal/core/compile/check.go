package compile

import (
	"context"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
)

// Check returns what is wrong with a source, in its order, and makes no code. If the source does not
// compile, or a limit is reached, the findings are only of that. Package check says what else they can be.
func Check(ctx context.Context, source string, settings *eval.Settings, world check.World) []*fault.Error {
	return CheckTurn(ctx, source, nil, settings, world)
}

// CheckTurn is Check for the next turn of a session, of whose definitions it knows only the names.
func CheckTurn(ctx context.Context, source string, session *expand.Session, settings *eval.Settings, world check.World) []*fault.Error {
	c := begin(settings)
	defer c.end()
	c.input.Session = session
	return c.findings(ctx, source, world)
}

// CheckComponent is Check for one definition of a component.
func CheckComponent(ctx context.Context, member *expand.Member, settings *eval.Settings, world check.World) []*fault.Error {
	c := begin(settings)
	defer c.end()
	c.input.Member, c.input.Source, c.input.Forms = member, member.Source, []syntax.Form{member.Form}
	return c.findings(ctx, "", world)
}

func (c *compilation) findings(ctx context.Context, source string, world check.World) []*fault.Error {
	c.ownHeap.Start(ctx, c.settings.Limits, nil)
	defer c.ownHeap.Stop()
	c.Start(&c.ownHeap)
	var unbound []*fault.Error
	c.input.Unbound = &unbound
	found, err := c.check(source, world)
	switch {
	case err == nil:
		return found
	case len(unbound) > 0 && c.Heap.Err() == nil:
		return unbound
	}
	return []*fault.Error{fault.From(err)}
}

func (c *compilation) check(source string, world check.World) (_ []*fault.Error, err error) {
	defer fault.Recover(&err)
	if err := c.read(source); err != nil {
		return nil, err
	}
	program := expand.Program(&c.Builder, c.input, new(bytecode.Unit).Parts())
	if err := c.failure(); err != nil {
		return nil, err
	}
	in := check.Input{World: world, Source: c.input.Source, Main: program.Main, StrictData: c.settings.StrictData}
	if session := c.input.Session; session != nil {
		in.Earlier = len(session.Names)
	}
	if m := c.input.Member; m != nil {
		_, name := eval.Split(m.Name)
		in.Member = m.Home.Definitions[name]
	}
	found := check.Program(&c.Builder, in)
	return found, c.failure()
}
