package ptc_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/lang"
)

// A till is the world of these tests: it logs each call that reaches a tool.
type till struct {
	mu     sync.Mutex
	calls  []string
	prints []string
	asks   func(call ptc.ToolCall) bool
}

type number struct {
	N int `json:"n"`
}

type receipt struct {
	N      int            `json:"n"`
	Price  float64        `json:"price"`
	At     time.Time      `json:"at"`
	ByYear map[int]string `json:"by_year"`
}

func (w *till) log(name string, n int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = append(w.calls, fmt.Sprint(name, n))
}

func (w *till) sortedCalls() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(slices.Values(w.calls))
}

func (w *till) config() ptc.Config {
	tool := func(name string, effect ptc.Effect) ptc.Tool {
		return ptc.NewTool(name, effect, func(_ context.Context, in number) (receipt, error) {
			w.log(name, in.N)
			switch in.N {
			case 13:
				return receipt{}, errors.New("unlucky")
			case 14:
				panic("worse")
			}
			return receipt{N: in.N * 2, Price: 2, At: time.Unix(int64(in.N), 0), ByYear: map[int]string{2026: name}}, nil
		})
	}
	raw := ptc.NewJSONTool("raw", ptc.Read, nil, func(context.Context, json.RawMessage) (json.RawMessage, error) {
		w.log("raw", 0)
		return []byte("{\n \"z\": 1.0, \"a\": [12345678901234567890123, \"\\u00e9\"]}"), nil
	})
	return ptc.Config{
		Resumable: true, Limits: ptc.Limits{Timeout: time.Minute},
		Tools: []ptc.Tool{tool("look", ptc.Read), tool("pay", ptc.Write), raw},
		Hooks: ptc.Hooks{
			Print: func(_ context.Context, text string) { w.prints = append(w.prints, text) },
			ToolCall: func(ctx context.Context, call ptc.ToolCall, next func(context.Context) (json.RawMessage, error)) (json.RawMessage, error) {
				if w.asks != nil && w.asks(call) {
					return nil, ptc.ErrSuspend
				}
				return next(ctx)
			},
		},
	}
}

func isWrite(call ptc.ToolCall) bool { return call.Effect == ptc.Write }

func envOf(t testing.TB, c ptc.Config) *ptc.Env {
	t.Helper()
	env, err := ptc.New(c)
	if err != nil {
		t.Fatal(err)
	}
	return env
}

func start(t testing.TB, c ptc.Config, source string, data any) (ptc.Result, error) {
	t.Helper()
	program, err := envOf(t, c).Compile(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return program.Run(t.Context(), data)
}

// stored returns the pause in err, as another process would get it.
func stored(t testing.TB, err error) *ptc.Pause {
	t.Helper()
	if ptc.PauseOf(err) == nil || !errors.Is(err, ptc.ErrSuspend) {
		t.Fatalf("the run did not pause: %v", err)
	}
	data, _ := ptc.PauseOf(err).MarshalBinary()
	p := new(ptc.Pause)
	if err := p.UnmarshalBinary(data); err != nil {
		t.Fatal(err)
	}
	return p
}

func approveAll(p *ptc.Pause) (decisions []ptc.Decision) {
	for _, call := range p.Pending() {
		decisions = append(decisions, call.Approve())
	}
	return decisions
}

func reasonIn(err error) lang.Reason {
	if e, ok := errors.AsType[*ptc.Error](err); ok {
		return e.Reason
	}
	return ""
}

// aProgram returns an expression that uses tools in many ways. Each call has a number of its own, but for the two that fail.
func aProgram(r *rand.Rand, depth int, serial *int) string {
	*serial += 100
	n, inner := *serial, func() string { return aProgram(r, depth-1, serial) }
	tool := []string{"look", "pay"}[r.IntN(2)]
	if depth == 0 {
		return []string{
			fmt.Sprintf(`(tool/%s {:n %d})`, tool, n), `(tool/raw {})`, `(swap! seen conj (count @seen))`, `(:id data/user)`,
			fmt.Sprintf(`(try (tool/%s {:n %d}) (catch Exception e (ex-message e)))`, tool, 13+r.IntN(2)),
			fmt.Sprintf(`(do (println "at" %d) (Thread/sleep 0))`, n),
		}[r.IntN(6)]
	}
	switch r.IntN(7) {
	case 0:
		return fmt.Sprintf(`(pmap (fn [i] [(println i) (tool/%s {:n (+ i %d)}) %s]) (range %d))`, tool, n, inner(), 1+r.IntN(10))
	case 1:
		return fmt.Sprintf(`(pcalls (fn [] %s) (fn [] %s) (fn [] %s))`, inner(), inner(), inner())
	case 2:
		return fmt.Sprintf(`(try %s (catch Throwable e :caught) (finally (println "finally" %d)))`, inner(), n)
	case 3:
		return fmt.Sprintf(`(take 2 (iterate (fn [_] %s) nil))`, inner())
	case 4:
		return fmt.Sprintf(`(with-out-str (print %s))`, inner())
	}
	return fmt.Sprintf(`[%s %s]`, inner(), inner())
}

func TestPausingAtAnyCallGivesTheUninterruptedResult(t *testing.T) {
	data := map[string]any{"user": map[string]any{"id": 7, "since": time.Unix(5, 0)}}
	pauses := 0
	for seed := range uint64(150) {
		r := rand.New(rand.NewPCG(seed, 21))
		source := "(def seen (atom [])) (pr-str " + aProgram(r, 3, new(int)) + ` @seen (tool/look {:n 1}) data/user)`
		plain := new(till)
		c := plain.config()
		c.Resumable, c.Limits.ToolCalls = false, 5000
		want, wantErr := start(t, c, source, data)

		w, share := new(till), 1+r.IntN(8)
		w.asks = func(call ptc.ToolCall) bool {
			return (len(call.Arguments)+int(call.Arguments[len(call.Arguments)-2]))%share == 0
		}
		c = w.config()
		c.Limits.ToolCalls = 5000
		got, err := start(t, c, source, data)
		for ; got.Status == ptc.Suspended; pauses++ {
			p := stored(t, err)
			decisions := approveAll(p)
			got, err = envOf(t, c).Resume(t.Context(), p, decisions[r.IntN(len(decisions)):]...)
		}
		switch {
		case err != nil || wantErr != nil:
			t.Fatalf("%s\n%v, and without pauses %v", source, err, wantErr)
		case got.Value.String() != want.Value.String() || !slices.Equal(got.Prints, want.Prints) || got.Usage.ToolCalls != want.Usage.ToolCalls:
			t.Fatalf("%s\n got %+v\nwant %+v", source, got, want)
		case !slices.Equal(w.sortedCalls(), plain.sortedCalls()):
			t.Fatalf("%s\ncalled %v\n  want %v", source, w.sortedCalls(), plain.sortedCalls())
		case !slices.Equal(w.prints, plain.prints):
			t.Fatalf("%s\nthe hook saw %q\nwant %q", source, w.prints, plain.prints)
		}
	}
	if pauses < 200 {
		t.Errorf("only %d pauses were tried", pauses)
	}
}

func TestDecisions(t *testing.T) {
	w := &till{asks: isWrite}
	r, err := start(t, w.config(), `(pmap #(try (:n (tool/pay {:n %})) (catch Exception e (ex-message e)) (finally (println "done" %))) [1 2 3])`, nil)
	p := stored(t, err)
	calls := p.Pending()
	if want := (ptc.PendingCall{ID: 2, Name: "pay", Arguments: []byte(`{"n":2}`)}); r.Status != ptc.Suspended || len(calls) != 3 || !reflect.DeepEqual(calls[1], want) {
		t.Fatalf("%v: %+v", r.Status, calls)
	}
	if len(w.calls)+len(w.prints) > 0 {
		t.Fatalf("before any decision: called %v, printed %v", w.calls, w.prints)
	}
	env := envOf(t, w.config())
	forged := calls[0]
	forged.Arguments = []byte(`{"n":100}`)
	for _, wrong := range [][]ptc.Decision{{forged.Approve()}, {calls[0].Approve(), calls[0].Approve()}, {{}}} {
		if _, err := env.Resume(t.Context(), p, wrong...); reasonIn(err) != lang.JournalMismatch {
			t.Errorf("a wrong decision gave %v", err)
		}
	}
	r, err = env.Resume(t.Context(), p, calls[0].Approve(), calls[1].Deny("too much"), calls[2].Answer(number{99}))
	if want := `[2 "the call of tool/pay was denied: too much" 99]`; err != nil || r.Value.String() != want || !slices.Equal(w.calls, []string{"pay1"}) {
		t.Fatalf("got %v, %v, having called %v", r.Value, err, w.calls)
	}
	if _, err := env.Resume(t.Context(), p, approveAll(p)...); reasonIn(err) != lang.JournalUnavailable || len(w.calls) != 1 {
		t.Errorf("a second resume gave %v, having called %v", err, w.calls)
	}
}

func TestAToolMayAskForItself(t *testing.T) {
	sent := 0
	c := ptc.Config{Resumable: true, Tools: []ptc.Tool{ptc.NewTool("send", ptc.Write, func(ctx context.Context, _ struct{}) (int, error) {
		if !ptc.Approved(ctx) {
			return 0, fmt.Errorf("ask first: %w", ptc.ErrSuspend)
		}
		sent++
		return sent, nil
	})}}
	const source = `[(tool/send {}) (tool/send {})]`
	r, err := start(t, c, source, nil)
	for want := range 2 {
		if p := stored(t, err); sent == want {
			r, err = envOf(t, c).Resume(t.Context(), p, approveAll(p)...)
		}
	}
	if err != nil || r.Value.String() != "[1 2]" {
		t.Errorf("got %v, %v", r.Value, err)
	}
	c.Resumable = false
	if _, err := start(t, c, `(try `+source+` (catch Throwable e :caught))`, nil); reasonIn(err) != lang.JournalUnavailable {
		t.Errorf("with no journal: %v", err)
	}
}

func TestTimeAndChanceAreThoseOfTheFirstAttempt(t *testing.T) {
	w := &till{asks: isWrite}
	_, err := start(t, w.config(), `(let [n (+ (rand-int 1000000) (mod (System/nanoTime) 1000000) 20)] (tool/pay {:n n}) n)`, nil)
	p := stored(t, err)
	r, err := envOf(t, w.config()).Resume(t.Context(), p, approveAll(p)...)
	if want := string(p.Pending()[0].Arguments); err != nil || `{"n":`+r.Value.String()+`}` != want {
		t.Errorf("got %v, %v; it had asked for %s", r.Value, err, want)
	}
}

func TestAnyTimeOutlastsAPause(t *testing.T) {
	for _, now := range []time.Time{{}, time.Date(2300, 1, 2, 3, 4, 5, 123456789, time.UTC)} {
		w := &till{asks: isWrite}
		c := w.config()
		c.Hooks.Now = func(context.Context) time.Time { return now }
		_, err := start(t, c, `(let [then (Instant/now)] (tool/pay {:n 1}) (str then))`, nil)
		p := stored(t, err)
		if r, err := envOf(t, w.config()).Resume(t.Context(), p, approveAll(p)...); err != nil || r.Value.String() != `"`+now.Format(time.RFC3339Nano)+`"` {
			t.Errorf("got %v, %v; want %v", r.Value, err, now)
		}
	}
}

func TestQuotasCarryAcrossAPause(t *testing.T) {
	w := &till{asks: isWrite}
	c := w.config()
	c.Limits.ToolCalls = 3
	_, err := start(t, c, `(tool/look {:n 1}) (tool/look {:n 2}) (tool/pay {:n 3}) (tool/look {:n 4})`, nil)
	p := stored(t, err)
	if _, err := envOf(t, c).Resume(t.Context(), p, approveAll(p)...); reasonIn(err) != lang.ToolCallLimitExceeded {
		t.Errorf("calls: %v", err)
	}

	_, err = start(t, w.config(), `(Thread/sleep 300) (tool/pay {:n 3})`, nil)
	p = stored(t, err)
	c.Limits = ptc.Limits{Timeout: 250 * time.Millisecond}
	if _, err := envOf(t, c).Resume(t.Context(), p, approveAll(p)...); err == nil || len(w.calls) > 3 {
		t.Errorf("time: %v, having called %v", err, w.calls)
	}
}

func TestAChangeStopsAResumeBeforeAnyCall(t *testing.T) {
	w := &till{asks: isWrite}
	with := func(rate int, component string) ptc.Config {
		c := w.config()
		c.Funcs = []ptc.Func{ptc.NewFunc("rate", func() int { return rate })}
		var err error
		if c.Components, err = components.Build(t.Context(), components.Component{ID: "shop", Source: "(ns shop) (defn fee [] " + component + ")"}); err != nil {
			t.Fatal(err)
		}
		return c
	}
	_, err := start(t, with(1, "5"), `(pcalls #(tool/pay {:n (shop/fee)}) #(when (pos? (rate)) (tool/look {:n (rate)})))`, nil)
	p := stored(t, err)
	for want, c := range map[string]ptc.Config{
		"the component shop has changed":                with(1, "6"),
		`call 2 of the program has other arguments for`: with(2, "5"),
		`they were {"n":1}, and are {"n":2}`:            with(2, "5"),
		"call 2 of the program is of tool/look in the":  with(0, "5"),
	} {
		c.Limits.Timeout = 200 * time.Millisecond
		_, err := envOf(t, c).Resume(t.Context(), p, approveAll(p)...)
		if reasonIn(err) != lang.JournalMismatch || !strings.Contains(err.Error(), want) || len(w.calls) != 1 {
			t.Errorf("got %v, having called %v; want %q", err, w.calls, want)
		}
	}
	if _, err := envOf(t, with(1, "5")).Resume(t.Context(), p, approveAll(p)...); err != nil {
		t.Errorf("once all is as it was: %v", err)
	}
}

func TestASuspendedTurnChangesNothing(t *testing.T) {
	w := &till{asks: isWrite}
	env := envOf(t, w.config())
	s := env.NewSession()
	if _, err := s.Eval(t.Context(), `(def total (atom 0))`, nil); err != nil {
		t.Fatal(err)
	}
	_, err := s.Eval(t.Context(), `(swap! total inc) (def paid (tool/pay {:n data/n})) (swap! total + (:n paid))`, number{5})
	p := stored(t, err)
	if _, err := env.Resume(t.Context(), p, approveAll(p)...); reasonIn(err) != lang.JournalMismatch || slices.Contains(s.Names(), "paid") {
		t.Errorf("the Env resumed a turn: %v; names %v", err, s.Names())
	}
	if r, err := s.Resume(t.Context(), p, approveAll(p)...); err != nil || r.Value.String() != "11" || !slices.Contains(s.Names(), "paid") {
		t.Errorf("got %v, %v", r.Value, err)
	}
}

func TestADamagedPauseIsRefused(t *testing.T) {
	w := &till{asks: isWrite}
	_, err := start(t, w.config(), `(tool/look {:n 1}) (tool/pay {:n 2})`, nil)
	whole, _ := ptc.PauseOf(err).MarshalBinary()
	for i := range whole {
		flipped := slices.Clone(whole)
		flipped[i] ^= 1
		if new(ptc.Pause).UnmarshalBinary(flipped) == nil || new(ptc.Pause).UnmarshalBinary(whole[:i]) == nil {
			t.Fatalf("damage at byte %d of %s was not noticed", i, whole)
		}
	}
}

// The ratio of "resume" to "compute" is in docs/performance.md.
func BenchmarkResume(b *testing.B) {
	const source = `(let [total (reduce + (map #(:n (tool/look {:n %})) (range 1000)))] (tool/pay {:n total}))`
	double := func(_ context.Context, in number) (number, error) { return number{2 * in.N}, nil }
	pay := func(ctx context.Context, in number) (number, error) {
		if !ptc.Approved(ctx) {
			return in, ptc.ErrSuspend
		}
		return in, nil
	}
	config := func(pay func(context.Context, number) (number, error), resumable bool) ptc.Config {
		tools := []ptc.Tool{ptc.NewTool("look", ptc.Read, double), ptc.NewTool("pay", ptc.Write, pay)}
		return ptc.Config{Tools: tools, Resumable: resumable, Limits: ptc.Limits{ToolCalls: 2000}}
	}
	for name, resumable := range map[string]bool{"compute": false, "journal": true} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := start(b, config(double, resumable), source, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("resume", func(b *testing.B) {
		_, paused := start(b, config(pay, true), source, nil)
		for b.Loop() {
			p := stored(b, paused)
			if _, err := envOf(b, config(pay, true)).Resume(b.Context(), p, approveAll(p)...); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestATurnGoesOnInARestoredSession(t *testing.T) {
	w := &till{asks: isWrite}
	s := envOf(t, w.config()).NewSession()
	if _, err := s.Eval(t.Context(), `(def paid (atom [])) (defn pay [n] (swap! paid conj (:n (tool/pay {:n n})))) (iterate inc 1) 20`, nil); err != nil {
		t.Fatal(err)
	}
	_, err := s.Eval(t.Context(), `(run! pay (take 2 (iterate inc *1))) @paid`, nil)
	var r ptc.Result
	for ptc.PauseOf(err) != nil {
		p := stored(t, err)
		saved, saveErr := s.Save(t.Context())
		if saveErr == nil {
			s, saveErr = envOf(t, w.config()).RestoreSession(t.Context(), saved)
		}
		if saveErr != nil {
			t.Fatal(saveErr)
		}
		r, err = s.Resume(t.Context(), p, approveAll(p)...)
	}
	if err != nil || r.Value.String() != "[40 42]" || !slices.Equal(w.calls, []string{"pay20", "pay21"}) {
		t.Errorf("got %v, %v, having called %v", r.Value, err, w.calls)
	}
}

func TestATurnNeverGoesOnWithAnothersValue(t *testing.T) {
	w := &till{asks: isWrite}
	env := envOf(t, w.config())
	s := sessionAfter(t, env, `[1 2 3]`)
	_, err := s.Eval(t.Context(), `(tool/pay {:n 1}) (count *1)`, nil)
	p, atPause := stored(t, err), reopened(t, env, s)
	if _, err := s.Eval(t.Context(), `"another"`, nil); err != nil {
		t.Fatal(err)
	}
	for _, later := range []*ptc.Session{s, reopened(t, env, s)} {
		_, err = later.Resume(t.Context(), p, approveAll(p)...)
		wantRefusal(t, err, lang.JournalMismatch, "reads *1")
	}
	if r, err := atPause.Resume(t.Context(), p, approveAll(p)...); err != nil || r.Value.String() != "3" || len(w.calls) != 1 {
		t.Errorf("got %v, %v, having called %v", r.Value, err, w.calls)
	}
}
