// Package agenttest runs agents in the real binary, against a scripted model
// and an MCP server on loopback, for tests that need the records of real runs.
//
// [New] writes an application to a temporary folder, and starts both servers.
// The test runs commands in that folder with [App.Run], or cuts one short with
// [App.Kill], and then reads the files that they left.
package agenttest

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// Credential is the model's key, which no record may hold.
const Credential = "sk-canary-771" //nolint:gosec // made up

// An App is a folder with an agent's manifest, ptc.json, and its host document.
// Programs have tool/echo, which says its arguments, tool/orders.get, which knows the id 1041, and shop/total.
type App struct {
	Dir string
	t   testing.TB
}

// New returns an application whose model gives the replies in turn, over and over. The agent has a turn for each.
func New(t testing.TB, replies ...modeltest.Reply) *App {
	t.Helper()
	model := modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
		reply := replies[r.N%len(replies)]
		reply.Usage = fmt.Sprintf(`{"prompt_tokens":%d,"completion_tokens":25}`, len(r.Body)/4)
		reply.Serve(w, r)
	})
	tools := httptest.NewServer(toolServer())
	t.Cleanup(tools.Close)

	const accepts = `"installation_revision": "r1", "accepts_data": ["normal", "private_inspection"]`
	a := &App{Dir: t.TempDir(), t: t}
	a.Write("host.json", `{"credentials": {"key": {"literal": "`+Credential+`"}}, "install": {
		"model": {"source": "llm", `+accepts+`, "model": "openai-compat:`+model.URL+`/v1|m", "credential": "key"},
		"tools": {"source": "mcp", `+accepts+`, "ceilings": {"timeout_ms": 60000},
			"transport": {"type": "streamable_http", "endpoint": "`+tools.URL+`"},
			"tools": {"echo": {"as": "echo", "effect": "read"}, "order": {"as": "orders.get", "effect": "read"}}}}}`)
	a.Write("ptc.json", `{"version": 1, "labels": {"name": "shop", "tags": {"environment": "test"}},
		"workflow": {"components": [{"id": "app", "path": "app.clj", "dependencies": ["agent.core"]}, {"library": "agent.core"}], "entry": "app/run"},
		"input": {"value": {"task": "Price the order."}},
		"limits": {"run_duration_ms": 300000, "workflow_timeout_ms": 300000},
		"missions": {"default": {"components": [{"id": "shop", "path": "shop.clj"}], "providers": ["tools"]}},
		"providers": {"workflow": [{"name": "model"}], "mission": [{"name": "tools"}]}}`)
	a.Write("app.clj", fmt.Sprintf("(ns app)\n(defn run [input]\n  (agent.core/run (get input \"task\") {\"max_turns\" %d}))\n", len(replies)))
	a.Write("shop.clj", "(ns shop \"Prices are in cents.\" {:visibility :prompt})\n\n(defn total \"The cost of n pens.\" [n]\n  (* n 120))\n")
	return a
}

func toolServer() http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop", Version: "1"}, nil)
	add := func(name string, answer func(arguments json.RawMessage) *mcp.CallToolResult) {
		object := json.RawMessage(`{"type": "object", "additionalProperties": true}`)
		server.AddTool(&mcp.Tool{Name: name, InputSchema: object, OutputSchema: object}, func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return answer(r.Params.Arguments), nil
		})
	}
	add("echo", func(arguments json.RawMessage) *mcp.CallToolResult {
		return &mcp.CallToolResult{StructuredContent: arguments}
	})
	add("order", func(arguments json.RawMessage) *mcp.CallToolResult {
		time.Sleep(15 * time.Millisecond)
		if string(arguments) != `{"id":1041}` {
			return &mcp.CallToolResult{IsError: true, Content: []mcp.Content{&mcp.TextContent{Text: "no such order"}}}
		}
		return &mcp.CallToolResult{StructuredContent: json.RawMessage(
			`{"customer": "Acme", "paid": false, "lines": [{"sku": "pen-blue", "count": 3}, {"sku": "pen-red", "count": "2"}]}`)}
	})
	return mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
}

// NineTurns returns an agent that recovers from a mistake on its third turn, and fails on its ninth.
func NineTurns(t testing.TB) *App {
	t.Helper()
	replies := []modeltest.Reply{
		{Text: "I will look at the order first.", Program: `(def order (:value (tool/orders.get {:id 1041})))`},
		{Program: `(def lines (:lines order))`},
		{Text: "Now the price of the first line.", Program: `(shop/totl 3)`},
		{Text: "That name was misspelled.", Program: `(println "pens cost" (shop/total 3))`},
		{Text: "The pens come to 360 cents."},
		{Program: `(mapv #(tool/echo {:stock (:sku %)}) lines)`},
		{Program: `(def discount 0.1)`},
		{Program: `(:paid (:value (tool/orders.get {:id 1041})))`},
		{Text: "I have all that I need.", Program: ";; Price each line, then take off the discount.\n" +
			"(let [prices (mapv (fn [line] (shop/total (:count line))) lines)]\n  (return {:total (* (reduce + prices) (- 1 discount))}))"},
	}
	for i := range replies {
		replies[i].Delay = time.Duration(20+len(replies[i].Text)+len(replies[i].Program)/2) * time.Millisecond
	}
	return New(t, replies...)
}

// Kill starts a run with --debug, and kills it as soon as when is closed.
func (a *App) Kill(when <-chan struct{}) {
	a.t.Helper()
	cmd := a.Command("run", "--debug")
	a.must(cmd.Start())
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case <-when:
		a.must(cmd.Process.Kill())
		<-ended //nolint:errcheck // it says that it was killed
	case err := <-ended:
		a.t.Fatalf("the run ended by itself: %v", err)
	}
}

func (a *App) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

// Path returns the path of a name in the folder.
func (a *App) Path(name string) string { return filepath.Join(a.Dir, name) }

// Write writes a file, and the folders above it.
func (a *App) Write(name, text string) {
	a.t.Helper()
	a.must(os.MkdirAll(filepath.Dir(a.Path(name)), 0o700))
	a.must(os.WriteFile(a.Path(name), []byte(text), 0o600))
}

// Only returns the name of the one file that matches a pattern.
func (a *App) Only(pattern string) string {
	a.t.Helper()
	names, err := fs.Glob(os.DirFS(a.Dir), pattern)
	a.must(err)
	if len(names) != 1 {
		a.t.Fatalf("%s matches %q", pattern, names)
	}
	return names[0]
}

// Read returns the text of the one file that matches a pattern.
func (a *App) Read(pattern string) string {
	a.t.Helper()
	text, err := os.ReadFile(a.Path(a.Only(pattern)))
	a.must(err)
	return string(text)
}

// Snapshot returns the name, mode, time and bytes of every file in a folder.
func (a *App) Snapshot(folder string) string {
	a.t.Helper()
	entries, err := os.ReadDir(a.Path(folder))
	a.must(err)
	var all strings.Builder
	for _, entry := range entries {
		info, err := entry.Info()
		a.must(err)
		fmt.Fprintln(&all, entry.Name(), info.Mode(), info.ModTime(), a.Read(folder+"/"+entry.Name()))
	}
	return all.String()
}

// Command returns a ptc command that will run in the folder. "run" gets the manifest and the host document.
func (a *App) Command(args ...string) *exec.Cmd {
	if args[0] == "run" {
		args = append(args, "ptc.json", "--host-config", "host.json")
	}
	cmd := exec.CommandContext(a.t.Context(), testbin.Path(a.t), args...) //nolint:gosec // our own binary
	cmd.Dir = a.Dir
	return cmd
}

// Run runs Command, which must exit with status, and returns both of its outputs.
func (a *App) Run(status int, args ...string) string {
	a.t.Helper()
	cmd := a.Command(args...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != status {
		a.t.Fatalf("ptc %q: %v, want exit status %d\n%s", args, err, status, out)
	}
	return string(out)
}
