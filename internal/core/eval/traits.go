package eval

import (
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// Traits are all that the compiler may assume of a builtin. The zero Traits
// assume nothing of how it treats its arguments, which is always safe.
type Traits struct {
	Use    Use
	Inline Inline

	// Storing is the builtin again, for one that sets keys, but with an Edit that believes the values' claims too.
	Storing *Builtin
	// Early, if set, may give the result for constant arguments while compiling.
	Early func(h *value.Heap, args []value.Value) (value.Value, bool)
	// TakesName quotes a lone argument that is a symbol, as in (doc map).
	TakesName bool
}

// A Use says what a builtin does with its arguments.
type Use uint8

// The uses.
const (
	Keeps    Use = iota // any of them may end up anywhere
	Inspects            // it keeps none, and its result is no collection
	// The next four keep none, and return a part of the first argument, or else any third.
	ReadsKey      // the one at the key that is the second
	ReadsIndex    // the same for an index, which in a map counts entries
	ReadsEnd      // the first, the last or the like
	ReadsPath     // one at any depth
	BorrowsCallee // it calls the first, and is done with it when it returns
)

// Reads reports whether the result is a part of the first argument.
func (u Use) Reads() bool { return ReadsKey <= u && u <= ReadsPath }

// An Inline is an instruction that stands for a call with a certain number of arguments.
type Inline struct {
	Op    op.Code
	Args  int   // 1 or 2; 0 if there is no such instruction
	Right int64 // the right operand, if Args is 1
	// Chains says that (f a b c) is (f (f a b) c).
	Chains bool
	// Opposite says that Op serves only as a test, since it tells whether the result would be false.
	Opposite bool
}
