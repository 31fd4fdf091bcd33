package journal

import (
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
)

// An Evaluation is one program's part of a journal. Its calls come in the same order each time, since its workers take turns.
type Evaluation struct {
	j     *Journal
	id    string
	began time.Time

	calls  []*call
	stored int // of those, the ones from earlier attempts
	asked  int // in this attempt

	readings      []int64
	read, written int
	waited        stopwatch

	interruption *Interruption      // of an earlier attempt
	hurry        context.CancelFunc // ends one that has nothing more to repeat
}

func (j *Journal) evaluation(id string) *Evaluation {
	e := j.evaluations[id]
	if e == nil {
		e = &Evaluation{j: j, id: id}
		j.evaluations[id] = e
	}
	return e
}

// Begin returns the part of the evaluation with that id, and the context to run it under. Call End when it is over.
func (j *Journal) Begin(ctx context.Context, id string) (*Evaluation, context.Context) {
	if j == nil {
		return nil, ctx
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	e := j.evaluation(id)
	e.began = time.Now()
	if e.interruption != nil {
		ctx, e.hurry = context.WithCancel(ctx)
		e.hurryIfDone()
	}
	return e, ctx
}

// hurryIfDone keeps a program that once ran out of time from taking all that time again.
func (e *Evaluation) hurryIfDone() {
	if e.interruption == nil || e.asked < e.stored {
		return
	}
	for _, c := range e.j.active {
		if c.of == e {
			return
		}
	}
	e.hurry()
}

// Spent returns how much of its time limit the evaluation has used in waiting.
func (e *Evaluation) Spent() time.Duration {
	if e == nil || e.interruption != nil {
		return 0
	}
	e.j.mu.Lock()
	defer e.j.mu.Unlock()
	return e.waited.total
}

// Reading returns the evaluation's next reading of a clock: the one that it had before, or else fresh().
func (e *Evaluation) Reading(fresh func() int64) int64 {
	if e == nil {
		return fresh()
	}
	j := e.j
	if e.read < len(e.readings) { // only its own goroutine adds to them
		e.read++
		return e.readings[e.read-1]
	}
	n := fresh()
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.readings >= maxReadings {
		_ = j.check(fmt.Errorf("the run has read the clock more than %d times", maxReadings))
	}
	if j.goesOn() {
		if e.written == len(e.readings) {
			j.unwritten = append(j.unwritten, e)
		}
		e.readings = append(e.readings, n)
		e.read++
		j.readings++
	}
	return n
}

// Clock returns a clock that reads as it did before, and then as fresh, which is nil for the real one.
func (e *Evaluation) Clock(fresh func() time.Time) func() time.Time {
	if e == nil {
		return fresh
	}
	if fresh == nil {
		fresh = time.Now
	}
	return func() time.Time { return e.readClock(sync.OnceValue(fresh)) }
}

// farOff is the reading of a time that nanoseconds cannot count, such as the zero Time. Its seconds and its nanoseconds follow.
const farOff = math.MinInt64

func (e *Evaluation) readClock(now func() time.Time) time.Time {
	n := e.Reading(func() int64 {
		if n := now().UnixNano(); time.Unix(0, n).Equal(now()) {
			return n
		}
		return farOff
	})
	if n != farOff {
		return time.Unix(0, n)
	}
	seconds := e.Reading(func() int64 { return now().Unix() })
	return time.Unix(seconds, e.Reading(func() int64 { return int64(now().Nanosecond()) }))
}

// Seed returns the seed that the evaluation had before, or else that of fresh, which may be nil.
func (e *Evaluation) Seed(fresh func() string) string {
	if fresh == nil {
		fresh = eval.NewSeed
	}
	if e == nil {
		return fresh()
	}
	name := "seed of " + e.id
	seed := e.j.Fact(name)
	if seed == "" {
		seed = fresh()
		e.j.Note(name, seed)
	}
	return seed
}

// An Interruption is how a timeout or a cancellation ended an evaluation that the run went on without. Where it strikes is a matter of chance.
type Interruption struct {
	Reason  fault.Reason `json:"reason"`
	Message string       `json:"message"`
	Hint    string       `json:"hint,omitzero"`
	Offset  *int         `json:"offset,omitzero"` // in the program
	Prints  []string     `json:"prints,omitzero"`
}

// End is given the error, which may be nil, and the prints of an evaluation of source that is part of a longer run.
// It returns those that the run is to see.
func (e *Evaluation) End(source *fault.Source, why *fault.Error, prints []string) (*fault.Error, []string) {
	if e == nil {
		return why, prints
	}
	j := e.j
	j.mu.Lock()
	defer j.mu.Unlock()
	switch then := e.interruption; {
	case then != nil:
		e.hurry()
		e.forgetUnasked()
		return then.errorIn(source), then.Prints
	case e.asked < e.stored && why != nil && why.Reason == fault.Canceled:
		e.forgetUnasked() // it was abandoned sooner than last time, and the last attempt went no further than that
		e.interrupted(source, why, prints)
	case e.asked < e.stored && j.goesOn():
		j.halt(e.calls[e.asked].missed())
	case why != nil && (why.Reason == fault.Timeout || why.Reason == fault.Canceled):
		e.interrupted(source, why, prints)
	}
	return why, prints
}

// MustFail returns an error if End will, so that the evaluation commits nothing.
func (e *Evaluation) MustFail() error {
	switch {
	case e == nil:
	case e.interruption != nil:
		return errInterrupted()
	case e.asked < e.stored:
		return e.calls[e.asked].missed()
	}
	return nil
}

// errInterrupted returns an error that End replaces.
func errInterrupted() *fault.Error {
	return fault.New(fault.Timeout, "the time ran out in an earlier attempt")
}

func (e *Evaluation) forgetUnasked() {
	for ; e.asked < e.stored; e.asked++ {
		e.j.lower(&e.j.unmatched)
	}
}

func (e *Evaluation) interrupted(source *fault.Source, why *fault.Error, prints []string) {
	if !e.j.goesOn() {
		return
	}
	i := &Interruption{Reason: why.Reason, Message: why.Text(), Hint: why.Advice(), Prints: prints}
	if place := why.PlaceIn(source.Text); place.Source != nil {
		i.Offset = &place.Offset
	}
	e.waited.change(0)
	e.j.waited.total += max(time.Since(e.began)-e.waited.total, 0) // its computing will not be done again
	e.j.add(e.timed(&record{Type: interruptedRecord, Interruption: i}))
}

func (i *Interruption) errorIn(source *fault.Source) *fault.Error {
	why := &fault.Error{Reason: i.Reason, Message: i.Message, Hint: i.Hint}
	if i.Offset != nil && *i.Offset >= 0 && *i.Offset <= len(source.Text) {
		why.Place = fault.Place{Source: source, Offset: *i.Offset}
	}
	return why
}
