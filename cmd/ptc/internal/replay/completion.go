package replay

import (
	"bytes"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

// A reply is a model's response as a program got it, whichever vendor it came from.
type reply struct {
	Content   jsontext.Value  `json:"content"`
	Finish    string          `json:"finish_reason"`
	Tokens    provider.Tokens `json:"tokens"`
	ToolCalls []struct {
		ID        string         `json:"id"`
		Name      string         `json:"name"`
		Args      jsontext.Value `json:"args"`
		ArgsError string         `json:"args_error"`
	} `json:"tool_calls"`

	number    int  // of the replies served
	truncated bool // the model ran out of tokens, as a record with no Finish has it
}

// completion returns r in the chat completions dialect.
func (r *reply) completion(model string) []byte {
	message := canon.Object(canon.Text("role", "assistant"), r.content(), r.calls(false))
	return r.frame("chat.completion", model, canon.Raw("message", message), r.finish(), r.usage())
}

// stream returns r as server-sent events.
func (r *reply) stream(model string) []byte {
	const chunk = "chat.completion.chunk"
	delta := canon.Object(canon.Text("role", "assistant"), r.content(), r.calls(true))
	return fmt.Appendf(nil, "data: %s\n\ndata: %s\n\ndata: [DONE]\n\n",
		r.frame(chunk, model, canon.Raw("delta", delta), canon.TextOrNull("finish_reason", ""), canon.Member{}),
		r.frame(chunk, model, canon.Raw("delta", canon.Object()), r.finish(), r.usage()))
}

func (r *reply) frame(object, model string, said, finish, usage canon.Member) []byte {
	return canon.Object(canon.Text("id", fmt.Sprint("chatcmpl-replay-", r.number)), canon.Text("object", object),
		canon.Int("created", 0), canon.Text("model", model), usage,
		canon.Raw("choices", fmt.Appendf(nil, "[%s]", canon.Object(canon.Int("index", 0), said, finish))))
}

func (r *reply) content() canon.Member {
	if r.Content == nil {
		return canon.TextOrNull("content", "")
	}
	return canon.Raw("content", r.Content)
}

func (r *reply) calls(indexed bool) canon.Member {
	var calls [][]byte
	for i, c := range r.ToolCalls {
		arguments := string(c.Args)
		if c.ArgsError != "" {
			arguments = "{" // they were broken, and must not pass for none
		}
		calls = append(calls, canon.Object(canon.Int("index", i).If(indexed), canon.Text("id", c.ID), canon.Text("type", "function"),
			canon.Raw("function", canon.Object(canon.Text("name", c.Name), canon.Text("arguments", arguments)))))
	}
	return canon.Raw("tool_calls", canon.Array(calls, bytes.Clone)).If(calls != nil)
}

func (r *reply) finish() canon.Member {
	switch {
	case r.Finish == "refusal" || r.Finish == "content_filter":
		return canon.Text("finish_reason", "content_filter")
	case r.Finish == "length" || r.truncated:
		return canon.Text("finish_reason", "length")
	case len(r.ToolCalls) > 0:
		return canon.Text("finish_reason", "tool_calls")
	}
	return canon.Text("finish_reason", "stop")
}

func (r *reply) usage() canon.Member {
	t := &r.Tokens
	var cost []byte
	if t.TotalCost != nil {
		cost = canon.AppendFloat(nil, *t.TotalCost)
	}
	count := func(key string, n uint64) canon.Member { return canon.Raw(key, fmt.Append(nil, n)) }
	return canon.Raw("usage", canon.Object(
		count("prompt_tokens", t.Input), count("completion_tokens", t.Output), count("total_tokens", t.Input+t.Output), canon.Raw("cost", cost),
		canon.Raw("prompt_tokens_details", canon.Object(count("cached_tokens", t.CacheRead), count("cache_write_tokens", t.CacheCreation)))))
}
