package record

import (
	"bytes"
	"reflect"
	"strconv"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
)

// lines writes one line at a time into a buffer that it uses again. What never
// changes is spelled once, since an agent's turn has eleven events.
type lines struct {
	runID, traceID []byte // as JSON
	second         int64  // of now, since 1970
	now            []byte
	buffer         []byte
	about          Correlation // kept here, since reflection would move each to the heap
}

func newLines(runID, traceID string) lines {
	return lines{runID: canon.AppendString(nil, runID), traceID: canon.AppendString(nil, traceID)}
}

// tick sets the timestamp of the lines that follow.
func (l *lines) tick() {
	now := time.Now()
	if now.Unix() != l.second {
		l.second, l.now = now.Unix(), now.UTC().AppendFormat(l.now[:0], "2006-01-02T15:04:05.000000")
	}
	for i, micro := len(l.now)-1, now.Nanosecond()/1000; l.now[i] != '.'; i, micro = i-1, micro/10 {
		l.now[i] = "0123456789"[micro%10]
	}
}

// event also returns the size of the data.
func (l *lines) event(sequence int64, e Event) (line []byte, dataBytes int64) {
	const start = `{"data":`
	line = appendValue(append(l.buffer[:0], start...), reflect.ValueOf(e))
	dataBytes = int64(len(line) - len(start))
	l.buffer = append(append(append(l.head(line, TraceVersion, sequence), `,"type":"`...), e.EventType()...), "\"}\n"...)
	return l.buffer, dataBytes
}

// renumber returns an event's line with another sequence.
func (l *lines) renumber(line []byte, sequence int64) []byte {
	const key = `,"sequence":`
	from := bytes.LastIndex(line, []byte(key)) + len(key) // in an id, its quotes would be escaped
	to := from + bytes.IndexByte(line[from:], ',')
	l.buffer = append(strconv.AppendInt(append(l.buffer[:0], line[:from]...), sequence, 10), line[to:]...)
	return l.buffer
}

// record returns a new line, for a payload may be too large to keep room for.
func (l *lines) record(sequence int64, e entry, payload []byte) []byte {
	l.about = e.about
	line := make([]byte, 0, len(payload)+320)
	line = appendValue(append(line, `{"correlation":`...), reflect.ValueOf(&l.about))
	line = append(append(line, `,"payload":`...), payload...)
	line = canon.AppendString(append(line, `,"record_type":`...), e.payload.RecordType())
	return append(l.head(line, InspectionVersion, sequence), "}\n"...)
}

// head appends the members that both kinds of line have.
func (l *lines) head(line []byte, version, sequence int64) []byte {
	line = append(append(line, `,"run_id":`...), l.runID...)
	line = strconv.AppendInt(append(line, `,"schema_version":`...), version, 10)
	line = strconv.AppendInt(append(line, `,"sequence":`...), sequence, 10)
	line = append(append(line, `,"timestamp":"`...), l.now...)
	return append(append(line, `Z","trace_id":`...), l.traceID...)
}
