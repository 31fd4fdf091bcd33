package gateway

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A depot is a server of the official SDK's, on loopback, that logs its calls.
type depot struct {
	*mcp.Server
	t   testing.TB
	url string

	mu    sync.Mutex
	calls []string
}

type toolFunc func(ctx context.Context, r *mcp.CallToolRequest) *mcp.CallToolResult

func says(text string) *mcp.CallToolResult {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
}

func newDepot(t testing.TB) *depot {
	d := &depot{t: t, Server: mcp.NewServer(&mcp.Implementation{Name: "depot", Version: "1"}, &mcp.ServerOptions{Instructions: "Prices are in cents."})}
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return d.Server }, nil))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	d.url = server.URL
	echo := func(_ context.Context, r *mcp.CallToolRequest) *mcp.CallToolResult {
		if string(r.Params.Arguments) == `{"id":13}` {
			failure := says("order 13 is locked")
			failure.IsError = true
			return failure
		}
		return says(string(r.Params.Arguments))
	}
	d.add("get_order", "Returns one order.", true, echo)
	d.add("refund", "Refunds an order.", false, echo)
	d.add("notify", "Sends a message.", false, echo)
	return d
}

func (d *depot) add(name, description string, reads bool, do toolFunc) {
	schema := json.RawMessage(`{"type":"object","properties":{"id":{"type":"integer"},"text":{"type":"string"}}}`)
	tool := &mcp.Tool{Name: name, Description: description, InputSchema: schema, Annotations: &mcp.ToolAnnotations{ReadOnlyHint: reads}}
	d.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		d.mu.Lock()
		d.calls = append(d.calls, fmt.Sprintf("%s %.20s", name, r.Params.Arguments))
		d.mu.Unlock()
		return do(ctx, r), nil
	})
}

// expect checks the calls since it was last asked, in any order.
func (d *depot) expect(want ...string) {
	d.t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	slices.Sort(d.calls)
	if !slices.Equal(d.calls, slices.Sorted(slices.Values(want))) {
		d.t.Errorf("the server saw %q, want %q", d.calls, want)
	}
	d.calls = nil
}

// serversFile writes the file of the depot, as "shop", and of more entries, each after a comma. It returns its folder.
func (d *depot) serversFile(more string) string {
	dir := d.t.TempDir()
	text := fmt.Sprintf(`{"mcpServers":{"shop":{"type":"http","url":%q}%s}}`, d.url, more)
	if err := os.WriteFile(filepath.Join(dir, "mcp.json"), []byte(text), 0o600); err != nil {
		d.t.Fatal(err)
	}
	return dir
}

func (d *depot) connect(options *mcp.ClientOptions, version string, flags ...string) *user {
	d.t.Helper()
	return connectAs(d.t, options, version, d.serversFile(""), append([]string{"--servers", "mcp.json"}, flags...)...)
}
