package saved

import (
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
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
	// Status is OK, Failed, Unfinished or Paused, or for a program its outcome:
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

// IsEntryCall reports whether s is the call of the workflow's entry, which a session does not have.
func (s *Step) IsEntryCall() bool { return s.Kind == KindWorkflow && s.Entry == 0 }

// Failed reports whether the step ended badly. An unfinished or paused one has not.
func (s *Step) Failed() bool {
	return !slices.Contains([]string{OK, Unfinished, Paused, "continued", "returned"}, s.Status)
}

// An Evaluation holds a program and how it ended. Without the inspection file
// only SourceHash is set, and PtcRunner's adds only Source and the workflow's Prints.
type Evaluation struct {
	Source     string // "" for the call of the entry
	SourceHash string // bare hex; only of a mission's

	record.EvaluationOutcome // its Outcome is "" if it was not recorded

	recorded bool // Source was
}

// FailSite returns the call of fail in the shape of an error with no words, or nil if there is no record of one.
func (e *Evaluation) FailSite() *record.Error {
	if len(e.FailStack) == 0 {
		return nil
	}
	site := &record.Error{Stack: e.FailStack}
	site.Place = OwnPlace(site)
	return site
}

// OwnPlace returns the innermost place of e in code of the user's, or nil. A shipped library fails on its caller's behalf.
func OwnPlace(e *record.Error) *record.Position {
	for _, f := range append([]record.Frame{{Place: e.Place}}, e.Stack...) {
		if f.Place != nil && !bundle.IsLibrary(f.Place.File) {
			return f.Place
		}
	}
	return nil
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

	Exchange *record.ModelExchange // of a model; nil in PtcRunner's files
	Messages []Message             // with an MCP server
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

// An Ending is a call's Result without its value. Only a failure has more than a Status.
type Ending struct {
	Status  string         `json:"status"`
	Kind    string         `json:"kind"`
	Reason  string         `json:"reason"`
	Details jsontext.Value `json:"details"`
}

// Ending returns what can be read of how the call ended. A trace alone gives nothing.
func (c *Call) Ending() (e Ending) {
	_ = decode(c.Result, &e) // what is no envelope says nothing
	return e
}

// CutShort reports whether the call was given up because its evaluation was canceled, or another task of its pmap failed.
func (c *Call) CutShort() bool {
	e := c.Ending()
	return e.Kind == string(toolgate.LimitExceeded) && (e.Reason == string(fault.Canceled) || e.Reason == string(fault.Internal))
}
