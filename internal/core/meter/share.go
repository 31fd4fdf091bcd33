package meter

import (
	"runtime"
	"sync/atomic"
	"time"
)

// How long an evaluation keeps a core: at first, and once it has turned out to be long.
const (
	firstSlice = 500 * time.Microsecond
	longSlice  = 2 * time.Millisecond
)

// A share is an evaluation's part in the cores. One that ends within its first
// ration of steps asks for none, unless others are waiting.
type share struct {
	delays *Delays // nil if the meter takes no part
	own    Delays
	waited time.Duration // its own part of delays

	since  time.Time // when it got the core that it holds, or zero
	isLong bool
}

// Delays adds up waits for a core, which no timeout counts. An evaluation that
// waits for another shares one with it, so that neither pays for the other's.
type Delays struct {
	total   atomic.Int64
	waiting atomic.Int32
}

// Total returns the waits so far.
func (d *Delays) Total() time.Duration { return time.Duration(d.total.Load()) }

// ShareCores makes a started meter take turns with the others, until Stop. The delays may be nil.
func (m *Meter) ShareCores(delays *Delays) {
	m.delays, m.waited = delays, 0
	if delays == nil {
		m.delays = &m.own
	}
	m.Rejoin()
}

// Rejoin asks for a core if others are waiting for one. It follows a wait for anything else.
func (m *Meter) Rejoin() {
	m.isLong = false
	if cores.crowded.Load() && m.since.IsZero() && m.err == nil {
		m.takeCore(time.Now())
	}
}

// LeaveCore gives up any core. It comes before a wait for anything else.
func (m *Meter) LeaveCore() {
	if !m.since.IsZero() {
		cores.give(time.Since(m.since), m.isLong)
		m.since = time.Time{}
	}
}

// takeTurns makes sure of a core, and passes it on when its slice is over.
func (m *Meter) takeTurns() {
	now := time.Now()
	switch held := now.Sub(m.since); {
	case m.since.IsZero():
		m.takeCore(now)
	case held >= longSlice || held >= firstSlice && !m.isLong:
		m.LeaveCore()
		m.isLong = true
		m.takeCore(now)
	case cores.full.Load():
		// With no idle core Go's collector marks only when we yield, and until it has
		// finished every store pays for its barrier. This is worth a seventh on one core.
		runtime.Gosched()
	}
}

func (m *Meter) takeCore(asked time.Time) {
	m.delays.waiting.Add(1)
	ok := cores.take(m.ctx, m.isLong)
	if ok && (m.isLong || cores.crowded.Load()) {
		runtime.Gosched() // tools, timers and the collector go first, or they would wait 10 ms for Go to step in
	}
	now := time.Now()
	m.waited += now.Sub(asked)
	m.delays.total.Add(int64(now.Sub(asked)))
	m.delays.waiting.Add(-1)
	if ok {
		m.since = now
	} else {
		m.Interrupt()
	}
}

// delay returns the waits for a core so far, of m and of those that it shares them with.
func (m *Meter) delay() time.Duration {
	if m.delays == nil {
		return 0
	}
	return m.delays.Total()
}

// OthersDelay returns how long the evaluations that m shares its delays with have waited for a core, and whether one still does.
func (m *Meter) OthersDelay() (_ time.Duration, goesOn bool) {
	goesOn = m.delays.waiting.Load() > 0
	return m.delay() - m.waited, goesOn
}
