package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/ptc/ptc/app"
	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/batch"
)

// A heartbeat's answer brings a cancellation, so this is also how soon one is seen.
const heartbeatInterval = 500 * time.Millisecond

// activities run one application.
type activities struct {
	client client.Client
	local  *batch.Local
	description
}

func work(ctx context.Context, c *command, args []string) (err error) {
	var config app.Config
	local := &batch.Local{ResultBytes: maxPayloadBytes}
	c.StringVar(&config.Host, "host-config", "", "FILE\tThe host document")
	c.StringVar(&config.EnvFile, "env-file", "", "FILE\tNAME=VALUE lines for its credentials")
	c.StringVar(&local.TraceDir, "trace-dir", "", "DIR\tWrite each run's trace to DIR/REF.jsonl")
	slots := c.Int("max-in-flight", 8, "N\tRuns under way at once; by default 8")
	if err := c.parse(args); err != nil {
		return err
	} else if *slots < 1 {
		return c.misuse("--max-in-flight needs a number above 0")
	}
	config.Override = c.override
	loaded, err := app.Load(ctx, c.manifest, config)
	if err != nil {
		return err
	}
	defer func() { err = cmp.Or(loaded.Close(), err) }()
	if local.App = (*application.Handle)(loaded).App(); local.App.Private() {
		return refusePrivate()
	}
	kernel, err := local.App.Kernel(ctx)
	if err != nil {
		return err
	}
	content, identity := local.App.ContentDigest(), local.App.Identity()
	a := &activities{local: local, description: description{
		Content: content, Effective: identity.Effective, Own: identity.Own, First: identity.First,
		RunDuration: local.App.Manifest.Providers.Limits.Duration(limits.RunDuration), CanWrite: kernel.CanWrite(),
	}}
	if a.client, err = c.dial(ctx); err != nil {
		return err
	}
	defer a.client.Close()
	return a.serve(ctx, c.taskQueue(content), *slots)
}

// serve works until a signal, and then lets its runs finish. A second signal ends the process.
func (a *activities) serve(ctx context.Context, queue string, slots int) error {
	ctx, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)
	fatal := make(chan error, 1)
	w := worker.New(a.client, queue, worker.Options{
		MaxConcurrentActivityExecutionSize: slots, WorkerStopTimeout: a.RunDuration + time.Minute,
		MaxHeartbeatThrottleInterval: heartbeatInterval, OnFatalError: func(err error) { fatal <- err },
	})
	w.RegisterWorkflowWithOptions(runWorkflow, workflow.RegisterOptions{Name: runName})
	w.RegisterWorkflowWithOptions(a.describe, workflow.RegisterOptions{Name: describeName})
	w.RegisterActivityWithOptions(a.run, activity.RegisterOptions{Name: runName})
	err := w.Start()
	if err == nil {
		defer w.Stop()
		fmt.Printf("serving %s on the task queue %s\n", a.Effective, queue)
		select {
		case <-ctx.Done():
			return nil
		case err = <-fatal:
		}
	}
	return unavailable("Temporal: %v", err)
}

// describe is a workflow with no activity, which would wait for a slot behind every queued run.
// It ends in its first task, so no other worker ever replays it.
func (a *activities) describe(workflow.Context) (description, error) { return a.description, nil }

func (a *activities) run(ctx context.Context, o order, input []byte) ([]byte, error) {
	info := activity.GetInfo(ctx)
	if o.Effective != a.Effective {
		return nil, temporal.NewNonRetryableApplicationError(fmt.Sprintf("a worker has the application %s, and the batch is of %s", a.Effective, o.Effective), "", nil)
	}
	defer beat(ctx)()
	r, err := a.local.Run(ctx, &batch.Job{Input: input, Ref: info.WorkflowExecution.ID, Note: func() error { return a.announceWrite(ctx, &info) }})
	if d, ok := errors.AsType[*diag.Diagnostic](err); ok && ctx.Err() == nil {
		return nil, temporal.NewApplicationError("on a worker: "+describe(d), string(d.Code))
	} else if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	return r.Pack()
}

// announceWrite tells the workflow that the run must not be repeated. The
// heartbeat then proves that Temporal had not yet given this attempt up, so
// the signal is in the history ahead of any decision to retry.
func (a *activities) announceWrite(ctx context.Context, info *activity.Info) error {
	if err := a.client.SignalWorkflow(ctx, info.WorkflowExecution.ID, info.WorkflowExecution.RunID, writeSignal, nil); err != nil {
		return err
	}
	return a.client.RecordActivityHeartbeat(ctx, info.TaskToken)
}

// beat sends heartbeats until stop returns.
func beat(ctx context.Context) (stop func()) {
	done := make(chan struct{})
	go func() {
		for ticks := time.Tick(heartbeatInterval); ; {
			select {
			case <-ticks:
				activity.RecordHeartbeat(ctx)
			case <-done:
				return
			}
		}
	}()
	return func() { done <- struct{}{} }
}
