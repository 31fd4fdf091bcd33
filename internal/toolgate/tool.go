package toolgate

import (
	"context"
	"fmt"

	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
)

// A Tool is a capability with its schemas read. Runs may share it.
type Tool struct {
	provider.Capability
	Input, Output *contract.Schema // nil where the capability has none

	// Alias and Revision are set for a model, and name its installation.
	Alias, Revision string
	Selector        string // of a model, if it may be shown
	MaxCalls        int    // of a model in one run; 0 for no cap of its own
	// Provider is where it came from, if that is known.
	Provider provider.Provider

	// Serve, if set, answers in the place of Call: on values, and on the evaluation's goroutine.
	Serve func(t *eval.Thread, args value.Value) (value.Value, error)
	// Bind, if set, stands in for Call: it takes the arguments as values, and the work gives one back.
	Bind Binder
	// Unrecorded says that its calls are to leave no event.
	Unrecorded bool
}

// Served reports whether t has Serve. Its calls then have no JSON, spend no quota and reach no Outside link.
func (t *Tool) Served() bool { return t.Serve != nil }

// NewTool prepares c. It fails if a schema is not JSON.
func NewTool(c provider.Capability) (*Tool, error) {
	tool := &Tool{Capability: c}
	var err error
	if c.InputSchema != nil {
		tool.Input, err = contract.ToolSchema(c.InputSchema)
	}
	if c.OutputSchema != nil && err == nil {
		tool.Output, err = contract.ToolSchema(c.OutputSchema)
	}
	if err != nil {
		return nil, fmt.Errorf("a schema of the tool %s is not JSON: %w", c.Name, err)
	}
	return tool, nil
}

// A Binder checks the arguments of a Go function, on the evaluation's goroutine. Its error refuses the call.
type Binder func(h *value.Heap, args value.Value) (Work, error)

// Work is a call of such a function, on a goroutine of its own. Its answer may take limit bytes as JSON.
type Work func(ctx context.Context, limit int64) (Answer, error)

// An Answer is what a tool gave, unchecked.
type Answer struct {
	JSON  []byte
	Typed *Typed // may be nil
}

// Typed is an answer that JSON would not bring back whole, such as one with instants in it.
type Typed struct {
	Value value.Value // which nothing else has seen
	Bytes int         // that it takes
}

// A GoTool is a tool that its host has written in Go.
type GoTool struct {
	provider.Capability
	Bind Binder
	// Takes and Gives return the schemas of its Go types, where the capability has none. They describe it, and are not enforced.
	Takes, Gives func() []byte
}

// A Handle is a GoTool with no exported field, for the public Tool to be defined over.
type Handle struct{ tool GoTool }

// HandleOf wraps t.
func HandleOf(t GoTool) Handle { return Handle{t} }

// Tool returns what h wraps.
func (h Handle) Tool() GoTool { return h.tool }
