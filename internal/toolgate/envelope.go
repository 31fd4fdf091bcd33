package toolgate

import (
	"errors"
	"math"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/core/codec"
	"github.com/ptc/ptc/internal/core/contract"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// Envelope returns f as a program sees it: {:status :error :kind K :reason R :retryable? B}.
func (f *Failure) Envelope(h *value.Heap) value.Value {
	m := NewFields(h).Tag("status", "error").Tag("kind", string(f.Kind)).Tag("reason", f.Reason).Bool("retryable?", f.Retryable)
	if f.Indeterminate {
		m.Tag("mutation_state", "indeterminate")
	}
	if f.Details != "" {
		m.Text("details", f.Details)
	}
	if f.Violations != nil {
		m.Set("details", Vector(h, f.Violations, func(v contract.Violation) value.Value {
			detail := NewFields(h).Text("argument", v.Path.String()).Text("constraint", v.Keyword)
			if !v.Bound.IsNil() {
				detail.Set("expected", v.Bound)
			}
			return detail.Done()
		}))
	}
	if s := f.Spent; s != nil {
		details := NewFields(h).Tag("limit", s.Limit).Int("limit_value", int64(s.Value))
		if s.Alias != "" {
			details.Text("alias", s.Alias)
		} else {
			details.Text("name", s.Tool)
		}
		m.Set("details", details.Done())
	}
	return m.Done()
}

// Envelope returns the JSON that a record keeps of a call that ended with err. It spends none of the program's quota.
func (c *Call) Envelope(err error) []byte {
	if err == nil {
		answer, _ := canon.AsWritten(c.Answer) // it has just been read as strictly; a replay must see its order
		return canon.Object(canon.Text("status", "ok"), canon.Raw("value", answer))
	}
	f, ok := errors.AsType[*Failure](err)
	if !ok {
		f = stopped(fault.From(err))
		f.after(c.Tool.Effect)
	}
	h := value.ScratchHeap()
	text, _ := codec.AppendCanonical(h, nil, f.Envelope(h), codec.Result, math.MaxInt32) // an envelope has a JSON form
	return text
}

// stopped is what the record says of a call whose evaluation ended first.
func stopped(why *fault.Error) *Failure {
	if why.Reason == fault.Timeout {
		return failureOf(why, true)
	}
	return &Failure{Kind: LimitExceeded, Reason: string(why.Reason)}
}

// ReadEnvelope returns the value in a call's recorded envelope, or else its failure.
func ReadEnvelope(envelope []byte) ([]byte, *Failure) {
	var e struct {
		Value     jsontext.Value `json:"value"`
		Kind      Kind           `json:"kind"`
		Reason    string         `json:"reason"`
		Retryable bool           `json:"retryable?"`
		Mutation  string         `json:"mutation_state"`
		Details   string         `json:"details"`
	}
	if err := json.Unmarshal(envelope, &e); err != nil || e.Value == nil && e.Kind == "" {
		return nil, &Failure{Kind: InvalidResult, Reason: "invalid_envelope", Cause: err}
	}
	if e.Value != nil {
		return e.Value, nil
	}
	return nil, &Failure{Kind: e.Kind, Reason: e.Reason, Retryable: e.Retryable, Details: e.Details,
		Indeterminate: e.Mutation != "", notSent: e.Mutation == ""}
}
