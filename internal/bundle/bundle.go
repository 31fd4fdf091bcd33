// Package bundle compiles PTC-Lisp source files into a frozen set of namespaces
// whose exports any number of evaluations can call.
//
// A component is a file of ns, defn, defn- and def forms. It sees the exports of
// the components it names as dependencies, and nothing else. Build checks each
// name and call, computes the constants, wraps every function that has a
// signature in its checks, and infers which tools each export needs.
//
// An Override replaces the source of one component, once two hashes have shown
// that it is the source meant, and was written against the one it replaces.
// Gate judges whether such a candidate is fit to be promoted.
//
// Every error is an [*Error]. Package diag words it for a command, and package
// components, which is the part that embedders see, for them.
package bundle

import (
	"cmp"
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
)

// A Bundle is the compiled components of one environment. It is immutable, and a nil one is empty.
type Bundle struct {
	_          [0]func()
	scope      eval.Scope
	components []*Component
	exports    []*eval.Definition

	wrongCall *Error // see CheckCalls
}

func newBundle(namespaces map[string]*eval.Namespace) *Bundle {
	b := &Bundle{scope: eval.Scope{Namespaces: namespaces}}
	for _, ns := range namespaces {
		for _, d := range ns.Definitions {
			if !d.Private {
				b.exports = append(b.exports, d)
			}
		}
	}
	slices.SortFunc(b.exports, func(x, y *eval.Definition) int {
		if x.Namespace == y.Namespace {
			return cmp.Compare(x.Name, y.Name)
		}
		return cmp.Compare(x.Namespace+"/", y.Namespace+"/")
	})
	return b
}

// With returns b with those namespaces of other that it lacks. Its components and its hash are still b's.
func (b *Bundle) With(other *Bundle) *Bundle {
	namespaces := maps.Clone(other.scope.Namespaces)
	if b != nil {
		maps.Copy(namespaces, b.scope.Namespaces)
	}
	joined := newBundle(namespaces)
	joined.components, joined.scope.Hash = b.Components(), b.Hash()
	return joined
}

// Scope returns the namespaces, for eval.Config.
func (b *Bundle) Scope() *eval.Scope {
	if b == nil {
		return nil
	}
	return &b.scope
}

// Components returns them in compile order. They must not be written.
func (b *Bundle) Components() []*Component {
	if b == nil {
		return nil
	}
	return b.components
}

// Hash identifies the sources and dependencies of b, in hex. It is empty if b has no component.
func (b *Bundle) Hash() string {
	if b == nil {
		return ""
	}
	return b.scope.Hash
}

// Exports returns the definitions that are not private, sorted by ref. They must not be written.
func (b *Bundle) Exports() []*eval.Definition {
	if b == nil {
		return nil
	}
	return b.exports
}

// CheckEntry returns nil if ref names an exported function that can take one
// argument, and else an error that says what it names.
func (b *Bundle) CheckEntry(ref string) error {
	var d *eval.Definition
	namespace, name := eval.Split(ref)
	ns := b.Scope().Namespace(namespace)
	if ns != nil {
		d = ns.Definitions[name]
	}
	switch {
	case d == nil:
		return b.missingEntry(ref, ns != nil)
	case d.Private:
		return newError(EntryInvalid, "the entry %s is private", ref).withHint("define it with defn")
	case d.Constant:
		return newError(EntryInvalid, "the entry %s is a constant", ref).withHint("define it as (defn %s [input] …)", name)
	case !d.Accepts(1):
		return newError(EntryInvalid, "the entry %s takes [%s], but is called with one argument, the input", ref, d.Params[0]).
			withHint("define it as (defn %s [input] …)", name)
	}
	return nil
}

func (b *Bundle) missingEntry(ref string, namespaceExists bool) error {
	e := newError(EntryInvalid, "no component of the workflow defines the entry %s", ref)
	var refs []string
	for _, export := range b.Exports() {
		refs = append(refs, export.Ref())
	}
	if near := fault.Nearest(ref, refs); near != "" {
		return e.withHint("did you mean %s?", near)
	}
	if !namespaceExists {
		return e.withHint("an entry starts with the name in a component's (ns …) form, which need not be its id")
	}
	return e
}
