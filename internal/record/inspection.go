package record

import (
	"slices"

	"github.com/ptc/ptc/internal/core/canon"
)

// The bounds of an inspection file that is written whole.
const (
	MaxRecordBytes     = 2_000_000
	MaxInspectionBytes = 16_000_000
)

// An inspection is the private records that one sink has been given.
type inspection struct {
	records       int64 // written
	plain, extras budget
	extrasFull    bool
	lost          map[string]int  // records, by type
	lostCalls     map[string]bool // open calls whose arguments were left out
}

// A budget is the bytes spent of a limit.
type budget int64

// take spends size if there is room. Short lines may go an eighth past the
// limit, so that a few large payloads do not hide the rest of the run.
func (b *budget) take(size int, limit int64) bool {
	const short = 8 << 10
	if size <= short {
		limit += limit / 8
	}
	if over(int64(*b)+int64(size), limit) {
		return false
	}
	*b += budget(size)
	return true
}

// An entry is one private record on its way to the sinks.
type entry struct {
	kind        string
	correlation []byte
	call        string // the id of the call that it is about, if any
	status      string // of that call, if this is its output
	extra       bool   // it is not one of PtcRunner's
	ending      bool   // it says how the run ended, so it always has room
}

// Cut reports whether an inspection file had no room for one of PtcRunner's records.
func (r *Recorder) Cut() bool {
	if r == nil {
		return false
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.outputs, func(o output) bool { return IsCut(o.lost) })
}

// IsCut reports whether the counts of a records-dropped record have more than repeated notes.
func IsCut(counts map[string]int) bool { return len(counts) > min(counts[noteKind], 1) }

// keep writes one private record to each sink that has room for it.
func (r *Recorder) keep(e entry, members ...canon.Member) {
	payload := r.payload(members)
	r.each(func(o *output) {
		if o.Inspection == nil {
			return
		}
		line := r.lines.record(o.records+1, e.kind, e.correlation, payload)
		switch {
		case e.ending:
			r.writeRecord(o, line)
		case o.lostCalls[e.call]: // an answer is of no use without its question
			o.lose(e)
		case e.extra:
			r.writeExtra(o, line)
		case over(int64(len(line)), o.RecordBytes) || !o.plain.take(len(line), o.InspectionBytes) || !o.shared.take(len(line), o.Bytes):
			o.lose(e)
			r.writeStatus(o, e)
		default:
			r.writeRecord(o, line)
		}
	})
}

func (f *inspection) lose(e entry) {
	count(&f.lost, e.kind)
	switch e.kind {
	case inputKind:
		if f.lostCalls == nil {
			f.lostCalls = map[string]bool{}
		}
		f.lostCalls[e.call] = true
	case outputKind:
		delete(f.lostCalls, e.call)
	}
}

// writeStatus stands in for the output of a call, which would otherwise read as unfinished.
func (r *Recorder) writeStatus(o *output, e entry) {
	if e.status != "" {
		r.writeExtra(o, r.lines.record(o.records+1, "output-dropped", e.correlation, canon.Object(canon.Text("status", e.status))))
	}
}

// extra keeps a record of our own that is about the run as a whole.
func (r *Recorder) extra(kind string, members ...canon.Member) {
	r.keep(entry{kind: kind, correlation: canon.Object(), extra: true}, members...)
}

// writeExtra replaces the first extra that does not fit by one that says so, which is the last.
func (r *Recorder) writeExtra(o *output, line []byte) {
	switch {
	case o.extrasFull:
	case o.extras.take(len(line), o.InspectionBytes) && o.shared.take(len(line), o.Bytes):
		r.writeRecord(o, line)
	default:
		o.extrasFull = true
		r.writeMark(o, "extras-stopped", canon.Object())
	}
}

// Result keeps a run's result, in canonical JSON, if a sink is private. Of one too large for a record it keeps the hash.
func (r *Recorder) Result(result []byte) {
	if !r.Private() {
		return
	}
	const kind = "run-result"
	hash := resultHash(result)
	payload := r.payload([]canon.Member{hash, canon.Raw("value", result)})
	r.each(func(o *output) {
		if o.Inspection == nil {
			return
		}
		if line := r.lines.record(o.records+1, kind, canon.Object(), payload); over(int64(len(line)), o.RecordBytes) {
			count(&o.lost, kind)
			r.writeMark(o, kind, canon.Object(hash))
		} else {
			r.writeRecord(o, line)
		}
	})
}

// stopInspection says what was left out, if anything was.
func (r *Recorder) stopInspection(o *output) {
	if o.lost != nil {
		r.writeMark(o, "records-dropped", canon.Object(canon.Raw("counts", canon.Counts(o.lost))))
	}
}

// writeMark writes a short record whatever room is left.
func (r *Recorder) writeMark(o *output, kind string, payload []byte) {
	r.writeRecord(o, r.lines.record(o.records+1, kind, canon.Object(), payload))
}

func (r *Recorder) writeRecord(o *output, line []byte) {
	o.records++
	if _, err := o.Inspection.Write(line); err != nil {
		r.fail(ErrInspectionSink, err)
	}
}
