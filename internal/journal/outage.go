package journal

import (
	"errors"

	"github.com/ptc/ptc/internal/provider"
)

// A provider's outage says nothing of the run. So long as the run has done nothing on the strength
// of one, the next attempt forgets that answer and makes the call again.

func (r *record) isOutage() bool {
	if r == nil || r.Type != answerRecord || r.Failure == nil {
		return false
	}
	failure, ok := errors.AsType[*provider.Error](r.Failure.error())
	return ok && failure.Outage()
}

// trackOutages sees each record that is read or written.
func (j *Journal) trackOutages(r *record) {
	switch {
	case r.isOutage():
		j.outages = append(j.outages, r)
	case r.Type != answerRecord && r.Type != readingsRecord:
		j.outages = nil
	}
}

// forgetOutages follows the reading of a journal. A write among them is then possibly done.
func (j *Journal) forgetOutages() {
	for _, r := range j.outages {
		if c := j.find(r.Evaluation, r.Call); c.reply == r {
			c.reply = nil
		}
	}
	j.outages = nil
}

// reopen drops an outage that the attempt which wrote the next record of c had forgotten.
func (c *call) reopen() {
	if c.reply.isOutage() {
		c.reply = nil
	}
}

// EndsInOutage reports whether the next attempt would try a failed call again.
func (j *Journal) EndsInOutage() bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.outages) > 0
}
