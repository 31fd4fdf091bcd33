// Package mcpserver speaks MCP to a client on stdio, and has the Debugger: a set of tools for reading and extending debug records.
package mcpserver

import (
	"context"
	"io"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/version"
)

// New returns a server with no tools yet.
func New(instructions string, listChanges bool) *mcp.Server {
	return mcp.NewServer(&mcp.Implementation{Name: "ptc", Version: version.Number}, &mcp.ServerOptions{
		Instructions: instructions, Capabilities: &mcp.ServerCapabilities{Tools: &mcp.ToolCapabilities{ListChanged: listChanges}},
	})
}

// Serve speaks MCP, a message a line, until in ends or ctx does. Either ends
// the calls under way. It fails if the client sends what is not JSON-RPC.
func Serve(ctx context.Context, in io.Reader, out io.Writer, server *mcp.Server) error {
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
