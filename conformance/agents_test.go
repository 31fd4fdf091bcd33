package conformance

import (
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

func has(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s is not in\n%.6000s", part, text)
		}
	}
}

func edit(a *agenttest.App, file, old, replacement string) {
	a.Write(file, strings.Replace(a.Read(file), old, replacement, 1))
}

// workflow gives a's entry this body, the library cap, and a second mission with data.
func workflow(a *agenttest.App, body string) *agenttest.App {
	a.Write("app.clj", "(ns app)\n(defn run [input] "+body+")\n")
	edit(a, "ptc.json", `["agent.core"]}, `, `["agent.core", "cap", "kernel", "llm"]}, {"library": "cap"}, `)
	edit(a, "ptc.json", `"missions": {"default"`, `"missions": {"judge": {"data": {"rules": ["unseen"]}}, "default"`)
	return a
}

func programs(sources ...string) (replies []modeltest.Reply) {
	for _, source := range sources {
		replies = append(replies, modeltest.Reply{Program: source})
	}
	return replies
}

func TestPhases(t *testing.T) {
	const phases = `(agent.core/run-phased-result-value "Price it." {"phases" [
		{"mission" "default" "max_turns" 3 "instruction" "Look first."} {"mission" "default" "max_turns" 1}
		{"mission" "judge" "max_turns" 2 "terminal_only" true "instruction" "Decide."}]})`
	a := workflow(agenttest.New(t, programs(`(return (shop/total 3))`, `(+ 1 2)`, `(println "ran")`, `(return {:n (count data/rules)})`)...), phases)
	has(t, a.Run(0, "run", "--debug", "--trace-dir", "traces"), `{"n":1}`)
	trace := a.Read("traces/*.jsonl")
	has(t, trace, `{"kind":"tool-call","mission":"judge","phase":2,"phase_turn":1,"turn":3}`)
	if n := strings.Count(trace, `"evaluation-started"`); n != 4 {
		t.Errorf("%d evaluations; the refused program must not be one", n)
	}
	last := a.Run(0, "repl", "--profile", "private-run-analysis-v1", "--resource", "traces=.ptc", "--resource", "inspection=.ptc",
		"--private-unattended", "--session-trace-dir", "sessions", "-e",
		`(let [id (:run_id (first (:items (analysis/runs {})))), asked (:arguments (last (:items (analysis/read id {:collection "model_exchanges"}))))]
		   (run! println (cons (:system asked) (map :content (:messages asked)))))`)
	has(t, last, "Price it.\n\nLook first.\n\nTurns left in this phase: 3", "ends this phase. Its definitions are kept.\n<untrusted_output>\nvalue: 360",
		"in the mission judge", "Decide.\n\n2 turns are left", "must be a single return or fail form\n</untrusted_output>", "data/rules  ; read\n  [any]")
	if strings.Contains(last, "unseen") || strings.Contains(last, "(shop/total n)") || strings.Count(last, "your last turn") != 1 {
		t.Errorf("the last request:\n%s", last)
	}
	has(t, a.Run(0, "replay", "check", "last"), "match")

	has(t, workflow(agenttest.New(t, programs(`1`)...), phases).Run(5, "run", "--debug"), ":terminal-source-required", "the cause is turn_limit_exceeded")
	for _, bad := range []string{
		`nil`, `[]`, `[7]`, `[{:mission "judge"}]`, `[{:mission "judge" :max_turns 1 :instruction " "}]`, `(repeat 9 {:mission "judge" :max_turns 1})`,
		`(repeat 2 {:mission "judge" :max_turns 65})`, `(repeat 2 {:mission "judge" :max_turns 1 :terminal_only true})`,
	} {
		a.Write("app.clj", `(ns app) (defn run [input] (agent.core/run-phased-result-value "x" {"phases" `+bad+`}))`)
		has(t, a.Run(5, "run", "--debug"), ":invalid-phases", "invalid_agent_config")
	}
}

func TestMaxCallsAndUsage(t *testing.T) {
	a := workflow(agenttest.New(t, modeltest.Reply{Text: "prose"}), `
		[(:model (llm/request {:messages [{:role :user :content "Hi"}]})) (agent.core/run-outcome "x" {"return_provider_failure" true})
		 (:reason (tool/cap-list {:a 1})) (:reason (llm/request {:model "nobody"}))]`)
	edit(a, "host.json", `"source": "llm",`, `"source": "llm", "ceilings": {"max_calls": 3},`)
	edit(a, "ptc.json", `{"name": "model"}`, `{"name": "model", "config": {"max_calls": 2}}`)
	has(t, a.Run(0, "run", "--debug", "--envelope", "e.json"),
		`["model",{"error":{"details":{"alias":"model","limit":"max_calls","limit_value":2}`, `"model":"model","status":"provider-failure"}`)
	has(t, a.Read("e.json"), `"agent_protocol_errors":1`, `"llm_usage_by_model":[]`, `"unattributed_model_calls":2`,
		`"llm_usage":[{"alias":"model","calls":2,"installation_revision":"r1","missing_usage_calls":0,"successful_calls":2,"usage":{"cache_creation":0`, `"output":50},"usage_calls":2}]`,
		`"capability_refusals":{"$overflow":1,"workflow/limit_exceeded/capability_quota":1,"workflow/protocol_error/invalid_arguments":1}`)
	has(t, a.Run(0, "replay", "check", "last"), "match")

	has(t, a.Run(0, "doctor", "ptc.json", "--host-config", "host.json", "--connect"), `"usage":{"llm_usage":[{"alias":"model","calls":1,`)

	a.Write("app.clj", `(ns app) (defn run [input] (pmap #(agent.core/run-outcome % {}) ["x"]))`)
	has(t, a.Run(5, "run", "--envelope", "f.json"), "the cause is capability_quota_exceeded", "max_calls of 2")
	has(t, a.Read("f.json"), `"cause":"capability_quota_exceeded","code":"workflow_failed"`)
	edit(a, "ptc.json", `"max_calls": 2`, `"max_calls": 4`)
	has(t, a.Run(3, "run"), "selection_invalid", "the ceiling is 3")
}

func TestModelCauses(t *testing.T) {
	for status, cause := range map[int]string{400: "request_invalid", 401: "authentication_failed", 402: "payment_required", 403: "access_denied", 404: "model_not_found"} {
		has(t, agenttest.New(t, modeltest.Reply{Status: status, Text: "{}"}).Run(5, "run"), "the cause is llm_"+cause)
	}
}

func TestFoldPages(t *testing.T) {
	a := workflow(agenttest.New(t, modeltest.Reply{}), "nil")
	const page = `(defn page [next] {"items" [1 2] "snapshot_hash" "h" "next_cursor" next})`
	for _, c := range [][3]string{
		{`#(page ({nil "a" "a" "b"} %))`, `{"max_pages" 9}`, `{"value" 9 "pages" 3 "complete?" true "next_cursor" nil "snapshot_hash" "h"}`},
		{`#(page ({nil "a" "a" "b"} %))`, `{"max_pages" 1 "cursor" "a" "snapshot_hash" "h"}`, `"complete?" false "next_cursor" "b"`},
		{`page`, `nil`, ":invalid-max-pages"},
		{`page`, `{"max_pages" 1 "cursor" " "}`, ":invalid-request :reason :invalid-cursor"},
		{`page`, `{"max_pages" 1 "cursor" "a"}`, ":invalid-request :reason :missing-snapshot-hash"},
		{`(constantly 7)`, `{"max_pages" 1}`, ":invalid-items"},
		{`(constantly {"items" []})`, `{"max_pages" 1}`, ":invalid-response :reason :missing-snapshot-hash"},
		{`page`, `{"max_pages" 1 "cursor" "a" "snapshot_hash" "old"}`, ":snapshot-changed"},
		{`#(dissoc (page %) "next_cursor")`, `{"max_pages" 1}`, ":missing-next-cursor"},
		{`(constantly (page 7))`, `{"max_pages" 1}`, ":invalid-response :reason :invalid-cursor"},
		{`(constantly (page "a"))`, `{"max_pages" 9}`, ":cursor-cycle"},
	} {
		out, _ := a.Command("repl", "-m", "ptc.json", "--host-config", "host.json", "-e", page, "-e", "(cap/fold-pages "+c[0]+" + 0 "+c[1]+")").CombinedOutput()
		has(t, string(out), c[2])
	}
}

func TestMissionREPL(t *testing.T) {
	a := workflow(agenttest.New(t, modeltest.Reply{}), "nil")
	has(t, a.Run(0, "validate", "ptc.json", "--host-config", "host.json"),
		`"mission_grants":{"default":{"data":[],"exports":["shop/total"],"providers":["tools"]},"judge":{"data":["data/rules"],"exports":[],"providers":[]}}`)
	edit(a, "host.json", `"literal": "`+agenttest.Credential, `"env": "PTC_TEST_UNSET`)
	edit(a, "host.json", `"type": "streamable_http",`, `"type": "streamable_http", "allow_insecure_loopback": true,`)
	repl := []string{"repl", "-m", "ptc.json", "--host-config", "host.json", "--mission"}
	has(t, a.Run(0, append(repl, "default", "--debug", "--preview-chars", "64", "-e", "(tool/echo {:n (shop/total 1)})", "-e", "(vec (range 99))", "-e", "(count *1)")...),
		`{"n" 120}`, "23 2... [cut]\n99\n")
	has(t, a.Run(0, "replay", "check", "last"), "match")
	has(t, a.Run(1, append(repl, "other", "-e", "1")...), "default, judge")
	has(t, a.Run(2, "repl", "--mission", "judge"), "needs --manifest")
	has(t, a.Run(2, "repl", "--preview-chars", "63"), "64 to 65536")
	cmd := a.Command(append(repl, "judge")...)
	cmd.Stdin = strings.NewReader(":context\n")
	out, _ := cmd.CombinedOutput()
	has(t, string(out), `{"kind":"value","form":"data/rules"`, "\nsha256:")

	a.Write("none.json", `{"install": {}}`)
	has(t, a.Run(0, "models", "--host-config", "none.json"), `{"installations":[]}`)
	edit(a, "host.json", `"model": "openai-compat:`, `"model": "openai:`)
	has(t, a.Run(0, "models", "--host-config", "host.json"), `"model_selector":"openai:`)
	has(t, a.Run(0, "docs", "schema-host"), `"max_calls"`)
	has(t, a.Run(2, "viewer", "--listen", "localhost"), "127.0.0.1 or 0.0.0.0")
}
