package llm

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

func soon(status int, headers ...string) modeltest.Script {
	return modeltest.Busy(status, append(headers, "Retry-After-Ms", "1")...)
}

func TestWhatIsRetried(t *testing.T) {
	type scripts = []modeltest.Script
	ok := modeltest.Raw(200, pong)
	for _, row := range []struct {
		script   scripts
		statuses string
		want     string
	}{
		{scripts{soon(408), soon(409), ok}, "408 409 200", "Pong"},
		{scripts{soon(529), soon(500), soon(503), ok}, "529 500 503", "HTTP 503: the server failed, or is overloaded retryable"},
		{scripts{soon(429), soon(429), soon(429), soon(429), soon(502), ok}, "429 429 429 429 502 200", "Pong"},
		{scripts{modeltest.Busy(429)}, "429 429 429", "a rate limit or quota is spent retryable"},
		{scripts{soon(400, "X-Should-Retry", "true"), ok}, "400 200", "Pong"},
		{scripts{soon(503, "X-Should-Retry", "false"), ok}, "503", "overloaded"},
		{scripts{soon(400), ok}, "400", "the server refused the request"},
		{scripts{soon(402), ok}, "402", "no credit"},
		{scripts{soon(404), ok}, "404", "under this URL"},
		{scripts{modeltest.Raw(429, `{"error":{"type":"insufficient_quota","code":429,"param":null}}`), ok}, "429", "no credit"},
		{scripts{modeltest.Raw(429, `{"error":{"code":"project_spend_limit_exceeded"}}`), ok}, "429", "no credit"},
		{scripts{modeltest.Raw(400, `{"error":{"param":"max_tokens","message":"It is too large."}}`), ok}, "400", "the server refused the request"},
		{scripts{modeltest.Raw(400, `{"error":{"param":"max_tokens","message":"Unsupported."}}`), ok}, "400", "the server refused the request"}, // none was sent
		{scripts{func(http.ResponseWriter, modeltest.Request) { panic(http.ErrAbortHandler) }, ok}, "0", "the connection was lost retryable"},
		{scripts{modeltest.Busy(429, "Retry-After", "3600"), ok}, "429", "is spent; a wait of 3600 s would pass the time limit retryable"},
	} {
		t.Run(row.statuses, func(t *testing.T) {
			t.Parallel()
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute/2)
			defer cancel()
			var r recorder
			v := serve(t, Config{Model: "openai-compat:http://h|m"}, modeltest.InTurn(row.script...))
			got := ask(provider.WithObserver(ctx, &r), v.Client, hello)
			if !strings.HasSuffix(got, row.want) && !strings.HasPrefix(got, `{"content":"`+row.want) {
				t.Errorf("got %s", got)
			}
			var statuses []string
			for _, a := range r.Attempts {
				statuses = append(statuses, fmt.Sprint(a.Status))
			}
			equal(t, strings.Join(statuses, " "), row.statuses)
			equal(t, fmt.Sprint(len(v.model.Requests())), fmt.Sprint(len(statuses)))
		})
	}
}

func TestWhatNeverLeftIsRetried(t *testing.T) {
	t.Parallel()
	v := serve(t, Config{Model: "openai:m"}, modeltest.Hang)
	v.model.Close()
	var r recorder
	equal(t, ask(provider.WithObserver(t.Context(), &r), v.Client, hello), "unavailable: the connection was refused retryable not-sent")
	if a := r.Attempts; len(a) != 3 || a[0].Wait < firstBackoff || a[1].Wait < 2*firstBackoff || a[2].Wait != 0 {
		t.Errorf("the attempts were %v", a)
	}
}

func TestEveryReportedTokenCounts(t *testing.T) {
	const usage = `"usage":{"prompt_tokens":7,"completion_tokens":1,"cost":0.5}}`
	failing := func(w http.ResponseWriter, r modeltest.Request) {
		w.Header().Set("Retry-After", "0")
		modeltest.Raw(502, `{"error":{"code":502},`+usage)(w, r)
	}
	v := serve(t, Config{Model: "openrouter:m"}, modeltest.InTurn(failing, modeltest.Raw(200, `{"choices":[{"message":{}}],`+usage), failing))
	equal(t, ask(t.Context(), v.Client, hello), `{"content":"","tokens":{"input":14,"output":2,"cache_read":0,"cache_creation":0,"total_cost":1}}`)
	effort := new(provider.Effort)
	ask(provider.WithEffort(t.Context(), effort), v.Client, hello)
	if tokens := effort.Tokens(nil); effort.Retries() != 2 || tokens.Input != 21 || *tokens.TotalCost != 1.5 {
		t.Errorf("%d retries and %+v", effort.Retries(), tokens)
	}
}

func TestCallsShareThePause(t *testing.T) {
	v := serve(t, Config{Model: "openai:m"}, modeltest.Busy(429, "Retry-After", "50"))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	ask(ctx, v.Client, hello)
	if got := ask(ctx, v.Client, hello); !strings.Contains(got, "the server asked for a pause; a wait of") || len(v.model.Requests()) != 1 {
		t.Errorf("got %s after %d requests", got, len(v.model.Requests()))
	}
}

func TestWaiting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p pause
		p.extend(time.Second)
		time.AfterFunc(time.Second/2, func() { p.extend(time.Second) })
		if waited, err := p.wait(t.Context(), 0, 0, nil); err != nil || waited < 1500*time.Millisecond || waited > 1650*time.Millisecond {
			t.Errorf("a pause that grew took %v, %v", waited, err)
		}
		p.extend(1000 * time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if waited, err := p.wait(ctx, 0, 0, nil); err == nil || waited != time.Second || p.left() > longestPause {
			t.Errorf("a cancelled wait took %v, %v", waited, err)
		}
	})
}

func TestNamedWaits(t *testing.T) {
	now := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	date := func(d time.Duration) []string { return []string{now.Add(d).Format(http.TimeFormat)} }
	for want, h := range map[string]http.Header{
		"1.5ms true":     {"Retry-After-Ms": {"1.5"}, "Retry-After": {"9"}},
		"2s true":        {"Retry-After-Ms": {"NaN"}, "Retry-After": {"2"}},
		"3s true":        {"Retry-After": date(3 * time.Second)},
		"4s true":        {"Retry-After": date(time.Hour + 4*time.Second), "Date": date(time.Hour)},
		"0s true":        {"Retry-After": date(-time.Hour)},
		"8760h0m0s true": {"Retry-After": {"1e300"}},
		"0s false":       {"Retry-After-Ms": {"-1"}, "Retry-After": {"soon"}},
	} {
		wait, named := namedWait(h, now)
		equal(t, fmt.Sprint(wait, named), want)
	}
}

func TestEndlessReplies(t *testing.T) {
	for _, model := range []string{"openai:m", "openai:gpt-6", "anthropic:m"} {
		v := serve(t, Config{Model: model, Params: Params{MaxTokens: new(int64(22_000))}}, func(w http.ResponseWriter, _ modeltest.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			for err := error(nil); err == nil; {
				_, err = io.WriteString(w, strings.Repeat(`data: {"type":"ping"}`+"\n\n", 1000))
			}
		})
		equal(t, ask(t.Context(), v.Client, hello), "invalid_request: the response is over max_response_bytes (2000)")
	}
}
