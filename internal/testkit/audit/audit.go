//go:build unix

// Package audit lets a test compare what some work spent with what it paid its meter.
//
// Time is judged against a yardstick taken in the same run, so a slow machine
// changes nothing. A busy one does not either: work that seems not to have paid
// is measured again with more care, beside a new yardstick, and its least cost counts.
package audit

import (
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"time"

	"github.com/ptc/ptc/internal/core/value"
)

// A Cost is what work spent and paid.
type Cost struct {
	Allocated, Charged int64 // bytes
	Time               time.Duration
	Steps              int64

	step time.Duration // the yardstick
	free int64         // steps allowed for what costs none: walking the heap, and leaving after a limit
}

// Unpaid says what c did not pay for, if anything. The margins allow for Go's
// size classes and growing slices, for wording an error, and for steps that differ in weight.
func (c Cost) Unpaid() error {
	switch {
	case c.Allocated > 3*c.Charged+32<<10:
		return fmt.Errorf("allocated %d bytes, and was charged %d", c.Allocated, c.Charged)
	case c.Time > 25*c.step*time.Duration(c.Steps+c.free+100):
		return fmt.Errorf("took %v, the time of %d steps, and paid %d", c.Time, c.Time/c.step, c.Steps)
	}
	return nil
}

// A Measure runs work, which pays h.
type Measure func(h *value.Heap, work func())

// Of returns the cost of what trial gives to its Measure. It may call trial several times.
func Of(trial func(Measure)) Cost {
	c := measure(trial, roughlyAllocated)
	c.step = firstStepTime()
	for try := 0; try < 12 && c.Unpaid() != nil; try++ {
		percent := debug.SetGCPercent(-1)
		again := measure(trial, allocated)
		debug.SetGCPercent(percent)
		c.Allocated, c.Time = min(c.Allocated, again.Allocated), min(c.Time, again.Time)
		c.step = max(c.step, stepTime()) // the machine may have slowed since the first
	}
	return c
}

func measure(trial func(Measure), gauge func() int64) (c Cost) {
	trial(func(h *value.Heap, work func()) {
		steps, charged, bytes, busy := h.Steps(), h.ChargedBytes(), gauge(), cpuTime()
		epoch, start := h.Epoch, time.Now()
		work()
		// The clock also counts other processes, and the CPU time other threads.
		c.Time = min(time.Since(start), cpuTime()-busy)
		c.Allocated, c.Charged, c.Steps = gauge()-bytes, h.ChargedBytes()-charged, h.Steps()-steps
		if h.Epoch != epoch || h.Err() != nil {
			c.free = 10_000
		}
	})
	return c
}

var firstStepTime = sync.OnceValue(stepTime)

// stepTime is the yardstick: the time of a step that allocates.
func stepTime() time.Duration {
	least, items := time.Duration(math.MaxInt64), make([]*[4]*int, 1000)
	for range 50 {
		start := time.Now()
		for i := range items {
			items[i] = new([4]*int)
		}
		least = min(least, time.Since(start)/time.Duration(len(items)))
	}
	return max(least, 20)
}

// roughlyAllocated is cheap, but counts small objects a span at a time.
func roughlyAllocated() int64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return int64(sample[0].Value.Uint64())
}

func allocated() int64 {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.TotalAlloc)
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // it cannot fail for this process
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
