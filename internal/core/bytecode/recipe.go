package bytecode

import (
	"fmt"
	"hash/fnv"
)

// A Recipe is all that the code of a session's turn depends on, besides its source and its Env.
type Recipe struct {
	Names      int  // that the session had
	HasEffects bool // the session's, before the turn
	// Plain and Alone are the settings of those names.
	Plain, Alone bool
	Optimized    bool // which the heap quota has a say in
}

// Fingerprint tells whether a frame of one compilation of a function can go on in another.
func (b *Body) Fingerprint() int64 {
	sum := fnv.New64a()
	for i := range b.Code {
		in := &b.Code[i]
		fmt.Fprintln(sum, in.Op(), in.Top(), in.A, in.B, in.C, constant(in))
		if in.K.IsSmallNumber() {
			fmt.Fprintln(sum, in.K.Int())
		}
	}
	return int64(sum.Sum64())
}
