package replay

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

const secret = "the-key-of-the-model"

// A world is a folder with the shop application, and its model and its MCP server on loopback.
type world struct {
	t        *testing.T
	dir      string
	env      []string
	binary   string // "" for this release's
	model    *modeltest.Server
	tools    *httptest.Server
	received atomic.Int64 // requests, by both servers
	tickets  atomic.Int64 // given out by the tool "ticket"
}

// asked returns the requests that the model has had.
func (w *world) asked() (bodies []string) {
	for _, r := range w.model.Requests() {
		bodies = append(bodies, r.Body)
	}
	return bodies
}

func newWorld(t *testing.T, script modeltest.Script) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, dir: t.TempDir(), env: []string{"MODEL_KEY=" + secret}}
	w.must(os.Chmod(w.dir, 0o700))
	w.must(os.CopyFS(w.dir, os.DirFS("testdata/shop")))
	w.model = modeltest.Start(t, func(out http.ResponseWriter, r modeltest.Request) {
		w.received.Add(1)
		script(out, r)
	})
	server := w.warehouse()
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	w.tools = httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		w.received.Add(1)
		tools.ServeHTTP(out, r)
	}))
	t.Cleanup(w.unplug)
	const both = `"installation_revision": "r1", "accepts_data": ["normal", "private_inspection"]`
	w.write("ptc-host.json", `{"credentials": {"key": {"env": "MODEL_KEY"}}, "limits": {"protocol_errors": 600}, "install": {
		"model": {"source": "llm", `+both+`, "model": "openai-compat:`+w.model.URL+`|large", "credential": "key"},
		"small": {"source": "llm", `+both+`, "model": "openai-compat:`+w.model.URL+`|small", "credential": "key"},
		"public": {"source": "llm", "installation_revision": "r1", "model": "openai-compat:`+w.model.URL+`", "credential": "key"},
		"warehouse": {"source": "mcp", `+both+`, "transport": {"type": "streamable_http", "endpoint": "`+w.tools.URL+`"},
			"tools": {"lookup": {"as": "warehouse.lookup", "effect": "read", "error_feedback": "bounded"}}},
		"desk": {"source": "mcp", `+both+`, "transport": {"type": "streamable_http", "endpoint": "`+w.tools.URL+`"}, "tools": {
			"ticket": {"as": "ticket", "effect": "write", "model_visible": true},
			"hang": {"as": "hang", "effect": "read"}, "lookup": {"as": "order", "effect": "write"}}}}}`)
	return w
}

func (w *world) warehouse() *mcp.Server {
	type article struct {
		SKU string `json:"sku"`
	}
	type units struct {
		OnHand int `json:"on_hand"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "warehouse", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "lookup", Description: "Finds an article."},
		func(_ context.Context, _ *mcp.CallToolRequest, a article) (*mcp.CallToolResult, units, error) {
			if n, ok := map[string]int{"A-1": 3, "B-2": 4}[a.SKU]; ok {
				return nil, units{n}, nil
			}
			return nil, units{}, fmt.Errorf("there is no %s", a.SKU)
		})
	// The same call gets another answer each time, and not in the order asked.
	mcp.AddTool(server, &mcp.Tool{Name: "ticket", Description: "Takes the next ticket."},
		func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, map[string]int64, error) {
			n := w.tickets.Add(1)
			time.Sleep(time.Duration(n*7%5) * 3 * time.Millisecond)
			return nil, map[string]int64{"n": n}, nil
		})
	mcp.AddTool(server, &mcp.Tool{Name: "hang"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
		<-w.t.Context().Done()
		return nil, struct{}{}, nil
	})
	return server
}

// unplug takes away the servers and the credential.
func (w *world) unplug() {
	servers := []*httptest.Server{w.tools}
	if w.model != nil {
		servers = append(servers, w.model.Server)
	}
	for _, s := range servers {
		_ = s.Listener.Close()
		s.CloseClientConnections()
	}
	w.env = nil
}

// counting is a model that says the number of each request.
func counting(w http.ResponseWriter, r modeltest.Request) {
	modeltest.Reply{Text: fmt.Sprint("reply ", r.N+1), Delay: time.Duration(r.N*7%5) * 3 * time.Millisecond}.Serve(w, r)
}

// workflow replaces the manifest with one whose entry has body, and whose mission has every tool.
func (w *world) workflow(body, limits string) {
	w.write("app.clj", appSource(body))
	w.write("ptc.json", `{"version": 1, "input": {"value": {"word": "a-private-word"}}, "limits": {`+limits+`},
		"workflow": {"entry": "app/run", "components": [{"id": "app", "path": "app.clj", "dependencies": ["agent.core", "llm", "kernel", "runtime"]},
			{"library": "agent.core"}, {"library": "runtime"}]},
		"missions": {"default": {"components": [{"id": "stock", "path": "stock.clj"}], "providers": ["warehouse", "desk"]}},
		"providers": {"workflow": [{"name": "model", "config": {"default": true, "max_request_bytes": 100000}}, {"name": "small"}],
			"mission": [{"name": "warehouse", "config": {"timeout_ms": 4000}}, {"name": "desk", "config": {"allow": ["ticket", "hang", "order"]}}]}}`)
}

func appSource(body string) string {
	return `(ns app)
		(defn- ask [text] (:content (llm/request {:system "Be brief." :messages [{:role :user :content text}]})))
		(defn- run-program [source] (kernel/eval-source "default" source))
		(defn run "Runs." {:signature "(input :map) -> :any"} [input] ` + body + ")"
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) write(name, text string) {
	w.t.Helper()
	w.must(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600))
}

func (w *world) read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.dir, name))
	w.must(err)
	return string(text)
}

// find returns the name of the one file that matches pattern.
func (w *world) find(pattern string) string {
	w.t.Helper()
	paths, _ := filepath.Glob(filepath.Join(w.dir, pattern))
	if len(paths) != 1 {
		w.t.Fatalf("%s matches %q", pattern, paths)
	}
	return strings.TrimPrefix(paths[0], w.dir+"/")
}

func (w *world) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(w.t.Context(), cmp.Or(w.binary, testbin.Path(w.t)), args...)
	cmd.Dir, cmd.Env = w.dir, append([]string{"HOME=" + w.dir}, w.env...)
	return cmd
}

// ptc runs a command line, split at spaces, and then more. It must exit with status. It returns all that was printed.
func (w *world) ptc(status int, line string, more ...string) string {
	w.t.Helper()
	cmd := w.command(append(strings.Fields(line), more...)...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status || strings.Contains(string(out), secret) {
		w.t.Fatalf("ptc %s %q: %v, and not %d:\n%s", line, more, cmd.ProcessState, status, out)
	}
	return string(out)
}

const live = "run ptc.json --host-config ptc-host.json "

// candidate materializes a new body for the workflow's entry, and returns the flag that names it.
func (w *world) candidate(body string) string {
	w.t.Helper()
	dir, err := os.MkdirTemp(w.dir, "candidate")
	w.must(err)
	w.write("new.clj", appSource(body))
	w.ptc(0, "materialize ptc.json --workflow --component app --source new.clj --accept-widened-effect --out", dir+"/c")
	return "--component-override-descriptor=" + dir + "/c/descriptor.json"
}

// says checks that text has each of parts, in order.
func says(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing from:\n%s", part, text)
		}
	}
}
