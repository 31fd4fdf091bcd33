package llm

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
)

// This file is the dialect of OpenAI's Responses API. The server is asked to
// store nothing, so each request has the whole conversation, reasoning included.

const leastOutputTokens = 16 // that the API accepts

type responsesRequest struct {
	Model           string          `json:"model"`
	Store           bool            `json:"store"`
	Include         []string        `json:"include"`
	Instructions    string          `json:"instructions,omitzero"`
	Tools           []responsesTool `json:"tools,omitempty"`
	Parallel        *bool           `json:"parallel_tool_calls,omitzero"`
	Temperature     *float64        `json:"temperature,omitzero"`
	MaxOutputTokens int64           `json:"max_output_tokens,omitzero"`
	Input           []any           `json:"input"` // an inputItem, or a thought as it came
}

type responsesTool struct {
	Type        string         `json:"type"`
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	Parameters  jsontext.Value `json:"parameters"`
	Strict      bool           `json:"strict"` // if left out, the server makes every property required
}

type inputItem struct {
	Type      string  `json:"type"`
	ID        string  `json:"id,omitzero"`
	Role      string  `json:"role,omitzero"`
	Status    string  `json:"status,omitzero"`
	Phase     string  `json:"phase,omitzero"`
	Content   any     `json:"content,omitzero"` // text, or outputTexts
	CallID    string  `json:"call_id,omitzero"`
	Name      string  `json:"name,omitzero"`
	Arguments string  `json:"arguments,omitzero"`
	Output    *string `json:"output,omitzero"`
}

type outputText struct {
	Type        string   `json:"type"`
	Text        string   `json:"text"`
	Annotations []string `json:"annotations"`
}

func encodeResponses(req *request, r route, p Params, _ bool) ([]byte, error) {
	out := responsesRequest{Model: r.model, Include: []string{"reasoning.encrypted_content"}, Temperature: p.Temperature, Parallel: req.parallel(r)}
	if !blank(req.System) {
		out.Instructions = req.System
	}
	if p.MaxTokens != nil {
		out.MaxOutputTokens = max(*p.MaxTokens, leastOutputTokens)
	}
	for _, t := range req.Tools {
		out.Tools = append(out.Tools, responsesTool{Type: "function", Name: t.Function.Name, Description: t.Function.Description, Parameters: t.schema()})
	}
	for _, m := range req.Messages {
		switch {
		case m.Role == "tool":
			out.Input = append(out.Input, inputItem{Type: "function_call_output", CallID: m.ToolCallID, Output: &m.Content})
		case len(m.ToolCalls) > 0:
			for _, p := range m.outline(itemsOf, "reasoning") {
				out.Input = append(out.Input, p.item())
			}
		case m.Role != "system" || !blank(m.Content):
			out.Input = append(out.Input, inputItem{Type: "message", Role: m.Role, Content: m.Content})
		}
	}
	return json.Marshal(&out)
}

func (p piece) item() any {
	switch {
	case p.Thought != nil:
		return p.Thought
	case p.call != nil:
		return inputItem{Type: "function_call", ID: p.ID, CallID: p.call.ID, Name: p.call.Name, Arguments: string(p.call.Args)}
	case p.ID == "":
		return inputItem{Type: "message", Role: "assistant", Phase: p.Phase, Content: p.Text}
	}
	return inputItem{Type: "message", ID: p.ID, Role: "assistant", Status: "completed", Phase: p.Phase,
		Content: []outputText{{Type: "output_text", Text: p.Text}}}
}

type responsesReply struct {
	Status     string               `json:"status"`
	Error      jsontext.Value       `json:"error"`
	Output     list[jsontext.Value] `json:"output"`
	Incomplete struct {
		Reason string `json:"reason"`
	} `json:"incomplete_details"`
	Usage struct {
		Input   uint32      `json:"input_tokens"`
		Output  uint32      `json:"output_tokens"`
		Details cacheCounts `json:"input_tokens_details"`
	} `json:"usage"`
}

type outputItem struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	Status    string         `json:"status"`
	Phase     string         `json:"phase"`
	CallID    string         `json:"call_id"`
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"`
	Encrypted string         `json:"encrypted_content"`
	Content   list[part]     `json:"content"`
}

func decodeResponses(body []byte, out *response) error {
	var reply responsesReply
	if err := decodeReply(body, &reply); err != nil {
		return err
	}
	u := reply.Usage
	out.Tokens = provider.Tokens{Input: uint64(u.Input), Output: uint64(u.Output), CacheRead: uint64(u.Details.Read), CacheCreation: uint64(u.Details.Written)}
	switch {
	case isSet(reply.Error) || reply.Status == "failed" || reply.Status == "cancelled":
		return unavailable(gaveUp)
	case reply.Status != "completed" && reply.Status != "incomplete":
		return unavailable(malformed)
	}
	out.stop(cmp.Or(reply.Incomplete.Reason, reply.Status))
	if reply.Status == "incomplete" {
		out.FinishReason = cmp.Or(out.FinishReason, earlyEnds[reply.Status])
	}
	return out.takeItems(reply.Output)
}

func (r *response) takeItems(items []jsontext.Value) error {
	var pieces []piece
	var content strings.Builder
	returnable := true // with nothing stored, a thought that is only an id would be refused, and so would the ids around it
	for i, raw := range items {
		var item outputItem
		if err := decodeReply(raw, &item); err != nil {
			return err
		}
		switch item.Type {
		case "reasoning":
			pieces, returnable = append(pieces, thought(raw)), returnable && item.Encrypted != ""
		case "message":
			from := content.Len()
			for _, p := range item.Content {
				content.WriteString(p.Text + p.Refusal)
				if p.Type == "refusal" {
					r.FinishReason = earlyEnds[p.Type]
				}
			}
			pieces = append(pieces, piece{Text: content.String()[from:], ID: item.ID, Phase: item.Phase})
		case "function_call":
			r.addCall(item.CallID, item.Name, item.Arguments, item.Status == "incomplete" || r.FinishReason != "" && i == len(items)-1)
			pieces = append(pieces, piece{Call: true, ID: item.ID})
		}
	}
	r.setContent(content.String())
	if returnable {
		r.carry(pieces, itemsOf)
	}
	return nil
}

// decodeResponsesStream reads the event that ends a stream, which repeats all the others.
func decodeResponsesStream(body []byte, out *response) error {
	for data := range events(body) {
		var event struct {
			Type     string         `json:"type"`
			Response jsontext.Value `json:"response"`
		}
		if err := decodeReply(data, &event); err != nil {
			return err
		}
		switch event.Type {
		case "response.completed", "response.incomplete", "response.failed":
			return decodeResponses(event.Response, out)
		case "error":
			return unavailable(gaveUp)
		}
	}
	return unavailable(cutShort)
}
