package kernel

import (
	"fmt"
	"net/http"
	"strings"

	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/toolgate"
)

// member returns what a map has under a keyword, and nil for anything else.
func member(h *value.Heap, m value.Value, key string) value.Value {
	if m.Is(value.KindMap) {
		if v, found := h.Lookup(m, value.FrozenKeyword(key)); found {
			return v
		}
	}
	return value.Nil
}

// causeOf names what is behind a value given to fail, or gives "". The value
// is a shipped agent's error, or the envelope of a call that did fail so.
func (c *caller) causeOf(v value.Value) diag.Cause {
	h := value.ScratchHeap()
	switch reason := member(h, v, "reason"); name(member(h, v, "kind")) {
	case "turn-limit":
		if name(reason) == "length" {
			return diag.ModelOutputTruncated
		}
		return diag.TurnLimitExceeded
	case "transcript-limit":
		return diag.TranscriptLimitExceeded
	case "invalid-agent-config":
		return diag.InvalidAgentConfig
	case "llm-provider-error":
		v = reason
	}
	details := name(member(h, v, "details"))
	return c.causes[[3]string{name(member(h, v, "kind")), name(member(h, v, "reason")), details}]
}

// keepCause remembers what a failed call of the workflow would mean, should the workflow give up on it.
func (c *caller) keepCause(tool string, f *toolgate.Failure) {
	var cause diag.Cause
	switch {
	case f.Reason == toolgate.CapabilityQuota:
		cause = diag.CapabilityQuotaExceeded
	case tool == provider.ModelRequest && !f.Refused():
		cause = modelCause(f)
	default:
		return
	}
	if c.causes == nil {
		c.causes = map[[3]string]diag.Cause{}
	}
	c.causes[[3]string{string(f.Kind), f.Reason, f.Details}] = cause // the quota of calls bounds these
}

func modelCause(f *toolgate.Failure) diag.Cause {
	// Our own clients wrote the details, and a record has no other place for the status.
	var status int
	if _, rest, found := strings.Cut(f.Details, "HTTP "); found {
		_, _ = fmt.Sscanf(rest, "%3d", &status)
	}
	switch reason := provider.Reason(f.Reason); {
	case status == http.StatusForbidden, reason == provider.Denied:
		return diag.LLMAccessDenied
	case reason == provider.AuthenticationFailed:
		return diag.LLMAuthenticationFailed
	case status == http.StatusPaymentRequired:
		return diag.LLMPaymentRequired
	case status == http.StatusTooManyRequests:
		return diag.LLMRateLimited
	case status == http.StatusNotFound:
		return diag.LLMModelNotFound
	case reason == provider.NotFound:
		return diag.ReplayFixtureMissing
	case status == http.StatusRequestTimeout, reason == provider.Timeout, f.Kind == toolgate.Timeout:
		return diag.LLMTimeout
	case status/100 == 4, reason == provider.InvalidRequest:
		return diag.LLMRequestInvalid
	case reason == provider.Unavailable, reason == provider.TransportError:
		return diag.LLMProviderUnavailable
	}
	return diag.LLMProviderFailed
}

// producerOf says which mission evaluation's answer the workflow's value v is. Only the last answer is kept to compare.
func (c *caller) producerOf(v value.Value) *record.Producer {
	h := value.ScratchHeap()
	outcome := member(h, c.answer, "value")
	id := member(h, outcome, "evaluation_id")
	if id.IsName() && v.Is(value.KindMap) && (value.Identical(v.Shared(), c.answer) || value.Identical(v.Shared(), outcome.Shared())) {
		return &record.Producer{EvaluationIDs: []string{id.Text()}, Complete: true}
	}
	couldBe := !member(h, v, "evaluation_id").IsNil() || !member(h, member(h, v, "value"), "evaluation_id").IsNil()
	return &record.Producer{EvaluationIDs: []string{}, Complete: !couldBe}
}
