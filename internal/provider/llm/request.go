package llm

import (
	"errors"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A request is what a program asks, in no vendor's shape. Only what is named
// here goes further, so no argument can reach the endpoint, model or params.
type request struct {
	System   string    `json:"system"`
	Messages []message `json:"messages"`
	Tools    []tool    `json:"tools"`
}

type message struct {
	Role       string     `json:"role"`
	Content    string     `json:"content"`
	ToolCalls  []pastCall `json:"tool_calls"`
	ToolCallID string     `json:"tool_call_id"`
}

// A pastCall is a call in the transcript: as a response gave it, or with its
// name and arguments under "function". parseRequest leaves them in Name and Args.
type pastCall struct {
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Args      jsontext.Value `json:"args"`
	Function  *function      `json:"function"`
	Reasoning reasoning      `json:"reasoning"`
}

type function struct {
	Name      string         `json:"name"`
	Arguments jsontext.Value `json:"arguments"` // JSON text in a string, or an object
}

type tool struct {
	Type     string `json:"type"`
	Function struct {
		Name        string         `json:"name"`
		Description string         `json:"description,omitzero"`
		Parameters  jsontext.Value `json:"parameters,omitzero"`
	} `json:"function"`
}

// schema returns the tool's parameters, for a dialect that requires them.
func (t *tool) schema() jsontext.Value {
	if t.Function.Parameters.Kind() != '{' {
		return jsontext.Value(`{"type":"object","properties":{}}`)
	}
	return t.Function.Parameters
}

// agentTool is the one tool of agent.native, which takes one call a turn. It is known by its
// name, since a new key in the request would change the hashes under which answers are recorded.
const agentTool = "run_ptc_lisp"

func (r *request) wantsOneCall() bool {
	return len(r.Tools) == 1 && r.Tools[0].Function.Name == agentTool
}

// parallel returns parallel_tool_calls, or nil to leave it out.
func (r *request) parallel(to route) *bool {
	if r.wantsOneCall() && !to.quirks.has(noParallelField) {
		return new(false)
	}
	return nil
}

func parseRequest(args []byte) (*request, error) {
	var r request
	if err := json.Unmarshal(args, &r); err != nil {
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return nil, refuse("the request has a value of the wrong type at %q", wrong.JSONPointer)
		}
		return nil, refuse("the request is not JSON")
	}
	if len(r.Messages) == 0 {
		return nil, refuse("the request has no messages")
	}
	for i := range r.Tools {
		if r.Tools[i].Function.Name == "" {
			return nil, refuse(`tool %d has no name; write {"type" "function" "function" {"name" …}}`, i)
		}
		r.Tools[i].Type = "function"
	}
	return &r, checkMessages(r.Messages)
}

// checkMessages holds a transcript to the rule that every vendor has: each
// call is answered once, and before any other message.
func checkMessages(messages []message) error {
	open := map[string]bool{} // the calls that await a result
	for i, m := range messages {
		switch {
		case m.Role != "system" && m.Role != "user" && m.Role != "assistant" && m.Role != "tool":
			return refuse("message %d: role must be system, user, assistant or tool", i)
		case m.Role != "assistant" && len(m.ToolCalls) > 0:
			return refuse("message %d: only an assistant message has tool_calls", i)
		case m.Role == "tool" && !open[m.ToolCallID]:
			return refuse("message %d: its tool_call_id answers no open call of the assistant message before it", i)
		case m.Role == "tool":
			delete(open, m.ToolCallID)
		case len(open) > 0:
			return refuse("message %d comes between a tool call and its result", i)
		}
		for j := range m.ToolCalls {
			call := &m.ToolCalls[j]
			if f := call.Function; f != nil {
				call.Name, call.Args = f.Name, f.Arguments
			}
			if call.ID == "" || call.Name == "" || open[call.ID] {
				return refuse("message %d: each tool call needs a name and an id of its own", i)
			}
			call.Args, _ = decodeArgs(call.Args)
			open[call.ID] = true
		}
	}
	if len(open) > 0 {
		return refuse("the last tool call has no result")
	}
	return nil
}

func blank(s string) bool { return strings.TrimSpace(s) == "" }
