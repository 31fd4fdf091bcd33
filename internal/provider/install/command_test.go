package install

import (
	"bufio"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

// These tests go through the built command.

// application saves a host document, and a manifest whose agent may use the
// model "m" and, in its mission, the tools of "t" that allow lists.
func application(t *testing.T, host, allow, limits string) (dir string) {
	return filepath.Dir(save(t, "host.json", host, "-.env", "PTC_KEY="+secret, "ptc.json", `{"version":1,
		"workflow":{"components":[{"library":"agent.main"}],"entry":"agent.main/run"},"input":{"value":{"task":"Go.","agent":{}}},
		"missions":{"default":{"providers":["t"]}},"limits":{`+limits+`},
		"providers":{"workflow":[{"name":"m"}],"mission":[{"name":"t","config":{"allow":[`+allow+`]}}]}}`))
}

func command(t *testing.T, dir string, flags ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), testbin.Path(t), append([]string{"run", "ptc.json", "--host-config", "host.json"}, flags...)...)
	cmd.Dir = dir
	return cmd
}

// installed returns the installation of a loopback model.
func installed(m *modeltest.Server) string {
	return strings.Replace(model, "openai:m", "openai-compat:"+m.URL, 1) + "}"
}

// lastSent returns the credential and the body of the model's last request.
func lastSent(m *modeltest.Server) string {
	requests := m.Requests()
	last := requests[len(requests)-1]
	return last.Header.Get("Authorization") + " " + last.Body
}

// program returns a completion that asks for source to be run.

func TestCredentialReachesOnlyItsServers(t *testing.T) {
	m := modeltest.Start(t, modeltest.InTurn(modeltest.Reply{Text: "No call."}.Serve,
		modeltest.Program(`(tool/t.big {:text "2"})`), modeltest.Program(`(return (get-in *1 [:value "text"]))`)))
	host := hosting(`"m":` + installed(m) + `,"t":` + child(mcptest.Modern) + "}")
	dir := application(t, strings.Replace(host, `"literal":"`+secret, `"env":"PTC_KEY`, 1), `"t.big"`, "")
	if out, _ := command(t, dir).CombinedOutput(); !strings.Contains(string(out), "credential_unavailable") {
		t.Errorf("with no --env-file: %s", out)
	}
	out, err := command(t, dir, "--env-file=-.env", "--trace-dir", "out", "--inspect", "a.inspection.jsonl", "--envelope", "e.json").CombinedOutput()
	if err != nil || string(out) != `["xx"]`+"\n" {
		t.Fatalf("%v: %s", err, out)
	}
	if sent := lastSent(m); !strings.HasPrefix(sent, "Bearer "+secret) || !strings.Contains(sent, "(tool/t.big") || strings.Contains(sent, "t.env") {
		t.Errorf("the model was sent %s", sent)
	}
	written := 0
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		if err != nil || e.IsDir() || name == "-.env" || name == "host.json" || name == "ptc.json" {
			return err
		}
		text, err := os.ReadFile(filepath.Join(dir, name))
		upstream := strings.Contains(string(text), `"big"`) && !strings.Contains(name, "inspection")
		written++
		if upstream || strings.Contains(string(text), "canary") || strings.Contains(string(text), "127.0.0.1") || !strings.Contains(string(text), "t.big") {
			t.Errorf("%s has a secret, an endpoint or the wrong name for a tool: %s", name, text)
		}
		return err
	})
	if err != nil || written != 3 {
		t.Errorf("%d files were written: %v", written, err)
	}
}

func TestNothingRunsFromAStreamCutShort(t *testing.T) {
	// Some servers give the arguments as an object, and not as its text.
	const calls = `[{"id":"c","function":{"name":"run_ptc_lisp","arguments":{"program":"(return 1)"}}}]`
	event := strings.Replace(modeltest.Reply{ToolCalls: []byte(calls)}.Completion(0), "message", "delta", 1)
	m := modeltest.Start(t, modeltest.Raw(http.StatusOK, "data: "+event+"\n\n"))
	dir := application(t, hosting(`"m":`+installed(m)+`,"t":`+child(mcptest.Modern)+"}"), `"t.big"`, "")
	out, _ := command(t, dir, "--envelope", "e.json").CombinedOutput()
	envelope, _ := os.ReadFile(filepath.Join(dir, "e.json"))
	if !strings.Contains(string(out), "workflow_failed") || !strings.Contains(string(envelope), `"subordinate_evaluations":0`) {
		t.Errorf("%s\n%s", out, envelope)
	}
}

func TestEndOfARunEndsRequestsAndGrandchildren(t *testing.T) {
	for code, limits := range map[string]string{"run_canceled": "", "run_timeout": `"run_duration_ms":6000`} {
		t.Run(code, func(t *testing.T) {
			t.Parallel()
			stalled := make(chan struct{})
			m := modeltest.Start(t, modeltest.InTurn(
				modeltest.Program(`(str "pids " (get-in (tool/t.spawn {}) [:value "text" 0]) " end")`), modeltest.Reply{Hang: stalled}.Serve, modeltest.Hang))
			installation := strings.NewReplacer(`"big"`, `"spawn"`, "t.big", "t.spawn").Replace(child(mcptest.Modern))
			cmd := command(t, application(t, hosting(`"m":`+installed(m)+`,"t":`+installation+"}"), `"t.spawn"`, limits))
			var out strings.Builder
			cmd.Stdout, cmd.Stderr = &out, &out
			if cmd.Start() != nil {
				t.Fatal("ptc did not start")
			}
			go func() {
				select {
				case <-stalled:
					if limits == "" {
						_ = cmd.Process.Signal(os.Interrupt)
					}
				case <-t.Context().Done():
				}
			}()
			_ = cmd.Wait() // its output says how it ended
			sent := lastSent(m)
			pids, _, _ := strings.Cut(sent[strings.LastIndex(sent, "pids ")+len("pids "):], " end")
			if !strings.Contains(out.String(), code) {
				t.Errorf("got %s", &out)
			}
			mcptest.WaitGone(t, pids)
		})
	}
}

func TestAuthorizeFlag(t *testing.T) {
	g := &mcptest.Guarded{ClientSecret: secret}
	g.Start(t)
	m := modeltest.Start(t, modeltest.Program(`(return (tool/t.big {:text "1"}))`))
	cmd := command(t, application(t, hosting(`"m":`+installed(m)+`,"t":`+guarded(g)), `"t.big"`, ""), "--authorize-mcp", "t")
	var out strings.Builder
	cmd.Stdout = &out
	stderr, err := cmd.StderrPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		t.Fatal(err)
	}
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		t.Log(lines.Text())
		if strings.HasPrefix(lines.Text(), g.Issuer) {
			mcptest.Browse(t, lines.Text())
		}
	}
	if err := cmd.Wait(); err != nil || !strings.Contains(out.String(), `{"text":["x"]}`) {
		t.Errorf("%v: %s", err, &out)
	}
}
