package cli

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/cmd/ptc/internal/explore"
	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record/query"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/safefile"
)

func transcriptCommand() command {
	return command{
		name:     "transcript",
		operands: "RUN_ID",
		summary:  "Write a run's model conversations to a file, as JSON",
		about:    "RUN_ID may be \"last\".",
		flags: []flag{
			{name: "traces", value: "DIR", required: true, help: "The folder with the run's trace"},
			{name: "inspection", value: "DIR", required: true, help: "The folder with its inspection file"},
			{name: "private-unattended", required: true, help: "Confirm that private data may be written"},
			{name: "private-output", value: "FILE", required: true, help: "A new, owner-only file, in neither folder"},
		},
		run: func(_ context.Context, c *call) error {
			code, err := transcribe(c.operands[0], c.flag("traces"), c.flag("inspection"), c.flag("private-output"))
			if err == nil {
				return nil
			}
			c.note("error: transcript/%s: %s (run_ref: %s)\n", code, fault.Printable(err.Error()), c.ref)
			return exitStatus(1)
		},
	}
}

// transcribe returns, with an error, the code to report it under.
func transcribe(runID, traces, inspection, output string) (code string, err error) {
	to, err := safefile.Check(output)
	if err != nil {
		return "destination_unavailable", err
	}
	source := query.Source{MaxResultBytes: saved.MaxInspectionCaptureBytes}
	if err = outside(output, traces, inspection); err == nil {
		source.Capture, err = explore.Capture(traces, inspection)
	}
	if err == nil && runID == "last" && len(source.Runs) > 0 {
		runID = source.Runs[0].RunID
	}
	var conversation []byte
	if err == nil {
		conversation, err = source.Ask("conversation", runID)
	}
	if err != nil {
		return transcriptCode(err), err
	}
	var is struct {
		Ambiguous bool `json:"ambiguous?"`
		Complete  bool `json:"complete?"`
	}
	_ = json.Unmarshal(conversation, &is)
	switch { // it is canonical
	case is.Ambiguous:
		return "ambiguous_evidence", errors.New("a model call could continue more than one conversation")
	case !is.Complete:
		return "incomplete_evidence", errors.New(`the record was cut, or ends before the run's last model call does; "ptc inspect" reads it as it is`)
	}
	text := canon.Object(canon.Raw("conversation", conversation), canon.Text("run_id", runID), canon.Int("schema_version", 1))
	return "destination_unavailable", to.Write(append(text, '\n'), safefile.OwnerOnly)
}

func transcriptCode(err error) string {
	switch {
	case errors.Is(err, explore.ErrOverlap):
		return "source_separation_failed"
	case errors.Is(err, saved.ErrVersion):
		return "unsupported_schema"
	case errors.Is(err, saved.ErrNotFound):
		return "evidence_unavailable"
	case errors.Is(err, query.ErrTooLarge):
		return "result_limit_exceeded"
	case errors.Is(err, saved.ErrChanged):
		return "source_changed"
	}
	return "source_unavailable"
}
