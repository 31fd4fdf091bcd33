package journal_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ptc/ptc/internal/testkit/batchtest"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/modeltest"
	"github.com/ptc/ptc/internal/testkit/testbin"
	"github.com/ptc/ptc/internal/testkit/wait"
)

// A world is an application with a model, a read and a write, which the ptc command is run in.
type world struct {
	*batchtest.World
	t *testing.T
}

func newWorld(t *testing.T, manifest string) world {
	t.Parallel()
	return world{batchtest.New(t, manifest), t}
}

func (w world) command(args ...string) *exec.Cmd {
	cmd := exec.Command(testbin.Path(w.t), args...)
	cmd.Dir = w.Dir
	return cmd
}

// ptc runs the command, checks its status and that it says each of texts, and returns its standard output.
func (w world) ptc(status int, line string, texts ...string) string {
	w.t.Helper()
	got, stdout, stderr := w.try(line)
	if got != status {
		w.t.Fatalf("ptc %s ended with %d, want %d:\n%s%s", line, got, status, stdout, stderr)
	}
	batchtest.Contains(w.t, stdout+stderr, texts...)
	return strings.TrimSpace(stdout)
}

func (w world) try(line string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	cmd := w.command(strings.Fields(line)...)
	cmd.Stdout, cmd.Stderr = &out, &errs
	_ = cmd.Run() // the status says
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

func (w world) expectCalls(want map[string]int) {
	w.t.Helper()
	if got := w.TakeCalls(); !maps.Equal(got, want) {
		w.t.Fatalf("the servers saw %v, want %v", got, want)
	}
}

// agent writes an input whose agent runs these programs, one a turn.
func (w world) agent(programs ...string) {
	input, _ := json.Marshal(map[string]string{"task": strings.Join(programs, " | ")})
	w.Write("input.json", string(input))
}

const (
	run    = "run ptc.json --host-config host.json --input input.json --journal j"
	runAsk = run + " --ask-before-writes"
)

func save(name string) string { return fmt.Sprintf(`{"arguments":{"name":%q},"tool":"save"}`, name) }

func TestAnAgentAsksBeforeEachWrite(t *testing.T) {
	w := newWorld(t, "")
	w.agent(`(tool/look {:name "a"}) (pmap #(tool/save {:name %}) ["b" "c"])`, `(return (tool/save {:name "d"}))`)
	first := `{"pending":[` + save("b") + `,` + save("c") + `]}`
	if got := w.ptc(75, runAsk+" --trace-dir traces --output out.json --inspect run.inspection.jsonl", "ptc resume j --approve"); got != first {
		t.Fatalf("it shows %s", got)
	}
	w.ptc(75, "resume j", first)
	w.expectCalls(map[string]int{"turn 1": 1, "a": 1})

	w.ptc(75, "resume j --approve", `{"pending":[`+save("d")+`]}`)
	w.expectCalls(map[string]int{"turn 2": 1, "b": 1, "c": 1})

	result := w.ptc(0, "resume j --deny not-today --debug --envelope last.json", `"details":"not-today"`, `"reason":"declined"`)
	w.ptc(0, "resume j --approve --envelope again.json", result)
	w.expectCalls(map[string]int{})
	if w.Read("out.json") != result || w.Read("again.json") != w.Read("last.json") {
		t.Errorf("the files differ: %s\n%s\n%s", w.Read("out.json"), w.Read("last.json"), w.Read("again.json"))
	}
	batchtest.Contains(t, w.Read("last.json"), `"mission/save":3`, `"workflow/llm-request":2`)
	traces, _ := filepath.Glob(filepath.Join(w.Dir, "traces", "*"))
	if len(traces) != 1 {
		t.Fatalf("want one trace: %v", traces)
	}
	if trace := w.Read("traces/" + filepath.Base(traces[0])); strings.Count(trace, `"default","name":"save"`) != 2*3 {
		t.Errorf("want each call to start and stop once:\n%s", trace)
	}
	w.ptc(0, "inspect last journal --text", "tool/save waits for a decision", "tool/save was approved", "tool/save was denied: not-today")
	w.ptc(0, "replay check last")

	journal := w.Read("j/journal.jsonl")
	if info, _ := os.Stat(filepath.Join(w.Dir, "j/journal.jsonl")); info.Mode().Perm() != 0o600 || strings.Contains(journal, batchtest.Credential) {
		t.Errorf("the journal has mode %v:\n%s", info.Mode(), journal)
	}
	w.ptc(7, runAsk, "destination_exists")
}

func TestAChangeIsNamedBeforeAnyCall(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a"}`)
	w.ptc(75, runAsk)
	for file, change := range map[string][3]string{
		"app.clj":    {"(ns app)", "(ns app) ;", "the component app has changed"},
		"input.json": {`"a"`, `"b"`, "the input has changed"},
		"ptc.json":   {`["look","save"]`, `["save"]`, "the manifest has changed"},
		"host.json":  {`"r1","transport"`, `"r2","transport"`, "a provider's installation has changed"},
	} {
		was := w.Read(file)
		w.Write(file, strings.Replace(was, change[0], change[1], 1))
		w.ptc(3, "resume j --approve", "journal_mismatch", change[2])
		w.Write(file, was)
	}
	w.ptc(75, "resume j")
	w.expectCalls(map[string]int{})
	w.Write("host.json", strings.Replace(w.Read("host.json"), batchtest.Credential, "a-new-key", 1))
	w.Write("input.json", "\ufeff{ \"save\": \"a\" }\r\n")
	w.ptc(0, "resume j --approve")
	w.expectCalls(map[string]int{"a": 1})
}

func TestOneResumeAtATime(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"hold"}`)
	w.ptc(75, runAsk)
	first := batchtest.Start(t, w.command("resume", "j", "--approve"))
	<-w.Held
	w.ptc(7, "resume j --approve", "journal_in_use")

	first.Kill()
	w.ptc(75, "resume j --approve", `"possibly_done":true`, "may have been done") // the first approval is used up
	w.ptc(75, "resume j", `"possibly_done":true`)
	w.expectCalls(map[string]int{"hold": 1})
	w.Release()
	w.ptc(0, "resume j --approve")
	w.expectCalls(map[string]int{"hold": 1})
}

func TestCtrlCIsNotTheEnd(t *testing.T) {
	w := newWorld(t, "")
	w.agent(`(tool/save {:name "a"}) (tool/look {:name "hold"}) (return 1)`)
	p := batchtest.Start(t, w.command(strings.Fields(run)...))
	<-w.Held
	p.Interrupt()
	p.Expect(130)
	w.Release()
	if got := w.ptc(0, "resume j"); got != "1" {
		t.Errorf("got %s", got)
	}
	w.expectCalls(map[string]int{"turn 1": 1, "a": 1, "hold": 2})
}

func TestAFailedRunStaysFailed(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a"}`)
	w.ptc(75, runAsk)
	w.ptc(5, "resume j --deny no", "workflow_failed")
	w.ptc(5, "resume j --approve", "workflow_failed", "the workflow called fail")
	w.expectCalls(map[string]int{})
}

// The model is told where a program ran out of time, so its next request must hold the same words in every attempt.
func TestAProgramThatRanOutOfTimeEndsTheSameWayAgain(t *testing.T) {
	w := newWorld(t, `,"limits":{"evaluation_timeout_ms":1000}`)
	w.agent(`(def x 1) (loop [i 0] (when (zero? (mod i 99999)) (println i)) (recur (inc i)))`, `(tool/look {:name "hold"})`, `(tool/save {:name "a"}) (return 3)`)
	w.ptc(75, runAsk)
	w.Release()
	w.ptc(0, "resume j --approve", "3")
	w.expectCalls(map[string]int{"turn 1": 1, "turn 2": 1, "turn 3": 1, "hold": 1, "a": 1})
}

func TestWorkersAndMissionsPauseTogether(t *testing.T) {
	w := newWorld(t, "")
	w.Write("app.clj", `(ns app)
(defn- mission [source] (:value (kernel/eval-source "default" source)))
(defn run [_]
  (try (pcalls #(do (tool/llm-request {:system "s" :messages [{:role "user" :content "x"}]}) (/ 1 "stop"))
               #(mission "(def kept 1) (tool/look {:name \"hold\"})") #(mission "(tool/save {:name \"never\"})"))
       (catch Exception e nil))
  (pmap #(if (odd? %)
           (mission (str "(tool/save {:name \"" % "\"}) (return (rand-int 1))"))
           (agent.core/run-value (str "(return " % ")") {:max_turns 2}))
        (range 5)))`)
	w.Write("input.json", `{}`)
	w.OnCall.Store(new(func() { // the model answers the first worker only when the second is in its call
		wait.Until(t, "the call is held", func() bool { return w.Calls("hold") > 0 })
	}))
	w.ptc(75, runAsk, save("1"))
	w.Release()
	w.ptc(75, "resume j --approve", save("3"))
	w.ptc(0, "resume j --approve", `[0,0,2,0,4]`)
	w.expectCalls(map[string]int{"turn 1": 4, "hold": 1, "1": 1, "3": 1})
}

func TestAPrivateRunShowsNoArguments(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"secret","value":"secret"}`)
	w.ptc(75, "run ptc.json --host-config host.json --private-input input.json --private-output out.json --journal j --ask-before-writes", `{"pending":[{"tool":"save"}]}`)
	for range 2 {
		if _, stdout, stderr := w.try("resume j --approve"); strings.Contains(stdout+stderr, "secret") || w.Read("out.json") != `"secret"` {
			t.Errorf("it said %s%s", stdout, stderr)
		}
	}
}

func TestAJournalAsPeopleLeaveIt(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"look":"a","save":"b"}`)
	w.ptc(75, runAsk)
	const file = "j/journal.jsonl"
	whole := w.Read(file)
	lines := strings.SplitAfter(whole, "\n")
	for _, c := range []struct {
		text   string
		status int
		says   string
	}{
		{whole[:len(whole)-9], 75, save("b")},
		{whole + "\x00\x00\x00", 75, save("b")},
		{"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n"), 75, save("b")},
		{strings.Replace(whole, `"name":"b"`, `"name":"c"`, 1), 7, "is damaged"},
		{lines[0] + strings.Join(lines[2:], ""), 7, "line 2 is damaged"},
		{whole + "oops", 7, "is damaged"},
		{"", 7, "no first line"},
	} {
		w.Write(file, c.text)
		w.ptc(c.status, "resume j", c.says)
	}
	w.Write(file, whole)
	if err := os.Chmod(filepath.Join(w.Dir, file), 0o666); err != nil {
		t.Fatal(err)
	}
	w.ptc(7, "resume j --approve", "chmod 600")
	w.ptc(7, "resume nowhere", "is not a journal's folder")
	w.expectCalls(map[string]int{"a": 1})
}

func TestABatchAsksForEachLine(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", `{"look":"a","value":1}`, `{"look":"b","save":"c","value":2}`, `{"task":"(tool/save {:name \"d\"}) (return 3)"}`, `{"save":"e"}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out"
	w.ptc(75, batch+" --ask-before-writes", "1 of 4 runs passed, 3 paused", "pending.jsonl")
	w.ptc(75, batch+" --resume", "3 paused") // it goes on asking
	batchtest.Contains(t, w.Read("out/pending.jsonl"), `"line":2,"pending":[`+save("c"), save("d"), save("e"))
	w.expectCalls(map[string]int{"a": 1, "b": 1, "turn 1": 1})

	w.ptc(5, "resume out/journals/4-1 --deny no")
	w.ptc(1, batch+" --resume --approve", "3 of 4 runs passed, 1 failed")
	w.expectCalls(map[string]int{"c": 1, "d": 1})
	if got := string(w.Results("out")[[2]int{3, 1}].Result.Value); got != "3" || w.Read("out/pending.jsonl") != "" {
		t.Errorf("line 3 gave %s", got)
	}
	batchtest.Contains(t, w.Read("out/report.json"), `"cost": 0.25`)
}

func TestAKilledBatchRepeatsNoCall(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", `{"task":"(tool/save {:name \"a\"}) (tool/look {:name \"hold\"}) (return 1)"}`, `{"look":"b"}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out --journal journals --max-in-flight 1"
	p := batchtest.Start(t, w.command(strings.Fields(batch)...))
	<-w.Held
	p.Kill()
	w.Release()
	w.ptc(7, strings.Replace(batch, "--out out", "--out other", 1), "is not empty")
	w.ptc(0, batch+" --resume", "2 of 2 runs passed")
	w.expectCalls(map[string]int{"turn 1": 1, "a": 1, "hold": 2, "b": 1})
}

func TestAnOutageIsNotKeptInABatchsJournal(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", `{"look":"a"}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out --ask-before-writes"
	w.ToolStatus.Store(503)
	w.ptc(1, batch, "A fault of a provider")
	w.ToolStatus.Store(0)
	w.ptc(0, batch+" --resume")
}

func TestARunGoesOnAfterAnOutage(t *testing.T) {
	w := newWorld(t, "")
	w.agent(`(tool/save {:name "a"})`, `(return 1)`)
	w.ptc(75, runAsk)
	w.ModelStatus.Store(401)
	w.ptc(5, "resume j --approve", "ptc resume j tries the call again")
	w.ptc(5, "resume j", "ptc resume j tries the call again")
	w.ModelStatus.Store(0)
	for range 2 {
		if got := w.ptc(0, "resume j"); got != "1" {
			t.Errorf("got %s", got)
		}
	}
	w.expectCalls(map[string]int{"turn 1": 1, "a": 1, "turn 2": 1})
}

func TestAWriteThatMetAnOutageNeedsANewApproval(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a"}`)
	w.ptc(75, runAsk)
	w.ToolStatus.Store(503)
	w.ptc(5, "resume j --approve")
	w.ToolStatus.Store(0)
	w.ptc(75, "resume j", `"possibly_done":true`)
	w.ptc(0, "resume j --approve")
	w.ptc(0, "resume j")
	w.expectCalls(map[string]int{"a": 1})
}

func TestABatchGoesOnAfterAnOutageWithoutRepeatingAWrite(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", `{"task":"(tool/save {:name \"a\"}) | (return 1)"}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out --ask-before-writes"
	w.ptc(75, batch)
	w.ModelStatus.Store(401)
	w.ptc(1, batch+" --resume --approve", "A fault of a provider")
	w.ModelStatus.Store(0)
	w.ptc(0, batch+" --resume")
	w.expectCalls(map[string]int{"turn 1": 1, "a": 1, "turn 2": 1})
	if report := w.Read("out/report.json"); !strings.Contains(report, `"tokens_in": 20,`) {
		t.Errorf("want each of two turns counted once:\n%s", report)
	}
}

func TestRunsWithLastingOutagesDoNotHoldUpABatch(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", strings.Repeat(`{"look":"a"}`+"\n", 5)+`{"value":1}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out --ask-before-writes --max-in-flight=1"
	w.ToolStatus.Store(503)
	w.ptc(1, batch, "0 of 6")
	w.ptc(1, batch+" --resume", "0 of 6")
	w.ptc(1, batch+" --resume", "1 of 6")
}

func TestARedactedKeyIsNotWrittenBackAfterAPause(t *testing.T) {
	w := newWorld(t, "")
	w.Write("host.json", strings.Replace(w.Read("host.json"), batchtest.Credential, "key-12345678", 1))
	w.agent(`(def text (first (:text (:value (tool/look {:name (str "echo key-" 12345678)}))))) (return (tool/save {:name text}))`)
	w.ptc(75, runAsk, save("[redacted]"))
	w.ptc(0, "resume j --approve", "nothing was written")
	w.expectCalls(map[string]int{"turn 1": 1, "echo key-12345678": 1})
}

func TestAnApprovalCanBeTakenBackUntilItsCallIsSent(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a"}`)
	w.ptc(75, runAsk+" --output out.json")
	w.Write("out.json", "in the way")
	for range 2 {
		w.ptc(7, "resume j --approve", "destination_exists")
	}
	w.remove("out.json")
	w.ptc(5, "resume j --deny second-thoughts")
	w.expectCalls(map[string]int{})
}

func (w world) remove(name string) {
	w.t.Helper()
	if err := os.Remove(filepath.Join(w.Dir, name)); err != nil {
		w.t.Fatal(err)
	}
}

func TestPendingArgumentsHideNothing(t *testing.T) {
	w := newWorld(t, "")
	const name = `é\u202E\u009B\u007F\u001B\u200B\uDB40\uDC41`
	w.Write("input.json", `{"save":"`+name+`"}`)
	w.ptc(75, runAsk, `{"name":"`+name+`"}`)
}

func TestAKillWhilePublishingLosesNothing(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"value":"mine"}`)
	w.ptc(0, "run ptc.json --host-config host.json --private-input input.json --private-output out.json --journal j"+
		" --trace-dir traces --inspect run.inspection.jsonl --envelope e.json")
	var first struct {
		Ref string `json:"run_ref"`
	}
	if err := json.Unmarshal([]byte(w.Read("e.json")), &first); err != nil {
		t.Fatal(err)
	}
	unended, _, _ := strings.Cut(w.Read("j/journal.jsonl"), `"type":"end"`)
	resume := func(status int, texts ...string) {
		t.Helper()
		w.Write("j/journal.jsonl", unended)
		w.remove("e.json")
		w.ptc(status, "resume j --envelope e.json", texts...)
	}
	const written = `{"inspection":"written","result":"written","trace":"written"}`
	resume(0)
	batchtest.Contains(t, w.Read("e.json"), written)

	w.Write("out.json", `"ours"`)
	resume(7, "destination_collision")

	w.remove("out.json")
	w.Write(".ptc-private-result-"+first.Ref+".json", `"mi`)
	resume(0)
	batchtest.Contains(t, w.Read("e.json")+w.Read("out.json"), written, `"mine"`)
}

func TestAProjectsRecordsFollowItsRun(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a","value":"over"}`)
	w.Write("project.json", `{"kind":"ptc-project","version":1,"application":{"path":"ptc.json"},"host":{"path":"host.json"},"debug":true,"artifacts":{"root":".ptc","envelope":true}}`)
	if status, _, stderr := w.try("run project.json --input input.json --journal j --ask-before-writes"); status != 75 || strings.Contains(stderr, "fail") {
		t.Fatalf("it paused with %d: %s", status, stderr)
	}
	w.ptc(0, "resume j --approve")
	w.ptc(0, "inspect last journal --text", "tool/save was approved")
	envelopes, _ := filepath.Glob(filepath.Join(w.Dir, ".ptc/envelopes/*"))
	if len(envelopes) != 1 {
		t.Fatalf("want one envelope: %v", envelopes)
	}
	batchtest.Contains(t, w.Read(".ptc/envelopes/"+filepath.Base(envelopes[0])), `"value":"over"`)
}

// A second attempt starts sooner, so it has time left where the first ran out.
func TestABatchTakesARunThatEndedAsItEnded(t *testing.T) {
	w := newWorld(t, `,"limits":{"run_duration_ms":4000}`)
	w.Write("app.clj", `(ns app) (defn run [_] (mapv #(kernel/eval-source "default" %)
		["(tool/save {:name \"a\"})" "(tool/look {:name \"hold\"})" "(tool/look {:name \"late\"})"]) 1)`)
	w.Write("inputs.jsonl", `{}`)
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out"
	w.ptc(75, batch+" --ask-before-writes")
	w.ptc(6, "resume out/journals/1-1 --approve", "run_timeout")
	w.Release()
	w.ptc(1, batch+" --resume", "0 of 1 run passed")
	batchtest.Contains(t, w.Read("out/results.jsonl"), "run_timeout")
	w.expectCalls(map[string]int{"a": 1, "hold": 1})
}

func TestTheReportOfAPauseIsNoFailure(t *testing.T) {
	w := newWorld(t, "")
	w.Write("input.json", `{"save":"a"}`)
	w.ptc(75, runAsk+" --debug")
	w.ptc(0, "report last --out -", "<title>Paused", "The run pauses: tool/save waits")
}

func TestARunsReferenceNamesItsLastAttempt(t *testing.T) {
	w := newWorld(t, "")
	w.agent(`(tool/save {:name "a"}) (return 1)`)
	w.ptc(75, runAsk+" --debug --envelope e.json")
	ref := regexp.MustCompile(`cmd-\w+`).FindString(w.Read("e.json"))
	w.ptc(0, "inspect "+ref+" journal --text", ref+": paused")
	w.ptc(1, "replay check "+ref, "the run has paused")
	w.ptc(0, "resume j --approve --debug")
	w.ptc(0, "inspect "+ref+" journal --text", ref+": ok")
	w.ptc(0, "replay check "+ref, "match")
}

func TestPausedRunsCountTowardACeiling(t *testing.T) {
	w := newWorld(t, "")
	w.Write("inputs.jsonl", strings.Repeat(`{"task":"(tool/save {:name \"a\"}) (return 1)"}`+"\n", 6))
	const batch = "batch ptc.json --host-config host.json --inputs inputs.jsonl --out out --max-in-flight 1 --max-cost "
	w.ptc(75, batch+"0.5 --ask-before-writes", "2 paused", "stopped early")
	w.ptc(75, batch+"0.5 --resume", "2 paused", "stopped early")
	w.ptc(75, batch+"0.25 --resume", "2 paused", "stopped early")
	w.expectCalls(map[string]int{"turn 1": 2})
}

func TestRetriesCountAfterAPause(t *testing.T) {
	w := newWorld(t, "")
	var requests atomic.Int32
	model := modeltest.Start(t, func(out http.ResponseWriter, r modeltest.Request) {
		if requests.Add(1) > 2 {
			modeltest.Reply{Program: `(tool/save {:name "a"}) (return 1)`}.Serve(out, r)
			return
		}
		out.Header().Set("Retry-After", "0")
		out.WriteHeader(http.StatusServiceUnavailable)
	})
	w.Write("host.json", regexp.MustCompile(`openai-compat:[^"]*`).ReplaceAllLiteralString(w.Read("host.json"), "openai-compat:"+model.URL))
	w.agent("any")
	w.ptc(75, runAsk)
	w.ptc(0, "resume j --approve --envelope e.json")
	batchtest.Contains(t, w.Read("e.json"), `"model_retries":2`)
}

func TestAJournalLeavesASettingInAnAnswer(t *testing.T) {
	w := newWorld(t, "")
	command, args := mcptest.Command(mcptest.Modern)
	w.Write("host.json", fmt.Sprintf(`{"credentials":{"root":{"literal":%q},"key":{"literal":"sk-canary-771"}},"install":{"notes":{
		"source":"mcp","installation_revision":"r1","tools":{"env":{"as":"env","effect":"read"}},
		"transport":{"type":"stdio","command":%q,"args":[%q,%q],"env":{"ROOT":{"binding":"root"},"KEY":{"binding":"key"}}}}}}`, w.Dir, command, args[0], args[1]))
	w.Write("app.clj", `(ns app) (defn run [_] (kernel/eval-source "default" "(return [(tool/env {:text \"ROOT\"}) (tool/env {:text \"KEY\"})])"))`)
	w.Write("ptc.json", `{"version":1,"input":{"value":{}},"missions":{"default":{"providers":["notes"]}},"providers":{"mission":[{"name":"notes"}]},
		"workflow":{"entry":"app/run","components":[{"id":"app","path":"app.clj","dependencies":["kernel"]},{"library":"kernel"}]}}`)
	w.ptc(0, "run ptc.json --host-config host.json --journal j", w.Dir, "[redacted]")
}

func TestMain(m *testing.M) {
	mcptest.Main()
	m.Run()
}
