package own

import (
	"iter"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/op"
)

// overlapping yields the variables that are read later, and may have something in common with p.
func (s *settler) overlapping(p *place, after later) iter.Seq[tracked] {
	return func(yield func(tracked) bool) {
		s.Heap.Tick(len(s.scope) / 4)
		for i, t := range s.scope {
			if after.vars&(1<<i) != 0 && t.place.overlaps(p) && !yield(t) {
				return
			}
		}
	}
}

// drop returns a list with one more.
func (s *settler) drop(v *ir.Variable, when op.Condition, rest *ir.Drop) *ir.Drop {
	s.Charge(dropSize)
	return &ir.Drop{Var: v, When: when, Next: rest}
}

const dropSize = 32

// dropsIf has every true claim that overlaps p dropped on one condition.
func (s *settler) dropsIf(when op.Condition, p *place, after later) (drops *ir.Drop) {
	for t := range s.overlapping(p, after) {
		if t.isTrue {
			drops = s.drop(t.Variable, when, drops)
		}
	}
	return drops
}

// dropsForEscape is for a reference to p, which n gives, that gets out of sight.
//
// What holds p keeps its claim if p has none, as a number has not. That can be
// trusted because whatever makes a part drop its claim does the same for the whole.
// A twin, at a key that may or may not be the same, has no such tie to it.
func (s *settler) dropsForEscape(n *ir.Node, p *place, after later) *ir.Drop {
	drops := s.dropsIf(op.IfOwned, p, after)
	mayHaveDropped := n.Kind == ir.Local && s.tracked(n.Var).isTrue || p.isVague()
	hasTwin := false
	for d := drops; d != nil; d = d.Next {
		q := s.tracked(d.Var).place
		hasTwin = hasTwin || !p.holds(q) && !q.holds(p)
	}
	for d := drops; d != nil; d = d.Next {
		if p.holds(s.tracked(d.Var).place) || hasTwin && mayHaveDropped {
			d.When = op.Always
		}
	}
	return drops
}

// dropsForParts is for a variable that moves while parts of it are still to be read.
func (s *settler) dropsForParts(n *ir.Node, p *place, overwritten []*ir.Node, after later) (drops *ir.Drop) {
	for t := range s.overlapping(p, after) {
		if t.place.isUnder(p, overwritten) {
			continue
		}
		drops = s.drop(n.Var, op.IfOwned, drops)
		drops.Of = t.Variable
		if t.isTrue {
			drops = s.drop(t.Variable, op.Always, drops)
		}
	}
	return drops
}
