package conformance

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/agenttest"
)

// failedRun records, in a project, a run whose result is a mission's answer and breaks its contract.
func failedRun(t *testing.T) *agenttest.App {
	a := workflow(agenttest.New(t, programs(`(tool/echo {:n (shop/total 1)})`, `(return 'shop/total)`)...),
		`(agent.core/run-outcome "x" {}) (kernel/eval-source "default" "(return (mapv shop/total [2]))")`)
	a.Write("tax.clj", "(ns tax) (defn add [n] n)")
	a.Write("result.json", `{"type": "object"}`)
	edit(a, "ptc.json", `"shop.clj"}`, `"shop.clj", "dependencies": ["tax"]}, {"id": "tax", "path": "tax.clj"}`)
	edit(a, "ptc.json", `"input"`, `"contracts": {"result_schema": {"path": "result.json"}}, "input"`)
	a.Write("project.json", `{"kind": "ptc-project", "version": 1, "application": {"path": "ptc.json"}, "host": {"path": "host.json"},
		"artifacts": {"root": "out", "trace": true, "inspection": true}}`)
	cmd := a.Command("run")
	cmd.Args = append(cmd.Args[:2], "project.json")
	out, _ := cmd.CombinedOutput()
	has(t, string(out), "result_contract_failed")
	return a
}

func TestReadingCollections(t *testing.T) {
	a := failedRun(t)
	ask := func(status int, form string) string {
		return a.Run(status, "repl", "--project", "project.json", "--profile", "private-run-analysis-v1", "--private-unattended", "--session-trace-dir", "sessions",
			"-e", `(def id (:run_id (first (:items (analysis/runs {})))))`,
			"-e", `(defn items [c & {:as o}] (:items (analysis/read id (assoc o :collection c))))`,
			"-e", `(defn links [item] (mapv (juxt :rel :state :filters) (:relationships item)))`, "-e", form)
	}
	for form, want := range map[string]string{
		`(keys (first (:items (analysis/runs {:view "summary"}))))`:                                                                                       `["complete" "duration_ms" "evaluations" "llm_calls" "run_id" "status" "terminal_reason" "truncated"]`,
		`(let [r (:run (analysis/open id))] [(:evaluations r) (map #(count (:items (analysis/runs {:bundle %}))) ["x" (:hash (:workflow_prelude r))])])`:  `[4 [0 1]]`,
		`(map #(count (items (:name %))) (:collections (analysis/open id)))`:                                                                              `[20 2 2 1 1 3 13 0 1]`,
		`(map :type (items "activity" :parent_evaluation_id "workflow-evaluation-1" :status "continued"))`:                                                `["evaluation-stopped"]`,
		`(count (items "activity" :capability "echo" :mission_name "default"))`:                                                                           "\n2\n",
		`(map (juxt :stream_id :turn) (items "turns" :prelude_call "shop/total"))`:                                                                        `[["stream-1" 1]]`,
		`(:evidence (analysis/read id {:collection "turns"}))`:                                                                                            `{"ambiguity_count" 0 "canonical_complete?" true "complete?" true "missing_exchange_count" 0}`,
		`(map :complete? (items "model_exchanges" :input_sequence (:input_sequence (last (items "model_exchanges")))))`:                                   `[true]`,
		`(map :prelude_calls (items "generated_sources"))`:                                                                                                `[[{"component_id" "shop" "ref" "shop/total"}] [] [{`,
		`(map #(second (first (links %))) (items "generated_sources"))`:                                                                                   `["complete" "complete" "unavailable"]`,
		`(drop 2 (links (first (items "execution_errors"))))`:                                                                                             `[["direct_boundary_producer" "complete" {"evaluation_id" "mission-evaluation-4" "status" "returned"}] ["generated_source" "complete"`,
		`(:value (cap/fold-pages #(analysis/read id (cap/with-cursor {:collection "prelude_sources" :limit 2} %)) (fn [n _] (inc n)) 0 {"max_pages" 9}))`: "\n13\n",
	} {
		has(t, ask(0, form), want)
	}
	for form, want := range map[string]string{
		`{:collection "nothing"}`:                  "one that open lists",
		`{:collection "turns" :name "x"}`:          "turns has no filter",
		`{:collection "turns" :stream_id []}`:      "a string or an integer",
		`{:collection "turns" :cursor "0-abcdef"}`: "not from this capture",
	} {
		has(t, ask(0, `(tool/analysis-read (assoc `+form+` :run_id id))`), ":invalid_request", want)
	}
	has(t, a.Run(0, "repl", "--project", "project.json", "--profile", "run-analysis-v1", "--session-trace-dir", "sessions", "-e",
		`(let [id (:run_id (first (:items (analysis/runs {}))))] [(map :available? (take 2 (:collections (analysis/open id)))) (tool/analysis-read {:run_id id :collection "turns"})])`),
		"[true false]", "needs private evidence")

	name := a.Only("out/inspection/*")
	lines := strings.ReplaceAll(a.Read(name), `"schema_version":5`, `"schema_version":7`)
	for i, added := range [][3]string{
		{"evaluation-analysis", `"evaluation_id":"mission-evaluation-3"`, `"prelude_calls":[{"ref":"tax/add","component_id":"tax"}]`},
		{"capability-exception", `"capability_id":"capability-2"`, `"message":"boom"`},
		{"mcp-stderr", "", `"text":"log"`},
	} {
		lines += fmt.Sprintf(`{"schema_version":7,"record_type":%q,"correlation":{%s},"payload":{%s},"run_id":%q,"trace_id":%[4]q,"sequence":%d,"timestamp":"2099-01-01T00:00:00Z"}`+"\n",
			added[0], added[1], added[2], strings.TrimSuffix(strings.TrimPrefix(a.Only("out/traces/*"), "out/traces/"), ".jsonl"), 9000+i)
	}
	a.Write(name, lines)
	has(t, ask(0, `[(map :turn (items "turns" :prelude_component "tax")) (:exception (first (items "model_exchanges")))]`), `[[2] {"message" "boom"}]`)
}

func TestFollowingLinks(t *testing.T) {
	a := failedRun(t)
	a.Write("host.json", `{"install": {
		"traces": {"source": "ptc_trace_snapshot", "installation_revision": "r1", "directory": "out/traces"},
		"debug.nav": {"source": "ptc_inspection_snapshot", "installation_revision": "r1", "directory": "out/inspection"}}}`)
	a.Write("ptc.json", `{"version": 1, "input": {"value": {}},
		"workflow": {"components": [{"id": "app", "path": "app.clj", "dependencies": ["kernel"]}, {"library": "kernel"}], "entry": "app/run"},
		"missions": {"m": {"components": [{"library": "debug.nav"}], "providers": ["debug.nav", "traces"]}},
		"providers": {"mission": [{"name": "debug.nav"}, {"name": "traces", "config": {"expose": false}}]}}`)
	a.Write("app.clj", `(ns app) (defn run [input] (mapv #(:value (kernel/eval "m" %)) [
		(program (def id (:run_id (first (:items (debug.nav/runs {"status" "error"})))))
		  (defn link [item rel] (first (filter #(= rel (:rel %)) (:relationships item))))
		  (defn hop [item rel] (first (:items (:page (debug.nav/follow id (link item rel) {"limit" 1})))))
		  (def error (first (:items (debug.nav/read id {"collection" "execution_errors"}))))
		  (:source (reduce hop error ["generated_source" "referenced_prelude_source" "dependency_prelude_source"])))
		(program (debug.nav/follow id (link error "child_evaluations") {"status" "ok"}))
		(program (hop (hop error "generated_source") "producing_turn"))]))`)
	a.Run(0, "run", "--private-output", "found.json")
	has(t, a.Read("found.json"), `["(ns tax) (defn add [n] n)","follow takes only`, `","this relationship cannot be followed`)
}
