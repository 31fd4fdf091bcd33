package ptc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Tool is a Go function that programs call as tool/NAME.
type Tool toolgate.Handle

// An Effect says whether a tool is safe to call again. The zero Effect is Write.
type Effect int

// The effects.
const (
	Write Effect = iota // it may change something
	Read                // it changes nothing
)

func newTool(name string, effect Effect) toolgate.GoTool {
	c := provider.Capability{Name: name, Effect: provider.Write, ModelVisible: true}
	if effect == Read {
		c.Effect = provider.Read
	}
	return toolgate.GoTool{Capability: c}
}

// NewTool returns the tool that calls fn. A name is made of letters, digits, and . _ or -.
//
// The program's arguments, one map, are decoded into In by the rules of
// encoding/json, except that a key finds a struct's field whatever its - and _:
// :user-id fills "user_id" or "userId". A map gets its keys as they were written.
// A key that a struct lacks is an error. So is a field that gets no key, or nil,
// unless it is a pointer, omitempty or omitzero. Out is converted as data is.
//
// The tool's schemas come from In and Out, and a field's jsonschema tag describes it.
//
// fn gets the run's context, with the run's deadline, and may be called from
// many goroutines at once. Its error, or its panic, is a tool_error that the
// program can catch and read, so keep secrets out of the text. At the deadline
// the run ends without waiting for fn.
func NewTool[In, Out any](name string, effect Effect, fn func(context.Context, In) (Out, error)) Tool {
	t := newTool(name, effect)
	if fn == nil {
		return Tool(toolgate.HandleOf(t)) // for New to refuse
	}
	t.ExactKeys = true
	t.Takes = sync.OnceValue(func() []byte { return goval.ArgumentSchema(reflect.TypeFor[In]()) })
	t.Gives = sync.OnceValue(func() []byte { return goval.Schema(reflect.TypeFor[Out]()) })
	t.Bind = func(h *value.Heap, args value.Value) (toolgate.Work, error) {
		in := new(In)
		if err := goval.ToArgument(h, args, reflect.ValueOf(in).Elem()); err != nil {
			return nil, err
		}
		return func(ctx context.Context, limit int64) (toolgate.Answer, error) {
			out, err := fn(ctx, *in)
			if err != nil {
				return toolgate.Answer{}, err
			}
			return answerOf(ctx, out, limit, goval.FromGo)
		}, nil
	}
	t.Call = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) { // for a manifest, which records JSON
		var in In
		if err := goval.UnmarshalArgument(args, reflect.ValueOf(&in).Elem()); err != nil {
			return nil, &provider.Error{Reason: provider.InvalidRequest, Details: toolgate.ArgumentProblem(err), NotSent: true}
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		answer, err := answerOf(ctx, out, toolgate.ResultLimit(ctx), goval.AsJSON)
		if err != nil {
			return nil, err
		}
		return answer.JSON, nil
	}
	return Tool(toolgate.HandleOf(t))
}

// NewJSONTool returns a tool that is known only at run time, by the JSON Schema of its arguments.
// They are checked against it, and a keyword finds a property whatever its - and _. Otherwise it is as NewTool's.
func NewJSONTool(name string, effect Effect, input json.RawMessage, fn func(ctx context.Context, args json.RawMessage) (json.RawMessage, error)) Tool {
	t := newTool(name, effect)
	t.Call = fn
	return Tool(toolgate.HandleOf(t)).WithSchemas(input, nil)
}

// WithDoc returns t with a text that tells a model what it does.
func (t Tool) WithDoc(text string) Tool {
	tool := toolgate.Handle(t).Tool()
	tool.Description = text
	return Tool(toolgate.HandleOf(tool))
}

// WithSchemas returns t with JSON Schemas of its arguments and its answer, in the place of those of
// its types. Each call is checked against them. One that is nil stays as it was.
func (t Tool) WithSchemas(input, output json.RawMessage) Tool {
	tool := toolgate.Handle(t).Tool()
	if input != nil {
		tool.InputSchema, tool.ExactKeys, tool.Respelled = slices.Clone(input), false, true
	}
	if output != nil {
		tool.OutputSchema = slices.Clone(output)
	}
	return Tool(toolgate.HandleOf(tool))
}

// Name returns the name that t was made with.
func (t Tool) Name() string { return toolgate.Handle(t).Tool().Name }

// schemas returns the JSON Schemas of t's arguments and its answer. One that is not known is nil.
func (t Tool) schemas() (input, output json.RawMessage) {
	tool := toolgate.Handle(t).Tool()
	input, output = tool.InputSchema, tool.OutputSchema
	if input == nil && tool.Takes != nil {
		input = tool.Takes()
	}
	if output == nil && tool.Gives != nil {
		output = tool.Gives()
	}
	return slices.Clone(input), slices.Clone(output)
}

// answerOf gives up as soon as the answer is sure to be too large: the program may have chosen its size.
func answerOf(ctx context.Context, out any, limit int64, convert func(*value.Heap, any) (value.Value, error)) (toolgate.Answer, error) {
	const bytesPerByte = 64 // more than any data takes to convert, for each byte of its JSON
	if raw, ok := out.(json.RawMessage); ok && raw != nil {
		return toolgate.Answer{JSON: raw}, nil
	}
	b := benches.Get().(*bench)
	h := &b.heap
	h.Start(ctx, meter.Limits{HeapBytes: 1<<20 + bytesPerByte*min(limit, 1<<40)}, nil)
	v, err := convert(h, out)
	answer := toolgate.Answer{Typed: &toolgate.Typed{Value: v, Bytes: int(h.ChargedBytes())}}
	if err == nil {
		answer.JSON, err = codec.AppendJSON(h, make([]byte, 0, 64), v, codec.Result, limit)
	}
	h.Stop()
	b.release()
	switch {
	case err == nil:
		return answer, nil
	case errors.Is(err, codec.ErrTooLarge), fault.From(err).Reason == fault.MemoryExceeded:
		return toolgate.Answer{}, toolgate.ErrOversized
	}
	return toolgate.Answer{}, fmt.Errorf("its answer cannot be converted: %w", err)
}

// A toolbox is the tools of an Env, by name.
type toolbox map[string]*toolgate.Tool

func newToolbox(tools []Tool) (toolbox, error) {
	if len(tools) == 0 {
		return nil, nil
	}
	box := make(toolbox, len(tools))
	for i, t := range tools {
		given := toolgate.Handle(t).Tool()
		switch name := given.Name; {
		case !validName(name):
			return nil, fmt.Errorf("ptc: tool %d has the name %q; a name is letters, digits, and . _ or -", i, name)
		case given.Call == nil:
			return nil, fmt.Errorf("ptc: the tool %s has no function", name)
		case box[name] != nil:
			return nil, fmt.Errorf("ptc: two tools have the name %s", name)
		}
		tool, err := toolgate.NewTool(given.Capability)
		if err != nil {
			return nil, fmt.Errorf("ptc: %w", err)
		}
		tool.Bind, box[given.Name] = given.Bind, tool
	}
	return box, nil
}

func validName(name string) bool {
	for _, c := range name {
		if letter := c | 0x20; (letter < 'a' || letter > 'z') && (c < '0' || c > '9') && c != '.' && c != '_' && c != '-' {
			return false
		}
	}
	return name != ""
}
