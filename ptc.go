// Package ptc runs code that nobody has reviewed inside a Go process.
//
// The language is PTC-Lisp, a subset of Clojure. A program can reach nothing
// but its data and the tools it is given, and it runs under quotas of time,
// steps, live memory and tool calls that cannot be turned off.
//
// Make an [Env], compile a [Program] once, and run it from any goroutine; or
// start a [Session], whose turns share definitions. An error from a program
// is an [*Error].
package ptc

import (
	"cmp"
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/catalog"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/lang"
	"github.com/ptc/ptc/vm"
)

type (
	// A Result is what a run leaves: its Value, Status, Prints and Usage.
	Result = vm.Result
	// A Value is an immutable value of the language.
	Value = lang.Value
	// An Error says why a program stopped. Package lang names the reasons.
	Error = lang.Error
)

// The statuses of a Result.
const (
	OK       = vm.OK       // it ended with the value of its last form
	Returned = vm.Returned // it ended by (return value)
	Failed   = vm.Failed   // it ended by (fail value), with that value and an error
	Errored  = vm.Errored  // it ended with an error

	Suspended vm.Status = "suspended" // a call waits for a decision; the error holds a [Pause]
)

// Config is what the programs of an Env may use. The zero Config is a pure sandbox with the default limits.
type Config struct {
	Tools  []Tool
	Funcs  []Func
	Limits Limits
	// Components are namespaces of PTC-Lisp that programs may call. It may be nil.
	Components *components.Bundle
	// Input is the Go type of the data, a struct or a map. If it is set, Compile refuses a program in which Check finds a mistake.
	Input reflect.Type
	Hooks Hooks
	// Resumable lets a tool or a hook pause a run with [ErrSuspend]. Each run then keeps its tools' answers until it ends.
	Resumable bool
}

// An Env compiles and runs programs. It never changes, and is safe for concurrent use.
type Env struct {
	limits   Limits
	tools    toolbox
	guide    *guide
	gate     toolgate.Gate
	hooks    Hooks
	settings eval.Settings // of an evaluation that calls no tool and no hook
	prompt   func() string
	world    func() check.World
	isTyped  bool // it has an Input

	header []byte // of each run's journal; nil unless it is Resumable
	parts  []journal.Part
}

// New returns an Env. It fails if a limit is negative, if the name of a tool or a func is
// invalid or taken, or if a component needs a tool that is not among the Tools.
func New(c Config) (*Env, error) {
	tools, err := newToolbox(c.Tools)
	if err != nil {
		return nil, err
	}
	funcs, err := builtinsOf(c.Funcs)
	if err = cmp.Or(err, checkInput(c.Input)); err != nil {
		return nil, err
	}
	b := (*bundle.Bundle)(c.Components)
	for _, export := range b.Exports() {
		for _, name := range export.Tools {
			if tools[name] == nil {
				return nil, fmt.Errorf("ptc: %s needs the tool %s, which is not among the Tools", export.Ref(), name)
			}
		}
	}
	c.Tools, c.Funcs = slices.Clone(c.Tools), slices.Clone(c.Funcs)
	e := Env{
		tools: tools, gate: toolgate.New(c.Hooks.links()), hooks: c.Hooks,
		settings: eval.Settings{Scope: b.Scope(), Funcs: funcs},
		prompt:   sync.OnceValue(func() string { return promptOf(&c) }),
		world:    sync.OnceValue(func() check.World { return worldOf(&c, tools) }),
		isTyped:  c.Input != nil,
	}
	e.guide = &guide{tools: tools, catalog: sync.OnceValue(func() *catalog.Catalog { return catalogOf(c.Tools) })}
	e.settings.Host = e.guide
	if c.Resumable {
		if err := e.makeResumable(b); err != nil {
			return nil, fmt.Errorf("ptc: %w", err)
		}
	}
	return e.WithLimits(c.Limits)
}

// settingsFor returns those of an evaluation that may call tools and hooks, and so needs its own.
func (e *Env) settingsFor(ctx context.Context) *eval.Settings {
	h := &host{guide: e.guide, env: e, settings: e.settings}
	h.settings.Host, h.answers = h, &h.own
	e.limits.setQuota(&h.quota)
	e.hooks.bind(ctx, &h.settings)
	return &h.settings
}

// A Program is compiled source. It never changes, and is safe for concurrent use.
type Program struct {
	_      [0]func() // so that == is never promised
	env    *Env
	code   *bytecode.Unit
	inputs *inputs
	source string
}

// Compile checks and compiles source, under the Env's limits. It runs nothing.
// A name that is not defined, or a tool that is not granted, is an error here.
func (e *Env) Compile(ctx context.Context, source string) (*Program, error) {
	settings := e.settingsFor(ctx)
	settings.FindsReach = true
	code, err := compile.Program(ctx, source, settings)
	if err != nil {
		return nil, lang.ErrorOf(err)
	}
	if e.isTyped {
		if found := e.Check(ctx, source); len(found) > 0 {
			return nil, found[0]
		}
	}
	return &Program{env: e, code: code, inputs: inputsOf(code.Parts()), source: source}, nil
}

// Tools returns the sorted names of the tools that p can call.
func (p *Program) Tools() []string { return slices.Clone(p.code.Parts().Tools) }

// Run evaluates p on the caller's goroutine. Key k of data is the program's data/k.
//
// The data is nil, a map, a struct, a json.RawMessage, or a Value from [ValueOf]. Only the
// parts that p can read are converted. None is billed to the heap quota, or kept after the run.
// The Result's Prints and Usage are set after an error too, and so is its Value after a (fail value).
func (p *Program) Run(ctx context.Context, data any) (Result, error) {
	v, bench, err := p.inputs.convert(ctx, p.env.limits.Timeout, data)
	if err != nil {
		return Result{Status: Errored}, err
	}
	callsTools := len(p.code.Parts().Tools) > 0
	if callsTools && p.env.header != nil {
		r, err := p.env.runResumably(ctx, programRun, p.source, v, p.evaluate)
		bench.release()
		return r, err
	}
	settings := &p.env.settings
	if callsTools || p.env.hooks.needContext() {
		settings = p.env.settingsFor(ctx)
	}
	var r machine.Result
	err = r.Run(ctx, p.code, v, settings)
	bench.release()
	return resultOf(&r), errorOf(&r, err)
}

func (p *Program) evaluate(ctx context.Context, _ string, data value.Value, settings *eval.Settings) (machine.Result, error) {
	return machine.Run(ctx, p.code, data, settings)
}

func resultOf(r *machine.Result) Result {
	return Result{Value: Value(r.Value), Status: vm.Status(r.Status), Prints: r.Prints, Usage: vm.Usage(r.Usage)}
}

func errorOf(r *machine.Result, err error) error {
	switch {
	case err != nil:
		return lang.ErrorOf(err)
	case r.Status == eval.Failed:
		return lang.ErrorOf(r.Failure())
	}
	return nil
}

// A Session evaluates turns that share definitions and *1, *2 and *3. Each turn
// is a transaction: one that fails, or ends in an error, changes nothing, though
// its tool calls have been made. What a session keeps counts toward the heap
// quota of every turn. Turns from several goroutines run one after another.
type Session struct {
	_      [0]func() // so that == is never promised
	env    *Env
	turns  *machine.Session
	inputs inputs
	// A Resumable Env leaves these empty: a turn that goes on elsewhere must see what it saw.
	answers catalog.Answers
}

// NewSession returns a session with no definitions. It needs no closing.
func (e *Env) NewSession() *Session {
	return &Session{env: e, turns: machine.NewSession()}
}

// Eval compiles and runs one turn, with data as for [Program.Run].
func (s *Session) Eval(ctx context.Context, source string, data any) (Result, error) {
	v, bench, err := s.inputs.convert(ctx, s.env.limits.Timeout, data)
	if err != nil {
		return Result{Status: Errored}, err
	}
	defer bench.release()
	if s.env.header != nil {
		return s.env.runResumably(ctx, sessionTurn, source, v, s.turns.Eval)
	}
	settings := s.env.settingsFor(ctx)
	settings.Host.(*host).answers = &s.answers
	r, err := s.turns.Eval(ctx, source, v, settings)
	return resultOf(&r), errorOf(&r, err)
}

// Names returns the sorted names that s has defined.
func (s *Session) Names() []string { return s.turns.Names() }
