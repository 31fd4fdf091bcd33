package llm

import (
	"bufio"
	"bytes"
	"cmp"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
)

// This file is the chat completions dialect.

type chatRequest struct {
	Model               string        `json:"model"`
	Messages            []chatMessage `json:"messages"`
	Tools               []tool        `json:"tools,omitempty"`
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

	ReasoningContent jsontext.Value `json:"reasoning_content,omitzero"`
	ReasoningDetails jsontext.Value `json:"reasoning_details,omitzero"`
}

type chatCall struct {
	Index    int            `json:"index,omitzero"` // only in a stream
	ID       string         `json:"id"`
	Type     string         `json:"type"`
	Function function       `json:"function"`
	Extra    jsontext.Value `json:"extra_content,omitzero"`
}

func encodeChat(req *request, r route, p Params, cache bool) ([]byte, error) {
	out := chatRequest{Model: r.model, Tools: req.Tools, Temperature: p.Temperature, Seed: p.Seed, MaxTokens: p.MaxTokens}
	if r.completionTokens {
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
		if r.echoes {
			sent.restoreReasoning(m.ToolCalls)
		}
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

	ReasoningContent jsontext.Value `json:"reasoning_content,omitzero"`
	ReasoningDetails jsontext.Value `json:"reasoning_details,omitzero"`
}

type chatUsage struct {
	Prompt     uint32 `json:"prompt_tokens"`
	Completion uint32 `json:"completion_tokens"`
	Details    struct {
		Read    uint32 `json:"cached_tokens"`
		Written uint32 `json:"cache_write_tokens"`
	} `json:"prompt_tokens_details"`
	Cost *float64 `json:"cost"`
}

// read decodes body, and copies its usage and finish reason to out.
func (c *chatReply) read(body []byte, out *response) error {
	if err := decodeReply(body, c); err != nil {
		return err
	}
	if len(c.Choices) > 0 {
		out.finishReason = cmp.Or(c.Choices[0].FinishReason, out.finishReason)
	}
	if len(c.Error) > 0 && c.Error.Kind() != 'n' || out.finishReason == "error" {
		return unavailable(gaveUp)
	}
	if u := c.Usage; u != nil {
		if u.Cost != nil && *u.Cost < 0 {
			return badUsage()
		}
		out.Tokens = provider.Tokens{
			Input: uint64(u.Prompt), Output: uint64(u.Completion),
			CacheRead: uint64(u.Details.Read), CacheCreation: uint64(u.Details.Written), TotalCost: u.Cost,
		}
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
	return cmp.Or(text, s.Refusal), err
}

func (r *response) fill(text string, calls []chatCall) *response {
	if text != "" {
		r.Content = &text
	}
	for _, c := range calls {
		call := toolCall{ID: c.ID, Name: c.Function.Name}
		call.Args, call.ArgsError = decodeArgs(c.Function.Arguments)
		r.ToolCalls = append(r.ToolCalls, call)
	}
	if r.finishReason == "length" && len(calls) > 0 {
		r.ToolCalls[len(calls)-1].abandon()
	}
	return r
}

func decodeChat(body []byte) (*response, error) {
	var reply chatReply
	var out response
	if err := reply.read(body, &out); err != nil {
		return nil, err
	}
	if len(reply.Choices) == 0 || reply.Choices[0].Message == nil {
		return nil, unavailable(malformed)
	}
	said := reply.Choices[0].Message
	text, err := said.text()
	out.fill(text, said.ToolCalls).keepReasoning(said)
	return &out, err
}

// decodeChatStream joins the chunks of a stream. Without its end marker a
// stream is worth nothing, however whole its last call looks.
func decodeChatStream(body []byte) (*response, error) {
	var (
		out     response
		content strings.Builder
		calls   streamedCalls
	)
	events := bufio.NewReader(io.MultiReader(bytes.NewReader(body), strings.NewReader("\n")))
	for {
		data, err := web.NextEvent(events)
		if err != nil {
			return nil, unavailable(cutShort)
		}
		if string(data) == "[DONE]" {
			return out.fill(content.String(), calls.joined()), nil
		}
		var chunk chatReply
		if err := chunk.read(data, &out); err != nil {
			return nil, err
		}
		if len(chunk.Choices) == 0 {
			continue
		}
		delta := &chunk.Choices[0].Delta
		text, err := delta.text()
		if err != nil {
			return nil, err
		}
		content.WriteString(text)
		for _, piece := range delta.ToolCalls {
			calls.add(piece)
		}
		if len(calls.calls) > maxListed {
			return nil, tooMany()
		}
	}
}

// streamedCalls gathers calls whose arguments come in pieces.
type streamedCalls struct {
	calls []chatCall  // Arguments holds the unquoted text so far
	at    map[int]int // a piece's index → its place in calls
}

func (s *streamedCalls) add(piece chatCall) {
	i, ok := s.at[piece.Index]
	if !ok || piece.ID != "" && piece.ID != s.calls[i].ID { // some servers give every call index 0
		if s.at == nil {
			s.at = map[int]int{}
		}
		i = len(s.calls)
		s.at[piece.Index] = i
		s.calls = append(s.calls, chatCall{ID: piece.ID})
	}
	f := &s.calls[i].Function
	f.Name = cmp.Or(f.Name, piece.Function.Name)
	switch more := piece.Function.Arguments; more.Kind() {
	case '"':
		f.Arguments, _ = jsontext.AppendUnquote(f.Arguments, more) // a bad character becomes U+FFFD
	case '{':
		f.Arguments = append(f.Arguments, more...)
	default:
	}
}

func (s *streamedCalls) joined() []chatCall {
	for i := range s.calls {
		f := &s.calls[i].Function
		f.Arguments = canon.AppendString(nil, string(f.Arguments))
	}
	return s.calls
}
