package viewer_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/browsertest"
)

const countRuns = `(count (get (analysis/runs {}) "items"))`

// eval enters a form, and returns the text that the page then has under it.
func (s *server) eval(source string) string {
	s.t.Helper()
	status, page := s.do(s.at("/repl", ""), url.Values{"source": {source}})
	if status != http.StatusOK {
		s.t.Fatalf("status %d\n%s", status, mainOf(page))
	}
	_, answer, _ := strings.Cut(page[strings.LastIndex(page, `id="form-`):], "</pre>")
	answer, _, _ = strings.Cut(answer, "</section>")
	return html.UnescapeString(regexp.MustCompile(`<.*?>`).ReplaceAllString(answer, ""))
}

func TestAnalysis(t *testing.T) {
	t.Parallel()
	app := threeRuns(t)
	s := serve(t, app)
	manual, err := os.ReadFile("../../../../docs/viewer.md")
	must(t, err)
	contains(t, s.eval(regexp.MustCompile("(?s)```clojure\n(.*?)```").FindStringSubmatch(string(manual))[1]), `"error": 1`, `"ok": 1`)
	s.eval("(def n 41)")
	contains(t, s.eval("(inc\r\n n)"), "42")
	contains(t, s.eval(`(fail :no)`), "explicit_failure", ":no")
	contains(t, s.eval(`(analysis/source (get-in (analysis/runs {}) ["items" 1 "run_id"]) {})`), "invalid_request")
	contains(t, s.eval(`(repeat 1000000000 1)`), "memory_exceeded")
	if got := s.eval(`(vec (range 100000))`); len(got) > 10_000 || !strings.HasPrefix(got, "[0 1 2") {
		t.Errorf("a long value is shown as %.80q, in %d bytes", got, len(got))
	}
	if status, _ := s.do(s.at("/repl", ""), url.Values{"source": {strings.Repeat("1 ", 200_000)}}); status != http.StatusUnprocessableEntity {
		t.Errorf("a form past the limit has status %d", status)
	}

	// The capture is frozen until a new session.
	app.Run(0, "run", "--debug")
	contains(t, s.eval(countRuns), "3")
	for range 64 {
		s.eval("1")
	}
	contains(t, s.eval("1"), "start a new session")
	s.do(s.at("/repl/reset", ""), url.Values{})
	contains(t, s.eval(countRuns), "4")
	contains(t, s.eval("n"), "unbound_var")
}

func TestInBrowser(t *testing.T) {
	t.Parallel()
	b := browsertest.Start(t)
	app := threeRuns(t)
	nine := agenttest.NineTurns(t)
	nine.Run(5, "run", "--debug", "--debug-dir", app.Path(".ptc"))
	s := serve(t, app)
	const loaded = ` && document.readyState == "complete"`
	shots := func(name string) {
		b.Screen(375, 800, "dark")
		b.Want(`document.documentElement.scrollWidth > innerWidth`, "false")
		b.Screenshot(name + "-narrow")
		b.Screen(1100, 900, "light")
		b.Screenshot(name)
	}

	b.Open(s.address.String())
	b.Want(`$$("tbody .pill").map(p => p.innerText)`, "Failed,Unfinished,Failed,Succeeded")
	b.Want(`$(".run b").innerText`, "shop ("+filepath.Base(nine.Dir)+"/ptc.json)")
	shots("list")
	b.Type("/turn-limit\n")
	b.Await(`$$(".run").length == 1` + loaded)
	b.Type("j\n")
	b.Await(`$("h1").innerText == "Failed on turn 9"` + loaded)
	b.Type("c")
	b.Want(`$$(".step[open]").length + " " + $$(".verdict mark").length`, "0 3")

	b.Click(`$$(".bar a")[1]`)
	forms := func(n int) {
		b.Await(`$$("section.form").length == ` + strconv.Itoa(n) + ` && document.activeElement.id == "source"` + loaded)
	}
	forms(0)
	b.Type("(do (println \"</script><img src=x>\") ; (\n(+ 1 \"(\"))\n")
	forms(1)
	b.Want(`$("mark").innerText + " " + $(".error code").innerText + " " + $$("img").length`, `(+ 1 "(") type_error 0`)
	b.Type("↑")
	b.Want(`$("#source").value.split("\n")[0]`, `(do (println "</script><img src=x>") ; (`)
	for i, want := range []string{`"ok": 1`, `"explicit_failure": 2`, `"duration_ms"`, `"terminal_reason": "explicit_failure"`} {
		b.Click(`$$(".examples button")[` + strconv.Itoa(i) + `]`)
		b.Type("\n")
		forms(2 + i)
		contains(t, b.Eval(`$$("section.form").at(-1).lastChild.innerText`), want)
		b.Want(`$("#source").getBoundingClientRect().bottom < innerHeight`, "true")
	}
	shots("repl")
	b.Click(`$("#reset")`)
	forms(0)

	for _, request := range b.Requests {
		if !strings.HasPrefix(request, "http://"+s.address.Host+"/") {
			t.Errorf("fetched %s", request)
		}
	}
	if len(b.Complaints) > 0 {
		t.Errorf("complaints: %q", b.Complaints)
	}
}

// The questions on offer are about every run, however many there are and whatever else is in the folder.
func TestQuestionsInBrowser(t *testing.T) {
	t.Parallel()
	b := browsertest.Start(t)
	app := agenttest.New(t)
	app.Write("app.clj", `(ns app) (defn run [input] 1)`)
	app.Run(0, "run", "--trace-dir", "one")
	trace, id := app.Read("one/*.jsonl"), strings.TrimSuffix(filepath.Base(app.Only("one/*.jsonl")), ".jsonl")
	for i := range 1100 {
		copied := fmt.Sprintf("cmd-%026d", i)
		text := strings.ReplaceAll(trace, id, copied)
		if i == 0 { // the oldest took longest
			text = strings.Replace(text, `"timestamp":"2`, `"timestamp":"1`, 1)
		}
		app.Write("traces/"+copied+".jsonl", text)
	}
	app.Write("traces/one.jsonl", trace)
	app.Write("traces/copy of one.jsonl", trace)
	app.Write("traces/inputs.jsonl", `{"id": 1}`+"\n")
	app.Write("traces/notes.jsonl", "to do\n")
	app.Write("traces/damaged.jsonl", strings.ReplaceAll(trace, id, "damaged")+"junk\n")
	app.Write("traces/hidden.private.jsonl", strings.ReplaceAll(trace, id, "hidden"))

	b.Open(serve(t, app, "--trace-dir", "traces").address.String())
	b.Want(`$(".run b").innerText`, "app") // a trace alone has only the components
	b.Click(`$$(".bar a")[1]`)
	for i, want := range []string{`{"ok": 1101}`, `{}`, `"cmd-00000000000000000000000000"`, "No run has failed."} {
		b.Await(`$$("section.form").length == ` + strconv.Itoa(i) + ` && document.activeElement.id == "source"`)
		b.Click(`$$(".examples button")[` + strconv.Itoa(i) + `]`)
		b.Type("\n")
		b.Await(`$$("section.form").length == ` + strconv.Itoa(i+1) + ` && document.readyState == "complete"`)
		contains(t, b.Eval(`$$("section.form").at(-1).lastChild.innerText`), want)
	}
	contains(t, b.Eval(`$("main").textContent`), "1,101 runs", "without 1 private run", "leave out 4 files",
		"copy of one.jsonl", "inputs.jsonl:1", "notes.jsonl:1", "damaged.jsonl:")
	b.Screenshot("questions")
}
