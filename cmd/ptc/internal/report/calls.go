package report

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/cmd/ptc/internal/htmlpage"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/record/saved"
	"github.com/ptc/ptc/internal/run/units"
)

// A prompt is a request to a model. An agent sends its whole conversation on every
// turn, so the page shows only what each adds, or it would grow with the square of the turns.
type prompt struct {
	System   string           `json:"system"`
	Messages []jsontext.Value `json:"messages"`
	Tools    jsontext.Value   `json:"tools"`

	node     *node
	previous *prompt // nil for the first
	repeated int     // how many messages are the previous one's
}

// A message is one of a prompt's, or a reply.
type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
	Calls   []struct {
		Name string `json:"name"`
		Args struct {
			Program string `json:"program"`
		} `json:"args"`
	} `json:"tool_calls"`
}

// readPrompt reads the request of n. One in a shape that we do not know has no Messages.
func readPrompt(n *node, previous *prompt) *prompt {
	p := new(prompt)
	if !decode(n.step.Call.Arguments, p) {
		*p = prompt{}
	}
	p.node, p.previous = n, previous
	if previous != nil {
		// The last is kept even in a request that is sent again, to tell it by.
		for p.repeated < min(len(previous.Messages), len(p.Messages)-1) && bytes.Equal(previous.Messages[p.repeated], p.Messages[p.repeated]) {
			p.repeated++
		}
	}
	return p
}

func (p *prompt) gist() string {
	var m message
	if len(p.Messages) == 0 || !decode(p.Messages[len(p.Messages)-1], &m) {
		return start(p.node.step.Call.Arguments, gistBytes)
	}
	return m.Content
}

func (r *report) request(n *node, limit int) {
	p, call := n.asked, n.step.Call
	before := cmp.Or(p.previous, new(prompt))
	if p.System != "" && p.System != before.System {
		name := "System prompt, "
		if before.System != "" {
			name = "System prompt, changed, "
		}
		r.more(name+units.Size(len(p.System)), func() { r.text(p.System, max(limit, mostBytes/n.step.Prompt)) })
	}
	if p.Tools != nil && !bytes.Equal(p.Tools, before.Tools) {
		r.more("Tools offered", func() { r.json(string(p.Tools), limit) })
	}
	if p.repeated > 0 {
		r.Put(`<p class="dim">After ? of <a href="#?">the request before</a>:</p>`, units.Count(p.repeated, "message"), before.node.id)
	}
	added := p.Messages[p.repeated:]
	for _, m := range added {
		r.message(m, "", max(limit/len(added), gistBytes))
	}
	if p.Messages == nil {
		r.titled("Arguments", call.Arguments, limit)
	}
	x := cmp.Or(call.Exchange, new(record.ModelExchange))
	if x.Request != nil {
		r.more("Request as sent, "+units.Size(x.Request.Bytes), func() { r.wireRequest(x.Request, before.node, limit) })
	}
	r.facts("prompt", strconv.Itoa(n.step.Prompt), "model", call.Alias, "request hash", x.RequestHash, "id", n.step.ID)
}

// wireRequest writes a body, without a start that it shares with the request of before.
func (r *report) wireRequest(body *record.Body, before *node, limit int) {
	same := 0
	if before != nil && before.step.Call.Exchange != nil && before.step.Call.Exchange.Request != nil {
		earlier := before.step.Call.Exchange.Request.Text
		for same < min(len(earlier), len(body.Text)) && earlier[same] == body.Text[same] {
			same++
		}
	}
	if same = len(units.Clip(body.Text, same)); same < gistBytes {
		r.wire(body, 0, limit)
		return
	}
	r.Put(`<p class="dim">Its first ? are those of <a href="#?">the request before</a>.</p>`, units.Count(same, "byte"), before.id)
	r.wire(body, same, limit)
}

func (r *report) wire(body *record.Body, from, limit int) {
	if from < len(body.Text) {
		r.json(body.Text[from:], limit)
	}
	if body.Truncated {
		r.Put(`<p class="dim cut">The record keeps only the first ?.</p>`, units.Size(len(body.Text)))
	}
}

// message writes a message under its role or, if it has none, under name.
func (r *report) message(text jsontext.Value, name string, limit int) {
	var m message
	if !decode(text, &m) || m.Content == "" && m.Calls == nil {
		r.titled(cmp.Or(m.Role, name, "Message"), text, limit)
		return
	}
	if m.Role != "" {
		r.Put(`<h4>?</h4>`, m.Role)
	}
	if m.Content != "" {
		r.text(m.Content, limit)
	}
	for _, c := range m.Calls {
		if c.Args.Program == "" {
			r.json(string(text), limit)
			return
		}
		r.lisp(htmlpage.Code{Source: c.Args.Program}, limit)
	}
}

func replyGist(s *saved.Step) string {
	var m message
	value := s.Call.Value()
	decode(value, &m) // what could be read of it will do
	calls := ""
	if len(m.Calls) > 0 {
		calls = "Calls " + m.Calls[0].Name
	}
	return line(callFailure(s), m.Content, calls, start(value, gistBytes), tokens(s), s.Call.Alias, s.Name)
}

func tokens(s *saved.Step) string {
	t := s.Call.Tokens
	if t == nil {
		return ""
	}
	text := units.Number(t.Input) + " tokens in"
	if t.CacheRead > 0 {
		text += " (" + units.Number(t.CacheRead) + " cached)"
	}
	return text + ", " + units.Number(t.Output) + " out"
}

func (r *report) reply(s *saved.Step, limit int) {
	r.callError(s, limit)
	if value := s.Call.Value(); value != nil {
		r.message(value, "Reply", limit)
	}
	x, status := cmp.Or(s.Call.Exchange, new(record.ModelExchange)), ""
	switch {
	case x.Response == nil:
	case s.Failed():
		r.Put(`<h4>Response as received</h4>`)
		r.wire(x.Response, 0, limit)
	default:
		r.more("Response as received, "+units.Size(x.Response.Bytes), func() { r.wire(x.Response, 0, limit) })
	}
	if x.HTTPStatus != 0 {
		status = strconv.Itoa(x.HTTPStatus)
	}
	r.facts("model", s.Call.Alias, "usage", tokens(s), "HTTP status", status, "finish reason", x.FinishReason, "attempts", x.History())
}

func (r *report) tool(s *saved.Step, limit int) {
	r.callError(s, limit)
	r.titled("Arguments", s.Call.Arguments, limit)
	r.titled("Value", s.Call.Value(), limit)
	if messages := s.Call.Messages; len(messages) > 0 {
		r.more(units.Count(len(messages), "MCP message"), func() {
			for _, m := range messages {
				r.titled(map[bool]string{true: "Sent", false: "Received"}[m.Sent], m.Body, limit)
			}
		})
	}
	r.facts("tool", s.Name, "in", placeName(s.Mission), "id", s.ID)
}

func refusalOf(s *saved.Step) (reason, details string) {
	if !s.Failed() {
		return "", ""
	}
	if s.Call.CutShort() {
		return string(fault.Canceled), "its caller stopped waiting"
	}
	e := s.Call.Ending()
	if e.Details != nil && !decode(e.Details, &details) {
		details = string(e.Details)
	}
	return cmp.Or(e.Reason, e.Kind), details
}

// callFailure says why a call failed, or is "" if it did not or the record does not say.
func callFailure(s *saved.Step) string {
	reason, details := refusalOf(s)
	return strings.Join(slices.DeleteFunc([]string{reason, details}, func(s string) bool { return s == "" }), ": ")
}

func (r *report) callError(s *saved.Step, limit int) {
	if reason, details := refusalOf(s); reason != "" {
		r.problem(reason, details, limit)
		r.more("Error as the program got it", func() { r.json(string(s.Call.Result), limit) })
	}
}
