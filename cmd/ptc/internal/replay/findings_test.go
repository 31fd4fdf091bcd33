package replay

import (
	"net/http"
	"os"
	"testing"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

// slipping is a model whose first program writes, and then has two slips.
func slipping(w http.ResponseWriter, r modeltest.Request) {
	all := []string{
		"(tool/ticket {})\n(tool/order {:skew \"A-1\"})\n(-> (tool/warehouse.lookup {:sku \"A-1\"}) :value :onhand)",
		`(return (-> (tool/warehouse.lookup {:sku "A-1"}) :value :on-hand))`,
	}
	modeltest.Program(all[r.N%len(all)])(w, r)
}

func TestAnAgentIsToldEveryFindingAndNothingRuns(t *testing.T) {
	w := newWorld(t, slipping)
	w.workflow(`(agent.core/run-value "Count them." {})`, "")
	says(t, w.ptc(0, live+"--debug"), "3")
	if n := w.tickets.Load(); n != 0 {
		t.Errorf("the refused program took %d tickets", n)
	}
	says(t, w.asked()[1], "none of it ran", "it takes :sku", "did you mean :on_hand?", "Send a corrected program")
	w.ptc(0, "replay export last --out-dir offline")
	w.unplug()
	says(t, w.ptc(0, "replay check last"), "match: 2 prompts")
	says(t, w.ptc(0, offline), "3")
}

// The record is of a release with no checker, which ran all of the first program of slipping.
func TestAProgramThatRanUncheckedRunsAgainInItsReplay(t *testing.T) {
	w := newWorld(t, slipping)
	w.workflow(`(agent.core/run-value "Count them." {})`, "")
	w.unplug()
	record, err := os.ReadFile("testdata/unchecked.inspection.jsonl")
	w.must(err)
	w.write("unchecked.inspection.jsonl", string(record))
	says(t, w.ptc(0, "replay check unchecked.inspection.jsonl --manifest ptc.json"), "match: 2 prompts")
}

func TestProgramsOfTheFirstReleaseStayUnchecked(t *testing.T) {
	const want = `{"answer":{"ticket":"ok","units":3},"planned":1}`
	w := newWorld(t, slipping)
	w.must(os.CopyFS(w.dir+"/old", os.DirFS("../../../../conformance/stored/v1-unchecked")))
	w.dir += "/old"
	w.must(os.Chmod(w.dir, 0o700))
	w.edit("agent.inspection.jsonl", `"/shop/`, `"`+w.dir+"/")
	w.ptc(0, "replay export agent.inspection.jsonl --out-dir again")
	says(t, w.ptc(0, "run ptc.json --host-config again/ptc-host.json --debug"), want)
	w.ptc(0, "replay export last --out-dir third")
	says(t, w.ptc(0, "run ptc.json --host-config third/ptc-host.json"), want)

	w.edit("again/model.fixtures.jsonl", `"unchecked":true,`, "")
	says(t, w.ptc(0, "run ptc.json --host-config again/ptc-host.json"), `"fenced"`)

	// With no fence the program takes a ticket, and so leaves none for the later one.
	w.edit("offline/model.fixtures.jsonl", "```clojure", "")
	w.edit("offline/model.fixtures.jsonl", "(return :fenced)\\n```", "")
	says(t, w.ptc(1, "replay upgrade ptc.json --host-config offline/ptc-host.json"), "no line for its call 3, of tool/ticket")
}
