package llm

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
)

type messagesEvent struct {
	Type    string `json:"type"`
	Message struct {
		Usage jsontext.Value `json:"usage"`
	} `json:"message"`
	Usage jsontext.Value `json:"usage"`
	Index int            `json:"index"`
	Block jsontext.Value `json:"content_block"`
	Delta struct {
		Text       jsontext.Value `json:"text"`
		Thinking   jsontext.Value `json:"thinking"`
		Signature  jsontext.Value `json:"signature"`
		Input      jsontext.Value `json:"partial_json"`
		StopReason string         `json:"stop_reason"`
	} `json:"delta"`
}

// A streamedBlock is a block as it began, and the unquoted text that has come for its fields since.
type streamedBlock struct {
	start                            jsontext.Value
	text, thinking, signature, input []byte
}

// decodeMessagesStream puts together the blocks that a whole reply would have had.
func decodeMessagesStream(body []byte, out *response) error {
	var blocks []streamedBlock
	var usage messagesUsage
	for data := range events(body) {
		var e messagesEvent
		if err := decodeReply(data, &e); err != nil {
			return err
		}
		switch e.Type {
		case "message_start", "message_delta":
			if usage.update(e.Message.Usage) != nil || usage.update(e.Usage) != nil {
				return badUsage()
			}
			out.Tokens = usage.tokens()
			if e.Delta.StopReason != "" {
				out.stop(e.Delta.StopReason)
			}
		case "content_block_start":
			if len(blocks) == maxListed {
				return tooMany()
			}
			blocks = append(blocks, streamedBlock{start: e.Block})
		case "content_block_delta":
			if e.Index < 0 || e.Index >= len(blocks) {
				return unavailable(malformed)
			}
			b := &blocks[e.Index]
			b.text, b.input = appendText(b.text, e.Delta.Text), appendText(b.input, e.Delta.Input)
			b.thinking, b.signature = appendText(b.thinking, e.Delta.Thinking), appendText(b.signature, e.Delta.Signature)
		case "message_stop":
			whole := make([]jsontext.Value, len(blocks))
			for i := range blocks {
				var err error
				if whole[i], err = blocks[i].joined(); err != nil {
					return unavailable(malformed)
				}
			}
			return out.takeBlocks(whole)
		case "error":
			return unavailable(gaveUp)
		}
	}
	return unavailable(cutShort)
}

// update takes the counts that an event gives. Each is a total so far, and a null or missing one stands as it was.
func (u *messagesUsage) update(counts jsontext.Value) error {
	if !isSet(counts) {
		return nil
	}
	var now messagesUsage
	err := decodeReply(counts, &now)
	*u = messagesUsage{max(u.Uncached, now.Uncached), max(u.Written, now.Written), max(u.Read, now.Read), max(u.Output, now.Output)}
	return err
}

func (b *streamedBlock) joined() (jsontext.Value, error) {
	var fields map[string]jsontext.Value
	if err := decodeReply(b.start, &fields); err != nil || fields == nil {
		return nil, unavailable(malformed)
	}
	// The input becomes text, as the other dialects have it, since it need not be whole.
	for name, more := range map[string][]byte{"text": b.text, "thinking": b.thinking, "signature": b.signature, "input": b.input} {
		if len(more) > 0 {
			fields[name] = canon.AppendString(nil, string(appendText(nil, fields[name]))+string(more))
		}
	}
	return json.Marshal(fields, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}
