package main

import (
	"errors"
	"io"
	"strings"
	"testing"
	"time"
)

func mustLoadWorkloads(tb testing.TB) []workload {
	tb.Helper()
	all, err := loadWorkloads()
	if err != nil {
		tb.Fatal(err)
	}
	return all
}

func mustMakeJob(tb testing.TB, w workload) job {
	tb.Helper()
	j, err := w.at(1)
	if err != nil {
		tb.Fatal(err)
	}
	return j
}

func TestEveryEngineGivesEveryResult(t *testing.T) {
	for _, w := range mustLoadWorkloads(t) {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			j := mustMakeJob(t, w)
			for _, e := range allEngines() {
				t.Run(e.name, func(t *testing.T) { checkTwice(t, e, j) })
			}
		})
	}
}

func checkTwice(t *testing.T, e engine, j job) {
	if e.isMissing() {
		t.Skipf("%s is not installed", e.name)
	}
	p, err := e.prepare(j)
	required := isSubject(e) || e.name == gopherLua().name
	if errors.Is(err, errNoVersion) && !required {
		t.Skip(err)
	}
	if err != nil {
		t.Fatal(err)
	}
	defer p.close()
	if err := j.check(p); err != nil { // a run must leave nothing that changes the next
		t.Error(err)
	}
}

func TestEachCliffGivesOneResult(t *testing.T) {
	all, err := loadCliffs()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range all {
		if _, _, err := c.prepare(); err != nil {
			t.Errorf("%s: %v", c.Name, err)
		}
	}
	if _, _, err := (cliff{Plain: "1", Variant: "2"}).prepare(); err == nil {
		t.Error("a pair that disagrees was accepted")
	}
}

func TestWrongResultIsNotTimed(t *testing.T) {
	s, err := newSuite(options{workloads: "rule", engines: "lua", budget: time.Second}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	w := s.workloads[0]
	w.Expected = false
	r, err := s.measureAt(w, 1)
	if err == nil || !strings.Contains(err.Error(), "rule on lua: wrong result") || r.results[0].cost != (cost{}) {
		t.Errorf("got the cost %v and the error %v", r.results[0].cost, err)
	}
}

func TestBadOptionsAreRefused(t *testing.T) {
	for _, c := range []struct {
		options
		want string
	}{
		{options{budget: 1, cores: 1, workloads: "fib,fob"}, `"fob" is not one of`},
		{options{budget: 1, cores: 1, engines: "fob"}, `"fob" is not one of`},
		{options{budget: 1, cores: 1, cliffs: true, workloads: "fib"}, `"fib" is not one of`},
		{options{budget: 1, cores: 1, cliffs: true, scale: true}, "-cliffs"},
		{options{budget: 1}, "-cores"},
		{options{cores: 1}, "-time"},
	} {
		if err := bench(c.options, io.Discard, io.Discard); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%+v gave %v", c.options, err)
		}
	}
}

// timed makes a row with a time for each engine, in order.
func timed(name, group string, times ...float64) row {
	results := fill(len(times), func(i int) result { return result{allEngines()[i], cost{time: times[i]}} })
	return row{workload{Name: name, Group: group}, results}
}

func TestLeadIsOverTheFastestGoPeer(t *testing.T) {
	rows := []row{
		timed("a", "x", 100, 900, 0, 200, 300, 1, 50, 25),
		timed("b", "x", 100, 800, 900, 900, 900, 1, 200, 0),
		timed("c", "y", 100, 50, 500, 500, 500, 1, 0, 0),
	}
	got := strings.Join(strings.Fields(comparison(allEngines(), rows)+summary(allEngines(), rows)), " ")
	for _, want := range []string{
		"| a | 100 ns | 900 ns | | 200 ns | 300 ns | 1 ns | 50 ns | 25 ns | 2.00× | 0.50× | 0.25× |",
		"| x | 4.00× (2) | a 2.00× | 1.00× (2) | a 0.50× | 0.25× (1) | a 0.25× |",
		"| all | 2.00× (3) | c 0.50× |",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("%q is not in\n%s", want, got)
		}
	}
}

func TestGrowthIsBesideOnePeer(t *testing.T) {
	got := strings.Join(growthLine(timed("a", "x", 10, 20, 40), timed("a", "x", 150, 900, 400)), "|")
	if want := "a|150 ns|0 B|15.00×||expr|10.00×|1.50×"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// BenchmarkPtc is for profiling: go test -run - -bench Ptc/fib -cpuprofile cpu.out.
func BenchmarkPtc(b *testing.B) {
	for _, w := range mustLoadWorkloads(b) {
		b.Run(w.Name, func(b *testing.B) {
			p, err := allEngines()[0].prepare(mustMakeJob(b, w))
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
