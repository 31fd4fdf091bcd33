package kernel

import (
	"errors"
	"math"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/record"
)

// What only a private record is told. All of it is built on scratch heaps, so
// that recording spends no quota and cannot change how a run ends.

// maxRecordedValue bounds the text of a value. A longer one is kept as a preview.
const maxRecordedValue = 256 << 10

func preview(v value.Value) string {
	text, _ := codec.Preview(value.ScratchHeap(), v) // that heap has no limit to trip
	return text
}

// failJSON returns a value given to fail as a record keeps it.
func failJSON(v value.Value) []byte { return jsonOrPreview(v, maxRecordedValue) }

// jsonOrPreview returns the JSON of v or, if it has none within limit, of its preview.
func jsonOrPreview(v value.Value, limit int64) []byte {
	json, err := codec.AppendCanonical(value.ScratchHeap(), nil, v, codec.Result, limit)
	if err != nil {
		return canon.AppendString(nil, preview(v))
	}
	return json
}

// inputJSON returns nil for an input with no JSON form, which only a Go caller can give.
func (r *run) inputJSON() []byte {
	json, _ := codec.AppendJSON(value.ScratchHeap(), nil, r.Input, codec.Result, math.MaxInt32)
	return json
}

func (r *run) recordOutcome(trace *record.Evaluation, e *Evaluation) {
	if !r.Recorder.Private() {
		return
	}
	o := record.Outcome{Verdict: string(e.Verdict), Err: e.Err, Prints: e.Prints, FailStack: e.failStack}
	if e.Err == nil {
		o.Printed, _ = Printed(e.Value, maxRecordedValue)
	} else if exit, ok := errors.AsType[*eval.Exit](e.Err); ok && exit.Failed {
		o.Failure, o.FailStack = failJSON(exit.Value), exit.Stack // a worker's
	}
	if e.Verdict == Failed {
		o.Failure = failJSON(e.Value)
	}
	trace.Outcome(&o)
}

// recordEnding is recordOutcome for the call of the entry. Its value is the run's result, which has a record already.
func (r *run) recordEnding(trace *record.Evaluation, end *Outcome) {
	if !r.Recorder.Private() {
		return
	}
	o := record.Outcome{Verdict: string(Returned), Failure: end.failValue, Prints: end.Prints, FailStack: end.failStack, Rejected: end.rejected}
	if end.Err != nil {
		o.Verdict, o.Err = string(EvaluationError), end.Err.Why
	}
	if end.reason == "explicit_failure" {
		o.Verdict, o.Err = string(Failed), nil
	}
	trace.Outcome(&o)
}

// agentNote serves kernel-note, by which an agent's loop tells the record what it is doing:
// {:turn n} when it begins turn n, from 0, and {:kind k :reason r} for a
// decision. The kind :stop ends the conversation.
func agentNote(t *eval.Thread, args value.Value) (value.Value, error) {
	c := callerOf(t)
	a, valid := unpack(t, args, "turn", "kind", "reason")
	switch turn, kind := a[0], name(a[1]); {
	case !valid || !c.Recorder.Private():
	case turn.IsInt() && (turn.Int() == 0 || c.turn == record.Turn{}):
		c.turn = c.Recorder.FirstTurn()
	case turn.IsInt():
		c.turn.Number++
	case kind == "correction" || kind == "retry" || kind == "stop":
		c.Recorder.Note(c.place, c.turn, kind, name(a[2]))
		if kind == "stop" {
			c.turn = record.Turn{}
		}
	}
	return value.Nil, t.Err()
}

// suspendTurn returns the turn of the worker that is about to wait, which must
// put it back. Workers change only while one waits, so each keeps its own.
func (c *caller) suspendTurn() (turn record.Turn) {
	turn, c.turn = c.turn, turn
	return turn
}
