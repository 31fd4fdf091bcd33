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
	"slices"
	"time"

	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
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
	Failed   = vm.Failed   // it ended by (fail value), which is not an error
	Errored  = vm.Errored  // it ended with an error
)

// Config is what the programs of an Env may use. The zero Config is a pure sandbox with the default limits.
type Config struct {
	Tools  []Tool
	Limits Limits
	// Components are namespaces of PTC-Lisp that programs may call. It may be nil.
	Components *components.Bundle
}

// Limits are the quotas of each run, and of each turn of a session.
// A zero field means its default, never "unlimited".
type Limits struct {
	Timeout     time.Duration // of computing and waiting for tools, but not for a core: 1 second
	HeapBytes   int64         // of live data: 10,000,000
	Steps       int64         // by default only the timeout bounds them
	ResultBytes int64         // of the result when printed: 1,000,000

	ToolCalls        int   // 256
	ToolCallsPerName int   // by default only ToolCalls bounds them
	ToolBytes        int64 // of one call's arguments, and of its answer, as JSON: 1,000,000
}

const (
	defaultToolCalls = 256
	defaultToolBytes = 1_000_000
)

// An Env compiles and runs programs. It never changes, and is safe for concurrent use.
type Env struct {
	limits   Limits
	tools    toolbox
	gate     toolgate.Gate
	settings eval.Settings // of an evaluation that calls no tool
}

// New returns an Env. It fails if a limit is negative, if a tool's name is
// invalid or taken, or if a component needs a tool that is not among the Tools.
func New(c Config) (*Env, error) {
	l := c.Limits
	if min(int64(l.Timeout), l.HeapBytes, l.Steps, l.ResultBytes, int64(l.ToolCalls), int64(l.ToolCallsPerName), l.ToolBytes) < 0 {
		return nil, fmt.Errorf("ptc: a limit is negative: %+v", l)
	}
	tools, err := newToolbox(c.Tools)
	if err != nil {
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
	return &Env{limits: l, tools: tools, gate: toolgate.New(), settings: eval.Settings{
		Scope:       b.Scope(),
		Limits:      meter.Limits{Timeout: l.Timeout, HeapBytes: l.HeapBytes, Steps: l.Steps},
		ResultBytes: l.ResultBytes,
	}}, nil
}

// withTools returns the settings of an evaluation that may call tools, and so needs a quota of its own.
func (e *Env) withTools() *eval.Settings {
	settings, bytes := e.settings, cmp.Or(e.limits.ToolBytes, defaultToolBytes)
	settings.Host = &host{env: e, quota: toolgate.Quota{
		ArgumentBytes: bytes, ResultBytes: bytes,
		Calls: cmp.Or(e.limits.ToolCalls, defaultToolCalls), CallsPerName: e.limits.ToolCallsPerName,
	}}
	return &settings
}

// A Program is compiled source. It never changes, and is safe for concurrent use.
type Program struct {
	_      [0]func() // so that == is never promised
	env    *Env
	code   *bytecode.Unit
	inputs inputs
}

// Compile checks and compiles source, under the Env's limits. It runs nothing.
// A name that is not defined, or a tool that is not granted, is an error here.
func (e *Env) Compile(ctx context.Context, source string) (*Program, error) {
	code, err := compile.Program(ctx, source, e.withTools())
	if err != nil {
		return nil, lang.ErrorOf(err)
	}
	p := &Program{env: e, code: code}
	p.inputs.shapes.Brief = true
	return p, nil
}

// Tools returns the sorted names of the tools that p can call.
func (p *Program) Tools() []string { return slices.Clone(p.code.Parts().Tools) }

// Run evaluates p on the caller's goroutine. Key k of data is the program's data/k.
//
// The data is nil, or a map, a struct or a json.RawMessage as encoding/json
// would see it, or a Value from [ValueOf]. It is not billed to the heap quota.
// The Result's Prints and Usage are set after an error too.
func (p *Program) Run(ctx context.Context, data any) (Result, error) {
	v, err := p.inputs.convert(ctx, p.env.limits.Timeout, data)
	if err != nil {
		return Result{Status: Errored}, err
	}
	settings := &p.env.settings
	if len(p.code.Parts().Tools) > 0 {
		settings = p.env.withTools()
	}
	var r machine.Result
	err = r.Run(ctx, p.code, value.Value(v), settings)
	return resultOf(&r), errorOf(err)
}

func resultOf(r *machine.Result) Result {
	return Result{Value: Value(r.Value), Status: vm.Status(r.Status), Prints: r.Prints, Usage: vm.Usage(r.Usage)}
}

func errorOf(err error) error {
	if err == nil {
		return nil
	}
	return lang.ErrorOf(err)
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
}

// NewSession returns a session with no definitions. It needs no closing.
func (e *Env) NewSession() *Session {
	return &Session{env: e, turns: machine.NewSession()}
}

// Eval compiles and runs one turn, with data as for [Program.Run].
func (s *Session) Eval(ctx context.Context, source string, data any) (Result, error) {
	v, err := s.inputs.convert(ctx, s.env.limits.Timeout, data)
	if err != nil {
		return Result{Status: Errored}, err
	}
	r, err := s.turns.Eval(ctx, source, value.Value(v), s.env.withTools())
	return resultOf(&r), errorOf(err)
}

// Names returns the sorted names that s has defined.
func (s *Session) Names() []string { return s.turns.Names() }
