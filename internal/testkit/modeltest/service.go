package modeltest

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/ptc/ptc/internal/core/canon"
)

// A Vendor says whose rules a Service keeps.
type Vendor int

// The vendors. A Mistral is one of its models on Azure.
const (
	OpenAI Vendor = iota
	Azure
	Mistral
	Anthropic
	OpenRouter
	Ollama
)

// A Service is a thinking model that refuses what its vendor refuses: an unknown field, one that the model does not
// take, or reasoning that comes back changed. It is stricter in one way: it also refuses reasoning that does not come back.
//
// It keeps no state. It gives the turn that the conversation has reached, and two calls where two are allowed.
// Each reply reports 10 tokens in and 5 out.
type Service struct {
	Vendor Vendor
	Model  string // what stands behind a deployment; "" for the one that the request names
	Stream bool   // stream, asked or not
	Turns  []Turn // the last is given ever after
}

// A Turn is what the model says.
type Turn struct {
	Text, Program string
	Ending        string // "length", "refusal" or "content_filter" to end early, in the vendor's way
}

type object = map[string]any

// A refusal is a 400.
type refusal struct{ param, code, message string }

func refusef(param, format string, args ...any) *refusal {
	return &refusal{param: param, message: fmt.Sprintf(format, args...)}
}

func unsupported(param string) *refusal {
	return &refusal{param, "unsupported_parameter", "Unsupported parameter: '" + param + "' is not supported with this model."}
}

// Serve is the Script of the service.
func (s Service) Serve(w http.ResponseWriter, r Request) {
	var serve func(http.ResponseWriter, Request) *refusal
	switch path := r.URL.Path; {
	case s.Vendor == Anthropic:
		if path == "/v1/messages" {
			serve = s.messages
		}
	case strings.HasSuffix(path, "/chat/completions"):
		serve = s.chat
	case strings.HasSuffix(path, "/v1/responses") && s.Vendor <= Azure:
		serve = s.responses
	}
	if serve == nil {
		Raw(http.StatusNotFound, `{"error":{"message":"no such path"}}`)(w, r)
		return
	}
	switch no := serve(w, r); {
	case no == nil:
	case s.Vendor == Mistral:
		Raw(http.StatusUnprocessableEntity, text(object{"detail": []object{{"type": "extra_forbidden", "loc": []string{"body", no.param}, "msg": "Extra inputs are not permitted"}}}))(w, r)
	default:
		Raw(http.StatusBadRequest, text(object{"error": object{"type": "invalid_request_error", "message": no.message, "param": no.param, "code": no.code}}))(w, r)
	}
}

func (s Service) turn(n int) Turn { return s.Turns[min(max(n, 0), len(s.Turns)-1)] }

// is reports whether the model that serves a request is of one of the families.
func (s Service) is(named string, families ...string) bool {
	for _, family := range families {
		if strings.HasPrefix(cmp.Or(s.Model, named), family) {
			return true
		}
	}
	return false
}

// calls returns the ids of the calls of turn n.
func (t Turn) calls(n int, parallel bool) []string {
	ids := []string{fmt.Sprint("call_", n), fmt.Sprint("call_", n, "_again")}
	switch {
	case t.Program == "":
		return nil
	case parallel:
		return ids
	}
	return ids[:1]
}

func (t Turn) arguments() string { return text(object{"program": t.Program}) }

func strictly(body []byte, into any) *refusal {
	if err := json.Unmarshal(body, into, json.RejectUnknownMembers(true)); err != nil {
		return refusef("", "%v", err)
	}
	return nil
}

func text(v any) string {
	out, err := json.Marshal(v, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return string(out)
}

// seal stands for a signature over what it is given, however that is spelled as JSON.
func seal(v ...any) string {
	plain, _ := canon.JSON([]byte(text(v))) // it has just been written
	return fmt.Sprintf("%x", sha256.Sum256(plain))
}

// halves cuts text in two, as a stream may.
func halves(text string) []string {
	runes := []rune(text)
	return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
}

// A stream is server-sent events.
type stream struct{ strings.Builder }

func (s *stream) add(event object) {
	if name, ok := event["type"]; ok {
		fmt.Fprintf(s, "event: %s\n", name)
	}
	fmt.Fprintf(s, "data: %s\n\n", text(event))
}
