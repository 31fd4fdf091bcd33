package llm

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/ptc/ptc/internal/testkit/modeltest"
)

func TestWhatNamesSay(t *testing.T) {
	const azure = "openai-compat:https://Shop.openai.azure.com/openai/v1|"
	req, _ := parseRequest([]byte(ping))
	for selector, want := range map[string]string{
		"openai:gpt-5.5":                "chat/completions parallel_tool_calls",
		"openai:gpt-5.6-luna":           "responses parallel_tool_calls",
		"openai:gpt-5.10":               "responses parallel_tool_calls",
		"openai:o4-mini-2025-04-16":     "chat/completions",
		"openrouter:openai/gpt-5.6":     "chat/completions parallel_tool_calls",
		"openai-compat:http://h|gpt-6":  "chat/completions parallel_tool_calls",
		azure + "gpt-6":                 "responses parallel_tool_calls",
		azure + "gpt-35-turbo":          "chat/completions parallel_tool_calls",
		"anthropic:claude-opus-5":       "messages 16000",
		"anthropic:claude-opus-4-1":     "messages 16000 stream",
		"anthropic:claude-3-haiku-2024": "messages 4096",
	} {
		c := client(t, Config{Model: selector}, "http://h")
		l, _ := c.write(req, Params{}, c.route.quirks)
		got := l.path
		for _, word := range []string{"parallel_tool_calls", "16000", "4096", "stream"} {
			if strings.Contains(string(l.body), word) {
				got += " " + word
			}
		}
		equal(t, selector+" "+got, selector+" "+want)
	}
}

// Any program may offer tools, get several calls, and repeat them as it likes.
func TestThoughtsGoBackInPlace(t *testing.T) {
	const start = `{"tools":[{"function":{"name":"f"}}],"messages":[{"role":"user","content":"Hi"}`
	for model, vendor := range map[string]modeltest.Vendor{"anthropic:m": modeltest.Anthropic, "openai:gpt-6": modeltest.OpenAI} {
		v := serve(t, Config{Model: model, Cache: true}, modeltest.Service{Vendor: vendor, Turns: []modeltest.Turn{{Text: "Look.", Program: "1"}, {Text: "Done."}}}.Serve)
		var first struct {
			Calls []jsontext.Value `json:"tool_calls"`
		}
		if got := ask(t.Context(), v.Client, start+`]}`); json.Unmarshal([]byte(got), &first) != nil || len(first.Calls) != 2 {
			t.Fatalf("%s gave %s", model, got)
		}
		whole := fmt.Sprintf(`%s,{"role":"assistant","content":"Look.","tool_calls":[%s,%s]},
			{"role":"tool","tool_call_id":"call_0","content":"1"},{"role":"tool","tool_call_id":"call_0_again","content":"1"}]}`, start, first.Calls[0], first.Calls[1])
		for _, row := range [][3]string{
			{"", "", `{"content":"Done."`},
			{`"blocks":[`, `"blocks":[{"thought":{"type":"image"}},{"thought":7},`, `{"content":"Done."`},
			{`"items":[`, `"items":[{"thought":{"type":"item_reference","id":"x"}},`, `{"content":"Done."`},
			{`"content":"Look."`, `"content":"Edited."`, "unavailable: HTTP 400"},
			{`"reasoning":{`, `"dropped":{`, "unavailable: HTTP 400"},
		} {
			if got := ask(t.Context(), v.Client, strings.Replace(whole, row[0], row[1], 1)); !strings.HasPrefix(got, row[2]) {
				t.Errorf("%s with %s gave %s", model, row[1], got)
			}
		}
	}
}

func TestAThoughtThatEndsInsideACharacter(t *testing.T) {
	v := serve(t, Config{Model: "anthropic:m"}, modeltest.Raw(200,
		`{"type":"message","stop_reason":"tool_use","content":[{"type":"thinking","thinking":"a\ud83d"},{"type":"tool_use","id":"a","name":"f"}]}`))
	if got := ask(t.Context(), v.Client, hello); !strings.Contains(got, "\"thinking\":\"a\ufffd\"") {
		t.Errorf("got %s", got)
	}
}
