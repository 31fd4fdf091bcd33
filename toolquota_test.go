package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/lang"
)

// Tests that wait run in a synctest bubble. Its clock is exact, and it fails if a goroutine is left.

type arguments = map[string]any

func tool(name string, fn func(ctx context.Context, in arguments) (any, error)) ptc.Tool {
	return ptc.NewTool(name, ptc.Read, fn)
}

func newEnv(t testing.TB, limits ptc.Limits, tools ...ptc.Tool) *ptc.Env {
	env, err := ptc.New(ptc.Config{Limits: limits, Tools: tools})
	if err != nil {
		t.Fatal(err)
	}
	return env
}

// verdict returns the printed value, or else the reason for the error.
func verdict(r ptc.Result, err error) string {
	if err != nil {
		return string(lang.ErrorOf(err).Reason)
	}
	return r.Value.String()
}

// routes are the ways to make the call X, each forty times or more, and to try to outlive its failure.
var routes = []string{
	`(dotimes [_ 40] X)`,
	`(dotimes [_ 40] (try X (catch Throwable e (println "caught"))))`,
	`(try (dotimes [_ 40] X) (finally (println "cleaned") X))`,
	`(pmap (fn [_] X) (range 40))`,
	`(pmap (fn [_] (try X (catch Throwable e (println "caught")))) (range 40))`,
	`(try (pmap (fn [_] (pcalls (fn [] X) (fn [] (mapv (fn [_] X) [1 2])))) (range 40)) (catch Throwable e (println "caught")))`,
}

func TestToolQuotasHold(t *testing.T) {
	for _, c := range []struct {
		limits ptc.Limits
		call   string
		want   int64
	}{
		{ptc.Limits{ToolCalls: 13}, `(tool/a)`, 13},
		{ptc.Limits{ToolCalls: 13, ToolCallsPerName: 10}, `(do (tool/a) (tool/b))`, 13},
		{ptc.Limits{ToolCallsPerName: 11}, `((partial apply tool/a) [])`, 11},
	} {
		for _, route := range routes {
			synctest.Test(t, func(t *testing.T) {
				var calls atomic.Int64
				count := func(context.Context, arguments) (any, error) { return calls.Add(1), nil }
				session, source := newEnv(t, c.limits, tool("a", count), tool("b", count)).NewSession(), strings.ReplaceAll(route, "X", c.call)
				for range 2 { // each turn has a quota of its own
					calls.Store(0)
					r, err := session.Eval(t.Context(), source, nil)
					synctest.Wait()
					// A call that has been let through is dropped if the run ends before it starts.
					if verdict(r, err) != "tool_call_limit_exceeded" || int64(r.Usage.ToolCalls) != c.want || calls.Load() > c.want || r.Prints != nil {
						t.Errorf("%s under %+v: %+v, %v, after %d calls", source, c.limits, r, err, calls.Load())
					}
				}
			})
		}
	}
}

func TestSlowToolsDoNotDelayTheDeadline(t *testing.T) {
	tools := map[string]func(context.Context, arguments) (any, error){
		"gives up":    func(ctx context.Context, _ arguments) (any, error) { <-ctx.Done(); return nil, ctx.Err() },
		"just in":     func(ctx context.Context, _ arguments) (any, error) { <-ctx.Done(); return 1, nil },
		"late":        func(context.Context, arguments) (any, error) { time.Sleep(time.Hour); return 1, nil },
		"panics late": func(context.Context, arguments) (any, error) { time.Sleep(time.Hour); panic("late") },
	}
	ends := map[lang.Reason]func(context.Context) (context.Context, time.Duration, error){
		lang.Timeout: func(ctx context.Context) (context.Context, time.Duration, error) {
			return ctx, time.Second, context.DeadlineExceeded
		},
		lang.Canceled: func(ctx context.Context) (context.Context, time.Duration, error) {
			ctx, cancel := context.WithCancel(ctx)
			time.AfterFunc(time.Millisecond, cancel)
			return ctx, time.Millisecond, context.Canceled
		},
	}
	for name, fn := range tools {
		for reason, end := range ends {
			for _, route := range routes {
				synctest.Test(t, func(t *testing.T) {
					session, start := newEnv(t, ptc.Limits{}, tool("slow", fn)).NewSession(), time.Now()
					ctx, due, cause := end(t.Context())
					r, err := session.Eval(ctx, "(def x 1) "+strings.ReplaceAll(route, "X", "(tool/slow)"), nil)
					if took := time.Since(start); verdict(r, err) != string(reason) || !errors.Is(err, cause) || took != due || r.Prints != nil {
						t.Errorf("%s, %s: %+v, %v, after %v; want %s", name, route, r, err, took, reason)
					}
					time.Sleep(2 * time.Hour) // for the late answers
					if got := verdict(session.Eval(t.Context(), "(+ 1 2)", nil)); got != "3" || session.Names() != nil {
						t.Errorf("%s, %s: the session then gives %s, and has %v", name, route, got, session.Names())
					}
				})
			}
		}
	}
}

func TestCancelingStopsComputation(t *testing.T) {
	for _, source := range []string{
		`(loop [] (recur))`,
		`(try (loop [] (recur)) (catch Throwable e :caught) (finally (println "cleaned")))`,
		`(pmap (fn [_] (loop [] (recur))) (range 8))`,
		`(let [tree #(reduce (fn [v _] [v v]) [] (range 60))] (= (tree) (tree)))`,
		`(re-find #"(a*)*\1b" (str/join (repeat 100 "a")))`,
	} {
		ctx, cancel := context.WithCancel(t.Context())
		start := tool("start", func(context.Context, arguments) (any, error) {
			return time.AfterFunc(time.Millisecond, cancel) != nil, nil
		})
		r, err := newEnv(t, ptc.Limits{Timeout: time.Hour}, start).NewSession().Eval(ctx, "(tool/start) "+source, nil)
		if verdict(r, err) != "canceled" || r.Status != ptc.Errored || r.Prints != nil {
			t.Errorf("%s: %+v, %v", source, r, err)
		}
		if got := verdict(newEnv(t, ptc.Limits{}).NewSession().Eval(ctx, "1", arguments{"n": 1})); got != "canceled" {
			t.Errorf("a context that has ended gives %s", got)
		}
	}
}

func TestEightToolCallsOverlap(t *testing.T) {
	for source, rounds := range map[string]time.Duration{
		`(pmap #(tool/wait :n %) (range 8))`:                                       1,
		`(pmap #(tool/wait :n %) (range 9))`:                                       2,
		`(pmap #(tool/wait :n (tool/wait :n %)) (range 64))`:                       16,
		`(apply pcalls (map (fn [n] #(tool/wait :n n)) (range 8)))`:                1,
		`(flatten (pmap (fn [ns] (pmap #(tool/wait :n %) ns)) [[0 1 2] [3 4 5]]))`: 1,
	} {
		synctest.Test(t, func(t *testing.T) {
			wait := tool("wait", func(_ context.Context, in arguments) (any, error) { time.Sleep(time.Millisecond); return in["n"], nil })
			start := time.Now()
			got := verdict(newEnv(t, ptc.Limits{}, wait).NewSession().Eval(t.Context(), "(let [ns "+source+"] (= ns (range (count ns))))", nil))
			if took := time.Since(start); got != "true" || took != rounds*time.Millisecond {
				t.Errorf("%s gave %s after %v, want %d rounds", source, got, took, rounds)
			}
		})
	}
}

type faultyError struct{ text *string }

func (e faultyError) Error() string { return *e.text }

type faultyJSON struct{}

func (faultyJSON) MarshalJSON() ([]byte, error) { panic("in MarshalJSON") }

func cyclicData() any {
	m := arguments{}
	m["self"] = []any{m}
	return m
}

// endlessData has 2^60 paths.
func endlessData() (tree any) {
	for range 60 {
		tree = []any{tree, tree}
	}
	return tree
}

func deepData() (chain any) {
	for range 100_000 {
		chain = []any{chain}
	}
	return chain
}

func TestFaultyToolsAreErrorsOfTheProgram(t *testing.T) {
	const tooLarge = "larger than 10000 bytes"
	answer := func(x any) func() (any, error) { return func() (any, error) { return x, nil } }
	for _, c := range []struct {
		fn   func() (any, error)
		want string
	}{
		{func() (any, error) { panic(strings.Repeat("long ", 1<<16)) }, "panic: long"},
		{func() (any, error) { runtime.Goexit(); return nil, nil }, "exited"},
		{func() (any, error) { return nil, faultyError{} }, "nil pointer"},
		{func() (any, error) { return nil, errors.New(strings.Repeat("long ", 1<<16)) }, "long"},
		{func() (any, error) { return nil, context.Canceled }, "context canceled"}, // of the tool's own making
		{answer(faultyJSON{}), "in MarshalJSON"},
		{answer(make(chan int)), "cannot be converted"},
		{answer(json.RawMessage(`{"a":`)), "not JSON"},
		{answer(cyclicData()), "contains itself"},
		{answer(deepData()), ""},
		{answer(endlessData()), tooLarge},
		{answer(make([]struct{}, 1<<40)), tooLarge},
		{answer(strings.Repeat("x", 9999)), tooLarge},
		{answer(json.RawMessage(strings.Repeat(" ", 10000) + "1")), tooLarge},
	} {
		faulty := tool("faulty", func(context.Context, arguments) (any, error) { return c.fn() })
		session := newEnv(t, ptc.Limits{Timeout: time.Minute, ToolBytes: 10_000}, faulty).NewSession()
		_, err := session.Eval(t.Context(), `(tool/faulty)`, nil)
		if e := lang.ErrorOf(err); e == nil || e.Reason != lang.ToolError || !strings.Contains(e.Message, c.want) || len(e.Message) > 2000 {
			t.Errorf("got %.3000v, want a short tool_error with %q", err, c.want)
		}
		if got := verdict(session.Eval(t.Context(), `(pmap #(try (tool/faulty) (catch Exception e %)) [1 2])`, nil)); got != "[1 2]" {
			t.Errorf("catching %q gave %s", c.want, got)
		}
	}
}

func TestAnswersUpToTheLimitPass(t *testing.T) {
	rows, table := make([]map[int]int, 12_000), map[int]int{}
	for i := range rows {
		rows[i], table[i] = map[int]int{i % 10: 0}, 0
	}
	for _, answer := range []any{strings.Repeat("x", 100_000), make([]int, 50_000), make([][1][1][0]int, 20_000), rows, table} {
		text, _ := json.Marshal(answer)
		dense := tool("dense", func(context.Context, arguments) (any, error) { return answer, nil })
		env := newEnv(t, ptc.Limits{Timeout: time.Minute, ToolBytes: int64(len(text))}, dense)
		if _, err := env.NewSession().Eval(t.Context(), `(count (tool/dense))`, nil); err != nil {
			t.Errorf("a %T: %v", answer, err)
		}
	}
}

func TestUnboundedArgumentsReachNoTool(t *testing.T) {
	never := tool("never", func(context.Context, arguments) (any, error) { t.Error("it was called"); return nil, nil })
	session := newEnv(t, ptc.Limits{Timeout: time.Minute}, never).NewSession()
	for source, want := range map[string]string{
		`(reduce (fn [v _] [v v]) [] (range 60))`:      "invalid_tool_args",
		`(repeat 10000 (str/join (repeat 10000 "a")))`: "invalid_tool_args",
		`(reduce (fn [v _] [v]) [] (range 20000))`:     "depth_exceeded",
	} {
		if r, err := session.Eval(t.Context(), "(tool/never :x "+source+")", nil); verdict(r, err) != want || r.Usage.ToolCalls != 0 {
			t.Errorf("%s: %+v, %v; want %s", source, r, err, want)
		}
	}
}

func TestToolsTimingChangesNothing(t *testing.T) {
	const source = `
		(try (pmap (fn [n] (println n) (pmap #(count (range (* 500 (/ 1 (tool/jitter :n %))))) [n (- 30 n)])) (range 1 40))
		     (catch Exception e (println (ex-message e))))
		(pmap #(str/join (repeat (tool/jitter :n %) "x")) (range 0 900000 9000))`
	outcomes := map[string]bool{}
	for range 20 {
		synctest.Test(t, func(t *testing.T) {
			jitter := tool("jitter", func(ctx context.Context, in arguments) (any, error) {
				select {
				case <-time.After(rand.N(time.Millisecond)):
				case <-ctx.Done():
				}
				return in["n"], nil
			})
			r, err := newEnv(t, ptc.Limits{HeapBytes: 1 << 20}, jitter).NewSession().Eval(t.Context(), source, nil)
			outcomes[fmt.Sprint(r, err)] = true
			if verdict(r, err) != "memory_exceeded" || len(r.Prints) < 30 {
				t.Fatalf("%+v, %v", r, err)
			}
		})
	}
	if len(outcomes) != 1 {
		t.Errorf("the outcomes differ: %v", outcomes)
	}
}

// A worker keeps the Go stack that it once needed. Each of these fits the quota alone.
func TestWaitingWorkersPayForTheirStacks(t *testing.T) {
	const prelude = `
		(defn down [n] (when (pos? n) (mapv down [(dec n)]) nil))
		(def chain (reduce (fn [v _] [v]) 1 (range 9000)))`
	env := newEnv(t, ptc.Limits{Timeout: time.Minute}, tool("wait", func(context.Context, arguments) (any, error) { return nil, nil }))
	for _, deep := range []string{`(down 4000)`, `(flatten chain)`} {
		for workers, want := range map[int]string{1: "[nil]", 8: "memory_exceeded"} {
			source := fmt.Sprintf("%s (pmap (fn [_] %s (tool/wait)) (range %d))", prelude, deep, workers)
			if got := verdict(env.NewSession().Eval(t.Context(), source, nil)); got != want {
				t.Errorf("%s in %d workers gave %s, want %s", deep, workers, got, want)
			}
		}
	}
}
