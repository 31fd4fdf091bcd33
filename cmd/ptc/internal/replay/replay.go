// Package replay does again what the record of a run says was done.
//
// Check runs the application with no provider: a kernel.Script gives each call
// the answer that it got then, and each program the times that it read. That
// makes a second record, and the check is a comparison of the two. Calls that
// overlapped need no care, since workers take turns in a fixed order however
// long their tools take. Our own wording is taken out of that comparison first (restate.go).
//
// The rest take answers out of a record. Fixtures and Offline write them as
// providers, a Server speaks them as a model would, and a Request can be edited
// and put to the live model again.
//
// Every error is a *diag.Diagnostic, or that of a context that has ended.
package replay

import (
	"errors"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/record/saved"
)

// Open is saved.Open for a record that has its inspection file.
func Open(ref, folder string) (*saved.Run, error) {
	run, err := saved.Open(ref, folder)
	switch {
	case errors.Is(err, saved.ErrVersion):
		return nil, diag.New(diag.RecordVersionDiffers, "%v", err)
	case err != nil:
		return nil, diag.New(diag.RecordUnavailable, "%v", err)
	case run.Unstarted():
		return nil, diag.New(diag.RecordUnavailable, "the run %s did not start (%s), so it has no answers", run.RunID, run.Reason).WithHint("name an earlier run")
	case run.Files.Inspection == "":
		return nil, diag.New(diag.RecordUnavailable, "the run %s has only a trace, which holds no answers", run.RunID).WithHint(recordAgain)
	}
	return run, nil
}

const recordAgain = "record it again with --debug"

// Flaw returns why run cannot stand for all that happened, or nil if it can.
func Flaw(run *saved.Run) *diag.Diagnostic {
	if d := flawSoFar(run); d != nil {
		return d
	}
	const cut = "the record ends before the run does: the run was killed or is still going, or a file was cut"
	switch ended := run.Result != nil || run.Failure != nil; {
	case run.Paused():
		return diag.New(diag.RecordIncomplete, "the run has paused").WithHint("finish it with ptc resume --debug, which records the whole run")
	case run.Torn, run.Status == saved.Unfinished && run.Files.Trace != "":
		return incomplete(cut)
	case !ended && run.Files.Trace == "":
		return incomplete(cut + "; if this is a session, only its trace can say that it ended")
	case !ended && run.EntryCall() != nil, !answered(run.Steps):
		return incomplete(cut)
	}
	return nil
}

// flawSoFar is Flaw, but lets the record end early.
func flawSoFar(run *saved.Run) *diag.Diagnostic {
	for i, r := range run.Records {
		if r.Sequence != i+1 {
			return incomplete("%s lacks its record %d", run.Files.Inspection, i+1)
		}
	}
	switch ended := run.Result != nil || run.Failure != nil; {
	case run.ExtrasStopped, run.Overflowed():
		return incomplete("the inspection file is cut: it ran out of room for what a replay needs")
	case run.Origin == nil && ended:
		return diag.New(diag.RecordVersionDiffers, "the record does not say which application ran, or on what input, as PtcRunner's do not").WithHint(recordAgain)
	case run.Origin == nil, run.Input == nil:
		return incomplete("the record ends before it says what ran")
	}
	if all := forms(run); len(all) > 0 && !strings.HasSuffix(all[0].ID, "-evaluation-1") {
		return incomplete("recording began in the middle of the session, so the earlier forms are unknown")
	}
	for _, s := range run.Steps {
		if s.Evaluation != nil && s.Evaluation.ClockTruncated {
			return diag.New(diag.RecordIncomplete, "%s read the clock more often than a record keeps", title(s))
		}
	}
	return nil
}

func incomplete(format string, args ...any) *diag.Diagnostic {
	return diag.New(diag.RecordIncomplete, format, args...).WithHint(recordAgain)
}

// answered reports whether the inspection file says how each of steps ended.
func answered(steps []*saved.Step) bool {
	return !slices.ContainsFunc(steps, func(s *saved.Step) bool {
		return isCall(s) && s.Call.Result == nil || s.Evaluation != nil && s.Evaluation.Outcome == ""
	})
}

func isCall(s *saved.Step) bool {
	return s.Kind == saved.KindModel || s.Kind == saved.KindTool
}

// forms returns what was submitted to a session, and nothing for a run.
func forms(run *saved.Run) []*saved.Step {
	if run.EntryCall() != nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(run.Steps), func(s *saved.Step) bool { return s.Entry == 0 || s.Parent != nil })
}
