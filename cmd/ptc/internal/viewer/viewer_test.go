package viewer_test

import (
	"bufio"
	"fmt"
	"html"
	"io"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

// A server is a ptc viewer in a child process.
type server struct {
	t       testing.TB
	address *url.URL // as it was printed
}

// serve starts the viewer. At the end of the test, an interrupt must end it cleanly.
func serve(t testing.TB, app *agenttest.App, args ...string) *server {
	t.Helper()
	cmd := app.Command(append([]string{"viewer", "--port", "0", "--no-open"}, args...)...)
	cmd.Stderr, cmd.Cancel = os.Stderr, func() error { return cmd.Process.Signal(syscall.SIGINT) }
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() {
		_ = cmd.Wait()
		if !cmd.ProcessState.Success() {
			t.Errorf("the viewer ended with %v", cmd.ProcessState)
		}
	})
	line, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	address, err := url.Parse(strings.TrimSpace(line))
	must(t, err)
	return &server{t, address}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// do sends a request for a path and query, just as they are. With a form it is a POST.
func (s *server) do(target string, form url.Values, headers ...string) (status int, body string) {
	s.t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	r, err := http.NewRequestWithContext(s.t.Context(), method, "http://"+s.address.Host+target, strings.NewReader(form.Encode()))
	must(s.t, err)
	r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for header := range slices.Chunk(headers, 2) {
		r.Header.Set(header[0], header[1])
	}
	r.Host = r.Header.Get("Host")
	response, err := http.DefaultClient.Do(r)
	must(s.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(s.t, err)
	return response.StatusCode, string(text)
}

// at returns a path with the token and a query.
func (s *server) at(path, query string) string { return path + "?" + s.address.RawQuery + "&" + query }

func (s *server) get(target string) string {
	s.t.Helper()
	status, body := s.do(target, nil)
	if status != http.StatusOK {
		s.t.Fatalf("%s: status %d\n%s", target, status, mainOf(body))
	}
	return body
}

// runs returns the address of each run that the list shows for a query.
func (s *server) runs(query string) (targets []string) {
	s.t.Helper()
	for _, match := range regexp.MustCompile(`class="run" href="(.*?)"`).FindAllStringSubmatch(s.get(s.at("/", query)), -1) {
		targets = append(targets, html.UnescapeString(match[1]))
	}
	return targets
}

func mainOf(page string) string {
	_, page, _ = strings.Cut(page, "<main>")
	page, _, _ = strings.Cut(page, "</main>")
	return page
}

func contains(t testing.TB, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

// threeRuns returns an application with the debug records of a success, a failure and, newest, a run that was killed.
func threeRuns(t *testing.T) *agenttest.App {
	asked := make(chan struct{})
	app := agenttest.New(t, modeltest.Reply{Program: `(return "first secret")`}, modeltest.Reply{Program: `(fail "second secret")`}, modeltest.Reply{Hang: asked})
	app.Run(0, "run", "--debug")
	app.Run(5, "run", "--debug")
	app.Kill(asked)
	return app
}

func TestRefusals(t *testing.T) {
	t.Parallel()
	app := threeRuns(t)
	s := serve(t, app)
	if s.address.Hostname() != "127.0.0.1" || s.address.RawQuery == serve(t, app).address.RawQuery {
		t.Errorf("%s is not on loopback, or its token is not its own", s.address)
	}
	port, form := s.address.Port(), url.Values{"source": {"1"}}
	for target, form := range map[string]url.Values{s.at("/", ""): nil, s.runs("")[0]: nil, s.at("/repl", ""): form, s.at("/repl/reset", ""): form} {
		want := func(want int, target string, headers ...string) {
			t.Helper()
			if got, body := s.do(target, form, headers...); got != want || got != http.StatusOK && strings.Contains(body, "cmd-") {
				t.Errorf("%s %q: status %d, want %d\n%.200s", target, headers, got, want, body)
			}
		}
		want(200, target, "Origin", "http://"+s.address.Host)
		want(200, target, "Host", "localhost:9000", "Origin", "http://localhost:9000") // through a tunnel
		for _, host := range []string{"other.example:" + port, "127.0.0.1.other.example", "localhost.other.example:" + port} {
			want(403, target, "Host", host)
		}
		for _, origin := range []string{"http://other.example", "null", "http://127.0.0.1:1", "https://" + s.address.Host} {
			want(403, target, "Origin", origin)
		}
		for _, token := range []string{"", "token=", s.address.RawQuery + "A", s.address.RawQuery[:len(s.address.RawQuery)-1]} {
			want(403, strings.Replace(target, s.address.RawQuery, token, 1))
		}
	}

	// Only the traces in the folder are served.
	run, _ := url.Parse(s.runs("")[0])
	file, id := run.Query().Get("file"), run.Query().Get("id")
	app.Write("outside.jsonl", app.Read(".ptc/"+file))
	for _, name := range []string{"../outside.jsonl", app.Path("outside.jsonl"), id + ".inspection.jsonl", "absent.jsonl", ".gitignore", ""} {
		if status, _ := s.do(s.at("/run", url.Values{"file": {name}, "id": {id}}.Encode()), nil); status != http.StatusNotFound {
			t.Errorf("%q: status %d", name, status)
		}
	}
}

func TestListAndPages(t *testing.T) {
	t.Parallel()
	app := threeRuns(t)
	app.Write(".ptc/<b>.jsonl", "not a trace\n")
	before := app.Snapshot(".ptc")
	s := serve(t, app)
	all := s.runs("")
	for query, want := range map[string][]string{
		"status=unfinished": all[:1], "status=error": all[1:2], "status=ok&within=1h": all[2:], "within=1ns": nil,
		"q=shop": all, "q=sho": all, "q=app/run": all, "q=shed": nil, "q=environment%3Dtest+EXPLICIT_failure": all[1:2], "from=2": all[2:], "from=-1": all, "from=9": nil,
	} {
		if got := s.runs(query); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", query, got, want)
		}
	}
	contains(t, s.get(s.at("/", "q=%22%3E%3Cb%3E")), "1 file could not be read", "&lt;b&gt;.jsonl:1", `value="&#34;&gt;&lt;b&gt;"`)
	for _, target := range all {
		run, _ := url.Parse(target)
		if mainOf(s.get(target)) != mainOf(app.Run(0, "report", run.Query().Get("id"), "--out", "-")) {
			t.Errorf("%s is not the page of ptc report", target)
		}
	}
	contains(t, s.get(all[1]), "second secret")
	if app.Snapshot(".ptc") != before {
		t.Error("the folder has changed")
	}
	app.Run(0, "run", "--debug")
	if n := len(s.runs("")); n != 4 {
		t.Errorf("%d runs after one more", n)
	}
}

func TestRunThatDidNotStart(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t)
	app.Write("app.clj", "(ns app")
	app.Run(3, "run", "--debug")
	s := serve(t, app)
	contains(t, s.get(s.at("/", "status=error")), "Did not start", "syntax_invalid", "/ptc.json")
	contains(t, s.get(s.runs("")[0]), "app.clj:1:1")
	contains(t, s.eval(`(map (juxt :status :terminal_reason) (:items (analysis/runs {})))`), `["error", "syntax_invalid"]`)
}

func TestPinnedInspectionFile(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(return "the secret")`})
	app.Write("traces/.keep", "")
	for _, name := range []string{"a", "b"} {
		app.Run(0, "run", "--trace-dir", "traces", "--inspect", name+".inspection.jsonl")
	}
	s := serve(t, app, "--trace-dir", "traces", "--inspection-file", "a.inspection.jsonl")
	app.Write("old.inspection.jsonl", strings.ReplaceAll(app.Read("a.inspection.jsonl"), `"schema_version":5`, `"schema_version":4`))
	app.Write("a.inspection.jsonl", "swapped")
	runs := s.runs("")
	contains(t, s.get(runs[1]), "the secret")
	if strings.Contains(s.get(runs[0]), "the secret") {
		t.Error("a file that was not named is shown")
	}

	app.Write("empty/.keep", "")
	for _, c := range []struct {
		status     int
		args, says string
	}{
		{1, "", "record a run first"},
		{1, "--trace-dir absent", "absent"},
		{1, "--trace-dir traces --inspection-file old.inspection.jsonl", "is 4, and only 5"},
		{1, "--trace-dir empty --inspection-file b.inspection.jsonl", "has no trace in empty"},
		{2, "--trace-dir traces --port 65536", "0 to 65535"},
		{2, "--trace-dir traces --port " + s.address.Port(), "--port 0"},
		{2, "ptc.json", "not a project file"},
	} {
		contains(t, app.Run(c.status, strings.Fields("viewer --no-open "+c.args)...), c.says)
	}
}

func TestProjectSettings(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(return "the secret")`})
	for _, granted := range []bool{false, true} {
		app.Write("project.json", fmt.Sprintf(`{"kind": "ptc-project", "version": 1, "application": {"path": "ptc.json"}, "host": {"path": "host.json"},
			"artifacts": {"root": "out", "trace": true, "inspection": true}, "viewer": {"repl": %t, "private": %[1]t}}`, granted))
		run := app.Command("version")
		run.Args = append(run.Args[:1], "run", "project.json")
		must(t, run.Run())
		s := serve(t, app, "project.json")
		status, _ := s.do(s.at("/repl", ""), nil)
		if named := strings.Contains(s.get(s.at("/", "")), "shop ("); named != granted {
			t.Errorf("granted %t: the list names the manifest %t", granted, named)
		}
		if shown := strings.Contains(s.get(s.runs("")[0]), "the secret"); shown != granted || (status == http.StatusOK) != granted {
			t.Errorf("granted %t: payloads shown %t, the REPL's status %d", granted, shown, status)
		}
	}
}

func TestOpensABrowser(t *testing.T) {
	app := agenttest.New(t, modeltest.Reply{Program: `(return 1)`})
	app.Run(0, "run", "--debug")
	for _, opener := range []string{"bin/xdg-open", "bin/open"} {
		app.Write(opener, "#!/bin/sh\necho \"$1\" >>opened\n")
		must(t, os.Chmod(app.Path(opener), 0o700))
	}
	app.Write("opened", "")
	t.Setenv("PATH", app.Path("bin"))
	await := func(want string) {
		wait.Until(t, "it opens "+want, func() bool { return strings.HasSuffix(app.Read("opened"), want) })
	}
	await(app.Run(0, "report", "last", "--open"))
	app.Write("opened", "")
	cmd := app.Command("viewer", "--port", "0")
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() })
	address, err := bufio.NewReader(out).ReadString('\n')
	must(t, err)
	await(".html\n")

	// The opener's command line names a page, and only that has the token.
	address, doorway := strings.TrimSpace(address), strings.TrimSpace(app.Read("opened"))
	page, err := os.ReadFile(doorway)
	must(t, err)
	contains(t, string(page), "url="+address+`"`)
	if info, err := os.Stat(doorway); err != nil || info.Mode() != 0o600 {
		t.Errorf("the page is not owner-only: %v, %v", info, err)
	}
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	must(t, err)
	reply, err := http.DefaultClient.Do(request)
	must(t, err)
	must(t, reply.Body.Close())
	if _, err := os.Stat(doorway); err == nil {
		t.Error("the page outlived the first visit")
	}
}

// manyRuns returns an application whose folder "traces" has n copies of the trace of a nine-turn run, each under its own id.
func manyRuns(t testing.TB, n int) *agenttest.App {
	app := agenttest.NineTurns(t)
	app.Write("one/.keep", "")
	app.Run(5, "run", "--trace-dir", "one")
	trace, id := app.Read("one/*.jsonl"), strings.TrimSuffix(strings.TrimPrefix(app.Only("one/*.jsonl"), "one/"), ".jsonl")
	for i := range n {
		copied := fmt.Sprintf("cmd-%026d", i)
		app.Write("traces/"+copied+".jsonl", strings.ReplaceAll(trace, id, copied))
	}
	return app
}

func TestPagesHoldEachRunOnce(t *testing.T) {
	t.Parallel()
	s := serve(t, manyRuns(t, 230), "--trace-dir", "traces")
	older := regexp.MustCompile(`href="([^"]*)">Older`).FindStringSubmatch(s.get(s.at("/", "status=error")))
	_, query, _ := strings.Cut(html.UnescapeString(older[1]), "?")
	runs := slices.Concat(s.runs("status=error"), s.runs(query))
	slices.Sort(runs)
	if len(runs) != 230 || len(slices.Compact(runs)) != 230 || !strings.Contains(query, "status=error") {
		t.Errorf("%d runs, and the second page is %s", len(runs), query)
	}
}

// BenchmarkList asks the viewer for its list of 1,000 nine-turn runs, which it reads from disk each time.
func BenchmarkList(b *testing.B) {
	s := serve(b, manyRuns(b, 1000), "--trace-dir", "traces")
	for b.Loop() {
		contains(b, s.get(s.at("/", "")), "1,000 runs")
	}
}
