package llm

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
)

// This file is the dialect of Anthropic's Messages API.

// cacheMark ends a prefix that is worth caching. A request has two: after the
// system text, which conversations share, and after the last message, where
// this conversation's next turn picks up.
const cacheMark = `{"type":"ephemeral"}`

const defaultMaxTokens = 4096 // the most that every model accepts

type messagesRequest struct {
	Model       string         `json:"model"`
	MaxTokens   int64          `json:"max_tokens"`
	Temperature *float64       `json:"temperature,omitzero"`
	System      []block        `json:"system,omitempty"`
	Tools       []messagesTool `json:"tools,omitempty"`
	Messages    []turn         `json:"messages"`
}

type messagesTool struct {
	Name        string         `json:"name"`
	Description string         `json:"description,omitzero"`
	InputSchema jsontext.Value `json:"input_schema"`
}

type turn struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type         string         `json:"type"`
	Text         string         `json:"text,omitzero"`
	ID           string         `json:"id,omitzero"`
	Name         string         `json:"name,omitzero"`
	Input        jsontext.Value `json:"input,omitzero"`
	ToolUseID    string         `json:"tool_use_id,omitzero"`
	Content      *string        `json:"content,omitzero"`
	CacheControl jsontext.Value `json:"cache_control,omitzero"`
}

func encodeMessages(req *request, r route, p Params, cache bool) ([]byte, error) {
	out := messagesRequest{Model: r.model, MaxTokens: defaultMaxTokens, Temperature: p.Temperature, System: textBlock(req.System)}
	if p.MaxTokens != nil {
		out.MaxTokens = *p.MaxTokens
	}
	for _, t := range req.Tools {
		f := t.Function
		if f.Parameters.Kind() != '{' {
			f.Parameters = jsontext.Value(`{"type":"object"}`)
		}
		out.Tools = append(out.Tools, messagesTool{f.Name, f.Description, f.Parameters})
	}
	for _, m := range req.Messages {
		switch m.Role {
		case "system":
			out.System = append(out.System, textBlock(m.Content)...)
		case "tool":
			out.add("user", []block{{Type: "tool_result", ToolUseID: plainID(m.ToolCallID), Content: &m.Content}})
		default:
			blocks := textBlock(m.Content)
			for _, c := range m.ToolCalls {
				blocks = append(blocks, block{Type: "tool_use", ID: plainID(c.ID), Name: c.Name, Input: c.Args})
			}
			out.add(m.Role, blocks)
		}
	}
	if cache {
		markLast(out.System)
		if n := len(out.Messages); n > 0 {
			markLast(out.Messages[n-1].Content)
		}
	}
	return json.Marshal(&out)
}

// add joins neighbours of one role, since all the results of a turn's calls
// must be in the one message after it.
func (r *messagesRequest) add(role string, blocks []block) {
	if n := len(r.Messages); n > 0 && r.Messages[n-1].Role == role {
		r.Messages[n-1].Content = append(r.Messages[n-1].Content, blocks...)
	} else if len(blocks) > 0 {
		r.Messages = append(r.Messages, turn{role, blocks})
	}
}

// textBlock returns nothing for blank text, which the API refuses.
func textBlock(text string) []block {
	if blank(text) {
		return nil
	}
	return []block{{Type: "text", Text: text}}
}

func markLast(blocks []block) {
	if len(blocks) > 0 {
		blocks[len(blocks)-1].CacheControl = jsontext.Value(cacheMark)
	}
}

// plainID fits an id that another vendor made to the characters this one allows.
func plainID(id string) string {
	return strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, id)
}

// A part is a block of a reply, without what we do not read.
type part struct {
	Type  string         `json:"type"`
	Text  string         `json:"text"`
	ID    string         `json:"id"`
	Name  string         `json:"name"`
	Input jsontext.Value `json:"input"`
}

func joinText(blocks []part) string {
	var text strings.Builder
	for _, b := range blocks {
		if b.Type == "text" {
			text.WriteString(b.Text)
		}
	}
	return text.String()
}

func decodeMessages(body []byte) (*response, error) {
	var reply struct {
		Type       string     `json:"type"`
		Content    list[part] `json:"content"`
		StopReason string     `json:"stop_reason"`
		Usage      struct {
			Uncached uint32 `json:"input_tokens"`
			Written  uint32 `json:"cache_creation_input_tokens"`
			Read     uint32 `json:"cache_read_input_tokens"`
			Output   uint32 `json:"output_tokens"`
		} `json:"usage"`
	}
	if err := decodeReply(body, &reply); err != nil {
		return nil, err
	}
	if reply.Type != "message" {
		return nil, unavailable(malformed)
	}
	u := reply.Usage
	out := &response{finishReason: reply.StopReason, Tokens: provider.Tokens{
		Input:  uint64(u.Uncached) + uint64(u.Written) + uint64(u.Read),
		Output: uint64(u.Output), CacheCreation: uint64(u.Written), CacheRead: uint64(u.Read),
	}}
	if text := joinText(reply.Content); text != "" {
		out.Content = &text
	}
	for i, b := range reply.Content {
		if b.Type != "tool_use" {
			continue
		}
		call := toolCall{ID: b.ID, Name: b.Name}
		call.Args, call.ArgsError = decodeArgs(b.Input)
		if i == len(reply.Content)-1 && reply.StopReason != "tool_use" && reply.StopReason != "end_turn" {
			call.abandon()
		}
		out.ToolCalls = append(out.ToolCalls, call)
	}
	return out, nil
}
