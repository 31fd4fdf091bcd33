package own

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
)

// A tracked variable is a wanted one, or a part of one. Its index in the scope is its bit.
type tracked struct {
	*ir.Variable
	place *place
	// isTrue says that its claim is kept true. If not, it has the claim that it was read with, which may be false.
	isTrue bool
}

// maxTracked is the bits of a set. A variable that finds no room is not followed, and its edits copy.
const maxTracked = 64

// enter brings a variable into scope.
func (s *settler) enter(v *ir.Variable) {
	if len(s.scope) == maxTracked {
		return
	}
	t := tracked{Variable: v, isTrue: v.Wanted}
	if len(v.Sources) == 1 && !v.IsParam && (v.Sources[0].Kind != ir.Local || !v.Wanted) {
		t.place = s.placeOf(v.Sources[0], maxDepth)
	}
	if t.place != nil && v.Sources[0].Kind == ir.Local {
		t.place = t.place.anyPart() // another name for it, which is only read
	}
	switch {
	case t.place != nil:
		t.isTrue = v.Wanted && s.isMovable(v.Sources[0])
	case !v.Wanted:
		return
	case s.roots[v] == nil:
		if s.roots == nil {
			s.roots = map[*ir.Variable]*place{}
		}
		s.Charge(ir.RecordSize)
		s.roots[v] = newRoot()
		fallthrough
	default:
		t.place = s.roots[v]
	}
	s.scope = append(s.scope, t)
	v.Tracked = len(s.scope)
}

// leave ends the scope of the variable that entered last.
func (s *settler) leave(v *ir.Variable) {
	if v.Tracked != 0 {
		s.scope, v.Tracked = s.scope[:v.Tracked-1], 0
	}
}

func (s *settler) tracked(v *ir.Variable) tracked {
	if v.Tracked == 0 {
		return tracked{}
	}
	return s.scope[v.Tracked-1]
}

func (s *settler) isPart(v *ir.Variable) bool {
	return v.Tracked != 0 && s.tracked(v).place.whole != nil
}

func (s *settler) modeFor(v *ir.Variable) mode {
	if s.tracked(v).isTrue {
		return take
	}
	return keep
}

// isRead reports whether n gives a part of its first kid, and keeps none of it.
// A call may: a map or a set can be called, and a function has no claim to lose.
func isRead(n *ir.Node) bool { return use(n).Reads() || n.Kind == ir.Call && n.Func == nil }

// placeOf returns the place that n gives, if it is a tracked variable or no more than so many reads of one.
func (s *settler) placeOf(n *ir.Node, reads int) *place {
	if n.Kind == ir.Local {
		return s.tracked(n.Var).place
	}
	if len(s.scope) == 0 || reads == 0 || !isRead(n) {
		return nil
	}
	whole := s.placeOf(n.Kids[0], reads-1)
	if whole == nil {
		return nil
	}
	return whole.part(n)
}

// variableOf returns the variable in which a place is read.
func variableOf(n *ir.Node) *ir.Variable {
	for n.Kind != ir.Local {
		n = n.Kids[0]
	}
	return n.Var
}

// isMovable reports whether the claim of the place that n gives can be believed. It gives a part its bit.
func (s *settler) isMovable(n *ir.Node) bool {
	p := s.placeOf(n, maxDepth)
	if !s.tracked(variableOf(n)).isTrue || p.isVague() {
		return false
	}
	if p.whole != nil && p.bit == 0 && s.places < maxTracked && !s.isSecond {
		p.bit = 1 << s.places
		s.places++
		p.root.movable = append(p.root.movable, p)
	}
	return p.whole == nil || p.bit != 0
}

func bitsOf(places []*place) (bits uint64) {
	for _, p := range places {
		bits |= p.bit
	}
	return bits
}

// without returns what is read later, less a variable that is about to be given a new value.
func (s *settler) without(after later, v *ir.Variable) later {
	if v.Tracked != 0 {
		after.vars &^= 1 << (v.Tracked - 1)
		after.places &^= bitsOf(s.tracked(v).place.movable)
	}
	return after
}

// seeing adds to what is read later the place that n gives, if any, but not what lies under some of its keys.
func (s *settler) seeing(after later, n *ir.Node, except []*ir.Node) later {
	p := s.placeOf(n, maxDepth)
	if p == nil {
		return after
	}
	after.vars |= 1 << (variableOf(n).Tracked - 1)
	s.Heap.Tick(len(p.root.movable) / 4)
	for _, other := range p.root.movable {
		if p.overlaps(other) && !other.isUnder(p, except) {
			after.places |= other.bit
		}
	}
	return after
}

// access settles a use of the place p, which n gives.
func (s *settler) access(n *ir.Node, p *place, m mode, overwritten []*ir.Node, after later) later {
	moves := m == take && s.isMovable(n) && !s.isSeen(n, p, after)
	before := s.read(n, moves, overwritten, after)
	switch {
	case moves && p.whole == nil:
		n.Drops = s.dropsForParts(n, p, overwritten, after)
	case moves || m == look:
	default:
		n.Drops = s.dropsForEscape(n, p, after)
		n.Share = m >= share
	}
	return before
}

// isSeen reports whether anything later can see the place that n gives. A variable's parts are left to dropsForParts.
func (s *settler) isSeen(n *ir.Node, p *place, after later) bool {
	if p.whole == nil {
		return after.vars&(1<<(n.Var.Tracked-1)) != 0
	}
	return after.places&p.bit != 0
}

// read settles the reads that give a place, and no use of it. If vouched, its claim will be true.
func (s *settler) read(n *ir.Node, vouched bool, except []*ir.Node, after later) later {
	after = s.seeing(after, n, except)
	var outer *ir.Node
	for ; ; outer, n = n, n.Kids[0] {
		n.Drops, n.Share, n.Owned = nil, false, vouched && n.Kind != ir.Local
		if outer != nil && (use(outer) == eval.ReadsIndex || use(outer) == eval.ReadsEnd) {
			n.Drops = s.dropsIf(op.IfMap, s.placeOf(n, maxDepth), after)
		}
		if n.Kind == ir.Local {
			return after
		}
		after = s.keys(n, after)
		// A key or a default may make the whole drop its claim, which must not have been copied by then.
		n.Kids[0].Late = vouched && slices.ContainsFunc(n.Kids[1:], func(kid *ir.Node) bool { return kid.Drops != nil })
	}
}

// keys settles the kids of a read after the first.
func (s *settler) keys(n *ir.Node, after later) later {
	if n.Kind == ir.Call || len(n.Kids) == 1 {
		return s.all(n.Kids[1:], keep, after)
	}
	return s.node(n.Kids[1], keep, s.all(n.Kids[2:], share, after))
}
