package llm

import "github.com/go-json-experiment/json/jsontext"

// A reasoning is what a thinking model sent beside a tool call. Some refuse the
// next request unless it comes back. It travels inside the call, so a program
// that repeats its calls as it received them need not know of it.
type reasoning struct {
	Extra   jsontext.Value `json:"extra_content,omitzero"`     // Gemini's, of the call
	Content jsontext.Value `json:"reasoning_content,omitzero"` // DeepSeek's, of the message
	Details jsontext.Value `json:"reasoning_details,omitzero"` // OpenRouter's, of the message
}

// keepReasoning gives each call its own, and the first one the message's too.
func (r *response) keepReasoning(said *chatSaid) {
	intact := func(v jsontext.Value) jsontext.Value {
		if v.Kind() == 'n' || !v.IsValid() { // text may end in the middle of a character; empty text must go back too
			return nil
		}
		return v
	}
	for i, call := range said.ToolCalls {
		kept := &r.ToolCalls[i].Reasoning
		kept.Extra = intact(call.Extra)
		if i == 0 {
			kept.Content, kept.Details = intact(said.ReasoningContent), intact(said.ReasoningDetails)
		}
	}
}

// restoreReasoning puts it back where it came from.
func (m *chatMessage) restoreReasoning(calls []pastCall) {
	for i, call := range calls {
		m.ToolCalls[i].Extra = call.Reasoning.Extra
		if i == 0 {
			m.ReasoningContent, m.ReasoningDetails = call.Reasoning.Content, call.Reasoning.Details
		}
	}
}
