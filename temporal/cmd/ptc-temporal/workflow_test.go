package main

import (
	"errors"
	"log/slog"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/testsuite"
)

// The SDK's stand-in for a server skips the waits between attempts.
func TestRetries(t *testing.T) {
	lost, down := temporal.NewHeartbeatTimeoutError(), temporal.NewApplicationError("", "down")
	for name, c := range map[string]struct {
		attempts []error
		writes   bool   // in the last attempt
		want     string // the error's type
	}{
		"lost once":         {[]error{lost, nil}, false, ""},
		"always lost":       {[]error{lost, lost, lost}, false, lostType},
		"a provider down":   {[]error{down, lost, down}, false, "down"},
		"refused":           {[]error{temporal.NewNonRetryableApplicationError("", "refused", nil)}, false, "refused"},
		"a write":           {[]error{nil}, true, ""},
		"lost when writing": {[]error{lost, lost}, true, indeterminateType},
	} {
		var suite testsuite.WorkflowTestSuite
		suite.SetLogger(log.NewStructuredLogger(slog.New(slog.DiscardHandler)))
		env, made := suite.NewTestWorkflowEnvironment().SetTestTimeout(time.Minute), 0
		env.RegisterActivityWithOptions(func(order, []byte) ([]byte, error) {
			made++
			if c.writes && made == len(c.attempts) {
				env.SignalWorkflow(writeSignal, nil)
			}
			return nil, c.attempts[min(made, len(c.attempts))-1]
		}, activity.RegisterOptions{Name: runName})
		env.ExecuteWorkflow(runWorkflow, order{Heartbeat: time.Minute}, []byte("{}"))
		got, err := "", env.GetWorkflowError()
		if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
			got = failure.Type()
		}
		if got != c.want || (err == nil) != (c.want == "") || made != len(c.attempts) {
			t.Errorf("%s: %d attempts gave %v", name, made, err)
		}
	}
}
