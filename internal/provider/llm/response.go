package llm

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/web"
)

// A response is what a program receives, in no vendor's shape.
type response struct {
	Content      *string         `json:"content"`
	FinishReason string          `json:"finish_reason,omitzero"` // only if the reply ended early
	Tokens       provider.Tokens `json:"tokens"`
	ToolCalls    []toolCall      `json:"tool_calls,omitempty"`

	stopped string // why the reply ended, in the vendor's words
}

type toolCall struct {
	Args      jsontext.Value `json:"args"`
	ArgsError string         `json:"args_error,omitzero"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Reasoning reasoning      `json:"reasoning,omitzero"`
}

func (r *response) stop(why string) { r.stopped, r.FinishReason = why, earlyEnds[why] }

func (r *response) setContent(text string) {
	if text != "" {
		r.Content = &text
	}
}

// addCall drops the arguments of a call that was cut off. Servers often close
// its brackets, so that half a program would look like a whole one.
func (r *response) addCall(id, name string, args jsontext.Value, cutOff bool) {
	call := toolCall{ID: id, Name: name, Args: jsontext.Value("{}"), ArgsError: "the model stopped before it had written the arguments"}
	if !cutOff {
		call.Args, call.ArgsError = decodeArgs(args)
	}
	r.ToolCalls = append(r.ToolCalls, call)
}

func (r *response) encode() ([]byte, error) {
	if r.Content == nil && len(r.ToolCalls) == 0 {
		r.Content = new("") // null only beside calls
	}
	out, err := json.Marshal(r)
	if err != nil {
		return nil, unavailable(malformed)
	}
	return out, nil
}

// decodeArgs returns the object that raw is, or that the string raw spells. If
// there is none it returns {} and says so.
func decodeArgs(raw jsontext.Value) (args jsontext.Value, problem string) {
	if raw.Kind() == '"' {
		raw, _ = jsontext.AppendUnquote(nil, raw) // a bad character becomes U+FFFD
	}
	switch {
	case len(raw) == 0 || raw.Kind() == 'n' && raw.IsValid(): // how some servers call with no arguments
		return jsontext.Value("{}"), ""
	case raw.Kind() != '{' || !raw.IsValid():
		return jsontext.Value("{}"), "the arguments are not a JSON object"
	}
	return raw, ""
}

func isSet(v jsontext.Value) bool { return len(v) > 0 && v.Kind() != 'n' }

// appendText appends what v spells, if it is a string. A bad character becomes U+FFFD.
func appendText(dst []byte, v jsontext.Value) []byte {
	if v.Kind() == '"' {
		dst, _ = jsontext.AppendUnquote(dst, v)
	}
	return dst
}

// An anyText is a string, or "" for a value of any other type.
type anyText string

func (t *anyText) UnmarshalJSON(v []byte) error {
	*t = anyText(appendText(nil, v))
	return nil
}

// events yields the data of each whole event in a stream.
func events(body []byte) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		stream := bufio.NewReader(io.MultiReader(bytes.NewReader(body), strings.NewReader("\n")))
		for {
			if data, err := web.NextEvent(stream); err != nil || !yield(data) {
				return
			}
		}
	}
}

// maxKeys is more than fit in any response. The decoder remembers each, to find a repeated one.
const maxKeys = 250_000

// decodeReply reads a vendor's JSON. A model can stop in the middle of a
// character, which is no reason to lose its reply.
func decodeReply[T any](body []byte, into *T) error {
	if bytes.Count(body, []byte(":")) > maxKeys {
		return &provider.Error{Reason: provider.InvalidRequest, Details: fmt.Sprintf("the reply has more than %d keys", maxKeys)}
	}
	err := json.Unmarshal(body, into, jsontext.AllowInvalidUTF8(true))
	if err == nil {
		return nil
	}
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return unavailable(cutShort)
	}
	if errors.Is(err, errTooMany) {
		return tooMany()
	}
	if wrong, ok := errors.AsType[*json.SemanticError](err); ok && jsontext.Pointer("/usage").Contains(wrong.JSONPointer) {
		return badUsage()
	}
	return unavailable(malformed)
}

func tooMany() error {
	return &provider.Error{Reason: provider.InvalidRequest, Details: fmt.Sprintf("the reply has more than %d tool calls or parts", maxListed)}
}

func badUsage() error {
	return &provider.Error{Reason: provider.InvalidRequest, Details: "the reply's usage is not token counts"}
}
