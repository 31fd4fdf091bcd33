package app

import (
	"context"
	"encoding/json"
	"slices"

	"github.com/ptc/ptc/internal/journal"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Journal makes a run durable, as "ptc run --journal" does.
type Journal struct {
	Dir             string // made if need be; it holds one run
	AskBeforeWrites bool   // pause before each call that is not a read
}

// Start is Run with a journal. If the run pauses, the error is ptc.ErrSuspend, and the Outcome has the pending calls.
// A tool written in Go may return that error to ask for a pause. After a pause, a cancellation or a crash, call Resume.
func (a *App) Start(ctx context.Context, input any, j Journal) (*Outcome, error) {
	loaded, request := (*application.Handle)(a).App(), application.Request{Ref: envelope.NewRef()}
	var err error
	if request.Input, err = loaded.Manifest.GoInput(ctx, input); err == nil {
		request.Journal, err = loaded.CreateJournal(j.Dir, &request, j.AskBeforeWrites)
	}
	if err != nil {
		return outcomeOf(loaded.Refuse(&request, err))
	}
	defer request.Journal.Close()
	return outcomeOf(loaded.Resume(ctx, request, nil))
}

// Resume goes on with the run whose journal is in dir, and may pause again. A call with no decision stays pending.
// For a run that has ended, it returns the stored outcome and calls nothing.
func (a *App) Resume(ctx context.Context, dir string, decisions ...Decision) (*Outcome, error) {
	loaded := (*application.Handle)(a).App()
	j, err := application.OpenJournal(dir)
	if err != nil {
		return outcomeOf(loaded.Refuse(&application.Request{Ref: envelope.NewRef()}, err))
	}
	defer j.Close()
	if end := j.Outcome(); end != nil {
		return outcomeOf(end)
	}
	settled := make([]journal.Decision, len(decisions))
	for i, d := range decisions {
		settled[i] = d.settled
	}
	return outcomeOf(loaded.Resume(ctx, j.Request(), settled))
}

// A PendingCall waits for a decision. It may be stored as JSON, and decided in another process.
type PendingCall struct {
	Evaluation string // with ID, it names the call within its run
	ID         int
	Name       string
	Arguments  json.RawMessage
	// PossiblyDone says that the call was sent before a crash, and no answer was kept.
	PossiblyDone bool
}

// A Decision settles one pending call, with exactly its arguments.
type Decision struct{ settled journal.Decision }

// Approve lets the call go to its tool, once.
func (c PendingCall) Approve() Decision {
	return Decision{journal.Decision{Pending: c.pending(), IsApproval: true}}
}

// Deny fails the call with the reason, and calls nothing.
func (c PendingCall) Deny(reason string) Decision {
	return Decision{journal.Decision{Pending: c.pending(), Reason: reason}}
}

// Answer gives the program an answer in the tool's place, and calls nothing.
func (c PendingCall) Answer(answer json.RawMessage) Decision {
	return Decision{journal.Decision{Pending: c.pending(), Answer: &toolgate.Answer{JSON: slices.Clone(answer)}}}
}

func (c PendingCall) pending() journal.Pending {
	return journal.Pending{Evaluation: c.Evaluation, Call: c.ID, Tool: c.Name, Arguments: []byte(c.Arguments), PossiblyDone: c.PossiblyDone}
}

func pendingCalls(pending []journal.Pending) (calls []PendingCall) {
	for _, p := range pending {
		calls = append(calls, PendingCall{Evaluation: p.Evaluation, ID: p.Call, Name: p.Tool, Arguments: json.RawMessage(p.Arguments), PossiblyDone: p.PossiblyDone})
	}
	return calls
}
