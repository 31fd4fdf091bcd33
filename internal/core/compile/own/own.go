// Package own decides which collections may be edited in place.
//
// A reference can claim to be the only one to its collection (see package value).
// Claims stray, since most code copies them without a thought, so an edit may
// believe only one that has been kept true. This pass finds the values whose
// claims are worth keeping true, and says where they must be given up.
//
// It has two steps. The first (want.go) starts from each edit, and goes back
// along the ways by which a collection can reach it: through variables, branches,
// loops, the parameters and results of known functions, and reads of a part of
// another collection. The variables on the way are wanted.
//
// The second (settle.go) walks each function backwards, so that at every use of a
// variable it knows what will be read later. The rules are:
//
//   - A wanted variable is bound only to what vouches for its claim, or gives it up.
//   - A use that believes a claim moves it, if nothing later can see the collection.
//   - Before any other use that could keep a reference, the variable drops its claim.
//   - A look that keeps nothing, such as count, changes nothing.
//
// A variable that is bound to a part of a wanted one is followed with it
// (place.go). A part may be moved out of its whole if nothing later can see that
// part; and where a part escapes that is itself owned, the whole drops its claim.
//
// A dropped claim is one cleared bit, and costs the next edit one path copy.
package own

import (
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
)

// Program sets the Claim of the nodes in main and the functions inside it. Without inPlace, every edit copies.
func Program(b *ir.Builder, main *ir.Function, inPlace bool) {
	if !b.HasEdits {
		return
	}
	var f finder
	f.function(main)
	if inPlace {
		f.spread()
	}
	s := settler{Builder: b, inPlace: inPlace}
	s.function(main)
	for _, fn := range f.inner {
		s.function(fn)
	}
}

func isEdit(n *ir.Node) bool { return n.Kind == ir.Builtin && n.Builtin.Edit != nil && len(n.Kids) > 0 }

// use returns what a node does with its kids, if it calls a builtin.
func use(n *ir.Node) eval.Use {
	if n.Kind != ir.Builtin {
		return eval.Keeps
	}
	return n.Builtin.Use
}

// canVouch reports whether a read can tell if the claim of what it finds is true.
func canVouch(n *ir.Node) bool {
	if use(n) != eval.ReadsKey && use(n) != eval.ReadsIndex {
		return false
	}
	return ir.All(n.Kids[1:], func(kid *ir.Node) bool { return isPlain(kid, 2) })
}

// isPlain reports whether n is sure to keep and edit nothing, by looking no more than so deep.
func isPlain(n *ir.Node, depth int) bool {
	if n.Kind == ir.Const || n.Kind == ir.Local {
		return true
	}
	return use(n) == eval.Inspects && depth > 0 && len(n.Kids) <= 2 && ir.All(n.Kids, func(kid *ir.Node) bool { return isPlain(kid, depth-1) })
}
