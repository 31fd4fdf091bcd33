package mcpserver

import (
	"context"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/kernel"
)

const (
	toolName    = "run_ptc_lisp" // as an agent's
	inputSchema = `{"type":"object","properties":{"program":{"type":"string","description":"The source of the program."}},` +
		`"required":["program"],"additionalProperties":false}`
)

// codeMode is the tool.
type codeMode struct {
	app         *application.App
	mission     string
	description string

	turn    chan struct{} // guards the rest; not a mutex, so that a canceled call stops waiting
	session *kernel.Session
	count   int
}

// CodeMode starts the providers of an application of one mission, and returns
// the tool that evaluates in it. Its error is that of App.Kernel.
func CodeMode(ctx context.Context, app *application.App, mission string) (ToolSet, error) {
	k, err := app.Kernel(ctx)
	if err != nil {
		return nil, err
	}
	c := &codeMode{app: app, mission: mission, turn: make(chan struct{}, 1), session: k.Open(&kernel.Options{Checked: true}, kernel.PerEvaluation)}
	if c.description, err = describe(ctx, k, mission); err != nil {
		return nil, err
	}
	reach := k.Reach(mission)
	tool := &mcp.Tool{
		Name: toolName, Title: "Run a PTC-Lisp program", Description: c.description, InputSchema: jsontext.Value(inputSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !reach.Writes, OpenWorldHint: &reach.Tools},
	}
	return func(s *mcp.Server) { s.AddTool(tool, c.call) }, nil
}

func (c *codeMode) call(ctx context.Context, r *mcp.CallToolRequest) (_ *mcp.CallToolResult, err error) {
	defer fault.Recover(&err)
	var args struct {
		Program *string `json:"program"`
	}
	if json.Unmarshal(r.Params.Arguments, &args, json.RejectUnknownMembers(true)) != nil || args.Program == nil {
		return result("Nothing ran. The only argument is program, a string.", true), nil
	}
	if strings.TrimSpace(*args.Program) == "" {
		return result(c.description, false), nil
	}
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	k, err := c.app.Kernel(ctx)
	if err != nil {
		d := diag.From(err)
		return result("Nothing ran, because a provider has stopped and did not start again: "+d.Error()+"\n"+d.Explain(false), true), nil
	}
	c.session.Use(k)
	c.count++
	e := c.session.Eval(ctx, c.mission, "program "+strconv.Itoa(c.count), *args.Program)
	return result(reply(e), e.Err != nil || e.Verdict == kernel.Failed), nil
}

func result(text string, failed bool) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, IsError: failed}
}
