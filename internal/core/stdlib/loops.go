package stdlib

import (
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// The run-time halves of the loops that the compiler makes: of a for, or of calls such as map and reduce.
var (
	// Items returns the collection of a for or doseq as the source of a loop.
	Items = eval.Builtin{Traits: opensLoop, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0] = t.Snapshot(a[0]); !a[0].IsSeqable() && !a[0].IsStream() {
			return value.Nil, eval.Mismatch(a[0], "only a collection can be iterated over").WithClass(fault.IllegalArgument)
		}
		return t.Source(a[0]), nil
	}}

	// Pieces is Items for what the function of a mapcat returns.
	Pieces = eval.Builtin{Name: "mapcat", Args: "[f] [f coll & colls]", Traits: opensLoop, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		a[0] = t.Snapshot(a[0])
		if !a[0].IsSeqable() && !a[0].IsStream() {
			return value.Nil, notAPiece(a[0])
		}
		return t.Source(a[0]), nil
	}}

	// FoldStep takes the result so far of a reduce, a function that the compiler does not know, and an item.
	FoldStep = eval.Builtin{Name: "reduce", Edit: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		return t.Fold(a[1], a[0], a[2:])
	}}

	// Entries is Items for a reduce-kv, whose loop takes an index and an item of a vector for an entry.
	Entries = eval.Builtin{Name: "reduce-kv", Args: "[f init coll]", Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if !a[0].Is(value.KindMap) && !a[0].Is(value.KindVector) && !a[0].IsNil() {
			return value.Nil, among(a[0], 2, 3).Want(2, "a map or a vector")
		}
		return t.Source(a[0]), nil
	}}

	opensLoop = eval.Traits{Inline: eval.Inline{Op: op.Items, Args: 1}}
)

// The rest each check one argument of a call of b that has become a loop, and fail as b would have.

// ItemsOf returns Items for the last of n arguments.
func ItemsOf(b *eval.Builtin, n int) *eval.Builtin {
	return &eval.Builtin{Name: b.Name, Args: b.Args, Traits: opensLoop, Fn: func(t *eval.Thread, a eval.Args) (value.Value, error) {
		if a[0].IsSeqable() || a[0].IsStream() {
			return t.Source(a[0]), nil
		}
		return among(a[0], n-1, n).Seq(n - 1)
	}}
}

// FunctionOf returns a builtin that checks the first argument, a function.
func FunctionOf(b *eval.Builtin) *eval.Builtin {
	return &eval.Builtin{Name: b.Name, Args: b.Args, Traits: inspects, Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		switch {
		case eval.Callable(a[0]):
			return value.Nil, nil
		case b.Stage.Reduces():
			return among(a[0], 0, 2).Func(0)
		}
		return value.Nil, itemFuncArg(among(a[0], 0, 2))
	}}
}

// CountOf returns a builtin that makes a number of items of the first argument.
func CountOf(b *eval.Builtin) *eval.Builtin {
	return &eval.Builtin{Name: b.Name, Args: b.Args, Traits: inspects, Fn: func(_ *eval.Thread, a eval.Args) (value.Value, error) {
		n, err := itemCount(among(a[0], 0, 2), 0)
		return value.Int(int64(n)), err
	}}
}

// among returns n arguments, with x at index i.
func among(x value.Value, i, n int) eval.Args {
	args := slices.Repeat(eval.Args{value.True}, n)
	args[i] = x
	return args
}

func notAPiece(x value.Value) error {
	return eval.Mismatch(x, "each piece to join must be a collection")
}
