// Package envelope is the machine-readable outcome of a command, version 2.
//
// An envelope is closed. Beside a normal run's result it holds only counts,
// catalog words and names from the manifest, so it can be stored anywhere.
//
// A command makes one Envelope and fills it in as it goes: how far the run got, what
// became of each artifact, and each failure in turn, of which the first is the primary
// one. JSON then chooses what may be shown, by the run's class and whether it failed.
package envelope

import (
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record"
)

const maxSecondaryErrors = 6

// An Envelope is how one command ended.
type Envelope struct {
	Command string
	Ref     string

	// Result is canonical JSON, or nil. A run's is its value, which a private envelope leaves out.
	Result []byte
	// Errors is empty on success, and otherwise starts with the primary failure.
	Errors []*diag.Diagnostic
	// Run is nil unless Command is "run".
	Run *Run
	// Stored, if set, is the JSON that an earlier process made of it.
	Stored []byte
}

// A Run is what an envelope adds about a run.
type Run struct {
	Class                     Class
	Trace, Inspection, Result State
	Execution                 Execution

	Usage   record.Usage   // unless NotStarted
	Dropped map[string]int // trace events, by type
}

// A Class says who may see a run's result.
type Class string

// The classes. A run is Unclassified until its destinations have been accepted.
const (
	Unclassified Class = "unclassified"
	Normal       Class = "normal"
	Private      Class = "private"
)

// A State says what became of an artifact.
type State string

// The states. The last two are for a private result.
const (
	NotRequested          State = "not_requested"
	NotWritten            State = "not_written"
	Written               State = "written"
	Failed                State = "failed"
	RecoveryWritten       State = "recovery_written"
	FinalizationUncertain State = "finalization_uncertain"
)

// An Execution says how far the workflow got.
type Execution string

// The stages. A Finished workflow gave a result, which may yet have failed its contract.
const (
	NotStarted Execution = "not_started"
	Incomplete Execution = "incomplete"
	Finished   Execution = "finished"
)

// Fail adds err, unless it is nil, after the failures so far.
func (e *Envelope) Fail(err error) {
	if err != nil {
		e.Errors = append(e.Errors, diag.From(err))
	}
}

// Err returns the primary failure, or nil.
func (e *Envelope) Err() error {
	if len(e.Errors) == 0 {
		return nil
	}
	return e.Errors[0]
}

// Value returns a run's result, or nil if the run failed.
func (e *Envelope) Value() []byte {
	if len(e.Errors) > 0 {
		return nil
	}
	return e.Result
}

// JSON returns e as canonical JSON.
func (e *Envelope) JSON() []byte {
	if e.Stored != nil {
		return e.Stored
	}
	var class, states, failure, execution canon.Member
	status, result, secondary := "ok", e.Result, e.Errors
	if len(e.Errors) > 0 {
		status, secondary = "error", e.Errors[1:min(len(e.Errors), 1+maxSecondaryErrors)]
		failure = canon.Raw("error", e.Errors[0].JSON())
	}
	if r := e.Run; r != nil {
		result = canon.Object(canon.Text("result_class", string(r.Class)), canon.Raw("value", result).If(r.Class == Normal))
		class, execution = canon.Text("artifact_class", string(r.Class)), canon.Raw("execution", r.execution())
		states = canon.Raw("artifact_state",
			canon.Object(canon.Text("inspection", string(r.Inspection)), canon.Text("result", string(r.Result)), canon.Text("trace", string(r.Trace))))
	}
	return canon.Object(
		class, states, canon.Text("command", e.Command), failure, execution,
		canon.Raw("result", result).If(e.Run == nil || status == "ok"), canon.Text("run_ref", e.Ref), canon.Int("schema_version", 2),
		canon.Raw("secondary_errors", canon.Array(secondary, (*diag.Diagnostic).JSON)).If(e.Run != nil || status != "ok"), canon.Text("status", status))
}

func (r *Run) execution() []byte {
	state, null := canon.Text("state", string(r.Execution)), []byte("null")
	switch r.Execution {
	case Incomplete:
		return canon.Object(state, r.usage(), canon.Raw("evaluation_memory", null))
	case Finished:
		return canon.Object(state, r.usage(), canon.Raw("evaluation_memory", r.Usage.Memory.JSON()), canon.Text("outcome", "ok"), canon.Raw("diagnostic", null))
	default:
		return canon.Object(state)
	}
}

func (r *Run) usage() canon.Member {
	u, calls := &r.Usage, map[string]int{}
	for name, n := range u.WorkflowCalls {
		calls["workflow/"+name] = n
	}
	for name, n := range u.MissionCalls {
		calls["mission/"+name] = n
	}
	return canon.Raw("usage", canon.Object(append(append(record.ByAlias(u.Models), record.ByModel(u.Models)...),
		canon.Raw("capability_refusals", canon.Counts(u.Refusals)), canon.Int("agent_protocol_errors", u.UnusableReplies),
		canon.Raw("capability_calls", canon.Counts(calls)), canon.Raw("events_dropped", canon.Counts(r.Dropped)),
		canon.Raw("evaluations_by_mission", canon.Counts(u.Evaluations)), canon.Int("subordinate_evaluations", u.TotalEvaluations()),
		canon.Int("model_retries", u.Retries).If(u.Retries > 0),
		canon.Int("protocol_errors", u.ProtocolErrors), canon.Int("remaining_ms", u.Remaining.Milliseconds()),
		canon.Int("evaluation_memory_bytes", u.Memory.DefinitionBytes), canon.Int("evaluation_history_bytes", u.Memory.HistoryBytes),
		canon.Int("evaluation_continuation_bytes", u.Memory.DefinitionBytes+u.Memory.HistoryBytes))...))
}
