package ptc

import (
	"cmp"
	"fmt"
	"time"

	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/toolgate"
)

// Limits are the quotas of each run, and of each turn of a session.
// A zero field means its default, never "unlimited".
type Limits struct {
	Timeout     time.Duration // of computing and waiting for tools, but not for a core: 1 second
	HeapBytes   int64         // of live data: 10,000,000
	Steps       int64         // by default only the timeout bounds them
	ResultBytes int64         // of the result when printed: 1,000,000

	ToolCalls        int   // 256
	ToolCallsPerName int   // by default only ToolCalls bounds them
	ToolBytes        int64 // of one call's arguments, and of its answer, as JSON: 1,000,000
}

const (
	defaultToolCalls = 256
	defaultToolBytes = 1_000_000
)

// WithLimits returns an Env that is e with other limits, such as those of one tenant. A zero field stays as it is in e.
// It is cheap, and fails only if a limit is negative.
func (e *Env) WithLimits(l Limits) (*Env, error) {
	if min(int64(l.Timeout), l.HeapBytes, l.Steps, l.ResultBytes, int64(l.ToolCalls), int64(l.ToolCallsPerName), l.ToolBytes) < 0 {
		return nil, fmt.Errorf("ptc: a limit is negative: %+v", l)
	}
	other, old := *e, e.limits
	other.limits = Limits{
		Timeout:     cmp.Or(l.Timeout, old.Timeout),
		HeapBytes:   cmp.Or(l.HeapBytes, old.HeapBytes),
		Steps:       cmp.Or(l.Steps, old.Steps),
		ResultBytes: cmp.Or(l.ResultBytes, old.ResultBytes),

		ToolCalls:        cmp.Or(l.ToolCalls, old.ToolCalls),
		ToolCallsPerName: cmp.Or(l.ToolCallsPerName, old.ToolCallsPerName),
		ToolBytes:        cmp.Or(l.ToolBytes, old.ToolBytes),
	}
	l = other.limits
	other.settings.Limits = meter.Limits{Timeout: l.Timeout, HeapBytes: l.HeapBytes, Steps: l.Steps}
	other.settings.ResultBytes = l.ResultBytes
	other.settings.Fix()
	return &other, nil
}

// WithLimits is [Env.WithLimits] for a program, which is not compiled again.
func (p *Program) WithLimits(l Limits) (*Program, error) {
	env, err := p.env.WithLimits(l)
	if err != nil {
		return nil, err
	}
	other := *p
	other.env = env
	return &other, nil
}

func (l *Limits) setQuota(q *toolgate.Quota) {
	q.ArgumentBytes = cmp.Or(l.ToolBytes, defaultToolBytes)
	q.ResultBytes = q.ArgumentBytes
	q.Calls, q.CallsPerName = cmp.Or(l.ToolCalls, defaultToolCalls), l.ToolCallsPerName
}
