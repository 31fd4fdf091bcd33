package main

import (
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"
)

// A cost is the mean for one run. The zero cost was not measured.
type cost struct {
	time          float64 // nanoseconds of CPU
	allocs, bytes float64
}

// roundTime is short beside the drift of a shared machine, and long beside the refilling of its caches.
const roundTime = 20 * time.Millisecond

// A trial is a program under measurement, with the totals of its runs so far.
type trial struct {
	name    string
	program program
	err     error // which ends the trial

	batch, runs   int
	spent         time.Duration
	allocs, bytes uint64
}

// measure gives each trial about the budget of CPU time, in rounds, so that drift hits all alike.
// It closes the programs, and goes on past a failure, whose cost stays zero.
func measure(trials []*trial, budget time.Duration) ([]cost, error) {
	round := min(roundTime, budget)
	runtime.GC() // of what loading left
	for _, t := range trials {
		defer t.program.close()
		t.calibrate(round / 2)
	}
	for due := round; due <= budget; due += round {
		for _, t := range trials {
			for t.isLive() && t.spent < due {
				t.runBatch()
			}
		}
	}

	costs := make([]cost, len(trials))
	var failures []error
	for i, t := range trials {
		if t.isLive() {
			runs := float64(t.runs)
			costs[i] = cost{float64(t.spent) / runs, float64(t.allocs) / runs, float64(t.bytes) / runs}
		} else if t.err != nil && !errors.Is(t.err, errNoVersion) {
			failures = append(failures, fmt.Errorf("%s: %w", t.name, t.err))
		}
	}
	return costs, errors.Join(failures...)
}

func (t *trial) isLive() bool { return t.err == nil }

// calibrate warms the program up, and finds a batch that takes at least so long.
func (t *trial) calibrate(least time.Duration) {
	for t.batch = 1; t.isLive(); t.batch *= 2 {
		var took time.Duration
		if took, t.err = timeRuns(t.program, t.batch); took >= least {
			return
		}
	}
}

func (t *trial) runBatch() {
	var before, after runtime.MemStats
	var took time.Duration
	runtime.ReadMemStats(&before)
	took, t.err = timeRuns(t.program, t.batch)
	runtime.ReadMemStats(&after)
	t.runs += t.batch
	t.spent += took
	t.allocs += after.Mallocs - before.Mallocs
	t.bytes += after.TotalAlloc - before.TotalAlloc
}

// timeRuns forces no collection: a program starts one as often as it fills the heap, and pays for it.
func timeRuns(p program, runs int) (time.Duration, error) {
	if p.child != nil {
		return p.child.time(runs)
	}
	start := cpuTime()
	for range runs {
		if err := p.run(); err != nil {
			return 0, err
		}
	}
	// Turning the collector off waits for marking that is under way, which the next program would else pay for.
	debug.SetGCPercent(debug.SetGCPercent(-1))
	return cpuTime() - start, nil
}

// cpuTime counts every thread of the process, and so the collector.
func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a bad argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
