package saved

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/record"
)

// A Record is one line of an inspection file.
type Record struct {
	Head
	Type string

	about   *correlation
	payload *payload // empty for a type that we do not know
}

type correlation struct {
	CapabilityID string         `json:"capability_id"`
	EvaluationID string         `json:"evaluation_id"`
	ComponentID  string         `json:"component_id"`
	RequestID    jsontext.Value `json:"request_id"`
}

// payload has the fields of every known type, so that a line is read in one pass.
type payload struct {
	record.Origin
	Exchange
	Mission      string           `json:"mission_name"`
	Conversation int              `json:"conversation"`
	Turn         int              `json:"turn"`
	Name         string           `json:"name"`
	Alias        string           `json:"alias"`
	Provider     *record.Provider `json:"provider"`
	Source       string           `json:"source"`
	Arguments    jsontext.Value   `json:"arguments"`
	Result       jsontext.Value   `json:"result"`
	Body         jsontext.Value   `json:"body"`
	Value        jsontext.Value   `json:"value"`
	ResultHash   string           `json:"result_hash"`
	Kind         string           `json:"kind"`
	Reason       string           `json:"reason"`
	Phase        string           `json:"phase"`
	Text         string           `json:"text"`
	Details      jsontext.Value   `json:"details"`
	Counts       map[string]int   `json:"counts"`
	Status       string           `json:"status"`

	Outcome        string         `json:"outcome"`
	Printed        string         `json:"printed"`
	FailValue      jsontext.Value `json:"fail_value"`
	FailStack      []Frame        `json:"fail_stack"`
	Rejected       jsontext.Value `json:"rejected_result"`
	Error          *Error         `json:"error"`
	Prints         []string       `json:"prints"`
	Clock          []time.Time    `json:"clock"`
	Timings        []int64        `json:"timings"`
	ClockTruncated bool           `json:"clock_truncated"`
}

type recordLine[Payload any] struct {
	Head
	Type        string         `json:"record_type"`
	Correlation *correlation   `json:"correlation"`
	Payload     *Payload       `json:"payload"`
	Strangers   jsontext.Value `json:",embed"`
}

func knownRecord(kind string) bool {
	return slices.Contains([]string{"prelude-source", "capability-input", "capability-output", "mcp-request", "mcp-response",
		"evaluation-source", "execution-prints", "execution-error", "run-result",
		"run-origin", "provider-catalog", "run-input", "form-source", "evaluation-outcome", "model-exchange", "note",
		"recorder-attached", "extras-stopped", "output-dropped", "records-dropped"}, kind)
}

func parseRecord(line []byte) (Record, error) {
	var l recordLine[payload]
	if err := decode(line, &l); err != nil {
		// Another type or version may give our keys other meanings.
		var bare recordLine[struct{}]
		if decode(line, &bare) != nil || knownRecord(bare.Type) && bare.Version == record.InspectionVersion {
			return Record{}, err
		}
		l = recordLine[payload]{bare.Head, bare.Type, bare.Correlation, new(payload), bare.Strangers}
	}
	if err := l.check(record.InspectionVersion, l.Strangers); err != nil {
		return Record{}, err
	}
	if l.Type == "" || l.Correlation == nil || l.Payload == nil {
		return Record{}, errors.New(`a record needs a "record_type", a "correlation" and a "payload"`)
	}
	l.Line = line
	return Record{l.Head, l.Type, l.Correlation, l.Payload}, nil
}

// An inspection is the file of one run's records.
type inspection struct {
	path    string
	records []Record
	torn    bool
}

func parseInspection(path string, data []byte) (f inspection, err error) {
	f.path = path
	f.torn, err = eachLine(path, data, func(line []byte) error {
		r, err := parseRecord(line)
		if err != nil {
			return err
		}
		if n := len(f.records); n > 0 {
			if last := &f.records[n-1]; r.RunID != last.RunID || r.TraceID != last.TraceID {
				return errors.New("the file holds more than one run")
			} else if r.Sequence <= last.Sequence {
				return fmt.Errorf("the sequence goes from %d to %d", last.Sequence, r.Sequence)
			}
		}
		f.records = append(f.records, r)
		return nil
	})
	return f, err
}

func (f *inspection) runID() string {
	if len(f.records) == 0 {
		return ""
	}
	return f.records[0].RunID
}

// alone returns the run of a file that has no trace, with what the records can tell of its summary.
func (f *inspection) alone() (*Run, error) {
	if len(f.records) == 0 {
		return nil, refuse(ErrNotFound, "%s holds no run", f.path)
	}
	first := &f.records[0]
	run := &Run{Summary: Summary{RunID: first.RunID, TraceID: first.TraceID, Start: first.Time, Status: Unfinished}}
	for i := range f.records {
		r := &f.records[i]
		run.End = r.Time
		switch r.Type {
		case "capability-input":
			run.countCall(r.payload.Mission, r.payload.Name)
		case "evaluation-source":
			run.Evaluations++
		case "run-result":
			run.Status, run.ResultHash = OK, r.payload.ResultHash
		case "execution-error":
			run.Status, run.Reason, run.Phase = Failed, r.payload.Reason, r.payload.Phase
		}
	}
	return run, nil
}

// join gives r the records of f, if they are about its trace.
func (r *Run) join(f *inspection) error {
	if len(f.records) > 0 && (f.runID() != r.RunID || f.records[0].TraceID != r.TraceID) {
		return fmt.Errorf("%s is about another run than %s", f.path, r.Files.Trace)
	}
	// An unfinished trace may be behind: it was cut, or read first while the run went on.
	if r.Files.Trace != "" && r.Status != Unfinished && !r.Skimmed {
		if err := r.checkIDs(f); err != nil {
			return err
		}
	}
	r.Files.Inspection, r.Records, r.Torn = f.path, f.records, r.Torn || f.torn
	return nil
}

// checkIDs checks that every component, call and evaluation in f is in the trace, or can be among its dropped events.
func (r *Run) checkIDs(f *inspection) error {
	type key struct{ event, id string }
	known := map[key]bool{}
	for i := range r.Events {
		e := &r.Events[i]
		known[key{e.Type, cmp.Or(e.data.CapabilityID, e.data.EvaluationID)}] = true
	}
	for _, id := range r.Events[0].componentIDs() {
		known[key{"run-started", id}] = true
	}
	missing := map[string]int{}
	for i := range f.records {
		about := f.records[i].about
		k := key{"capability-started", about.CapabilityID}
		if k.id == "" {
			k = key{"evaluation-started", about.EvaluationID}
		}
		if k.id == "" {
			k = key{"run-started", about.ComponentID}
		}
		if k.id == "" || known[k] {
			continue
		}
		known[k] = true
		missing[k.event]++
		if missing[k.event] > r.Dropped[k.event] {
			return fmt.Errorf("%s: record %d is about a step or a component that is not in %s", f.path, f.records[i].Sequence, r.Files.Trace)
		}
	}
	return nil
}
