package report_test

import (
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/browsertest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

const (
	headings    = `$$(".verdict h2").map(h => h.textContent).join(" | ")`
	verdictText = `$(".verdict").innerText`
	marks       = `$$(".verdict mark").map(m => m.innerText).join(", ")`
	spentQuotas = `$$(".quotas .failed").map(row => row.title)`
)

// A reader opens the reports of new applications in one browser.
type reader struct {
	*browsertest.Browser
	t *testing.T
}

func (r reader) openLast(app *agenttest.App) {
	r.t.Helper()
	r.Open("file://" + app.Path(strings.TrimSpace(app.Run(0, "report", "last"))))
}

// workflow returns an application whose entry has this body, on line 3. It may call the tools, and the libraries cap and kernel.
func (r reader) workflow(body string, replies ...modeltest.Reply) *agenttest.App {
	app := agenttest.New(r.t, replies...)
	app.Write("app.clj", "(ns app)\n(defn run [input]\n  "+body+")\n")
	edit(app, `["agent.core"]`, `["agent.core", "cap", "kernel"]`, `{"library": "agent.core"}`, `{"library": "agent.core"}, {"library": "cap"}`)
	return app
}

func edit(app *agenttest.App, oldAndNew ...string) {
	app.Write("ptc.json", strings.NewReplacer(oldAndNew...).Replace(app.Read("ptc.json")))
}

// run makes the record of app, and opens its report.
func (r reader) run(app *agenttest.App, status int, args ...string) {
	r.t.Helper()
	app.Run(status, append([]string{"run", "--debug"}, args...)...)
	r.openLast(app)
}

func (r reader) says(wants ...string) {
	r.t.Helper()
	contains(r.t, r.Eval(verdictText), wants...)
}

func TestFailuresInBrowser(t *testing.T) {
	t.Parallel()
	r := reader{browsertest.Start(t), t}
	r.runsThatDoNotStart()
	r.placesOfFail()
	r.handledErrors()
	r.rejectedResults()
	r.timeouts()
	r.brokenExample()
	r.searches()
	if len(r.Complaints) > 0 {
		t.Errorf("complaints: %q", r.Complaints)
	}
}

func (r reader) runsThatDoNotStart() {
	for _, c := range []struct {
		name, file, old, with string
		status                int
		says                  []string
	}{
		{"syntax", "app.clj", `"fine")`, `(+ 1 2)`, 3, []string{"bundle/syntax_invalid", "app.clj:2:1", "(+ 1 2)"}},
		{"name", "shop.clj", `(* n`, `(* m`, 3, []string{"undefined_variable", "shop.clj:4:6"}},
		{"manifest", "ptc.json", `"entry"`, `"entyr"`, 3, []string{"schema_violation", "ptc.json:2:", "entyr"}},
		{"host", "host.json", `"install":`, `"install"`, 3, []string{"host.json:1:"}},
		{"credential", "host.json", `"literal": "` + agenttest.Credential, `"env": "PTC_TEST_UNSET`, 4, []string{"credential_unavailable", "PTC_TEST_UNSET"}},
		{"provider", "host.json", `"order":`, `"absent":`, 4, []string{"provider/tools", "absent"}},
	} {
		app := r.workflow(`"fine"`)
		app.Run(0, "run", "--debug")
		app.Write(c.file, strings.Replace(app.Read(c.file), c.old, c.with, 1))
		r.run(app, c.status)
		r.Want(`$("h1").innerText`, "Did not start")
		r.says(c.says...)
		r.Want(`document.documentElement.outerHTML.includes("`+agenttest.Credential+`")`, "false")
		r.Screenshot("unstarted-" + c.name)
	}
}

func (r reader) placesOfFail() {
	r.run(r.workflow(`(check 0))`+"\n"+`(defn- check [n] (when (zero? n) (fail "no stock"))`), 5)
	r.Want(marks, `(fail "no stock")`)
	r.says("app.clj:4:34", "app/run app.clj:3:3")
	r.Screenshot("fail")

	r.run(r.workflow(`(pmap #(when (= % 2) (fail "no stock")) [1 2])`), 5)
	contains(r.t, r.Eval(marks), `(fail "no stock")`)

	// In a mission, both the model's call and the component's fail are marked.
	app := r.workflow(`(agent.core/run "Go." {})`, modeltest.Reply{Program: `(inc (shop/total 0))`})
	app.Write("shop.clj", "(ns shop)\n(defn total [n]\n  (fail \"no stock\"))\n")
	r.run(app, 5)
	r.Want(marks, `(shop/total 0), (fail "no stock"), (agent.core/run "Go." {})`)
	r.says("shop.clj:3:3")
	r.Screenshot("fail-in-mission")
	contains(r.t, app.Run(0, "inspect", "last", "journal", "--text"), "--> app.clj:3:3", "--> shop.clj:3:3")
}

func (r reader) handledErrors() {
	const (
		ask     = `(tool/llm-request {:messages [{:role :user :content "Hi"}]})`
		ending  = "What ended the run"
		earlier = ending + " | Earlier "
	)
	down, up := modeltest.Reply{Status: 404, Text: "no such model"}, modeltest.Reply{Text: "Hello"}
	type replies = []modeltest.Reply
	for _, c := range []struct {
		body    string
		replies replies
		want    string
	}{
		{`(or (:value ASK) (:value ASK)) (fail "no stock")`, replies{down, up}, ending},
		{`(or (:value ASK) "a default") (fail "no stock")`, replies{down}, earlier + "Model call 1 · reply"},
		{`(or (:value ASK) "a default") (/ 1 0)`, replies{down}, earlier + "Model call 1 · reply"},
		{`(cap/unwrap! ASK)`, replies{down}, "Cause Model call 1 · reply | " + ending},
		{`(let [first ASK] ASK (fail {:errors [first]}))`, replies{down, up}, "Cause Model call 1 · reply | " + ending},
		{`(kernel/eval-source "default" "(tool/orders.get {:id 7})") (fail "no stock")`, nil, ending},
		{`(kernel/eval-source "default" "(/ 1 0)") (fail "no stock")`, nil, earlier + "Workflow · result"},
		{`(fail (kernel/eval-source "default" "(/ 1 0)"))`, nil, "Cause Workflow · result | " + ending},
		{`(agent.core/run-outcome "Go." {"max_turns" 1}) (fail "no stock")`, replies{{Program: `(/ 1 0)`}}, earlier + "Turn 1 · result"},
		{`(fail (agent.core/run-outcome "Go." {"max_turns" 1}))`, replies{{Program: `(/ 1 0)`}}, "Cause Turn 1 · result | " + ending},
		{`(agent.core/run "Go." {})`, replies{{Program: `(/ 1 0)`}, down}, "Cause Turn 2 · reply | " + ending},
	} {
		r.run(r.workflow(strings.ReplaceAll(c.body, "ASK", ask), c.replies...), 5)
		if got := r.Eval(headings); got != c.want {
			r.t.Errorf("%s\n got: %s\nwant: %s", c.body, got, c.want)
		}
		if strings.HasPrefix(c.want, earlier) {
			r.Want(`$("h1").innerText`, "Failed")
			r.Screenshot("earlier")
		}
	}

	// The agent that was only cut short by another's failure is not blamed.
	app := r.workflow(`(pmap #(agent.core/run-value % {}) ["A" "B"])`, down)
	if out := app.Run(5, "run", "--debug"); strings.Contains(out, "internal_error") {
		r.t.Errorf("the command blames it: %s", out)
	}
	r.openLast(app)
	contains(r.t, r.Eval(`$(".verdict .error").innerText`), "HTTP 404")
}

func (r reader) rejectedResults() {
	contracted := func(app *agenttest.App) *agenttest.App {
		app.Write("result.json", `{"type": "object", "properties": {"total": {"type": "integer"}}}`)
		edit(app, `"limits":`, `"contracts": {"result_schema": {"path": "result.json"}}, "limits":`)
		return app
	}
	app := contracted(r.workflow(`{:total (str "about-" (* 7 191))}`))
	r.run(app, 7)
	r.says("total", "integer", `{"total": "about-1337"}`)
	r.Want(`$$(".step.result.failed").length`, "1")
	r.Screenshot("rejected")
	contains(r.t, app.Run(0, "inspect", "last", "journal", "--text"), `rejected result: {"total":"about-1337"}`)

	r.run(r.workflow(`{:total (* 7 191) :next inc}`), 7)
	r.says("result_invalid", ":total 1337")

	r.run(contracted(r.workflow(`(agent.core/run-result-value "Go." {"max_turns" 1})`, modeltest.Reply{Program: `(return {:total (str 7 191)})`})), 5)
	r.Want(`$("h1").innerText`, "Failed on turn 1")
	r.says("integer", `{:total "7191"}`, "max_turns allows more")
	r.Screenshot("rejected-of-agent")
}

func (r reader) timeouts() {
	const spin, limits = `(loop [] (recur))`, `"run_duration_ms": 300000, "workflow_timeout_ms": 300000`
	for _, c := range []struct{ key, body string }{
		{"run_duration_ms", spin},
		{"workflow_timeout_ms", spin},
		{"parallel_timeout_ms", `(pcalls (fn [] ` + spin + `))`},
		{"evaluation_timeout_ms", `(fail (kernel/eval "default" (program ` + spin + `)))`},
	} {
		app := r.workflow(c.body)
		if c.key == "run_duration_ms" { // with no provider, a slow start cannot take all of it
			app.Write("ptc.json", `{"version": 1, "input": {"value": {}}, "limits": {`+limits+`},
				"workflow": {"components": [{"id": "app", "path": "app.clj"}], "entry": "app/run"}}`)
		}
		edit(app, limits, `"`+c.key+`": 200`)
		status := 6
		if c.key == "evaluation_timeout_ms" {
			status = 5
		}
		r.run(app, status)
		r.Want(spentQuotas, c.key)
		r.Want(headings+`.includes("Earlier")`, "false")
		r.Want(`$(".quotas .failed rect").getAttribute("width")`, "100.00%")
		r.Screenshot("timeout-" + c.key)
	}

	app := r.workflow(`(agent.core/run "Go." {})`, modeltest.Reply{Hang: make(chan struct{})})
	edit(app, limits, `"workflow_timeout_ms": 2000`)
	r.run(app, 6)
	r.Want(headings, "What ended the run | Under way at the time Turn 1 · reply")
	r.Screenshot("timeout-of-reply")
	app.Write("alone/a.inspection.jsonl", app.Read(".ptc/*.inspection.jsonl"))
	r.Open("file://" + app.Path(strings.TrimSpace(app.Run(0, "report", "alone/a.inspection.jsonl"))))
	r.Want(spentQuotas, "workflow_timeout_ms")
}

// brokenExample follows docs/debugging.md.
func (r reader) brokenExample() {
	app := r.workflow("")
	app.Run(0, "init", "billing", "--example", "multi-turn")
	app.Write("billing/ptc.json", strings.Replace(app.Read("billing/ptc.json"), `"cents": 95000`, `"cents": "950.00"`, 1))
	run := app.Command("version")
	run.Args = append(run.Args[:1], "run", "billing/ptc.json", "--host-config", "billing/host.json", "--debug")
	if run.Run() == nil {
		r.t.Fatal("the broken example ran")
	}
	r.openLast(app)
	r.Want(`$("h1").innerText`, "Failed on turn 1")
	r.Want(headings, "Cause Turn 1 · result | Then Turn 2 · reply | What ended the run")
	contains(r.t, r.Eval(`$(".verdict .error").innerText`), "[2].cents must be :int")
	r.Screenshot("broken-example")
}

func (r reader) searches() {
	// inView is true if the current match is what a reader sees at its place on the screen.
	const inView = `(range => {
		const box = range.getBoundingClientRect();
		return range + " " + !!document.elementFromPoint(box.x + 1, box.y + box.height / 2)?.contains(range.startContainer);
	})([...CSS.highlights.get("current")][0])`
	r.run(r.workflow(`(mapv (fn [i] {:row i :note (str "row-" (* 7 i) "-end")}) (range 12000))`), 0)
	r.Type("/row-83993-")
	r.Want(inView, "row-83993- true")
	r.Want(`$("#count").value`, "Match 1 of 1, in 1 of 2 steps")
	r.Screenshot("search")
	r.Type("\x1b/993-end")
	r.Want(inView, "993-end true")
	r.Type("\n\n")
	r.Want(inView, "993-end true")
	r.Want(`$("#count").value`, "Match 3 of 12, in 1 of 2 steps")
	r.Type("\x1b/absent")
	r.Want(`$("#count").value`, "0 of 2 steps")

	// The record keeps only the start of a long request, and the search says so.
	r.run(r.workflow(`(:status (tool/llm-request {:messages [{:role :user :content (apply str (repeat 140000 "x"))}]}))`, modeltest.Reply{Text: "Yes."}), 0)
	r.Type("/absent")
	contains(r.t, r.Eval(`$("#count").value`), "1 long payload", "not searched")
}
