// Package meter enforces the step, time and live-heap quotas of one evaluation.
//
// Go can recover neither from a failed allocation nor from a stack overflow,
// and cannot stop a goroutine, so all work pays before it is done. The fast
// paths are a subtraction and a branch: Step draws on a small ration of fuel,
// and Alloc on the room left before the next measurement. Only when one runs
// out does the meter read the clock or walk the heap.
//
// A tripped meter stays tripped, and every later Step and Alloc fails. So work
// of a small fixed size may use Tick and Charge, which report nothing: the
// loop around it stops at its next Step, and whoever started the evaluation
// checks Err before using a result.
//
// Evaluations that compute for long take turns on the cores (cores.go), and the
// wait for a turn does not count toward a timeout.
package meter

import (
	"context"
	"math"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
)

// The depth limits. They are fixed because they protect Go's stack.
const (
	MaxSourceDepth = 1_000   // nested forms, also after expansion
	MaxCallDepth   = 100_000 // Lisp calls
	MaxReentries   = 10_000  // calls made by builtins
	MaxDataDepth   = 10_000  // data being printed, compared, hashed or parsed
)

const (
	ration       = 4096 // steps between two looks at the clock
	bytesPerStep = 64
	levelBytes   = 512               // about what Go's stack grows by for a level of data
	huge         = math.MaxInt64 / 8 // sums of a few of these cannot overflow
)

// Limits are the quotas of an evaluation. A zero field is no limit: the public
// API fills in its defaults before they get here.
type Limits struct {
	Timeout   time.Duration
	HeapBytes int64
	Steps     int64
	Spent     time.Duration // of the Timeout, by an earlier part of a resumed run
}

// Roots can measure the live heap.
type Roots interface {
	LiveBytes() int64
	// Trim tries to bring that many live bytes down to a goal, at a greater cost, and returns what is left.
	Trim(live, goal int64) int64
}

// A Meter belongs to one goroutine at a time. Call Start before using it.
type Meter struct {
	fuel int64 // steps left in the ration
	room int64 // bytes that may be charged before the next measurement

	// StackBytes estimates the most that Go's stack has held. A stack is slow to shrink again.
	StackBytes int

	granted  int64 // steps handed out as fuel
	ceiling  int64 // room plus the bytes in use
	measured int64
	peak     int64
	freed    int64 // bytes that measurements found to be garbage

	isLifted              bool // by Unmetered, which puts the next two aside
	trueRoom, trueCeiling int64

	limits   Limits
	ctx      context.Context
	deadline time.Time // less the delay; set at the first poll, since time.Now costs more than a short run
	roots    Roots
	err      *fault.Error

	share
}

// Start readies m for an evaluation. With nil roots, nothing charged is ever forgiven.
func (m *Meter) Start(ctx context.Context, limits Limits, roots Roots) {
	if limits.HeapBytes <= 0 || limits.HeapBytes > huge {
		limits.HeapBytes = huge
	}
	if limits.Steps <= 0 {
		limits.Steps = huge
	}
	m.limits, m.ctx, m.roots = limits, ctx, roots
	m.deadline, m.err = time.Time{}, nil
	m.granted = min(ration, limits.Steps)
	m.fuel = m.granted
	m.room, m.ceiling = limits.HeapBytes, limits.HeapBytes
	m.measured, m.peak, m.freed, m.StackBytes = 0, 0, 0, 0
	if ctx.Err() != nil {
		m.Interrupt()
	}
}

// Stop drops what m refers to, so that it can wait in a pool.
func (m *Meter) Stop() {
	m.LeaveCore()
	m.ctx, m.roots, m.err, m.delays = nil, nil, nil, nil
}

// Err returns the limit that tripped m, or nil.
func (m *Meter) Err() error {
	if m.err == nil {
		return nil
	}
	return m.err
}

// Trip stops the evaluation with e, unless it has been stopped. It returns Err.
func (m *Meter) Trip(e *fault.Error) error {
	if m.err == nil {
		m.err = e
		m.granted -= m.fuel + 1
		m.ceiling -= m.room + 1
		m.fuel, m.room = -1, -1
	}
	return m.err
}

// Untrip undoes a Trip that was not for a limit.
func (m *Meter) Untrip() {
	m.err = nil
	m.Resume(m.Balance())
}

// Descend trips m if data being traversed has reached depth MaxDataDepth. It pays a step,
// and more where Go's stack must grow.
func (m *Meter) Descend(depth int) error {
	if depth > MaxDataDepth {
		return m.Trip(fault.New(fault.DepthExceeded, "data is nested more than %d levels deep", MaxDataDepth))
	}
	grown := max(depth*levelBytes-m.StackBytes, 0)
	m.StackBytes += grown
	return m.Step(1 + grown/128)
}
