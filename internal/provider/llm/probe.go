package llm

import (
	"bytes"
	"context"
	"errors"
	"net/http"

	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
)

// ping is shaped as an agent's request is, since a model may refuse only those that offer tools.
const ping = `{"messages":[{"role":"user","content":"ping"}],"tools":[{"function":{"name":"` + agentTool + `",
	"description":"Runs a program.","parameters":{"type":"object","properties":{"program":{"type":"string"}},"required":["program"]}}}]}`

// Probe asks for as few tokens as it may, with no retry, within ctx's deadline. It fails
// with a *diag.Diagnostic (authentication_rejected or a connectivity code), or
// with ctx's error if ctx is cancelled.
func (c *Client) Probe(ctx context.Context) error {
	req, err := parseRequest([]byte(ping))
	if err != nil {
		return err
	}
	params := c.cfg.Params
	params.MaxTokens = new(int64(1))
	var wire provider.ModelExchange
	_, err = c.complete(WithoutRetries(ctx), req, params, &wire)
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	failure, ok := errors.AsType[*provider.Error](err)
	if !ok {
		return diag.New(diag.ConnectivityTimeout, "the model did not answer in time")
	}
	code := diag.ConnectivityRejected
	switch {
	case bytes.Contains(wire.Response, []byte(outputSpent)):
		return nil
	case failure.Reason == provider.AuthenticationFailed:
		code = diag.AuthenticationRejected
	case wire.Status == http.StatusTooManyRequests && failure.Retryable:
		code = diag.ConnectivityRateLimited
	case wire.Status == 0 || wire.Status >= http.StatusInternalServerError:
		code = diag.ConnectivityUnavailable
	case wire.Status == http.StatusOK:
		code = diag.ConnectivityProtocolError
	}
	refusal := diag.New(code, "%s", failure.Details)
	said := provider.Redact([]byte(complaintIn(wire.Response).Message), c.cfg.Credential)
	if len(said) > 0 && code != diag.AuthenticationRejected { // vendors quote a part of the key
		refusal.WithDetail("it said:\n%.1024s", said)
	}
	return refusal
}
