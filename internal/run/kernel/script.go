package kernel

import (
	"time"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Script stands in for all that a run learns from outside: the answers of
// its providers, and the time. Evaluations are named by their ids, which the
// same programs always get in the same order.
type Script interface {
	// Answer is an Outside link of the gate, which passes no call on.
	Answer(call *toolgate.Call, next toolgate.Gate) error
	// Now returns an evaluation's next reading of the clock.
	Now(evaluation string) time.Time
	// Timing returns the next count of milliseconds that the kernel tells an evaluation.
	Timing(evaluation string) int64
	// Interrupted may reword the timeout or cancellation that has ended an
	// evaluation, since where that strikes is a matter of chance.
	Interrupted(evaluation string, why *fault.Error) *fault.Error
}

// DropScript lets the session's later evaluations use its providers and the real clock.
func (s *Session) DropScript() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.run.Script = nil
	s.run.gate = s.run.newGate()
}

// clock returns what the evaluation's program reads the time from, or nil for the real clock.
func (c *caller) clock() func() time.Time {
	if c.Script == nil {
		return c.trace.Clock(c.Clock)
	}
	return c.trace.Clock(func() time.Time { return c.Script.Now(c.id) })
}

// timing returns a measured time as the program is to see it.
func (c *caller) timing(d time.Duration) time.Duration {
	ms := d.Milliseconds()
	if c.Script != nil {
		ms = c.Script.Timing(c.id)
	}
	c.trace.Timing(ms)
	return time.Duration(ms) * time.Millisecond
}
