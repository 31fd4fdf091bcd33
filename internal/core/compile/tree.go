package compile

import (
	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A kind is one of the few things that all special forms come down to.
type kind uint8

const (
	constant  kind = iota // value
	local                 // v
	load                  // op with number and value: a definition or an input
	operation             // op of one or two kids, standing for builtin; or a Field
	test                  // the same for an op that jumps when the answer is false
	not                   // one kid
	gather                // op of all the kids in a row, with value: a builtin or a collection
	call                  // the first kid, with the others
	closure               // fn
	store                 // one kid into v by Move or Collect, or into the definition number; or Options on v
	refill                // v, with the closure that is its kid
	bind                  // v, to its kid, for the rest of a sequence
	sequence              // the kids in turn
	cond                  // test, result, test, result… and the last kid otherwise
	and                   // one kid or more
	or                    // one kid or more
	repeat                // the head of loop, and one kid
	recur                 // to loop, with the kids
	try                   // the first kid; or the second, with the exception in v
)

// A node is an expression with its names resolved.
type node struct {
	kind kind
	op   bytecode.Op

	wanted  bool // its consumer will believe its claim to be owned
	share   bool // so it must give up that claim
	release bool // it reads from an accumulator, which may have to give up its own
	lent    bool // as a local, it goes to a borrower, so a set may keep its claim
	reload  bool // its first kid must be read again after the others
	last    bool // as an argument of recur: no later one reads the variable it replaces

	at     int32 // in the source
	number int32 // a definition's slot; or the region that a local is used in
	value  value.Value
	kids   []*node

	builtin *eval.Builtin
	v       *variable
	fn      *function
	loop    *loop
}

// A variable is a local, or a function's capture of one.
type variable struct {
	fn       *function
	outer    *variable // what it captures
	inner    *variable // the latest capture of it
	register int       // or its number among the captures
	lastUse  int       // the count of nodes by then
	keeps    int       // the uses that do more than look something up

	region  int32   // the innermost loop, try or function around its binding
	bit     live    // set once it is known to be an accumulator
	sources []*node // until then, the expressions it is bound to
}

// A loop is a target of recur.
type loop struct {
	vars []*variable
	size int // in nodes
	head int // the index of its first instruction
}

// A function is a fn form, or the whole program.
type function struct {
	name, text string
	index      int
	parent     *function
	arities    []arity
	captures   []*node     // the locals of the parent
	captured   []*variable // and this function's view of each
	tracked    int         // accumulators
}

type arity struct {
	params []*variable
	rest   bool
	self   *variable
	body   *node
}

// folds reports whether a looks like a reducing function that edits its accumulator.
func (a *arity) folds() bool { return len(a.params) >= 2 && !a.rest && a.params[0].bit != 0 }

// The bytes of a node, with a pointer to it; and of a variable or other record, with its entries in tables.
const (
	nodeSize   = 96
	recordSize = 192
)

// A pool hands out zero items from chunks, and keeps its first chunk for the next compilation.
type pool[T any] struct{ first, free []T }

const chunkSize = 256

func (p *pool[T]) take(n int) []T {
	if n > len(p.free) {
		if n > chunkSize/4 {
			return make([]T, n)
		}
		p.free = make([]T, chunkSize)
		if p.first == nil {
			p.first = p.free
		}
	}
	items := p.free[:n:n]
	p.free = p.free[n:]
	return items
}

func (p *pool[T]) reset() {
	clear(p.first)
	p.free = p.first
}

func (p *parser) node(k kind, at int32, kids ...*node) *node {
	p.charge(nodeSize + 8*len(kids))
	p.count++
	n := &p.nodes.take(1)[0]
	n.kind, n.at, n.kids = k, at, p.lists.take(len(kids))
	copy(n.kids, kids)
	return n
}

func (p *parser) constant(v value.Value) *node {
	n := p.node(constant, 0)
	n.value = v.Shared()
	return n
}

func (p *parser) nothing() *node { return p.constant(value.Nil) }

// instruction returns a node that comes down to one op.
func (p *parser) instruction(k kind, op bytecode.Op, at int32, v value.Value, kids ...*node) *node {
	n := p.node(k, at, kids...)
	n.op, n.value = op, v
	return n
}

// choose returns (if condition yes no).
func (p *parser) choose(condition, yes, no *node) *node {
	return p.node(cond, condition.at, condition, yes, no)
}

// then returns the steps followed by last.
func (p *parser) then(steps []*node, last *node) *node {
	if len(steps) == 0 {
		return last
	}
	return p.node(sequence, last.at, append(steps, last)...)
}
