package kernel

import (
	"hash/maphash"
	"math"
	"strings"
	"sync"

	"github.com/ptc/ptc/internal/provider"
)

// Spending is what a run asked of models, and what its programs show of their progress.
type Spending struct {
	Turns               int // requests sent to a model
	TokensIn, TokensOut int64
	Cost                float64
	// Uncounted and Unpriced are the replies that stated no tokens, and no cost.
	Uncounted, Unpriced int

	Repeated int // programs that their mission had been given before
	Idle     int // programs that defined, called and returned nothing, and replies that held no program
}

// A Tally adds up the Spending of one run. A nil *Tally counts nothing.
type Tally struct {
	mu    sync.Mutex
	spent Spending
	seed  maphash.Seed
	seen  map[uint64]bool // hashes of programs, which would be too large to keep

	outages
}

// Spending returns the counts so far.
func (t *Tally) Spending() Spending {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.spent
}

// request counts a request that was let through to a model.
func (t *Tally) request(answered bool, tokens *provider.Tokens) {
	t.mu.Lock()
	defer t.mu.Unlock()
	s := &t.spent
	s.Turns++
	if !answered {
		return
	}
	if tokens == nil {
		s.Uncounted++
		s.Unpriced++
		return
	}
	// The figures are a server's, and must not be able to wrap a total round.
	s.TokensIn += int64(min(tokens.Input, math.MaxInt32))
	s.TokensOut += int64(min(tokens.Output, math.MaxInt32))
	if tokens.TotalCost == nil {
		s.Unpriced++
	} else {
		s.Cost += min(max(*tokens.TotalCost, 0), math.MaxInt32)
	}
}

// program counts a program that a mission has evaluated.
func (t *Tally) program(j *job, e *Evaluation, defined bool) {
	if t == nil {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if !defined && !e.Called && e.Verdict != Returned && e.Verdict != Failed {
		t.spent.Idle++
	}
	if j.hasParams { // one program is meant to serve many
		return
	}
	if t.seen == nil {
		t.seed, t.seen = maphash.MakeSeed(), map[uint64]bool{}
	}
	key := maphash.Comparable(t.seed, [2]string{string(j.env.place), strings.TrimSpace(j.source)})
	if t.seen[key] {
		t.spent.Repeated++
	}
	t.seen[key] = true
}

// noProgram counts a reply in which an agent found nothing to run.
func (t *Tally) noProgram() {
	if t != nil {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.spent.Idle++
	}
}
