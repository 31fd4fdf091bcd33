package journal

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/image"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

type approvalKey struct{}

// Approved reports whether the call with this context has been approved.
func Approved(ctx context.Context) bool { return ctx.Value(approvalKey{}) == true }

// send calls the tool, and keeps what it says at once: the program may not take the answer until much later.
func (c *call) send(ctx context.Context, tool func(context.Context) (toolgate.Answer, error), limit int64) (answer toolgate.Answer, err error) {
	if err := c.announce(); err != nil {
		return answer, errNotSent
	}
	err = &eval.Panic{Text: "the goroutine exited"}
	defer func() {
		if crash := recover(); crash != nil {
			err = &eval.Panic{Text: fmt.Sprint(crash)}
		}
		answer, err = c.keep(ctx, answer, err, limit)
	}()
	// It is set either way, since a tool may run a program whose calls nobody has approved.
	return tool(context.WithValue(ctx, approvalKey{}, c.isApproved))
}

// announce puts a write on the disk, which uses up its approval.
func (c *call) announce() error {
	if !c.isWrite {
		return nil
	}
	j := c.of.j
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.stop != nil {
		return j.stop
	}
	j.hasWritten = true
	return j.commit(&record{Type: sentRecord, Evaluation: c.of.id, Call: c.number}, true)
}

// keep stores a reply, and returns it as the program is to get it.
func (c *call) keep(ctx context.Context, answer toolgate.Answer, err error, limit int64) (toolgate.Answer, error) {
	j := c.of.j
	switch {
	case errors.Is(err, toolgate.ErrSuspend):
		j.mu.Lock()
		defer j.mu.Unlock()
		c.isHeld = true
		return answer, err
	case err != nil && ctx.Err() != nil: // it was given up, and nobody knows how it would have ended
		return answer, err
	case err == nil && int64(len(answer.JSON)) > limit:
		err = toolgate.ErrOversized
	}
	r, effort := replyOf(answer, err), provider.EffortFrom(ctx)
	r.Retries = effort.Retries()
	if err != nil {
		r.Tokens = effort.Tokens(nil)
	}
	j.mu.Lock()
	defer j.mu.Unlock()
	r.Type, r.Call = answerRecord, c.number
	if j.out.store != nil {
		_ = j.commit(c.of.timed(r), false) // a failure stops the run
	}
	return answer, err
}

// A failure is a tool's error, with all that the gate and the batch read in one.
type failure struct {
	Reason    provider.Reason `json:"reason"`
	Details   string          `json:"details,omitzero"`
	Retryable bool            `json:"retryable,omitzero"`
	NotSent   bool            `json:"not_sent,omitzero"`
	Final     bool            `json:"final,omitzero"`
}

// The reasons for errors that are not a provider's.
const (
	oversized provider.Reason = "oversized"
	panicked  provider.Reason = "panic"
)

// maxDetails is more than the gate passes on.
const maxDetails = 8 << 10

func replyOf(answer toolgate.Answer, err error) *record {
	r := new(record)
	if err == nil && answer.Typed != nil {
		r.Size = answer.Typed.Bytes
		r.Image, err = image.AppendData(NewHeap(), nil, answer.Typed.Value)
	}
	switch {
	case err != nil:
		r = &record{Failure: failureOf(err)}
		details := r.Failure.Details
		r.Failure.Details = strings.ToValidUTF8(details[:min(len(details), maxDetails)], "\ufffd")
	case isJSON(answer.JSON):
		r.Value = answer.JSON
	default:
		r.Bytes = answer.JSON
	}
	return r
}

// isJSON reports whether text can be a member of a record, which makes it one level deeper.
func isJSON(text []byte) bool {
	const shallow = 2 * meter.MaxDataDepth
	if !jsontext.Value(text).IsValid() {
		return false
	}
	return len(text) < shallow || jsontext.Value("["+string(text)+"]").IsValid()
}

func failureOf(err error) *failure {
	if crash, ok := err.(*eval.Panic); ok { //nolint:errorlint // one that a tool has wrapped is of another evaluation
		return &failure{Reason: panicked, Details: crash.Text}
	}
	if errors.Is(err, toolgate.ErrOversized) {
		return &failure{Reason: oversized}
	}
	if e, ok := errors.AsType[*provider.Error](err); ok {
		return &failure{Reason: e.Reason, Details: e.Details, Retryable: e.Retryable, NotSent: e.NotSent, Final: e.Final}
	}
	return &failure{Reason: provider.DomainError, Details: err.Error()}
}

func (f *failure) error() error {
	switch f.Reason {
	case panicked:
		return &eval.Panic{Text: f.Details}
	case oversized:
		return toolgate.ErrOversized
	}
	return &provider.Error{Reason: f.Reason, Details: f.Details, Retryable: f.Retryable, NotSent: f.NotSent, Final: f.Final}
}

// errBadImage is no tool's error. It takes a journal that was edited, and its sums with it.
var errBadImage = errors.New("a stored answer cannot be read")

// reply is the inverse of replyOf.
func (r *record) reply() (toolgate.Answer, error) {
	switch {
	case r.Failure != nil:
		return toolgate.Answer{}, r.Failure.error()
	case r.Value == nil:
		return toolgate.Answer{JSON: r.Bytes}, nil
	case r.Image == nil:
		return toolgate.Answer{JSON: r.Value}, nil
	}
	v, err := image.ReadData(NewHeap(), r.Image)
	if err != nil {
		return toolgate.Answer{}, errBadImage
	}
	return toolgate.Answer{JSON: r.Value, Typed: &toolgate.Typed{Value: v, Bytes: r.Size}}, nil
}

func (c *call) replay(gc *toolgate.Call) error {
	answer, err := c.reply.reply()
	if errors.Is(err, errBadImage) {
		j := c.of.j
		j.mu.Lock()
		j.halt(fault.New(fault.NoJournal, "the journal is damaged: the answer to call %d of %s cannot be read", c.number, c.of.id))
		j.mu.Unlock()
		return j.trip(gc.Thread)
	}
	if recall := gc.Tool.Recall; recall != nil {
		recall(answer.JSON)
	}
	var tokens provider.Tokens
	if c.reply.Tokens != nil {
		tokens = *c.reply.Tokens
	}
	gc.Effort.Update(c.reply.Retries+1, tokens)
	return gc.Replay(answer, err)
}

// NewHeap returns a heap with room for any value that a journal can hold.
func NewHeap() *value.Heap {
	return value.NewHeap(context.Background(), meter.Limits{HeapBytes: 4 * MaxBytes})
}
