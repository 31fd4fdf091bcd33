package kernel

import (
	"cmp"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Script stands in for all that a run learns from outside: the answers of
// its providers, the time and chance. Evaluations are named by their ids, which the
// same programs always get in the same order.
type Script interface {
	// Answer is an Outside link of the gate, which passes no call on.
	Answer(call *toolgate.Call, next toolgate.Gate) error
	// Now returns an evaluation's next reading of the clock.
	Now(evaluation string) time.Time
	// Seed returns the seed of an evaluation's random numbers.
	Seed(evaluation string) string
	// LastSleep returns the number, from 1, of the sleep in which an evaluation ran out of time, or 0.
	LastSleep(evaluation string) int
	// Timing returns the next count of milliseconds that the kernel tells an evaluation.
	Timing(evaluation string) int64
	// Interrupted may reword the timeout or cancellation that has ended an
	// evaluation, since where that strikes is a matter of chance.
	Interrupted(evaluation string, why *fault.Error) *fault.Error
	// Overran reports whether an evaluation's time ran out before it got any further than its calls so far.
	Overran(evaluation string) bool
	// RanDespite reports whether a program was run although it has this first finding, as by a release that did not find it.
	RanDespite(evaluation string, finding *fault.Error) bool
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
	if c.Script != nil {
		return c.trace.Clock(func() time.Time { return c.Script.Now(c.id) })
	}
	var now func() time.Time
	if readings := c.recorded[c.id].Clock; readings != nil {
		now = playback(readings)
	}
	return c.trace.Clock(c.part.Clock(now))
}

// playback returns a clock that gives the readings, and then runs on from the last, since a program may be waiting for it.
func playback(readings []time.Time) func() time.Time {
	var last, given time.Time
	return func() time.Time {
		if len(readings) == 0 {
			return last.Add(time.Since(given))
		}
		last, given, readings = readings[0], time.Now(), readings[1:]
		return last
	}
}

// seed returns the seed of the evaluation's random numbers, and records it.
func (c *caller) seed() string {
	seed := c.part.Seed(func() string { return cmp.Or(c.recorded[c.id].Seed, eval.NewSeed()) })
	if c.Script != nil {
		seed = c.Script.Seed(c.id)
	}
	c.trace.Seed(seed)
	return seed
}

// sleep serves Thread/sleep. Under a script it does not wait, and so is told in which sleep the time ran out.
func (c *caller) sleep(t *eval.Thread, d time.Duration) error {
	if c.Script != nil {
		d = 0
	}
	turn := c.suspendTurn()
	err := c.part.Sleep(t, d)
	c.turn = turn
	c.sleeps++
	if err == nil && c.Script != nil && c.sleeps == c.Script.LastSleep(c.id) {
		err = t.Trip(fault.New(fault.Timeout, "the time ran out during a sleep"))
	}
	if t.Err() != nil {
		c.trace.LastSleep(c.sleeps)
	}
	return err
}

// overran returns the timeout of a program that a script, which does not wait, has let go too far. Otherwise it is nil.
func (c *caller) overran() *fault.Error {
	if c.Script == nil || !c.Script.Overran(c.id) {
		return nil
	}
	return fault.New(fault.Timeout, "the time had run out")
}

// timing returns a measured time as the program is to see it.
func (c *caller) timing(d time.Duration) time.Duration {
	ms := c.part.Reading(d.Milliseconds)
	if c.Script != nil {
		ms = c.Script.Timing(c.id)
	}
	c.trace.Timing(ms)
	return time.Duration(ms) * time.Millisecond
}
