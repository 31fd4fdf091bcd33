package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/ptc/ptc/internal/testkit/testbin"
)

const orders = "../../examples/orders/"

// process runs a program, and returns how long that took and its peak memory in bytes.
func process(b *testing.B, path string, args ...string) (time.Duration, int64) {
	b.Helper()
	cmd := exec.CommandContext(b.Context(), path, args...)
	cmd.Stderr = os.Stderr
	began := time.Now()
	if err := cmd.Run(); err != nil {
		b.Fatal(err)
	}
	took, peak := time.Since(began), cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // which counts bytes, not KiB
		peak <<= 10
	}
	return took, peak
}

// BenchmarkStart gives the median time of whole processes. They take turns, so they share any noise.
func BenchmarkStart(b *testing.B) {
	empty := filepath.Join(b.TempDir(), "empty")
	if err := os.WriteFile(empty+".go", []byte("package main\nfunc main() {}\n"), 0o600); err != nil {
		b.Fatal(err)
	}
	process(b, "go", "build", "-o", empty, empty+".go")
	ptc := testbin.Path(b)
	lines := map[string][]string{"empty": {empty}, "version": {ptc, "version"}, "orders": {ptc, "run", orders + "ptc.json"}}
	times := map[string][]time.Duration{}
	for b.Loop() {
		for name, line := range lines {
			took, _ := process(b, line[0], line[1:]...)
			times[name] = append(times[name], took)
		}
	}
	b.ReportMetric(0, "ns/op")
	for name, all := range times {
		slices.Sort(all)
		b.ReportMetric(all[len(all)/2].Seconds()*1000, name+"-ms")
	}
}

// BenchmarkInput runs the orders example on more of its orders. Cost is linear if the rates hold.
func BenchmarkInput(b *testing.B) {
	sample, err := os.ReadFile(orders + "orders.json")
	if err != nil {
		b.Fatal(err)
	}
	from, to := bytes.IndexByte(sample, '[')+1, bytes.LastIndexByte(sample, ']')
	for _, megabytes := range []int{2, 20, 60} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			// Piece by piece: a child's peak starts at its parent's.
			f, err := os.Create(filepath.Join(b.TempDir(), "input.json"))
			if err != nil {
				b.Fatal(err)
			}
			defer f.Close()
			size, _ := f.Write(sample[:to])
			for more := append([]byte(","), sample[from:to]...); size < megabytes*1e6; size += len(more) {
				_, _ = f.Write(more) // the run fails if this has
			}
			_, _ = f.Write(sample[to:])

			ptc, peak := testbin.Path(b), int64(0)
			b.SetBytes(int64(size))
			for b.Loop() {
				_, peak = process(b, ptc, "run", orders+"ptc.json", "--input", f.Name())
			}
			b.ReportMetric(float64(peak)/1e6, "peak-MB")
		})
	}
}
