// Bench times ptc against go.starlark.net, expr, gopher-lua, goja and plain Go,
// and against Lua 5.4 and LuaJIT's interpreter where they are installed.
//
// Each workload in workloads/ is written once for each language, as a user of
// that language would write it. A run is one execution of a compiled program
// whose data is already in the engine's own values. ptc keeps its step, time
// and heap meters on, and the others run with none. A wrong result is reported
// and never timed.
//
// It is a module of its own, so that the peers reach nobody who embeds ptc.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime"
	"time"
)

type options struct {
	workloads, engines     string
	budget                 time.Duration
	cores                  int
	cpuProfile, memProfile string
	scale, cliffs          bool
}

func main() {
	var o options
	flag.StringVar(&o.workloads, "workloads", "", "comma-separated `names` of workloads, of their groups, or of cliffs (default all)")
	flag.StringVar(&o.engines, "engines", "", "comma-separated `names` out of ptc, starlark, expr, lua, goja, go, lua5.4 and luajit (default all that are installed)")
	flag.DurationVar(&o.budget, "time", 500*time.Millisecond, "the CPU time for each workload on each engine")
	flag.IntVar(&o.cores, "cores", 1, "the value of GOMAXPROCS")
	flag.StringVar(&o.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`")
	flag.StringVar(&o.memProfile, "memprofile", "", "write a profile of allocations to `file`")
	flag.BoolVar(&o.scale, "scale", false, "show how time and bytes grow with ten times the data")
	flag.BoolVar(&o.cliffs, "cliffs", false, "compare the two programs of each pair in cliffs.json")
	flag.Parse()
	if flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := bench(o, os.Stdout, os.Stderr); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (o options) validate() error {
	switch {
	case o.budget <= 0:
		return errors.New("-time must be positive")
	case o.cores < 1:
		return errors.New("-cores must be at least 1")
	case o.cliffs && (o.scale || o.engines != ""):
		return errors.New("-cliffs takes neither -scale nor -engines")
	}
	return nil
}

// bench prints what could be measured, and then returns the failures.
func bench(o options, out, progress io.Writer) (err error) {
	if err := o.validate(); err != nil {
		return err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(o.cores))
	if o.cpuProfile != "" {
		stop, failed := startCPUProfile(o.cpuProfile)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, stop()) }()
	}

	tables, failures := makeTables(o, progress)
	if tables == "" {
		return failures
	}
	if o.memProfile != "" {
		failures = errors.Join(failures, writeMemProfile(o.memProfile))
	}
	_, _ = fmt.Fprint(progress, "\n\n")
	_, err = fmt.Fprintf(out, "%s%s, %s/%s, %d of %d cores\n", tables, runtime.Version(), runtime.GOOS, runtime.GOARCH, o.cores, runtime.NumCPU())
	return errors.Join(failures, err)
}

func makeTables(o options, progress io.Writer) (tables string, failures error) {
	if o.cliffs {
		return compareCliffs(o, progress)
	}
	s, err := newSuite(o, progress)
	if err != nil {
		return "", err
	}
	if o.scale {
		return s.growth()
	}
	return s.compare()
}
