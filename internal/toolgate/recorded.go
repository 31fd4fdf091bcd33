package toolgate

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record"
)

// A Script answers calls in the place of their tools.
type Script interface {
	// Answer returns a call's envelope, or else the error that is to end its evaluation. It is
	// asked on the evaluation's goroutine, so the order is the program's and not the scheduler's.
	Answer(place record.Place, tool *Tool, args []byte) (envelope []byte, stop *fault.Error)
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

func (g *Gate) recite(t *eval.Thread, place record.Place, tool *Tool, args []byte) ([]byte, error) {
	envelope, stop := g.Script.Answer(place, tool, args)
	// Workers change only while one waits, so they must wait here as they did then.
	if err := t.Await(func(context.Context) {}); err != nil {
		return nil, err
	}
	if stop != nil {
		return nil, t.Trip(stop)
	}
	answer, failure := ReadEnvelope(envelope)
	if failure != nil {
		return nil, failure
	}
	return answer, nil
}
