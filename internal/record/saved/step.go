package saved

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A Kind says what a step is.
type Kind string

// The kinds. The last three take no time, and have only a Name and a Text.
const (
	KindWorkflow   Kind = "workflow"   // the call of the entry, or a form in a session; it has an Evaluation
	KindProgram    Kind = "program"    // an evaluation in a mission; it has an Evaluation
	KindModel      Kind = "model"      // a call of llm-request; it has a Call
	KindTool       Kind = "tool"       // a call of another provider; it has a Call
	KindKernel     Kind = "kernel"     // a call of a reserved tool, whose Call never has payloads
	KindAnnotation Kind = "annotation" // named progress or agent-action
	KindLimit      Kind = "limit"      // named by the limit's reason
	KindNote       Kind = "note"       // named correction, retry or stop by an agent's loop, refusal for a call that was not made, rejection for a value that breaks the result contract, or abandoned, with the id of a program whose caller stopped waiting
)

// A Step is one thing that happened in a run.
type Step struct {
	Kind    Kind
	ID      string // the evaluation's or the capability's; else ""
	Name    string // of a call, the tool's
	Text    string
	Mission string // "" in the workflow

	Start    time.Time
	Duration time.Duration // so far, if it is unfinished
	// Status is OK, Failed or Unfinished, or for a program its outcome:
	// continued, returned, failed, evaluation_error, and so on.
	Status string

	Parent   *Step // nil for an outermost step
	Children []*Step

	// These count from 1, and are 0 where they do not apply.
	Entry              int // among the session's forms and the programs
	Prompt             int // among the run's model calls
	Conversation, Turn int // of the agent; they need the inspection file

	Evaluation *Evaluation
	Call       *Call

	program *Step // that a model call led to
}

// Failed reports whether the step ended badly. An unfinished one has not.
func (s *Step) Failed() bool {
	return !slices.Contains([]string{OK, Unfinished, "continued", "returned"}, s.Status)
}

// An Evaluation holds a program and how it ended. Without the inspection file
// only SourceHash is set, and PtcRunner's adds only Source and the workflow's Prints.
type Evaluation struct {
	Source     string // "" for the call of the entry
	SourceHash string // bare hex; only of a mission's

	Outcome   string         // as a program's Status, in the workflow too; "" if what follows was not recorded
	Printed   string         // the value as pr-str shows it; "" after an error and for the entry
	FailValue jsontext.Value // given to fail; else nil
	FailStack []Frame        // the call of fail and those around it, innermost first
	Rejected  jsontext.Value // what the entry gave, if that could not be the run's result
	Error     *Error
	Prints    []string

	Clock          []time.Time // what the program read, in order
	Timings        []int64     // the milliseconds spent or left that the kernel told it, in order
	ClockTruncated bool        // it read more often than is kept

	recorded bool // Source was
}

// An Error is why an evaluation stopped.
type Error struct {
	Reason        string  `json:"reason,omitzero"`
	Message       string  `json:"message"`
	Hint          string  `json:"hint,omitzero"`
	Place         *Place  `json:"place,omitzero"`
	Stack         []Frame `json:"stack"` // innermost first
	FramesOmitted int     `json:"frames_omitted,omitzero"`
}

// FailSite returns the call of fail in the shape of an error with no words, or nil if there is no record of one.
func (e *Evaluation) FailSite() *Error {
	if len(e.FailStack) == 0 {
		return nil
	}
	site := &Error{Stack: e.FailStack}
	site.Place = site.OwnPlace()
	return site
}

// OwnPlace returns the innermost place of e in code of the user's, or nil. A shipped library fails on its caller's behalf.
func (e *Error) OwnPlace() *Place {
	for _, f := range append([]Frame{{Place: e.Place}}, e.Stack...) {
		if f.Place != nil && !bundle.IsLibrary(f.Place.File) {
			return f.Place
		}
	}
	return nil
}

// A Frame is one Lisp call that was under way.
type Frame struct {
	Function string `json:"function,omitzero"` // "" at the top level
	Place    *Place `json:"place,omitzero"`
}

// A Place is where a form begins. Run.Source finds its text.
type Place struct {
	File       string `json:"file,omitzero"`
	SourceHash string `json:"source_hash"`
	Offset     int    `json:"offset"` // in bytes
	Line       int    `json:"line"`
	Column     int    `json:"column"`
}

// A Call holds what went to a tool or a model, and what came back.
// Without the inspection file only Alias and Tokens are set.
type Call struct {
	Alias  string           // of the model
	Tokens *provider.Tokens // nil unless a model said

	Arguments jsontext.Value // for a model, the neutral request without its "model"
	// Result is the envelope, or nil if none came: {"status":"ok","value":…}
	// or {"status":"error","kind":…,"reason":…,"retryable?":…,"details":…}.
	Result jsontext.Value

	Exchange *Exchange // of a model; nil in PtcRunner's files
	Messages []Message // with an MCP server
}

// An Exchange is how a model's endpoint answered. A replayed call has only RequestHash.
type Exchange struct {
	RequestHash  string `json:"request_hash"`
	HTTPStatus   int    `json:"http_status"`
	FinishReason string `json:"finish_reason"`
	Request      *Body  `json:"request"`
	Response     *Body  `json:"response"`
}

// A Body is the start of what went on the wire.
type Body struct {
	Text      string `json:"text"`
	Bytes     int    `json:"bytes"` // of the whole
	Truncated bool   `json:"truncated"`
}

// A Message is one JSON-RPC message.
type Message struct {
	Sent bool // by us
	Body jsontext.Value
}

// Value returns the value in the call's Result, or nil if it gave none.
func (c *Call) Value() jsontext.Value {
	var envelope struct {
		Value jsontext.Value `json:"value"`
	}
	_ = decode(c.Result, &envelope) // what is no envelope has no value
	return envelope.Value
}

// CutShort reports whether the call was given up because its evaluation was canceled, or another task of its pmap failed.
func (c *Call) CutShort() bool {
	var envelope struct {
		Kind   toolgate.Kind `json:"kind"`
		Reason fault.Reason  `json:"reason"`
	}
	_ = decode(c.Result, &envelope) // a trace has none
	return envelope.Kind == toolgate.LimitExceeded && (envelope.Reason == fault.Canceled || envelope.Reason == fault.Internal)
}
