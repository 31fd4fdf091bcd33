package llm

import (
	"context"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/core/canon"
	"github.com/ptc/ptc/internal/outcome/diag"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

const (
	secret = "sk-canary-771"
	hello  = `{"messages":[{"role":"user","content":"Hi"}]}`
	pong   = `{"choices":[{"message":{"content":"Pong"},"finish_reason":"stop"}]}`
)

// A rig is a loopback model, and a client of it.
type rig struct {
	*Client
	model *modeltest.Server
}

func serve(t *testing.T, cfg Config, script modeltest.Script) rig {
	t.Helper()
	model := modeltest.Start(t, script)
	return rig{client(t, cfg, model.URL), model}
}

func client(t *testing.T, cfg Config, url string) *Client {
	t.Helper()
	cfg.BaseURL, cfg.Credential, cfg.MaxRequestBytes, cfg.MaxResponseBytes = url+"/v1", secret, 2000, 2000
	c, err := New(cfg)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// ask returns the response's JSON, or a failure as "reason: details[ retryable][ not-sent]".
func ask(ctx context.Context, c *Client, request string) string {
	response, err := c.Capabilities()[0].Call(ctx, []byte(request))
	if err == nil {
		return string(response)
	}
	text := err.Error()
	if e, ok := errors.AsType[*provider.Error](err); ok {
		if e.Retryable {
			text += " retryable"
		}
		if e.NotSent {
			text += " not-sent"
		}
	}
	return text
}

// equal compares JSON by meaning, and anything else as text.
func equal(t *testing.T, got, want string) {
	t.Helper()
	plain := func(s string) string {
		if text, err := canon.JSON([]byte(s)); err == nil {
			return string(text)
		}
		return s
	}
	if plain(got) != plain(want) {
		t.Errorf("got  %s\nwant %s", plain(got), plain(want))
	}
}

func TestRoutes(t *testing.T) {
	const chat, turn = "/v1/chat/completions", `"messages":[{"role":"user","content":"Hi"}]`
	params := Params{Temperature: new(0.0), Seed: new(int64(0)), MaxTokens: new(int64(9))}
	for _, row := range []struct{ model, path, key, body string }{
		{"openai:m", chat, "Bearer " + secret, `{"model":"m","temperature":0,"seed":0,"max_completion_tokens":9,` + turn + `}`},
		{"openrouter:v/m:free", chat, "Bearer " + secret, `{"model":"v/m:free","temperature":0,"seed":0,"max_tokens":9,` + turn + `}`},
		{"ollama:m:8b", chat, "", `{"model":"m:8b","temperature":0,"seed":0,"max_tokens":9,` + turn + `}`},
		{"openai-compat:http://127.0.0.1/v1", chat, "Bearer " + secret, `{"model":"default","temperature":0,"seed":0,"max_tokens":9,` + turn + `}`},
		{"anthropic:m", "/v1/messages", secret + "2023-06-01",
			`{"model":"m","temperature":0,"max_tokens":9,"messages":[{"role":"user","content":[{"type":"text","text":"Hi"}]}]}`},
	} {
		v := serve(t, Config{Model: row.model, Params: params}, modeltest.Raw(200, pong))
		// A blank system text is not sent, and no other key has any effect.
		ask(t.Context(), v.Client, `{"system":" ","model":"other","temperature":2,"cache":true,"base_url":"x","api_key":"k",`+turn+`}`)
		r := v.model.Requests()[0]
		equal(t, r.Method+" "+r.URL.Path, "POST "+row.path)
		equal(t, r.Header.Get("Authorization")+r.Header.Get("X-Api-Key")+r.Header.Get("Anthropic-Version"), row.key)
		equal(t, v.model.Requests()[0].Body, row.body)
	}
}

func TestConversationOnTheWire(t *testing.T) {
	const (
		tools   = `"tools":[{"type":"function","function":{"name":"f","description":"d","parameters":{"type":"object"}}}]`
		request = `{"system":"S",` + tools + `,"messages":[{"role":"user","content":"Hi"},
			{"role":"assistant","content":null,"tool_calls":[{"id":"a","name":"f","args":{"n":0}},{"id":"b:1","function":{"name":"f","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"1"},{"role":"tool","tool_call_id":"b:1","content":""},{"role":"user","content":"More"}]}`
		middle = `{"role":"user","content":"Hi"},{"role":"assistant","content":null,"tool_calls":[
			{"id":"a","type":"function","function":{"name":"f","arguments":"{\"n\":0}"}},{"id":"b:1","type":"function","function":{"name":"f","arguments":"{}"}}]},
			{"role":"tool","tool_call_id":"a","content":"1"},{"role":"tool","tool_call_id":"b:1","content":""}`
		mark = `,"cache_control":{"type":"ephemeral"}`
	)
	for model, want := range map[string]string{
		"openai:m": `{"model":"m",` + tools + `,"messages":[{"role":"system","content":"S"},` + middle + `,{"role":"user","content":"More"}]}`,
		"openrouter:anthropic/m": `{"model":"anthropic/m",` + tools + `,"messages":[{"role":"system","content":[{"type":"text","text":"S"` + mark + `}]},` +
			middle + `,{"role":"user","content":[{"type":"text","text":"More"` + mark + `}]}]}`,
		"anthropic:m": `{"model":"m","max_tokens":16000,"system":[{"type":"text","text":"S"` + mark + `}],
			"tools":[{"name":"f","description":"d","input_schema":{"type":"object"}}],"messages":[{"role":"user","content":[{"type":"text","text":"Hi"}]},
			{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"f","input":{"n":0}},{"type":"tool_use","id":"b_1","name":"f","input":{}}]},
			{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"1"},{"type":"tool_result","tool_use_id":"b_1","content":""},
			{"type":"text","text":"More"` + mark + `}]}]}`,
	} {
		v := serve(t, Config{Model: model, Cache: true}, modeltest.Raw(200, pong))
		ask(t.Context(), v.Client, request)
		equal(t, v.model.Requests()[0].Body, want)
	}
}

func TestRefusedRequestsNeverLeave(t *testing.T) {
	const (
		user   = `{"role":"user","content":"Hi"}`
		calls  = `{"role":"assistant","tool_calls":[{"id":"a","name":"f","args":{}}]}`
		result = `{"role":"tool","tool_call_id":"a","content":"1"}`
	)
	v := serve(t, Config{Model: "openai:m"}, modeltest.Raw(200, pong))
	for want, messages := range map[string][]string{
		"has no messages":            {},
		"message 1: its tool_call_":  {user, result},
		"message 2: its tool_call_":  {calls, result, result},
		"message 1 comes between":    {calls, user, result},
		"the last tool call has no":  {user, calls},
		"role must be":               {`{"role":"robot"}`},
		`at "/messages/0/content"`:   {`{"role":"user","content":7}`},
		"over max_request_bytes (20": {`{"role":"user","content":"` + strings.Repeat("x", 2000) + `"}`},
	} {
		got := ask(t.Context(), v.Client, `{"messages":[`+strings.Join(messages, ",")+`]}`)
		if !strings.HasPrefix(got, "invalid_request") || !strings.Contains(got, want) || !strings.HasSuffix(got, "not-sent") {
			t.Errorf("got %s, want …%s…", got, want)
		}
	}
	if len(v.model.Requests()) > 0 {
		t.Errorf("sent %s", v.model.Requests()[0].Body)
	}
}

func TestReplies(t *testing.T) {
	const (
		none     = `"tokens":{"input":0,"output":0,"cache_read":0,"cache_creation":0}`
		short    = "unavailable: the reply was cut short retryable"
		bad      = "unavailable: the reply is not a completion retryable"
		stopped  = `{"content":null,"finish_reason":"length",` + none + `,"tool_calls":[{"id":"a","name":"f","args":{},"args_error":"the model stopped before it had written the arguments"}]}`
		streamed = `data: {"choices":[{"delta":{"content":"A","tool_calls":[{"index":0,"id":"a","function":{"name":"f","arguments":"{\"n\":"}}]}}]}` + "\r\n\r\n" +
			`data: {"choices":[{"delta":{"content":"B","tool_calls":[{"index":0,"function":{"arguments":"1}"}}]},"finish_reason":"tool_calls"}]}` + "\n\n"
	)
	priced := func(byok string) string {
		return `{"choices":[{"message":{}}],"usage":{"cost":0.5,"cost_details":{"upstream_inference_cost":2},` + byok + `}}`
	}
	calls := func(arguments, finish string) string {
		return `{"choices":[{"finish_reason":"` + finish + `","message":{"content":null,"tool_calls":[{"id":"a","function":{"name":"f","arguments":` + arguments + `}}]}}]}`
	}
	for _, row := range [][3]string{
		{"openrouter:m", `{"choices":[{"message":{"content":"A"}}],"usage":{"prompt_tokens":9,"completion_tokens":2,"cost":0,"prompt_tokens_details":{"cached_tokens":4,"cache_write_tokens":3}}}`,
			`{"content":"A","tokens":{"input":9,"output":2,"cache_read":4,"cache_creation":3,"total_cost":0}}`},
		{"openai:m", `{"choices":[{"message":{"content":null,"refusal":"No"}}],"usage":null}`, `{"content":"No","finish_reason":"refusal",` + none + `}`},
		{"openai:m", `{"choices":[{"message":{"content":null,"tool_calls":null}}]}`, `{"content":"",` + none + `}`},
		{"openai:m", calls(`"{\"n\":9007199254740993}"`, "tool_calls"), `{"content":null,` + none + `,"tool_calls":[{"id":"a","name":"f","args":{"n":9007199254740993}}]}`},
		{"openai:m", calls(`"{\"n\""`, "stop"), `{"content":null,` + none + `,"tool_calls":[{"id":"a","name":"f","args":{},"args_error":"the arguments are not a JSON object"}]}`},
		{"openai:m", calls(`"{\"n\":1}"`, "length"), stopped},
		{"openai:m", streamed + "data: [DONE]", `{"content":"AB",` + none + `,"tool_calls":[{"id":"a","name":"f","args":{"n":1}}]}`},
		{"openai:m", streamed, short},
		{"openai:m", streamed + `data: {"cho`, short},
		{"openai:m", pong[:len(pong)-1], short},
		{"openai:m", "", short},
		{"openai:m", `{"choices":[]}`, "unavailable: the reply is not a completion retryable"},
		{"openrouter:m", `{"error":{"message":"` + secret + `"}}`, "unavailable: the model's server reported an error retryable"},
		{"openai:m", `{"usage":{"prompt_tokens":-1}}`, "invalid_request: the reply's usage is not token counts"},
		{"openai:m", strings.Replace(pong, "Pong", strings.Repeat("x", 2000), 1), "invalid_request: the response is over max_response_bytes (2000)"},
		{"openai:m", strings.Repeat(" ", 2<<20), "invalid_request: the response is over max_response_bytes (2000)"},
		{"anthropic:m", `{"type":"message","stop_reason":"tool_use","usage":{"input_tokens":2,"output_tokens":1,"cache_read_input_tokens":4,"cache_creation_input_tokens":3},
			"content":[{"type":"thinking","thinking":"…"},{"type":"text","text":"A"},{"type":"tool_use","id":"a","name":"f","input":{"n":1}}]}`,
			`{"content":"A","tokens":{"input":9,"output":1,"cache_read":4,"cache_creation":3},"tool_calls":[{"id":"a","name":"f","args":{"n":1},
			"reasoning":{"blocks":[{"thought":{"type":"thinking","thinking":"…"}},{"text":"A"},{"call":true}],"under":"12ae32cb1ec02d01"}}]}`},
		{"anthropic:m", `{"type":"message","stop_reason":"max_tokens","content":[{"type":"tool_use","id":"a","name":"f","input":{"n":1}}]}`, stopped},
		{"anthropic:m", `{"type":"message","content":[`, short},
		{"anthropic:m", `{"type":"message","stop_reason":"model_context_window_exceeded"}`, `{"content":"","finish_reason":"length",` + none + `}`},
		{"anthropic:m", `{"type":"message","content":[7]}`, bad},
		{"anthropic:m", `data: {"type":"content_block_start","content_block":{"type":"tool_use","id":"a","name":"f","input":{}}}` + "\n\n", short},
		{"anthropic:m", `data: {"type":"content_block_delta","index":3}` + "\n\n", bad},
		{"anthropic:m", `data: {"type":"content_block_start","content_block":null}` + "\n\n" + `data: {"type":"message_stop"}`, bad},
		{"anthropic:m", `data: {"type":"message_delta","usage":{"output_tokens":-1}}`, "invalid_request: the reply's usage is not token counts"},
		{"anthropic:m", `data: {"type":"error"}`, "unavailable: the model's server reported an error retryable"},
		{"openai:m", `{"choices":[{"finish_reason":"content_filter"}]}`, `{"content":"","finish_reason":"content_filter",` + none + `}`},
		{"openai:gpt-6", `{"status":"incomplete","output":[{"type":"function_call","call_id":"a","name":"f","arguments":"{}"}]}`, stopped},
		{"openai:gpt-6", `{"status":"completed","output":[{"type":"reasoning","id":"rs"},{"type":"function_call","id":"fc","call_id":"a","name":"f"}]}`,
			`{"content":null,` + none + `,"tool_calls":[{"id":"a","name":"f","args":{}}]}`},
		{"openai:gpt-6", `{"status":"failed"}`, "unavailable: the model's server reported an error retryable"},
		{"openai:gpt-6", pong, bad},
		{"openai:gpt-6", `data: {"type":"response.created"}` + "\n\n", short},
		{"openrouter:m", priced(`"is_byok":true`), `{"content":"","tokens":{"input":0,"output":0,"cache_read":0,"cache_creation":0,"total_cost":2.5}}`},
		{"openrouter:m", priced(`"is_byok":false`), `{"content":"","tokens":{"input":0,"output":0,"cache_read":0,"cache_creation":0,"total_cost":0.5}}`},
	} {
		equal(t, ask(t.Context(), serve(t, Config{Model: row[0]}, modeltest.Raw(200, row[1])).Client, hello), row[2])
	}
}

func TestFailures(t *testing.T) {
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a redirect was followed") }))
	defer elsewhere.Close()
	for _, row := range []struct {
		handler modeltest.Script
		call    string
		probe   diag.Code
	}{
		{modeltest.Raw(401, secret), "authentication_failed: HTTP 401: the credential was refused", diag.AuthenticationRejected},
		{modeltest.Raw(404, secret), "unavailable: HTTP 404: there is no such model, or no chat endpoint under this URL", diag.ConnectivityRejected},
		{modeltest.Raw(429, secret), "unavailable: HTTP 429: a rate limit or quota is spent retryable", diag.ConnectivityRateLimited},
		{modeltest.Raw(503, secret), "unavailable: HTTP 503: the server failed, or is overloaded retryable", diag.ConnectivityUnavailable},
		{func(w http.ResponseWriter, r modeltest.Request) {
			http.Redirect(w, r.Request, elsewhere.URL, http.StatusTemporaryRedirect)
		}, "unavailable: HTTP 307: redirects are not followed", diag.ConnectivityRejected},
		{func(http.ResponseWriter, modeltest.Request) { panic(http.ErrAbortHandler) }, "unavailable: the connection was lost retryable", diag.ConnectivityUnavailable},
		{func(w http.ResponseWriter, r modeltest.Request) {
			w.Header().Set("Content-Length", "999")
			modeltest.Raw(200, pong)(w, r)
		}, "unavailable: the reply was cut short retryable", diag.ConnectivityProtocolError},
	} {
		v := serve(t, Config{Model: "openai:m"}, row.handler)
		equal(t, ask(WithoutRetries(t.Context()), v.Client, hello), row.call)
		if e, ok := errors.AsType[*diag.Diagnostic](v.Probe(t.Context())); !ok || e.Code != row.probe {
			t.Errorf("Probe: %v, want %s", e, row.probe)
		}
		if len(v.model.Requests()) != 2 {
			t.Errorf("%s: %d requests for a call and a probe", row.call, len(v.model.Requests()))
		}
	}
}

func TestUntrustedCertificate(t *testing.T) {
	server := httptest.NewUnstartedServer(http.NotFoundHandler())
	server.Config.ErrorLog = log.New(io.Discard, "", 0)
	server.StartTLS()
	defer server.Close()
	equal(t, ask(WithoutRetries(t.Context()), client(t, Config{Model: "openai:m"}, server.URL), hello), "unavailable: the server's certificate is not trusted retryable not-sent")
}

func TestOnlyTheContextEndsACall(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	v := serve(t, Config{Model: "openai:m"}, func(_ http.ResponseWriter, r modeltest.Request) {
		cancel()
		<-r.Context().Done() // or the server could never close
	})
	equal(t, ask(ctx, v.Client, hello), "context canceled")
	ctx, cancel2 := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel2()
	if e, ok := errors.AsType[*diag.Diagnostic](v.Probe(ctx)); !ok || e.Code != diag.ConnectivityTimeout {
		t.Errorf("Probe: %v", e)
	}
	if tr := v.transport; tr.ResponseHeaderTimeout+tr.TLSHandshakeTimeout != 0 {
		t.Error("the transport has a clock of its own")
	}
}

func TestProbeOfAReasoningModel(t *testing.T) {
	v := serve(t, Config{Model: "openai:m"}, modeltest.Raw(400, `{"error":{"message":"… max_tokens or model output limit was reached."}}`))
	if err := v.Probe(t.Context()); err != nil || !strings.Contains(v.model.Requests()[0].Body, `"max_completion_tokens":1}`) {
		t.Errorf("Probe: %v, after %s", err, v.model.Requests()[0].Body)
	}
}

type recorder struct{ provider.ModelExchange }

func (r *recorder) ObserveModel(e provider.ModelExchange) { r.ModelExchange = e }
func (*recorder) ObserveMCP(provider.MCPExchange)         {}

func TestObserverSeesNoCredential(t *testing.T) {
	var r recorder
	ask(provider.WithObserver(t.Context(), &r), serve(t, Config{Model: "openai:m"}, modeltest.Raw(401, "bad key "+secret)).Client, hello)
	if string(r.Response) != "bad key [redacted]" || r.Status != 401 || !canon.IsDigest(r.RequestHash) {
		t.Errorf("observed %+v", r)
	}
}

func TestSelectors(t *testing.T) {
	for _, bad := range []string{"gpt", "other:m", "openai:", "openai-compat:canary|m", "openai-compat:http://u:canary@h|m", "openai-compat:http://h|"} {
		if err := Preflight(bad); err == nil || strings.Contains(err.Error(), "canary") {
			t.Errorf("Preflight(%q): %v", bad, err)
		}
	}
	for selector, want := range map[string]string{
		"anthropic:m": `{"resolved_model":"anthropic:m","source":"llm"}`, "ollama:m": `{"source":"llm"}`, "openai-compat:http://h|m": `{"source":"llm"}`,
	} {
		equal(t, string(serve(t, Config{Model: selector}, modeltest.Raw(200, pong)).Acquisition()), want)
	}
	for _, bad := range []string{"", "a\nb"} {
		if _, err := New(Config{Model: "openai:m", Credential: bad}); err == nil {
			t.Errorf("the credential %q was accepted", bad)
		}
	}
}

func TestReasoningGoesBackWithItsCall(t *testing.T) {
	const (
		call  = `"id":"a","type":"function","function":{"name":"f","arguments":"{}"}`
		extra = `"extra_content":{"google":{"thought_signature":"c2ln"}}`
		own   = `"reasoning_content":"Hm.","reasoning_details":[{"type":"reasoning.encrypted","data":"ZA=="}]`
		said  = `{"role":"assistant","content":null,` + own + `,"tool_calls":[{` + call + `,` + extra + `}]}`
		bare  = `{"role":"assistant","content":null,"tool_calls":[{` + call + `}]}`
		given = `"tool_calls":[{"args":{},"id":"a","name":"f","reasoning":{` + extra + `,` + own + `}}]`
		then  = `,{"role":"tool","tool_call_id":"a","content":"1"}]}`
	)
	for model, want := range map[string]string{"openrouter:m": said, "openai-compat:http://127.0.0.1|m": said, "openai:m": bare} {
		v := serve(t, Config{Model: model}, modeltest.Raw(200, `{"choices":[{"message":`+said+`}]}`))
		if got := ask(t.Context(), v.Client, `{"messages":[{"role":"assistant",`+given+`}`+then); !strings.Contains(got, given) {
			t.Errorf("%s gave %s", model, got)
		}
		equal(t, v.model.Requests()[0].Body, `{"model":"m","messages":[`+want+then)
	}
}

func TestAnEscapedCredentialIsRedacted(t *testing.T) {
	escaped := strings.ReplaceAll(secret, "-", `\u002d`)
	var r recorder
	refusing := serve(t, Config{Model: "openai:m"}, modeltest.Raw(401, `{"error":{"message":"bad key `+escaped+`"}}`))
	ask(provider.WithObserver(t.Context(), &r), refusing.Client, hello)
	if string(r.Response) != `{"error":{"message":"bad key [redacted]"}}` {
		t.Errorf("observed %s", r.Response)
	}
	echoing := serve(t, Config{Model: "openai:m"}, modeltest.Raw(200, strings.Replace(pong, "Pong", escaped, 1)))
	if got := ask(t.Context(), echoing.Client, hello); !strings.HasPrefix(got, `{"content":"[redacted]"`) {
		t.Errorf("got %s", got)
	}
}

func TestEndlessListsAreRefused(t *testing.T) {
	items := "[" + strings.Repeat("{},", maxListed) + "{}]"
	piece := `data: {"choices":[{"delta":{"tool_calls":[{"id":"a"},{"id":"b"}]}}]}` + "\n\n"
	for _, row := range [][2]string{
		{"openai:m", `{"choices":[{"message":{"tool_calls":` + items + `}}]}`},
		{"openai:m", `{"choices":[{"message":{"content":` + items + `}}]}`},
		{"openai:m", `data: {"choices":[{"delta":{"tool_calls":` + items + "}}]}\n\ndata: [DONE]\n\n"},
		{"openai:m", strings.Repeat(piece, maxListed/2+1) + "data: [DONE]\n\n"},
		{"anthropic:m", `{"type":"message","content":` + items + `}`},
		{"anthropic:m", strings.Repeat(`data: {"type":"content_block_start"}`+"\n\n", maxListed+1)},
		{"openai:gpt-6", `{"status":"completed","output":` + items + `}`},
	} {
		got := ask(t.Context(), serve(t, Config{Model: row[0]}, modeltest.Raw(200, row[1])).Client, hello)
		if got != "invalid_request: the reply has more than 10000 tool calls or parts" {
			t.Errorf("%.60s gave %s", row[1], got)
		}
	}
}
