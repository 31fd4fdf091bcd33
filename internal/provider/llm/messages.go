package llm

import (
	"cmp"
	"slices"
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

var thinkingTypes = []string{"thinking", "redacted_thinking"}

type messagesRequest struct {
	Model       string         `json:"model"`
	MaxTokens   int64          `json:"max_tokens"`
	Stream      bool           `json:"stream,omitzero"`
	Temperature *float64       `json:"temperature,omitzero"`
	System      []block        `json:"system,omitempty"`
	Tools       []messagesTool `json:"tools,omitempty"`
	ToolChoice  jsontext.Value `json:"tool_choice,omitzero"`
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

	thought jsontext.Value // in place of all the rest
}

// MarshalJSONTo writes a thought as it came.
func (b *block) MarshalJSONTo(enc *jsontext.Encoder) error {
	if b.thought != nil {
		return enc.WriteValue(b.thought)
	}
	type fields block
	return json.MarshalEncode(enc, (*fields)(b))
}

// choose returns max_tokens, and whether to ask for a stream.
func (o outputLimits) choose(p Params) (tokens int64, streamed bool) {
	tokens = *cmp.Or(p.MaxTokens, &o.usual)
	return tokens, o.unstreamed > 0 && tokens > o.unstreamed
}

func encodeMessages(req *request, r route, p Params, cache bool) ([]byte, error) {
	out := messagesRequest{Model: r.model, Temperature: p.Temperature, System: textBlock(req.System)}
	out.MaxTokens, out.Stream = r.output.choose(p)
	if req.wantsOneCall() {
		out.ToolChoice = jsontext.Value(`{"type":"auto","disable_parallel_tool_use":true}`)
	}
	for _, t := range req.Tools {
		out.Tools = append(out.Tools, messagesTool{t.Function.Name, t.Function.Description, t.schema()})
	}
	req.dropStaleThoughts()
	for _, m := range req.Messages {
		switch m.Role {
		case "system":
			out.System = append(out.System, textBlock(m.Content)...)
		case "tool":
			out.add("user", []block{{Type: "tool_result", ToolUseID: plainID(m.ToolCallID), Content: &m.Content}})
		default:
			var blocks []block
			for _, p := range m.outline(blocksOf, thinkingTypes...) {
				blocks = append(blocks, p.block())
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

func (p piece) block() block {
	if p.call != nil {
		return block{Type: "tool_use", ID: plainID(p.call.ID), Name: p.call.Name, Input: p.call.Args}
	}
	return block{Type: "text", Text: p.Text, thought: p.Thought}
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

// A part is a block of a reply, in any dialect, without what we do not read.
type part struct {
	Type    string         `json:"type"`
	Text    string         `json:"text"`
	Refusal string         `json:"refusal"`
	ID      string         `json:"id"`
	Name    string         `json:"name"`
	Input   jsontext.Value `json:"input"`
}

type messagesUsage struct {
	Uncached uint32 `json:"input_tokens"`
	Written  uint32 `json:"cache_creation_input_tokens"`
	Read     uint32 `json:"cache_read_input_tokens"`
	Output   uint32 `json:"output_tokens"`
}

func (u *messagesUsage) tokens() provider.Tokens {
	return provider.Tokens{
		Input:  uint64(u.Uncached) + uint64(u.Written) + uint64(u.Read),
		Output: uint64(u.Output), CacheCreation: uint64(u.Written), CacheRead: uint64(u.Read),
	}
}

func decodeMessages(body []byte, out *response) error {
	var reply struct {
		Type       string               `json:"type"`
		Content    list[jsontext.Value] `json:"content"`
		StopReason string               `json:"stop_reason"`
		Usage      messagesUsage        `json:"usage"`
	}
	if err := decodeReply(body, &reply); err != nil {
		return err
	}
	out.Tokens = reply.Usage.tokens()
	if reply.Type != "message" {
		return unavailable(malformed)
	}
	out.stop(reply.StopReason)
	return out.takeBlocks(reply.Content)
}

func (r *response) takeBlocks(blocks []jsontext.Value) error {
	var pieces []piece
	var content strings.Builder
	for i, raw := range blocks {
		var b part
		if err := decodeReply(raw, &b); err != nil {
			return err
		}
		switch {
		case slices.Contains(thinkingTypes, b.Type):
			pieces = append(pieces, thought(raw))
		case b.Type == "text":
			content.WriteString(b.Text)
			pieces = append(pieces, piece{Text: b.Text})
		case b.Type == "tool_use":
			r.addCall(b.ID, b.Name, b.Input, i == len(blocks)-1 && r.stopped != "tool_use" && r.stopped != "end_turn")
			pieces = append(pieces, piece{Call: true})
		}
	}
	r.setContent(content.String())
	r.carry(pieces, blocksOf)
	return nil
}
