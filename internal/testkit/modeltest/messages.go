package modeltest

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
)

type messagesRequest struct {
	Model       string   `json:"model"`
	Stream      bool     `json:"stream"`
	MaxTokens   int      `json:"max_tokens"`
	Temperature *float64 `json:"temperature"`
	System      []object `json:"system"`
	Tools       []struct {
		Name        string `json:"name"`
		Description string `json:"description"`
		InputSchema object `json:"input_schema"`
	} `json:"tools"`
	ToolChoice struct {
		Type   string `json:"type"`
		Serial bool   `json:"disable_parallel_tool_use"`
	} `json:"tool_choice"`
	Messages []struct {
		Role    string   `json:"role"`
		Content []object `json:"content"`
	} `json:"messages"`
}

var blockFields = map[any][]string{
	"text":              {"text", "cache_control"},
	"thinking":          {"thinking", "signature"},
	"redacted_thinking": {"data"},
	"tool_use":          {"id", "name", "input", "cache_control"},
	"tool_result":       {"tool_use_id", "content", "cache_control"},
}

// A prefix is all that stands before a block. A thought is signed with it.
type prefix []any

func (p prefix) with(block object) prefix {
	block = maps.Clone(block)
	delete(block, "cache_control")
	return append(p, block)
}

func hasBlock(blocks []object, kind string) bool {
	return slices.ContainsFunc(blocks, func(b object) bool { return b["type"] == kind })
}

// check returns the prefix of the reply, and the turn that it is.
func (q *messagesRequest) check() (before prefix, n int, no *refusal) {
	const unstreamed = 21_333 // the SDKs enforce this, and not the service
	switch {
	case q.MaxTokens < 1:
		return nil, 0, refusef("", "max_tokens: Field required")
	case q.MaxTokens > unstreamed && !q.Stream:
		return nil, 0, refusef("", "Streaming is required for a request that may take so long.")
	case q.ToolChoice.Type != "auto" && q.ToolChoice.Serial || q.ToolChoice.Type != "" && q.Tools == nil:
		return nil, 0, refusef("", "tool_choice must be auto, and needs tools")
	}
	before, n = prefix{q.Tools}, -1
	for _, block := range q.System {
		before = before.with(block)
	}
	turnBegan := -1 // a tool's result goes on with a turn, and only the last turn needs its thinking
	for i, m := range q.Messages {
		if m.Role == "user" && hasBlock(m.Content, "text") {
			turnBegan = i
		}
	}
	for i, m := range q.Messages {
		for j, block := range m.Content {
			switch kind := block["type"]; {
			case unknownField(block, blockFields) != "":
				no = refusef("", "messages.%d.content.%d.%s: Extra inputs are not permitted", i, j, unknownField(block, blockFields))
			case kind == "text" && (block["text"] == nil || block["text"] == ""):
				no = refusef("", "messages.%d.content.%d: text content blocks must be non-empty", i, j)
			case kind == "thinking" && block["signature"] != seal(before, block["thinking"]), kind == "redacted_thinking" && block["data"] != seal(before):
				no = refusef("", "messages.%d.content.%d: this block, or something before it, has been modified", i, j)
			case kind == "tool_use" && i > turnBegan && !hasBlock(m.Content[:j], "thinking"):
				no = refusef("", "messages.%d.content.%d: the call has lost its thinking", i, j)
			case m.Role == "user":
				n++
			}
			if no != nil {
				return nil, 0, no
			}
			before = before.with(block)
		}
	}
	return before, n, nil
}

// thinkingTakes is how many tokens a limit must leave, or the model never gets past its first thought.
const thinkingTakes = 5000

func (s Service) messages(w http.ResponseWriter, r Request) *refusal {
	var q messagesRequest
	if no := strictly([]byte(r.Body), &q); no != nil {
		return no
	}
	if r.Header.Get("Anthropic-Version") == "" || r.Header.Get("X-Api-Key") == "" {
		return refusef("", "a header is missing")
	}
	before, n, no := q.check()
	if no != nil {
		return no
	}
	turn, stop := s.turn(n), "end_turn"
	if q.MaxTokens < thinkingTakes {
		turn = Turn{Ending: "length"}
	}
	var content []object
	add := func(block object) { content, before = append(content, block), before.with(block) }
	think := func(words string) {
		add(object{"type": "thinking", "thinking": words, "signature": seal(before, words)})
	}
	think("")
	add(object{"type": "redacted_thinking", "data": seal(before)})
	if turn.Text != "" {
		add(object{"type": "text", "text": turn.Text})
	}
	for _, id := range turn.calls(n, !q.ToolChoice.Serial) {
		think("Now for <" + id + "> ✓\n") // the newest models announce each call so
		add(object{"type": "tool_use", "id": id, "name": "run_ptc_lisp", "input": object{"program": turn.Program}})
		stop = "tool_use"
	}
	stop = cmp.Or(map[string]string{"length": "max_tokens", "refusal": "refusal", "content_filter": "refusal"}[turn.Ending], stop)
	if s.Stream || q.Stream {
		Raw(http.StatusOK, messagesStream(content, stop))(w, r)
	} else {
		Raw(http.StatusOK, text(object{"type": "message", "role": "assistant", "content": content, "stop_reason": stop,
			"usage": object{"input_tokens": 10, "output_tokens": 5}}))(w, r)
	}
	return nil
}

func messagesStream(content []object, stop string) string {
	var out stream
	out.add(object{"type": "message_start", "message": object{"type": "message", "content": []object{}, "usage": object{"input_tokens": 10, "output_tokens": 1}}})
	out.add(object{"type": "ping"})
	for i, block := range content {
		start := maps.Clone(block)
		var deltas []object
		for _, field := range []string{"text", "thinking", "signature"} {
			if whole, ok := block[field].(string); ok {
				start[field] = ""
				for _, half := range halves(whole) {
					deltas = append(deltas, object{"type": field + "_delta", field: half})
				}
			}
		}
		if input := block["input"]; input != nil {
			start["input"] = object{}
			for _, half := range halves(text(input)) {
				deltas = append(deltas, object{"type": "input_json_delta", "partial_json": half})
			}
		}
		out.add(object{"type": "content_block_start", "index": i, "content_block": start})
		for _, delta := range deltas {
			out.add(object{"type": "content_block_delta", "index": i, "delta": delta})
		}
		out.add(object{"type": "content_block_stop", "index": i})
	}
	out.add(object{"type": "message_delta", "delta": object{"stop_reason": stop}, "usage": object{"input_tokens": nil, "output_tokens": 5}})
	out.add(object{"type": "message_stop"})
	return out.String()
}
