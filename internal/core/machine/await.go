package machine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/ptc/ptc/internal/core/eval"
)

// An outcome is how awaited work ended.
type outcome struct {
	err  error
	late bool // its context had ended
}

// Await implements eval.Engine.
func (m *machine) Await(work func(ctx context.Context)) error {
	if err := m.Poll(); err != nil {
		return err
	}
	if work == nil {
		return m.giveWay()
	}
	deadline, _ := m.Deadline()
	delayBefore, _ := m.OthersDelay()
	ctx, cancel := context.WithDeadline(m.Context(), deadline)
	defer cancel()
	done := make(chan outcome, 1)
	go func() {
		var err error = &eval.Panic{Text: "the goroutine exited"}
		defer func() {
			if r := recover(); r != nil {
				err = &eval.Panic{Text: fmt.Sprint(r)}
			}
			done <- outcome{err, ctx.Err() != nil}
		}()
		growStack()
		work(ctx)
		err = nil
	}()
	if m.worker != nil && !m.worker.yield(struct{}{}) {
		return errStopped
	}
	o, ended := m.waitFor(done, ctx.Done())
	if !ended || o.late {
		if delay, goesOn := m.OthersDelay(); delay == delayBefore && !goesOn {
			m.Interrupt()
		}
	}
	if !ended {
		o = m.waitLonger(done)
	}
	return cmp.Or(m.Poll(), o.err)
}

// giveWay lets the other workers run, exactly as a wait would.
func (m *machine) giveWay() error {
	if m.worker != nil && !m.worker.yield(struct{}{}) {
		return errStopped
	}
	return m.Err()
}

// growStack makes room for a tool while there are hardly any frames to move. Growing as it went took half the time of a quick call.
//
//go:noinline
func growStack() {
	var room [5 << 10]byte
	keep(&room)
}

//go:noinline
func keep(*[5 << 10]byte) {}

// waitFor waits for work to end, or else for giveUp, and holds no core meanwhile.
func (m *machine) waitFor(done <-chan outcome, giveUp <-chan struct{}) (o outcome, ended bool) {
	if len(done) > 0 {
		return <-done, true
	}
	m.LeaveCore()
	select {
	case o = <-done:
		m.Rejoin()
		return o, true
	case <-giveUp:
		return o, false
	}
}

// waitLonger goes on waiting for work that is an evaluation, whose waits for a core put the deadline off.
func (m *machine) waitLonger(done <-chan outcome) outcome {
	const recheck = 10 * time.Millisecond
	for m.Err() == nil {
		_, goesOn := m.OthersDelay()
		deadline, _ := m.Deadline()
		if m.Context().Err() != nil || !goesOn && time.Until(deadline) <= 0 {
			m.Interrupt()
			break
		}
		ctx, cancel := context.WithTimeout(m.Context(), max(time.Until(deadline), recheck))
		o, ended := m.waitFor(done, ctx.Done())
		cancel()
		if ended {
			return o
		}
	}
	return outcome{}
}
