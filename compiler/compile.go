// Package compiler turns source text into a Program for package vm.
//
// There are three passes, each linear in the source and paid for as it goes.
// The parser expands special forms and resolves names, and leaves a small tree
// (tree.go). A backward walk finds the accumulators that may be updated in
// place (owner.go). The generator gives out registers and emits the code.
package compiler

import (
	"context"
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/lang"
)

// A Program is compiled code. It never changes, so any number of goroutines may run it at once.
type Program bytecode.Unit

// Tools returns the sorted names of the tools that p can call.
func (p *Program) Tools() []string { return slices.Clone((*bytecode.Unit)(p).Parts().Tools) }

// An Option changes how a program is compiled. A vm.Option converts to one, and
// its limits then bound the compiler too.
type Option eval.Option

// WithName sets the file name that errors show.
func WithName(name string) Option { return Option(eval.With(func(c *eval.Config) { c.Name = name })) }

// longSource is where the source itself becomes the likely cause of running out of memory.
const longSource = 10_000

// Compile compiles source, under the default limits of time and memory.
// The error is a *lang.Error.
func Compile(ctx context.Context, source string, options ...Option) (*Program, error) {
	p := newParser()
	defer p.release()
	for _, o := range options {
		eval.Option(o).Apply(&p.config)
	}
	p.config.FillDefaults()
	unit := new(bytecode.Unit)
	if err := p.compile(ctx, source, unit.Parts()); err != nil {
		if e := fault.From(err); e.Reason == fault.MemoryExceeded && len(source) > longSource {
			e.Hint = "compiling takes about 200 bytes for each form: pass a large literal as data, or as a string to json/parse-string"
		}
		return nil, lang.ErrorOf(err)
	}
	return (*Program)(unit), nil
}

func (p *parser) compile(ctx context.Context, text string, parts *bytecode.Parts) (err error) {
	defer fault.Recover(&err)
	if len(text) > p.config.SourceBytes {
		return fault.New(fault.SourceTooLarge, "the source is larger than %d bytes", p.config.SourceBytes)
	}
	if turn := p.config.Turn; turn != nil {
		p.h, p.turn = turn.Heap, *turn
	} else {
		p.h = &p.ownHeap
		p.h.Start(ctx, p.config.Limits, nil)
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
	if err := p.failure(); err != nil || p.config.Turn != nil {
		return err
	}
	return p.h.Freeze(parts.Main)
}

func (p *parser) read(text string) ([]syntax.Form, error) {
	if m := p.config.Member; m != nil {
		p.source = m.Source
		if _, name := eval.Split(m.Name); special(name) != nil {
			p.failSpecial(&m.Form, name)
		}
		return []syntax.Form{m.Form}, nil
	}
	if p.config.Turn != nil {
		// A session's functions keep their source, and so are billed for it.
		if err := p.memory.Add(len(text)); err != nil {
			return nil, err
		}
	}
	p.source = &fault.Source{Name: p.config.Name, Text: text, Billed: p.config.Turn != nil}
	return syntax.Read(p.h, p.source)
}

// program parses the forms as the body of a function of no arguments.
func (p *parser) program(forms []syntax.Form) *function {
	p.declareAll(forms)
	main := p.openFunction("", "#fn[]")
	p.arity(0, nil, "", func(*loop) *node { return p.body(0, forms, nil) })
	return main
}
