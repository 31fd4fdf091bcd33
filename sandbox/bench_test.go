package sandbox_test

import (
	"runtime"
	"syscall"
	"testing"
	"time"

	w "github.com/ptc/ptc/internal/testkit/wasmtest"
	"github.com/ptc/ptc/sandbox"
)

func buildExample(b *testing.B) []byte {
	b.Helper()
	wasm, err := w.Build("../examples/wasm-tool")
	if err != nil {
		b.Fatal(err)
	}
	return wasm
}

func BenchmarkWarmCall(b *testing.B) {
	b.Run("small", func(b *testing.B) {
		m := load(b, w.Guest{Main: w.Echo()}.Bytes(), sandbox.Config{})
		for b.Loop() {
			wantAnswer(b, m, "echo", `{"n":1}`, `{"n":1}`)
		}
	})
	b.Run("go", func(b *testing.B) {
		m := load(b, buildExample(b), sandbox.Config{})
		for b.Loop() {
			wantAnswer(b, m, "csv.parse", `{"text":"a,b\n1,2"}`, `{"columns":["a","b"],"records":[{"a":"1","b":"2"}]}`)
		}
	})
}

// BenchmarkLoad starts a process for the Go example. A restart after a kill is the cached case.
func BenchmarkLoad(b *testing.B) {
	wasm := buildExample(b)
	for _, c := range []struct{ name, cache string }{{"cold", ""}, {"cached", sharedCache}} {
		b.Run(c.name, func(b *testing.B) {
			cfg := sandbox.Config{CacheDir: c.cache, LoadTimeout: 5 * time.Minute}
			load(b, wasm, cfg)
			for b.Loop() {
				load(b, wasm, cfg).Close()
			}
		})
	}
}

// BenchmarkVices runs every misbehaving guest in each round, and weighs this
// process and the largest child. Run it alone: a peak is the whole process's.
func BenchmarkVices(b *testing.B) {
	peak := func(who int) float64 {
		var usage syscall.Rusage
		if err := syscall.Getrusage(who, &usage); err != nil {
			b.Fatal(err)
		}
		if runtime.GOOS == "darwin" { // which counts bytes, not KiB
			usage.Maxrss >>= 10
		}
		return float64(usage.Maxrss) / 1024
	}
	m := load(b, w.Unruly().Bytes(), sandbox.Config{})
	before := peak(syscall.RUSAGE_SELF)
	for b.Loop() {
		for _, vice := range w.Vices() {
			commit(b, m, vice)
			wantAnswer(b, m, "say", "1", "1")
		}
	}
	b.ReportMetric(before, "host-MiB-before")
	b.ReportMetric(peak(syscall.RUSAGE_SELF), "host-MiB-peak")
	b.ReportMetric(peak(syscall.RUSAGE_CHILDREN), "child-MiB-peak")
}
