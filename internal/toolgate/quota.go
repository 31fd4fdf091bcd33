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
	if spent := c.Quota.spend(c.Tool); spent != nil {
		if spent.Limit == "" {
			spent = nil
		}
		return &Failure{Kind: LimitExceeded, Reason: CapabilityQuota, Spent: spent}
	}
	c.Thread.ToolCalls++
	return next.Pass(c)
}

// A Quota bounds the calls of one run, and counts them. Evaluations on different goroutines may share one.
type Quota struct {
	ArgumentBytes, ResultBytes int64 // of one call's JSON
	Calls                      int
	CallsPerName               int    // 0 for no such limit, and then no count by name is kept
	Limit, PerNameLimit        string // the names of those two in documents, if they have any

	mu      sync.Mutex
	total   int
	byName  map[string]int
	byAlias map[string]int
}

// Counts returns the calls let through, by name.
func (q *Quota) Counts() map[string]int {
	q.mu.Lock()
	defer q.mu.Unlock()
	return maps.Clone(q.byName)
}

// Spent says which quota refused a call. It has a Tool, or else an Alias.
type Spent struct {
	Limit, Tool, Alias string
	Value              int
}

func (q *Quota) spend(tool *Tool) *Spent {
	q.mu.Lock()
	defer q.mu.Unlock()
	name := tool.Name
	switch capped := tool.MaxCalls > 0 && tool.MaxCalls < q.CallsPerName; {
	case capped && q.byAlias[tool.Alias] >= tool.MaxCalls:
		return &Spent{Limit: "max_calls", Alias: tool.Alias, Value: tool.MaxCalls}
	case q.total >= q.Calls:
		return &Spent{Limit: q.Limit, Tool: name, Value: q.Calls}
	case q.CallsPerName > 0 && q.byName[name] >= q.CallsPerName:
		return &Spent{Limit: q.PerNameLimit, Tool: name, Value: q.CallsPerName}
	case capped:
		if q.byAlias == nil {
			q.byAlias = map[string]int{}
		}
		q.byAlias[tool.Alias]++
	}
	q.total++
	if q.CallsPerName > 0 {
		if q.byName == nil {
			q.byName = map[string]int{}
		}
		q.byName[name]++
	}
	return nil
}
