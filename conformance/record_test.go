package conformance

import (
	"bytes"
	"cmp"
	"io"
	"path"
	"slices"
	"testing"

	"github.com/ptc/ptc/conformance/internal/suite"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/kernel"
)

// TestLimitsWhileRecording runs the limits cases as a mission's programs, with everything
// recorded. A mission has limits of its own, so one that ends otherwise than its
// case says is run again, and must end that way with no record too.
func TestLimitsWhileRecording(t *testing.T) {
	if testing.Short() {
		t.Skip("runaway programs use up their time limits")
	}
	t.Parallel()
	topics, err := suite.Load("cases/limits")
	if err != nil {
		t.Fatal(err)
	}
	for _, topic := range topics {
		t.Run(path.Base(topic.Name), func(t *testing.T) {
			t.Parallel()
			for _, c := range topic.Cases {
				if c.Limits["steps"] == 0 && c.Data == nil { // a mission has no quota of steps
					recordCase(t, &c)
				}
			}
		})
	}
}

func recordCase(t *testing.T, c *suite.Case) {
	var private bytes.Buffer
	got, expected := endings(t, c, record.New("run", "run", record.Sink{Trace: io.Discard, Inspection: &private}))
	if _, err := saved.Parse(private.Bytes()); err != nil {
		t.Errorf("%s: %v", c.ID, err)
	}
	if expected {
		return
	}
	if want, _ := endings(t, c, nil); !slices.Equal(got, want) {
		t.Errorf("%s ends in %q with a record, and in %q without", c.ID, got, want)
	}
}

// endings returns the reason of each turn's error, or "", and whether the case expects them all.
func endings(t *testing.T, c *suite.Case, recorder *record.Recorder) (reasons []string, expected bool) {
	turns := c.Turns
	if turns == nil {
		turns = []suite.Turn{c.Turn}
	}
	allows := func(turn suite.Turn, reason string) bool {
		listed, _ := turn.Expect["reasons"].([]any)
		return slices.Contains(listed, any(reason)) || listed == nil && reason == ""
	}
	l := limits.Defaults()
	l[limits.RunDuration], l[limits.EvaluationTimeout], l[limits.SubordinateSourceBytes] = 600_000, 600_000, 1_000_000
	// What must run out of memory may as well do so soon.
	heap := c.Limits["heap_bytes"]
	if allows(c.Turn, "memory_exceeded") {
		l[limits.EvaluationHeap] = min(cmp.Or(heap, 1<<20), 1<<20) / 8
	} else if heap != 0 {
		l[limits.EvaluationHeap] = heap / 8
	}
	if c.Turns == nil && allows(c.Turn, "timeout") {
		l[limits.EvaluationTimeout] = 50
	} else if slices.ContainsFunc(turns, func(turn suite.Turn) bool { return allows(turn, "timeout") }) {
		l[limits.EvaluationTimeout] = 1000
	}
	k, err := kernel.New(&kernel.Config{Limits: l, Missions: map[string]kernel.Mission{"m": {}}})
	if err != nil {
		t.Fatal(err)
	}
	session, expected := k.Open(&kernel.Options{Recorder: recorder}, kernel.PerEvaluation), true
	for _, turn := range turns {
		reason := ""
		if e := session.Eval(t.Context(), "m", "", string(turn.Source)); e.Err != nil {
			reason = string(e.Err.Reason)
		}
		reasons, expected = append(reasons, reason), expected && allows(turn, reason)
	}
	return reasons, expected
}
