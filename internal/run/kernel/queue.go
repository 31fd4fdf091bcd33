package kernel

import (
	"slices"
	"sync"
)

// A queue gives out the turn to use the missions, first come first served.
type queue struct {
	mu      sync.Mutex
	tickets []chan struct{} // the first has the turn
}

// join returns a ticket, which is closed when its turn has come.
func (q *queue) join() chan struct{} {
	q.mu.Lock()
	defer q.mu.Unlock()
	ticket := make(chan struct{})
	q.tickets = append(q.tickets, ticket)
	if len(q.tickets) == 1 {
		close(ticket)
	}
	return ticket
}

// leave gives up a ticket, or its turn. It does nothing the second time.
func (q *queue) leave(ticket chan struct{}) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if i := slices.Index(q.tickets, ticket); i >= 0 {
		if q.tickets = slices.Delete(q.tickets, i, i+1); i == 0 && len(q.tickets) > 0 {
			close(q.tickets[0])
		}
	}
}

func (q *queue) busy() bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	return len(q.tickets) > 0
}
