package ptc_test

import (
	"context"
	"runtime"
	"runtime/metrics"
	"slices"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/ptc/ptc"
	"github.com/ptc/ptc/internal/testkit/wait"
)

// runaways are turns, and the reasons that may end them besides a timeout.
var runaways = []struct{ source, reason string }{
	{`(loop [] (recur))`, "timeout"},
	{`(loop [v []] (recur (conj v (range 1000))))`, "memory_exceeded"},
	{`(loop [s "x"] (recur (str s s)))`, "memory_exceeded"},
	{`((fn f [n] (inc (f n))) 0)`, "memory_exceeded"},
	{`((fn f [n] (mapv f [n])) 0)`, "memory_exceeded"},
	{`(let [tree #(reduce (fn [v _] [v v]) [] (range 60))] (= (tree) (tree)))`, "timeout"},
	{`(re-find #"(a*)*\1b" (str/join (repeat 100 "a")))`, "timeout"},
	{`(pmap (fn [_] (tool/hang)) (range 8))`, "timeout"},
	{`(loop [] (try (tool/double :n 1) (catch Exception e)) (recur))`, "tool_call_limit_exceeded"},
	{`(reduce (fn [v _] [v v]) [] (range 60))`, "result_too_large"},
}

// An honest turn adds to its session's total, so one wrong or lost turn spoils all that follow.
const (
	honestStart = `(def total 0) (defn worth [rows] (->> rows (filter #(odd? (:id %))) (sum-by :amount)))`
	honestTurn  = `(def total (+ total (worth (for [i (range 20)] {:id i :amount data/n})) (tool/double :n data/n))) total`
)

// A soak runs sessions at once. If it has a deadline, every tenth is runaway.
type soak struct {
	testing.TB
	sessions, turns int
	deadline        time.Duration // of a runaway turn; an honest one has a minute

	mu         sync.Mutex
	overshoots []time.Duration
}

// What a soak measured.
type soaked struct {
	took                   time.Duration
	overshoots             []time.Duration // sorted
	idleBytes              int64           // for each session, after its last turn
	peakBytes, leakedBytes int64
}

func (s *soak) run() (m soaked) {
	env := newEnv(s, ptc.Limits{Timeout: time.Minute, HeapBytes: 1 << 20, ResultBytes: 10_000, ToolCalls: 20},
		ptc.NewTool("double", ptc.Read, func(_ context.Context, in struct{ N int }) (int, error) { return 2 * in.N, nil }),
		tool("hang", func(ctx context.Context, _ arguments) (any, error) { <-ctx.Done(); return nil, ctx.Err() }))
	s.honest(env.NewSession(), 1) // fills the tables that the process keeps
	s.overshoots = make([]time.Duration, 0, s.sessions*s.turns/10)
	goroutines, floor := runtime.NumGoroutine(), liveBytes()

	var wg sync.WaitGroup
	sessions := make([]*ptc.Session, s.sessions)
	start := time.Now()
	for i := range sessions {
		sessions[i] = env.NewSession()
		if i%10 == 9 && s.deadline > 0 {
			wg.Go(func() { s.runaway(sessions[i], i/10) })
		} else {
			wg.Go(func() { s.honest(sessions[i], s.turns) })
		}
	}
	m.peakBytes = peakWhile(wg.Wait)
	m.took, m.overshoots = time.Since(start), s.overshoots
	slices.Sort(m.overshoots)

	wait.Until(s, "no goroutine is left", func() bool { return runtime.NumGoroutine() <= goroutines })
	withSessions := liveBytes()
	clear(sessions)
	after := liveBytes()
	m.idleBytes, m.leakedBytes = (withSessions-after)/int64(s.sessions), after-floor
	runtime.KeepAlive(sessions)

	// Go keeps the record of each goroutine that it has made, of under 1 KB.
	if m.idleBytes > 16<<10 || m.leakedBytes > 256<<10+int64(s.sessions)*2<<10 {
		s.Errorf("an idle session takes %d bytes, and %d are left without any", m.idleBytes, m.leakedBytes)
	}
	return m
}

func (s *soak) honest(session *ptc.Session, turns int) {
	source, total := honestStart+honestTurn, 0
	for n := range turns {
		r, err := session.Eval(s.Context(), source, arguments{"n": n})
		source, total = honestTurn, total+12*n
		if verdict(r, err) != strconv.Itoa(total) {
			s.Errorf("turn %d gave %v, %v; want %d", n, r.Value, err, total)
		}
	}
}

func (s *soak) runaway(session *ptc.Session, first int) {
	for n := range s.turns {
		turn, due := runaways[(first+n)%len(runaways)], time.Now().Add(s.deadline)
		ctx, cancel := context.WithDeadline(s.Context(), due)
		got := verdict(session.Eval(ctx, "(def damage 1) "+turn.source, nil))
		cancel()
		switch {
		case got != "timeout" && got != turn.reason || session.Names() != nil:
			s.Errorf("%s gave %s, and left %v", turn.source, got, session.Names())
		case got == "timeout":
			late := time.Since(due)
			s.mu.Lock()
			s.overshoots = append(s.overshoots, late)
			s.mu.Unlock()
		}
	}
}

// peakWhile samples the memory that Go holds from the system.
func peakWhile(work func()) (peak int64) {
	done := make(chan struct{})
	go func() { work(); close(done) }()
	sample := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	for {
		metrics.Read(sample)
		peak = max(peak, int64(sample[0].Value.Uint64()-sample[1].Value.Uint64()))
		select {
		case <-done:
			return peak
		case <-time.After(5 * time.Millisecond):
		}
	}
}

func TestSoak(t *testing.T) {
	(&soak{TB: t, sessions: 100, turns: 20, deadline: 2 * time.Millisecond}).run()
}

// BenchmarkSoak runs 100,000 turns in 1,000 sessions at once, with runaways and without.
//
//	GOMAXPROCS=2 go test -run '^$' -bench Soak -benchtime 1x
func BenchmarkSoak(b *testing.B) {
	const sessions, turns = 1000, 100
	for _, way := range []struct {
		name     string
		deadline time.Duration
	}{{"runaways", 5 * time.Millisecond}, {"honest", 0}} {
		b.Run(way.name, func(b *testing.B) {
			var m soaked
			for b.Loop() {
				m = (&soak{TB: b, sessions: sessions, turns: turns, deadline: way.deadline}).run()
			}
			if n := len(m.overshoots); n > 0 {
				b.ReportMetric(m.overshoots[n/2].Seconds()*1e3, "ms-median-overshoot")
				b.ReportMetric(m.overshoots[n*99/100].Seconds()*1e3, "ms-p99-overshoot")
				b.ReportMetric(m.overshoots[n-1].Seconds()*1e3, "ms-worst-overshoot")
			}
			b.ReportMetric(sessions*turns/m.took.Seconds(), "turns/s")
			b.ReportMetric(float64(m.idleBytes), "B/idle-session")
			b.ReportMetric(float64(m.peakBytes)/1e6, "MB-peak")
			b.ReportMetric(float64(m.leakedBytes)/1e6, "MB-left")
		})
	}
}
