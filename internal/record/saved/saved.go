// Package saved reads saved runs. It executes nothing, contacts nothing and
// writes nothing.
//
// The record of a run is two files of JSON lines, which package record writes:
// the trace, whose events hold no payload, and the inspection file, whose
// records do. Either may be missing, and either may end in the middle of a line
// if the writer was killed or is still at work. PtcRunner's files read too.
//
// Each line is decoded once, into the struct that package record declares for its type.
// One of an unknown type is kept and has no effect. The lines of the two files are then
// merged by time, and those with one id make one Step. No line names its parent: that is
// whichever evaluation or call was open when the step began.
//
// Open turns what a person typed into a Run: a Summary, and the Steps in the
// order they began, each joined from whatever the two files say of it. Its Window
// and Journal are the four reads of ptc inspect. List summarizes a folder, and
// CaptureTraces freezes one for package query.
//
// All text in a Run came from a model, a tool or a file. Escape it before showing it.
package saved

import (
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/config/jsondoc"
	"github.com/ptc/ptc/internal/record"
)

// The endings of file names. The last two also end in the first.
const (
	TraceSuffix        = ".jsonl"
	PrivateTraceSuffix = ".private.jsonl"
	InspectionSuffix   = ".inspection.jsonl"
)

// maxFileBytes is a little more than a debug record may grow to.
const maxFileBytes = 260 << 20

// Errors match these where they are the cause.
var (
	ErrNotFound = errors.New("not found")
	ErrVersion  = errors.New("unsupported schema version")
)

// A reasoned error has a sentence of its own, and matches its kind.
type reasoned struct {
	kind error
	text string
}

func (e reasoned) Error() string { return e.text }
func (e reasoned) Unwrap() error { return e.kind }

func refuse(kind error, format string, args ...any) error {
	return reasoned{kind, fmt.Sprintf(format, args...)}
}

// Files are the paths of a run's record. One of them may be "".
type Files struct{ Trace, Inspection string }

// A Run is all that is known of one run or session. Treat it as immutable.
type Run struct {
	Summary
	Steps []*Step // all of them, in the order they began; a parent comes before its children

	// The rest of these need the inspection file.
	Origin     *record.Origin    // nil in PtcRunner's files
	Input      jsontext.Value    // likewise
	Providers  []record.Provider // likewise
	Components []Component
	Result     jsontext.Value // nil unless the run succeeded
	Failure    *Failure       // nil unless it failed
	// ExtrasStopped says that the inspection file ran out of room for what
	// PtcRunner does not record: outcomes, wire bodies, notes, the input.
	ExtrasStopped bool
	// Lost counts, by type, the records that the inspection file had no room for.
	Lost map[string]int
	// Skimmed says that the middle of a file was not all read. See Skim.
	Skimmed bool
	// Attached says that it is a REPL's record, whose forms could read it through the namespace entry.
	Attached bool

	// Live is for the process that runs it to set, so that reads call its open steps Running.
	Live bool

	// The lines of the two files.
	Events  []Event
	Records []Record
}

// A Component is one source file of the workflow or of a mission.
type Component struct {
	ID, Source string
	Mission    string // "" for the workflow
}

// A Failure is why a run failed. The Evaluation of its first step has the place and the stack.
type Failure struct {
	Code   string // the diagnostic's, such as workflow_failed
	Reason string // as in the trace
	record.ErrorDetails
}

// EntryCall returns the call of the workflow's entry, or nil for a session or a run that did not get so far.
func (r *Run) EntryCall() *Step {
	i := slices.IndexFunc(r.Steps, (*Step).IsEntryCall)
	if i < 0 {
		return nil
	}
	return r.Steps[i]
}

// Overflowed reports whether the inspection file says that it had no room for a payload.
func (r *Run) Overflowed() bool { return record.IsCut(r.Lost) }

// Cut reports whether the inspection file overflowed, or ends early: in the middle of a line, or before a call or a program that the trace has.
func (r *Run) Cut() bool {
	return r.Files.Inspection != "" && (r.Torn || r.Overflowed() || slices.ContainsFunc(r.Steps, func(s *Step) bool {
		return (s.Kind == KindModel || s.Kind == KindTool) && s.Call.Arguments == nil || s.Kind == KindProgram && !s.Evaluation.recorded
	}))
}

// Open reads the run that ref names. See Find.
func Open(ref, folder string) (*Run, error) {
	files, id, err := Find(ref, folder)
	if err != nil {
		return nil, err
	}
	run, err := Read(files, id)
	if err == nil && run.Paused() && ref == id {
		if later := lastAttempt(id, folder); later != files && later != (Files{}) {
			return Read(later, id)
		}
	}
	return run, err
}

// Read reads the run id from files. If id is "" it takes the inspection file's
// run, or else the last in the trace.
func Read(files Files, id string) (*Run, error) {
	// A writer puts an event before the records that refer to it. So if one is
	// at work, reading in the other order finds an event for every record.
	var private inspection
	if files.Inspection != "" {
		data, err := jsondoc.ReadFile(files.Inspection, maxFileBytes)
		if err == nil {
			private, err = parseInspection(files.Inspection, data)
		}
		if err != nil {
			return nil, err
		}
		if id == "" {
			id = private.runID()
		}
	}
	run, err := readRun(files.Trace, id, &private)
	if err != nil {
		return nil, err
	}
	if files.Inspection != "" {
		if err := run.join(&private); err != nil {
			return nil, err
		}
	}
	run.assemble()
	return run, nil
}

// Parse reads a run from the text of its inspection file alone.
func Parse(data []byte) (*Run, error) {
	private, err := parseInspection("the record", data)
	if err != nil {
		return nil, err
	}
	run, err := private.alone()
	if err != nil {
		return nil, err
	}
	run.Records = private.records
	run.assemble()
	return run, nil
}

func readRun(trace, id string, private *inspection) (*Run, error) {
	if trace == "" {
		return private.alone()
	}
	data, err := jsondoc.ReadFile(trace, maxFileBytes)
	if err != nil {
		return nil, err
	}
	runs, err := parseTrace(trace, data, true)
	if err != nil {
		return nil, err
	}
	for _, run := range slices.Backward(runs) {
		if id == "" || run.RunID == id {
			return run, nil
		}
	}
	if id == "" {
		return nil, refuse(ErrNotFound, "%s holds no run", trace)
	}
	return nil, refuse(ErrNotFound, "%s does not hold the run %s", trace, id)
}
