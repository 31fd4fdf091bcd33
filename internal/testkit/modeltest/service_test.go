package modeltest

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestAServiceRefuses(t *testing.T) {
	const (
		chat, responses, messages = "/v1/chat/completions", "/v1/responses", "/v1/messages"

		tools = `"tools":[{"type":"function","function":{"name":"f"}}]`
		said  = `"max_tokens":9000,"messages":[{"role":"assistant","content":`
	)
	for _, row := range []struct {
		vendor     Vendor
		path, body string
		status     int
	}{
		{OpenAI, chat, `"model":"gpt-5.6",` + tools, 400},
		{OpenAI, chat, `"model":"gpt-5.6","reasoning_effort":"low",` + tools, 400},
		{OpenAI, chat, `"model":"gpt-5.6","reasoning_effort":"none",` + tools, 200},
		{OpenAI, chat, `"model":"gpt-4o","parallel_tool_calls":false`, 400},
		{OpenAI, chat, `"model":"o3","parallel_tool_calls":false,` + tools, 400},
		{OpenAI, chat, `"model":"gpt-4o","cache":true`, 400},
		{OpenAI, chat, `"messages":[{"role":"assistant","reasoning":"Hm."}]`, 400},
		{Azure, chat, `"model":"gpt-5","max_tokens":9`, 400},
		{Mistral, chat, `"max_completion_tokens":9`, 422},
		{Ollama, chat, `"messages":[{"role":"assistant","tool_calls":[{"id":"a"}]}]`, 400},
		{Ollama, responses, `"store":false`, 404},
		{OpenAI, responses, `"store":false`, 200},
		{OpenAI, responses, `"store":false,"seed":1`, 400},
		{OpenAI, responses, `"store":false,"max_output_tokens":1`, 400},
		{OpenAI, responses, `"store":false,` + tools, 400},
		{OpenAI, responses, `"store":false,"input":[{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"x"}]`, 400},
		{Anthropic, messages, said + `[{"type":"text","text":"A"}]}]`, 200},
		{Anthropic, messages, said + `[{"type":"text","text":""}]}]`, 400},
		{Anthropic, messages, said + `[{"type":"thinking","thinking":"","signature":"x"}]}]`, 400},
		{Anthropic, messages, said + `[{"type":"tool_use","id":"a","name":"f","input":{}}]}]`, 400},
		{Anthropic, messages, `"max_tokens":9,"parallel_tool_calls":false`, 400},
	} {
		for _, stream := range []string{`{"stream":false,`, `{"stream":true,`} {
			w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, row.path, nil)
			r.Header = http.Header{"X-Api-Key": {"k"}, "Anthropic-Version": {"2023-06-01"}}
			Service{Vendor: row.vendor, Turns: []Turn{{Text: "A"}}}.Serve(w, Request{Request: r, Body: stream + row.body + "}"})
			if w.Code != row.status {
				t.Errorf("%s%s: %d %s", stream, row.body, w.Code, w.Body)
			}
		}
	}
}
