package kernel

import (
	"hash/maphash"
	"strings"
	"sync"
)

// A Tally counts the signs that a run's agents are stuck. Read it when the run has ended. A nil *Tally counts nothing.
type Tally struct {
	Repeated int // programs that their mission had been given before
	Idle     int // programs that defined, called and returned nothing, and replies that held no program

	mu   sync.Mutex
	seed maphash.Seed
	seen map[uint64]bool // hashes of programs, which would be too large to keep
}

// program counts a program that a mission has evaluated.
func (t *Tally) program(j *job, e *Evaluation, defined bool) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !defined && !e.Called && e.Verdict != Returned && e.Verdict != Failed {
		t.Idle++
	}
	if j.hasParams { // one program is meant to serve many
		return
	}
	if t.seen == nil {
		t.seed, t.seen = maphash.MakeSeed(), map[uint64]bool{}
	}
	key := maphash.Comparable(t.seed, [2]string{string(j.env.place), strings.TrimSpace(j.source)})
	if t.seen[key] {
		t.Repeated++
	}
	t.seen[key] = true
}

// noProgram counts a reply in which an agent found nothing to run.
func (t *Tally) noProgram() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.Idle++
	}
}
