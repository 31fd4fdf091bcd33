package ptc_test

import (
	"context"
	"errors"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
)

const countUp = `(loop [i 0] (if (< i data/n) (recur (inc i)) i))`

func compile(t *testing.T, env *ptc.Env, source string) *ptc.Program {
	program, err := env.Compile(t.Context(), source)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

// crowd keeps many runaways going, until the test ends.
func crowd(t *testing.T, runaways int) {
	spin := compile(t, newEnv(t, ptc.Limits{Timeout: time.Hour}), `(loop [] (recur))`)
	var wg sync.WaitGroup
	for range runaways {
		wg.Go(func() {
			if _, err := spin.Run(t.Context(), nil); !errors.Is(err, context.Canceled) {
				t.Errorf("a runaway ended with %v", err)
			}
		})
	}
	t.Cleanup(wg.Wait)
}

// Its share of the core is so small that the run takes many times its limit, but it computes for a small part of it.
func TestTimeoutLeavesOutTheWaitForACore(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	program := compile(t, newEnv(t, ptc.Limits{Timeout: 500 * time.Millisecond}), countUp)
	crowd(t, 50)
	for n, start := 100_000, time.Now(); time.Since(start) < 700*time.Millisecond; n *= 2 {
		start = time.Now()
		if _, err := program.Run(t.Context(), arguments{"n": n}); err != nil {
			t.Fatalf("counting to %d: %v", n, err)
		}
	}
}

func TestLimitsHoldInACrowd(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	crowd(t, 10)
	if got := verdict(newEnv(t, ptc.Limits{Timeout: 10 * time.Millisecond}).NewSession().Eval(t.Context(), `(loop [] (recur))`, nil)); got != "timeout" {
		t.Errorf("under its own limit a runaway gave %s", got)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if got := verdict(newEnv(t, ptc.Limits{Timeout: time.Hour}).NewSession().Eval(ctx, `(loop [] (recur))`, nil)); got != "timeout" {
		t.Errorf("under its caller's deadline a runaway gave %s", got)
	}
}

// Each tool answers only when all have been called, so every run must get through its counting while the others wait.
func TestWaitingForAToolHoldsNoCore(t *testing.T) {
	const runs = 100
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	var called, ended sync.WaitGroup
	called.Add(runs)
	meet := tool("meet", func(context.Context, arguments) (any, error) { called.Done(); called.Wait(); return nil, nil })
	// Were the core held, the others would be let in one by one, ten a second.
	program := compile(t, newEnv(t, ptc.Limits{Timeout: 5 * time.Second}, meet), countUp+`(tool/meet)`)
	for range runs {
		ended.Go(func() {
			if _, err := program.Run(t.Context(), arguments{"n": 10_000}); err != nil {
				t.Error(err)
			}
		})
	}
	ended.Wait()
}
