package record

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ptc/ptc/internal/core/canon"
)

func started(sink Sink) *Recorder {
	r := New("run", "trace", sink)
	r.StartRun(NewStart(Identity{}, Prelude{}), func() []byte { return []byte("{}") })
	return r
}

func reservedCall(r *Recorder, name string) *Call {
	return r.StartCall(Workflow, Callee{Name: name, Reserved: true})
}

// Whatever floods a trace, it keeps the events that it would have kept without, and counts the rest.
func TestFloodsPushNothingOut(t *testing.T) {
	floods := []struct {
		events int
		once   func(*Recorder)
	}{
		{2, func(r *Recorder) { reservedCall(r, "cap-list").Stop(true, nil) }},
		{2, func(r *Recorder) { reservedCall(r, "kernel-eval").Stop(false, nil) }},
		{1, func(r *Recorder) { r.Progress("planning") }},
		{1, func(r *Recorder) { r.LimitExceeded("m", "capability_quota") }},
	}
	random := rand.New(rand.NewPCG(16, 2))
	for range 40 {
		var trace bytes.Buffer
		sink, programs := Sink{Trace: &trace, Events: 3 + random.Int64N(300)}, random.IntN(40)
		r, events := started(sink), 1
		for i := range programs {
			flood := floods[random.IntN(len(floods))]
			for range random.IntN(150) {
				flood.once(r)
				events += flood.events
			}
			r.StartEvaluation(strconv.Itoa(i), "m", "1", Turn{}).Stop("continued", Memory{})
			events += 2
		}
		r.StopRun(new(Stop))
		kinds := types(t, &trace)
		for _, n := range r.Dropped() {
			events -= n
		}
		kept := len(slices.DeleteFunc(slices.Clone(kinds), func(kind string) bool { return kind == "events-dropped" || kind == "run-stopped" }))
		if len(kinds) > int(sink.Events) || kept != events || kinds[len(kinds)-1] != "run-stopped" {
			t.Fatalf("with room for %d, and %d not dropped, got %v", sink.Events, events, kinds)
		}
		if got, want := strings.Count(trace.String(), `"evaluation_id"`), min(2*programs, int(sink.Events)-3); got != want {
			t.Fatalf("with room for %d, %d events of evaluations were kept, not %d", sink.Events, got, want)
		}
	}
}

func TestAFloodLeavesRoomForOtherRoutines(t *testing.T) {
	for _, limit := range []int64{0, 20} {
		var trace, private bytes.Buffer
		r := started(Sink{Trace: &trace, Inspection: &private, Events: limit})
		for range 5000 {
			reservedCall(r, "runtime-remaining").Stop(true, nil)
			r.Note(Workflow, Turn{}, "refusal", strings.Repeat("x", 5000))
		}
		r.Progress("failed")
		r.Note(Workflow, Turn{}, "stop", "turn_limit")
		r.StopRun(new(Stop))
		if n := len(types(t, &trace)); n > 2*freeRoutines+4 || !strings.Contains(trace.String(), `"stage":"failed"`) {
			t.Errorf("the trace has %d events, or lacks the annotation", n)
		}
		if private.Len() > 1<<20 || !strings.Contains(private.String(), "turn_limit") || r.Cut() {
			t.Errorf("the inspection file has %d bytes, lacks the last note, or is cut", private.Len())
		}
	}
}

func TestAFullInspectionFileKeepsItsEnding(t *testing.T) {
	large := canon.AppendString(nil, strings.Repeat("x", 30_000))
	for _, sink := range []Sink{{InspectionBytes: 40_000}, {Bytes: 40_000}} {
		var private bytes.Buffer
		sink.Inspection = &private
		r := started(sink)
		entry := r.StartEvaluation("w", Workflow, "", Turn{})
		for _, arguments := range [][]byte{large, large, []byte("{}")} {
			call := r.StartCall(Workflow, Callee{Name: "t"})
			call.Input(arguments, Turn{})
			call.Output(true, []byte("{}"))
		}
		entry.Error("workflow_failed", "explicit_failure", "", ErrorDetails{Value: large})
		r.StopRun(new(Stop))
		const want = "run-input capability-input capability-output capability-input capability-output execution-error records-dropped"
		if got := strings.Join(types(t, &private), " "); got != want || !r.Cut() {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		if !strings.Contains(private.String(), `{"counts":{"capability-input":1,"capability-output":1}}`) {
			t.Errorf("the counts are wrong in %s", private.Bytes()[private.Len()-300:])
		}
	}
}
