package kernel

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/config/limits"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/toolgate"
)

// A workflow sees a failure as a few fixed words. These are the hints that tell a
// person what is behind them. None holds a run-time value.

// sentences joins the hints that are not empty.
func sentences(hints ...string) string {
	return strings.Join(slices.DeleteFunc(hints, func(hint string) bool { return hint == "" }), "; ")
}

// agentAdvice explains a kind that the shipped agent fails with, and is "" for any other.
func agentAdvice(kind string) string {
	switch kind {
	case "turn-limit":
		return "the agent had not returned by its last turn; its option max_turns allows more"
	case "result-contract":
		return "what the agent returned in its last turn breaks the result contract; its option max_turns allows more corrections"
	case "transcript-limit":
		return "the conversation is longer than the agent's option max_transcript_chars"
	case "invalid-agent-config":
		return "the agent's option consolidate_at_turns_remaining must be from 1 to max_turns, and its phases as \"ptc docs agents\" describes"
	case "model-program-failed":
		return "the model's program called fail, or a tool denied it access"
	case "non-retryable-evaluation":
		return "the model's program failed after a call that may have written, so it was not tried again"
	}
	return ""
}

// describe says how a call of the workflow failed, and what to change.
func (c *caller) describe(name string, f *toolgate.Failure) string {
	text := fmt.Sprintf("the last tool call to fail was %s, with %v", name, f)
	if name == provider.ModelRequest && f.Details != "" {
		text += " (" + f.Details + ")" // our own clients wrote them
	}
	if f.Spent != nil && f.Spent.Alias != "" {
		return sentences(text, fmt.Sprintf(`%s has had its max_calls of %d; raise that in the manifest's "config", or the host's "ceilings"`, f.Spent.Alias, f.Spent.Value))
	}
	return sentences(text, violations(f), c.remedy(name, f.Reason))
}

func refusalText(name string, f *toolgate.Failure) string {
	return sentences("tool/"+name+": "+f.Reason, violations(f))
}

func violations(f *toolgate.Failure) string {
	texts := make([]string, len(f.Violations))
	for i := range texts {
		texts[i] = f.Violations[i].Error()
	}
	return sentences(texts...)
}

func (c *caller) remedy(name, reason string) string {
	switch reason {
	case string(provider.NotFound):
		if name == provider.ModelRequest {
			return "a fixture answers only the request that it was made from, so after a change to what the model is shown, record and export the run again"
		}
	case "unknown_mission":
		return fmt.Sprintf(`the manifest's "missions" are %q, and even "default" must be declared`, slices.Sorted(maps.Keys(c.missions)))
	case "model_alias_required", "unknown_model_alias", "invalid_model_alias":
		return fmt.Sprintf(`"model" must be one of the selected aliases, %q`, slices.Sorted(maps.Keys(c.models)))
	case toolgate.ArgumentExceeded:
		return c.limits.Advice(limits.CapabilityArgumentBytes)
	case "provider_result_limit":
		return c.limits.Advice(limits.CapabilityResultBytes)
	case toolgate.CapabilityQuota:
		if c.workflowCalls.Counts()[name] >= c.limits.Int(limits.WorkflowCapabilityCallsPerName) {
			return c.limits.Advice(limits.WorkflowCapabilityCallsPerName)
		}
		return c.limits.Advice(limits.WorkflowCapabilityCalls)
	}
	return ""
}
