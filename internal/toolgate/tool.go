package toolgate

import (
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
	// Provider is where it came from, if that is known.
	Provider provider.Provider

	// Serve, if set, answers in the place of Call: on values, and on the evaluation's goroutine.
	Serve func(t *eval.Thread, args value.Value) (value.Value, error)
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

// A Handle is a capability with no exported field, for the public Tool to be defined over.
type Handle struct{ capability provider.Capability }

// HandleOf wraps c.
func HandleOf(c provider.Capability) Handle { return Handle{c} }

// Capability returns what h wraps.
func (h Handle) Capability() provider.Capability { return h.capability }
