package llm

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
)

// decodeChatStream joins the chunks of a stream. Without its end marker a
// stream is worth nothing, however whole its last call looks.
func decodeChatStream(body []byte, out *response) error {
	var (
		content, refusal strings.Builder
		calls            streamedCalls
		thoughts         streamedThoughts
	)
	for data := range events(body) {
		if string(data) == "[DONE]" {
			out.takeMessage(content.String(), &chatSaid{Refusal: refusal.String(), ToolCalls: calls.joined(), chatThoughts: thoughts.joined()})
			return nil
		}
		var chunk chatReply
		if err := chunk.read(data, out); err != nil {
			return err
		}
		if len(chunk.Choices) == 0 {
			continue
		}
		delta := &chunk.Choices[0].Delta
		text, err := delta.text()
		if err != nil {
			return err
		}
		content.WriteString(text)
		refusal.WriteString(delta.Refusal)
		thoughts.add(delta.chatThoughts)
		for _, piece := range delta.ToolCalls {
			calls.add(piece)
		}
		if len(calls.calls) > maxListed {
			return tooMany()
		}
	}
	return unavailable(cutShort)
}

// streamedThoughts gathers reasoning that comes in pieces. Each is nil until one has.
type streamedThoughts struct {
	content, plain []byte // unquoted
	details        []byte // the items of the lists, each after a comma
}

func (s *streamedThoughts) add(more chatThoughts) {
	if more.ReasoningContent.Kind() == '"' && s.content == nil {
		s.content = []byte{} // empty text must go back too
	}
	s.content, s.plain = appendText(s.content, more.ReasoningContent), appendText(s.plain, more.Reasoning)
	if list := more.ReasoningDetails; list.Kind() == '[' {
		if items := bytes.TrimSpace(list[1 : len(list)-1]); len(items) > 0 {
			s.details = append(append(s.details, ','), items...)
		}
	}
}

func (s *streamedThoughts) joined() (whole chatThoughts) {
	if s.content != nil {
		whole.ReasoningContent = canon.AppendString(nil, string(s.content))
	}
	if s.plain != nil {
		whole.Reasoning = canon.AppendString(nil, string(s.plain))
	}
	if s.details != nil {
		whole.ReasoningDetails = jsontext.Value("[" + string(s.details[1:]) + "]")
	}
	return whole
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
	if isSet(piece.Extra) {
		s.calls[i].Extra = piece.Extra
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
