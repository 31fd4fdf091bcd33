package gateway

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

// A user is the official SDK's client, on the stdio of the built command.
type user struct {
	*mcp.ClientSession
	t   testing.TB
	cmd *exec.Cmd
}

func ptcMCP(t testing.TB, dir string, args ...string) *exec.Cmd {
	cmd := exec.Command(testbin.Path(t), append([]string{"mcp"}, args...)...)
	cmd.Dir = dir
	return cmd
}

func connect(t *testing.T, dir string, args ...string) *user {
	t.Helper()
	return connectAs(t, nil, "", dir, args...)
}

// connectAs speaks a version of the protocol, or for "" the latest.
func connectAs(t testing.TB, options *mcp.ClientOptions, version, dir string, args ...string) *user {
	t.Helper()
	cmd := ptcMCP(t, dir, args...)
	cmd.Stderr = t.Output()
	sdk := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, options)
	session, err := sdk.Connect(context.WithoutCancel(t.Context()), &mcp.CommandTransport{Command: cmd}, &mcp.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return &user{session, t, cmd}
}

// proxy connects to ptc in front of a test server.
func proxy(t *testing.T, mode mcptest.Mode) *user {
	t.Helper()
	command, args := mcptest.Command(mode)
	return connect(t, t.TempDir(), append([]string{"--allow-writes", "--", command}, args...)...)
}

func (c *user) tool() *mcp.Tool {
	c.t.Helper()
	list, err := c.ListTools(c.t.Context(), nil)
	if err != nil || list.Tools[len(list.Tools)-1].Name != runTool {
		c.t.Fatalf("the tools are %v: %v", list, err)
	}
	return list.Tools[len(list.Tools)-1]
}

// send returns the tool's text, after "! " if it is marked as an error.
func (c *user) send(ctx context.Context, args any) string { return c.call(ctx, runTool, args) }

func (c *user) call(ctx context.Context, tool string, args any) string {
	r, err := c.CallTool(ctx, &mcp.CallToolParams{Name: tool, Arguments: args})
	if err != nil {
		return "no result: " + err.Error()
	}
	text := r.Content[0].(*mcp.TextContent).Text
	if r.IsError {
		return "! " + text
	}
	return text
}

func (c *user) eval(program string) string {
	return c.send(c.t.Context(), map[string]string{"program": program})
}

// converse sends programs, each followed by its reply, in which … is any text.
func (c *user) converse(turns ...string) {
	c.t.Helper()
	for i := 0; i < len(turns); i += 2 {
		c.expect(c.eval(turns[i]), turns[i+1])
	}
}

func (c *user) expect(got, want string) string {
	c.t.Helper()
	if !matches(got, want) {
		c.t.Errorf("got  %.2000s\nwant %s", got, want)
	}
	return got
}

func matches(text, pattern string) bool {
	parts := strings.Split(pattern, "…")
	text, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1:] {
		if ok {
			_, text, ok = strings.Cut(text, part)
		}
	}
	return ok && (text == "" || strings.HasSuffix(pattern, "…"))
}

// shop returns a folder with an application of two missions, and a model whose key is not set.
func shop(t *testing.T, limits string) (dir string) {
	command, args := mcptest.Command(mcptest.Modern)
	dir = t.TempDir()
	for name, text := range map[string]string{
		"shop.clj": `(ns shop "Prices are in cents.")
			(defn stock "What is on a shelf." {:signature "(shelf :string) -> [{sku :string, count :int}]"} [shelf] [{:sku shelf :count 2}])`,
		"ptc.json": `{"version":1,"input":{"value":{}},"limits":{` + limits + `},
			"workflow":{"components":[{"library":"result"}],"entry":"result/ok"},
			"missions":{"default":{"components":[{"id":"shop","path":"shop.clj"}],"data":{"vat":25}},"tools":{"providers":["t"]}},
			"providers":{"workflow":[{"name":"m"}],"mission":[{"name":"t","config":{"allow":["t.big","t.slow","t.exit"]}}]}}`,
		"host.json": fmt.Sprintf(`{"credentials":{"key":{"env":"PTC_NO_SUCH_KEY"}},"install":{
			"m":{"source":"llm","installation_revision":"r1","model":"openai-compat:http://127.0.0.1:1","credential":"key"},
			"t":{"source":"mcp","installation_revision":"r1","ceilings":{"timeout_ms":60000},
				"transport":{"type":"stdio","command":%q,"args":[%q,%q],"start_timeout_ms":60000},
				"tools":{"big":{"as":"t.big","effect":"read","model_visible":true},"slow":{"as":"t.slow","effect":"read","model_visible":true},
					"exit":{"as":"t.exit","effect":"write"},"env":{"as":"t.env","effect":"read"}}}}}`, command, args[0], args[1]),
		"project.json": `{"kind":"ptc-project","version":1,"application":{"path":"ptc.json"},"host":{"path":"host.json"}}`,
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
