package journal

import (
	"errors"
	"fmt"
	"hash/crc32"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
)

// The version of the format, and its limits.
const (
	version     = 1
	MaxBytes    = 512 << 20
	maxReadings = 1_000_000
)

// A record is one line of JSON. Its first member is a checksum of the rest and of all lines before, so none can be lost or moved.
type record struct {
	Type    recordType `json:"type"`
	Version int        `json:"version,omitzero"`
	Header  *Header    `json:"header,omitzero"`

	Evaluation string `json:"evaluation,omitzero"`
	Call       int    `json:"call,omitzero"` // from 1 in each evaluation

	Tool      string         `json:"tool,omitzero"`
	Arguments jsontext.Value `json:"arguments,omitzero"`
	Digest    string         `json:"digest,omitzero"` // in the place of a read's long arguments

	Value   jsontext.Value `json:"value,omitzero"`
	Bytes   []byte         `json:"bytes,omitzero"` // an answer that is not JSON
	Image   []byte         `json:"image,omitzero"` // one that JSON would not bring back whole
	Size    int            `json:"size,omitzero"`  // of that on the heap
	Failure *failure       `json:"failure,omitzero"`

	// What a model's answer cannot say: its retries, and the tokens of a request that failed.
	Retries int              `json:"retries,omitzero"`
	Tokens  *provider.Tokens `json:"tokens,omitzero"`

	// The microseconds that the evaluation, and the run, have waited so far.
	Waited    int64 `json:"waited,omitzero"`
	RunWaited int64 `json:"run_waited,omitzero"`

	Readings     []int64       `json:"readings,omitzero"`
	Name         string        `json:"name,omitzero"`
	Text         string        `json:"text,omitzero"`
	Interruption *Interruption `json:"interruption,omitzero"`
	Pending      []Pending     `json:"pending,omitzero"`
	Prints       int           `json:"prints,omitzero"`
}

type recordType string

const (
	headerRecord      recordType = "journal"
	callRecord        recordType = "call"     // the program has asked for it
	sentRecord        recordType = "sent"     // it is about to go out, and is not a read
	answerRecord      recordType = "answer"   // of the tool
	readingsRecord    recordType = "readings" // of the clock
	factRecord        recordType = "fact"
	interruptedRecord recordType = "interrupted"
	pauseRecord       recordType = "pause"
	approvedRecord    recordType = "approved"
	decidedRecord     recordType = "decided" // an answer or a denial in the tool's place
	endRecord         recordType = "end"
)

const sumPrefix = `{"sum":"00000000",`

var sumTable = crc32.MakeTable(crc32.Castagnoli)

// appendSum appends the start of a line.
func appendSum(dst []byte, sum uint32) []byte {
	dst = append(dst, `{"sum":"`...)
	for shift := 28; shift >= 0; shift -= 4 {
		dst = append(dst, "0123456789abcdef"[sum>>shift&15])
	}
	return append(dst, `",`...)
}

// A writer holds lines back until something depends on them.
type writer struct {
	store Store
	lines []byte
	size  int // with those lines
	sum   uint32
}

var errFull = fmt.Errorf("it would be larger than %d MiB", MaxBytes>>20)

func (w *writer) add(r *record) error {
	text, err := json.Marshal(r, jsontext.PreserveRawStrings(true))
	if err != nil {
		return err
	}
	rest := text[1:]
	size := w.size + len(sumPrefix) + len(rest) + 1
	if size > MaxBytes {
		return errFull
	}
	w.size, w.sum = size, crc32.Update(w.sum, sumTable, rest)
	w.lines = append(append(appendSum(w.lines, w.sum), rest...), '\n')
	return nil
}

func (w *writer) flush(durably bool) error {
	store := w.store
	if store == nil {
		return errors.New("it has been closed")
	}
	_, err := store.Write(w.lines)
	if err == nil && durably {
		err = store.Sync()
	}
	w.lines = w.lines[:0]
	if err != nil {
		w.store = nil // no line may follow part of one
	}
	return err
}

// New returns the bytes of a journal with no calls.
func New(h *Header) ([]byte, error) {
	var w writer
	err := w.add(&record{Type: headerRecord, Version: version, Header: h})
	return w.lines, err
}

// add keeps a record that need not last unless a later one does.
func (j *Journal) add(r *record) {
	j.trackOutages(r)
	_ = j.check(j.out.add(r))
}

// commit writes a record and all before it. One that is not durable outlives the process, but perhaps not the machine.
func (j *Journal) commit(r *record, durably bool) error {
	err := j.addReadings()
	if err == nil && r != nil {
		j.trackOutages(r)
		err = j.out.add(r)
	}
	if err == nil {
		err = j.out.flush(durably)
	}
	return j.check(err)
}

func (j *Journal) addReadings() error {
	for _, e := range j.unwritten {
		if err := j.out.add(&record{Type: readingsRecord, Evaluation: e.id, Readings: e.readings[e.written:]}); err != nil {
			return err
		}
		e.written = len(e.readings)
	}
	j.unwritten = nil
	return nil
}

// check stops a run whose journal has failed: what cannot be kept is not done.
func (j *Journal) check(err error) error {
	if err == nil {
		return nil
	}
	why := fault.New(fault.NoJournal, "the journal cannot be written: %v", err)
	j.halt(why)
	return why
}

// timed adds the waits so far to a record of e.
func (e *Evaluation) timed(r *record) *record {
	e.waited.change(0)
	e.j.waited.change(0)
	r.Evaluation, r.Waited, r.RunWaited = e.id, e.waited.total.Microseconds(), e.j.waited.total.Microseconds()
	return r
}

func (e *Evaluation) takeTimes(r *record) {
	e.waited.total = max(e.waited.total, time.Duration(r.Waited)*time.Microsecond)
	e.j.waited.total = max(e.j.waited.total, time.Duration(r.RunWaited)*time.Microsecond)
}
