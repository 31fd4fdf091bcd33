// Package ir is the tree that the compiler's passes hand on, one to the next.
//
// All special forms come down to the few kinds of Node below, and every name to
// what it means: a Variable, a definition's slot, or a constant. A call of a
// builtin stays one to the end, so a pass asks the builtin's declaration what it
// does, and never looks at its name.
//
// Expansion says only what a program means. Facts that depend on where things
// stand in the tree, such as what a closure captures, are filled in by later
// passes. So a pass that comes before those may move nodes about freely.
package ir

import (
	"iter"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/op"
	"github.com/ptc/ptc/internal/core/value"
)

// A Kind says what a Node does, and which of its fields count.
type Kind uint8

// The kinds, in groups whose order the passes rely on: loads, operations, control and statements.
// Kids are evaluated in order, unless the kind is one that chooses among them.
const (
	Const    Kind = iota // Value
	Local                // Var
	Global               // the definition in Slot, whose name is Value
	Optional             // the same, or nil if its def has not run
	Defined              // whether the definition in Slot is other than Value
	Recent               // *1, *2 or *3, for a Slot of 0 to 2
	Member               // the component's definition in Value; its exported form if Slot is 1
	Data                 // the input whose name is Value

	Builtin // a call of Builtin, which accepts that many Kids
	Call    // a call of the first kid with the others; Func is its function, if that is known and has the arity
	Vector  // of the Kids
	Record  // a map with the keys of Value, and the Kids for values
	Closure // of Func

	Do    // the Kids in turn; all but the last for their effect
	Cond  // test, result, test, result… and the last kid otherwise
	And   // of one kid or more
	Or    // of one kid or more
	Loop  // the kid, as the Target of Recur
	Recur // to the Target, with the Kids for its Vars
	Try   // the first kid; or after an error the second, with the exception in Var
	For   // the vector that the kid, a statement, collects in Var; Target has the one Collect

	// Statements are run only for their effect.
	Bind    // Var to the kid, for the rest of the Do
	Set     // the Vars of the Target to the Kids, all at once
	Define  // the definition in Slot to be the kid
	Options // if Var is a list, make it the map of its keys and values
	Refill  // the closure of Func that is in Var, with its captures as they are now
	Each    // the second kid for each item of the first, in Var; the first calls range, or a builtin whose Inline is op.Items
	Collect // the kid at the end of the vector in Var
	Block   // the kid, as the Target of Break
	Break   // to the end of the Target
)

// IsLoad reports whether a node of kind k only fetches a value that is not local.
func (k Kind) IsLoad() bool { return k <= Data && k != Local }

// A Node is an expression or a statement.
type Node struct {
	Kind Kind
	// InPlace is set by package resolve on a kid of Recur or Set, if no later one reads the variable that it replaces.
	InPlace bool
	Effects bool // it may print, define, exit or call the host; set by package optimize
	Claim        // set by package own

	At      int32 // in the source
	Slot    int32
	Drops   *Drop // made once the value is known; set by package own
	Value   value.Value
	Kids    []*Node
	Builtin *eval.Builtin
	Var     *Variable
	Func    *Function
	Target  *Target
	Within  *Function // in whose source it stands, for stacks
}

// A Claim says what becomes of claims to be owned (see package value) at a node.
type Claim struct {
	Wanted bool // some edit would be glad of the value's claim
	Share  bool // the value gives up its claim
	// Owned says that the node believes the claims of its kids, and vouches for its own: a read,
	// a literal, a call of a known function, or an edit that would otherwise believe only the first.
	Owned bool
	Late  bool // it cannot fail, and is computed after the kids that follow it
}

// A Drop makes a variable give up its claim, if a condition holds. It is one of a list.
type Drop struct {
	Var  *Variable
	When op.Condition
	Of   *Variable // nil for the value of the node
	Next *Drop
}

// A Variable is a local. Nothing that is made of its value outlives an assignment to it, but
// by being assigned itself; so within an expression it is as good as a constant.
// After package resolve, a function has one of its own for each that it captures.
type Variable struct {
	Name     string // empty for a temporary
	ID       int    // in the order of their making
	IsRead   bool   // the source has mentioned it so far
	Assigned bool   // it may be given another value, by Set, Recur, Collect or Options

	Known *Function // that it is bound to; set by package optimize
	Info  int       // an index into some table of the pass under way

	// Set by package resolve.
	Func    *Function
	Outer   *Variable // what it captures
	Inner   *Variable // the latest capture of it
	LastUse int       // the count of nodes by then

	// Set by package own.
	Sources []*Node // the expressions that it is bound to
	IsParam bool
	Wanted  bool // it flows into an edit, so its claim is kept true
	Tracked int  // its place among those that the pass is following, from 1

	Register int // or its number among the captures
}

// A Target is what a loop or a block shares with the nodes that refer to it.
type Target struct {
	Vars   []*Variable
	Recurs []*Node // that go to it, while it is being expanded

	// Of a For.
	Yield   *Node // its Collect
	Exact   *Node // the Each that Fills it, if any
	Effects bool  // what it does for each item has some, or must not be cut short
	IsEager bool  // it makes a vector even of a stream
	// Of an Each.
	Fills   *Variable // the vector that gets exactly one item for each, and so can be made at its size
	Entries bool      // its items are those of reduce-kv, and are only taken apart
	Lends   bool      // nothing keeps an item, so one pair can serve for all the entries of a map

	Size int    // in nodes; set by package resolve
	Live uint64 // the tracked variables that are read from there on; set by package own
	Head int    // for package gen: a loop's first instruction, or the jumps to a block's end
}

// A Program is what expansion leaves.
type Program struct {
	Main *Function
	// EffectNames counts the mentions of tools, of components' members, and of builtins with effects.
	EffectNames int
	// Reduces says that it mentions a builtin that can end a reduction.
	Reduces   bool
	ReadsData bool
}

// A Function is a fn form, or the whole program.
type Function struct {
	Name    string // for stacks
	Text    string // as it prints
	Index   int    // among the functions of the source
	Arities []Arity
	Outside *Function // in whose source it stands

	// Set by package optimize. The code of a function that has a Caller stands in that one's.
	Caller    *Function
	CallAt    int32
	Depth     int  // of the copies within copies in its body
	IsInlined bool // some call has become a copy of its body
	Effects   bool // a call of it may have some
	Done      bool // its body has been optimized, and Effects is known

	// Set by package resolve.
	Parent   *Function
	Captures []*Node // locals of the parent

	Gives bool // it vouches for the claim of its result; set by package own
}

// An Arity is one way to call a function.
type Arity struct {
	Params  []*Variable
	Rest    bool      // the last parameter takes the remaining arguments
	Self    *Variable // the function
	IsNamed bool      // the body may refer to Self
	Body    *Node
	Size    int // in nodes; set by package resolve
}

// Home returns the function in whose frame the code of fn runs.
func (fn *Function) Home() *Function {
	for fn.Caller != nil {
		fn = fn.Caller
	}
	return fn
}

// ArityFor returns the arity that takes exactly n arguments, or nil.
func (fn *Function) ArityFor(n int) *Arity {
	for i := range fn.Arities {
		if a := &fn.Arities[i]; !a.Rest && len(a.Params) == n {
			return a
		}
	}
	return nil
}

// IsConst reports whether n is a constant.
func IsConst(n *Node) bool { return n.Kind == Const }

// All reports whether something holds of every node.
func All(nodes []*Node, holds func(*Node) bool) bool {
	for _, n := range nodes {
		if !holds(n) {
			return false
		}
	}
	return true
}

// Last returns the last kid of n.
func (n *Node) Last() *Node { return n.Kids[len(n.Kids)-1] }

// Results yields the kids whose value may be that of n itself.
func (n *Node) Results() iter.Seq[*Node] {
	return func(yield func(*Node) bool) {
		for i, kid := range n.Kids {
			if n.IsResult(i) && !yield(kid) {
				return
			}
		}
	}
}

// IsResult reports whether kid i is one of those.
func (n *Node) IsResult(i int) bool {
	switch n.Kind {
	case Or, Try:
		return true
	case Cond:
		return i%2 == 1 || i == len(n.Kids)-1
	case Do, And, Loop:
		return i == len(n.Kids)-1
	}
	return false
}
