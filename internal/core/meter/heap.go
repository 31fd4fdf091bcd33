package meter

import "github.com/ptc/ptc/internal/core/fault"

// Alloc pays for n bytes that are about to be allocated. Garbage is forgiven
// at the next measurement, so whatever must go on counting has to be
// reachable from the roots.
func (m *Meter) Alloc(n int) error {
	if uint64(n) > uint64(max(m.room, 0)) {
		return m.measure(n)
	}
	m.room -= int64(n)
	return nil
}

// AllocEach is Alloc for count items of size bytes, where the product may overflow.
func (m *Meter) AllocEach(count, size int) error {
	if size > 0 && count > huge/size {
		return m.measure(huge)
	}
	return m.Alloc(count * size)
}

// Charge is Alloc for a few kilobytes at most, which are allocated either way.
func (m *Meter) Charge(n int) {
	m.room -= int64(n)
	if m.room < 0 {
		m.overdrawn(n)
	}
}

func (m *Meter) overdrawn(n int) {
	m.room += int64(n)
	_ = m.measure(n)
}

// measure walks the live heap, and then grants or refuses the request. The
// next walk is at least a quarter of the quota away, so a program just under
// its quota cannot turn every allocation into one.
func (m *Meter) measure(request int) error {
	if m.err != nil {
		return m.err
	}
	if request < 0 || request > huge {
		request = huge
	}
	quota := m.limits.HeapBytes
	if m.roots != nil && int64(request) <= quota {
		m.recount(m.roots.LiveBytes())
		if m.err == nil && m.inUse()+int64(request) > quota {
			m.recount(m.roots.Trim(m.inUse(), quota-int64(request)))
		}
		if m.err != nil {
			return m.err
		}
		m.peak = max(m.peak, m.inUse(), 1)
	}
	if m.inUse()+int64(request) > quota {
		return m.Trip(fault.New(fault.MemoryExceeded, "the program needs more than its %d bytes of live data", quota).
			WithHint("keep less data at once: filter or aggregate earlier"))
	}
	m.room -= int64(request)
	return nil
}

// recount takes a measurement as the bytes in use.
func (m *Meter) recount(live int64) {
	if m.err == nil {
		m.freed += m.inUse() - live
		m.Resume(Balance{InUse: live, measured: live})
	}
}

// Affords reports whether Alloc would grant n bytes with no more ado. It is for
// room that would be welcome and is not needed, so it never trips m for memory.
func (m *Meter) Affords(n int) bool { return int64(n) <= m.room || m.affordsOnceMeasured(int64(n)) }

func (m *Meter) affordsOnceMeasured(n int64) bool {
	quota := m.limits.HeapBytes
	if m.err != nil || m.roots == nil || m.inUse()-m.measured < quota/4 {
		return false
	}
	m.recount(m.roots.LiveBytes())
	m.peak = max(m.peak, min(m.inUse(), quota), 1)
	if m.inUse() > quota {
		_ = m.measure(0)
	}
	return m.err == nil && m.inUse()+n <= quota
}

// Overdraw charges for n bytes that take the place of as many others. It refuses nothing; the next Alloc may.
func (m *Meter) Overdraw(n int) { m.room -= int64(n) }

// Quota returns the limit on live bytes.
func (m *Meter) Quota() int { return int(m.limits.HeapBytes) }

// Settle measures now if more than the quota may be in use. A session calls it
// before committing, so that what it keeps leaves room for the next turn.
func (m *Meter) Settle() error {
	if m.inUse() > m.limits.HeapBytes {
		return m.measure(0)
	}
	return m.Err()
}

func (m *Meter) inUse() int64 { return m.ceiling - m.room }

// A Balance is the heap account that a session carries from turn to turn.
type Balance struct {
	InUse    int64 // an upper bound on the live bytes
	measured int64
}

// Balance returns the account as it stands.
func (m *Meter) Balance() Balance { return Balance{m.inUse(), m.measured} }

// Resume takes over an account.
func (m *Meter) Resume(b Balance) {
	if m.err != nil {
		return
	}
	quota := m.limits.HeapBytes
	m.measured = min(b.measured, quota)
	m.ceiling = max(quota, m.measured+quota/4)
	m.room = m.ceiling - b.InUse
}

// PeakBytes returns the largest measured size, or the bytes charged if no measurement was needed.
func (m *Meter) PeakBytes() int64 {
	if m.peak == 0 {
		return m.inUse()
	}
	return m.peak
}

// ChargedBytes returns all that has been charged, garbage included.
func (m *Meter) ChargedBytes() int64 { return m.inUse() + m.freed }

// Unmetered lifts the heap quota until the returned function is called, and
// then forgets what was charged. It is for copies made for the host, whose
// size another limit bounds. Steps and the deadline still apply.
func (m *Meter) Unmetered() (restore func()) {
	if m.isLifted {
		return func() {}
	}
	m.lift()
	return m.lower
}

// Metered brings the quota back, if it has been lifted, until the returned function is called.
// It is for the program's own code, which such a copy may have to run.
func (m *Meter) Metered() (restore func()) {
	if !m.isLifted {
		return func() {}
	}
	m.lower()
	return m.lift
}

func (m *Meter) lift() {
	m.isLifted, m.trueRoom, m.trueCeiling = true, m.room, m.ceiling
	if m.err == nil {
		m.room, m.ceiling = huge, huge+m.inUse()
	}
}

func (m *Meter) lower() {
	m.isLifted, m.room, m.ceiling = false, m.trueRoom, m.trueCeiling
	if m.err != nil {
		m.room, m.ceiling = -1, m.trueCeiling-m.trueRoom-1
	}
}
