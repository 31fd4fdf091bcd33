package modeltest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
)

// InTurn gives each request to the next script, and to the last ever after.
func InTurn(scripts ...Script) Script {
	return func(w http.ResponseWriter, r Request) { scripts[min(r.N, len(scripts)-1)](w, r) }
}

// Program submits a program, as an agent's model does.
func Program(source string) Script { return Reply{Program: source}.Serve }

// Raw answers with exactly this. A body that starts with "data:" or "event:" is a stream of events.
func Raw(status int, body string) Script {
	return func(w http.ResponseWriter, _ Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.HasPrefix(body, "data:") || strings.HasPrefix(body, "event:") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Hang answers nothing, until the client gives up.
func Hang(_ http.ResponseWriter, r Request) { <-r.Context().Done() }

// A Reply is one answer of the model.
type Reply struct {
	Text, Program string
	ToolCalls     json.RawMessage // an array, in the place of Program's call
	Model         string
	Usage         string // a JSON object; if empty, 10 tokens in and 5 out

	Status int // if not zero, the model fails with this status and Text as the body
	Delay  time.Duration
	Hang   chan struct{} // if not nil, it is closed when the request has come, and no answer follows
}

// Serve is the Script that gives the reply.
func (reply Reply) Serve(w http.ResponseWriter, r Request) {
	time.Sleep(reply.Delay)
	switch {
	case reply.Hang != nil:
		close(reply.Hang)
		Hang(w, r)
	case reply.Status != 0:
		Raw(reply.Status, reply.Text)(w, r)
	default:
		Raw(http.StatusOK, reply.Completion(r.N))(w, r)
	}
}

// Completion returns the reply as the body that answers request n.
func (reply Reply) Completion(n int) string {
	calls := reply.ToolCalls
	if reply.Program != "" {
		arguments := canon.Object(canon.Text("program", reply.Program))
		function := canon.Object(canon.Text("name", "run_ptc_lisp"), canon.Text("arguments", string(arguments)))
		calls = fmt.Appendf(nil, `[{"id":"call_%d","type":"function","function":%s}]`, n+1, function)
	}
	role := canon.Text("role", "assistant")
	message, finish := canon.Object(role, canon.Text("content", reply.Text)), "stop"
	if calls != nil {
		message, finish = canon.Object(role, canon.TextOrNull("content", reply.Text), canon.Raw("tool_calls", calls)), "tool_calls"
	}
	usage := cmp.Or(reply.Usage, `{"prompt_tokens":10,"completion_tokens":5,"total_tokens":15}`)
	return fmt.Sprintf(`{"id":"scripted","object":"chat.completion","created":0,"model":%q,"choices":[{"index":0,"finish_reason":%q,"message":%s}],"usage":%s}`,
		reply.Model, finish, message, usage)
}
