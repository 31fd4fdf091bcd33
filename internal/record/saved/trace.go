package saved

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/record"
)

// An Event is one line of a trace.
type Event struct {
	Head
	Data record.Event
}

// An unknownEvent is of a type that we do not know. It may still be misplaced, or count as an error.
type unknownEvent struct {
	record.Where
	Status  string `json:"status"`
	Outcome string `json:"outcome"`
}

func (*unknownEvent) EventType() string { return "" }

type eventLine struct {
	Head
	Type      string         `json:"type"`
	Data      body           `json:"data"`
	Strangers jsontext.Value `json:",embed"`
}

// parse reads a line. It overwrites l, so that one serves a whole file.
func (l *eventLine) parse(line []byte) (Event, error) {
	data := record.NewEvent(string(typeOf(line, eventTypeKey)))
	known := data != nil
	if !known {
		data = new(unknownEvent)
	}
	*l = eventLine{Data: body{into: data}}
	if err := decode(line, l); err != nil {
		// Another type or version may give our keys other meanings.
		*l, data = eventLine{Data: body{into: new(struct{})}}, new(unknownEvent)
		if decode(line, l) != nil || known && l.Version == record.TraceVersion {
			return Event{}, err
		}
	}
	if err := l.check(record.TraceVersion, l.Strangers); err != nil {
		return Event{}, err
	}
	if l.Type == "" || !l.Data.present {
		return Event{}, errors.New(`an event needs a "type" and "data"`)
	}
	if where, ok := data.(interface{ Misplaced() bool }); ok && where.Misplaced() {
		return Event{}, errors.New(`"mission_name" belongs in the events of a mission, and in no others`)
	}
	l.Line = line
	return Event{l.Head, data}, nil
}

// parseTrace returns the runs of a trace in the order they began, with their events if keep is set.
func parseTrace(path string, data []byte, keep bool) ([]*Run, error) {
	var runs []*Run
	var l eventLine
	byID := map[string]*Run{}
	torn, err := eachLine(path, data, func(line []byte) error {
		e, err := l.parse(line)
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
	switch started, first := e.Data.(*record.RunStarted); {
	case first != (r == nil):
		return errors.New("a run must begin with run-started, and have only one")
	case first && started.Missions == nil:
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
