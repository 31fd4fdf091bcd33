// Package gateway gives any MCP client code mode: one tool, which runs a program over many others.
//
// The client's model takes the place of an agent's. Its programs are turns of one
// kernel.Session, so they share definitions, and each has the limits of a whole run.
//
//	source.go    where the tools come from: a manifest's mission, or a fleet of servers
//	describe.go  what the model is told of them
//	client.go    one client's session, and its two tools
//	exchange.go  one request, and the questions that come up during it
//	program.go   one program, through its pauses
//	approve.go   asking the person before a write
//	ledger.go    what a program wrote, and which calls failed
//	reads.go     help with reads: answers that its next try may use, and nil arguments
//	terminal.go  a client for a person, to try programs
package gateway

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/cmd/ptc/internal/mcpserver"
)

// Options are what the person who set the gateway up has said.
type Options struct {
	Writes Policy
	// DebugDir is where each client's programs are recorded, or "".
	DebugDir string
	Warn     func(text string)
}

// A Policy says which writes need no question. The zero Policy asks before each.
type Policy struct {
	ReadOnly bool
	Allowed  []string // patterns of tools' names, as for path.Match
}

// Check returns the first pattern that is not valid, or "".
func (p Policy) Check() string {
	for _, pattern := range p.Allowed {
		if _, err := path.Match(pattern, ""); err != nil {
			return pattern
		}
	}
	return ""
}

// asks reports whether a call of a tool that is not a read needs a decision.
func (p Policy) asks(tool string) bool {
	return !p.ReadOnly && !slices.ContainsFunc(p.Allowed, func(pattern string) bool {
		matches, _ := path.Match(strings.TrimPrefix(pattern, "tool/"), tool) // Check has read it
		return matches
	})
}

// A Gateway serves any number of clients from one source of tools.
type Gateway struct {
	Options
	ctx    context.Context // ends all programs
	source Source

	mu      sync.Mutex
	last    *world
	clients map[*client]bool
}

// New returns a gateway, once its source can serve. Its error is a *diag.Diagnostic.
func New(ctx context.Context, source Source, o Options) (*Gateway, error) {
	g := &Gateway{Options: o, ctx: ctx, source: source, clients: map[*client]bool{}}
	err := source.start(ctx, g)
	if err == nil {
		_, err = g.world(ctx)
	}
	if err != nil {
		_ = g.Close() // err says what matters
		return nil, err
	}
	return g, nil
}

// Open returns the server for one client, and what ends its session.
func (g *Gateway) Open() (server *mcp.Server, end func()) {
	g.mu.Lock()
	defer g.mu.Unlock()
	c := newClient(g, mcpserver.New(g.last.instructions(), true))
	c.offer(g.last)
	g.clients[c] = true
	return c.server, func() {
		g.mu.Lock()
		delete(g.clients, c)
		g.mu.Unlock()
		c.close()
	}
}

// world returns what a program would run in now. If that has changed, the clients are told.
func (g *Gateway) world(ctx context.Context) (*world, error) {
	w, err := g.source.now(ctx)
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if w == g.last {
		return w, nil
	}
	if w.description == "" {
		if err := w.describe(g.ctx, g.Writes); err != nil {
			return nil, err
		}
	}
	g.last = w
	for c := range g.clients {
		c.offer(w)
	}
	return w, nil
}

// refresh looks at the source again, for the sake of the clients' lists of tools.
func (g *Gateway) refresh() { _, _ = g.world(g.ctx) } // the next program meets any error

// Close ends the source's servers.
func (g *Gateway) Close() error { return g.source.close() }
