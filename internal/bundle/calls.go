package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ptc/ptc/internal/core/bytecode"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/value"
)

// CheckCalls returns the first call in b that passes a number of arguments which its function cannot take, or nil.
// Build lets such a call pass, since a run that never reaches it is sound.
func (b *Bundle) CheckCalls() error {
	if b == nil || b.wrongCall == nil {
		return nil
	}
	return b.wrongCall
}

// firstWrongCall looks at the calls that the compiler doubted. Every member must have its value by now.
func (ns *namespace) firstWrongCall() *Error {
	for _, m := range ns.members {
		slices.SortFunc(m.doubts, func(a, b eval.CallSite) int { return cmp.Compare(a.Place.Offset, b.Place.Offset) })
		for _, call := range m.doubts {
			if why := miscount(call); why != nil {
				return ns.file.blame(CompileFailed, why.At(call.Place), m.form)
			}
		}
	}
	return nil
}

// miscount returns the error that a call would raise for its number of arguments, or nil.
func miscount(call eval.CallSite) *fault.Error {
	d, n := call.Definition, call.Arguments
	switch {
	case d == nil:
		return call.Builtin.ArityError(n)
	case d.Value.Is(value.KindBuiltin) && !eval.BuiltinOf(d.Value).Accepts(n):
		e := eval.BuiltinOf(d.Value).ArityError(n)
		e.Message = d.Ref() + " cannot take " + eval.Plural(n, "argument")
		return e
	case !d.Value.Is(value.KindClosure):
		return nil
	}
	var counts []string
	for _, a := range bytecode.ProtoOf(d.Value).Arities {
		if n == a.Params || a.Rest && n > a.Params {
			return nil
		}
		counts = append(counts, a.Takes())
	}
	e := fault.New(fault.ArityMismatch, "%s is called with %s, but takes %s", d.Ref(), eval.Plural(n, "argument"), strings.Join(counts, " or "))
	if d.Params != nil {
		e.Hint = "its parameters are [" + strings.Join(d.Params, "] or [") + "]"
	}
	return e
}
