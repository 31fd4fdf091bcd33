package saved

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/record"
)

// A Record is one line of an inspection file.
type Record struct {
	Head
	About   *record.Correlation
	Payload record.Payload // nil for a type that we do not know
}

type recordLine struct {
	Head
	Type        string              `json:"record_type"`
	Correlation *record.Correlation `json:"correlation"`
	Payload     body                `json:"payload"`
	Strangers   jsontext.Value      `json:",embed"`
}

// laterVersion is of PtcRunner's later files, which only add types of record.
const laterVersion = 7

func parseRecord(line []byte) (Record, error) {
	payload := record.NewPayload(string(typeOf(line, recordTypeKey)))
	bare := recordLine{Payload: body{into: new(struct{})}}
	l := bare
	if payload != nil {
		l.Payload.into = payload
	}
	if err := decode(line, &l); err != nil {
		// Another version may give our keys other meanings.
		l = bare
		if decode(line, &l) != nil || l.Version == record.InspectionVersion || l.Version == laterVersion {
			return Record{}, err
		}
	}
	version := record.InspectionVersion
	if l.Version == laterVersion {
		version = laterVersion
	}
	if err := l.check(version, l.Strangers); err != nil {
		return Record{}, err
	}
	if l.Type == "" || l.Correlation == nil || !l.Payload.present {
		return Record{}, errors.New(`a record needs a "record_type", a "correlation" and a "payload"`)
	}
	l.Line = line
	return Record{l.Head, l.Correlation, payload}, nil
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
		switch p := r.Payload.(type) {
		case *record.CapabilityInput:
			run.countCall(p.Mission, p.Name)
		case *record.EvaluationSource:
			run.Evaluations++
		case *record.RunResult:
			run.Status, run.ResultHash = OK, p.Hash
		case *record.ExecutionError:
			run.Status, run.Reason, run.Phase = Failed, p.Reason, p.Phase
			run.ResultHash = "" // of a result that was not published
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
	component := func(id string) key { return key{new(record.RunStarted).EventType(), id} }
	evaluation := func(id string) key { return key{new(record.EvaluationStarted).EventType(), id} }
	call := func(id string) key { return key{new(record.CapabilityStarted).EventType(), id} }
	known := map[key]bool{}
	for i := range r.Events {
		switch d := r.Events[i].Data.(type) {
		case *record.RunStarted:
			for _, id := range componentIDs(d) {
				known[component(id)] = true
			}
		case *record.EvaluationStarted:
			known[evaluation(d.ID)] = true
		case *record.CapabilityStarted:
			known[call(d.ID)] = true
		}
	}
	missing := map[string]int{}
	for i := range f.records {
		about := f.records[i].About
		k := call(about.CapabilityID)
		if k.id == "" {
			k = evaluation(about.EvaluationID)
		}
		if k.id == "" {
			k = component(about.ComponentID)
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

// componentIDs returns the components of the workflow and of the missions.
func componentIDs(started *record.RunStarted) []string {
	ids := slices.Clone(started.Workflow.ComponentIDs)
	for _, m := range started.Missions {
		ids = append(ids, m.Prelude.ComponentIDs...)
	}
	return ids
}
