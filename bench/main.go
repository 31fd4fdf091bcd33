// Bench times ptc against go.starlark.net, expr, gopher-lua, goja and plain Go.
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
	"runtime/pprof"
	"slices"
	"strings"
	"time"
)

// largeScale is how many times the data the -scale mode uses.
const largeScale = 10

type options struct {
	workloads, engines string
	budget             time.Duration
	profile            string
	scale              bool
}

func main() {
	var o options
	flag.StringVar(&o.workloads, "workloads", "", "comma-separated `names` of workloads or of the groups core, varied and fixed (default all)")
	flag.StringVar(&o.engines, "engines", "", "comma-separated `names` out of ptc, starlark, expr, lua, goja and go (default all)")
	flag.DurationVar(&o.budget, "time", 500*time.Millisecond, "how long to time each workload on each engine")
	flag.StringVar(&o.profile, "cpuprofile", "", "write a CPU profile to `file`")
	flag.BoolVar(&o.scale, "scale", false, "show how time and memory grow with ten times the data")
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

// bench prints what could be measured, and then returns the failures.
func bench(o options, out, progress io.Writer) (err error) {
	s, err := newSuite(o, progress)
	if err != nil {
		return err
	}
	if o.profile != "" {
		stop, failed := startProfile(o.profile)
		if failed != nil {
			return failed
		}
		defer func() { err = errors.Join(err, stop()) }()
	}

	var tables string
	var failures error
	if o.scale {
		tables, failures = s.measureGrowth()
	} else {
		var r report
		r, failures = s.measureAll(1)
		tables = r.comparison()
	}
	_, _ = fmt.Fprint(progress, "\n\n")
	_, err = fmt.Fprintf(out, "%s%s, %s/%s, %d cores\n", tables, runtime.Version(), runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	return errors.Join(failures, err)
}

func startProfile(path string) (stop func() error, err error) {
	f, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	if err := pprof.StartCPUProfile(f); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return func() error {
		pprof.StopCPUProfile()
		return f.Close()
	}, nil
}

// A suite is the chosen workloads on the chosen engines.
type suite struct {
	workloads []workload
	engines   []engine
	budget    time.Duration
	progress  io.Writer
}

func newSuite(o options, progress io.Writer) (suite, error) {
	s := suite{budget: o.budget, progress: progress}
	all, err := loadWorkloads()
	if err != nil {
		return s, err
	}
	if o.scale {
		all = slices.DeleteFunc(all, func(w workload) bool { return w.Group == fixed })
	}
	if s.workloads, err = choose(all, o.workloads, func(w workload) []string { return []string{w.Name, string(w.Group)} }); err != nil {
		return s, fmt.Errorf("-workloads: %w", err)
	}
	if s.engines, err = choose(allEngines(), o.engines, func(e engine) []string { return []string{e.name} }); err != nil {
		return s, fmt.Errorf("-engines: %w", err)
	}
	return s, nil
}

// choose returns the items with a name in the comma-separated list, or all if it is empty.
func choose[T any](all []T, list string, names func(T) []string) ([]T, error) {
	if list == "" {
		return all, nil
	}
	wanted := strings.Split(strings.ToLower(strings.ReplaceAll(list, " ", "")), ",")
	var chosen []T
	var known []string
	for _, item := range all {
		known = append(known, names(item)...)
		if slices.ContainsFunc(names(item), func(name string) bool { return slices.Contains(wanted, name) }) {
			chosen = append(chosen, item)
		}
	}
	slices.Sort(known)
	for _, name := range wanted {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%q is not one of %s", name, strings.Join(slices.Compact(known), ", "))
		}
	}
	return chosen, nil
}

// measureAll goes on past a failure, which leaves its cell empty.
func (s suite) measureAll(scale int) (report, error) {
	r := report{engines: s.engines}
	d := generate(scale)
	var failures []error
	for _, w := range s.workloads {
		_, _ = fmt.Fprint(s.progress, w.Name, " ")
		costs := make([]cost, len(s.engines))
		for i, e := range s.engines {
			p, err := e.prepare(w, d)
			if err == nil {
				costs[i], err = measure(p, s.budget)
			}
			if err != nil && !errors.Is(err, errNoVersion) {
				failures = append(failures, fmt.Errorf("%s on %s: %w", w.Name, e.name, err))
			}
		}
		r.rows = append(r.rows, row{w, costs})
	}
	return r, errors.Join(failures...)
}

// measureGrowth takes each workload at both scales in turn, since a shared machine's speed drifts within a minute.
func (s suite) measureGrowth() (tables string, failures error) {
	base, large := report{engines: s.engines}, report{engines: s.engines}
	for _, w := range s.workloads {
		one := s
		one.workloads = []workload{w}
		b, err := one.measureAll(1)
		l, more := one.measureAll(largeScale)
		base.rows, large.rows, failures = append(base.rows, b.rows...), append(large.rows, l.rows...), errors.Join(failures, err, more)
	}
	return large.growth(base), failures
}
