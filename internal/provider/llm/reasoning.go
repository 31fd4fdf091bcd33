package llm

import "github.com/go-json-experiment/json/jsontext"

// A reasoning is what a thinking model sent beside a tool call. Some refuse the
// next request unless it comes back. It travels inside the call, so a program
// that repeats its calls as it received them need not know of it.
type reasoning struct {
	Extra jsontext.Value `json:"extra_content,omitzero"` // Gemini's, of the call
	chatThoughts
	Blocks []piece `json:"blocks,omitzero"` // of the Messages API; see outline.go
	Under  string  `json:"under,omitzero"`  // the setting in which Blocks were signed
	Items  []piece `json:"items,omitzero"`  // of the Responses API
}

func blocksOf(r *reasoning) *[]piece { return &r.Blocks }
func itemsOf(r *reasoning) *[]piece  { return &r.Items }

// chatThoughts are those of a message in chat completions.
type chatThoughts struct {
	ReasoningContent jsontext.Value `json:"reasoning_content,omitzero"` // DeepSeek's
	ReasoningDetails jsontext.Value `json:"reasoning_details,omitzero"` // OpenRouter's
	Reasoning        jsontext.Value `json:"reasoning,omitzero"`         // Ollama's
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
		if i > 0 {
			continue
		}
		kept.ReasoningContent, kept.ReasoningDetails = intact(said.ReasoningContent), intact(said.ReasoningDetails)
		if kept.ReasoningContent == nil && kept.ReasoningDetails == nil { // beside those it is only a copy
			kept.Reasoning = intact(said.Reasoning)
		}
	}
}

// restoreReasoning puts back what the route takes, where it came from.
func (m *chatMessage) restoreReasoning(calls []pastCall, q quirks) {
	if len(calls) == 0 {
		return
	}
	first := &calls[0].Reasoning
	if q.has(echoesReasoning) {
		m.Reasoning = first.Reasoning
	}
	if q.has(echoes) {
		m.ReasoningContent, m.ReasoningDetails = first.ReasoningContent, first.ReasoningDetails
		for i, call := range calls {
			m.ToolCalls[i].Extra = call.Reasoning.Extra
		}
	}
}
