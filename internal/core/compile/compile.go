// Package compile turns source text into bytecode.
//
// There are three passes, each linear in the source and paid for as it goes.
// The parser expands special forms and resolves names, and leaves a small tree
// (tree.go). A backward walk finds the accumulators that may be updated in
// place (owner.go). The generator gives out registers and emits the code.
package compile

import (
	"context"
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A Member is the expression that gives one definition of a component its value.
type Member struct {
	Source  *fault.Source
	Form    syntax.Form       // (fn [params] body…), or the value of a def
	Name    string            // "ns/name", for stacks
	Home    *eval.Namespace   // whose definitions bare names reach, ahead of builtins
	Aliases map[string]string // from :require, to builtin namespaces or those of Scope
}

// Definitions are those that a session has so far.
type Definitions struct {
	Names []string       // by slot
	Slots map[string]int // the reverse
}

// Program compiles source into frozen code that many runs may share. Its error, like those below, is a *fault.Error.
func Program(ctx context.Context, source string, settings *eval.Settings) (*bytecode.Unit, error) {
	p := newParser(settings)
	defer p.release()
	p.h.Start(ctx, p.config.Limits, nil)
	return p.unit(source)
}

// Component is Program for one definition of a component.
func Component(ctx context.Context, member *Member, settings *eval.Settings) (*bytecode.Unit, error) {
	p := newParser(settings)
	defer p.release()
	p.h.Start(ctx, p.config.Limits, nil)
	p.site = member
	return p.unit("")
}

// Turn compiles source for a session, whose heap pays for the work and is billed for the code.
func Turn(h *value.Heap, source string, known Definitions, settings *eval.Settings) (*bytecode.Unit, error) {
	p := newParser(settings)
	defer p.release()
	p.h, p.turn, p.isTurn = h, known, true
	return p.unit(source)
}

// longSource is where the source itself becomes the likely cause of running out of memory.
const longSource = 10_000

func (p *parser) unit(source string) (*bytecode.Unit, error) {
	unit := new(bytecode.Unit)
	if err := p.compile(source, unit.Parts()); err != nil {
		e := fault.From(err)
		if e.Reason == fault.MemoryExceeded && len(source) > longSource {
			e.Hint = "compiling takes about 200 bytes for each form: pass a large literal as data, or as a string to json/parse-string"
		}
		return nil, e
	}
	return unit, nil
}

func (p *parser) compile(text string, parts *bytecode.Parts) (err error) {
	defer fault.Recover(&err)
	if len(text) > p.config.SourceBytes {
		return fault.New(fault.SourceTooLarge, "the source is larger than %d bytes", p.config.SourceBytes)
	}
	defer p.h.Release(len(p.h.Held))
	p.memory, p.parts = p.h.NewReservation(), parts

	forms, err := p.read(text)
	if err != nil {
		return err
	}
	main := p.program(forms)
	if err := p.failure(); err != nil {
		return err
	}
	origin := &bytecode.Origin{Source: p.source}
	origin.Object = origin
	parts.Protos = make([]*bytecode.Proto, p.functions)
	parts.Main = p.generate(main, origin)
	slices.Sort(parts.Tools)
	if err := p.failure(); err != nil || p.isTurn {
		return err
	}
	return p.h.Freeze(parts.Main)
}

func (p *parser) read(text string) ([]syntax.Form, error) {
	if m := p.site; m != nil {
		p.source = m.Source
		if _, name := eval.Split(m.Name); special(name) != nil {
			p.failSpecial(&m.Form, name)
		}
		return []syntax.Form{m.Form}, nil
	}
	if p.isTurn {
		// A session's functions keep their source, and so are billed for it.
		if err := p.memory.Add(len(text)); err != nil {
			return nil, err
		}
	}
	p.source = &fault.Source{Name: p.config.Name, Text: text, Billed: p.isTurn}
	return syntax.Read(p.h, p.source)
}

// program parses the forms as the body of a function of no arguments.
func (p *parser) program(forms []syntax.Form) *function {
	p.declareAll(forms)
	main := p.openFunction("", "#fn[]")
	p.arity(0, nil, "", func(*loop) *node { return p.body(0, forms, nil) })
	return main
}
