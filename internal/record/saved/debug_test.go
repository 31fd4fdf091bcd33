package saved_test

import (
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

type reply = modeltest.Reply

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func lacks(t *testing.T, text string, unwanted ...string) {
	t.Helper()
	for _, part := range unwanted {
		if strings.Contains(text, part) {
			before, after, _ := strings.Cut(text, part)
			t.Errorf("%q is after %q, and before %.200q", part, before[max(len(before)-200, 0):], after)
		}
	}
}

func inspect[T any](t *testing.T, app *agenttest.App, args ...string) (answer T) {
	t.Helper()
	if err := json.Unmarshal([]byte(app.Run(0, append([]string{"inspect", "last"}, args...)...)), &answer); err != nil {
		t.Fatal(err)
	}
	return answer
}

func outline(j saved.Journal) string {
	var steps []string
	for _, l := range j.Records {
		steps = append(steps, string(l.Type)+":"+l.Status)
	}
	return strings.Join(steps, " ")
}

func last(t testing.TB, app *agenttest.App) *saved.Run {
	t.Helper()
	run, err := saved.Open("last", app.Path(".ptc"))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func TestKilledRun(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	app := agenttest.New(t, reply{Program: `(tool/echo {:n 1})`}, reply{Program: `(println "so far") (+ 40 2)`}, reply{Hang: asked})
	app.Kill(asked)

	const want = "workflow:unfinished model:ok program:continued tool:ok model:ok program:continued model:unfinished"
	if j := inspect[saved.Journal](t, app, "journal"); outline(j) != want || j.Status != saved.Unfinished || j.Failure != nil {
		t.Errorf("got %s, %+v", outline(j), j)
	}
	if w := inspect[saved.Window](t, app, "output"); *w.Text != "so far\n42" || *w.Entry != 2 {
		t.Errorf("got %+v", w)
	}
	if w := inspect[saved.Window](t, app, "prompt"); w.Prompt != 3 || w.PromptStatus != saved.Unfinished || w.Entry != nil {
		t.Errorf("got %+v", w)
	}
	contains(t, app.Run(1, "inspect", "last", "prompt", "--field", "reply"), "prompt 3 has no reply", "unfinished")
	contains(t, app.Run(1, "transcript", last(t, app).RunID, "--traces", ".ptc", "--inspection", ".ptc", "--private-unattended", "--private-output", "x.json"),
		"transcript/incomplete_evidence")

	// A kill can come at any byte of a trace's line, and then no record has followed.
	name := ".ptc/" + last(t, app).RunID + ".jsonl"
	if err := os.Remove(app.Path(app.Only(".ptc/*.inspection.jsonl"))); err != nil {
		t.Fatal(err)
	}
	events, steps := app.Read(name), 0
	for size := strings.IndexByte(events, '\n'); size <= len(events); size += 37 {
		app.Write(name, events[:size])
		run := last(t, app)
		if len(run.Steps) < steps || run.Status != saved.Unfinished {
			t.Fatalf("cut at %d: %d steps after %d, and the status %s", size, len(run.Steps), steps, run.Status)
		}
		steps = len(run.Steps)
	}
}

func TestPayloadsStayPrivate(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t,
		reply{Text: "mark-reply", Program: `(println "mark-print") (tool/echo {:k (str "mark-" "argument")}) ; mark-program`},
		reply{Program: `(get (:value (tool/orders.get {:id 1041})) "customer")`},
		reply{Program: `(fail {:kind (str "mark-" "kind") :detail (str "mark-" "fail")})`})
	app.Write("input.json", `{"task": "mark-input"}`)
	app.Write("shop.clj", `(ns shop "mark-prompt" {:visibility :prompt}) (defn total "Cents." [n] n)`)
	markers := []string{"mark-input", "mark-prompt", "mark-reply", "mark-program", "mark-argument", "Acme", "mark-print", "mark-kind", "mark-fail"}

	public := app.Run(5, "run", "--input", "input.json", "--trace-dir", "t", "--inspect", "run.inspection.jsonl", "--envelope", "e.json")
	lacks(t, public+app.Read("t/*")+app.Read("e.json"), markers...)
	contains(t, app.Read("run.inspection.jsonl"), markers...)

	shown := app.Run(5, "run", "--input", "input.json", "--debug", "--envelope", "e2.json")
	contains(t, shown, "mark-fail", "the last entry to fail was 3", "journal --text --entry 3")
	lacks(t, app.Read(".ptc/"+last(t, app).RunID+".jsonl")+app.Read("e2.json"), markers...)

	contains(t, app.Run(5, "run", "--debug", "--debug-dir", "it's here"), `see: ptc inspect 'it'\''s here/cmd-`)

	private := app.Run(5, "run", "--private-input", "input.json", "--private-output", "out.json", "--debug", "--debug-dir", "p")
	lacks(t, private+app.Read("p/*.private.jsonl"), markers...)
	contains(t, app.Read("p/*.inspection.jsonl"), markers...)
	noCredential(t, app, public+shown+private)
}

func noCredential(t *testing.T, app *agenttest.App, output string) {
	t.Helper()
	lacks(t, output, agenttest.Credential)
	err := fs.WalkDir(os.DirFS(app.Dir), ".", func(name string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() && name != "host.json" {
			lacks(t, app.Read(name), agenttest.Credential)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnEchoedCredentialIsNotRecorded(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Text: "your key is " + agenttest.Credential, Program: `(println (tool/echo {:k "` + agenttest.Credential + `"}))`}, reply{Status: 401, Text: "bad key " + agenttest.Credential})
	output := app.Run(5, "run", "--debug", "--inspect", "run.inspection.jsonl")
	noCredential(t, app, output)
	if w := inspect[saved.Window](t, app, "prompt", "--field", "error"); w.PromptStatus != saved.Failed {
		t.Errorf("got %+v", w)
	} else {
		contains(t, *w.Text, "HTTP 401", "bad key")
	}
}

func TestTerminalEscapesStayText(t *testing.T) {
	t.Parallel()
	const hostile = "\x1b[2J\x1b]0;title\a\u009b31m\u202e\x7f"
	app := agenttest.New(t, reply{Text: hostile, Program: `(println "` + hostile + `") (+ 1 "` + hostile + `")`})
	all := app.Run(5, "run", "--debug")
	for _, args := range [][]string{{"source"}, {"output"}, {"journal"}, {"journal", "--entry", "1"}, {"prompt", "--field", "reply"}} {
		args = append([]string{"inspect", "last"}, args...)
		all += app.Run(0, args...) + app.Run(0, append(args, "--text")...)
	}
	for _, format := range []string{"clojure", "jsonl"} {
		all += app.Run(0, "repl", "--profile", "private-run-analysis-v1", "--resource", "traces=.ptc", "--resource", "inspection=.ptc",
			"--private-unattended", "--session-trace-dir", "s", "--format", format, "-e", `(println (get (entry/source) "text")) (entry/output)`)
	}
	lacks(t, all, "\x1b", "\a", "\u009b", "\u202e", "\x7f")
	if w := inspect[saved.Window](t, app, "prompt", "--field", "reply"); !strings.HasPrefix(*w.Text, hostile+"\n") {
		t.Errorf("as JSON the reply should be exact, and is %q", *w.Text)
	}
}

func TestWhatAsksForARecord(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		flag, variable, project string
		want                    bool
	}{
		{"", "", "false", false}, {"", "", "true", true}, {"", "1", "false", true}, {"--debug", "0", "false", true},
		{"", "0", "true", false}, {"", "Off", "true", false}, {"", "no", "true", false}, {"", "FALSE", "true", false},
	} {
		app := agenttest.New(t, reply{Program: "(return 1)"})
		app.Write("project.json", `{"kind": "ptc-project", "version": 1, "application": {"path": "ptc.json"}, "host": {"path": "host.json"}, "debug": `+c.project+`}`)
		cmd := exec.CommandContext(t.Context(), testbin.Path(t), strings.Fields("run project.json "+c.flag)...)
		cmd.Dir, cmd.Env = app.Dir, []string{"PTC_DEBUG=" + c.variable}
		out, err := cmd.Output()
		if _, missing := os.Stat(app.Path(".ptc")); err != nil || string(out) != `{"ok":true,"value":1}`+"\n" || (missing == nil) != c.want {
			t.Errorf("%+v: got %s, %v, and %v", c, out, err, missing)
		}
	}
}

func TestTheRecordIsOwnerOnlyAndDropsNothing(t *testing.T) {
	t.Parallel()
	replies := make([]reply, 30)
	for i := range replies {
		replies[i].Program = "(System/currentTimeMillis)"
	}
	app := agenttest.New(t, replies...)
	app.Run(5, "run", "--debug", "--trace-dir", "t")
	contains(t, app.Read("t/*"), "events-dropped")
	run := last(t, app)
	if run.Dropped != nil || run.ModelCalls != len(replies) {
		t.Errorf("dropped %v, and %d model calls", run.Dropped, run.ModelCalls)
	}
	for path, want := range map[string]fs.FileMode{app.Path(".ptc"): 0o700, run.Files.Trace: 0o600, run.Files.Inspection: 0o600} {
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
			t.Errorf("%s: %v, %v", path, info, err)
		}
	}
	contains(t, app.Read(".ptc/.gitignore"), "/"+run.RunID[:4]+"*")
	for _, s := range run.Steps {
		if s.Kind == saved.KindProgram && len(s.Evaluation.Clock) != 1 ||
			s.Kind == saved.KindModel && (s.Call.Exchange.HTTPStatus != 200 || !strings.Contains(s.Call.Exchange.Request.Text, "Price the order.")) {
			t.Errorf("%s lacks what a replay needs", s.ID)
		}
	}
}

// The model counts a request's bytes as its tokens, which the public trace holds.
func TestRecordingChangesNoRequest(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(dir)`}, reply{Program: `(tool/nope {})`}, reply{Program: `(return 1)`})
	app.Run(0, "run", "--trace-dir", "t")
	app.Run(0, "run", "--debug")
	plain, err := saved.Open("last", app.Path("t"))
	if err != nil || plain.Tokens != last(t, app).Tokens || plain.Tokens.Input == 0 {
		t.Errorf("got %+v and %+v, %v", plain, last(t, app).Tokens, err)
	}
}

func TestTheRunOutlivesItsRecord(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(apply str (repeat 90000 "x"))`}, reply{Program: `(return 7)`})
	full := exec.CommandContext(t.Context(), "sh", "-c", `ulimit -f 128; exec "$0" run ptc.json --host-config host.json --debug`, testbin.Path(t))
	full.Dir = app.Dir
	out, err := full.CombinedOutput()
	contains(t, string(out), `"value":7`)
	if err != nil || bytes.Count(out, []byte("the debug record has stopped")) != 1 {
		t.Errorf("got %v: %s", err, out)
	}
	if run := last(t, app); run.Status != saved.Unfinished {
		t.Errorf("the status is %s", run.Status)
	}
	contains(t, app.Run(0, "run", "--debug", "--debug-dir", "ptc.json"), "warning: nothing is recorded", `"value":7`)

}

// Whatever keeps a run from starting, "last" is that run.
func TestRunThatDidNotStart(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return 7)`})
	app.Write("taken.json", "")
	app.Write("bad.json", `{"task": secret}`)
	app.Write("project.json", `{"kind": "ptc-project", "version": 2}`)
	for _, c := range []struct {
		status     int
		args, says string
	}{
		{7, "run --output taken.json", "destination_exists"},
		{74, "run --envelope taken.json", "publication_failed"},
		{2, "run --output a.json --envelope a.json", "conflicting_arguments"},
		{3, "run --input absent.json", "absent.json"},
		{3, "run --input bad.json", "bad.json:1:10"},
		{3, "run --private-input bad.json", "bad.json:1:10"},
		{1, "repl --manifest project.json -e 1", "project.json"},
		{1, "repl absent.clj", "absent.clj"},
	} {
		app.Run(0, "run", "--debug")
		out := app.Run(c.status, append(strings.Fields(c.args), "--debug")...)
		run, private := last(t, app), strings.Contains(c.args, "private")
		if !strings.Contains(out, "run_ref: "+run.RunID) || !run.Unstarted() || run.Status != saved.Failed || run.Private != private {
			t.Errorf("%s: the last run is %+v", c.args, run.Summary)
		}
		if private && strings.Contains(out, "secret") {
			t.Errorf("a private input is shown: %s", out)
		}
		contains(t, app.Run(0, "inspect", "last", "journal", "--text"), "did not start", c.says)
		contains(t, app.Run(1, "replay", "check", "last"), "did not start")
		if trace := app.Read(".ptc/" + filepath.Base(run.Files.Trace)); strings.Contains(trace, ".json") {
			t.Errorf("the trace has a path: %s", trace)
		}
	}

	// A kill while the providers start leaves the files empty.
	app.Write(".ptc/cmd-killed.jsonl", "")
	later := time.Now().Add(time.Second) // a file's time is coarser than a line's
	if err := os.Chtimes(app.Path(".ptc/cmd-killed.jsonl"), later, later); err != nil {
		t.Fatal(err)
	}
	contains(t, app.Run(1, "report", "last"), "cmd-killed.jsonl is empty", "the run before it is cmd-")
}

func TestRecordingREPL(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return (shop/total 2))`})
	cmd := app.Command("repl", "-m", "ptc.json", "--host-config", "host.json")
	cmd.Stdin = strings.NewReader(`(defn half [n] (quot n 0))
		:debug
		(agent.core/run-value "Price two." {})
		(half 4)
		[(get (entry/output {"entry" 2}) "text") (get (entry/output {"entry" -1}) "status") (get (entry/source) "text")]
		(mapv #(get (entry/prompt {"entry" %}) "run_prompt") [1 2])
		:debug`)
	out, err := cmd.CombinedOutput()
	contains(t, string(out), `see: (entry/journal {"entry" 3})`, `["240" "running" "\t\t(half 4)"]`, "[1 1]", "the report is")
	if err != nil {
		t.Error(err)
	}
	if n := strings.Count(string(out), "recording to .ptc/"); n != 2 {
		t.Errorf(":debug gave the paths %d times", n)
	}
	if j := inspect[saved.Journal](t, app, "journal", "--entry", "3"); j.Failure.Reason != "arithmetic_error" || j.Failure.Stack[0].Function != "half" {
		t.Errorf("got %+v", j.Failure)
	}
	contains(t, app.Run(1, "repl", "--debug", "-e", "1", "-e", "(fail :why)"), "journal --text --entry 2")
}

func TestARecordEndsAsItsCommandDoes(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return 7)`})
	unread, stdout, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer stdout.Close()
	unread.Close()
	cmd := app.Command("run", "--debug")
	cmd.Stdout = stdout
	if cmd.Run() == nil {
		t.Error("the result had nowhere to go, and the command succeeded")
	}
	if run := last(t, app); run.Status != saved.Failed || run.Reason != "result_publication_failed" || run.Result == nil {
		t.Errorf("the record says %+v", run.Summary)
	}
	contains(t, app.Read(".ptc/*.report.html"), "standard output: broken pipe", "Unpublished result")
	contains(t, app.Run(0, "replay", "check", "last"), "the same result")
}
