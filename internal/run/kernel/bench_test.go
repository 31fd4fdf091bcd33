package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/bundle"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/llm"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/testkit/modeltest"
)

func BenchmarkSmallRun(b *testing.B) {
	k := mustNew(b, application(b, `{:boxes (quot input 6)}`))
	b.ReportAllocs()
	for b.Loop() {
		if o := k.Run(b.Context(), &Options{Input: value.Int(20)}); string(o.Result) != `{"boxes":3}` {
			b.Fatal(shown(o))
		}
	}
}

const benchTurns, benchAgents = 4, 200

// nextProgram plays a model that takes benchTurns turns.
func nextProgram(request string) string {
	if strings.Count(request, `"tool_call_id"`) < benchTurns-1 {
		return `(def rows (mapv shop/total (range 20))) (take 3 rows)`
	}
	return `(return (sum rows))`
}

// loopbackModel serves nextProgram. It calls wait before each answer.
func loopbackModel(t testing.TB, wait func()) provider.Provider {
	server := modeltest.Start(t, func(w http.ResponseWriter, r modeltest.Request) {
		wait()
		modeltest.Program(nextProgram(r.Body))(w, r)
	})
	server.Forget()
	client, err := llm.New(llm.Config{Model: "openai-compat:" + server.URL, Credential: "x", MaxRequestBytes: 1e6, MaxResponseBytes: 1e6})
	if err != nil {
		t.Fatal(err)
	}
	return client
}

// shopAgent returns an agent whose prompt lists that many functions.
func shopAgent(t testing.TB, model provider.Capability, functions int) *Config {
	source := `(ns shop "Prices are in cents.") (defn total "The cost of n pens." {:signature "(n :int) -> :int"} [n] (* n 120))`
	for i := 1; i < functions; i++ {
		source += fmt.Sprintf(`(defn stock-%d "What is on the shelf." {:signature "(shelf :string) -> [{sku :string, count :int}]"} [shelf] [])`, i)
	}
	shop, err := bundle.Build(t.Context(), bundle.Component{ID: "shop", Source: source})
	if err != nil {
		t.Fatal(err)
	}
	c := application(t, `(agent.core/run-value "Price the pens." {})`)
	c.Missions["default"], c.Providers = Mission{Bundle: shop}, []Provider{{Provider: record.Provider{Alias: "m", Destination: "workflow", Tools: []provider.Capability{model}, Model: true}}}
	return c
}

// runAgents runs n agents, benchAgents at a time.
func runAgents(t testing.TB, c *Config, n int, traced bool) {
	k := mustNew(t, c)
	var started atomic.Int64
	var group sync.WaitGroup
	for range benchAgents {
		group.Go(func() {
			for started.Add(1) <= int64(n) {
				o := new(Options)
				if traced {
					o.Recorder = record.New("r", "t", record.Sink{Trace: new(bytes.Buffer)})
				}
				if got := shown(k.Run(t.Context(), o)); got != "22800" {
					t.Error(got)
				}
			}
		})
	}
	group.Wait()
}

// The model answers nobody until it has heard from all, so no lock or pool may hold an agent back.
func TestTwoHundredAgentsWaitAtOnce(t *testing.T) {
	var heard atomic.Int64
	all := make(chan struct{})
	model := loopbackModel(t, func() {
		if heard.Add(1) == benchAgents {
			close(all)
		}
		select {
		case <-all:
		case <-t.Context().Done():
		}
	})
	runAgents(t, shopAgent(t, model.Capabilities()[0], 2), benchAgents, false)
}

// BenchmarkAgentTurn keeps 200 agents going at once. Its cpu-µs/turn is the
// whole process's, so over loopback it includes the model's HTTP server.
func BenchmarkAgentTurn(b *testing.B) {
	loopback := loopbackModel(b, func() {}).Capabilities()[0]
	inProcess := provider.ModelCapability(func(_ context.Context, request json.RawMessage) (json.RawMessage, error) {
		return fmt.Appendf(nil, `{"tool_calls":[{"id":"c","name":"run_ptc_lisp","args":{"program":%q}}]}`, nextProgram(string(request))), nil
	})
	for _, row := range []struct {
		name      string
		model     provider.Capability
		functions int
		traced    bool
	}{
		{"no-network", inProcess, 2, false},
		{"loopback", loopback, 2, false},
		{"loopback-traced", loopback, 2, true},
		{"loopback-50-functions", loopback, 50, false},
	} {
		b.Run(row.name, func(b *testing.B) {
			c := shopAgent(b, row.model, row.functions)
			before := cpuTime()
			b.ResetTimer()
			runAgents(b, c, b.N, row.traced)
			b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N*benchTurns), "cpu-µs/turn")
		})
	}
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
