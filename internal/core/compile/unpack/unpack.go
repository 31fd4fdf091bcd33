// Package unpack keeps values in registers that would be copied or allocated.
//
// A variable that is only another name for a variable or a constant is replaced by
// that. And a variable that only ever holds a small vector or map that is written
// out, and is only taken apart, becomes a variable for each item (tuple.go). So
// the pair in (let [[a b] (if c [x y] [y x])] …) is never made, nor the accumulator
// of a reduce that is built again at each step.
//
// A closure goes on capturing just what its source says, so neither is done to its uses.
package unpack

import (
	"slices"
	"sync"

	"github.com/ptc/ptc/internal/core/compile/ir"
)

type unpacker struct {
	*ir.Builder
	fn       *ir.Function
	hasSplit bool
	infos    []info // by Variable.Info, from 1
}

// An info is what has been seen of a variable that might go.
type info struct {
	fn     *ir.Function
	alias  *ir.Node // that it is another name for
	looks  int      // uses that only read from it
	others int      // uses that are not among those below

	shape *ir.Node   // a literal, if it is bound to a tuple
	reads []*ir.Node // of an item, and Options
	sets  []*ir.Node
}

var rooms = sync.Pool{New: func() any { return new([32]info) }}

// Program rewrites main and the functions inside it.
func Program(b *ir.Builder, main *ir.Function) {
	room := rooms.Get().(*[32]info)
	defer rooms.Put(room)
	u := unpacker{Builder: b, infos: append(room[:0], info{})}
	u.function(main)
	if u.hasSplit { // the names of a pattern are now just other names for the items
		u.function(main)
	}
}

func (u *unpacker) function(fn *ir.Function) {
	outer := u.fn
	u.fn = fn
	for i := range fn.Arities {
		a := &fn.Arities[i]
		for _, v := range a.Params {
			u.declare(v)
		}
		a.Body = u.node(a.Body)
	}
	u.fn = outer
}

func (u *unpacker) declare(v *ir.Variable) *info {
	v.Info = len(u.infos)
	u.infos = append(u.infos, info{fn: u.fn})
	return &u.infos[v.Info]
}

func (u *unpacker) info(v *ir.Variable) *info { return &u.infos[v.Info] }

// node returns what is to stand for n.
func (u *unpacker) node(n *ir.Node) *ir.Node {
	switch n.Kind {
	case ir.Local:
		u.use(n)
	case ir.Closure:
		u.function(n.Func)
	case ir.Each:
		u.declare(n.Var)
	}
	for i := 0; i < len(n.Kids) && u.Err == nil; i++ {
		n.Kids[i] = u.node(n.Kids[i])
	}
	switch {
	case u.Err != nil:
	case n.Kind == ir.Bind:
		u.bind(n)
	case n.Kind == ir.Do:
		return u.sequence(n)
	case n.Kind == ir.Each:
		n.Target.Lends = u.info(n.Var).looks == u.info(n.Var).others && !n.Var.Assigned
	default:
		u.noteTuple(n)
	}
	return n
}

func (u *unpacker) use(n *ir.Node) {
	in := u.info(n.Var)
	switch {
	case in.fn != u.fn:
		in.others++
		in.shape = nil
	case in.alias != nil:
		n.Kind, n.Var, n.Value = in.alias.Kind, in.alias.Var, in.alias.Value
		if n.Kind == ir.Local {
			u.info(n.Var).others++
		}
	default:
		in.others++
	}
}

func (u *unpacker) bind(n *ir.Node) {
	init, in := n.Kids[0], u.declare(n.Var)
	isLocal := init.Kind == ir.Local && u.info(init.Var).fn == u.fn
	if !n.Var.Assigned && (init.Kind == ir.Const || isLocal) {
		in.alias = init
	} else {
		in.shape = u.shapeOf(init)
	}
}

// sequence drops or splits the variables of a Do, now that all their uses have been seen.
func (u *unpacker) sequence(n *ir.Node) *ir.Node {
	last := n.Last()
	var parts map[*ir.Node][]*ir.Node
	for _, step := range slices.Backward(n.Kids[:len(n.Kids)-1]) {
		switch {
		case step.Kind != ir.Bind:
		case u.isUnused(step):
			u.erase(step)
		case u.canSplit(step.Var, last):
			if parts == nil {
				parts = map[*ir.Node][]*ir.Node{}
			}
			parts[step] = u.split(step, last)
		}
	}
	steps := slices.DeleteFunc(n.Kids[:len(n.Kids)-1], ir.IsConst)
	if parts != nil {
		var all []*ir.Node
		for _, step := range steps {
			if parts[step] == nil {
				all = append(all, step)
			}
			all = append(all, parts[step]...)
		}
		steps = all
	}
	if len(steps) == 0 {
		return last
	}
	n.Kids = append(steps, last)
	return n
}

func (u *unpacker) isUnused(bind *ir.Node) bool {
	in, init := u.info(bind.Var), bind.Kids[0]
	return in.others == 0 && (in.alias != nil || init.Kind == ir.Closure && init.Func.IsInlined)
}

// erase turns a binding into nothing.
func (u *unpacker) erase(bind *ir.Node) {
	if init := bind.Kids[0]; init.Kind == ir.Local {
		u.info(init.Var).others--
	}
	*bind = ir.Node{Kind: ir.Const}
}
