package toolgate

import (
	"maps"
	"sync"
)

// quota spends one call, or refuses it.
func quota(c *Call, next Gate) error {
	if c.Tool.Served() {
		return next.Pass(c)
	}
	if !c.Quota.spend(c.Tool.Name) {
		return &Failure{Kind: LimitExceeded, Reason: CapabilityQuota}
	}
	c.Thread.ToolCalls++
	return next.Pass(c)
}

// A Quota bounds the calls of one run, and counts them. Evaluations on different goroutines may share one.
type Quota struct {
	ArgumentBytes, ResultBytes int64 // of one call's JSON
	Calls                      int
	CallsPerName               int // 0 for no such limit, and then no count by name is kept

	mu     sync.Mutex
	total  int
	byName map[string]int
}

// Counts returns the calls let through, by name.
func (q *Quota) Counts() map[string]int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return maps.Clone(q.byName)
}

func (q *Quota) spend(name string) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.total >= q.Calls || q.CallsPerName > 0 && q.byName[name] >= q.CallsPerName {
		return false
	}
	q.total++
	if q.CallsPerName > 0 {
		if q.byName == nil {
			q.byName = map[string]int{}
		}
		q.byName[name]++
	}
	return true
}
