package unpack

import (
	"cmp"
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// These bound the items of a tuple, and the work of finding one.
const (
	maxItems = 6
	maxTails = 32
)

// tails calls visit for each expression whose value may be that of n, until it returns false.
// It is false too if there are too many, or they cannot be made statements.
func tails(n *ir.Node, visit func(*ir.Node) bool) bool {
	left := maxTails
	return tailsWithin(n, &left, visit)
}

func tailsWithin(n *ir.Node, left *int, visit func(*ir.Node) bool) bool {
	*left--
	switch {
	case *left < 0:
		return false
	case n.Kind == ir.Recur:
		return true
	case n.Kind == ir.Do:
		return tailsWithin(n.Last(), left, visit)
	case n.Kind != ir.Cond && n.Kind != ir.Loop:
		return visit(n)
	}
	for kid := range n.Results() {
		if !tailsWithin(kid, left, visit) {
			return false
		}
	}
	return true
}

// shapeOf returns a literal that is like all the values of n, if they are tuples of one shape.
func (u *unpacker) shapeOf(n *ir.Node) (shape *ir.Node) {
	if n.Kind < ir.Vector && n.Kind != ir.Const {
		return nil
	}
	isOne := tails(n, func(tail *ir.Node) bool {
		shape = cmp.Or(shape, tail)
		return u.isLike(shape, tail)
	})
	if !isOne || shape == nil {
		return nil
	}
	twin := *shape // since it will be rewritten
	return &twin
}

// size returns the items of a tuple, or 0 for anything else.
func size(n *ir.Node) int {
	items := len(n.Kids)
	switch v := n.Value; {
	case n.Kind == ir.Const && (v.IsFlat() && !v.IsList() || v.Is(value.KindMap) && v.IsWritten()):
		items = v.Len()
	case n.Kind != ir.Vector && n.Kind != ir.Record:
		return 0
	}
	if items > maxItems {
		return 0
	}
	return items
}

func isRecord(n *ir.Node) bool { return n.Value.Is(value.KindMap) }

func (u *unpacker) isLike(shape, n *ir.Node) bool {
	if size(n) == 0 || size(n) != size(shape) || isRecord(n) != isRecord(shape) {
		return false
	}
	if !isRecord(n) {
		return true
	}
	keys, _ := u.Heap.Entries(n.Value)
	others, _ := u.Heap.Entries(shape.Value)
	return slices.EqualFunc(keys, others, func(a, b value.Value) bool { return isShortKeyword(a) && u.Heap.SameKey(a, b) })
}

func isShortKeyword(v value.Value) bool {
	return v.Is(value.KindKeyword) && v.Len() <= value.MaxSiteKey
}

// itemOf returns which item of a shape a read gives, or -1.
func (u *unpacker) itemOf(shape, read *ir.Node) int {
	b := read.Builtin
	key := value.Int(b.Inline.Right)
	switch {
	case b.Inline.Op != op.Nth && b.Inline.Op != op.Get, len(read.Kids) != b.Inline.Args:
		return -1
	case len(read.Kids) == 2 && read.Kids[1].Kind != ir.Const:
		return -1
	case len(read.Kids) == 2:
		key = read.Kids[1].Value
	}
	if isRecord(shape) && b.Inline.Op == op.Get && isShortKeyword(key) {
		keys, _ := u.Heap.Entries(shape.Value)
		return slices.IndexFunc(keys, func(k value.Value) bool { return u.Heap.SameKey(k, key) })
	}
	if !isRecord(shape) && key.IsInt() && uint64(key.Int()) < uint64(size(shape)) {
		return int(key.Int())
	}
	return -1
}

// noteTuple notes a read or an assignment of a variable that may be split.
func (u *unpacker) noteTuple(n *ir.Node) {
	switch {
	case n.Kind == ir.Builtin && len(n.Kids) > 0 && n.Kids[0].Kind == ir.Local:
		in := u.info(n.Kids[0].Var)
		if use := n.Builtin.Use; in.fn == u.fn && use != eval.Keeps && use != eval.ReadsPath {
			in.looks++
		}
		if in.shape != nil && u.itemOf(in.shape, n) >= 0 {
			in.others--
			in.reads = append(in.reads, n)
		}
	case n.Kind == ir.Options:
		in := u.info(n.Var)
		in.reads = append(in.reads, n)
	case n.Kind == ir.Set && len(n.Kids) == 1:
		u.noteSet(n)
	case n.Kind == ir.Set || n.Kind == ir.Recur:
		for _, v := range n.Target.Vars {
			u.info(v).shape = nil
		}
	}
}

func (u *unpacker) noteSet(n *ir.Node) {
	v := n.Target.Vars[0]
	in, unchanged := u.info(v), 0
	isOne := in.shape != nil && tails(n.Kids[0], func(tail *ir.Node) bool {
		if tail.Kind == ir.Local && tail.Var == v {
			unchanged++
			return true
		}
		return u.isLike(in.shape, tail)
	})
	if !isOne {
		in.shape = nil
		return
	}
	in.others -= unchanged
	in.sets = append(in.sets, n)
}

// canSplit reports whether v is needed whole at most once: as the result of its scope, which is last.
func (u *unpacker) canSplit(v *ir.Variable, last *ir.Node) bool {
	in, results := u.info(v), 0
	if in.shape == nil || len(in.reads) == 0 {
		return false
	}
	isKnown := in.others == 0 || tails(last, func(tail *ir.Node) bool {
		if tail.Kind == ir.Local && tail.Var == v {
			results++
		}
		return true
	})
	return isKnown && in.others == results
}

// split gives each item of a tuple a variable, and returns the steps that stand for its binding.
func (u *unpacker) split(bind, last *ir.Node) (steps []*ir.Node) {
	v, init := bind.Var, bind.Kids[0]
	in := *u.info(v)
	u.Within, u.hasSplit = bind.Within, true
	vars := make([]*ir.Variable, size(in.shape))
	for i := range vars {
		vars[i] = u.NewVariable()
	}
	for _, read := range in.reads {
		if read.Kind == ir.Options {
			*read = *u.Nil()
		} else {
			*read = *u.Use(vars[u.itemOf(in.shape, read)], read.At)
		}
	}
	for _, set := range in.sets {
		*set = *u.assigning(vars, set.Kids[0])
	}
	tails(last, func(tail *ir.Node) bool {
		if tail.Kind == ir.Local && tail.Var == v {
			*tail = *u.whole(in.shape, vars, tail.At)
		}
		return true
	})

	items := u.items(init)
	for i, part := range vars {
		item := u.Nil()
		if items != nil {
			item = items[i]
		}
		steps = append(steps, u.On(ir.Bind, bind.At, part, item))
	}
	if items == nil {
		steps = append(steps, u.assigning(vars, init))
	}
	return steps
}

// items returns those of a literal, or nil.
func (u *unpacker) items(n *ir.Node) (items []*ir.Node) {
	switch {
	case size(n) == 0:
		return nil
	case n.Kind != ir.Const:
		return n.Kids
	}
	var values []value.Value
	if isRecord(n) {
		_, values = u.Heap.Entries(n.Value)
	} else {
		values = n.Value.Flat()
	}
	for _, v := range values {
		items = append(items, u.Const(v))
	}
	return items
}

// assigning makes a statement of n, which sets the variables to the items of its value.
func (u *unpacker) assigning(vars []*ir.Variable, n *ir.Node) *ir.Node {
	for _, v := range vars {
		v.Assigned = true
	}
	tails(n, func(tail *ir.Node) bool {
		if items := u.items(tail); items != nil {
			*tail = *u.To(ir.Set, tail.At, u.NewTarget(vars...), items...)
		} else {
			*tail = *u.Nil() // the tuple as it is
		}
		return true
	})
	return n
}

func (u *unpacker) whole(shape *ir.Node, vars []*ir.Variable, at int32) *ir.Node {
	items := make([]*ir.Node, len(vars))
	for i, v := range vars {
		items[i] = u.Use(v, at)
	}
	if isRecord(shape) {
		return u.With(ir.Record, at, shape.Value, items...)
	}
	return u.Node(ir.Vector, at, items...)
}
