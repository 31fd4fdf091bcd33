package mcp

import (
	stdjson "encoding/json"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/provider"
)

type toolResult struct {
	ResultType    string         `json:"resultType"`
	IsError       bool           `json:"isError"`
	Content       []item         `json:"content"`
	Structured    jsontext.Value `json:"structuredContent"`
	InputRequests jsontext.Value `json:"inputRequests"`
	RequestState  string         `json:"requestState"`
	Task          jsontext.Value `json:"task"`
}

// An item is one part of a result's content.
type item struct {
	Type     string    `json:"type"`
	Text     *string   `json:"text"`
	Resource *resource `json:"resource"`

	raw jsontext.Value // of one that is not text
}

func (i *item) UnmarshalJSON(raw []byte) error {
	type fields item
	err := json.Unmarshal(raw, (*fields)(i))
	if !i.isText() {
		i.raw = jsontext.Value(raw).Clone()
	}
	return err
}

func (i *item) isText() bool { return i.Type == "text" && i.Text != nil }

type resource struct {
	MIMEType string  `json:"mimeType,omitzero"`
	Text     *string `json:"text"`
	URI      string  `json:"uri"`
}

// decodeResult reads a result, with U+FFFD for what is not Unicode.
func decodeResult(raw jsontext.Value) (r toolResult, err error) {
	if json.Unmarshal(raw, &r) == nil {
		return r, nil
	}
	r, raw = toolResult{}, raw.Clone()
	if err = raw.Format(jsontext.AllowInvalidUTF8(true)); err == nil {
		err = json.Unmarshal(raw, &r)
	}
	return r, err
}

// value turns a tools/call result into what the program receives.
func (t *boundTool) value(raw []byte) (stdjson.RawMessage, error) {
	cfg := &t.server.cfg
	r, err := decodeResult(raw)
	switch {
	case err != nil:
		return nil, t.worded(invalid(provider.MCPProtocolError), outcome{})
	case r.ResultType == "input_required" && cfg.Front != nil:
		return nil, &moreInput{r.InputRequests, r.RequestState}
	case r.ResultType == "input_required" && outlineOf(r.InputRequests).marks > 0:
		return nil, invalid(provider.MCPNegotiationError)
	case r.ResultType == "input_required":
		return nil, &provider.Error{Reason: provider.Denied, Details: "mcp_input_required_refused"}
	case r.ResultType != "" && r.ResultType != "complete", r.Task.Kind() == '{':
		return nil, t.worded(invalid("mcp_unsupported_result"), outcome{})
	case r.IsError:
		return nil, &provider.Error{Reason: provider.DomainError, Details: t.feedback(&r)}
	}
	out := []byte(r.Structured)
	if cfg.Front != nil {
		out = r.plain()
	} else if !t.structured {
		out = r.enveloped()
	}
	switch out = t.server.screen.Redact(out, provider.Unmistakable(cfg.secrets()...)...); {
	case out == nil:
		return nil, invalid("mcp_invalid_result")
	case len(out) <= cfg.MaxResultBytes:
		return out, nil
	}
	// The server's spaces and escapes do not count against the ceiling.
	if out, err := canon.AsWritten(out); err == nil && len(out) <= cfg.MaxResultBytes {
		return out, nil
	}
	return nil, t.worded(invalid("mcp_response_exceeded"), outcome{})
}

// enveloped returns the content by kind, or nil if an item has none.
func (r *toolResult) enveloped() []byte {
	var v struct {
		Attachments []jsontext.Value `json:"attachments,omitempty"`
		Resources   []*resource      `json:"resources,omitempty"`
		Text        []string         `json:"text"`
	}
	for _, c := range r.Content {
		switch {
		case c.isText():
			v.Text = append(v.Text, *c.Text)
		case c.Type == "resource" && c.Resource != nil && c.Resource.Text != nil:
			v.Resources = append(v.Resources, c.Resource)
		case c.Type == "" || c.Type == "text":
			return nil
		default:
			v.Attachments = append(v.Attachments, c.raw)
		}
	}
	out, _ := json.Marshal(&v) // values that were just decoded
	return out
}

func (r *toolResult) texts() (texts []string) {
	for _, c := range r.Content {
		if c.isText() {
			texts = append(texts, *c.Text)
		}
	}
	return texts
}

func (t *boundTool) feedback(r *toolResult) string {
	cfg := &t.server.cfg
	if cfg.Front != nil {
		return cfg.complaint(r)
	}
	var texts []string
	for _, text := range r.texts() {
		if t.BoundedFeedback && text != "" {
			texts = append(texts, text)
		}
	}
	if len(texts) == 0 {
		return "mcp_domain_error"
	}
	return cut(printable(provider.Redact([]byte(strings.Join(texts, " ")), cfg.secrets()...), ""), maxFeedbackBytes)
}
