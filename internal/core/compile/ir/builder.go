package ir

import (
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// A Builder makes the nodes of one compilation, and pays for them. Its first
// error sticks, so the passes need not hand errors back: they check Err where they loop.
type Builder struct {
	Heap     *value.Heap
	Err      *fault.Error
	Within   *Function // for the nodes that it makes
	HasEdits bool      // some node calls a builtin that can edit in place
	Nodes    int       // made so far

	memory               value.Reservation
	variables            int
	owedSteps, owedBytes int
	nodes                pool[Node]
	lists                pool[*Node]
	vars                 pool[Variable]
	targets              pool[Target]
}

// The bytes of a node, with a pointer to it; and of a variable or other record, with its entries in tables.
const (
	nodeSize   = 104
	RecordSize = 192
)

// Start readies b to work on h, which the caller must release afterwards.
func (b *Builder) Start(h *value.Heap) { b.Heap, b.memory = h, h.NewReservation() }

// Reset forgets the tree, and keeps some of its room for the next.
func (b *Builder) Reset() {
	b.nodes.reset()
	b.lists.reset()
	b.vars.reset()
	b.targets.reset()
	*b = Builder{nodes: b.nodes, lists: b.lists, vars: b.vars, targets: b.targets}
}

// Stop records an error, unless there is one.
func (b *Builder) Stop(err error) {
	if err != nil && b.Err == nil {
		b.Err = fault.From(err)
	}
}

// Charge pays a step, and for n bytes that stay in use until the end. Small charges are paid together.
func (b *Builder) Charge(n int) {
	b.owedSteps++
	b.owedBytes += n
	if b.owedBytes > 1024 {
		b.Settle()
	}
}

// Settle pays what is owed.
func (b *Builder) Settle() {
	b.Heap.Tick(b.owedSteps)
	b.Stop(b.memory.Add(b.owedBytes))
	b.owedSteps, b.owedBytes = 0, 0
}

// Node returns a node with a copy of kids.
func (b *Builder) Node(kind Kind, at int32, kids ...*Node) *Node {
	b.Charge(nodeSize + 8*len(kids))
	b.Nodes++
	n := b.nodes.one()
	n.Kind, n.At, n.Within = kind, at, b.Within
	if len(kids) > 0 {
		n.Kids = b.List(len(kids))
		for i, kid := range kids { //nolint:staticcheck // for a few, copy calls the runtime and is slower
			n.Kids[i] = kid
		}
	}
	return n
}

// List returns room for n kids.
func (b *Builder) List(n int) []*Node { return b.lists.take(n) }

// NewVariable returns a temporary.
func (b *Builder) NewVariable() *Variable {
	b.Charge(RecordSize)
	v := b.vars.one()
	b.variables++
	v.ID = b.variables
	return v
}

// With returns a node that has a Value.
func (b *Builder) With(kind Kind, at int32, v value.Value, kids ...*Node) *Node {
	n := b.Node(kind, at, kids...)
	n.Value = v
	return n
}

// On returns a node that has a Var.
func (b *Builder) On(kind Kind, at int32, v *Variable, kids ...*Node) *Node {
	n := b.Node(kind, at, kids...)
	n.Var = v
	return n
}

// Const returns a constant.
func (b *Builder) Const(v value.Value) *Node { return b.With(Const, 0, v.Shared()) }

// Nil returns the constant nil.
func (b *Builder) Nil() *Node { return b.Node(Const, 0) }

// Use returns a reference to v.
func (b *Builder) Use(v *Variable, at int32) *Node { return b.On(Local, at, v) }

// Invoke returns a call of a builtin.
func (b *Builder) Invoke(builtin *eval.Builtin, at int32, args ...*Node) *Node {
	n := b.Node(Builtin, at, args...)
	n.Builtin = builtin
	b.HasEdits = b.HasEdits || builtin.Edit != nil
	return n
}

// If returns (if condition yes no).
func (b *Builder) If(condition, yes, no *Node) *Node {
	return b.Node(Cond, condition.At, condition, yes, no)
}

// Then returns the steps followed by last.
func (b *Builder) Then(steps []*Node, last *Node) *Node {
	if len(steps) == 0 {
		return last
	}
	n := b.Node(Do, last.At)
	b.Charge(8 * len(steps))
	n.Kids = append(append(b.List(len(steps) + 1)[:0], steps...), last)
	return n
}

// Temporary adds a step that binds a new variable.
func (b *Builder) Temporary(steps []*Node, init *Node) (*Variable, []*Node) {
	v := b.NewVariable()
	if steps == nil {
		steps = b.List(4)[:0]
	}
	return v, append(steps, b.On(Bind, init.At, v, init))
}

// To returns a node that has a Target.
func (b *Builder) To(kind Kind, at int32, target *Target, kids ...*Node) *Node {
	n := b.Node(kind, at, kids...)
	n.Target = target
	return n
}

// NewTarget returns a target with those variables.
func (b *Builder) NewTarget(vars ...*Variable) *Target {
	b.Charge(RecordSize / 2)
	t := b.targets.one()
	t.Vars = vars
	return t
}

// Assign returns a statement that sets v.
func (b *Builder) Assign(v *Variable, to *Node) *Node {
	v.Assigned = true
	return b.To(Set, to.At, b.NewTarget(v), to)
}

// Each returns a statement that runs body for each item of a source.
func (b *Builder) Each(item *Variable, source, body *Node) *Node {
	n := b.To(Each, source.At, b.NewTarget(), source, body)
	n.Var = item
	return n
}

// For returns the vector of what a statement collects, in the one place where it calls yield.
func (b *Builder) For(at int32, statement func(yield func(item *Node) *Node) *Node) *Node {
	n := b.To(For, at, b.NewTarget())
	n.Var = b.NewVariable()
	n.Var.Assigned = true
	n.Kids = b.List(1)
	n.Kids[0] = statement(func(item *Node) *Node {
		n.Target.Yield = b.On(Collect, at, n.Var, item)
		return n.Target.Yield
	})
	return n
}

// A pool hands out zero items from chunks, and keeps its first chunk for the next compilation.
type pool[T any] struct {
	first, free []T
	chunks      int
}

const chunkSize = 256

func (p *pool[T]) take(n int) []T {
	if n > len(p.free) {
		if n > chunkSize/4 {
			return make([]T, n)
		}
		p.free = make([]T, chunkSize)
		if p.first == nil {
			p.first = p.free
		} else {
			p.chunks++
		}
	}
	items := p.free[:n:n]
	p.free = p.free[n:]
	return items
}

func (p *pool[T]) one() *T {
	if len(p.free) == 0 {
		return &p.take(1)[0]
	}
	item := &p.free[0]
	p.free = p.free[1:]
	return item
}

func (p *pool[T]) reset() {
	used := p.first
	if p.chunks == 0 {
		used = used[:len(used)-len(p.free)]
	}
	clear(used)
	p.free, p.chunks = p.first, 0
}
