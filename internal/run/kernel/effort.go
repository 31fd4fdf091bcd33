package kernel

import (
	"context"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// countEffort is the link that gives a model's call its Effort, and adds its retries to the run's.
func countEffort(call *toolgate.Call, next toolgate.Gate) error {
	if call.Tool.Alias == "" {
		return next.Pass(call)
	}
	effort := new(provider.Effort)
	call.Effort = effort
	call.Around(func(ctx context.Context, proceed func(context.Context) error) error {
		return proceed(provider.WithEffort(ctx, effort))
	})
	err := next.Pass(call)
	callerOf(call.Thread).retries.Add(int64(effort.Retries()))
	return err
}
