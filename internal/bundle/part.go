package bundle

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/ptc/ptc/internal/core/eval"
)

// A Part is a component that no manifest lists, compiled by itself so that a bad one need not spoil the rest.
//
// Parts may share a namespace. A bare name still means a part's own definition or a
// builtin, and each keeps its private ones, so one part cannot change what another does.
type Part struct {
	component  Component
	namespaces []*eval.Namespace
}

// CompilePart compiles c, which sees the exports of earlier. Its definitions before
// any ns form go in the namespace home. A call that CheckCalls would refuse is an error.
func CompilePart(ctx context.Context, c Component, home string, earlier []*Part) (*Part, error) {
	ctx, cancel := context.WithTimeout(ctx, compileTimeout)
	defer cancel()
	u, err := compileAmong(ctx, &c, home, namespacesOf(earlier))
	if err != nil {
		return nil, err
	}
	if u.wrongCall != nil {
		return nil, u.wrongCall
	}
	p := &Part{component: c}
	for _, ns := range u.namespaces {
		p.namespaces = append(p.namespaces, ns.Namespace)
		if err := ns.checkExports(append(slices.Clip(earlier), p)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// checkExports refuses an export of ns that another namespace of its name has too.
func (ns *namespace) checkExports(parts []*Part) error {
	for _, p := range parts {
		for _, other := range p.namespaces {
			if other.Name != ns.Name || other == ns.Namespace {
				continue
			}
			for _, name := range slices.Sorted(maps.Keys(other.Definitions)) {
				if d := ns.Definitions[name]; d != nil && !d.Private && !other.Definitions[name].Private {
					e := newError(DuplicateDefinition, "%s is defined in both %s and %s", d.Ref(), p.component.file(), ns.file.Name)
					e.File, e.Names = ns.file.Name, []string{d.Ref()}
					return e.withHint("rename or remove one of the two")
				}
			}
		}
	}
	return nil
}

// Join returns the bundle of parts. One may be missing that others call, since code links to the very definitions.
func Join(parts ...*Part) *Bundle {
	b := newBundle(namespacesOf(parts))
	for _, p := range parts {
		b.components = append(b.components, &p.component)
	}
	b.scope.Hash = hash(b.components)
	return b
}

func namespacesOf(parts []*Part) map[string]*eval.Namespace {
	pieces := map[string][]*eval.Namespace{}
	for _, p := range parts {
		for _, ns := range p.namespaces {
			pieces[ns.Name] = append(pieces[ns.Name], ns)
		}
	}
	namespaces := make(map[string]*eval.Namespace, len(pieces))
	for name := range pieces {
		namespaces[name] = merge(pieces[name]...)
	}
	return namespaces
}

// merge returns one namespace for several of one name, in which no private definition hides an export.
func merge(pieces ...*eval.Namespace) *eval.Namespace {
	whole := &eval.Namespace{Name: pieces[0].Name, Definitions: map[string]*eval.Definition{}}
	for _, ns := range pieces {
		whole.Doc = cmp.Or(whole.Doc, ns.Doc)
		for name, d := range ns.Definitions {
			if !d.Private || whole.Definitions[name] == nil {
				whole.Definitions[name] = d
			}
		}
	}
	return whole
}
