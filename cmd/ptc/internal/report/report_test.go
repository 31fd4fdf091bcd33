package report_test

import (
	"bytes"
	"fmt"
	"html"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/cmd/ptc/internal/report"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

const hostile = "</script><img src=x onerror=pwned=1>\x1b]0;title\a\x1b[2J\u202e"

// hostileReplies put markup and escapes in a reply, a program, a tool call, a print, a value, an error and a response body.
func hostileReplies() []modeltest.Reply {
	return []modeltest.Reply{
		{Text: hostile, Program: `(let [s "` + hostile + `"] (println s) (tool/echo {s s}) s)`},
		{Program: `(+ 1 "` + hostile + `")`},
		{Status: 400, Text: hostile},
	}
}

// killed returns an application whose run got SIGKILL while it waited for its third reply.
func killed(t *testing.T) *agenttest.App {
	asked := make(chan struct{})
	app := agenttest.New(t, modeltest.Reply{Program: `(tool/echo {:n 1})`}, modeltest.Reply{Program: `(+ 40 2)`}, modeltest.Reply{Hang: asked})
	app.Kill(asked)
	return app
}

func find(page, pattern string) (found []string) {
	for _, match := range regexp.MustCompile("(?s)"+pattern).FindAllStringSubmatch(page, -1) {
		found = append(found, match[1])
	}
	return found
}

// steps returns the kind and tone of each step.
func steps(page string) string {
	return strings.ReplaceAll(strings.Join(find(page, `<details class="step (.*?) ?"`), ","), " ", ":")
}

// textOf returns the text of the first match of a pattern.
func textOf(page, pattern string) string {
	return html.UnescapeString(regexp.MustCompile(`<.*?>`).ReplaceAllString(append(find(page, pattern), "")[0], ""))
}

const (
	heading = `<h1.*?>(.*?)</h1>`
	verdict = `<section class="card verdict.*?>(.*?)</section>`
	quotas  = `<table class="quotas">(.*?)</table>`
	whole   = `<main>(.*)</main>`
)

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func TestKilledRun(t *testing.T) {
	t.Parallel()
	app := killed(t)
	const want = "program,request,reply,program,tool,result,request,reply,program,result,request,reply:unfinished,result:unfinished"
	page := app.Run(0, "report", "last", "--out", "-")
	if got := steps(page); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	contains(t, textOf(page, whole), "(+ 40 2)", "Result42", "Waiting for a reply from model")
	contains(t, textOf(page, quotas), "to llm-request3 of 128")

	// A kill can come at any byte.
	name := app.Only(".ptc/*.inspection.jsonl")
	records := app.Read(name)
	for size := len(records) - 1; size > len(records)/2; size -= 487 {
		app.Write(name, records[:size])
		run, err := saved.Open("last", app.Path(".ptc"))
		if err != nil {
			t.Fatal(err)
		}
		if got := steps(string(report.Render(run))); got != want {
			t.Fatalf("cut at %d: got %s", size, got)
		}
	}
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, hostileReplies()...)
	app.Run(5, "run", "--debug")
	page := app.Read(".ptc/*.report.html") // the run's own
	for _, raw := range []string{"<img", "\x1b", "\a", "\u202e", agenttest.Credential} {
		if strings.Contains(page, raw) {
			t.Errorf("the page has %q", raw)
		}
	}
	if n := strings.Count(page, "</script>"); n != 1 {
		t.Errorf("%d scripts end", n)
	}
	contains(t, textOf(page, whole), "</script><img src=x onerror=pwned=1>")
}

func TestCauses(t *testing.T) {
	t.Parallel()
	type replies = []modeltest.Reply
	for _, c := range []struct {
		name, workflow string
		replies        replies
		status         int
		heading        string
		says           []string
	}{
		{"success", "", replies{{Program: `(oops)`}, {Program: `(return {:total 360})`}}, 0, "Succeeded", []string{`"total": 360`}},
		{"fail", "", replies{{Program: `(fail {:why "no stock"})`}}, 5, "Failed on turn 1", []string{`Given to fail{"why": "no stock"}`, `(fail {:why`}},
		{"unreadable", "", replies{{Program: `(+ 1 (* 2 3)`}}, 5, "Failed on turn 1", []string{"parse_error", "(+ 1 (* 2 3)"}},
		{"model", "", replies{{Program: `1`}, {Status: 401, Text: "bad key"}}, 5, "Failed on turn 2", []string{"authentication_failed"}},
		{"tool", "", replies{{Program: `(fail (tool/orders.get {:id 7}))`}}, 5, "Failed on turn 1", []string{"domain_error", "(fail (tool/orders.get"}},
		{"turns", "", replies{{Program: `(oops)`}, {Program: `1`}}, 5, "Failed on turn 2", []string{"The agent stops: turn-limit"}},
		{"prose", "", replies{{Program: `(oops)`}, {Text: "It is 360."}}, 5, "Failed on turn 2", []string{"turn-limit", "no program", "It is 360."}},
		{"workflow", `(inc (agent.core/run-value "Go." {"max_turns" 2}))`, replies{{Program: `(oops)`}, {Program: `(return "a")`}},
			5, "Failed", []string{"type_error", "app.clj:2:19", "(inc (agent"}},
		{"parallel", `(pmap #(agent.core/run-value % {"max_turns" 1}) ["A" "B"])`, replies{{Program: `(/ 1 "b")`}}, 5, "Failed on turn 1", []string{`(/ 1 "b")`}},
	} {
		t.Run(c.name, func(t *testing.T) {
			app := agenttest.New(t, c.replies...)
			if c.workflow != "" {
				app.Write("app.clj", "(ns app)\n(defn run [input] "+c.workflow+")")
			}
			app.Run(c.status, "run", "--debug")
			page := app.Read(".ptc/*.report.html")
			if got := textOf(page, heading); got != c.heading {
				t.Errorf("the heading is %q", got)
			}
			contains(t, textOf(page, verdict), c.says...)
			if strings.Contains(textOf(page, verdict), "oops") {
				t.Error("a mistake that was put right is blamed")
			}
		})
	}
}

func TestParallelAgentsKeepTheirTurns(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(tool/echo {})`})
	app.Write("app.clj", `(ns app) (defn run [input] (count (pmap #(agent.core/run-outcome % {"max_turns" 2}) ["Task A" "Task B"])))`)
	app.Run(0, "run", "--debug")
	turns := find(app.Read(".ptc/*.report.html"), `<h3>(Turn \d<span>of agent .*?)</section>`)
	if len(turns) != 4 {
		t.Fatalf("%d turns", len(turns))
	}
	for _, turn := range turns {
		if got := strings.TrimSuffix(steps(turn), ",note"); got != "request,reply,program,tool,result" {
			t.Errorf("a turn has %s", got)
		}
	}
}

func TestEitherFileAlone(t *testing.T) {
	t.Parallel()
	app := agenttest.NineTurns(t)
	app.Run(5, "run", "--debug")
	trace := strings.Replace(app.Only(".ptc/*.inspection.jsonl"), ".inspection", "", 1)
	app.Write("a b/é.jsonl", "\ufeff"+strings.ReplaceAll(app.Read(trace), "\n", "\r\n"))
	app.Write("c/x.inspection.jsonl", app.Read(".ptc/*.inspection.jsonl"))

	page := app.Run(0, "report", "a b/é.jsonl", "--debug-dir", "none", "--out", "-")
	contains(t, page, "Failed on turn 9", "from a trace alone")
	if strings.Contains(page, "Acme") || strings.Count(steps(page), "tool") != 4 {
		t.Errorf("the trace shows a payload, or not its tool calls: %s", steps(page))
	}
	contains(t, app.Run(0, "report", "c/x.inspection.jsonl", "--debug-dir", "none", "--out", "-"), "Failed on turn 9", "Acme")
}

func TestSession(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(return 7)`})
	app.Run(1, "repl", "--debug", "--manifest", "ptc.json", "--host-config", "host.json",
		"-e", `(defn half [n] (/ n 2))`, "-e", `(agent.core/run-value "Go." {})`, "-e", `(half "six")`)
	page := app.Read(".ptc/*.report.html")
	if got := strings.Join(find(page, `<h3>([^<]*)`), ","); got != "Form 1,Form 2,Turn 1,Form 2,Form 3" {
		t.Errorf("the groups are %s", got)
	}
	if got := find(page, `<mark>(.*?)</mark>`); len(got) < 2 || textOf(got[0]+", "+got[1], `(.*)`) != `(half "six"), (/ n 2)` {
		t.Errorf("the marks are %q", got)
	}
	if strings.Contains(textOf(page, quotas), " of ") {
		t.Error("the totals of a session are held against the limits of one form")
	}
}

func TestSpentQuota(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `1`}, modeltest.Reply{Program: `2`}, modeltest.Reply{Program: `3`})
	app.Write("ptc.json", strings.Replace(app.Read("ptc.json"), `"limits": {`, `"limits": {"workflow_capability_calls_per_name": 2, `, 1))
	app.Run(5, "run", "--debug")
	page := app.Read(".ptc/*.report.html")
	contains(t, textOf(page, `<tr class="failed".*?>(.*?)</tr>`), "llm-request2 of 2")
	contains(t, textOf(page, verdict), "capability_quota")
}

// A full trace ends long before its run, and must not pass off an early mistake as the cause.
func TestFullTrace(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(oops)`}, modeltest.Reply{Program: `1`}, modeltest.Reply{Program: `(fail "late")`})
	app.Write("ptc.json", strings.Replace(app.Read("ptc.json"), `"limits": {`, `"limits": {"normal_event_count": 16, `, 1))
	app.Write("apart/.keep", "")
	app.Run(5, "run", "--trace-dir", "traces", "--inspect", "apart/run.inspection.jsonl")
	page := app.Run(0, "report", app.Only("traces/*.jsonl"), "--out", "-")
	contains(t, page, "later steps are missing")
	if textOf(page, heading) != "Failed" {
		t.Errorf("the heading is %q", textOf(page, heading))
	}
	contains(t, textOf(app.Run(0, "report", "apart/run.inspection.jsonl", "--debug-dir", "traces", "--out", "-"), verdict), "Turn 3", `(fail "late")`)
}

// Whatever the reader accepts must render: records with lines missing, and with values that no writer of ours gives.
func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	app := agenttest.NineTurns(t)
	app.Run(5, "run", "--debug")
	name := app.Only(".ptc/*.inspection.jsonl")
	originals := []string{app.Read(strings.Replace(name, ".inspection", "", 1)), app.Read(name)}
	field := regexp.MustCompile(`"(line|column|offset|turn|conversation|bytes|status|outcome|name|kind|text|role|content|messages|args|arguments|result|value|place|details)":("[^"\\]*"|\d+)`)
	odd := []string{`0`, `-1`, `9999999`, `""`, `"<img>"`, `null`, `[]`, `{}`}
	random, rendered := rand.New(rand.NewPCG(1, 2)), 0
	for range 150 {
		for i, suffix := range []string{saved.TraceSuffix, saved.InspectionSuffix} {
			var damaged strings.Builder
			for line := range strings.Lines(originals[i]) {
				if found := field.FindAllStringSubmatchIndex(line, -1); found != nil && random.IntN(60) == 0 {
					at := found[random.IntN(len(found))]
					line = line[:at[4]] + odd[random.IntN(len(odd))] + line[at[5]:]
				}
				if random.IntN(25) > 0 {
					damaged.WriteString(line)
				}
			}
			app.Write("damaged"+suffix, damaged.String())
		}
		trace, inspection := app.Path("damaged"+saved.TraceSuffix), app.Path("damaged"+saved.InspectionSuffix)
		for _, files := range []saved.Files{{Trace: trace}, {Inspection: inspection}, {Trace: trace, Inspection: inspection}} {
			if run, err := saved.Read(files, ""); err == nil {
				rendered++
				if bytes.Contains(report.Render(run), []byte("<img")) {
					t.Fatal("text became markup")
				}
			}
		}
	}
	if rendered < 100 {
		t.Errorf("only %d records could be read", rendered)
	}
}

func TestDestinations(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{Program: `(return 1)`})
	contains(t, app.Run(1, "report", "last"), "record_unavailable", "--debug")
	contains(t, app.Run(0, "run", "--debug"), ".report.html")
	saved := app.Only(".ptc/*.report.html")
	if got := app.Run(0, "report", "last"); got != saved+"\n" {
		t.Errorf("printed %q", got)
	}

	before := app.Snapshot(".ptc")
	app.Run(0, "report", strings.TrimSuffix(strings.TrimPrefix(saved, ".ptc/"), ".report.html"), "--out", "copy.html")
	contains(t, app.Run(7, "report", "last", "--out", "app.clj"), "destination_exists")
	contains(t, app.Run(7, "report", "last", "--out", "no/such.html"), "no/such.html")
	contains(t, app.Run(1, "report", "./ptc.json"), "ptc.json:1")
	if app.Snapshot(".ptc") != before || app.Read("copy.html") != app.Read(saved) {
		t.Error("reading changed the record, or the same record gave another page")
	}
	for _, name := range []string{saved, "copy.html"} {
		if info, err := os.Stat(app.Path(name)); err != nil || info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

// longRun returns the record of an agent that calls a tool and prints on each of its turns.
func longRun(t testing.TB, turns int) (folder string) {
	var replies []modeltest.Reply
	for i := range turns - 1 {
		replies = append(replies, modeltest.Reply{Text: "Step " + strconv.Itoa(i) + ".", Program: fmt.Sprintf(
			"(let [rows (tool/echo {:page %d :ids (vec (range 100))})]\n  (println \"page\" %[1]d)\n  rows)", i)})
	}
	app := agenttest.New(t, append(replies, modeltest.Reply{Program: `(return 1)`})...)
	app.Run(0, "run", "--debug")
	return app.Path(".ptc")
}

func render(t testing.TB, folder string) []byte {
	run, err := saved.Open("last", folder)
	if err != nil {
		t.Fatal(err)
	}
	return report.Render(run)
}

// Each request repeats the conversation, so the record grows with the square of the turns. The page must not.
func TestPageGrowsWithTheTurns(t *testing.T) {
	t.Parallel()
	var sizes []int
	for _, turns := range []int{2, 12, 42} {
		sizes = append(sizes, len(render(t, longRun(t, turns))))
	}
	if early, late := (sizes[1]-sizes[0])/10, (sizes[2]-sizes[1])/30; late > early*11/10 {
		t.Errorf("an early turn adds %d bytes, and a late one %d", early, late)
	}
}

func TestLargePayloadIsCut(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, modeltest.Reply{})
	app.Write("app.clj", `(ns app) (defn run [input] (str (apply str (repeat 300000 "é")) "the end"))`)
	app.Run(0, "run", "--debug")
	shown, folded, _ := strings.Cut(find(app.Read(".ptc/*.report.html"), verdict)[0], `<details class="more">`)
	contains(t, folded, "The first 262.1 kB of 600.0 kB", "éthe end")
	if strings.Contains(shown, "the end") {
		t.Error("all of it is shown at once")
	}
}

// Past the room for folded text, the page stops growing and says what it lacks.
func TestFoldedTextIsBounded(t *testing.T) {
	t.Parallel()
	run := &saved.Run{Summary: saved.Summary{Status: saved.OK}}
	arguments := []byte(`"` + strings.Repeat("x", 1<<20) + `"`)
	for range 60 {
		run.Steps = append(run.Steps, &saved.Step{Kind: saved.KindTool, Status: saved.OK, Call: &saved.Call{Arguments: arguments}})
	}
	page := report.Render(run)
	if len(page) > 42<<20 || !bytes.Contains(page, []byte("The record has the rest")) {
		t.Errorf("the page has %d bytes", len(page))
	}
}

// BenchmarkReport reads the debug record of a 128-turn run from disk, and renders it.
func BenchmarkReport(b *testing.B) {
	folder := longRun(b, 128)
	var page []byte
	for b.Loop() {
		page = render(b, folder)
	}
	b.ReportMetric(float64(len(page))/1e6, "page-MB")
}
