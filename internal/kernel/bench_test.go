package kernel

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/components"
	"github.com/ptc/ptc/internal/host"
	"github.com/ptc/ptc/internal/provider"
	"github.com/ptc/ptc/internal/provider/llm"
	"github.com/ptc/ptc/internal/record"
	"github.com/ptc/ptc/internal/value"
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

const benchTurns = 4

// nextProgram plays a model that takes benchTurns turns.
func nextProgram(request []byte) string {
	if bytes.Count(request, []byte(`"tool_call_id"`)) < benchTurns-1 {
		return `(def rows (mapv shop/total (range 20))) (take 3 rows)`
	}
	return `(return (sum rows))`
}

// BenchmarkAgentTurn keeps 200 agents going at once. Its cpu-µs/turn is the
// whole process's, so over loopback it includes the model's HTTP server.
func BenchmarkAgentTurn(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := io.ReadAll(r.Body)
		_, _ = io.WriteString(w, completion(nextProgram(request)))
	}))
	defer server.Close()
	client, err := llm.New(llm.Config{Model: "openai-compat:" + server.URL, Credential: "x", MaxRequestBytes: 1e6, MaxResponseBytes: 1e6})
	if err != nil {
		b.Fatal(err)
	}
	inProcess := goTools{provider.ModelCapability(func(_ context.Context, request json.RawMessage) (json.RawMessage, error) {
		return fmt.Appendf(nil, `{"tool_calls":[{"id":"c","name":"run_ptc_lisp","args":{"program":%q}}]}`, nextProgram(request)), nil
	})}
	b.Run("loopback", func(b *testing.B) { benchmarkAgents(b, client, false) })
	b.Run("loopback-traced", func(b *testing.B) { benchmarkAgents(b, client, true) })
	b.Run("no-network", func(b *testing.B) { benchmarkAgents(b, inProcess, false) })
}

func benchmarkAgents(b *testing.B, model provider.Provider, traced bool) {
	const agents = 200
	shop, err := components.Build(b.Context(), components.Component{ID: "shop", Source: `(ns shop "Prices are in cents.")
		(defn total "The cost of n pens." {:signature "(n :int) -> :int"} [n] (* n 120))
		(defn stock "What is on the shelf." {:signature "(shelf :string) -> [{sku :string, count :int}]"} [shelf] [])`})
	if err != nil {
		b.Fatal(err)
	}
	c := application(b, `(agent.core/run-value "Price the pens." {})`)
	c.Missions["default"], c.Providers = Mission{Bundle: shop}, []host.Acquired{{Installation: host.Installation{Alias: "m"}, Destination: host.Workflow, Provider: model, Model: true}}

	var started atomic.Int64
	var group sync.WaitGroup
	before := cpuTime()
	b.ResetTimer()
	for range agents {
		group.Go(func() {
			for started.Add(1) <= int64(b.N) {
				o := new(Options)
				if traced {
					o.Recorder = record.New("r", "t", record.Sink{Trace: new(bytes.Buffer)})
				}
				k, err := New(c) // as for every run that acquires providers
				if err != nil || string(k.Run(b.Context(), o).Result) != "22800" {
					b.Error("an agent failed", err)
				}
			}
		})
	}
	group.Wait()
	b.ReportMetric(float64((cpuTime()-before).Microseconds())/float64(b.N*benchTurns), "cpu-µs/turn")
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage)
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
