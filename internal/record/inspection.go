package record

import "slices"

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
	payload Payload
	about   Correlation
	status  string // of the call, if this is its output
	ending  bool   // it says how the run ended, so it always has room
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
func IsCut(counts map[string]int) bool { return len(counts) > min(counts[noteType()], 1) }

// keep writes one private record to each sink that has room for it.
func (r *Recorder) keep(e entry) {
	payload := r.redacted(e.payload)
	r.each(func(o *output) {
		if o.Inspection == nil {
			return
		}
		line := r.lines.record(o.records+1, e, payload)
		switch {
		case e.ending:
			r.writeRecord(o, line)
		case o.lostCalls[e.about.CapabilityID]: // an answer is of no use without its question
			o.lose(e)
		case isExtra(e.payload):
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
	count(&f.lost, e.payload.RecordType())
	switch e.payload.(type) {
	case *CapabilityInput:
		if f.lostCalls == nil {
			f.lostCalls = map[string]bool{}
		}
		f.lostCalls[e.about.CapabilityID] = true
	case *CapabilityOutput:
		delete(f.lostCalls, e.about.CapabilityID)
	}
}

// writeStatus keeps how a call ended, in place of its output.
func (r *Recorder) writeStatus(o *output, e entry) {
	if e.status != "" {
		e.payload = &OutputDropped{Status: e.status}
		r.writeExtra(o, r.lines.record(o.records+1, e, encode(e.payload)))
	}
}

// writeExtra replaces the first extra that does not fit by one that says so, which is the last.
func (r *Recorder) writeExtra(o *output, line []byte) {
	switch {
	case o.extrasFull:
	case o.extras.take(len(line), o.InspectionBytes) && o.shared.take(len(line), o.Bytes):
		r.writeRecord(o, line)
	default:
		o.extrasFull = true
		r.writeMark(o, new(ExtrasStopped))
	}
}

// Result keeps a run's result, in canonical JSON, if a sink is private. Of one too large for a record it keeps the hash.
func (r *Recorder) Result(result []byte) {
	if !r.Private() {
		return
	}
	whole := &RunResult{Hash: resultHash(result), Value: result}
	payload := r.redacted(whole)
	r.each(func(o *output) {
		if o.Inspection == nil {
			return
		}
		if line := r.lines.record(o.records+1, entry{payload: whole}, payload); over(int64(len(line)), o.RecordBytes) {
			count(&o.lost, whole.RecordType())
			r.writeMark(o, &RunResult{Hash: whole.Hash})
		} else {
			r.writeRecord(o, line)
		}
	})
}

// stopInspection says what was left out, if anything was.
func (r *Recorder) stopInspection(o *output) {
	if o.lost != nil {
		r.writeMark(o, &RecordsDropped{Counts: o.lost})
	}
}

// writeMark writes a short record whatever room is left.
func (r *Recorder) writeMark(o *output, p Payload) {
	r.writeRecord(o, r.lines.record(o.records+1, entry{payload: p}, encode(p)))
}

func (r *Recorder) writeRecord(o *output, line []byte) {
	o.records++
	if _, err := o.Inspection.Write(line); err != nil {
		r.fail(ErrInspectionSink, err)
	}
}
