package main

import (
	"errors"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

// Histories outlive processes, so a change to what these take, give or do needs a new name.
const (
	runName      = "ptc.run.v1"      // a workflow, and its activity
	describeName = "ptc.describe.v1" // a workflow
	writeSignal  = "ptc.write.v1"

	// The types of the errors that a submitter tells apart.
	indeterminateType = "Indeterminate"
	lostType          = "Lost"
)

// Temporal refuses a payload of 2 MB, and warns of a history of 10 MB. One of
// ours has the input once and for each attempt, and the result twice.
const (
	maxPayloadBytes = 1_500_000
	maxAttempts     = 3
)

// A description is what a worker says of its application.
type description struct {
	Content, Effective string        // digests
	Own, First         string        // more of them, by which a batch of another release is known
	RunDuration        time.Duration // the limit
	CanWrite           bool
}

// An order is a run, but for its input. The workflow's ID is the run's reference.
type order struct {
	Effective              string
	RunDuration, Heartbeat time.Duration
}

// runWorkflow returns a run's packed result. It retries by itself, because
// whether it may depends on a signal, which no retry policy can see.
//
// Input and result are plain bytes, so that no encoding adds to their size.
func runWorkflow(ctx workflow.Context, o order, input []byte) (result []byte, err error) {
	const margin = time.Minute // for reading the input, and checking the result
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: o.RunDuration + margin, HeartbeatTimeout: o.Heartbeat,
		WaitForCancellation: true, RetryPolicy: &temporal.RetryPolicy{MaximumAttempts: 1},
	})
	writes := workflow.GetSignalChannel(ctx, writeSignal)
	for attempt := 1; ; attempt++ {
		err = workflow.ExecuteActivity(ctx, runName, o, input).Get(ctx, &result)
		wrote := writes.ReceiveAsync(nil)
		refusal, _ := errors.AsType[*temporal.ApplicationError](err)
		switch {
		case err == nil:
			return result, nil
		case wrote: // with a cancellation as its cause, this would close the workflow as merely canceled
			return nil, temporal.NewApplicationError("the run may have written", indeterminateType)
		case attempt == maxAttempts && temporal.IsTimeoutError(err):
			return nil, temporal.NewApplicationErrorWithCause("the run lost its worker too often", lostType, err)
		case attempt == maxAttempts, temporal.IsCanceledError(err), refusal != nil && refusal.NonRetryable():
			return nil, err
		}
		if err := workflow.Sleep(ctx, time.Duration(attempt)*time.Second); err != nil {
			return nil, err
		}
	}
}
