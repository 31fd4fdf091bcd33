package meter

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
)

// Step pays for n steps. A step is one call, backward jump or item: some tens of nanoseconds.
func (m *Meter) Step(n int) error {
	m.fuel -= int64(n)
	if m.fuel < 0 {
		return m.Refuel()
	}
	return nil
}

// Scan pays for reading or writing n bytes at the speed of a copy.
func (m *Meter) Scan(n int) error { return m.Step(1 + n/bytesPerStep) }

// Tick is Step for bounded work that goes ahead either way.
func (m *Meter) Tick(n int) { _ = m.Step(n) }

// Spend pays n steps, and reports whether the caller must now Refuel.
// It makes no call, so the VM loop keeps its registers.
func (m *Meter) Spend(n int) bool {
	m.fuel -= int64(n)
	return m.fuel < 0
}

// Steps returns the steps paid so far.
func (m *Meter) Steps() int64 { return m.granted - m.fuel }

// Refuel checks the step limit, the clock and the context, and hands out a new ration.
func (m *Meter) Refuel() error {
	if m.err != nil {
		m.granted -= m.fuel + 1
		m.fuel = -1
		return m.err
	}
	spent := m.Steps()
	if spent > m.limits.Steps {
		return m.Trip(fault.New(fault.StepsExceeded, "the program took more than its %d steps", m.limits.Steps))
	}
	m.fuel = min(ration, m.limits.Steps-spent)
	m.granted = spent + m.fuel
	if m.delays != nil {
		m.takeTurns()
	}
	return m.Poll()
}

// Poll checks the clock and the context, at no cost in steps.
func (m *Meter) Poll() error {
	if m.err != nil {
		return m.err
	}
	// A context ends by a timer, which has to wait for a core if programs keep all of them busy.
	if due, ok := m.ctx.Deadline(); ok && time.Until(due) <= 0 {
		runtime.Gosched()
	}
	if deadline, ok := m.Deadline(); m.ctx.Err() != nil || ok && time.Until(deadline) <= 0 {
		m.Interrupt()
	}
	return m.Err()
}

// Deadline returns when the timeout passes, if there is one. Each wait for a core puts it off.
func (m *Meter) Deadline() (time.Time, bool) {
	if m.limits.Timeout <= 0 {
		return time.Time{}, false
	}
	if m.deadline.IsZero() {
		m.deadline = time.Now().Add(m.limits.Timeout - m.limits.Spent - m.delay())
	}
	return m.deadline.Add(m.delay()), true
}

// Narrow shortens the timeout to d from now, if that is sooner, until the returned function is called.
func (m *Meter) Narrow(d time.Duration) (restore func()) {
	m.Deadline()
	deadline, timeout := m.deadline, m.limits.Timeout
	if sooner := time.Now().Add(d - m.delay()); timeout <= 0 || sooner.Before(deadline) {
		m.deadline, m.limits.Timeout = sooner, d
	}
	return func() { m.deadline, m.limits.Timeout = deadline, timeout }
}

// Context returns the caller's context. It does not carry the timeout.
func (m *Meter) Context() context.Context { return m.ctx }

// Interrupt trips m because its context has ended or its deadline has passed.
func (m *Meter) Interrupt() {
	var e *fault.Error
	cause := m.ctx.Err()
	switch {
	case cause == nil:
		e = fault.New(fault.Timeout, "the program ran past its time limit of %v", m.limits.Timeout)
		cause = context.DeadlineExceeded
	case errors.Is(cause, context.DeadlineExceeded):
		e = fault.New(fault.Timeout, "the program ran past its caller's deadline")
	default:
		e = fault.New(fault.Canceled, "the run was canceled")
	}
	if own := context.Cause(m.ctx); own != nil && !errors.Is(cause, own) {
		cause = errors.Join(cause, own)
	}
	e.Cause = cause
	_ = m.Trip(e)
}
