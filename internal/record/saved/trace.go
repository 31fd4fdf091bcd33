package saved

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
)

// An Event is one line of a trace.
type Event struct {
	Head
	Type string

	data *eventData // empty for a type that we do not know
}

// eventData has the fields of every known type, so that a line is read in one pass.
type eventData struct {
	Environment  string `json:"environment"`
	Mission      string `json:"mission_name"`
	EvaluationID string `json:"evaluation_id"`
	CapabilityID string `json:"capability_id"`
	Name         string `json:"name"`
	Alias        string `json:"alias"`
	SourceHash   string `json:"source_hash"`
	Status       string `json:"status"`
	Outcome      string `json:"outcome"`
	Reason       string `json:"reason"`
	Phase        string `json:"phase"`
	FailureKind  string `json:"failure_kind"`
	ResultHash   string `json:"result_hash"`
	Usage        *struct {
		provider.Tokens // of a model call
		Usage           // of a run
	} `json:"usage"`
	Labels     *Labels        `json:"labels"`
	Workflow   prelude        `json:"workflow_prelude"`
	Missions   jsontext.Value `json:"missions"`
	Counts     map[string]int `json:"counts"`
	Annotation string         `json:"annotation_type"`
	Data       jsontext.Value `json:"data"`
}

type prelude struct {
	IDs []string `json:"component_ids"`
}

type eventLine[Data any] struct {
	Head
	Type      string         `json:"type"`
	Data      *Data          `json:"data"`
	Strangers jsontext.Value `json:",embed"`
}

func knownEvent(kind string) bool {
	return slices.Contains([]string{"run-started", "evaluation-started", "evaluation-stopped", "capability-started",
		"capability-stopped", "workflow-annotation", "limit-exceeded", "events-dropped", "run-stopped"}, kind)
}

func parseEvent(line []byte) (Event, error) {
	var l eventLine[eventData]
	if err := decode(line, &l); err != nil {
		// Another type or version may give our keys other meanings.
		var bare eventLine[struct{}]
		if decode(line, &bare) != nil || knownEvent(bare.Type) && bare.Version == record.TraceVersion {
			return Event{}, err
		}
		l = eventLine[eventData]{bare.Head, bare.Type, new(eventData), bare.Strangers}
	}
	if err := l.check(record.TraceVersion, l.Strangers); err != nil {
		return Event{}, err
	}
	switch d := l.Data; {
	case l.Type == "" || d == nil:
		return Event{}, errors.New(`an event needs a "type" and "data"`)
	case (d.Environment == "mission") != (d.Mission != ""):
		return Event{}, errors.New(`"mission_name" belongs in the events of a mission, and in no others`)
	}
	l.Line = line
	return Event{l.Head, l.Type, l.Data}, nil
}

// componentIDs returns the components that a run-started event names, the missions' too.
func (e *Event) componentIDs() []string {
	var l eventLine[struct {
		Workflow prelude `json:"workflow_prelude"`
		Missions map[string]struct {
			Prelude prelude `json:"prelude"`
		} `json:"missions"`
	}]
	if decode(e.Line, &l) != nil {
		return nil
	}
	ids := l.Data.Workflow.IDs
	for _, m := range l.Data.Missions {
		ids = append(ids, m.Prelude.IDs...)
	}
	return ids
}

// parseTrace returns the runs of a trace in the order they began, with their events if keep is set.
func parseTrace(path string, data []byte, keep bool) ([]*Run, error) {
	var runs []*Run
	byID := map[string]*Run{}
	torn, err := eachLine(path, data, func(line []byte) error {
		e, err := parseEvent(line)
		if err != nil {
			return err
		}
		run := byID[e.RunID]
		if err := run.admit(&e); err != nil {
			return err
		}
		if run == nil {
			run = &Run{Summary: Summary{
				RunID: e.RunID, TraceID: e.TraceID, Start: e.Time, Status: Unfinished,
				Files: Files{Trace: path}, Private: strings.HasSuffix(path, PrivateTraceSuffix),
			}}
			runs, byID[e.RunID] = append(runs, run), run
		}
		run.count(&e)
		if keep {
			run.Events = append(run.Events, e)
		}
		return nil
	})
	for _, run := range runs {
		run.Torn = torn && run.Status == Unfinished
	}
	if torn && !slices.ContainsFunc(runs, func(r *Run) bool { return r.Torn }) {
		return nil, fmt.Errorf("%s: the last line is not JSON, and belongs to no open run", path)
	}
	return runs, err
}

// admit checks that e may be the next event of r, which is nil before its first.
func (r *Run) admit(e *Event) error {
	switch first := e.Type == "run-started"; {
	case first != (r == nil):
		return errors.New("a run must begin with run-started, and have only one")
	case first && e.data.Missions.Kind() != '{':
		return errors.New(`run-started needs a "missions" object`)
	case first:
		return nil
	case r.Status != Unfinished:
		return errors.New("an event comes after run-stopped")
	case e.TraceID != r.TraceID:
		return errors.New("the run has two trace ids")
	case e.Sequence <= r.sequence:
		return fmt.Errorf("the sequence goes from %d to %d", r.sequence, e.Sequence)
	}
	return nil
}
