package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

func TestThePromptDescribesTheEnv(t *testing.T) {
	type query struct {
		Customer string `json:"customer" jsonschema:"such as C-1"`
		Limit    int    `json:"limit,omitempty"`
	}
	type node struct{ Kids []node }
	env, err := ptc.New(ptc.Config{
		Input: reflect.TypeFor[buyer](),
		Funcs: []ptc.Func{ptc.NewFunc("tax", func(int, ...float64) int { return 0 }).WithDoc("The tax on so many cents.")},
		Tools: []ptc.Tool{
			ptc.NewTool("orders", ptc.Read, func(context.Context, query) ([]purchase, error) { return nil, nil }).WithDoc("Lists orders."),
			ptc.NewTool("tree", ptc.Write, func(context.Context, struct{}) (node, error) { return node{}, nil }),
			ptc.NewJSONTool("find", ptc.Read, json.RawMessage(`{"type":"object","properties":{"q":{"type":"string"}},"required":["q"]}`), echoJSON),
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	prompt := env.Prompt()
	for _, want := range []string{
		"PTC-Lisp is Clojure", "gives a value of the type shown",
		`(tool/orders {"customer" customer})  ; read`, "{customer: string (such as C-1), limit?: integer}", "Lists orders.",
		"placed_at: any (an Instant)", "tier?: string or nil", `(tool/tree {})  ; write`, `(tool/find {"q" q})`,
		"(tax a & b)\n  (a: integer, b: number) -> integer\n  The tax on so many cents.", "data/name\n  string",
	} {
		if !strings.Contains(prompt, want) {
			t.Errorf("%q is not in:\n%s", want, prompt)
		}
	}
}

func echoJSON(_ context.Context, args json.RawMessage) (json.RawMessage, error) { return args, nil }

func TestAJSONToolKeepsToItsSchemas(t *testing.T) {
	input := json.RawMessage(`{"type":"object","properties":{"max_hits":{"type":"integer"},"x-key":{"type":"string"}},"required":["max_hits"]}`)
	output := json.RawMessage(`{"type":"object","properties":{"max_hits":{"type":"integer","maximum":5},"x-key":{"type":"string"}}}`)
	converse(t, newEnv(t, ptc.Limits{}, ptc.NewJSONTool("find", ptc.Read, input, echoJSON).WithSchemas(nil, output)),
		`(tool/find {:max-hits 3 :x-key "k"})`, `{"max_hits" 3 "x-key" "k"}`,
		`(tool/find {})`, "invalid_tool_args",
		`(tool/find {:max-hits "3"})`, "invalid_tool_args",
		`(tool/find {:max-hits 9})`, "tool_error",
	)
	if _, err := ptc.New(ptc.Config{Tools: []ptc.Tool{ptc.NewJSONTool("find", ptc.Read, json.RawMessage(`{`), echoJSON)}}); err == nil {
		t.Error("a schema that is no JSON was taken")
	}
}

func TestTenantsShareAProgram(t *testing.T) {
	env := newEnv(t, ptc.Limits{Steps: 1000, ToolCalls: 2}, tool("ping", func(context.Context, arguments) (any, error) { return 1, nil }))
	program := compile(t, env, `(dotimes [_ data/n] (tool/ping {})) (reduce + (range 2000))`)
	for limits, want := range map[ptc.Limits]string{
		{}:                         "tool_call_limit_exceeded",
		{ToolCalls: 3}:             "step_limit_exceeded",
		{ToolCalls: 3, Steps: 1e6}: "1999000",
	} {
		own, err := program.WithLimits(limits)
		if err != nil {
			t.Fatal(err)
		}
		if got := verdict(own.Run(t.Context(), arguments{"n": 3})); got != want {
			t.Errorf("under %+v it gives %s, want %s", limits, got, want)
		}
	}
	if _, err := program.WithLimits(ptc.Limits{Steps: -1}); err == nil {
		t.Error("a negative limit was taken")
	}
}

func TestHooksSeeARunAsItHappens(t *testing.T) {
	type user struct{}
	var seen []string
	errDenied := errors.New("denied")
	env, err := ptc.New(ptc.Config{
		Tools: []ptc.Tool{
			ptc.NewTool("load", ptc.Read, func(context.Context, arguments) (Decimal, error) { return Decimal{"1.50"}, nil }),
			ptc.NewTool("send", ptc.Write, func(context.Context, arguments) (bool, error) { panic("it was sent") }),
		},
		Hooks: ptc.Hooks{
			ToolCall: func(ctx context.Context, call ptc.ToolCall, next func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
				seen = append(seen, fmt.Sprint(ctx.Value(user{}), " ", call.Name, string(call.Arguments)))
				switch {
				case call.Effect == ptc.Write:
					return nil, errDenied
				case len(call.Arguments) > 2:
					return json.RawMessage(`"cached"`), nil
				}
				return next(ctx)
			},
			Print: func(ctx context.Context, text string) { seen = append(seen, fmt.Sprint(ctx.Value(user{}), " ", text)) },
			Now:   func(context.Context) time.Time { return time.Unix(86400, 0) },
			Seed:  func(context.Context) uint64 { return 7 },
		},
	})
	if err != nil {
		t.Fatal(err)
	}
	ctx := context.WithValue(t.Context(), user{}, "ada")
	_, err = compile(t, env, `(println (tool/load {}) (tool/load {:id 1})) (with-out-str (print 0)) (print (str (LocalDate/now))) (tool/send {})`).Run(ctx, nil)
	want := "ada load{}|ada load{\"id\":1}|ada 1.50M cached\n|ada 1970-01-02|ada send{}"
	if got := strings.Join(seen, "|"); got != want || !errors.Is(err, errDenied) {
		t.Errorf("the hooks saw %q, and the run gave %v", got, err)
	}
	draw := compile(t, env, `(rand-int 1000000000)`)
	if first, second := verdict(draw.Run(ctx, nil)), verdict(draw.Run(ctx, nil)); first != second {
		t.Errorf("one seed gave %s and %s", first, second)
	}
}
