package query

import (
	"slices"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/record/saved"
)

func available(yes bool, more ...canon.Member) []byte {
	return canon.Object(append(more, canon.Bool("available?", yes))...)
}

// whole returns the members that close a private answer, which never leaves anything out.
func (s *Source) whole(complete bool, members ...canon.Member) []canon.Member {
	return append(members, canon.Bool("complete?", complete), canon.Int("omitted_count", 0), canon.Text("snapshot_hash", s.Inspection.Hash))
}

func (s *Source) overview(r *saved.Run) []byte {
	inspection, result := available(false), available(false)
	if r.Records != nil {
		p := gather(r)
		inspection = available(true, canon.Text("run_id", r.RunID), canon.Text("trace_id", r.TraceID),
			canon.Int("schema_version", r.Records[0].Version), canon.Int("record_count", len(r.Records)),
			canon.Text("first_timestamp", r.Records[0].Timestamp), canon.Text("last_timestamp", r.Records[len(r.Records)-1].Timestamp),
			canon.Raw("counts", canon.Counts(map[string]int{
				"model_exchanges": len(p.models), "capability_calls": len(p.calls), "generated_sources": len(p.programs),
				"effective_preludes": len(p.preludes), "provider_exchanges": len(p.exchanges),
				"execution_prints": len(p.prints), "execution_errors": len(p.errors),
			})))
		if p.result != nil {
			result = available(true, p.result.or("value", "null"), p.result.or("result_hash", "null"))
		}
		if p.result != nil && r.Result == nil { // it was too large to record
			result = available(false, p.result.or("result_hash", "null"))
		}
	}
	return canon.Object(canon.Raw("run", runJSON(r)), canon.Raw("inspection", inspection), canon.Raw("result", result))
}

func (s *Source) activity(r *saved.Run) []byte {
	events, private := make([][]byte, len(r.Events)), available(false)
	for i := range r.Events {
		events[i] = r.Events[i].Line
	}
	if r.Records != nil {
		p := gather(r)
		private = available(true, s.whole(!r.Cut(), items("capability_calls", p.calls), items("provider_exchanges", p.exchanges),
			items("execution_prints", p.prints), items("execution_errors", p.errors))...)
	}
	return canon.Object(canon.Raw("trace", page(events, s.Traces.Hash, "", 0)), canon.Raw("private", private), canon.Bool("complete?", !r.Cut()))
}

func (s *Source) source(r *saved.Run) []byte {
	p := gather(r)
	return canon.Object(s.whole(!r.Cut(), items("effective_preludes", p.preludes), items("generated_programs", p.programs))...)
}

func (s *Source) failure(r *saved.Run) []byte {
	p, inspectionHash := gather(r), ""
	if r.Records != nil {
		inspectionHash = s.Inspection.Hash
	}
	workflows := workflowsOf(r)
	programs := canon.Array(p.programs, func(program *item) []byte {
		workflow := workflows[program.text("evaluation_id")]
		return program.json(canon.TextOrNull("workflow_evaluation_id", workflow), canon.Text("relationship", relationship(program, workflow, p.errors)))
	})
	return canon.Object(canon.Raw("run", runJSON(r)), items("diagnostics", p.errors), canon.Raw("programs", programs),
		items("effective_preludes", p.preludes), canon.Bool("private_evidence", r.Records != nil), canon.Bool("complete?", !r.Cut()),
		canon.Text("trace_snapshot_hash", s.Traces.Hash), canon.TextOrNull("inspection_snapshot_hash", inspectionHash))
}

// workflowsOf returns, by the id of each program, that of the workflow's evaluation which asked for it.
func workflowsOf(r *saved.Run) map[string]string {
	workflows := map[string]string{}
	for _, step := range r.Steps {
		for up := step.Parent; up != nil && step.Kind == saved.KindProgram; up = up.Parent {
			if up.Kind == saved.KindWorkflow {
				workflows[step.ID] = up.ID
			}
		}
	}
	return workflows
}

// relationship says how near a program is to a run's diagnostics.
func relationship(program *item, workflow string, diagnostics []*item) string {
	blamed := func(id string) bool {
		return id != "" && slices.ContainsFunc(diagnostics, func(d *item) bool { return d.text("evaluation_id") == id })
	}
	switch {
	case blamed(program.text("evaluation_id")):
		return "direct"
	case blamed(workflow):
		return "same_workflow_evaluation"
	case diagnostics != nil && diagnostics[len(diagnostics)-1].first > program.first:
		return "preceding"
	}
	return "unknown"
}
