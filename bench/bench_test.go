package main

import (
	"errors"
	"io"
	"strings"
	"testing"
)

func mustLoadWorkloads(tb testing.TB) []workload {
	tb.Helper()
	all, err := loadWorkloads()
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

// excused reports whether a workload may lack a version for an engine.
func excused(w workload, e engine) bool {
	return e.name == "expr" || e.name == "goja" && w.Group == varied
}

func TestEveryEngineGivesEveryResult(t *testing.T) {
	d := generate(1)
	for _, w := range mustLoadWorkloads(t) {
		for _, e := range allEngines() {
			t.Run(w.Name+"/"+e.name, func(t *testing.T) {
				t.Parallel()
				p, err := e.prepare(w, d)
				if errors.Is(err, errNoVersion) && excused(w, e) {
					t.Skip(err)
				}
				if err == nil {
					err = w.check(p, d) // a run must leave nothing that changes the next
				}
				if err != nil {
					t.Error(err)
				}
			})
		}
	}
}

func TestWrongResultIsNotTimed(t *testing.T) {
	s, err := newSuite(options{workloads: "rule", engines: "lua"}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	s.workloads[0].Expected = false
	r, err := s.measureAll(1)
	if err == nil || !strings.Contains(err.Error(), "rule on lua: wrong result") || r.rows[0].costs[0] != (cost{}) {
		t.Errorf("got the cost %v and the error %v", r.rows[0].costs[0], err)
	}
}

func TestUnknownNameIsRefused(t *testing.T) {
	for _, o := range []options{{workloads: "fib,fob"}, {engines: "fob"}} {
		if err := bench(o, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), `"fob" is not one of`) {
			t.Errorf("%+v gave %v", o, err)
		}
	}
}

func TestLeadIsOverTheFastestPeer(t *testing.T) {
	costs := func(best ...float64) []cost { return fill(len(best), func(n int) cost { return cost{best: best[n]} }) }
	r := report{allEngines(), []row{
		{workload{Name: "a", Group: core}, costs(1000, 9000, 0, 2000, 3000, 10)},
		{workload{Name: "b", Group: core}, costs(1e6, 8e6, 9e6, 9e6, 9e6, 10)},
		{workload{Name: "c", Group: fixed}, costs(1, 500, 500, 500, 500, 1)},
	}}
	got := r.comparison()
	for _, want := range []string{"| a   | 1 µs |     9 µs |        |   2 µs |   3 µs | 10 ns |      2.00× |", "Geometric mean of 2 core programs: 4.00×"} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

// BenchmarkPtc is for profiling: go test -run - -bench Ptc/fib -cpuprofile cpu.out.
func BenchmarkPtc(b *testing.B) {
	d := generate(1)
	for _, w := range mustLoadWorkloads(b) {
		b.Run(w.Name, func(b *testing.B) {
			p, err := allEngines()[0].prepare(w, d)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportAllocs()
			for b.Loop() {
				if err := p.run(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
