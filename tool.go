package ptc

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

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

// NewTool returns the tool that calls fn. A name is made of letters, digits, and . _ or -.
//
// The program's arguments, one map, are decoded into In by the rules of
// encoding/json, except that a key finds a struct's field whatever its - and _:
// :user-id fills "user_id" or "userId". A map gets its keys as they were written.
// A key that a struct lacks is an error, so a misspelt argument is never ignored.
// Out is converted as data is.
//
// fn gets the run's context, with the run's deadline, and may be called from
// many goroutines at once. Its error, or its panic, is a tool_error that the
// program can catch and read, so keep secrets out of the text. At the deadline
// the run ends without waiting for fn.
func NewTool[In, Out any](name string, effect Effect, fn func(context.Context, In) (Out, error)) Tool {
	c := provider.Capability{Name: name, Effect: provider.Write, ModelVisible: true, ExactKeys: true}
	if effect == Read {
		c.Effect = provider.Read
	}
	if fn == nil {
		return Tool(toolgate.HandleOf(c)) // for New to refuse
	}
	c.Call = func(ctx context.Context, args json.RawMessage) (json.RawMessage, error) {
		var in In
		if err := goval.UnmarshalArguments(args, &in); err != nil {
			return nil, &provider.Error{Reason: provider.InvalidRequest, Details: err.Error(), NotSent: true}
		}
		out, err := fn(ctx, in)
		if err != nil {
			return nil, err
		}
		return encodeAnswer(ctx, out)
	}
	return Tool(toolgate.HandleOf(c))
}

// Name returns the name that t was made with.
func (t Tool) Name() string { return toolgate.Handle(t).Capability().Name }

// encodeAnswer gives up as soon as the answer is sure to be too large: the program may have chosen its size.
func encodeAnswer(ctx context.Context, out any) (json.RawMessage, error) {
	const bytesPerByte = 64 // more than any data takes to convert, for each byte of its JSON
	if raw, ok := out.(json.RawMessage); ok && raw != nil {
		return raw, nil
	}
	limit := toolgate.ResultLimit(ctx)
	h := value.NewHeap(ctx, meter.Limits{HeapBytes: 1<<20 + bytesPerByte*min(limit, 1<<40)})
	v, err := goval.FromGo(h, out)
	var answer []byte
	if err == nil {
		answer, err = codec.AppendJSON(h, nil, v, codec.Result, limit)
	}
	switch {
	case err == nil:
		return answer, nil
	case errors.Is(err, codec.ErrTooLarge), fault.From(err).Reason == fault.MemoryExceeded:
		return nil, toolgate.ErrOversized
	}
	return nil, fmt.Errorf("its answer cannot be converted: %w", err)
}

// A toolbox is the tools of an Env, by name.
type toolbox map[string]*toolgate.Tool

func newToolbox(tools []Tool) (toolbox, error) {
	if len(tools) == 0 {
		return nil, nil
	}
	box := make(toolbox, len(tools))
	for i, t := range tools {
		c := toolgate.Handle(t).Capability()
		switch name := c.Name; {
		case !validName(name):
			return nil, fmt.Errorf("ptc: tool %d has the name %q; a name is letters, digits, and . _ or -", i, name)
		case c.Call == nil:
			return nil, fmt.Errorf("ptc: the tool %s has no function", name)
		case box[name] != nil:
			return nil, fmt.Errorf("ptc: two tools have the name %s", name)
		default:
			box[name] = &toolgate.Tool{Capability: c}
		}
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
