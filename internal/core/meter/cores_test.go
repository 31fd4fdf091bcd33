package meter

import (
	"context"
	"runtime"
	"slices"
	"testing"
	"time"
)

// full returns a scheduler whose cores are all taken.
func full() *scheduler { return &scheduler{running: runtime.GOMAXPROCS(0), watched: true} }

func (s *scheduler) waiting() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.fresh.Len() + s.long.Len()
}

func TestFreshAndLongGetHalfTheTimeEach(t *testing.T) {
	s, served := full(), make(chan bool)
	for i, isLong := range []bool{true, true, true, false, false, false, false, false, false} {
		go func() { served <- s.take(t.Context(), isLong) && isLong }()
		for s.waiting() <= i {
			runtime.Gosched()
		}
	}
	var order []bool
	for isLong, held := false, time.Duration(0); len(order) < 9; order = append(order, isLong) {
		s.give(held, isLong)
		isLong, held = <-served, time.Millisecond
		if isLong {
			held *= 2
		}
	}
	if want := []bool{false, true, false, false, true, false, false, true, false}; !slices.Equal(order, want) || s.crowded.Load() {
		t.Errorf("got the order %v, want %v", order, want)
	}
}

func TestGivingUpLeavesTheQueue(t *testing.T) {
	s := full()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if s.take(ctx, false) || s.waiting() > 0 || s.crowded.Load() || s.running != runtime.GOMAXPROCS(0) {
		t.Errorf("%d wait, and %d run", s.waiting(), s.running)
	}
}

func TestStuckHoldersStopNobody(t *testing.T) {
	s := full()
	s.watched = false
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if !s.take(ctx, true) {
		t.Error("no core came")
	}
}
