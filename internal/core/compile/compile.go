// Package compile turns source text into bytecode, in passes over one tree (package ir).
//
//	syntax.Read  text to forms
//	expand       special forms to the tree, and names to what they mean
//	optimize     pipelines to loops, and calls of small functions to their bodies
//	unpack       tuples to variables, and two names for one value to one
//	reach        which parts of the data can be read
//	resolve      variables to their functions: what each closure captures
//	own          which collections may be edited in place
//	gen          registers and instructions
//
// Each pass is linear in the source, and pays the meter as it goes. A new one is
// a package with a function from tree to tree, and a line in run.
package compile

import (
	"context"
	"sync"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/compile/gen"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/compile/optimize"
	"github.com/ptc/ptc/internal/core/compile/own"
	"github.com/ptc/ptc/internal/core/compile/reach"
	"github.com/ptc/ptc/internal/core/compile/resolve"
	"github.com/ptc/ptc/internal/core/compile/unpack"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
)

// A compilation is one source on its way through the passes.
type compilation struct {
	ir.Builder
	settings eval.Settings
	input    expand.Input
	ownHeap  value.Heap
	room     *syntax.Room
	recipe   *bytecode.Recipe // to follow, if this is Again
}

var compilations = sync.Pool{New: func() any { return &compilation{room: new(syntax.Room)} }}

func begin(settings *eval.Settings) *compilation {
	c := compilations.Get().(*compilation)
	c.settings, c.input = *settings, expand.Input{Scope: settings.Scope, Host: settings.Host, Funcs: settings.Funcs}
	c.settings.FillDefaults()
	return c
}

func (c *compilation) end() {
	c.Reset()
	c.room.Free()
	c.settings, c.input, c.ownHeap, c.recipe = eval.Settings{}, expand.Input{}, value.Heap{}, nil
	compilations.Put(c)
}

// Program compiles source into frozen code that many runs may share. Its error, like those below, is a *fault.Error.
func Program(ctx context.Context, source string, settings *eval.Settings) (*bytecode.Unit, error) {
	c := begin(settings)
	defer c.end()
	c.ownHeap.Start(ctx, c.settings.Limits, nil)
	return c.unit(&c.ownHeap, source)
}

// Component is Program for one definition of a component.
func Component(ctx context.Context, member *expand.Member, settings *eval.Settings) (*bytecode.Unit, error) {
	c := begin(settings)
	defer c.end()
	c.ownHeap.Start(ctx, c.settings.Limits, nil)
	c.input.Member, c.input.Source, c.input.Forms = member, member.Source, []syntax.Form{member.Form}
	return c.unit(&c.ownHeap, "")
}

// Turn compiles source for a session, whose heap pays for the work and is billed for the code.
func Turn(h *value.Heap, source string, session *expand.Session, settings *eval.Settings) (*bytecode.Unit, error) {
	c := begin(settings)
	defer c.end()
	c.input.Session = session
	return c.unit(h, source)
}

// longSource is where the source itself becomes the likely cause of running out of memory.
const longSource = 10_000

func (c *compilation) unit(h *value.Heap, source string) (*bytecode.Unit, error) {
	defer h.Release(len(h.Held))
	c.Start(h)
	unit := new(bytecode.Unit)
	err := c.run(source, unit.Parts())
	if err == nil {
		return unit, nil
	}
	e := fault.From(err)
	if e.Reason == fault.MemoryExceeded && len(source) > longSource {
		e.Hint = "compiling takes about 200 bytes for each form: pass a large literal as data, or as a string to json/parse-string"
	}
	return nil, e
}

// optimizedNodeSize bounds what compiling may take for a node. A source for which the heap might not have that is compiled as it is.
const optimizedNodeSize = 900

func (c *compilation) run(source string, parts *bytecode.Parts) (err error) {
	defer fault.Recover(&err)
	if err := c.read(source); err != nil {
		return err
	}
	program := expand.Program(&c.Builder, c.input, parts)
	main := program.Main
	if err := c.failure(); err != nil {
		return err
	}
	parts.HasEffects = true // until the optimizer has looked
	optimizes := c.optimizes()
	if optimizes {
		optimize.Program(&c.Builder, program, c.world(), parts)
		unpack.Program(&c.Builder, main)
	}
	if c.settings.FindsReach && program.ReadsData {
		parts.Reach = reach.Program(&c.Builder, main)
	}
	resolve.Program(&c.Builder, main)
	if err := c.failure(); err != nil {
		return err
	}
	own.Program(&c.Builder, main, !c.settings.Plain)
	gen.Program(&c.Builder, main, c.input.Source, parts)
	if err := c.failure(); err != nil {
		return err
	}
	if c.input.Session != nil {
		c.noteRecipe(parts, optimizes)
		return nil
	}
	return c.Heap.Freeze(parts.Main)
}

// world returns what the optimizer must allow for beyond the source.
func (c *compilation) world() optimize.World {
	switch session := c.input.Session; {
	case c.input.Member != nil:
		return optimize.World{IsOpen: true, HasEffects: true}
	case session != nil:
		return optimize.World{IsOpen: !c.settings.Alone, HasEffects: session.HasEffects, Slots: len(session.Names)}
	}
	return optimize.World{}
}

func (c *compilation) read(text string) (err error) {
	in := &c.input
	switch {
	case in.Member != nil:
		return nil
	case len(text) > c.settings.SourceBytes:
		return fault.New(fault.SourceTooLarge, "the source is larger than %d bytes", c.settings.SourceBytes)
	case in.Session != nil:
		c.Charge(len(text)) // a session's functions keep their source, and so are billed for it
	}
	in.Source = &fault.Source{Name: c.settings.Name, Text: text, Billed: in.Session != nil}
	in.Forms, err = c.room.Read(c.Heap, in.Source)
	return err
}

// failure returns the error to report: a limit, or else the first.
func (c *compilation) failure() error {
	c.Settle()
	if c.Heap.Err() != nil || c.Err == nil {
		return c.Heap.Err()
	}
	return c.Err
}
