package record

import (
	"time"

	"github.com/ptc/ptc/internal/core/canon"
)

// What an execution-prints record keeps.
const (
	maxPrintLines = 128
	maxPrintBytes = 65_536
)

// An Evaluation is the record of one evaluation under way. A nil *Evaluation records nothing.
type Evaluation struct {
	r       *Recorder
	id      string
	parent  string
	place   Place
	start   time.Time
	isEntry bool // it is the call of the entry, whose end is the run's

	readings     []time.Time // of the clock
	timings      []int64     // that the kernel told the program
	moreReadings bool
	lastSleep    int
	seed         string
}

// StartEvaluation records that an evaluation begins. The trace gets the hash
// of a mission's source, and a private sink the source itself. In the
// workflow the source is a session's form, or "" for the call of the entry.
func (r *Recorder) StartEvaluation(id string, place Place, source string, turn Turn) *Evaluation {
	if r == nil {
		return nil
	}
	e := &Evaluation{r: r, id: id, place: place, start: time.Now()}
	r.mu.Lock()
	e.isEntry = place == Workflow && source == "" && r.evaluations == 0
	if e.isEntry {
		r.entry = id
	}
	r.evaluations++
	if place == Workflow {
		r.workflow = id
	} else {
		e.parent = r.workflow
	}
	r.allowance.earned++
	r.mu.Unlock()
	where := place.where()
	if place == Workflow {
		r.event(nil, &EvaluationStarted{Where: where, ID: id})
		if source != "" && r.Private() {
			e.keep(&FormSource{Where: where, Source: source})
		}
		return e
	}
	const kind = "ptc-lisp"
	hash := canon.Sum([]byte(source))
	r.event(nil, &EvaluationStarted{Where: where, ID: id, ParentID: e.parent, ProgramKind: kind, SourceHash: hash, SourceBytes: new(len(source))})
	if r.Private() {
		e.keep(&EvaluationSource{Where: where, Turn: turn, ProgramKind: kind, Source: source, SourceHash: hash, SourceBytes: len(source)})
	}
	return e
}

func (e *Evaluation) keep(p Payload) {
	e.r.keep(entry{payload: p, about: Correlation{EvaluationID: e.id}, ending: e.isEntry})
}

// Stop records how the evaluation ended: "ok" or "error" in the workflow; in a
// mission the name of its outcome, and what the mission then keeps.
func (e *Evaluation) Stop(status string, kept Memory) {
	if e == nil {
		return
	}
	stopped := &EvaluationStopped{Where: e.place.where(), ID: e.id, ParentID: e.parent, Status: status, DurationMS: time.Since(e.start).Milliseconds()}
	if e.place != Workflow {
		stopped.Continuation = kept.total()
	} else {
		e.r.mu.Lock()
		e.r.workflow = ""
		e.r.mu.Unlock()
	}
	e.r.event(nil, stopped)
}

// Prints keeps the first lines that the evaluation printed, if a sink is private.
func (e *Evaluation) Prints(lines []string) {
	if e == nil || !e.r.Private() || len(lines) == 0 {
		return
	}
	n := 0
	for size := 0; n < min(len(lines), maxPrintLines); n++ {
		size += len(lines[n])
		if size > maxPrintBytes {
			break
		}
	}
	e.keep(&ExecutionPrints{Where: e.place.where(), Prints: lines[:n], Truncated: n < len(lines)})
}

// Error keeps why the evaluation failed: the diagnostic's code, the trace's reason,
// the kind in any value given to fail, and whatever else is known. The recorder must be private.
func (e *Evaluation) Error(code, reason, failKind string, details ErrorDetails) {
	details.FailureKind, details.FailureFingerprint = KnownFailureKind(failKind), fingerprint(failKind)
	e.keep(&ExecutionError{Where: e.place.where(), Code: code, Reason: reason, Details: encode(details)})
}
