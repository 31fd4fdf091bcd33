package explore_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptc/ptc/cmd/ptc/internal/explore"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

type reply = modeltest.Reply

// record runs app, with its trace in t and its inspection file in i, and returns the run's id.
func record(t testing.TB, app *agenttest.App, status int) string {
	t.Helper()
	app.Write("i/.keep", "")
	app.Run(status, "run", "--trace-dir", "t", "--inspect", "i/run.inspection.jsonl")
	return strings.TrimSuffix(filepath.Base(app.Only("t/*")), ".jsonl")
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("no %q in:\n%.3000s", want, text)
		}
	}
}

func words(line string, forms ...string) []string {
	args := strings.Fields(line)
	for _, form := range forms {
		args = append(args, "-e", form)
	}
	return args
}

const (
	public  = "repl --profile run-analysis-v1 --resource traces=t --session-trace-dir s"
	private = "repl --profile private-run-analysis-v1 --resource traces=t --resource inspection=i --session-trace-dir s --private-unattended"
)

// ask returns what a form gives in the private profile, where id is the newest run's.
func ask(t *testing.T, app *agenttest.App, form string) string {
	t.Helper()
	lines := strings.Split(app.Run(0, words(private, `(def id (get-in (analysis/runs {}) ["items" 0 "run_id"])) `+form)...), "\n")
	return lines[2]
}

const streams = `(let [c (analysis/conversation id {})]
	[(mapv (fn [s] (mapv #(vector (:turn %) (count (:messages_added %)) (mapv :source (:generated %))) (:turns s))) (:streams c))
	 (count (:ambiguous c)) (:complete? c)])`

func TestAFailedAgent(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: "1"}, reply{Program: "1", Text: "Again."}, reply{Text: "Done."}, reply{Program: `(tool/echo {:n 2})`}, reply{Status: 400})
	record(t, app, 5)
	for form, want := range map[string]string{
		// A reply with no program is left out of what follows, so the retry goes on from the turn before it.
		streams: `[[[[1 1 ["1"]] [2 1 ["1"]] [3 1 []] [3 2 ["(tool/echo {:n 2})"]] [4 1 []]]] 0 true]`,

		`(select-keys (peek (get-in (analysis/conversation id {}) [:streams 0 :turns])) ["outcome" "assistant"])`: `{"outcome" "error" "assistant" nil}`,

		`(let [f (analysis/failure id {})] [(mapv :reason (:diagnostics f)) (set (map (juxt :relationship :workflow_evaluation_id) (:programs f)))])`: `[["explicit_failure"] #{["same_workflow_evaluation" "workflow-evaluation-1"]}]`,

		`(let [[x] (get-in (analysis/activity id {}) [:private :provider_exchanges])] [(get-in x [:request :method]) (get-in x [:response :result :structuredContent]) (< (:request_sequence x) (:response_sequence x))])`: `["tools/call" {"n" 2} true]`,

		`(:result (analysis/overview id))`:                   `{"available?" false}`,
		`(:text (entry/source {"run_id" id "entry" 3}))`:     `"(tool/echo {:n 2})"`,
		`(:reason (tool/entry-source {"run_id" "other"}))`:   `:not_found`,
		`(:reason (tool/analysis-runs {"limit" 1001}))`:      `:invalid_request`,
		`(:reason (tool/analysis-source {"run_id" 1}))`:      `:invalid_request`,
		`(:reason (tool/analysis-runs {"cursor" "-1-abc"}))`: `:invalid_request`,
	} {
		if got := ask(t, app, form); got != want {
			t.Errorf("%s\ngot  %s\nwant %s", form, got, want)
		}
	}
}

func TestATieIsAmbiguous(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Text: "Red"})
	app.Write("ptc.json", strings.Replace(app.Read("ptc.json"), `["agent.core"]`, `["llm"]`, 1))
	app.Write("app.clj", `(ns app) (defn run [input]
		(let [question {"role" "user" "content" "A colour?"}, answer {"role" "assistant" "content" "Red" "tool_calls" []}]
		  (mapv #(llm/request {"messages" %}) [[question] [question] [question answer question] [question answer question answer question]])))`)
	id := record(t, app, 0)
	if got, want := ask(t, app, streams), `[[[[1 1 []]] [[1 1 []]]] 2 false]`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	contains(t, app.Run(1, words("transcript "+id+" --traces t --inspection i --private-unattended --private-output x.json")...), "transcript/ambiguous_evidence")
}

func TestTranscript(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: "(return 1)"})
	id := record(t, app, 0)
	records := app.Read("i/*.jsonl")
	app.Write("v4/a.inspection.jsonl", strings.ReplaceAll(records, `"schema_version":5`, `"schema_version":4`))
	app.Write("bad/a.inspection.jsonl", records+"junk\n")
	app.Write("cut/a.inspection.jsonl", records[:strings.Index(records, `{"correlation":{"capability_id"`)])
	app.Write("none/.keep", "")
	app.Write("t/inner/.keep", "")
	transcript := func(status int, inspection, output string) string {
		return app.Run(status, "transcript", id, "--traces", "t", "--inspection", inspection, "--private-unattended", "--private-output", output)
	}
	for _, c := range [][3]string{
		{"i", "nowhere/x.json", "destination_unavailable"}, {"nowhere", "x.json", "source_separation_failed"},
		{"ptc.json", "x.json", "source_separation_failed"}, {"cut", "x.json", "incomplete_evidence"},
		{"t", "x.json", "source_separation_failed"}, {"t/inner", "x.json", "source_separation_failed"}, {"i", "t/inner/x.json", "source_separation_failed"},
		{"v4", "x.json", "unsupported_schema"}, {"bad", "x.json", "source_unavailable"}, {"none", "x.json", "evidence_unavailable"},
	} {
		contains(t, transcript(1, c[0], c[1]), "error: transcript/"+c[2]+": ")
	}
	app.Run(2, "transcript", id, "--traces", "t", "--inspection", "i", "--private-output", "x.json")
	if out := transcript(0, "i", "x.json"); out != "" {
		t.Errorf("it printed %s", out)
	}
	contains(t, app.Read("x.json"), `"source":"(return 1)"`, `"run_id":"`+id+`","schema_version":1}`+"\n")
}

func TestProfileSessions(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return "hidden")`})
	record(t, app, 0)
	app.Write("empty/.keep", "")
	const secret = `(get-in (analysis/overview (get-in (analysis/runs {}) [:items 0 :run_id])) [:result :value :value])`
	many := strings.Fields(strings.Repeat("1 ", 65))
	for _, c := range []struct {
		args   []string
		status int
		want   string
	}{
		{words(public, `(println "hi") 3`), 0, "Captured traces: 1 file, 1 run\nhi\n3\nAnalysis trace: s/run-analysis-"},
		{words(public, secret), 0, "\nnil\n"},
		{words(public, `(entry/source)`), 1, "repl/command_failed"},
		{words(public, `(tool/kernel-eval {})`), 1, "unknown_tool"},
		{words(public+" --format jsonl", `(fn [])`), 0, `"value":null,"value_available":false`},
		{words(public+" --format jsonl", `(/ 1 0)`, "2"), 1, `"category":"evaluation","evaluation_indexes":[1]`},
		{words(public+" --format jsonl", many...), 1, `"evaluation_indexes":[65]`},
		{words(public+" --continue-on-error", `(/ 1 0)`, "22"), 1, "\n22\n"},
		{words(public+" --continue-on-error", "1"), 1, "two or more"},
		{words(public + " --format jsonl"), 1, `"category":"cli"`},
		{words(public+" --output t/x.json", "1"), 1, "is in t"},
		{words(public+" --output out.json", "1", "{:a 2}"), 0, ""},
		{words(public+" --resource inspection=i", "1"), 1, "once each"},
		{words("repl --profile run-analysis-v1 --resource traces=t --session-trace-dir .", "1"), 1, "overlap"},
		{words("repl --profile run-analysis-v1 --resource traces=empty --format jsonl", "1"), 1, `"category":"setup"`},
		{words("repl --profile run-analysis-v1", "1"), 2, "needs --resource"},
		{words("repl --profile other --resource traces=t", "1"), 2, "must be run-analysis-v1"},
		{words("repl --resource traces=t", "1"), 2, "needs --profile"},
		{words("repl --describe-profile private-run-analysis-v1"), 0, `"namespaces":["analysis","cap","entry"]`},
		{words(private, secret), 0, `"hidden"`},
		{words(private+" --format jsonl", "(+ 1 "+secret+")"), 1, `"message_redacted":true`},
		{words(private, "(fail "+secret+")"), 1, "withheld"},
		{words(private, "(analysis/runs optoins)"), 1, "optoins"},
		{words(private+" --output o.json", "1"), 1, "--private-output"},
		{words(strings.TrimSuffix(private, "--private-unattended"), "1"), 1, "allow that with"},
		{words(strings.Replace(private, "unattended", "terminal", 1)), 1, "needs a terminal"},
	} {
		out := app.Run(c.status, c.args...)
		contains(t, out, c.want)
		if c.status != 0 && strings.Contains(out, "hidden") {
			t.Errorf("%q shows private data: %s", c.args, out)
		}
	}
	if got := app.Read("out.json"); got != `{"a":2}`+"\n" {
		t.Errorf("--output wrote %s", got)
	}
	// The sessions' own traces are traces like any other.
	contains(t, app.Run(0, words("repl --profile run-analysis-v1 --resource traces=s --session-trace-dir s2",
		`(set (map #(get-in % [:session_profile :id]) (:items (analysis/runs {}))))`)...), `#{"private-run-analysis-v1" "run-analysis-v1"}`)
}

func TestSnapshotProviders(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return "first")`})
	id := record(t, app, 0)
	app.Write("input.json", `{"task": "Again."}`)
	app.Run(0, "run", "--private-input", "input.json", "--private-output", "p.json", "--trace-dir", "t")
	app.Write("bad/a.jsonl", "junk\n")
	app.Write("host.json", `{"install": {
		"open": {"source": "ptc_trace_snapshot", "installation_revision": "r1", "directory": "t"},
		"all": {"source": "ptc_private_trace_snapshot", "installation_revision": "r1", "directory": "t"},
		"deep": {"source": "ptc_inspection_snapshot", "installation_revision": "r1", "directory": "i"},
		"bad": {"source": "ptc_trace_snapshot", "installation_revision": "r1", "directory": "bad"},
		"gone": {"source": "ptc_trace_snapshot", "installation_revision": "r1", "directory": "gone"}}}`)
	overview := `(tool/%s.overview {:run-id "` + id + `"})`
	for i, c := range []struct {
		providers, program string
		status             int
		want               string
	}{
		{`{"name": "open"}`, `(mapv :source (:items (:value (tool/open.runs {}))))`, 0, `["sanitized"]`},
		{`{"name": "open"}`, `(mapv #(:items (:value (tool/open.runs {% ""}))) [:run_id :name])`, 0, `[[],[]]`},
		{`{"name": "all"}`, `(mapv :source (:items (:value (tool/all.runs {}))))`, 0, `"status":"ok"}` + "\n" + `["private","sanitized"]`},
		{`{"name": "deep"}, {"name": "open"}`, "(mapv #(get-in % [:value :result :value :value]) [" + fmt.Sprintf(overview, "deep") + fmt.Sprintf(overview, "open") + "])", 0, `["first",null]`},
		{`{"name": "all", "config": {"expose": false}}, {"name": "deep"}`, `(set (map #(subs (:name %) 0 4) (tool/cap-list {})))`, 0, `["deep"]`},
		{`{"name": "open", "config": {"max_result_bytes": 158}}`, `(:reason (tool/open.runs {}))`, 0, `"invalid_request"`},
		{`{"name": "open", "config": {"max_source_bytes": 100}}`, "1", 4, "and the limit is 100"},
		{`{"name": "open", "config": {"max_source_bytes": 8000001}}`, "1", 3, "selection_invalid"},
		{`{"name": "deep"}`, "1", 3, "dependency_invalid"},
		{`{"name": "deep"}, {"name": "open"}, {"name": "all"}`, "1", 3, "dependency_invalid"},
		{`{"name": "bad"}`, "1", 4, "a.jsonl:1"},
		{`{"name": "gone"}`, "1", 4, "local_preflight/environment_unavailable"},
	} {
		var selected []struct{ Name string }
		var names []string
		if err := json.Unmarshal([]byte("["+c.providers+"]"), &selected); err != nil {
			t.Fatal(err)
		}
		for _, s := range selected {
			names = append(names, `"`+s.Name+`"`)
		}
		app.Write("ptc.json", `{"version": 1, "input": {"value": {}}, "providers": {"mission": [`+c.providers+`]},
			"missions": {"default": {"providers": [`+strings.Join(names, ",")+`]}},
			"workflow": {"components": [{"id": "app", "path": "app.clj", "dependencies": ["kernel"]}, {"library": "kernel"}], "entry": "app/run"}}`)
		app.Write("app.clj", fmt.Sprintf(`(ns app) (defn run [input] (:value (kernel/eval-source "default" %q)))`, c.program))
		output := fmt.Sprint(i, ".json")
		out := app.Run(c.status, "run", "--private-output", output)
		result, _ := os.ReadFile(app.Path(output)) // a failure has none
		contains(t, out+string(result), c.want)
	}
}

// manyRuns fills the folder many with n copies of a real trace.
func manyRuns(t testing.TB, n int) *agenttest.App {
	app := agenttest.New(t, reply{Program: "(return 1)"})
	id, trace := record(t, app, 0), app.Read("t/*")
	for i := range n {
		other := fmt.Sprintf("cmd-%026d", i)
		app.Write("many/"+other+".jsonl", strings.ReplaceAll(trace, id, other))
	}
	return app
}

// listAll pages through the runs of a folder, and returns their ids.
func listAll(t testing.TB, folder string, limit, maxBytes int) (ids []string) {
	capture, err := explore.Capture(folder, "")
	if err != nil {
		t.Fatal(err)
	}
	runs := (&query.Source{Capture: capture, MaxResultBytes: maxBytes, Prefix: "a."}).Capabilities()[0]
	for cursor := "null"; cursor != ""; {
		answer, err := runs.Call(t.Context(), fmt.Appendf(nil, `{"limit":%d,"cursor":%s}`, limit, cursor))
		var page struct {
			Items []struct {
				ID string `json:"run_id"`
			}
			Next *string `json:"next_cursor"`
		}
		if err != nil || json.Unmarshal(answer, &page) != nil || len(answer) > maxBytes {
			t.Fatalf("got %d bytes, %v", len(answer), err)
		}
		for _, item := range page.Items {
			ids = append(ids, item.ID)
		}
		cursor = ""
		if page.Next != nil {
			cursor = `"` + *page.Next + `"`
		}
	}
	return ids
}

func TestPagesHoldEachRunOnce(t *testing.T) {
	t.Parallel()
	const n = 23
	app := manyRuns(t, n)
	for _, c := range [][2]int{{1, 1e6}, {7, 1e6}, {n, 1e6}, {1000, 20_000}} {
		ids := listAll(t, app.Path("many"), c[0], c[1])
		for i, id := range ids {
			if len(ids) != n || id != fmt.Sprintf("cmd-%026d", n-1-i) {
				t.Fatalf("%v: got %q", c, ids)
			}
		}
	}
}

// BenchmarkThousandRuns captures a thousand agent runs, and lists them all.
func BenchmarkThousandRuns(b *testing.B) {
	app := manyRuns(b, 1000)
	for b.Loop() {
		if ids := listAll(b, app.Path("many"), 1000, query.MaxResultBytes); len(ids) != 1000 {
			b.Fatal(len(ids))
		}
	}
}
