// Package journal lets a run stop and go on later, in any process.
//
// A program does the same thing each time that it is given the same answers. So
// nothing of the machine is saved. A journal keeps what came from outside: the
// answers of tools and models, the clock and the seed. To go on, the program is
// run again from its start, and the journal answers until it has caught up.
//
//	record.go      the stored lines
//	read.go        lines → a Journal
//	evaluation.go  one program's clock, seed and end
//	call.go        the link in the tool gate
//	reply.go       a tool's answer ⇄ its record
//	outage.go      failures that are tried again
//	pause.go       stopping, and deciding
//	mismatch.go    how two attempts differ
//
// Three rules make that safe. No call goes out until the run has asked again for
// every call that the journal holds. A call that is not a read is on the disk before
// it goes out. And if that is all that the journal knows of it, it needs a decision.
package journal

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
)

// A Header says what a journal is of.
type Header struct {
	Parts           []Part         `json:"parts"`
	AskBeforeWrites bool           `json:"ask_before_writes,omitzero"`
	Origin          jsontext.Value `json:"origin,omitzero"` // how its owner finds the program and the input again
}

// A Part is something that must not change between the start of a run and its end.
type Part struct {
	Name   string `json:"name"` // as in "… has changed"
	Digest string `json:"digest"`
}

// A Store is where records go.
type Store interface {
	io.Writer
	Sync() error
}

// A Journal serves one attempt at a run. It is safe for concurrent use, and the methods that a run calls do nothing on nil.
type Journal struct {
	Header
	// Spares, if set, names the tools that AskBeforeWrites does not ask about.
	Spares func(tool string) bool

	mu          sync.Mutex
	ctx         context.Context // of the run
	out         writer
	evaluations map[string]*Evaluation
	unwritten   []*Evaluation // those with new readings
	readings    int
	facts       map[string]string
	pending     []Pending // at the last pause, and neither sent nor answered since
	prints      int
	heard       int // the prints of earlier attempts
	end         jsontext.Value
	waited      stopwatch
	last        recordType // that was read
	hasWritten  bool
	outages     []*record // the answers that nothing has followed from

	unmatched int     // the calls of earlier attempts that this one has yet to ask for
	active    []*call // those that workers are waiting for, oldest first
	inFlight  int
	changed   chan struct{} // closed when either count falls to zero; nil if nobody is waiting

	isStopping bool         // no more calls begin
	stop       *fault.Error // why the run has stopped
}

// Start begins the attempt. New records go to store, which holds the old ones.
func (j *Journal) Start(ctx context.Context, store Store) { j.ctx, j.out.store = ctx, store }

// Changed returns the name of the first part that is not as it was, or "".
func (h *Header) Changed(parts []Part) string {
	then := map[string]string{}
	for _, p := range h.Parts {
		then[p.Name] = p.Digest
	}
	for _, p := range parts {
		if digest, ok := then[p.Name]; !ok || digest != p.Digest {
			return p.Name
		}
		delete(then, p.Name)
	}
	for _, p := range h.Parts {
		if _, isGone := then[p.Name]; isGone {
			return p.Name
		}
	}
	return ""
}

// Waited returns how long earlier attempts waited for tools. Their computing is not counted, since it is done again.
func (j *Journal) Waited() time.Duration {
	if j == nil {
		return 0
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.waited.total
}

// Fact returns what an attempt has noted under a name, or "".
func (j *Journal) Fact(name string) string {
	if j == nil {
		return ""
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.facts[name]
}

// Note keeps something that was a matter of chance, for later attempts to follow. The first note of a name stands.
func (j *Journal) Note(name, text string) {
	if j == nil {
		return
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.facts[name] == "" && j.goesOn() {
		j.facts[name] = text
		j.add(&record{Type: factRecord, Name: name, Text: text})
	}
}

// goesOn reports whether what happens now is part of the run, and not of its being stopped.
func (j *Journal) goesOn() bool { return !j.isStopping && j.ctx.Err() == nil }

// Once wraps an eval.Settings.OnPrint so that it sees no print that an earlier attempt gave it.
func (j *Journal) Once(onPrint func(text string)) func(text string) {
	return func(text string) {
		j.mu.Lock()
		j.prints++
		isNew := j.prints > j.heard
		j.mu.Unlock()
		if isNew && onPrint != nil {
			onPrint(text)
		}
	}
}

// Stopped returns why the journal has stopped the run, or nil. That outranks however the run itself has ended.
func (j *Journal) Stopped() *fault.Error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stop == nil {
		return nil
	}
	return new(*j.stop) // an evaluation adds its place to the error that it gets
}

// halt stops the run, unless it has been stopped.
func (j *Journal) halt(why *fault.Error) {
	if j.stop == nil {
		j.stop, j.isStopping = why, true
		j.wake()
	}
}

func (j *Journal) wake() {
	if j.changed != nil {
		close(j.changed)
		j.changed = nil
	}
}

// await unlocks j until a count is zero, the run has been stopped, or ctx ends.
func (j *Journal) await(ctx context.Context, count *int) {
	for *count > 0 && j.stop == nil && ctx.Err() == nil {
		if j.changed == nil {
			j.changed = make(chan struct{})
		}
		changed := j.changed
		j.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		}
		j.mu.Lock()
	}
}

// lower takes one from a count that others may await.
func (j *Journal) lower(count *int) {
	*count--
	if *count == 0 {
		j.wake()
	}
}

// Finish comes after the last evaluation. It returns Stopped, having made sure that the run asked for all that the journal holds.
func (j *Journal) Finish() *fault.Error {
	if j == nil {
		return nil
	}
	j.mu.Lock()
	if j.unmatched > 0 && j.ctx.Err() == nil {
		j.halt(j.firstUnmatched())
	}
	j.isStopping = true
	j.mu.Unlock()
	return j.Stopped()
}

// HasCaughtUp reports whether the run has asked for all that the journal holds. Until then, it has called nothing.
func (j *Journal) HasCaughtUp() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.unmatched == 0
}

// End stores how the run ended, for Ending to return.
func (j *Journal) End(ending jsontext.Value) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.end = ending
	return j.commit(&record{Type: endRecord, Value: ending}, true)
}

// Ending returns what End was given, or nil.
func (j *Journal) Ending() jsontext.Value { return j.end }

// Mark is Note for the run's owner. It is on the disk when Mark returns.
func (j *Journal) Mark(name, text string) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.facts[name] = text
	return j.commit(&record{Type: factRecord, Name: name, Text: text}, true)
}

// Close lets go of the store. A tool that was abandoned may still answer, and that is dropped.
func (j *Journal) Close() {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.out.store, j.isStopping = nil, true
}

// A stopwatch adds up the time in which at least one call is under way.
type stopwatch struct {
	total time.Duration
	calls int
	since time.Time
}

// change counts calls that start, or end if it is negative.
func (s *stopwatch) change(calls int) {
	now := time.Now()
	if s.calls > 0 {
		s.total += now.Sub(s.since)
	}
	s.calls, s.since = s.calls+calls, now
}

// trip ends an evaluation of a run that has been stopped.
func (j *Journal) trip(t *eval.Thread) error { return t.Trip(j.Stopped()) }
