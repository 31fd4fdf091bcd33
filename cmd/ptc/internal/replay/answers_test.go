package replay

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// What export, serve and call do with a record's answers.

func TestExportedFolderRunsAlone(t *testing.T) {
	w := newWorld(t, twoTurns(`[(tool/ticket {}) (tool/ticket {}) (tool/order {:sku "Z"}) (tool/warehouse.lookup {:sku "Z"}) (tool/cap-list {})]`))
	w.workflow(`[(agent.core/run-value "Go." {}) (:value (run-program "*1"))]`, `"protocol_errors": 600`)
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	says(t, want, `{"n":1}`, `{"n":2}`, "indeterminate", "there is no Z", "Takes the next ticket")
	w.unplug()
	says(t, w.ptc(0, "replay export r.inspection.jsonl --out-dir offline/"), "written to offline: 6")
	if got := w.ptc(0, "run ptc.json --host-config offline/ptc-host.json"); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
	says(t, w.ptc(7, "replay export r.inspection.jsonl --out-dir offline"), "destination_exists")

	w.workflow(`(:value (run-program "[(tool/order {:sku \"A-1\"}) (tool/order {})]"))`, "")
	says(t, w.ptc(0, "run ptc.json --host-config offline/ptc-host.json"), "no fixture has request_hash sha256:", "not_found", "invalid_arguments")
}

func TestExportKeepsTheOrderOfIdenticalCalls(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`[(pmap (fn [_] (ask "next")) (range 16)) (:value (run-program "(pmap (fn [_] (tool/ticket {})) (range 16))"))]`, "")
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	w.ptc(0, "replay export r.inspection.jsonl --out-dir offline")
	if got := w.ptc(0, "run ptc.json --host-config offline/ptc-host.json"); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestExportedToolsKeepTheirPlaceAcrossAPause(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(:value (run-program "[(tool/ticket {}) (tool/ticket {})]"))`, "")
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	w.ptc(0, "replay export r.inspection.jsonl --out-dir offline")
	w.ptc(75, "run ptc.json --host-config offline/ptc-host.json --journal j --ask-before-writes")
	w.ptc(75, "resume j --approve")
	if got := w.ptc(0, "resume j --approve"); got != want {
		t.Errorf("got  %swant %s", got, want)
	}
}

func TestExportKeepsTimeAndChance(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`[(ask (str (Instant/now) (random-uuid))) (:value (run-program "[(rand) (System/currentTimeMillis)]")) (str (Instant/now))]`, "")
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	says(t, w.ptc(0, "replay export r.inspection.jsonl --out f.jsonl"), "warning: a call that depends on the clock")
	if got := w.ptc(0, "replay export r.inspection.jsonl --out-dir offline"); strings.Contains(got, "warning") {
		t.Error(got)
	}
	for _, flags := range []string{"", " --journal j"} {
		if got := w.ptc(0, "run ptc.json --host-config offline/ptc-host.json"+flags); got != want {
			t.Errorf("got  %swant %s", got, want)
		}
	}

	// The clock goes on after its last reading, however many the record had.
	w.workflow(`(let [end (+ 20 (System/currentTimeMillis))] (dotimes [_ 3000] (Instant/now)) (while (< (System/currentTimeMillis) end)) (ask "x"))`, "")
	w.ptc(0, live+"--inspect many.inspection.jsonl")
	says(t, w.ptc(0, "replay export many.inspection.jsonl --out-dir many"), "up to 2048 readings")
	says(t, w.ptc(0, "run ptc.json --host-config many/ptc-host.json"), "reply 2")
}

func TestExportedFile(t *testing.T) {
	w := newWorld(t, failing)
	w.workflow(`[(ask "a") (ask "refuse") (ask "b") (ask "a")]`, "")
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	says(t, w.ptc(0, "replay export r.inspection.jsonl --out f.jsonl"), "left out", "1", "written to f.jsonl: 3")
	w.write("replay.json", strings.Replace(w.read("ptc-host.json"), `"model": {"source": "llm",`,
		`"model": {"source": "llm_replay", "installation_revision": "r2", "fixtures": "f.jsonl"}, "unused": {"source": "llm",`, 1))
	if got := w.ptc(0, "run ptc.json --host-config replay.json"); got != want || len(w.asked()) != 4 {
		t.Errorf("got  %swant %s", got, want)
	}
	says(t, w.ptc(7, "replay export r.inspection.jsonl --out f.jsonl"), "destination_exists")
	says(t, w.ptc(2, "replay export r.inspection.jsonl"), "--out FILE or")

	whole := w.read("r.inspection.jsonl")
	w.write("cut.inspection.jsonl", whole[:strings.Index(whole, "reply 3")])
	says(t, w.ptc(0, "replay export cut.inspection.jsonl --out cut.jsonl"), "warning: the record ends before", "cut.jsonl: 1")
	w.write("old.inspection.jsonl", strings.Replace(whole, `"run-origin"`, `"unknown"`, 1))
	says(t, w.ptc(0, "replay export old.inspection.jsonl --out old.jsonl"), "warning", "PtcRunner", "old.jsonl: 3")
	says(t, w.ptc(1, "replay export old.inspection.jsonl --out-dir old"), "record_version_differs")

	w.workflow(`(mapv #(llm/request {:model % :messages [{:role :user :content "x"}]}) ["model" "small"])`, "")
	w.ptc(0, live+"--inspect two.inspection.jsonl")
	says(t, w.ptc(1, "replay export two.inspection.jsonl --out two.jsonl"), "export_refused", "--out-dir")
	w.workflow(`1`, "")
	w.ptc(0, live+"--inspect none.inspection.jsonl")
	says(t, w.ptc(1, "replay export none.inspection.jsonl --out none.jsonl"), "no model gave a reply")
	for _, name := range []string{"old", "two.jsonl", "none.jsonl"} {
		if _, err := os.Stat(filepath.Join(w.dir, name)); err == nil {
			t.Errorf("a refusal left %s", name)
		}
	}
}

// serve starts ptc replay serve, and returns its address and the rest of its output.
func (w *world) serve(run string) (string, *bufio.Reader) {
	w.t.Helper()
	cmd := w.command("replay", "serve", run, "--port", "0")
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	out, err := cmd.StdoutPipe()
	w.must(err)
	w.must(cmd.Start())
	w.t.Cleanup(func() {
		_ = cmd.Wait()
		if cmd.ProcessState.ExitCode() != 0 {
			w.t.Errorf("the server ended with %v", cmd.ProcessState)
		}
	})
	lines := bufio.NewReader(out)
	address, err := lines.ReadString('\n')
	w.must(err)
	return strings.TrimSuffix(address, "/v1\n"), lines
}

// fetch returns the status line and the body. Headers come as names and values in turn.
func (w *world) fetch(method, url, body string, headers ...string) string {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), method, url, strings.NewReader(body))
	w.must(err)
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	response, err := http.DefaultClient.Do(request)
	w.must(err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	w.must(err)
	return response.Status + " " + string(text)
}

func TestServe(t *testing.T) {
	w := newWorld(t, modeltest.InTurn(modeltest.Program(`(stock/units "é\"")`), modeltest.Program(`(return 7)`)))
	want := w.ptc(0, live+"--inspect r.inspection.jsonl")
	address, _ := w.serve("r.inspection.jsonl")

	// Our own client cannot tell it from the model.
	w.write("served.json", strings.ReplaceAll(w.read("ptc-host.json"), w.model.URL, address+"/v1"))
	if got := w.ptc(0, "run ptc.json --host-config served.json --inspect again.inspection.jsonl"); got != want || len(w.asked()) != 2 {
		t.Errorf("got %s", got)
	}
	w.ptc(0, "replay export r.inspection.jsonl --out first.jsonl")
	w.ptc(0, "replay export again.inspection.jsonl --out second.jsonl")
	if w.read("first.jsonl") != w.read("second.jsonl") {
		t.Errorf("the replies were\n%sand became\n%s", w.read("first.jsonl"), w.read("second.jsonl"))
	}

	const chat = "/v1/chat/completions"
	for _, c := range []struct {
		method, path, body string
		headers, want      []string
	}{
		{"GET", "/health", "", nil, []string{"200", "ok"}},
		{"POST", chat, "{}", nil, []string{"410", "/replay/reset"}},
		{"POST", "/replay/seek/1", "", nil, []string{"200", `"position":1,"total":2`}},
		{"POST", "/replay/seek/3", "", nil, []string{"400", "from 0 to 2"}},
		{"POST", chat, "not JSON", nil, []string{"400"}},
		{"POST", chat, "{}", []string{"Origin", "null"}, []string{"403"}},
		{"POST", chat, "{}", []string{"Host", "site.invalid:80"}, []string{"403"}},
		{"GET", "/replay/status", "", nil, []string{`"position":1`}},
		{"POST", chat, `{"model":"m","stream":true}`, nil, []string{"200", "data: {", `(return 7)`, `"index":0`, "\n\ndata: {", `"tool_calls"`, `"total_tokens":15`, "\n\ndata: [DONE]\n\n"}},
		{"POST", "/replay/reset", "", nil, []string{`"position":0`}},
		{"POST", chat, `{"model":"m"}`, nil, []string{"200", "stock/units", `"model":"m"`}},
	} {
		says(t, w.fetch(c.method, address+c.path, c.body, c.headers...), c.want...)
	}
	_, port, _ := strings.Cut(address, "1:")
	says(t, w.ptc(2, "replay serve r.inspection.jsonl --port "+port), "--port 0")
}

func TestServeGuardsAPrivateRun(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(ask "x")`, "")
	w.write("in.json", "{}")
	w.ptc(0, live+"--debug --private-input in.json --private-output result.json")
	address, out := w.serve("last")
	line, err := out.ReadString('\n')
	w.must(err)
	says(t, w.fetch("POST", address+"/v1/chat/completions", "{}", "Authorization", "Bearer x"), "401")
	says(t, w.fetch("POST", address+"/v1/chat/completions", "{}", "Authorization", strings.Replace(strings.TrimSpace(line), "key:", "Bearer", 1)), "200", "reply 1")
}

func TestSeekLeavesOtherServersAlone(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet || r.URL.Path != "/replay/status" {
			t.Errorf("got %s %s", r.Method, r.URL)
		}
		http.Redirect(w, r, "/elsewhere", http.StatusTemporaryRedirect)
	}))
	defer other.Close()
	if _, err := Port(decoded[int]([]byte(strings.TrimPrefix(other.URL, "http://127.0.0.1:")))).Seek(t.Context(), 0); err == nil {
		t.Error("it passed for a replay server")
	}
}

func TestCall(t *testing.T) {
	w := newWorld(t, func(out http.ResponseWriter, r modeltest.Request) {
		r.N = min(r.N, 2) // from the third on, the replies are the same
		failing(out, r)
	})
	w.workflow(`[(ask "first") (ask "second") (ask "The \"user\" says: aaa")]`, "")
	w.ptc(0, live+"--debug")
	sent := func(n int, parts ...string) {
		t.Helper()
		says(t, w.asked()[len(w.asked())-1], parts...)
		if len(w.asked()) != n {
			t.Fatalf("%d requests were sent, and not %d", len(w.asked()), n)
		}
	}
	says(t, w.ptc(0, "replay call last --prompt 1 --dry-run --append", "Twice."), `{"messages":[{"content":"first","role":"user"}],"system":"Be brief.\n\nTwice."}`)
	says(t, w.ptc(0, "replay call --replace", `"user"`, "-x", "last", "--prompt=-1", "--dry-run"), `"The -x says: aaa","role":"user"`)
	says(t, w.ptc(0, "replay call last --prompt 1 --dry-run --replace", " brief", ""), `"system":"Be."`)
	for line, want := range map[string]string{
		"--prompt 3 --replace aa b": "more than once", "--prompt 3 --replace e b": "more than once", "--prompt 1 --replace role b": "is not in",
		"--prompt 1 --replace first": "OLD NEW", "--prompt 1 --replace first --dry-run": "OLD NEW", "--prompt 1 --times 6": "from 1 to 5", "--prompt 1.5": "integer", "": "--prompt N is required",
	} {
		says(t, w.ptc(2, "replay call last "+line), want)
	}
	says(t, w.ptc(1, "replay call last --prompt 0")+w.ptc(1, "replay call last --prompt 4"), "no prompt 0", "no prompt 4", "1 to 3")
	sent(3)

	says(t, w.ptc(0, "replay call last --prompt 3 --times 2"), `"as_recorded":true,"attempt":1`, "reply 3", `"attempt":2`)
	sent(5)
	if w.asked()[4] != w.asked()[2] {
		t.Errorf("the run sent %s, and the command %s", w.asked()[2], w.asked()[4])
	}
	says(t, w.ptc(0, "replay call last --prompt 2 --model small --replace second 2nd"), `"as_recorded":false`)
	sent(6, `"small"`, "2nd")
	says(t, w.ptc(4, "replay call last --prompt 1 --times 5 --append refuse"), "HTTP 400")
	sent(7)
	w.must(os.Rename(w.dir+"/ptc-host.json", w.dir+"/moved.json"))
	w.unplug()
	says(t, w.ptc(3, "replay call last --prompt 1")+w.ptc(4, "replay call last --prompt 1 --host-config moved.json"), "host_unavailable", "credential_unavailable")
}
