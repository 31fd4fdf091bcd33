package modeltest

import (
	"cmp"
	"net/http"

	"github.com/go-json-experiment/json/jsontext"
)

type chatRequest struct {
	Model               string   `json:"model"`
	Stream              bool     `json:"stream"`
	Temperature         *float64 `json:"temperature"`
	Seed                *int64   `json:"seed"`
	MaxTokens           *int     `json:"max_tokens"`
	MaxCompletionTokens *int     `json:"max_completion_tokens"`
	Effort              string   `json:"reasoning_effort"`
	Parallel            *bool    `json:"parallel_tool_calls"`
	Tools               []struct {
		Type     string `json:"type"`
		Function struct {
			Name        string `json:"name"`
			Description string `json:"description"`
			Parameters  object `json:"parameters"`
		} `json:"function"`
	} `json:"tools"`
	Messages []chatMessage `json:"messages"`
}

type chatMessage struct {
	Role       string         `json:"role"`
	Content    jsontext.Value `json:"content"`
	ToolCallID string         `json:"tool_call_id"`
	Reasoning  string         `json:"reasoning"`
	Details    []object       `json:"reasoning_details"`
	ToolCalls  []struct {
		ID       string `json:"id"`
		Type     string `json:"type"`
		Function struct {
			Name      string `json:"name"`
			Arguments string `json:"arguments"`
		} `json:"function"`
	} `json:"tool_calls"`
}

func (s Service) checkChat(q *chatRequest) *refusal {
	openAI := s.Vendor <= Azure
	switch {
	case openAI && q.MaxTokens != nil && s.is(q.Model, "o", "gpt-5", "gpt-6"):
		return unsupported("max_tokens")
	case s.Vendor == Mistral && q.MaxCompletionTokens != nil:
		return unsupported("max_completion_tokens")
	case openAI && q.Parallel != nil && s.is(q.Model, "o"):
		return unsupported("parallel_tool_calls")
	case openAI && q.Parallel != nil && q.Tools == nil:
		return refusef("parallel_tool_calls", "It is only allowed when 'tools' are specified.")
	case openAI && q.Tools != nil && q.Effort != "none" && s.is(q.Model, "gpt-5.6", "gpt-6"):
		return refusef("reasoning_effort", "Function tools with reasoning_effort are not supported for this model in /v1/chat/completions.")
	}
	for i, m := range q.Messages {
		want := object{}
		if len(m.ToolCalls) > 0 {
			want = s.thoughts(m.ToolCalls[0].ID)
		}
		if plain, _ := want["reasoning"].(string); s.Vendor != OpenRouter && m.Reasoning != plain {
			return refusef("messages", "message %d does not have the reasoning that it had", i)
		}
		if details, _ := want["reasoning_details"].([]object); seal(m.Details) != seal(details) {
			return refusef("messages", "message %d does not have the reasoning_details that it had", i)
		}
	}
	return nil
}

// thoughts returns the fields of a message that hold its reasoning.
func (s Service) thoughts(call string) object {
	switch s.Vendor {
	case Ollama:
		return object{"reasoning": "I will make " + call + "."}
	case OpenRouter:
		return object{"reasoning": "Hm.", "reasoning_details": []object{{"type": "reasoning.encrypted", "data": seal(call)}}}
	default:
		return object{}
	}
}

func (s Service) chat(w http.ResponseWriter, r Request) *refusal {
	var q chatRequest
	if no := cmp.Or(strictly([]byte(r.Body), &q), s.checkChat(&q)); no != nil {
		return no
	}
	n := -1
	for _, m := range q.Messages {
		if m.Role == "user" || m.Role == "tool" {
			n++
		}
	}
	turn, message, finish := s.turn(n), object{}, "stop"
	var calls []object
	for i, id := range turn.calls(n, (q.Parallel == nil || *q.Parallel) && !s.is(q.Model, "o")) {
		calls, finish = append(calls, object{"id": id, "type": "function", "function": object{"name": "run_ptc_lisp", "arguments": turn.arguments()}}), "tool_calls"
		if i == 0 {
			message = s.thoughts(id)
		}
	}
	if turn.Ending == "refusal" {
		message["refusal"] = turn.Text
	} else {
		message["content"], finish = turn.Text, cmp.Or(turn.Ending, finish)
	}
	usage := object{"prompt_tokens": 10, "completion_tokens": 5}
	if s.Vendor == OpenRouter { // with the user's own key
		usage["cost"], usage["is_byok"], usage["cost_details"] = 0.25, true, object{"upstream_inference_cost": 5}
	}
	if s.Stream || q.Stream {
		Raw(http.StatusOK, chatStream(message, calls, finish, usage))(w, r)
		return nil
	}
	message["role"], message["tool_calls"] = "assistant", calls
	Raw(http.StatusOK, text(object{"object": "chat.completion", "choices": []object{{"message": message, "finish_reason": finish}}, "usage": usage}))(w, r)
	return nil
}

func chatStream(message object, calls []object, finish string, usage object) string {
	var out stream
	delta := func(key string, v any) { out.add(object{"choices": []object{{"delta": object{key: v}}}}) }
	for key, v := range message {
		whole, ok := v.(string)
		if !ok {
			delta(key, v)
			continue
		}
		for _, half := range halves(whole) {
			delta(key, half)
		}
	}
	for i, call := range calls {
		f := call["function"].(object)
		delta("tool_calls", []object{{"index": i, "id": call["id"], "type": "function", "function": object{"name": f["name"]}}})
		for _, half := range halves(f["arguments"].(string)) {
			delta("tool_calls", []object{{"index": i, "function": object{"arguments": half}}})
		}
	}
	out.add(object{"choices": []object{{"delta": object{}, "finish_reason": finish}}})
	out.add(object{"choices": []object{}, "usage": usage})
	return out.String() + "data: [DONE]\n\n"
}
