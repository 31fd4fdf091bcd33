package record

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// play records a run with every kind of event and record, each payload holding "secret".
func play(r *Recorder) {
	r.StartRun(NewStart(Identity{Overrides: []byte("[]"), Profile: []byte("{}")}, Prelude{Hash: "h", Components: []Component{{ID: "app", Source: "secret"}}}, Prelude{Place: "m", Inventory: "secret"}),
		func() []byte { return []byte(`"secret"`) })
	workflow := r.StartEvaluation("w", Workflow, "secret", Turn{})
	mission := r.StartEvaluation("e", "m", "secret\x1f\xff", r.FirstTurn())
	call := r.StartCall("m", Callee{Name: "notes.read", Alias: "a", Revision: "r1"})
	if r.Private() {
		call.Input([]byte(`{"k":"secret"}`), Turn{})
		call.ObserveMCP(provider.MCPExchange{Transport: "stdio", Request: []byte(`{"z": 1, "a": "secret"}`), Response: []byte("not JSON")})
		call.ObserveModel(provider.ModelExchange{RequestHash: "sha256:0", Status: 200})
		call.Output(true, []byte(`{"status":"ok","value":"secret"}`))
		workflow.Error("workflow_failed", "explicit_failure", "", ErrorDetails{Value: []byte(`"secret"`)})
	}
	call.Stop(false, &provider.Tokens{Input: 3, TotalCost: new(0.5)})
	mission.Stop("continued", Memory{})
	r.Progress("planning")
	r.Progress("secret")
	r.AgentAction(0, "secret", nil)
	r.LimitExceeded("m", "capability_quota")
	workflow.Prints([]string{"secret"})
	workflow.Stop("ok", Memory{})
	r.Result([]byte(`"secret"`))
	r.StopRun(&Stop{Reason: "explicit_failure", FailKind: "secret", Result: []byte(`"secret"`)})
	r.LimitStopped("late")
}

// types checks that each line is canonical and in sequence, and returns their types.
func types(t *testing.T, lines *bytes.Buffer) []string {
	t.Helper()
	var all []string
	for line := range bytes.Lines(lines.Bytes()) {
		if canonical, err := canon.JSON(line); err != nil || string(canonical)+"\n" != string(line) {
			t.Errorf("not canonical (%v): %s", err, line)
		}
		var head struct {
			Type       string `json:"type"`
			RecordType string `json:"record_type"`
			Sequence   int    `json:"sequence"`
		}
		if err := json.Unmarshal(line, &head); err != nil || head.Sequence != len(all)+1 {
			t.Errorf("out of sequence (%v): %s", err, line)
		}
		all = append(all, head.Type+head.RecordType)
	}
	return all
}

func TestSinks(t *testing.T) {
	var whole, short, private bytes.Buffer
	r := New("run\x01", "trace", Sink{Trace: &short, Events: 5}, Sink{Trace: &whole, Inspection: &private})
	play(r)
	for lines, want := range map[*bytes.Buffer]string{
		&whole: "run-started evaluation-started evaluation-started capability-started capability-stopped evaluation-stopped " +
			"workflow-annotation limit-exceeded evaluation-stopped run-stopped",
		&short: "run-started evaluation-started evaluation-started events-dropped run-stopped",
		&private: "prelude-source run-input form-source evaluation-source capability-input mcp-request mcp-response model-exchange " +
			"capability-output execution-error execution-prints run-result",
	} {
		if got := strings.Join(types(t, lines), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
	if strings.Contains(whole.String(), "secret") {
		t.Errorf("the trace holds a payload:\n%s", &whole)
	}
	if dropped := r.Dropped(); dropped["evaluation-stopped"] != 2 || r.Err() != nil {
		t.Errorf("dropped %v, with the error %v", dropped, r.Err())
	}
}

func TestFailures(t *testing.T) {
	reader, closed := io.Pipe()
	_ = reader.Close()
	for _, c := range []struct {
		sink Sink
		want error
	}{
		{Sink{Trace: closed}, ErrTraceSink},
		{Sink{Inspection: closed}, ErrInspectionSink},
		{Sink{Trace: io.Discard, Events: 5, Inspection: io.Discard, RecordBytes: 100, InspectionBytes: 100}, nil},
	} {
		r := New("run", "trace", c.sink)
		play(r)
		if !errors.Is(r.Err(), c.want) {
			t.Errorf("%+v: got %v, want %v", c.sink, r.Err(), c.want)
		}
	}
}

func TestConcurrentCallsKeepTheSequence(t *testing.T) {
	var trace bytes.Buffer
	var group sync.WaitGroup
	r := New("run", "trace", Sink{Trace: &trace})
	for range 50 {
		group.Go(func() { r.StartCall(Workflow, Callee{Name: "t"}).Stop(false, nil) })
	}
	group.Wait()
	if n := len(types(t, &trace)); n != 100 {
		t.Errorf("got %d events", n)
	}
}

func TestPrintsAreBounded(t *testing.T) {
	var private bytes.Buffer
	New("run", "trace", Sink{Inspection: &private}).StartEvaluation("w", Workflow, "", Turn{}).Prints(slices.Repeat([]string{"line"}, 500))
	if got := private.String(); strings.Count(got, `"line"`) != maxPrintLines || !strings.Contains(got, `"truncated":true`) {
		t.Errorf("got %s", got)
	}
}

// BenchmarkTurn writes the eleven events of an agent's turn.
func BenchmarkTurn(b *testing.B) {
	const id, source = "cmd-03wtjn04nzf0aezkt3y7wt5m1p", `(def rows (mapv shop/total (range 20))) (take 3 rows)`
	r, tokens := New(id, id, Sink{Trace: io.Discard}), &provider.Tokens{Input: 1000, Output: 20}
	b.ReportAllocs()
	for b.Loop() {
		r.StartCall(Workflow, Callee{Name: "kernel-mission-model-context"}).Stop(true, nil)
		r.StartCall(Workflow, Callee{Name: provider.ModelRequest, Alias: "m", Revision: "r1"}).Stop(true, tokens)
		call := r.StartCall(Workflow, Callee{Name: "workflow-annotate"})
		r.AgentAction(1, "tool-call", nil)
		call.Stop(true, nil)
		call = r.StartCall(Workflow, Callee{Name: "kernel-eval"})
		r.StartEvaluation("mission-evaluation-2", "default", source, Turn{}).Stop("continued", Memory{})
		call.Stop(true, nil)
	}
}

func TestSecretsAreLeftOut(t *testing.T) {
	var private bytes.Buffer
	r := New("run", "trace", Sink{Inspection: &private})
	r.SetSecrets(func() []string { return []string{`k"ey-0123456`, "anything", "12345678"} })
	r.Result([]byte(`["a k\"ey-0123456 b","anything",12345678]`))
	if want := `["a [redacted] b","anything","[redacted]"]`; !strings.Contains(private.String(), want) {
		t.Errorf("got %s", &private)
	}
}
