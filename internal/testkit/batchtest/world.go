// Package batchtest is what the tests of batches share: an application whose
// model and tools are on loopback, child processes, and readers of the folder.
//
// A [World] has one workflow, which does as each line of input says: it spins,
// calls a tool, or has an agent run given programs. The servers count calls,
// and can hold or refuse them. So a test can stop a batch while a write is under
// way, and see afterwards whether it was repeated.
package batchtest

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// The workflow acts on its input. "task" is an agent's, and is the programs that
// the model will give, with " | " between them. "look" and "save" call a read and a
// write tool with a name; one that starts with "hold" waits for Release, and "echo X" answers X.
const workflow = `(ns app)
(defn- call [tool name]
  (let [outcome (kernel/eval-source-with "default" (str "(return (tool/" tool " {:name data/params}))") name)]
    (when-not (:value (:value outcome)) (fail outcome))))
(defn run [{:keys [task look save spin pad value]}]
  (when spin (loop [] (recur)))
  (when look (call "look" look))
  (when save (call "save" save))
  (cond task (agent.core/run-value task {:max_turns 3})
        pad  (format (str "%" pad "s") "")
        :else value))`

// A World is a folder with ptc.json and host.json, and the servers they name.
type World struct {
	Dir string
	// Held gets the name of each call that waits.
	Held chan string
	// ModelStatus and ToolStatus, unless 0, are what those servers answer with. The model then still gives first turns of tasks with "late" in them.
	ModelStatus, ToolStatus atomic.Int32
	// ToolRefusals is how many of the next calls get a 503.
	ToolRefusals atomic.Int32
	// OnCall, if set, sees each tool call and each request to the model, after it has been counted and before it is answered.
	OnCall atomic.Pointer[func()]

	t        *testing.T
	released chan struct{}
	mu       sync.Mutex
	calls    map[string]int
	now, top int
}

// New returns a world whose manifest has more members, each after a comma.
func New(t *testing.T, more string) *World {
	w := &World{Dir: t.TempDir(), Held: make(chan string, 100), t: t, released: make(chan struct{}), calls: map[string]int{}}
	model := modeltest.Start(t, w.complete)
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	for _, name := range []string{"look", "save"} {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object","properties":{"name":{"type":"string"}}}`)}, w.call)
	}
	tools := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	notes := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch status := w.ToolStatus.Load(); {
		case r.Header.Get("Mcp-Method") != "tools/call":
			tools.ServeHTTP(out, r)
		case status != 0:
			out.WriteHeader(int(status))
		case w.ToolRefusals.Add(-1) >= 0:
			out.WriteHeader(http.StatusServiceUnavailable)
		default:
			tools.ServeHTTP(out, r)
		}
	}))
	t.Cleanup(notes.Close)
	t.Cleanup(w.Release)

	w.Write("app.clj", workflow)
	w.Write("ptc.json", `{"version":1,"input":{"value":{}},"missions":{"default":{"providers":["notes"]}},"workflow":{"entry":"app/run",
		"components":[{"id":"app","path":"app.clj","dependencies":["agent.core","kernel"]},{"library":"agent.core"},{"library":"kernel"}]},
		"providers":{"workflow":[{"name":"model"}],"mission":[{"name":"notes","config":{"allow":["look","save"]}}]}`+more+`}`)
	w.Write("host.json", `{"credentials":{"key":{"literal":"`+Credential+`"}},"install":{
		"model":{"source":"llm","installation_revision":"r1","model":"openai-compat:`+model.URL+`","credential":"key","accepts_data":["normal","private_inspection"]},
		"notes":{"source":"mcp","installation_revision":"r1","transport":{"type":"streamable_http","endpoint":"`+notes.URL+`"},
			"accepts_data":["normal","private_inspection"],"ceilings":{"timeout_ms":60000},
			"tools":{"look":{"as":"look","effect":"read"},"save":{"as":"save","effect":"write"}}}}}`)
	return w
}

// Credential is the model's key.
const Credential = "key-that-stays-here"

// complete gives the task's next program, for 15 tokens. It costs 0.25, unless the task has "unpriced" in it.
func (w *World) complete(out http.ResponseWriter, r modeltest.Request) {
	var request struct {
		Messages []struct{ Content string }
	}
	if json.Unmarshal([]byte(r.Body), &request) != nil || len(request.Messages) < 2 {
		http.Error(out, "not a chat", http.StatusBadRequest)
		return
	}
	task, _, _ := strings.Cut(request.Messages[1].Content, "\n")
	if strings.HasPrefix(task, "hang") {
		modeltest.Hang(out, r)
		return
	}
	if status := w.ModelStatus.Load(); status != 0 && (len(request.Messages) > 2 || !strings.Contains(task, "late")) {
		if status != http.StatusTooManyRequests { // that one would be tried until the deadline
			out.Header().Set("Retry-After", "0")
		}
		out.WriteHeader(int(status))
		return
	}
	w.count(fmt.Sprint("turn ", len(request.Messages)/2))
	programs := strings.Split(task, " | ")
	reply := modeltest.Reply{Program: programs[min(len(request.Messages)/2, len(programs))-1]}
	if !strings.Contains(task, "unpriced") {
		reply.Usage = `{"prompt_tokens":10,"completion_tokens":5,"cost":0.25}`
	}
	reply.Serve(out, r)
}

func (w *World) call(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	var arguments struct{ Name string }
	if err := json.Unmarshal(r.Params.Arguments, &arguments); err != nil {
		return nil, err
	}
	w.count(arguments.Name)
	w.mu.Lock()
	w.now++
	w.top = max(w.top, w.now)
	w.mu.Unlock()
	if strings.HasPrefix(arguments.Name, "hold") {
		w.Held <- arguments.Name
		select {
		case <-w.released:
		case <-ctx.Done():
		}
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.now--
	text, isEcho := strings.CutPrefix(arguments.Name, "echo ")
	if !isEcho {
		text = "done"
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil
}

func (w *World) count(name string) {
	w.mu.Lock()
	w.calls[name]++
	w.mu.Unlock()
	if see := w.OnCall.Load(); see != nil {
		(*see)()
	}
}

// TakeCalls returns the counts so far, and starts them again. The model's turns are "turn 1" and so on.
func (w *World) TakeCalls() map[string]int {
	w.mu.Lock()
	defer w.mu.Unlock()
	calls := w.calls
	w.calls = map[string]int{}
	return calls
}

// Release lets every call through, from now on.
func (w *World) Release() {
	select {
	case <-w.released:
	default:
		close(w.released)
	}
}

// Calls returns how often a tool has been called with name.
func (w *World) Calls(name string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.calls[name]
}

// MostAtOnce returns the most tool calls that have been under way together.
func (w *World) MostAtOnce() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.top
}

// Write puts lines in a file of the world's.
func (w *World) Write(name string, lines ...string) {
	w.t.Helper()
	if err := os.WriteFile(filepath.Join(w.Dir, name), []byte(strings.Join(lines, "\n")), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// Read returns a file of the world's.
func (w *World) Read(name string) string {
	w.t.Helper()
	text, err := os.ReadFile(filepath.Join(w.Dir, name))
	if err != nil {
		w.t.Fatal(err)
	}
	return string(text)
}

// A Result is a line of results.jsonl, as its users would read it.
type Result struct {
	Line, Repeat int
	Ref          string `json:"run_ref"`
	Batch        struct {
		Verdict, Kind, Explanation string
		Queue                      float64 `json:"queue_ms"`
		Latency                    float64 `json:"latency_ms"`
	}
	Result struct{ Value json.RawMessage }
}

// Results returns the results in a folder by line and repeat, and fails the test if a run has two.
func (w *World) Results(out string) map[[2]int]Result {
	w.t.Helper()
	results := map[[2]int]Result{}
	for line := range strings.Lines(w.Read(out + "/results.jsonl")) {
		var r Result
		err := json.Unmarshal([]byte(line), &r)
		key := [2]int{r.Line, r.Repeat}
		if _, twice := results[key]; err != nil || twice {
			w.t.Fatalf("a damaged or second result (%v): %.300s", err, line)
		}
		results[key] = r
	}
	return results
}
