package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/api/workflow/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/outcome/envelope"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/batch"
)

// A submitter has workers do a batch's runs.
type submitter struct {
	client    client.Client
	queue     string
	heartbeat time.Duration
	workers   description
}

func submit(ctx context.Context, c *command, args []string) error {
	s := new(submitter)
	options, err := s.parse(c, args)
	if err != nil {
		return err
	}
	content, private, err := application.Identify(c.manifest, c.override)
	if err != nil {
		return err
	} else if private {
		return refusePrivate()
	}
	if s.client, err = c.dial(ctx); err != nil {
		return err
	}
	defer s.client.Close()
	s.queue = c.taskQueue(content)
	if err := s.meetWorkers(ctx, content); err != nil {
		return err
	}
	const inFlight = 64
	options.Application = application.Identity{Effective: s.workers.Effective, Own: s.workers.Own, First: s.workers.First}
	options.MaxInFlight = cmp.Or(options.MaxInFlight, inFlight)
	passed, err := batch.Run(ctx, options, s.run, batch.Console{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})
	if err == nil && !passed {
		return errNotPassed
	}
	return err
}

func (s *submitter) parse(c *command, args []string) (*batch.Options, error) {
	for _, f := range batch.Flags() {
		if f.Value == "" {
			c.Bool(f.Name, false, "\t"+f.Help)
		} else {
			c.String(f.Name, "", f.Value+"\t"+f.Help)
		}
	}
	c.DurationVar(&s.heartbeat, "worker-timeout", 30*time.Second, "TIME\tGive up on a worker that is silent for this long; by default 30s")
	if err := c.parse(args); err != nil {
		return nil, err
	}
	if least := 4 * heartbeatInterval; s.heartbeat < least {
		return nil, c.misuse("--worker-timeout must be at least %v", least)
	}
	given := func(name string) string {
		if f := c.Lookup(name); f.Value.String() != f.DefValue {
			return f.Value.String()
		}
		return ""
	}
	for _, f := range batch.Flags() {
		if f.Required && given(f.Name) == "" {
			return nil, c.misuse("--%s %s is required", f.Name, f.Value)
		}
	}
	return batch.ParseOptions(given)
}

// meetWorkers asks one worker what it runs, before any input is sent. Every other must then run the same.
func (s *submitter) meetWorkers(ctx context.Context, content string) error {
	run, err := s.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{ID: envelope.NewRef(), TaskQueue: s.queue, WorkflowExecutionTimeout: s.heartbeat}, describeName)
	if err == nil {
		err = run.Get(ctx, &s.workers)
	}
	const hint = `start "ptc-temporal worker" with the same manifest, components and override`
	switch {
	case temporal.IsTimeoutError(err):
		return unavailable("no worker answered on the task queue %s in %v", s.queue, s.heartbeat).WithHint(hint)
	case err != nil:
		return unavailable("Temporal: %v", err)
	case s.workers.Content != content:
		return diag.New(diag.ConflictingArguments, "a worker on %s has the application %s, and this one is %s", s.queue, s.workers.Content, content).WithHint(hint)
	}
	return nil
}

// run is a batch.Runner. A job's reference is on the disk before its workflow
// starts, so a resume finds that workflow, and never starts a second.
func (s *submitter) run(ctx context.Context, j *batch.Job) (*batch.Result, error) {
	if len(j.Input) > maxPayloadBytes {
		return batch.Refused(j, diag.New(diag.DocumentLimitExceeded, "the line has %d bytes, and only %d can be sent", len(j.Input), maxPayloadBytes).In(diag.InputSource())), nil
	}
	if j.Noted {
		s.rescue(ctx, j)
		r, err := s.await(ctx, j)
		_, gone := errors.AsType[*serviceerror.NotFound](err)
		_, ended := errors.AsType[*temporal.WorkflowExecutionError](err)
		switch {
		case gone && s.workers.CanWrite: // it never started, or Temporal has forgotten it
			return nil, batch.ErrIndeterminate
		case !gone && !ended || ctx.Err() != nil:
			return r, err
		}
	} else if err := j.Note(); err != nil {
		return nil, err
	}
	// Once it is sent it must be waited for, or canceled.
	_, err := s.client.ExecuteWorkflow(context.WithoutCancel(ctx), client.StartWorkflowOptions{
		ID: j.Ref, TaskQueue: s.queue, WorkflowTaskTimeout: min(s.heartbeat, 10*time.Second),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE_FAILED_ONLY,
	}, runName, order{s.workers.Effective, s.workers.RunDuration, s.heartbeat}, j.Input)
	if err != nil {
		return nil, fmt.Errorf("starting a workflow: %w", err)
	}
	return s.await(ctx, j)
}

// rescue ends a workflow that waits on another task queue, once no worker is running it.
// The default queue changes with the shipped libraries, so after an upgrade none would come.
func (s *submitter) rescue(ctx context.Context, j *batch.Job) {
	started := func(a *workflow.PendingActivityInfo) bool {
		return a.GetState() != enums.PENDING_ACTIVITY_STATE_SCHEDULED
	}
	// A worker that is there takes the next task well within the time that it may be silent.
	for idleSince := time.Now(); time.Since(idleSince) < s.heartbeat; time.Sleep(heartbeatInterval) {
		described, err := s.client.DescribeWorkflow(ctx, j.Ref, "")
		if err != nil {
			return // await meets the error too
		}
		d := described.RawResponse
		running := d.GetWorkflowExecutionInfo().GetStatus() == enums.WORKFLOW_EXECUTION_STATUS_RUNNING
		if !running || d.GetExecutionConfig().GetTaskQueue().GetName() == s.queue {
			return
		}
		if slices.ContainsFunc(d.GetPendingActivities(), started) {
			idleSince = time.Now()
		}
	}
	_ = s.client.TerminateWorkflow(ctx, j.Ref, "", "no worker serves its task queue") // it may have just ended; the wait tells
}

// await returns what becomes of a job's workflow. Its error is a
// WorkflowExecutionError only if the run has ended, and is safe to repeat.
func (s *submitter) await(ctx context.Context, j *batch.Job) (*batch.Result, error) {
	var packed []byte
	began, run := time.Now(), s.client.GetWorkflow(ctx, j.Ref, "")
	err := run.Get(ctx, &packed)
	if err != nil && ctx.Err() != nil {
		last, stop := context.WithTimeout(context.WithoutCancel(ctx), s.heartbeat)
		defer stop()
		_ = s.client.CancelWorkflow(last, j.Ref, "") // it may have ended by itself; the wait tells
		err = run.Get(last, &packed)
	}
	failure, _ := errors.AsType[*temporal.ApplicationError](err)
	switch {
	case err == nil:
		r, err := batch.Unpack(packed, s.workers.CanWrite)
		if err == nil {
			r.Queue = batch.Milliseconds(max(time.Since(began)-time.Duration(r.Latency*float64(time.Millisecond)), 0))
		}
		return r, err
	case failure != nil && failure.Type() == lostType:
		return &batch.Result{Facts: batch.Facts{Fault: fmt.Sprintf("the run lost its worker %d times", maxAttempts)}}, nil
	case failure != nil && failure.Type() == indeterminateType:
		return nil, batch.ErrIndeterminate
	case s.workers.CanWrite && (temporal.IsTerminatedError(err) || temporal.IsTimeoutError(err)): // the workflow had no say
		return nil, batch.ErrIndeterminate
	case failure != nil:
		return nil, workerError{failure.Message(), err}
	}
	return nil, err
}

// A workerError has a worker's words without Temporal's.
type workerError struct {
	message string
	cause   error
}

func (e workerError) Error() string { return e.message }
func (e workerError) Unwrap() error { return e.cause }
