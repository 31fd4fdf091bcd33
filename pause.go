package ptc

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"

	"github.com/ptc/ptc/internal/core/goval"
	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/toolgate"
)

// ErrSuspend is for a tool, or the ToolCall hook, to return in the place of doing anything. If the Env is Resumable, the run
// then ends as Suspended, which the program cannot catch. Its error is ErrSuspend too, and holds a [Pause].
var ErrSuspend = toolgate.ErrSuspend

// Approved reports whether the call that has this context has been approved. A tool that returns ErrSuspend asks it first.
func Approved(ctx context.Context) bool { return journal.Approved(ctx) }

// A Pause is a suspended run. It holds the program, the data that it can read, and what its tools have answered.
// It can be resumed once. Whoever stores it must see to it that only one copy is.
type Pause struct {
	journal []byte
	pending []journal.Pending
	isTaken atomic.Bool
	read    *journal.Journal // if UnmarshalBinary has read it, and no attempt has used that
}

// paused is the cause of a suspended run's error.
type paused struct{ *Pause }

func (paused) Error() string { return ErrSuspend.Error() }

func (paused) Unwrap() error { return ErrSuspend }

// PauseOf returns the Pause in the error of a suspended run, and nil for any other.
func PauseOf(err error) *Pause {
	p, _ := errors.AsType[paused](err)
	return p.Pause
}

// MarshalBinary returns p as bytes, which later releases can read too. They are not encrypted or signed.
func (p *Pause) MarshalBinary() ([]byte, error) { return bytes.Clone(p.journal), nil }

// UnmarshalBinary makes p the Pause that gave data.
func (p *Pause) UnmarshalBinary(data []byte) error {
	j, whole, err := journal.Read(data)
	switch {
	case err != nil:
		return fmt.Errorf("ptc: the pause cannot be read: %w", err)
	case whole < len(data) || len(j.Pending()) == 0 || j.Fact(programFact) == "":
		return errors.New("ptc: the pause cannot be read: it has been cut short, or is not of a Go program's run")
	}
	p.journal, p.pending, p.read = bytes.Clone(data), j.Pending(), j
	p.isTaken.Store(false)
	return nil
}

// A PendingCall waits for a decision.
type PendingCall struct {
	ID        int // its place among the calls of the run, from 1
	Name      string
	Arguments json.RawMessage
}

// Pending returns the calls that wait, in the program's order. Under pmap there may be several.
func (p *Pause) Pending() []PendingCall {
	calls := make([]PendingCall, len(p.pending))
	for i, c := range p.pending {
		calls[i] = PendingCall{ID: c.Call, Name: c.Tool, Arguments: bytes.Clone(c.Arguments)}
	}
	return calls
}

// A Decision settles one pending call, with exactly its arguments.
type Decision struct {
	call       PendingCall
	isApproval bool
	reason     string
	answer     *any
}

// Approve lets the call go to its tool, once.
func (c PendingCall) Approve() Decision { return Decision{call: c, isApproval: true} }

// Deny gives the program a tool_error with the reason, and calls nothing.
func (c PendingCall) Deny(reason string) Decision { return Decision{call: c, reason: reason} }

// Answer gives the program v as the tool's answer, and calls nothing.
func (c PendingCall) Answer(v any) Decision { return Decision{call: c, answer: &v} }

func (e *Env) decide(ctx context.Context, j *journal.Journal, decisions []Decision) error {
	var quota toolgate.Quota
	e.limits.setQuota(&quota)
	settled := make([]journal.Decision, len(decisions))
	for i, d := range decisions {
		call := journal.Pending{Evaluation: evaluationID, Call: d.call.ID, Tool: d.call.Name}
		call.Arguments = []byte(d.call.Arguments)
		settled[i] = journal.Decision{Pending: call, IsApproval: d.isApproval, Reason: d.reason}
		if d.answer != nil {
			answer, err := answerOf(ctx, *d.answer, quota.ResultBytes, goval.FromGo)
			if err != nil {
				return fmt.Errorf("the answer for tool/%s: %w", call.Tool, err)
			}
			settled[i].Answer = &answer
		}
	}
	return j.Decide(settled)
}
