package optimize

import (
	"slices"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/compile/ir"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/value"
)

// A definition is what is known of a name that the source defines.
type definition struct {
	count  int          // of its defs
	fn     *ir.Function // if one of them is at the top level, and gives it a function
	hasRun bool         // by the time that the node in hand does
}

func (o *optimizer) definition(slot int32) *definition {
	if i := int(slot) - o.Slots; i >= 0 && i < len(o.definitions) {
		return &o.definitions[i]
	}
	return nil
}

// survey finds the functions that names are sure to mean. It reports whether any function value may have effects.
func (o *optimizer) survey(program ir.Program, slots []bytecode.Slot) bool {
	o.definitions = make([]definition, len(slots))
	for i, slot := range slots {
		if !slot.Initial.IsUnbound() {
			o.definitions[i].count++ // it means a builtin at first
		}
	}
	s := surveyor{optimizer: o}
	s.node(program.Main.Arities[0].Body, true, true)
	return s.inFunctions || s.called < program.EffectNames
}

type surveyor struct {
	*optimizer
	inFunctions bool // some function's own code has an effect
	called      int  // the names with effects that are only called, at the top level
}

func (s *surveyor) node(n *ir.Node, inMain, atTop bool) {
	switch {
	case n.Kind == ir.Closure:
		for _, a := range n.Func.Arities {
			s.node(a.Body, false, false)
		}
	case n.Kind == ir.Bind && n.Kids[0].Kind == ir.Closure && !n.Var.Assigned:
		n.Var.Known = n.Kids[0].Func
	case n.Kind == ir.Refill: // of a letfn
		n.Var.Known = n.Func
	case n.Kind == ir.Define:
		s.define(n, atTop)
		s.inFunctions = s.inFunctions || !inMain
	case n.Kind == ir.Builtin && n.Builtin.Effects, n.Kind == ir.Call && isTool(n.Kids[0]):
		s.inFunctions = s.inFunctions || !inMain
		if n.Kind == ir.Call || n.Builtin.Name != "" {
			s.called++
		}
	}
	for _, kid := range n.Kids {
		atTop = atTop && n.Kind == ir.Do && kid.Kind != ir.Bind // or a function might capture
		s.node(kid, inMain, atTop)
	}
}

func (s *surveyor) define(n *ir.Node, atTop bool) {
	d := s.definition(n.Slot)
	if d == nil {
		return
	}
	d.count++
	if atTop && n.Kids[0].Kind == ir.Closure {
		d.fn = n.Kids[0].Func
	}
}

func isTool(n *ir.Node) bool {
	return n.Kind == ir.Const && n.Value.Is(value.KindNative) && eval.BuiltinOf(n.Value).Effects
}

// isFinal reports whether the code in hand may rely on what the rest of the source says.
// In an open world only the top level may, since it is over before anything can change.
func (o *optimizer) isFinal() bool { return !o.IsOpen || o.Within.Home() == o.main }

// known returns the function that f is sure to be, or nil.
func (o *optimizer) known(f *ir.Node) *ir.Function {
	switch f.Kind {
	case ir.Closure:
		return f.Func
	case ir.Local:
		return f.Var.Known
	case ir.Global:
		if d := o.definition(f.Slot); d != nil && d.count == 1 && o.isFinal() {
			return d.fn
		}
	}
	return nil
}

// hasEffects reports whether n may have any of its own, apart from those of its kids.
func (o *optimizer) hasEffects(n *ir.Node) bool {
	switch n.Kind {
	case ir.Define:
		return true
	case ir.Call:
		return o.callHasEffects(n.Kids[0])
	case ir.Builtin:
		for i := 0; i < len(n.Kids) && n.Builtin.Calls != 0; i++ {
			if n.Builtin.MayCall(i) && o.callHasEffects(n.Kids[i]) {
				return true
			}
		}
		return n.Builtin.Effects
	}
	return false
}

// callHasEffects reports whether a call of f may have any.
func (o *optimizer) callHasEffects(f *ir.Node) bool {
	isQuiet := o.isQuiet && o.isFinal()
	switch fn := o.known(f); {
	case fn != nil && fn.Done:
		return fn.Effects && !isQuiet
	case f.Kind == ir.Builtin && f.Builtin.Stage >= eval.Comp:
		return slices.ContainsFunc(functionsOf(f), o.callHasEffects)
	case f.Kind != ir.Const:
		return !isQuiet
	case !f.Value.IsFunction():
		return false
	}
	b := eval.BuiltinOf(f.Value)
	return b.Effects || !isQuiet && (b.Calls != 0 || f.Value.Is(value.KindNative))
}

// functionsOf returns those arguments of comp or the like that it will call.
func functionsOf(n *ir.Node) []*ir.Node {
	if n.Builtin.Stage == eval.Partial {
		return n.Kids[:1]
	}
	return n.Kids
}

// loopsWithEffects reports whether a statement of a For has any once its first loop has begun.
func loopsWithEffects(n *ir.Node) bool {
	switch n.Kind {
	case ir.Each:
		return n.Kids[1].Effects
	case ir.Block, ir.Do:
		return loopsWithEffects(n.Last())
	}
	return n.Effects
}
