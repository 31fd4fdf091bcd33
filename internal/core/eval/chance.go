package eval

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

// NewSeed returns 128 random bits as text.
func NewSeed() string { return fmt.Sprintf("%016x%016x", rand.Uint64(), rand.Uint64()) }

// Random returns the evaluation's source of chance. The tasks of pmap share it,
// and draw in the same order each time, since they take turns in the same order.
func (t *Thread) Random() *rand.Rand {
	if t.Chance == nil {
		newSeed := t.Seed
		if newSeed == nil {
			newSeed = NewSeed
		}
		var seed [32]byte
		copy(seed[:], newSeed())
		t.Chance = rand.New(rand.NewChaCha8(seed))
	}
	return t.Chance
}

// Wait lets d pass, or the deadline. Other tasks run meanwhile.
func (t *Thread) Wait(d time.Duration) error {
	return t.Await(func(ctx context.Context) {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	})
}
