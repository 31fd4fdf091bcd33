package llm

import (
	"cmp"
	"math"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// This file is the chat completions dialect.

type chatRequest struct {
	Model               string        `json:"model"`
	Messages            []chatMessage `json:"messages"`
	Tools               []tool        `json:"tools,omitempty"`
	Parallel            *bool         `json:"parallel_tool_calls,omitzero"`
	Temperature         *float64      `json:"temperature,omitzero"`
	Seed                *int64        `json:"seed,omitzero"`
	MaxTokens           *int64        `json:"max_tokens,omitzero"`
	MaxCompletionTokens *int64        `json:"max_completion_tokens,omitzero"`
}

type chatMessage struct {
	Role       string         `json:"role"`
	Content    jsontext.Value `json:"content"` // text, marked text, or null beside calls
	ToolCalls  []chatCall     `json:"tool_calls,omitempty"`
	ToolCallID string         `json:"tool_call_id,omitzero"`
	chatThoughts
}

type chatCall struct {
	Index    int            `json:"index,omitzero"` // only in a stream
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function function       `json:"function"`
	Extra    jsontext.Value `json:"extra_content,omitzero"`
}

func encodeChat(req *request, r route, p Params, cache bool) ([]byte, error) {
	out := chatRequest{Model: r.model, Tools: req.Tools, Parallel: req.parallel(r), Temperature: p.Temperature, Seed: p.Seed, MaxTokens: p.MaxTokens}
	if r.quirks.has(completionTokens) {
		out.MaxTokens, out.MaxCompletionTokens = nil, p.MaxTokens
	}
	out.Messages = make([]chatMessage, 0, len(req.Messages)+1)
	if !blank(req.System) {
		out.Messages = append(out.Messages, chatMessage{Role: "system", Content: chatContent(req.System, cache)})
	}
	for i, m := range req.Messages {
		if m.Role == "system" && blank(m.Content) {
			continue
		}
		sent := chatMessage{Role: m.Role}
		if m.Role == "tool" {
			sent.ToolCallID = m.ToolCallID
		}
		if m.Content != "" || len(m.ToolCalls) == 0 {
			sent.Content = chatContent(m.Content, cache && i == len(req.Messages)-1)
		}
		for _, c := range m.ToolCalls {
			f := function{Name: c.Name, Arguments: canon.AppendString(nil, string(c.Args))}
			sent.ToolCalls = append(sent.ToolCalls, chatCall{ID: c.ID, Type: "function", Function: f})
		}
		sent.restoreReasoning(m.ToolCalls, r.quirks)
		out.Messages = append(out.Messages, sent)
	}
	return json.Marshal(&out)
}

// chatContent spells text, marked as the end of a prefix to cache if asked.
func chatContent(text string, mark bool) jsontext.Value {
	out := make([]byte, 0, len(text)+len(text)/8+2)
	if !mark || blank(text) {
		return canon.AppendString(out, text)
	}
	out = canon.AppendString(append(out, `[{"type":"text","text":`...), text)
	return append(out, `,"cache_control":`+cacheMark+`}]`...)
}

// A chatReply is a whole completion, or one chunk of a stream.
type chatReply struct {
	Choices first[chatChoice] `json:"choices"`
	Usage   *chatUsage        `json:"usage"`
	Error   jsontext.Value    `json:"error"` // OpenRouter sends one under status 200
}

type chatChoice struct {
	Message      *chatSaid `json:"message"`
	Delta        chatSaid  `json:"delta"`
	FinishReason string    `json:"finish_reason"`
}

type chatSaid struct {
	Content   jsontext.Value `json:"content"` // text, null, or from some servers a list of parts
	Refusal   string         `json:"refusal"`
	ToolCalls list[chatCall] `json:"tool_calls"`
	chatThoughts
}

type chatUsage struct {
	Prompt     uint32      `json:"prompt_tokens"`
	Completion uint32      `json:"completion_tokens"`
	Details    cacheCounts `json:"prompt_tokens_details"`

	// These are OpenRouter's.
	Cost        *float64 `json:"cost"`
	OwnKey      bool     `json:"is_byok"` // Cost is then only its fee
	CostDetails struct {
		Upstream *float64 `json:"upstream_inference_cost"`
	} `json:"cost_details"`
}

type cacheCounts struct {
	Read    uint32 `json:"cached_tokens"`
	Written uint32 `json:"cache_write_tokens"`
}

func (u *chatUsage) tokens() (provider.Tokens, error) {
	t := provider.Tokens{Input: uint64(u.Prompt), Output: uint64(u.Completion), CacheRead: uint64(u.Details.Read), CacheCreation: uint64(u.Details.Written)}
	costs := []*float64{u.Cost}
	if u.OwnKey {
		costs = append(costs, u.CostDetails.Upstream)
	}
	for _, cost := range costs {
		if cost != nil && (*cost < 0 || *cost > math.MaxUint32) {
			return provider.Tokens{}, badUsage()
		}
		t.Add(provider.Tokens{TotalCost: cost})
	}
	return t, nil
}

// read decodes body, and copies its usage and finish reason to out.
func (c *chatReply) read(body []byte, out *response) error {
	err := decodeReply(body, c)
	if err == nil && c.Usage != nil {
		out.Tokens, err = c.Usage.tokens()
	}
	if err != nil {
		return err
	}
	if len(c.Choices) > 0 {
		out.stop(cmp.Or(c.Choices[0].FinishReason, out.stopped))
	}
	if isSet(c.Error) || out.stopped == "error" {
		return unavailable(gaveUp)
	}
	return nil
}

func (s *chatSaid) text() (string, error) {
	var text string
	var err error
	switch s.Content.Kind() {
	case 0:
	case '[':
		var parts list[part]
		err = decodeReply(s.Content, &parts)
		text = joinText(parts)
	default:
		err = decodeReply(s.Content, &text)
	}
	return text, err
}

func joinText(parts []part) string {
	var text strings.Builder
	for _, p := range parts {
		if p.Type == "text" {
			text.WriteString(p.Text)
		}
	}
	return text.String()
}

// takeMessage fills in the response from a message whose content is text.
func (r *response) takeMessage(text string, said *chatSaid) {
	r.setContent(cmp.Or(text, said.Refusal))
	if said.Refusal != "" {
		r.FinishReason = earlyEnds["refusal"]
	}
	for i, c := range said.ToolCalls {
		r.addCall(c.ID, c.Function.Name, c.Function.Arguments, r.FinishReason != "" && i == len(said.ToolCalls)-1)
	}
	r.keepReasoning(said)
}

func decodeChat(body []byte, out *response) error {
	var reply chatReply
	if err := reply.read(body, out); err != nil {
		return err
	}
	if len(reply.Choices) == 0 || reply.Choices[0].Message == nil && out.FinishReason == "" { // a filter may leave no message
		return unavailable(malformed)
	}
	said := cmp.Or(reply.Choices[0].Message, new(chatSaid))
	text, err := said.text()
	out.takeMessage(text, said)
	return err
}
