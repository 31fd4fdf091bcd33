package ptc_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

func TestFuncsAreCalledAsBuiltinsAre(t *testing.T) {
	type tenant struct{}
	errUnknown := errors.New("no such country")
	env, err := ptc.New(ptc.Config{Limits: ptc.Limits{Timeout: time.Minute, HeapBytes: 1 << 20}, Funcs: []ptc.Func{
		ptc.NewFunc("tax", func(cents, percent int) int { return cents * percent / 100 }),
		ptc.NewFunc("shout", strings.ToUpper),
		ptc.NewFunc("round", func(float64) string { return "ours" }),
		ptc.NewFunc("pad", strings.Repeat),
		ptc.NewFunc("eu?", func(country string) (bool, error) {
			if country == "" {
				return false, errUnknown
			}
			return country == "SE", nil
		}),
		ptc.NewFunc("tagged", func(ctx context.Context, parts ...any) string { return fmt.Sprint(ctx.Value(tenant{}), parts) }),
		ptc.NewFunc("older", func(b buyer, at time.Time) ([]buyer, error) { return []buyer{{Name: b.Name + at.Format("2006")}}, nil }),
		ptc.NewFunc("same", func(v ptc.Value) ptc.Value { return v }),
	}})
	if err != nil {
		t.Fatal(err)
	}
	ctx := context.WithValue(t.Context(), tenant{}, "t1")
	for source, want := range map[string]string{
		`[(tax 200 25) (tax 200.0 25M) (map shout ["a" :b]) (round 1)]`: `[50 50 ["A" "B"] "ours"]`,
		`[(filter eu? ["SE" "NO"]) (tagged) (tagged 1 [:a])]`:           `[["SE"] "t1[]" "t1[1 [a]]"]`,
		`(older {:name "Ada"} (Instant/ofEpochSecond 0))`:               `[{"name" "Ada1970"}]`,
		`(defn tax [] 1) (tax)`:                                         `1`,
		`(try (pad "a" -1) (catch Exception e (ex-message e)))`:         `"pad: it panicked: strings: negative Repeat count"`,
		`(tax 1)`:           "arity_error",
		`(tax "1" 2)`:       "type_error",
		`(tax nil 2)`:       "type_error",
		`(older {} nil)`:    "type_error",
		`(eu? "")`:          "runtime_error",
		`(pad "a" 2000000)`: "memory_exceeded",
		`(tagged (range))`:  "memory_exceeded",
		`(tagged (nth (iterate (fn [v] [v v]) 1) 60))`:                     "memory_exceeded",
		`(same (nth (iterate (fn [v] [v v]) 1) 60))`:                       "memory_exceeded",
		`(let [v (vec (range 5000))] (mapv (fn [_] (same v)) (range 50)))`: "memory_exceeded",
	} {
		if got := verdict(env.NewSession().Eval(ctx, source, nil)); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
	if _, err := compile(t, env, `(eu? "")`).Run(ctx, nil); !errors.Is(err, errUnknown) {
		t.Errorf("got %v", err)
	}
}

func TestASlowFuncIsNotCalledPastTheDeadline(t *testing.T) {
	calls := 0
	slow := ptc.NewFunc("slow", func(int) int { calls++; time.Sleep(30 * time.Millisecond); return 0 })
	env, err := ptc.New(ptc.Config{Limits: ptc.Limits{Timeout: 20 * time.Millisecond}, Funcs: []ptc.Func{slow}})
	if err != nil {
		t.Fatal(err)
	}
	if got := verdict(env.NewSession().Eval(t.Context(), `(mapv slow (range 100))`, nil)); got != "timeout" || calls > 1 {
		t.Errorf("got %s after %d calls", got, calls)
	}
}

func TestNewRefusesABadFunc(t *testing.T) {
	one := func() int { return 1 }
	for want, funcs := range map[string][]ptc.Func{
		`has the name "let"`:  {ptc.NewFunc("let", one)},
		`has the name "a b"`:  {ptc.NewFunc("a b", one)},
		`has the name ""`:     {{}},
		"two funcs":           {ptc.NewFunc("a", one), ptc.NewFunc("a", one)},
		"is given a int":      {ptc.NewFunc("a", 1)},
		"is given a <nil>":    {ptc.NewFunc("a", nil)},
		"must return one":     {ptc.NewFunc("a", func() error { return nil })},
		"no program can give": {ptc.NewFunc("a", func(func()) int { return 1 })},
	} {
		if _, err := ptc.New(ptc.Config{Funcs: funcs}); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
