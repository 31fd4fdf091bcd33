package meter

import (
	"context"
	"errors"
	"testing"

	"github.com/ptc/ptc/internal/core/fault"
)

func started(ctx context.Context, limits Limits, roots Roots) *Meter {
	m := new(Meter)
	m.Start(ctx, limits, roots)
	return m
}

func granted(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("refused: %v", err)
	}
}

func refused(t *testing.T, err error, want fault.Reason) {
	t.Helper()
	e, ok := errors.AsType[*fault.Error](err)
	if !ok || e.Reason != want {
		t.Fatalf("got %v, want %s", err, want)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func TestTrippingSticks(t *testing.T) {
	m := started(t.Context(), Limits{HeapBytes: quota}, new(heap))
	granted(t, m.Step(7))
	granted(t, m.Alloc(9))
	refused(t, m.Trip(fault.New(fault.Internal, "first")), fault.Internal)

	refused(t, m.Trip(fault.New(fault.Canceled, "second")), fault.Internal)
	refused(t, m.Step(0), fault.Internal)
	refused(t, m.Alloc(1), fault.Internal)
	refused(t, m.Poll(), fault.Internal)
	refused(t, m.Settle(), fault.Internal)
	equal(t, "Affords", m.Affords(1), false)
	equal(t, "steps", m.Steps(), 7)
	equal(t, "bytes", m.ChargedBytes(), 9)

	m.Resume(Balance{})
	refused(t, m.Alloc(1), fault.Internal)
	m.Unmetered()
	refused(t, m.Alloc(1), fault.Internal)
}

func TestStartForgetsTheLastEvaluation(t *testing.T) {
	m := started(t.Context(), Limits{Steps: 5, HeapBytes: quota}, new(heap))
	granted(t, m.Alloc(quota))
	granted(t, m.Alloc(quota))
	granted(t, m.Descend(1))
	refused(t, m.Step(1), fault.StepsExceeded)

	m.Start(t.Context(), Limits{}, nil)
	granted(t, m.Err())
	equal(t, "steps", m.Steps(), 0)
	equal(t, "charged", m.ChargedBytes(), 0)
	equal(t, "peak", m.PeakBytes(), 0)
	equal(t, "stack", m.StackBytes, 0)
}

func TestZeroIsNoLimit(t *testing.T) {
	m := started(t.Context(), Limits{}, nil)
	granted(t, m.Step(1<<40))
	granted(t, m.Alloc(1<<40))
	_, timed := m.Deadline()
	equal(t, "has a deadline", timed, false)
}

func TestDepth(t *testing.T) {
	m := started(t.Context(), Limits{}, nil)
	granted(t, m.Descend(MaxDataDepth))
	granted(t, m.Descend(1))
	equal(t, "stack", m.StackBytes, MaxDataDepth*levelBytes)
	equal(t, "steps", m.Steps(), 2+MaxDataDepth*4)
	refused(t, m.Descend(MaxDataDepth+1), fault.DepthExceeded)
	refused(t, m.Err(), fault.DepthExceeded)
}
