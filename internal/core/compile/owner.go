package compile

import (
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
)

// An accumulator is a variable that flows into assoc, conj or another builtin
// that edits. Its register's claim to be owned (see package value) is kept true
// at all times, so that its last use may edit the collection in place:
//
//   - Whatever it is bound to must vouch for its claim, or give it up.
//   - Before any use that could keep a reference, the register gives it up.
//   - Looking into it keeps no reference, unless the item found is itself owned.
//   - Nor does lending a set to filter or the like, as in (remove seen xs).
//
// Giving up a claim is one cleared bit, and costs the next edit one path copy.

// live is a set of one function's accumulators.
type live uint64

// want notes that n's claim will be believed, and finds the accumulators that this makes.
func (p *parser) want(n *node) {
	if n.wanted {
		return
	}
	n.wanted = true
	switch n.kind {
	case local:
		if v := n.v; v.bit == 0 && v.outer == nil && v.fn.tracked < 64 {
			v.bit = 1 << v.fn.tracked
			v.fn.tracked++
			for _, source := range v.sources {
				p.want(source)
			}
		}
	case sequence, repeat:
		p.want(n.kids[len(n.kids)-1])
	case cond:
		for i, kid := range n.kids {
			if i%2 == 1 || i == len(n.kids)-1 {
				p.want(kid)
			}
		}
	}
}

// settle decides where claims are given up in n, given the accumulators that
// are used after it. It returns those used from its start on.
func settle(n *node, after live) live {
	switch n.kind {
	case local:
		// A use from inside a loop or try is never the last.
		isLast := n.v.bit != 0 && after&n.v.bit == 0 && n.number == n.v.region
		n.share = !isLast && (n.wanted || n.v.bit != 0)
		return after | n.v.bit
	case cond:
		last := len(n.kids) - 1
		before := settle(n.kids[last], after)
		for i := last - 2; i >= 0; i -= 2 {
			before = settle(n.kids[i], before|settle(n.kids[i+1], after))
		}
		return before
	case closure:
		return settleAll(n.fn.captures, after)
	case constant, sequence, repeat, recur:
		return settleAll(n.kids, after)
	}
	n.share = n.wanted && n.op != bytecode.Edit
	after |= n.lend()
	if len(n.kids) == 0 || n.kids[0].kind != local || n.kids[0].v.bit == 0 {
		return settleAll(n.kids, after)
	}
	// An edit or a look happens after the other operands have been computed.
	first, others := n.kids[0], n.kids[1:]
	switch looks, takesItem := n.looks(); {
	case n.op == bytecode.Edit:
		n.reload = slices.ContainsFunc(others, func(n *node) bool { return n.kind != constant && (n.kind != local || n.v == first.v) })
		return settleAll(others, settle(first, after))
	case looks:
		n.release = takesItem
		return settleAll(others, after|first.v.bit)
	}
	return settleAll(n.kids, after)
}

func settleAll(nodes []*node, after live) live {
	for _, n := range slices.Backward(nodes) {
		after = settle(n, after)
	}
	return after
}

// lookedInto notes that n, if it is a local, is used only to look something up.
func (n *node) lookedInto() {
	if n.kind == local {
		n.v.keeps--
	}
}

// lend marks and returns the accumulators that n only borrows. It is done with
// its first argument when it returns, and that is one of them, or a function that only looks into them.
func (n *node) lend() (lent live) {
	if n.kind != gather || n.builtin == nil || len(n.kids) != 2 {
		return 0
	}
	switch n.builtin.Name {
	case "filter", "filterv", "remove", "some", "every?", "not-any?", "map", "mapv", "keep", "mapcat":
	default:
		return 0
	}
	switch f := n.kids[0]; f.kind {
	case local:
		f.lent, lent = true, f.v.bit
	case closure:
		for i, capture := range f.fn.captures {
			if f.fn.captured[i].keeps == 0 && !f.fn.usesItself() {
				capture.lent, lent = true, lent|capture.v.bit
			}
		}
	}
	return lent
}

func (fn *function) usesItself() bool {
	return slices.ContainsFunc(fn.arities, func(a arity) bool { return a.self.lastUse > 0 })
}

// looks reports whether n only looks into its first kid, and whether it may return an item of it.
func (n *node) looks() (looks, takesItem bool) {
	switch {
	case n.kind == call, n.kind == operation && (n.op == bytecode.Field || n.op == bytecode.Get):
		return true, true
	case n.builtin == nil:
		return false, false
	case n.byPosition():
		return true, true
	}
	switch n.builtin.Name {
	case "get", "get-in":
		return true, true
	case "count", "contains?", "empty?", "nil?", "some?":
		return true, false
	}
	return false, false
}

// byPosition reports whether n may take an entry from a map, which then shares its value.
func (n *node) byPosition() bool {
	return n.op == bytecode.Nth || n.builtin != nil && (n.builtin.Name == "nth" || n.builtin.Name == "peek" || n.builtin.Name == "last")
}
