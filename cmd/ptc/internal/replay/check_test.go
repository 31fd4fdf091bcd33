package replay

import (
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/version"
)

// failing is a model that fails when it is asked to, and hangs likewise.
func failing(w http.ResponseWriter, r modeltest.Request) {
	switch {
	case strings.Contains(r.Body, "hang"):
		<-r.Context().Done()
	case strings.Contains(r.Body, "refuse"):
		http.Error(w, "no", http.StatusBadRequest)
	default:
		counting(w, r)
	}
}

// twoTurns is a model whose first program is source, and whose second returns.
func twoTurns(source string) modeltest.Script {
	return func(w http.ResponseWriter, r modeltest.Request) {
		if strings.Contains(r.Body, "tool_call_id") {
			modeltest.Program("(return :done)")(w, r)
		} else {
			modeltest.Program(source)(w, r)
		}
	}
}

func TestCheckMatches(t *testing.T) {
	const agent = `(agent.core/run-value "Go." {})`
	const lateWork = `(Thread/sleep 985) (dotimes [i 3000000] (str i))` // a replay does not sleep, and so has time for it
	for _, c := range []struct {
		name, body, limits string
		model              modeltest.Script
		status             int
		want               string
	}{
		{"the same call many times at once", `[(pmap (fn [_] (ask "next")) (range 12)) (:value (run-program "(pmap (fn [_] (tool/ticket {})) (range 12))"))]`,
			"", counting, 0, "12 prompts, 12 tool calls, 1 entry, and the same result"},
		{"agents at once", `(pmap (fn [_] ` + agent + `) (range 5))`,
			"", twoTurns("(pmap (fn [_] (tool/ticket {})) (range 3))"), 0, "10 prompts, 15 tool calls, 10 entries"},
		{"one request to two models", `(pmap #(:content (llm/request {:model % :messages [{:role :user :content "x"}]})) ["small" "model" "small"])`,
			"", counting, 0, "3 prompts"},
		{"clocks and timings", `[(System/currentTimeMillis) (ask (str (System/currentTimeMillis) (runtime/remaining))) (runtime/usage)
			(run-program "[(System/currentTimeMillis) (tool/ticket {}) (tool/runtime-remaining {}) (str (java.util.Date.))]") (System/currentTimeMillis)]`,
			"", counting, 0, "1 prompt, 1 tool call"},
		{"chance", `[(ask (str (random-uuid))) (pmap (fn [_] (Thread/sleep (rand-int 9)) [(rand) (ask "x") (rand)]) (range 5))
			(:value (run-program "[(shuffle (range 20)) (str (Instant/now))]"))]`, "", counting, 0, "6 prompts"},
		{"polling until the time is up", agent, `"evaluation_timeout_ms": 1500`,
			twoTurns("(loop [] (tool/ticket {}) (Thread/sleep 200) (recur))"), 0, "2 prompts"},
		{"a sleep that takes the workflow's time", `[(run-program "(Thread/sleep 99999)") (ask "x")]`, `"workflow_timeout_ms": 500`, counting, 6, "0 prompts"},
		{"failed calls", `[(llm/request {:messages [{:role :user :content "refuse"}]})
			(:value (run-program "[(tool/warehouse.lookup {:sku \"Z\"}) (tool/order {:sku \"Z\"}) (tool/order {:sku 1}) (tool/cap-list {})]"))]`,
			"", failing, 0, "1 prompt, 2 tool calls"},
		{"an answer that is too long", `(run-program "(tool/ticket {})")`, `"capability_result_bytes": 4`, counting, 0, "1 tool call"},
		{"limits that only the host allows", `(ask "x")`, `"protocol_errors": 600`, counting, 0, "1 prompt"},
		{"an error", `(+ 1 (ask "x"))`, "", counting, 5, "the same failure"},
		{"a task that fails while others wait", `(pcalls #(fail (ask "x")) #(ask "hang") #(run-program "[(tool/ticket {}) (tool/hang {})]") #(run-program "1"))`,
			"", failing, 5, "the same failure"},
		{"a program that waits too long", agent, `"evaluation_timeout_ms": 1500`, twoTurns("(pmap (fn [_] (tool/hang {})) [1 2])"), 0, "2 prompts, 2 tool calls"},
		{"a program that never ends", agent, `"evaluation_timeout_ms": 1500`,
			twoTurns("(defn f [n] (str n))\n(loop [n 0]\n (f n)\n (count (range 9))\n (recur (inc n)))"), 0, "2 prompts"},
		{"time that runs out before a program ends", agent, `"evaluation_timeout_ms": 1000`, twoTurns(lateWork + "(println 1) (return 1)"), 0, "2 prompts"},
		{"time that runs out before a call", agent, `"evaluation_timeout_ms": 1000`, twoTurns("(tool/ticket {})" + lateWork + "(tool/ticket {})"), 0, "2 prompts"},
		{"time that runs out before an error", agent, `"evaluation_timeout_ms": 1000`, twoTurns(lateWork + `(throw (ex-info "no" {}))`), 0, "2 prompts"},
		{"a model that takes the run's time", `(ask "hang")`, `"run_duration_ms": 5000`, failing, 6, "the same failure"},
		{"a tool that takes the workflow's time", `[(run-program "(tool/hang {})") (ask "x")]`, `"workflow_timeout_ms": 500`, counting, 6, "0 prompts"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w := newWorld(t, c.model)
			w.workflow(c.body, c.limits)
			w.ptc(c.status, live+"--debug --inspect alone.inspection.jsonl")
			w.unplug()
			w.must(os.Remove(filepath.Join(w.dir, "ptc-host.json")))
			for _, run := range []string{"last", "alone.inspection.jsonl --debug-dir none"} {
				says(t, w.ptc(0, "replay check "+run), c.want)
			}
		})
	}
}

func TestCheckShowsTheFirstDifference(t *testing.T) {
	const both = `(let [a (ask "one\ntwo\nthree") b (:value (run-program "(:value (tool/warehouse.lookup {:sku \"A-1\"}))"))] {:a a :b b})`
	w := newWorld(t, counting)
	w.workflow(both, "")
	w.ptc(0, live+"--debug")
	w.unplug()
	const unknown, same = "only a live run can say", "ends as it did"
	for _, c := range []struct {
		old, new string
		want     []string
	}{
		{`two`, `2`, []string{"first difference: prompt 1 differs\nat /request/messages/0/content\n    one\n  - two\n  + 2\n    three\n", unknown}},
		{`A-1`, `B-2`, []string{"entry 1 (mission default) is another program", `- "(:value`, "A-1", `+ "(:value`, "B-2", unknown}},
		{`(ask "one\ntwo\nthree")`, `"reply 1"`, []string{"prompt 1 is not made", same}},
		{`(run-program "(:value (tool/warehouse.lookup {:sku \"A-1\"}))")`, `{}`, []string{"entry 1 (mission default) does not run", "has another result", "at /result/b"}},
		{`{:a a`, `(run-program "1") {:a a`, []string{"entry 2 (mission default) is new", same}},
		{`{:a a`, `(ask "one\ntwo\nthree") {:a a`, []string{"prompt 2 is new", unknown}},
		{`:a a`, `:a (upper-case a)`, []string{"the run has another result, after the same calls\nat /result/a\n  - \"reply 1\"\n  + \"REPLY 1\"\n"}},
		{`:a a`, `:a (inc a)`, []string{"the run fails, after the same calls", "at /error", "type_error"}},
	} {
		says(t, w.ptc(1, "replay check last", w.candidate(strings.Replace(both, c.old, c.new, 1))), c.want...)
	}
	says(t, w.ptc(0, "replay check last", w.candidate(`(println "only prints") `+both)), "match")

	w.write("bad.json", "{}")
	says(t, w.ptc(3, "replay check last --component-override-descriptor bad.json"), "override_invalid")
}

func TestCheckKeepsTheOverrideOfTheRun(t *testing.T) {
	w := newWorld(t, modeltest.Program(`(return (stock/units "A-1"))`))
	w.ptc(0, "materialize ptc.json --target-mission default --component stock --source fixed.clj --out fix")
	w.ptc(0, live+"--debug --component-override-descriptor fix/descriptor.json")
	says(t, w.ptc(0, "replay check last"), "match")

	w.write("other.clj", strings.Replace(w.read("fixed.clj"), ":sku sku", `:sku "B-2"`, 1))
	w.ptc(0, "materialize ptc.json --target-mission default --component stock --source other.clj --out other")
	says(t, w.ptc(1, "replay check last --component-override-descriptor other/descriptor.json"),
		"call 1 (tool/warehouse.lookup) of entry 1 (mission default) differs\nat /arguments/sku\n  - \"A-1\"\n  + \"B-2\"\n", "only a live run")

	w.must(os.RemoveAll(filepath.Join(w.dir, "fix")))
	says(t, w.ptc(1, "replay check last"), "application_changed", "no longer loads", "descriptor.json")
}

func TestCheckRefusesAnotherApplication(t *testing.T) {
	w := newWorld(t, modeltest.Program(`(return 1)`))
	w.ptc(0, live+"--debug")
	w.must(os.CopyFS(filepath.Join(w.dir, "copy"), os.DirFS("testdata/shop")))
	manifest := w.read("ptc.json")

	w.write("ptc.json", strings.ReplaceAll(strings.Replace(manifest, "How many", "What", 1), "\n", "\r\n"))
	says(t, w.ptc(0, "replay check last"), "match") // the input is the record's, and layout is no change
	w.write("ptc.json", strings.Replace(manifest, `"version": 1,`, `"version": 1, "limits": {"protocol_errors": 9999},`, 1))
	says(t, w.ptc(1, "replay check last"), "replay/application_changed", "the manifest")
	w.write("ptc.json", manifest)
	w.write("stock.clj", w.read("fixed.clj"))
	says(t, w.ptc(1, "replay check last"), "replay/application_changed", "other source: stock", "--manifest")
	says(t, w.ptc(0, "replay check last --manifest copy/ptc.json"), "match")
}

// TestNoDamagedRecordMatches cuts an inspection file at every line, and takes out each line in turn.
func TestNoDamagedRecordMatches(t *testing.T) {
	w := newWorld(t, modeltest.InTurn(modeltest.Program(`(stock/units "A-1")`), modeltest.Program(`(return 1)`)))
	w.ptc(0, live+"--debug")
	name := w.find(".ptc/*.inspection.jsonl")
	whole, trace := w.read(name), w.read(strings.Replace(name, ".inspection", "", 1))
	check := func(text string, withTrace bool) error {
		w.write("d.inspection.jsonl", text)
		w.write("d.jsonl", map[bool]string{true: trace}[withTrace])
		run, err := Open(filepath.Join(w.dir, "d.inspection.jsonl"), w.dir)
		if err == nil {
			_, err = Check(t.Context(), run, Options{})
		}
		return err
	}
	for _, withTrace := range []bool{true, false} {
		w.must(check("\ufeff"+strings.ReplaceAll(whole, "\n", "\r\n"), withTrace))
		start := 0
		for line := range strings.Lines(whole) {
			for _, damaged := range []string{whole[:start], whole[:start+len(line)/2], whole[:start] + whole[start+len(line):]} {
				if err := check(damaged, withTrace); err == nil || !strings.Contains(err.Error(), "/record_") {
					t.Errorf("damage at %.200s gave %v", line, err)
				}
			}
			start += len(line)
		}
	}

	for text, want := range map[string][]string{
		whole[:len(whole)-20]: {"replay/record_incomplete", "ends before the run does"},
		strings.ReplaceAll(whole, `"schema_version":5`, `"schema_version":6`): {"replay/record_version_differs", "is 6"},
		strings.Replace(whole, `"run-origin"`, `"unknown"`, 1):                {"replay/record_version_differs", "PtcRunner"},
		strings.Replace(whole, `"run_duration_ms":`, `"other":`, 1):           {"replay/record_version_differs", "run_duration_ms"},
	} {
		w.write("e.inspection.jsonl", text)
		says(t, w.ptc(1, "replay check e.inspection.jsonl"), want...)
	}
	w.must(os.Mkdir(filepath.Join(w.dir, "public"), 0o700))
	w.write("public/t.jsonl", trace)
	says(t, w.ptc(1, "replay check public/t.jsonl --debug-dir none"), "only a trace")
}

// TestCheckOfAnEarlierRelease has a record from before a limit was added and a library edited.
func TestCheckOfAnEarlierRelease(t *testing.T) {
	w := newWorld(t, modeltest.Program(`(return 1)`))
	w.ptc(0, live+"--debug")
	m, err := manifest.Read(filepath.Join(w.dir, "ptc.json"), limits.Defaults())
	w.must(err)
	w.must(m.ReadFiles())
	now := m.ContentDigest(nil)
	for i, c := range m.Workflow.Components {
		m.Workflow.Components[i].Source = strings.Replace(c.Source, "(ns agent.main", "(ns  agent.main", 1)
	}
	name := w.find(".ptc/*.inspection.jsonl")
	earlier := strings.NewReplacer(`"version":"`+version.Number, `"version":"0.0.1`, `"protocol_errors":`, `"other":`,
		"(ns agent.main", "(ns  agent.main", now, m.ContentDigest(nil)).Replace(w.read(name))
	const note = "Another version made the record: ptc 0.0.1"

	w.write(name, earlier)
	says(t, w.ptc(0, "replay check last"), "match: 1 prompt", note)
	w.write(name, strings.ReplaceAll(earlier, `"system":"`, `"system":"Once upon a time. `))
	says(t, w.ptc(0, "replay check last"), "match: 1 prompt", note)
	w.write(name, strings.ReplaceAll(earlier, `"content":"How many`, `"content":"How few`))
	says(t, w.ptc(1, "replay check last"), "prompt 1 differs", note)
	w.write("stock.clj", w.read("fixed.clj"))
	says(t, w.ptc(1, "replay check last"), "application_changed", "other source: stock\n")
}

func TestCheckFindsEachRunOfOneID(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(mapv (fn [_] (ask "x")) (range (:n input)))`, "")
	w.write("ptc.json", strings.Replace(w.read("ptc.json"), `"version": 1,`, `"version": 1, "events": {"run_id": "nightly"},`, 1))
	var records []string
	for _, n := range []string{"2", "3", "4"} {
		w.write("in.json", `{"n": `+n+`}`)
		records = append(records, regexp.MustCompile(`\S+\.inspection\.jsonl`).FindString(w.ptc(0, live+"--debug --input in.json")))
		says(t, w.ptc(0, "replay check last"), n+" prompts")
	}
	says(t, w.ptc(0, "replay check", records[0])+w.ptc(0, "replay check", records[1]), "2 prompts", "3 prompts")
}

func TestCheckOfASession(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(ask "x")`, "")
	w.ptc(0, "repl --debug -m ptc.json --host-config ptc-host.json -e", "(def a (app/run {}))", "-e", "[a (app/run {})]")
	says(t, w.ptc(0, "replay check last"), "2 prompts, 0 tool calls, 2 entries")
	says(t, w.ptc(1, "replay check last", w.candidate(`[(ask "x")]`)), "entry 2 ends differently", `- "[\"reply 1\" \"reply 2\"]"`)

	w.ptc(0, "repl --debug -e (+,1,2) -e", `(get (entry/output {"entry" 1}) "text")`)
	says(t, w.ptc(0, "replay check last"), "match", "2 entries")

	late := w.command("repl")
	late.Stdin = strings.NewReader("(def a 1)\n:debug\n(def b 2)\n")
	w.must(late.Run())
	says(t, w.ptc(1, "replay check last"), "record_incomplete", "middle of the session")
}

func TestCheckRefusesALostClock(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(count (map (fn [_] (System/currentTimeMillis)) (range 10001)))`, "")
	w.ptc(0, live+"--debug")
	says(t, w.ptc(1, "replay check last"), "record_incomplete", "read the clock more often")
}

func TestPrivateRunsStayOwnerOnly(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`(ask (:word input))`, "")
	w.write("in.json", `{"word": "a-private-word"}`)
	w.ptc(0, live+"--debug --private-input in.json --private-output result.json")
	change := w.candidate(`(ask (str (:word input) "!"))`)
	said := w.ptc(0, "replay check last") +
		w.ptc(1, "replay check last", change) +
		w.ptc(1, "replay check last --private-output out-check.txt", change) +
		w.ptc(7, "replay call last --prompt 1 --dry-run") +
		w.ptc(0, "replay call last --prompt 1 --dry-run --private-output out-request.json") +
		w.ptc(3, "replay call last --prompt 1 --model public --private-output none.json") +
		w.ptc(0, "replay call last --prompt 1 --private-output out-reply.json") +
		w.ptc(0, "replay export last --out out-fixtures.jsonl") +
		w.ptc(0, "replay export last --out-dir out-dir") +
		w.ptc(7, "run ptc.json --host-config out-dir/ptc-host.json") + // the fixtures make a run private
		w.ptc(0, "run ptc.json --host-config out-dir/ptc-host.json --private-output out-again.json")
	says(t, said, "prompt 1 differs", "--private-output", "private_destination_required", "data_policy_denied")
	if strings.Contains(said, "a-private-word") || strings.Contains(said, "reply 1") || strings.Contains(said, "reply 2") || len(w.asked()) != 2 {
		t.Errorf("after %d requests, the commands said:\n%s", len(w.asked()), said)
	}
	says(t, w.read("out-check.txt")+w.read("out-request.json")+w.read("out-reply.json")+w.read("out-again.json"), "a-private-word!", "a-private-word", "reply 2", "reply 1")
	w.must(filepath.WalkDir(w.dir, func(path string, d fs.DirEntry, err error) error {
		if info, _ := d.Info(); strings.Contains(path, "/out-") && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	}))
}
