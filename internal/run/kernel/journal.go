package kernel

import (
	"cmp"
	"context"
	"strconv"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/toolgate"
)

// passJournal is the link of a run that keeps a journal.
func passJournal(call *toolgate.Call, next toolgate.Gate) error {
	c := callerOf(call.Thread)
	if call.Tool.Replayed && c.part.HasNextAnswer() {
		_, _ = call.Tool.Call(call.Thread.Context(), call.JSON) // fixtures give their responses in turn, and must keep count
	}
	turn := c.turn
	return c.part.Pass(call, next, func(kind, text string) { c.Recorder.Note(c.place, turn, kind, text) })
}

// What became of a request for the missions, where that was a matter of chance. A later attempt must go the same way.
const (
	wasBusy    = "busy"    // its turn did not come in time
	wasDropped = "dropped" // its worker was stopped before its turn had come
	wasCut     = "cut"     // its worker was stopped after that
)

// nextRequest returns the name of the workflow's next request for the missions, and what has become of it before.
func (c *caller) nextRequest() (name, fate string) {
	if c.Journal == nil {
		return "", ""
	}
	c.requests++
	name = "request " + strconv.Itoa(c.requests)
	return name, c.Journal.Fact(name)
}

// join returns the context of an evaluation that has its part in the run's journal, if there is one.
func (c *caller) join(ctx context.Context) context.Context {
	c.part, ctx = c.Journal.Begin(ctx, cmp.Or(c.journalID, c.id))
	return ctx
}

// checkJournal ends a run as its journal says, if that has stopped it.
func (r *run) checkJournal(end *Outcome) {
	if why := r.Journal.Finish(); why != nil {
		end.Finished = false
		end.fail(string(why.Reason), JournalFailure(why))
	}
}

// JournalFailure returns the diagnostic of a run that its journal has stopped.
func JournalFailure(why *fault.Error) *diag.Diagnostic {
	code := diag.JournalUnavailable
	switch why.Reason {
	case fault.Suspended:
		code = diag.RunSuspended
	case fault.Diverged:
		code = diag.JournalMismatch
	}
	return diag.Wrap(code, &fault.Error{Message: why.Message, Detail: why.Detail, Hint: why.Hint, Cause: why.Cause})
}
