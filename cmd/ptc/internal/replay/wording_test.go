package replay

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/internal/version"
)

const (
	offline = "run ptc.json --host-config offline/ptc-host.json "
	missed  = "no fixture has request_hash"
)

// everyFeedback is a model that earns each kind of feedback, and then returns.
func everyFeedback(w http.ResponseWriter, r modeltest.Request) {
	all := []string{
		`(println "seen" (tool/warehouse.lookup {:sku "A-1"})) (doc "sum") {:b (stock/units "A-1") :a 0.5}`,
		`(+ 1 (stock/units "B-2"))`, "", `(oops`, `(throw (ex-info "no stock" {}))`, `(fail (tool/warehouse.lookup {:sku "Z"}))`,
		`(tool/ticket {}) (inc nil)`, `(return :done)`,
	}
	if all[r.N%len(all)] == "" {
		counting(w, r)
	} else {
		modeltest.Program(all[r.N%len(all)])(w, r)
	}
}

func (w *world) edit(name, old, with string) (undo func()) {
	w.t.Helper()
	text := w.read(name)
	if !strings.Contains(text, old) {
		w.t.Fatalf("%s has no %q", name, old)
	}
	w.write(name, strings.ReplaceAll(text, old, with))
	return func() { w.write(name, text) }
}

func TestOurWordingIsNoDifference(t *testing.T) {
	const body = `(agent.core/run-value "Count them." {:max-turns 9})`
	w := newWorld(t, everyFeedback)
	w.workflow(body, "")
	w.ptc(0, live+"--debug")
	w.ptc(0, "replay export last --out-dir offline")
	w.binary = testbin.Reworded(t)
	w.ptc(0, live)
	for i, was := range w.asked()[:8] {
		if now := w.asked()[8+i]; strings.Count(now, "Hark!") < 4+i || strings.Contains(was, "Hark!") {
			t.Fatalf("request %d is not reworded: %s", i+1, now)
		}
	}
	says(t, w.asked()[15], "In other words", "to put it another way")
	w.unplug()

	says(t, w.ptc(0, "replay check last"), "match: 8 prompts", "99.0.0")
	says(t, w.ptc(0, offline), `"done"`)
	says(t, w.ptc(0, "replay check last", w.candidate(`(println 1) `+body)), "match")

	for _, other := range []string{`"Count them all." {:max-turns 9}`, `"Count" {:max-turns 9}`, `"Count them." {:max-turns 8}`} {
		candidate := w.candidate(`(agent.core/run-value ` + other + `)`)
		said := w.ptc(1, "replay check last", candidate)
		says(t, said, "prompt 1 differs\nat /request/messages/0/content")
		if strings.Contains(said, "/request/system") {
			t.Errorf("the difference is buried in our wording:\n%s", said)
		}
		says(t, w.ptc(5, offline, candidate), missed)
	}
	for old, c := range map[string]struct{ with, want string }{
		"units of an article": {"units of a part", "prompt 1 differs\nat /request/system"},
		"(:count":             {"(:on_hand", "entry 1 (mission default) ends differently"},
		"(:count (:value":     {"(:count ((fn [x] (println 1) (:value x))", "entry 1 (mission default) prints something else"},
	} {
		w.write("other.clj", strings.Replace(w.read("stock.clj"), old, c.with, 1))
		w.must(os.RemoveAll(w.dir + "/other"))
		w.ptc(0, "materialize ptc.json --target-mission default --component stock --source other.clj --out other")
		says(t, w.ptc(1, "replay check last --component-override-descriptor other/descriptor.json"), c.want)
		says(t, w.ptc(5, offline+"--component-override-descriptor other/descriptor.json"), missed)
	}
	for _, answer := range []string{`"on_hand":3`, `"on_hand":4`} { // one is printed, and one leads only to an error
		undo := w.edit("offline/warehouse.fixtures.jsonl", answer, `"left":5`)
		says(t, w.ptc(5, offline), missed)
		undo()
	}
	w.edit(w.find(".ptc/*.inspection.jsonl"), `"value":{"on_hand":3}`, `"value":{"on_hand":5}`)
	says(t, w.ptc(1, "replay check last"), "entry 1 (mission default) prints something else")
}

// A prompt of the user's counts, though pieces of ours are in it.
func TestALoopOfTheUsersOwn(t *testing.T) {
	const body = `(let [brief (agent.prompt/reference (kernel/mission-model-context "default"))
		{:keys [message]} (:details (run-program "(inc nil)"))]
		[(ask (str "Read this.\n" brief "\nThen mend: " message ". Be quick.")) message])`
	w := newWorld(t, counting)
	w.workflow(body, "")
	w.edit("ptc.json", `"dependencies": [`, `"dependencies": ["agent.prompt", `)
	w.ptc(0, live+"--debug")
	w.ptc(0, "replay export last --out-dir offline")
	w.unplug()
	w.binary = testbin.Reworded(t)
	says(t, w.ptc(0, "replay check last"), "match")
	says(t, w.ptc(0, offline), "reply 1", "to put it another way")
	for _, word := range []string{"this", "mend", "quick"} {
		candidate := w.candidate(strings.Replace(body, word, "that", 1))
		says(t, w.ptc(1, "replay check last", candidate), "prompt 1 differs")
		says(t, w.ptc(0, offline, candidate), "[null,")
	}
}

func TestAnOverrideWithNoTargetReplaysInALaterRelease(t *testing.T) {
	w := newWorld(t, counting)
	w.workflow(`1`, "")
	flag := w.candidate(`2`)
	_, descriptor, _ := strings.Cut(flag, w.dir+"/")
	w.edit(descriptor, `,"target":{"environment":"workflow"}`, "")
	w.ptc(0, live+"--debug", flag)
	w.binary = testbin.Reworded(t)
	says(t, w.ptc(0, "replay check last"), "match")
}

// stored returns a world of what a release stored, under a later and reworded one.
func stored(t *testing.T, folder string, model modeltest.Script) *world {
	w := newWorld(t, model)
	w.dir, w.binary = t.TempDir(), testbin.Reworded(t)
	w.must(os.Chmod(w.dir, 0o700))
	w.must(os.CopyFS(w.dir, os.DirFS("../../../../conformance/stored/"+folder)))
	w.edit("host.json", "http://127.0.0.1:8888", w.model.URL)
	return w
}

func TestARecordOfTheFirstRelease(t *testing.T) {
	const check = "replay check agent.inspection.jsonl --manifest ptc.json "
	w := stored(t, "v1-agent", counting)
	says(t, w.ptc(0, check), "match: 6 prompts")
	says(t, w.ptc(1, check+"--component-override-descriptor own-prompt/descriptor.json"), "prompt 1 differs\nat /request/system")

	says(t, w.ptc(0, "replay export agent.inspection.jsonl --out-dir lost"), "need \"ptc replay upgrade\"")
	w.edit("agent.inspection.jsonl", `"/shop/`, `"`+w.dir+"/")
	w.ptc(0, "replay export agent.inspection.jsonl --out-dir again")
	says(t, w.ptc(0, "run ptc.json --host-config again/ptc-host.json"), `{"units":3}`)

	// No release shows the value just so, whichever this is.
	undo := w.edit("agent.inspection.jsonl", `{:amount 0.6666666667 :boxes 2.0 :when \"May\"}`, `{:boxes 2.00 :when \"May\" :amount 0.666666666667}`)
	says(t, w.ptc(0, check), "match")
	undo()
	for old, with := range map[string]string{"0.6666666667": "0.6666666668", `May\"}`: `June\"}`, "no stock {": "no stack {", "0.3333333333": "0.33"} {
		undo := w.edit("agent.inspection.jsonl", old, with)
		says(t, w.ptc(1, check), "first difference: entry")
		undo()
	}
}

func TestFixturesOfTheFirstRelease(t *testing.T) {
	const upgrade, file = "replay upgrade ptc.json --host-config offline/ptc-host.json ", "offline/model.fixtures.jsonl"
	w := stored(t, "v1-agent", counting)
	w.write(file, "\ufeff"+strings.ReplaceAll(w.read(file), "\n", "\r\n")+"\r\n")
	old := w.read(file)
	says(t, w.ptc(5, offline), missed, "ptc replay upgrade")
	says(t, w.ptc(1, upgrade+"--component-override-descriptor", w.ownLoop()), "another application")
	undo := w.edit("stock.clj", ":sku sku", `:sku "B-2"`)
	says(t, w.ptc(1, upgrade), "warehouse.fixtures.jsonl has no line")
	undo()
	says(t, w.ptc(2, "replay upgrade ptc.json --host-config host.json"), "no llm_replay")
	if w.read(file) != old {
		t.Fatal("a refusal changed the file")
	}

	says(t, w.ptc(0, upgrade), "fixtures.jsonl: 6", `{"units":3}`)
	w.write("other.json", `{"task": "Another task.", "agent": {"max_turns": 8}}`)
	says(t, w.ptc(0, upgrade+"--input other.json"), "fixtures.jsonl: 0", "fails")
	for _, w.binary = range []string{w.binary, ""} {
		says(t, w.ptc(0, offline), `{"units":3}`)
		says(t, w.ptc(5, offline+"--input other.json"), missed)
	}
	if w.read(file+BackupSuffix) != old {
		t.Error("the copy is not of the old file")
	}
}

// ownLoop returns the descriptor of an entry that asks in its own words.
func (w *world) ownLoop() string {
	w.write("main.clj", `(ns agent.main) (defn run "Asks." {:signature "(input :map) -> :any"} [input] (tool/llm-request {:messages [{:role :user :content "Hi"}]}))`)
	w.ptc(0, "materialize ptc.json --workflow --component agent.main --source main.clj --accept-widened-effect --out loop")
	return "loop/descriptor.json"
}

func TestUpgradeOfAgentsAtOnce(t *testing.T) {
	w := newWorld(t, func(w http.ResponseWriter, r modeltest.Request) {
		n := regexp.MustCompile(`Task (\d+)`).FindStringSubmatch(r.Body)[1]
		if strings.Contains(r.Body, "tool_call_id") {
			modeltest.Program("(return "+n+")")(w, r)
		} else {
			modeltest.Program("(- "+n+")")(w, r)
		}
	})
	w.workflow(`[(ask "Task 0") (pmap #(agent.core/run-value (str "Task " %) {:model (if (odd? %) "small" "model")}) [1 2 3 3 4 5 6 7 8 9 10 11])]`, "")
	want := w.ptc(0, live+"--inspect a.inspection.jsonl")
	// With no hashes of its own, a record is exported by the exact requests, as the first release's were.
	w.write("a.inspection.jsonl", regexp.MustCompile(`"request_hash":"[^"]*"`).ReplaceAllString(w.read("a.inspection.jsonl"), `"request_hash":""`))
	w.ptc(0, "replay export a.inspection.jsonl --out-dir offline")
	says(t, w.ptc(0, offline), want)
	w.binary = testbin.Reworded(t)
	w.ptc(5, offline)
	says(t, w.ptc(0, "replay upgrade ptc.json --host-config offline/ptc-host.json"), want)
	says(t, w.ptc(0, offline), want)
}

func TestBatchesOfEarlierReleases(t *testing.T) {
	const resume = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out outage --resume"
	for folder, release := range map[string]string{"v1-agent": version.First, "v2-agent": "0.2.0-dev"} {
		t.Run(folder, func(t *testing.T) {
			w := stored(t, folder, modeltest.Program(`(return {:units 1})`))
			for _, c := range [][3]string{
				{"stock.clj", ":on_hand", ":count"}, {"inputs.jsonl", "again", "once more"}, {"host.json", "r1", "r2"},
				{"ptc.json", `"version": 1`, `"version": 1, "limits": {"protocol_errors": 3}`},
				{"ptc.json", `"id": "stock",`, `"library": "cap"}, {"id": "stock",`},
			} {
				undo := w.edit(c[0], c[1], c[2])
				says(t, w.ptc(2, resume), "changed since")
				undo()
			}
			says(t, w.ptc(2, resume, "--component-override-descriptor", w.ownLoop()), "changed since")
			says(t, w.ptc(1, resume), "2 releases of ptc ran this batch: "+release+" and 99.0.0", "4 of 5 runs passed, 1 failed")
			says(t, w.ptc(1, resume), "4 of 5")
			says(t, w.read("outage/report.md"), "2 releases of ptc ran this batch", "| Turns | 8 |")
			says(t, w.read("outage/faults.jsonl"), `"line":2`, "HTTP 503", `"line":4`, "HTTP 503")
			if n := len(w.asked()); n != 3 {
				t.Errorf("%d runs were done, and not the two that met a fault and the last", n)
			}
		})
	}
}
