// Package record writes down what a run does, as it does it.
//
// There are two streams of JSON lines. The trace is public: its events are
// closed, in that the methods that write them take names, counts and hashes and
// have no room for a payload. The inspection stream is private and holds the
// payloads: source, arguments, results, prints.
//
// Both leave through a Sink, a pair of writers that are handed one whole line
// at a time. A buffer makes a file that is published after the run; an open
// file makes a record that survives a kill. A run may have several sinks, each
// with limits of its own.
//
// The inspection stream has PtcRunner's records, none of which is ever dropped,
// and extras of our own for the debugging tools. Extras have a budget apart,
// and end when it does, so they fail no run that PtcRunner would have finished.
//
// A nil *Recorder records nothing, and its methods cost a comparison.
package record

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ptc/ptc/internal/canon"
)

// The versions of the two formats.
const (
	TraceVersion      = 2
	InspectionVersion = 5
)

// The bounds of an inspection file that is written whole.
const (
	MaxRecordBytes     = 2_000_000
	MaxInspectionBytes = 16_000_000
)

// The ways in which recording fails a run. Err wraps one of them.
var (
	ErrTraceFull      = errors.New("the trace is full")
	ErrTraceSink      = errors.New("the trace cannot be written")
	ErrInspectionFull = errors.New("the inspection record is full")
	ErrInspectionSink = errors.New("the inspection record cannot be written")
)

// A Sink is one destination of a run's record. A zero limit is no limit.
type Sink struct {
	Trace      io.Writer // nil to keep no events
	Inspection io.Writer // nil to keep no payloads

	// Past these the trace drops events, and ends by saying how many.
	Events, EventBytes, TraceBytes int64
	// Lossless makes a full trace fail the run instead, as a private run must.
	Lossless bool

	// Past these the run fails, for an inspection record is never dropped.
	RecordBytes, InspectionBytes int64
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
	calls         int
	conversations int
	stopped       bool
	err           error
}

// An output is a sink and what it has been given.
type output struct {
	Sink
	events, eventBytes   int64
	records, recordBytes int64
	extraBytes           int64
	full, extrasFull     bool
	dropped              map[string]int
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
	if r.outputs = append(r.outputs, o); o.Inspection != nil {
		r.private.Store(true)
	}
}

// Attach adds a sink to a session, between two of its evaluations. The sink
// gets the start of the run, and all that follows from now on, beginning with a record that says so.
func (r *Recorder) Attach(s Sink) {
	late := New(r.runID, r.traceID, s)
	if late.origin, late.secrets = r.origin, r.secrets; r.start != nil {
		late.StartRun(r.start, r.input)
	}
	r.add(late.outputs[0])
	r.extra("recorder-attached", canon.Object())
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

// Dropped counts by type the events that the first sink has dropped.
func (r *Recorder) Dropped() map[string]int {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(r.outputs) == 0 {
		return nil
	}
	return maps.Clone(r.outputs[0].dropped)
}

func (r *Recorder) fail(kind error, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w: %w", kind, fmt.Errorf(format, args...))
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

// event writes one event, or drops it. Its members must be in the order of their keys.
func (r *Recorder) event(kind string, members ...canon.Member) {
	const keptBack = 2 // for events-dropped and run-stopped
	r.each(func(o *output) {
		line, dataBytes := r.lines.event(o.events+1, kind, members)
		o.full = o.full || over(o.events+1+keptBack, o.Events) || over(o.eventBytes+int64(len(line)), o.TraceBytes)
		// No trace can be read without its first event.
		if o.events == 0 || !o.full && !over(dataBytes, o.EventBytes) {
			r.writeEvent(o, line)
			return
		}
		if o.dropped == nil {
			o.dropped = map[string]int{}
		}
		if o.dropped[kind]++; o.Lossless {
			r.fail(ErrTraceFull, "a private run may drop no event; raise normal_event_count, normal_event_bytes or event_payload_bytes")
		}
	})
}

func (r *Recorder) writeEvent(o *output, line []byte) {
	o.events++
	o.eventBytes += int64(len(line))
	if o.Trace == nil {
		return
	}
	if _, err := o.Trace.Write(line); err != nil {
		r.fail(ErrTraceSink, "%w", err)
	}
}

// inspect writes one of PtcRunner's private records, or fails the run.
func (r *Recorder) inspect(kind string, correlation []byte, members ...canon.Member) {
	payload := r.payload(members)
	r.each(func(o *output) {
		if o.Inspection == nil {
			return
		}
		line := r.lines.record(o.records+1, kind, correlation, payload)
		switch size := int64(len(line)); {
		case over(size, o.RecordBytes):
			r.fail(ErrInspectionFull, "one %s record is larger than %d bytes", kind, o.RecordBytes)
		case over(o.recordBytes+size, o.InspectionBytes):
			r.fail(ErrInspectionFull, "it is larger than %d bytes", o.InspectionBytes)
		default:
			o.recordBytes += size
			r.writeRecord(o, line)
		}
	})
}

// extra writes one private record of our own. The first that does not fit is
// replaced by one that says so, and is the last.
func (r *Recorder) extra(kind string, correlation []byte, members ...canon.Member) {
	payload := r.payload(members)
	r.each(func(o *output) {
		if o.Inspection == nil || o.extrasFull {
			return
		}
		line := r.lines.record(o.records+1, kind, correlation, payload)
		if o.extraBytes += int64(len(line)); over(o.extraBytes, o.InspectionBytes) {
			o.extrasFull, line = true, r.lines.record(o.records+1, "extras-stopped", canon.Object(), canon.Object())
		}
		r.writeRecord(o, line)
	})
}

func (r *Recorder) writeRecord(o *output, line []byte) {
	o.records++
	if _, err := o.Inspection.Write(line); err != nil {
		r.fail(ErrInspectionSink, "%w", err)
	}
}

// A Place is an environment: the name of a mission, or Workflow.
type Place string

// Workflow is the place of the trusted code.
const Workflow Place = ""

func (p Place) environment() canon.Member {
	if p == Workflow {
		return canon.Text("environment", "workflow")
	}
	return canon.Text("environment", "mission")
}

func (p Place) mission() canon.Member { return canon.Some("mission_name", string(p)) }

func millisecondsSince(start time.Time) canon.Member {
	return canon.Int("duration_ms", time.Since(start).Milliseconds())
}
