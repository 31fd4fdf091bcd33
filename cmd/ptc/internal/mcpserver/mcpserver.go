// Package mcpserver gives any MCP client code mode: one tool, which evaluates
// a program in a mission.
//
// The client's model takes the place of an agent's. It is told of the language
// and of the mission's API in the words of agent.prompt, and its programs are
// turns of one kernel.Session, so they share definitions. Each has the limits
// of a whole run, and a provider that has died is started again for the next.
// A server can therefore last for days.
//
// A Debugger is another set of tools, for reading and extending debug records.
package mcpserver

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/version"
)

// A ToolSet adds its tools to a server.
type ToolSet func(*mcp.Server)

// Serve speaks MCP, a message a line, until in ends or ctx does. Either ends
// the calls under way. It fails if the client sends what is not JSON-RPC.
func Serve(ctx context.Context, in io.Reader, out io.Writer, sets ...ToolSet) error {
	server := mcp.NewServer(&mcp.Implementation{Name: "ptc", Version: version.Number}, &mcp.ServerOptions{
		Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{}}, // the list never changes
	})
	for _, add := range sets {
		add(server)
	}
	// The SDK shuts down by waiting for its handlers, and does not pass ctx on to them.
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(call context.Context, method string, r mcp.Request) (mcp.Result, error) {
			call, cancel := context.WithCancel(call)
			defer cancel()
			defer context.AfterFunc(ctx, cancel)()
			return next(call, method, r)
		}
	})
	err := server.Run(ctx, &mcp.IOTransport{Reader: io.NopCloser(in), Writer: keptOpen{out}})
	if ctx.Err() == nil {
		return err
	}
	return nil
}

type keptOpen struct{ io.Writer }

func (keptOpen) Close() error { return nil }
