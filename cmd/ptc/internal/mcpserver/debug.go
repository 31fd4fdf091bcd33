package mcpserver

import (
	"context"
	"errors"
	"path/filepath"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/application"
)

// A Debugger is the tools with which a client reads and extends one folder of debug records.
//
// The client names runs, and never a record's path or a host document. It gets
// nothing of a private run but what the trace has. No tool deletes a record.
type Debugger struct {
	folder string
	app    application.Config // of what the client starts, unless it names a run to take after
	warn   func(error)

	mu       sync.Mutex
	sessions map[string]*session // by run id
}

// NewDebugger returns the tools for folder. app may be empty, and warn is told if a recording stops.
func NewDebugger(folder string, app application.Config, warn func(error)) *Debugger {
	return &Debugger{folder: folder, app: app, warn: warn, sessions: map[string]*session{}}
}

// Tools adds the Debugger's tools to s.
func (d *Debugger) Tools(s *mcp.Server) {
	d.addReads(s)
	d.addMutations(s)
	d.addSessionTools(s)
}

// A risk is what a tool may do beyond reading.
type risk int

const (
	reads    risk = iota
	spends        // it may reach a model or a tool
	discards      // it drops state that is in no record, or that another client relies on
)

// add adds a tool that takes an In, which the SDK has checked, and answers with a JSON object.
func add[In any](s *mcp.Server, name string, r risk, description string, do func(context.Context, In) ([]byte, error)) {
	tool := &mcp.Tool{Name: name, Description: description, Annotations: &mcp.ToolAnnotations{
		ReadOnlyHint: r == reads, DestructiveHint: new(r != reads), OpenWorldHint: new(r == spends),
	}}
	mcp.AddTool(s, tool, func(ctx context.Context, _ *mcp.CallToolRequest, in In) (_ *mcp.CallToolResult, _ any, err error) {
		defer fault.Recover(&err)
		answer, err := do(ctx, in)
		if err != nil {
			return reply.Result(explain(err), true), nil, nil
		}
		out := reply.Result(string(answer), false)
		out.StructuredContent = jsontext.Value(answer)
		return out, nil, nil
	})
}

func explain(err error) string {
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok {
		return reply.Cut(strings.TrimSpace(d.Error()+"\n"+d.Explain(true)), reply.MaxErrorBytes)
	}
	return err.Error()
}

// A consent is the argument of a tool that spends or discards.
type consent struct {
	Confirm bool `json:"confirm,omitempty" jsonschema:"Must be true for anything to be sent or discarded."`
}

// to fails unless the client has confirmed.
func (c consent) to(what string) error {
	if c.Confirm {
		return nil
	}
	return errors.New("nothing was done: this " + what + ", so it needs confirm: true")
}

// toReach is to, if app has a provider.
func (c consent) toReach(app *application.App) error {
	if p := app.Manifest.Providers; len(p.Workflow)+len(p.Mission) == 0 {
		return nil
	}
	return c.to("reaches the application's models and tools, which may cost money or change something")
}

type runName struct {
	RunID string `json:"run_id" jsonschema:"An id from inspect_runs, or last."`
}

// open reads a run of the folder that is not private.
func (d *Debugger) open(id string) (*saved.Run, error) {
	if id == "" || strings.ContainsRune(id, filepath.Separator) || strings.HasSuffix(id, saved.TraceSuffix) {
		return nil, errors.New("a run is named by its id, as inspect_runs gives it, or as last")
	}
	run, err := saved.Open(id, d.folder)
	if err != nil {
		return nil, err
	}
	if run.Private {
		return nil, errors.New("the run is private, and no MCP client may be sent its data")
	}
	run.Live = d.isOpen(run.RunID)
	return run, nil
}
