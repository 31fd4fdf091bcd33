package modeltest

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

type responsesRequest struct {
	Model        string   `json:"model"`
	Stream       bool     `json:"stream"`
	Store        *bool    `json:"store"`
	Include      []string `json:"include"`
	Instructions string   `json:"instructions"`
	Temperature  *float64 `json:"temperature"`
	MaxTokens    *int     `json:"max_output_tokens"`
	Parallel     *bool    `json:"parallel_tool_calls"`
	Tools        []struct {
		Type        string `json:"type"`
		Name        string `json:"name"`
		Description string `json:"description"`
		Parameters  object `json:"parameters"`
		Strict      bool   `json:"strict"`
	} `json:"tools"`
	Input []object `json:"input"`
}

// itemFields are those that each type of input may have.
var itemFields = map[any][]string{
	"message":              {"id", "role", "content", "status", "phase"},
	"reasoning":            {"id", "summary", "encrypted_content", "status"},
	"function_call":        {"id", "call_id", "name", "arguments", "status"},
	"function_call_output": {"call_id", "output"},
}

func unknownField(item object, fields map[any][]string) string {
	for key := range item {
		if key != "type" && !slices.Contains(fields[item["type"]], key) {
			return key
		}
	}
	return ""
}

func (q *responsesRequest) check() *refusal {
	switch {
	case q.Store == nil || *q.Store:
		return refusef("store", "This organization keeps no data.")
	case q.MaxTokens != nil && *q.MaxTokens < 16:
		return refusef("max_output_tokens", "Expected a value >= 16.")
	}
	thinking := "" // the call to which the last thought leads
	for i, item := range q.Input {
		id, _ := item["id"].(string)
		switch {
		case unknownField(item, itemFields) != "":
			return refusef("input", "Unknown parameter: 'input[%d].%s'.", i, unknownField(item, itemFields))
		case item["type"] == "reasoning":
			thinking = strings.TrimPrefix(id, "rs_")
			if item["encrypted_content"] != seal(id) || item["summary"] == nil {
				return refusef("input", "The encrypted content of item %d could not be verified.", i)
			}
		case item["role"] == "assistant" && thinking != "":
			if id != "msg_"+thinking || item["phase"] != "commentary" {
				return refusef("input", "The reasoning before item %d came without the message that followed it.", i)
			}
		case item["type"] == "function_call":
			if thinking == "" || !strings.HasPrefix(id, "fc_"+thinking) {
				return refusef("input", "Item %d came without its reasoning.", i)
			}
		default:
			thinking = ""
		}
	}
	return nil
}

func (s Service) responses(w http.ResponseWriter, r Request) *refusal {
	var q responsesRequest
	if no := cmp.Or(strictly([]byte(r.Body), &q), q.check()); no != nil {
		return no
	}
	n := -1
	for _, item := range q.Input {
		if item["role"] == "user" || item["type"] == "function_call_output" {
			n++
		}
	}
	turn := s.turn(n)
	calls := turn.calls(n, q.Parallel == nil || *q.Parallel)
	first := append(slices.Clone(calls), "none")[0]
	output := []object{{"type": "reasoning", "id": "rs_" + first, "summary": []object{}}}
	if slices.Contains(q.Include, "reasoning.encrypted_content") {
		output[0]["encrypted_content"] = seal("rs_" + first)
	}
	said := object{"type": "output_text", "text": turn.Text, "annotations": []object{}}
	if turn.Ending == "refusal" {
		said = object{"type": "refusal", "refusal": turn.Text}
	}
	if turn.Text != "" {
		output = append(output, object{"type": "message", "id": "msg_" + first, "role": "assistant", "phase": "commentary", "content": []object{said}})
	}
	for _, id := range calls {
		output = append(output, object{"type": "function_call", "id": "fc_" + id, "call_id": id, "name": "run_ptc_lisp", "arguments": turn.arguments()})
	}
	reply := object{"object": "response", "status": "completed", "error": nil, "incomplete_details": nil, "output": output,
		"usage": object{"input_tokens": 10, "output_tokens": 5, "input_tokens_details": object{"cached_tokens": 0}}}
	if why := map[string]string{"length": "max_output_tokens", "content_filter": "content_filter"}[turn.Ending]; why != "" {
		reply["status"], reply["incomplete_details"] = "incomplete", object{"reason": why}
	}
	if !s.Stream && !q.Stream {
		Raw(http.StatusOK, text(reply))(w, r)
		return nil
	}
	var out stream
	out.add(object{"type": "response.created", "response": object{"status": "in_progress"}})
	for i, item := range output {
		out.add(object{"type": "response.output_item.done", "output_index": i, "item": item})
	}
	out.add(object{"type": "response." + reply["status"].(string), "response": reply})
	Raw(http.StatusOK, out.String())(w, r)
	return nil
}
