package llm

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// In the Messages and Responses APIs a reply is a list of thoughts, texts and
// calls, and a thought is good only in the place where it stood. So each call
// carries its stretch of that list: what came before it, and a mark for itself.
// The last call also carries what came after.

// A piece is an entry of that list. Only a thought is kept in the vendor's own shape.
type piece struct {
	Thought jsontext.Value `json:"thought,omitzero"`
	Text    string         `json:"text,omitzero"`
	Call    bool           `json:"call,omitzero"`

	// The Responses API wants these back with a text or a call.
	ID    string `json:"id,omitzero"`
	Phase string `json:"phase,omitzero"`

	call *pastCall // what outline found for a Call
}

func thought(raw jsontext.Value) piece {
	if !raw.IsValid() { // its text ends in the middle of a character
		_ = raw.Format(jsontext.AllowInvalidUTF8(true), jsontext.PreserveRawStrings(false)) // it has been decoded once
	}
	return piece{Thought: raw}
}

// carry shares a reply's pieces among its calls, if they say more than the calls and the content do.
func (r *response) carry(pieces []piece, in func(*reasoning) *[]piece) {
	needed := slices.ContainsFunc(pieces, func(p piece) bool { return p.Thought != nil || p.Phase != "" })
	if !needed || len(r.ToolCalls) == 0 {
		return
	}
	i := 0
	for _, p := range pieces {
		stretch := in(&r.ToolCalls[i].Reasoning)
		*stretch = append(*stretch, p)
		if p.Call && i < len(r.ToolCalls)-1 {
			i++
		}
	}
}

// outline returns the pieces of a past message, in order. A program has had them in its hands, so
// the message's content and calls decide, and a thought passes only if it has one of the types.
func (m *message) outline(in func(*reasoning) *[]piece, types ...string) []piece {
	var all []piece
	var carried strings.Builder
	for i := range m.ToolCalls {
		call, placed := &m.ToolCalls[i], false
		for _, p := range *in(&call.Reasoning) {
			switch {
			case p.Thought != nil:
				if hasType(p.Thought, types) {
					all = append(all, piece{Thought: p.Thought})
				}
			case p.Call && !placed:
				all, placed = append(all, piece{ID: p.ID, call: call}), true
			case p.Text != "":
				all = append(all, p)
				carried.WriteString(p.Text)
			}
		}
		if !placed {
			all = append(all, piece{call: call})
		}
	}
	if carried.String() == m.Content {
		return all
	}
	// The content goes after the opening thoughts, in place of any text that was carried.
	mended, due := make([]piece, 0, len(all)+1), !blank(m.Content)
	for _, p := range all {
		if due && p.Thought == nil {
			mended, due = append(mended, piece{Text: m.Content}), false
		}
		if p.Thought != nil || p.call != nil {
			mended = append(mended, p)
		}
	}
	if due {
		mended = append(mended, piece{Text: m.Content})
	}
	return mended
}

func hasType(object jsontext.Value, types []string) bool {
	var head struct {
		Type string `json:"type"`
	}
	_ = json.Unmarshal(object, &head) // anything else has no type
	return slices.Contains(types, head.Type)
}
