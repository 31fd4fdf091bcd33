package batch_test

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/ptc/ptc/internal/config/manifest"
	"github.com/ptc/ptc/internal/testkit/batchtest"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

type world struct {
	*batchtest.World
	t *testing.T
}

func newWorld(t *testing.T, more string, inputs ...string) world {
	t.Parallel()
	w := world{batchtest.New(t, more), t}
	w.Write("in.jsonl", inputs...)
	return w
}

func (w world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testbin.Path(w.t), args...)
	cmd.Dir = w.Dir
	return cmd
}

func (w world) ptc(args ...string) *batchtest.Process {
	return batchtest.Start(w.t, w.command(args...))
}

func arguments(inputs, out string, flags ...string) []string {
	return append([]string{"batch", "ptc.json", "--host-config", "host.json", "--inputs", inputs, "--out", out}, flags...)
}

// batch runs in.jsonl into out.
func (w world) batch(flags ...string) *batchtest.Process {
	return w.ptc(arguments("in.jsonl", "out", flags...)...)
}

func (w world) awaitHeld(p *batchtest.Process, n int) {
	w.t.Helper()
	p.Await(func() bool { return len(w.Held) >= n })
}

func TestVerdicts(t *testing.T) {
	cases := []struct{ line, kind, explanation string }{
		{`{"value":1}`, "", ""},
		{`{"value":{"a":1,"b":[2]},"$expect":{"b":[2.0],"a":1}}`, "", ""},
		{`{"$expect":null,"$schema":"theirs"}`, "", ""},
		{`{"value":3,"$check":"odd?","$expect":3}`, "", ""},
		{`{"value":3,"$check":"(= {\"value\" data/result} data/input)"}`, "", ""},
		{`{"value":"b","$check":"#{\"a\" \"b\"}"}`, "", ""},
		{`{"value":false,"\u0024expect":null}`, "unexpected_value", "expected null and got false"},
		{`{"value":{"a":[1,{"b":2}]},"$expect":{"a":[1,{"b":3}]}}`, "unexpected_value", "at /a/1/b, expected 3 and got 2"},
		{`{"value":{},"$expect":{"a":null}}`, "unexpected_value", "/a is missing"},
		{`{"value":{"a":1},"$expect":{}}`, "unexpected_value", "/a was not expected"},
		{`{"value":4,"$check":"(fn [n] (odd? n))"}`, "check_false", "of 4"},
		{`{"value":{},"$check":":ok"}`, "check_false", ""},
		{`{"$check":"(fail true)"}`, "check_false", ""},
		{`{"$check":"(nil? data/reslt)"}`, "check_error", "reslt"},
		{`{"$check":"(fn [_] (loop [] (recur)))"}`, "check_error", "timeout"},
		{`{"save":"never","$check":"(odd? "}`, "input_invalid", "$check:1"},
		{`{"save":"never","$check":"(tool/save {})"}`, "input_invalid", "tools"},
		{`{"save":"never","$check":true}`, "input_invalid", "string"},
		{`{"save":"never","$Expected":1}`, "input_invalid", `"$expect"`},
		{`{"value":1,}`, "invalid_json", "comma"},
		{"{\"value\":\"caf\xe9\"}", "invalid_json", "UTF-8"},
		{`{"a":1,"a":2}`, "duplicate_property", ""},
		{`[1]`, "input_invalid", "must be an object"},
		{`{"a":"` + strings.Repeat("x", manifest.MaxInputBytes) + `"}`, "document_limit_exceeded", "bytes"},
		{`{"spin":true}`, "run_timeout/timeout", "run_duration_ms"},
		{`{"task":"(fail 1)"}`, "workflow_failed/model-program-failed", ""},
	}
	var lines []string
	for _, c := range cases {
		lines = append(lines, c.line)
	}
	w := newWorld(t, `,"limits":{"run_duration_ms":2500}`, lines...)
	w.batch().Expect(1, "6 of 26 runs passed, 9 missed, 11 failed", "line 7: unexpected_value\nexpected null")
	results := w.Results("out")
	for i, c := range cases {
		if got := results[[2]int{i + 1, 1}].Batch; got.Kind != c.kind || (got.Verdict == "passed") != (c.kind == "") || !strings.Contains(got.Explanation, c.explanation) {
			t.Errorf("%.80s gave %+v", c.line, got)
		}
	}
	if w.Calls("never") > 0 {
		t.Error("a line with a bad check was run")
	}

	schema, err := jsonschema.NewCompiler().Compile("../../../schemas/envelope.schema.json")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(w.Read("out/results.jsonl")) {
		var envelope map[string]any
		err := json.Unmarshal([]byte(line), &envelope)
		for _, ours := range []string{"line", "repeat", "batch"} {
			delete(envelope, ours)
		}
		if err != nil || schema.Validate(envelope) != nil {
			t.Errorf("%s is no envelope: %v", line, schema.Validate(envelope))
		}
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	w := newWorld(t, "", "\ufeff{\"value\":1}\r", " \t\r", "\r", "\ufeff {\"value\":4} \r", "", "")
	w.batch().Expect(0, "2 of 2 runs passed")
	if results := w.Results("out"); string(results[[2]int{4, 1}].Result.Value) != "4" {
		t.Errorf("line 4 is not in %v", results)
	}
	piped := w.command(arguments("-", "out", "--resume")...)
	piped.Stdin = strings.NewReader("{\"value\":1}\n\n\n {\"value\":4}")
	batchtest.Start(t, piped).Expect(0, "2 of 2 runs passed")

	for text, want := range map[string]string{
		"\xff\xfe{\x00}\x00": "UTF-16", "[\n{}\n]": "jq -c '.[]'", `[{"a":1}]`: "array", "{\r\n\"a\":1}": "over lines", "\ufeff\n \n": "holds no input",
		"{}\r{}\r": "CR alone",
	} {
		w.Write("odd.jsonl", text)
		w.ptc(arguments("odd.jsonl", "other")...).Expect(3, "odd.jsonl", want)
	}
	w.ptc(arguments("none.jsonl", "other")...).Expect(3, "none.jsonl: no such file")
	w.ptc(arguments("out", "other")...).Expect(3, "out: is a directory")
	if entries, _ := os.ReadDir(w.Dir); len(entries) != 6 {
		t.Errorf("refusals left something among %v", entries)
	}
}

func TestSlots(t *testing.T) {
	w := newWorld(t, "", `{"look":"hold"}`)
	p := w.batch("--repeat", "7", "--max-in-flight", "3")
	w.awaitHeld(p, 3)
	w.batch("--resume").Expect(7, "another process")
	w.Release()
	p.Expect(0, "7 of 7")
	results := w.Results("out")
	first, last := results[[2]int{1, 1}].Batch, results[[2]int{1, 7}].Batch
	if w.MostAtOnce() != 3 || last.Queue < first.Latency/2 {
		t.Errorf("%d at once; the first run %+v, and the last %+v", w.MostAtOnce(), first, last)
	}
}

func TestQueueIsNotOnTheClock(t *testing.T) {
	w := newWorld(t, `,"limits":{"run_duration_ms":2000}`, `{"look":"hold"}`, `{"look":"hold"}`, `{}`)
	w.batch("--max-in-flight", "1").Expect(1, "1 of 3 runs passed, 2 failed")
	if last := w.Results("out")[[2]int{3, 1}].Batch; last.Verdict != "passed" || last.Queue < 4000 {
		t.Errorf("the last run gave %+v", last)
	}
}

func TestResumeAfterKill(t *testing.T) {
	w := newWorld(t, "", `{"save":"a"}`, `{"bad"}`, `{"look":"hold-read"}`, `{"save":"hold-write"}`, `{"save":"b"}`)
	p := w.batch("--max-in-flight", "2")
	w.awaitHeld(p, 2)
	p.Kill()
	w.Release()
	before := w.Read("out/results.jsonl")
	w.Write("out/results.jsonl", before+`{"line":3,"repeat":1,"bat`)
	w.Write("out/started.jsonl", w.Read("out/started.jsonl")+`{"li`)

	calls := func(want string) {
		t.Helper()
		if got := fmt.Sprint(w.Calls("a"), w.Calls("hold-read"), w.Calls("hold-write"), w.Calls("b")); got != want {
			t.Errorf("the calls are %s, want %s", got, want)
		}
	}
	for range 2 {
		w.batch("--resume").Expect(1, "3 of 5 runs passed, 1 failed, 1 indeterminate", "line 4; --resume --rerun-indeterminate")
		calls("1 2 1 1")
	}
	batchtest.Contains(t, w.Read("out/report.md"), "## Indeterminate", "- Line 4, repeat 1: `cmd-")
	w.batch("--resume", "--rerun-indeterminate").Expect(1, "4 of 5 runs passed, 1 failed (")
	calls("1 2 2 1")
	if len(w.Results("out")) != 5 || !strings.HasPrefix(w.Read("out/results.jsonl"), before) {
		t.Errorf("from\n%s\nto\n%s", before, w.Read("out/results.jsonl"))
	}
}

// Wherever the kills fall, each run ends with one result or none, and no write is done twice.
func TestManyKills(t *testing.T) {
	const n = 120
	var lines []string
	for i := range n {
		lines = append(lines, fmt.Sprintf(`{"%s":"%d","value":%[2]d,"$expect":%[2]d}`, []string{"look", "save"}[i%2], i))
	}
	w := newWorld(t, "", lines...)
	var flags []string
	for _, at := range []int{5, 30, 60, 90} {
		p := w.batch(flags...)
		p.Await(func() bool { return w.Calls(fmt.Sprint(at))+w.Calls(fmt.Sprint(at+1)) > 0 })
		p.Kill()
		flags = []string{"--resume"}
	}
	p := w.batch(flags...)
	p.AwaitText("runs passed")
	p.Await(func() bool { _, err := os.Stat(filepath.Join(w.Dir, "out/report.md")); return err == nil })
	var report struct {
		Passed        int
		Indeterminate []struct{ Line int }
	}
	if err := json.Unmarshal([]byte(w.Read("out/report.json")), &report); err != nil {
		t.Fatal(err)
	}
	if results := w.Results("out"); len(results) != report.Passed || report.Passed+len(report.Indeterminate) != n {
		t.Errorf("%d results, and %+v", len(results), report)
	}
	for _, x := range report.Indeterminate {
		if x.Line%2 != 0 {
			t.Errorf("line %d only reads, and is indeterminate", x.Line)
		}
	}
	for i := 1; i < n; i += 2 {
		if w.Calls(fmt.Sprint(i)) > 1 {
			t.Errorf("line %d wrote twice", i+1)
		}
	}
}

func TestInterrupts(t *testing.T) {
	inputs := []string{`{"look":"hold-read"}`, `{"save":"hold-write"}`, `{}`}
	for name, want := range map[string]string{"once": "2 of 3 runs passed, 1 not run", "twice": "0 of 3 runs passed, 1 indeterminate, 2 not run"} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "", inputs...)
			p := w.batch("--max-in-flight", "2")
			w.awaitHeld(p, 2)
			p.Interrupt()
			p.AwaitText("Waiting for 2 runs")
			if name == "twice" {
				p.Interrupt()
			} else {
				w.Release()
			}
			p.Expect(1, want, "interrupted")
			w.Release()
			w.batch("--resume", "--rerun-indeterminate").Expect(0, "3 of 3")
		})
	}
}

func TestResultsThatAnEditorHasSaved(t *testing.T) {
	w := newWorld(t, "", `{}`, `{"value":2}`)
	w.batch().Expect(0)
	first, _, _ := strings.Cut(w.Read("out/results.jsonl"), "\n")
	edited := "\ufeff" + first + "\r\n\r\n"
	w.Write("out/results.jsonl", edited)
	w.batch("--resume").Expect(0, "2 of 2")
	if added, kept := strings.CutPrefix(w.Read("out/results.jsonl"), edited); !kept || strings.Count(added, "\n") != 1 {
		t.Errorf("the results are now %q", w.Read("out/results.jsonl"))
	}
}

func TestRefusals(t *testing.T) {
	w := newWorld(t, "", `{}`, `{"value":2}`)
	for flags, want := range map[string]string{
		"--repeat 0": "from 1 to", "--max-in-flight many": "whole number", "--max-tokens 1e3": "whole number", "--max-cost $5": "2.50",
		"--max-cost NaN": "above 0", "--rerun-indeterminate": "needs --resume", "--resume": "not a batch's folder",
	} {
		w.batch(strings.Fields(flags)...).Expect(2, want)
	}
	w.batch("--repeat", "2", "--label", "base").Expect(0)
	results := w.Read("out/results.jsonl")
	w.batch().Expect(7, "add --resume")
	w.batch("--resume", "--repeat", "3").Expect(2, "began with --repeat 2")
	w.batch("--resume", "--label", "other").Expect(2, `"base"`)
	for _, c := range []struct{ file, old, new, want string }{
		{"in.jsonl", "2", "3", "in.jsonl has changed"},
		{"in.jsonl", "\n", "\n\n", "in.jsonl has changed"},
		{"out/inputs.jsonl", "2", "3", "out/inputs.jsonl has changed"},
		{"app.clj", ":else value", ":else 1", "have changed"},
		{"host.json", "r1", "r2", "have changed"},
		{"out/batch.json", `"version": 1`, `"version": 2`, "format version 2"},
		{"out/batch.json", `"repeat": 2`, `"repeat": 0`, "damaged"},
		{"out/results.jsonl", `"line"`, `"line`, "results.jsonl:1: the line is damaged"},
		{"out/results.jsonl", "\n", "\n" + results, "results.jsonl:2"},
	} {
		text := w.Read(c.file)
		w.Write(c.file, strings.Replace(text, c.old, c.new, 1))
		w.batch("--resume").Expect(2, c.want)
		w.Write(c.file, text)
	}
	w.batch("--resume").Expect(0, "4 of 4")
	if w.Read("out/results.jsonl") != results {
		t.Error("the results have changed")
	}
}

func TestCeilings(t *testing.T) {
	w := newWorld(t, "", `{"task":"1 | (return 2)"}`)
	one := []string{"--repeat", "6", "--max-in-flight", "1"}
	w.batch(append(one, "--max-tokens", "31")...).Expect(1, "2 of 6 runs passed, 4 not run", "60 tokens are spent")
	w.batch(append(one, "--resume", "--max-tokens", "60")...).Expect(1, "2 of 6")
	w.batch(append(one, "--resume", "--max-cost", "2")...).Expect(1, "4 of 6", "the cost so far is 2,")
	w.batch(append(one, "--resume", "--max-cost", "3")...).Expect(0, "6 of 6")

	w.Write("unpriced.jsonl", `{"task":"(return :unpriced)"}`)
	w.ptc(arguments("unpriced.jsonl", "other", append(one, "--max-cost", "9")...)...).Expect(1, "1 of 6", "stated no cost")
	batchtest.Contains(t, w.Read("other/report.md"), "| Cost | not stated |")
}

func TestCeilingsCountAKilledRun(t *testing.T) {
	w := newWorld(t, "", `{"task":"(return 1)"}`, `{"task":"1 | (return (tool/look {:name \"hold\"}))"}`)
	p := w.batch("--max-in-flight", "1")
	w.awaitHeld(p, 1)
	p.Kill()
	w.Release()
	w.batch("--resume", "--max-tokens", "45").Expect(1, "1 of 2", "45 tokens are spent")
	w.batch("--resume", "--max-cost", "0.75").Expect(1, "1 of 2", "the cost so far is 0.75,")
	w.batch("--resume", "--max-cost", "1").Expect(0, "2 of 2")
}

func TestFaultsThatStopTheBatch(t *testing.T) {
	w := newWorld(t, "", `{"value":1}`)
	w.batch("--repeat", "40", "--trace-dir", "ptc.json").Expect(1, "40 not run", "invalid_trace_destination")

	// Files may have 8 blocks, as if the disk then were full.
	full := w.command(arguments("in.jsonl", "out", "--resume")...)
	full.Path, full.Args = "/bin/sh", append([]string{"sh", "-c", `ulimit -f 8 && exec "$@"`, "sh"}, full.Args...)
	batchtest.Start(t, full).Expect(1, "not run", "results.jsonl: file too large")
	done := len(w.Results("out"))

	w.batch("--resume", "--trace-dir", "out/traces", "--inspect", "out/payloads").Expect(0, "40 of 40")
	ref := w.Results("out")[[2]int{1, 40}].Ref
	batchtest.Contains(t, w.Read("out/traces/"+ref+".jsonl")+w.Read("out/payloads/"+ref+".inspection.jsonl"), "run-stopped")
	if traces, _ := os.ReadDir(filepath.Join(w.Dir, "out/traces")); done == 0 || len(traces) != 40-done {
		t.Errorf("%d runs were kept, and %d more were done", done, len(traces))
	}
}

func TestPlaytest(t *testing.T) {
	w := newWorld(t, "",
		`{"task":"(def n 2) | (return n)","$expect":2}`,
		`{"task":"(+ 1 1)"}`,
		`{"task":"(def n 1) | (def n 1) | (return n)"}`,
		"{\"value\":\"`` | <b>\\u001b[2J\u202e\",\"$expect\":\"\\n# x\"}")
	w.batch("--repeat", "2", "--label", "a|`b").Expect(1, "4 of 8 runs passed, 2 missed, 2 failed")
	report := w.Read("out/report.md")
	batchtest.Contains(t, report,
		"| Outcome | `` a¦`b `` |", "| 50.0% |", "| Turns | 2 / 3 / 3 / 3 |", "| Turns | 16 |", "| Tokens in | 160 |", "| Cost | 4 |",
		"| `workflow_failed/turn-limit` | 2 |", "| Runs that repeated a program | 4 |", "not proof",
		"4 repeated programs and 6 idle turns in 2 of 2 runs", "- Line 4, ```` {")
	if strings.ContainsAny(report, "\x1b\u202e") || strings.Contains(report, "\n# x") || strings.Contains(report, "- Line 1") {
		t.Errorf("the report is:\n%s", report)
	}
	batchtest.Contains(t, w.Read("out/report.json"), `"version": 1`, `"pass_rate": 0.5`, `"tokens_out": 80`, `"runs_with_repeated_programs": 4`)
}

func TestCompare(t *testing.T) {
	same, worse, better, other := `{"look":"x"}`, `{"value":1,"$check":"odd?"}`, `{"value":2,"$check":"odd?"}`, `{"value":30}`
	w := newWorld(t, "", same, worse, better, other, `{"only":"a"}`)
	w.batch("--label", "base", "--repeat", "2").Expect(1)
	w.Write("app.clj", strings.Replace(w.Read("app.clj"), ":else value", ":else (some-> value inc)", 1))
	w.Write("in.jsonl", other, better, "", worse, same)
	w.ptc(arguments("in.jsonl", "new")...).Expect(1)

	w.ptc("batch", "compare", "out", "new").Expect(0, "3 of 4 shared inputs changed", "1 in the first, and 0 in the second",
		"| Pass rate of finished runs | 80.0% | 75.0% |",
		"## Worse in `new`\n\n- Line 2, `"+worse+"`\n  - `base`: 2 of 2 passed, with `1`\n  - `new`: 0 of 1 passed, with `2`",
		"## Better in `new`\n\n- Line 3", "same pass rate\n\n- Line 4", "with `31`")
	w.ptc("batch", "compare", "out", "new", "--json").Expect(0, `"b":{"line":4,"runs":1,"passed":0,"outcomes":["2"]}`)
	w.ptc("batch", "compare", "out", "out").Expect(0, "0 of 5 shared")
	w.ptc("batch", "compare", "out", "base").Expect(2, "base is not a batch's folder")
}

func TestValuesOnlyWithDebug(t *testing.T) {
	w := newWorld(t, "", `{"value":"hunter2"}`)
	w.Write("app.clj", "(ns app) (defn run [input] (fail (:value input)))")
	w.batch().Expect(1, "--debug")
	w.ptc(arguments("in.jsonl", "debug", "--debug")...).Expect(1, "hunter2")
	if results := w.Read("out/results.jsonl"); strings.Contains(results, "hunter2") {
		t.Error(results)
	}
}

func TestPrivate(t *testing.T) {
	w := newWorld(t, "", `{"value":"hunter2"}`, `{"value":"hunter2","$expect":1}`, `{"$check":"(hunter2"}`, `{"value":"hunter2","$check":"inc"}`,
		`{"task":"(fail :hunter2)"}`)
	p := w.batch("--private", "--debug")
	p.Expect(1, "1 of 5 runs passed, 2 missed, 2 failed")
	compare := w.ptc("batch", "compare", "out", "out")
	compare.Expect(0)
	if shown := p.Said() + compare.Said() + w.Read("out/results.jsonl") + w.Read("out/report.json") + w.Read("out/report.md"); strings.Contains(shown, "hunter2") {
		t.Errorf("the secret is in:\n%s", shown)
	}
	if got := w.Read("out/private/" + w.Results("out")[[2]int{1, 1}].Ref + ".json"); got != `"hunter2"` {
		t.Errorf("the result is %s", got)
	}
	err := filepath.Walk(filepath.Join(w.Dir, "out"), func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %v", path, info.Mode())
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestManual(t *testing.T) {
	w := newWorld(t, "")
	page, err := os.ReadFile("../../../docs/batch.md")
	if err == nil {
		err = os.CopyFS(filepath.Join(w.Dir, "examples/batch"), os.DirFS("../../../examples/batch"))
	}
	if err != nil {
		t.Fatal(err)
	}
	script := "set -e\n"
	for line := range strings.Lines(string(page)) {
		if strings.HasPrefix(line, "    ptc ") {
			script += line
		}
	}
	shell := exec.Command("/bin/sh", "-c", script)
	shell.Dir, shell.Env = w.Dir, []string{"PATH=" + filepath.Dir(testbin.Path(t))}
	batchtest.Start(t, shell).Expect(0, "5 of 5 runs passed", "25 of 25 runs passed", "0 of 5 shared inputs changed")
}
