package main

import (
	"math"
	"runtime"
	"time"
)

// A cost is what one run takes. The zero cost was not measured.
type cost struct {
	best, mean    float64 // nanoseconds; only the mean shows the collector's share
	allocs, bytes float64
}

const (
	minBatch   = 200 * time.Microsecond // long enough that reading the clock does not count
	minBatches = 3
)

// measure runs p in batches for about the budget.
func measure(p program, budget time.Duration) (cost, error) {
	size := 1
	for {
		took, err := timeBatch(p, size)
		if err != nil {
			return cost{}, err
		}
		if took >= minBatch {
			break
		}
		size *= 2
	}

	var before, after runtime.MemStats
	runtime.GC() // of the garbage that others left
	runtime.ReadMemStats(&before)
	best, total, batches := time.Duration(math.MaxInt64), time.Duration(0), 0
	for ; total < budget || batches < minBatches; batches++ {
		took, err := timeBatch(p, size)
		if err != nil {
			return cost{}, err
		}
		best, total = min(best, took), total+took
	}
	runtime.ReadMemStats(&after)

	runs := float64(batches * size)
	return cost{
		best:   float64(best) / float64(size),
		mean:   float64(total) / runs,
		allocs: float64(after.Mallocs-before.Mallocs) / runs,
		bytes:  float64(after.TotalAlloc-before.TotalAlloc) / runs,
	}, nil
}

func timeBatch(p program, size int) (time.Duration, error) {
	start := time.Now()
	for range size {
		if err := p.run(); err != nil {
			return 0, err
		}
	}
	return time.Since(start), nil
}
