package mcp

import (
	"context"
	stdjson "encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider"
)

const (
	elicitMethod = "elicitation/create"
	maxRounds    = 16
	busyPause    = 100 * time.Millisecond // times the round, for a server that only asks to be called again
)

// elicit puts a question about one of calls, which share a listener, and returns the result.
// It is cancelled if there is nobody to ask, or once all of them have ended.
func elicit(calls []*caller, params jsontext.Value) []byte {
	cancelled := []byte(`{"action":"cancel"}`)
	if len(calls) == 0 || calls[0].listener == nil || params.Format(jsontext.AllowInvalidUTF8(true)) != nil {
		return cancelled
	}
	ctx, cancel := context.WithCancel(context.WithoutCancel(calls[0].ctx))
	defer cancel()
	for _, c := range calls {
		defer c.clock.pause()()
	}
	go func() {
		defer cancel()
		for _, c := range calls {
			<-c.ctx.Done()
		}
	}()
	answer, err := calls[0].listener.Elicit(ctx, calls[0].cfg.redactAnswer(params))
	result := jsontext.Value(answer).Clone()
	if err != nil || result.Kind() != '{' || result.Compact() != nil { // a message must be one line
		return cancelled
	}
	return result
}

// moreInput is the result input_required: the server has not yet done the call, and wants it again with answers.
type moreInput struct {
	requests jsontext.Value
	state    string
}

func (*moreInput) Error() string { return "the server needs more input" }

// supply makes r the next round's request.
func (r *request) supply(more *moreInput, round int) error {
	var questions map[string]struct {
		Method string         `json:"method"`
		Params jsontext.Value `json:"params"`
	}
	if more.requests != nil && json.Unmarshal(more.requests, &questions) != nil {
		return invalid("the server's request for input is malformed")
	}
	if round == maxRounds {
		return invalid(fmt.Sprintf("the server still asked for input after %d rounds", maxRounds))
	}
	r.responses, r.state = sdk.InputResponseMap{}, more.state
	for _, key := range slices.Sorted(maps.Keys(questions)) {
		if method := questions[key].Method; method != elicitMethod {
			return &provider.Error{Reason: provider.Denied, Details: fmt.Sprintf("the server needs %.64q of its client, which ptc does not offer", method)}
		}
		answer := new(sdk.ElicitResult)
		if stdjson.Unmarshal(elicit([]*caller{r.caller}, questions[key].Params), answer) != nil {
			answer = &sdk.ElicitResult{Action: "cancel"}
		}
		r.responses[key] = answer
	}
	if len(questions) == 0 {
		select {
		case <-time.After(time.Duration(round) * busyPause):
		case <-r.caller.ctx.Done():
		}
	}
	return nil
}
