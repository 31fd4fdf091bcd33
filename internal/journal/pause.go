package journal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// Pending is a call that waits for a decision.
type Pending struct {
	Evaluation string         `json:"evaluation"`
	Call       int            `json:"call"`
	Tool       string         `json:"tool"`
	Arguments  jsontext.Value `json:"arguments"`
	// PossiblyDone says that it was sent, and no answer was kept.
	PossiblyDone bool `json:"possibly_done,omitzero"`
}

// Pending returns the calls of the last pause that can still be decided, as one that is approved can until it is sent.
func (j *Journal) Pending() []Pending {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.pending)
}

// IsAtRest reports whether the last that happened was a pause, so that an attempt with no decision would only get there again.
func (j *Journal) IsAtRest() bool { return j.last == pauseRecord }

// HasWritten reports whether a call that is not a read has gone out, in any attempt.
func (j *Journal) HasWritten() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.hasWritten
}

// Halt ends an evaluation if another of its run has begun to pause, and is nil otherwise.
func (j *Journal) Halt(t *eval.Thread) error {
	if j.IsStopping() {
		return j.suspend(t)
	}
	return nil
}

// IsStopping reports whether no more evaluations are to begin.
func (j *Journal) IsStopping() bool {
	if j == nil {
		return false
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.isStopping
}

// suspend stops the run. It first waits for the calls that are under way, or they would all be in doubt.
// No other worker gets a turn meanwhile, so the next attempt passes through this very state.
func (j *Journal) suspend(t *eval.Thread) error {
	deadline, _ := t.Deadline()
	ctx, cancel := context.WithDeadline(t.Context(), deadline)
	defer cancel()
	t.LeaveCore()

	j.mu.Lock()
	if !j.isStopping {
		j.await(ctx, &j.unmatched)
	}
	if j.unmatched > 0 && j.stop == nil {
		j.mu.Unlock()
		t.Interrupt()
		return t.Err()
	}
	j.isStopping = true
	j.await(ctx, &j.inFlight)
	if j.stop == nil {
		j.pause()
	}
	j.mu.Unlock()
	return j.trip(t)
}

func (j *Journal) pause() {
	j.pending = nil
	for _, c := range j.active {
		if c.isHeld {
			j.pending = append(j.pending, Pending{
				Evaluation: c.of.id, Call: c.number, Tool: c.tool, Arguments: bytes.Clone(c.arguments), PossiblyDone: c.wasSent,
			})
		}
	}
	if j.commit(&record{Type: pauseRecord, Pending: j.pending, Prints: j.prints}, true) != nil {
		return
	}
	j.halt(&fault.Error{Reason: fault.Suspended, Message: Waiting(j.pending), Cause: toolgate.ErrSuspend})
}

// Waiting says which tools a run waits for.
func Waiting(pending []Pending) string {
	names := make([]string, len(pending))
	for i, p := range pending {
		names[i] = callee(p.Tool)
	}
	return "the run waits for a decision on " + strings.Join(slices.Compact(names), ", ")
}

// tell says what earlier attempts did about c.
func (c *call) tell(say func(kind, text string)) {
	if say == nil || !c.wasHeld {
		return
	}
	say("pause", c.pauseText())
	for _, decision := range c.decisions {
		say("decision", callee(c.tool)+" was "+decision)
	}
}

func (c *call) pauseText() string {
	if c.wasSent && c.isHeld {
		return callee(c.tool) + " may have been done, and waits for a decision"
	}
	return callee(c.tool) + " waits for a decision"
}

func (f *failure) decision() string {
	if f == nil {
		return "answered in the tool's place"
	}
	return "denied: " + f.Details
}

// A Decision settles one pending call. The zero Decision denies it.
type Decision struct {
	Pending
	IsApproval bool
	Answer     *toolgate.Answer // to give in the tool's place
	Reason     string           // of a denial
}

// ErrNotPending is the error of a decision on another call than those that wait.
var ErrNotPending = errors.New("no such call is pending")

// Decide stores decisions, before the attempt runs. It stores none unless each is for a different pending call.
func (j *Journal) Decide(decisions []Decision) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	open, records := slices.Clone(j.pending), make([]*record, len(decisions))
	for i, d := range decisions {
		at := slices.IndexFunc(open, d.is)
		// An approval from before the call was sent has been used.
		if at < 0 || d.IsApproval && open[at].PossiblyDone && !d.PossiblyDone {
			return fmt.Errorf("a decision on %s: %w", callee(d.Tool), ErrNotPending)
		}
		open, records[i] = slices.Delete(open, at, at+1), j.recordOf(&d)
	}
	for _, r := range records {
		j.add(r)
		j.takeNews(r)
	}
	if j.stop != nil {
		return j.stop
	}
	return j.commit(nil, len(records) > 0)
}

func (p *Pending) is(other Pending) bool {
	return p.Evaluation == other.Evaluation && p.Call == other.Call && p.Tool == other.Tool && sameJSON(p.Arguments, other.Arguments)
}

// sameJSON forgives what becomes of arguments that a host has stored as JSON.
func sameJSON(a, b []byte) bool {
	a, err := canon.Exact(a)
	b, _ = canon.Exact(b)
	return err == nil && bytes.Equal(a, b)
}

func (j *Journal) recordOf(d *Decision) *record {
	var r *record
	switch {
	case d.IsApproval:
		return &record{Type: approvedRecord, Evaluation: d.Evaluation, Call: d.Call}
	case d.Answer != nil:
		r = replyOf(*d.Answer, nil)
	default:
		notSent := !j.find(d.Evaluation, d.Call).wasSent
		r = replyOf(toolgate.Answer{}, &provider.Error{Reason: provider.Declined, Details: d.Reason, NotSent: notSent})
	}
	r.Type, r.Evaluation, r.Call = decidedRecord, d.Evaluation, d.Call
	return r
}
