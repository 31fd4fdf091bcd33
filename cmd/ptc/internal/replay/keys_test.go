package replay

import (
	"fmt"
	"net/http/httptest"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/version"
)

// echoWorld has a mission whose tools say the arguments that reached their server.
func echoWorld(t *testing.T) *world {
	t.Parallel()
	w := &world{t: t, dir: t.TempDir()}
	w.must(os.Chmod(w.dir, 0o700))
	w.tools = httptest.NewServer(&mcptest.Server{Mode: mcptest.Modern})
	t.Cleanup(w.unplug)
	w.write("ptc-host.json", `{"install": {"ops": {"source": "mcp", "installation_revision": "r1",
		"transport": {"type": "streamable_http", "endpoint": "`+w.tools.URL+`"},
		"tools": {"keys": {"as": "keys", "effect": "read"}, "open": {"as": "open", "effect": "read"}}}}}`)
	w.write("ptc.json", `{"version": 1, "input": {"value": {}},
		"workflow": {"entry": "app/run", "components": [{"id": "app", "path": "app.clj", "dependencies": ["kernel"]}, {"library": "kernel"}]},
		"missions": {"default": {"providers": ["ops"]}}, "providers": {"mission": [{"name": "ops"}]}}`)
	return w
}

// echoes is a program that gives what each call's tool said, or else why it failed.
func echoes(calls ...string) string {
	return `(return (mapv #(or (first (:text (:value %))) (:reason %)) [` + strings.Join(calls, " ") + `]))`
}

// calling makes the application evaluate the echoes of calls.
func (w *world) calling(calls ...string) {
	w.write("app.clj", `(ns app) (defn run [input] (:value (kernel/eval-source "default" `+strconv.Quote(echoes(calls...))+`)))`)
}

func TestKeysArriveAsWritten(t *testing.T) {
	const refused = "invalid_arguments"
	var calls, want []string
	for _, row := range [][2]string{
		{`(tool/open {"SKU-1" 2 "headers" {"Content-Type" "text/csv"}})`, `{"SKU-1":2,"headers":{"Content-Type":"text/csv"}}`},
		{`(tool/keys {:stock {"SKU-1" 1}})`, `{"stock":{"SKU-1":1}}`},
		{`(tool/keys {:stock {"SKU_2" 2}})`, `{"stock":{"SKU_2":2}}`},
		{`(tool/keys {:stock {"SKU-2" 3 "SKU_2" 4}})`, `{"stock":{"SKU-2":3,"SKU_2":4}}`},
		{`(tool/keys {:stock {:SKU-1 5 :SKU-2 6 :SKU-3 7}})`, `{"stock":{"SKU_1":5,"SKU-2":6,"SKU_3":7}}`},
		{`(tool/keys {:stock {:SKU_2 8}})`, `{"stock":{"SKU-2":8}}`},
		{`(tool/keys {:stock {"SKU-2" "many"}})`, refused},
		{`(tool/keys {"dry-run" true})`, `{"dry-run":true}`},
		{`(tool/keys {"dry_run" false})`, `{"dry-run":false}`},
		{`(tool/keys {:dry-run true :max-hits 1})`, `{"dry-run":true,"max_hits":1}`},
		{`(tool/keys {"max-hits" 1 "dry-run" true})`, refused},
		{`(tool/keys {"dry-run" true "dry_run" false})`, refused},
		{`(tool/keys {:dry-run true :dry_run false})`, "ambiguous_arguments"},
		{`(tool/keys {"a-b" 1 "a_b" 2})`, `{"a-b":1,"a_b":2}`},
		{`(tool/keys {:lines [{"unit-price" 2}]})`, `{"lines":[{"unit-price":2}]}`},
	} {
		calls = append(calls, row[0])
		want = append(want, strconv.Quote(row[1]))
	}
	w := echoWorld(t)
	w.calling(calls...)
	says(t, w.ptc(0, live+"--debug"), want...)
	w.unplug()
	says(t, w.ptc(0, "replay check last"), "match")
	w.ptc(0, "replay export last --out-dir offline")
	says(t, w.ptc(0, offline), want...)
}

func TestHyphensInARecordOfTheFirstRelease(t *testing.T) {
	w := echoWorld(t)
	w.calling(`(tool/keys {"dry-run" true "Content-Type" "a" "lines" [{"unit-price" (/ 600 100)}]})`)
	want := w.ptc(0, live+"--inspect a.inspection.jsonl")
	w.unplug()
	// That release kept nothing of a server's hyphens.
	hyphens := regexp.MustCompile(`,"respelled":true|,"x-hyphenated":\[[^\]]*\]`)
	w.write("a.inspection.jsonl", hyphens.ReplaceAllString(w.read("a.inspection.jsonl"), ""))
	w.edit("a.inspection.jsonl", version.Number, version.First)
	w.edit("a.inspection.jsonl", `"unit_price":6`, `"unit_price":6.0`)

	says(t, w.ptc(0, "replay check a.inspection.jsonl"), "match", "ptc "+version.First)
	w.ptc(0, "replay export a.inspection.jsonl --out-dir offline")
	says(t, w.ptc(0, offline), want)
}

func TestUpgradeOfCallsThatWereWrittenOtherwise(t *testing.T) {
	const upgrade = "replay upgrade ptc.json --host-config offline/ptc-host.json"
	var then, now []string
	for _, row := range [][2]string{
		{`{:lines [{:unit-price 6.0 :qty 2}]}`, `{:lines [{:unit-price (/ 600 100) :qty 2}]}`},
		{`{:free {"X_Id" "1-2"}}`, `{:free {"X-Id" "1-2"}}`},
		{`{:free {:X-Id "1-2"}}`, `{:free {:X-Id "1-2"}}`},     // shared the line above
		{`{:free {:n [1.0 -2]}}`, `{:free {:n [(/ 2 2) -2]}}`}, // now shares the line below
		{`{:free {:n [1 -2]}}`, `{:free {:n [1 -2]}}`},
		{`{:lines (for [i (range 20)] {:unit-price (* 1.0 i) :qty i})}`, `{:lines (for [i (range 20)] {:unit-price (/ i 1) :qty i})}`},
	} {
		then = append(then, "(tool/keys "+row[0]+")")
		now = append(now, "(tool/keys "+row[1]+")")
	}
	w := echoWorld(t)
	w.calling(then...)
	want := w.ptc(0, live+"--inspect a.inspection.jsonl")
	w.ptc(0, "replay export a.inspection.jsonl --out-dir offline")
	w.unplug()

	w.write("ptc.json", `{"version": 1, "input": {"value": {"task": "Go."}},
		"workflow": {"entry": "agent.main/run", "components": [{"library": "agent.main"}]}, "missions": {"default": {"providers": ["ops"]}},
		"providers": {"workflow": [{"name": "model"}], "mission": [{"name": "ops"}]}}`)
	w.edit("offline/ptc-host.json", `"install": {`, `"install": {"model": {"source": "llm_replay", "installation_revision": "r1", "fixtures": "model.jsonl"},`)
	submits := func(calls ...string) {
		w.write("offline/model.jsonl", fmt.Sprintf(`{"schema_version":1,"request_hash":"sha256:%064d",`+
			`"response":{"tool_calls":[{"id":"c","name":"run_ptc_lisp","args":{"program":%q}}]}}`, 0, echoes(calls...)))
	}
	const file = "offline/ops.fixtures.jsonl"
	old := w.read(file)

	submits(now[0], `(tool/keys {:free {:n (str (/ 2 2))}})`)
	says(t, w.ptc(1, upgrade), "call 2, of tool/keys", "other calls than under ptc "+version.First, "record the run again")
	if w.read(file) != old {
		t.Fatal("a refusal changed the file")
	}

	submits(now...)
	says(t, w.ptc(5, offline), "ptc replay upgrade")
	says(t, w.ptc(0, upgrade), "ops.fixtures.jsonl: 4", want)
	says(t, w.ptc(0, offline), want)
	upgraded := w.read(file)
	says(t, w.ptc(0, upgrade), want)
	if w.read(file) != upgraded || w.read(file+BackupSuffix) != old {
		t.Error("a second upgrade changed the file, or the copy is not of the old one")
	}
}

func TestAFixtureOfAnotherVersion(t *testing.T) {
	w := echoWorld(t)
	w.calling(`(tool/open {})`)
	w.ptc(0, live+"--debug")
	w.ptc(0, "replay export last --out-dir offline")
	for _, other := range []string{`"1"`, `1.0`, `null`, `2,"new":true`} {
		undo := w.edit("offline/ops.fixtures.jsonl", `"schema_version":1`, `"schema_version":`+other)
		says(t, w.ptc(4, offline), "local_preflight/environment_unavailable", "line 1: schema_version must be the integer 1")
		undo()
	}
}
