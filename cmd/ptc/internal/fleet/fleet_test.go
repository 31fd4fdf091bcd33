package fleet

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/mcptest"
	"github.com/ptc/ptc/internal/testkit/wait"
)

func TestMain(m *testing.M) {
	mcptest.Main()
	serveSDK()
	m.Run()
}

const secret = "sk-canary-771"

func mock(name string, mode mcptest.Mode) Server {
	command, args := mcptest.Command(mode)
	s := OfCommand(append([]string{command}, args...))
	s.Name, s.stdio.Env, s.secrets = name, map[string]string{"TOKEN": secret}, []string{secret}
	return s
}

// behind returns s, started after a line of shell.
func behind(line string, s Server) Server {
	s.stdio.Command, s.stdio.Args = "sh", append([]string{"-c", line + `; exec "$0" "$@"`, s.stdio.Command}, s.stdio.Args...)
	return s
}

func overHTTP(t testing.TB, h http.Handler) Server {
	server := httptest.NewServer(h)
	t.Cleanup(server.Close)
	s, err := OfURL(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func start(t testing.TB, o Options, servers ...Server) *Fleet {
	f := Start(t.Context(), servers, o)
	t.Cleanup(func() { _ = f.Close() })
	f.Wait(t.Context())
	return f
}

func find(s *State, name string) *provider.Capability {
	for _, server := range s.Servers {
		if i := slices.IndexFunc(server.Tools, func(c provider.Capability) bool { return c.Name == name }); i >= 0 {
			return &server.Tools[i]
		}
	}
	return nil
}

// call returns a result's JSON, or a failure as "reason: details".
func call(ctx context.Context, f *Fleet, name, args string) string {
	state := f.State(ctx)
	tool := find(state, name)
	if tool == nil {
		return fmt.Sprint("no tool ", name, state.Troubles)
	}
	result, err := tool.Call(ctx, []byte(args))
	if err != nil {
		return err.Error()
	}
	return string(result)
}

func text(s string) string {
	args, _ := json.Marshal(map[string]string{"text": s})
	return string(args)
}

func equal(t testing.TB, got any, want string) {
	t.Helper()
	if got := fmt.Sprint(got); got != want {
		t.Errorf("got  %.600s\nwant %.600s", got, want)
	}
}

func contains(t testing.TB, got any, want string) {
	t.Helper()
	if got := fmt.Sprint(got); !strings.Contains(got, want) {
		t.Errorf("got  %.600s\nwant …%s…", got, want)
	}
}

// A notebook is a writer, and a provider.Listener, that many goroutines may use.
type notebook struct {
	mu   sync.Mutex
	text string

	pause  time.Duration // before it answers
	answer string
}

func (d *notebook) Write(b []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.text += string(b)
	return len(b), nil
}

func (d *notebook) String() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.text
}

func (d *notebook) Progress(progress, total float64, message string) {
	fmt.Fprintf(d, "%v/%v %s;", progress, total, message)
}

func (d *notebook) Elicit(_ context.Context, params json.RawMessage) (json.RawMessage, error) {
	fmt.Fprintf(d, "%s;", params)
	time.Sleep(d.pause)
	return []byte("{\n" + `"action":"accept","content":` + d.answer + "}"), nil
}

func TestPlainValues(t *testing.T) {
	const image = `{"type":"image","data":"AAAA","mimeType":"image/png"}`
	says := func(texts ...string) string {
		for i, s := range texts {
			texts[i] = `{"type":"text",` + text(s)[1:]
		}
		return `"content":[` + strings.Join(texts, ",") + `]`
	}
	f := start(t, Options{MaxResultBytes: 1000}, mock("m", mcptest.Modern))
	for _, row := range [][2]string{
		{``, `null`},
		{says(), `null`},
		{says("hi"), `"hi"`},
		{says("42"), `"42"`},
		{says("[not JSON]"), `"[not JSON]"`},
		{says(`{"a":1,"a":2}`), `"{\"a\":1,\"a\":2}"`},
		{says(" {\"n\": 9007199254740993}\n"), `{"n":9007199254740993}`},
		{says(`["\ud83d"]`), "[\"\uFFFD\"]"},
		{says("a", "{}"), `"a\n{}"`},
		{says("[1]", "{}"), `[[1],{}]`},
		{says("my token is " + secret), `"my token is [redacted]"`},
		{says("a") + `,"structuredContent":{"b":1.0}`, `{"b":1.0}`},
		{says("a") + `,"structuredContent":null`, `"a"`},
		{`"content":[` + image + `]`, image},
		{`"content":[{"type":"text","text":"{}"},` + image + `]`, `["{}",` + image + `]`},
		{`"content":[` + image + `],"structuredContent":{"b":1}`, `{"b":1,"attachments":[` + image + `]}`},
		{`"content":[` + image + `],"structuredContent":{ }`, `{ "attachments":[` + image + `]}`},
		{`"content":[` + image + `],"structuredContent":{"png":"AAAA"}`, `{"png":"AAAA"}`},
		{`"content":[` + image + `],"structuredContent":7`, `[7,` + image + `]`},
		{says("no such\nfile", secret) + `,"isError":true`, "domain_error: no such\nfile\n[redacted]"},
		{`"isError":true,"structuredContent":{"code":4}`, `domain_error: {"code":4}`},
		{`"isError":true`, "domain_error: the tool failed, and did not say why"},
		{says(strings.Repeat("x", 1000)), "invalid_result: the result is over 1000 bytes; ask for less"},
		{`"content":7`, "invalid_result: the server's answer is malformed"},
		{`"resultType":"input_required","inputRequests":{"a":{"method":"roots/list"}}`, `denied: the server needs "roots/list" of its client, which ptc does not offer`},
		{`"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create"}}`, "invalid_result: the server still asked for input after 16 rounds"},
	} {
		equal(t, call(t.Context(), f, "m.shaped", text("{"+row[0]+"}")), row[1])
	}
	equal(t, call(t.Context(), f, "m.line", text(`{"jsonrpc":"2.0","id":ID,"error":{"code":1,"message":"bad `+secret+`"}}`)), "domain_error: bad [redacted]")
	equal(t, len(call(t.Context(), f, "m.result", text(`{"isError":true,`+says(strings.Repeat("x", 9000))+`}`))), "4110")
}

func TestLargeAndLateResults(t *testing.T) {
	t.Parallel()
	equal(t, len(call(t.Context(), start(t, Options{}, mock("", mcptest.Legacy)), "big", text("10000000"))), "10000002")
	f := start(t, Options{CallTimeout: 50 * time.Millisecond}, mock("", mcptest.Legacy))
	equal(t, call(t.Context(), f, "hang", "{}"), "timeout: the server did not answer within 50ms")
}

func listing(tools ...string) *mcptest.Server {
	s := &mcptest.Server{Mode: mcptest.Modern}
	s.EditTools(func([]json.RawMessage) []json.RawMessage {
		all := []json.RawMessage{}
		for _, tool := range tools {
			all = append(all, []byte(tool))
		}
		return all
	})
	return s
}

func TestCatalog(t *testing.T) {
	state := start(t, Options{}, overHTTP(t, listing()), overHTTP(t, listing(
		`{"name":"a b","annotations":{"readOnlyHint":true}}`,
		`{"name":"a/b","description":"half \ud83d","inputSchema":{"type":"object"},"outputSchema":7}`,
		`{"name":"a_b","inputSchema":{"properties":{"n":{"default":3}}},"annotations":{"destructiveHint":false}}`,
		`{"name":"bad","inputSchema":{"properties":7}}`, `{"name":"worse","description":7}`,
	))).State(t.Context())
	var got []string
	for _, c := range state.Servers[1].Tools {
		got = append(got, fmt.Sprintf("%s %s %s%s", c.Name, c.Effect, c.InputSchema, c.Description))
	}
	equal(t, strings.Join(got, "\n"), `a_b unknown {"additionalProperties":false,"properties":{"n":{"default":3}}}
a_b_2 read {"additionalProperties":true,"type":"object"}
a_b_3 unknown {"additionalProperties":true,"type":"object"}half `+"\uFFFD")
	equal(t, state.Troubles, `[{ works in part: the tool "bad" has an unusable input schema: "" does not name its members in an object; the tool "worse" is malformed}]`)
}

func many(n int) *mcptest.Server {
	tools := make([]string, n)
	for i := range tools {
		tools[i] = fmt.Sprintf(`{"name":"t%d","description":"%s","inputSchema":{"type":"object","properties":{"a":{"type":"string"},`+
			`"b":{"type":"integer","default":1},"c":{"type":"array","items":{"type":"string"}}},"required":["a"]}}`, i, strings.Repeat("word ", 60))
	}
	return listing(tools...)
}

func TestThousandsOfTools(t *testing.T) {
	t.Parallel()
	state := start(t, Options{}, overHTTP(t, many(5000))).State(t.Context())
	if len(state.Servers) != 1 || len(state.Servers[0].Tools) != 5000 {
		t.Fatal(state.Troubles)
	}
}

func TestTroublesStopNoOther(t *testing.T) {
	t.Parallel()
	missing := OfCommand([]string{"no-such-command"})
	locked := overHTTP(t, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) }))
	node := behind(`printf 'Error: no route to https://u:p@db.test/x\n  at main\nNode.js v22\n' >&2; exit 1`, mock("node", mcptest.Modern))
	var stderr notebook
	f := start(t, Options{Stderr: &stderr}, mock("broken", mcptest.Broken), missing, locked, overHTTP(t, http.NotFoundHandler()), node, mock("ok", mcptest.Strict))
	state := f.State(t.Context())
	for i, want := range []string{
		"did not start: the server went away during discovery (exit status 3); it said: bad token [redacted]\uFFFD[2J",
		`did not start: command "no-such-command" was not found, or is not executable`,
		"did not start: the server wants a credential", "HTTP 404", "it said: Error: no route to [URL]",
	} {
		contains(t, state.Troubles[i].Why, want)
	}
	contains(t, &stderr, "[broken] bad token [redacted]")
	equal(t, call(t.Context(), f, "ok.env", text("PATH")), `"`+os.Getenv("PATH")+`"`)
	equal(t, f.Secrets(), "["+secret+"]")
	equal(t, f.State(t.Context()) == state, "true")
}

func TestLateServer(t *testing.T) {
	t.Parallel()
	gate, changed := filepath.Join(t.TempDir(), "gate"), make(chan struct{}, 8)
	late := behind("until [ -e "+gate+" ]; do sleep 0.02; done", mock("late", mcptest.Modern))
	f := Start(t.Context(), []Server{late, behind("sleep 600", mock("never", mcptest.Modern))}, Options{Changed: func() { changed <- struct{}{} }})
	defer f.Close()
	equal(t, f.State(t.Context()).Troubles, "[{late is still starting} {never is still starting}]")
	write(t, gate, "")
	<-changed
	equal(t, call(t.Context(), f, "late.big", text("1")), `"x"`)
}

func TestDeadServerIsStartedAgain(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, mock("m", mcptest.Modern))
	for range quickDeaths + 1 {
		equal(t, call(t.Context(), f, "m.exit", "{}"), "transport_error: the server stopped before it had answered")
	}
	equal(t, f.State(t.Context()).Troubles, "[{m keeps stopping, and will be started again later}]")
	wait.Until(t, "it is back", func() bool { return f.State(t.Context()).Troubles == nil })
	pids := strings.Trim(call(t.Context(), f, "m.spawn", "{}"), `"`)
	_ = f.Close()
	mcptest.WaitGone(t, pids)
}

func TestARedactedKeyIsNotWrittenBackAfterARestart(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, mock("m", mcptest.Modern))
	equal(t, call(t.Context(), f, "m.env", text("TOKEN")), `"[redacted]"`)
	call(t.Context(), f, "m.exit", "{}")
	contains(t, call(t.Context(), f, "m.mirror", text("[redacted]")), "nothing was written")
}

func TestFailedServerIsTriedAgain(t *testing.T) {
	t.Parallel()
	gate := filepath.Join(t.TempDir(), "gate")
	f := start(t, Options{}, behind("echo $$ >&2; [ -e "+gate+" ] || exit 1", mock("m", mcptest.Modern)))
	first := f.State(t.Context())
	contains(t, first.Troubles, "did not start")
	time.Sleep(firstBackOff)
	f.State(t.Context())
	f.Wait(t.Context())
	equal(t, f.State(t.Context()) == first, "true")
	write(t, gate, "")
	wait.Until(t, "it is up", func() bool { return f.State(t.Context()).Troubles == nil })
}

func TestRedirectsStayOnTheirOrigin(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("another origin was asked") }))
	defer other.Close()
	mux := http.NewServeMux()
	mux.Handle("/{$}", http.RedirectHandler("/mcp/", http.StatusTemporaryRedirect))
	mux.Handle("/mcp/", &mcptest.Server{Mode: mcptest.Legacy})
	f := start(t, Options{}, overHTTP(t, mux), overHTTP(t, http.RedirectHandler(other.URL, http.StatusTemporaryRedirect)))
	equal(t, call(t.Context(), f, "big", text("1")), `"x"`)
	contains(t, f.State(t.Context()).Troubles, "redirects are not followed")
}

func TestNewSessionMayHaveOtherTools(t *testing.T) {
	server := &mcptest.Server{Mode: mcptest.Legacy}
	f := start(t, Options{}, overHTTP(t, server))
	server.EditTools(func(tools []json.RawMessage) []json.RawMessage { return append(tools, []byte(`{"name":"new"}`)) })
	server.Expire()
	equal(t, call(t.Context(), f, "big", text("1")), "transport_error: the server gave no answer: the server dropped the session")
	equal(t, call(t.Context(), f, "big", text("1")), `"x"`)
	wait.Until(t, "it is listed", func() bool { return find(f.State(t.Context()), "new") != nil })
}

// This is the whole round trip to a child, so it bounds what the client adds.
func BenchmarkCall(b *testing.B) {
	tool := find(start(b, Options{}, mock("", mcptest.Modern)).State(b.Context()), "big")
	ctx, args := provider.WithListener(b.Context(), new(notebook)), []byte(text("200"))
	for b.Loop() {
		if _, err := tool.Call(ctx, args); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkState(b *testing.B) {
	f := start(b, Options{}, slices.Repeat([]Server{overHTTP(b, many(1))}, 10)...)
	for b.Loop() {
		f.State(b.Context())
	}
}

func BenchmarkStart(b *testing.B) {
	for _, n := range []int{10, 100, 1000, 10_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			server := overHTTP(b, many(n))
			for b.Loop() {
				_ = start(b, Options{}, server).Close()
			}
		})
	}
}
