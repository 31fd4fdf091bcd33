package eval

import (
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// Traits are all that the compiler may assume of a builtin. The zero Traits
// are those of a pure function that may keep its arguments, and calls none. A test
// tries every builtin, and fails if one does more than it declares.
type Traits struct {
	Effects bool  // it may print, read the clock, exit or call the host
	Calls   uint8 // bit i: it may call argument i. The last bit stands for all later ones.
	Use     Use
	Stage   Stage
	Inline  Inline

	// Spread is the builtin again, for one whose second argument is a path. It takes the number of keys, and then each.
	Spread *Builtin
	// Storing is the builtin again, for one that sets keys, but with an Edit that believes the values' claims too.
	Storing *Builtin
	// Early, if set, may give the result for constant arguments while compiling.
	Early func(h *value.Heap, args []value.Value) (value.Value, bool)
	// Keyed names the builtin that does the same to a key of each item, as sum-by does for sum.
	Keyed string
	// ParsesNumber says that it gives nil for text that is no number.
	ParsesNumber bool
	// Eager says that the result of a stage is made whole even in Clojure, so that every item raises its error.
	Eager bool
	// TakesName quotes a lone argument that is a symbol, as in (doc map).
	TakesName bool
	// TakesClass lets the first argument be the name of a class.
	TakesClass bool
}

// A Use says what a builtin does with its arguments.
type Use uint8

// The uses.
const (
	Keeps    Use = iota // any of them may end up anywhere
	Inspects            // it keeps none, and its result is no collection
	// The rest keep none, and return a part of the first argument, or else any third.
	ReadsKey   // the one at the key that is the second
	ReadsIndex // the same for an index, which in a map counts entries
	ReadsEnd   // the first, the last or the like
	ReadsPath  // one at any depth
)

// Reads reports whether the result is a part of the first argument.
func (u Use) Reads() bool { return u >= ReadsKey }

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

// A Stage is the part that a builtin can play in a loop that the compiler makes of several calls.
type Stage uint8

// The stages, most named for a builtin that plays it. Those of a group stand together.
const (
	NoStage Stage = iota
	Range

	// These take a function, and last a collection.
	Map
	MapIndexed
	Mapcat
	Keep
	KeepIndexed
	Filter
	Remove
	TakeWhile
	Some
	Every
	NotEvery
	NotAny
	Reduce
	ReduceKV

	Take
	Drop
	First
	IsEmpty
	Count
	EndReduction

	// These make a function of others.
	Comp
	Partial
	Complement
	Juxt
)

// TakesFunction reports whether s calls its first argument with each item.
func (s Stage) TakesFunction() bool { return Map <= s && s <= ReduceKV }

// Reduces reports whether s passes a result from each call of its function to the next.
func (s Stage) Reduces() bool { return s == Reduce || s == ReduceKV }

// MayCall reports whether b may call argument i.
func (b *Builtin) MayCall(i int) bool { return b.Calls>>min(i, 7)&1 != 0 }
