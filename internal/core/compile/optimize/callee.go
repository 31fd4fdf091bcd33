package optimize

import (
	"slices"

	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/stdlib"
	"github.com/ptc/ptc/internal/core/value"
)

// A callee is the function of a stage.
type callee struct {
	// call returns a call of it, and is used once.
	call func(args ...*ir.Node) *ir.Node
	// first is its first parameter, if its body is to be moved into the loop.
	first *ir.Variable
	value *ir.Node // the function itself, if it is not
}

// maxCombined bounds the functions of a comp or juxt that is taken apart.
const maxCombined = 4

// arguments returns how many a stage gives its function.
func arguments(n *ir.Node) int {
	switch n.Builtin.Stage {
	case eval.Reduce, eval.MapIndexed, eval.KeepIndexed:
		return 2
	case eval.ReduceKV:
		return 3
	}
	return 1
}

// takesLiteral reports whether n is a stage whose function is written in it, and can be moved into a loop.
func (o *optimizer) takesLiteral(n *ir.Node) bool {
	if !n.Builtin.Stage.TakesFunction() || !canLoop(n) || n.Kids[0].Kind != ir.Closure {
		return false
	}
	arities := n.Kids[0].Func.Arities
	return len(arities) == 1 && !arities[0].IsNamed && n.Kids[0].Func.ArityFor(arguments(n)) != nil
}

// callee returns the function of a stage, and adds any steps that must come before the loop.
func (o *optimizer) callee(n *ir.Node, steps *[]*ir.Node) callee {
	f := n.Kids[0]
	if o.takesLiteral(n) {
		a := &f.Func.Arities[0]
		return callee{first: a.Params[0], call: func(args ...*ir.Node) *ir.Node { return o.bound(a.Params, args, a.Body) }}
	}
	if !o.isStatic(f, 2) {
		check := o.check(n, stdlib.FunctionOf(n.Builtin), steps)
		f, *steps = n.Kids[0], append(*steps, check)
		if n.Builtin.Stage == eval.Reduce {
			return callee{value: f, call: func(args ...*ir.Node) *ir.Node { return o.Invoke(&stdlib.FoldStep, n.At, args[0], f, args[1]) }}
		}
	}
	return callee{value: f, call: func(args ...*ir.Node) *ir.Node { return o.apply(f, n.At, args) }}
}

// builtinSize is the bytes of a builtin that is made for one call.
const builtinSize = 256

// bound returns body, with each parameter bound to its argument.
func (o *optimizer) bound(params []*ir.Variable, args []*ir.Node, body *ir.Node) *ir.Node {
	var steps []*ir.Node
	for i, arg := range args {
		if arg.Kind != ir.Local || arg.Var != params[i] {
			steps = append(steps, o.On(ir.Bind, arg.At, params[i], arg))
		}
	}
	return o.Then(steps, body)
}

// isStatic reports whether f is sure to be a function, and can be called without being made.
func (o *optimizer) isStatic(f *ir.Node, depth int) bool {
	switch f.Kind {
	case ir.Const:
		return eval.Callable(f.Value)
	case ir.Local:
		return f.Var.Known != nil
	case ir.Global:
		return o.known(f) != nil && o.definition(f.Slot).hasRun
	}
	if f.Kind != ir.Builtin || f.Builtin.Stage < eval.Comp || depth == 0 || len(f.Kids) == 0 || len(f.Kids) > maxCombined {
		return false
	}
	functions := functionsOf(f)
	return ir.All(functions, func(f *ir.Node) bool { return o.isStatic(f, depth-1) }) && ir.All(f.Kids[len(functions):], isTrivial)
}

// apply returns a call of something static or trivial.
func (o *optimizer) apply(f *ir.Node, at int32, args []*ir.Node) *ir.Node {
	switch v := f.Value; {
	case f.Kind == ir.Builtin:
		return o.applyCombined(f, at, args)
	case f.Kind != ir.Const:
	case v.Is(value.KindKeyword) && len(args) == 1:
		return o.core("get", at, args[0], f)
	case v.Is(value.KindBuiltin) && eval.BuiltinOf(v).Accepts(len(args)):
		n := o.Invoke(eval.BuiltinOf(v), at, args...)
		if n.Builtin.Stage == eval.NoStage {
			return o.builtin(n)
		}
		return n
	}
	return o.call(o.Node(ir.Call, at, append([]*ir.Node{f}, args...)...))
}

func (o *optimizer) applyCombined(f *ir.Node, at int32, args []*ir.Node) *ir.Node {
	switch f.Builtin.Stage {
	case eval.Partial:
		return o.apply(f.Kids[0], at, slices.Concat(f.Kids[1:], args))
	case eval.Complement:
		return o.core("not", at, o.apply(f.Kids[0], at, args))
	case eval.Comp:
		for _, g := range slices.Backward(f.Kids) {
			args = []*ir.Node{o.apply(g, at, args)}
		}
		return args[0]
	}
	var steps, results []*ir.Node
	for i := range args {
		args[i] = o.hold(&steps, args[i])
	}
	for _, g := range f.Kids {
		own := make([]*ir.Node, len(args))
		for i := range args {
			own[i] = o.again(args[i])
		}
		results = append(results, o.apply(g, at, own))
	}
	return o.Then(steps, o.Node(ir.Vector, at, results...))
}
