package gateway

import (
	"context"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/reply"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/record/debugrecord"
	"github.com/ptc/ptc/internal/run/kernel"
	"github.com/ptc/ptc/internal/toolgate"
)

const (
	runTool   = "run_ptc_lisp" // as an agent's
	runSchema = `{"type":"object","properties":{"program":{"type":"string","description":"The source of the program."},` +
		`"reuse_reads":{"type":"boolean","description":"After a program has failed: answer the same reads from what it got."}},` +
		`"required":["program"],"additionalProperties":false}`
)

// A client is one session, with definitions of its own.
type client struct {
	*Gateway
	server  *mcp.Server
	ctx     context.Context // ends with the session
	cancel  context.CancelFunc
	offered offer // the gateway's lock guards it

	turn    chan struct{} // guards the fields below it; not a mutex, so that a canceled call stops waiting
	session *kernel.Session
	record  *debugrecord.Record
	count   int
	running *program
	kept    *reads // of the last program, if that failed

	mu        sync.Mutex
	paused    []*program  // oldest first
	exchanges []*exchange // that wait for an answer, oldest first
	untold    []string    // what canceled programs wrote, for the next reply
}

func newClient(g *Gateway, server *mcp.Server) *client {
	c := &client{Gateway: g, server: server, turn: make(chan struct{}, 1)}
	c.ctx, c.cancel = context.WithCancel(g.ctx)
	return c
}

// An offer is all that decides a list of tools.
type offer struct {
	description  string
	writes, asks bool
}

// offer gives the client the tools of w.
func (c *client) offer(w *world) {
	reach := w.Reach(w.mission)
	writes := reach.Writes && !c.Writes.ReadOnly
	now := offer{w.description, writes, w.asks}
	if c.offered == now {
		return
	}
	c.offered = now
	unasked := writes && c.Writes.Allowed != nil
	c.server.AddTool(&mcp.Tool{
		Name: runTool, Title: "Run a PTC-Lisp program", Description: w.description, InputSchema: jsontext.Value(runSchema),
		Annotations: &mcp.ToolAnnotations{ReadOnlyHint: !writes, DestructiveHint: &unasked, OpenWorldHint: &reach.Tools},
	}, c.handler(c.run))
	if w.asks {
		c.server.AddTool(approveTool(), c.handler(c.approve))
	}
}

// A work is what a tool does with its arguments.
type work func(ctx context.Context, x *exchange, arguments []byte) *mcp.CallToolResult

func (c *client) run(ctx context.Context, x *exchange, arguments []byte) *mcp.CallToolResult {
	var args struct {
		Program *string `json:"program"`
		Reuse   bool    `json:"reuse_reads"`
	}
	if json.Unmarshal(arguments, &args, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true)) != nil || args.Program == nil {
		return reply.Result("Nothing ran. The arguments are program, a string, and perhaps reuse_reads, a boolean.", true)
	}
	if strings.TrimSpace(*args.Program) != "" {
		return c.pursue(ctx, x, newProgram(syntax.Unfenced(*args.Program), args.Reuse))
	}
	w, err := c.world(ctx)
	if err != nil {
		return unavailable(err)
	}
	return reply.Result(w.manual(), false)
}

// open begins the session, and its record, with the first program.
func (c *client) open(k *kernel.Kernel) {
	if c.session != nil {
		c.session.Use(k)
		return
	}
	options := &kernel.Options{Checked: true, LineChars: reply.MaxValueBytes, Links: toolgate.Links{
		Admit:   []toolgate.Link{func(call *toolgate.Call, next toolgate.Gate) error { return c.running.ledger.noteFailure(call, next) }, omitNils},
		Outside: []toolgate.Link{c.guard},
	}}
	if c.DebugDir != "" {
		ref, warn := envelope.NewRef(), func(err error) { c.Warn("nothing more is recorded: " + fault.Printable(err.Error())) }
		var err error
		if c.record, err = debugrecord.Start(c.DebugDir, ref, false, warn); err != nil {
			warn(err)
		} else {
			options.Recorder = c.source.recorder(ref, c.record.Sink)
		}
	}
	c.session = k.Open(options, kernel.PerEvaluation)
}

// close ends the client's programs, and then its record.
func (c *client) close() {
	c.cancel()
	c.turn <- struct{}{} // for good
	if c.session != nil {
		_ = c.session.Close("") // a debug record never fails
	}
	if c.record != nil {
		c.record.Close()
	}
}
