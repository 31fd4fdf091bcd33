package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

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
		all = slices.DeleteFunc(all, func(w workload) bool { return w.OneSize })
	}
	if s.workloads, err = choose(all, o.workloads, func(w workload) []string { return []string{w.Name, w.Group} }); err != nil {
		return s, fmt.Errorf("-workloads: %w", err)
	}
	if s.engines, err = choose(allEngines(), o.engines, func(e engine) []string { return []string{e.name} }); err != nil {
		return s, fmt.Errorf("-engines: %w", err)
	}
	if o.engines == "" { // a missing engine is a failure only if it was asked for
		s.engines = slices.DeleteFunc(s.engines, engine.isMissing)
	}
	return s, nil
}

// compare goes on past a failure, which leaves its cell empty.
func (s suite) compare() (tables string, failures error) {
	var rows []row
	for _, w := range s.workloads {
		_, _ = fmt.Fprint(s.progress, w.Name, " ")
		r, err := s.measureAt(w, 1)
		rows = append(rows, r)
		failures = errors.Join(failures, err)
	}
	return comparison(s.engines, rows) + summary(s.engines, rows), failures
}

func (s suite) measureAt(w workload, scale int) (row, error) {
	costs := make([]cost, len(s.engines))
	j, err := w.at(scale)
	if err == nil {
		costs, err = measure(s.trials(j), s.budget)
	}
	return row{w, fill(len(costs), func(i int) result { return result{s.engines[i], costs[i]} })}, err
}

func (s suite) trials(j job) []*trial {
	return fill(len(s.engines), func(i int) *trial {
		p, err := s.engines[i].prepare(j)
		return &trial{name: j.Name + " on " + s.engines[i].name, program: p, err: err}
	})
}
