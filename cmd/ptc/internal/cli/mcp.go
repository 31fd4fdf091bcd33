package cli

import (
	"cmp"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/fleet"
	"github.com/ptc/ptc/cmd/ptc/internal/gateway"
	"github.com/ptc/ptc/cmd/ptc/internal/library"
	"github.com/ptc/ptc/cmd/ptc/internal/mcphttp"
	"github.com/ptc/ptc/cmd/ptc/internal/mcpserver"
	"github.com/ptc/ptc/cmd/ptc/internal/repl"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
)

const tokenVariable = "PTC_MCP_TOKEN" //nolint:gosec // it is the name

func mcpCommand() command {
	return command{
		name:     "mcp",
		operands: "[COMMAND…]",
		summary:  "Be an MCP server whose one tool runs a program over the tools of others",
		about: "Programs run over the servers of --servers, or the one at --url, or the one that COMMAND starts\n" +
			"(put -- before it); or in a mission of --manifest; or else with no tools. See \"ptc docs mcp\".\n" +
			"With --debug, it has the tools of a debugger instead, and starts runs of --manifest.",
		flags: []flag{
			{name: "servers", value: "FILE", help: "A client's file of MCP servers, such as .mcp.json"},
			{name: "url", value: "URL", help: "One server that speaks streamable HTTP"},
			{name: "allow-writes", value: "PATTERN", alone: "*", repeats: true, help: "Do not ask before any write, or before those of tools such as files.*"},
			{name: "read-only", help: "Refuse every call that is not a read"},
			{name: "library", value: "DIR", help: "Load the functions saved in DIR, and let the model save more"},
			{name: "listen", value: "ADDRESS", help: "Serve streamable HTTP in place of stdio, to clients that have the token"},
			{name: "eval", short: "e", value: "PROGRAM", repeats: true, help: "Serve no client: run a program, and print the reply that a model would get"},
			{name: "debug-dir", value: "DIR", help: "Record every program and call in DIR, for the report and the viewer"},
			{name: "manifest", value: "FILE", help: "The manifest or project file that declares the mission"},
			{name: "mission", value: "NAME", help: `The mission to serve; by default the only one, or "default"`},
			{name: "debug", value: "DIR", help: "Serve the inspect_* and mutate_* tools, over the debug records in DIR"},
			hostFlag(), envFileFlag(), authorizeFlag(),
		},
		exclusive: [][]string{{"debug", "mission"}, {"servers", "url", "manifest"}, {"allow-writes", "read-only"}, {"library", "manifest"}, {"eval", "listen"}},
		run:       serveMCP,
	}
}

func serveMCP(ctx context.Context, c *call) error {
	if err := c.checkMCPFlags(); err != nil {
		return err
	}
	c.values = true // no program has run when it fails, and a server that did not start says why
	if c.has("debug") {
		return c.serveDebugger(ctx)
	}
	options := gateway.Options{DebugDir: c.flag("debug-dir"), Warn: func(text string) { c.note("warning: %s\n", fault.Printable(text)) }}
	options.Writes.ReadOnly = c.has("read-only")
	for _, patterns := range c.flags["allow-writes"] {
		options.Writes.Allowed = append(options.Writes.Allowed, strings.Split(patterns, ",")...)
	}
	if bad := options.Writes.Check(); bad != "" {
		return c.command.misuse("--allow-writes has %q, which is not a pattern", bad)
	}
	source, err := c.toolSource(ctx)
	if err != nil {
		return err
	}
	serve, err := c.transport()
	if err != nil {
		return err
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	defer meter.Ballast()() // the SDK makes 32 KiB of garbage for each value that it decodes
	g, err := gateway.New(ctx, source, options)
	if err != nil {
		return err
	}
	err = serve(ctx, g)
	return cmp.Or(err, g.Close())
}

func (c *call) checkMCPFlags() error {
	for _, name := range [...]string{"mission", "host-config", "env-file", "authorize-mcp"} {
		if c.has(name) && !c.has("manifest") {
			return c.command.misuse("--%s needs --manifest", name)
		}
	}
	if c.has("manifest") && slices.ContainsFunc(c.flags["allow-writes"], func(pattern string) bool { return pattern != "*" }) {
		return diag.New(diag.ConflictingArguments, "--allow-writes=PATTERN and --manifest cannot be given together").
			WithHint("a manifest's writes are all made without a question, so grant only those in it")
	}
	for _, name := range [...]string{"servers", "url", "allow-writes", "read-only", "library", "listen", "eval"} {
		if c.has(name) && c.has("debug") {
			return diag.New(diag.ConflictingArguments, "--debug and --%s cannot be given together", name).WithHint("--debug-dir records a gateway's programs")
		}
	}
	for _, name := range [...]string{"servers", "url", "manifest", "debug"} {
		if c.has(name) && len(c.operands) > 0 {
			d := diag.New(diag.ConflictingArguments, "--%s and a COMMAND cannot be given together", name)
			if c.has("allow-writes") {
				d.WithHint("a pattern needs its =, as in --allow-writes=%s", c.operands[0])
			}
			return d
		}
	}
	return nil
}

func (c *call) toolSource(ctx context.Context) (_ gateway.Source, err error) {
	s := &gateway.Servers{Options: fleet.Options{Stderr: c.stderr}}
	switch {
	case c.has("manifest"):
		app, mission, err := c.manifestMission(ctx)
		return gateway.Mission(app, mission), err
	case c.has("servers"):
		s.Servers, s.Skipped, err = fleet.ReadFile(c.flag("servers"))
		if err == nil && len(s.Servers)+len(s.Skipped) == 0 {
			c.note("warning: %s has no server that is enabled in this folder\n", fault.Printable(c.flag("servers")))
		}
	case c.has("url"):
		s.Servers = make([]fleet.Server, 1)
		s.Servers[0], err = fleet.OfURL(c.flag("url"))
	case len(c.operands) > 0:
		s.Servers = []fleet.Server{fleet.OfCommand(c.operands)}
	}
	if err == nil && c.has("library") {
		s.Library, err = library.Open(c.flag("library"))
	}
	return s, err
}

// transport returns what serves a gateway. It takes the address now, so that no server is started in vain.
func (c *call) transport() (func(context.Context, *gateway.Gateway) error, error) {
	if c.has("eval") {
		return c.tryPrograms, nil
	}
	if !c.has("listen") {
		return func(ctx context.Context, g *gateway.Gateway) error {
			server, end := g.Open()
			defer end()
			return c.speakMCP(ctx, server)
		}, nil
	}
	token := os.Getenv(tokenVariable)
	_ = os.Unsetenv(tokenVariable) // the servers get our environment, and with the token could approve their own calls
	l, err := mcphttp.Listen(c.flag("listen"), token)
	return func(ctx context.Context, g *gateway.Gateway) error {
		if l.Exposed() {
			c.note("warning: other machines can reach this address, and plain HTTP shows the token; put TLS in front of it\n")
		}
		line := l.URL() + "\n"
		if token == "" {
			line += "Authorization: Bearer " + l.Token() + "\n"
		}
		if err := c.print("%s", line); err != nil {
			return err
		}
		return l.Serve(ctx, g.Open)
	}, err
}

// tryPrograms runs the programs of the command line in one session, until one fails.
func (c *call) tryPrograms(ctx context.Context, g *gateway.Gateway) error {
	terminal, err := g.Terminal(ctx, c.stdin, c.stderr)
	if err != nil {
		return err
	}
	defer terminal.Close()
	for _, program := range c.flags["eval"] {
		reply, ok, err := terminal.Run(ctx, program)
		if err != nil {
			c.note("error: the program got no reply: %v\n", err)
			return exitStatus(1)
		}
		if err := c.print("%s", reply); err != nil {
			return err
		}
		if !ok {
			return exitStatus(1)
		}
	}
	return nil
}

func (c *call) serveDebugger(ctx context.Context) error {
	config := c.configure(c.flag("manifest"))
	if c.projectErr != nil {
		return c.projectErr
	}
	ctx, stop := interruptible(ctx)
	defer stop()
	debugger := mcpserver.NewDebugger(c.flag("debug"), config, c.recordingStopped)
	server := mcpserver.New("", false)
	debugger.Tools(server)
	err := c.speakMCP(ctx, server)
	return cmp.Or(err, debugger.Close())
}

func (c *call) speakMCP(ctx context.Context, server *mcp.Server) error {
	if repl.OnTerminal(c.stdin, c.stdout) {
		c.note("Ready, and waiting for an MCP client on stdin. \"ptc docs mcp\" says how to register it; Ctrl-D ends it.\n")
	}
	if err := mcpserver.Serve(ctx, c.stdin, c.stdout, server); err != nil {
		c.note("error: the connection to the client broke; each line must be a JSON-RPC message: %v\n", fault.Printable(err.Error()))
		return exitStatus(1)
	}
	return nil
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
