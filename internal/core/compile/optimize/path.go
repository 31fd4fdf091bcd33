package optimize

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
)

// maxPath bounds the keys of a path that is taken apart.
const maxPath = 8

// readPath returns (get-in m [a b]) as (get (get m a) b).
func (o *optimizer) readPath(n *ir.Node) *ir.Node {
	keys := n.Kids[1].Kids
	if path := n.Kids[1]; path.Kind == ir.Const && path.Value.IsFlat() && path.Value.Len() <= maxPath {
		for _, key := range path.Value.Flat() {
			keys = append(keys, o.Const(key))
		}
	} else if path.Kind != ir.Vector {
		return n
	}
	if len(keys) == 0 || len(keys) > maxPath {
		return n
	}
	last, coll := len(keys)-1, n.Kids[0]
	for _, key := range keys[:last] {
		coll = o.core("get", n.At, coll, key)
	}
	return o.core("get", n.At, slices.Concat([]*ir.Node{coll, keys[last]}, n.Kids[2:])...)
}

// spreadPath returns an edit at a path that is written out, with the keys among its arguments.
func (o *optimizer) spreadPath(n *ir.Node) *ir.Node {
	path := n.Kids[1]
	if path.Kind != ir.Vector || len(path.Kids) > maxPath {
		return n
	}
	count := o.integer(int64(len(path.Kids)))
	return o.Invoke(n.Builtin.Spread, n.At, slices.Concat([]*ir.Node{n.Kids[0], count}, path.Kids, n.Kids[2:])...)
}
