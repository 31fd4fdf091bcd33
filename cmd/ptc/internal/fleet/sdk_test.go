package fleet

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/testkit/wait"
)

// sdkServer is written with the official SDK, which asks an older client with elicitation/create.
func sdkServer() *sdk.Server {
	s := sdk.NewServer(&sdk.Implementation{Name: "sdk", Version: "1"}, &sdk.ServerOptions{Instructions: "Ask first."})
	say := func(text string) *sdk.CallToolResult {
		return &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: text}}}
	}
	add := func(name string, run func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult) {
		s.AddTool(&sdk.Tool{Name: name, InputSchema: map[string]any{"type": "object"}}, func(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
			return run(ctx, r), nil
		})
	}
	add("version", func(_ context.Context, r *sdk.CallToolRequest) *sdk.CallToolResult {
		return say(r.Session.InitializeParams().ProtocolVersion)
	})
	add("work", func(ctx context.Context, r *sdk.CallToolRequest) *sdk.CallToolResult {
		_ = r.Session.NotifyProgress(ctx, &sdk.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: 1, Total: 2, Message: "half"})
		return say("done")
	})
	add("ask", func(_ context.Context, r *sdk.CallToolRequest) *sdk.CallToolResult {
		if answer, ok := r.Params.InputResponses["who"].(*sdk.ElicitResult); ok {
			return say(fmt.Sprintln(r.Params.RequestState, answer.Action, answer.Content["name"]))
		}
		return &sdk.CallToolResult{RequestState: "asked", InputRequests: sdk.InputRequestMap{"who": &sdk.ElicitParams{
			Message: "Who?", RequestedSchema: map[string]any{"type": "object", "properties": map[string]any{"name": map[string]any{"type": "string"}}},
		}}}
	})
	add("grow", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult {
		add("grown", func(context.Context, *sdk.CallToolRequest) *sdk.CallToolResult { return say("here") })
		return say("done")
	})
	return s
}

func serveSDK() {
	if len(os.Args) != 3 || os.Args[1] != "sdk" {
		return
	}
	s := sdkServer()
	s.AddReceivingMiddleware(func(next sdk.MethodHandler) sdk.MethodHandler {
		return func(ctx context.Context, method string, r sdk.Request) (sdk.Result, error) {
			if method == "server/discover" && os.Args[2] == "old" {
				return nil, os.ErrInvalid
			}
			return next(ctx, method, r)
		}
	})
	_ = s.Run(context.Background(), new(sdk.StdioTransport))
	os.Exit(0)
}

func sdkChild(age string) Server {
	self, _ := os.Executable()
	return OfCommand([]string{self, "sdk", age})
}

func TestOfficialSDK(t *testing.T) {
	shared := func() func(*http.Request) *sdk.Server {
		s := sdkServer()
		return func(*http.Request) *sdk.Server { return s }
	}
	for name, row := range map[string]struct {
		server  Server
		version string
	}{
		"stdio":     {sdkChild("new"), "2026-07-28"},
		"old stdio": {sdkChild("old"), "2025-11-25"},
		"stateless": {overHTTP(t, sdk.NewStreamableHTTPHandler(shared(), &sdk.StreamableHTTPOptions{Stateless: true})), "2026-07-28"},
		"session":   {overHTTP(t, sdk.NewStreamableHTTPHandler(shared(), nil)), "2025-11-25"},
		"sse":       {overHTTP(t, sdk.NewSSEHandler(shared(), nil)), "2025-11-25"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var changes atomic.Int32
			f := start(t, Options{CallTimeout: 3 * time.Second, Changed: func() { changes.Add(1) }}, row.server)
			equal(t, call(t.Context(), f, "version", "{}"), `"`+row.version+`"`)
			first := f.State(t.Context())
			equal(t, first.Servers[0].Instructions, "Ask first.")

			person := &notebook{answer: `{"name":"Ada"}`, pause: 3200 * time.Millisecond} // longer than a call may take
			heard := provider.WithListener(t.Context(), person)
			equal(t, call(heard, f, "work", "{}"), `"done"`)
			equal(t, person, "1/2 half;")
			equal(t, call(heard, f, "ask", "{}"), `"asked accept Ada\n"`)
			contains(t, person, `"message":"Who?"`)
			equal(t, call(t.Context(), f, "ask", "{}"), `"asked cancel <nil>\n"`)

			equal(t, f.State(t.Context()) == first && changes.Load() == 0, "true")
			call(t.Context(), f, "grow", "{}")
			wait.Until(t, "the change is told", func() bool { return changes.Load() == 1 })
			equal(t, call(t.Context(), f, "grown", "{}"), `"here"`)
		})
	}
}

func TestServerSlowerThanDiscovery(t *testing.T) {
	t.Parallel()
	equal(t, call(t.Context(), start(t, Options{}, behind("sleep 3.5", sdkChild("new"))), "grow", "{}"), `"done"`)
}

func TestQuestionNeverReachesAnotherPerson(t *testing.T) {
	t.Parallel()
	f := start(t, Options{}, sdkChild("old"))
	first, second := &notebook{answer: `{"name":"Ada"}`, pause: time.Second}, &notebook{answer: `{"name":"Bo"}`}
	var calls sync.WaitGroup
	calls.Go(func() { contains(t, call(provider.WithListener(t.Context(), first), f, "ask", "{}"), "Ada") })
	wait.Until(t, "the first is asked", func() bool { return first.String() != "" })
	contains(t, call(provider.WithListener(t.Context(), second), f, "ask", "{}"), "cancel")
	contains(t, call(provider.WithListener(t.Context(), first), f, "ask", "{}"), "Ada")
	calls.Wait()
}
