package ptc

import (
	"context"
	"fmt"
	"reflect"
	"sync"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/check"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/toolgate"
	"github.com/ptc/ptc/lang"
)

// Check returns the mistakes in source that are certain, in its order, and runs nothing. It knows the
// types of the tools and funcs, the signatures of the components, and the Config's Input. No finding is no promise.
func (e *Env) Check(ctx context.Context, source string) []*Error {
	return findingsOf(compile.Check(ctx, source, e.settingsFor(ctx), e.world()))
}

// Check is [Env.Check] for the next turn. It knows what s has defined only by name.
func (s *Session) Check(ctx context.Context, source string) []*Error {
	return findingsOf(s.turns.Findings(ctx, source, s.env.settingsFor(ctx), s.env.world()))
}

func findingsOf(found []*fault.Error) (findings []*Error) {
	for _, f := range found {
		findings = append(findings, lang.ErrorOf(f))
	}
	return findings
}

// worldOf reads a tool's schemas when a program first names it.
func worldOf(c *Config, box toolbox) check.World {
	described := map[string]func() check.Tool{}
	for _, t := range c.Tools {
		described[t.Name()] = sync.OnceValue(func() check.Tool { return describe(t, box[t.Name()]) })
	}
	w := check.World{Tool: func(name string) (check.Tool, bool) {
		if described[name] == nil {
			return check.Tool{}, false
		}
		return described[name](), true
	}}
	w.Funcs = make(map[*eval.Builtin]check.Func, len(c.Funcs))
	for _, f := range c.Funcs {
		described := check.Func{Result: shapeOf(goval.Schema(f.fn.Result))}
		for _, param := range f.fn.Params {
			described.Params = append(described.Params, shapeOf(goval.ArgumentSchema(param)))
		}
		w.Funcs[&f.fn.Builtin] = described
	}
	if c.Input != nil {
		w.Data = shapeOf(goval.Schema(c.Input))
	}
	return w
}

func describe(t Tool, gated *toolgate.Tool) check.Tool {
	input, output := t.schemas()
	d := check.Tool{Input: shapeOf(input), Output: shapeOf(output), LooseKeys: true}
	if gated.Input != nil {
		d.Input, d.LooseKeys, d.Respelled = check.FromContract(input, gated.Input), false, gated.Respelled
	}
	if gated.Output != nil {
		d.Output = check.FromContract(output, gated.Output)
	}
	return d
}

// shapeOf returns nil, which is unknown, for no schema.
func shapeOf(schema []byte) *check.Shape {
	shape, _ := check.FromSchema(schema)
	return shape
}

// checkInput refuses a Config's Input that no data can have.
func checkInput(t reflect.Type) error {
	for t != nil && t.Kind() == reflect.Pointer && t.Elem().Kind() != reflect.Pointer {
		t = t.Elem()
	}
	if t != nil && t.Kind() != reflect.Struct && t.Kind() != reflect.Map {
		return fmt.Errorf("ptc: the Input is a %v, and must be a struct or a map", t)
	}
	return nil
}
