package record

import (
	"time"

	"github.com/ptc/ptc/internal/core/fault"
)

// maxReadings bounds the readings of the clock that one evaluation keeps.
const maxReadings = 10_000

// An Outcome is how an evaluation ended, payloads included.
type Outcome struct {
	Verdict string       // as a mission's status in the trace
	Printed string       // the value as pr-str shows it, or a preview; "" if there is none
	Failure []byte       // the value given to fail, in canonical JSON; else nil
	Err     *fault.Error // may be nil
	Prints  []string

	FailStack []fault.Frame // the call of fail and those around it, innermost first
	Rejected  []byte        // what the entry gave that could not be the result, in canonical JSON; else nil
}

// Outcome keeps how the evaluation ended, and what it read from Clock. The recorder must be private.
func (e *Evaluation) Outcome(o *Outcome) {
	e.keep(&EvaluationOutcome{
		Where: e.place.where(), Outcome: o.Verdict, Printed: o.Printed, Prints: o.Prints, Error: errorOf(o.Err),
		FailValue: o.Failure, FailStack: framesOf(o.FailStack), Rejected: o.Rejected,
		Clock: e.readings, Timings: e.timings, ClockTruncated: e.moreReadings, Seed: e.seed, LastSleep: e.lastSleep,
	})
}

// A Chance is what an evaluation met that would differ in another run: the time, and random numbers.
type Chance struct {
	Clock []time.Time `json:"clock,omitzero"`
	Seed  string      `json:"seed,omitzero"`
}

// Clock returns the clock for the evaluation's program: now, which may be nil
// for the real one, with its readings kept if a sink is private.
func (e *Evaluation) Clock(now func() time.Time) func() time.Time {
	if e == nil || !e.r.Private() {
		return now
	}
	if now == nil {
		now = time.Now
	}
	return func() time.Time {
		t := now()
		if e.room() {
			e.readings = append(e.readings, t)
		}
		return t
	}
}

// Seed keeps the seed of the program's random numbers, which only a private sink is told.
func (e *Evaluation) Seed(seed string) {
	if e != nil {
		e.seed = seed
	}
}

// LastSleep keeps the number of the first sleep from which the program did not wake.
func (e *Evaluation) LastSleep(n int) {
	if e != nil && e.lastSleep == 0 {
		e.lastSleep = n
	}
}

// Timing keeps, if a sink is private, a count of milliseconds that the program was told.
func (e *Evaluation) Timing(ms int64) {
	if e != nil && e.r.Private() && e.room() {
		e.timings = append(e.timings, ms)
	}
}

func (e *Evaluation) room() bool {
	e.moreReadings = len(e.readings)+len(e.timings) == maxReadings
	return !e.moreReadings
}
