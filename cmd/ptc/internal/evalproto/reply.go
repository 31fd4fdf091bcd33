// Package evalproto is the protocol of "ptc eval": a program with no tools
// goes in, and a reply with its value, prints and usage comes out.
package evalproto

import (
	"context"
	"errors"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/lang"
)

// A Program is what one evaluation needs.
type Program struct {
	Name, Source string
	Data         value.Value // frozen
	Limits       meter.Limits
	LineChars    int // see eval.Settings
}

// A Reply says how an evaluation ended.
type Reply struct {
	ID       jsontext.Value `json:"id,omitzero"`
	Status   eval.Status    `json:"status"`
	Printed  string         `json:"printed,omitzero"`
	Value    jsontext.Value `json:"value,omitzero"`
	Prints   []string       `json:"prints"`
	Error    *replyError    `json:"error,omitzero"`
	Findings []*replyError  `json:"findings,omitzero"` // of a check, even if there are none
	Usage    usage          `json:"usage"`

	Err   *lang.Error   `json:"-"`
	Found []*lang.Error `json:"-"`
}

type replyError struct {
	Reason  lang.Reason  `json:"reason"`
	Message string       `json:"message"`
	Hint    string       `json:"hint,omitzero"`
	Line    int          `json:"line,omitzero"`
	Column  int          `json:"column,omitzero"`
	Stack   []replyFrame `json:"stack,omitempty"`
}

type replyFrame struct {
	Function string `json:"function,omitzero"`
	Line     int    `json:"line"`
	Column   int    `json:"column"`
}

type usage struct {
	Steps         int64 `json:"steps"`
	PeakHeapBytes int64 `json:"peak_heap_bytes"`
	DurationUS    int64 `json:"duration_us"`
}

// Eval runs p as a turn of session, or with nil by itself. The result is printed under the turn's
// meter, so one that is too large commits nothing.
func Eval(ctx context.Context, session *machine.Session, p Program) Reply {
	var r Reply
	start := time.Now()
	settings := eval.Settings{Name: p.Name, Limits: p.Limits, LineChars: p.LineChars, Deliver: r.deliver, Alone: session == nil}
	if settings.Alone {
		session = machine.NewSession()
	}
	result, err := session.Eval(ctx, p.Source, p.Data, &settings)
	if err != nil {
		r = failure(lang.ErrorOf(err))
	}
	r.Status, r.Prints = result.Status, result.Prints
	r.Usage = usage{result.Usage.Steps, result.Usage.PeakHeapBytes, time.Since(start).Microseconds()}
	return r
}

func (r *Reply) deliver(t *eval.Thread, v value.Value, _ eval.Status) (err error) {
	if r.Printed, err = codec.Printed(&t.Heap, v, t.ResultBytes); err != nil {
		return err
	}
	// A value with no JSON form is only printed.
	if r.Value, err = codec.AppendJSON(&t.Heap, nil, v, codec.Reply, t.ResultBytes); errors.Is(err, codec.ErrTooLarge) {
		return t.Trip(value.TooLarge(t.ResultBytes))
	}
	return t.Err()
}

func failure(e *lang.Error) Reply {
	shown := &replyError{Reason: e.Reason, Message: e.Message, Hint: e.Hint, Line: e.Line, Column: e.Column}
	for _, f := range e.Stack {
		shown.Stack = append(shown.Stack, replyFrame{f.Function, f.Line, f.Column})
	}
	return Reply{Status: eval.Errored, Error: shown, Err: e}
}

// Line returns r as one line of JSON.
func (r Reply) Line() []byte {
	line, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	if err != nil { // the value and the reply around it are nested deeper than JSON readers follow
		r.Value = nil
		line, _ = json.Marshal(r, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	}
	return append(line, '\n')
}
