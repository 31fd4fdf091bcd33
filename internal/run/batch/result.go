package batch

import (
	"bytes"
	"errors"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A Verdict says how a finished run did.
type Verdict string

// The verdicts.
const (
	Passed Verdict = "passed" // it succeeded, and met what was expected of it, if anything
	Missed Verdict = "missed" // it succeeded, but not as expected
	Failed Verdict = "failed"
)

// A Result is a finished run.
type Result struct {
	Key
	Facts    `json:"batch"`
	Envelope []byte `json:"-"`
	// Pending is the calls, as JSON, of a run that has not finished after all, but paused.
	Pending []byte `json:"-"`

	goesOn bool // after its Fault, from its journal
}

// Facts are what a batch knows of a run beyond its envelope.
type Facts struct {
	Verdict     Verdict `json:"verdict"`
	Kind        string  `json:"kind,omitzero"` // of a failure or a miss
	Explanation string  `json:"explanation,omitzero"`
	Queue       float64 `json:"queue_ms"`
	Latency     float64 `json:"latency_ms"`
	Release     string  `json:"release,omitzero"` // of the ptc that ran it; the first names none
	spending

	// Fault says how a provider or the machine failed the run, which then has no place among the results.
	Fault string `json:"fault,omitzero"`
	// Wrote says of such a run that it is not safe to repeat.
	Wrote bool `json:"wrote,omitzero"`
}

// Milliseconds returns d in the unit of Facts.
func Milliseconds(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

// line returns r's line in the results: its envelope, with our members in front.
func (r *Result) line() ([]byte, error) {
	head, err := json.Marshal(r)
	if err != nil {
		return nil, err
	}
	line := make([]byte, 0, len(head)+len(r.Envelope))
	line = append(append(line, head[:len(head)-1]...), ',')
	return append(append(line, r.Envelope[1:]...), '\n'), nil
}

// Pack returns r's facts and envelope as two lines, for another process to Unpack.
func (r *Result) Pack() ([]byte, error) {
	facts, err := json.Marshal(&r.Facts)
	return slices.Concat(facts, []byte{'\n'}, r.Envelope), err
}

// Unpack undoes Pack. canWrite says whether the application has a tool that is not a read.
func Unpack(packed []byte, canWrite bool) (*Result, error) {
	facts, envelope, _ := bytes.Cut(packed, []byte{'\n'})
	r := &Result{Envelope: envelope}
	if json.Unmarshal(facts, &r.Facts) != nil || !bytes.HasPrefix(envelope, []byte(`{"`)) || bytes.ContainsRune(envelope, '\n') {
		return nil, errors.New("the answer is not a run's result")
	}
	if r.Release == "" {
		first := stored{Result: *r}
		_ = json.Unmarshal(envelope, &first) // a value that cannot be read shows no fault
		r.Fault = first.firstFault()
		r.Wrote = canWrite && r.Fault != ""
	}
	return r, nil
}

// A stored result is what is read back of a line.
type stored struct {
	Result
	Ref     string `json:"run_ref"`
	Outcome struct {
		Value jsontext.Value `json:"value"`
	} `json:"result"`
}
