package bundle

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/ptc/ptc/internal/core/compile"
	"github.com/ptc/ptc/internal/core/compile/expand"
	"github.com/ptc/ptc/internal/core/eval"
	"github.com/ptc/ptc/internal/core/fault"
	"github.com/ptc/ptc/internal/core/machine"
	"github.com/ptc/ptc/internal/core/meter"
	"github.com/ptc/ptc/internal/core/syntax"
	"github.com/ptc/ptc/internal/core/value"
	"github.com/ptc/ptc/internal/wording"
)

// What one component may take to compile.
const (
	compileTimeout = 5 * time.Second
	constantBytes  = 10_000_000  // its constants, together
	workingBytes   = 256_000_000 // its forms, or one function's compilation; the source's size bounds them first
)

// A compilation is one component on its way to a unit.
type compilation struct {
	*file
	shipped bool
	room    int64 // what its remaining constants may take
}

func compileUnit(ctx context.Context, c *Component, dependencies []*unit) (*unit, error) {
	visible := map[string]*eval.Namespace{}
	for _, u := range dependencies {
		for _, ns := range u.namespaces {
			visible[ns.Name] = ns.Namespace
		}
	}
	return compileAmong(ctx, c, "", visible)
}

func compileAmong(ctx context.Context, c *Component, home string, visible map[string]*eval.Namespace) (*unit, error) {
	h := value.NewHeap(ctx, meter.Limits{HeapBytes: workingBytes})
	job := compilation{file: &file{fault.Source{Name: c.file(), Text: c.Source}, home}, shipped: c.Shipped(), room: constantBytes}
	namespaces, err := job.parse(h)
	if err != nil {
		return nil, err
	}
	compiled := &unit{namespaces: namespaces}
	for _, ns := range namespaces {
		scope := &eval.Scope{Namespaces: maps.Clone(visible)}
		scope.Namespaces[ns.Name] = ns.Namespace
		if shared := visible[ns.Name]; shared != nil && home != "" {
			scope.Namespaces[ns.Name] = merge(shared, ns.Namespace)
		}
		if err := job.namespace(ctx, ns, scope); err != nil {
			return nil, err
		}
		if err := ns.infer(h); err != nil {
			return nil, job.refused(err, ns.form)
		}
		compiled.wrongCall = cmp.Or(compiled.wrongCall, ns.firstWrongCall())
		ns.members = nil
	}
	return compiled, nil
}

// namespace defines the functions, which may refer to anything, and then the
// constants, which may call them.
func (c *compilation) namespace(ctx context.Context, ns *namespace, scope *eval.Scope) error {
	aliases, err := ns.aliases(scope)
	if err != nil {
		return err
	}
	for _, constants := range [...]bool{false, true} {
		for _, m := range ns.members {
			if m.Constant != constants {
				continue
			}
			site := &expand.Member{Source: &c.Source, Form: m.value, Name: m.Ref(), Home: ns.Namespace, Aliases: aliases}
			if err := c.define(ctx, m, site, scope); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ns *namespace) aliases(scope *eval.Scope) (map[string]string, error) {
	aliases := map[string]string{}
	for _, r := range ns.requires {
		name := r.name.Name()
		switch component := scope.Namespace(name) != nil; {
		case component && r.refers:
			return nil, ns.file.fail(ns.form, r.name, ":refer does not reach into a component").withHint("give %s an alias with :as", name)
		case !component && eval.ShortName(name) == "":
			return nil, ns.file.fail(ns.form, r.name, "there is no namespace %s in reach", name).withHint("%s", ns.file.dependencyHint(name))
		case r.alias != "":
			aliases[r.alias] = name
		}
	}
	return aliases, nil
}

func (f *file) dependencyHint(namespace string) string {
	if f.home != "" {
		return "no file that compiles declares " + namespace
	}
	if IsLibrary(namespace) {
		return `select {"library": "` + namespace + `"}, and add "` + namespace + `" to this component's "dependencies"`
	}
	return `if another component declares ` + namespace + `, add its id to this component's "dependencies"`
}

func (c *compilation) define(ctx context.Context, m *member, site *expand.Member, scope *eval.Scope) error {
	settings := &eval.Settings{
		Name: c.Name, Scope: scope, Host: absentHost{}, StrictData: true,
		Limits:  meter.Limits{Timeout: time.Hour, HeapBytes: workingBytes}, // the context has the deadline, if there is one
		Deliver: func(t *eval.Thread, v value.Value, status eval.Status) error { return c.deliver(t, m, v, status) },
	}
	if m.Constant {
		settings.Limits.HeapBytes = constantBytes
	}
	program, err := compile.Component(ctx, site, settings)
	if err != nil {
		return c.uncompilable(err, m, site, scope)
	}
	code := program.Parts()
	m.doubts = code.Doubts
	m.Uses, m.tools = code.Uses, append(m.tools, code.Tools...)
	if m.Constant && m.value.Head() != "fn" && m.value.Kind != syntax.Lambda {
		if i := slices.IndexFunc(m.Uses, func(d *eval.Definition) bool { return site.Home.Definitions[d.Name] != d && !d.Constant }); i >= 0 {
			return c.fail(m.form, &m.value, "the constant %s is computed while compiling, so it cannot call %s of a dependency", m.Ref(), m.Uses[i].Ref()).
				withHint("make it a function")
		}
	}
	_, err = machine.Run(ctx, program, value.Nil, settings)
	switch {
	case errors.Is(err, eval.ErrNoData), errors.Is(err, errNoTools):
		return c.fail(m.form, &m.value, "the constant %s is computed while compiling, when there are no tools and no data", m.Ref()).
			withHint("make it a function")
	case err != nil:
		return c.refused(err, m.form)
	}
	return nil
}

// deliver makes v the value of m for good.
func (c *compilation) deliver(t *eval.Thread, m *member, v value.Value, status eval.Status) error {
	refuse := func(reason fault.Reason, format string, args ...any) error {
		return fault.New(reason, format, args...).At(c.place(&m.value))
	}
	if status != eval.OK {
		return refuse(fault.RuntimeError, "the constant %s uses return or fail, which would end the run", m.Ref())
	}
	if t.StandIns.HasState() {
		return refuse(fault.RuntimeError, "the constant %s changes the state of another, which starts afresh in each run", m.Ref())
	}
	if m.Constant {
		c.room -= t.Measure(func(w *value.Walker) { w.Visit(v) })
		if c.room < 0 {
			return refuse(fault.MemoryExceeded, "the constants of this component take more than %d bytes", constantBytes)
		}
	}
	if m.Constant && !eval.Callable(v) {
		m.Accepts = func(n int) bool { return n == 0 }
	}
	if m.typ != nil {
		if broken := m.typ.Check(&t.Heap, v); broken != nil {
			return refuse(fault.ContractError, "%s is not of its :type: %v", m.Ref(), broken)
		}
	}
	if c.shipped {
		var err error
		if v, err = wording.Watch(&t.Heap, m.Ref(), v.Shared()); err != nil {
			return err
		}
	}
	m.Value, m.Exported = v.Shared(), v.Shared()
	if m.signature != nil && !m.Private {
		var err error
		if m.Exported, err = guard(&t.Heap, m.Ref(), m.signature, m.Value); err != nil {
			return err
		}
	}
	return t.Freeze(m.Exported)
}

// absentHost lets a constant name any tool, for a function in it may call one later, but call none.
type absentHost struct{}

var errNoTools = errors.New("no tool can be called while compiling")

func (absentHost) Grants(string) bool { return true }

func (absentHost) CallTool(*eval.Thread, string, value.Value) (value.Value, error) {
	e := fault.New(fault.UnknownTool, "%v", errNoTools)
	e.Cause = errNoTools
	return value.Nil, e
}

// refused reports an error of the compiler or the VM, in the top-level form top.
func (f *file) refused(err error, top *syntax.Form) *Error {
	why, ok := errors.AsType[*fault.Error](err)
	switch {
	case !ok || why.Reason == fault.Internal:
		return ErrorOf(err)
	case why.Reason == fault.Canceled:
		return &Error{Code: Canceled, Why: why}
	case why.Reason == fault.Timeout:
		why.Message = "the component did not compile in time"
		why.WithHint("a component has %v, in which its def forms are evaluated", compileTimeout)
	}
	return f.blame(CompileFailed, why, top)
}

func (c *compilation) uncompilable(err error, m *member, site *expand.Member, scope *eval.Scope) error {
	const listed = 8
	e := c.refused(err, m.form)
	if names, ok := errors.AsType[eval.UnboundNames](err); ok {
		e.Code, e.Names, e.Span = UndefinedVariable, names[:min(len(names), listed)], nil
	} else if e.Why.Reason == fault.InvalidForm {
		_, line := e.Why.Place.Line()
		word, _, _ := strings.Cut(strings.TrimLeft(line, "("), " ")
		ns, _ := eval.Split(word)
		if ns != "" && ns != "tool" && ns != "data" && site.Aliases[ns] == "" && eval.ShortName(ns) == "" && scope.Namespace(ns) == nil {
			near, _, _ := strings.Cut(e.Why.Hint, "there are:") // the built-in namespaces would bury the advice
			e.Why.WithHint("%s%s", near, c.dependencyHint(ns))
		}
	}
	return e
}
