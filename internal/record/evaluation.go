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
	place   Place
	start   time.Time
	isEntry bool // it is the call of the entry, whose end is the run's

	readings     []time.Time // of the clock
	timings      []int64     // that the kernel told the program
	moreReadings bool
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
	r.evaluations++
	r.allowance.earned++
	r.mu.Unlock()
	if place == Workflow {
		r.event(nil, "evaluation-started", place.environment(), canon.Text("evaluation_id", id))
		if source != "" && r.Private() {
			e.extra("form-source", canon.Text("source", source))
		}
		return e
	}
	kind := canon.Text("program_kind", "ptc-lisp")
	hash, size := canon.Text("source_hash", canon.Sum([]byte(source))), canon.Int("source_bytes", len(source))
	r.event(nil, "evaluation-started", place.environment(), canon.Text("evaluation_id", id), place.mission(), kind, size, hash)
	if r.Private() {
		e.inspect("evaluation-source", turn.members(kind, hash, size, canon.Text("source", source))...)
	}
	return e
}

func (e *Evaluation) inspect(kind string, payload ...canon.Member) {
	e.keep(entry{kind: kind}, payload)
}

func (e *Evaluation) extra(kind string, payload ...canon.Member) {
	e.keep(entry{kind: kind, extra: true}, payload)
}

func (e *Evaluation) keep(what entry, payload []canon.Member) {
	what.correlation, what.ending = canon.Object(canon.Text("evaluation_id", e.id)), e.isEntry
	e.r.keep(what, append(payload, e.place.environment(), e.place.mission())...)
}

// Stop records how the evaluation ended: "ok" or "error" in the workflow; in a
// mission the name of its outcome, and what the mission then keeps.
func (e *Evaluation) Stop(status string, kept Memory) {
	if e == nil {
		return
	}
	var continuation canon.Member
	if e.place != Workflow {
		continuation = canon.Raw("continuation", kept.JSON())
	}
	e.r.event(nil, "evaluation-stopped", continuation, millisecondsSince(e.start),
		e.place.environment(), canon.Text("evaluation_id", e.id), e.place.mission(), canon.Text("status", status))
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
	e.inspect("execution-prints", canon.Raw("prints", canon.Strings(lines[:n])), canon.Bool("truncated", n < len(lines)))
}

// Error keeps why the evaluation failed: the diagnostic's code, the trace's
// reason, and whatever else is known. The recorder must be private.
func (e *Evaluation) Error(code, reason string, details ...canon.Member) {
	e.inspect("execution-error", canon.Text("kind", code), canon.Text("reason", reason), canon.Raw("details", canon.Object(details...)))
}

// Memory is the size of what missions keep between evaluations.
type Memory struct {
	Definitions, DefinitionBytes int64
	History, HistoryBytes        int64
}

// JSON returns m as traces and envelopes hold it.
func (m Memory) JSON() []byte {
	return canon.Object(canon.Int("bytes", m.DefinitionBytes+m.HistoryBytes),
		canon.Int("defined_count", m.Definitions), canon.Int("history_bytes", m.HistoryBytes),
		canon.Int("history_count", m.History), canon.Int("memory_bytes", m.DefinitionBytes))
}
