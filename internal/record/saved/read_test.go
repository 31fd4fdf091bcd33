package saved_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/testkit/agenttest"
)

func TestFindingTheCauseOfTurnNine(t *testing.T) {
	t.Parallel()
	app := agenttest.NineTurns(t)
	contains(t, app.Run(5, "run", "--debug"), "the last entry to fail was 8", "in shop/total, at shop.clj:4:3")
	contains(t, app.Run(0, "inspect", "last", "journal", "--text"), "correction", "workflow called fail", "(* n 120)")

	// The reply with no program belongs to the entry that came of the retry.
	j := inspect[saved.Journal](t, app, "journal", "--entry", "5")
	if got := outline(j); got != "model:ok note:ok model:ok program:continued tool:ok tool:ok" || len(j.Prompts) != 2 || j.Failure != nil {
		t.Errorf("got %s, %+v", got, j)
	}
	w := inspect[saved.Window](t, app, "prompt", "--entry", "5", "--prompt", "-2", "--field", "reply")
	if *w.Text != "The pens come to 360 cents." || w.Prompt != 1 || w.RunPrompt != 5 || w.Status != "continued" || w.PromptStatus != saved.OK {
		t.Errorf("got %+v", w)
	}
	if w := inspect[saved.Window](t, app, "prompt", "--field", "error"); w.Text != nil || w.Status != "evaluation_error" {
		t.Errorf("got %+v", w)
	}
	lacks(t, app.Run(0, "inspect", "last", "journal", "--entry", "1"), "Acme", "1041")

	for args, status := range map[string]int{
		"source --entry 0": 2, "source --limit 0": 2, "source --limit -1": 2, "source --limit 1.5": 2, "source --offset -1": 2,
		"source --field reply": 2, "prompt --field body": 2, "prompt --prompt 0": 2, "nothing": 2,
		"source --entry 9": 1, "source --entry -9": 1, "source --offset 9999": 1, "prompt --entry 1 --prompt 2": 1,
	} {
		app.Run(status, append([]string{"inspect", "last"}, strings.Fields(args)...)...)
	}
}

func TestAMistakeThatWasPutRightIsNotBlamed(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		last reply
		says string
	}{
		{reply{Text: "It is 360."}, "prompt 3 gave no program that could be run; the reply was:\nIt is 360."},
		{reply{Status: 400, Text: "too long"}, "HTTP 400\ntoo long"},
		{reply{Program: "2"}, "turn-limit"},
	} {
		app := agenttest.New(t, reply{Program: "(oops)"}, reply{Program: "1"}, c.last)
		for _, said := range []string{app.Run(5, "run", "--debug"), app.Run(0, "inspect", "last", "journal", "--text")} {
			contains(t, said, c.says)
			lacks(t, said, "oops", "--entry")
		}
		contains(t, app.Run(0, "inspect", "last", "prompt", "--text"), "[system]\n", "[user]\nPrice the order.\n", "[assistant]\n{", "\n[tool]\n")
	}
}

func TestAnEmptyReplyIsNotNull(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{})
	app.Run(5, "run", "--debug")
	contains(t, app.Run(0, "inspect", "last", "prompt", "--field", "reply"), `"text":""`)
	contains(t, app.Run(1, "inspect", "last", "source"), "the run has no entry")
}

func TestPagingGivesEachCodePointOnce(t *testing.T) {
	t.Parallel()
	random, alphabet := rand.New(rand.NewPCG(9, 9)), []rune("a é\u0301日😀\U0010FFFF\n")
	text := make([]rune, 5000)
	for i := range text {
		text[i] = alphabet[random.IntN(len(alphabet))]
	}
	source := `"` + string(text) + `"`
	app := agenttest.New(t, reply{Program: source}, reply{Program: "2"})
	app.Run(5, "run", "--debug")
	run := last(t, app)

	// walk reads from q on, and returns the last query.
	walk := func(read string, q *saved.Query, step func(*saved.Window) *saved.Query) (parts []string, end saved.Query) {
		for q != nil {
			w, err := run.Window(read, *q)
			if err != nil {
				t.Fatal(err)
			}
			parts, end, q = append(parts, *w.Text), *q, step(w)
			if q != nil && *q.Entry != 1 {
				t.Fatalf("the next read is of entry %d", *q.Entry)
			}
		}
		return parts, end
	}
	for _, limit := range []*int{nil, new(7), new(1 + random.IntN(900)), new(5001), new(5002), new(math.MaxInt)} {
		forward, end := walk("source", &saved.Query{Entry: new(-2), Limit: limit}, func(w *saved.Window) *saved.Query { return w.Next })
		backward, _ := walk("source", &end, func(w *saved.Window) *saved.Query { return w.Previous })
		slices.Reverse(backward)
		if strings.Join(forward, "") != source || strings.Join(backward, "") != source {
			t.Errorf("the pages of %+v do not make the source", end)
		}
	}

	whole, _ := run.Journal(saved.Query{})
	var paged []saved.Line
	for q := (&saved.Query{Limit: new(2)}); q != nil; {
		j, err := run.Journal(*q)
		if err != nil {
			t.Fatal(err)
		}
		paged, q = append(paged, j.Records...), j.Next
	}
	if got := outline(saved.Journal{Records: paged}); got != outline(*whole) || len(paged) != whole.Total {
		t.Errorf("got %s", got)
	}
}

func TestReadsChangeNothingAndStartNothing(t *testing.T) {
	t.Parallel()
	asked := make(chan struct{})
	app := agenttest.New(t, reply{Program: `(return (tool/echo {:n 1}))`}, reply{Hang: asked})
	app.Run(0, "run", "--debug")
	// A provider that started would leave a file.
	app.Write("host.json", `{"install": {"tools": {"source": "mcp", "installation_revision": "r1",
		"transport": {"type": "stdio", "command": "touch", "args": [".ptc/started"]}, "tools": {"echo": {"as": "echo", "effect": "read"}}}}}`)
	before, id := app.Snapshot(".ptc"), last(t, app).RunID
	for _, read := range saved.Reads() {
		app.Run(0, "inspect", id, read)
	}
	app.Run(0, "transcript", id, "--traces", ".ptc", "--inspection", ".ptc", "--private-unattended", "--private-output", "x.json")
	app.Run(0, "repl", "--profile", "private-run-analysis-v1", "--resource", "traces=.ptc", "--resource", "inspection=.ptc", "--private-unattended",
		"--session-trace-dir", "s", "-e", fmt.Sprintf(`(mapv #(%% %q {}) [analysis/activity analysis/failure analysis/source analysis/conversation])`, id))
	select {
	case <-asked:
		t.Error("the model was called")
	default:
	}
	if app.Snapshot(".ptc") != before {
		t.Error("the folder has changed")
	}
}

// PtcRunner's files have none of our records. Its users may have saved them in any editor.
func TestPtcRunnersFiles(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(+ 1 nil)`}, reply{Program: `(return 2)`})
	app.Run(0, "run", "--trace-dir", "ours", "--inspect", "ours.inspection.jsonl")
	var theirs string
	for line := range strings.Lines(app.Read("ours.inspection.jsonl")) {
		if slices.ContainsFunc([]string{"prelude-source", "capability-input", "capability-output", "evaluation-source", "run-result"},
			func(kind string) bool { return strings.Contains(line, `"record_type":"`+kind) }) {
			theirs += strings.NewReplacer(`"conversation":1,`, "", `,"turn":1}`, "}", `,"turn":2}`, "}").Replace(line)
		}
	}
	save := func(name, text string) { app.Write(name, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n")+"\r\n") }
	save("old/inspection/my run.inspection.jsonl", theirs)
	save("old/traces/März.jsonl", app.Read("ours/*"))
	for _, ref := range []string{"last", "old/traces/März.jsonl", "old/inspection/my run.inspection.jsonl"} {
		contains(t, app.Run(0, "inspect", ref, "source", "--debug-dir", "old"), `"text":"(return 2)"`, `"status":"returned"`)
	}
	contains(t, app.Run(0, "inspect", "last", "prompt", "--entry", "2", "--debug-dir", "old"), `"run_prompt":2`)
	contains(t, app.Run(1, "inspect", "last", "output", "--debug-dir", "old"), "the output of entry 2 was not recorded")
	contains(t, app.Run(0, "inspect", "last", "journal", "--debug-dir", "ours", "--text"), "evaluation_error")
	contains(t, app.Run(1, "inspect", "last", "source", "--debug-dir", "ours"), "no inspection file")
}

func TestFindingARun(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return "secret")`})
	app.Run(0, "run", "--debug")
	id := last(t, app).RunID
	trace, records := app.Read(".ptc/"+id+".jsonl"), app.Read(".ptc/*.inspection.jsonl")

	app.Write("shared/a.jsonl", trace)
	lacks(t, app.Run(0, "report", "shared/a.jsonl", "--out", "-"), "secret")
	contains(t, app.Run(0, "inspect", "shared/a.jsonl", "source", "--debug-dir", ".ptc"), "secret")

	// A damaged file is named, and does not pass for a missing one.
	app.Write("shared/a.inspection.jsonl", "junk\n"+records)
	app.Write("bad/"+id+".jsonl", "\njunk\n"+trace)
	contains(t, app.Run(1, "inspect", "shared/a.jsonl", "source"), "a.inspection.jsonl:1: the line is not JSON")
	for _, ref := range []string{"last", id} {
		contains(t, app.Run(1, "inspect", ref, "journal", "--debug-dir", "bad"), ".jsonl:2: the line is not JSON")
	}

	// After a power cut, the trace may be the shorter file.
	first, _, _ := strings.Cut(trace, "\n")
	app.Write("cut/a.jsonl", "\n"+first+"\n\x00\x00")
	app.Write("cut/a.inspection.jsonl", records)
	contains(t, app.Run(0, "inspect", "cut/a.jsonl", "source"), "secret")

	app.Write("sessions/all.jsonl", "")
	app.Run(0, "repl", "--trace", "sessions/all.jsonl", "-e", "1")
	app.Run(1, "repl", "--trace", "sessions/all.jsonl", "-e", "(/ 1 0)")
	contains(t, app.Run(0, "inspect", "last", "journal", "--debug-dir", "sessions"), `"status":"error"`)
}

// The reference finds each of them, and git ignores their reports.
func TestRunsWhoseManifestFixesTheID(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return "one")`}, reply{Program: `(return "two")`})
	app.Write("ptc.json", strings.Replace(app.Read("ptc.json"), "{", `{"events": {"run_id": "nightly"},`, 1))
	app.Run(0, "run", "--debug")
	ref := strings.TrimSuffix(filepath.Base(app.Only(".ptc/cmd-*.report.html")), ".report.html")
	app.Run(0, "run", "--debug")
	for name, want := range map[string]string{ref: "one", "last": "two", "nightly": "two"} {
		contains(t, app.Run(0, "inspect", name, "source"), want)
	}
}

func capture(app *agenttest.App, traces, inspection string) error {
	bounds := saved.Bounds{Files: 2, Bytes: 1 << 20}
	c, err := saved.CaptureTraces(app.Path(traces), false, bounds)
	if err == nil {
		_, err = c.WithInspection(app.Path(inspection), bounds)
	}
	return err
}

func TestOneBadLineRefusesACapture(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(return "secret")`})
	app.Run(0, "run", "--trace-dir", "t", "--inspect", "run.inspection.jsonl")
	trace, records := app.Read("t/*"), app.Read("run.inspection.jsonl")
	first, rest, _ := strings.Cut(trace, "\n")
	edit := func(text, old, with string) string { return strings.Replace(text, old, with, 1) }
	for i, c := range []struct {
		want  string
		files map[string]string
	}{
		{"", nil},
		{"", map[string]string{"t/a.jsonl": edit(trace, "workflow-annotation", "from-the-future"), "t/b.private.jsonl": "junk", "t/sub/c.jsonl": "junk"}},
		{"", map[string]string{"t/inputs.jsonl": `{"id": 1}` + "\n" + strings.Repeat("[]\n", 1<<20), "t/more.jsonl": "[1]\n"}},
		{"a.jsonl:2: the line is not JSON", map[string]string{"t/a.jsonl": first + "\nsecret\n" + rest}},
		{"the last line is not JSON", map[string]string{"t/a.jsonl": trace + `{"secret`}},
		{"must begin with run-started", map[string]string{"t/a.jsonl": rest}},
		{"must begin with run-started", map[string]string{"t/a.jsonl": trace + trace}},
		{"after run-stopped", map[string]string{"t/a.jsonl": trace + rest}},
		{"the sequence goes from 2 to 2", map[string]string{"t/a.jsonl": edit(trace, `"sequence":3`, `"sequence":2`)}},
		{"two trace ids", map[string]string{"t/a.jsonl": edit(trace, `"trace_id":"`, `"trace_id":"x`)}},
		{"not in the format", map[string]string{"t/a.jsonl": edit(trace, `{`, `{"secret":1,`)}},
		{"mission_name", map[string]string{"t/a.jsonl": edit(trace, `"mission_name":"default",`, ``)}},
		{"schema_version is 1", map[string]string{"t/a.jsonl": edit(trace, `"schema_version":2`, `"schema_version":1`)}},
		{"hold the same run", map[string]string{"t/b.jsonl": trace}},
		{"3 files to read, and the limit is 2", map[string]string{"t/b.jsonl": "", "t/c.jsonl": ""}},
		{"the limit is 1048576", map[string]string{"t/b.jsonl": strings.Repeat("\n", 1<<20)}},
		{"schema_version is 4", map[string]string{"i/a.inspection.jsonl": edit(records, `"schema_version":5`, `"schema_version":4`)}},
		{"that is not in", map[string]string{"i/a.inspection.jsonl": edit(records, `"capability_id":"`, `"capability_id":"x`)}},
		{"record 1 is about a step or a component", map[string]string{"i/a.inspection.jsonl": edit(records, `"component_id":"`, `"component_id":"x`)}},
		{"", map[string]string{"t/a.jsonl": first + "\n"}}, // a run that is still going
		{"a.jsonl:1: the line is not UTF-8", map[string]string{"t/a.jsonl": "\xff\xfe" + trace}},
		{"", map[string]string{"t/a.jsonl": trace + "\x00\x00", "t/.#a.jsonl": "junk"}},
		{"none of the traces holds", map[string]string{"t/a.jsonl": ""}},
		{"about the same run", map[string]string{"i/b.inspection.jsonl": records}},
	} {
		folder := fmt.Sprint(i, "/")
		app.Write(folder+"t/a.jsonl", trace)
		app.Write(folder+"i/a.inspection.jsonl", records)
		for name, text := range c.files {
			app.Write(folder+name, text)
		}
		err := capture(app, folder+"t", folder+"i")
		if got := fmt.Sprint(err); (err == nil) != (c.want == "") || !strings.Contains(got, c.want) || strings.Contains(got, "secret") ||
			errors.Is(err, saved.ErrVersion) != strings.Contains(c.want, "schema_version") {
			t.Errorf("case %d: got %v, want %q", i, err, c.want)
		}
	}
}

// A damaged record is refused, or can be read in every way.
func TestDamagedRecords(t *testing.T) {
	t.Parallel()
	app := agenttest.New(t, reply{Program: `(tool/echo {:n 1})`}, reply{Program: `(shop/total nil)`})
	app.Run(5, "run", "--debug")
	lines := strings.SplitAfter(app.Read(".ptc/*.inspection.jsonl"), "\n")
	lines = slices.DeleteFunc(lines, func(l string) bool { return strings.Contains(l, `"component_id":"agent.`) })
	random, accepted := rand.New(rand.NewPCG(1, 2)), 0
	for range 150 {
		damaged := slices.Clone(lines)
		for range 3 {
			i := random.IntN(len(damaged))
			swap := [][2]string{{`"offset":`, `"offset":-9`}, {`"offset":`, `"offset":99`}, {"evaluation_id", "capability_id"}, {"capability_id", "evaluation_id"},
				{`"mission_name":"default",`, ""}, {`"result":`, `"other":`}, {`"arguments":`, `"other":`}, {`"place":`, `"other":`}, {damaged[i], ""}}[random.IntN(9)]
			damaged[i] = strings.ReplaceAll(damaged[i], swap[0], swap[1])
		}
		run, err := saved.Parse([]byte(strings.Join(damaged, "")))
		if err != nil {
			continue
		}
		accepted++
		for _, read := range saved.Reads() {
			for _, entry := range []*int{nil, new(1), new(2)} {
				if _, err := run.Inspect(read, saved.Query{Entry: entry}); err != nil && !errors.Is(err, saved.ErrNotFound) {
					t.Errorf("%s: %v", read, err)
				}
			}
		}
	}
	if accepted < 75 {
		t.Errorf("only %d were read", accepted)
	}
}

func turns(n int) []reply {
	replies := slices.Repeat([]reply{{Program: `(def rows (mapv shop/total (range 20))) (take 3 rows)`}}, n)
	replies[n-1].Program = `(return (sum rows))`
	return replies
}

// BenchmarkThousandRuns reads the traces of a thousand agent runs of nine turns.
func BenchmarkThousandRuns(b *testing.B) {
	app := agenttest.New(b, turns(9)...)
	app.Run(0, "run", "--trace-dir", "t")
	trace, id := app.Read("t/*"), strings.TrimSuffix(filepath.Base(app.Only("t/*")), ".jsonl")
	for i := range 1000 {
		other := fmt.Sprintf("cmd-%026d", i)
		app.Write("many/"+other+".jsonl", strings.ReplaceAll(trace, id, other))
	}
	b.SetBytes(int64(len(trace)) * 1000)
	for b.Loop() {
		if runs, _, err := saved.List(app.Path("many")); len(runs) != 1000 {
			b.Fatal(len(runs), err)
		}
	}
}

// BenchmarkRecording runs the command on an agent of 20 turns whose model answers
// at once, in each way in turn. It reports median times, as ratios to no record.
func BenchmarkRecording(b *testing.B) {
	app := agenttest.New(b, turns(20)...)
	ways := []struct {
		name  string
		args  []string
		times []time.Duration
	}{
		{name: "plain", args: []string{"run"}},
		{name: "traced", args: []string{"run", "--trace-dir", "out"}},
		{name: "inspected", args: []string{"run", "--trace-dir", "out", "--inspect", "out/run.inspection.jsonl"}},
		{name: "debug", args: []string{"run", "--debug", "--debug-dir", "out"}},
	}
	app.Run(0, "run")
	for b.Loop() {
		for _, i := range rand.Perm(len(ways)) {
			if err := errors.Join(os.RemoveAll(app.Path("out")), os.Mkdir(app.Path("out"), 0o700)); err != nil {
				b.Fatal(err)
			}
			start := time.Now()
			app.Run(0, ways[i].args...)
			ways[i].times = append(ways[i].times, time.Since(start))
		}
	}
	median := func(times []time.Duration) float64 {
		return slices.Sorted(slices.Values(times))[len(times)/2].Seconds()
	}
	b.ReportMetric(1000*median(ways[0].times), "plain-ms")
	for _, w := range ways[1:] {
		b.ReportMetric(median(w.times)/median(ways[0].times), w.name+"/plain")
	}
}
