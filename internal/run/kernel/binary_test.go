package kernel

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

type chatMessage struct {
	Role       string `json:"role"`
	Content    string `json:"content"`
	ToolCallID string `json:"tool_call_id"`
	ToolCalls  []struct {
		ID string `json:"id"`
	} `json:"tool_calls"`
}

// A world is an application folder, a scripted model and an MCP server, both on loopback.
type world struct {
	t      *testing.T
	dir    string
	saves  atomic.Int32
	onSave func(context.Context)

	model *modeltest.Server
	mu    sync.Mutex // guards onSave
}

// requests returns the messages of each request to the model.
func (w *world) requests() (all [][]chatMessage) {
	for _, r := range w.model.Requests() {
		var request struct{ Messages []chatMessage }
		if err := json.Unmarshal([]byte(r.Body), &request); err != nil {
			w.t.Fatal(err)
		}
		all = append(all, request.Messages)
	}
	return all
}

func newWorld(t *testing.T, body, limits string, script ...modeltest.Script) *world {
	t.Helper()
	t.Parallel()
	w := &world{t: t, dir: t.TempDir(), onSave: func(context.Context) {}}
	w.model = modeltest.Start(t, modeltest.InTurn(script...))

	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	server.AddTool(&mcp.Tool{Name: "upstream_Save", Description: "Saves.", InputSchema: json.RawMessage(
		`{"type":"object","properties":{"dry-run":{"type":"boolean"}},"required":["dry-run"]}`)},
		func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			w.saves.Add(1)
			w.mu.Lock()
			onSave := w.onSave
			w.mu.Unlock()
			onSave(ctx)
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: string(r.Params.Arguments)}}}, nil
		})
	notes := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(notes.Close)

	w.write("app.clj", "(ns app) (defn run [input] "+body+")")
	w.write("ptc.json", `{"version":1,"input":{"value":{}},"limits":{`+limits+`},"missions":{"default":{"providers":["notes"]}},
		"workflow":{"entry":"app/run","components":[{"id":"app","path":"app.clj","dependencies":["agent.core","llm"]},{"library":"agent.core"}]},
		"providers":{"workflow":[{"name":"m"}],"mission":[{"name":"notes","config":{"allow":["notes.save-2"]}}]}}`)
	w.write("host.json", `{"credentials":{"key":{"literal":"x"}},"install":{
		"m":{"source":"llm","installation_revision":"r1","model":"openai-compat:`+w.model.URL+`","credential":"key"},
		"notes":{"source":"mcp","installation_revision":"r1","transport":{"type":"streamable_http","endpoint":"`+notes.URL+`"},"ceilings":{"timeout_ms":60000},
			"tools":{"upstream_Save":{"as":"notes.save-2","effect":"write","model_visible":true}}}}}`)
	return w
}

func (w *world) write(name, text string) {
	if err := os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o600); err != nil {
		w.t.Fatal(err)
	}
}

// run runs the application, and returns all that it printed and then its trace and envelope.
func (w *world) run(wantExit int, wantParts ...string) string {
	w.t.Helper()
	cmd := exec.Command(testbin.Path(w.t), "run", "ptc.json", "--host-config", "host.json", "--trace-dir", "out", "--envelope", "envelope.json")
	cmd.Dir = w.dir
	all, _ := cmd.CombinedOutput()
	traces, _ := filepath.Glob(filepath.Join(w.dir, "out", "*"))
	for _, path := range append(traces, filepath.Join(w.dir, "envelope.json")) {
		text, _ := os.ReadFile(path)
		all = append(all, text...)
	}
	if cmd.ProcessState.ExitCode() != wantExit {
		w.t.Fatalf("exit %d, want %d:\n%s", cmd.ProcessState.ExitCode(), wantExit, all)
	}
	for _, part := range wantParts {
		if !strings.Contains(string(all), part) {
			w.t.Errorf("%s is not in:\n%s", part, all)
		}
	}
	return string(all)
}

const (
	save  = `(tool/notes.save-2 {:dry-run false})`
	agent = `(agent.core/run-value "Go." {"max_turns" 9})`
)

func TestNothingRunsFromAReplyCutShort(t *testing.T) {
	whole := modeltest.Reply{Program: save}.Completion(0)
	w := newWorld(t, `(when (:retryable? (llm/request {:messages [{:role :user :content "Hi"}]})) `+agent+`)`, "", func(out http.ResponseWriter, _ modeltest.Request) {
		out.Header().Set("Content-Length", fmt.Sprint(len(whole)+1)) // all that is missing is the last byte
		_, _ = io.WriteString(out, whole)
	})
	w.run(5, `"failure_kind":"llm-provider-error"`, `"subordinate_evaluations":0`, "llm-request, with provider_error: unavailable")
	if len(w.requests()) != 2 || w.saves.Load() != 0 {
		t.Errorf("%d requests and %d saves", len(w.requests()), w.saves.Load())
	}
}

func TestEachToolResultFollowsItsCall(t *testing.T) {
	w := newWorld(t, agent, "",
		modeltest.Program(`{:tag :a}`), modeltest.Reply{Text: "prose"}.Serve,
		modeltest.Program("(let [x 1]\n  (mapp inc [x]))"), modeltest.Raw(http.StatusOK, strings.Replace(modeltest.Reply{Program: "1"}.Completion(0), `"{\"program`, `"\"program`, 1)),
		modeltest.Program(" "), modeltest.Program(`(return 1)`))
	w.run(0)
	var roles string
	last := w.requests()[len(w.requests())-1]
	for i, m := range last {
		roles += m.Role[:1]
		if m.Role != "assistant" && strings.TrimSpace(m.Content) == "" {
			t.Errorf("message %d is empty", i)
		}
		if m.Role == "tool" && (len(last[i-1].ToolCalls) != 1 || last[i-1].ToolCalls[0].ID != m.ToolCallID) {
			t.Errorf("message %d answers no call", i)
		}
	}
	if roles != "suatuatuu" {
		t.Fatalf("got the roles %s", roles)
	}
	for i, request := range w.requests() {
		if fmt.Sprint(request) != fmt.Sprint(last[:len(request)]) {
			t.Errorf("request %d is no prefix of the last, so it cannot be cached", i)
		}
	}
	for i, pattern := range map[int]string{3: `value: \{:tag :a\}`, 6: `(?s)unbound_var.*2 \|   \(mapp inc.*\^.*hint: .*map`} {
		if !regexp.MustCompile(pattern).MatchString(last[i].Content) {
			t.Errorf("the feedback lacks %s:\n%s", pattern, last[i].Content)
		}
	}
}

func TestATimeoutEndsEveryRequest(t *testing.T) {
	var open sync.RWMutex // each request holds it until it ends
	w := newWorld(t, `(pmap (fn [_] `+agent+`) (range 3))`, `"workflow_timeout_ms":1500`, func(_ http.ResponseWriter, r modeltest.Request) {
		open.RLock()
		defer open.RUnlock()
		<-r.Context().Done()
	})
	all := w.run(6, "workflow_timeout_ms is 1500")
	open.Lock()
	defer open.Unlock()
	if strings.Count(all, `-started"`) != strings.Count(all, `-stopped"`) {
		t.Errorf("the trace has an open pair:\n%s", all)
	}
}

func TestAWriteThatTimesOutIsNotResent(t *testing.T) {
	answered := make(chan struct{})
	w := newWorld(t, agent, `"evaluation_timeout_ms":2000`, modeltest.Program(save), modeltest.Program(`(return 1)`))
	w.mu.Lock()
	w.onSave = func(context.Context) { <-answered }
	w.mu.Unlock()
	defer close(answered)
	w.run(0)
	if feedback := w.requests()[1][3].Content; w.saves.Load() != 1 || !strings.Contains(feedback, "do not repeat") && !strings.Contains(feedback, "indeterminate") {
		t.Errorf("%d saves, and the feedback:\n%s", w.saves.Load(), feedback)
	}
}

func TestAToolHasOnePublicName(t *testing.T) {
	w := newWorld(t, agent, `"mission_capability_calls_per_name":1`, modeltest.Program(`(tool/notes.sav {})`), modeltest.Program(`(return [(map :name (tool/cap-list {})) `+save+save+`])`))
	all := w.run(0, `[["notes.save-2"],{"status":"ok","value":{"text":["{\"dry-run\":false}"]}},{"details":{"limit":"mission_capability_calls_per_name","limit_value":1,"name":"notes.save-2"},"kind":"limit_exceeded"`,
		`"mission/notes.save-2":1`, `"mission_name":"default","name":"notes.save-2"`)
	last := w.requests()[1]
	if prompt, feedback := last[0].Content, last[3].Content; !strings.Contains(prompt, `(tool/notes.save-2 {"dry_run" dry_run})`) ||
		!strings.Contains(feedback, "unknown_tool") || strings.Contains(all+prompt+feedback, "upstream_Save") {
		t.Errorf("the prompt:\n%s\nthe feedback:\n%s", prompt, feedback)
	}
}
