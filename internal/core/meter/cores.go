package meter

import (
	"container/list"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Go gives each busy goroutine 10 ms in turn and cannot say who ran when. So with
// many evaluations at once, each would pay for its neighbours' time and notice
// its deadline late. Instead they queue here, and only one for each core computes.
//
// There are two queues: for evaluations that have just begun or had a tool's
// answer, and for those that have computed for a while. Each gets half of the
// time, so a short run never waits for all the long ones, and neither starves.
type scheduler struct {
	crowded atomic.Bool // someone is waiting
	full    atomic.Bool // every core was taken when one was last given out

	mu        sync.Mutex
	running   int
	fresh     list.List // of chan struct{}, each closed when its turn has come
	long      list.List
	freshLead time.Duration // how much more time the fresh have had
	handOvers int
	watched   bool
}

// cores is shared by the whole process, as the cores are.
var cores scheduler

const (
	// maxLead keeps a queue that has long been empty from saving up time.
	maxLead = 10 * time.Millisecond
	// patience is how long all cores may go without changing hands before one more evaluation is let in.
	patience = 100 * time.Millisecond
)

// take waits for a core, and reports whether it got one before ctx ended.
func (s *scheduler) take(ctx context.Context, isLong bool) bool {
	s.mu.Lock()
	if n := runtime.GOMAXPROCS(0); s.running < n && !s.crowded.Load() {
		s.running++
		s.full.Store(s.running == n)
		s.mu.Unlock()
		return true
	}
	queue, turn := &s.fresh, make(chan struct{})
	if isLong {
		queue = &s.long
	}
	place := queue.PushBack(turn)
	s.crowded.Store(true)
	s.watch()
	s.mu.Unlock()

	select {
	case <-turn:
		return true
	case <-ctx.Done():
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	select {
	case <-turn:
		return true
	default:
		s.remove(queue, place)
		return false
	}
}

// give hands back a core that was held for so long.
func (s *scheduler) give(held time.Duration, wasLong bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if wasLong {
		held = -held
	}
	s.freshLead = max(-maxLead, min(s.freshLead+held, maxLead))
	s.running--
	s.handOvers++
	for s.crowded.Load() && s.running < runtime.GOMAXPROCS(0) {
		s.admit()
	}
}

// admit gives a core to the next in line.
func (s *scheduler) admit() {
	queue := &s.fresh
	if queue.Len() == 0 || s.freshLead > 0 && s.long.Len() > 0 {
		queue = &s.long
	}
	s.running++
	close(s.remove(queue, queue.Front()))
}

func (s *scheduler) remove(queue *list.List, place *list.Element) chan struct{} {
	turn := queue.Remove(place).(chan struct{})
	s.crowded.Store(s.fresh.Len()+s.long.Len() > 0)
	return turn
}

// watch keeps the queues moving if the cores' holders are stuck in the host's
// code, as in writing to a full pipe, or waiting for an evaluation of their own.
func (s *scheduler) watch() {
	if s.watched {
		return
	}
	s.watched = true
	before := s.handOvers
	time.AfterFunc(patience, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.watched = false
		if s.crowded.Load() && s.handOvers == before {
			s.admit()
		}
		if s.crowded.Load() {
			s.watch()
		}
	})
}
