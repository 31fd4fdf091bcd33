// Package record declares what is written down of a run, and writes it as the run goes.
//
// There are two streams of JSON lines. The trace is public, and each of its lines is
// an Event: a struct of names, counts and hashes. The inspection stream is private, and
// each of its lines is a Payload: source, arguments, results, prints. It has PtcRunner's
// records, and extras of our own for the debugging tools.
//
// events.go and records.go declare every type once, with its name and its keys. The
// Recorder encodes those structs and package saved decodes into them, so the two cannot
// disagree. To add a type, declare it, list it in its file's table, and give the Recorder a
// method that fills it in. A reader passes over the types that it has no case for.
//
// Privacy rests on that shape. Only this package can put an Event in a trace, its methods
// take no payload for one, and a Payload is no Event. Callers ask Private before they build one.
//
// Both streams leave through a Sink, a pair of writers that are handed one whole line
// at a time. A buffer makes a file that is published after the run; an open
// file makes a record that survives a kill. A run may have several sinks, each
// with limits of its own. A full sink fails no run: it leaves things out, ends by
// saying how many, and always has room for how the run ended.
//
// A nil *Recorder records nothing, and its methods cost a comparison.
package record

import (
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"
)

// The versions of the two formats.
const (
	TraceVersion      = 2
	InspectionVersion = 5
)

// The ways in which recording fails a run. Err wraps one of them.
var (
	ErrTraceSink      = errors.New("the trace cannot be written")
	ErrInspectionSink = errors.New("the inspection record cannot be written")
)

// A Sink is one destination of a run's record. A zero limit is no limit.
type Sink struct {
	Trace      io.Writer // nil to keep no events
	Inspection io.Writer // nil to keep no payloads

	// With Events or TraceBytes, all but the first event are written when the run
	// stops, for only then is it known which of them matter most.
	Events, EventBytes, TraceBytes int64
	RecordBytes, InspectionBytes   int64
	// Bytes bounds the two streams together. Short lines may pass it by an eighth.
	Bytes int64

	// Hold, if not nil, is handed the last lines of a run that has succeeded, for an
	// owner that may yet fail to deliver it. It calls end once, with that failure or nil.
	Hold func(end func(failure *Refusal))
}

// A Recorder writes the record of one run. It may be used from many goroutines.
type Recorder struct {
	runID, traceID string
	private        atomic.Bool

	// What a sink is told first, however late it is attached.
	origin func() Origin
	start  *Start
	input  func() []byte

	secrets func() []string

	mu            sync.Mutex
	lines         lines
	outputs       []output
	allowance     allowance
	calls         int
	evaluations   int
	conversations int
	workflow      string // the id of its evaluation under way, or ""
	entry         string // the id of the evaluation that calls the entry, or ""
	stopped       bool
	err           error
}

// An output is a sink and what it has been given.
type output struct {
	Sink
	trace
	inspection
	shared budget
}

// New returns a recorder that writes to sinks.
func New(runID, traceID string, sinks ...Sink) *Recorder {
	r := &Recorder{runID: runID, traceID: traceID, lines: newLines(runID, traceID)}
	for _, s := range sinks {
		r.add(output{Sink: s})
	}
	return r
}

func (r *Recorder) add(o output) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.allowance = allowance{} // what came before took none of its room
	r.outputs = append(r.outputs, o)
	if o.Inspection != nil {
		r.private.Store(true)
	}
}

// Attach adds a sink to a session, between two of its evaluations. The sink
// gets the start of the run, and all that follows from now on, beginning with a record that says so.
func (r *Recorder) Attach(s Sink) {
	late := New(r.runID, r.traceID, s)
	late.origin, late.secrets = r.origin, r.secrets
	if r.start != nil {
		late.StartRun(r.start, r.input)
	}
	r.add(late.outputs[0])
	r.keep(entry{payload: new(RecorderAttached)})
}

// Private reports whether payloads are kept. Ask before building one.
func (r *Recorder) Private() bool { return r != nil && r.private.Load() }

// Err returns the first failure to record. After one, the run must do nothing more.
func (r *Recorder) Err() error {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.err
}

func (r *Recorder) fail(kind, cause error) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %w", kind, cause)
	}
}

// each calls write for every output, under the lock and with one timestamp.
func (r *Recorder) each(write func(o *output)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.stopped || len(r.outputs) == 0 {
		return
	}
	r.lines.tick()
	for i := range r.outputs {
		write(&r.outputs[i])
	}
}

func over(n, limit int64) bool { return limit > 0 && n > limit }

func count(counts *map[string]int, kind string) {
	if *counts == nil {
		*counts = map[string]int{}
	}
	(*counts)[kind]++
}

// A Place is an environment: the name of a mission, or Workflow.
type Place string

// Workflow is the place of the trusted code.
const Workflow Place = ""

// Where is a Place as a line gives it.
type Where struct {
	Environment string `json:"environment,omitzero"`
	Mission     string `json:"mission_name,omitzero"`
}

func (p Place) where() Where {
	if p == Workflow {
		return Where{Environment: "workflow"}
	}
	return Where{Environment: "mission", Mission: string(p)}
}

// Misplaced reports whether w is in a mission and names none, or the reverse.
func (w *Where) Misplaced() bool { return (w.Environment == "mission") != (w.Mission != "") }
