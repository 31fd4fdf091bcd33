package bundle

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptc/ptc/internal/bytecode"
	"github.com/ptc/ptc/internal/diag"
	"github.com/ptc/ptc/internal/fault"
	"github.com/ptc/ptc/internal/rt"
	"github.com/ptc/ptc/internal/value"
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
func (ns *namespace) firstWrongCall() *diag.Diagnostic {
	for _, m := range ns.members {
		slices.SortFunc(m.doubts, func(a, b rt.CallSite) int { return cmp.Compare(a.Place.Offset, b.Place.Offset) })
		for _, call := range m.doubts {
			if why := miscount(call); why != nil {
				return ns.file.blame(diag.Wrap(diag.CompileFailed, why.At(call.Place)), m.form)
			}
		}
	}
	return nil
}

// miscount returns the error that a call would raise for its number of arguments, or nil.
func miscount(call rt.CallSite) *fault.Error {
	d, n := call.Definition, call.Arguments
	switch {
	case d == nil:
		return call.Builtin.ArityError(n)
	case d.Value.Is(value.KindBuiltin) && !rt.BuiltinOf(d.Value).Accepts(n):
		e := rt.BuiltinOf(d.Value).ArityError(n)
		e.Message = d.Ref() + " cannot take " + rt.Plural(n, "argument")
		return e
	case !d.Value.Is(value.KindClosure):
		return nil
	}
	var counts []string
	for _, a := range bytecode.ProtoOf(d.Value).Arities {
		if n == a.Params || a.Rest && n > a.Params {
			return nil
		}
		count := strconv.Itoa(a.Params)
		if a.Rest {
			count += " or more"
		}
		counts = append(counts, count)
	}
	e := fault.New(fault.ArityMismatch, "%s is called with %s, but takes %s", d.Ref(), rt.Plural(n, "argument"), strings.Join(counts, " or "))
	if d.Params != nil {
		e.Hint = "its parameters are [" + strings.Join(d.Params, "] or [") + "]"
	}
	return e
}
