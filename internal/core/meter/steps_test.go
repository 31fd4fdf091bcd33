package meter

import (
	"context"
	"errors"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/ptc/ptc/internal/core/fault"
)

func TestTheStepLimitIsExact(t *testing.T) {
	for _, limit := range []int64{1, ration - 1, ration, ration + 1, 3*ration + 5} {
		m := started(t.Context(), Limits{Steps: limit}, nil)
		for range limit {
			granted(t, m.Step(1))
		}
		equal(t, "steps", m.Steps(), limit)
		refused(t, m.Step(1), fault.StepsExceeded)
	}
}

func TestWaysToPaySteps(t *testing.T) {
	m := started(t.Context(), Limits{Steps: 10}, nil)
	granted(t, m.Scan(3*bytesPerStep))
	equal(t, "steps of a scan", m.Steps(), 4)
	equal(t, "must refuel at the limit", m.Spend(6), false)
	equal(t, "must refuel past it", m.Spend(1), true)
	refused(t, m.Refuel(), fault.StepsExceeded)

	m.Start(t.Context(), Limits{Steps: 10}, nil)
	m.Tick(11)
	refused(t, m.Err(), fault.StepsExceeded)
}

func TestCancelingIsNoticedWithinARation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	m := started(ctx, Limits{}, nil)
	granted(t, m.Step(ration+1))
	cancel()
	granted(t, m.Step(ration))
	refused(t, m.Step(1), fault.Canceled)
}

func TestAContextThatHasEnded(t *testing.T) {
	canceled, cancel := context.WithCancel(t.Context())
	cancel()
	late, cancel := context.WithDeadline(t.Context(), time.Unix(0, 0))
	defer cancel()
	for ctx, want := range map[context.Context]fault.Reason{canceled: fault.Canceled, late: fault.Timeout} {
		err := started(ctx, Limits{}, nil).Err()
		refused(t, err, want)
		equal(t, "has the context's error", errors.Is(err, ctx.Err()), true)
	}
}

// endsIn checks that m has exactly d left. It needs the clock of synctest.
func endsIn(t *testing.T, m *Meter, d time.Duration) {
	t.Helper()
	granted(t, m.Poll())
	time.Sleep(d - time.Nanosecond)
	granted(t, m.Poll())
	time.Sleep(time.Nanosecond)
	refused(t, m.Poll(), fault.Timeout)
}

func TestTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := started(t.Context(), Limits{Timeout: time.Second}, nil)
		endsIn(t, m, time.Second)
		equal(t, "is a deadline's error", errors.Is(m.Err(), context.DeadlineExceeded), true)
	})
}

func TestAWaitForACorePutsOffTheTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, delays := started(t.Context(), Limits{Timeout: time.Second}, nil), new(Delays)
		m.ShareCores(delays)
		defer m.Stop()
		granted(t, m.Poll())
		delays.total.Add(int64(time.Minute))
		endsIn(t, m, time.Minute+time.Second)
	})
}

func TestNarrow(t *testing.T) {
	for name, c := range map[string]struct {
		timeout, narrowed, want time.Duration
		restore                 bool
	}{
		"sooner":     {timeout: time.Minute, narrowed: time.Second, want: time.Second},
		"later":      {timeout: time.Minute, narrowed: time.Hour, want: time.Minute},
		"no timeout": {narrowed: time.Second, want: time.Second},
		"restored":   {timeout: time.Minute, narrowed: time.Second, want: time.Minute, restore: true},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				m := started(t.Context(), Limits{Timeout: c.timeout}, nil)
				restore := m.Narrow(c.narrowed)
				if c.restore {
					restore()
				}
				endsIn(t, m, c.want)
			})
		})
	}
}

func TestEarlierWaitsGiveNoExtraTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, delays := new(Meter), new(Delays)
		delays.total.Add(int64(time.Hour))
		for _, narrowed := range []time.Duration{time.Minute, time.Second} {
			m.Start(t.Context(), Limits{Timeout: 2 * time.Second}, nil)
			m.ShareCores(delays)
			m.Narrow(narrowed)
			endsIn(t, m, min(narrowed, 2*time.Second))
			m.Stop()
		}
	})
}

func TestRestoringNoTimeout(t *testing.T) {
	m := started(t.Context(), Limits{}, nil)
	restore := m.Narrow(time.Hour)
	restore()
	_, timed := m.Deadline()
	equal(t, "has a deadline", timed, false)
}

func TestFuelCannotWrapAroundAfterTripping(t *testing.T) {
	m := started(t.Context(), Limits{Steps: 1}, nil)
	refused(t, m.Step(2), fault.StepsExceeded)
	for range 4 {
		refused(t, m.Step(math.MaxInt/2), fault.StepsExceeded)
	}
}

func TestALongEvaluationHoldsACoreUntilItStops(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m := started(t.Context(), Limits{}, nil)
		m.ShareCores(nil)
		granted(t, m.Step(ration))
		equal(t, "cores held in the first ration", cores.running, 0)
		granted(t, m.Step(1))
		equal(t, "cores held after it", cores.running, 1)
		equal(t, "is long at first", m.isLong, false)
		time.Sleep(firstSlice)
		granted(t, m.Refuel())
		equal(t, "is long after a slice", m.isLong, true)
		m.Stop()
		equal(t, "cores held at the end", cores.running, 0)
	})
}
