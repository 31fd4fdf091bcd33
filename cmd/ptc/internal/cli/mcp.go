package cli

import (
	"cmp"
	"context"

	"github.com/ptc/ptc/cmd/ptc/internal/mcpserver"
	"github.com/ptc/ptc/cmd/ptc/internal/repl"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider/install"
	"github.com/ptc/ptc/internal/run/application"
)

func mcpCommand() command {
	return command{
		name:     "mcp",
		operands: "[COMMAND…]",
		summary:  "Be an MCP server on stdio, whose one tool evaluates a program",
		about: "Programs run in a mission of --manifest; or over the tools of the MCP server that COMMAND\n" +
			"starts (put -- before it); or else with no tools.\n" +
			"With --debug, it has the tools of a debugger instead, and starts runs of --manifest.",
		flags: []flag{
			{name: "manifest", value: "FILE", help: "The manifest or project file that declares the mission"},
			{name: "mission", value: "NAME", help: `The mission to serve; by default the only one, or "default"`},
			{name: "debug", value: "DIR", help: "Serve the inspect_* and mutate_* tools, over the debug records in DIR"},
			hostFlag(), envFileFlag(), authorizeFlag(),
		},
		exclusive: [][]string{{"debug", "mission"}},
		run:       serveMCP,
	}
}

func serveMCP(ctx context.Context, c *call) error {
	for _, name := range [...]string{"mission", "host-config", "env-file", "authorize-mcp"} {
		if c.has(name) && !c.has("manifest") {
			return c.command.misuse("--%s needs --manifest", name)
		}
	}
	c.values = true // no program has run when it fails, and a server that did not start says why
	if c.has("debug") {
		return c.serveDebugger(ctx)
	}
	app, mission, err := c.servedMission(ctx)
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	codeMode, err := mcpserver.CodeMode(ctx, app, mission)
	if err == nil {
		err = c.speakMCP(ctx, codeMode)
	}
	return cmp.Or(err, app.Close())
}

func (c *call) serveDebugger(ctx context.Context) error {
	if len(c.operands) > 0 {
		return diag.New(diag.ConflictingArguments, "--debug and a COMMAND cannot be given together")
	}
	config := c.configure(c.flag("manifest"))
	if c.projectErr != nil {
		return c.projectErr
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	debugger := mcpserver.NewDebugger(c.flag("debug"), config, c.recordingStopped)
	err := c.speakMCP(ctx, debugger.Tools)
	return cmp.Or(err, debugger.Close())
}

func (c *call) speakMCP(ctx context.Context, sets ...mcpserver.ToolSet) error {
	if repl.OnTerminal(c.stdin, c.stdout) {
		c.note("Ready, and waiting for an MCP client on stdin. \"ptc docs mcp\" says how to register it; Ctrl-D ends it.\n")
	}
	if err := mcpserver.Serve(ctx, c.stdin, c.stdout, sets...); err != nil {
		c.note("error: the connection to the client broke; each line must be a JSON-RPC message: %v\n", fault.Printable(err.Error()))
		return exitStatus(1)
	}
	return nil
}

// servedMission returns the application of the one mission that the arguments ask for, and its name.
func (c *call) servedMission(ctx context.Context) (*application.App, string, error) {
	if c.has("manifest") && len(c.operands) > 0 {
		return nil, "", diag.New(diag.ConflictingArguments, "--manifest and a COMMAND cannot be given together").
			WithHint("install the server in the host document")
	}
	if c.has("manifest") {
		return c.manifestMission(ctx)
	}
	var doc *install.Document
	if len(c.operands) > 0 {
		doc = install.OfCommand(c.operands)
	}
	app, err := application.Bare(doc)
	return app, application.DefaultMission, err
}

func (c *call) manifestMission(ctx context.Context) (*application.App, string, error) {
	config := c.configure(c.flag("manifest"))
	if c.projectErr != nil {
		return nil, "", c.projectErr
	}
	config.NoInput = true
	app, err := application.Load(ctx, config)
	if err != nil {
		return nil, "", err
	}
	name := cmp.Or(c.flag("mission"), application.DefaultMission)
	if all := app.Manifest.Missions; len(all) == 1 && !c.has("mission") {
		name = all[0].Name
	}
	if app, err = app.Only(name); err == nil && app.Private() {
		err = diag.New(diag.PrivateDestinationRequired, "the mission %s has private data, which no MCP client may be sent", name)
	}
	return app, name, err
}
