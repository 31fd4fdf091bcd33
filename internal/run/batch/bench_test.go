package batch_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/run/application"
	"github.com/ptc/ptc/internal/run/batch"
	"github.com/ptc/ptc/internal/testkit/testbin"
)

const example = "../../../examples/batch/ptc.json"

func parcel(i int) []byte {
	return fmt.Appendf(nil, `{"region":"near","items":[{"grams":%d,"cents":1200},{"grams":20,"cents":%d}]}`+"\n", i, i%5000)
}

func parcels(b *testing.B, n int) string {
	file, err := os.Create(filepath.Join(b.TempDir(), "parcels.jsonl"))
	for i := 0; i < n && err == nil; i++ {
		_, err = file.Write(parcel(i))
	}
	if err != nil || file.Close() != nil {
		b.Fatal(err)
	}
	return file.Name()
}

// BenchmarkCommand times and weighs whole processes, from their start to the report on the disk.
func BenchmarkCommand(b *testing.B) {
	const small, large = 10_000, 100_000
	inputs := map[int]string{small: parcels(b, small), large: parcels(b, large)}
	type cost struct{ seconds, cpu, peak float64 }
	measure := func(total *cost, n, cores int) {
		out := filepath.Join(b.TempDir(), "out")
		cmd := exec.Command(testbin.Path(b), "batch", example, "--inputs", inputs[n], "--out", out)
		cmd.Env = []string{fmt.Sprint("GOMAXPROCS=", cores)}
		began := time.Now()
		if said, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v: %s", err, said)
		}
		total.seconds += time.Since(began).Seconds()
		total.cpu += (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
		peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
		if runtime.GOOS == "linux" {
			peak *= 1024
		}
		total.peak = max(total.peak, peak)
		_ = os.RemoveAll(out) // the test's end would too
	}
	var few, one, two cost
	for b.Loop() {
		measure(&few, small, 2)
		measure(&one, large, 1)
		measure(&two, large, 2)
	}
	runs := float64(b.N * large)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(runs/one.seconds, "runs/s-1-core")
	b.ReportMetric(runs/two.seconds, "runs/s-2-cores")
	b.ReportMetric(one.seconds/two.seconds, "2-cores/1-core")
	b.ReportMetric(one.cpu/runs*1e6, "cpu-µs/run-1-core")
	b.ReportMetric(two.cpu/runs*1e6, "cpu-µs/run-2-cores")
	b.ReportMetric(two.peak/1e6, "peak-MB")
	b.ReportMetric(two.peak/few.peak, "peak-100k/10k")
}

// BenchmarkRun is the same work in this process, for a profile.
func BenchmarkRun(b *testing.B) {
	app, err := application.Load(b.Context(), application.Config{Manifest: example, NoInput: true})
	if err != nil {
		b.Fatal(err)
	}
	o := &batch.Options{Inputs: parcels(b, b.N), Out: filepath.Join(b.TempDir(), "out"), MaxInFlight: runtime.GOMAXPROCS(0)}
	b.ReportAllocs()
	b.ResetTimer()
	if passed, err := batch.Run(b.Context(), o, (&batch.Local{App: app}).Run, batch.Console{Out: io.Discard, Err: b.Output()}); !passed {
		b.Fatal(err)
	}
}
