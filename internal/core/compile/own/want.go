package own

import "github.com/ptc/ptc/internal/core/compile/ir"

// A finder finds the variables that are wanted.
type finder struct {
	inner   []*ir.Function
	calls   map[*ir.Function][]*ir.Node
	pending []*ir.Node // wanted, and not yet followed back
}

func (f *finder) function(fn *ir.Function) {
	for _, a := range fn.Arities {
		for _, v := range a.Params {
			v.IsParam = true
		}
		f.node(a.Body)
	}
}

// node notes what each variable is bound to, and wants what is edited.
func (f *finder) node(n *ir.Node) {
	for _, kid := range n.Kids {
		f.node(kid)
	}
	switch {
	case n.Kind == ir.Closure:
		f.inner = append(f.inner, n.Func)
		f.function(n.Func)
	case n.Kind == ir.Bind:
		n.Var.Sources = n.Kids
	case n.Kind == ir.Recur, n.Kind == ir.Set:
		for i, v := range n.Target.Vars {
			v.Sources = append(v.Sources, n.Kids[i])
		}
	case n.Kind == ir.Call && n.Func != nil:
		if f.calls == nil {
			f.calls = map[*ir.Function][]*ir.Node{}
		}
		f.calls[n.Func] = append(f.calls[n.Func], n)
	case isEdit(n):
		f.want(n.Kids[0])
		f.wantStored(n)
	}
}

// wantStored wants the result of an edit that is put back by name, as row in (assoc grid i row).
func (f *finder) wantStored(n *ir.Node) {
	for i := 2; i < len(n.Kids) && n.Builtin.Storing != nil; i += 2 {
		if v := n.Kids[i].Var; n.Kids[i].Kind == ir.Local && len(v.Sources) == 1 && isEdit(v.Sources[0]) {
			f.want(n.Kids[i])
		}
	}
}

func (f *finder) want(n *ir.Node) {
	if !n.Wanted && n.Kind != ir.Const {
		n.Wanted = true
		f.pending = append(f.pending, n)
	}
}

// spread follows each wanted value back to where it may come from.
func (f *finder) spread() {
	for len(f.pending) > 0 {
		n := f.pending[len(f.pending)-1]
		f.pending = f.pending[:len(f.pending)-1]
		switch {
		case n.Kind == ir.Local:
			f.wantVariable(n.Var)
		case n.Kind == ir.Call && n.Func != nil:
			f.wantResult(n.Func)
		case canVouch(n):
			f.want(n.Kids[0])
		default:
			for kid := range n.Results() {
				f.want(kid)
			}
		}
	}
}

func (f *finder) wantVariable(v *ir.Variable) {
	if v.Wanted || !v.IsParam && !mayBeOwned(v.Sources) {
		return
	}
	v.Wanted = true
	for _, source := range v.Sources {
		f.want(source)
	}
	if !v.IsParam {
		return
	}
	f.wantResult(v.Func) // a function that edits its argument is likely to return it
	for _, call := range f.calls[v.Func] {
		for i, param := range call.Func.ArityFor(len(call.Kids) - 1).Params {
			if param == v {
				f.want(call.Kids[1+i])
			}
		}
	}
}

// mayBeOwned is false for a variable that could never have a true claim, and so is not worth following.
func mayBeOwned(sources []*ir.Node) bool {
	return !ir.All(sources, func(n *ir.Node) bool {
		return n.Kind == ir.Builtin && !isEdit(n) && !canVouch(n) || n.Kind == ir.Call && n.Func == nil ||
			n.Kind.IsLoad() || n.Kind == ir.For
	})
}

func (f *finder) wantResult(fn *ir.Function) {
	fn.Gives = true
	for _, a := range fn.Arities {
		f.want(a.Body)
	}
}
