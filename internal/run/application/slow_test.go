package application_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/app"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// The default outlasts a hidden timeout of 1 s or 5. -slow 130s looks for longer ones.
var slow = flag.Duration("slow", 5500*time.Millisecond, "how long the model and the tools take to answer")

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}

// slowApplication returns a folder whose workflow waits at once for a model, a
// stdio tool and an HTTP tool. Its mission's function slow/both waits for the tools.
func slowApplication(t *testing.T) (dir string) {
	model := modeltest.Start(t, modeltest.Reply{Text: "late", Delay: *slow}.Serve)
	remote := httptest.NewServer(&mcptest.Server{Mode: mcptest.Modern})
	t.Cleanup(remote.Close)
	server := func(alias, transport string) string {
		return fmt.Sprintf(`%q:{"source":"mcp","installation_revision":"r1","transport":%s,"ceilings":{"timeout_ms":300000},
			"tools":{"slow":{"as":%[1]q,"effect":"read"}}}`, alias, transport)
	}
	command, args := mcptest.Command(mcptest.Modern)
	dir = t.TempDir()
	for name, text := range map[string]string{
		"slow.clj": fmt.Sprintf(`(ns slow) (defn both []
			(pmap #(get-in %% [:value "text" 0]) (pcalls #(tool/child {:text %q}) #(tool/remote {:text %[1]q}))))`, *slow),
		"main.clj": `(ns main) (defn run [input] (pcalls #(get (llm/request {:messages [{:role :user :content "Hi"}]}) "content")
			#(:value (kernel/eval-source "default" "(slow/both)"))))`,
		"ptc.json": `{"version":1,"input":{"value":{}},
			"workflow":{"entry":"main/run","components":[{"id":"main","path":"main.clj","dependencies":["kernel","llm"]},{"library":"kernel"},{"library":"llm"}]},
			"missions":{"default":{"components":[{"id":"slow","path":"slow.clj"}],"providers":["child","remote"]}},
			"providers":{"workflow":[{"name":"m"}],"mission":[{"name":"child"},{"name":"remote"}]},
			"limits":{"run_duration_ms":300000,"workflow_timeout_ms":300000,"evaluation_timeout_ms":300000,"parallel_timeout_ms":300000}}`,
		"host.json": `{"credentials":{"key":{"literal":"x"}},"install":{
			"m":{"source":"llm","installation_revision":"r1","model":"openai-compat:` + model.URL + `","credential":"key"},` +
			server("child", fmt.Sprintf(`{"type":"stdio","command":%q,"args":[%q,%q],"start_timeout_ms":60000}`, command, args[0], args[1])) + "," +
			server("remote", fmt.Sprintf(`{"type":"streamable_http","endpoint":%q}`, remote.URL)) + "}}",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestSlowCallsSucceedThroughEveryEntryPoint(t *testing.T) {
	ctx, binary, dir := t.Context(), testbin.Path(t), slowApplication(t)
	ptc := func(args ...string) *exec.Cmd {
		cmd := exec.CommandContext(ctx, binary, append(args, "--host-config", "host.json")...)
		cmd.Dir = dir
		return cmd
	}
	fromGo := func() ([]byte, error) {
		a, err := app.Load(ctx, filepath.Join(dir, "ptc.json"), app.Config{Host: filepath.Join(dir, "host.json")})
		if err != nil {
			return nil, err
		}
		defer a.Close()
		outcome, err := a.Run(ctx, nil)
		return outcome.Result, err
	}
	inBatch := func() ([]byte, error) {
		cmd := ptc("batch", "ptc.json", "--inputs", "-", "--out", "out")
		cmd.Stdin = strings.NewReader("{}\n")
		if out, err := cmd.CombinedOutput(); err != nil {
			return out, err
		}
		return os.ReadFile(filepath.Join(dir, "out", "results.jsonl"))
	}
	overMCP := func() ([]byte, error) {
		client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil)
		session, err := client.Connect(ctx, &mcp.CommandTransport{Command: ptc("mcp", "--manifest", "ptc.json")}, nil)
		if err != nil {
			return nil, err
		}
		defer session.Close()
		result, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "run_ptc_lisp", Arguments: json.RawMessage(`{"program":"(slow/both)"}`)})
		if err != nil {
			return nil, err
		}
		return []byte(result.Content[0].(*mcp.TextContent).Text), nil
	}
	const result = `["late",["done","done"]]`
	var group sync.WaitGroup
	for name, entry := range map[string]struct {
		run  func() ([]byte, error)
		want string
	}{
		"run":   {ptc("run", "ptc.json").CombinedOutput, result},
		"repl":  {ptc("repl", "-m", "ptc.json", "-e", "(main/run {})").CombinedOutput, `["late" ["done" "done"]]`},
		"app":   {fromGo, result},
		"batch": {inBatch, result},
		"mcp":   {overMCP, `["done" "done"]`},
	} {
		group.Go(func() { // they only wait, so -parallel need not bound them
			if got, err := entry.run(); err != nil || !strings.Contains(string(got), entry.want) {
				t.Errorf("%s gave %s: %v", name, got, err)
			}
		})
	}
	group.Wait()
}
