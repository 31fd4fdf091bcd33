package own

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A place is a wanted variable, or a part of one that is reached by keys. Two
// reads that spell the same path get the same place.
type place struct {
	root, whole *place
	key         *ir.Node // a plain one; nil for any part, at any depth
	isIndex     bool     // which in a map counts entries, and so may find any key
	depth       int
	parts       []*place

	bit     uint64   // in a set of places; 0 unless something would move it out
	movable []*place // of a root: the places under it that have a bit
}

// These bound the work for one use of a variable.
const (
	maxDepth = 8
	maxParts = 32
)

func newRoot() *place {
	p := new(place)
	p.root = p
	return p
}

func (p *place) isVague() bool { return p.whole != nil && p.key == nil }

// part returns the place that a read finds in p.
func (p *place) part(read *ir.Node) *place {
	if p.isVague() {
		return p
	}
	var key *ir.Node
	if canVouch(read) && p.depth < maxDepth {
		key = read.Kids[1]
	}
	isIndex := key != nil && use(read) == eval.ReadsIndex
	for _, part := range p.parts {
		if part.isIndex == isIndex && (part.key == key || sameKey(part.key, key)) {
			return part
		}
	}
	if key != nil && len(p.parts) >= maxParts {
		return p.anyPart()
	}
	part := &place{root: p.root, whole: p, key: key, isIndex: isIndex, depth: p.depth + 1}
	p.parts = append(p.parts, part)
	return part
}

func (p *place) anyPart() *place { return p.part(&ir.Node{}) }

// above returns the place that holds p at a depth, or p if it is not that deep.
func (p *place) above(depth int) *place {
	for p.depth > depth {
		p = p.whole
	}
	return p
}

// holds reports whether q is p or a part of it.
func (p *place) holds(q *place) bool { return q.above(p.depth) == p }

// overlaps is false if p and q are sure to have nothing in common.
func (p *place) overlaps(q *place) bool {
	if p.root != q.root {
		return false
	}
	p, q = p.above(q.depth), q.above(p.depth)
	for p.whole != q.whole {
		p, q = p.whole, q.whole
	}
	return p.isIndex || q.isIndex || !keysDiffer(p.key, q.key)
}

// isUnder reports whether p lies under one of those keys of whole.
func (p *place) isUnder(whole *place, keys []*ir.Node) bool {
	part := p.above(whole.depth + 1)
	for _, key := range keys {
		if part.whole == whole && sameKey(part.key, key) {
			return true
		}
	}
	return false
}

// isFixed reports whether n is an integer, or a name that is quick to compare.
func isFixed(n *ir.Node) bool {
	return n != nil && n.Kind == ir.Const && (n.Value.IsInt() || n.Value.IsName() && n.Value.Len() <= value.MaxSiteKey)
}

// sameKey is true only of keys that are sure to be the same, such as i and i, or (inc i) and (inc i).
func sameKey(a, b *ir.Node) bool {
	switch {
	case a == nil || b == nil || a.Kind != b.Kind:
		return false
	case a.Kind == ir.Local:
		return a.Var == b.Var
	case use(a) == eval.Inspects && isPlain(a, 2):
		return a.Builtin == b.Builtin && slices.EqualFunc(a.Kids, b.Kids, sameKey)
	case !isFixed(a) || a.Value.Kind() != b.Value.Kind():
		return false
	case a.Value.IsInt():
		return a.Value.Int() == b.Value.Int()
	}
	return a.Value.Text() == b.Value.Text()
}

// keysDiffer is true only of keys that cannot find the same entry, however it is spelt.
func keysDiffer(a, b *ir.Node) bool {
	switch {
	case !isFixed(a) || !isFixed(b):
		return false
	case a.Value.IsName() && b.Value.IsName():
		return value.Underscored(a.Value.Text()) != value.Underscored(b.Value.Text())
	}
	return !sameKey(a, b)
}
