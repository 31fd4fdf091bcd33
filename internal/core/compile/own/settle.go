package own

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
)

// A mode is what a consumer does with a value.
type mode uint8

const (
	look  mode = iota // it keeps no reference
	keep              // it may keep one, and believes no claim
	share             // it keeps one, and believes the claim, which must be given up
	take              // it believes the claim
)

// later is what will be read from some point on.
type later struct {
	vars   uint64 // the tracked variables
	places uint64 // the movable places that can be seen, through whichever variable
}

func (a later) or(b later) later { return later{a.vars | b.vars, a.places | b.places} }

// A settler walks one function at a time, backwards.
type settler struct {
	*ir.Builder
	inPlace bool

	scope    []tracked // the wanted variables, and those that are parts of them
	roots    map[*ir.Variable]*place
	places   int  // that have a bit
	isSecond bool // this is the second walk, in which no more places may get one
}

func (s *settler) function(fn *ir.Function) {
	result := keep
	if fn.Gives {
		result = take
	}
	for _, a := range fn.Arities {
		s.roots, s.places, s.isSecond = nil, 0, false
		s.arity(&a, result)
		if s.roots != nil {
			s.isSecond = true
			s.arity(&a, result) // now that it is known what each loop reads, and which places can move
		}
	}
}

func (s *settler) arity(a *ir.Arity, result mode) {
	for _, v := range a.Params {
		s.enter(v)
	}
	s.node(a.Body, result, later{})
	for _, v := range slices.Backward(a.Params) {
		s.leave(v)
	}
}

// node decides the claims in n, given what is read after it. It returns what is read from its start on.
func (s *settler) node(n *ir.Node, m mode, after later) later {
	return s.overwritten(n, m, nil, after)
}

// overwritten is node for a map whose consumer will set the given keys before anything reads them.
func (s *settler) overwritten(n *ir.Node, m mode, keys []*ir.Node, after later) later {
	n.Drops, n.Share, n.Owned = nil, false, false
	if p := s.placeOf(n, maxDepth); p != nil {
		return s.access(n, p, m, keys, after)
	}
	switch n.Kind {
	case ir.Do:
		return s.sequence(n, m, after)
	case ir.Cond:
		before := s.node(n.Last(), m, after)
		for i := len(n.Kids) - 3; i >= 0; i -= 2 {
			before = s.node(n.Kids[i], look, before.or(s.node(n.Kids[i+1], m, after)))
		}
		return before
	case ir.And, ir.Or:
		return s.shortCircuit(n, m, after)
	case ir.Loop:
		return s.loop(n, m, after)
	case ir.Recur:
		return s.assignment(n, s.atHead(n.Target))
	case ir.Set:
		return s.assignment(n, after)
	case ir.Each:
		n.Target.Live |= after.vars
		n.Target.Live |= s.node(n.Kids[1], look, s.atHead(n.Target)).vars
		return s.all(n.Kids[0].Kids, keep, s.atHead(n.Target))
	case ir.Block:
		n.Target.Live = after.vars
		return s.node(n.Kids[0], look, after)
	case ir.Break:
		return s.atHead(n.Target)
	case ir.For:
		return s.node(n.Kids[0], look, after) // the vector has no claim
	case ir.Try:
		return s.node(n.Kids[0], m, after.or(s.node(n.Kids[1], m, after))) // the handler may start anywhere
	case ir.Options:
		return s.seeing(after, &ir.Node{Kind: ir.Local, Var: n.Var}, nil)
	case ir.Closure, ir.Refill:
		return s.all(n.Func.Captures, keep, after)
	case ir.Vector, ir.Record:
		n.Owned = m == take && s.inPlace
		if n.Owned {
			return s.all(n.Kids, take, after)
		}
		return s.all(n.Kids, keep, after)
	case ir.Call:
		return s.call(n, m, after)
	case ir.Builtin:
		return s.builtin(n, m, keys, after)
	}
	n.Share = m >= share && n.Kind != ir.Const
	return s.all(n.Kids, keep, after)
}

func (s *settler) all(nodes []*ir.Node, m mode, after later) later {
	for _, n := range slices.Backward(nodes) {
		after = s.node(n, m, after)
	}
	return after
}

func (s *settler) sequence(n *ir.Node, m mode, after later) later {
	steps := n.Kids[:len(n.Kids)-1]
	for _, step := range steps {
		if step.Kind == ir.Bind {
			s.enter(step.Var)
		}
	}
	after = s.node(n.Last(), m, after)
	for _, step := range slices.Backward(steps) {
		if step.Kind != ir.Bind {
			after = s.node(step, look, after)
			continue
		}
		v := step.Var
		m, isPart := s.modeFor(v), s.isPart(v)
		after = s.without(after, v)
		s.leave(v)
		if isPart {
			after = s.read(step.Kids[0], m == take, nil, after)
		} else {
			after = s.node(step.Kids[0], m, after)
		}
	}
	return after
}

func (s *settler) shortCircuit(n *ir.Node, m mode, after later) later {
	before := s.node(n.Last(), m, after)
	if n.Kind == ir.And {
		m = look // only nil or false gets out early
	}
	for _, kid := range slices.Backward(n.Kids[:len(n.Kids)-1]) {
		before = s.node(kid, m, before)
	}
	return before
}

func (s *settler) loop(n *ir.Node, m mode, after later) later {
	n.Target.Live |= after.vars // an error may leave the loop anywhere
	before := s.node(n.Kids[0], m, after)
	n.Target.Live |= before.vars
	return s.atHead(n.Target).or(after)
}

// atHead returns what a loop reads. Any part of those may be seen, since keys change from turn to turn.
func (s *settler) atHead(loop *ir.Target) later {
	head := later{vars: loop.Live}
	for i, t := range s.scope {
		if loop.Live&(1<<i) != 0 {
			head.places |= bitsOf(t.place.root.movable)
		}
	}
	return head
}

func (s *settler) assignment(n *ir.Node, after later) later {
	for _, v := range n.Target.Vars {
		after = s.without(after, v)
	}
	for i, arg := range slices.Backward(n.Kids) {
		after = s.node(arg, s.modeFor(n.Target.Vars[i]), after)
	}
	return after
}

func (s *settler) call(n *ir.Node, m mode, after later) later {
	if n.Func == nil {
		n.Share = m >= share
		return s.all(n.Kids, keep, after)
	}
	n.Share = m == share || m == take && !n.Func.Gives
	args, params := n.Kids[1:], n.Func.ArityFor(len(n.Kids)-1).Params
	for i, arg := range slices.Backward(args) {
		arg.Late = params[i].Wanted && s.canWait(arg, args[i+1:])
		if arg.Late {
			after = s.node(arg, take, after)
		}
	}
	for i, arg := range slices.Backward(args) {
		n.Owned = n.Owned || params[i].Wanted
		if params[i].Wanted && !arg.Late {
			after = s.node(arg, take, after)
		} else if !arg.Late {
			after = s.node(arg, keep, after)
		}
	}
	return s.node(n.Kids[0], look, after)
}

func (s *settler) builtin(n *ir.Node, m mode, keys []*ir.Node, after later) later {
	if isEdit(n) {
		n.Share = m == share || m == take && !s.inPlace
		return s.edit(n, keys, after)
	}
	b := n.Builtin
	n.Share = m >= share && b.Use != eval.Inspects
	switch {
	case b.Use == eval.Inspects, m == look && (b.Use.Reads() || b.Inline.Opposite):
		return s.looks(n.Kids, after)
	case b.Use.Reads():
		return s.node(n.Kids[0], keep, s.keys(n, after))
	}
	return s.all(n.Kids, keep, after)
}

// looks settles operands that are only looked at, which happens once they have all been computed.
func (s *settler) looks(kids []*ir.Node, after later) later {
	for _, kid := range kids {
		after = s.seeing(after, kid, nil)
	}
	m := look
	for _, kid := range slices.Backward(kids) {
		if s.placeOf(kid, maxDepth) != nil {
			after = s.node(kid, look, after)
		} else {
			after = s.node(kid, m, after)
		}
		if !isPlain(kid, 2) {
			m = keep // the operands before it must outlast it, and there is no telling what they are parts of
		}
	}
	return after
}

// edit settles a call of a builtin that edits its first argument.
func (s *settler) edit(n *ir.Node, keys []*ir.Node, after later) later {
	first, others := n.Kids[0], n.Kids[1:]
	keys = keysSetBy(n, keys)
	first.Late = s.canWait(first, others)
	if first.Late {
		after = s.overwritten(first, take, keys, after)
	}
	n.Owned = s.putsBack(n)
	for i, arg := range slices.Backward(others) {
		switch {
		case !n.Owned || i%2 == 0:
			after = s.node(arg, keep, after)
		case s.wasMovedOut(n, others[i-1]):
			after = s.node(arg, take, after)
		default:
			after = s.node(arg, share, after)
		}
	}
	if first.Late {
		return after
	}
	return s.overwritten(first, take, keys, after)
}

// keysSetBy returns the keys of an edit's first argument that are sure to be
// set before they are read, given those of its result.
func keysSetBy(n *ir.Node, keys []*ir.Node) []*ir.Node {
	if n.Builtin.Storing == nil || len(n.Kids)%2 == 0 || len(n.Kids)+len(keys) > maxParts {
		return nil
	}
	for i := len(n.Kids) - 2; i > 0; i -= 2 {
		key := n.Kids[i]
		// An earlier key might change which entry a later one finds.
		keys = slices.DeleteFunc(slices.Clone(keys), func(other *ir.Node) bool { return !keysDiffer(key, other) })
		keys = append(keys, key)
	}
	return keys
}

// putsBack reports whether an edit sets a key whose value may have been moved out.
// Other values are stored with no claim, or reading them later would cost the whole its own.
func (s *settler) putsBack(n *ir.Node) bool {
	for i := 1; i+1 < len(n.Kids) && n.Builtin.Storing != nil; i += 2 {
		if s.wasMovedOut(n, n.Kids[i]) {
			return true
		}
	}
	return false
}

func (s *settler) wasMovedOut(edit, key *ir.Node) bool {
	for i := 0; i < maxDepth && isEdit(edit); i++ {
		edit = edit.Kids[0]
	}
	whole := s.placeOf(edit, maxDepth)
	return whole != nil && slices.ContainsFunc(whole.parts, func(p *place) bool { return p.bit != 0 && sameKey(p.key, key) })
}

// canWait reports whether an operand can be computed after the others, so that they may still look into it.
func (s *settler) canWait(n *ir.Node, others []*ir.Node) bool {
	isIdle := func(n *ir.Node) bool { return n.Kind == ir.Const || n.Kind == ir.Local && n.Var.Tracked == 0 }
	if len(others) > maxParts || ir.All(others, isIdle) || s.placeOf(n, maxDepth) == nil {
		return false
	}
	for ; n.Kind != ir.Local; n = n.Kids[0] {
		if n.Kind != ir.Builtin || n.Builtin.Inline.Op != op.Get || !ir.All(n.Kids[1:], func(n *ir.Node) bool { return isPlain(n, 0) }) {
			return false
		}
	}
	return true
}
